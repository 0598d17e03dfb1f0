//! The ranges that were open when a run's last window closed.

use rangekeeper_core::frame::records::Header;
use rangekeeper_core::model::Instance;
use std::collections::BTreeMap;

/// Windows that wait for their State, in a log that has lost or reordered frames.
const PENDING_WINDOWS: usize = 4;
/// Far more than any build lists.
const MOST_RANGES: usize = 16384;

#[derive(Clone, Copy)]
pub struct Open {
    pub row: u16,
    /// Its duration is its age.
    pub instance: Instance,
    pub header: Header,
}

#[derive(Clone, Default)]
pub struct Listing {
    pub ranges: Vec<Open>,
    /// How many were open, if the window's State has come.
    pub count: Option<u32>,
}

/// By window. No window is kept before the last that has its State.
#[derive(Clone, Default)]
pub struct Listings(BTreeMap<u64, Listing>);

impl Listings {
    pub(super) fn add(&mut self, header: &Header, row: u16, instance: Instance) {
        if let Some(listing) = self.of(header.window).filter(|it| it.ranges.len() < MOST_RANGES) {
            listing.ranges.push(Open { row, instance, header: *header });
        }
    }

    pub(super) fn close(&mut self, window: u64, count: u32) {
        if let Some(listing) = self.of(window) {
            listing.count = Some(count);
            self.0.retain(|other, _| *other >= window);
        }
    }

    /// Whether the list of this window, or of a later one, is whole.
    pub(super) fn reaches(&self, window: u64) -> bool {
        self.0.range(window..).any(|(_, listing)| listing.count.is_some())
    }

    /// Forgets the part of a list that has come.
    pub(super) fn begin_again(&mut self, window: u64) {
        self.0.remove(&window);
    }

    pub(super) fn count(&self) -> usize {
        self.0.values().map(|listing| listing.ranges.len()).sum()
    }

    /// A kill may cut a window short, and a part of its list could hide the thread that hung.
    pub fn last(&self) -> Option<&Listing> {
        self.0.values().find(|listing| listing.count.is_some()).or(self.0.values().next_back())
    }

    fn of(&mut self, window: u64) -> Option<&mut Listing> {
        let closed = self.0.first_key_value().filter(|(_, listing)| listing.count.is_some());
        let closed = closed.map(|(window, _)| *window);
        if closed.is_some_and(|closed| window < closed) {
            return None;
        }
        if self.0.len() > PENDING_WINDOWS && !self.0.contains_key(&window) {
            let oldest = self.0.keys().copied().find(|other| Some(*other) != closed)?;
            self.0.remove(&oldest);
        }
        Some(self.0.entry(window).or_default())
    }
}
