//! Puts an incident's culprit and its cause together.

use super::catalog::Catalog;
use super::cause::{self, Cause, Excess, TimeSpent};
use super::culprit::{Case, Suspect, Why};
use super::readings::Readings;
use super::{Alarm, Head, Span, Summary};
use rangekeeper_core::frame::records::{Earlier, ThreadReading};
use rangekeeper_core::model::clock;
use serde::Serialize;
use std::collections::HashSet;

/// A worker runs about as often as the cycle that waits for it, or more often.
const IN_MOST_CYCLES: f64 = 0.8;
/// A span that another waits for may end this share of the wait after it, because it lets go before its end.
const RELEASE: f64 = 0.1;
/// The thread that ends a wait has ended a range as shortly before, or within this.
const WAKING_NS: f64 = 1_000_000.0;

#[derive(Default, Serialize)]
pub struct Diagnosis {
    pub culprit: Option<Suspect>,
    /// Where the incident's own thread waited, if the wait has been followed to a worker.
    pub waited_in: Option<Suspect>,
    /// What was unusually long at the same time, on another thread or on the GPU.
    pub meanwhile: Option<Suspect>,
    #[serde(flatten)]
    pub spent: TimeSpent,
    /// The subject's own time, outside its stages, has half of the excess.
    #[serde(skip)]
    pub is_its_own: bool,
}

/// What the log has of the incident's threads.
pub struct Evidence<'a> {
    pub readings: &'a [ThreadReading],
    pub earlier: Earlier,
}

pub fn find(
    head: &Head<'_>,
    summary: &Summary,
    spans: &[Span],
    evidence: &Evidence<'_>,
    catalog: &Catalog<'_>,
) -> Diagnosis {
    let case = Case { summary, spans };
    // An application's clock need not keep pace with the system's.
    let is_own_clock =
        head.run.decoded.description.get().is_some_and(|it| it.clock == clock::APPLICATION);
    let readings = if is_own_clock { &[] } else { evidence.readings };
    let readings_of = |thread| Readings::new(readings, thread, summary.monotonic_ns);
    let subject = spans.iter().position(|span| span.is_subject);
    let observed_ns = subject.map_or(summary.observed_ns, |at| spans[at].duration_ns) as f64;
    let (limit_ns, usual_ns) = (summary.limit_ns as f64, summary.usual_ns.map(|it| it as f64));
    let excess_ns = match summary.alarm {
        alarm if alarm.looks_back() || alarm == Alarm::Unknown => 0.0,
        Alarm::Late | Alarm::Missing | Alarm::Stale => observed_ns - limit_ns,
        _ => observed_ns - usual_ns.unwrap_or(limit_ns),
    };
    let is_usual = summary.is_usual() && excess_ns < observed_ns / 4.0;
    let is_too_long = matches!(summary.alarm, Alarm::Overrun | Alarm::Stall | Alarm::Outlier);
    let on_its_thread = subject.filter(|at| is_too_long && spans[*at].lane().is_some());
    let (weight_ns, why) =
        if is_usual { (observed_ns, Why::Largest) } else { (excess_ns, Why::Slow) };
    let mut culprit = match (summary.alarm, subject, on_its_thread) {
        _ if !head.still_open.is_empty() => case.hung(head.still_open, catalog),
        (Alarm::Early, ..) => None,
        (Alarm::Underrun, Some(at), _) => case.inside(at, -excess_ns, Why::Short),
        (_, _, Some(at)) => case.inside(at, weight_ns, why),
        (Alarm::Late | Alarm::Missing, ..) => {
            case.anywhere(excess_ns, |span| span.thread == summary.thread)
        }
        _ => case.anywhere(excess_ns, |_| true),
    };

    let is_gap = matches!(summary.alarm, Alarm::Late | Alarm::Missing);
    let has_cause = is_gap || on_its_thread.is_some_and(|at| !spans[at].id.kind.is_gpu_work());
    let usual_ns = if is_gap { summary.period_ns as f64 } else { observed_ns - weight_ns };
    let spent = if has_cause {
        time_spent(
            &readings_of(summary.thread),
            &case,
            usual_ns,
            culprit.as_ref(),
            evidence.earlier,
        )
    } else {
        TimeSpent::default()
    };
    if spent.cause == Some(Cause::Preempted) {
        culprit.take_if(|it| it.why != Why::Hung);
    }

    let is_overdue = !is_usual && !matches!(summary.alarm, Alarm::Underrun | Alarm::Early);
    let is_blocked = is_overdue && spent.cause == Some(Cause::Blocked);
    // What ends after a wait has not ended it, and is more likely to have suffered from it.
    let wait_end_ns = |waiter: Option<&Suspect>| {
        let last = waiter.and_then(|it| it.spans.last().copied()).or(subject).map(|at| &spans[at]);
        let end_ns = last.filter(|it| is_blocked && !it.is_open).map(Span::end_ns);
        end_ns.map_or(i64::MAX, |end_ns| end_ns.saturating_add((excess_ns * RELEASE) as i64))
    };
    let latest_ns = wait_end_ns(culprit.as_ref());
    let earliest_ns =
        latest_ns.saturating_sub((excess_ns * RELEASE + WAKING_NS.max(excess_ns * RELEASE)) as i64);
    let is_last =
        |it: &&Span| latest_ns == i64::MAX || (earliest_ns..=latest_ns).contains(&it.end_ns());
    let wakers = HashSet::<u32>::from_iter(spans.iter().filter(is_last).map(|it| it.thread));
    let is_worker = |span: &Span| {
        span.thread != summary.thread
            && wakers.contains(&span.thread)
            && !span.is_open
            && !span.id.kind.is_gpu_work()
            && span.offset_ns >= 0
            && span.end_ns() <= latest_ns
            && span.usual.count as f64 >= summary.count as f64 * IN_MOST_CYCLES
    };
    let worker = (is_blocked && on_its_thread.is_some())
        .then(|| case.anywhere(excess_ns, is_worker))
        .flatten();
    let excuse = |it: Suspect| excused(&readings_of(it.thread), spans, it);
    let is_its_own = subject.is_none_or(|at| case.own_ns(at) >= excess_ns / 2.0);
    let mut worker = worker.map(excuse);
    if let meanwhile @ Some(_) = worker.take_if(|it| it.why == Why::Preempted) {
        return Diagnosis { culprit: None, waited_in: culprit, meanwhile, spent, is_its_own };
    }
    let (culprit, waited_in) = if worker.is_some() { (worker, culprit) } else { (culprit, None) };

    let thread = culprit.as_ref().map_or(summary.thread, |it| it.thread);
    let (named, end_ns) = (culprit.as_ref().map(|it| &it.id), wait_end_ns(culprit.as_ref()));
    let is_elsewhere = |span: &Span| {
        let is_other_thread =
            span.thread != thread && !(is_blocked && span.thread == summary.thread);
        (span.id.kind.is_gpu_work() || (is_other_thread && span.end_ns() <= end_ns))
            && Some(&span.id) != named
    };
    let is_its_own_doing = matches!(spent.cause, Some(Cause::Running | Cause::PageFaults));
    // A thread that waits for the GPU may well spin.
    let may_matter =
        |span: &Span| is_elsewhere(span) && (!is_its_own_doing || span.id.kind.is_gpu_work());
    let meanwhile = is_overdue.then(|| case.anywhere(excess_ns, may_matter)).flatten().map(excuse);
    Diagnosis { culprit, waited_in, meanwhile, spent, is_its_own }
}

/// Says so, if the suspect's thread lacked a processor.
fn excused(readings: &Readings, spans: &[Span], suspect: Suspect) -> Suspect {
    let own = || suspect.spans.iter().map(|at| &spans[*at]);
    let start_ns = own().map(|it| it.offset_ns).min().unwrap_or(0);
    let stretch = start_ns as f64..own().map(Span::end_ns).max().unwrap_or(0) as f64;
    let usual_ns = suspect.usual_ns.unwrap_or(0) as f64 * suspect.usual_instances as f64;
    let excess = Excess { stretch, nanos: suspect.duration_ns as f64 - usual_ns };
    let split = readings.split(&excess.stretch).filter(|_| !suspect.id.kind.is_gpu_work());
    let is_preempted = split.is_some_and(|it| cause::is_preempted(&it, &excess));
    Suspect { why: if is_preempted { Why::Preempted } else { suspect.why }, ..suspect }
}

/// `usual_ns` is how long the observed time usually is.
fn time_spent(
    readings: &Readings,
    case: &Case<'_>,
    usual_ns: f64,
    culprit: Option<&Suspect>,
    Earlier { ago_ns, duration_ns, .. }: Earlier,
) -> TimeSpent {
    let summary = case.summary;
    let observed_ns = summary.observed_ns as f64;
    let whole = Excess { stretch: 0.0..observed_ns, nanos: observed_ns - usual_ns };
    let part = culprit.and_then(|it| {
        let span = &case.spans[*it.spans.first().filter(|_| it.spans.len() == 1)?];
        let stretch = (span.offset_ns as f64).max(0.0)..(span.end_ns() as f64).min(observed_ns);
        let usual_ns = it.usual_ns.filter(|_| it.why == Why::Slow).unwrap_or(0) as f64;
        let nanos = stretch.end - stretch.start - usual_ns;
        (nanos >= whole.nanos / 2.0 && span.lane() == Some(summary.thread))
            .then_some(Excess { stretch, nanos })
    });
    let length_ns =
        if matches!(summary.alarm, Alarm::Late | Alarm::Missing) { ago_ns } else { duration_ns };
    let earlier = (ago_ns != 0).then(|| -(ago_ns as f64)..length_ns as f64 - ago_ns as f64);
    cause::find(readings, &whole, part.as_ref(), earlier.as_ref())
}
