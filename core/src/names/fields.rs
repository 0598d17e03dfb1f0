//! The numbers in a name, any of which may be an id: decimal, with a fraction, hexadecimal, a pointer
//! or a UUID. All members of a family must have them in the same places, so a word such as `face`,
//! which a hexadecimal id may spell, is a field too.
//!
//! @relation(DATA-14, scope=file)

use super::text::Name;
use crate::limits::{FIELDS, IS_MICROCONTROLLER};
use core::ops::Range;

/// What stands for an id, in a row's name and in a configuration.
pub const ID: u8 = b'#';
/// A group of hexadecimal digits this long takes the groups that follow it with hyphens, as in a UUID.
const FIRST_GROUP_DIGITS: usize = 6;
/// A word of hexadecimal letters alone is taken for a configuration's `#` from this length on.
const LEAST_LETTERS: usize = 4;
/// A pattern's `#` is tried for each of a name's last fields, up to this many, and then for all.
const TRIED_FIELDS: usize = 4;

/// Some of a name's fields, by a bit for each. The last bit stands for all further fields too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Choice(pub u16);

impl Choice {
    pub const ALL: Self = Self(u16::MAX);

    pub fn has(self, field: &Field) -> bool {
        self.0 >> (field.place % 16) & 1 == 1
    }
}

pub struct Field<'a> {
    /// Its bit in a [`Choice`].
    pub place: usize,
    pub at: usize,
    pub text: &'a [u8],
}

impl Field<'_> {
    /// Whether it has no decimal digit, and so may well be a word.
    pub fn is_word(&self) -> bool {
        !has_digit(self.text)
    }

    /// Whether it shows that its family counts in hexadecimal.
    pub fn is_hexadecimal(&self) -> bool {
        !self.is_word() && self.text.iter().any(u8::is_ascii_alphabetic)
    }
}

#[inline(never)]
pub fn has_digit(text: &[u8]) -> bool {
    // A fold and not `any`, so that it looks at many bytes at a time.
    text.iter().fold(false, |found, byte| found | byte.is_ascii_digit())
}

pub struct Fields<'a> {
    name: &'a [u8],
    at: usize,
    count: usize,
}

pub fn fields(name: &[u8]) -> Fields<'_> {
    Fields { name, at: 0, count: 0 }
}

impl<'a> Iterator for Fields<'a> {
    type Item = Field<'a>;

    #[inline(never)]
    fn next(&mut self) -> Option<Field<'a>> {
        loop {
            let at = self.at;
            self.at = at.wrapping_add(1);
            let byte = self.name.get(at)?;
            if (byte.is_ascii_digit() || (byte.is_ascii_hexdigit() && begins_word(self.name, at)))
                && let Some(end) = field_end(self.name, at)
            {
                let place = self.count.min(FIELDS - 1);
                (self.at, self.count) = (end, self.count.wrapping_add(1));
                return Some(Field { place, at, text: self.name.get(at..end)? });
            }
        }
    }
}

fn is(name: &[u8], at: usize, class: fn(&u8) -> bool) -> bool {
    name.get(at).is_some_and(class)
}

fn begins_word(name: &[u8], at: usize) -> bool {
    !is(name, at.wrapping_sub(1), u8::is_ascii_alphanumeric)
}

#[inline(always)]
fn end_of(name: &[u8], at: usize, class: impl Fn(&u8) -> bool) -> usize {
    at.wrapping_add(name.iter().skip(at).take_while(|byte| class(byte)).count())
}

/// The end of the decimal digits at `at`, if there are any.
#[inline(never)]
fn digits_end(name: &[u8], at: usize) -> Option<usize> {
    Some(end_of(name, at, u8::is_ascii_digit)).filter(|end| *end != at)
}

/// The end of the hexadecimal digits at `at`, if they are all the rest of their word.
#[inline(never)]
fn group_end(name: &[u8], at: usize) -> Option<usize> {
    let end = end_of(name, at, u8::is_ascii_hexdigit);
    (end != at && !is(name, end, u8::is_ascii_alphanumeric)).then_some(end)
}

/// The end of the field that begins at `at`, if one does. Inside a word, only decimal digits and
/// pointers are fields.
fn field_end(name: &[u8], at: usize) -> Option<usize> {
    // Its names are too short for the other forms, and its flash too small.
    if IS_MICROCONTROLLER {
        return digits_end(name, at);
    }
    let starts = |at: usize, text: &[u8]| name.get(at..).is_some_and(|it| it.starts_with(text));
    if (starts(at, b"0x") || starts(at, b"0X"))
        && let Some(end) = group_end(name, at.wrapping_add(2))
    {
        return Some(end);
    }
    let Some(mut end) = begins_word(name, at).then(|| group_end(name, at)).flatten() else {
        return digits_end(name, at);
    };
    // The parts of a version or an address are fields of their own.
    let is_point = |at: usize| {
        starts(at, b".")
            && is(name, at.wrapping_sub(1), u8::is_ascii_digit)
            && is(name, at.wrapping_add(1), u8::is_ascii_digit)
    };
    if is_point(end) && !is_point(at.wrapping_sub(1)) && digits_end(name, at) == Some(end) {
        return digits_end(name, end.wrapping_add(1)).filter(|it| !is_point(*it)).or(Some(end));
    }
    let has_groups = end.wrapping_sub(at) >= FIRST_GROUP_DIGITS;
    while has_groups
        && starts(end, b"-")
        && let Some(next) = group_end(name, end.wrapping_add(1))
        && next.wrapping_sub(end) > 2
    {
        end = next;
    }
    Some(end)
}

impl Name {
    /// What stands for any field in a family's name.
    pub const FIELD: u8 = 1;

    /// With `#` for each of these fields.
    #[inline(never)]
    pub fn folded(&self, ids: Choice) -> Self {
        self.replacing(ids, ID)
    }

    /// The folded names that a pattern with `#` is held against, each with its id.
    pub fn foldings(&self) -> impl Iterator<Item = (Self, &[u8])> {
        let count = fields(self.bytes()).count().min(FIELDS);
        let singles = (0..count).rev().take(TRIED_FIELDS).map(|place| Choice(1 << (place % 16)));
        singles.chain([Choice::ALL]).filter_map(|ids| {
            let first = fields(self.bytes()).find(|field| ids.has(field))?;
            Some((self.folded(ids), first.text))
        })
    }

    /// What all names have in common that differ only in their fields.
    pub fn family(&self) -> Self {
        self.replacing(Choice::ALL, Self::FIELD)
    }

    #[inline(never)]
    fn replacing(&self, chosen: Choice, mark: u8) -> Self {
        let (bytes, mut name, mut from) = (self.bytes(), Self::EMPTY, 0);
        for field in fields(bytes).filter(|field| chosen.has(field)) {
            name.append(bytes.get(from..field.at).unwrap_or_default());
            name.append(&[mark]);
            from = field.at.wrapping_add(field.text.len());
        }
        name.append(bytes.get(from..).unwrap_or_default());
        name.cut_if(self.is_cut())
    }
}

/// The same for a configured name and for all that it matches, and never 0.
#[inline(never)]
pub(super) fn outline(name: &[u8]) -> u32 {
    let is_fixed = |byte: &&u8| !byte.is_ascii_hexdigit() && !b"#.-xX".contains(byte);
    name.iter().filter(is_fixed).fold(0_u32, |sum, byte| sum.rotate_left(5) ^ u32::from(*byte)) | 1
}

/// Whether `name` is `template` with an id, or a `#`, for each `#`. Gives the place of the first id.
#[inline(never)]
pub fn match_ids(template: &[u8], name: &[u8]) -> Option<Range<usize>> {
    let (mut at, mut first) = (0_usize, 0..0);
    for (index, wanted) in template.iter().enumerate() {
        if name.get(at) == Some(wanted) {
            at = at.wrapping_add(1);
            continue;
        }
        let next = template.get(index.wrapping_add(1));
        let fits = |end: &usize| {
            let id = name.get(at..*end).unwrap_or_default();
            (name.get(*end) == next || next == Some(&ID))
                && (id.len() >= LEAST_LETTERS || has_digit(id))
        };
        let longest = (*wanted == ID).then(|| field_end(name, at))?.filter(fits);
        let end = longest
            .or_else(|| group_end(name, at).filter(fits))
            .or_else(|| digits_end(name, at))?;
        if first.is_empty() {
            first = at..end;
        }
        at = end;
    }
    (at == name.len()).then_some(first)
}
