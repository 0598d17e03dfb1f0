//! The chains' latest inputs, second by second. A chain has no windows of its own.

use super::live::{HISTORY, RECENT_RUNS, RECENT_WINDOWS};
use super::snapshot::{Peak, Recent};
use crate::command::units::SECOND;
use crate::decode::chain::{Chain, Journey};
use crate::decode::{Figures, Run};
use indexmap::IndexMap;
use std::collections::BTreeMap;

/// The joining is no further than this behind a run that sends a window each second.
const DELAY_NS: u64 = 5 * SECOND;

/// By the run of their first stage.
#[derive(Default)]
pub struct Latencies(BTreeMap<Chain, IndexMap<u64, Seconds>>);

#[derive(Default)]
struct Seconds {
    /// By their start, on that run's monotonic clock.
    all: BTreeMap<u64, Figures>,
    newest_ns: u64,
}

impl Latencies {
    pub fn add(&mut self, chain: &Chain, journey: &Journey) {
        if !self.0.contains_key(chain) {
            self.0.insert(chain.clone(), IndexMap::new());
        }
        let Some((runs, first)) = self.0.get_mut(chain).zip(journey.legs.first()) else { return };
        let seconds = runs.entry(first.run).or_default();
        seconds.newest_ns = seconds.newest_ns.max(first.monotonic_ns);
        let figures = seconds.all.entry(first.monotonic_ns / SECOND).or_default();
        figures.times.add(journey.latency_ns);
        if chain.max_ns.is_some_and(|max_ns| journey.latency_ns > max_ns) {
            figures.findings.get_or_insert_default().overruns += 1;
        }
        if seconds.all.len() > HISTORY {
            seconds.all.pop_first();
        }
        if runs.len() > RECENT_RUNS {
            runs.shift_remove_index(0);
        }
    }

    /// Says whether any input of the chain began in this run.
    pub fn add_to(&self, recent: &mut Recent, chain: &Chain, run: &Run) -> bool {
        let Some(seconds) = self.0.get(chain).and_then(|runs| runs.get(&run.id)) else {
            return false;
        };
        // The figures of a chain that has stopped must run out.
        let now_ns = seconds.newest_ns.max(run.calendar.closed_ns().saturating_sub(DELAY_NS));
        let from = (now_ns / SECOND).saturating_sub(RECENT_WINDOWS as u64 - 1);
        let covered_ns = now_ns.saturating_sub(run.calendar.opened_ns().max(from * SECOND));
        for (&second, figures) in &seconds.all {
            if second >= from {
                recent.add(figures, covered_ns.max(SECOND) as f64);
            }
            recent.add_peak(now_ns / SECOND - second, Peak::of(figures));
        }
        true
    }
}
