//! Rules that are added while other threads make rows, or read their rulings.

use crate::shorthand::{add_budget, attach, budget, configure, key, name, row};
use rangekeeper_models::inside::{forget_last_execution, rule_of, rules_in_force};
use rangekeeper_models::model::{DomainId, RangeId};
use rangekeeper_models::state::RECORDER;
use rangekeeper_stand_ins::{Plain, at_each_step, interrupted, model, race, race3};

fn add_plan() {
    add_budget(budget("plan")).unwrap();
}

/// The row for an instance that begins now, and the id of its budget or 0.
fn instance(name: &str) -> (RangeId, u16) {
    let row = row(name);
    (row, rule_of(row))
}

/// @relation(DET-14, DET-15, scope=function)
#[test]
fn a_budget_holds_once_its_call_has_returned_and_no_rows_ruling_changes() {
    model(Some(1), || {
        let add_and_use = || {
            add_plan();
            instance("plan")
        };
        let ((early, its_rule), late) = race(|| instance("plan"), add_and_use);
        assert_eq!((late.1, instance("plan")), (1, late));
        assert_eq!(rule_of(early), its_rule);
    });
}

/// @relation(DET-14, DET-15, scope=function)
#[test]
fn two_threads_that_make_a_row_beside_a_new_budget_leave_one_row_for_each_ruling() {
    static EARLY: Plain<u16> = Plain::new();
    fn use_add_and_use() {
        EARLY.set(row("plan").0);
        add_plan();
        assert_eq!(instance("plan").1, 1);
    }
    at_each_step(|step| {
        let mut stopped = (RangeId::NONE, 0);
        if interrupted(step, use_add_and_use, || stopped = instance("plan")) {
            let (early, late) = (RangeId(EARLY.get()), instance("plan"));
            assert_eq!((rule_of(early), late.1), (0, 1));
            assert!([(early, 0), late].contains(&stopped), "step {step}");
        }
    });
}

/// @relation(DET-14, scope=function)
#[test]
fn a_lanes_cache_that_is_filled_beside_a_new_budget_does_not_hide_it() {
    model(Some(2), || {
        forget_last_execution();
        let handle =
            RECORDER.names.register_string(DomainId::DEFAULT, &name("plan"), &RECORDER.health);
        let mut thread = attach(1);
        race(|| thread.registered_row(key(), handle), add_plan);
        let plan = thread.registered_row(key(), handle).row;
        assert_eq!(rule_of(plan), 1);
    });
}

/// @relation(DET-15, scope=function)
#[test]
fn a_thread_that_finds_a_row_finds_its_budget_though_the_rows_maker_is_stopped() {
    model(Some(1), || {
        add_plan();
        let (one, two) = race(|| instance("plan"), || instance("plan"));
        assert_eq!((one.1, two), (1, one));
    });
}

/// @relation(DET-14, DET-24, scope=function)
#[test]
fn two_threads_that_have_kept_a_row_find_the_one_that_a_late_budget_opens() {
    model(Some(1), || {
        let kept = row("plan");
        add_plan();
        let current = || {
            let row = RECORDER.names.current_row(kept, false, &RECORDER.health);
            (row, rule_of(row))
        };
        let (one, two) = race(current, current);
        assert_eq!((one.1, two, rule_of(kept)), (1, one, 0));
    });
}

/// @relation(DET-14, scope=function)
#[test]
fn a_row_that_names_fold_into_never_takes_the_budget_of_one_of_them() {
    model(Some(2), || {
        _ = ["step 1", "step 2", "step 3"].map(row);
        race(|| row("step 9"), || add_budget(budget("step 9")).unwrap());
        assert_eq!(RECORDER.names.text_of(row("step 4")), b"step #");
        assert_eq!([instance("step 4").1, instance("step 9").1], [0, 1]);
    });
}

/// The name "ab" is under the second rule, and would be under the first if that came alone.
///
/// @relation(DET-12, DET-14, scope=function)
#[test]
fn a_configuration_comes_into_force_at_once() {
    model(Some(2), || {
        // The words that these touch need no spares in the race.
        _ = ["ac", "b"].map(row);
        _ = ["a*", "ab"].map(|it| RECORDER.names.add_string(&name(it), &RECORDER.health));
        let rules = [budget("a*"), budget("ab")];
        let ((_, rule), ()) = race(|| instance("ab"), || configure(&rules));
        assert_ne!(rule, 1);
        assert_eq!(["ab", "ac", "b"].map(|name| instance(name).1), [2, 1, 0]);
    });
}

#[test]
fn a_rule_that_is_counted_can_be_read() {
    model(None, || {
        race(add_plan, || {
            assert!(rules_in_force() == 0 || RECORDER.names.rules.get(1_u16).is_some())
        });
    });
}

#[test]
fn a_rule_that_a_rows_maker_has_passed_on_can_be_read_on_a_third_thread() {
    model(Some(1), || {
        let read =
            || assert!(rule_of(RangeId(1)) == 0 || RECORDER.names.rules.get(1_u16).is_some());
        race3(add_plan, || row("plan"), read);
    });
}
