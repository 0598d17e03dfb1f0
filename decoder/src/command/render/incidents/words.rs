//! The sentences about one incident.

use super::cause;
use crate::command::config::duration::spell;
use crate::command::incident::{Alarm, Cause, Diagnosis, Incident, Overlap, Summary, Suspect, Why};
use crate::command::render::ending;
use crate::command::render::labels::{self, quoted};
use crate::command::units::{self, nanos};
use crate::decode::chain::Basis;
use crate::text;

/// A shorter silence is no more than the time between two previews.
const LEAST_QUIET_NS: u64 = 50_000_000;

/// What happened; then when and where.
pub fn heading(Incident { summary, spans, .. }: &Incident) -> (String, String) {
    let mut what = event(summary);
    if let Some(ended) = spans.iter().find(|span| span.is_subject && !span.is_open)
        && summary.alarm == Alarm::Stall
    {
        what += &format!(", and ended after {}", nanos(ended.duration_ns));
    }
    let mut facts = Vec::from_iter(units::moment(summary.when));
    facts.push(match summary.since_start_ns {
        Some(since_ns) => format!("{} into {}", nanos(since_ns), process(summary)),
        None => process(summary),
    });
    facts.extend(labels::details(summary.instance_id.as_deref(), summary.payload));
    (what, facts.join(", "))
}

pub fn event(summary: &Summary) -> String {
    let (name, limit) = (labels::in_domain(&summary.id), spell(summary.limit_ns));
    let observed = nanos(summary.observed_ns);
    let by = nanos(summary.observed_ns.abs_diff(summary.limit_ns));
    match summary.alarm {
        Alarm::Overrun => {
            format!("Overrun: {name} took {observed}, {by} over its budget of {limit}")
        }
        Alarm::Underrun => {
            format!("Underrun: {name} took {observed}, {by} under its least of {limit}")
        }
        Alarm::Stall => {
            format!("Stall: {name} was still open after {observed}, past its limit of {limit}")
        }
        Alarm::Late => format!(
            "Late: {name} began {observed} after its last start, {by} past its limit of {limit}"
        ),
        Alarm::Missing => format!(
            "Missing: {name} had not begun {observed} after its last start, past its limit of {limit}"
        ),
        Alarm::NeverRan => {
            format!("Never ran: {name} first began later than the {limit} that `startup` allows")
        }
        Alarm::Early => format!(
            "Early: {name} began {observed} after its last start, {by} short of its least of {limit}"
        ),
        Alarm::Above => format!("Above: {name} was {}", past_limit(summary, "over its maximum")),
        Alarm::Below => format!("Below: {name} was {}", past_limit(summary, "under its minimum")),
        Alarm::Stale => {
            format!("Stale: the data of {name} was {observed} old, {by} past its limit of {limit}")
        }
        Alarm::Outlier => {
            format!(
                "Outlier: {name} took {observed}, and usually takes {}",
                nanos(summary.usual_ns.unwrap_or(0))
            )
        }
        Alarm::End => ending::heading(summary.ending.as_ref()),
        Alarm::Trigger => format!("Trigger: {name}"),
        Alarm::Unknown => format!("An alarm that a later version added: {name}"),
    }
}

fn past_limit(summary: &Summary, side: &str) -> String {
    let limit = summary.limit_value.map(|limit| format!(" of {}", units::exact(limit)));
    format!("{}, {side}{}", units::exact_number(summary.payload), limit.unwrap_or_default())
}

fn process(summary: &Summary) -> String {
    program(summary.executable.as_deref(), summary.process_id)
}

pub fn program(executable: Option<&str>, process_id: Option<u32>) -> String {
    let path = executable.unwrap_or("an unnamed program");
    let name = text::printable(path.rsplit('/').next().unwrap_or(path));
    let id = process_id.filter(|id| *id != 0);
    id.map(|id| format!("{name} (process {id})")).unwrap_or(name)
}

pub fn overlap(Overlap { summary, offset_ns, compared_by }: &Overlap) -> String {
    let side = if *offset_ns < 0 { "earlier" } else { "later" };
    let (offset, basis) = (nanos(offset_ns.unsigned_abs()), by_clock(*compared_by));
    format!("{}, from {offset} {side}{basis}. {}.", process(summary), event(summary))
}

pub fn by_clock(basis: Basis) -> &'static str {
    match basis {
        Basis::Monotonic => "",
        Basis::Wall => " by the wall clock",
        Basis::TimeBase => " by the time base",
    }
}

/// What the tree lacks.
pub fn gaps(incident: &Incident) -> Option<String> {
    let spans = |count: u64| units::counted(count, "span");
    let (left_out, lost) = (incident.spans_left_out.into(), incident.spans_lost);
    let which =
        if incident.summary.alarm == Alarm::End { "shortest and oldest" } else { "shortest" };
    let gaps = [
        (left_out > 0).then(|| format!("the {which} {}, for lack of room", spans(left_out))),
        (lost > 0).then(|| format!("{} that did not reach this log", spans(lost))),
        (!incident.is_complete).then(|| "samples that were tallied or had left the ring".into()),
    ];
    let gaps: Vec<String> = gaps.into_iter().flatten().collect();
    (!gaps.is_empty()).then(|| format!("Missing from the tree: {}.", gaps.join("; ")))
}

pub fn other_outliers(incident: &Incident) -> Option<String> {
    let others = units::counted(incident.outliers_not_kept.into(), "other outlier");
    (incident.outliers_not_kept > 0)
        .then(|| format!("Its window also had {others}, with no incident of their own."))
}

/// It ends with the culprit.
pub fn diagnosis(incident @ Incident { summary, diagnosis, .. }: &Incident) -> Vec<String> {
    let finding = |suspect| finding(suspect, gaps(incident).is_none());
    let loss = summary.ending.as_ref().map(ending::loss);
    let mut sentences = Vec::from_iter(loss.filter(|loss| !loss.is_empty()));
    if summary.alarm == Alarm::End {
        let quiet_ns = summary.ending.as_ref().map_or(0, |it| it.quiet_ns);
        if (LEAST_QUIET_NS..ending::IDLE_NS).contains(&quiet_ns) {
            let quiet = nanos(quiet_ns);
            sentences.insert(
                0,
                format!("It then ran for another {quiet}, in which no range began or ended."),
            );
        }
        // What was slow need not be what ended it.
        let slow = diagnosis.culprit.iter().chain(&diagnosis.meanwhile);
        sentences
            .extend(slow.map(|it| format!("Unusual just before: {}. {}", path(it), finding(it))));
        return sentences;
    }
    sentences.extend(cause::sentence(&diagnosis.spent));
    if let Some(other) = &diagnosis.meanwhile {
        let thread = labels::thread(other.thread, other.thread_name.as_deref());
        let place = if other.id.kind.is_gpu_work() { "the GPU".into() } else { thread };
        sentences.push(format!("Meanwhile on {place}: {}. {}", path(other), finding(other)));
    }
    sentences.push(match &diagnosis.culprit {
        None => without_culprit(summary, diagnosis),
        Some(culprit) if culprit.why == Why::Largest => {
            let took = nanos(culprit.duration_ns);
            format!("{} Its largest part is {}: {took}.", as_usual(summary), path(culprit))
        }
        Some(culprit) if culprit.thread != summary.thread => {
            let thread = labels::thread(culprit.thread, culprit.thread_name.as_deref());
            let waiter = diagnosis
                .waited_in
                .as_ref()
                .map(|it| format!(", which {} seems to have waited for", quoted(&it.id)));
            format!(
                "Likely culprit: {}, on {thread}{}. {}",
                path(culprit),
                waiter.unwrap_or_default(),
                finding(culprit)
            )
        }
        Some(culprit) => format!("Likely culprit: {}. {}", path(culprit), finding(culprit)),
    });
    sentences
}

fn path(suspect: &Suspect) -> String {
    let outer = suspect.inside.last().map(|name| format!(" in \"{}\"", text::printable(name)));
    quoted(&suspect.id) + &outer.unwrap_or_default()
}

fn finding(suspect: &Suspect, is_tree_whole: bool) -> String {
    let (took, times) = (nanos(suspect.duration_ns), |count| units::counted(count, "time"));
    let usually =
        suspect.usual_ns.map_or(String::new(), |it| format!(", and usually takes {}", nanos(it)));
    let ran =
        format!("{}{}", if is_tree_whole { "" } else { "at least " }, times(suspect.instances));
    let usually_runs = times(suspect.usual_instances);
    match suspect.why {
        Why::Hung => format!("It was still open when the log ended, after {took}{usually}."),
        Why::Preempted => format!("It took {took}{usually}. For most of that it had no processor."),
        Why::Rare => {
            format!("It took {took}, and seldom runs at all: {} in the log.", times(suspect.count))
        }
        Why::Repeated => {
            format!("It ran {ran} for {took} in all, and usually runs {usually_runs}.")
        }
        _ if suspect.count == 0 => {
            format!("It had been open for {took}, and never ends in this log.")
        }
        _ if suspect.is_open && suspect.instances == 1 => {
            format!("It had been open for {took}{usually}.")
        }
        _ if suspect.instances > 1 && suspect.usual_ns.is_some() => {
            format!("It ran {ran} for {took} in all{usually} each time.")
        }
        _ => format!("It took {took}{usually}."),
    }
}

fn as_usual(summary: &Summary) -> String {
    let name = quoted(&summary.id);
    match summary.usual_ns.filter(|_| summary.count > 1).map(nanos) {
        Some(usual) => format!("This is no outlier: {name} usually takes {usual}."),
        None => format!("The log has no other {name} to compare this one with."),
    }
}

fn without_culprit(summary: &Summary, diagnosis: &Diagnosis) -> String {
    let (name, cause) = (quoted(&summary.id), diagnosis.spent.cause);
    let is_excused = diagnosis.meanwhile.as_ref().is_some_and(|it| it.why == Why::Preempted);
    match summary.alarm {
        _ if cause == Some(Cause::Preempted) => {
            "No stage is to blame. Look at what else ran on its processors, and at its priority.".into()
        }
        _ if cause == Some(Cause::Blocked) && is_excused => {
            "No stage is to blame. Look at what else ran on that thread's processors, and at its priority.".into()
        }
        Alarm::Stale => "Nothing here took much longer than usual. Look for a queue that fills, or join the stages in a [[chain]].".into(),
        Alarm::Late | Alarm::Missing if cause.is_some() => "No range on its thread explains the gap.".into(),
        Alarm::Above | Alarm::Below | Alarm::Trigger | Alarm::End | Alarm::Unknown => {
            "Nothing took much longer than usual.".into()
        }
        Alarm::NeverRan => "Look at what it waits for as the program starts, or give it a longer `startup`.".into(),
        Alarm::Early => {
            "Look at what starts it: a timer that catches up, a backlog of input, or a second caller."
                .into()
        }
        Alarm::Underrun => "No stage was much shorter than usual: look for one that was skipped.".into(),
        Alarm::Late | Alarm::Missing => {
            "No range on its thread explains the gap: the thread was waiting, pre-empted, ended, or \
             in code without annotations."
                .into()
        }
        _ if summary.is_usual() => as_usual(summary),
        _ if summary.id.kind.is_gpu_work() => {
            format!("Likely culprit: {name} itself, or other work that shared the GPU with it.")
        }
        _ if !diagnosis.is_its_own => "No one stage explains it: several took longer than usual.".into(),
        _ if cause.is_some() => format!("Likely culprit: {name} itself, outside any range in it."),
        _ => format!("Likely culprit: {name} itself, that is its own code, a wait, or pre-emption."),
    }
}
