//! Two threads that set budgets at once.

use crate::shorthand::{add_budget, budget, row};
use rangekeeper_models::model::Ticks;
use rangekeeper_models::model::status::CONFIGURATION_REFUSED;
use rangekeeper_models::rules::blob::Refusal;
use rangekeeper_models::state::RECORDER;
use rangekeeper_stand_ins::{model, race};

fn is_refused() -> bool {
    RECORDER.status(|| Ticks(0)) & CONFIGURATION_REFUSED != 0
}

/// @relation(DET-12, DET-13, scope=function)
#[test]
fn each_is_in_force_or_shows_as_refused_until_its_retry() {
    model(Some(3), || {
        let (plan, scan) = race(|| add_budget(budget("plan")), || add_budget(budget("scan")));
        assert!(plan.is_ok() || scan.is_ok());
        assert_eq!(is_refused(), plan.is_err() || scan.is_err());
        for (name, result) in [("plan", plan), ("scan", scan)] {
            let is_in_force = || RECORDER.names.rules.supervises(row(name));
            assert_eq!(result, if is_in_force() { Ok(()) } else { Err(Refusal::Busy) });
            result.or_else(|_| add_budget(budget(name))).unwrap();
            assert!(is_in_force());
        }
        assert!(!is_refused());
    });
}
