//! Numbers and pairs in bytes that need not be UTF-8.

pub fn number(text: &[u8]) -> Option<u64> {
    let text = Some(text.trim_ascii()).filter(|text| !text.is_empty())?;
    text.iter().try_fold(0_u64, |number, byte| {
        number.checked_mul(10)?.checked_add(char::from(*byte).to_digit(10)?.into())
    })
}

pub fn split_once(text: &[u8], separator: u8) -> Option<(&[u8], &[u8])> {
    let (before, rest) = text.split_at_checked(text.iter().position(|byte| *byte == separator)?)?;
    Some((before, rest.get(1..)?))
}
