//! C strings of the application. Nothing past the aligned 16 bytes with a terminating zero is read, and nothing past what
//! tells names apart.

use crate::platform;
use core::ffi::c_char;
use core::ptr::NonNull;
use core::slice;
use rangekeeper_core::limits::HASHED_NAME_BYTES;
use rangekeeper_core::model::Name;
use rangekeeper_core::record::{Spelling, Text};

/// A C string that is valid for the call. `Option` of it is ABI-compatible with its pointer.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Narrow(NonNull<c_char>);

/// A wide C string, in UTF-32, that is valid for the call. `Option` of it is ABI-compatible with its pointer.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Wide(NonNull<u32>);

impl Narrow {
    /// # Safety
    /// `text` is null, or a C string that outlives the result.
    #[inline(always)]
    pub unsafe fn new(text: *const c_char) -> Option<Self> {
        NonNull::new(text.cast_mut()).map(Self)
    }

    /// Its first bytes, up to so many.
    ///
    /// @relation(MEM-6, scope=function)
    pub fn bytes(&self, limit: usize) -> &[u8] {
        let text = self.0.as_ptr();
        // SAFETY: it ends at its zero.
        unsafe { slice::from_raw_parts(text.cast(), platform::text_length(text, limit)) }
    }
}

impl Text for Narrow {
    #[inline(always)]
    fn address(self) -> usize {
        self.0.addr().get()
    }

    fn to_name(self) -> Name {
        // SAFETY: it ends at its zero.
        unsafe { narrow_name(self.0.as_ptr(), usize::MAX) }
    }

    #[inline(always)]
    fn bytes(&self, limit: usize) -> &[u8] {
        Self::bytes(self, limit)
    }

    #[inline(always)]
    fn spells(self, name: Spelling<'_>) -> bool {
        // SAFETY: it is a C string.
        unsafe { platform::is_same_text(self.0.as_ptr().cast(), name.bytes()) }
    }
}

/// # Safety
/// `text` is readable up to its first zero, or for `limit` bytes.
///
/// @relation(MEM-6, scope=function)
pub unsafe fn narrow_name(text: *const c_char, limit: usize) -> Name {
    // SAFETY: as the caller promises.
    Name::new(unsafe {
        slice::from_raw_parts(
            text.cast(),
            platform::text_length(text, limit.min(HASHED_NAME_BYTES)),
        )
    })
}

impl Wide {
    /// # Safety
    /// `text` is null, or a wide C string that outlives the result.
    #[inline(always)]
    pub unsafe fn new(text: *const u32) -> Option<Self> {
        NonNull::new(text.cast_mut()).map(Self)
    }
}

impl Text for Wide {
    const IS_WIDE: bool = true;

    #[inline(always)]
    fn address(self) -> usize {
        self.0.addr().get()
    }

    fn to_name(self) -> Name {
        // SAFETY: it ends at its zero.
        unsafe { wide_name(self.0.as_ptr(), usize::MAX) }
    }

    #[inline(always)]
    fn bytes(&self, _: usize) -> &[u8] {
        &[]
    }

    /// @relation(MEM-6, scope=function)
    #[inline(always)]
    fn spells(self, name: Spelling<'_>) -> bool {
        // SAFETY: this could pass the zero; every unit before matched a byte, and none of those is zero.
        let unit = |index| unsafe { self.0.add(index).read_unaligned() };
        name.bytes().iter().enumerate().all(|(index, byte)| unit(index) == u32::from(*byte))
            && unit(name.bytes().len()) == 0
    }
}

/// Converts UTF-32 to UTF-8.
///
/// # Safety
/// `text` is readable up to its first zero, or for `limit` units.
///
/// @relation(MEM-6, scope=function)
#[inline(never)]
pub unsafe fn wide_name(text: *const u32, limit: usize) -> Name {
    // SAFETY: this could pass the end; reading stops at the zero and at the limit.
    let units = (0..limit).map(|index| unsafe { text.add(index).read_unaligned() });
    Name::of_characters(
        units
            .take_while(|unit| *unit != 0)
            .map(|unit| char::from_u32(unit).unwrap_or(char::REPLACEMENT_CHARACTER)),
    )
}
