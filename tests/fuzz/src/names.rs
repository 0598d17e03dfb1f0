//! The target for the scanner of names, and for the short ways that lanes take around it.

use std::ptr;

use rangekeeper_core::limits::NAME_BYTES;
use rangekeeper_core::model::fields::{Choice, Fields, ID};
use rangekeeper_core::model::{
    Budget, DomainId, Id, Kind, Name, Named, RowKey, StringId, Ticks, scope,
};
use rangekeeper_core::record::{Recorder, Spelling, Text};
use rangekeeper_core::rules::blob::Entry;

/// The first line is a budget's name. Each further one is a name, or after a `=` the id in that budget's.
pub fn names(bytes: &[u8]) {
    let text = Vec::from_iter(bytes.iter().copied().filter(|byte| *byte != 0));
    let mut lines = text.split(|byte| *byte == b'\n');
    let rule = lines.next().unwrap_or_default();
    let all = Vec::from_iter(lines.take(64).map(|line| match line.strip_prefix(b"=") {
        Some(id) => Vec::from_iter(rule.split(|byte| *byte == ID)).join(id),
        None => line.to_vec(),
    }));
    for name in &all {
        check_shortening(name);
        check_fields(Name::new(name).bytes());
    }
    check_short_ways(rule, &all);
}

fn check_shortening(text: &[u8]) {
    let name = Name::new(text);
    assert_eq!(name.is_cut(), text.len() > NAME_BYTES);
    assert!(name.is_cut() || name.bytes() == text);
    let keeps_characters = str::from_utf8(text).is_err() || str::from_utf8(name.bytes()).is_ok();
    assert!(keeps_characters, "a character was split: {:?}", name.bytes());
}

fn spans(name: &[u8]) -> Vec<(usize, usize)> {
    Fields::of(name).chosen(Choice::ALL).map(|it| (it.at, it.at + it.text.len())).collect()
}

fn check_fields(name: &[u8]) {
    let (found, shown) = (spans(name), String::from_utf8_lossy(name));
    assert!(found.iter().all(|(at, end)| at < end && *end <= name.len()), "{shown}");
    assert!(found.is_sorted_by(|first, second| first.1 < second.0), "fields touch in {shown}");

    // Folding replaces the fields, and nothing else.
    let mut folded = name.to_vec();
    found.iter().rev().for_each(|(at, end)| drop(folded.splice(*at..*end, [ID])));
    assert_eq!(Fields::of(name).folded(Choice::ALL).bytes(), folded, "{shown}");

    // A family must not depend on its members' values. Only the 0 of `0x` is more than a digit.
    let other = Vec::from_iter(name.iter().enumerate().map(|(at, byte)| {
        let is_value = byte.is_ascii_digit() && !matches!(name.get(at + 1), Some(b'x' | b'X'));
        if is_value { b'0' + (byte - b'0' + 7) % 10 } else { *byte }
    }));
    assert_eq!(spans(&other), found, "{shown}");

    for text in found.iter().map(|(at, end)| &name[*at..*end]) {
        if text.len() <= 19 && text.iter().all(u8::is_ascii_digit) {
            let number = str::from_utf8(text).unwrap().parse().unwrap();
            assert_eq!(Id::new(text).to_number(), Some((number, 1)), "{shown}");
        }
    }
}

/// A lane's cache gives the row, the id and the budget that the tables would.
fn check_short_ways(rule: &[u8], all: &[Vec<u8>]) {
    let key = RowKey::new(Kind::PushPop, DomainId::DEFAULT, StringId::NONE);
    let entry = Entry {
        scope: scope::ANY_DOMAIN,
        domain: b"",
        name: rule,
        is_pattern: false,
        budget: Budget { max_ns: 1, ..Budget::default() },
        process: b"",
    };
    let through = |is_cached: bool| {
        with_recorder(|recorder| {
            let Recorder { names, health, .. } = recorder;
            _ = recorder.add_budget(&entry, Ticks(0));
            let mut thread = recorder.attach(1).unwrap();
            Vec::from_iter(all.iter().chain(all).map(|name| {
                let Named { row, id } = match is_cached {
                    true => thread.plain_row(key, Buffer(name)),
                    false => names.add_row(key, &Name::new(name), health).named,
                };
                let text = String::from_utf8_lossy(names.text_of(row)).into_owned();
                (text, id, names.rules.supervises(row))
            }))
        })
    };
    assert_eq!(through(true), through(false));
}

/// It is mapped, because the sanitizer's allocator would touch all of it.
fn with_recorder<R>(work: impl FnOnce(&'static Recorder) -> R) -> R {
    let (size, access) = (size_of::<Recorder>(), libc::PROT_READ | libc::PROT_WRITE);
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
    // SAFETY: all zeros is a new recorder. The one caller returns nothing that refers to it.
    unsafe {
        let memory = libc::mmap(ptr::null_mut(), size, access, flags, -1, 0);
        assert_ne!(memory, libc::MAP_FAILED);
        let result = work(&*memory.cast());
        libc::munmap(memory, size);
        result
    }
}

/// Two buffers that the application reuses.
#[derive(Clone, Copy)]
struct Buffer<'a>(&'a [u8]);

impl Text for Buffer<'_> {
    fn address(self) -> usize {
        self.0.len() % 2
    }

    fn to_name(self) -> Name {
        Name::new(self.0)
    }

    fn bytes(&self) -> &[u8] {
        &self.0[..self.0.len().min(NAME_BYTES + 1)]
    }

    fn spells(self, name: Spelling<'_>) -> bool {
        self.0 == name.bytes()
    }
}
