//! Rules that are added while other threads make rows, or read their rules.

use crate::shorthand::{budget, row};
use rangekeeper_models::inside::{
    has_readable_rule, is_known_to_have_no_rule, rules_applied, rules_in_force,
};
use rangekeeper_models::model::RangeId;
use rangekeeper_models::rules::blob::{self, Head, Refusal};
use rangekeeper_models::state::RECORDER;
use rangekeeper_stand_ins::{model, race, race3};

/// @relation(DET-15, scope=function)
#[test]
fn a_row_and_its_budget_that_are_made_at_once_find_each_other() {
    model(Some(3), || {
        let (plan, ()) = race(|| row("plan"), || RECORDER.add_budget(&budget("plan")).unwrap());
        assert!(RECORDER.names.rules.supervises(plan));
    });
}

/// @relation(DET-15, scope=function)
#[test]
fn a_budget_holds_once_its_call_has_returned_though_the_rows_maker_is_stopped() {
    model(Some(3), || {
        let add_and_use = || {
            RECORDER.add_budget(&budget("plan")).unwrap();
            assert!(!is_known_to_have_no_rule(RangeId(1)));
        };
        assert_eq!(race(|| row("plan"), add_and_use).0, RangeId(1));
    });
}

/// @relation(DET-15, scope=function)
#[test]
fn a_thread_that_finds_a_row_finds_its_budget_though_the_rows_maker_is_stopped() {
    model(Some(2), || {
        RECORDER.add_budget(&budget("plan")).unwrap();
        let look_up = || assert!(RECORDER.names.rules.supervises(row("plan")));
        race(look_up, look_up);
    });
}

/// @relation(DET-14, scope=function)
#[test]
fn a_row_that_names_fold_into_never_takes_the_budget_of_one_of_them() {
    model(Some(3), || {
        _ = ["step 1", "step 2", "step 3"].map(row);
        race(|| row("step 9"), || RECORDER.add_budget(&budget("step 9")).unwrap());
        assert_eq!(RECORDER.names.text_of(row("step 4")), b"step #");
        assert!(!RECORDER.names.rules.supervises(row("step 4")));
        assert!(RECORDER.names.rules.supervises(row("step 9")));
    });
}

/// @relation(DET-14, DET-15, scope=function)
#[test]
fn a_pattern_that_is_half_added_ends_up_with_the_rows_that_it_matches_and_no_other() {
    for (text, matches) in [("ab", true), ("b", false)] {
        model(Some(3), move || {
            let mut space = [0; 128];
            let compiled = blob::write(Head::default(), &[budget("a*")], &mut space).unwrap();
            let (made, ()) = race(|| row(text), || RECORDER.configure(compiled).unwrap());
            assert_eq!(RECORDER.names.rules.supervises(made), matches);
        });
    }
}

#[test]
fn a_rule_that_is_counted_or_that_a_row_names_can_be_read() {
    model(Some(3), || {
        let plan = row("plan");
        let read = || {
            assert_ne!(has_readable_rule(plan), Some(false));
            assert!(rules_applied() == 0 || RECORDER.names.rules.supervises(plan));
            assert!(rules_in_force() == 0 || RECORDER.names.rules.get(1).is_some());
        };
        race(|| RECORDER.add_budget(&budget("plan")).unwrap(), read);
    });
}

#[test]
fn a_rule_that_a_rows_maker_has_passed_on_can_be_read_on_a_third_thread() {
    model(Some(1), || {
        race3(
            || RECORDER.add_budget(&budget("plan")).unwrap(),
            || row("plan"),
            || assert_ne!(has_readable_rule(RangeId(1)), Some(false)),
        );
    });
}

/// @relation(DET-12, scope=function)
#[test]
fn of_two_budgets_that_are_added_at_once_each_is_in_force_or_refused() {
    model(Some(3), || {
        let add = |name| RECORDER.add_budget(&budget(name));
        let (plan, scan) = race(|| add("plan"), || add("scan"));
        assert!(plan.is_ok() || scan.is_ok());
        for (name, result) in [("plan", plan), ("scan", scan)] {
            let is_in_force = RECORDER.names.rules.supervises(row(name));
            assert_eq!(result, if is_in_force { Ok(()) } else { Err(Refusal::Busy) });
        }
    });
}
