//! The payload and counters extensions. What they give is either kept or counted as skipped.

pub mod counters;
mod entry;
mod latest;
mod layout;
mod number;
pub mod payload;
mod registry;
pub mod schema;
mod scope;
mod semantics;
pub mod timing;

use crate::nvtx::text::Narrow;
use crate::process::RECORDER;
use rangekeeper_core::health::Health;
use rangekeeper_core::names::{Name, Named, RowKey, StringId};
use rangekeeper_core::record::{Text, Thread};

fn skipped(values: usize) {
    RECORDER.health.add(Health::ValuesSkipped, values as u64);
}

/// A number in the name of a scope or a field is no id.
#[inline(never)]
fn add_string(name: &Name) -> StringId {
    RECORDER.names.add_whole_string(name, &RECORDER.health)
}

/// `None` for no string, and for one that found the table full.
#[inline(never)]
fn text_of(string: StringId) -> Option<&'static [u8]> {
    RECORDER.names.string(string.0.into()).map(|text| text.bytes())
}

#[inline(never)]
fn add_row(key: RowKey, name: &Name) -> Named {
    RECORDER.health.add(Health::NamesCut, name.is_cut().into());
    RECORDER.names.add_row(key, name, &RECORDER.health).named
}

/// The row that has a string for its name.
#[inline(never)]
fn string_row(key: RowKey, string: usize, thread: &mut Thread) -> Named {
    thread.registered_row(key, string)
}

/// Empty for a null pointer. It is apart, because a name built in line costs hundreds of bytes of code.
#[inline(never)]
fn copied(text: Option<Narrow>) -> Name {
    text.map_or(Name::EMPTY, Text::to_name)
}
