//! The places of the inbox on a simulation of an atomic word, in which rivals win a given number of races.

use rangekeeper_core::{bound, limits};

#[allow(dead_code, reason = "only taking is tested here")]
#[path = "../src/sync/places.rs"]
mod places;

mod sync {
    pub use std::sync::atomic::Ordering;
    use std::sync::atomic::{self, AtomicUsize};

    /// Each takes the place that the thread is about to take.
    pub static RIVALS: AtomicUsize = AtomicUsize::new(0);

    pub struct AtomicU64(atomic::AtomicU64);

    impl AtomicU64 {
        pub const fn new(value: u64) -> Self {
            Self(atomic::AtomicU64::new(value))
        }

        pub fn fetch_or(&self, bits: u64, order: Ordering) -> u64 {
            let has_lost = RIVALS.fetch_update(order, order, |it| it.checked_sub(1)).is_ok();
            self.0.fetch_or(bits, order) | if has_lost { bits } else { 0 }
        }
    }

    impl std::ops::Deref for AtomicU64 {
        type Target = atomic::AtomicU64;

        fn deref(&self) -> &Self::Target {
            &self.0
        }
    }
}

/// @relation(TIME-3, scope=function)
#[test]
fn a_thread_may_lose_sixteen_races_behind_a_full_word_and_then_gives_up() {
    let taken = [16, 17].map(|rivals| {
        let places = places::Places::<2>::new();
        (0..64).for_each(|place| assert_eq!(places.take(2), Some(place)));
        sync::RIVALS.store(rivals, sync::Ordering::Relaxed);
        places.take(2)
    });
    assert_eq!(taken, [Some(64 + 16), None]);
}
