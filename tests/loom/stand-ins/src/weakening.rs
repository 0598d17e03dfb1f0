//! Planting a fault in the memory orderings, to see whether a model notices.

use core::panic::Location;
use core::sync::atomic::Ordering;
use std::sync::{LazyLock, Once};

/// `path:line`, from the root of the checkout. That line's operations are Relaxed, and its fence is gone.
pub const VARIABLE: &str = "RANGEKEEPER_WEAKEN";
/// The exit status when a model has failed.
pub const NOTICED: i32 = 42;
/// Parts of the messages that say that a model is too large, and not that it has found anything.
const LIMITS: [&str; 2] = [crate::execution::TOO_LARGE, "maximum number of branches"];

static WEAKENED: LazyLock<Option<(String, u32)>> = LazyLock::new(|| {
    let place = std::env::var(VARIABLE).ok()?;
    let (path, line) = place.rsplit_once(':').expect("it is path:line");
    Some((path.into(), line.parse().expect("it is path:line")))
});

#[track_caller]
pub(crate) fn in_force(order: Ordering) -> Ordering {
    let here = Location::caller();
    match &*WEAKENED {
        Some((path, line)) if here.line() == *line && here.file().ends_with(path) => {
            Ordering::Relaxed
        }
        _ => order,
    }
}

/// Unwinding out of a model may panic again, and the abort would look like any crash.
pub(crate) fn end_at_first_failure() {
    static HOOKED: Once = Once::new();
    if WEAKENED.is_some() {
        HOOKED.call_once(|| {
            std::panic::set_hook(Box::new(|failure| {
                let said = failure.to_string();
                eprintln!("{said}");
                let is_about_size = LIMITS.iter().any(|limit| said.contains(limit));
                std::process::exit(if is_about_size { 1 } else { NOTICED });
            }));
        });
    }
}
