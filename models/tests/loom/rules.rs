//! Rules that are added while other threads make rows, or read their rules.

use crate::shorthand::{budget, row};
use rangekeeper_models::configure::blob::{self, Head, Refusal};
use rangekeeper_models::inside::{has_readable_rule, rules_in_force};
use rangekeeper_models::names::RangeId;
use rangekeeper_models::process::RECORDER;
use rangekeeper_stand_ins::{model, race, race3};

/// @relation(DET-15, scope=function)
#[test]
fn a_row_and_its_budget_that_are_made_at_once_find_each_other() {
    model(None, || {
        let (plan, ()) = race(|| row("plan"), || RECORDER.add_budget(&budget("plan")).unwrap());
        assert!(RECORDER.names.rules.supervises(plan));
    });
}

/// @relation(DET-14, DET-15, scope=function)
#[test]
fn a_pattern_that_is_half_added_ends_up_with_the_rows_that_it_matches_and_no_other() {
    for (text, matches) in [("ab", true), ("b", false)] {
        model(None, move || {
            let mut room = [0; 128];
            let compiled = blob::write(Head::default(), &[budget("a*")], &mut room).unwrap();
            let (made, ()) = race(|| row(text), || RECORDER.configure(compiled).unwrap());
            assert_eq!(RECORDER.names.rules.supervises(made), matches);
        });
    }
}

#[test]
fn a_rule_that_is_counted_or_that_a_row_names_can_be_read() {
    model(None, || {
        let plan = row("plan");
        let read = || {
            assert_ne!(has_readable_rule(plan), Some(false));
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
    model(None, || {
        let add = |name| RECORDER.add_budget(&budget(name));
        let (plan, scan) = race(|| add("plan"), || add("scan"));
        assert!(plan.is_ok() || scan.is_ok());
        for (name, result) in [("plan", plan), ("scan", scan)] {
            let is_in_force = RECORDER.names.rules.supervises(row(name));
            assert_eq!(result, if is_in_force { Ok(()) } else { Err(Refusal::Busy) });
        }
    });
}
