//! The limits of values. The target compares them as 64-bit floats.

use super::duration;
use toml::de::DeValue;

/// From here on, a float cannot tell an integer from the next.
const INEXACT: u128 = 1 << f64::MANTISSA_DIGITS;

/// The number, or else what is wrong and what to write.
pub fn read(key: &str, value: &DeValue<'_>) -> Result<f64, String> {
    let number = match value {
        DeValue::Integer(it) => {
            let integer = i128::from_str_radix(it.as_str(), it.radix()).ok();
            let advice = "Write a smaller one, or a float such as 1e16 if that is near enough.";
            let refusal =
                || format!("integers of 2^53 or more cannot be compared exactly. {advice}");
            integer.filter(|it| it.unsigned_abs() < INEXACT).ok_or_else(refusal)? as f64
        }
        DeValue::Float(it) => it.as_str().parse().unwrap_or(f64::NAN),
        DeValue::String(text) => return Err(on_text(key, text.trim())),
        _ => return Err(format!("`{key}` is a number. Write {key} = 100, for example.")),
    };
    if !number.is_finite() {
        return Err(format!("`{key}` must be finite. Leave it out for no limit on that side."));
    }
    // -0.0 is the same limit as 0.
    Ok(number + 0.0)
}

fn on_text(key: &str, text: &str) -> String {
    if text.parse().is_ok_and(f64::is_finite) {
        format!("`{key}` is a number. Write {key} = {text}, without quotes.")
    } else if duration::parse(text).is_ok() {
        format!(
            "a value has no unit. Write the number that the program passes; or, to limit a \
             duration to \"{text}\", use [[range]]."
        )
    } else {
        format!("`{key}` is a number. Write it without quotes or a unit, such as {key} = 1.5.")
    }
}
