//! Which incident a window keeps, and which time around it.

use crate::support::*;

fn names(log: &Log) -> Vec<String> {
    sorted(log.spans.iter().map(|span| log.name_of(span.row)))
}

/// Marks each of these names so many ticks after the one before.
fn mark_after(rig: &mut Rig, marks: [(u64, &str); 2]) {
    for (ticks, name) in marks {
        rig.ticks += ticks;
        rig.mark(Kind::Mark, name);
    }
}

/// @relation(DET-17, scope=function)
#[test]
fn an_overrun_keeps_a_quarter_of_its_time_more_on_each_side() {
    let mut rig = Rig::with(&[rule("plan", at_most(10)), rule("noise", IGNORED)]);
    rig.start_named("noise");
    mark_after(&mut rig, [(0, "too early"), (1, "first")]);
    rig.ticks += 100;
    rig.range("plan", 400);
    rig.settle();
    mark_after(&mut rig, [(100, "last"), (1, "too late")]);
    assert_eq!(names(&rig.finish()), ["first", "last", "plan"]);
}

/// @relation(DET-17, scope=function)
#[test]
fn a_trigger_keeps_the_200_ms_before_it() {
    let mut rig = Rig::new();
    rig.rate = Rate::new(1000, Nanos::SECOND);
    mark_after(&mut rig, [(0, "too early"), (1, "first")]);
    rig.ticks += 200;
    rig.mark(Kind::Trigger, "bump");
    mark_after(&mut rig, [(0, "last"), (1, "too late")]);
    assert_eq!(names(&rig.finish()), ["bump", "first", "last"]);
}

#[test]
fn a_gpu_overrun_keeps_as_long_before_its_launch_as_it_took_and_all_until_its_harvest() {
    let mut rig = Rig::with(&[for_gpu(rule("gemm", at_most(10)))]);
    mark_after(&mut rig, [(0, "too early"), (1, "first")]);
    rig.ticks += 400;
    let (gemm, early) = (rig.kernel("gemm"), rig.kernel("launched too early"));
    rig.ticks -= 401;
    rig.run_on_gpu(early, 5);
    rig.ticks += 401;
    rig.run_on_gpu(gemm, 400);
    rig.ticks += 5000;
    rig.settle();
    mark_after(&mut rig, [(0, "last"), (1, "too late")]);
    assert_eq!(names(&rig.finish()), ["first", "gemm", "last"]);
}

/// @relation(DET-17, scope=function)
#[test]
fn the_miss_by_the_greatest_factor_is_kept_and_any_overrun_before_an_underrun() {
    let budget = Budget { min_ns: 10, ..at_most(100) };
    let cases = [
        ([("a", 200), ("b", 200), ("c", 150)], "a"),
        ([("a", 5), ("b", 5), ("c", 6)], "a"),
        ([("a", 5), ("b", 4), ("c", 6)], "b"),
        ([("a", 1), ("b", 101), ("c", 1)], "b"),
    ];
    for (ranges, expected) in cases {
        let mut rig = Rig::with(&[rule("*", budget)]);
        ranges.iter().for_each(|(name, ticks)| rig.range(name, *ticks));
        let log = rig.finish();
        assert_eq!(log.name_of(log.incidents[&1].row), expected);
        assert_eq!(log.counter(Health::IncidentsNotKept), 2);
    }
}

#[test]
fn a_stall_gives_way_only_to_its_own_overrun_and_the_first_of_two_holds() {
    let mut rig = Rig::with(&[rule("plan", at_most(10))]);
    let row = rig.plain(Kind::PushPop, "plan");
    for (thread, ticks) in [(2, 11), (3, 500)] {
        rig.push(thread, DEFAULT, row, Value::None);
        rig.ticks += ticks;
        rig.settle();
    }
    rig.range("plan", 20);
    let kept = rig.finish().incidents.into_values().map(|it| (it.kind, it.instance.thread));
    assert_eq!(Vec::from_iter(kept), [(alarm::OVERRUN, MAIN), (alarm::STALL, 2)]);
}

#[test]
fn a_missing_start_that_comes_late_is_one_incident() {
    let mut rig = Rig::with(&[rule("cycle", every(10))]);
    for ticks in [50, 1] {
        rig.range("cycle", ticks);
        rig.settle();
    }
    assert_eq!(Vec::from_iter(rig.finish().incidents.values().map(|it| it.kind)), [alarm::LATE]);
}

#[test]
fn a_short_window_has_its_share_of_spans_and_the_next_takes_a_quarter_more() {
    for (window_ns, share) in [
        (WINDOW_NS / 2, INCIDENT_SPANS / 2),
        (WINDOW_NS / 100, 32),
        (WINDOW_NS * 9, INCIDENT_SPANS),
    ] {
        let settings = Settings { window_ns, ..Settings::default() };
        let mut rig = Rig::configured(settings, &[rule("plan", at_most(1))]);
        let gemm = rig.kernel("gemm");
        let origin = rig.launch(gemm, 0);
        rig.range("plan", 2);
        for expected in [share, share + share / 4, share + share / 4] {
            (0..300).for_each(|_| rig.thread(MAIN).harvested(&origin, 7));
            rig.monotonic_ns += window_ns;
            rig.settle();
            let log = rig.log();
            assert_eq!((log.spans.len(), log.incidents[&1].spans.into()), (expected, expected));
        }
    }
}

#[test]
fn incidents_of_consecutive_windows_each_keep_their_number_and_their_late_spans() {
    let mut rig = Rig::with(&[rule("plan", at_most(10))]);
    let gemm = rig.kernel("gemm");
    let mut launched = None;
    for _ in 0..4 {
        rig.ticks += 1000;
        if let Some(origin) = launched.replace(rig.launch(gemm, 0)) {
            rig.thread(MAIN).harvested(&origin, 1);
        }
        rig.range("plan", 20);
        rig.close_window();
    }
    let kept = Vec::from_iter(rig.log().incidents.values().map(|it| (it.number, it.spans)));
    assert_eq!(kept, [(1, 2), (2, 2), (3, 2), (4, 1)]);
}

#[test]
fn an_incident_is_complete_if_the_last_tally_came_before_its_time() {
    for (gap, is_complete) in [(5, false), (6, true)] {
        let mut rig = Rig::with(&[rule("plan", at_most(10))]);
        rig.fill_queue();
        rig.range("tallied", 1);
        rig.settle();
        rig.ticks += gap;
        rig.range("plan", 20);
        assert_eq!(rig.finish().incidents[&1].is_complete, is_complete);
    }
}

#[test]
fn an_incident_goes_out_only_while_more_than_half_of_the_frame_queue_is_free() {
    for (waiting, incidents) in [(QUEUED_FRAMES / 2 - 1, 1), (QUEUED_FRAMES / 2, 0)] {
        let mut rig = Rig::with(&[rule("plan", at_most(10))]);
        rig.sink_is_stuck = true;
        (0..waiting).for_each(|_| _ = rig.close_window());
        rig.range("plan", 20);
        rig.close_window();
        let log = rig.finish();
        let counts = (log.incidents.len(), log.counter(Health::IncidentsNotKept));
        assert_eq!(counts, (incidents, 1 - incidents as u64));
    }
}

/// @relation(FLOW-7, scope=function)
#[test]
fn a_child_sends_none_of_the_incidents_that_its_parent_was_about_to() {
    let mut rig = Rig::with(&[rule("plan", at_most(10))]);
    rig.range("plan", 20);
    rig.distinct_ranges(500);
    rig.monotonic_ns += WINDOW_NS;
    while rig.frames.is_empty() {
        rig.poll();
    }
    rig.fork(2);
    assert_eq!(rig.finish().incidents.len(), 0);
}
