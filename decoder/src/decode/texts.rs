//! Puts a run's texts together from their slices.

use super::Malformed;
use rangekeeper_core::frame::records::Text as Slice;
use std::collections::BTreeMap;

pub struct Text {
    pub bytes: Vec<u8>,
    /// Whether the original was longer.
    pub cut: bool,
}

/// Texts by space and id.
#[derive(Default)]
pub struct Texts {
    whole: BTreeMap<(u8, u16), Text>,
    /// The slices, by offset, of the texts that still lack some.
    partial: BTreeMap<(u8, u16), BTreeMap<u16, Vec<u8>>>,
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
        let slices = self.partial.entry(key).or_default();
        slices.insert(slice.offset, bytes.to_vec());
        let bytes = join(slices);
        if bytes.len() == total {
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

/// The text up to its first hole.
fn join(slices: &BTreeMap<u16, Vec<u8>>) -> Vec<u8> {
    let mut text = Vec::new();
    for (&offset, bytes) in slices {
        let Some(overlap) = text.len().checked_sub(offset.into()) else { break };
        text.extend_from_slice(bytes.get(overlap..).unwrap_or_default());
    }
    text
}
