//! The statistics of every row, for the open window and for the run.

use super::histogram::Histogram;
use crate::bound::at_most;
use crate::frame::outbox::Outbox;
use crate::frame::records::Record;
use crate::limits::HAS_GPU;
use crate::memory::{Array, Bits, RowSet, zeroed};
use crate::model::{
    Instance, Launches, Moment, RangeId, Rate, Sample, Ticks, Timing, Values, divide,
};
use crate::names::Names;
use crate::record::tally::{Durations, Tally};

pub(super) struct AllStatistics {
    /// The rows with samples in the open window.
    pub active: RowSet,
    rows: Array<RowStatistics, { RangeId::COUNT - 1 }, 512>,
}

#[repr(C)]
pub(super) struct RowStatistics {
    figures: Figures,
    /// As of the last window.
    launches: [Launches; HAS_GPU as usize],
    /// Not among the figures, whose first sample would then have to write all of it.
    histogram: Histogram,
}

zeroed!(RowStatistics);

/// A row is a range or an instant for good.
#[derive(Clone)]
#[repr(u8)]
enum Figures {
    Empty = 0,
    Range(Times),
    Instant { window: Values, lifetime: Values },
}

#[derive(Clone)]
#[repr(C)]
struct Times {
    window: Timing,
    window_worst: Sample,
    lifetime_worst: Instance,
    lifetime: Timing,
}

impl AllStatistics {
    #[allow(clippy::declare_interior_mutable_const, reason = "it is only ever moved into place")]
    pub const EMPTY: Self = Self { active: Bits::EMPTY, rows: Array::new() };

    pub fn get(&mut self, row: RangeId) -> Option<&mut RowStatistics> {
        self.rows.claim_mut(row.place())
    }

    /// The row's samples in the run so far.
    pub fn count(&self, row: RangeId) -> u64 {
        match self.rows.get(row.place()).map(|row| &row.figures) {
            Some(Figures::Range(it)) => it.lifetime.count.wrapping_add(it.window.count),
            Some(Figures::Instant { window, lifetime }) => {
                lifetime.count.wrapping_add(window.count)
            }
            _ => 0,
        }
    }

    /// @relation(DATA-1, DATA-3, scope=function)
    #[inline(always)]
    pub fn add_sample(&mut self, sample: &Sample, nanos: u64, rate: Rate) {
        let id = sample.tag.row();
        if sample.tag.is_instant() {
            return self.add_values(id, &sample.values());
        }
        let row = self.rows.claim_mut(id.place());
        let Some((row, histogram)) = row.and_then(RowStatistics::times) else { return };
        let window = &mut row.window;
        if window.count == 0 || !(window.min_ns..=window.max_ns).contains(&nanos) {
            core::hint::cold_path();
            self.active.insert(id.index());
            row.note_extremes(nanos, nanos, sample);
        }
        let window = &mut row.window;
        let is_all_own = sample.children_ticks == 0;
        let self_ns =
            if is_all_own { nanos } else { sample.tag.rate(rate).nanos(sample.self_ticks()) };
        // No count reaches 2⁶⁴ one sample at a time.
        window.count = window.count.wrapping_add(1);
        window.total_ns = window.total_ns.saturating_add(nanos);
        window.self_ns = window.self_ns.saturating_add(self_ns);
        window.squares_ns2 =
            window.squares_ns2.saturating_add(u128::from(nanos).wrapping_mul(nanos.into()));
        if !histogram.add(nanos) {
            window.tallied = window.tallied.wrapping_add(1);
        }
    }

    /// Returns how many samples the tally kept out of a histogram.
    ///
    /// @relation(DATA-2, scope=function)
    #[inline(never)]
    pub fn add_tally(&mut self, id: RangeId, tally: &Tally, rate: Rate) -> u64 {
        match tally {
            Tally::Range(durations) => {
                let Some((row, _)) = self.get(id).and_then(RowStatistics::times) else { return 0 };
                let timing = in_nanos(durations, durations.worst().tag.rate(rate));
                row.note_extremes(timing.min_ns, timing.max_ns, &durations.worst());
                row.window.merge(&timing);
                self.active.insert(id.index());
                return durations.count;
            }
            Tally::Instant(all) => self.add_values(id, &all.values()),
            Tally::Empty => {}
        }
        0
    }

    /// @relation(DATA-20, scope=function)
    #[inline(never)]
    fn add_values(&mut self, id: RangeId, values: &Values) {
        let Some(RowStatistics { figures, .. }) = self.get(id) else { return };
        match figures {
            Figures::Instant { window, .. } => window.merge(values),
            _ => *figures = Figures::Instant { window: *values, lifetime: Values::EMPTY },
        }
        self.active.insert(id.index());
    }

    /// Leaves the pages of rows without a name untouched.
    ///
    /// @relation(FLOW-7, scope=function)
    pub fn clear(&mut self, names: &Names) {
        for id in at_most!(RangeId::COUNT, 1..=RangeId::OVERFLOW.0).map(RangeId) {
            let is_used = id == RangeId::OVERFLOW || names.row(id).is_some();
            if let Some(row) = self.rows.get_mut(id.place()).filter(|_| is_used) {
                *row = RowStatistics::EMPTY;
            }
        }
        self.active = Bits::EMPTY;
    }
}

impl RowStatistics {
    #[allow(clippy::declare_interior_mutable_const, reason = "it is only ever moved into place")]
    const EMPTY: Self = Self {
        figures: Figures::Empty,
        launches: [Launches::EMPTY; _],
        histogram: Histogram::EMPTY,
    };

    #[inline(always)]
    fn times(&mut self) -> Option<(&mut Times, &mut Histogram)> {
        if !matches!(self.figures, Figures::Range(_)) {
            self.become_range();
        }
        if let Figures::Range(times) = &mut self.figures {
            Some((times, &mut self.histogram))
        } else {
            None
        }
    }

    #[cold]
    #[inline(never)]
    fn become_range(&mut self) {
        self.figures = Figures::Range(Times {
            window: Timing::EMPTY,
            window_worst: Sample::EMPTY,
            lifetime_worst: Instance::default(),
            lifetime: Timing::EMPTY,
        });
    }

    /// Sends the window's figures and the new totals. Returns a range's worst instance.
    ///
    /// @relation(DATA-1, DATA-5, DATA-23, scope=function)
    pub fn close_window(
        &mut self,
        id: RangeId,
        now: &Moment,
        names: &Names,
        out: &mut Outbox<'_>,
    ) -> Option<Instance> {
        match &mut self.figures {
            Figures::Range(times) => {
                let window = core::mem::take(&mut times.window);
                let worst = times.window_worst.instance(window.max_ns, now, names);
                if window.max_ns > times.lifetime.max_ns || times.lifetime.count == 0 {
                    times.lifetime_worst = worst;
                }
                times.lifetime.merge(&window);
                out.send(&Record::Window(id.0, window));
                out.send(&Record::Lifetime(id.0, times.lifetime));
                out.send(&Record::Worst(id.0, worst));
                self.histogram.send(id, &window, out);
                return Some(worst);
            }
            Figures::Instant { window, lifetime } => {
                let window = core::mem::take(window);
                lifetime.merge(&window);
                out.send(&Record::WindowValues(id.0, on_time_line(window, now)));
                out.send(&Record::LifetimeValues(id.0, on_time_line(*lifetime, now)));
            }
            Figures::Empty => {}
        }
        None
    }

    /// Sends what `close_window` would, and leaves the figures as they are.
    pub fn preview(
        &mut self,
        id: RangeId,
        now: &Moment,
        names: &Names,
        out: &mut Outbox<'_>,
    ) -> Option<Instance> {
        let figures = self.figures.clone();
        let worst = self.close_window(id, now, names, out);
        self.figures = figures;
        worst
    }

    pub fn close_launches(&mut self, id: RangeId, totals: &Launches, out: &mut Outbox<'_>) {
        if let Some(launches) = self.launches.first_mut().filter(|it| *it != totals) {
            out.send(&Record::WindowLaunches(id.0, totals.since(launches)));
            out.send(&Record::LifetimeLaunches(id.0, *totals));
            if !out.is_preview() {
                *launches = *totals;
            }
        }
    }

    /// Sends the totals again. Returns a range's worst instance.
    ///
    /// @relation(DATA-23, DATA-25, scope=function)
    pub fn repeat(&self, id: RangeId, now: &Moment, out: &mut Outbox<'_>) -> Option<Instance> {
        if let Some(launches) = self.launches.first().filter(|it| it.count != 0) {
            out.send(&Record::LifetimeLaunches(id.0, *launches));
        }
        match &self.figures {
            Figures::Instant { lifetime, .. } if lifetime.count != 0 => {
                out.send(&Record::LifetimeValues(id.0, on_time_line(*lifetime, now)));
                None
            }
            Figures::Range(times) if times.lifetime.count != 0 => {
                out.send(&Record::Lifetime(id.0, times.lifetime));
                out.send(&Record::Worst(id.0, times.lifetime_worst));
                Some(times.lifetime_worst)
            }
            _ => None,
        }
    }
}

impl Times {
    /// @relation(DATA-1, DATA-5, scope=function)
    #[inline(always)]
    fn note_extremes(&mut self, min_ns: u64, max_ns: u64, worst: &Sample) {
        let is_first = self.window.count == 0;
        if is_first || max_ns > self.window.max_ns {
            (self.window.max_ns, self.window_worst) = (max_ns, *worst);
        }
        self.window.min_ns = if is_first { min_ns } else { min_ns.min(self.window.min_ns) };
    }
}

/// See [`Sample::values`].
fn on_time_line(values: Values, now: &Moment) -> Values {
    let last_ns = if values.valued == 0 { 0 } else { now.monotonic_at(Ticks(values.last_ns)) };
    Values { last_ns, ..values }
}

/// The spread is converted apart from the mean. Otherwise the rounding of the total, squared,
/// would swamp the variance of a steady range.
///
/// @relation(DATA-2, DATA-3, scope=function)
fn in_nanos(ticks: &Durations, rate: Rate) -> Timing {
    let sum = |ticks| if ticks == u64::MAX { ticks } else { rate.nanos(ticks) };
    let of_mean =
        |total: u64| divide(u128::from(total).wrapping_mul(total.into()), ticks.count).unwrap_or(0);
    let total_ns = sum(ticks.total);
    let spread = rate.squared_nanos(ticks.squares.saturating_sub(of_mean(ticks.total)));
    let saturated = ticks.squares == u128::MAX || total_ns == u64::MAX;
    Timing {
        count: ticks.count,
        total_ns,
        self_ns: sum(ticks.self_total),
        min_ns: rate.nanos(ticks.min),
        max_ns: rate.nanos(ticks.max),
        squares_ns2: if saturated { u128::MAX } else { of_mean(total_ns).saturating_add(spread) },
        tallied: ticks.count,
    }
}
