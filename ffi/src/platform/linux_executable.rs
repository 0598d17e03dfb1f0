//! What the kernel tells a process about its executable. No file is opened for it.

use core::ffi::{c_char, c_ulong};
use core::ptr::{self, NonNull};
use core::slice;
use libc::Elf64_Phdr;
use rangekeeper_core::bound::{at_most, within};
use rangekeeper_core::limits::{HASHED_NAME_BYTES, NAME_BYTES};
use rangekeeper_core::model::{Name, is_same_name};

/// The program headers, and the notes of a segment, that are looked at. Executables have a dozen or so.
const MOST: usize = 256;

fn auxiliary<T>(entry: c_ulong) -> *const T {
    // SAFETY: it has no preconditions.
    ptr::with_exposed_provenance(unsafe { libc::getauxval(entry) } as usize)
}

/// The path that was executed.
///
/// @relation(FLOW-5, DATA-26, scope=function)
#[inline(never)]
pub fn path() -> Name {
    let path = auxiliary::<c_char>(libc::AT_EXECFN);
    if path.is_null() {
        return Name::EMPTY;
    }
    // SAFETY: the kernel put a C string there, on the first stack, which stays mapped.
    Name::new(unsafe {
        slice::from_raw_parts(
            path.cast(),
            within!(HASHED_NAME_BYTES, libc::strnlen(path, HASHED_NAME_BYTES)),
        )
    })
}

/// A word that differs from one execution to the next. The C library makes its stack guard from
/// these bytes, so both halves are added up and neither can be told from the sum.
pub(crate) fn random() -> u64 {
    let words = auxiliary::<[u64; 2]>(libc::AT_RANDOM);
    if words.is_null() {
        return 0;
    }
    // SAFETY: the kernel put 16 bytes there, on the first stack, which stays mapped.
    let [low, high] = unsafe { words.read_unaligned() };
    low.wrapping_add(high)
}

/// Each segment of one type, with its address in memory.
#[inline(always)]
fn segments(kind: u32) -> impl Iterator<Item = (usize, &'static Elf64_Phdr)> {
    let (first, count) = (auxiliary::<Elf64_Phdr>(libc::AT_PHDR), auxiliary::<()>(libc::AT_PHNUM));
    let all = NonNull::new(first.cast_mut()).map_or([].as_slice(), |first| {
        // SAFETY: the kernel mapped that many program headers there.
        unsafe { slice::from_raw_parts(first.as_ptr(), count.addr().min(MOST)) }
    });
    // A static executable has no PT_PHDR. Its headers are in the first page of the first segment.
    let stated = |kind| {
        at_most!(MOST, all)
            .find(|header| header.p_type == kind)
            .map(|header| header.p_vaddr as usize)
    };
    let bias = match stated(libc::PT_PHDR) {
        Some(address) => first.addr().wrapping_sub(address),
        None => (first.addr() & !0xFFF).wrapping_sub(stated(libc::PT_LOAD).unwrap_or(0)),
    };
    let wanted = at_most!(MOST, all).filter(move |header| header.p_type == kind);
    wanted.map(move |header| (bias.wrapping_add(header.p_vaddr as usize), header))
}

/// Whether `address` is in the executable, rather than in a shared library.
#[inline(never)]
pub fn contains(address: usize) -> bool {
    segments(libc::PT_LOAD)
        .any(|(start, header)| address.wrapping_sub(start) < header.p_memsz as usize)
}

/// The description of the executable's first note of this owner and type.
pub fn note(owner: &[u8], kind: u32) -> Option<&'static [u8]> {
    let mut mapped = segments(libc::PT_NOTE).filter(|(start, _)| contains(*start));
    mapped.find_map(|(start, header)| {
        let start = ptr::with_exposed_provenance(start);
        // SAFETY: a note segment need not be loaded; this one lies in a loaded segment.
        find_note(unsafe { slice::from_raw_parts(start, header.p_filesz as usize) }, owner, kind)
    })
}

/// The GNU build id in hexadecimal, or nothing.
///
/// @relation(FLOW-5, DATA-26, scope=function)
pub(crate) fn build_id() -> Name {
    const NT_GNU_BUILD_ID: u32 = 3;
    let mut text = Name::EMPTY;
    let id = note(b"GNU\0", NT_GNU_BUILD_ID).unwrap_or_default();
    let digit = |it: u8| it.wrapping_add(if it < 10 { b'0' } else { b'a' - 10 });
    for byte in at_most!(NAME_BYTES, id.iter().take(NAME_BYTES)) {
        text.push(digit(byte >> 4));
        text.push(digit(byte & 15));
    }
    text
}

/// As [`note`], in the bytes of one segment.
pub fn find_note<'a>(mut notes: &'a [u8], owner: &[u8], wanted: u32) -> Option<&'a [u8]> {
    for _ in at_most!(MOST, 0..MOST) {
        let mut word = || {
            let (word, rest) = notes.split_first_chunk()?;
            notes = rest;
            Some(u32::from_ne_bytes(*word) as usize)
        };
        let (name_size, body_size, kind) = (word()?, word()?, word()?);
        let (name, rest) = notes.split_at_checked(name_size.checked_next_multiple_of(4)?)?;
        if kind == wanted as usize && is_same_name(name, owner) {
            return rest.get(..body_size);
        }
        notes = rest.get(body_size.checked_next_multiple_of(4)?..)?;
    }
    None
}

#[cfg(test)]
#[path = "../../tests/unit/notes.rs"]
mod tests;
