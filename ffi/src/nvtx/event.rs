//! The ways in which a call describes a range or a mark, and how each leads to a row.

use super::extension::payload::Contents;
use super::handle::Handle;
use super::rows::{key_of, unnamed_row};
use crate::foreign::nvtx::{Attributes, Counted, Message, PAYLOAD_EXTENDED, PAYLOAD_NONE, Payload};
use crate::foreign::text::Narrow;
use crate::platform::cycle_counter;
use crate::state::RECORDER;

use rangekeeper_core::model::{DomainId, Kind, Named, RowKey, Value};
use rangekeeper_core::names::Site;
use rangekeeper_core::record::{Known, Place, Text, Thread};

/// What a call says of its row besides the event.
#[derive(Clone, Copy)]
pub struct Where {
    pub kind: Kind,
    pub handle: Handle,
    pub domain: DomainId,
}

impl Where {
    /// A handle that is not the number of a domain is looked at in each call.
    #[inline(always)]
    fn site(self, category: u32, thread: &Thread) -> Site {
        thread
            .site(self.kind, self.handle.0, category)
            .forgotten_if(self.handle.known_domain().is_none())
    }

    #[inline(always)]
    fn key(self, category: u32) -> RowKey {
        key_of(self.kind, self.domain, category)
    }
}

pub trait Event {
    /// The event's row and numeric payload.
    fn resolve(&self, at: Where, thread: &mut Thread) -> (Named, Value);

    /// For a call without a lane. A name in a payload is not looked at, and may have any budget.
    fn may_have_budget(&self, _key: RowKey) -> bool {
        true
    }
}

/// A text, and a category.
#[derive(Clone, Copy)]
pub struct Spelled<T> {
    text: Option<T>,
    category: u32,
}

impl<T: Text> Spelled<T> {
    #[inline(always)]
    pub fn new(text: Option<T>) -> Self {
        Self { text, category: 0 }
    }

    #[inline(always)]
    pub fn known(self, kind: Kind, domain: Handle, thread: &Thread) -> Result<&Known, Place> {
        thread.known_text(thread.site(kind, domain.0, self.category), self.text.ok_or(Place::Free)?)
    }

    /// For a push of one that is not known at its address.
    #[inline(always)]
    pub fn push_by_text(self, handle: Handle, place: Place, thread: &Thread) -> Option<i32> {
        let text = self.text?;
        let (bytes, site) = (text.bytes(), thread.site(Kind::PushPop, handle.0, self.category));
        let key = key_of(Kind::PushPop, handle.known_domain()?, self.category);
        thread.push_by_text(site, key, (bytes, place), cycle_counter)
    }

    /// The same, for all the calls that need not have it in line.
    #[inline(never)]
    pub fn look_up(self, kind: Kind, domain: Handle, thread: &Thread) -> Result<&Known, Place> {
        self.known(kind, domain, thread)
    }

    #[inline(never)]
    fn row(self, at: Where, thread: &mut Thread) -> Named {
        let known = self.look_up(at.kind, at.handle, thread).map(|it| it.row.into());
        known.unwrap_or_else(|place| {
            let (site, key) = (at.site(self.category, thread), at.key(self.category));
            self.text.map_or_else(
                || unnamed_row(key, true),
                |text| thread.find_text(site, key, text, place),
            )
        })
    }
}

impl<T: Text> Event for Spelled<T> {
    #[inline(always)]
    fn resolve(&self, at: Where, thread: &mut Thread) -> (Named, Value) {
        (self.row(at, thread), Value::None)
    }

    #[inline(never)]
    fn may_have_budget(&self, key: RowKey) -> bool {
        self.text.is_some_and(|text| RECORDER.names.has_budget_for(key, &text.to_name()))
    }
}

/// Attributes that are valid for the call, or null.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Described<'a>(Option<&'a Attributes>);

/// Attributes without a payload.
pub enum Simple {
    Registered(Registered),
    /// NVIDIA's C++ wrapper sends these.
    Narrow(Spelled<Narrow>),
}

#[derive(Clone, Copy)]
pub struct Registered {
    string: Handle,
    category: u32,
}

impl Registered {
    #[inline(always)]
    pub fn known(self, kind: Kind, domain: Handle, thread: &Thread) -> Option<&Known> {
        thread.known_string(thread.site(kind, domain.0, self.category), self.string.0)
    }

    #[inline(always)]
    fn row(self, at: Where, thread: &mut Thread) -> Named {
        let Self { string, category } = self;
        let known = self.known(at.kind, at.handle, thread).map(|it| it.row.into());
        known.unwrap_or_else(|| {
            thread.find_string(
                at.site(category, thread),
                at.key(category),
                string.0,
                string.number(),
            )
        })
    }
}

impl Described<'_> {
    #[inline(always)]
    pub fn known_with_number(
        self,
        kind: Kind,
        domain: Handle,
        thread: &Thread,
    ) -> Option<(&Known, Value)> {
        let it @ &Attributes { category, .. } =
            self.0.filter(|it| it.payload_type != PAYLOAD_EXTENDED)?;
        let known = match it.message() {
            Message::Registered(string) => {
                Registered { string: Handle(string), category }.known(kind, domain, thread)
            }
            Message::Narrow(text) => Spelled { text, category }.look_up(kind, domain, thread).ok(),
            _ => None,
        };
        Some((known?, it.number()))
    }

    #[inline(always)]
    pub fn simple(self) -> Option<Simple> {
        let it = self.0.filter(|it| it.payload_type == PAYLOAD_NONE)?;
        if let Message::Registered(string) = it.message() {
            return Some(Simple::Registered(Registered {
                string: Handle(string),
                category: it.category,
            }));
        }
        core::hint::cold_path();
        let Message::Narrow(text) = it.message() else { return None };
        Some(Simple::Narrow(Spelled { text, category: it.category }))
    }
}

impl Event for Described<'_> {
    /// @relation(FLOW-2, DATA-12, scope=function)
    #[inline(always)]
    fn resolve(&self, at: Where, thread: &mut Thread) -> (Named, Value) {
        match self.0 {
            None => (unnamed_row(at.key(0), true), Value::None),
            Some(it) if it.payload_type == PAYLOAD_EXTENDED => it.resolve_extended(at, thread),
            Some(it) => (it.row(at, it.category, thread), it.number()),
        }
    }

    /// @relation(DET-10, scope=function)
    #[inline(never)]
    fn may_have_budget(&self, key: RowKey) -> bool {
        self.0.is_some_and(|it| match it.message() {
            _ if it.payload_type == PAYLOAD_EXTENDED => true,
            Message::Registered(string) => {
                RECORDER.names.has_budget_for_string(key, Handle(string).number())
            }
            Message::Narrow(text) => Spelled::new(text).may_have_budget(key),
            Message::Wide(text) => Spelled::new(text).may_have_budget(key),
            _ => false,
        })
    }
}

impl Event for Counted<Payload> {
    #[inline(never)]
    fn resolve(&self, at: Where, thread: &mut Thread) -> (Named, Value) {
        let contents = Contents::read(self, at.domain);
        (contents.own_row(at.key(contents.category.unwrap_or(0)), thread), contents.value)
    }
}

impl Attributes {
    #[inline(never)]
    fn row(&self, at: Where, category: u32, thread: &mut Thread) -> Named {
        match self.message() {
            Message::Registered(string) => {
                Registered { string: Handle(string), category }.row(at, thread)
            }
            Message::Narrow(text) => Spelled { text, category }.row(at, thread),
            Message::Wide(text) => Spelled { text, category }.row(at, thread),
            other => unnamed_row(at.key(category), matches!(other, Message::Unknown)),
        }
    }

    /// The narrow types are at the union's start, which is its low half.
    ///
    /// @relation(DATA-20, DET-24, scope=function)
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
    fn resolve_extended(&self, at: Where, thread: &mut Thread) -> (Named, Value) {
        let payloads = self.payloads();
        let contents = Contents::read(&payloads, at.domain);
        let category = contents.category.unwrap_or(self.category);
        let own = (!matches!(self.message(), Message::None))
            .then_some(|thread: &mut Thread| self.row(at, category, thread));
        (contents.row(at.key(category), thread, own), contents.value)
    }
}
