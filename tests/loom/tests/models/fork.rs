//! A simulation of a fork, at each step of another thread's call.

use crate::shorthand::{add_budget, budget, row};
use rangekeeper_models::inside::launches;
use rangekeeper_models::model::status::CONFIGURATION_REFUSED;
use rangekeeper_models::model::{RangeId, Ticks};
use rangekeeper_models::rules::blob::Refusal;
use rangekeeper_models::state::RECORDER;
use rangekeeper_stand_ins::{at_each_step, interrupted};

fn fork() {
    // SAFETY: no lane is in use, and the interrupted call goes on only after the child's checks.
    unsafe { RECORDER.restart() };
}

/// @relation(FLOW-7, DET-13, scope=function)
#[test]
fn a_child_has_a_budget_whole_or_not_at_all_or_says_that_it_was_refused() {
    fn child() {
        fork();
        let is_refused = RECORDER.status(|| Ticks(0)) & CONFIGURATION_REFUSED != 0;
        let rules = &RECORDER.names.rules;
        assert!(is_refused || rules.supervises(row("plan")) == rules.has_budgets());
        assert_eq!(add_budget(budget("scan")).err(), is_refused.then_some(Refusal::Busy));
    }
    at_each_step(|step| {
        row("plan");
        interrupted(step, child, || add_budget(budget("plan")).unwrap());
    });
}

/// @relation(FLOW-7, scope=function)
#[test]
fn a_child_counts_no_launch_of_its_parents() {
    fn child() {
        fork();
        RECORDER.launches.count(RangeId(1), 1);
        assert_eq!(launches(RangeId(1)).map(|it| [it.count, it.bytes]), Some([1, 1]));
    }
    at_each_step(|step| _ = interrupted(step, child, || RECORDER.launches.count(RangeId(1), 10)));
}
