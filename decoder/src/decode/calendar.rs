//! Pairs a run's monotonic times with the wall clock, or with the application's own time base.
//!
//! A header's `wall_ns` may be either. Its window's State says which, but comes in a later frame,
//! so a time keeps its header until the whole log has been read.

use super::times::{self, lead_ns};
use rangekeeper_core::frame::records::Header;
use rangemap::RangeInclusiveMap;
use serde::Serialize;

/// One moment. At most one of the two is known.
#[derive(Clone, Copy, Default, Serialize)]
pub struct When {
    /// Since the Unix epoch.
    pub wall_ns: Option<u64>,
    /// Since an epoch that only the application knows.
    pub time_base_ns: Option<u64>,
}

impl When {
    /// Whichever is known.
    pub fn paired_ns(self) -> Option<u64> {
        self.wall_ns.or(self.time_base_ns)
    }
}

#[derive(Clone, Default)]
pub struct Calendar {
    /// By window, for those whose State has come.
    has_time_base: RangeInclusiveMap<u64, bool>,
    /// The least and greatest `wall_ns`: of all windows, and of those known to be on the wall clock.
    any_span: Option<(u64, u64)>,
    wall_span: Option<(u64, u64)>,
    /// The first and last window on a time base. That may step back, so its extremes say nothing.
    based_windows: Option<(Header, Header)>,
    first_window: Option<Header>,
    last_window: Option<Header>,
}

impl Calendar {
    pub(super) fn add_window(&mut self, header: &Header) {
        widen(&mut self.any_span, header);
        if self.first_window.is_none_or(|first| header.window < first.window) {
            self.first_window = Some(*header);
        }
        if self.last_window.is_none_or(|last| header.window > last.window) {
            self.last_window = Some(*header);
        }
    }

    pub(super) fn add_state(&mut self, header: &Header, has_time_base: bool) {
        self.has_time_base.insert(header.window..=header.window, has_time_base);
        if !has_time_base {
            return widen(&mut self.wall_span, header);
        }
        let (first, last) = self.based_windows.get_or_insert((*header, *header));
        *first = std::cmp::min_by_key(*first, *header, |it| it.window);
        *last = std::cmp::max_by_key(*last, *header, |it| it.window);
    }

    pub(super) fn intervals(&self) -> usize {
        self.has_time_base.len()
    }

    /// Places a monotonic time by the header of the frame that it came in.
    pub fn when(&self, header: &Header, monotonic_ns: u64) -> When {
        if self.is_on_time_base(header.window) {
            When { wall_ns: None, time_base_ns: times::paired_ns(header, monotonic_ns) }
        } else {
            When { wall_ns: times::wall_ns(header, monotonic_ns), time_base_ns: None }
        }
    }

    /// When the first window opened, and the last one closed.
    pub fn span(&self) -> [When; 2] {
        let wall = if self.based_windows.is_some() { self.wall_span } else { self.any_span };
        let based = self.based_windows.map(|(first, last)| (opening_ns(&first), last.wall_ns));
        let ((from_wall, to_wall), (from_based, to_based)) = (wall.unzip(), based.unzip());
        [(from_wall, from_based), (to_wall, to_based)]
            .map(|(wall_ns, time_base_ns)| When { wall_ns, time_base_ns })
    }

    /// How far the paired time was ahead of the monotonic one when the run's log began.
    pub fn first_lead_ns(&self) -> i128 {
        self.first_window.as_ref().filter(|first| first.wall_ns != 0).map_or(0, lead_ns)
    }

    /// Places a monotonic time by the last window. That gives one line without steps, on a clock
    /// that has had the most time to be set.
    pub fn steady(&self, monotonic_ns: u64) -> When {
        self.last_window.map_or(When::default(), |last| self.when(&last, monotonic_ns))
    }

    /// Whether the paired time has moved against the monotonic one by more than clocks drift.
    pub fn has_stepped(&self) -> bool {
        self.first_window.zip(self.last_window).is_some_and(|(first, last)| {
            let drift_ns = 1_000_000_000 + last.monotonic_ns.abs_diff(first.monotonic_ns) / 1000;
            lead_ns(&first).abs_diff(lead_ns(&last)) > drift_ns.into()
        })
    }

    /// When the first window opened, on the monotonic clock.
    pub fn opened_ns(&self) -> u64 {
        self.first_window.as_ref().map_or(0, times::opened_ns)
    }

    /// When the last one closed.
    pub fn closed_ns(&self) -> u64 {
        self.last_window.map_or(0, |last| last.monotonic_ns)
    }

    /// A window whose State is lost is taken to be like the next that has one, or else the last.
    fn is_on_time_base(&self, window: u64) -> bool {
        let next = self.has_time_base.overlapping(window..=u64::MAX).next();
        next.or(self.has_time_base.last_range_value()).is_some_and(|(_, has)| *has)
    }
}

fn opening_ns(header: &Header) -> u64 {
    header.wall_ns.saturating_sub(header.window_ns)
}

fn widen(span: &mut Option<(u64, u64)>, header: &Header) {
    if header.wall_ns != 0 {
        let (from, to) = span.unwrap_or((u64::MAX, 0));
        *span = Some((from.min(opening_ns(header)), to.max(header.wall_ns)));
    }
}
