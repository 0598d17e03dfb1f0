//! Many files, decoded side by side.

use crate::among;
use crate::logs::{Dice, FRAME, Writer};
use crate::supervised::{MS, at, incident};
use rangekeeper_core::frame::records::space;
use rangekeeper_core::model::alarm;

fn vehicle(unit: u64) -> Vec<u8> {
    // Some of these ids share a lock.
    let (mut log, mut dice) = (Writer::new(unit % 3 + unit / 3 * 4093), Dice(unit));
    log.text(space::LABEL, 1, format!("version={}", unit % 2)).range(1, "plan");
    for window in 0..20 {
        log.samples(1, &Vec::from_iter((0..30).map(|_| (5e6 * dice.normal().exp()) as u64)));
        let head = incident(window + 1, alarm::OVERRUN, at(1, window.into(), 11 + unit));
        log.incident(head, &[(1, at(2, 0, MS))]).next_window();
    }
    log.finish()
}

#[test]
fn runs_that_are_spread_over_files_and_repeated_give_what_one_file_gives() {
    let all: Vec<_> = (0..12).flat_map(vehicle).collect();
    let mixed = Dice(7).shuffled(&all);
    let pieces = all.chunks(9 * FRAME).chain(mixed.chunks(31 * FRAME));
    let named: Vec<_> =
        pieces.zip(100..).map(|(bytes, number)| (format!("{number}.rkf"), bytes)).collect();
    let files: Vec<_> = named.iter().map(|(name, bytes)| (name.as_str(), *bytes)).collect();
    for command in [
        &["report", "--group-by=label:version"][..],
        &["report", "--split"],
        &["incidents", "-n50"],
    ] {
        let output = |files, jobs| {
            among(files, &[command, &[".", "-fjson", "--jobs", jobs]].concat()).0.succeeded().out
        };
        let one_file = [("log", &all[..])];
        let expected = output(&one_file, "1");
        assert!(expected.len() > 10_000);
        assert!(["1", "2", "16"].iter().all(|jobs| output(&files, jobs) == expected));
    }
}

#[test]
fn files_that_cannot_be_used_are_named_in_their_order() {
    let log = vehicle(1);
    let files = [("a", &b"text"[..]), ("b", &log), ("c", b"")];
    let outcome = among(&files, &["report", "-j3", "a", "b", "c"]).0;
    let names: Vec<_> = outcome.err.lines().map(|line| line.split(": ").nth(1).unwrap()).collect();
    assert_eq!((outcome.status, names), (Some(2), vec!["a", "c"]));
    assert!(outcome.out.contains("plan"));
}
