//! All that can make a remembered row wrong, in one word: a new rule, a category's new name, and recording off.
//! A range is recorded if recording was on when it began.

use crate::model::{Kind, RowKey};
use crate::sync::AtomicU64;
use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

// A stamp's first word has its form and kind, then its category, and then the epoch's bits.
const IS_REGISTERED: u64 = 1;
/// In the place of a kind.
const BY_KEY: u32 = 2;
const CATEGORY_SHIFT: u32 = 3;
const IS_WIDE: u64 = 1 << 35;
const OFF: u64 = 1 << 37;
/// The number has come half way round. Nothing is remembered from then on, so no old number ever holds again.
const SPENT: u64 = 1 << 38;
/// It is set before any thread has a lane, so that no stamp is all zeros.
const BEGUN: u64 = 1 << 39;
const ONE: u64 = 1 << 40;

/// How a call has its name.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Form {
    Registered,
    Narrow,
    Wide,
}

#[cfg_attr(not(target_os = "none"), repr(align(64)))]
pub struct Epoch {
    word: AtomicU64,
    /// It grows before recording is switched, so that supervision notices a short time off.
    switches: AtomicU32,
}

/// What a call says of its row besides the name, as it says it, and the epoch in which it does.
#[derive(Clone, Copy)]
pub struct Site {
    epoch: u64,
    /// Its kind and its category, as a stamp has them.
    rest: u64,
    domain: usize,
    /// Keeps the names of neighbouring domains, categories and kinds apart, in a small table.
    pub(crate) offset: u32,
}

/// A site and a form. None is all zeros.
#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
pub(crate) struct Stamp(u64, usize);

impl Epoch {
    pub(super) const fn new() -> Self {
        Self { word: AtomicU64::new(0), switches: AtomicU32::new(0) }
    }

    pub(crate) fn begin(&self) {
        self.word.fetch_or(BEGUN, Relaxed);
    }

    /// It comes after the change.
    ///
    /// @relation(DET-14, scope=function)
    pub(crate) fn advance(&self) {
        // Sync "epoch": pairs with the Acquire in `site_with`.
        if self.word.fetch_add(ONE, Release).cast_signed().is_negative() {
            self.word.fetch_or(SPENT, Relaxed);
        }
    }

    /// For a thread that has a lane.
    #[inline(always)]
    pub(crate) fn site(&self, kind: Kind, domain: usize, category: u32) -> Site {
        let code = match kind {
            Kind::PushPop => 0,
            Kind::StartEnd => 4,
            _ => 6,
        };
        self.site_with(code, domain, category)
    }

    /// For a caller that has the key already.
    #[inline(always)]
    pub(crate) fn site_of(&self, key: RowKey) -> Site {
        Site { offset: key.0.wrapping_mul(0x9E37_79B9) >> 16, ..self.site_with(BY_KEY, 0, key.0) }
    }

    #[inline(always)]
    fn site_with(&self, code: u32, domain: usize, category: u32) -> Site {
        // Sync "epoch": pairs with the Release in `advance`.
        let epoch = self.word.load(Acquire);
        let offset =
            (domain as u32).wrapping_add(category).wrapping_add(code << 1).wrapping_mul(37);
        Site { epoch, rest: rest(code, category), domain, offset }
    }

    #[inline(always)]
    pub fn is_recording(&self) -> bool {
        self.word.load(Relaxed) & OFF == 0
    }

    /// Whether this call switched it off.
    ///
    /// @relation(DET-16, scope=function)
    pub(crate) fn set_recording(&self, on: bool) -> bool {
        if self.is_recording() == on {
            return false;
        }
        self.switches.fetch_add(1, Relaxed);
        if on {
            self.word.fetch_and(!OFF, Relaxed);
        }
        !on && self.word.fetch_or(OFF, Relaxed) & OFF == 0
    }

    pub(crate) fn switches(&self) -> u32 {
        self.switches.load(Relaxed)
    }
}

#[inline(always)]
fn rest(code: u32, category: u32) -> u64 {
    (u64::from(category) << CATEGORY_SHIFT).wrapping_add(code.into())
}

impl Site {
    /// For a call whose handle must be seen each time.
    #[inline(always)]
    pub fn forgotten_if(self, is_forgotten: bool) -> Self {
        Self { epoch: self.epoch | if is_forgotten { SPENT } else { 0 }, ..self }
    }

    /// @relation(DET-16, scope=function)
    #[inline(always)]
    pub(crate) fn may_be_remembered(self) -> bool {
        self.epoch & (OFF | SPENT) == 0
    }

    /// For an entry that a text's hash leads to. It has the site's key in place of its handles.
    #[inline(always)]
    pub(crate) fn stamp_by_text(self, key: RowKey) -> Stamp {
        Stamp(self.epoch.wrapping_add(rest(BY_KEY, key.0)), 0)
    }

    #[inline(always)]
    pub(crate) fn stamp(self, form: Form) -> Stamp {
        let bits = match form {
            Form::Registered => IS_REGISTERED,
            Form::Narrow => 0,
            Form::Wide => IS_WIDE,
        };
        Stamp(self.epoch.wrapping_add(self.rest).wrapping_add(bits), self.domain)
    }
}

impl Stamp {
    #[inline(always)]
    pub fn with_hash(self, hash: u64) -> Self {
        Self(self.0, hash as usize)
    }

    #[inline(always)]
    pub fn has_hash(self, hash: u64) -> bool {
        self.1 == hash as usize
    }
}

#[cfg(test)]
#[path = "../../tests/unit/epoch.rs"]
mod tests;
