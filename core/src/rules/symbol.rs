//! The identifiers in a kernel's symbol, each of which a rule may name.

/// A mangled name has each identifier after its length. Other numbers in it, such as a template's,
/// can look the same, so every number is tried.
pub fn identifiers(symbol: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mangled = symbol.strip_prefix(b"_Z").unwrap_or_default();
    let mut next = 0;
    (0..mangled.len()).filter_map(move |at| {
        let (length, rest) = leading_number(mangled.get(at..).filter(|_| at >= next)?)?;
        let identifier = rest.get(..length).filter(|identifier| !identifier.is_empty())?;
        // nvcc names an anonymous namespace after some other symbol of its file.
        if identifier.starts_with(b"_GLOBAL__N_") {
            next = mangled.len().wrapping_sub(rest.len()).wrapping_add(length);
        }
        Some(identifier)
    })
}

/// The decimal number that `text` begins with, or 0, and the rest.
pub fn leading_number(text: &[u8]) -> Option<(usize, &[u8])> {
    let (digits, rest) =
        text.split_at_checked(text.iter().take_while(|it| it.is_ascii_digit()).count())?;
    let number = digits.iter().try_fold(0_usize, |number, digit| {
        number.checked_mul(10)?.checked_add(usize::from(digit & 15))
    })?;
    Some((number, rest))
}
