//! The executable and the shared libraries that are loaded. Looking at them leaves `dlerror` alone.

use core::ffi::{CStr, c_int, c_void};
use core::{ptr, slice};
use libc::{Elf64_Phdr, dl_phdr_info};

/// As in ffi/link/note.h.
pub const OWNER: &[u8] = b"Rangekeeper\0";
pub const RUNTIME: u32 = 2;
const STRICT_RUNTIME: u32 = 4;

pub struct Module<'a>(&'a dl_phdr_info);

/// The first answer, in the order of loading. No module is unloaded while `ask` runs, which must
/// not call the loader.
pub fn find<R>(mut ask: impl FnMut(&Module<'_>) -> Option<R>) -> Option<R> {
    type Visit<'a> = &'a mut dyn FnMut(&Module<'_>) -> bool;
    unsafe extern "C" fn step(module: *mut dl_phdr_info, _: usize, visit: *mut c_void) -> c_int {
        // SAFETY: the loader describes a module, and hands back the pointer from below.
        unsafe { (*visit.cast::<Visit<'_>>())(&Module(&*module)).into() }
    }
    let mut answer = None;
    let mut visit: Visit<'_> = &mut |module| {
        answer = ask(module);
        answer.is_some()
    };
    // SAFETY: `visit` outlives the call.
    unsafe { libc::dl_iterate_phdr(Some(step), (&raw mut visit).cast()) };
    answer
}

/// Whether the module that holds this address has either of our runtimes.
pub fn is_in_a_runtime(address: usize) -> bool {
    let has_one =
        |module: &Module<'_>| module.note(RUNTIME).or(module.note(STRICT_RUNTIME)).is_some();
    find(|module| module.contains(address).then(|| has_one(module))) == Some(true)
}

pub fn file_name(path: &[u8]) -> &[u8] {
    path.rsplit(|byte| *byte == b'/').next().unwrap_or(path)
}

impl Module<'_> {
    /// Empty for the executable.
    pub fn path(&self) -> &CStr {
        // SAFETY: the loader gives a C string, which lasts as long as the module.
        unsafe { self.0.dlpi_name.as_ref().map_or(c"", |name| CStr::from_ptr(name)) }
    }

    /// Each segment of one type, with its address in memory.
    fn segments(&self, kind: u32) -> impl Iterator<Item = (usize, &Elf64_Phdr)> {
        // SAFETY: the loader gives that many program headers.
        let all = unsafe { slice::from_raw_parts(self.0.dlpi_phdr, self.0.dlpi_phnum.into()) };
        let wanted = all.iter().filter(move |header| header.p_type == kind);
        wanted.map(|header| (self.0.dlpi_addr.wrapping_add(header.p_vaddr) as usize, header))
    }

    pub fn thread_local_bytes(&self) -> usize {
        let storage = self.segments(libc::PT_TLS).next();
        storage.map_or(0, |(_, header)| header.p_memsz.saturating_add(header.p_align) as usize)
    }

    /// One that it contains.
    pub fn address(&self) -> Option<usize> {
        self.segments(libc::PT_LOAD).next().map(|(start, _)| start)
    }

    pub fn contains(&self, address: usize) -> bool {
        self.segments(libc::PT_LOAD)
            .any(|(start, header)| address.wrapping_sub(start) < header.p_memsz as usize)
    }

    /// The description of its note of ours that has this type.
    pub fn note(&self, kind: u32) -> Option<&[u8]> {
        let mut mapped = self.segments(libc::PT_NOTE).filter(|(start, _)| self.contains(*start));
        mapped.find_map(|(start, header)| {
            let start = ptr::with_exposed_provenance(start);
            // SAFETY: a note segment need not be loaded; this one lies in a loaded segment.
            let notes = unsafe { slice::from_raw_parts(start, header.p_filesz as usize) };
            rangekeeper_ffi::platform::executable::find_note(notes, OWNER, kind)
        })
    }
}
