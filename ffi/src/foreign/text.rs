//! C strings of the application. Nothing past the aligned 16 bytes with a terminating zero is read, and nothing past what
//! tells names apart.

use crate::platform;
use core::ffi::c_char;
use core::ptr::NonNull;
use core::slice;
use rangekeeper_core::bound::{only_for, way, within};
use rangekeeper_core::limits::{HASHED_NAME_BYTES, NAME_BYTES};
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

    /// Its first bytes, up to one more than a name has.
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: it ends at its zero.
        unsafe { first_bytes::<{ NAME_BYTES + 1 }>(self.0.as_ptr(), usize::MAX) }
    }
}

/// # Safety
/// `text` is readable up to its first zero, or for `limit` bytes.
#[inline(always)]
unsafe fn first_bytes<'a, const MOST: usize>(text: *const c_char, limit: usize) -> &'a [u8] {
    // SAFETY: as the caller promises.
    unsafe {
        slice::from_raw_parts(
            text.cast(),
            within!(MOST, platform::text_length(text, limit.min(MOST))),
        )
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
    fn bytes(&self) -> &[u8] {
        Self::bytes(self)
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
    let first = unsafe { first_bytes::<{ NAME_BYTES + 1 }>(text, limit) };
    if first.len() <= NAME_BYTES {
        return Name::whole(first);
    }
    only_for::<{ way::NEW_NAME }>();
    // SAFETY: as above.
    Name::new(unsafe { first_bytes::<HASHED_NAME_BYTES>(text, limit) })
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
    fn bytes(&self) -> &[u8] {
        &[]
    }

    /// @relation(MEM-6, scope=function)
    #[inline(always)]
    fn spells(self, name: Spelling<'_>) -> bool {
        // SAFETY: this could pass the zero; every unit before matched a byte, and none of those is zero.
        let unit = |index| unsafe { self.0.add(index).read_unaligned() };
        within!(
            NAME_BYTES,
            name.bytes().iter().enumerate().all(|(index, byte)| unit(index) == u32::from(*byte))
        ) && unit(name.bytes().len()) == 0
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
