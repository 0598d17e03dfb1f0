//! What is wrong, in few enough words for one line. The rows that it is about may be out of sight.

use super::snapshot::Snapshot;
use crate::command::render::labels;
use crate::command::units;
use crate::report::Supervision;

/// What makes the view itself unreliable comes first, because a narrow terminal cuts the line short.
pub fn all(snapshot: &Snapshot) -> Vec<String> {
    let (report, mut all) = (&snapshot.report, snapshot.remarks.clone());
    all.extend((snapshot.runs.capped > 0).then(|| "size cap reached".into()));
    let losses = report.health.findings().filter(|finding| finding.is_loss);
    all.extend(losses.map(|finding| format!("{} {}", finding.name, units::count(finding.value))));
    all.extend(report.nothing_recorded.then(|| "nothing recorded".into()));

    let tense = if snapshot.runs.live > 0 { "" } else { "was " };
    all.extend(snapshot.hung.iter().map(|place| &report.open[*place]).map(|open| {
        format!("{} {tense}open for {}", labels::quoted(&open.id), units::nanos(open.age_ns))
    }));
    let alarms = |count: fn(&Supervision) -> Option<u64>, [one, many]: [&str; 2]| {
        let rows = report.supervision().filter_map(|(id, found)| Some((count(found)?, id)));
        let rows = Vec::from_iter(rows.filter(|(count, _)| *count > 0));
        let sum = rows.iter().map(|(count, _)| *count).fold(0, u64::saturating_add);
        let worst = labels::quoted(rows.iter().max()?.1);
        let more = if rows.len() > 1 { " and others" } else { "" };
        let noun = if sum == 1 { one } else { many };
        Some(format!("{} {noun} of {worst}{more}", units::count(sum)))
    };
    for chain in &report.chains {
        let name = labels::in_full(&chain.id);
        all.extend(chain.misses.filter(|misses| *misses > 0).map(|misses| {
            format!(
                "{} {} of {name}",
                units::count(misses),
                if misses == 1 { "miss" } else { "misses" }
            )
        }));
        all.extend((chain.count == 0).then(|| format!("no input through {name}")));
        let lost = units::counted(chain.lost, "lost input");
        all.extend((chain.lost > 0).then(|| format!("{lost} of {name}")));
    }
    all.extend(alarms(|found| found.misses, ["miss", "misses"]));
    all.extend(alarms(|found| found.stale, ["stale input", "stale inputs"]));
    all.extend(alarms(|found| found.stalls, ["stall", "stalls"]));
    all.extend(alarms(|found| found.late.max(found.missing), ["late start", "late starts"]));
    all.extend(alarms(|found| found.early, ["early start", "early starts"]));

    let is_degraded = report.runs.iter().any(|run| !run.degraded.is_empty());
    all.extend(is_degraded.then(|| "supervision was degraded".into()));
    let sampled = report.gpu.iter().filter(|work| work.is_partly_timed()).count() as u64;
    all.extend((sampled > 0).then(|| format!("{} sampled", units::counted(sampled, "GPU row"))));
    let misplaced = report.unmatched.iter().filter(|it| it.is_of_wrong_kind()).count();
    let unused = [(report.unmatched.len() - misplaced, "matched"), (misplaced, "can judge")];
    all.extend(
        unused.into_iter().filter(|(count, _)| *count > 0).map(|(count, verb)| {
            format!("{} {verb} nothing", units::counted(count as u64, "budget"))
        }),
    );
    all
}
