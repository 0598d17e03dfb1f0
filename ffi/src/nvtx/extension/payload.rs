//! Events that carry their name in a payload.

use super::entry::Type;
use super::layout::{Form, Layout, Limit, Message, Scope};
use super::number::Number;
use crate::foreign::nvtx::{Counted, Payload};
use crate::nvtx::handle::Handle;
use crate::nvtx::rows::{add_row, skipped, string_row, unnamed_row};
use crate::state::RECORDER;
use rangekeeper_core::bound::at_most;
use rangekeeper_core::limits::EVENT_PAYLOADS;
use rangekeeper_core::model::{DomainId, Named, RangeId, RowKey, Value};
use rangekeeper_core::record::Thread;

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

/// What the call that ends a range of this row changes in its name and its value. No range escapes its budget so.
///
/// @relation(DATA-12, DET-1, scope=function)
#[inline(never)]
pub fn amendment(
    payloads: &Counted<Payload>,
    row: RangeId,
    domain: DomainId,
    thread: &mut Thread,
) -> (Option<Named>, Value) {
    if row == RangeId::NONE {
        return (None, Value::None);
    }
    let contents = Contents::read(payloads, domain);
    let named = RECORDER.names.row(row).and_then(|(key, name)| {
        let category = contents.category.map(|it| RECORDER.names.category(key.domain(), it));
        let key = category.map_or(key, |category| key.in_category(category));
        if contents.has_message() {
            return Some(contents.own_row(key, thread));
        }
        category.map(|_| add_row(key, &name.to_name()))
    });
    let named = named.filter(|it| RECORDER.names.rules.keeps_budget(row, it.row));
    // A range of the overflow row has lost its kind and category, and stays there.
    skipped(usize::from(contents.has_message() && named.is_none()));
    (named, contents.value)
}

impl<'a> Contents<'a> {
    /// Counts what it cannot serve, so call it once for an event.
    ///
    /// @relation(MEM-10, scope=function)
    #[inline(never)]
    pub fn read(payloads: &'a Counted<Payload>, domain: DomainId) -> Self {
        let mut found = Self {
            message: None,
            string: None,
            schema_name: 0,
            category: None,
            value: Value::None,
        };
        let served = payloads.up_to(EVENT_PAYLOADS).unwrap_or_default();
        let mut missing = payloads.count().saturating_sub(served.len());
        // NVTX says that a payload without a size is ignored.
        for payload in at_most!(EVENT_PAYLOADS, served).filter(|payload| payload.size != 0) {
            missing = missing.saturating_add(found.take(payload, domain));
        }
        skipped(missing);
        found
    }

    /// Returns how many of the payload's values it has skipped.
    ///
    /// @relation(MEM-10, scope=function)
    fn take(&mut self, payload: &'a Payload, domain: DomainId) -> usize {
        match Type::of(domain, payload.schema) {
            Type::NoValue => 0,
            _ if payload.is_null() => 1,
            Type::Number(number) => {
                let Some(value) = number.read(payload.up_to(number.size()), 0) else { return 1 };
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
    pub fn own_row(&self, key: RowKey, thread: &mut Thread) -> Named {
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
    #[inline(never)]
    fn natural(&self, offset: u16, number: Number) -> Option<u64> {
        number.read_natural(self.up_to(number.size().saturating_add(offset.into())), offset)
    }

    /// `None` if the payload is too short for its message, or that is null.
    ///
    /// @relation(MEM-10, scope=function)
    fn row(&self, message: Message, key: RowKey, thread: &mut Thread) -> Option<Named> {
        let Form::Text { wide, indirect, limit } = message.form else {
            return Some(string_row(
                key,
                Handle(self.word(message.offset.into())?).number(),
                thread,
            ));
        };
        let limit = match limit {
            Limit::Fixed(units) => units,
            Limit::At(offset, number) => {
                u16::try_from(self.natural(offset, number)?).unwrap_or(u16::MAX)
            }
        };
        Some(add_row(key, &self.text(message.offset.into(), wide, indirect, limit.into())?))
    }
}
