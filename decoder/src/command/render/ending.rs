//! How the runs ended that did not finish.

use super::{grid, labels, notes};
use crate::command::units;
use crate::report::{Ending, Report, RunSummary};

/// Past so many, runs are only counted.
const MOST_RUNS: usize = 5;
/// After this, the library no longer renews the tail of a quiet run.
pub const IDLE_NS: u64 = 1_000_000_000;
const TITLE: &str = "How the run ended";

pub fn render(report: &Report, runs: &[RunSummary], columns: usize) -> Option<String> {
    let mut ended: Vec<_> =
        runs.iter().filter_map(|run| Some((run, run.ending.as_ref()?))).collect();
    ended.sort_by_key(|(_, ending)| ending.is_orderly());
    let mut lines = String::new();
    for (run, ending) in ended.iter().take(MOST_RUNS) {
        let which = if runs.len() > 1 { notes::process(run) + ": " } else { String::new() };
        lines += &grid::prose("  ", &(which + &account(report, run, ending)), columns);
    }
    if let more @ 1.. = ended.len().saturating_sub(MOST_RUNS) {
        lines += &grid::prose("  ", &format!("and {} more", units::count(more as u64)), columns);
    }
    let title = if ended.len() > 1 { "How the runs ended" } else { TITLE };
    (!ended.is_empty()).then(|| grid::prose("", title, columns) + &lines)
}

pub fn account(report: &Report, run: &RunSummary, ending: &Ending) -> String {
    let when = ending.since_start_ns.map(|it| format!("{} into the run", units::nanos(it)));
    let when: Vec<_> = when.into_iter().chain(units::moment(ending.when)).collect();
    let (event, place) = (event(ending), place(report, run, ending));
    let seen = if ending.signal.is_some() { "That was" } else { "It was last seen" };
    format!("{event}{place}. {seen} {}. {}", when.join(", at "), loss(ending)).trim_end().into()
}

/// For an incident's heading.
pub fn heading(ending: Option<&Ending>) -> String {
    format!("{TITLE}. {}", ending.map_or("Its last window is not whole".into(), event))
}

fn event(ending: &Ending) -> String {
    let Some(signal) = ending.signal else {
        return "It left no end marker: it was killed, crashed or called exec, or is still running"
            .into();
    };
    let thread = ending.thread.map(|id| labels::thread(id, ending.thread_name.as_deref()));
    let verb = if ending.is_orderly() { "was stopped by" } else { "died of" };
    format!("It {verb} {signal}{}", thread.map(|it| format!(" on {it}")).unwrap_or_default())
}

/// The open ranges of the thread that the signal met.
fn place(report: &Report, run: &RunSummary, ending: &Ending) -> String {
    let open = report.open_in(run).iter();
    let own = open.filter(|open| open.is_on_thread && Some(open.thread) == ending.thread);
    let names: Vec<_> = own.map(|open| labels::row(&open.id)).collect();
    if names.is_empty() { String::new() } else { format!(", in {}", names.join(" > ")) }
}

/// How old the account may be.
pub fn loss(ending: &Ending) -> String {
    let lag_ns = match ending.lacks_at_most_ns {
        Some(0) => return String::new(),
        Some(lag_ns) => lag_ns,
        None => return "Its figures and open ranges are of that moment, and it may have run on for up to a window.".into(),
    };
    let idle = (ending.quiet_ns >= IDLE_NS).then(|| {
        let quiet = units::nanos(ending.quiet_ns);
        format!("It had recorded nothing for {quiet}, and may have gone on so for up to a window. ")
    });
    format!(
        "{}If it has died, the log lacks at most what it recorded in its last {} ms, unless this log could \
         not take it, the power was cut, or the library's threads got no processor.",
        idle.unwrap_or_default(),
        lag_ns / 1_000_000
    )
}
