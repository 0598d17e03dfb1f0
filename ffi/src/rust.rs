//! What the Rust API calls: the recording calls, for a name that is a `str`.

use crate::clock::now;
use crate::entry::with_thread;
use crate::nvtx::event::Spelled;
use crate::nvtx::handle::Handle;
use crate::nvtx::ranges;
use crate::state::RECORDER;
use rangekeeper_core::limits::NAME_BYTES;
use rangekeeper_core::model::{DomainId, Kind, Name, RowKey, StringId, Value};
use rangekeeper_core::record::{Spelling, Text};

#[derive(Clone, Copy)]
struct Str<'a>(&'a str);

impl Str<'_> {
    /// It ends at a zero, as every other name does.
    fn up_to(&self, limit: usize) -> &[u8] {
        let first = self.0.as_bytes().get(..limit).unwrap_or(self.0.as_bytes());
        first.split(|byte| *byte == 0).next().unwrap_or_default()
    }
}

impl Text for Str<'_> {
    #[inline(always)]
    fn address(self) -> usize {
        self.0.as_ptr().addr()
    }

    fn to_name(self) -> Name {
        Name::new(self.up_to(usize::MAX))
    }

    fn bytes(&self) -> &[u8] {
        self.up_to(NAME_BYTES + 1)
    }

    #[inline(always)]
    fn spells(self, name: Spelling<'_>) -> bool {
        self.0.as_bytes() == name.bytes()
    }
}

pub fn push(name: &str) {
    ranges::push_text(Handle::NULL, Spelled::new(Some(Str(name))));
}

pub fn pop() {
    ranges::default_pop();
}

pub fn mark(name: &str) {
    ranges::mark(Handle::NULL, &Spelled::new(Some(Str(name))));
}

pub fn sample(name: &str, value: Value) {
    let key = RowKey::new(Kind::Counter, DomainId::DEFAULT, StringId::NONE);
    let result = with_thread(|thread| {
        if RECORDER.is_recording() {
            let row = thread.plain_row(key, Str(name));
            thread.instant(row, value, now());
        }
    });
    if let Err(refusal) = result {
        refusal.note(|| RECORDER.names.has_budget_for(key, &Str(name).to_name()));
    }
}
