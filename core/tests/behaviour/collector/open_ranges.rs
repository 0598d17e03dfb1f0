//! How many ranges may be open, and what a leak costs.

use crate::support::*;
use rangekeeper_core::record::UNRECORDED_START;

/// @relation(FLOW-12, scope=function)
#[test]
fn pushes_past_a_full_stack_evict_the_oldest_and_keep_their_levels() {
    let mut rig = Rig::new();
    let levels = 0..OPEN_PUSHES + 2;
    for level in levels.clone() {
        assert_eq!(rig.push_in(DEFAULT, &word(level)), level as i32);
    }
    for level in levels.rev() {
        assert_eq!(rig.pop(MAIN, DEFAULT), level as i32);
    }
    let log = rig.finish();
    assert_eq!(log.health, health([(Health::PushesEvicted, 2)]));
    assert_eq!(log.rows().len(), OPEN_PUSHES);
    assert!((2..OPEN_PUSHES + 2).all(|level| log.row(&word(level)).lifetime.count == 1));
}

#[test]
fn a_domain_that_leaks_pushes_costs_no_other_range() {
    let mut rig = Rig::new();
    let leaky = rig.add_domain("leaky");
    rig.push_in(DEFAULT, "mission");
    for _ in 0..1000 {
        rig.push_in(leaky, "leak");
        rig.range_in(leaky, "balanced", 3);
    }
    rig.pop(MAIN, DEFAULT);
    let log = rig.finish();
    assert_eq!(log.row("mission").lifetime.total_ns, 3000);
    assert_eq!(log.row("balanced").lifetime.total_ns, 3000);
    let open = OPEN_PUSHES - 2;
    let expected = health([(Health::PushesEvicted, 1000 - open), (Health::OpenAtEnd, open)]);
    assert_eq!(log.health, expected);
}

#[test]
fn starts_past_a_full_table_evict_old_ones_whose_ends_close_nothing_else() {
    let mut rig = Rig::new();
    let old = Vec::from_iter((0..OPEN_STARTS).map(|_| rig.start_named("old")));
    rig.ticks += 100;
    let new = [rig.start_named("new"), rig.start_named("new")];
    old.into_iter().for_each(|id| rig.end(MAIN, id));
    rig.settle();
    rig.ticks += 7;
    new.into_iter().for_each(|id| rig.end(MAIN, id));
    let log = rig.finish();
    assert_eq!(log.health, health([(Health::StartsEvicted, 2), (Health::UnmatchedEnds, 2)]));
    assert_eq!(log.row("old").lifetime.count, OPEN_STARTS as u64 - 2);
    assert_eq!(log.row("new").lifetime.total_ns, 14);
}

#[test]
fn a_long_start_outlives_any_number_of_balanced_ones_and_leaks_that_fit() {
    let mut rig = Rig::new();
    let mission = rig.start_named("mission");
    for cycle in 0..3 * OPEN_STARTS {
        if cycle < OPEN_STARTS - 2 {
            rig.start_named("leak");
        }
        let id = rig.start_named("balanced");
        rig.ticks += 1;
        rig.end(MAIN, id);
    }
    rig.end(MAIN, mission);
    let log = rig.finish();
    assert_eq!(log.row("mission").lifetime.total_ns, 3 * OPEN_STARTS as u64);
    assert_eq!(log.counter(Health::StartsEvicted), 0);
}

#[test]
fn a_long_start_survives_while_leaks_replace_half_of_a_full_table() {
    let mut rig = Rig::new();
    let leak = |rig: &mut Rig, times| {
        for _ in 0..times {
            rig.start_named("leak");
            rig.ticks += 1;
        }
    };
    leak(&mut rig, OPEN_STARTS);
    for _ in 0..8 {
        let id = rig.start_named("long");
        leak(&mut rig, OPEN_STARTS / 2);
        rig.end(MAIN, id);
    }
    let log = rig.finish();
    let long = log.row("long").lifetime;
    assert_eq!((long.count, long.total_ns), (8, 4 * OPEN_STARTS as u64));
    // Every leak is either evicted or still open.
    let open = OPEN_STARTS - 1;
    let evicted = 5 * OPEN_STARTS - open;
    assert_eq!(log.health, health([(Health::StartsEvicted, evicted), (Health::OpenAtEnd, open)]));
}

#[test]
fn a_long_start_survives_an_endless_leak_of_another_row() {
    let mut rig = Rig::new();
    let mission = rig.start_named("mission");
    for _ in 0..5 * OPEN_STARTS {
        rig.ticks += 1;
        rig.start_named("leak");
    }
    rig.end(MAIN, mission);
    assert_eq!(rig.finish().row("mission").lifetime.total_ns, 5 * OPEN_STARTS as u64);
}

/// @relation(DATA-15, scope=function)
#[test]
fn an_id_closes_its_own_range_once_and_nothing_else() {
    let mut rig = Rig::new();
    rig.end(MAIN, 0);
    let mut stale = vec![];
    for _ in 0..4 {
        let id = rig.start_named("job");
        stale.iter().for_each(|old| rig.end(MAIN, *old));
        rig.ticks += 5;
        [id, id, UNRECORDED_START].iter().for_each(|id| rig.end(MAIN, *id));
        stale.push(id);
    }
    let log = rig.finish();
    assert_eq!((log.row("job").lifetime.count, log.row("job").lifetime.total_ns), (4, 20));
    assert_eq!(log.health, health([(Health::UnmatchedEnds, 1 + 6 + 4)]));
}

#[test]
fn each_lane_takes_its_starts_from_another_cache_line() {
    let mut rig = Rig::new();
    let row = rig.plain(Kind::StartEnd, "job");
    let slots = [1, 2, 3].map(|thread| rig.start(thread, row, Value::None) % OPEN_STARTS as u64);
    assert_eq!(slots, [0, 64, 128]);
}

/// @relation(DATA-18, scope=function)
#[test]
fn the_ranges_of_a_thread_that_exits_are_counted_and_the_next_begins_without_them() {
    let mut rig = Rig::new();
    (0..3).for_each(|_| _ = rig.push_in(DEFAULT, "plan"));
    rig.detach(MAIN);
    assert_eq!([rig.push_in(DEFAULT, "next"), rig.pop(MAIN, DEFAULT)], [0; 2]);
    assert_eq!(rig.finish().health, health([(Health::RangesAbandoned, 3)]));
}

#[test]
fn of_two_domains_with_equal_shares_of_a_full_stack_the_older_pays() {
    let mut rig = Rig::new();
    let domains = [("older", DEFAULT), ("newer", rig.add_domain("arm"))];
    (0..OPEN_PUSHES).for_each(|turn| _ = rig.push_in(domains[turn % 2].1, domains[turn % 2].0));
    rig.push_in(rig.add_domain("third"), "extra");
    (0..OPEN_PUSHES).for_each(|turn| _ = rig.pop(MAIN, domains[turn % 2].1));
    let log = rig.finish();
    assert_eq!(domains.map(|(name, _)| log.row(name).lifetime.count), [31, 32]);
}

/// @relation(DET-18, scope=function)
#[test]
fn a_range_is_listed_though_one_that_began_before_it_has_ended() {
    let mut rig = Rig::new();
    let arm = rig.add_domain("arm");
    rig.push_in(arm, "over");
    rig.push_in(DEFAULT, "open");
    rig.pop(MAIN, arm);
    rig.close_window();
    let log = rig.log();
    assert_eq!(Vec::from_iter(log.open.iter().map(|(row, _)| log.name_of(*row))), ["open"]);
}

#[test]
fn the_recorder_knows_whether_a_range_is_open_and_whether_a_lane_has_pushed_one() {
    let mut rig = Rig::new();
    let state = |rig: &Rig| (rig.recorder.has_open(), rig.recorder.has_pushed(0));
    rig.range("over", 1);
    assert_eq!(state(&rig), (false, false));
    rig.start_named("started");
    assert_eq!(state(&rig), (true, false));
    rig.push_in(DEFAULT, "pushed");
    assert_eq!(state(&rig), (true, true));
}
