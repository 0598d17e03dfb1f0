//! Two banks that a writer and a reader exchange, with neither waiting for the other.
//!
//! The writer makes `sequence` odd, looks which bank is current, updates it, and makes `sequence`
//! even. The reader flips the current bank and looks at `sequence`. If it is even, the old bank is
//! the reader's. If it is odd, an update may be in the old bank, which is the reader's once
//! `sequence` has moved on. A writer that has gone idle does nothing to hand its bank over.
//!
//! **States.** The bank that is not current is empty, contested by an update under way, or the reader's.
//!
//! **Invariant.** No bank is read and written at once, and only an empty one becomes current.
//!
//! **Callers.** One writer at a time, and one reader at a time.

use crate::sync::{AtomicBool, AtomicUsize, Ordering, UnsafeCell, fence};

/// All zeros is a new one, if it is an empty `B`.
#[repr(C)]
pub struct Handover<B> {
    sequence: AtomicUsize,
    second_is_current: AtomicBool,
    first: UnsafeCell<B>,
    second: UnsafeCell<B>,
}

// SAFETY: writer and reader could touch one bank at once; the protocol above rules that out.
unsafe impl<B: Send> Sync for Handover<B> {}

/// What the reader remembers between calls.
pub struct Reader {
    /// Every update up to this sequence number is in a bank that has been flipped away.
    seen: usize,
    old_bank: OldBank,
}

#[derive(Clone, Copy, PartialEq)]
enum OldBank {
    Empty,
    /// The update with this odd sequence number may still be in it.
    Contested(usize),
    Ours,
}

impl Reader {
    pub const NEW: Self = Self { seen: 0, old_bank: OldBank::Empty };

    /// Whether a writer in the middle of an update is keeping a bank from the reader.
    pub fn is_held_up(&self) -> bool {
        matches!(self.old_bank, OldBank::Contested(_))
    }
}

impl<B> Handover<B> {
    #[inline(always)]
    fn bank(&self, second: bool) -> &UnsafeCell<B> {
        if second { &self.second } else { &self.first }
    }

    /// Updates the current bank.
    ///
    /// # Safety
    /// Calls of this function do not overlap.
    ///
    /// @relation(TIME-3, DATA-2, scope=function)
    #[inline(always)]
    pub unsafe fn write<R>(&self, update: impl FnOnce(&mut B) -> R) -> R {
        let sequence = self.sequence.load(Ordering::Relaxed);
        // Sync "update-done": a reader that missed the previous even number acquires this one.
        self.sequence.store(sequence.wrapping_add(1), Ordering::Release);
        // Sync "flip": with the fence in `flip`, either we see the flip or it sees the odd number.
        fence(Ordering::SeqCst);
        // Sync "bank-empty": pairs with the Release in `flip`.
        let bank = self.bank(self.second_is_current.load(Ordering::Acquire));
        // SAFETY: the reader may have flipped this bank away, but keeps off until `sequence` moves.
        let result = update(unsafe { &mut *bank.with_mut(|bank| bank) });
        // Sync "update-done": pairs with the Acquire loads of the reader.
        self.sequence.store(sequence.wrapping_add(2), Ordering::Release);
        result
    }

    /// Lends `drain` a bank with updates in it, if one can be had now. `drain` says whether it
    /// emptied the bank; if not, it gets the same one next time.
    ///
    /// # Safety
    /// Calls of this function do not overlap, and all pass the same `reader`.
    ///
    /// @relation(TIME-3, DATA-2, scope=function)
    pub unsafe fn read(&self, reader: &mut Reader, drain: impl FnOnce(&mut B) -> bool) {
        if reader.old_bank == OldBank::Empty {
            self.flip(reader);
        }
        // Sync "update-done": pairs with the Release stores in `write`.
        if matches!(reader.old_bank, OldBank::Contested(odd) if self.sequence.load(Ordering::Acquire) != odd)
        {
            reader.old_bank = OldBank::Ours;
        }
        if reader.old_bank == OldBank::Ours {
            let bank = self.bank(!self.second_is_current.load(Ordering::Relaxed));
            // SAFETY: the writer could be in this bank; `Ours` says that it has left and seen the flip.
            if bank.with_mut(|bank| drain(unsafe { &mut *bank })) {
                reader.old_bank = OldBank::Empty;
            }
        }
    }

    fn flip(&self, reader: &mut Reader) {
        // Taken before the flip: an update that ends after it may be in either bank.
        // Sync "update-done": pairs with the Release stores in `write`.
        let before = self.sequence.load(Ordering::Acquire);
        if before == reader.seen {
            return;
        }
        reader.seen = before & !1;
        let second = self.second_is_current.load(Ordering::Relaxed);
        // Sync "bank-empty": pairs with the Acquire in `write`.
        self.second_is_current.store(!second, Ordering::Release);
        // Sync "flip": see `write`.
        fence(Ordering::SeqCst);
        // Sync "update-done": pairs with the Release stores in `write`.
        let after = self.sequence.load(Ordering::Acquire);
        reader.old_bank = if after & 1 == 0 { OldBank::Ours } else { OldBank::Contested(after) };
    }
}
