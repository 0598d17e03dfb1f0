//! The id that an instance had in its name, as the program wrote it.

use crate::{decode, text};
use rangekeeper_core::model::{Id, Instance, id_form};

/// Until the target had recognised the id, it was part of the row's name.
pub fn instance_id(run: &decode::Run, row: u16, instance: &Instance) -> Option<String> {
    let folded = || run.folds().get(row).map(|fold| text::from_bytes(&fold.id));
    id_text(&instance.detail.id).or_else(folded).filter(|id| !id.is_empty())
}

pub fn id_text(&Id([form, ref words @ ..]): &Id) -> Option<String> {
    let has = |flag| form & flag != 0;
    let separators = [0, 1, 2, 3].map(|nth| form >> (id_form::FIRST_SEPARATOR + 5 * nth) & 31);
    let digits = words.iter().flat_map(|word| (0..8).map(move |nth| word >> (4 * nth) & 15));
    let mut text = String::new();
    for (before, digit) in (0..form & id_form::DIGITS).zip(digits) {
        if before != 0 && separators.contains(&before) {
            text.push(if has(id_form::HAS_POINT) { '.' } else { '-' });
        }
        text.extend(char::from_digit(digit, 16));
    }
    if has(id_form::IS_UPPER_CASE) {
        text.make_ascii_uppercase();
    }
    if has(id_form::IS_TIME) {
        let whole = text.find('.').unwrap_or(text.len());
        for (digits, separator) in (2..whole.saturating_sub(1)).step_by(2).zip("::T--".chars()) {
            text.insert(whole - digits, separator);
        }
    }
    let sign = if has(id_form::IS_NEGATIVE) { "-" } else { "" };
    let prefix = if has(id_form::HAS_PREFIX) { "0x" } else { "" };
    let rest = if has(id_form::IS_CUT) { "…" } else { "" };
    (!text.is_empty()).then(|| format!("{sign}{prefix}{text}{rest}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_reads_as_it_was_written() {
        let uuid = "123e4567-e89b-12d3-a456-426614174000";
        for text in [
            "0",
            "007",
            "1700000033333333",
            "1798595890.677537",
            "0x7f3a00c0",
            "6B8B4567-23C6",
            uuid,
            "-40",
            "-0.25",
            "2026-12-30T05:22:01",
            "2026-12-30T05:22:01.123456789",
            "05:22:01.250",
        ] {
            assert_eq!(id_text(&Id::new(text.as_bytes())).as_deref(), Some(text));
        }
        assert_eq!(id_text(&Id::NONE), None);
    }

    #[test]
    fn an_id_with_too_many_digits_or_groups_says_that_it_is_cut() {
        let text = |text: &str| id_text(&Id::new(text.as_bytes())).unwrap();
        assert_eq!(text(&"a1".repeat(20)), "a1".repeat(16) + "…");
        assert_eq!(text("abcdef-01-02-03-04-05"), "abcdef-01-02-03-04…");
    }
}
