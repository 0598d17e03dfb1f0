//! NVTX's structs, where another field says what a pointer leads to, or how far.

use super::text::{Narrow, Wide, narrow_name, wide_name};
use core::ffi::c_void;
use core::{ptr, slice};
use rangekeeper_core::bound::at_most;
use rangekeeper_core::limits::REGION_HANDLES;
use rangekeeper_core::model::Name;

/// A pointer, and the number of values behind it.
#[repr(C)]
pub struct Counted<T> {
    first: *const T,
    count: usize,
}

impl<T> Counted<T> {
    /// # Safety
    /// `first` is null, or points to `count` values that outlive the result.
    pub unsafe fn new(first: *const T, count: usize) -> Self {
        Self { first, count }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Its first values, or `None` for a null pointer or a count that no object can have.
    ///
    /// @relation(MEM-10, FLOW-2, scope=function)
    pub fn up_to(&self, limit: usize) -> Option<&[T]> {
        let count = self.count.min(limit);
        let is_readable = !self.first.is_null() && count.cast_signed() >= 0;
        // SAFETY: there could be fewer; the count came with the pointer.
        is_readable.then(|| unsafe { slice::from_raw_parts(self.first, count) })
    }
}

/// `nvtxEventAttributes_t`. Programs leave `version` and `size` zero, and every version has these
/// fields, so neither is looked at.
#[repr(C)]
pub struct Attributes {
    version: u16,
    size: u16,
    pub category: u32,
    color_type: i32,
    color: u32,
    pub payload_type: i32,
    payload_count: i32,
    pub payload: u64,
    message_type: i32,
    message: *const c_void,
}

const _: () = assert!(size_of::<Attributes>() == if size_of::<usize>() == 8 { 48 } else { 40 });

const MESSAGE_NONE: i32 = 0;
const MESSAGE_ASCII: i32 = 1;
const MESSAGE_UNICODE: i32 = 2;
const MESSAGE_REGISTERED: i32 = 3;
pub const PAYLOAD_NONE: i32 = 0;
pub const PAYLOAD_EXTENDED: i32 = 0xDFBD_0009_u32.cast_signed();

pub enum Message {
    None,
    Narrow(Option<Narrow>),
    Wide(Option<Wide>),
    Registered(usize),
    Unknown,
}

impl Attributes {
    /// @relation(MEM-8, scope=function)
    #[inline(always)]
    pub fn message(&self) -> Message {
        match self.message_type {
            MESSAGE_REGISTERED => Message::Registered(self.message.addr()),
            // SAFETY: the type says what the message is.
            MESSAGE_ASCII => Message::Narrow(unsafe { Narrow::new(self.message.cast()) }),
            // SAFETY: as above.
            MESSAGE_UNICODE => Message::Wide(unsafe { Wide::new(self.message.cast()) }),
            MESSAGE_NONE => Message::None,
            _ => Message::Unknown,
        }
    }

    /// There are none unless the payload's type is the extended one.
    pub fn payloads(&self) -> Counted<Payload> {
        let count = if self.payload_type == PAYLOAD_EXTENDED { self.payload_count } else { 0 };
        let first = ptr::with_exposed_provenance(self.payload as usize);
        Counted { first: if count > 0 { first } else { ptr::null() }, count: count.max(0) as usize }
    }
}

/// `nvtxPayloadData_t`. A size of `usize::MAX` leaves the end to the schema, or to a string's zero.
#[repr(C)]
pub struct Payload {
    pub schema: u64,
    pub size: usize,
    bytes: *const u8,
}

impl Payload {
    pub fn is_null(&self) -> bool {
        self.bytes.is_null()
    }

    /// Its bytes up to the end of an entry of its schema, or as many of them as there are.
    ///
    /// @relation(MEM-10, scope=function)
    pub fn up_to(&self, end: usize) -> &[u8] {
        let length = if self.is_null() { return &[] } else { self.size.min(end) };
        // SAFETY: the payload has this many bytes: by its size or, if it leaves that open, by its schema.
        unsafe { slice::from_raw_parts(self.bytes, length) }
    }

    /// The pointer or handle that its schema has at `offset`.
    ///
    /// @relation(MEM-10, scope=function)
    pub fn word(&self, offset: usize) -> Option<usize> {
        let bytes = self.up_to(offset.saturating_add(size_of::<usize>())).get(offset..)?;
        bytes.first_chunk().copied().map(usize::from_ne_bytes)
    }

    /// The string that its schema has at `offset`, or behind a pointer there, of `limit` units at most.
    ///
    /// @relation(MEM-10, scope=function)
    pub fn text(&self, offset: usize, wide: bool, indirect: bool, limit: usize) -> Option<Name> {
        let (text, bytes) = match indirect {
            true => {
                (ptr::with_exposed_provenance(self.word(offset).filter(|it| *it != 0)?), usize::MAX)
            }
            false if self.is_null() => return None,
            false => (self.bytes.wrapping_add(offset), self.size.checked_sub(offset)?),
        };
        // SAFETY: the schema says that a string is there, which ends at its zero, its stated length
        // or the payload's end.
        Some(unsafe {
            match wide {
                true => wide_name(text.cast(), limit.min(bytes / 4)),
                false => narrow_name(text.cast(), limit.min(bytes)),
            }
        })
    }
}

/// `nvtxSemanticsHeader_t`.
#[repr(C)]
struct Header {
    size: u32,
    kind: u16,
    version: u16,
    next: *const Header,
}

/// `nvtxSemanticsScope_t`.
#[repr(C)]
struct OfScope {
    header: Header,
    scope: u64,
}

/// `nvtxSemanticsCounter_t`, as far as it is used.
#[repr(C)]
pub struct OfCounter {
    header: Header,
    pub flags: u64,
    unit: usize,
    pub numerator: u64,
    pub denominator: u64,
}

/// A list of semantics, which may be empty.
#[repr(transparent)]
pub struct Links(*const Header);

pub enum Link<'a> {
    Scope(u64),
    Counter(&'a OfCounter),
    Other,
}

impl Links {
    /// It never ends if the list is a ring.
    pub fn each(&self) -> impl Iterator<Item = Link<'_>> {
        let mut next = self.0;
        core::iter::from_fn(move || {
            let link = next;
            // SAFETY: a link could be null, which `as_ref` checks. What follows its header could be of
            // another type; the kind says which it is.
            unsafe {
                next = link.as_ref()?.next;
                Some(match (*link).kind {
                    1 => Link::Scope((*link.cast::<OfScope>()).scope),
                    5 => Link::Counter(&*link.cast()),
                    _ => Link::Other,
                })
            }
        })
    }
}

/// `nvtxMemRegionsRegisterBatch_t`.
#[repr(C)]
pub struct Regions {
    compatibility: u16,
    size: u16,
    kind: u32,
    heap: usize,
    count: usize,
    description_size: usize,
    descriptions: usize,
    handles: *mut usize,
}

impl Regions {
    /// @relation(MEM-13, scope=function)
    pub fn give_handles(&self, handle: usize) {
        let count = if self.handles.is_null() { 0 } else { self.count.min(REGION_HANDLES) };
        for index in at_most!(REGION_HANDLES, 0..count) {
            // SAFETY: NVTX asks for space for one handle a region, or null.
            unsafe { self.handles.add(index).write(handle) };
        }
    }
}
