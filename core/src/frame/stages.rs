//! The bytes of a Stages record. An instance's end and id are written as differences from those before it.

use super::body::Body;
use super::records::SLICE_BYTES;

/// An instance's number wraps here, so that it takes two bytes together with one more bit.
pub const NUMBERS: u16 = 1 << 13;

/// One instance of a chain's stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Passage {
    pub row: u16,
    /// How many of its row were collected before it, modulo [`NUMBERS`]. A gap shows a loss.
    pub number: u16,
    pub has_id: bool,
    /// On the monotonic time line.
    pub end_ns: u64,
    pub duration_ns: u64,
    pub id: u64,
}

/// A record that is being filled.
pub struct Packed {
    bytes: [u8; SLICE_BYTES],
    length: usize,
    end_ns: u64,
    id: u64,
}

impl Packed {
    /// `monotonic_ns` is that of its frame's header.
    pub fn new(monotonic_ns: u64) -> Self {
        Self { bytes: [0; _], length: 0, end_ns: monotonic_ns, id: 0 }
    }

    /// `None` if there is no space.
    ///
    /// @relation(DATA-35, scope=function)
    pub fn push(&mut self, it: &Passage) -> Option<()> {
        let mut body = Body::new(self.bytes.get_mut(self.length..)?);
        body.put(&it.row)?.put(&(it.number << 1 | u16::from(it.has_id)))?;
        body.put(&it.end_ns.wrapping_sub(self.end_ns).cast_signed())?.put(&it.duration_ns)?;
        if it.has_id {
            body.put(&it.id.wrapping_sub(self.id).cast_signed())?;
            self.id = it.id;
        }
        (self.length, self.end_ns) = (self.length.wrapping_add(body.length), it.end_ns);
        Some(())
    }

    pub fn bytes(&self) -> &[u8] {
        self.bytes.get(..self.length).unwrap_or_default()
    }
}

/// It ends where the bytes stop making sense, which leaves a gap in the numbers.
pub fn unpack(mut end_ns: u64, mut bytes: &[u8]) -> impl Iterator<Item = Passage> {
    let mut id = 0_u64;
    core::iter::from_fn(move || {
        let ((row, mark, later_ns, duration_ns), rest): ((u16, u16, i64, u64), _) =
            postcard::take_from_bytes(bytes).ok()?;
        let (number, has_id) = ((mark >> 1) % NUMBERS, mark & 1 == 1);
        let (more, rest) = if has_id { postcard::take_from_bytes(rest).ok()? } else { (0, rest) };
        (end_ns, id, bytes) =
            (end_ns.wrapping_add_signed(later_ns), id.wrapping_add_signed(more), rest);
        Some(Passage { row, number, has_id, end_ns, duration_ns, id: if has_id { id } else { 0 } })
    })
}
