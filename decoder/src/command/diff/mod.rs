//! What changed between two logs, or between a log and a report of Nsight Systems. Field names are
//! those of the JSON format.

mod episode;
mod estimate;
pub mod nsight;
mod side;
pub mod table;

pub use side::{Measured, measure, measure_chains};

use crate::decode::Distribution;
use crate::report::Identity;
use estimate::Estimate;
use serde::Serialize;
use std::collections::{BTreeMap, VecDeque};

/// The chance that two samples of one system show any shift at all, however many ranges they have.
const FALSE_ALARMS: f64 = 0.05;
/// The mean, p50 and p99. The minimum's uncertainty is no matter of chance.
const FIGURES: usize = 3;
/// A change that the quietest stretches do not share may be one of load, and must be so much clearer.
const WARINESS: f64 = 3.0;
/// Fewer instances halve or double by chance.
const FEWEST_FOR_A_RATE: u64 = 100;

#[derive(Serialize)]
pub struct Diff {
    pub threshold_percent: f64,
    pub changes: Vec<Change>,
    /// What the sides lack, and the ranges that run much more or less often.
    pub notes: Vec<String>,
    /// So many of those are about a whole side, and come first.
    #[serde(skip)]
    pub notes_on_sides: usize,
}

/// In the order in which they are listed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Slower,
    Faster,
    /// The mean has moved past the threshold, or a percentile has doubled, but by no more than it varies.
    Unclear,
    Same,
    New,
    Vanished,
}

#[derive(Serialize)]
pub struct Change {
    #[serde(flatten)]
    pub id: Identity,
    pub verdict: ChangeKind,
    pub old: Option<Measured>,
    pub new: Option<Measured>,
    pub mean: Option<Step>,
    pub min: Option<Step>,
    pub p50: Option<Step>,
    pub p99: Option<Step>,
}

/// How one figure has moved, relative to the old one.
#[derive(Clone, Copy, Serialize)]
pub struct Step {
    pub percent: f64,
    /// How far it could have moved that way by chance, if that is known.
    pub noise_percent: Option<f64>,
    /// Whether it has moved by more than that.
    pub is_shift: bool,
}

impl Diff {
    pub fn new(sides: [Vec<Measured>; 2], threshold_percent: f64) -> Self {
        // Only Nsight can give two rows of a side one key. They pair off in their order.
        let mut by_key = BTreeMap::<_, [VecDeque<Measured>; 2]>::new();
        for (side, all) in sides.into_iter().enumerate() {
            for row in all {
                let key = Identity { name: row.logged_name.clone(), ..row.id.clone() };
                by_key.entry(key).or_default()[side].push_back(row);
            }
        }
        let compared: usize = by_key.values().map(|[old, new]| old.len().min(new.len())).sum();
        let chance = FALSE_ALARMS / (FIGURES * compared.max(1)) as f64;
        let changes = by_key.into_values().flat_map(|[mut old, mut new]| {
            std::iter::from_fn(move || {
                Change::new([old.pop_front(), new.pop_front()], chance, threshold_percent)
            })
        });
        let mut changes: Vec<_> = changes.collect();
        let class = |change: &Change| change.verdict.max(ChangeKind::Faster);
        changes.sort_by(|a, b| class(a).cmp(&class(b)).then(b.size().total_cmp(&a.size())));
        Self { threshold_percent, changes, notes: Vec::new(), notes_on_sides: 0 }
    }

    pub fn of(&self, verdict: ChangeKind) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(move |change| change.verdict == verdict)
    }

    /// The unclear rows that have grown, by their means' changes.
    pub fn maybe_slower(&self) -> impl Iterator<Item = &Change> {
        self.of(ChangeKind::Unclear)
            .filter(|change| change.growth(self.threshold_percent).is_some())
    }

    pub fn has_compared(&self) -> bool {
        self.changes.iter().any(|change| change.mean.is_some())
    }
}

impl Change {
    fn new([old, new]: [Option<Measured>; 2], chance: f64, threshold: f64) -> Option<Self> {
        let id = new.as_ref().or(old.as_ref())?.id.clone();
        let both = old.as_ref().zip(new.as_ref());
        let mean = both.map(|(old, new)| Step::of_mean(old, new, chance));
        let min =
            both.zip(mean).map(|((old, new), mean)| Step::of_minimum(old, new, mean, threshold));
        let [p50, p99] = [50, 99].map(|percent| {
            let (old, new) = both?;
            let of = |row| estimate::percentile(row, percent, chance);
            let figure = |all: &Distribution| all.percentile_ns(percent).map(|it| it as f64);
            Some(Step::between(&of(old)?, &of(new)?).beside_quiet(old, new, figure))
        });
        let shifts = || [mean, min, p50, p99].into_iter().flatten().filter(|step| step.is_shift);
        let verdict = match mean {
            None if old.is_none() => ChangeKind::New,
            None => ChangeKind::Vanished,
            _ if shifts().any(|step| step.percent > threshold) => ChangeKind::Slower,
            _ if shifts().any(|step| step.percent < -threshold) => ChangeKind::Faster,
            Some(mean) if mean.percent.abs() > threshold => ChangeKind::Unclear,
            _ if doubled([p50, p99], threshold).is_some() => ChangeKind::Unclear,
            Some(_) => ChangeKind::Same,
        };
        Some(Self { id, verdict, old, new, mean, min, p50, p99 })
    }

    /// Its mean if that has grown past the threshold, or else a percentile that has doubled.
    pub fn growth(&self, threshold: f64) -> Option<Step> {
        self.mean.filter(|it| it.percent > threshold).or(doubled([self.p50, self.p99], threshold))
    }

    /// Its instances in a second, old and new, if they have halved or doubled.
    pub fn rates(&self) -> Option<[f64; 2]> {
        let (old, new) = self.old.as_ref().zip(self.new.as_ref())?;
        let (before, after) = old.per_second.zip(new.per_second)?;
        let has_moved = before != after && before.max(after) >= 2.0 * before.min(after);
        (has_moved && old.count.max(new.count) >= FEWEST_FOR_A_RATE).then_some([before, after])
    }

    /// Its greatest shift, or else the change of its mean. Of a row that one side lacks, its total.
    fn size(&self) -> f64 {
        let Some(mean) = self.mean else {
            return self.old.iter().chain(&self.new).map(|row| row.total_ns as f64).sum();
        };
        let counts = |step: &Step| step.is_shift && self.verdict <= ChangeKind::Faster;
        let shifts = [self.mean, self.min, self.p50, self.p99].into_iter().flatten().filter(counts);
        shifts.map(|step| step.percent.abs()).reduce(f64::max).unwrap_or(mean.percent.abs())
    }
}

fn doubled(percentiles: [Option<Step>; 2], threshold: f64) -> Option<Step> {
    percentiles.into_iter().flatten().find(|it| it.percent > threshold.max(100.0))
}

impl Step {
    /// A slow episode widens its side's uncertainty by more than it moves the mean. It is no chance, so the
    /// other side's uncertainty then stands for both.
    fn of_mean(old: &Measured, new: &Measured, chance: f64) -> Self {
        let [before, after] = [old, new].map(|row| estimate::mean(row, chance));
        let figure =
            |all: &Distribution| Some(all.timing.total_ns as f64 / all.timing.count as f64);
        let plain = Self::between(&before, &after).beside_quiet(old, new, figure);
        match plain {
            Self { is_shift: true, .. } => plain,
            _ if new.mean_ns > old.mean_ns && episode::lies_above(new, old) => {
                Self::between(&before, &before.moved_to(after.value_ns))
            }
            _ if old.mean_ns > new.mean_ns && episode::lies_above(old, new) => {
                Self::between(&after.moved_to(before.value_ns), &after)
            }
            _ => plain,
        }
    }

    /// It says nothing against a mean that has surely not moved its way by the threshold.
    fn of_minimum(old: &Measured, new: &Measured, mean: Self, threshold: f64) -> Self {
        let own = Self::between(&estimate::minimum(old), &estimate::minimum(new));
        let may_agree = mean
            .noise_percent
            .is_none_or(|noise| own.percent.signum() * mean.percent + noise > threshold);
        Self { is_shift: own.is_shift && may_agree, ..own }
    }

    /// Slower code is slower also in the quietest stretches and at its minimum, and a machine under a passing load is not.
    fn beside_quiet(
        self,
        old: &Measured,
        new: &Measured,
        figure: impl Fn(&Distribution) -> Option<f64>,
    ) -> Self {
        let [before, after] = [old, new].map(|row| figure(&estimate::quietest(row)?));
        let quiet =
            before.zip(after).map(|(before, after)| 100.0 * (after - before) / before.max(1.0));
        let least = 100.0 * (new.min_ns as f64 / old.min_ns.max(1) as f64 - 1.0);
        if quiet.is_none_or(|quiet| quiet / self.percent >= 0.5 && least / self.percent >= 0.25) {
            return self;
        }
        let noise_percent = self.noise_percent.map(|noise| noise * WARINESS);
        Self {
            noise_percent,
            is_shift: noise_percent.is_some_and(|noise| self.percent.abs() > noise),
            ..self
        }
    }

    /// Each side's uncertainty counts in the direction of the other.
    fn between(old: &Estimate, new: &Estimate) -> Self {
        let (lower, higher) = if new.value_ns > old.value_ns { (old, new) } else { (new, old) };
        let intervals = lower.interval_ns.as_ref().zip(higher.interval_ns.as_ref());
        let noise_ns = intervals.map(|(below, above)| {
            let by_chance = (below.end() - lower.value_ns).hypot(higher.value_ns - above.start());
            by_chance.max(old.resolution_ns).max(new.resolution_ns)
        });
        let percent = |nanos: f64| 100.0 * nanos / old.value_ns.max(1.0);
        Self {
            percent: percent(new.value_ns - old.value_ns),
            noise_percent: noise_ns.map(percent),
            is_shift: noise_ns.is_some_and(|noise_ns| higher.value_ns - lower.value_ns > noise_ns),
        }
    }
}
