//! The numbers in a name, any of which may be an id: decimal, with a sign or a fraction, hexadecimal, a
//! pointer, a UUID or a time. All members of a family must have them in the same places, so a word such as `face`,
//! which a hexadecimal id may spell, is a field too.

use super::Name;
use super::scan::Scan;
use super::shorten::SEPARATOR;
use crate::bound::{at_most, turns};
use crate::limits::{FIELDS, NAME_BYTES};

/// What stands for an id, in a row's name and in a configuration.
pub const ID: u8 = b'#';
/// No two fields touch.
const MOST_FIELDS: usize = NAME_BYTES.div_ceil(2);
// What a field has in it.
const DIGIT: u8 = 1;
const LETTER: u8 = 2;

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
    holds: u8,
}

impl Field<'_> {
    /// Whether it has no decimal digit, and so may well be a word.
    pub fn is_word(&self) -> bool {
        self.holds & DIGIT == 0
    }

    /// Whether it shows that its family counts in hexadecimal.
    pub fn is_hexadecimal(&self) -> bool {
        self.holds == DIGIT | LETTER
    }
}

/// A name, and where its fields are.
pub struct Fields<'a> {
    name: &'a [u8],
    /// Each one's start and end, and what it has in it.
    spans: [[u8; 3]; MOST_FIELDS],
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
        let (name, turns) = (name.get(..NAME_BYTES).unwrap_or(name), turns!(NAME_BYTES));
        let (mut fields, mut at) =
            (Self { name, spans: const { [[0; 3]; _] }, count: 0, is_cut: false }, 0);
        let (scan, contents) = (Scan::of(name), turns!(NAME_BYTES));
        while let Some(byte) = name.get(at) {
            turns.take();
            let may_begin = byte.is_ascii_digit()
                || ((byte.is_ascii_hexdigit() || *byte == b'-') && scan.begins_word(at));
            if let Some(end) = may_begin.then(|| scan.field_end(at)).flatten()
                && let Some(span) = fields.spans.get_mut(fields.count)
            {
                let sort = |it: &u8| {
                    u8::from(it.is_ascii_digit())
                        | if it.is_ascii_alphabetic() { LETTER } else { 0 }
                };
                let holds = contents
                    .of(name.get(at..end).unwrap_or_default())
                    .fold(0, |all, it| all | sort(it));
                (*span, fields.count) =
                    ([at as u8, end as u8, holds], fields.count.wrapping_add(1));
                at = end;
            }
            at = at.wrapping_add(1);
        }
        fields
    }

    #[inline(always)]
    pub fn chosen(&self, ids: Choice) -> impl Iterator<Item = Field<'a>> {
        let spans = self.spans.get(..self.count).unwrap_or_default().iter().enumerate();
        let all = at_most!(MOST_FIELDS, spans).map(|(index, &[at, end, holds])| Field {
            place: index.min(FIELDS - 1),
            at: at.into(),
            text: self.name.get(at.into()..end.into()).unwrap_or_default(),
            holds,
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

    /// The same, but none if that is among several fields that share the last bit: a pattern may mean any of them.
    ///
    /// @relation(DET-19, scope=function)
    pub fn sure_id(&self, ids: Choice) -> &'a [u8] {
        let shared = if self.count > FIELDS { 1 << (FIELDS - 1) } else { 0 };
        self.id(Choice(ids.0 & !shared))
    }

    /// With `#` for each of these fields.
    ///
    /// @relation(DATA-14, scope=function)
    pub fn folded(&self, ids: Choice) -> Name {
        self.replacing(ids, ID)
    }

    pub fn name(&self) -> &'a [u8] {
        self.name
    }

    /// Where these fields are in the name.
    #[inline(always)]
    pub fn places(&self, ids: Choice) -> impl Iterator<Item = core::ops::Range<usize>> {
        self.chosen(ids).map(|field| field.at..field.at.wrapping_add(field.text.len()))
    }

    /// Leaves out each field that `suffices` does not need, from the first on.
    ///
    /// @relation(DET-19, scope=function)
    #[inline(always)]
    pub fn needed(&self, suffices: impl Fn(Choice) -> bool) -> Choice {
        at_most!(FIELDS, 0..self.count.min(FIELDS)).fold(Choice::ALL, |ids, place| {
            Some(Choice(ids.0 & !(1 << (place % 16)))).filter(|it| suffices(*it)).unwrap_or(ids)
        })
    }

    /// What all names have in common that differ only in their fields.
    pub fn family(&self) -> Name {
        self.replacing(Choice::ALL, Self::MARK)
    }

    #[inline(never)]
    fn replacing(&self, ids: Choice, mark: u8) -> Name {
        let (mut name, mut from, turns) = (Name::EMPTY.cut_if(self.is_cut), 0, turns!(NAME_BYTES));
        for field in self.chosen(ids) {
            turns
                .of(self.name.get(from..field.at).unwrap_or_default())
                .for_each(|it| name.push(*it));
            name.push(mark);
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

/// The same for a configured name and for all that it matches, and never 0.
#[inline(never)]
pub(crate) fn outline(name: &[u8]) -> u32 {
    let is_fixed = |byte: &&u8| {
        !byte.is_ascii_hexdigit()
            && !matches!(byte, b'#' | b'.' | b'-' | b':' | b' ' | b'x' | b'X' | b'T')
    };
    let fixed = at_most!(NAME_BYTES, name).filter(is_fixed);
    fixed.fold(0_u32, |sum, byte| sum.rotate_left(5) ^ u32::from(*byte)) | 1
}

/// Whether a row's name, or a configuration's, has [`ID`] in it.
#[inline(never)]
pub(crate) fn has_id(text: &[u8]) -> bool {
    at_most!(NAME_BYTES, text).any(|byte| *byte == ID)
}
