//! One entry of a schema: what it is, and how much space it takes.

use super::layout::{Form, Layout, Limit, UNKNOWN};
use super::number::Number;
use super::registry::{Item, Namespace};
use crate::foreign::nvtx::Links;
use crate::foreign::text::Narrow;
use rangekeeper_core::model::DomainId;

// An entry's flags.
const POINTER: u64 = 1 << 1 | 1 << 8;
const OFFSET: u64 = 1 << 2 | 1 << 3;
const ARRAY: u64 = 7 << 4;
const ARRAY_FIXED: u64 = 1 << 4;
const ARRAY_ZERO_TERMINATED: u64 = 2 << 4;
const ARRAY_LENGTH_INDEX: u64 = 3 << 4;
const MESSAGE: u64 = 1 << 10;
const TIMESTAMP: u64 = 2 << 10;
const ROLE: u64 = 7 << 12;

const POINTER_BYTES: u32 = usize::BITS / 8;

/// What the id of an entry's, payload's or counter's type stands for.
#[derive(Clone, Copy)]
pub enum Type {
    /// Enums too.
    Number(Number),
    /// With the bytes of a unit.
    String(u8),
    RegisteredString,
    Category,
    Scope,
    Schema(&'static Layout),
    /// Colours, and bytes that are there to be pointed at or dumped.
    NoValue,
    /// A value that we cannot read, with its size if we know it.
    Other(u32),
}

impl Type {
    /// From `NVTX_PAYLOAD_ENTRY_TYPE_*` or a registered id.
    ///
    /// @relation(MEM-10, scope=function)
    #[inline(never)]
    pub fn of(domain: DomainId, id: u64) -> Self {
        match id {
            75 | 76 => Self::String(1),
            77 => Self::String(2),
            78 => Self::String(4),
            80 => Self::RegisteredString,
            68 => Self::Category,
            70 => Self::Scope,
            69 | 1022 | 1023 => Self::NoValue,
            25 => Self::Other(1),
            26 | 42 | 50 => Self::Other(2),
            24 | 27 | 52 | 71 | 73 => Self::Other(4),
            67 | 72 | 74 => Self::Other(8),
            33 | 34 | 45 => Self::Other(16),
            23 => Self::Other(POINTER_BYTES),
            // A `long double`, on each of our targets.
            21 => Self::Other(2 * POINTER_BYTES),
            _ => match Item::find(Namespace::Types, domain, id) {
                Some(Item::Schema(layout)) => Self::Schema(layout),
                Some(Item::Enum(number)) => Self::Number(*number),
                _ => Number::of_type(id).map_or(Self::Other(UNKNOWN), Self::Number),
            },
        }
    }

    /// How a message of this type is read. UTF-16 is not served.
    pub fn form(self, indirect: bool, limit: Limit) -> Option<Form> {
        match self {
            Self::String(unit @ (1 | 4)) => Some(Form::Text { wide: unit == 4, indirect, limit }),
            Self::RegisteredString if !indirect => Some(Form::Registered),
            _ => None,
        }
    }
}

/// `nvtxPayloadSchemaEntry_t`.
#[repr(C)]
pub struct Entry {
    flags: u64,
    pub kind: u64,
    pub name: Option<Narrow>,
    description: usize,
    length: u64,
    pub offset: u64,
    pub semantics: Links,
    reserved: usize,
}

/// What an entry takes in its payload. Each may be `UNKNOWN`.
pub struct Footprint {
    pub size: u32,
    pub alignment: u32,
}

/// @relation(MEM-10, scope=function)
pub fn narrowed(number: u64) -> u32 {
    u32::try_from(number).unwrap_or(UNKNOWN)
}

impl Entry {
    pub fn is_message(&self) -> bool {
        self.flags & MESSAGE != 0
    }

    pub fn is_about_time(&self) -> bool {
        self.flags & TIMESTAMP != 0
    }

    /// Whether it is a counter, or the time of a range's begin or end or of a mark.
    pub fn has_role(&self) -> bool {
        self.flags & ROLE != 0
    }

    /// Whether it is one value that lies in the payload itself.
    pub fn is_plain(&self) -> bool {
        self.flags & (POINTER | OFFSET | ARRAY) == 0
    }

    /// How many of its type it stands for, as far as the schema says.
    pub fn elements(&self) -> u32 {
        if self.flags & ARRAY == ARRAY_FIXED { narrowed(self.length) } else { 1 }
    }

    /// A string without a length or an array flag can only be a `char *`.
    fn is_pointer(&self, kind: Type) -> bool {
        self.flags & POINTER != 0
            || (matches!(kind, Type::String(_)) && self.length == 0 && self.flags & ARRAY == 0)
    }

    /// @relation(MEM-10, scope=function)
    pub fn footprint(&self, kind: Type) -> Footprint {
        if self.is_pointer(kind) {
            return Footprint { size: POINTER_BYTES, alignment: POINTER_BYTES };
        }
        let unit = match kind {
            // NVTX does not say how wide an offset is.
            _ if self.flags & OFFSET != 0 => {
                return Footprint { size: UNKNOWN, alignment: UNKNOWN };
            }
            Type::Number(number) => number.size() as u32,
            Type::String(unit) => unit.into(),
            Type::RegisteredString => POINTER_BYTES,
            Type::Category | Type::NoValue => 4,
            Type::Scope => 8,
            Type::Schema(layout) => layout.size,
            Type::Other(size) => size,
        };
        let count = match self.flags & ARRAY {
            0 if !matches!(kind, Type::String(_)) => 1,
            0 | ARRAY_FIXED => narrowed(self.length),
            _ => UNKNOWN,
        };
        let alignment = if let Type::Schema(layout) = kind { layout.alignment } else { unit };
        Footprint { size: unit.saturating_mul(count), alignment }
    }

    /// How it is read as a message. `lengths` has a place for each entry that may be its length.
    ///
    /// @relation(MEM-10, scope=function)
    pub fn form(&self, kind: Type, lengths: &[Option<Limit>]) -> Option<Form> {
        let limit = match self.flags & (ARRAY | OFFSET) {
            0 | ARRAY_FIXED if self.length != 0 => {
                Limit::Fixed(u16::try_from(self.length).unwrap_or(u16::MAX))
            }
            0 | ARRAY_ZERO_TERMINATED => Limit::Fixed(u16::MAX),
            ARRAY_LENGTH_INDEX => (*lengths.get(usize::try_from(self.length).ok()?)?)?,
            _ => return None,
        };
        kind.form(self.is_pointer(kind), limit)
    }
}
