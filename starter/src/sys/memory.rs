//! Anonymous mappings.

use core::ffi::c_int;
use core::ptr::{self, NonNull};
use rangekeeper_ffi::platform;

/// Zeros, at the beginning of a page. They are unmapped when this is dropped.
pub struct Mapping(NonNull<u8>, usize);

impl Mapping {
    pub fn new(bytes: usize) -> Result<Self, c_int> {
        let mapping = Self::with_access(libc::PROT_READ | libc::PROT_WRITE, bytes)?;
        // A huge page would make two megabytes resident for the first few bytes that are used.
        // SAFETY: it changes no contents.
        unsafe { libc::madvise(mapping.0.as_ptr().cast(), bytes, libc::MADV_NOHUGEPAGE) };
        Ok(mapping)
    }

    /// Whether the process's limits allow so many bytes more.
    pub fn check_space(bytes: usize) -> Result<(), c_int> {
        Self::with_access(libc::PROT_NONE, bytes).map(drop)
    }

    fn with_access(access: c_int, bytes: usize) -> Result<Self, c_int> {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        // SAFETY: the kernel chooses a place that is free.
        let memory = unsafe { libc::mmap(ptr::null_mut(), bytes, access, flags, -1, 0) };
        let first = NonNull::new(memory.cast()).filter(|_| memory != libc::MAP_FAILED);
        first.map(|first| Self(first, bytes)).ok_or_else(platform::errno)
    }

    pub fn first(&self) -> NonNull<u8> {
        self.0
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: `new` mapped that many for writing, and they are borrowed as `self` is.
        unsafe { core::slice::from_raw_parts_mut(self.0.as_ptr(), self.1) }
    }

    /// It stays for good.
    pub fn leak(self) -> NonNull<u8> {
        core::mem::ManuallyDrop::new(self).0
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: it could still be in use; whoever keeps its address calls `leak`.
        unsafe { libc::munmap(self.0.as_ptr().cast(), self.1) };
    }
}
