//! What surrounds the records of a frame. It is the same in every format version.

use crate::bound::within;
use crate::model::checksum;
use crc::{CRC_32_ISO_HDLC, Crc, Table};

/// The first bytes of a frame.
pub const MAGIC: [u8; 4] = [0x89, b'R', b'K', b'F'];
/// The format version that this build writes.
pub const VERSION: u16 = 1;
/// Bytes before the records: magic, version and size.
pub const PREFIX_BYTES: usize = 8;
/// Bytes of the checksum that ends a frame.
pub const CHECKSUM_BYTES: usize = 4;
/// The smallest frame that any build may write.
pub const SMALLEST_FRAME: usize = 256;
/// The largest frame that any build may write.
pub const LARGEST_FRAME: usize = 4096;

/// A reader has gigabytes to get through, and so a larger table than [`checksum`].
static READERS_CRC: Crc<u32, Table<16>> = Crc::<u32, Table<16>>::new(&CRC_32_ISO_HDLC);

/// The version and size of the frame that `bytes` seem to begin. Only the checksum makes it sure.
pub fn prefix(bytes: &[u8]) -> Option<(u16, usize)> {
    let [magic @ .., v0, v1, s0, s1] = *bytes.first_chunk::<PREFIX_BYTES>()?;
    let size = usize::from(u16::from_le_bytes([s0, s1]));
    let plausible = magic == MAGIC && (SMALLEST_FRAME..=LARGEST_FRAME).contains(&size);
    plausible.then_some((u16::from_le_bytes([v0, v1]), size))
}

/// The records and padding of `frame`, if its checksum holds.
pub fn open(frame: &[u8]) -> Option<&[u8]> {
    let (covered, stated) = frame.split_last_chunk::<CHECKSUM_BYTES>()?;
    let contents = covered.get(PREFIX_BYTES..)?;
    (READERS_CRC.checksum(covered) == u32::from_le_bytes(*stated)).then_some(contents)
}

/// Writes the prefix and the checksum around the records and padding of `frame`.
///
/// @relation(DATA-22, scope=function)
pub(super) fn seal<const N: usize>(frame: &mut [u8; N]) {
    const { assert!(SMALLEST_FRAME <= N && N <= LARGEST_FRAME) };
    let ([m0, m1, m2, m3], [v0, v1], [s0, s1]) =
        (MAGIC, VERSION.to_le_bytes(), (N as u16).to_le_bytes());
    if let Some(prefix) = frame.first_chunk_mut() {
        *prefix = [m0, m1, m2, m3, v0, v1, s0, s1];
    }
    if let Some((covered, stated)) = frame.split_last_chunk_mut() {
        *stated = within!(N, checksum(covered)).to_le_bytes();
    }
}
