//! Limits on the age of an instance's timestamp.

use crate::support::*;

fn fresh(clock: u8, unit_ns: u32) -> Rig {
    let budget = Budget { age: AgeLimit { max_ns: 100 * MS, clock, unit_ns }, ..Budget::default() };
    Rig::with(&[rule("act", budget), rule("act t=#", budget)])
}

/// It takes 10 ms, and is collected 5 ms later.
fn act(rig: &mut Rig, name: &str, payload: Value) {
    let row = rig.named(MAIN, rig.key(Kind::PushPop, DEFAULT, 0), name);
    rig.push(MAIN, DEFAULT, row, payload);
    rig.pass(10 * MS);
    rig.pop(MAIN, DEFAULT);
    rig.pass(5 * MS);
    rig.settle();
}

/// @relation(DET-27, scope=function)
#[test]
fn data_that_is_too_old_at_the_end_of_its_range_raises_an_alarm_at_once() {
    let mut rig = fresh(stamp_clock::MONOTONIC, 1000);
    for age_at_start_ms in [90, 91, 20] {
        let stamp = Value::Unsigned((rig.monotonic_ns - age_at_start_ms * MS) / 1000);
        act(&mut rig, "act", stamp);
    }
    let alarms = Vec::from_iter(rig.alarms.iter().map(|it| (it.kind, it.observed_ns, it.limit_ns)));
    assert_eq!(
        (alarms, rig.status()),
        (vec![(alarm::STALE, 101 * MS, 100 * MS)], status::SUPERVISING)
    );
    let log = rig.finish();
    assert_eq!((log.row("act").findings.stale, log.row("act").findings.oldest_ns), (1, 101 * MS));
    assert_eq!(
        (log.incidents[&1].kind, log.incidents[&1].instance.duration_ns),
        (alarm::STALE, 101 * MS)
    );
}

/// @relation(DET-27, scope=function)
#[test]
fn the_timestamp_may_be_in_the_name_with_a_point_or_a_float_in_the_payload() {
    for way in 0..3 {
        let mut rig = fresh(stamp_clock::REALTIME, if way == 0 { 1 } else { 1_000_000_000 });
        let stamp_ns = rig.monotonic_ns + WALL_OFFSET_NS - 490 * MS;
        match way {
            0 => act(&mut rig, &format!("act t={stamp_ns}"), Value::Unsigned(7)),
            1 => act(&mut rig, &format!("act t={:.3}", stamp_ns as f64 / 1e9), Value::None),
            _ => act(&mut rig, "act", Value::Float(stamp_ns as f64 / 1e9)),
        }
        assert!(
            rig.alarms.len() == 1 && rig.alarms[0].observed_ns.abs_diff(500 * MS) < 1000,
            "{:?}",
            rig.alarms
        );
    }
}

/// @relation(DET-27, scope=function)
#[test]
fn a_timestamp_that_is_absent_or_far_ahead_or_without_its_clock_degrades_the_status() {
    let far_ahead = Value::Unsigned(WALL_OFFSET_NS);
    let cases = [
        (stamp_clock::MONOTONIC, Value::None),
        (stamp_clock::MONOTONIC, far_ahead),
        (stamp_clock::TIME_BASE, Value::Unsigned(1)),
    ];
    for (clock, stamp) in cases {
        let mut rig = fresh(clock, 1);
        act(&mut rig, "act", stamp);
        assert_eq!((rig.alarms.len(), rig.status()), (0, status::INCOMPLETE));
        assert_eq!(rig.finish().row("act").findings.incomplete, 1);
    }
}

/// @relation(DET-11, DET-27, scope=function)
#[test]
fn an_instance_that_finds_the_inbox_full_has_no_known_age_and_degrades() {
    let mut rig = fresh(stamp_clock::MONOTONIC, 1);
    rig.add_budget(&hog()).unwrap();
    rig.fill_inbox();
    act(&mut rig, "act", Value::Unsigned(1));
    assert_eq!((rig.alarms.len(), rig.status()), (0, status::INCOMPLETE));
}

/// @relation(DET-27, scope=function)
#[test]
fn a_target_without_a_wall_clock_cannot_use_a_timestamp_on_it() {
    let mut rig = fresh(stamp_clock::REALTIME, 1);
    let row = rig.plain(Kind::Mark, "act");
    rig.instant(MAIN, row, Value::Unsigned(1));
    let now = Moment { realtime: Nanos(0), ..rig.now() };
    rig.collector.poll(&now, &rig.recorder, &rig.queue, &mut |alarm| panic!("{alarm:?}"));
    assert_eq!(rig.status(), status::INCOMPLETE);
}

/// @relation(DET-27, scope=function)
#[test]
fn an_id_that_was_cut_is_no_timestamp() {
    let mut rig = fresh(stamp_clock::MONOTONIC, 1);
    act(&mut rig, &format!("act t={:040}", 1), Value::None);
    assert_eq!((rig.alarms.len(), rig.status()), (0, status::INCOMPLETE));
}
