//! Every update reaches the reader once, and the two sides are never in one bank.

use rangekeeper_models::sync::handover::{Handover, Reader};
use rangekeeper_stand_ins::{model, race};

/// Each model has one writer at a time, and one reader.
pub struct Banks(Handover<heapless::Vec<u8, 4>>);

impl Banks {
    pub fn new() -> Self {
        // SAFETY: all zeros is an empty vector of heapless's, and so a new hand-over.
        Self(unsafe { std::mem::zeroed() })
    }

    pub fn write(&self, update: u8) {
        // SAFETY: see `Banks`.
        unsafe { self.0.write(|bank| bank.push(update).unwrap()) };
    }

    pub fn read(&self, reader: &mut Reader, most: usize) -> Vec<u8> {
        let mut taken = vec![];
        // SAFETY: see `Banks`.
        unsafe {
            self.0.read(reader, |bank| {
                taken.extend(bank.drain(..bank.len().min(most)));
                bank.is_empty()
            });
        }
        taken
    }
}

/// `reads` are those during the writes, and those after them.
fn all_are_taken_once(updates: u8, reads: [usize; 2], most: usize) {
    model(Some(3), move || {
        let (banks, mut reader, mut taken) = (Banks::new(), Reader::NEW, vec![]);
        let mut read = |times| (0..times).for_each(|_| taken.extend(banks.read(&mut reader, most)));
        race(|| (0..updates).for_each(|update| banks.write(update)), || read(reads[0]));
        read(reads[1]);
        assert_eq!(taken, Vec::from_iter(0..updates));
        assert!(!reader.is_held_up());
    });
}

/// @relation(DATA-2, scope=function)
#[test]
fn two_reads_after_the_writer_goes_idle_have_taken_every_update_once() {
    all_are_taken_once(3, [2, 2], usize::MAX);
}

/// @relation(DATA-2, scope=function)
#[test]
fn a_bank_that_is_emptied_in_parts_loses_and_repeats_nothing() {
    all_are_taken_once(2, [3, 4], 1);
}

/// @relation(TIME-3, DATA-2, FM-5, scope=function)
#[test]
fn a_writer_stopped_inside_an_update_holds_its_bank_up_until_it_goes_on() {
    model(None, || {
        let (banks, mut reader) = (Banks::new(), Reader::NEW);
        banks.write(0);
        // SAFETY: the write before this one has ended.
        unsafe {
            banks.0.write(|bank| {
                (0..3).for_each(|_| assert_eq!(banks.read(&mut reader, usize::MAX), []));
                bank.push(1).unwrap();
            });
        }
        assert!(reader.is_held_up());
        assert_eq!(banks.read(&mut reader, usize::MAX), [0, 1]);
        assert!(!reader.is_held_up());
    });
}
