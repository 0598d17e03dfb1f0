//! Puts the library's statics back as they were at load, so that an input never sees an earlier one.
//!
//! They are found in this program's symbol table. The library therefore needs no code for it, and a new
//! static cannot be forgotten.

use object::{Object, ObjectSection, ObjectSymbol, ReadCache, SectionKind};
use std::fs::File;
use std::ops::Range;
use std::os::fd::{AsRawFd, FromRawFd};

const CRATES: [&str; 3] = ["rangekeeper_core", "rangekeeper_ffi", "rangekeeper_strict"];

pub struct Statics {
    /// Addresses whose first contents are in `saved`, one after the other.
    copied: Vec<Range<usize>>,
    saved: File,
    /// Whole pages of zeros. There are too many to write, so the kernel drops them instead.
    dropped: Vec<Range<usize>>,
}

impl Statics {
    /// The library must not have been called yet.
    pub fn save() -> Self {
        // SAFETY: the name is a C string, and nothing else owns the new descriptor.
        let (saved, page) = unsafe {
            let saved =
                File::from_raw_fd(libc::memfd_create(c"statics".as_ptr(), libc::MFD_CLOEXEC));
            (saved, libc::sysconf(libc::_SC_PAGESIZE) as usize)
        };
        let mut statics = Self { copied: Vec::new(), saved, dropped: Vec::new() };
        for (place, is_zeros) in find() {
            // The first page of zeros may be shared with the file's data, but not a whole one.
            let pages = place.start.next_multiple_of(page)..place.end / page * page;
            if is_zeros && !pages.is_empty() {
                statics.copied.extend([place.start..pages.start, pages.end..place.end]);
                statics.dropped.push(pages);
            } else {
                statics.copied.push(place);
            }
        }
        // SAFETY: it only reads the statics.
        unsafe { statics.copy(libc::SYS_pwrite64) };
        statics
    }

    /// # Safety
    /// No thread is in the library, or has a lane.
    pub unsafe fn restore(&self) {
        // SAFETY: nobody refers to the statics, and they get values that they have had.
        unsafe {
            self.copy(libc::SYS_pread64);
            for pages in &self.dropped {
                assert_eq!(libc::madvise(pages.start as _, pages.len(), libc::MADV_DONTNEED), 0);
            }
        }
    }

    /// By bare system calls, because under AddressSanitizer a symbol includes its guard zone.
    unsafe fn copy(&self, call: libc::c_long) {
        let (file, mut offset) = (self.saved.as_raw_fd(), 0_usize);
        for place in &self.copied {
            // SAFETY: the place is a static's, and the caller answers for changing it.
            let copied = unsafe { libc::syscall(call, file, place.start, place.len(), offset) };
            assert_eq!(copied as usize, place.len());
            offset += place.len();
        }
    }
}

/// Each writable static of the library, and whether it begins as zeros.
fn find() -> Vec<(Range<usize>, bool)> {
    // Only the symbols are read: the whole program is more than the fuzzer lets one allocation be.
    let file = ReadCache::new(File::open("/proc/self/exe").expect("this program cannot be read"));
    let program = object::File::parse(&file).expect("this program is not ELF");
    let statics = program.symbols().filter_map(|symbol| {
        let name = symbol.name().ok().filter(|it| it.starts_with("_ZN") || it.starts_with("_R"))?;
        let section = program.section_by_index(symbol.section_index()?).ok()?;
        let is_writable = matches!(section.name(), Ok(".data" | ".bss"));
        let is_ours = is_writable && CRATES.iter().any(|ours| name.contains(ours));
        let is_zeros = section.kind() == SectionKind::UninitializedData;
        is_ours.then_some((name, symbol.address() as usize, symbol.size() as usize, is_zeros))
    });
    let statics: Vec<_> = statics.collect();
    let recorder = statics.iter().find(|(name, ..)| name.contains("5state8RECORDER"));
    let linked_at = recorder.expect("this program is stripped").1;
    let shift = (&raw const rangekeeper_ffi::state::RECORDER).addr() - linked_at;
    let loaded = |(_, at, size, is_zeros)| (at + shift..at + shift + size, is_zeros);
    statics.into_iter().map(loaded).collect()
}
