//! Names and idle totals repeat, a few in each window.

use crate::support::*;
use rangekeeper_core::frame::queue::Frame;
use rangekeeper_core::frame::records::fact;
use rangekeeper_core::frame::write::FrameBuilder;

const ROWS: usize = 100;
/// More than it takes to repeat one of those rows, with all the names that it refers to.
const ROW_BYTES: usize = 128;
const WINDOWS_A_ROUND: usize = ROWS * ROW_BYTES / ROTATION_BYTES;

/// A process that was busy and has gone idle, with a log that begins only now.
fn gone_idle() -> Rig {
    let mut rig = Rig::new();
    let domain = rig.add_domain("lidar");
    rig.name_category(domain, 1, "left");
    rig.name_thread(MAIN, "worker");
    assert!(rig.add_label("vehicle=7"));
    for number in 1..ROWS {
        let row = rig.row(MAIN, rig.key(Kind::PushPop, domain, 1), &word(number));
        rig.time(MAIN, row, number as u64);
    }
    let counter = rig.plain(Kind::Counter, "depth");
    rig.instant(MAIN, counter, Value::Unsigned(9));
    (0..3).for_each(|_| _ = rig.close_window());
    rig.frames.clear();
    rig
}

fn repeated_bytes(frames: &[Frame]) -> usize {
    let all = frames.iter().flat_map(records);
    let repeated = all.filter(|record| !matches!(record, Record::Header(_) | Record::Run(_)));
    repeated.map(|record| FrameBuilder::<FRAME_BYTES>::new().push(&record).unwrap()).sum()
}

fn assert_whole(log: &Log) {
    let rows = log.rows();
    assert_eq!(rows.len(), ROWS);
    for (key, figures) in rows.iter().filter(|(key, _)| key.name != "depth") {
        assert_eq!((&*key.domain, &*key.category), ("lidar", "left"));
        assert_eq!(key.name, word(figures.lifetime.total_ns as usize));
        assert_eq!(log.text(space::STRING, figures.worst.unwrap().thread_name), Some("worker"));
    }
    assert_eq!(log.row("depth").lifetime_values.last, Value::Unsigned(9));
    assert_eq!(log.text(space::FACT, fact::EXECUTABLE), Some(EXECUTABLE));
    assert_eq!(log.text(space::LABEL, 1), Some("vehicle=7"));
}

#[test]
fn repeats_keep_within_a_row_of_their_allowance() {
    let mut rig = gone_idle();
    for windows in 1..=3 * WINDOWS_A_ROUND {
        let before = rig.frames.len();
        rig.close_window();
        assert!(repeated_bytes(&rig.frames[before..]) <= ROTATION_BYTES + ROW_BYTES);
        assert!(repeated_bytes(&rig.frames) <= windows * ROTATION_BYTES + ROW_BYTES);
    }
}

/// @relation(DATA-25, scope=function)
#[test]
fn a_log_that_starts_late_becomes_whole_in_one_round() {
    let mut rig = gone_idle();
    (0..WINDOWS_A_ROUND).for_each(|_| _ = rig.close_window());
    assert_whole(&rig.log());
}

/// @relation(DATA-25, scope=function)
#[test]
fn the_last_window_is_whole_by_itself() {
    assert_whole(&gone_idle().finish());
}

#[test]
fn a_new_name_or_label_goes_out_at_once_wherever_the_rotation_is() {
    let mut rig = gone_idle();
    rig.range("newcomer", 42);
    assert!(rig.add_label("route=north"));
    rig.close_window();
    let log = rig.log();
    assert_eq!(log.row("newcomer").lifetime.total_ns, 42);
    assert_eq!(log.text(space::LABEL, 2), Some("route=north"));
}

#[test]
fn a_name_that_many_rows_share_is_repeated_once_a_round() {
    let mut rig = gone_idle();
    rig.finish();
    let is_shared = |it: &Record<'_>| matches!(it, Record::Text(_, b"lidar" | b"left"));
    assert_eq!(rig.records().filter(is_shared).count(), 2);
}

/// @relation(DATA-25, scope=function)
#[test]
fn a_name_that_takes_several_windows_allowance_does_not_cut_the_last_window_short() {
    let mut rig = Rig::new();
    let symbol = "k".repeat(4000);
    rig.run_on_gpu(rig.kernel(&symbol), 1);
    rig.range("plan", 1);
    (0..2).for_each(|_| _ = rig.close_window());
    rig.frames.clear();
    assert_eq!(rig.finish().rows().len(), 2);
}

/// @relation(DATA-25, scope=function)
#[test]
fn a_row_that_comes_while_a_window_is_written_has_no_empty_totals_repeated() {
    let mut rig = Rig::with(&[rule("beat *", every(WINDOW_NS * 9))]);
    rig.distinct_ranges(200);
    rig.settle();
    rig.collector.repeat_all();
    rig.monotonic_ns += WINDOW_NS;
    let mut polls = 0;
    while rig.poll() == Progress::More {
        polls += 1;
        for _ in 0..2 {
            rig.mark(Kind::Mark, &format!("beat {}", word(polls)));
            rig.ticks += 1;
        }
    }
    assert!(polls > 4);
    assert!(!rig.records().any(|it| match it {
        Record::LifetimeValues(_, values) => values.count == 0,
        Record::LifetimeFindings(_, findings) => findings.rule == 0,
        _ => false,
    }));
}
