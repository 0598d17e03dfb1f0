//! Reads a payload schema into a layout. A nested schema has its layout already, so nothing recurses.

use super::entry::{Entry, Type, narrowed};
use super::layout::{Field, Form, Layout, Limit, Message, Scope, Semantics, UNKNOWN};
use super::number::Number;
use super::registry::{Item, Namespace, id_or_dynamic};
use crate::foreign::nvtx::Counted;
use crate::foreign::text::Narrow;
use crate::nvtx::handle::Handle;
use crate::nvtx::naming::is_on;
use crate::nvtx::rows::{add_string, copied};
use rangekeeper_core::bound::at_most;
use rangekeeper_core::limits::SCHEMA_ENTRIES;
use rangekeeper_core::model::DomainId;

// Bits of `fieldMask`.
const HAS_NAME: u64 = 1 << 1;
const HAS_KIND: u64 = 1 << 2;
const HAS_ENTRIES: u64 = 1 << 4 | 1 << 5;
const HAS_SIZE: u64 = 1 << 6;
const HAS_ALIGNMENT: u64 = 1 << 7;
const HAS_ID: u64 = 1 << 8;
const ENUM_HAS_SIZE: u64 = 1 << 4;
const ENUM_HAS_ID: u64 = 1 << 5;

/// The kinds after this one are unions.
const DYNAMIC: u64 = 2;

/// `nvtxPayloadSchemaAttr_t`, as far as it is used. The mask says which fields hold anything.
#[repr(C)]
pub struct Schema {
    mask: u64,
    name: Option<Narrow>,
    kind: u64,
    flags: u64,
    entries: Counted<Entry>,
    size: usize,
    packing: usize,
    id: u64,
}

/// `nvtxPayloadEnumAttr_t`, as far as it is used.
#[repr(C)]
pub struct Enumeration {
    mask: u64,
    unused: [usize; 3],
    size: usize,
    id: u64,
}

/// One without a usable size stays an unknown type.
///
/// @relation(MEM-10, scope=function)
pub extern "C" fn register_enum(domain: Handle, enumeration: Option<&Enumeration>) -> u64 {
    let Some(it) = enumeration.filter(|_| is_on()) else { return 0 };
    let wanted = if it.mask & ENUM_HAS_ID != 0 { it.id } else { 0 };
    match Number::of_enum(if it.mask & ENUM_HAS_SIZE != 0 { it.size } else { 0 }) {
        Some(number) => {
            Item::Enum(number).register(Namespace::Types, domain.domain(), wanted, false)
        }
        None => id_or_dynamic(wanted),
    }
}

/// @relation(MEM-10, scope=function)
pub extern "C" fn register(domain: Handle, schema: Option<&Schema>) -> u64 {
    let Some(schema) = schema.filter(|_| is_on()) else { return 0 };
    let (domain, mut layout) = (domain.domain(), Layout::EMPTY);
    if schema.has(HAS_NAME) {
        layout.name = string(schema.name);
    }
    if schema.has(HAS_ENTRIES)
        && let Some(entries) = schema.entries.up_to(SCHEMA_ENTRIES)
    {
        schema.place_entries(entries, domain, &mut layout);
    }
    if schema.has(HAS_SIZE) && schema.size != 0 && schema.kind() != DYNAMIC {
        (layout.size, layout.is_size_inferred) = (narrowed(schema.size as u64), false);
    }
    let wanted = if schema.has(HAS_ID) { schema.id } else { 0 };
    Item::Schema(layout).register(Namespace::Types, domain, wanted, false)
}

#[inline(never)]
fn string(text: Option<Narrow>) -> u16 {
    if text.is_some() { add_string(&copied(text)).0 } else { 0 }
}

fn aligned(offset: u32, alignment: u32) -> u32 {
    offset.checked_next_multiple_of(alignment).unwrap_or(UNKNOWN)
}

impl Schema {
    fn has(&self, bits: u64) -> bool {
        self.mask & bits == bits
    }

    fn kind(&self) -> u64 {
        if self.has(HAS_KIND) { self.kind } else { 0 }
    }

    /// An entry that states no offset follows the one before it, as in a C struct. After one whose size
    /// we cannot tell, only stated offsets are of use.
    ///
    /// @relation(MEM-10, scope=function)
    fn place_entries(&self, entries: &[Entry], domain: DomainId, layout: &mut Layout) {
        let is_packed = self.has(HAS_ALIGNMENT) && self.packing != 0;
        let packing = if is_packed { narrowed(self.packing as u64) } else { UNKNOWN };
        let (is_union, mut end, mut extent) = (self.kind() > DYNAMIC, 0, 0);
        let mut lengths = const { [None; SCHEMA_ENTRIES] };
        for (index, entry) in at_most!(SCHEMA_ENTRIES, entries.iter().enumerate()) {
            let kind = Type::of(domain, entry.kind);
            let footprint = entry.footprint(kind);
            let alignment = if footprint.alignment == UNKNOWN {
                UNKNOWN
            } else {
                footprint.alignment.min(packing)
            };
            let is_implied = entry.offset == 0 && !is_union;
            let offset = if is_implied { aligned(end, alignment) } else { narrowed(entry.offset) };
            end = offset.saturating_add(footprint.size);
            (extent, layout.alignment) = (extent.max(end), layout.alignment.max(alignment));

            // Which member of a union holds anything changes from payload to payload.
            let offset = u16::try_from(offset).ok().filter(|_| !is_union);
            if entry.is_message() {
                let message = offset.zip(entry.form(kind, &lengths));
                set_message(layout, message.map(|(offset, form)| Message { offset, form }));
                layout.skip_in_sample(1);
                continue;
            }
            let offset = offset.filter(|_| entry.is_plain());
            if let (Type::Number(number), Some(length)) = (kind, lengths.get_mut(index)) {
                *length = offset.map(|offset| Limit::At(offset, number));
            }
            add_entry(layout, domain, entry, kind, offset);
        }
        if let left_out @ 1.. = self.entries.count().wrapping_sub(entries.len()) {
            layout.skip_in_sample(narrowed(left_out as u64));
            layout.skip_in_event(1);
            (extent, layout.alignment) = (UNKNOWN, UNKNOWN);
        }
        (layout.size, layout.is_size_inferred) = (aligned(extent.max(1), layout.alignment), true);
    }
}

/// `None` is a message that cannot be read.
fn set_message(layout: &mut Layout, message: Option<Message>) {
    match message {
        Some(_) => layout.message = message,
        None => layout.skip_in_event(1),
    }
}

/// `offset` is `None` unless the entry is one value at a known place.
///
/// @relation(MEM-10, scope=function)
fn add_entry(
    layout: &mut Layout,
    domain: DomainId,
    entry: &Entry,
    kind: Type,
    offset: Option<u16>,
) {
    layout.skip_in_event(entry.has_role().into());
    if entry.is_about_time() {
        return;
    }
    let semantics = Semantics::read(&entry.semantics, domain);
    if !entry.has_role() {
        layout.scope = layout.scope.or(semantics.scope);
    }
    match (kind, offset) {
        (Type::Number(number), Some(offset)) => {
            layout.add_field(Field {
                offset,
                number: Some(number),
                id: string(entry.name),
                semantics,
            });
        }
        (Type::Category, Some(_)) => {
            layout.category = offset;
            layout.skip_in_sample(1);
        }
        (Type::Category, None) => layout.skip_in_event(1),
        // It may change from one sample to the next, and a row has one scope.
        (Type::Scope, _) => layout.scope = Scope::UNKNOWN,
        (Type::Schema(inner), _) => {
            add_nested(layout, inner, offset);
            layout.skip_in_sample(entry.elements().saturating_mul(inner.values().into()));
        }
        (Type::String(_), _) => layout.skip_in_sample(1),
        _ => layout.skip_in_sample(entry.elements()),
    }
}

/// Of a nested schema only the message is served, unless that has its length in an entry.
fn add_nested(layout: &mut Layout, inner: &Layout, at: Option<u16>) {
    layout.skip_in_event(inner.skipped_in_event.saturating_add(inner.category.is_some().into()));
    match inner.message {
        None => {}
        Some(Message { form: Form::Text { limit: Limit::At(..), .. }, .. }) => {
            set_message(layout, None)
        }
        Some(Message { offset, form }) => {
            let offset = at.and_then(|at| at.checked_add(offset));
            set_message(layout, offset.map(|offset| Message { offset, form }));
        }
    }
    if inner.scope != Scope::NONE {
        // Whether that is also the scope of what surrounds it, NVTX does not say.
        layout.scope = Scope::UNKNOWN;
    }
}
