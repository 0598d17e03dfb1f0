//! Extending a 32-bit counter.

use rangekeeper_core::model::{Extended, Ticks, mix};

const HALF: u64 = 1 << 31;

/// @relation(DATA-9, scope=function)
#[test]
fn a_counter_that_is_read_in_every_half_wrap_is_extended_exactly() {
    for start in [0, HALF - 1, HALF, 2 * HALF - 1] {
        let (counter, mut time) = (Extended::new(), start);
        for turn in 0..10_000 {
            assert_eq!(counter.read(|| time as u32), Ticks(time));
            time += [0, 1, HALF, mix(turn) % HALF][(mix(!turn) % 4) as usize];
        }
    }
}

/// @relation(DATA-9, FM-14, scope=function)
#[test]
fn a_reading_that_is_interrupted_at_a_wrap_is_right_and_so_are_later_ones() {
    for reads_after_the_interrupt in [false, true] {
        let counter = Extended::new();
        let read = |time: u64| assert_eq!(counter.read(|| time as u32), Ticks(time));
        read(2 * HALF - 9);
        let own = if reads_after_the_interrupt { 2 * HALF + 5 } else { 2 * HALF - 5 };
        let interrupted = counter.read(|| {
            read(2 * HALF + 1);
            own as u32
        });
        assert_eq!(interrupted, Ticks(own));
        read(2 * HALF + 9);
    }
}
