//! Each table of names holds what its limit says, and counts what passes it.

use crate::support::*;

use std::collections::BTreeSet;

/// @relation(DATA-13, scope=function)
#[test]
fn ranges_past_the_table_share_one_row_and_each_is_counted() {
    let mut rig = Rig::new();
    rig.distinct_ranges(RANGES);
    ["extra", "extra", "another"].into_iter().for_each(|name| rig.range(name, 10));
    rig.range(&word(0), 1);
    let log = rig.finish();
    assert_eq!(log.health, health([(Health::RangeTableFull, 3)]));
    let rows = log.rows();
    assert_eq!(rows.len(), RANGES + 1);
    let (key, others) = rows.last_key_value().unwrap();
    assert_eq!((key.kind, &*key.name), (row_kind::OVERFLOW, "(other ranges)"));
    assert_eq!((others.lifetime.count, others.lifetime.total_ns), (3, 30));
    assert_eq!(log.row(&word(0)).lifetime.count, 2);
}

#[test]
fn a_mark_past_the_table_is_dropped_and_counted() {
    let mut rig = Rig::new();
    rig.distinct_ranges(RANGES);
    rig.mark(Kind::Mark, "extra");
    let log = rig.finish();
    assert_eq!(log.health, health([(Health::RangeTableFull, 1)]));
    assert_eq!(log.rows().len(), RANGES);
}

/// @relation(DATA-13, scope=function)
#[test]
fn domains_past_the_table_share_one_and_each_is_counted() {
    let mut rig = Rig::new();
    for number in (0..DOMAINS + 2).chain([0]) {
        rig.range_in(rig.add_domain(&word(number)), "plan", 0);
    }
    let log = rig.finish();
    assert_eq!(log.health, health([(Health::DomainTableFull, 2)]));
    let counts = log.rows().into_iter().map(|(key, row)| (key.domain, row.lifetime.count));
    let expected = (1..DOMAINS).map(|number| (word(number), 1));
    let expected = expected.chain([(word(0), 2), ("(other)".into(), 2)]);
    assert_eq!(BTreeSet::from_iter(counts), BTreeSet::from_iter(expected));
}

/// @relation(DATA-13, scope=function)
#[test]
fn categories_past_the_table_stay_unnamed_and_each_is_counted() {
    let mut rig = Rig::new();
    for number in 0..CATEGORIES + 2 {
        rig.name_category(DEFAULT, number as u32, &word(number));
        let key = rig.key(Kind::PushPop, DEFAULT, number as u32);
        let row = rig.row(MAIN, key, "compute");
        rig.time(MAIN, row, 1);
    }
    let log = rig.finish();
    assert_eq!(log.health, health([(Health::CategoryTableFull, 2)]));
    let counts = log.rows().into_iter().map(|(key, row)| (key.category, row.lifetime.count));
    let expected = (0..CATEGORIES).map(|number| (word(number), 1)).chain([(String::new(), 2)]);
    assert_eq!(BTreeSet::from_iter(counts), BTreeSet::from_iter(expected));
}

/// @relation(DATA-13, scope=function)
#[test]
fn all_registered_strings_fit_beside_all_other_names_and_the_next_is_counted() {
    let mut rig = Rig::new();
    for number in 0..CATEGORIES {
        rig.name_category(DEFAULT, number as u32 + 1, &format!("C{}", word(number)));
    }
    for number in 0..NAMED_THREADS {
        rig.name_thread(number as u32 + 1, &format!("T{}", word(number)));
    }
    let handles = Vec::from_iter((0..=REGISTERED_STRINGS).map(|at| rig.add_string(&word(at))));
    assert_eq!(rig.add_string(&word(0)), handles[0]);
    let key = rig.key(Kind::PushPop, DEFAULT, 0);
    for (number, ticks) in [(REGISTERED_STRINGS - 1, 10), (REGISTERED_STRINGS, 20)] {
        let row = rig.thread(MAIN).registered_row(key, handles[number].0.into());
        rig.time(MAIN, row, ticks);
    }
    let log = rig.finish();
    assert_eq!(log.health, health([(Health::StringTableFull, 1), (Health::RangeTableFull, 1)]));
    assert_eq!(log.row(&word(REGISTERED_STRINGS - 1)).lifetime.total_ns, 10);
    assert_eq!(log.row("(other ranges)").lifetime.total_ns, 20);
}

#[test]
fn a_label_past_the_table_is_refused() {
    let mut rig = Rig::new();
    let accepted = (1..=LABELS + 1).filter(|number| rig.add_label(&format!("lap={number}")));
    assert_eq!(accepted.count(), LABELS);
    assert_eq!(rig.finish().text(space::LABEL, LABELS as u16), Some(&*format!("lap={LABELS}")));
}

#[test]
fn a_thread_past_the_last_lane_is_refused_until_another_exits() {
    let mut rig = Rig::new();
    let row = rig.plain(Kind::PushPop, "work");
    let extra = LANES as u32 + 1;
    (1..extra).for_each(|thread| rig.time(thread, row, 1));
    assert!(!rig.attach(extra));
    rig.detach(17);
    assert!(rig.attach(extra));
    assert!(!rig.attach(extra + 1));
    rig.time(extra, row, 1);
    assert_eq!(rig.finish().row("work").lifetime.count, LANES as u64 + 1);
}

#[test]
fn a_category_or_a_thread_whose_name_finds_the_strings_full_stays_unnamed() {
    let mut rig = Rig::new();
    (0..COMMON_STRINGS).for_each(|number| _ = rig.add_string(&word(number)));
    rig.name_category(DEFAULT, 1, "left");
    rig.name_thread(MAIN, "planner");
    use Health::{CategoryTableFull, StringTableFull, ThreadNamesLost};
    let lost = [(StringTableFull, 2), (CategoryTableFull, 1), (ThreadNamesLost, 1)];
    assert_eq!(rig.finish().health, health(lost));
}
