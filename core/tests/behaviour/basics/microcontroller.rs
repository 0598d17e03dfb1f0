//! The two source files that only a microcontroller compiles, here with a mutex as the critical
//! section, and a simulation of the bank.

#[path = "../../../src/record/one_bank.rs"]
mod one_bank;
#[path = "../../../src/sync/wide.rs"]
mod wide;

use one_bank::{Handover, Reader};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use tally::Bank;

mod tally {
    use rangekeeper_core::model::RangeId;

    pub type Tally = u16;

    /// A bit for each row that has a tally.
    pub struct Bank(u16);

    impl Bank {
        pub fn add(&mut self, row: u16) {
            self.0 |= 1 << row;
        }

        pub fn is_empty(&self) -> bool {
            self.0 == 0
        }

        pub fn take_after(&mut self, last: RangeId, taken: &mut Tally) -> Option<RangeId> {
            *taken = (last.0 + 1..16).find(|row| self.0 >> row & 1 == 1)?;
            self.0 &= !(1 << *taken);
            Some(RangeId(*taken))
        }
    }
}

/// @relation(TIME-10, scope=function)
#[test]
fn the_guarded_word_does_what_an_atomic_one_does() {
    macro_rules! trace {
        ($word:expr) => {{
            let word = $word;
            word.store(word.load(Relaxed) << 40 | 6, Relaxed);
            let changes = [
                word.fetch_or(12, Relaxed),
                word.fetch_and(!3, Relaxed),
                word.fetch_add(u64::MAX, Relaxed),
                word.swap(5, Relaxed),
            ];
            let exchanges = [4, 5].map(|old| word.compare_exchange(old, 9, Relaxed, Relaxed));
            (changes, exchanges, word.load(Relaxed))
        }};
    }
    assert_eq!(trace!(wide::AtomicU64::new(3)), trace!(AtomicU64::new(3)));
}

/// The rows taken, whether the pass is over, and whether the writer held it up.
fn take(shared: &Handover<Bank>, reader: &mut Reader, most: usize) -> (Vec<u16>, bool, bool) {
    let (mut rows, mut is_over) = (vec![], false);
    // SAFETY: there is one reader, on one thread.
    unsafe {
        shared.read(reader, |lent| {
            rows.extend((0..most).map_while(|_| lent.take(&mut 0)).map(|row| row.0));
            is_over = lent.is_empty();
            is_over
        });
    }
    (rows, is_over, reader.is_held_up())
}

/// @relation(DATA-2, scope=function)
#[test]
fn a_pass_takes_each_row_once_and_keeps_out_of_an_update() {
    // SAFETY: all zeros is an empty one.
    let (shared, mut reader) = (unsafe { std::mem::zeroed::<Handover<Bank>>() }, Reader::NEW);
    // SAFETY: there is one writer, on one thread.
    let add = |row| unsafe { shared.write(|bank| bank.add(row)) };
    (1..=3).for_each(add);
    assert_eq!(take(&shared, &mut reader, 1), (vec![1], false, false));
    add(1);
    assert_eq!(take(&shared, &mut reader, 9), (vec![2, 3], true, false));
    // SAFETY: as above. The reader stands for an interrupt.
    let interrupting = unsafe { shared.write(|_| take(&shared, &mut reader, 9)) };
    assert_eq!(interrupting, (vec![], true, true));
    assert_eq!(take(&shared, &mut reader, 9), (vec![1], true, false));
}
