//! A pool for each context: making it, harvesting it, and letting go of it.

use crate::driver::{Context, Driver, Status};
use crate::pool::Pool;
use crate::recording::Recording;
use core::convert::Infallible;
use core::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use rangekeeper_core::limits::GPU_CONTEXTS;
use rangekeeper_core::model::Health;
use rangekeeper_core::sync::lease::Lease;

/// In pauses: how long a first launch or a teardown waits for another thread's harvest or set-up.
pub(crate) const PATIENCE: usize = 10_000;

pub(crate) struct Contexts {
    /// Held while pools are made, harvested or let go. Launches on a pool that exists never need it.
    /// It says whether harvesting has begun.
    control: Lease<bool>,
    places: [Place; GPU_CONTEXTS],
}

pub(crate) struct Place {
    /// 0 while the place is free.
    context: AtomicUsize,
    id: AtomicU64,
    has_failed: AtomicBool,
    pub pool: Pool,
}

/// What the holder of the control may do.
pub(crate) struct Control<'a, R> {
    contexts: &'a Contexts,
    is_harvesting: &'a mut bool,
    driver: &'a Driver,
    recording: &'a R,
}

impl Contexts {
    pub const fn new() -> Self {
        Self {
            control: Lease::new(false),
            places: [const {
                Place {
                    context: AtomicUsize::new(0),
                    id: AtomicU64::new(0),
                    has_failed: AtomicBool::new(false),
                    pool: Pool::new(),
                }
            }; _],
        }
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<&Place> {
        self.places.get(index)
    }

    #[inline(always)]
    pub fn find(&self, context: Context, id: u64) -> Option<usize> {
        self.places.iter().position(|place| place.key() == Some((context, id)))
    }

    pub fn has_any(&self) -> bool {
        self.places.iter().any(|place| place.key().is_some())
    }

    pub fn busy(&self) -> impl Iterator<Item = &Place> {
        self.places.iter().filter(|place| place.pool.has_any_in_flight())
    }

    /// For a context that has failed, and so may not give its id. Ids rise.
    pub fn newest(&self, context: Context) -> Option<&Place> {
        let its =
            self.places.iter().filter(|place| place.key().is_some_and(|key| key.0 == context));
        its.max_by_key(|place| place.id.load(Ordering::Relaxed))
    }

    /// `None` if another thread kept the control for all of `pauses`.
    pub fn with_control<R: Recording, T>(
        &self,
        (driver, recording): (&Driver, &R),
        pauses: usize,
        mut work: impl FnMut(&mut Control<'_, R>) -> T,
    ) -> Option<T> {
        (0..=pauses).find_map(|turn| {
            if turn != 0 {
                recording.pause();
            }
            self.control.try_with(|is_harvesting| {
                work(&mut Control { contexts: self, is_harvesting, driver, recording })
            })
        })
    }
}

impl Place {
    #[inline(always)]
    pub fn key(&self) -> Option<(Context, u64)> {
        // Sync "pool-made": pairs with the Release in `Control::make`.
        let context = Some(self.context.load(Ordering::Acquire)).filter(|context| *context != 0)?;
        Some((Context(context), self.id.load(Ordering::Relaxed)))
    }

    #[inline(always)]
    pub fn has_failed(&self) -> bool {
        self.has_failed.load(Ordering::Relaxed)
    }

    /// Switches timing off for as long as the context lives.
    #[cold]
    pub fn fail(&self, status: Status, recording: &impl Recording) {
        if !self.has_failed.swap(true, Ordering::Relaxed) {
            recording.count(Health::GpuDriverErrors, 1);
            recording.note_error(status);
        }
    }

    /// Its events went with the context, so none is touched.
    fn let_go(&self, recording: &impl Recording) {
        self.context.store(0, Ordering::Relaxed);
        recording.count(Health::GpuTimesLost, self.pool.abandon());
    }
}

impl<R: Recording> Control<'_, R> {
    /// Finds or makes a context's place. `None` says that all are taken.
    pub fn make(&mut self, context: Context, id: u64) -> Option<usize> {
        if let Some(index) = self.contexts.find(context, id) {
            return Some(index);
        }
        let free = || self.contexts.places.iter().position(|place| place.key().is_none());
        let index = free().or_else(|| {
            self.let_go_of_the_dead();
            free()
        })?;
        let place = self.contexts.get(index)?;
        if !core::mem::replace(self.is_harvesting, true) {
            self.recording.begin_harvesting();
        }
        place.has_failed.store(false, Ordering::Relaxed);
        if let Err(status) = self.driver.inside(context, || place.pool.create_events(self.driver)) {
            place.fail(status, self.recording);
        }
        place.id.store(id, Ordering::Relaxed);
        // Sync "pool-made": pairs with the Acquire in `Place::key`.
        place.context.store(context.0, Ordering::Release);
        Some(index)
    }

    /// Takes the times of finished work, and says whether any is still under way.
    pub fn harvest(&self) -> bool {
        for place in self.contexts.busy() {
            match place.key().filter(|(context, id)| !self.driver.is_gone(*context, *id)) {
                Some((context, _)) => self.harvest_place(place, context),
                None => place.let_go(self.recording),
            }
        }
        self.contexts.busy().next().is_some()
    }

    fn harvest_place(&self, place: &Place, context: Context) {
        if !place.has_failed()
            && let Err(status) = self.driver.inside(context, || self.take_times(&place.pool))
        {
            place.fail(status, self.recording);
        }
        if place.has_failed() {
            let Ok(()) = place.pool.land::<Infallible>(|_| {
                self.recording.count(Health::GpuTimesLost, 1);
                Ok(true)
            });
        }
    }

    /// Each pair is timed by its own two events, so an `f32` loses nothing as the run grows long.
    fn take_times(&self, pool: &Pool) -> Result<(), Status> {
        pool.land(|pair| {
            let [start, end] = pair.events();
            let Some(elapsed) = self.driver.milliseconds(start, end)? else { return Ok(false) };
            self.recording.count(Health::ClockBackwards, (elapsed < 0.0).into());
            let nanos = (f64::from(elapsed) * 1e6 + 0.5) as u64;
            Ok(pair.origin.try_with(|origin| self.recording.harvested(origin, nanos)).is_some())
        })
    }

    /// Lets go of a context that is alive. The events of one that has failed go with the context.
    pub fn release(&self, context: Context) {
        let id = self.driver.context_id(context).ok();
        let sound = id.and_then(|id| self.contexts.get(self.contexts.find(context, id)?));
        if let Some(place) = sound.filter(|place| !place.has_failed()) {
            let _ = self.driver.inside(context, || {
                place.pool.destroy_events(self.driver);
                Ok(())
            });
        }
        self.let_go_of(|its, _| its == context);
    }

    pub fn let_go_of(&self, is_meant: impl Fn(Context, u64) -> bool) {
        for place in &self.contexts.places {
            if place.key().is_some_and(|(context, id)| is_meant(context, id)) {
                place.let_go(self.recording);
            }
        }
    }

    pub fn let_go_of_the_dead(&self) {
        self.let_go_of(|context, id| self.driver.is_gone(context, id));
    }
}
