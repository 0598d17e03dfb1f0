//! Whether a C string is a row's name. With vector instructions, one pass compares it and finds its end.

use rangekeeper_core::limits::NAME_BYTES;

core::cfg_select! {
    target_arch = "arm" => { pub(crate) use by_bytes as is_same_text; }
    _ => { pub(crate) use by_blocks as is_same_text; }
}

/// # Safety
/// `text` is a C string, and `name` has no zero in it.
///
/// @relation(MEM-6, scope=function)
#[cfg(any(test, target_arch = "arm"))]
pub(crate) unsafe fn by_bytes(text: *const u8, name: &[u8]) -> bool {
    // SAFETY: this could pass the end; every byte before has matched, and none of those is zero.
    let byte = |at: usize| unsafe { *text.add(at) };
    rangekeeper_core::at_most!(NAME_BYTES, name.iter().enumerate())
        .all(|(at, own)| byte(at) == *own)
        && byte(name.len()) == 0
}

/// It reads only aligned blocks of 16 bytes that hold some of the text or its zero. Such a block lies in one page, and
/// in one granule of tagged memory. Its other bytes are masked before any branch, so a memory checker stays quiet.
///
/// # Safety
/// `text` is a C string, and `name` is a `Spelling`'s.
///
/// @relation(MEM-6, scope=function)
#[cfg(not(target_arch = "arm"))]
#[inline(always)]
pub(crate) unsafe fn by_blocks(text: *const u8, name: &[u8]) -> bool {
    use super::processor::{BITS_PER_BYTE, Differences, differences};
    const BLOCK: usize = 16;
    const _: () = assert!(rangekeeper_core::memory::MARGIN >= BLOCK - 1);
    let bits = |bytes: usize| (bytes as u32).wrapping_mul(BITS_PER_BYTE);
    let text = text.expose_provenance();
    let (mut block, to_name) =
        (text & !(BLOCK - 1), name.as_ptr().expose_provenance().wrapping_sub(text));
    // Where the zero belongs, from the block's beginning.
    let mut zero = name.len().wrapping_add(text % BLOCK);
    // SAFETY: the block has the text's first byte, and the name has its margins.
    let first: Differences =
        unsafe { differences(block, to_name) }.wrapping_shr(bits(text % BLOCK));
    // Each shift to the left leaves the bytes up to the zero.
    if zero < BLOCK {
        return first.wrapping_shl(bits(!name.len())) == 0;
    } else if first != 0 {
        return false;
    }
    rangekeeper_core::within!(
        NAME_BYTES.div_ceil(BLOCK),
        loop {
            (block, zero) = (block.wrapping_add(BLOCK), zero.wrapping_sub(BLOCK));
            // SAFETY: the text could have ended; all its bytes so far have matched, and none of those is zero.
            let found = unsafe { differences(block, to_name) };
            if zero < BLOCK {
                break found.wrapping_shl(bits(!zero)) == 0;
            } else if found != 0 {
                break false;
            }
        }
    )
}

#[cfg(all(test, unix))]
#[allow(clippy::indexing_slicing, reason = "a test may panic")]
mod tests {
    use rangekeeper_core::limits::NAME_BYTES;

    use super::*;

    /// The texts lie at both edges of a page between two that cannot be read.
    #[test]
    fn blocks_and_bytes_agree_at_every_alignment_length_and_place_of_a_difference() {
        // SAFETY: the mapping is new, and every text lies within its readable part.
        let page = unsafe {
            let size = libc::sysconf(libc::_SC_PAGESIZE) as usize;
            let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
            let first = libc::mmap(core::ptr::null_mut(), 3 * size, libc::PROT_NONE, flags, -1, 0)
                .byte_add(size);
            assert_eq!(libc::mprotect(first, size, libc::PROT_READ | libc::PROT_WRITE), 0);
            core::slice::from_raw_parts_mut(first.cast::<u8>(), size)
        };
        // Every pair of short lengths, and each longer name beside texts that end a byte or a block off.
        let short = (0..50 * 50).map(|it| (it % 50, it / 50));
        let long =
            (50..=NAME_BYTES).flat_map(|it| [0, 15, 16, 17, 32].map(|by| (it, it + by - 16)));
        let cases = short.chain(long).flat_map(|lengths| (0..32).map(move |skew| (lengths, skew)));
        for ((length, own_length), skew) in cases {
            let mut stored = [b'n'; NAME_BYTES + 33];
            stored[16 + length] = 0;
            let at = if skew < 16 { skew } else { page.len() - own_length - 1 - skew % 16 };
            let places = (0..own_length).rev().step_by(if length < 50 { 1 } else { 47 });
            for wrong in places.filter(|_| own_length == length).map(Some).chain([None]) {
                page[at..at + own_length].fill(b'n');
                page[at + own_length] = 0;
                wrong.inspect(|wrong| page[at + wrong] = 0xEE);
                let (text, name) = (page[at..].as_ptr(), &stored[16..16 + length]);
                // SAFETY: both end in a zero, and the name has its margins.
                let found = unsafe { [by_blocks(text, name), by_bytes(text, name)] };
                assert_eq!(
                    found,
                    [own_length == length && wrong.is_none(); 2],
                    "{length} {own_length} {skew}"
                );
            }
        }
    }
}
