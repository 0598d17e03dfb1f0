//! All that has come, and each run's latest windows.

use super::latencies::Latencies;
use super::snapshot::{Peak, Recent, Runs, Snapshot};
use crate::command::chain::{self, Inbox};
use crate::command::select::Patterns;
use crate::decode::{Log, RowMap, Window};
use crate::input::Frame;
use crate::report::{Chain, Grouping, OpenRange, Places, Report, RunId};
use crate::text;
use anyhow::{Error, Result};
use parking_lot::Mutex;
use rangekeeper_core::frame::records::end;
use std::collections::{HashMap, HashSet, VecDeque};
use std::time::{Duration, Instant};

/// Recent figures are those of so many windows.
pub const RECENT_WINDOWS: usize = 10;
/// A sparkline reaches so many windows back.
pub const HISTORY: usize = 120;
/// Only so many runs keep their windows: those that were heard from last.
pub const RECENT_RUNS: usize = 1024;
/// A run is quiet when it has sent nothing for this and two of its windows.
const QUIET_AFTER: Duration = Duration::from_secs(1);

/// One thread adds to it, one joins its chains, and others look.
pub struct Live {
    grouping: Grouping,
    patterns: Patterns,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    log: Log,
    by_run: HashMap<u64, RecentWindows>,
    inbox: Inbox,
    latencies: Latencies,
    /// Files are being read one after the other, so what one lacks may be in the next.
    is_catching_up: bool,
    /// Why frames may not be coming.
    remark: Option<String>,
    failure: Option<Error>,
}

struct RecentWindows {
    /// When its last frame was read, and how old that was then.
    heard: (Instant, Duration),
    /// In order. The last may still lack a frame.
    windows: VecDeque<Window>,
    /// What is left of earlier ones, by row: each window's number and its peak.
    peaks: RowMap<VecDeque<(u64, Peak)>>,
}

impl Live {
    pub fn new(grouping: Grouping, patterns: Patterns) -> Self {
        Self { grouping, patterns, state: Mutex::default() }
    }

    pub(super) fn add(&self, frame: &Frame<'_>, age: Duration) -> Result<()> {
        let State { log, by_run, inbox, .. } = &mut *self.state.lock();
        // Its window is yet to come.
        if frame.preview.is_some() || !log.add(frame)? {
            return Ok(());
        }
        inbox.add(&log.runs[&frame.header.run], frame);
        let heard = (Instant::now(), age);
        let new = || RecentWindows { heard, windows: VecDeque::new(), peaks: RowMap::default() };
        let run = by_run.entry(frame.header.run).or_insert_with(new);
        run.heard = heard;
        run.add(frame);
        if by_run.len() > RECENT_RUNS {
            let oldest = by_run.iter().min_by_key(|(_, run)| run.heard.0).map(|(id, _)| *id);
            by_run.retain(|id, _| Some(*id) != oldest);
        }
        Ok(())
    }

    /// `chains` stays with the thread that calls this.
    pub(super) fn join(&self, chains: &mut chain::Live) -> Result<()> {
        let State { log, inbox, latencies, is_catching_up, .. } = &mut *self.state.lock();
        let now = Instant::now();
        chains.collect(log, inbox, now);
        if !*is_catching_up {
            log.chains = chains.join(log, inbox, now, &mut |chain, journey| {
                latencies.add(chain, journey);
                Ok(())
            })?;
        }
        Ok(())
    }

    pub(super) fn set_catching_up(&self, is_catching_up: bool) {
        self.state.lock().is_catching_up = is_catching_up;
    }

    pub(super) fn remark(&self, remark: Option<String>) {
        self.state.lock().remark = remark;
    }

    pub(super) fn fail(&self, error: Error) {
        self.state.lock().failure = Some(error);
    }

    /// An error, once the source has failed; or else why frames may not be coming.
    pub fn check(&self) -> Result<Option<String>> {
        let state = &mut *self.state.lock();
        state.failure.take().map_or(Ok(state.remark.clone()), Err)
    }

    pub(super) fn snapshot(&self) -> Snapshot {
        let State { log, by_run, remark, latencies, .. } = &*self.state.lock();
        let mut report = Report::new(log, self.grouping.clone(), false);
        let unmatched =
            self.patterns.apply(&mut report).into_iter().filter(|_| !log.runs.is_empty());
        let remarks = remark.iter().cloned().chain(unmatched).collect();
        let now = Instant::now();
        let is_live = |id: &u64, run: &RecentWindows| {
            log.runs[id].end().is_none() && run.silence(now) < run.quiet_after()
        };
        let mut sources: Vec<_> =
            by_run.iter().map(|(id, run)| (is_live(id, run), *id, run)).collect();
        sources.sort_by_key(|(is_live, _, run)| (!is_live, run.silence(now)));

        // A row's recent figures are those of the live runs, or else of the last one that had it.
        let places = Places::new(log, &report);
        let mut recent: Vec<Option<Recent>> = report.rows().map(|_| None).collect();
        for &(is_live, id, run) in &sources {
            for (row, _) in log.runs[&id].rows.iter() {
                let slot = places.of_row(id, row).map(|place| &mut recent[place]);
                if let Some(slot) = slot.filter(|slot| is_live || slot.is_none()) {
                    let new = || Recent { is_live, ..Default::default() };
                    run.add_to(slot.get_or_insert_with(new), row);
                }
            }
        }
        let of_chain = |chain: &Chain| {
            let (mut recent, own) = (Recent::default(), HashSet::<_>::from_iter(&chain.runs));
            let mut has_any = false;
            for (is_live, id, _) in sources.iter().filter(|(_, id, _)| own.contains(id)) {
                if (*is_live || !has_any)
                    && latencies.add_to(&mut recent, &chain.definition, &log.runs[id])
                {
                    (has_any, recent.is_live) = (true, *is_live);
                }
            }
            (chain.to_range(), recent)
        };
        let chains = report.chains.iter().map(of_chain).collect();
        let live = sources.iter().filter(|(is_live, ..)| *is_live).count();
        let ends = log.runs.values().filter_map(|run| run.end());
        let capped = ends.clone().filter(|why| *why == end::SIZE_CAP).count();
        let ended = ends.count() - capped;
        let current: HashSet<_> =
            sources.iter().take(live.max(1)).map(|(_, id, _)| RunId(*id)).collect();
        let is_hung = |open: &OpenRange| {
            open.seems_hung() && open.id.part.run.is_some_and(|run| current.contains(&run))
        };
        let states = sources.iter().map(|(is_live, id, _)| {
            let run = &log.runs[id];
            let state = match run.end() {
                None if *is_live => "live",
                None => "quiet",
                Some(end::SIZE_CAP) => "capped",
                Some(end::FINISHED) => "finished",
                Some(_) if run.ends_in_order() => "stopped",
                Some(_) => "died",
            };
            (RunId(*id), (text::from_bytes(run.process().unwrap_or_default()), state))
        });
        Snapshot {
            states: states.collect(),
            runs: Runs { live, capped, ended, quiet: log.runs.len() - live - capped - ended },
            silence: by_run.values().map(|run| run.silence(now)).min(),
            hung: (0..report.open.len()).filter(|place| is_hung(&report.open[*place])).collect(),
            recent: recent.into_iter().map(Option::unwrap_or_default).collect(),
            chains,
            remarks,
            report,
        }
    }
}

impl RecentWindows {
    fn add(&mut self, frame: &Frame<'_>) {
        let number = frame.header.window;
        let at = self.windows.partition_point(|window| window.header.window < number);
        if self.windows.get(at).is_none_or(|window| window.header.window != number) {
            self.windows.insert(at, Window::new(frame.header));
        }
        self.windows[at].add(frame);
        let is_full = self.windows.len() > RECENT_WINDOWS;
        let Some(oldest) = self.windows.pop_front_if(|_| is_full) else { return };
        for (row, figures) in oldest.rows() {
            let peaks = self.peaks.entry(row);
            if peaks.len() == HISTORY {
                peaks.pop_front();
            }
            peaks.push_back((oldest.header.window, Peak::of(figures)));
        }
    }

    fn silence(&self, now: Instant) -> Duration {
        now.duration_since(self.heard.0) + self.heard.1
    }

    /// A flush cuts a window short, so the longest counts.
    fn quiet_after(&self) -> Duration {
        let window_ns = self.windows.iter().map(|window| window.header.window_ns).max();
        QUIET_AFTER + 2 * Duration::from_nanos(window_ns.unwrap_or(0))
    }

    fn add_to(&self, recent: &mut Recent, row: u16) {
        let newest = self.windows.back().map_or(0, |window| window.header.window);
        let covered_ns: f64 =
            self.windows.iter().map(|window| window.header.window_ns as f64).sum();
        for window in &self.windows {
            if let Some(figures) = window.row(row) {
                recent.add(figures, covered_ns);
                recent.add_peak(newest - window.header.window, Peak::of(figures));
            }
        }
        for (number, peak) in self.peaks.get(row).into_iter().flatten() {
            recent.add_peak(newest.saturating_sub(*number), *peak);
        }
    }
}
