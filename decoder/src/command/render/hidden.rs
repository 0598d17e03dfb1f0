//! What a row's one line of figures hides: that it drifts, or that it merges programs.

use super::labels;
use crate::command::units;
use crate::report::{Durations, Identity};
use std::cmp::Reverse;

/// More rows or programs than this are counted, and not named.
const NAMED: usize = 6;
/// Medians differ if one is more than a quarter above another. That is more than two buckets.
const ALIKE_WITHIN: u64 = 4;

pub type Timed<'a> = (&'a Identity, &'a Durations);

/// `has_many_runs` says that the run is worth naming.
pub fn on_drifts(rows: &[Timed<'_>], has_many_runs: bool) -> Vec<String> {
    let mut all = Vec::from_iter(rows.iter().filter_map(|(id, it)| Some((id, it.drift?))));
    all.sort_by_key(|(_, drift)| Reverse(drift.factor().to_bits()));
    let notes = all.iter().take(NAMED).map(|(id, drift)| {
        let [from, to, over] = [drift.from_ns, drift.to_ns, drift.over_ns].map(units::nanos);
        let place = match drift.runs {
            _ if !has_many_runs => String::new(),
            1 => format!(", in run {}", drift.run),
            runs => {
                format!(", in run {}, the worst of {} that drift", drift.run, units::count(runs))
            }
        };
        format!("{} drifts: it went from {from} to {to} in {over}{place}.", labels::in_domain(id))
    });
    let more =
        more(all.len()).map(|more| format!("{more} more rows drift; --format json has all."));
    notes.chain(more).collect()
}

pub fn on_programs(rows: &[Timed<'_>]) -> Vec<String> {
    let merged = rows.iter().filter(|(_, all)| all.programs.len() > 1);
    let (differing, alike): (Vec<&Timed<'_>>, Vec<_>) = merged.partition(|(_, all)| {
        let medians = all.programs.iter().filter_map(|(_, it)| it.p50_ns);
        medians.clone().max() > medians.min().map(|it| it.saturating_add(it / ALIKE_WITHIN))
    });
    let mut notes = Vec::from_iter(differing.iter().take(NAMED).map(|(id, all)| {
        let mut each =
            Vec::from_iter(all.programs.iter().filter_map(|it| Some((it.1.p50_ns?, &it.0))));
        each.sort_by_key(|(p50_ns, _)| Reverse(*p50_ns));
        let each = each.iter().map(|(p50_ns, name)| {
            let name = name.as_ref().map_or("an unnamed program".into(), |it| it.printable());
            format!("{} in {name}", units::nanos(*p50_ns))
        });
        format!(
            "{} merges programs that differ: its p50 is {}.",
            labels::in_domain(id),
            listed(each)
        )
    }));
    let others = Vec::from_iter(differing.iter().skip(NAMED).chain(&alike));
    if !others.is_empty() {
        let names = listed(others.iter().map(|(id, _)| labels::in_domain(id)));
        let too = if notes.is_empty() { "" } else { " too" };
        notes.push(format!("Several programs are merged in {names}{too}."));
    }
    if let Some(last) = notes.last_mut() {
        *last += " --group-by process, or --split, keeps them apart.";
    }
    notes
}

fn listed(all: impl ExactSizeIterator<Item = String>) -> String {
    let more = more(all.len()).map(|more| format!("and {more} more"));
    Vec::from_iter(all.take(NAMED).chain(more)).join(", ")
}

fn more(count: usize) -> Option<String> {
    (count > NAMED).then(|| units::count((count - NAMED) as u64))
}
