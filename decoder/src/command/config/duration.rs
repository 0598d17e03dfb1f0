//! Durations and percentages as people write them. The arithmetic is exact.

use crate::command::units::{self, SECOND, TIME};

/// `digits / scale`, where the scale is a power of ten.
struct Decimal {
    digits: u128,
    scale: u128,
}

/// Nanoseconds, or else what is wrong and what to write.
pub fn parse(text: &str) -> Result<u64, String> {
    let (number, figure, unit) = split(text)?;
    let lower = unit.to_lowercase();
    let Some(unit_ns) = units::unit_ns(&lower) else {
        return Err(match lower.as_str() {
            "" => without_unit(figure),
            "m" => format!("\"m\" could be two units. Write \"{figure} ms\" or \"{figure} min\"."),
            "hz" if number.digits != 0 => {
                let period = number.scale.saturating_mul(SECOND.into()) / number.digits;
                let period = spell(period.try_into().unwrap_or(u64::MAX));
                format!("\"{text}\" is a rate. Write its period, \"{period}\".")
            }
            _ => format!("\"{unit}\" is no unit of time. Write ns, us, ms, s, min or h."),
        });
    };
    let scaled = number.digits.checked_mul(unit_ns.into()).ok_or_else(|| too_long(text))?;
    if scaled % number.scale != 0 {
        return Err(format!("\"{text}\" is finer than a nanosecond. Leave out its last digits."));
    }
    u64::try_from(scaled / number.scale).map_err(|_| too_long(text))
}

/// A duration, or a percentage of `whole_ns`, rounded down.
pub fn parse_share(text: &str, whole_ns: u64) -> Result<u64, String> {
    match split(text)? {
        (Decimal { digits, scale }, _, "%") => digits
            .checked_mul(whole_ns.into())
            .and_then(|product| u64::try_from(product / scale / 100).ok())
            .ok_or_else(|| too_long(text)),
        (_, figure, "") => {
            Err(format!("{figure} has no unit. Write \"{figure}%\" or \"{figure} ms\"."))
        }
        _ => parse(text),
    }
}

/// With every digit, so that it parses to the same.
pub fn spell(nanos: u64) -> String {
    let (unit_ns, names) = TIME[..4].iter().rfind(|(unit, _)| nanos >= *unit).unwrap_or(&TIME[0]);
    let digits = format!("{}.{:02$}", nanos / unit_ns, nanos % unit_ns, unit_ns.ilog10() as usize);
    format!("{} {}", digits.trim_end_matches('0').trim_end_matches('.'), names[0])
}

fn without_unit(figure: &str) -> String {
    format!("{figure} has no unit. Write \"{figure} ms\", or ns, us, s, min or h.")
}

fn too_long(text: &str) -> String {
    format!("\"{text}\" is too great, or has too many digits. Check it and its unit.")
}

/// The number, its text, and the unit.
fn split(text: &str) -> Result<(Decimal, &str, &str), String> {
    let text = text.trim();
    let end = text.rfind(|c: char| c.is_ascii_digit()).map_or(0, |last| last + 1);
    let (figure, unit) = (&text[..end], text[end..].trim_start());
    if figure.contains(',') {
        return Err(format!(
            "the comma in \"{text}\" could mean two things. Write a point for a fraction, and \
             nothing between thousands."
        ));
    }
    let bare = figure.replace('_', "");
    let (whole, fraction) = bare.split_once('.').unwrap_or((&bare, ""));
    if bare.is_empty() || !whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit()) {
        return Err(format!(
            "\"{text}\" is not a duration. Write one plain, positive number and one unit, such as \
             \"1.5 ms\"."
        ));
    }
    let fraction = fraction.trim_end_matches('0');
    let digits = format!("0{whole}{fraction}").parse().ok();
    let scale = u32::try_from(fraction.len()).ok().and_then(|places| 10_u128.checked_pow(places));
    let (digits, scale) = digits.zip(scale).ok_or_else(|| too_long(text))?;
    Ok((Decimal { digits, scale }, figure, unit))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimals_are_exact_where_floats_are_not() {
        assert_eq!(parse("4.35 ms"), Ok(4_350_000));
        assert_eq!(parse("9007199.254740993 s"), Ok(9_007_199_254_740_993));
        assert_eq!(parse("18446744073.709551615 s"), Ok(u64::MAX));
        assert!(parse("18446744073.709551616 s").is_err());
        assert_eq!(parse_share("0.1 %", 33_333_333), Ok(33_333));
    }

    #[test]
    fn a_spelled_duration_has_every_digit() {
        let cases =
            [(0, "0 ns"), (100, "100 ns"), (33_333_000, "33.333 ms"), (60 * SECOND, "60 s")];
        for (nanos, text) in cases {
            assert_eq!((spell(nanos).as_str(), parse(text)), (text, Ok(nanos)));
        }
    }
}
