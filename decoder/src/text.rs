//! Turns the bytes of a name into text that can do nothing but be read.

use std::collections::HashMap;
use std::fmt::Write;
use std::hash::Hash;
use std::path::Path;

/// `bytes` as text, with `\xNN` for each byte that is not UTF-8.
pub fn from_bytes(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        for byte in chunk.invalid() {
            let _ = write!(text, "\\x{byte:02x}");
        }
    }
    text
}

/// Whether a terminal obeys this character: the controls, and those that break or reorder a line.
pub fn is_active(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}')
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` with its active characters spelled out.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            _ if !is_active(c) => shown.push(c),
            _ if c.is_ascii() => shown.extend((c as u8).escape_ascii().map(char::from)),
            _ => shown.extend(c.escape_unicode()),
        }
    }
    shown
}

/// A path, for a message.
pub fn path(path: &Path) -> String {
    printable(&from_bytes(path.as_os_str().as_encoded_bytes()))
}

/// `mark` changes the second and later of equal names by their number.
pub fn distinct<T: Clone + Eq + Hash>(
    names: impl Iterator<Item = T>,
    mark: impl Fn(T, u32) -> T,
) -> impl Iterator<Item = T> {
    let mut uses = HashMap::<_, u32>::new();
    names.map(move |name| {
        match *uses.entry(name.clone()).and_modify(|nth| *nth += 1).or_insert(1) {
            1 => name,
            nth => mark(name, nth),
        }
    })
}

/// The candidate whose text takes the fewest edits to become `wanted`, case aside.
pub fn nearest<T>(
    wanted: &str,
    candidates: impl Iterator<Item = T>,
    text: impl Fn(&T) -> &str,
) -> Option<T> {
    let wanted = wanted.to_lowercase();
    let scored = candidates.map(|candidate| {
        let text = text(&candidate).to_lowercase();
        let edits = strsim::normalized_damerau_levenshtein(&wanted, &text);
        ((edits, strsim::jaro_winkler(&wanted, &text)), candidate)
    });
    scored.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, best)| best)
}
