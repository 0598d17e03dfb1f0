//! The text of a file, as editors save it.

use super::problem::Problem;

const SAVE_AGAIN: &str = "this line is not valid UTF-8 or UTF-16. Save the file as UTF-8.";

/// The text, and the first place at which it could not be decoded.
pub fn decode(bytes: &[u8]) -> (String, Option<Problem>) {
    let (text, is_whole) = match bytes {
        [0xFF, 0xFE, ..] | [1..=0x7F, 0, ..] => from_utf16(bytes, u16::from_le_bytes),
        [0xFE, 0xFF, ..] | [0, 1..=0x7F, ..] => from_utf16(bytes, u16::from_be_bytes),
        _ => (String::from_utf8_lossy(bytes).into_owned(), str::from_utf8(bytes).is_ok()),
    };
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let fault = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(text.len());
    (text, (!is_whole).then(|| Problem::new(fault, SAVE_AGAIN)))
}

fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> (String, bool) {
    let (pairs, rest) = bytes.as_chunks();
    let units: Vec<_> = pairs.iter().copied().map(unit).collect();
    (String::from_utf16_lossy(&units), rest.is_empty() && String::from_utf16(&units).is_ok())
}
