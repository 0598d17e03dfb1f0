//! Anonymous mappings.

use core::ffi::c_int;
use core::marker::PhantomData;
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

    /// With a page at its beginning that may not be touched.
    pub fn for_stack(bytes: usize) -> Result<Self, c_int> {
        let stack = Self::new(bytes)?;
        // SAFETY: nothing uses the page yet.
        unsafe { libc::mprotect(stack.0.as_ptr().cast(), 1, libc::PROT_NONE) };
        Ok(stack)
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

    /// # Safety
    /// They are the address and the size of one that was leaked, and is no longer in use.
    pub unsafe fn take_back(first: NonNull<u8>, bytes: usize) -> Self {
        Self(first, bytes)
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

// SAFETY: it is the one owner of its memory.
unsafe impl Send for Mapping {}

/// A list that grows without the host's allocator.
pub struct List<T> {
    memory: Option<Mapping>,
    length: usize,
    items: PhantomData<T>,
}

impl<T: Copy> List<T> {
    pub const EMPTY: Self = Self { memory: None, length: 0, items: PhantomData };

    pub fn items(&self) -> &[T] {
        let first = self.memory.as_ref().map_or(NonNull::dangling(), |it| it.0.cast());
        // SAFETY: `push` has written that many, from the beginning of a page on.
        unsafe { core::slice::from_raw_parts(first.as_ptr(), self.length) }
    }

    pub fn items_mut(&mut self) -> &mut [T] {
        let first = self.memory.as_ref().map_or(NonNull::dangling(), |it| it.0.cast());
        // SAFETY: as in `items`.
        unsafe { core::slice::from_raw_parts_mut(first.as_ptr(), self.length) }
    }

    pub fn clear(&mut self) {
        self.length = 0;
    }

    pub fn push(&mut self, item: &T) -> Result<(), c_int> {
        const LEAST_BYTES: usize = 4096;
        let needed = size_of_val(self.items()).saturating_add(size_of::<T>());
        let memory = match &self.memory {
            Some(memory) if memory.1 >= needed => memory.0,
            _ => {
                let larger = Mapping::new(needed.saturating_mul(2).max(LEAST_BYTES))?;
                // SAFETY: the new mapping is another, and larger.
                unsafe {
                    larger.0.cast::<T>().as_ptr().copy_from(self.items().as_ptr(), self.length)
                };
                self.memory.insert(larger).0
            }
        };
        // SAFETY: the mapping has space for one more.
        unsafe { memory.cast::<T>().add(self.length).write(*item) };
        self.length = self.length.wrapping_add(1);
        Ok(())
    }
}
