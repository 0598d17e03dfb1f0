//! Incidents without an alarm, and one incident for one late cycle.

use crate::support::*;

fn kept(log: &Log) -> Vec<(String, u8, u64)> {
    let each = log
        .incidents
        .values()
        .map(|it| (log.name_of(it.row), it.kind, it.instance.duration_ns / MS));
    each.collect()
}

fn cycle(rig: &mut Rig, detect_ms: u64) {
    rig.push_in(DEFAULT, "cycle");
    rig.range("sense", MS);
    rig.range("detect", detect_ms * MS);
    rig.pop(MAIN, DEFAULT);
    rig.settle();
}

/// @relation(DET-28, scope=function)
#[test]
fn an_outlier_gets_an_incident_and_no_alarm_and_a_warm_up_gets_neither() {
    let mut rig = Rig::new();
    rig.range("load model", 900 * MS);
    [500, 200, 3, 3, 90, 3, 3, 3, 3, 3, 79, 3, 20].into_iter().for_each(|ms| cycle(&mut rig, ms));
    let log = rig.finish();
    assert_eq!(kept(&log), [("cycle".into(), alarm::OUTLIER, 80)]);
    assert!(log.incidents[&1].limit_ns.abs_diff(4 * MS) < MS / 10);
    assert_eq!((rig.alarms.len(), log.counter(Health::IncidentsNotKept)), (0, 0));
    assert!(log.spans.iter().any(|it| it.instance.duration_ns == 79 * MS));
}

#[test]
fn what_is_often_slow_or_slow_under_one_caller_or_little_slower_is_no_outlier() {
    let mut rig = Rig::new();
    for turn in 0..600 {
        rig.range("now and then", if turn % 3 == 0 { 30 * MS } else { MS });
        rig.range("tiny", if turn % 100 == 99 { 4 * MS } else { 1000 });
        rig.range("detect", MS);
        cycle(&mut rig, 25);
        if turn == 400 {
            rig.close_window();
            rig.close_window();
            rig.frames.clear();
        }
    }
    assert_eq!(rig.finish().incidents.len(), 0);
}

/// @relation(DET-28, scope=function)
#[test]
fn an_outlier_yields_to_any_alarm_and_a_budget_says_what_is_too_long() {
    let mut rig = Rig::with(&[
        rule("brake", at_most(10)),
        rule("cycle", at_most(500 * MS)),
        rule("detect", at_most(500 * MS)),
    ]);
    (0..10).for_each(|_| rig.range("other", MS));
    [3; 10].into_iter().chain([79]).for_each(|ms| cycle(&mut rig, ms));
    rig.close_window();
    rig.range("other", 900 * MS);
    rig.settle();
    rig.range("brake", 11);
    rig.range("other", 2000 * MS);
    let log = rig.finish();
    assert_eq!(
        (kept(&log), log.counter(Health::IncidentsNotKept)),
        (vec![("brake".into(), alarm::OVERRUN, 0)], 0)
    );
}

/// @relation(DET-17, scope=function)
#[test]
fn a_late_cycle_is_one_incident_wherever_the_windows_close_in_it() {
    for closes in 0..16 {
        let budget = Budget { period_ns: 33 * MS, ..at_most(10 * MS) };
        let mut rig = Rig::with(&[rule("cycle", budget)]);
        (0..10).for_each(|_| cycle(&mut rig, 3));
        let step = |rig: &mut Rig, bit: u32, ms: u64| {
            rig.ticks += ms * MS;
            if closes >> bit & 1 == 1 {
                rig.close_window()
            } else {
                rig.settle()
            };
        };
        rig.push_in(DEFAULT, "cycle");
        rig.push_in(DEFAULT, "detect");
        step(&mut rig, 0, 20);
        step(&mut rig, 1, 40);
        rig.pop(MAIN, DEFAULT);
        step(&mut rig, 2, 1);
        rig.pop(MAIN, DEFAULT);
        step(&mut rig, 3, 1);
        cycle(&mut rig, 3);
        let mut log = rig.finish();
        log.earlier.iter().for_each(|it| _ = log.incidents.remove(&it.replaced));
        assert_eq!(kept(&log), [("cycle".into(), alarm::OVERRUN, 61)], "{closes:04b}");
    }
}

#[test]
fn the_cycle_that_was_slow_is_kept_and_not_the_latency_from_another_thread_that_it_ends() {
    let mut rig = Rig::new();
    for detect_ms in [3; 10].into_iter().chain([79]) {
        let row = rig.plain(Kind::StartEnd, "latency");
        let id = rig.start(OTHER, row, Value::None);
        rig.ticks += 6 * MS;
        cycle(&mut rig, detect_ms);
        rig.end(MAIN, id);
    }
    assert_eq!(kept(&rig.finish()), [("cycle".into(), alarm::OUTLIER, 80)]);
}

/// @relation(DET-28, scope=function)
#[test]
fn a_habitual_outlier_yields_to_a_new_one_and_those_not_kept_are_counted() {
    let mut rig = Rig::new();
    for turn in 0..80 {
        rig.range("wait for a command", if turn % 10 == 9 { 150 * MS } else { 3 * MS });
        cycle(&mut rig, if turn == 72 { 79 } else { 3 });
        if turn == 60 {
            rig.close_window();
        }
    }
    let log = rig.finish();
    assert_eq!(kept(&log).last(), Some(&("cycle".into(), alarm::OUTLIER, 80)));
    // The waits of turns 69 and 79.
    assert_eq!(log.earlier.last().map(|it| it.outliers), Some(2));
}

#[test]
fn a_short_outlier_is_part_of_the_long_overrun_around_it() {
    let mut rig = Rig::with(&[rule("cycle", at_most(100 * MS))]);
    (0..10).for_each(|_| cycle(&mut rig, 3));
    rig.push_in(DEFAULT, "cycle");
    rig.range("sense", 60 * MS);
    rig.close_window();
    rig.range("detect", 900 * MS);
    rig.pop(MAIN, DEFAULT);
    let mut log = rig.finish();
    log.earlier.iter().for_each(|it| _ = log.incidents.remove(&it.replaced));
    assert_eq!(kept(&log), [("cycle".into(), alarm::OVERRUN, 960)]);
}

/// @relation(DET-28, scope=function)
#[test]
fn an_outlier_inside_a_far_longer_overrun_is_counted_apart_from_it() {
    for (cycle_ms, others) in [(300, 0), (3000, 1)] {
        let mut rig = Rig::with(&[rule("cycle", at_most(200 * MS))]);
        (0..10).for_each(|_| cycle(&mut rig, 3));
        rig.push_in(DEFAULT, "cycle");
        rig.range("detect", 30 * MS);
        rig.ticks += cycle_ms * MS;
        rig.pop(MAIN, DEFAULT);
        let log = rig.finish();
        assert_eq!(log.earlier.iter().map(|it| it.outliers).sum::<u32>(), others, "{cycle_ms}");
    }
}

#[test]
fn a_start_that_is_no_scope_is_an_outlier_of_its_own_though_it_ends_on_the_thread_of_another() {
    let mut rig = Rig::new();
    for detect_ms in [3; 10].into_iter().chain([79]) {
        let row = rig.plain(Kind::StartEnd, "latency");
        let id = rig.start(OTHER, row, Value::None);
        rig.range("detect", detect_ms * MS);
        rig.end(MAIN, id);
    }
    assert_eq!(rig.finish().earlier.iter().map(|it| it.outliers).sum::<u32>(), 1);
}
