//! How far a row's mean, minimum and percentiles could be off by chance.
//!
//! Instances are not independent: load, heat and input change slowly. So the uncertainty comes from how
//! stretches of the log differ (batch means), and is never less than if they were independent.

use super::Measured;
use crate::decode::{Bucket, Distribution, Stretch};
use statrs::distribution::{ContinuousCDF, StudentsT};
use std::ops::RangeInclusive;

/// With few stretches or none, the uncertainty is mostly that of the instances. It counts as having this
/// many degrees of freedom, which allows for the slow changes that are not seen.
const FEWEST_DEGREES: f64 = 4.0;
/// It makes 19 stretches worth one.
const GREATEST_CORRELATION: f64 = 0.9;
/// In buckets. Steady durations that just cross into the next seem to move by a whole one.
const RESOLUTION: f64 = 1.1;

/// With fewer instances, the minimum is just one of them.
const FEWEST_FOR_A_MINIMUM: u64 = 20;
/// A minimum that is less than this part of the median is that of some other way through the range.
const LEAST_MINIMUM: f64 = 0.2;
/// Of its distance to usual minima. Less gives false alarms, and more gives misses, in the tests' simulation.
const MINIMUM_MARGIN: f64 = 0.75;
/// A minimum that has risen must have passed this share of the other side's instances.
const FEW: f64 = 0.02;

pub struct Estimate {
    pub value_ns: f64,
    /// It is missed with the given chance. One instance has none.
    pub interval_ns: Option<RangeInclusive<f64>>,
    /// A smaller change may be that of rounding to buckets.
    pub resolution_ns: f64,
}

impl Estimate {
    /// Another value, with this uncertainty.
    pub fn moved_to(&self, value_ns: f64) -> Self {
        let by_ns = value_ns - self.value_ns;
        let interval_ns = self.interval_ns.as_ref().map(|it| it.start() + by_ns..=it.end() + by_ns);
        Self { value_ns, interval_ns, ..*self }
    }
}

pub fn mean(row: &Measured, chance: f64) -> Estimate {
    let of_stretch = |it: &Stretch| (it.times.timing.count as f64, it.times.timing.total_ns as f64);
    let margin = margin_of_error(row, of_stretch, row.stddev_ns.unwrap_or(0.0), row.count, chance);
    let interval_ns = margin.map(|margin| row.mean_ns - margin..=row.mean_ns + margin);
    Estimate { value_ns: row.mean_ns, interval_ns, resolution_ns: 0.0 }
}

/// Load only ever adds time, so it moves the minimum least. Its uncertainty is in proportion to its distance from the minimum of
/// a usual stretch, or from the instances next to it.
pub fn minimum(row: &Measured) -> Estimate {
    let value_ns = row.min_ns as f64;
    let mut minima =
        Vec::from_iter(row.trend.stretches().iter().filter_map(|it| it.times.min_ns()));
    minima.sort_unstable();
    let median_ns = row.p50_ns.map(|it| it as f64);
    let share = (5.0 / row.count as f64).max(if minima.len() < 4 { 0.25 } else { 0.05 });
    let near_ns = quantile(row, share).map(|it| it.0).or(median_ns);
    let is_telling = row.count >= FEWEST_FOR_A_MINIMUM
        && median_ns.is_some_and(|it| value_ns >= LEAST_MINIMUM * it);
    let interval_ns = near_ns.filter(|_| is_telling).map(|near_ns| {
        let usual_ns = minima.get(minima.len() / 2).map_or(0.0, |it| *it as f64);
        let margin = MINIMUM_MARGIN * (near_ns.max(usual_ns) - value_ns);
        // A few instances may have returned early.
        let few =
            quantile(row, (3.0 / row.count as f64).max(FEW)).map_or(near_ns, |it| it.0 + it.1);
        value_ns - margin..=few.max(value_ns + margin)
    });
    Estimate { value_ns, interval_ns, resolution_ns: 0.0 }
}

/// The quarter of its stretches that have the least means, merged.
pub fn quietest(row: &Measured) -> Option<Distribution> {
    let mut all = Vec::from_iter(row.trend.stretches().iter().map(|it| &it.times));
    // A run's first and last stretch may be slivers.
    let least = row.count / (4 * all.len().max(1) as u64);
    all.retain(|it| it.timing.count > least);
    all.sort_by_key(|it| it.timing.total_ns / it.timing.count);
    let mut quiet = Distribution::default();
    all.iter().take(all.len().div_ceil(4)).for_each(|it| quiet.merge(it));
    (all.len() > 1).then_some(quiet)
}

/// By Woodruff's method: the uncertainty is about the share of instances below the percentile, and the
/// histogram turns that into times. This holds also where the percentile lies between two modes.
pub fn percentile(row: &Measured, percent: u8, chance: f64) -> Option<Estimate> {
    let share = f64::from(percent) / 100.0;
    let Some((value_ns, width_ns)) = quantile(row, share) else {
        let stated = if percent == 50 { row.p50_ns } else { row.p99_ns };
        return Some(Estimate { value_ns: stated? as f64, interval_ns: None, resolution_ns: 0.0 });
    };
    let of_stretch = |it: &Stretch| {
        let below =
            it.times.histogram.buckets().iter().map(|bucket| below(row, bucket, value_ns)).sum();
        (it.times.histogram.samples() as f64, below)
    };
    let samples = row.buckets.iter().map(|bucket| bucket.count).fold(0, u64::saturating_add);
    let margin = margin_of_error(row, of_stretch, (share * (1.0 - share)).sqrt(), samples, chance);
    // Those that are in no histogram are no random part, and may all lie on one side. And too few
    // samples say nothing of what lies beyond their extremes.
    let interval_ns = margin
        .map(|margin| margin + row.count.saturating_sub(samples) as f64 / samples as f64)
        .filter(|margin| *margin < share.min(1.0 - share))
        .and_then(|margin| {
            Some(quantile(row, share - margin)?.0..=quantile(row, share + margin)?.0)
        });
    Some(Estimate { value_ns, interval_ns, resolution_ns: RESOLUTION * width_ns })
}

/// Half the width of the interval for an average over `count` instances, which vary by `stddev`.
/// `of_stretch` gives the number of a stretch's instances, and their sum.
fn margin_of_error(
    row: &Measured,
    of_stretch: impl Fn(&Stretch) -> (f64, f64),
    stddev: f64,
    count: u64,
    chance: f64,
) -> Option<f64> {
    let parts: Vec<_> =
        row.trend.stretches().iter().map(of_stretch).filter(|(count, _)| *count > 0.0).collect();
    let (between, stretches) = if parts.len() > 1 { between(&parts) } else { (0.0, 1.0) };
    let degrees = (stretches - 1.0).max(FEWEST_DEGREES).min(count as f64 - 1.0);
    let t = StudentsT::new(0.0, 1.0, degrees).ok()?.inverse_cdf(1.0 - chance / 2.0);
    Some(t * between.max(stddev / (count as f64).sqrt()))
}

/// The standard error of the average of all, and how many equal and independent stretches these are worth.
fn between(parts: &[(f64, f64)]) -> (f64, f64) {
    let (count, sum) = parts.iter().fold((0.0, 0.0), |all, part| (all.0 + part.0, all.1 + part.1));
    let errors: Vec<_> = parts.iter().map(|part| (part.1 - part.0 * sum / count) / count).collect();
    let squares: f64 = errors.iter().map(|error| error * error).sum();
    let length = parts.len() as f64;
    // A drift shows as neighbours that err alike, and makes each stretch worth less.
    let alike: f64 = errors.array_windows().map(|[a, b]| a * b).sum();
    let seen = (alike / squares.max(f64::MIN_POSITIVE)).max(0.0);
    // Few stretches show less of it than there is.
    let correlation = (seen + (1.0 + 3.0 * seen) / length).min(GREATEST_CORRELATION);
    let worth = (1.0 - correlation) / (1.0 + correlation);
    let equal = 1.0 / parts.iter().map(|part| (part.0 / count).powi(2)).sum::<f64>();
    ((squares * length / (length - 1.0) / worth).sqrt(), equal * worth)
}

/// A bucket's samples are taken to be spread evenly over the part of it that the row has reached.
fn reach(row: &Measured, bucket: &Bucket) -> (f64, f64) {
    let low_ns = bucket.low_ns.max(row.min_ns);
    (low_ns as f64, bucket.high_ns.min(row.max_ns).saturating_sub(low_ns) as f64)
}

fn below(row: &Measured, bucket: &Bucket, nanos: f64) -> f64 {
    let (low_ns, width_ns) = reach(row, bucket);
    let part =
        if nanos >= low_ns + width_ns { 1.0 } else { ((nanos - low_ns) / width_ns).max(0.0) };
    part * bucket.count as f64
}

/// The time that this share of the samples is below, and the width of its bucket.
fn quantile(row: &Measured, share: f64) -> Option<(f64, f64)> {
    let mut left = share * row.buckets.iter().map(|bucket| bucket.count as f64).sum::<f64>();
    row.buckets.iter().find_map(|bucket| {
        let ((low_ns, width_ns), part) = (reach(row, bucket), left / bucket.count as f64);
        left -= bucket.count as f64;
        (part <= 1.0).then_some((low_ns + part * width_ns, width_ns))
    })
}
