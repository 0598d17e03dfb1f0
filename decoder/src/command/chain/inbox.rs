//! The Stages records of a log that is being written, from their arrival until [`Live`](super::Live) takes them.

use crate::decode::Run;
use crate::input::Frame;
use rangekeeper_core::frame::records::{Header, Record, space};
use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

/// Records past this are left out, and show as gaps in their instances' numbers.
pub(super) const MOST_BYTES: usize = 32 << 20;
/// A record waits this long for the other frames of its window, which may name its rows.
const HOLD: Duration = Duration::from_secs(1);
/// Others wait for a run this long and two of its windows, and it is given up this much later.
const PATIENCE: Duration = Duration::from_secs(3);
const GONE_AFTER: Duration = Duration::from_secs(60);

/// Without bytes, it only says how far its run has come.
#[derive(Clone)]
pub(super) struct Held {
    pub header: Header,
    pub bytes: Vec<u8>,
}

#[derive(Default)]
pub struct Inbox {
    records: VecDeque<(Instant, Held)>,
    bytes: usize,
    /// By run: when its last frame came, and its longest window.
    heard: HashMap<u64, (Instant, Duration)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pace {
    Sending,
    Silent,
    Over,
}

impl Held {
    pub fn size(&self) -> usize {
        size_of::<Self>() + self.bytes.len()
    }
}

impl Inbox {
    /// `run` has taken the frame already.
    pub fn add(&mut self, run: &Run, frame: &Frame<'_>) {
        let (header, now) = (frame.header, Instant::now());
        let mut found = Vec::from_iter(frame.records().filter_map(|record| match record {
            Ok(Record::Stages(bytes)) => Some(bytes.to_vec()),
            _ => None,
        }));
        if found.is_empty() && run.texts.get(space::CHAINS, 1).is_none() {
            return;
        }
        let heard = self.heard.entry(header.run).or_insert((now, Duration::ZERO));
        *heard = (now, heard.1.max(Duration::from_nanos(header.window_ns)));
        let last = self.records.back().map(|(_, it)| (it.header.run, it.header.window));
        if found.is_empty() && last != Some((header.run, header.window)) {
            found.push(Vec::new());
        }
        for held in found.into_iter().map(|bytes| Held { header, bytes }) {
            if self.bytes < MOST_BYTES {
                self.bytes += held.size();
                self.records.push_back((now, held));
            }
        }
    }

    pub(super) fn take(&mut self, now: Instant) -> Option<Held> {
        let (_, held) = self.records.pop_front_if(|(came, _)| now.duration_since(*came) >= HOLD)?;
        self.bytes -= held.size();
        Some(held)
    }

    /// It is over only once all its records can have been taken.
    pub(super) fn pace(&self, run: &Run, now: Instant) -> Pace {
        let Some(&(came, window)) = self.heard.get(&run.id) else {
            return if run.end().is_some() { Pace::Over } else { Pace::Silent };
        };
        let (silence, patience) = (now.duration_since(came), PATIENCE + 2 * window);
        match () {
            () if silence >= HOLD && run.end().is_some() => Pace::Over,
            () if silence >= patience + GONE_AFTER => Pace::Over,
            () if silence >= patience => Pace::Silent,
            () => Pace::Sending,
        }
    }
}
