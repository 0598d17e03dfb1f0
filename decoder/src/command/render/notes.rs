//! The sentences around a report's figures.

use super::{budget_columns, labels};
use crate::command::units;
use crate::report::{
    Clock, Durations, Finding, GpuWork, Identity, Range, Report, RunId, RunSummary, Subject,
    Supervision, Unmatched,
};
use crate::text;
use std::collections::BTreeSet;

pub const NOTHING_RECORDED: &str = "The library ran, but recorded no range, mark or counter. \
    Likely causes: the program was compiled with NVTX_DISABLE; NVTX_INJECTION64_PATH names \
    another tool; the annotations are in shared libraries that were not relinked, and that variable \
    does not name the shared runtime; or no annotation was reached.";

pub const SATURATED: &str = "A sum has reached the greatest value that it can hold. It is a lower \
    bound, and the figures that derive from it are left out.";

pub fn on_finding(finding: &Finding) -> String {
    format!("{} = {}. {}", finding.name, units::count(finding.value), finding.advice)
}

/// What a format that cannot mark its figures has to add.
pub fn on_range(range: &Range) -> Vec<String> {
    on_durations(&name_of(range), &range.durations)
}

pub fn on_gpu_time(range: &Range) -> Option<String> {
    let (part, whole) = (units::count(range.gpu_timed_launches), units::count(range.gpu_launches));
    let note =
        format!("The GPU time of \"{}\" is that of {part} of {whole} launches.", name_of(range));
    range.is_partly_timed().then_some(note)
}

pub fn on_gpu_work(work: &GpuWork) -> Vec<String> {
    let mut notes = on_durations(&work.id.name.printable(), &work.durations);
    notes.extend(on_sampling(work));
    notes
}

pub fn on_sampling(work: &GpuWork) -> Option<String> {
    let name = work.id.name.printable();
    let (part, whole) = (units::count(work.durations.count), units::count(work.launches));
    let note =
        format!("\"{name}\" is sampled: its figures are those of {part} of {whole} launches.");
    work.is_partly_timed().then_some(note)
}

fn name_of(range: &Range) -> String {
    format!("{}:{}", range.id.domain.printable(), range.id.name.printable())
}

fn on_durations(name: &str, all: &Durations) -> Vec<String> {
    let mut notes = Vec::new();
    if all.times.is_thinned() {
        let (part, whole) = (units::count(all.percentile_samples), units::count(all.count));
        notes.push(format!("The percentiles of \"{name}\" rest on {part} of {whole} samples."));
    }
    if all.saturated {
        notes.push(format!("\"{name}\": {SATURATED}"));
    }
    notes
}

pub fn on_supervision((id, row): (&Identity, &Supervision)) -> Vec<String> {
    let notes = [budget_columns::doubt(row), row.budgets_differ.then_some(budget_columns::MIXED)];
    notes.into_iter().flatten().map(|note| format!("{}: {note}", labels::in_domain(id))).collect()
}

pub fn on_absent(subject: &Subject, runs: &[RunId]) -> Option<String> {
    let first = runs.first()?;
    let which = match runs.len() {
        1 => format!("run {first}"),
        many => format!("{} runs, the first {first}", units::count(many as u64)),
    };
    Some(format!(
        "The budget for {} has a period, and matched nothing in {which}. It does in other runs of \
         that program.",
        labels::subject(subject)
    ))
}

pub fn on_unmatched(unmatched: &Unmatched) -> String {
    let Unmatched { subject, nearest, absent_runs, .. } = unmatched;
    if let Some(note) = on_absent(subject, absent_runs) {
        return note;
    }
    let budget = format!("The budget for {}", labels::subject(subject));
    let Some(nearest) = nearest else { return format!("{budget} matched nothing in this log.") };
    let mut name = format!("\"{}\"", text::printable(&nearest.name));
    if subject.domain.as_ref().is_some_and(|domain| *domain != nearest.domain) {
        name += &format!(" in {}", labels::domain(&nearest.domain));
    }
    if unmatched.is_of_wrong_kind() && subject.value {
        format!(
            "{budget} judges nothing: {name} is a range, and [[value]] is for marks and counters. \
             To limit its duration, write a [[range]]."
        )
    } else if unmatched.is_of_wrong_kind() {
        format!(
            "A limit on the duration of {} judges nothing: {name} is a {}, which has none. To \
             limit its values, write a [[value]]; to limit the time between two, `period` or \
             `min_period`.",
            labels::subject(subject),
            nearest.kind.name()
        )
    } else if nearest.matches {
        let lack = if subject.value { "had a value" } else { "was measured" };
        format!(
            "{budget} judged nothing in this log. It matches {name}, but that has another budget, \
             or no instance of it {lack}."
        )
    } else {
        format!("{budget} matched nothing in this log. The nearest name seen is {name}.")
    }
}

pub fn on_degraded(runs: &[RunSummary]) -> Option<String> {
    let reasons: BTreeSet<_> = runs.iter().flat_map(|run| &run.degraded).collect();
    let reasons: Vec<_> = reasons.into_iter().map(|reason| reason.text()).collect();
    let note =
        format!("Supervision was degraded, for some of the time at least: {}.", reasons.join("; "));
    (!reasons.is_empty()).then_some(note)
}

pub fn on_incidents(runs: &[RunSummary]) -> Option<String> {
    let count = runs.iter().map(|run| run.incidents).sum();
    let incidents = units::counted(count, "incident");
    (count > 0).then(|| format!("The log has {incidents}, which `rangekeeper incidents` explains."))
}

pub fn on_open(report: &Report) -> Option<String> {
    let count = report.open.len() as u64 + report.open_unlisted();
    let ranges = units::counted(count, "range");
    (count > 0).then(|| format!("The log ended with {ranges} open. The table and JSON say which."))
}

/// A sentence for each way in which the log lacks a part of these runs.
pub fn on_missing(report: &Report, runs: &[RunSummary]) -> Vec<String> {
    on_missing_by_name(report, runs).into_iter().map(|(_, note)| note).collect()
}

/// What the log lacks, by any account.
pub fn on_losses(report: &Report) -> Vec<String> {
    on_losses_by_name(report).into_iter().map(|(_, note)| note).collect()
}

pub fn on_losses_by_name(report: &Report) -> Vec<(String, String)> {
    let missing = on_missing_by_name(report, &report.runs).into_iter();
    let counted = report.health.findings().filter(|finding| finding.is_loss);
    let counted = counted.map(|finding| (finding.name.to_string(), on_finding(&finding)));
    missing.map(|(name, note)| (name.into(), note)).chain(counted).collect()
}

/// The names in [`on_losses_by_name`] that are no health counters.
pub const MISSING_PARTS: [&str; 4] = ["no_beginning", "size_cap", "no_end", "signal"];

pub fn on_missing_by_name(report: &Report, runs: &[RunSummary]) -> Vec<(&'static str, String)> {
    let subject = |test: fn(&&RunSummary) -> bool| match runs.iter().filter(test).count() {
        0 => None,
        _ if runs.len() == 1 => Some("The run".to_owned()),
        some => Some(format!("{some} of {} runs", runs.len())),
    };
    let capped = subject(|run| run.was_capped).map(|subject| {
        format!(
            "{subject} reached the log's size cap, and what came while it was full is missing. Raise \
             RANGEKEEPER_MAX_SIZE (1 GiB unless set), or begin a new file."
        )
    });
    let open = subject(|run| run.end.is_none()).map(|subject| {
        let lag = |run: &RunSummary| run.ending.as_ref()?.lacks_at_most_ns;
        let lacks_tail = runs.iter().any(|run| run.end.is_none() && lag(run).is_none());
        format!(
            "{subject} left no end marker (still running, killed, crashed, replaced by exec, or too \
             slow a log at exit), so figures reach to the last {} written.",
            if lacks_tail { "window" } else { "moment" }
        )
    });
    let crash = |run: &RunSummary| run.ending.as_ref()?.signal.filter(|it| !it.is_orderly());
    let signals: BTreeSet<_> = runs.iter().filter_map(crash).collect();
    let signals: Vec<_> = signals.iter().map(ToString::to_string).collect();
    let crashed = subject(|run| {
        run.ending.as_ref().is_some_and(|it| it.signal.is_some() && !it.is_orderly())
    })
    .map(|subject| format!("{subject} died of {}.", signals.join(" or ")));
    let late = subject(|run| run.first_window > Some(0)).filter(|_| !report.is_of_span).map(|subject| {
        format!(
            "{subject} began before this log does. Totals include that time, except those of rows \
             that have not come round since; percentiles do not."
        )
    });
    let lost = runs.iter().map(|run| run.lost_windows).fold(0, u64::saturating_add);
    let holes = subject(|run| run.lost_windows > 0)
        .map(|subject| format!("{subject} lost {} entirely.", units::counted(lost, "window")));
    let short = (report.is_of_span && report.health.has_lost_frames()).then(|| {
        "With --from or --to, totals are the sums of the windows that were read, so they lack what \
         the missing frames held."
            .into()
    });
    let ([no_beginning, size_cap, no_end, signal], lost) = (MISSING_PARTS, "lost_frames");
    let all = [
        (no_beginning, late),
        (lost, holes),
        (lost, short),
        (size_cap, capped),
        (no_end, open),
        (signal, crashed),
    ];
    all.into_iter().filter_map(|(name, note)| Some((name, note?))).collect()
}

/// Which process a run was, by the name of its file, and its labels.
pub fn process(run: &RunSummary) -> String {
    described(run.executable.as_deref().and_then(|path| path.rsplit('/').next()), run)
}

fn described(executable: Option<&str>, run: &RunSummary) -> String {
    let mut process = executable.unwrap_or("unnamed program").to_owned();
    process.extend(run.process_id.filter(|&id| id != 0).map(|id| format!(" (process {id})")));
    process.extend(run.labels.iter().map(|(key, value)| format!(", {key}={value}")));
    text::printable(&process)
}

/// Two lines: which process it was, and what was measured.
pub fn on_run(run: &RunSummary) -> String {
    let rate = units::frequency(run.ticks_per_second.unwrap_or_default());
    let clock = match run.clock {
        Some(Clock::CycleCounter) => format!(", cycle counter at {rate}"),
        Some(Clock::Application) => format!(", application's clock at {rate}"),
        Some(Clock::Monotonic) => ", monotonic clock".into(),
        Some(Clock::None) | None => String::new(),
    };
    let process = described(run.executable.as_deref(), run);
    format!("{process}\n{}{clock}", coverage(std::slice::from_ref(run)))
}

/// The span that the windows of `runs` cover.
pub fn coverage(runs: &[RunSummary]) -> String {
    let covered = units::duration(runs.iter().fold(0.0, |sum, run| sum + run.covered_ns as f64));
    let windows = units::counted(runs.iter().map(|run| run.windows).sum(), "window");
    let based = runs.iter().filter_map(|run| run.from_time_base_ns).min().map(units::time_base);
    match based.or(runs.iter().filter_map(|run| run.from_wall_ns).min().map(units::date)) {
        Some(from) => format!("{covered} in {windows} from {from}"),
        None => format!("{covered} in {windows}"),
    }
}
