//! Events that carry their name in a payload. They must be served: their pops may come through
//! the plain calls.
//!
//! @relation(MEM-10, scope=file)

use super::entry::Type;
use super::layout::{Form, Layout, Limit, Message};
use super::number::Number;
use super::scope::Scope;
use super::{add_row, skipped, string_row};
use crate::entry::Call;
use crate::nvtx::event::{Event, key_of, unnamed_row};
use crate::nvtx::handle::Handle;
use crate::nvtx::ranges;
use crate::nvtx::text::{narrow_name, wide_name};
use crate::process::RECORDER;
use core::ffi::c_int;
use core::slice;
use rangekeeper_core::frame::records::Value;
use rangekeeper_core::limits::EVENT_PAYLOADS;
use rangekeeper_core::names::{DomainId, Kind, Named, RangeId, RowKey};
use rangekeeper_core::record::Thread;

/// `nvtxPayloadData_t`. A size of `usize::MAX` says that the bytes end at a string's zero.
#[repr(C)]
pub struct Payload {
    schema: u64,
    size: usize,
    bytes: *const u8,
}

#[derive(Clone, Copy)]
pub struct Payloads<'a> {
    served: &'a [Payload],
    /// How many more the event has.
    others: usize,
}

/// What the payloads of an event say. As NVTX orders them, a later one overrides an earlier one.
pub struct Contents<'a> {
    /// The entry that is flagged as the message.
    message: Option<(&'a Payload, Message)>,
    /// A payload that is just a string. It is data, and names only an event that has no message.
    string: Option<(&'a Payload, Message)>,
    /// The string of a schema's name, or 0.
    schema_name: u16,
    /// It overrides that of the event's attributes.
    pub category: Option<u32>,
    pub value: Value,
}

impl<'a> Payloads<'a> {
    /// # Safety
    /// `first` is null, or points to `count` payloads that outlive the result.
    pub unsafe fn new(first: *const Payload, count: usize) -> Self {
        if first.is_null() {
            return Self { served: &[], others: count };
        }
        // SAFETY: as the caller promises.
        let served = unsafe { slice::from_raw_parts(first, count.min(EVENT_PAYLOADS)) };
        Self { served, others: count.saturating_sub(EVENT_PAYLOADS) }
    }

    /// Counts what it cannot serve, so call it once for an event.
    #[inline(never)]
    pub fn read(self, domain: DomainId) -> Contents<'a> {
        let mut found = Contents {
            message: None,
            string: None,
            schema_name: 0,
            category: None,
            value: Value::None,
        };
        let mut missing = self.others;
        // NVTX says that a payload without a size is ignored.
        for payload in self.served.iter().filter(|payload| payload.size != 0) {
            missing = missing.saturating_add(found.take(payload, domain));
        }
        skipped(missing);
        found
    }

    /// What the call that ends a range of this row changes in its name and its value.
    #[inline(never)]
    fn amendment(
        self,
        row: RangeId,
        domain: DomainId,
        thread: &mut Thread,
    ) -> (Option<Named>, Value) {
        if row == RangeId::NONE {
            return (None, Value::None);
        }
        let contents = self.read(domain);
        let named = RECORDER.names.row(row).and_then(|(key, name)| {
            let category = contents.category.map(|it| RECORDER.names.category(key.domain(), it));
            let key = category.map_or(key, |category| key.in_category(category));
            if contents.has_message() {
                return Some(contents.own_row(key, thread));
            }
            category.map(|_| add_row(key, &name.to_name()))
        });
        // A range of the overflow row has lost its kind and category, and stays there.
        skipped(usize::from(contents.has_message() && named.is_none()));
        (named, contents.value)
    }
}

impl<'a> Contents<'a> {
    /// Returns how many of the payload's values it has skipped.
    fn take(&mut self, payload: &'a Payload, domain: DomainId) -> usize {
        match Type::of(domain, payload.schema) {
            Type::NoValue => 0,
            _ if payload.bytes.is_null() => 1,
            Type::Number(number) => {
                let Some(value) = number.read(payload.up_to(0, number), 0) else { return 1 };
                // An event has one value: the first number of the last payload that is of numbers.
                let replaced = usize::from(!matches!(self.value, Value::None));
                let size = if payload.size == usize::MAX { 0 } else { payload.size };
                self.value = value;
                size.checked_div(number.size())
                    .unwrap_or(0)
                    .saturating_sub(1)
                    .saturating_add(replaced)
            }
            Type::Category => self.take_category(payload, 0),
            Type::Schema(layout) => self.take_entries(payload, layout),
            kind => {
                let Some(form) = kind.form(false, Limit::Fixed(u16::MAX)) else { return 1 };
                self.string = Some((payload, Message { offset: 0, form }));
                0
            }
        }
    }

    fn take_entries(&mut self, payload: &'a Payload, layout: &Layout) -> usize {
        if let Some(message) = layout.message {
            self.message = Some((payload, message));
        }
        if layout.name != 0 {
            self.schema_name = layout.name;
        }
        // Only counters are kept apart by their scope.
        usize::from(layout.scope != Scope::NONE)
            .saturating_add(layout.skipped_in_event.into())
            .saturating_add(layout.category.map_or(0, |offset| self.take_category(payload, offset)))
    }

    fn take_category(&mut self, payload: &Payload, offset: u16) -> usize {
        let Some(category) = payload.natural(offset, Number::U32) else { return 1 };
        self.category = Some(category as u32);
        0
    }

    /// Whether an entry is flagged as the message. Only that overrides a name that the event has.
    fn has_message(&self) -> bool {
        self.message.is_some()
    }

    /// `otherwise` gives the row of the message in the event's attributes, if they have one.
    pub fn row(
        &self,
        key: RowKey,
        thread: &mut Thread,
        otherwise: Option<impl FnOnce(&mut Thread) -> Named>,
    ) -> Named {
        if let Some(otherwise) = otherwise.filter(|_| !self.has_message()) {
            return otherwise(thread);
        }
        self.own_row(key, thread)
    }

    #[inline(never)]
    fn own_row(&self, key: RowKey, thread: &mut Thread) -> Named {
        match self.message.or(self.string) {
            Some((payload, message)) => {
                payload.row(message, key, thread).unwrap_or_else(|| unnamed_row(key, true))
            }
            None if self.schema_name != 0 => string_row(key, self.schema_name.into(), thread),
            None => unnamed_row(key, false),
        }
    }
}

impl Payload {
    /// The bytes up to the end of a number at `offset`, or as many of them as there are.
    fn up_to(&self, offset: u16, number: Number) -> &[u8] {
        let length = self.size.min(number.size().saturating_add(offset.into()));
        // SAFETY: `Contents::take` lets no null pointer through. The payload has at least this many
        // bytes: by its size or, if it leaves that open, by its schema.
        unsafe { slice::from_raw_parts(self.bytes, length) }
    }

    #[inline(never)]
    fn natural(&self, offset: u16, number: Number) -> Option<u64> {
        number.read_natural(self.up_to(offset, number), offset)
    }

    /// `None` if the payload is too short for its message, or that is null.
    fn row(&self, message: Message, key: RowKey, thread: &mut Thread) -> Option<Named> {
        let room = self.size.checked_sub(message.offset.into())?;
        let place = self.bytes.wrapping_add(message.offset.into());
        let word = || {
            let place = (room >= size_of::<usize>()).then_some(place.cast::<*const u8>())?;
            // SAFETY: the payload could end first; `room` says that it does not.
            Some(unsafe { place.read_unaligned() })
        };
        let Form::Text { wide, indirect, limit } = message.form else {
            return Some(string_row(key, Handle(word()?.addr()).number(), thread));
        };
        let limit = match limit {
            Limit::Fixed(units) => units,
            Limit::At(offset, number) => {
                u16::try_from(self.natural(offset, number)?).unwrap_or(u16::MAX)
            }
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
        Some(add_row(key, &name))
    }
}

impl Event for Payloads<'_> {
    #[inline(never)]
    fn resolve(self, kind: Kind, domain: DomainId, thread: &mut Thread) -> (Named, Value) {
        let contents = self.read(domain);
        let key = key_of(kind, domain, contents.category.unwrap_or(0));
        (contents.own_row(key, thread), contents.value)
    }
}

/// @relation(MEM-10, scope=function)
pub unsafe extern "C" fn push(domain: Handle, first: *const Payload, count: usize) -> c_int {
    // SAFETY: NVTX asks for such an array.
    ranges::push(domain, unsafe { Payloads::new(first, count) })
}

/// @relation(MEM-10, scope=function)
pub unsafe extern "C" fn pop(domain: Handle, first: *const Payload, count: usize) -> c_int {
    // SAFETY: NVTX asks for such an array.
    let payloads = unsafe { Payloads::new(first, count) };
    if let Some((known, mut call)) = domain.known_domain().zip(Call::if_attached())
        && let Some(row) = call.thread.pushed_row(known)
    {
        let (named, value) = payloads.amendment(row, known, &mut call.thread);
        call.thread.amend_push(known, named, value);
    }
    ranges::domain_pop(domain)
}

/// @relation(MEM-10, scope=function)
pub unsafe extern "C" fn end(domain: Handle, id: u64, first: *const Payload, count: usize) {
    // SAFETY: NVTX asks for such an array.
    let payloads = unsafe { Payloads::new(first, count) };
    ranges::end_amended(id, Some(&|row, thread| payloads.amendment(row, domain.domain(), thread)));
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
