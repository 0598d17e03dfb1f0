//! The sentences about how an incident's thread spent its time.

use crate::command::incident::{Cause, TimeSpent};
use crate::command::units::{self, nanos};

/// Fewer page faults are not worth a word.
const FEW_FAULTS: u64 = 100;
/// Nor is less doubt, or less than a seventh of the time.
const LEAST_DOUBT_NS: u64 = 2_000_000;

/// Nothing, for a kind of incident that has no cause.
pub fn sentence(spent: &TimeSpent) -> Option<String> {
    if !spent.has_readings? {
        return Some("Cause: not known. The log has no readings of its thread, which take -lrangekeeper and /proc.".into());
    }
    let mut text = String::from(match spent.cause {
        Some(Cause::Running) => "Cause: running. Its own code took longer.",
        Some(Cause::Blocked) => "Cause: blocked. It waited, as for a lock, input or a sleep.",
        Some(Cause::Preempted) => "Cause: pre-empted. It was ready, but had no processor.",
        Some(Cause::PageFaults) => "Cause: page faults. It touched memory that was not there yet.",
        None if spent.running_ns.is_some() => {
            "Cause: not known. No one cause clearly has most of the excess."
        }
        None => "Cause: not known. The readings of its thread are too far apart for this time.",
    });
    if let TimeSpent {
        running_ns: Some(running),
        blocked_ns: Some(blocked),
        preempted_ns: Some(preempted),
        uncertain_ns: Some(doubt_ns),
        ..
    } = *spent
    {
        let is_vague = doubt_ns >= LEAST_DOUBT_NS.max(running / 7 + blocked / 7 + preempted / 7);
        let doubt = is_vague.then(|| format!(", give or take {}", roughly(doubt_ns)));
        let [running, blocked, preempted] = [running, blocked, preempted].map(roughly);
        text += &format!(
            " The thread ran for about {running}, was blocked for {blocked} and pre-empted for {preempted}{}.",
            doubt.unwrap_or_default()
        );
    }
    let major = spent.major_page_faults.unwrap_or(0);
    if let Some(faults) = spent.page_faults.filter(|it| *it >= FEW_FAULTS || major > 0) {
        let read = if major == 0 {
            String::new()
        } else {
            format!(", {} of them from disk", units::count(major))
        };
        text +=
            &format!(" Around that time it had {}{read}.", units::counted(faults, "page fault"));
    }
    text += match spent.throttled {
        Some(true) => " Its cgroup was throttled: it had used up its share of the processors.",
        Some(false) if spent.cause == Some(Cause::Preempted) => " Its cgroup was not throttled.",
        _ => "",
    };
    Some(text)
}

/// The readings are no finer.
fn roughly(time_ns: u64) -> String {
    if time_ns < 100_000_000 {
        format!("{} ms", (time_ns + 500_000) / 1_000_000)
    } else {
        nanos(time_ns)
    }
}
