//! The figures of each range by its caller.

use crate::support::*;

/// Each pair's caller, name, count, total and maximum. Its windows must add up to its totals.
fn calls(log: &Log) -> Vec<(String, u64, u64, u64)> {
    sorted(log.calls.iter().map(|(pair, [windows, all])| {
        assert_eq!(windows, all);
        let caller = if pair.parent == 0 { String::new() } else { log.name_of(pair.parent) };
        (format!("{caller}>{}", log.name_of(pair.row)), all.count, all.total_ns, all.max_ns)
    }))
}

/// @relation(DATA-34, scope=function)
#[test]
fn a_range_has_figures_for_each_caller_over_all_windows() {
    let mut rig = Rig::with(&[rule("hidden", IGNORED)]);
    for turn in 0..40 {
        rig.push_in(DEFAULT, "cycle");
        rig.range("transform", 25 + turn % 2);
        rig.mark(Kind::Mark, "no call");
        rig.pop(MAIN, DEFAULT);
        rig.range("transform", 1);
        rig.push_in(DEFAULT, "hidden");
        rig.range("transform", 2);
        rig.pop(MAIN, DEFAULT);
        rig.close_window();
    }
    let expected =
        [(">cycle", 40, 1020, 26), (">transform", 80, 120, 2), ("cycle>transform", 40, 1020, 26)];
    assert_eq!(calls(&rig.finish()), expected.map(|(name, a, b, c)| (name.into(), a, b, c)));
}

/// @relation(DATA-34, scope=function)
#[test]
fn what_is_tallied_or_finds_the_table_full_is_in_its_row_and_in_no_pair() {
    let mut rig = Rig::new();
    rig.ranges("step", QUEUED + 10, 1);
    rig.close_window();
    let side = 50;
    for (outer, inner) in (0..side).flat_map(|outer| (0..side).map(move |inner| (outer, inner))) {
        rig.push_in(DEFAULT, &word(outer));
        rig.range(&word(100 + inner), 1);
        rig.pop(MAIN, DEFAULT);
        rig.settle();
    }
    let (log, pairs) = (rig.finish(), calls(&rig.log()));
    assert_eq!((log.row("step").lifetime.count, pairs.len()), (QUEUED as u64 + 10, CALLS));
    assert!(pairs.contains(&(">step".into(), QUEUED as u64, QUEUED as u64, 1)));
    assert_eq!(log.row(&word(100)).lifetime.count, side as u64);
}

#[test]
fn a_forked_child_has_none_of_its_parents_calls() {
    let mut rig = Rig::new();
    rig.ranges("both", 5, 1);
    rig.range("parent's", 1);
    rig.settle();
    rig.fork(2);
    rig.range("both", 7);
    assert_eq!(calls(&rig.finish()), [(">both".into(), 1, 7, 7)]);
}

/// The pairs are chosen by the hash that the table is known to have.
///
/// @relation(DATA-34, scope=function)
#[test]
fn a_pair_that_finds_all_its_probes_taken_is_in_its_row_and_in_no_pair() {
    let mut rig = Rig::new();
    let rows = Vec::from_iter((0..600).map(|number| rig.plain(Kind::PushPop, &word(number))));
    let slot = |(row, parent): &(RangeId, RangeId)| {
        let key = u64::from(row.0) << 16 | u64::from(parent.0);
        key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - (4 * CALLS).next_power_of_two().ilog2())
    };
    let pairs = rows[1..].iter().flat_map(|row| rows.iter().map(|parent| (*row, *parent)));
    for (row, parent) in pairs.filter(|pair| slot(pair) == 100).take(PROBES + 1) {
        rig.push(MAIN, DEFAULT, parent, Value::None);
        rig.time(MAIN, row, 1);
    }
    let log = rig.finish();
    let samples: u64 = log.rows().values().map(|row| row.lifetime.count).sum();
    assert_eq!((samples as usize, log.calls.len()), (PROBES + 1, PROBES));
}

/// @relation(DATA-34, scope=function)
#[test]
fn a_single_call_is_in_its_own_window() {
    let mut rig = Rig::new();
    rig.push_in(DEFAULT, "outer");
    rig.range("inner", 5);
    rig.close_window();
    assert_eq!(Vec::from_iter(rig.log().calls.values().map(|it| it[0].total_ns)), [5]);
}
