//! Units, and figures as people read them.

use crate::decode::When;
use crate::report::Number;
use jiff::Timestamp;
use rangekeeper_core::model::Value;

/// Stands for a figure that is not known.
pub const ABSENT: &str = "-";

const MICROSECOND: u64 = 1000;
pub const MILLISECOND: u64 = 1000 * MICROSECOND;
pub const SECOND: u64 = 1000 * MILLISECOND;
const MINUTE: u64 = 60 * SECOND;
const DAY: u64 = 24 * 60 * MINUTE;

/// Each unit's nanoseconds, and its spellings, of which the first is printed. The two mus are the
/// micro sign and the Greek letter.
pub const TIME: [(u64, &[&str]); 6] = [
    (1, &["ns", "nsec", "nanosecond", "nanoseconds"]),
    (MICROSECOND, &["\u{b5}s", "\u{3bc}s", "us", "usec", "microsecond", "microseconds"]),
    (MILLISECOND, &["ms", "msec", "millisecond", "milliseconds"]),
    (SECOND, &["s", "sec", "second", "seconds"]),
    (MINUTE, &["min", "minute", "minutes"]),
    (60 * MINUTE, &["h", "hour", "hours"]),
];

const PREFIXES: [&str; 6] = ["k", "M", "G", "T", "P", "E"];

/// The nanoseconds in the unit that is spelled so, in lower case.
pub fn unit_ns(spelling: &str) -> Option<u64> {
    TIME.iter().find(|(_, names)| names.contains(&spelling)).map(|(unit_ns, _)| *unit_ns)
}

/// Three significant digits, in the unit that suits them.
pub fn duration(nanos: f64) -> String {
    let rounds_up_at = |unit_ns| if unit_ns == MINUTE { 99.95 } else { 999.5 };
    let suitable = TIME.into_iter().find(|&(unit, _)| nanos / (unit as f64) < rounds_up_at(unit));
    let (unit_ns, names) = suitable.unwrap_or((DAY, &["d"]));
    format!("{} {}", three_digits(nanos / unit_ns as f64, unit_ns == 1), names[0])
}

fn three_digits(figure: f64, is_whole: bool) -> String {
    let decimals = usize::from(figure < 9.995) + usize::from(figure < 99.95);
    format!("{figure:.0$}", if is_whole { 0 } else { decimals })
}

pub fn nanos(nanos: u64) -> String {
    duration(nanos as f64)
}

pub fn signed(nanos: i64) -> String {
    format!("{}{}", if nanos < 0 { "-" } else { "" }, duration(nanos.unsigned_abs() as f64))
}

/// Three significant digits, with a decimal prefix before `unit`.
pub fn prefixed(value: f64, unit: &str) -> String {
    let (mut figure, mut prefix) = (value, "");
    for larger in PREFIXES {
        if figure >= 999.5 {
            (figure, prefix) = (figure / 1e3, larger);
        }
    }
    format!("{} {prefix}{unit}", three_digits(figure, prefix.is_empty()))
}

/// To three decimals at most.
pub fn frequency(hertz: u64) -> String {
    let power = (hertz.max(1).ilog(1000) as usize).min(3);
    let prefix = PREFIXES[..power].last().unwrap_or(&"");
    format!("{} {prefix}Hz", (hertz as f64 / 1e3_f64.powi(power as i32) * 1000.0).round() / 1000.0)
}

/// With a comma between thousands.
pub fn count(value: u64) -> String {
    match value / 1000 {
        0 => value.to_string(),
        thousands => format!("{},{:03}", count(thousands), value % 1000),
    }
}

/// "1 window", "2 windows".
pub fn counted(value: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(value), if value == 1 { "" } else { "s" })
}

/// A part of a whole, rounded down so that only the whole reads 100%.
pub fn share(part: u64, whole: u64) -> String {
    match u128::from(part) * 1000 / u128::from(whole.max(1)) {
        0 if part == 0 => "0%".into(),
        0 => "<0.1%".into(),
        permille => format!("{}.{}%", permille / 10, permille % 10),
    }
}

/// Integers exactly, and floats to six significant digits.
pub fn number(Number(value): Number) -> String {
    match value {
        Value::Unsigned(value) => count(value),
        Value::Signed(value) if value < 0 => format!("-{}", count(value.unsigned_abs())),
        Value::Signed(value) => count(value.unsigned_abs()),
        Value::Float(value) if value.is_finite() => float(value),
        Value::Float(_) | Value::None => ABSENT.into(),
    }
}

/// With every digit, so that a value just past its limit does not read as that limit.
pub fn exact(value: f64) -> String {
    match value.abs() {
        0.0 | 1e-4..1e16 => grouped(value < 0.0, value.abs()),
        _ => format!("{value:e}"),
    }
}

/// The same for a payload or a sample.
pub fn exact_number(Number(value): Number) -> String {
    if let Value::Float(value) = value { exact(value) } else { number(Number(value)) }
}

fn grouped(is_negative: bool, size: f64) -> String {
    let digits = size.to_string();
    let fraction = digits.find('.').map_or("", |point| &digits[point..]);
    format!("{}{}{fraction}", if is_negative { "-" } else { "" }, count(size as u64))
}

fn float(value: f64) -> String {
    let rounded = format!("{value:.5e}").parse().unwrap_or(value).abs();
    let sign = if value < 0.0 { "-" } else { "" };
    if rounded != 0.0 && !(1e-4..1e15).contains(&rounded) {
        return format!("{sign}{rounded:e}");
    }
    if rounded >= 1e5 {
        return format!("{sign}{}", count(value.abs().round() as u64));
    }
    grouped(value < 0.0, rounded)
}

/// A wall time, to the second.
pub fn date(wall_ns: u64) -> String {
    formatted_date(wall_ns, "%Y-%m-%d %H:%M:%S UTC")
}

/// A time base has an epoch of its own, so its times are never dates.
pub fn time_base(nanos: u64) -> String {
    let millis = nanos / 1_000_000;
    format!("{}.{:03} s on the application's time base", millis / 1000, millis % 1000)
}

/// To the millisecond.
pub fn moment(when: When) -> Option<String> {
    let date = when.wall_ns.map(|wall_ns| formatted_date(wall_ns, "%Y-%m-%d %H:%M:%S%.3f UTC"));
    date.or(when.time_base_ns.map(time_base))
}

fn formatted_date(wall_ns: u64, format: &str) -> String {
    let time = Timestamp::from_nanosecond(wall_ns.into()).unwrap_or(Timestamp::MAX);
    time.strftime(format).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_duration_that_rounds_up_takes_the_next_unit() {
        let cases = [
            (0.0, "0 ns"),
            (999.0, "999 ns"),
            (999.6, "1.00 µs"),
            (9_996.0, "10.0 µs"),
            (99_960.0, "100 µs"),
            (999_600.0, "1.00 ms"),
            (12_340_000.0, "12.3 ms"),
            (90e9, "90.0 s"),
            (1800e9, "30.0 min"),
            (7200e9, "2.00 h"),
            (u64::MAX as f64, "213504 d"),
        ];
        for (nanos, expected) in cases {
            assert_eq!(duration(nanos), expected);
        }
    }

    #[test]
    fn numbers_keep_their_sign_and_six_digits() {
        let cases = [
            (Value::Unsigned(u64::MAX), "18,446,744,073,709,551,615"),
            (Value::Signed(-1005), "-1,005"),
            (Value::Float(-0.25), "-0.25"),
            (Value::Float(1234.56789), "1,234.57"),
            (Value::Float(1234567.8), "1,234,568"),
            (Value::Float(2.5e-9), "2.5e-9"),
            (Value::Float(f64::NAN), "-"),
        ];
        for (value, expected) in cases {
            assert_eq!(number(Number(value)), expected);
        }
    }

    #[test]
    fn a_share_is_never_rounded_to_all_or_nothing() {
        assert_eq!(share(999_999, 1_000_000), "99.9%");
        assert_eq!(share(1, 1_000_000), "<0.1%");
        assert_eq!(share(0, 5), "0%");
    }
}
