//! `max_age`, with the clock and the unit of the timestamp.

use super::fields::Fields;
use rangekeeper_core::model::{AgeLimit, stamp_clock};

const CLOCKS: &str = "Write clock = \"realtime\", \"monotonic\" or \"time_base\".";
const UNITS: &str = "Write unit = \"ns\", \"us\", \"ms\" or \"s\".";

pub fn read(table: &Fields<'_>) -> AgeLimit {
    let word = |text: &str| text.trim().to_lowercase().replace([' ', '-'], "_");
    let clock = table.get("clock", |it| {
        match it.as_str().map(word).as_deref().map(|it| it.trim_start_matches("clock_")) {
            Some("realtime" | "wall" | "system") => Ok(stamp_clock::REALTIME),
            Some("monotonic" | "steady") => Ok(stamp_clock::MONOTONIC),
            Some("time_base") => Ok(stamp_clock::TIME_BASE),
            _ => Err(format!("there is no such clock. {CLOCKS}")),
        }
    });
    let unit_ns = table.get("unit", |it| match it.as_str().map(word).as_deref() {
        Some("ns" | "nanoseconds") => Ok(1),
        Some("us" | "µs" | "μs" | "microseconds") => Ok(1_000),
        Some("ms" | "milliseconds") => Ok(1_000_000),
        Some("s" | "seconds") => Ok(1_000_000_000),
        _ => Err(format!("there is no such unit. {UNITS}")),
    });
    for (key, advice) in [("clock", CLOCKS), ("unit", UNITS)] {
        match (table.has("max_age"), table.has(key)) {
            (true, false) => table
                .refuse("max_age", format!("`max_age` needs the {key} of the timestamp. {advice}")),
            (false, true) => table.refuse(
                key,
                format!("`{key}` is that of a timestamp. Add `max_age`, or leave this out."),
            ),
            _ => {}
        }
    }
    let limit = table.duration("max_age").zip(clock.zip(unit_ns));
    limit.map(|(max_ns, (clock, unit_ns))| AgeLimit { max_ns, clock, unit_ns }).unwrap_or_default()
}
