//! Which start/end ranges tend to end on another thread, and so are unlikely to be scopes.

use crate::limits::{FAMILIES, HAS_SCOPES};
use crate::model::RangeId;
use crate::names::Names;
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicBool, AtomicU8};

const UNKNOWN: u8 = 0;
const STAYS: u8 = 1;
const MOVES: u8 = 2;

/// What the last instance did. A row that has had none goes by its family, since a name with an id is new
/// each time.
pub(super) struct ThreadChanges {
    rows: [AtomicU8; if HAS_SCOPES { RangeId::COUNT } else { 0 }],
    families: [AtomicBool; if HAS_SCOPES { FAMILIES } else { 0 }],
}

impl ThreadChanges {
    pub const fn new() -> Self {
        Self {
            rows: [const { AtomicU8::new(UNKNOWN) }; _],
            families: [const { AtomicBool::new(false) }; _],
        }
    }

    #[inline(always)]
    pub fn changes_threads(&self, row: RangeId, names: &Names) -> bool {
        match self.rows.get(row.index()).map_or(STAYS, |it| it.load(Relaxed)) {
            UNKNOWN => self.family(row, names).is_some_and(|it| it.load(Relaxed)),
            tendency => tendency == MOVES,
        }
    }

    /// Whether the row has had an instance, and the last one ended where it began.
    #[inline(always)]
    pub fn stays(&self, row: RangeId) -> bool {
        self.rows.get(row.index()).is_some_and(|it| it.load(Relaxed) == STAYS)
    }

    /// Only a change is written, so that threads go on sharing the cache line.
    ///
    /// @relation(DATA-31, scope=function)
    #[inline(always)]
    pub fn note_end(&self, row: RangeId, has_changed_threads: bool, names: &Names) {
        let tendency = if has_changed_threads { MOVES } else { STAYS };
        if let Some(last) = self.rows.get(row.index()).filter(|it| it.load(Relaxed) != tendency) {
            last.store(tendency, Relaxed);
            if let Some(it) = self.family(row, names) {
                it.store(has_changed_threads, Relaxed);
            }
        }
    }

    fn family(&self, row: RangeId, names: &Names) -> Option<&AtomicBool> {
        self.families.get(names.family_of(row).wrapping_sub(1))
    }
}
