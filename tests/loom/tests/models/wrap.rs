//! Extending a 32-bit counter, which is simulated by a word that a reader may see late.

use rangekeeper_models::model::Extended;
use rangekeeper_models::sync::AtomicU64;
use rangekeeper_models::sync::Ordering::Relaxed;
use rangekeeper_stand_ins::{model, race};

/// @relation(DATA-9, FM-14, scope=function)
#[test]
fn each_reading_at_a_half_wrap_or_a_wrap_is_a_time_that_the_counter_has_had() {
    for edge in [1_u64 << 31, 1 << 32] {
        model(None, move || {
            let (extended, time) = (Extended::new(), AtomicU64::new(0));
            let read = || extended.read(|| time.load(Relaxed) as u32).0;
            let read_at = |now| {
                time.store(now, Relaxed);
                assert_eq!(read(), now);
            };
            read_at(edge - 1);
            let ((), other) = race(|| read_at(edge), read);
            assert!([edge - 1, edge].contains(&other), "{other:#x}");
            read_at(edge + 1);
        });
    }
}
