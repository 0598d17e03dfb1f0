//! The status, read while the collector leaves its next heartbeat.

use crate::shorthand::{add_budget, budget};
use rangekeeper_models::inside::{beat, stop_beating};
use rangekeeper_models::model::status::{
    CLOCK_STEPPED, COLLECTOR_LATE, SUPERVISING, UNMATCHED_POP,
};
use rangekeeper_models::model::{Rate, Ticks};
use rangekeeper_models::state::RECORDER;
use rangekeeper_stand_ins::{model, race};

const LONG_AGO: Ticks = Ticks(1);
const JUST_NOW: Ticks = Ticks(999_999_999);
const NOW: Ticks = Ticks(1_000_000_000);

/// A round without reasons began at `last`.
fn budget_and_beat(last: Ticks) {
    add_budget(budget("plan")).unwrap();
    RECORDER.names.rules.suggest_rate(Rate::ONE);
    beat(last, 0);
}

fn status() -> u32 {
    RECORDER.status(|| NOW)
}

fn status_during(last: Ticks, collector: fn()) -> u32 {
    budget_and_beat(last);
    race(collector, status).1
}

/// @relation(DET-9, FM-18, scope=function)
#[test]
fn a_late_collector_never_looks_timely_while_it_reports_its_lateness() {
    model(None, || {
        assert_eq!(status_during(LONG_AGO, || beat(NOW, COLLECTOR_LATE)), COLLECTOR_LATE);
    });
}

/// @relation(DET-8, scope=function)
#[test]
fn a_late_collector_never_looks_timely_while_it_stops() {
    model(None, || assert_ne!(status_during(LONG_AGO, stop_beating), SUPERVISING));
}

/// @relation(DET-8, scope=function)
#[test]
fn a_timely_collector_never_looks_late() {
    model(None, || assert_eq!(status_during(JUST_NOW, || beat(NOW, 0)), SUPERVISING));
}

/// @relation(DET-11, DET-22, scope=function)
#[test]
fn a_passing_reason_is_never_missing_while_a_round_takes_it_over() {
    model(None, || {
        budget_and_beat(JUST_NOW);
        RECORDER.heartbeat.degrade_for_a_while(UNMATCHED_POP);
        assert_eq!(race(|| beat(NOW, 0), status).1, UNMATCHED_POP);
    });
}

/// @relation(DET-11, DET-23, scope=function)
#[test]
fn a_passing_reason_that_comes_during_a_round_outlasts_it() {
    model(None, || {
        budget_and_beat(JUST_NOW);
        RECORDER.heartbeat.degrade_for_a_while(UNMATCHED_POP);
        race(|| beat(NOW, 0), || RECORDER.heartbeat.degrade_for_a_while(CLOCK_STEPPED));
        assert_eq!(status(), UNMATCHED_POP | CLOCK_STEPPED);
    });
}
