//! One file for the processes of a whole stack.

use crate::assert_says;
use crate::gate::{checks, gate};
use crate::logs::Writer;
use crate::supervised::at;
use rangekeeper_core::frame::records::{fact, space};

const STACK: &str = "range = [
    {process = 'planner', name = 'cycle', max = '10 ms'},
    {process = 'camera', name = 'cycle', max = '50 ms'},
]";

fn process(run: u64, executable: &str, cycle_ms: u64) -> Writer {
    let mut log = Writer::new(run);
    log.text(space::FACT, fact::EXECUTABLE, executable).usual(1, "cycle", 1, cycle_ms);
    log
}

#[test]
fn an_entry_holds_in_the_runs_of_its_process_and_a_label_comes_before_the_executable() {
    let mut camera = process(2, "/opt/planner", 40);
    camera.text(space::LABEL, 1, "process=other").text(space::LABEL, 2, "process=camera");
    let camera = camera.open(&[(1, at(7, 0, 45))], 0).finish();
    let with_planner = |cycle_ms| {
        let others =
            [process(1, "/opt/planner", cycle_ms).finish(), process(3, "logger", 99).finish()];
        [camera.clone(), others.concat()].concat()
    };
    assert_eq!(checks(&with_planner(10), STACK, &[]), ["cycle max passed"; 2]);
    let out = gate(&with_planner(11), STACK, &[]).out;
    assert_says(&out, &["FAILED \"cycle\" in planner, max: 1 of 1", "1 failed, 2 passed"]);
    let chosen = checks(&with_planner(11), STACK, &["--process=camera"]);
    assert_eq!(chosen, ["cycle max passed", "cycle missing_process allowed"]);
}

#[test]
fn a_process_without_a_run_fails_unless_others_were_asked_for() {
    let log = process(1, "/opt/planner", 1).finish();
    for (options, outcome) in [
        (&[][..], "failed"),
        (&["--allow=missing"], "failed"),
        (&["--process=planner", "--process=cam*"], "failed"),
        (&["--process=planner"], "allowed"),
        (&["--allow=missing_process"], "allowed"),
    ] {
        let expected = ["cycle max passed".into(), format!("cycle missing_process {outcome}")];
        assert_eq!(checks(&log, STACK, options), expected, "{options:?}");
    }
}

#[test]
fn a_misspelled_process_fails_with_the_name_that_the_log_has() {
    let toml =
        "range = [{process = 'planer', name = 'cycle', max = '1 ns'}, {name = '*', max = '1 s'}]";
    let outcome = gate(&process(1, "/opt/planner", 1).finish(), toml, &["--process=planner"]);
    assert_eq!(outcome.status, Some(1));
    assert_says(&outcome.out, &["No run is of process \"planer\"", "The log has \"planner\""]);
}

#[test]
fn a_range_of_another_process_does_not_stand_in() {
    let mut camera = Writer::new(2);
    camera.text(space::FACT, fact::EXECUTABLE, "camera").usual(1, "cycles", 1, 1);
    let log = [process(1, "planner", 1).finish(), camera.finish()].concat();
    assert_eq!(checks(&log, STACK, &[]), ["cycle max passed", "cycle missing failed"]);
    assert_says(&gate(&log, STACK, &[]).out, &["The nearest name seen is \"cycles\""]);
}
