//! Limits on the age of an instance's timestamp.

use crate::support::*;
use rangekeeper_core::rules::blob::Entry;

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

fn stamped(unit_ns: u32) -> Budget {
    let age = AgeLimit { max_ns: 100 * MS, clock: stamp_clock::REALTIME, unit_ns };
    Budget { age, ..Budget::default() }
}

/// @relation(DET-5, DET-27, scope=function)
#[test]
fn a_timestamp_with_a_fraction_is_exact_to_the_nanosecond() {
    let mut rig = Rig::with(&[rule("act t=#", stamped(1_000_000_000))]);
    let row = |rig: &mut Rig, ns: u64| {
        let name = format!("act t={}.{:09}", ns / 1_000_000_000, ns % 1_000_000_000);
        rig.named(MAIN, rig.key(Kind::Mark, DEFAULT, 0), &name)
    };
    for _ in 0..500 {
        rig.pass(1_234_567);
        let limit = rig.now().realtime.0 - 100 * MS;
        for stamp in [limit, limit - 1] {
            let row = row(&mut rig, stamp);
            rig.instant(MAIN, row, Value::None);
        }
        rig.settle();
        assert_eq!(Vec::from_iter(rig.alarms.drain(..).map(|it| it.observed_ns)), [100 * MS + 1]);
    }
}

/// Two marks with this text before a timestamp that is 200 ms old. Returns the ages in their alarms, and the rows.
fn stale_marks(entries: &[Entry<'_>], before: &str) -> (Vec<u64>, Vec<String>) {
    let mut rig = Rig::with(entries);
    let rows = [(); 2].map(|()| {
        rig.pass(MS);
        let name = format!("{before} t={}", rig.now().realtime.0 - 200 * MS);
        let named = rig.named(MAIN, rig.key(Kind::Mark, DEFAULT, 0), &name);
        rig.instant(MAIN, named, Value::None);
        named.row
    });
    let log = rig.finish();
    let mut names = Vec::from(rows.map(|it| log.name_of(it.0).to_string()));
    names.dedup();
    let stale = rig.alarms.iter().filter(|it| it.kind == alarm::STALE);
    (stale.map(|it| it.observed_ns).collect(), names)
}

/// @relation(DET-19, DET-27, scope=function)
#[test]
fn an_entry_that_only_folds_takes_neither_the_row_nor_the_timestamp_from_a_budget() {
    let only_folds = |name| in_domain("", rule(name, Budget::default()));
    for (folding, budget, row) in [
        ("cam# *", "* t=#", "cam# t=#"),
        ("cam# t=#", "* t=#", "cam# t=#"),
        ("cam0 t=#", "cam# t=#*", "cam0 t=#"),
        ("cam# *", "cam0 t=#*", "cam0 t=#"),
        ("cam# t=#", "cam0 t=#*", "cam0 t=#"),
        ("cam# t=#", "cam0 t=#", "cam0 t=#"),
    ] {
        let found = stale_marks(&[only_folds(folding), rule(budget, stamped(1))], "cam0");
        assert_eq!(found, (vec![200 * MS; 2], vec![row.into()]), "{folding}, {budget}");
    }
}

/// @relation(DET-5, DET-27, scope=function)
#[test]
fn a_timestamp_that_folds_together_with_other_numbers_is_not_guessed_at() {
    let ages = |numbers| stale_marks(&[rule("* t=#", stamped(1))], &" 7".repeat(numbers)).0;
    assert_eq!([15, 16].map(ages), [vec![200 * MS; 2], vec![]]);
}

/// @relation(DET-19, DET-27, scope=function)
#[test]
fn a_budget_for_values_takes_neither_from_one_for_times() {
    for (values, times) in
        [("cam#*", "cam0 t=#"), ("cam# t=#", "cam0 t=#"), ("cam0 t=#", "cam# t=#")]
    {
        // An entry with a domain ranks first.
        for (values_domain, times_domain) in [(true, false), (false, true)] {
            let entry = |entry, has_domain| if has_domain { in_domain("", entry) } else { entry };
            let entries = [
                entry(rule(values, between(0.0, 1.0)), values_domain),
                entry(rule(times, stamped(1)), times_domain),
            ];
            let expected = (vec![200 * MS; 2], vec!["cam0 t=#".into()]);
            assert_eq!(stale_marks(&entries, "cam0"), expected, "{values}, {times}");
        }
    }
    let entries = [rule("cam#*", between(0.0, 1.0)), rule("* t=#", stamped(1))];
    assert_eq!(stale_marks(&entries, "cam0"), (vec![200 * MS; 2], vec!["cam# t=#".into()]));
    let entries = [rule("cam#*", Budget::default()), rule("* t=#", between(0.0, 1.0))];
    assert_eq!(stale_marks(&entries, "cam0").1, ["cam# t=#"]);
}
