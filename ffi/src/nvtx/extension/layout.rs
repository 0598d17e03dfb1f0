//! What we keep of payload schemas and counters: where their message and their numbers are.

use super::number::Number;
use core::hash::{Hash, Hasher};
use core::num::NonZeroU16;
use rangekeeper_core::bound::at_most;
use rangekeeper_core::limits::GROUP_COUNTERS;
use rangekeeper_core::model::StringId;

/// A size, alignment or offset that a schema does not fix. Sums and products saturate to it.
pub const UNKNOWN: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq, Hash)]
pub struct Layout {
    /// The string of the schema's name, or 0.
    pub name: u16,
    /// Bytes of one payload.
    pub size: u32,
    /// Whether the size comes from the entries, which need not describe all of a payload.
    pub is_size_inferred: bool,
    pub alignment: u32,
    pub message: Option<Message>,
    /// The offset of the event's category.
    pub category: Option<u16>,
    /// That of the fields that have none of their own.
    pub scope: Scope,
    pub fields: Fields,
    /// The values of a counter's sample that are in no field, and so in no row.
    pub skipped_in_sample: u16,
    /// The entries that say something about an event, and are not served.
    pub skipped_in_event: u8,
}

/// Where an event's name is in a payload.
#[derive(Clone, Copy, PartialEq, Hash)]
pub struct Message {
    pub offset: u16,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Form {
    /// A string, in the payload or behind a pointer there.
    Text {
        wide: bool,
        indirect: bool,
        limit: Limit,
    },
    Registered,
}

/// The most units that a string has. It may end earlier, at a zero.
#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Limit {
    Fixed(u16),
    /// In the payload, at this offset.
    At(u16, Number),
}

/// A number in a payload.
#[derive(Clone, Copy, PartialEq, Hash)]
pub struct Field {
    pub offset: u16,
    /// `None` for a counter that is only ever sampled by value.
    pub number: Option<Number>,
    /// The string of the field's name, or 0. In a counter with a fixed scope, it is the field's row.
    pub id: u16,
    pub semantics: Semantics,
}

#[derive(Clone, Copy)]
pub struct Fields {
    count: u8,
    places: [Field; GROUP_COUNTERS],
}

/// The string of a scope's name, or one of the constants.
#[derive(Clone, Copy, PartialEq, Hash)]
pub struct Scope(pub u16);

impl Scope {
    pub const NONE: Self = Self(StringId::NONE.0);
    /// We cannot tell which it is. Its values are skipped, because they might be of several.
    /// That holds for all whose names found the table full, too.
    pub const UNKNOWN: Self = Self(StringId::OVERFLOW.0);
    /// The thread that takes the sample.
    pub const THREAD: Self = Self(StringId::OVERFLOW.0 + 1);
}

#[derive(Clone, Copy, PartialEq, Hash)]
pub struct Scale {
    pub numerator: u64,
    pub denominator: u64,
    pub is_normalised: bool,
}

#[derive(Clone, Copy, PartialEq, Hash)]
pub struct Semantics {
    pub scope: Scope,
    /// Where the scale is in the registry, so that a field without one stays small.
    pub scale: Option<NonZeroU16>,
}

impl Semantics {
    pub const NONE: Self = Self { scope: Scope::NONE, scale: None };
}

impl Layout {
    pub const EMPTY: Self = Self {
        name: 0,
        size: UNKNOWN,
        is_size_inferred: false,
        alignment: 1,
        message: None,
        category: None,
        scope: Scope::NONE,
        fields: Fields { count: 0, places: [Field::of(None); _] },
        skipped_in_sample: 0,
        skipped_in_event: 0,
    };

    pub fn add_field(&mut self, field: Field) {
        match self.fields.places.get_mut(usize::from(self.fields.count)) {
            Some(place) => (*place, self.fields.count) = (field, self.fields.count.wrapping_add(1)),
            None => self.skip_in_sample(1),
        }
    }

    /// All that a sample holds, served or not.
    pub fn values(&self) -> u16 {
        self.skipped_in_sample.saturating_add(self.fields.count.into())
    }

    pub fn skip_in_sample(&mut self, values: u32) {
        let values = u16::try_from(values).unwrap_or(u16::MAX);
        self.skipped_in_sample = self.skipped_in_sample.saturating_add(values);
    }

    pub fn skip_in_event(&mut self, entries: u8) {
        self.skipped_in_event = self.skipped_in_event.saturating_add(entries);
    }
}

impl Field {
    pub const fn of(number: Option<Number>) -> Self {
        Self { offset: 0, number, id: 0, semantics: Semantics::NONE }
    }
}

impl Fields {
    pub fn all_mut(&mut self) -> &mut [Field] {
        self.places.get_mut(..self.count.into()).unwrap_or_default()
    }

    pub fn all(&self) -> &[Field] {
        self.places.get(..self.count.into()).unwrap_or_default()
    }
}

// Not derived, because that would be unrolled for every place, at several KiB of code.
impl PartialEq for Fields {
    fn eq(&self, other: &Self) -> bool {
        self.count == other.count
            && at_most!(GROUP_COUNTERS, self.all().iter().zip(other.all()))
                .all(|(own, its)| own == its)
    }
}

impl Hash for Fields {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.count.hash(hasher);
        at_most!(GROUP_COUNTERS, self.all()).for_each(|field| field.hash(hasher));
    }
}

#[cfg(test)]
#[path = "../../../tests/unit/layout.rs"]
mod tests;
