//! A pair from its start event to its end event, while it belongs to one launch or span.

use crate::contexts::Place;
use crate::driver::{self, CUDA_ERROR_INVALID_CONTEXT, Driver, Event, Status, Stream};
use crate::pool::Pair;
use crate::recording::Recording;

#[derive(Clone, Copy)]
pub(crate) struct Held<'a> {
    place: &'a Place,
    pub index: usize,
    pub pair: &'a Pair,
}

pub(crate) enum Edge {
    Start,
    End,
}

impl<'a> Held<'a> {
    #[inline(always)]
    pub fn new(place: &'a Place, index: usize) -> Option<Self> {
        Some(Self { place, index, pair: place.pool.pair(index)? })
    }

    /// Whether the event was recorded. If not, the pair has been freed.
    #[inline(always)]
    pub fn record(
        self,
        edge: Edge,
        stream: Stream,
        driver: &Driver,
        recording: &impl Recording,
    ) -> bool {
        let event = match (edge, self.pair.events()) {
            (Edge::Start, [event, _]) | (Edge::End, [_, event]) => event,
        };
        let Err(status) = driver.record(event, stream) else { return true };
        let is_recorded = record_again(self.place, status, (event, stream), driver, recording);
        if !is_recorded {
            self.free();
        }
        is_recorded
    }

    #[inline(always)]
    pub fn send_off(self) {
        self.place.pool.send_off(self.index);
    }

    #[inline(always)]
    pub fn free(self) {
        self.place.pool.free(self.index);
    }
}

/// The first try gave `status`. A thread may be given a stream before it has a context.
#[cold]
#[inline(never)]
fn record_again(
    place: &Place,
    status: Status,
    (event, stream): (Event, Stream),
    driver: &Driver,
    recording: &impl Recording,
) -> bool {
    let result = match place.key().filter(|_| status == CUDA_ERROR_INVALID_CONTEXT) {
        Some((context, _)) => driver.inside(context, || driver.record(event, stream)),
        None => Err(status),
    };
    if let Some(status) = result.err().filter(|status| !driver::is_passing(*status)) {
        place.fail(status, recording);
    }
    result.is_ok()
}
