//! The status, read while the collector leaves its next heartbeat.

use crate::shorthand::budget;
use rangekeeper_models::inside::{beat, stop_beating};
use rangekeeper_models::model::status::{COLLECTOR_LATE, SUPERVISING};
use rangekeeper_models::model::{Rate, Ticks};
use rangekeeper_models::state::RECORDER;
use rangekeeper_stand_ins::{model, race};

const LONG_AGO: Ticks = Ticks(1);
const JUST_NOW: Ticks = Ticks(999_999_999);
const NOW: Ticks = Ticks(1_000_000_000);

/// After a round without reasons that began at `last`.
fn status_during(last: Ticks, collector: fn()) -> u32 {
    RECORDER.add_budget(&budget("plan")).unwrap();
    RECORDER.names.rules.suggest_rate(Rate::ONE);
    beat(last, 0);
    race(collector, || RECORDER.status(|| NOW)).1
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
