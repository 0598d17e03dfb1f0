//! Holds a name against configured names with `#`.

use super::Name;
use super::fields::ID;
use super::scan::Scan;
use crate::bound::at_most;
use crate::limits::NAME_BYTES;

/// A name, and for each of its places where an id there may end.
pub struct Ids<'a> {
    name: &'a [u8],
    /// As a field, as hexadecimal digits and as decimal ones, in the order in which they are tried. 0 is none.
    ends: [[u8; 3]; NAME_BYTES],
}

/// How a name fits a configured one.
pub struct Fit<'a> {
    /// What stands for the first `#`, unless each stands for itself.
    pub first: &'a [u8],
    /// How many `#` there are.
    pub ids: usize,
}

impl<'a> Ids<'a> {
    /// @relation(DET-19, scope=function)
    #[inline(never)]
    pub fn of(name: &'a Name) -> Self {
        let name = name.bytes();
        let (scan, mut ends) = (Scan::of(name), const { [[0; 3]; _] });
        for (at, place) in at_most!(NAME_BYTES, ends.iter_mut().take(name.len()).enumerate()) {
            // The last letter of "framed" is no id, and four such are.
            let is_id = |end: &usize| {
                let id = name.get(at..*end).unwrap_or_default();
                scan.begins_word(at) || id.len() >= 4 || at_most!(3, id).any(u8::is_ascii_digit)
            };
            let short = |end: Option<usize>| end.unwrap_or(0) as u8;
            let (field, group) =
                (scan.field_end(at).filter(is_id), scan.group_end(at).filter(is_id));
            *place = [short(field), short(group), short(scan.digits_end(at))];
        }
        Self { name, ends }
    }

    /// Whether the name is `template` with an id, or a `#`, for each `#`.
    ///
    /// @relation(DET-19, scope=function)
    #[inline(never)]
    pub fn fit(&self, template: &[u8]) -> Option<Fit<'a>> {
        let (mut at, mut first, mut ids) = (0_usize, 0..0, 0_usize);
        // Each turn but the last takes some of the name.
        for (index, wanted) in at_most!(NAME_BYTES + 1, template.iter().enumerate()) {
            ids = ids.wrapping_add((*wanted == ID).into());
            if self.name.get(at) == Some(wanted) {
                at = at.wrapping_add(1);
                continue;
            }
            let (&[field, group, digits], next) =
                (self.ends.get(at).filter(|_| *wanted == ID)?, template.get(index.wrapping_add(1)));
            let fits = |end: u8| {
                end != 0 && (self.name.get(usize::from(end)) == next || next == Some(&ID))
            };
            let end = if fits(field) {
                field
            } else if fits(group) {
                group
            } else {
                digits
            };
            let end = Some(usize::from(end)).filter(|end| *end != 0)?;
            if first.end == 0 {
                first = at..end;
            }
            at = end;
        }
        Some(Fit { first: self.name.get(first)?, ids }).filter(|_| at == self.name.len())
    }
}
