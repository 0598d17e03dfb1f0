//! What the flight recorder keeps, and the open ranges of each window.

use crate::support::*;

fn planner() -> Rig {
    Rig::with(&[rule("plan", at_most(100)), rule("brake", at_most(10))])
}

/// The name, duration and openness of an incident's spans, sorted.
fn spans(log: &Log, incident: u32) -> Vec<(String, u64, bool)> {
    let of_it = log.spans.iter().filter(|span| span.incident == incident);
    sorted(of_it.map(|it| (log.name_of(it.row), it.instance.duration_ns, it.is_open)))
}

fn owned<const N: usize>(spans: [(&str, u64, bool); N]) -> Vec<(String, u64, bool)> {
    spans.map(|(name, nanos, is_open)| (name.to_owned(), nanos, is_open)).into()
}

/// @relation(DET-17, scope=function)
#[test]
fn an_overrun_keeps_what_ran_inside_it_and_beside_it_and_what_was_still_open() {
    let mut rig = planner();
    rig.range("long before", 10);
    rig.ticks += 1000;
    let [upload, lidar] = ["upload", "lidar"].map(|name| rig.plain(Kind::PushPop, name));
    rig.push(OTHER, DEFAULT, upload, Value::None);
    rig.push_in(DEFAULT, "plan");
    rig.range("search", 150);
    rig.settle();
    rig.time(OTHER, lidar, 50);
    rig.pop(MAIN, DEFAULT);
    rig.close_window();
    let log = rig.log();
    let expected =
        [("lidar", 50, false), ("plan", 200, false), ("search", 150, false), ("upload", 200, true)];
    assert_eq!(spans(&log, 1), owned(expected));
    let incident = log.incidents[&1];
    let found = (incident.kind, incident.limit_ns, incident.instance.duration_ns);
    assert_eq!(found, (alarm::OVERRUN, 100, 200));
    assert_eq!((incident.spans, incident.left_out, incident.is_complete), (4, 0, true));
    // The stall that came before it is the same fault.
    assert_eq!((log.incidents.len(), log.counter(Health::IncidentsNotKept)), (1, 0));
}

#[test]
fn a_hang_keeps_its_incident_beside_a_greater_overrun() {
    let mut rig = planner();
    rig.range("brake", 1000);
    rig.push_in(DEFAULT, "plan");
    rig.ticks += 101;
    rig.close_window();
    let kinds = Vec::from_iter(rig.log().incidents.values().map(|incident| incident.kind));
    assert_eq!(kinds, [alarm::OVERRUN, alarm::STALL]);
}

#[test]
fn gpu_work_that_is_harvested_after_the_window_follows_in_the_next() {
    let mut rig = planner();
    let kernel = rig.recorder.names.add_kernel(b"gemm", 0, &rig.recorder.health);
    let (mut origin, now) = (Origin::EMPTY, Ticks(rig.ticks));
    rig.push_in(DEFAULT, "plan");
    rig.thread(MAIN).launched(kernel, 0, now, &mut origin);
    rig.ticks += 101;
    rig.pop(MAIN, DEFAULT);
    rig.close_window();
    rig.thread(OTHER).harvested(&origin, 5000);
    let log = rig.finish();
    assert_eq!(spans(&log, 1), owned([("gemm", 5000, false), ("plan", 101, false)]));
    assert_eq!((log.incidents.len(), log.incidents[&1].spans), (1, 2));
}

/// @relation(DET-17, scope=function)
#[test]
fn a_window_keeps_its_worst_incident_and_its_first_trigger_and_counts_the_rest() {
    let mut rig = planner();
    let cases = [("plan", 290, "first"), ("brake", 30, "second"), ("plan", 200, "third")];
    for (name, ticks, reason) in cases {
        rig.range(name, ticks);
        rig.mark(Kind::Trigger, reason);
        rig.settle();
    }
    rig.close_window();
    rig.range("plan", 101);
    let log = rig.finish();
    let kept = Vec::from_iter(log.incidents.values().map(|it| (log.name_of(it.row), it.kind)));
    let expected = [("brake", alarm::OVERRUN), ("first", alarm::TRIGGER), ("plan", alarm::OVERRUN)];
    assert_eq!(kept, expected.map(|(name, kind)| (name.to_owned(), kind)));
    assert_eq!(log.counter(Health::IncidentsNotKept), 4);
}

#[test]
fn of_too_many_spans_the_longest_are_kept() {
    let mut rig = planner();
    rig.push_in(DEFAULT, "plan");
    (0..1000).for_each(|turn| rig.range("stage", 1 + turn * 7 % 1000));
    rig.pop(MAIN, DEFAULT);
    let log = rig.finish();
    let stages = spans(&log, 1).into_iter().filter(|span| span.0 == "stage").map(|span| span.1);
    assert_eq!(Vec::from_iter(stages), Vec::from_iter(1002 - INCIDENT_SPANS as u64..=1000));
    assert_eq!(log.incidents[&1].left_out as usize, 1001 - INCIDENT_SPANS);
}

#[test]
fn an_incident_says_when_tallies_or_a_wrapped_ring_have_thinned_it() {
    for (inside, polls, is_complete) in
        [(FLIGHT_RING - 100, true, true), (FLIGHT_RING + 1, true, false), (5000, false, false)]
    {
        let mut rig = Rig::with(&[rule("plan", at_most(inside as u64))]);
        rig.push_in(DEFAULT, "plan");
        for turn in 0..inside {
            rig.range("stage", 1);
            if polls && turn % 1000 == 0 {
                rig.settle();
            }
        }
        rig.ticks += 1;
        rig.pop(MAIN, DEFAULT);
        assert_eq!(rig.finish().incidents[&1].is_complete, is_complete, "{inside}");
    }
}

/// @relation(DET-17, scope=function)
#[test]
fn a_storm_of_incidents_takes_a_fixed_share_and_yields_to_statistics() {
    let storm = |rig: &mut Rig, windows| {
        for _ in 0..windows {
            let trigger = rig.plain(Kind::Trigger, "again");
            for _ in 0..3 {
                rig.push_in(DEFAULT, "plan");
                rig.ranges("stage", 1000, 1000);
                rig.pop(MAIN, DEFAULT);
                rig.instant(MAIN, trigger, Value::None);
            }
            rig.close_window();
        }
    };
    let mut rig = planner();
    storm(&mut rig, 10);
    assert!(rig.frames.len() <= 10 * 20, "{} frames", rig.frames.len());
    rig.sink_is_stuck = true;
    storm(&mut rig, 60);
    rig.sink_is_stuck = false;
    let log = rig.finish();
    assert_eq!((log.counter(Health::FramesDropped), log.row("plan").windows.len()), (0, 70));
    assert_eq!(log.incidents.len() as u64 + log.counter(Health::IncidentsNotKept), 70 * 6);
}

/// @relation(DET-18, scope=function)
#[test]
fn a_window_lists_open_ranges_without_any_budget_and_leaked_starts_hide_no_push() {
    let mut rig = Rig::new();
    (0..100).for_each(|number| _ = rig.start_named(&word(number)));
    rig.push_in(DEFAULT, "cycle");
    rig.ticks += 5;
    rig.push_in(DEFAULT, "wait for lock");
    rig.ticks += 70;
    rig.close_window();
    let log = rig.log();
    let open = log.open.iter().take(2).map(|(row, it)| (log.name_of(*row), it.duration_ns, true));
    assert_eq!(Vec::from_iter(open), owned([("cycle", 75, true), ("wait for lock", 70, true)]));
    assert_eq!((log.state.open, log.state.listed as usize), (102, 2 + LISTED_STARTS));
}
