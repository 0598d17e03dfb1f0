//! Frames and diagnostics through defmt.
//!
//! Each [`poll`](crate::strict::poll) warns of the health counters that have just left zero.

use core::sync::atomic::{AtomicU32, Ordering};
use rangekeeper_core::model::Health;
use rangekeeper_ffi::state::RECORDER;

/// A sink that prints each frame, at any log level. `rangekeeper report` reads what `defmt-print` or
/// `probe-rs` makes of that.
pub fn sink(frame: &[u8]) -> bool {
    ::defmt::println!("{=[u8]}", frame);
    true
}

pub(crate) fn diagnose() {
    /// A bit for each counter that has had its warning.
    static WARNED: [AtomicU32; Health::ALL.len().div_ceil(32)] = [const { AtomicU32::new(0) }; _];
    for (counters, warned) in Health::ALL.chunks(32).zip(&WARNED) {
        for (&counter, bit) in counters.iter().zip((0..32).map(|place| 1 << place)) {
            let value = RECORDER.health.get(counter);
            if value != 0 && warned.fetch_or(bit, Ordering::Relaxed) & bit == 0 {
                ::defmt::warn!("rangekeeper: health counter {} is {=u64}", counter, value);
            }
        }
    }
}
