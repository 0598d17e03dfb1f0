//! How a run ended that did not finish: by a signal, or without a word.

use super::thread_name;
use crate::decode::{self, When};
use crate::signal::Signal;
use serde::Serialize;

/// How far the library keeps a log's tail behind its run, at most.
const TAIL_LAG_NS: u64 = 50_000_000;

#[derive(Clone, Serialize)]
pub struct Ending {
    /// The signal that was caught, and the thread that it met.
    pub signal: Option<Signal>,
    pub thread: Option<u32>,
    pub thread_name: Option<String>,
    /// The signal's moment, or else the last that the log knows of.
    pub monotonic_ns: u64,
    #[serde(flatten)]
    pub when: When,
    pub since_start_ns: Option<u64>,
    /// How long it had recorded nothing by then.
    pub quiet_ns: u64,
    /// If its process has died, the log may lack what that recorded in so much of its last time. `None` if
    /// the log has no tail.
    pub lacks_at_most_ns: Option<u64>,
}

impl Ending {
    pub(super) fn of(run: &decode::Run) -> Option<Self> {
        let signal = run.end().and_then(Signal::of);
        if (signal.is_none() && run.end().is_some()) || run.goes_past_span() || run.frames == 0 {
            return None;
        }
        let met = run.ending.filter(|_| signal.is_some());
        let (monotonic_ns, when) = match (met, run.preview) {
            (Some((header, it)), _) => {
                (it.instance.start_ns, run.calendar.when(&header, it.instance.start_ns))
            }
            (_, Some((header, _))) if header.monotonic_ns >= run.calendar.closed_ns() => {
                (header.monotonic_ns, run.calendar.when(&header, header.monotonic_ns))
            }
            _ => (run.calendar.closed_ns(), run.calendar.span()[1]),
        };
        let has_tail = run.preview.is_some_and(|(_, is_whole)| is_whole);
        let started_ns = run.description.get().map(|run| run.started_ns);
        Some(Self {
            signal,
            thread: met.map(|(_, it)| it.instance.thread),
            thread_name: met.and_then(|(_, it)| thread_name(run, &it.instance)),
            monotonic_ns,
            when,
            since_start_ns: started_ns.and_then(|started| monotonic_ns.checked_sub(started)),
            quiet_ns: run
                .ending
                .map_or(0, |it| monotonic_ns.saturating_sub(it.1.instance.start_ns)),
            lacks_at_most_ns: signal.map(|_| 0).or(has_tail.then_some(TAIL_LAG_NS)),
        })
    }

    /// It was asked to stop.
    pub fn is_orderly(&self) -> bool {
        self.signal.is_some_and(Signal::is_orderly)
    }
}
