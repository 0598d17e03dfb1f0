//! A microcontroller's stand-in for [`crate::sync::handover`], with the same calls. A second bank
//! would take a quarter of its memory, and no atomic can move a whole tally. So the collector takes
//! one tally at a time, each in a critical section, unless it has interrupted the writer.
//!
//! **States.** The bank is being written, or not. The reader is between passes, or has come up to some row.
//!
//! **Invariant.** No tally is taken while the writer is in the bank, and a pass takes each row once.
//!
//! **Callers.** One writer at a time, and one reader, either of which may interrupt the other.
#![allow(unsafe_code)]

use super::tally::{Bank, Tally};
use crate::model::RangeId;
use core::cell::UnsafeCell;
use core::sync::atomic::{AtomicBool, Ordering};

/// All zeros is an empty one.
pub struct Handover<B> {
    is_written: AtomicBool,
    bank: UnsafeCell<B>,
}

/// What the reader remembers between calls.
pub struct Reader {
    /// How far the pass under way has come. It takes each row once, so that a busy writer cannot hold it.
    last_taken: Option<RangeId>,
    is_held_up: bool,
}

impl Reader {
    pub const NEW: Self = Self { last_taken: None, is_held_up: false };

    /// Whether a writer in the middle of an update has kept tallies from the reader.
    pub fn is_held_up(&self) -> bool {
        self.is_held_up
    }
}

pub(crate) struct Lent<'a> {
    shared: &'a Handover<Bank>,
    reader: &'a mut Reader,
}

impl Handover<Bank> {
    /// # Safety
    /// Calls of this function do not overlap.
    ///
    /// @relation(DATA-2, scope=function)
    pub(super) unsafe fn write<R>(&self, update: impl FnOnce(&mut Bank) -> R) -> R {
        critical_section::with(|_| self.is_written.store(true, Ordering::Relaxed));
        // SAFETY: the reader could be in the bank. It is only inside a critical section, so any that
        // came before the one above is over, and any later one finds the flag.
        let result = update(unsafe { &mut *self.bank.get() });
        // Sync "update-done": pairs with the Acquire in `Lent::with_bank`.
        self.is_written.store(false, Ordering::Release);
        result
    }

    /// # Safety
    /// As for the function that it stands in for.
    ///
    /// @relation(DATA-2, scope=function)
    pub(super) unsafe fn read(
        &self,
        reader: &mut Reader,
        drain: impl FnOnce(&mut Lent<'_>) -> bool,
    ) {
        let lent = &mut Lent { shared: self, reader };
        if lent.reader.last_taken.is_none() && lent.with_bank(|bank| bank.is_empty()) == Some(false)
        {
            lent.reader.last_taken = Some(RangeId::NONE);
        }
        drain(lent);
    }
}

impl Lent<'_> {
    pub fn take(&mut self, taken: &mut Tally) -> Option<RangeId> {
        let last = self.reader.last_taken?;
        self.reader.last_taken = self.with_bank(|bank| bank.take_after(last, taken)).flatten();
        self.reader.last_taken
    }

    pub fn is_empty(&self) -> bool {
        self.reader.last_taken.is_none()
    }

    /// @relation(TIME-10, scope=function)
    fn with_bank<R>(&mut self, user: impl FnOnce(&mut Bank) -> R) -> Option<R> {
        let Handover { is_written, bank } = self.shared;
        let result = critical_section::with(|_| {
            // Sync "update-done": pairs with the Release in `write`.
            // SAFETY: the writer could be in the bank. It is not, and cannot enter during this section.
            (!is_written.load(Ordering::Acquire)).then(|| user(unsafe { &mut *bank.get() }))
        });
        self.reader.is_held_up = result.is_none();
        result
    }
}
