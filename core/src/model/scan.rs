//! Where a field ends that begins at some place in a name. One pass over the name makes each answer take a fixed time.

use crate::bound::at_most;
use crate::limits::{IS_MICROCONTROLLER, NAME_BYTES};

/// A group of hexadecimal digits this long takes the groups that follow it with hyphens, as in a UUID.
const FIRST_GROUP_DIGITS: usize = 6;

pub(super) struct Scan<'a> {
    name: &'a [u8],
    /// For each place, and for the name's end.
    runs: [Runs; NAME_BYTES + 1],
}

/// Where these end, or the place itself if there are none.
#[derive(Clone, Copy)]
struct Runs {
    digits: u8,
    hexadecimal: u8,
    /// Hyphens, each with a group such as a UUID has.
    groups: u8,
}

impl<'a> Scan<'a> {
    /// The name has no more than `NAME_BYTES`.
    ///
    /// @relation(DATA-14, scope=function)
    #[inline(always)]
    pub fn of(name: &'a [u8]) -> Self {
        let none = |at: usize| Runs { digits: at as u8, hexadecimal: at as u8, groups: at as u8 };
        let (mut scan, mut later) = (
            Self { name, runs: const { [Runs { digits: 0, hexadecimal: 0, groups: 0 }; _] } },
            none(name.len()),
        );
        scan.keep(name.len(), later);
        for (at, byte) in at_most!(NAME_BYTES, name.iter().enumerate().rev()) {
            let is_group = |end: &usize| matches!(end.wrapping_sub(at).wrapping_sub(1), 2..=8 | 12);
            let group =
                (*byte == b'-' && !IS_MICROCONTROLLER).then(|| scan.group_end(at.wrapping_add(1)));
            later = Runs {
                digits: if byte.is_ascii_digit() { later.digits } else { at as u8 },
                hexadecimal: if byte.is_ascii_hexdigit() { later.hexadecimal } else { at as u8 },
                groups: group.flatten().filter(is_group).map_or(at, |end| scan.groups_end(end))
                    as u8,
            };
            scan.keep(at, later);
        }
        scan
    }

    #[inline(always)]
    fn keep(&mut self, at: usize, runs: Runs) {
        if let Some(place) = self.runs.get_mut(at) {
            *place = runs;
        }
    }

    #[inline(always)]
    fn is(&self, at: usize, class: impl FnOnce(&u8) -> bool) -> bool {
        self.name.get(at).is_some_and(class)
    }

    #[inline(always)]
    fn has(&self, at: usize, byte: u8) -> bool {
        self.name.get(at) == Some(&byte)
    }

    pub fn begins_word(&self, at: usize) -> bool {
        !self.is(at.wrapping_sub(1), u8::is_ascii_alphanumeric)
    }

    /// The end of the decimal digits at `at`, if there are any.
    pub fn digits_end(&self, at: usize) -> Option<usize> {
        Some(self.runs.get(at)?.digits.into()).filter(|end| *end > at)
    }

    /// The end of the hexadecimal digits at `at`, if they are all the rest of their word.
    #[inline(never)]
    pub fn group_end(&self, at: usize) -> Option<usize> {
        let end = self.runs.get(at)?.hexadecimal.into();
        (end > at && !self.is(end, u8::is_ascii_alphanumeric)).then_some(end)
    }

    fn groups_end(&self, at: usize) -> usize {
        self.runs.get(at).map_or(at, |it| it.groups.into())
    }

    /// The place after exactly so many digits and this separator.
    #[inline(never)]
    fn after_part(&self, at: usize, digits: usize, separator: u8) -> Option<usize> {
        let end = self.digits_end(at).filter(|end| end.wrapping_sub(at) == digits)?;
        self.has(end, separator).then_some(end.wrapping_add(1))
    }

    /// Of a date with a time, as in `2030-01-31T12:00:00` or with a space; or of `12:00:00.0`. A fraction may follow, or go on.
    fn time_end(&self, at: usize) -> Option<usize> {
        let day = self.after_part(at, 4, b'-').and_then(|month| self.after_part(month, 2, b'-'));
        let hour = match day {
            Some(day) => self.after_part(day, 2, b'T').or_else(|| self.after_part(day, 2, b' '))?,
            None => at,
        };
        let second = self.after_part(self.after_part(hour, 2, b':')?, 2, b':')?;
        let (last, digits) =
            if day.is_some() { (second, 2) } else { (self.after_part(second, 2, b'.')?, 1) };
        let end = last.wrapping_add(digits);
        (end <= self.digits_end(last)?).then_some(end)
    }

    /// Whether there is a point between two digits.
    #[inline(never)]
    fn is_point(&self, at: usize) -> bool {
        self.has(at, b'.')
            && self.is(at.wrapping_sub(1), u8::is_ascii_digit)
            && self.is(at.wrapping_add(1), u8::is_ascii_digit)
    }

    /// The end of the field that begins at `at`, if one does. Inside a word, only decimal digits and
    /// pointers are fields.
    ///
    /// @relation(DATA-14, scope=function)
    #[inline(never)]
    pub fn field_end(&self, at: usize) -> Option<usize> {
        // Its names are too short for the other forms, and its flash too small.
        if IS_MICROCONTROLLER {
            return self.digits_end(at);
        }
        let before = self.name.get(at.wrapping_sub(1));
        let is_signed = self.has(at, b'-')
            && self.is(at.wrapping_add(1), u8::is_ascii_digit)
            && before.is_none_or(|it| matches!(it, b' ' | b'=' | b':' | b',' | b'(' | b'['));
        let at = at.wrapping_add(is_signed.into());
        let digits = self.digits_end(at);
        if self.has(at, b'0')
            && self.is(at.wrapping_add(1), |it| matches!(it, b'x' | b'X'))
            && let Some(end) = self.group_end(at.wrapping_add(2))
        {
            return Some(end);
        }
        let Some(end) = self.begins_word(at).then(|| self.group_end(at)).flatten() else {
            return digits;
        };
        if let Some(end) =
            self.is(end, |it| matches!(it, b'-' | b':')).then(|| self.time_end(at)).flatten()
        {
            return self.digits_end(end.wrapping_add(self.is_point(end).into())).or(Some(end));
        }
        // The parts of a version or an address are fields of their own.
        if self.is_point(end) && !self.has(at.wrapping_sub(1), b'.') && digits == Some(end) {
            return self
                .digits_end(end.wrapping_add(1))
                .filter(|it| !self.is_point(*it))
                .or(Some(end));
        }
        Some(if end.wrapping_sub(at) >= FIRST_GROUP_DIGITS { self.groups_end(end) } else { end })
    }
}
