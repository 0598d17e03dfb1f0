//! The text of a file, as editors save it.

use super::problem::Problem;

pub const SAVE_AGAIN: &str =
    "is neither UTF-8, nor UTF-16 with a byte-order mark. Save the file as UTF-8";

/// The text, and the first place at which it could not be decoded.
pub fn decode(bytes: &[u8]) -> (String, Option<Problem>) {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    // Without its mark, UTF-16 may be valid UTF-8, but it is full of zeros.
    let fault = text.find(|c| c == '\0' || (is_malformed && c == char::REPLACEMENT_CHARACTER));
    (text, fault.map(|at| Problem::new(at, format!("this line {SAVE_AGAIN}."))))
}
