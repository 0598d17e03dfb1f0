//! What the backend needs of the library beside it, and of the platform.

use crate::driver::{Driver, Status};
use rangekeeper_core::model::{Health, Kind, RangeId};
use rangekeeper_core::record::Origin;

pub trait Recording {
    /// Whether anything is recorded. If not, the backend calls no driver function.
    fn is_on(&self) -> bool;
    /// Whether it is on, and the application has not switched recording off.
    fn is_recording(&self) -> bool;
    /// Fills the table, if the process has loaded a driver.
    fn load(&self, driver: &Driver);
    /// Sleeps for about 100 µs.
    fn pause(&self);
    /// The first pool is being made: from here on there is something to harvest.
    fn begin_harvesting(&self);

    /// Finds or makes a GPU row, or gives [`RangeId::TABLE_FULL`]. `hash` is that of the whole name.
    fn row(&self, kind: Kind, name: &[u8], hash: u64) -> RangeId;
    fn name(&self, row: RangeId) -> &[u8];
    /// Counts a launch by this thread, and describes it in `origin`.
    fn launched(&self, row: RangeId, bytes: u64, is_timed: bool, origin: &mut Origin);
    /// Whether a launch may take the event pairs that are kept for work with a budget.
    fn may_take_reserve(&self, row: RangeId) -> bool;
    /// A launch goes untimed, other than by selection.
    fn untimed(&self, row: RangeId);
    /// A harvest has looked at all the work in flight.
    fn harvest_done(&self);
    fn harvested(&self, origin: &Origin, nanos: u64);
    fn count(&self, counter: Health, amount: u64);
    /// Puts the code of a driver error into the log.
    fn note_error(&self, status: Status);
}
