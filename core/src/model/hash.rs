//! Hashes for the tables, and the checksum of frames and configurations.
//!
//! @relation(DATA-12, DATA-22, scope=file)

use crc::{CRC_32_ISO_HDLC, Crc, Table};

/// With the small table: a writer has 15 KiB to save.
static CRC: Crc<u32, Table<1>> = Crc::<u32, Table<1>>::new(&CRC_32_ISO_HDLC);

/// The CRC-32 of zlib and Ethernet.
pub fn checksum(bytes: &[u8]) -> u32 {
    CRC.checksum(bytes)
}

#[inline(never)]
pub(crate) fn hash_of(text: &[u8]) -> u64 {
    mix(text.iter().fold(1, |hash, byte| hash_step(hash, *byte)))
}

/// FNV-1a's.
#[inline(always)]
pub(super) fn hash_step(hash: u64, byte: u8) -> u64 {
    (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3)
}

/// Spreads each bit of `word` over the result: both halves of a product with 2⁶⁴ / φ.
#[inline(always)]
pub fn mix(word: u64) -> u64 {
    const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;
    let product = u128::from(word ^ GOLDEN.rotate_left(32)).wrapping_mul(GOLDEN.into());
    product as u64 ^ (product >> 64) as u64
}
