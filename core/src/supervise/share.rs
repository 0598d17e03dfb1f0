//! The work that one poll may do, in samples.

use crate::bound::{Turns, here};
use crate::limits::SAMPLES_PER_POLL;

/// The turns in which that is spent.
pub(crate) const WORK: u32 = here!();
/// What the statistics get, however much supervision has taken.
pub(crate) const LEAST_FOR_STATISTICS: usize = SAMPLES_PER_POLL / 4;
/// Supervision, the sweep and the look back may each begin a last piece with 1 left. Those cost less than this together.
const LAST_PIECES: usize = 256;

pub(crate) struct Share {
    pub left: usize,
    pub turns: Turns<WORK>,
}

impl Share {
    #[inline(always)]
    pub fn of_poll() -> Self {
        let turns = Turns::allow::<{ SAMPLES_PER_POLL + LEAST_FOR_STATISTICS + LAST_PIECES }>();
        Self { left: SAMPLES_PER_POLL, turns }
    }

    pub fn of_preview() -> Self {
        Self { left: usize::MAX, turns: Turns::allow::<{ u32::MAX as usize }>() }
    }

    /// @relation(TIME-1, scope=function)
    #[inline(always)]
    pub fn spend<const COST: usize>(&mut self) {
        self.turns.take_as::<COST>();
        self.left = self.left.saturating_sub(COST);
    }

    /// `None` once it is spent.
    #[inline(always)]
    pub fn remains(&self) -> Option<()> {
        (self.left != 0).then_some(())
    }
}
