//! Choosing the clock, and giving recording threads its rate.

use rangekeeper_models::clock::{Choice, choose};
use rangekeeper_models::foreign::callbacks::ReadClock;
use rangekeeper_models::inside::{is_cycle_counter, prepare_for_budgets, shared_rate};
use rangekeeper_models::platform::TICKS_PER_NANOSECOND;
use rangekeeper_models::{entry, process};
use rangekeeper_stand_ins::{Plain, model, race};

fn attach() {
    assert!(entry::attach().is_ok());
}

/// @relation(DATA-8, scope=function)
#[test]
fn a_clock_that_is_chosen_beside_a_first_call_holds_whole_or_is_refused() {
    extern "C" fn read() -> u64 {
        0
    }
    model(None, || {
        assert!(process::prepare().is_ok());
        let choice =
            Choice::Application { read: ReadClock(read), ticks_per_second: 1000, may_pause: false };
        let (holds, ()) = race(|| choose(choice), attach);
        assert_eq!(shared_rate().ticks_per_second() == 1000, holds);
    });
}

#[test]
fn whoever_finds_a_clock_chosen_sees_what_was_stored_for_it() {
    model(None, || {
        let stored = Plain::new();
        let store_and_choose = || {
            stored.set(true);
            choose(Choice::CycleCounter)
        };
        race(store_and_choose, || assert!(!is_cycle_counter() || stored.get()));
    });
}

/// @relation(DATA-7, scope=function)
#[test]
fn of_a_thread_that_attaches_and_one_that_sets_a_budget_one_shares_the_rate() {
    model(None, || {
        assert!(process::prepare().is_ok());
        race(prepare_for_budgets, attach);
        assert_eq!(shared_rate().nanos(1000 * TICKS_PER_NANOSECOND), 1000);
    });
}
