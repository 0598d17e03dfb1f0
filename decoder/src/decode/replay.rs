//! A second reading of a log, which gives each window once and whole.
//!
//! The first reading has told which frames there are. So a window is known to be whole, in whatever
//! order they come, once those just before and after it have come too. Memory follows the gaps.

use super::sequence::Numbers;
use super::{Log, Window};
use crate::input::Frame;
use anyhow::Result;
use indexmap::IndexMap;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// What is done with each window. An error ends the reading.
pub type TakeWindow<'a> = &'a mut dyn FnMut(&Window) -> Result<()>;

/// Reads the log again, and hands over each of its windows.
pub type Reread<'a> = &'a dyn Fn(TakeWindow<'_>) -> Result<()>;

pub struct Replay<'a> {
    log: &'a Log,
    runs: IndexMap<u64, Unread>,
}

struct Unread {
    frames: Numbers,
    /// By number, each with the sequence numbers that it has had so far.
    windows: BTreeMap<u64, (RangeInclusive<u64>, Window)>,
}

impl<'a> Replay<'a> {
    pub fn new(log: &'a Log) -> Self {
        let unread = |frames: &Numbers| Unread { frames: frames.clone(), windows: BTreeMap::new() };
        let runs = log.runs.iter().map(|(&id, run)| (id, unread(&run.sequence.seen)));
        Self { log, runs: runs.collect() }
    }

    /// Passes over frames that the first reading has not seen, such as those of a log that grows.
    pub fn add(&mut self, frame: &Frame<'_>, take: TakeWindow<'_>) -> Result<()> {
        let (header, sequence) = (frame.header, frame.header.sequence);
        let Some((index, _, unread)) = self.runs.get_full_mut(&header.run) else { return Ok(()) };
        let (run, Unread { frames, windows }) = (&self.log.runs[index], unread);
        if frame.preview.is_some() || !frames.remove(sequence) {
            return Ok(());
        }
        if run.windows.contains(header.window) {
            let new = || (sequence..=sequence, Window::new(header));
            let (had, window) = windows.entry(header.window).or_insert_with(new);
            *had = sequence.min(*had.start())..=sequence.max(*had.end());
            window.add(frame);
        }
        let before = windows.range(..header.window).next_back();
        let near = before.into_iter().chain(windows.range(header.window..).take(2));
        let whole = near.filter(|(_, (had, _))| !frames.meets(&run.sequence.seen.around(had)));
        let whole: Vec<_> = whole.map(|(number, _)| *number).collect();
        whole.iter().filter_map(|number| windows.remove(number)).try_for_each(|(_, it)| take(&it))
    }

    /// Says whether every frame of the first reading has come again.
    pub fn finish(self, take: TakeWindow<'_>) -> Result<bool> {
        let mut left = self.runs.values().flat_map(|run| run.windows.values());
        left.try_for_each(|(_, window)| take(window))?;
        for frames in self.log.runs.values().map(|run| &run.last_window) {
            if let Some(mut window) = frames.first().map(|first| Window::new(first.frame().header))
            {
                frames.iter().for_each(|settled| window.add(&settled.frame()));
                take(&window)?;
            }
        }
        Ok(self.runs.values().all(|run| run.frames.intervals() == 0))
    }
}
