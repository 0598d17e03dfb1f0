//! Each budget is waiting, good or failing, and the status follows.

use crate::support::*;
use rangekeeper_core::model::status::state::*;
use rangekeeper_core::model::status::{FAILING, SUPERVISING};

impl Rig {
    /// The first budget's state and the status, after so long, and whether it has recovered meanwhile.
    fn after(&mut self, ticks: u64) -> (u8, u32, bool) {
        self.ticks += ticks;
        self.settle();
        self.settle();
        (self.state(1), self.status(), std::mem::take(&mut self.recovered) == [1])
    }
}

/// @relation(DET-2, DET-8, DET-21, scope=function)
#[test]
fn a_range_that_hangs_is_failing_until_the_last_stalled_instance_ends() {
    let mut rig = Rig::with(&[rule("plan", at_most(10)), rule("rare", at_most(10))]);
    assert_eq!(rig.after(20_000 * MS), (WAITING, SUPERVISING, false));
    let ids = [(); 2].map(|()| rig.start_named("plan"));
    assert_eq!(rig.after(10), (GOOD, SUPERVISING, false));
    assert_eq!([1, 1000 * MS].map(|ticks| rig.after(ticks)), [(STALLED, FAILING, false); 2]);
    assert_eq!(rig.state(2), WAITING);
    rig.end(MAIN, ids[0]);
    assert_eq!(rig.after(1), (STALLED, FAILING, false));
    rig.end(MAIN, ids[1]);
    assert_eq!(rig.after(1), (GOOD, SUPERVISING, true));
}

/// @relation(DET-3, DET-4, DET-21, scope=function)
#[test]
fn a_periodic_range_is_failing_from_its_start_up_time_or_its_period_until_it_starts() {
    let mut rig = Rig::with(&[rule("cycle", every(10))]);
    assert_eq!(rig.after(10_000 * MS), (WAITING, SUPERVISING, false));
    assert_eq!(rig.after(1), (NEVER_RAN, FAILING, false));
    rig.range("cycle", 0);
    assert_eq!(rig.after(10), (GOOD, SUPERVISING, true));
    assert_eq!([1, 1000].map(|ticks| rig.after(ticks)), [(MISSING, FAILING, false); 2]);
    rig.range("cycle", 0);
    assert_eq!(rig.after(1), (GOOD, SUPERVISING, true));
    assert_eq!(rig.alarm_kinds(), [alarm::NEVER_RAN, alarm::MISSING, alarm::LATE]);
    assert_eq!(rig.finish().state.degraded & FAILING, 0);
}

/// @relation(DET-21, scope=function)
#[test]
fn a_hung_periodic_range_is_stalled_and_a_miss_that_is_over_fails_nothing() {
    let mut rig = Rig::with(&[rule("cycle", Budget { max_ns: 5, ..every(10) })]);
    rig.range("cycle", 6);
    assert_eq!(rig.after(0), (GOOD, SUPERVISING, false));
    rig.push_in(DEFAULT, "cycle");
    assert_eq!(rig.after(100), (STALLED, FAILING, false));
}

/// @relation(DET-9, DET-21, scope=function)
#[test]
fn a_budget_is_not_called_good_while_a_fault_would_go_unnoticed() {
    let mut rig = Rig::with(&[rule("plan", at_most(10)), rule("hang", at_most(10))]);
    rig.range("plan", 1);
    rig.push_in(DEFAULT, "hang");
    assert_eq!(rig.after(11), (GOOD, FAILING, false));
    rig.ticks += 101 * MS;
    assert_eq!([1, 2].map(|id| rig.state(id)), [UNKNOWN, STALLED]);
    rig.fork(2);
    assert_eq!((rig.after(0), rig.state(2)), ((WAITING, SUPERVISING, false), WAITING));
}

/// @relation(DET-4, scope=function)
#[test]
fn an_entry_whose_names_all_have_a_closer_one_is_not_waited_for() {
    let closer = in_domain("", rule("cam 1", at_most(9)));
    for name in ["cam*", "cam #", "cam 1"] {
        let settings = Settings { startup_ns: 50, ..Settings::default() };
        let mut rig = Rig::configured(settings, &[rule(name, every(10)), closer]);
        rig.range("cam 1", 1);
        rig.ticks += 100;
        assert_eq!((rig.alarm_kinds(), rig.status()), (vec![], SUPERVISING), "{name}");
    }
}

/// @relation(DET-4, scope=function)
#[test]
fn a_first_start_that_comes_after_its_alarm_leaves_an_incident_and_a_late_start() {
    let settings = Settings { startup_ns: 50, ..Settings::default() };
    let mut rig = Rig::configured(settings, &[rule("tick", every(10))]);
    rig.ticks += 100;
    assert_eq!(rig.alarm_kinds(), [alarm::NEVER_RAN]);
    rig.range("tick", 1);
    let log = rig.finish();
    let found = log.namesakes("tick")[0].findings;
    assert_eq!((found.missing, found.late), (1, 1));
    let incidents = Vec::from_iter(log.incidents.iter().map(|it| (it.1.kind, it.1.limit_ns)));
    assert_eq!(incidents, [(alarm::NEVER_RAN, 50)]);
}
