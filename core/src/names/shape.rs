//! The short way to the row of a name with a decimal id.
//!
//! Where a name's fields are depends only on which of its bytes are digits, apart from the `0` of `0x`. So another
//! name that has other digits in the id's places folds alike, unless it has a row of its own, a rule tells it
//! apart by those digits, or it has come before and may be a thing after all.

use super::{Names, Resolved};
use crate::bound::{at_most, only_for, way, within};
use crate::limits::{FAMILY_MEMBERS, NAME_BYTES};
use crate::model::fields::ID;
use crate::model::{Id, Rule, is_same_name};
use core::ops::Range;

/// Where names of one length have their id. From the lowest bits up: its place, its length less one, the place of
/// a fraction's point in it or 0, and `Resolved::folds_by`.
#[derive(Clone, Copy)]
pub(crate) struct Shape(pub u32);

const LONGEST_ID: usize = 32;

impl Shape {
    fn new(id: Range<usize>, point: usize, family: u16) -> Option<Self> {
        let rest = id.len().checked_sub(1).filter(|it| *it < LONGEST_ID)?;
        Some(Self((id.start | rest << 8 | point << 13) as u32 | u32::from(family) << 18))
    }

    #[inline(always)]
    pub fn at(self) -> usize {
        (self.0 & 0xFF) as usize
    }

    /// Reads the id, if the name is the folded one with such an id for its `#`. They begin alike.
    ///
    /// @relation(DATA-30, scope=function)
    #[inline(always)]
    fn read_id(self, name: &[u8], folded: &[u8], id: &mut Id) -> Option<()> {
        let (at, length, point) =
            (self.at(), ((self.0 >> 8 & 31) as usize).wrapping_add(1), self.0 >> 13 & 31);
        let ((head, tail), after) =
            (name.split_at_checked(at.wrapping_add(length))?, folded.get(at..)?.split_first()?.1);
        // What follows an id is mostly a bracket at most.
        let ends_alike = match (tail, after) {
            ([], []) => true,
            ([own], [its]) => own == its,
            _ => is_same_name(tail, after),
        };
        ends_alike.then_some(())?;
        match point {
            0 => id.read_digits(head, at).then_some(()),
            _ => fraction(head.get(at..)?, point as usize).map(|found| *id = found),
        }
    }
}

#[cold]
#[inline(never)]
fn fraction(text: &[u8], point: usize) -> Option<Id> {
    let fits =
        |(at, byte): (usize, &u8)| if at == point { *byte == b'.' } else { byte.is_ascii_digit() };
    at_most!(LONGEST_ID, text.iter().enumerate()).all(fits).then(|| Id::new(text))
}

impl Names {
    /// For a name that `add_row` has just resolved to the row with the `folded` name.
    ///
    /// @relation(DATA-14, DET-15, scope=function)
    #[cold]
    #[inline(never)]
    pub(crate) fn shape_of(
        &self,
        name: &[u8],
        folded: &[u8],
        resolved: &Resolved,
    ) -> Option<Shape> {
        let family = resolved.folds_by?;
        only_for::<{ way::NEW_NAME }>();
        let at = at_most!(NAME_BYTES, name.iter().zip(folded)).position(|(own, its)| own != its)?;
        let after = folded.get(at..)?.strip_prefix(&[ID])?;
        let rest = name.get(at..)?;
        let text =
            within!(NAME_BYTES, rest.strip_suffix(after)).filter(|it| it.len() <= LONGEST_ID)?;
        let point = at_most!(LONGEST_ID, text).position(|byte| *byte == b'.');
        let beside = [name.get(at.wrapping_sub(1)), after.first()];
        let is_apart = !beside[0].is_some_and(u8::is_ascii_digit)
            && !matches!(beside[1], Some(b'0'..=b'9' | b'x' | b'X'));
        (is_apart
            && point != Some(0)
            && fraction(text, point.unwrap_or(usize::MAX))? == resolved.named.id)
            .then_some(())?;
        let tells_apart = |rule: &Rule| {
            self.string(rule.name.into())
                .is_none_or(|it| may_spell_id(it.bytes(), beside, point.is_some()))
        };
        if self.rules.each(&self.rules.with_digits_like(name)).any(tells_apart) {
            return None;
        }
        Shape::new(at..at.wrapping_add(text.len()), point.unwrap_or(0), family)
    }

    /// Whether the name, which has this hash, folds as the one did that has given the shape. It then reads its id.
    /// Up to that, it is the `folded` one.
    ///
    /// @relation(DATA-14, scope=function)
    #[inline(always)]
    pub(crate) fn folds_alike(
        &self,
        (name, hash): (&[u8], u64),
        shape: Shape,
        folded: &[u8],
        id: &mut Id,
    ) -> bool {
        let family = (shape.0 >> 18) as u16;
        self.rows.lacks(hash) && {
            only_for::<{ way::NEW_NAME }>();
            shape.read_id(name, folded, id).is_some()
                && (family == 0 || self.rows.folds_as_new(family, hash, FAMILY_MEMBERS))
        }
    }
}

/// Whether some digits of a rule's name may stand for those of an id between these two bytes.
#[inline(never)]
fn may_spell_id(rule: &[u8], [before, after]: [Option<&u8>; 2], has_point: bool) -> bool {
    let fits = |own: Option<&u8>, wanted| {
        own == wanted || matches!(own, Some(b'*' | b'?' | &ID)) || (has_point && own == Some(&b'.'))
    };
    let mut is_in_id = false;
    at_most!(NAME_BYTES + 1, 0..rule.len().wrapping_add(1)).any(|at| {
        let (last, next) = (rule.get(at.wrapping_sub(1)), rule.get(at));
        match [last.is_some_and(u8::is_ascii_digit), next.is_some_and(u8::is_ascii_digit)] {
            [false, true] => is_in_id = fits(last, before),
            [true, false] => return is_in_id && fits(next, after),
            _ => {}
        }
        false
    })
}

#[cfg(test)]
#[path = "../../tests/unit/shape.rs"]
mod tests;
