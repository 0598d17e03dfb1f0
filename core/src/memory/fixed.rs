//! Memory that is all there from the start.

use crate::model::Name;
use super::Zeroed;

/// `N` values that begin as zeros. `PARTS` means nothing here.
pub struct Array<T, const N: usize, const PARTS: usize>([T; N]);

impl<T: Zeroed, const N: usize, const PARTS: usize> Array<T, N, PARTS> {
    /// @relation(MEM-1, MEM-2, MEM-3, scope=function)
    #[allow(clippy::new_without_default, reason = "arrays are built in constants only")]
    pub const fn new() -> Self {
        // SAFETY: zeros could be invalid; `Zeroed` says that they are not.
        unsafe { core::mem::zeroed() }
    }

    /// `None` past the end. Where memory comes on demand, also for a value that nobody has claimed.
    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<&T> {
        self.0.get(index)
    }

    #[inline(always)]
    pub fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        self.0.get_mut(index)
    }

    /// For a value that is about to be used. It is wait-free.
    #[inline(always)]
    pub fn claim(&self, index: usize) -> Option<&T> {
        self.get(index)
    }

    #[inline(always)]
    pub fn claim_mut(&mut self, index: usize) -> Option<&mut T> {
        self.get_mut(index)
    }

    /// Like `claim`, for a caller that may make system calls.
    #[inline(always)]
    pub fn map(&self, index: usize) -> Option<&T> {
        self.get(index)
    }
}

/// A name in a table.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct StoredName(Name);

impl StoredName {
    /// @relation(MEM-7, scope=function)
    #[inline(always)]
    pub fn new(name: &Name) -> Option<Self> {
        Some(Self(*name))
    }

    /// A zero follows them.
    #[inline(always)]
    pub fn bytes(&self) -> &[u8] {
        self.0.bytes()
    }

    #[inline(always)]
    pub fn as_ptr(&self) -> *const u8 {
        self.0.as_ptr()
    }

    #[inline(always)]
    pub fn is_cut(&self) -> bool {
        self.0.is_cut()
    }

    pub fn to_name(&self) -> Name {
        self.0
    }
}
