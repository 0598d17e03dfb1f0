//! Input that is no log, and output that nobody reads.

use crate::{feed, file_with, logs, rangekeeper};
use std::fs;

#[test]
fn what_is_no_log_gets_one_line_and_status_2() {
    let torn = &logs::robot()[..100];
    // The Nsight files begin as those of Nsight Systems 2026.1 do.
    let cases: [(Option<&[u8]>, &str); 8] = [
        (None, "No such file"),
        (Some(b""), "empty"),
        (Some(b"#!/bin/sh\n"), "not a Rangekeeper log"),
        (Some(torn), "cut short"),
        (Some(b"NVIDIA Tegra Profiler Report 37166530.\n\x0bLocal"), "Nsight Systems report"),
        (Some(b"U3w[END]NVIDIA Nsight Systems Stream 2026.1.0.0!"), "Nsight Systems report"),
        (Some(b"SQLite format 3\0..CREATE TABLE TARGET_INFO_SYSTEM_ENV"), "Nsight Systems report"),
        (Some(b"SQLite format 3\0..CREATE TABLE contacts"), "not a Rangekeeper log: no frame"),
    ];
    for (contents, cause) in cases {
        let folder = tempfile::tempdir().unwrap();
        if let Some(contents) = contents {
            fs::write(folder.path().join("drive.rkf"), contents).unwrap();
        }
        for command in ["report", "dump"] {
            let outcome = feed(rangekeeper(&[command, "drive.rkf"]).current_dir(&folder), b"");
            let err = outcome.err;
            assert_eq!((outcome.status, outcome.out.as_str()), (Some(2), ""));
            assert_eq!(err.lines().count(), 1);
            assert!(err.starts_with("rangekeeper: drive.rkf: ") && err.contains(cause), "{err}");
        }
    }
}

#[test]
fn options_that_nsys_csv_cannot_serve_are_refused() {
    for option in ["--split", "--sort=name"] {
        let outcome = feed(&mut rangekeeper(&["report", "-fnsys-csv", option]), &logs::robot());
        assert_eq!((outcome.status, outcome.out.as_str()), (Some(2), ""));
    }
}

#[test]
fn a_report_never_overwrites_a_log() {
    for log in [logs::robot(), [&b"torn"[..], &logs::robot()].concat()] {
        let file = file_with(&log);
        let outcome = feed(rangekeeper(&["report", "--out"]).arg(file.path()), &logs::robot());
        assert_eq!(outcome.status, Some(2));
        assert_eq!(fs::read(&file).unwrap(), log);
    }
}

#[test]
fn an_empty_log_is_named_and_the_others_are_reported() {
    let empty = tempfile::NamedTempFile::new().unwrap();
    let outcome = feed(rangekeeper(&["report"]).arg(empty.path()).arg("-"), &logs::robot());
    assert_eq!((outcome.status, outcome.err.lines().count()), (Some(2), 1));
    assert_eq!(outcome.out, crate::report(&logs::robot(), &[]).out);
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    for command in ["report", "dump"] {
        let (_, unread) = std::io::pipe().unwrap();
        let outcome = feed(rangekeeper(&[command]).stdout(unread), &logs::robot());
        assert_eq!((outcome.status, outcome.err.as_str()), (Some(0), ""));
    }
}
