//! Misses that find the inbox full. The collector's part takes only the overflows, so it stays full.

use crate::shorthand::{add_budget, attach, budget, row, time};
use rangekeeper_models::inside::{
    Overflow, forget_last_execution, open_ranges_with_budgets, take_overflows,
};
use rangekeeper_models::limits::INBOX_SLOTS;
use rangekeeper_models::model::{Budget, DomainId, RangeId, Rate, Ticks, Value};
use rangekeeper_models::record::Thread;
use rangekeeper_models::rules::blob::Entry;
use rangekeeper_models::state::RECORDER;
use rangekeeper_stand_ins::{at_each_step, interrupted, model, race};

// Each takes from 5 to 10 ticks.
const PLAN: RangeId = RangeId(1);
const SCAN: RangeId = RangeId(2);

fn full_inbox() -> Thread {
    forget_last_execution();
    RECORDER.names.rules.suggest_rate(Rate::ONE);
    for (name, its_row) in [("plan", PLAN), ("scan", SCAN)] {
        let limits = Budget { min_ns: 5, max_ns: 10, ..Budget::default() };
        add_budget(Entry { budget: limits, ..budget(name) }).unwrap();
        assert_eq!(row(name), its_row);
    }
    let mut thread = attach(1);
    (0..INBOX_SLOTS).for_each(|_| time(&mut thread, PLAN, 0, 99));
    thread
}

fn overruns(overflows: impl IntoIterator<Item = Overflow>) -> Vec<(u64, u64)> {
    overflows.into_iter().filter_map(|it| it.overruns).collect()
}

/// @relation(DET-1, DET-6, scope=function)
#[test]
fn an_overrun_is_counted_once_while_the_collector_takes_its_rows_last_overflow() {
    model(Some(2), || {
        let mut thread = full_inbox();
        time(&mut thread, PLAN, 0, 1);
        let ((), first) = race(|| time(&mut thread, PLAN, 0, 20), take_overflows);
        assert!(first.iter().all(|it| !it.is_put_off), "a count came before its worst");
        assert_eq!(overruns(first.into_iter().chain(take_overflows())), [(1, 20)]);
    });
}

/// @relation(DET-6, scope=function)
#[test]
fn each_count_has_a_real_worst_while_the_collector_takes_the_overruns_before_it() {
    model(Some(2), || {
        let mut thread = full_inbox();
        time(&mut thread, PLAN, 0, 20);
        let ((), first) = race(|| time(&mut thread, PLAN, 0, 30), take_overflows);
        let all = overruns(first.into_iter().chain(take_overflows()));
        assert!(matches!(all[..], [(2, 20 | 30)] | [(1, 20 | 30), (1, 20 | 30)]), "{all:?}");
    });
}

/// @relation(DET-6, scope=function)
#[test]
fn two_threads_overruns_are_both_counted() {
    model(Some(2), || {
        let (mut one, mut two) = (full_inbox(), attach(2));
        race(|| time(&mut one, PLAN, 0, 20), || time(&mut two, PLAN, 0, 30));
        let all = overruns(take_overflows());
        assert!(matches!(all[..], [(2, 20 | 30)]), "{all:?}");
    });
}

/// @relation(DET-6, TIME-3, FM-5, scope=function)
#[test]
fn a_thread_that_is_stopped_in_an_overflow_holds_up_no_other_row() {
    fn overrun_and_collect() {
        time(&mut attach(2), SCAN, 0, 30);
        let of_scan = take_overflows().into_iter().filter(|it| it.row == SCAN);
        assert_eq!(overruns(of_scan), [(1, 30)]);
    }
    at_each_step(|step| {
        let mut thread = full_inbox();
        time(&mut thread, PLAN, 0, 20);
        thread.push(DomainId::DEFAULT, PLAN, Value::None, || Ticks(0));
        interrupted(step, overrun_and_collect, || _ = thread.pop(DomainId::DEFAULT, Ticks(20)));
    });
}

/// @relation(DET-2, DET-5, scope=function)
#[test]
fn a_range_that_overflows_is_seen_open_or_found_in_its_row() {
    model(Some(2), || {
        let mut thread = full_inbox();
        thread.push(DomainId::DEFAULT, PLAN, Value::None, || Ticks(0));
        let end = || thread.pop(DomainId::DEFAULT, Ticks(20));
        let (_, (open, ended)) = race(end, || (open_ranges_with_budgets(), take_overflows()));
        assert!(open.len() == 1 || overruns(ended) == [(1, 20)], "the range is nowhere");
    });
}
