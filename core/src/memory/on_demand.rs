//! Memory that the library which starts itself provides as it is needed. `fixed.rs` describes the calls.

use core::alloc::Layout;
use core::marker::PhantomData;
use core::ptr::{self, NonNull};
use core::sync::atomic::AtomicPtr;
use core::sync::atomic::Ordering::Relaxed;
use crate::limits::LARGEST_CLAIM;
use crate::model::Name;
use super::{MARGIN, Zeroed};

// SAFETY: the library defines both, with these signatures. Each gives zeros that are the caller's
// for good, or counts a refusal.
unsafe extern "Rust" {
    /// From a reserve, without waiting.
    safe fn rangekeeper_library_claim(layout: Layout) -> Option<NonNull<u8>>;
    /// From the operating system.
    safe fn rangekeeper_library_map(layout: Layout) -> Option<NonNull<u8>>;
}

/// Each part is null, or points to its share of the values. A part is all zeros when it is published,
/// so there is no write that an ordering would have to carry.
pub struct Array<T, const N: usize, const PARTS: usize>([AtomicPtr<T>; PARTS], PhantomData<T>);

impl<T: Zeroed, const N: usize, const PARTS: usize> Array<T, N, PARTS> {
    const SHARE: usize = if N == 0 { 1 } else { N.div_ceil(PARTS) };
    const PART: Layout = match Layout::array::<T>(Self::SHARE) {
        Ok(layout) => layout,
        Err(_) => unreachable!(),
    };

    #[allow(clippy::new_without_default, reason = "arrays are built in constants only")]
    pub const fn new() -> Self {
        Self([const { AtomicPtr::new(ptr::null_mut()) }; PARTS], PhantomData)
    }

    #[inline(always)]
    fn part(&self, index: usize) -> Option<&AtomicPtr<T>> {
        self.0.get(index.checked_div(Self::SHARE).filter(|_| index < N)?)
    }

    #[inline(always)]
    fn find(&self, index: usize) -> Option<NonNull<T>> {
        let first = NonNull::new(self.part(index)?.load(Relaxed))?;
        // SAFETY: this could pass the part's end; a part has `SHARE` values.
        Some(unsafe { first.add(index.checked_rem(Self::SHARE)?) })
    }

    /// The loser of a race for a part wastes its memory.
    #[cold]
    #[inline(never)]
    fn back(&self, index: usize) -> Option<NonNull<T>> {
        let (part, memory) = (self.part(index)?, rangekeeper_library_claim(Self::PART));
        let memory = memory.map_or(ptr::null_mut(), |memory| memory.cast().as_ptr());
        let _ = part.compare_exchange(ptr::null_mut(), memory, Relaxed, Relaxed);
        self.find(index)
    }

    #[inline(always)]
    fn claimed(&self, index: usize) -> Option<NonNull<T>> {
        const { assert!(Self::PART.size() <= LARGEST_CLAIM, "an array needs more parts") };
        self.find(index).or_else(|| self.back(index))
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<&T> {
        // SAFETY: the value began as zeros, is never freed, and is borrowed as `self` is.
        self.find(index).map(|value| unsafe { value.as_ref() })
    }

    #[inline(always)]
    pub fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        // SAFETY: as in `get`.
        self.find(index).map(|mut value| unsafe { value.as_mut() })
    }

    #[inline(always)]
    pub fn claim(&self, index: usize) -> Option<&T> {
        // SAFETY: as in `get`.
        self.claimed(index).map(|value| unsafe { value.as_ref() })
    }

    #[inline(always)]
    pub fn claim_mut(&mut self, index: usize) -> Option<&mut T> {
        // SAFETY: as in `get`.
        self.claimed(index).map(|mut value| unsafe { value.as_mut() })
    }

    /// The loser of a race for a part gives its memory to a later one, so threads that attach together waste none.
    pub fn map(&self, index: usize) -> Option<&T> {
        if self.part(index)?.load(Relaxed).is_null()
            && let Some(memory) = rangekeeper_library_map(Self::PART)
        {
            let memory = memory.cast().as_ptr();
            let mut parts = self.0.iter().skip(index.checked_div(Self::SHARE)?);
            parts.find_map(|it| it.compare_exchange(ptr::null_mut(), memory, Relaxed, Relaxed).ok());
        }
        self.get(index)
    }
}

/// A name in a table. It takes as many bytes as it has, a zero, and its margins.
#[derive(Clone, Copy)]
pub struct StoredName {
    first: NonNull<u8>,
    length: u8,
    is_cut: bool,
}

// SAFETY: the bytes could be written while they are read; only `new` writes them.
unsafe impl Send for StoredName {}
// SAFETY: as above.
unsafe impl Sync for StoredName {}

impl StoredName {
    pub fn new(name: &Name) -> Option<Self> {
        let bytes = name.bytes();
        let layout = Layout::array::<u8>(bytes.len().wrapping_add(1 + 2 * MARGIN)).ok()?;
        // SAFETY: the memory has the margin.
        let first = unsafe { rangekeeper_library_claim(layout)?.add(MARGIN) };
        // SAFETY: the memory is ours alone, and longer.
        unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), first.as_ptr(), bytes.len()) };
        Some(Self { first, length: bytes.len() as u8, is_cut: name.is_cut() })
    }

    #[inline(always)]
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: `new` wrote this many, and they are never freed.
        unsafe { core::slice::from_raw_parts(self.as_ptr(), self.length.into()) }
    }

    #[inline(always)]
    pub fn as_ptr(&self) -> *const u8 {
        self.first.as_ptr()
    }

    #[inline(always)]
    pub fn is_cut(&self) -> bool {
        self.is_cut
    }

    pub fn to_name(&self) -> Name {
        Name::new(self.bytes()).cut_if(self.is_cut)
    }
}
