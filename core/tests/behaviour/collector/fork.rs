//! A forked child keeps its parent's names, and nothing else.

use crate::support::*;

use rangekeeper_core::frame::records::fact;

/// @relation(FLOW-7, scope=function)
#[test]
fn a_child_counts_nothing_that_its_parent_had_sent_collected_queued_or_tallied() {
    let mut rig = Rig::new();
    rig.range("plan", 1000);
    rig.close_window();
    rig.range("plan", 8);
    rig.poll();
    rig.fill_queue();
    rig.range("plan", 3000);
    rig.pop(MAIN, DEFAULT);

    rig.fork(2);
    rig.range("plan", 7);
    rig.range("plan", 9);
    let log = rig.finish();
    assert_eq!((log.rows().len(), &log.health), (1, &health([])));
    let plan = log.row("plan");
    assert_eq!((plan.lifetime.total_ns, plan.worst.unwrap().duration_ns), (16, 9));
    assert_eq!(plan.buckets, [(bucket(7), 1), (bucket(9), 1)].into());
}

/// @relation(FLOW-7, FM-10, scope=function)
#[test]
fn a_child_begins_its_own_log_though_its_parent_was_writing_a_window() {
    let mut rig = Rig::new();
    rig.distinct_ranges(500);
    rig.monotonic_ns += WINDOW_NS;
    assert_eq!(rig.poll(), Progress::More);

    rig.fork(2);
    rig.close_window();
    let log = rig.log();
    let headers = log.headers.iter().map(|header| (header.run, header.sequence, header.window));
    assert_eq!(Vec::from_iter(headers), [(2, 0, 0)]);
    assert_eq!(log.text(space::FACT, fact::EXECUTABLE), Some(EXECUTABLE));
    assert!(log.rows().is_empty());
}

#[test]
fn a_parents_handles_are_valid_in_the_child() {
    let mut rig = Rig::new();
    let (domain, string) = (rig.add_domain("lidar"), rig.add_string("scan"));
    rig.name_category(domain, 3, "left");
    for run in [2, 3] {
        rig.fork(run);
        let key = rig.key(Kind::PushPop, domain, 3);
        let row = rig.thread(MAIN).registered_row(key, string.0.into()).row;
        rig.time(MAIN, row, 1);
        rig.close_window();
        let key = rig.log().key(row.0);
        assert_eq!([key.domain, key.category, key.name], ["lidar", "left", "scan"]);
    }
}

/// @relation(FLOW-7, scope=function)
#[test]
fn a_child_cannot_close_its_parents_ranges() {
    let mut rig = Rig::new();
    rig.push_in(DEFAULT, "cycle");
    let [inherited, ended] = [(); 2].map(|_| rig.start_named("job"));
    rig.end(MAIN, ended);

    rig.fork(2);
    let own = rig.start_named("job");
    assert_eq!(rig.pop(MAIN, DEFAULT), -1);
    [inherited, ended].iter().for_each(|id| rig.end(MAIN, *id));
    rig.ticks += 5;
    rig.end(MAIN, own);
    let log = rig.finish();
    assert_eq!(log.health, health([(Health::UnmatchedPops, 1), (Health::UnmatchedEnds, 2)]));
    assert_eq!(log.row("job").lifetime.total_ns, 5);
}

#[test]
fn a_child_counts_nothing_of_its_parents_in_the_overflow_row() {
    let mut rig = Rig::new();
    rig.time(MAIN, RangeId::OVERFLOW, 1000);
    rig.close_window();
    rig.fork(2);
    rig.time(MAIN, RangeId::OVERFLOW, 7);
    assert_eq!(rig.finish().row("(other ranges)").lifetime.total_ns, 7);
}

#[test]
fn a_child_counts_none_of_the_samples_that_its_parent_was_collecting() {
    let mut rig = Rig::new();
    rig.ranges("plan", 3, 1);
    let row = rig.plain(Kind::PushPop, "plan");
    (0..4000).for_each(|_| rig.time(MAIN + 1, row, 1));
    assert_eq!(rig.poll(), Progress::More);
    rig.fork(2);
    rig.range("plan", 1);
    assert_eq!(rig.finish().row("plan").lifetime.count, 1);
}

/// @relation(FLOW-7, scope=function)
#[test]
fn a_child_has_none_of_the_misses_that_overflowed_its_parents_inbox() {
    let mut rig = Rig::with(&[hog(), rule("plan", at_most(10))]);
    rig.fill_inbox();
    rig.ranges("plan", 3, 99);
    rig.fork(2);
    rig.fill_inbox();
    rig.range("plan", 11);
    rig.settle();
    assert_eq!(Vec::from_iter(rig.alarms.iter().map(|it| (it.count, it.observed_ns))), [(1, 11)]);
}

#[test]
fn a_child_sweeps_from_its_first_lane_wherever_its_parent_was() {
    let mut rig = Rig::new();
    let row = rig.plain(Kind::PushPop, "plan");
    (0..QUEUED).for_each(|_| rig.time(OTHER, row, 1));
    assert_eq!(rig.poll(), Progress::More);
    rig.fork(2);
    rig.range("own", 1);
    rig.close_window();
    assert_eq!(rig.log().row("own").lifetime.count, 1);
}
