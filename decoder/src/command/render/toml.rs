//! Writes pieces of a configuration.

use crate::report::Name;
use crate::text;
use rangekeeper_core::limits::NAME_BYTES;

/// The name, if a configuration can hold it.
pub fn text(name: &Name) -> Option<&str> {
    match name {
        Name::Known(bytes) if bytes.len() <= NAME_BYTES && !bytes.contains(&0) => {
            str::from_utf8(bytes).ok()
        }
        _ => None,
    }
}

/// The same for a `process`, which is never a pattern or a path.
pub fn process(name: &Name) -> Option<&str> {
    text(name).filter(|it| !it.is_empty() && !it.contains(['*', '?', '/']))
}

/// A TOML string that is also safe in a terminal.
pub fn quoted(name: &str) -> String {
    let escaped = name.chars().map(|c| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if text::is_active(c) => format!("\\u{:04X}", u32::from(c)),
        _ => c.into(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}
