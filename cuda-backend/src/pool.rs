//! One context's event pairs. A launch takes a pair and puts it in flight, and a harvest frees it.

use crate::driver::{Driver, Event, Status, Stream};
use core::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use rangekeeper_core::limits::EVENT_PAIRS;
use rangekeeper_core::record::Origin;
use rangekeeper_core::sync::lease::Lease;
use rangekeeper_core::sync::places::Places;

const WORDS: usize = EVENT_PAIRS / 64;
/// The rest are kept for work with a budget, where there is any.
const COMMON_WORDS: usize = WORDS - WORDS / 8;

/// A new one is all zeros, and has no events.
pub struct Pool {
    /// A pair is in flight once it has been sent off.
    places: Places<WORDS>,
    pairs: [Pair; EVENT_PAIRS],
}

pub struct Pair {
    events: [AtomicUsize; 2],
    /// The id of the span that is open on this pair, or 0, and the span's stream.
    span: AtomicU64,
    span_stream: AtomicUsize,
    /// It is the launch's until the pair is in flight, and then the harvest's.
    pub origin: Lease<Origin>,
}

impl Pair {
    #[inline(always)]
    pub fn events(&self) -> [Event; 2] {
        self.events.each_ref().map(|event| Event(event.load(Ordering::Relaxed)))
    }

    pub(crate) fn open_span(&self, id: u64, stream: Stream) {
        self.span_stream.store(stream.0, Ordering::Relaxed);
        // Sync "span": pairs with the Acquire in `close_span`.
        self.span.store(id, Ordering::Release);
    }

    /// The span's stream, for the one caller that closes it.
    pub(crate) fn close_span(&self, id: u64) -> Option<Stream> {
        // Sync "span": pairs with the Release in `open_span`.
        self.span.compare_exchange(id, 0, Ordering::Acquire, Ordering::Relaxed).ok()?;
        Some(Stream(self.span_stream.load(Ordering::Relaxed)))
    }
}

impl Pool {
    #[allow(clippy::new_without_default, reason = "it is too large for a stack")]
    pub const fn new() -> Self {
        Self {
            places: Places::new(),
            pairs: [const {
                Pair {
                    events: [const { AtomicUsize::new(0) }; 2],
                    span: AtomicU64::new(0),
                    span_stream: AtomicUsize::new(0),
                    origin: Lease::new(Origin::EMPTY),
                }
            }; _],
        }
    }

    /// Makes every event in the current context, or none.
    pub(crate) fn create_events(&self, driver: &Driver) -> Result<(), Status> {
        let places = || self.pairs.iter().flat_map(|pair| &pair.events);
        for (made, place) in places().enumerate() {
            let event = driver.create_event().inspect_err(|_| {
                let events = places().take(made).map(|place| Event(place.load(Ordering::Relaxed)));
                events.for_each(|event| driver.destroy_event(event));
            })?;
            place.store(event.0, Ordering::Relaxed);
        }
        Ok(())
    }

    /// For a pool that was made, and whose context is current.
    pub(crate) fn destroy_events(&self, driver: &Driver) {
        self.pairs.iter().flat_map(Pair::events).for_each(|event| driver.destroy_event(event));
    }

    #[inline(always)]
    pub fn pair(&self, index: usize) -> Option<&Pair> {
        self.pairs.get(index)
    }

    /// The index of a pair that is now the caller's.
    #[inline(always)]
    pub fn take(&self, may_take_reserve: impl FnOnce() -> bool) -> Option<usize> {
        self.places.take(COMMON_WORDS).or_else(|| may_take_reserve().then(|| self.take_any())?)
    }

    #[cold]
    #[inline(never)]
    fn take_any(&self) -> Option<usize> {
        self.places.take(WORDS)
    }

    pub fn free(&self, index: usize) {
        self.places.free(index);
    }

    /// Hands a pair whose events have both been recorded to the harvest.
    #[inline(always)]
    pub fn send_off(&self, index: usize) {
        self.places.send_off(index);
    }

    pub fn has_any_in_flight(&self) -> bool {
        self.places.next_sent(0).is_some()
    }

    /// Shows `is_done` each pair in flight, and frees those that are. One thread at a time calls it.
    pub fn land<E>(&self, mut is_done: impl FnMut(&Pair) -> Result<bool, E>) -> Result<(), E> {
        let mut from = 0;
        while let Some(index) = self.places.next_sent(from) {
            if self.pair(index).map_or(Ok(false), &mut is_done)? {
                self.free(index);
            }
            from = index.wrapping_add(1);
        }
        Ok(())
    }

    /// Frees every pair, for a context that is gone, and says how many were taken.
    pub fn abandon(&self) -> u64 {
        self.pairs.iter().for_each(|pair| pair.span.store(0, Ordering::Relaxed));
        self.places.clear()
    }
}
