//! The numbers in a name, any of which may be an id: decimal, with a sign or a fraction, hexadecimal, a
//! pointer, a UUID or a time. All members of a family must have them in the same places, so a word such as `face`,
//! which a hexadecimal id may spell, is a field too.

use super::shorten::SEPARATOR;
use super::{Name, has_digit};
use crate::limits::{FIELDS, IS_MICROCONTROLLER, NAME_BYTES, rolled};
use core::ops::Range;

/// What stands for an id, in a row's name and in a configuration.
pub const ID: u8 = b'#';
/// A group of hexadecimal digits this long takes the groups that follow it with hyphens, as in a UUID.
const FIRST_GROUP_DIGITS: usize = 6;
/// Times, with `0` for each digit. A fraction may follow, or go on.
const TIMES: [&[u8]; 3] = [b"0000-00-00T00:00:00", b"0000-00-00 00:00:00", b"00:00:00.0"];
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

/// A name, and where its fields are.
pub struct Fields<'a> {
    name: &'a [u8],
    /// Each one's start and end. No two touch.
    spans: [[u8; 2]; NAME_BYTES.div_ceil(2)],
    count: usize,
    is_cut: bool,
}

impl<'a> Fields<'a> {
    /// What stands for any field in a family's name.
    pub const MARK: u8 = 1;

    /// It looks at no more than a name has space for.
    ///
    /// @relation(DATA-14, scope=function)
    #[inline(never)]
    pub fn of(name: &'a [u8]) -> Self {
        let name = name.get(..NAME_BYTES).unwrap_or(name);
        let (mut fields, mut at) = (Self { name, spans: [[0; 2]; _], count: 0, is_cut: false }, 0);
        while let Some(byte) = name.get(at) {
            let may_begin = byte.is_ascii_digit()
                || ((byte.is_ascii_hexdigit() || *byte == b'-') && begins_word(name, at));
            if let Some(end) = may_begin.then(|| field_end(name, at)).flatten()
                && let Some(span) = fields.spans.get_mut(fields.count)
            {
                (*span, fields.count) = ([at as u8, end as u8], fields.count.wrapping_add(1));
                at = end;
            }
            at = at.wrapping_add(1);
        }
        fields
    }

    pub fn chosen(&self, ids: Choice) -> impl Iterator<Item = Field<'a>> {
        let spans = self.spans.get(..self.count).unwrap_or_default().iter().enumerate();
        let all = spans.map(|(index, span)| {
            let [at, end] = span.map(usize::from);
            Field {
                place: index.min(FIELDS - 1),
                at,
                text: self.name.get(at..end).unwrap_or_default(),
            }
        });
        all.filter(move |field| ids.has(field))
    }

    /// What tells the instance from others: the first of these fields, unless that is a shortened name's hash.
    #[inline(never)]
    pub fn id(&self, ids: Choice) -> &'a [u8] {
        let is_separator = |at: usize| self.name.get(at) == Some(&SEPARATOR);
        let is_hash = |it: &Field<'_>| {
            is_separator(it.at.wrapping_sub(1)) && is_separator(it.at.wrapping_add(it.text.len()))
        };
        self.chosen(ids).find(|field| !is_hash(field)).map_or(&[], |field| field.text)
    }

    /// With `#` for each of these fields.
    ///
    /// @relation(DATA-14, scope=function)
    pub fn folded(&self, ids: Choice) -> Name {
        self.replacing(ids, ID)
    }

    /// The folded names that a pattern with `#` is held against, each with its id.
    pub fn foldings(&self) -> impl Iterator<Item = (Name, &'a [u8])> {
        let places = (0..self.count.min(FIELDS)).rev().take(TRIED_FIELDS);
        let choices = places.map(|place| Choice(1 << (place % 16))).chain([Choice::ALL]);
        choices.filter(|_| self.count != 0).map(|ids| (self.folded(ids), self.id(ids)))
    }

    /// What all names have in common that differ only in their fields.
    pub fn family(&self) -> Name {
        self.replacing(Choice::ALL, Self::MARK)
    }

    #[inline(never)]
    fn replacing(&self, ids: Choice, mark: u8) -> Name {
        let (mut name, mut from) = (Name::EMPTY.cut_if(self.is_cut), 0);
        for field in self.chosen(ids) {
            name.append(self.name.get(from..field.at).unwrap_or_default());
            name.append(&[mark]);
            from = field.at.wrapping_add(field.text.len());
        }
        name.append(self.name.get(from..).unwrap_or_default());
        name
    }
}

impl Name {
    pub fn fields(&self) -> Fields<'_> {
        Fields { is_cut: self.is_cut(), ..Fields::of(self.bytes()) }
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
    at.wrapping_add(
        name.get(at..).unwrap_or_default().iter().take_while(|byte| class(byte)).count(),
    )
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

#[inline(never)]
fn time_end(name: &[u8], at: usize) -> Option<usize> {
    let fits =
        |(byte, wanted): (&u8, &u8)| byte == wanted || (*wanted == b'0' && byte.is_ascii_digit());
    TIMES.iter().take(rolled(TIMES.len())).find_map(|shape| {
        let end = at.wrapping_add(shape.len());
        name.get(at..end)?.iter().zip(*shape).all(fits).then_some(end)
    })
}

/// The end of the field that begins at `at`, if one does. Inside a word, only decimal digits and
/// pointers are fields.
///
/// @relation(DATA-14, scope=function)
#[inline(never)]
fn field_end(name: &[u8], at: usize) -> Option<usize> {
    // Its names are too short for the other forms, and its flash too small.
    if IS_MICROCONTROLLER {
        return digits_end(name, at);
    }
    let starts = |at: usize, text: &[u8]| name.get(at..).is_some_and(|it| it.starts_with(text));
    let is_signed = starts(at, b"-")
        && is(name, at.wrapping_add(1), u8::is_ascii_digit)
        && name
            .get(at.wrapping_sub(1))
            .is_none_or(|it| matches!(it, b' ' | b'=' | b':' | b',' | b'(' | b'['));
    let at = at.wrapping_add(is_signed.into());
    // Most are decimal, and end plainly.
    let may_go_on = |byte: &u8| byte.is_ascii_alphabetic() || matches!(byte, b'.' | b'-' | b':');
    if let Some(end) = digits_end(name, at).filter(|end| !is(name, *end, may_go_on)) {
        return Some(end);
    }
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
    if let Some(end) =
        (starts(end, b"-") || starts(end, b":")).then(|| time_end(name, at)).flatten()
    {
        return digits_end(name, end.wrapping_add(is_point(end).into())).or(Some(end));
    }
    if is_point(end) && !starts(at.wrapping_sub(1), b".") && digits_end(name, at) == Some(end) {
        return digits_end(name, end.wrapping_add(1)).filter(|it| !is_point(*it)).or(Some(end));
    }
    let has_groups = end.wrapping_sub(at) >= FIRST_GROUP_DIGITS;
    while has_groups
        && starts(end, b"-")
        && let Some(next) = group_end(name, end.wrapping_add(1))
        && matches!(next.wrapping_sub(end).wrapping_sub(1), 2..=8 | 12)
    {
        end = next;
    }
    Some(end)
}

/// The same for a configured name and for all that it matches, and never 0.
#[inline(never)]
pub(crate) fn outline(name: &[u8]) -> u32 {
    let is_fixed = |byte: &&u8| !byte.is_ascii_hexdigit() && !b"#.-: xXT".contains(byte);
    name.iter().filter(is_fixed).fold(0_u32, |sum, byte| sum.rotate_left(5) ^ u32::from(*byte)) | 1
}

/// Whether `name` is `template` with an id, or a `#`, for each `#`. Gives the place of the first id.
///
/// @relation(DET-19, scope=function)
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
            // The last letter of "framed" is no id, and four such are.
            (name.get(*end) == next || next == Some(&ID))
                && (begins_word(name, at) || id.len() >= 4 || has_digit(id))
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

/// Whether a row's name, or a configuration's, has [`ID`] in it.
#[inline(never)]
pub(crate) fn has_id(text: &[u8]) -> bool {
    text.contains(&ID)
}
