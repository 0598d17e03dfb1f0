//! Incidents for people.

mod cause;
mod tree;
pub mod words;

use super::{grid, notes, open};
use crate::command::incident::{Incident, Incidents, Why};
use crate::command::units;
use crate::report::{OpenRange, Report, RunSummary};

/// Where nothing limits the width, as in a file.
const DEFAULT_COLUMNS: usize = 100;
const PRE_EMPTION: &str = "Times include waiting and pre-emption. \"usual\" is the time in that \
    program, inside the same range.";

pub fn render(all: &Incidents, report: &Report, expand: bool, columns: Option<usize>) -> String {
    let columns = columns.unwrap_or(DEFAULT_COLUMNS);
    let prose = |text: &str| grid::prose("", text, columns);
    let mut blocks = Vec::new();
    let numbered = all.incidents.iter().zip(1..).map(|(it, place)| (it, format!("{place}. ")));
    for (incident, number) in numbered.chain(all.endings.iter().map(|it| (it, String::new()))) {
        if !blocks.is_empty() {
            blocks.push(String::new());
        }
        let (what, when) = words::heading(incident);
        blocks.push(grid::prose(&number, &format!("{what}\n{when}"), columns));
        blocks.extend(tree::render(incident, expand, columns));
        blocks.extend(overlaps(incident, columns));
        let gaps = words::gaps(incident).into_iter().chain(words::other_outliers(incident));
        let sentences = gaps.chain(words::diagnosis(incident));
        blocks.push(sentences.map(|sentence| prose(&sentence)).collect());
    }
    blocks.push(ending(all, report).iter().chain(&caveats(report)).map(|it| prose(it)).collect());
    if report.runs.iter().any(|run| may_hide_a_hang(run, all, report)) {
        blocks.extend(open::render(report, &report.runs, columns));
    }
    blocks.join("\n")
}

/// A hang has no incident without a budget, or if its window kept another.
fn may_hide_a_hang(run: &RunSummary, all: &Incidents, report: &Report) -> bool {
    let own = all.incidents.iter().filter(|incident| incident.summary.run == run.id);
    let is_shown = own.flat_map(|it| &it.diagnosis.culprit).any(|culprit| culprit.why == Why::Hung);
    let mut open = report.open_in(run).iter();
    !is_shown && (run.end.is_none() || open.any(OpenRange::is_overdue))
}

/// Why the log may lack incidents.
pub fn caveats(report: &Report) -> Vec<String> {
    let lost = "The log has lost or damaged frames, so incidents or their spans may be missing.";
    let lost = report.health.has_lost_frames().then(|| lost.into());
    notes::on_degraded(&report.runs).into_iter().chain(lost).collect()
}

fn overlaps(incident: &Incident, columns: usize) -> Option<String> {
    let mut lines: Vec<_> = incident.overlapping.iter().map(words::overlap).collect();
    if incident.overlapping_unlisted > 0 {
        lines.push(format!("and {} more", units::count(incident.overlapping_unlisted)));
    }
    let list: String = lines.iter().map(|line| grid::prose("  - ", line, columns)).collect();
    (!lines.is_empty())
        .then(|| grid::prose("", "At the same time, in other processes:", columns) + &list)
}

fn ending(all: &Incidents, report: &Report) -> Vec<String> {
    let (shown, total) = (all.incidents.len() as u64, units::counted(all.total, "incident"));
    let mut rules = report.runs.iter().flat_map(|run| &run.configuration).flat_map(|it| &it.rules);
    let choice = if report.is_of_span { "time" } else { "runs" };
    let mut count = match all.total {
        0 if rules.any(|rule| rule.budget.is_some()) => "The log has no incident.".into(),
        0 => "The log has no incident: no range took far longer than usual, and it has no budget. \
              Give the program some: `rangekeeper run --config FILE`, or RANGEKEEPER_CONFIG."
            .into(),
        all if all == shown => format!("The log has {total}."),
        whole if whole == all.outside => {
            format!("No incident is in the chosen {choice}. The log has {total} outside that.")
        }
        _ => format!("Shown: {} of {total}.", units::count(shown)),
    };
    if (1..all.total).contains(&all.outside) {
        count += &format!(" Outside the chosen {choice}: {}.", units::count(all.outside));
    }
    let left_out: Vec<_> =
        all.left_out.iter().map(|(alarm, count)| units::counted(*count, alarm.noun())).collect();
    if !left_out.is_empty() {
        count += &format!(" Past --limit: {}.", left_out.join(", "));
    }
    if all.not_kept > 0 {
        count += &format!(
            " The target only counted {}: a window keeps its worst alarm and its first trigger.",
            units::counted(all.not_kept, "more alarm")
        );
    }
    let mut sentences = vec![count];
    if all.endings_left_out > 0 {
        let runs = units::counted(all.endings_left_out, "more run");
        sentences.push(format!("Past --limit: how {runs} ended. Choose one with --run."));
    }
    sentences.extend(report.unmatched.iter().map(notes::on_unmatched));
    sentences.extend((shown > 0 || !all.endings.is_empty()).then(|| PRE_EMPTION.into()));
    sentences
}
