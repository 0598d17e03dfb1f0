//! Which names a lane remembers, and the fast paths of a call.

use crate::support::*;
use rangekeeper_core::memory::StoredName;
use rangekeeper_core::record::Text;

/// @relation(MEM-7, scope=function)
#[test]
fn a_text_is_remembered_only_with_its_key_and_spelling() {
    let mut rig = Rig::new();
    let [push, mark] = [Kind::PushPop, Kind::Mark].map(|kind| rig.key(kind, DEFAULT, 0));
    assert_eq!(rig.thread(MAIN).cached_plain_row(push, Buffer(b"plan")), None);
    let row = rig.row(MAIN, push, "plan");
    let cached = [(push, b"plan"), (push, b"plot"), (mark, b"plan")]
        .map(|(key, text)| rig.thread(MAIN).cached_plain_row(key, Buffer(text)));
    assert_eq!(cached, [Some(row), None, None]);
}

#[test]
fn neighbouring_addresses_handles_and_keys_are_remembered_side_by_side() {
    let mut rig = Rig::new();
    let domains = [DEFAULT, rig.add_domain("a"), rig.add_domain("b")];
    let keys = domains.map(|domain| rig.key(Kind::PushPop, domain, 0));
    let texts = Vec::from_iter((1..=8).map(|length| "x".repeat(length)));
    let names =
        Vec::from_iter(texts.iter().map(|it| (Buffer(it.as_bytes()), rig.add_string(it).0.into())));
    let all = || keys.iter().flat_map(|key| names.iter().map(move |name| (*key, *name)));
    let thread = rig.thread(MAIN);
    let rows = Vec::from_iter(all().map(|(key, (text, handle))| {
        [thread.plain_row(key, text), thread.registered_row(key, handle)].map(|it| Some(it.row))
    }));
    let cached = all().map(|(key, (text, handle))| {
        [thread.cached_plain_row(key, text), thread.cached_registered_row(key, handle)]
    });
    assert_eq!(Vec::from_iter(cached), rows);
}

/// @relation(DATA-13, scope=function)
#[test]
fn a_name_that_costs_a_counter_is_never_remembered() {
    let mut rig = Rig::new();
    let made_up = rig.key(Kind::PushPop, DomainId::from_handle(9).unwrap(), 0);
    let key = rig.key(Kind::PushPop, DEFAULT, 0);
    let use_twice = |rig: &mut Rig, key, name: &str| {
        let handle = rig.add_string(name).0.into();
        for _ in 0..2 {
            rig.row(MAIN, key, name);
            rig.thread(MAIN).registered_row(key, handle);
        }
    };
    use_twice(&mut rig, made_up, "plan");
    rig.distinct_ranges(RANGES - 1);
    use_twice(&mut rig, key, "extra");
    let expected = [Health::BadArguments, Health::RangeTableFull];
    assert_eq!(rig.finish().health, health(expected.map(|counter| (counter, 4))));
}

#[test]
fn a_cut_name_is_not_taken_for_the_text_that_is_left_of_it() {
    let mut rig = Rig::new();
    let (key, long) = (rig.key(Kind::PushPop, DEFAULT, 0), "x".repeat(NAME_BYTES + 1));
    let (cut, whole) = (Reused(long.as_bytes()), Reused(&long.as_bytes()[1..]));
    assert_ne!(rig.thread(MAIN).plain_row(key, cut), rig.thread(MAIN).plain_row(key, whole));
}

#[test]
fn one_text_on_a_stack_is_remembered_for_each_of_its_keys() {
    let mut rig = Rig::new();
    let keys = [Kind::PushPop, Kind::Mark].map(|kind| rig.key(kind, DEFAULT, 0));
    let rows = keys.map(|key| Some(rig.thread(MAIN).plain_row(key, Reused(b"plan")).row));
    assert_eq!(keys.map(|key| rig.thread(MAIN).cached_plain_row(key, Reused(b"plan"))), rows);
}

/// Texts of any length at one address, as high as a stack's.
#[derive(Clone, Copy)]
struct Reused<'a>(&'a [u8]);

impl Text for Reused<'_> {
    fn address(self) -> usize {
        0x7FFF_FFFF_0000
    }

    fn to_name(self) -> Name {
        Buffer(self.0).to_name()
    }

    fn spells(self, name: &StoredName) -> bool {
        Buffer(self.0).spells(name)
    }
}

/// @relation(FLOW-12, scope=function)
#[test]
fn the_short_push_declines_a_full_stack() {
    let mut rig = Rig::new();
    let row = rig.plain(Kind::PushPop, "plan");
    let levels = (0..=OPEN_PUSHES)
        .map(|_| rig.thread(MAIN).push_if_free(DEFAULT, row, Value::None, || Ticks(1)));
    let expected = Vec::from_iter((0..OPEN_PUSHES as i32).map(Some).chain([None]));
    assert_eq!(Vec::from_iter(levels), expected);
}

#[test]
fn the_short_pop_takes_a_tallied_range_only_between_its_extremes() {
    let mut rig = Rig::new();
    let took_the_short_way = |rig: &mut Rig, ticks| {
        rig.push_in(DEFAULT, "plan");
        rig.ticks += ticks;
        let now = Ticks(rig.ticks);
        let level = rig.thread(MAIN).pop_if_usual(DEFAULT, now);
        assert_eq!(level.unwrap_or_else(|| rig.thread(MAIN).pop(DEFAULT, now)), 0);
        level.is_some()
    };
    assert!(took_the_short_way(&mut rig, 5));
    rig.fill_queue();
    let ways = [5, 5, 9, 3, 3, 9, 4].map(|ticks| took_the_short_way(&mut rig, ticks));
    assert_eq!(ways, [false, true, false, false, true, true, true]);
    let timing = rig.finish().row("plan").lifetime;
    let sums = (timing.count, timing.total_ns, timing.self_ns, timing.squares_ns2);
    assert_eq!(sums, (8, 43, 43, 271));
}

/// @relation(FLOW-6, scope=function)
#[test]
fn a_thread_that_is_put_away_between_calls_keeps_its_lane() {
    let mut rig = Rig::new();
    rig.push_in(DEFAULT, "plan");
    rig.store_and_restore(MAIN);
    assert_eq!((rig.thread(MAIN).id(), rig.pop(MAIN, DEFAULT)), (MAIN, 0));
}
