//! The ways in which a call describes a range or a mark, and how each leads to a row.
//!
//! @relation(FLOW-2, DATA-12, scope=file)

use super::extension::payload::Contents;
use super::handle::Handle;
use super::rows::{key_of, unnamed_row};
use crate::foreign::nvtx::{Attributes, Counted, Message, PAYLOAD_EXTENDED, PAYLOAD_NONE, Payload};
use crate::foreign::text::Narrow;
use crate::state::RECORDER;
use rangekeeper_core::model::{DomainId, Kind, Named, RangeId, RowKey, Value};
use rangekeeper_core::record::{Text, Thread};

pub trait Event: Copy {
    /// The event's row and numeric payload.
    fn resolve(self, kind: Kind, domain: DomainId, thread: &mut Thread) -> (Named, Value);

    /// For a call without a lane. A name in a payload is not looked at, and may have any budget.
    fn may_have_budget(self, _key: RowKey) -> bool {
        true
    }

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

    #[inline(never)]
    fn may_have_budget(self, key: RowKey) -> bool {
        self.is_some_and(|text| RECORDER.names.has_budget_for(key, &text.to_name()))
    }

    #[inline(always)]
    fn cached_row(self, key: RowKey, thread: &mut Thread) -> Option<RangeId> {
        thread.cached_plain_row(key, self.filter(|_| RECORDER.names.is_no_category(0))?)
    }
}

/// Attributes that are valid for the call, or null.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Described<'a>(Option<&'a Attributes>);

impl Described<'_> {
    /// The message, if it is narrow text and nothing else matters. NVIDIA's C++ wrapper sends these.
    #[inline(always)]
    pub fn only_text(self) -> Option<Narrow> {
        let it = self.0.filter(|it| it.payload_type == PAYLOAD_NONE && it.category == 0)?;
        if let Message::Narrow(text) = it.message() { text } else { None }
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

    #[inline(never)]
    fn may_have_budget(self, key: RowKey) -> bool {
        self.0.is_some_and(|it| match it.message() {
            _ if it.payload_type == PAYLOAD_EXTENDED => true,
            Message::Registered(string) => {
                RECORDER.names.has_budget_for_string(key, Handle(string).number())
            }
            Message::Narrow(text) => text.may_have_budget(key),
            Message::Wide(text) => text.may_have_budget(key),
            _ => false,
        })
    }

    #[inline(always)]
    fn cached_row(self, key: RowKey, thread: &mut Thread) -> Option<RangeId> {
        let it = self.0?;
        let Message::Registered(string) = it.message() else { return None };
        let is_simple =
            it.payload_type == PAYLOAD_NONE && RECORDER.names.is_no_category(it.category);
        thread.cached_registered_row(key, is_simple.then_some(Handle(string).number())?)
    }
}

impl Event for &Counted<Payload> {
    #[inline(never)]
    fn resolve(self, kind: Kind, domain: DomainId, thread: &mut Thread) -> (Named, Value) {
        let contents = Contents::read(self, domain);
        let key = key_of(kind, domain, contents.category.unwrap_or(0));
        (contents.own_row(key, thread), contents.value)
    }
}

impl Attributes {
    #[inline(always)]
    fn row(&self, key: RowKey, thread: &mut Thread) -> Named {
        match self.message() {
            Message::Registered(string) => thread.registered_row(key, Handle(string).number()),
            Message::Narrow(text) => text_row(text, key, thread),
            Message::Wide(text) => text_row(text, key, thread),
            other => unnamed_row(key, matches!(other, Message::Unknown)),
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
        let payloads = self.payloads();
        let contents = Contents::read(&payloads, domain);
        let category = contents.category.map(|it| RECORDER.names.category(domain, it));
        let key = category.map_or(key, |category| key.in_category(category));
        let own = (!matches!(self.message(), Message::None))
            .then_some(|thread: &mut Thread| self.row(key, thread));
        (contents.row(key, thread, own), contents.value)
    }
}
