//! The ways in which a call describes a range or a mark, and how each leads to a row.
//!
//! @relation(FLOW-2, DATA-12, scope=file)

use super::extension::payload::Payloads;
use super::handle::Handle;
use super::text::{Narrow, Wide};
use crate::process::RECORDER;
use core::ffi::c_void;
use core::ptr;
use rangekeeper_core::frame::records::Value;
use rangekeeper_core::health::Health;
use rangekeeper_core::names::{DomainId, Kind, Name, Named, RangeId, RowKey, UNNAMED};
use rangekeeper_core::record::{Text, Thread};

#[inline(always)]
pub fn key_of(kind: Kind, domain: DomainId, category: u32) -> RowKey {
    RowKey::new(kind, domain, RECORDER.names.category(domain, category))
}

#[cold]
#[inline(never)]
pub fn unnamed_row(key: RowKey, is_mistake: bool) -> Named {
    RECORDER.health.add(Health::BadArguments, is_mistake.into());
    RECORDER.names.add_row(key, &Name::new(UNNAMED), &RECORDER.health).named
}

pub trait Event: Copy {
    /// The event's row and numeric payload.
    fn resolve(self, kind: Kind, domain: DomainId, thread: &mut Thread) -> (Named, Value);

    /// The row of a push without a category or payload, if the lane has it cached.
    #[inline(always)]
    fn cached_row(self, _key: RowKey, _thread: &mut Thread) -> Option<RangeId> {
        None
    }
}

#[inline(always)]
fn text_row(text: Option<impl Text>, key: RowKey, thread: &mut Thread) -> Named {
    match text {
        Some(text) => thread.plain_row(key, text),
        None => unnamed_row(key, true),
    }
}

impl<T: Text> Event for Option<T> {
    #[inline(always)]
    fn resolve(self, kind: Kind, domain: DomainId, thread: &mut Thread) -> (Named, Value) {
        (text_row(self, key_of(kind, domain, 0), thread), Value::None)
    }

    #[inline(always)]
    fn cached_row(self, key: RowKey, thread: &mut Thread) -> Option<RangeId> {
        thread.cached_plain_row(key, self.filter(|_| RECORDER.names.is_no_category(0))?)
    }
}

/// `nvtxEventAttributes_t`. Programs leave `version` and `size` zero, and every version has these
/// fields, so neither is looked at.
#[repr(C)]
pub struct Attributes {
    version: u16,
    size: u16,
    category: u32,
    color_type: i32,
    color: u32,
    payload_type: i32,
    payload_count: i32,
    payload: u64,
    message_type: i32,
    message: *const c_void,
}

const _: () = assert!(size_of::<Attributes>() == if size_of::<usize>() == 8 { 48 } else { 40 });

const MESSAGE_NONE: i32 = 0;
const MESSAGE_ASCII: i32 = 1;
const MESSAGE_UNICODE: i32 = 2;
const MESSAGE_REGISTERED: i32 = 3;
const PAYLOAD_NONE: i32 = 0;
const PAYLOAD_EXTENDED: i32 = 0xDFBD_0009_u32.cast_signed();

/// Attributes that are valid for the call, or null.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Described<'a>(Option<&'a Attributes>);

impl Described<'_> {
    /// The message, if it is narrow text and nothing else matters. NVIDIA's C++ wrapper sends these.
    #[inline(always)]
    pub fn only_text(self) -> Option<Narrow> {
        let is_plain = |it: &&Attributes| {
            it.message_type == MESSAGE_ASCII && it.payload_type == PAYLOAD_NONE && it.category == 0
        };
        // SAFETY: the type says what the message is.
        unsafe { Narrow::new(self.0.filter(is_plain)?.message.cast()) }
    }
}

impl Event for Described<'_> {
    #[inline(always)]
    fn resolve(self, kind: Kind, domain: DomainId, thread: &mut Thread) -> (Named, Value) {
        let Some(attributes) = self.0 else {
            return (unnamed_row(key_of(kind, domain, 0), true), Value::None);
        };
        let key = key_of(kind, domain, attributes.category);
        match attributes.payload_type {
            PAYLOAD_NONE => (attributes.row(key, thread), Value::None),
            PAYLOAD_EXTENDED => attributes.resolve_extended(key, domain, thread),
            _ => (attributes.row(key, thread), attributes.number()),
        }
    }

    #[inline(always)]
    fn cached_row(self, key: RowKey, thread: &mut Thread) -> Option<RangeId> {
        let it = self.0?;
        let is_simple =
            it.payload_type == PAYLOAD_NONE && RECORDER.names.is_no_category(it.category);
        thread.cached_registered_row(
            key,
            (is_simple && it.message_type == MESSAGE_REGISTERED).then_some(it.string())?,
        )
    }
}

impl Attributes {
    /// The number of the string, if the message is a registered one.
    #[inline(always)]
    fn string(&self) -> usize {
        Handle(self.message.addr()).number()
    }

    #[inline(always)]
    fn row(&self, key: RowKey, thread: &mut Thread) -> Named {
        match self.message_type {
            MESSAGE_REGISTERED => thread.registered_row(key, self.string()),
            // SAFETY: the type says what the message is.
            MESSAGE_ASCII => text_row(unsafe { Narrow::new(self.message.cast()) }, key, thread),
            // SAFETY: as above.
            MESSAGE_UNICODE => text_row(unsafe { Wide::new(self.message.cast()) }, key, thread),
            other => unnamed_row(key, other != MESSAGE_NONE),
        }
    }

    /// The narrow types are at the union's start, which is its low half.
    #[inline(always)]
    fn number(&self) -> Value {
        let (wide, narrow) = (self.payload, self.payload as u32);
        match self.payload_type {
            1 => Value::Unsigned(wide),
            2 => Value::Signed(wide.cast_signed()),
            3 => Value::Float(f64::from_bits(wide)),
            4 => Value::Unsigned(narrow.into()),
            5 => Value::Signed(narrow.cast_signed().into()),
            6 => Value::Float(f32::from_bits(narrow).into()),
            _ => Value::None,
        }
    }

    /// As NVTX orders them, a message in a payload overrides that of the attributes.
    #[cold]
    #[inline(never)]
    fn resolve_extended(
        &self,
        key: RowKey,
        domain: DomainId,
        thread: &mut Thread,
    ) -> (Named, Value) {
        let first = ptr::with_exposed_provenance(self.payload as usize);
        // SAFETY: the payload type says that these fields are an array and its length.
        let payloads =
            unsafe { Payloads::new(first, usize::try_from(self.payload_count).unwrap_or(0)) };
        let contents = payloads.read(domain);
        let category = contents.category.map(|it| RECORDER.names.category(domain, it));
        let key = category.map_or(key, |category| key.in_category(category));
        let own = (self.message_type != MESSAGE_NONE)
            .then_some(|thread: &mut Thread| self.row(key, thread));
        (contents.row(key, thread, own), contents.value)
    }
}
