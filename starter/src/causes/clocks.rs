//! The collector's part: after each poll it reads for how long the busy threads have run.

use super::history::{HISTORIES, History};
use super::sampler;
use crate::sys::usage;
use rangekeeper_core::collect::Subject;
use rangekeeper_core::frame::records::ThreadReading;
use rangekeeper_core::model::Nanos;
use rangekeeper_ffi::state::RECORDER;
use rangekeeper_ffi::{platform, run};

/// More busy threads than this take turns.
const READINGS_PER_POLL: usize = 16;
/// A thread that has not run for so many readings, and is in no range, is left to the sampler.
const DORMANT: u8 = 20;
/// A subject is placed in time anew at each look.
const SAME_END_NS: u64 = 1_000_000;

pub struct Clocks {
    next_lane: usize,
    /// When the subjects ended that the sampler has been asked about.
    asked_ns: [u64; 2],
}

impl Clocks {
    pub const NEW: Self = Self { next_lane: 0, asked_ns: [0; 2] };

    /// An idle process is not read. Nor is one without /proc, where these readings alone would say too little.
    pub fn read(&mut self, is_idle: bool) {
        if is_idle || !sampler::is_there() {
            return;
        }
        let subjects = run::with_collector(|collector, now, _| collector.subjects(&now()));
        let subjects: [Option<Subject>; 2] = subjects.unwrap_or_default();
        HISTORIES.try_with(|all| {
            let (lanes, mut left) = (|| RECORDER.threads().enumerate(), READINGS_PER_POLL);
            for (lane, thread) in lanes().skip(self.next_lane).chain(lanes().take(self.next_lane)) {
                let Some((thread, history)) = thread.zip(History::of_lane(all, lane)) else {
                    continue;
                };
                history.make_space(&subjects);
                let is_busy = history.still_for < DORMANT || RECORDER.has_pushed(lane);
                if left != 0 && is_busy {
                    (left, self.next_lane) = (left.wrapping_sub(1), lane.wrapping_add(1));
                    let Some(Nanos(running_ns)) = usage::running(thread) else {
                        history.still_for = DORMANT;
                        continue;
                    };
                    if !history.is_of(thread) {
                        sampler::ask_about(thread);
                    }
                    let (monotonic_ns, scheduling) = (platform::monotonic().0, None);
                    history.add(ThreadReading { thread, monotonic_ns, running_ns, scheduling });
                }
            }
        });
        for (subject, asked_ns) in subjects.iter().zip(&mut self.asked_ns) {
            if let Some(new) = subject.filter(|it| it.end_ns.abs_diff(*asked_ns) > SAME_END_NS) {
                *asked_ns = new.end_ns;
                sampler::ask_about_incident(new.thread);
            }
        }
        sampler::keep_going();
    }
}
