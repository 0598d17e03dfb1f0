//! The two source files that only a microcontroller compiles, with a lock as the critical section and
//! a simulation of the bank. Loom's threads interleave in more ways than interrupts can.

#[path = "../../../../core/src/record/one_bank.rs"]
mod shipped;
#[path = "../../../../core/src/sync/wide.rs"]
#[allow(dead_code, reason = "the model need not call everything")]
mod wide;

use rangekeeper_models::sync::Ordering::Relaxed;
use rangekeeper_stand_ins::{model, race};
use shipped::{Handover, Reader};

mod tally {
    use crate::model::RangeId;
    use rangekeeper_stand_ins::Plain;

    pub type Tally = ();

    /// It only counts its tallies.
    pub struct Bank(pub Plain<usize>);

    impl Bank {
        pub fn is_empty(&self) -> bool {
            self.0.get() == 0
        }

        pub fn take_after(&mut self, _: RangeId, (): &mut Tally) -> Option<RangeId> {
            self.0.set(self.0.get().checked_sub(1)?);
            Some(RangeId(1))
        }
    }
}

/// @relation(DATA-2, TIME-10, scope=function)
#[test]
fn every_tally_is_taken_once_and_the_two_sides_are_never_in_the_bank_together() {
    model(None, || {
        // SAFETY: all zeros is an empty one.
        let shared: Handover<tally::Bank> = unsafe { std::mem::zeroed() };
        let (mut reader, mut taken) = (Reader::NEW, 0);
        // SAFETY: there is one writer.
        let write = |_| unsafe { shared.write(|bank| bank.0.set(bank.0.get() + 1)) };
        // SAFETY: there is one reader.
        let mut read = || unsafe {
            shared.read(&mut reader, |lent| {
                taken += std::iter::from_fn(|| lent.take(&mut ())).count();
                lent.is_empty()
            });
        };
        race(|| (0..2).for_each(write), &mut read);
        read();
        assert_eq!((taken, reader.is_held_up()), (2, false));
    });
}

/// @relation(TIME-10, scope=function)
#[test]
fn a_guarded_word_loses_no_addition_and_one_exchange_wins() {
    model(None, || {
        let (sum, owner) = (wide::AtomicU64::new(0), wide::AtomicU64::new(0));
        let change = |by| {
            sum.fetch_add(by, Relaxed);
            owner.compare_exchange(0, by, Relaxed, Relaxed).is_ok()
        };
        let (low, high) = race(|| change(1), || change(1 << 32));
        assert_ne!(low, high);
        assert_eq!(sum.load(Relaxed), 1 << 32 | 1);
    });
}
