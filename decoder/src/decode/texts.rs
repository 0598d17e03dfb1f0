//! Puts a run's texts together from their slices.

use super::Malformed;
use rangekeeper_core::frame::records::Text as Slice;
use std::collections::BTreeMap;

#[derive(Clone)]
pub struct Text {
    pub bytes: Vec<u8>,
    /// Whether the original was longer.
    pub cut: bool,
}

/// Texts by space and id.
#[derive(Clone, Default)]
pub struct Texts {
    whole: BTreeMap<(u8, u16), Text>,
    partial: BTreeMap<(u8, u16), Partial>,
    /// How many have been kept.
    pub(super) slices: usize,
}

#[derive(Clone, Default)]
struct Partial {
    /// The text up to its first hole.
    bytes: Vec<u8>,
    /// By offset.
    later: BTreeMap<usize, Vec<u8>>,
}

impl Texts {
    pub(super) fn add(&mut self, slice: Slice, bytes: &[u8]) -> Result<(), Malformed> {
        let (key, total) = ((slice.space, slice.id), usize::from(slice.total));
        if usize::from(slice.offset) + bytes.len() > total {
            return Err(Malformed);
        }
        if self.whole.contains_key(&key) {
            return Ok(());
        }
        let partial = self.partial.entry(key).or_default();
        self.slices += usize::from(partial.add(slice.offset.into(), bytes));
        if partial.bytes.len() == total {
            let bytes = std::mem::take(&mut partial.bytes);
            self.partial.remove(&key);
            self.whole.insert(key, Text { bytes, cut: slice.cut });
        }
        Ok(())
    }

    pub fn get(&self, space: u8, id: u16) -> Option<&Text> {
        self.whole.get(&(space, id))
    }

    /// The texts of a space, by rising id.
    pub fn of(&self, space: u8) -> impl Iterator<Item = &Text> {
        self.whole.range((space, 0)..=(space, u16::MAX)).map(|(_, text)| text)
    }
}

impl Partial {
    /// Says whether the slice is new.
    fn add(&mut self, offset: usize, bytes: &[u8]) -> bool {
        let is_known = !self.bytes.is_empty() && offset + bytes.len() <= self.bytes.len();
        let is_new = !is_known && self.later.insert(offset, bytes.to_vec()).is_none();
        while let Some(next) = self.later.first_entry().filter(|it| *it.key() <= self.bytes.len()) {
            let (offset, bytes) = next.remove_entry();
            self.bytes.extend(bytes.iter().skip(self.bytes.len() - offset));
        }
        is_new
    }
}
