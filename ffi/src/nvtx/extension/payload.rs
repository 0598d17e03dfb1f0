//! Events that carry their name in a payload. They must be served: their pops may come through
//! the plain calls.
//!
//! @relation(MEM-10, scope=file)

use super::layout::{Form, Layout, Message, Number, Role};
use super::schema::{REGISTERED_STRING, string_is_wide};
use crate::nvtx::event::{Event, key_of, unnamed_row};
use crate::nvtx::handle::Handle;
use crate::nvtx::ranges;
use crate::nvtx::text::{narrow_name, wide_name};
use crate::process::RECORDER;
use core::ffi::c_int;
use core::slice;
use rangekeeper_core::frame::records::Value;
use rangekeeper_core::health::Health;
use rangekeeper_core::limits::EVENT_PAYLOADS;
use rangekeeper_core::names::{DomainId, Kind, Named, RowKey, StringId};
use rangekeeper_core::record::Thread;

/// `nvtxPayloadData_t`. A size of `usize::MAX` says that the bytes end at a string's zero.
#[repr(C)]
pub struct Payload {
    schema: u64,
    size: usize,
    bytes: *const u8,
}

#[derive(Clone, Copy)]
pub struct Payloads<'a>(&'a [Payload]);

/// What the payloads of an event say. As NVTX orders them, a later one overrides an earlier one.
pub struct Contents<'a> {
    /// The entry that is flagged as the message.
    message: Option<(&'a Payload, Message)>,
    /// A payload that is just a string. It is data, and names only an event that has no message.
    string: Option<(&'a Payload, Message)>,
    schema_name: Option<StringId>,
    pub value: Value,
}

impl<'a> Payloads<'a> {
    /// # Safety
    /// `first` is null, or points to `count` payloads that outlive the result.
    pub unsafe fn new(first: *const Payload, count: usize) -> Self {
        if first.is_null() {
            return Self(&[]);
        }
        // SAFETY: as the caller promises.
        Self(unsafe { slice::from_raw_parts(first, count.min(EVENT_PAYLOADS)) })
    }

    pub fn read(self, domain: DomainId) -> Contents<'a> {
        let mut found =
            Contents { message: None, string: None, schema_name: None, value: Value::None };
        for payload in self.0.iter().filter(|payload| payload.size != 0 && !payload.bytes.is_null())
        {
            let whole = |form| Some((payload, Message { offset: 0, form }));
            if let Some(number) = Number::of_type(payload.schema) {
                let length = payload.size.min(number.size().into());
                // SAFETY: the payload has at least this many bytes.
                let bytes = unsafe { slice::from_raw_parts(payload.bytes, length) };
                found.value = number.read(bytes).unwrap_or(found.value);
            } else if let Some(wide) = string_is_wide(payload.schema) {
                found.string = whole(Form::Text { wide, indirect: false, limit: u16::MAX });
            } else if payload.schema == REGISTERED_STRING {
                found.string = whole(Form::Registered);
            } else if let Some(layout) = Layout::find(Role::Schema, domain, payload.schema) {
                found.message = layout.message.map(|message| (payload, message)).or(found.message);
                found.schema_name =
                    Some(layout.name).filter(|name| *name != StringId::NONE).or(found.schema_name);
            }
        }
        found
    }
}

impl Contents<'_> {
    /// `otherwise` gives the row of the message in the event's attributes, if they have one.
    pub fn row(
        &self,
        key: RowKey,
        thread: &mut Thread,
        otherwise: Option<impl FnOnce(&mut Thread) -> Named>,
    ) -> Named {
        match (self.message, otherwise, self.string, self.schema_name) {
            (Some((payload, message)), ..) | (None, None, Some((payload, message)), _) => {
                payload.row(message, key, thread).unwrap_or_else(|| unnamed_row(key, true))
            }
            (None, Some(otherwise), ..) => otherwise(thread),
            (None, None, None, Some(name)) => thread.registered_row(key, name.0.into()),
            (None, None, None, None) => unnamed_row(key, false),
        }
    }
}

impl Payload {
    /// `None` if the payload is too short for its message, or that is null.
    #[inline(never)]
    fn row(&self, message: Message, key: RowKey, thread: &mut Thread) -> Option<Named> {
        let room = self.size.checked_sub(message.offset as usize)?;
        let place = self.bytes.wrapping_add(message.offset as usize);
        let word = || {
            let place = (room >= size_of::<usize>()).then_some(place.cast::<*const u8>())?;
            // SAFETY: the payload could end first; `room` says that it does not.
            Some(unsafe { place.read_unaligned() })
        };
        let Form::Text { wide, indirect, limit } = message.form else {
            return Some(thread.registered_row(key, Handle(word()?.addr()).number()));
        };
        let (text, room) = if indirect {
            (word().filter(|text| !text.is_null())?, usize::MAX)
        } else {
            (place, room)
        };
        // SAFETY: the schema says that a string is there, which ends at its zero, its stated length
        // or the payload's end.
        let name = unsafe {
            if wide {
                wide_name(text.cast(), (room / 4).min(limit.into()))
            } else {
                narrow_name(text.cast(), room.min(limit.into()))
            }
        };
        RECORDER.health.add(Health::NamesCut, name.is_cut().into());
        Some(RECORDER.names.add_row(key, &name, &RECORDER.health).named)
    }
}

impl Event for Payloads<'_> {
    fn resolve(self, kind: Kind, domain: DomainId, thread: &mut Thread) -> (Named, Value) {
        let contents = self.read(domain);
        let no_attributes: Option<fn(&mut Thread) -> Named> = None;
        (contents.row(key_of(kind, domain, 0), thread, no_attributes), contents.value)
    }
}

/// @relation(MEM-10, scope=function)
pub unsafe extern "C" fn push(domain: Handle, first: *const Payload, count: usize) -> c_int {
    // SAFETY: NVTX asks for such an array.
    ranges::push(domain, unsafe { Payloads::new(first, count) })
}

/// @relation(MEM-10, scope=function)
pub unsafe extern "C" fn start(domain: Handle, first: *const Payload, count: usize) -> u64 {
    // SAFETY: NVTX asks for such an array.
    ranges::start(domain, unsafe { Payloads::new(first, count) })
}

/// @relation(MEM-10, scope=function)
pub unsafe extern "C" fn mark(domain: Handle, first: *const Payload, count: usize) {
    // SAFETY: NVTX asks for such an array.
    ranges::mark(domain, unsafe { Payloads::new(first, count) });
}
