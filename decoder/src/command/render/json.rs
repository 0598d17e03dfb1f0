//! JSON that is safe to show in a terminal.

use crate::text;
use serde::Serialize;
use std::fmt::Write;

pub fn pretty(value: &impl Serialize) -> serde_json::Result<String> {
    Ok(finish(&serde_json::to_string_pretty(value)?))
}

/// Ends the line, and escapes the active characters that JSON allows bare in a string.
pub fn finish(json: &str) -> String {
    let mut safe = String::with_capacity(json.len() + 1);
    for c in json.chars() {
        if c != '\n' && text::is_active(c) {
            let _ = write!(safe, "\\u{:04x}", u32::from(c));
        } else {
            safe.push(c);
        }
    }
    safe + "\n"
}
