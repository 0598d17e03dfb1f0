//! What happens before and after a launch.

use crate::contexts::{Contexts, Control, PATIENCE, Place};
use crate::driver::{self, CUDA_ERROR_NOT_INITIALIZED, Context, Driver, Status, Stream};
use crate::held::{Edge, Held};
use crate::launch::Timing;
use crate::recording::Recording;
use crate::rows::Rows;
use crate::selection::Selection;
use core::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use rangekeeper_core::limits::{EVENT_PAIRS, GPU_CONTEXTS};
use rangekeeper_core::model::{Health, Kind, RangeId};
use rangekeeper_core::record::Origin;

pub use crate::launch::Launch;
pub use crate::rows::Work;

/// In pauses: how long exit or an unloading waits for a harvest that is under way. A busy machine can keep its
/// thread waiting for tens of milliseconds, and it must not find the driver shut down.
const EXIT_PATIENCE: usize = 1000;
/// A span's id is a multiple of this, plus its pair's number.
const PAIRS: u64 = (GPU_CONTEXTS * EVENT_PAIRS) as u64;

/// A new one is all zeros.
pub struct Backend<R> {
    pub recording: R,
    pub rows: Rows,
    pub selection: Selection,
    driver: Driver,
    contexts: Contexts,
    /// The driver is not to be called again: the process is exiting, or is a forked child.
    has_ended: AtomicBool,
    /// A wait of [`EXIT_PATIENCE`] was in vain, and nobody has had the control since.
    is_harvest_stuck: AtomicBool,
    spans_begun: AtomicU64,
}

/// Why no pool could be made.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NoPool {
    Unusable,
    TooManyContexts,
    Busy,
}

impl<R: Recording> Backend<R> {
    pub const fn new(recording: R) -> Self {
        Self {
            recording,
            rows: Rows::new(),
            selection: Selection::new(),
            driver: Driver::new(),
            contexts: Contexts::new(),
            has_ended: AtomicBool::new(false),
            is_harvest_stuck: AtomicBool::new(false),
            spans_begun: AtomicU64::new(0),
        }
    }

    /// `bind` has the runtime give this thread its context, as the launch itself is about to.
    #[inline(always)]
    pub fn before(&self, work: Work, stream: Stream, bind: impl FnOnce()) -> Launch {
        let is_kernel = matches!(work, Work::HostKernel(_) | Work::DriverKernel(_));
        self.begin(
            stream,
            bind,
            #[inline(always)]
            || {
                let row = self.rows.of(work, &self.driver, &self.recording);
                let takes = || self.selection.takes(row, move || self.recording.name(row));
                (row, !self.selection.is_stopped() && (!is_kernel || takes()))
            },
        )
    }

    /// A launch that the real call refused is not counted. Returns whether it is timed.
    #[inline(always)]
    pub fn after(&self, launch: Launch, stream: Stream, succeeded: bool, bytes: u64) -> bool {
        match self.held_by(launch) {
            Some(held) if succeeded => {
                self.count_timed(held, launch, bytes);
                self.end(held, stream);
                return true;
            }
            Some(held) => held.free(),
            None if succeeded => self.count_untimed(launch, bytes),
            None => {}
        }
        false
    }

    /// Returns the span's id, or 0 if it is not timed.
    pub fn begin_span(&self, name: &[u8], stream: Stream) -> u64 {
        let row = || self.rows.named(Kind::GpuSpan, name, &self.recording);
        let launch = self.begin(stream, || (), || (row(), !self.selection.is_stopped()));
        let Some(held) = self.held_by(launch) else {
            self.count_untimed(launch, 0);
            return 0;
        };
        self.count_timed(held, launch, 0);
        let serial = self.spans_begun.fetch_add(1, Ordering::Relaxed).wrapping_add(1);
        let id = serial.wrapping_mul(PAIRS) | u64::from(launch.pair);
        held.pair.open_span(id, stream);
        id
    }

    /// Whether such a span was open.
    pub fn end_span(&self, id: u64) -> bool {
        let number = (id % PAIRS) as u32;
        let closed = self.held(number).and_then(|held| Some((held, held.pair.close_span(id)?)));
        let Some((held, stream)) = closed else {
            self.recording.count(Health::UnmatchedEnds, 1);
            return false;
        };
        // Since the span began, a capture may have begun, or its context ended unseen.
        let context = self.locate(stream).ok().flatten();
        let place = context.and_then(|it| self.contexts.find(it, self.driver.context_id(it).ok()?));
        if place == Some(number as usize / EVENT_PAIRS) {
            self.end(held, stream);
        } else {
            self.recording.count(Health::GpuTimesLost, 1);
            held.free();
        }
        true
    }

    /// Makes the pool of the current context.
    pub fn set_up(&self) -> Result<(), NoPool> {
        let context =
            (self.recording.is_on() && self.has_driver()).then(|| self.driver.current_context());
        self.place_of(context.flatten().ok_or(NoPool::Unusable)?).map(|_| ())
    }

    /// Harvests, and lets go of the current context.
    pub fn release(&self) -> Result<(), NoPool> {
        let context =
            (self.recording.is_on() && self.has_driver()).then(|| self.driver.current_context());
        self.release_context(context.flatten().ok_or(NoPool::Unusable)?)
    }

    /// The same for the context of a stream.
    pub fn release_by_stream(&self, stream: Stream) -> Result<(), NoPool> {
        self.release_context(self.locate(stream).ok().flatten().ok_or(NoPool::Unusable)?)
    }

    /// The same for any context that is alive.
    pub fn release_context(&self, context: Context) -> Result<(), NoPool> {
        let released = self.with_control(PATIENCE, |control| {
            control.harvest();
            control.release(context);
        });
        released.ok_or(NoPool::Busy)
    }

    /// Whether any context has events that can be destroyed.
    pub fn has_pools(&self) -> bool {
        !self.has_ended.load(Ordering::Relaxed) && self.contexts.has_any()
    }

    /// Whether a harvest would have anything to ask the driver about.
    pub fn has_work(&self) -> bool {
        self.contexts.busy().next().is_some()
    }

    /// Whether work is still under way, or `None` if another thread has the pools.
    pub fn harvest(&self) -> Option<bool> {
        self.with_control(0, |control| control.harvest()).inspect(|_| self.recording.harvest_done())
    }

    /// Runs a call that may destroy contexts, with no harvest meanwhile. `doomed` is one that it
    /// surely destroys, whose handle is not to be used again.
    pub fn around_teardown<T>(
        &self,
        doomed: Option<Context>,
        mut call: impl FnMut() -> (T, bool),
    ) -> T {
        let guarded = self.with_control(PATIENCE, |control| {
            control.harvest();
            let (result, succeeded) = call();
            control.let_go_of(|context, _| succeeded && Some(context) == doomed);
            control.let_go_of_the_dead();
            Some(result)
        });
        guarded.flatten().unwrap_or_else(|| call().0)
    }

    /// A module's runtime is about to shut down, and may take contexts along. Others may go on.
    pub fn at_unloading(&self) {
        self.harvest_and_then(|_| ());
    }

    /// The last harvest, before the runtime shuts down.
    pub fn at_exit(&self) {
        self.harvest_and_then(|control| {
            self.keep_off_the_driver();
            control.let_go_of(|_, _| true);
        });
        self.keep_off_the_driver();
    }

    pub fn keep_off_the_driver(&self) {
        self.has_ended.store(true, Ordering::Relaxed);
    }

    /// Whether the driver gives a function's name when asked, so that it need not be kept.
    pub fn can_ask_for_names(&self) -> bool {
        self.has_driver() && self.driver.knows_names()
    }

    /// At exit each module comes here, and only the first waits for a harvest that is stuck.
    fn harvest_and_then(&self, then: impl Fn(&Control<'_, R>)) {
        let pauses = if self.is_harvest_stuck.load(Ordering::Relaxed) { 0 } else { EXIT_PATIENCE };
        let harvested = self.with_control(pauses, |control| {
            control.harvest();
            then(control);
        });
        self.is_harvest_stuck.fetch_or(harvested.is_none(), Ordering::Relaxed);
    }

    /// Gives the default result where there is no driver to call.
    fn with_control<T: Default>(
        &self,
        pauses: usize,
        mut work: impl FnMut(&mut Control<'_, R>) -> T,
    ) -> Option<T> {
        let is_usable = || self.driver.is_loaded() && !self.has_ended.load(Ordering::Relaxed);
        if !is_usable() {
            return Some(T::default());
        }
        self.contexts.with_control((&self.driver, &self.recording), pauses, |control| {
            let result = if is_usable() { work(control) } else { T::default() };
            self.is_harvest_stuck.store(false, Ordering::Relaxed);
            result
        })
    }

    #[inline(always)]
    fn has_driver(&self) -> bool {
        if !self.driver.is_loaded() {
            self.recording.load(&self.driver);
        }
        self.driver.is_loaded() && !self.has_ended.load(Ordering::Relaxed)
    }

    /// `choose` gives the row, and whether to time the launch.
    #[inline(always)]
    fn begin(
        &self,
        stream: Stream,
        bind: impl FnOnce(),
        choose: impl FnOnce() -> (RangeId, bool),
    ) -> Launch {
        if !self.recording.is_recording() {
            return Launch { row: 0, timing: Timing::Off, pair: 0 };
        }
        let located =
            self.locate(stream).map_or_else(|status| self.locate_again(status, stream, bind), Some);
        if located == Some(None) {
            return Launch { row: 0, timing: Timing::Captured, pair: 0 };
        }
        let (row, is_chosen) = choose();
        let pair = match located.flatten() {
            _ if !is_chosen || row == RangeId::TABLE_FULL => Err(Timing::NotChosen),
            Some(context) => self.start_pair(context, stream, row),
            None => Err(Timing::WithoutPool),
        };
        Launch { row: row.0, timing: pair.err().unwrap_or(Timing::Timed), pair: pair.unwrap_or(0) }
    }

    /// The stream's context, or `None` during a capture.
    #[inline(always)]
    fn locate(&self, stream: Stream) -> Result<Option<Context>, Status> {
        if !self.has_driver() {
            return Err(CUDA_ERROR_NOT_INITIALIZED);
        }
        self.driver.context_unless_captured(stream)
    }

    /// The first try gave `status`: the thread has no context yet, or one that may have failed.
    #[cold]
    #[inline(never)]
    fn locate_again(
        &self,
        status: Status,
        stream: Stream,
        bind: impl FnOnce(),
    ) -> Option<Option<Context>> {
        if self.has_ended.load(Ordering::Relaxed) {
            return None;
        }
        let Some(context) = self.driver.current_context() else {
            bind();
            return self.locate(stream).ok();
        };
        let failed = self.contexts.newest(context).filter(|_| !driver::is_passing(status));
        if let Some(place) = failed {
            place.fail(status, &self.recording);
        }
        None
    }

    #[inline(always)]
    fn place_of(&self, context: Context) -> Result<(usize, &Place), NoPool> {
        let id = self.driver.context_id(context).map_err(|_| NoPool::Unusable)?;
        let index =
            self.contexts.find(context, id).map_or_else(|| self.make_place(context, id), Ok)?;
        let place = self.contexts.get(index).filter(|place| !place.has_failed());
        Ok((index, place.ok_or(NoPool::Unusable)?))
    }

    #[cold]
    #[inline(never)]
    fn make_place(&self, context: Context, id: u64) -> Result<usize, NoPool> {
        let made = self.with_control(PATIENCE, |control| control.make(context, id));
        made.ok_or(NoPool::Busy)?.ok_or(NoPool::TooManyContexts)
    }

    #[inline(always)]
    fn start_pair(&self, context: Context, stream: Stream, row: RangeId) -> Result<u32, Timing> {
        let (at, place) = self.place_of(context).map_err(|_| Timing::WithoutPool)?;
        let index = place.pool.take(|| self.recording.may_take_reserve(row));
        let held = index.and_then(|index| Held::new(place, index)).ok_or(Timing::PoolEmpty)?;
        let is_recorded = held.record(Edge::Start, stream, &self.driver, &self.recording);
        let number = (at.wrapping_mul(EVENT_PAIRS) | held.index) as u32;
        is_recorded.then_some(number).ok_or(Timing::WithoutPool)
    }

    #[inline(always)]
    fn end(&self, held: Held<'_>, stream: Stream) {
        if held.record(Edge::End, stream, &self.driver, &self.recording) {
            held.send_off();
        } else {
            self.recording.count(Health::GpuTimesLost, 1);
        }
    }

    #[inline(always)]
    fn count_timed(&self, held: Held<'_>, launch: Launch, bytes: u64) {
        let row = RangeId(launch.row);
        held.pair.origin.try_with(|origin| self.recording.launched(row, bytes, true, origin));
    }

    #[inline(never)]
    fn count_untimed(&self, launch: Launch, bytes: u64) {
        match launch.timing {
            Timing::Off | Timing::Timed => return,
            Timing::Captured => return self.recording.count(Health::GpuLaunchesCaptured, 1),
            Timing::NotChosen => {}
            Timing::PoolEmpty => self.recording.count(Health::GpuPoolEmpty, 1),
            Timing::WithoutPool => self.recording.count(Health::GpuLaunchesWithoutPool, 1),
        }
        let row = RangeId(launch.row);
        if launch.timing != Timing::NotChosen || row == RangeId::TABLE_FULL {
            self.recording.untimed(row);
        }
        // A launch without even the row for other work has been counted as a full table.
        if row != RangeId::TABLE_FULL {
            self.recording.launched(row, bytes, false, &mut { Origin::EMPTY });
        }
    }

    #[inline(always)]
    fn held_by(&self, launch: Launch) -> Option<Held<'_>> {
        if launch.timing == Timing::Timed { self.held(launch.pair) } else { None }
    }

    #[inline(always)]
    fn held(&self, number: u32) -> Option<Held<'_>> {
        Held::new(self.contexts.get(number as usize / EVENT_PAIRS)?, number as usize % EVENT_PAIRS)
    }
}
