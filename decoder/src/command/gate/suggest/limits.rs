//! The limits on durations, and the room that they leave for another run.

use super::steady::Observed;
use crate::command::gate::percentile;
use crate::command::units::MILLISECOND;
use crate::decode::Distribution;

/// Without a real-time priority, any instance may wait this long for a processor.
pub const PRE_EMPTION_NS: u64 = 25 * MILLISECOND;
/// What caches and a neighbour may add to every instance of a short range.
const JITTER_NS: u64 = 20_000;

#[derive(Clone, Copy)]
pub struct Limit {
    pub key: &'static str,
    pub limit_ns: u64,
    pub observed_ns: u64,
}

pub struct Limits {
    pub percentiles: Vec<Limit>,
    pub max: Option<Limit>,
    /// The longest instance of the warm-up and that of the rest, if no one `max` suits both.
    pub warm_up_ns: Option<[u64; 2]>,
}

struct Rank {
    key: &'static str,
    permille: u16,
    /// Another run's figure may lie as high as this rank does here.
    reach: u16,
    /// Fewer instances leave it to chance.
    fewest: u64,
    /// From the time at `reach`, and the median.
    limit_ns: fn(u64, u64) -> u64,
}

const RANKS: [Rank; 2] = [
    Rank {
        key: "p50",
        permille: 500,
        reach: 800,
        fewest: 20,
        limit_ns: |nanos, _| nanos.saturating_add(nanos / 2 + JITTER_NS),
    },
    Rank {
        key: "p99",
        permille: 990,
        reach: 998,
        fewest: 1000,
        // The longer a range is, the more of its instances meet a pre-emption.
        limit_ns: |nanos, median_ns| {
            nanos
                .saturating_add(median_ns.saturating_mul(4).min(PRE_EMPTION_NS / 2))
                .saturating_add(nanos / 2 + JITTER_NS)
        },
    },
];

impl Limits {
    /// `rows` share an entry, and each is held to it by itself.
    pub fn of(rows: &[&Observed<'_>]) -> Self {
        let greatest = |figure: &dyn Fn(&Observed<'_>) -> u64| {
            rows.iter().map(|it| figure(it)).max().unwrap_or(0)
        };
        let is_bounded = !rows.iter().any(|it| it.is_unbounded);
        let percentiles = RANKS.iter().filter(|_| is_bounded).filter_map(|rank| {
            let limit_ns = rounded_up(greatest(&|it| rank.limit_of(&it.steady)));
            // `gate` counts the warm-up too, so that must be a small enough part.
            let whole_ns = greatest(&|it| {
                percentile::bounds_ns(it.all, rank.permille.midpoint(rank.reach))[1]
            });
            let is_known = rows
                .iter()
                .all(|it| it.steady.timing.count >= rank.fewest && !it.all.times.is_thinned());
            let observed_ns = greatest(&|it| time_at(&it.steady, rank.permille));
            (is_known && whole_ns <= limit_ns).then_some(Limit {
                key: rank.key,
                limit_ns,
                observed_ns,
            })
        });
        let (observed_ns, steady_ns) =
            (greatest(&|it| it.all.times.timing.max_ns), greatest(&|it| it.steady.timing.max_ns));
        let limit_of = |nanos| longest(nanos, rows[0].row.id().kind.is_gpu_work());
        let warm_up_ns = (observed_ns > limit_of(steady_ns)).then_some([observed_ns, steady_ns]);
        let max = (is_bounded && warm_up_ns.is_none()).then(|| Limit {
            key: "max",
            limit_ns: rounded_up(limit_of(observed_ns)),
            observed_ns,
        });
        Self { percentiles: percentiles.collect(), max, warm_up_ns }
    }
}

impl Rank {
    fn limit_of(&self, times: &Distribution) -> u64 {
        (self.limit_ns)(time_at(times, self.reach), time_at(times, 500))
    }
}

/// Whether `early` has a longer instance, or a longer usual one, than the limits of `later` would allow.
pub fn is_beyond(early: &Distribution, later: &Distribution) -> bool {
    early.timing.max_ns > longest(later.timing.max_ns, false)
        || time_at(early, 500) > RANKS[0].limit_of(later)
}

fn longest(observed_ns: u64, is_gpu_work: bool) -> u64 {
    observed_ns.saturating_mul(2).saturating_add(if is_gpu_work {
        JITTER_NS
    } else {
        PRE_EMPTION_NS
    })
}

/// The most that it can be.
fn time_at(times: &Distribution, permille: u16) -> u64 {
    let rank = (u128::from(times.histogram.samples()) * u128::from(permille)).div_ceil(1000);
    times.histogram.ranked(rank as u64).map_or(u64::MAX, |it| it.high_ns).min(times.timing.max_ns)
}

/// To two significant digits, and never to zero.
pub fn rounded_up(nanos: u64) -> u64 {
    let step = 10_u64.pow(nanos.max(10).ilog10() - 1);
    nanos.max(1).div_ceil(step).saturating_mul(step)
}
