//! Logs with frames that are lost, repeated, reordered, damaged or from a later version.

use crate::logs::{self, FRAME, SECOND, Writer, row, sealed, timing};
use crate::{column, findings, json};
use rangekeeper_core::frame::records::*;
use serde_json::json;

/// Three windows of one frame each. Only the first has the name.
fn three_frames() -> [Vec<u8>; 3] {
    let mut log = Writer::new(1);
    log.range(1, "plan").samples(1, &[1]).next_window().samples(1, &[2]).next_window();
    let log = log.samples(1, &[4]).finish();
    std::array::from_fn(|index| log[index * FRAME..][..FRAME].to_vec())
}

/// @relation(DATA-22, FM-16, scope=function)
#[test]
fn repeated_and_reordered_frames_count_once() {
    let frames = three_frames();
    let shuffled = [2, 0, 2, 1, 0].map(|index| frames[index].clone());
    assert_eq!(json(&shuffled.concat(), &[]), json(&frames.concat(), &[]));
}

/// @relation(DATA-22, FM-16, scope=function)
#[test]
fn two_boots_with_one_run_id_are_noticed() {
    let log = [logs::single(1, "plan", 5), logs::single(1, "plan", 6)].concat();
    assert_eq!(findings(&json(&log, &[])), json!({ "conflicting_frames": 1 }));
}

#[test]
fn a_lost_frame_costs_only_percentile_samples() {
    let [first, _, last] = three_frames();
    let report = json(&[first, last].concat(), &[]);
    assert_eq!(report["ranges"][0]["total_ns"], 7);
    assert_eq!(report["ranges"][0]["percentile_samples"], 2);
    assert_eq!(report["runs"][0]["covered_ns"], 2 * SECOND);
    assert_eq!(findings(&report), json!({ "lost_frames": 1 }));
}

/// @relation(DATA-22, FM-16, scope=function)
#[test]
fn damage_to_any_part_of_a_frame_is_counted_once() {
    for position in [0, 4, 6, 7, 8, 500, FRAME - 1] {
        let mut frames = three_frames();
        frames[1][position] ^= 0x02;
        let report = json(&frames.concat(), &[]);
        let expected = json!({ "damaged_frames": 1, "skipped_bytes": FRAME, "lost_frames": 1 });
        assert_eq!(findings(&report), expected, "byte {position}");
        assert_eq!(report["ranges"][0]["total_ns"], 7);
    }
}

#[test]
fn a_torn_last_frame_is_counted() {
    for kept in [1, 4, 7, 8, FRAME - 1] {
        let report = json(&three_frames().concat()[..2 * FRAME + kept], &[]);
        assert_eq!(findings(&report), json!({ "damaged_frames": 1, "skipped_bytes": kept }));
        assert_eq!(report["ranges"][0]["total_ns"], 3);
        assert_eq!(report["runs"][0]["end"], json!(null));
    }
}

#[test]
fn frames_are_found_behind_any_amount_of_other_bytes() {
    // These put the magic on each side of, and across, the end of the first read.
    for length in 256 * 1024 - 5..=256 * 1024 + 1 {
        let log = [vec![b'.'; length], three_frames().concat()].concat();
        assert_eq!(json(&log, &[])["runs"][0]["frames"], 3, "behind {length} bytes");
    }
}

#[test]
fn a_frame_appended_to_a_torn_one_is_found() {
    let log = [&three_frames()[0][..100], &logs::single(2, "restart", 5)].concat();
    let report = json(&log, &[]);
    assert_eq!(column(&report["ranges"], "name"), json!(["restart"]));
    assert_eq!(findings(&report), json!({ "damaged_frames": 1, "skipped_bytes": 100 }));
}

#[test]
fn rows_without_names_show_under_their_ids_and_never_merge() {
    let log = [1, 2].map(|run| Writer::new(run).samples(7, &[5]).finish()).concat();
    let report = json(&log, &[]);
    assert_eq!(column(&report["ranges"], "name"), json!(["(row 7)", "(row 7)"]));
    assert_eq!(findings(&report), json!({ "unnamed_rows": 2 }));
}

#[test]
fn windows_stand_in_for_a_lifetime_record_that_never_came() {
    let log = Writer::new(1).range(1, "plan").record(Record::Window(1, timing(&[3, 4]))).kill();
    assert_eq!(json(&log, &[])["ranges"][0]["total_ns"], 7);
}

#[test]
fn a_histogram_that_lacks_a_slice_is_left_out_and_counted() {
    let slice = |offset, first_bucket| {
        Record::Histogram(Histogram { row: 1, precision: 4, total: 2, offset, first_bucket }, &[1])
    };
    let mut log = Writer::new(1);
    log.range(1, "plan").sums(1, timing(&[3, 9])).record(slice(0, 3)).next_frame();
    let log = log.record(slice(1, 9)).finish();
    assert_eq!(json(&log, &[])["ranges"][0]["p99_ns"], 9);

    let report = json(&log[..FRAME], &[]);
    assert_eq!(report["ranges"][0]["p99_ns"], json!(null));
    assert_eq!(findings(&report), json!({ "incomplete_histograms": 1 }));
}

#[test]
fn the_size_cap_marker_ends_a_run_and_covers_no_window() {
    let mut log = Writer::new(1);
    log.range(1, "plan").samples(1, &[1]).next_window().record(Record::End(end::SIZE_CAP));
    let run = &json(&log.kill(), &[])["runs"][0];
    assert_eq!((&run["end"], &run["windows"]), (&json!("size_cap"), &json!(1)));
}

#[test]
fn a_later_version_gives_what_is_understood() {
    let header = [1, 7, 9, 0, 0, 0, 0, 0, /* a new field */ 99];
    let (new_kind, health) = ([200, 2, 1, 2], [3, 3, 3, 8, /* a new field */ 99]);
    let later = sealed(2, 4096, &[&header[..], &new_kind, &health].concat());
    let new_row = Writer::new(1).describe(row(1, 200), "kernel").samples(1, &[5]).finish();
    let report = json(&[later, new_row].concat(), &[]);
    let expected =
        json!({ "unmatched_pops": 8, "newer_frames": 1, "unknown_records": 1, "unknown_rows": 1 });
    assert_eq!(findings(&report), expected);
    assert_eq!(report["ranges"], json!([]));
}

#[test]
fn records_that_contradict_themselves_are_counted() {
    let text = Text { space: space::ROW, id: 1, cut: false, total: 2, offset: 1 };
    let slice = Histogram { row: 1, precision: 4, total: 1, offset: 0, first_bucket: 0 };
    let mut log = Writer::new(1);
    log.record(Record::Text(text, b"long")).record(Record::Histogram(slice, &[2]));
    log.record(Record::Histogram(Histogram { precision: 8, ..slice }, &[1]));
    log.record(Record::Histogram(Histogram { first_bucket: 976, ..slice }, &[1]));
    assert_eq!(findings(&json(&log.finish(), &[])), json!({ "malformed_records": 4 }));
}
