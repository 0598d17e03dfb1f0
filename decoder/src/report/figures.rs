//! The figures of a row, derived from its sums.

use super::drift::Drift;
use super::identity::{Identity, Name};
use super::supervision::{Supervised, Supervision};
use super::{RunId, instance_id};
use crate::decode::{self, Distribution, When, Worst};
use crate::text;
use rangekeeper_core::frame::records::space;
use rangekeeper_core::model::{Instance, Launches, Timing, Value, Values};
use serde::{Serialize, Serializer};
use std::collections::BTreeMap;

#[derive(Serialize)]
pub struct Range {
    #[serde(flatten)]
    pub id: Identity,
    #[serde(flatten)]
    pub durations: Durations,
    pub self_ns: u64,
    /// The GPU work that was launched inside it, and inside the ranges nested in it.
    pub gpu_launches: u64,
    pub gpu_timed_launches: u64,
    pub gpu_ns: u64,
    #[serde(flatten)]
    pub supervision: Supervision,
}

impl Range {
    pub(super) fn new(id: Identity, sums: Sums) -> Self {
        let self_ns = sums.times.timing.self_ns;
        let Launches { count, timed: gpu_timed_launches, timed_ns: gpu_ns, .. } = sums.launches;
        let gpu_launches = count.max(gpu_timed_launches);
        let supervision = sums.supervised.finish();
        let mut durations = Durations::new(sums);
        durations.saturated |= self_ns == u64::MAX;
        Self { id, durations, self_ns, gpu_launches, gpu_timed_launches, gpu_ns, supervision }
    }

    /// Whether `gpu_ns` leaves some of the launches out.
    pub fn is_partly_timed(&self) -> bool {
        self.gpu_timed_launches < self.gpu_launches
    }
}

/// What the runs of a range, or of GPU work, add up to.
#[derive(Default)]
pub(super) struct Sums {
    pub times: Distribution,
    pub worst: Option<WorstInstance>,
    pub launches: Launches,
    pub supervised: Supervised,
    pub drift: Option<Drift>,
    pub programs: BTreeMap<Option<Name>, Distribution>,
}

/// Of a range's finished instances, or of timed launches. There may be none.
#[derive(Serialize)]
pub struct Durations {
    pub count: u64,
    pub total_ns: u64,
    pub mean_ns: Option<f64>,
    pub stddev_ns: Option<f64>,
    pub min_ns: Option<u64>,
    pub max_ns: Option<u64>,
    pub p50_ns: Option<u64>,
    pub p90_ns: Option<u64>,
    pub p99_ns: Option<u64>,
    pub percentile_samples: u64,
    pub saturated: bool,
    pub worst: Option<WorstInstance>,
    pub drift: Option<Drift>,
    #[serde(skip)]
    pub times: Distribution,
    /// Each program's own, by what a configuration's `process` calls it. Empty if the log has only one.
    #[serde(skip)]
    pub programs: Vec<(Option<Name>, Self)>,
}

impl Durations {
    pub(super) fn new(Sums { times, worst, drift, programs, .. }: Sums) -> Self {
        let of_program = |(name, times)| (name, Self::new(Sums { times, ..Sums::default() }));
        let Timing { count, total_ns, squares_ns2, .. } = times.timing;
        Self {
            count,
            total_ns,
            mean_ns: mean_ns(&times.timing),
            stddev_ns: stddev_ns(&times.timing),
            min_ns: times.min_ns(),
            max_ns: times.max_ns(),
            p50_ns: times.percentile_ns(50),
            p90_ns: times.percentile_ns(90),
            p99_ns: times.percentile_ns(99),
            percentile_samples: times.histogram.samples(),
            saturated: count.max(total_ns) == u64::MAX || squares_ns2 == u128::MAX,
            worst,
            drift,
            times,
            programs: programs.into_iter().map(of_program).collect(),
        }
    }
}

/// Nothing, if a sum is saturated.
pub(super) fn mean_ns(&Timing { count, total_ns, .. }: &Timing) -> Option<f64> {
    (count > 0 && count.max(total_ns) < u64::MAX).then(|| total_ns as f64 / count as f64)
}

/// The sample standard deviation. The subtraction is in integers, where nothing cancels.
pub(super) fn stddev_ns(timing: &Timing) -> Option<f64> {
    mean_ns(timing).filter(|_| timing.squares_ns2 < u128::MAX)?;
    if timing.count < 2 {
        return Some(0.0);
    }
    let (count, total_squared) = (u128::from(timing.count), u128::from(timing.total_ns).pow(2));
    let whole = timing.squares_ns2.saturating_sub(total_squared / count) as f64;
    let fraction = (total_squared % count) as f64 / count as f64;
    Some(((whole - fraction).max(0.0) / (count - 1) as f64).sqrt())
}

#[derive(Serialize)]
pub struct WorstInstance {
    pub duration_ns: u64,
    pub run: RunId,
    pub monotonic_ns: u64,
    #[serde(flatten)]
    pub when: When,
    pub thread: u32,
    pub thread_name: Option<String>,
    pub parent: Option<Name>,
    pub payload: Number,
    /// What its name had in the place of `#`.
    pub id: Option<String>,
    #[serde(skip)]
    pub is_scope: bool,
}

impl WorstInstance {
    pub fn new(run: &decode::Run, row: u16, worst: Worst) -> Self {
        let Worst { instance, header } = worst;
        Self {
            duration_ns: instance.duration_ns,
            run: RunId(run.id),
            monotonic_ns: instance.start_ns,
            when: run.calendar.when(&header, instance.start_ns),
            thread: instance.thread,
            thread_name: thread_name(run, &instance),
            parent: (instance.parent != 0).then(|| Name::of_row(run, instance.parent)),
            payload: Number(instance.payload),
            id: instance_id(run, row, &instance),
            is_scope: instance.detail.is_scope,
        }
    }
}

pub fn thread_name(run: &decode::Run, instance: &Instance) -> Option<String> {
    run.texts.get(space::STRING, instance.thread_name).map(|name| text::from_bytes(&name.bytes))
}

/// A mark with its payloads, a counter or a trigger.
#[derive(Serialize)]
pub struct Series {
    #[serde(flatten)]
    pub id: Identity,
    pub count: u64,
    pub last: Number,
    pub min: Number,
    pub max: Number,
    pub mean: Number,
    #[serde(flatten)]
    pub supervision: Supervision,
    #[serde(skip)]
    pub values: Values,
}

impl Series {
    pub(super) fn new(id: Identity, values: &Values, supervised: &Supervised) -> Self {
        let mean = match values.valued {
            0 => Value::None,
            valued => Value::Float(values.sum / valued as f64),
        };
        let [last, min, max, mean] = [values.last, values.min, values.max, mean].map(Number);
        let supervision = supervised.finish();
        Self { id, count: values.count, last, min, max, mean, supervision, values: *values }
    }
}

/// A value that is written as a plain number, integers exactly, or else as null.
#[derive(Clone, Copy)]
pub struct Number(pub Value);

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Unsigned(value) => serializer.serialize_u64(value),
            Value::Signed(value) => serializer.serialize_i64(value),
            Value::Float(value) if value.is_finite() => serializer.serialize_f64(value),
            Value::Float(_) | Value::None => serializer.serialize_none(),
        }
    }
}
