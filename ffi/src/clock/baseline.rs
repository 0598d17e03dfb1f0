//! Measures the cycle counter's rate against the system's clock, from the process's first call on.

use crate::platform;
use crate::state::RECORDER;
use rangekeeper_core::bound::up_to;
use rangekeeper_core::model::status::CLOCK_STEPPED;
use rangekeeper_core::model::{Nanos, Rate, Ticks};

/// Two readings of both clocks lie this far apart, at least, before they give a rate. A reading is
/// good to some 50 ns, so the rate is good to 0.05% at first, and gets better with each poll.
pub(super) const SHORTEST: Nanos = Nanos(200_000);
/// From here on a rate that has been confirmed is fixed, so that a suspend cannot spoil it.
const LONGEST: Nanos = Nanos::SECOND;
/// The least stretch that can confirm the rate of the time before it.
const SHORTEST_CHECK: Nanos = Nanos(2_000_000);
/// The two rates may differ by one part in so many, beyond what the readings leave open.
const PARTS: u128 = 256;

/// Ticks and nanoseconds since the first reading.
type Span = (u64, Nanos);

#[derive(Clone, Copy)]
pub(super) struct Baseline {
    first: (Ticks, Nanos),
    /// How long the system had been suspended by then, at most.
    suspended: Nanos,
    whole: Span,
    /// The part that the next check holds the rest against. It is empty before there is a rate.
    earlier: Span,
    is_confirmed: bool,
    /// The most ticks that a reading has taken.
    widest: u64,
}

impl Baseline {
    pub const NONE: Self = Self {
        first: (Ticks(0), Nanos(0)),
        suspended: Nanos(0),
        whole: (0, Nanos(0)),
        earlier: (0, Nanos(0)),
        is_confirmed: false,
        widest: 0,
    };

    /// @relation(DATA-7, scope=function)
    pub fn begin() -> Self {
        let awake = platform::monotonic();
        let suspended = platform::since_boot().saturating_sub(awake);
        let (widest, first) = read_both();
        Self { first, suspended, widest, ..Self::NONE }
    }

    /// After a jump of the counter it begins anew, and has no rate for a while.
    ///
    /// @relation(DATA-7, scope=function)
    pub fn measure(&mut self) -> Option<Rate> {
        if !self.extend() {
            *self = Self::begin();
        }
        let (ticks, elapsed) = self.whole;
        Rate::new(ticks, elapsed).filter(|_| elapsed >= SHORTEST)
    }

    /// Adds the time until now, unless the rate is fixed. Says `false` if the counter has jumped.
    ///
    /// @relation(DATA-7, DET-23, scope=function)
    fn extend(&mut self) -> bool {
        if self.is_confirmed && self.earlier.1 >= LONGEST {
            return true;
        }
        let (width, (ticks, nanos)) = read_both();
        // The counter may run on in a suspend, while the clock that it is measured by stands.
        let has_slept =
            platform::since_boot().saturating_sub(platform::monotonic()) > self.suspended;
        let counted = ticks.since(self.first.0);
        self.whole = (counted.unwrap_or(0), nanos.saturating_sub(self.first.1));
        self.widest = self.widest.max(width);
        let is_steady = !has_slept && counted.is_some() && self.check();
        if !is_steady {
            RECORDER.heartbeat.degrade_for_a_while(CLOCK_STEPPED);
        }
        is_steady
    }

    /// A jump before the first poll has no earlier rate to show against, but it shows against the later one.
    ///
    /// @relation(DATA-7, DET-23, scope=function)
    fn check(&mut self) -> bool {
        let (earlier, whole) = (self.earlier, self.whole);
        let later = (whole.0.saturating_sub(earlier.0), whole.1.saturating_sub(earlier.1));
        if earlier.1 < SHORTEST {
            self.earlier = whole;
        } else if later.1 >= SHORTEST_CHECK {
            let times = |ticks: u64, nanos: Nanos| u128::from(ticks).wrapping_mul(nanos.0.into());
            let (expected, counted) = (times(earlier.0, later.1), times(later.0, earlier.1));
            let open = times(self.widest, whole.1);
            self.is_confirmed = expected.abs_diff(counted) <= open.saturating_add(counted / PARTS);
            self.earlier = whole;
            return self.is_confirmed;
        }
        true
    }
}

/// The tightest of a few tries, because any one of them may be pre-empted, and the ticks that it took.
fn read_both() -> (u64, (Ticks, Nanos)) {
    let mut best = (u64::MAX, (Ticks(0), Nanos(0)));
    for _ in up_to!(4) {
        let (before, nanos) = (platform::cycle_counter(), platform::unadjusted());
        let width = platform::cycle_counter().0.wrapping_sub(before.0);
        if width <= best.0 {
            best = (width, (Ticks(before.0.wrapping_add(width / 2)), nanos));
        }
    }
    best
}
