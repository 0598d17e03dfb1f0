//! Shorthand for using the library's recorder, which each execution of a model finds new.

use rangekeeper_models::inside::Seen;
use rangekeeper_models::model::{
    Budget, DomainId, Kind, Name, RangeId, RowKey, StringId, Ticks, Value, scope,
};
use rangekeeper_models::record::Thread;
use rangekeeper_models::rules::blob::{self, Entry, Head, Refusal};
use rangekeeper_models::state::RECORDER;

pub fn attach(id: u32) -> Thread {
    RECORDER.attach(id).unwrap()
}

/// Every field says which range it is, so a mixture of two is neither.
pub fn range(number: u16, thread: u32) -> Seen {
    let (payload, start) = (Value::Unsigned(number.into()), Ticks(number.into()));
    Seen { row: RangeId(number), payload, start, thread }
}

pub fn start(thread: &mut Thread, number: u16) -> u64 {
    let Seen { row, payload, start, .. } = range(number, 0);
    thread.start(DomainId::DEFAULT, row, payload, || start)
}

pub fn end(thread: &mut Thread, id: u64) {
    thread.end(id, |_| Ticks(100), None);
}

pub fn push(thread: &mut Thread, number: u16) {
    let Seen { row, payload, start, .. } = range(number, 0);
    thread.push(DomainId::DEFAULT, row, payload, || start);
}

pub fn pop(thread: &mut Thread) {
    thread.pop(DomainId::DEFAULT, Ticks(100));
}

pub fn name(text: &str) -> Name {
    Name::new(text.as_bytes())
}

pub fn key() -> RowKey {
    RowKey::new(Kind::PushPop, DomainId::DEFAULT, StringId::NONE)
}

pub fn row(text: &str) -> RangeId {
    RECORDER.names.add_row(key(), &name(text), &RECORDER.health).named.row
}

pub fn time(thread: &mut Thread, row: RangeId, start: u64, end: u64) {
    thread.push(DomainId::DEFAULT, row, Value::None, || Ticks(start));
    thread.pop(DomainId::DEFAULT, Ticks(end));
}

pub fn add_budget(entry: Entry<'_>) -> Result<(), Refusal> {
    RECORDER.add_budget(&entry, Ticks(0))
}

pub fn configure(entries: &[Entry<'_>]) {
    let mut space = [0; 128];
    let compiled = blob::write(Head::default(), entries, &mut space).unwrap();
    RECORDER.configure(compiled, &rangekeeper_models::model::Name::EMPTY, Ticks(0)).unwrap();
}

/// A budget for any domain, which is a pattern if it has a star.
pub fn budget(name: &str) -> Entry<'_> {
    Entry {
        process: b"",
        scope: scope::ANY_DOMAIN,
        domain: b"",
        name: name.as_bytes(),
        is_pattern: name.contains('*'),
        budget: Budget { max_ns: 1, ..Budget::default() },
    }
}
