//! The chain that `report` suggests.

use crate::logs::{Dice, Writer};
use crate::supervised::{MS, at};
use crate::{assert_says, configuration, report};
use rangekeeper_core::frame::records::Record;
use rangekeeper_core::model::{Instance, Value};

/// A process whose range has the frame's number in its name, and runs at these milliseconds for 5.
fn named(run: u64, name: &str, boot: &str, start_ms: impl Fn(u64) -> u64) -> Vec<u8> {
    let mut log = Writer::new(run);
    log.program(&format!("program{run}"), boot);
    for frame in 1..=100 {
        log.usual(frame, &format!("{name} {frame}"), 1, 5);
        log.record(Record::Worst(frame, at(7, start_ms(frame.into()), 5)));
    }
    log.finish()
}

/// The same with a payload, of which the log has one of each window's 30.
fn with_payload(run: u64, name: &str, later_ms: u64, payload: fn(u64) -> u64) -> Vec<u8> {
    let (mut log, mut dice) = (Writer::new(run), Dice(run));
    log.program(name, "one").range(1, name);
    for window in 0..20 {
        let frame = 30 * window + (30.0 * dice.even()) as u64;
        let payload = Value::Unsigned(payload(frame));
        let worst = Instance { payload, ..at(7, 33 * frame + later_ms, 5) };
        log.samples(1, &[5 * MS; 30]).record(Record::Worst(1, worst)).next_window();
    }
    log.finish()
}

fn hint(logs: &[Vec<u8>]) -> Option<String> {
    let table = report(&logs.concat(), &[]).out;
    table.find("[[chain]]").map(|at| table[at..].into())
}

#[test]
fn ranges_that_share_their_ids_are_suggested_in_the_order_of_their_starts() {
    let stage = |run, name, later_ms| named(run, name, "one", move |frame| 33 * frame + later_ms);
    let logs = [stage(1, "actuate", 70), stage(2, "capture", 0), stage(3, "detect", 9)];
    let toml = "[[chain]]\nname = \"capture to actuate\"\nstages = [\"capture #\", \"detect #\", \"actuate #\"]\n";
    assert_eq!(hint(&logs).unwrap(), toml);
    configuration::compiled(toml);
    assert!(!report(&logs.concat(), &["-fjson"]).out.contains("[[chain]]"));

    let twice = hint(&[stage(1, "frame", 9), stage(2, "frame", 0)]).unwrap();
    assert_says(&twice, &["[{ name = \"frame #\", process = \"program2\" }, {"]);
    configuration::compiled(&twice);
}

#[test]
fn payloads_that_count_the_same_frames_are_enough() {
    let logs =
        |payload| [with_payload(1, "plan", 12, payload), with_payload(2, "sense", 0, payload)];
    assert_says(&hint(&logs(|frame| 5000 + frame)).unwrap(), &["[\"sense\", \"plan\"]"]);
    assert_eq!(hint(&logs(|frame| frame % 4)), None);
}

#[test]
fn loops_that_only_count_alike_are_no_chain() {
    let first = named(1, "capture", "one", |frame| 33 * frame);
    for (boot, period_ms, later_ms) in
        [("one", 100, 9), ("one", 25, 9), ("one", 33, 3400), ("one", 33, 1), ("two", 33, 9)]
    {
        let other = named(2, "step", boot, |frame| period_ms * frame + later_ms);
        assert_eq!(hint(&[first.clone(), other]), None, "{boot} {period_ms} {later_ms}");
    }
}
