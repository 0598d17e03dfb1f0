//! Patterns over names: `*` stands for any text, and `?` for one character.

/// Whether the pattern covers all of `text`. It takes at most the product of their lengths in steps.
pub fn matches(mut pattern: &[u8], mut text: &[u8]) -> bool {
    // What followed the last star, and the text that it was last tried on.
    let mut retry = None;
    loop {
        (pattern, text) = match (pattern, text) {
            ([], []) => return true,
            ([b'*', rest @ ..], _) => *retry.insert((rest, text)),
            ([b'?', rest @ ..], [_, ..]) => (rest, after_character(text)),
            ([wanted, rest @ ..], [byte, more @ ..]) if wanted == byte => (rest, more),
            _ => match retry {
                Some((rest, tried @ [_, ..])) => *retry.insert((rest, after_character(tried))),
                _ => return false,
            },
        };
    }
}

fn after_character(text: &[u8]) -> &[u8] {
    let continuation = text.iter().skip(1).take(3).take_while(|byte| **byte & 0xC0 == 0x80).count();
    text.get(continuation.wrapping_add(1)..).unwrap_or_default()
}
