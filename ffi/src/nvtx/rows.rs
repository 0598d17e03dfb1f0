//! The recorder's rows and strings, as the NVTX calls need them. Each function counts what it loses.

use crate::foreign::text::Narrow;
use crate::state::RECORDER;
use rangekeeper_core::model::{DomainId, Health, Kind, Name, Named, RowKey, StringId};
use rangekeeper_core::names::UNNAMED;
use rangekeeper_core::record::{Text, Thread};

/// @relation(DATA-12, scope=function)
#[inline(always)]
pub fn key_of(kind: Kind, domain: DomainId, category: u32) -> RowKey {
    RowKey::new(kind, domain, RECORDER.names.category(domain, category))
}

/// @relation(FLOW-2, scope=function)
#[cold]
#[inline(never)]
pub fn unnamed_row(key: RowKey, is_mistake: bool) -> Named {
    RECORDER.health.add(Health::BadArguments, is_mistake.into());
    RECORDER.names.add_row(key, &Name::whole(UNNAMED), &RECORDER.health).named
}

pub fn skipped(values: usize) {
    RECORDER.health.add(Health::ValuesSkipped, values as u64);
}

/// A number in the name of a field is no id.
#[inline(never)]
pub fn add_string(name: &Name) -> StringId {
    RECORDER.names.add_whole_string(name, &RECORDER.health)
}

/// `None` for no string, and for one that found the table full.
#[inline(never)]
pub fn text_of(string: StringId) -> Option<&'static [u8]> {
    RECORDER.names.string(string.0.into()).map(|text| text.bytes())
}

#[inline(never)]
pub fn add_row(key: RowKey, name: &Name) -> Named {
    RECORDER.health.add(Health::NamesCut, name.is_cut().into());
    RECORDER.names.add_row(key, name, &RECORDER.health).named
}

/// The row that has a string for its name.
#[inline(never)]
pub fn string_row(key: RowKey, string: usize, thread: &mut Thread) -> Named {
    thread.registered_row(key, string)
}

/// Empty for a null pointer. It is apart, because a name built in line costs hundreds of bytes of code.
#[inline(never)]
pub fn copied(text: Option<Narrow>) -> Name {
    text.map_or(Name::EMPTY, Text::to_name)
}
