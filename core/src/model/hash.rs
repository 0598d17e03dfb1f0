//! Hashes for the tables, and the checksum of frames and configurations.

use crate::bound::{at_most, within};
use crate::limits::NAME_BYTES;
use crc::{CRC_32_ISO_HDLC, Crc, Table};

/// With the small table: a writer has 15 KiB to save.
static CRC: Crc<u32, Table<1>> = Crc::<u32, Table<1>>::new(&CRC_32_ISO_HDLC);

/// The CRC-32 of zlib and Ethernet.
///
/// @relation(DATA-22, DET-12, scope=function)
pub fn checksum(bytes: &[u8]) -> u32 {
    CRC.checksum(bytes)
}

/// The caller declares how many bytes there are.
#[inline(always)]
pub(crate) fn hash_of<'a>(text: impl Iterator<Item = &'a u8>) -> u64 {
    mix(text.fold(1, |hash, byte| hash_step(hash, *byte)))
}

/// Its last eight bytes, or all of a shorter one.
#[inline(always)]
fn last_word(text: &[u8]) -> u64 {
    let shorter = || at_most!(7, text).fold(0, |word, byte| word << 8 | u64::from(*byte));
    text.last_chunk().map_or_else(shorter, |last| u64::from_le_bytes(*last))
}

/// The hash by which a table finds a name. Its last word may overlap the others. `see` gets the hash of its length
/// and each number of its whole words, from none on.
///
/// @relation(DATA-12, scope=function)
#[inline(always)]
pub(crate) fn hash_of_name(text: &[u8], is_cut: bool, seed: u32, mut see: impl FnMut(u64)) -> u64 {
    let mut hash = folded(u64::from(seed) | (text.len() as u64) << 32 | u64::from(is_cut) << 40);
    see(hash);
    // A mark in each turn would be a tenth of it.
    debug_assert!(text.len() <= NAME_BYTES + 1);
    within!(
        (NAME_BYTES + 1) / 8,
        for word in text.as_chunks().0 {
            hash = folded(hash ^ u64::from_le_bytes(*word));
            see(hash);
        }
    );
    folded(hash ^ last_word(text))
}

/// FNV-1a's.
#[inline(always)]
fn hash_step(hash: u64, byte: u8) -> u64 {
    (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3)
}

/// Spreads each bit of `word` over the result: both halves of a product with 2⁶⁴ / φ.
#[inline(always)]
pub fn mix(word: u64) -> u64 {
    folded(word ^ GOLDEN.rotate_left(32))
}

/// Two bits of a word, which stand for the hash in a set that may take one thing for another.
#[inline(always)]
pub(crate) fn two_bits(hash: u64) -> u32 {
    1 << (hash >> 59) | 1 << (hash >> 54 & 31)
}

const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;

#[inline(always)]
fn folded(word: u64) -> u64 {
    let product = u128::from(word).wrapping_mul(GOLDEN.into());
    product as u64 ^ (product >> 64) as u64
}
