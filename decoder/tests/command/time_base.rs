//! Logs whose windows are paired with the application's own time.

use crate::logs::{SECOND, Writer, reversed};
use crate::supervised::{MS, at, incident, incidents, incidents_json};
use crate::{column, fields, json, report};
use rangekeeper_core::frame::records::*;
use rangekeeper_core::model::alarm;
use serde_json::json;

/// A simulation whose time goes from 500 s back to 3 s between its two windows.
fn replayed() -> Vec<u8> {
    let state = Record::State(State { has_time_base: true, ..State::default() });
    let (mut log, worst) = (Writer::new(1), at(7, 500, 30));
    log.header.wall_ns = 500 * SECOND;
    log.usual(1, "plan", 1, 30).record(Record::Worst(1, worst)).next_frame().record(state);
    log.incident(incident(1, alarm::OVERRUN, worst), &[]).next_window();
    log.header.wall_ns = 3 * SECOND;
    log.record(Record::Worst(1, worst)).incident(incident(2, alarm::OVERRUN, at(7, 1500, 20)), &[]);
    log.record(state).finish()
}

#[test]
fn its_times_are_never_dates_and_a_step_moves_nothing_that_came_before() {
    for log in [replayed(), reversed(&replayed())] {
        let all = json(&log, &[]);
        let names = ["from_wall_ns", "from_time_base_ns", "to_time_base_ns", "covered_ns"];
        let expected = json!([null, 499 * SECOND, 3 * SECOND, 2 * SECOND]);
        assert_eq!(fields(&all["runs"][0], names), expected);
        let worst = fields(&all["ranges"][0]["worst"], ["wall_ns", "time_base_ns"]);
        assert_eq!(worst, json!([null, 499_500 * MS]));
        let by_time = &incidents_json(&log, &["--sort=time"])["incidents"];
        assert_eq!(column(by_time, "time_base_ns"), json!([499_500 * MS, 2500 * MS]));
        for out in [report(&log, &[]).out, incidents(&log, &[]).out] {
            assert!(out.contains(" s on the application's time base"), "{out}");
            assert!(!out.contains("UTC"), "{out}");
        }
    }
}
