//! The first calls of a process, and the strict library's start.

use rangekeeper_models::convention::{ERROR_BUSY, ERROR_STATE, OK};
use rangekeeper_models::life_cycle::{drain, init};
use rangekeeper_models::model::Nanos;
use rangekeeper_models::platform::STARTS;
use rangekeeper_models::{entry, process};
use rangekeeper_stand_ins::{Plain, model, race};

fn prepare() {
    assert!(process::prepare().is_ok());
    assert_eq!(STARTS.get(), 1);
}

/// @relation(FLOW-4, scope=function)
#[test]
fn of_two_first_calls_one_starts_the_library_and_the_other_sees_it_started() {
    model(None, || _ = race(prepare, prepare));
    model(None, || {
        race(prepare, || assert!(entry::attach().is_ok() && STARTS.get() == 1));
    });
}

#[test]
fn whoever_finds_the_process_ready_sees_it_started() {
    model(None, || {
        _ = race(prepare, || assert!(!rangekeeper_models::state::is_ready() || STARTS.get() == 1))
    });
}

/// @relation(FLOW-9, scope=function)
#[test]
fn of_two_calls_that_begin_the_run_one_does() {
    model(None, || {
        prepare();
        let begin = || init(Nanos::SECOND, None);
        let results = race(begin, begin);
        assert!(matches!(results, (OK, ERROR_BUSY | ERROR_STATE) | (ERROR_BUSY | ERROR_STATE, OK)));
    });
}

/// @relation(FLOW-9, scope=function)
#[test]
fn a_call_that_finds_the_run_begun_sees_all_that_came_before() {
    model(None, || {
        prepare();
        let set_up = Plain::new();
        let begin = || {
            set_up.set(true);
            assert_eq!(init(Nanos::SECOND, None), OK);
        };
        race(begin, || assert!(drain(1, None) == ERROR_STATE || set_up.get()));
    });
}
