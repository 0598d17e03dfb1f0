//! A place in an array that needs no check when it is used, because it had one when it was made.

use core::marker::PhantomData;

/// It is the offset in bytes, which an instruction can add for free. All zeros is the first place.
pub struct Place<T, const N: usize>(u16, PhantomData<fn() -> T>);

impl<T, const N: usize> Place<T, N> {
    pub const FIRST: Self = Self(0, PhantomData);

    #[inline(always)]
    pub fn new(index: usize) -> Option<Self> {
        const { assert!(size_of::<[T; N]>() <= u16::MAX as usize) };
        (index < N).then(|| Self(index.wrapping_mul(size_of::<T>()) as u16, PhantomData))
    }

    /// The value with the same index in another array.
    #[inline(always)]
    pub fn beside<U>(self, array: &[U; N]) -> &U {
        const { assert!(N != 0) };
        let index = usize::from(self.0).checked_div(size_of::<T>()).unwrap_or(0);
        // SAFETY: it could lie outside the array; it is 0, or `new` has checked it.
        unsafe { array.get_unchecked(index) }
    }

    #[inline(always)]
    pub fn of(self, array: &[T; N]) -> &T {
        const { assert!(N != 0) };
        // SAFETY: it could lie outside the array, or between two values; it is the first, or `new` has made it.
        unsafe { &*array.as_ptr().byte_add(self.0.into()) }
    }
}

impl<T, const N: usize> Clone for Place<T, N> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const N: usize> Copy for Place<T, N> {}

impl<T, const N: usize> PartialEq for Place<T, N> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}
