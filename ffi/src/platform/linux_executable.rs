//! What the kernel tells a process about its executable. No file is opened for it.

use core::ffi::{CStr, c_char, c_ulong};
use core::ptr::{self, NonNull};
use core::slice;
use libc::Elf64_Phdr;
use rangekeeper_core::model::Name;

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
    Name::new(unsafe { CStr::from_ptr(path) }.to_bytes())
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
#[inline(never)]
fn segments(kind: u32) -> impl Iterator<Item = (usize, &'static Elf64_Phdr)> {
    let (first, count) = (auxiliary::<Elf64_Phdr>(libc::AT_PHDR), auxiliary::<()>(libc::AT_PHNUM));
    let all = NonNull::new(first.cast_mut()).map_or([].as_slice(), |first| {
        // SAFETY: the kernel mapped that many program headers there.
        unsafe { slice::from_raw_parts(first.as_ptr(), count.addr()) }
    });
    // A static executable has no PT_PHDR. Its headers are in the first page of the first segment.
    let stated = |kind| {
        all.iter().find(|header| header.p_type == kind).map(|header| header.p_vaddr as usize)
    };
    let bias = match stated(libc::PT_PHDR) {
        Some(address) => first.addr().wrapping_sub(address),
        None => (first.addr() & !0xFFF).wrapping_sub(stated(libc::PT_LOAD).unwrap_or(0)),
    };
    let wanted = all.iter().filter(move |header| header.p_type == kind);
    wanted.map(move |header| (bias.wrapping_add(header.p_vaddr as usize), header))
}

/// Whether `address` is in the executable, rather than in a shared library.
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
    for byte in note(b"GNU\0", NT_GNU_BUILD_ID).unwrap_or_default() {
        for digit in [byte >> 4, byte & 15] {
            text.append(&[digit.wrapping_add(if digit < 10 { b'0' } else { b'a' - 10 })]);
        }
    }
    text
}

/// As [`note`], in the bytes of one segment.
pub fn find_note<'a>(mut notes: &'a [u8], owner: &[u8], wanted: u32) -> Option<&'a [u8]> {
    // Each round takes a note's header, at least, off `notes`.
    loop {
        let mut word = || {
            let (word, rest) = notes.split_first_chunk()?;
            notes = rest;
            Some(u32::from_ne_bytes(*word) as usize)
        };
        let (name_size, body_size, kind) = (word()?, word()?, word()?);
        let (name, rest) = notes.split_at_checked(name_size.checked_next_multiple_of(4)?)?;
        if kind == wanted as usize && name == owner {
            return rest.get(..body_size);
        }
        notes = rest.get(body_size.checked_next_multiple_of(4)?..)?;
    }
}
