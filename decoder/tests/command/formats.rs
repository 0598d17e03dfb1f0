//! The CSV formats, and the options that all formats share.

use crate::logs::{self, Writer};
use crate::{column, feed, json, rangekeeper, report};
use rangekeeper_core::frame::records::{Counter, Record};
use serde_json::json;

/// The last cells of a line of CSV.
pub const NO_BUDGET: &str = ",,,,,,,,,,,,,,,,,,,,,,,,,,,,,,";

/// A name that would command a terminal.
pub const COMMANDING: &str = "a\x1b[2J\r\u{9b}\u{202e}b";

#[track_caller]
pub fn assert_defused(out: &str) {
    assert!(out.contains("[2J") && !out.contains(['\x1b', '\r', '\u{9b}', '\u{202e}']), "{out}");
}

#[test]
fn nsys_csv_has_the_layout_of_nvtx_sum_with_categories_merged() {
    // The median of "detect" is the midpoint of the bucket from 9,961,472 to 10,485,759.
    let expected = "\
Time (%),Total Time (ns),Instances,Avg (ns),Med (ns),Min (ns),Max (ns),StdDev (ns),Style,Range
60.0,60000000,1,60000000.0,60000000.0,60000000,60000000,0.0,PushPop,:plan
30.0,30000000,2,15000000.0,10223615.0,10000000,20000000,7071067.8,PushPop,vision:detect
10.0,10000000,2,5000000.0,5000000.0,5000000,5000000,0.0,StartEnd,:upload
";
    let outcome = report(&logs::robot(), &["--format", "nsys-csv"]);
    assert_eq!((outcome.out.as_str(), outcome.err.as_str()), (expected, ""));
}

#[test]
fn nsys_csv_keeps_names_and_quotes_them() {
    let out = report(&logs::single(1, "=a,\"b\"\n", 1), &["--format", "nsys-csv"]).out;
    assert!(out.ends_with(",PushPop,\":=a,\"\"b\"\"\n\"\n"), "{out}");
}

#[test]
fn csv_has_ranges_marks_and_counters() {
    let expected = "\
run,kind,domain,category,name,cut,count,total_ns,self_ns,mean_ns,stddev_ns,min_ns,max_ns,\
p50_ns,p90_ns,p99_ns,percentile_samples,saturated,last,min,max,mean,\
gpu_launches,gpu_timed_launches,gpu_ns,symbol,launches,bytes,bytes_per_second,\
budget_max_ns,budget_min_ns,budget_period_ns,budget_tolerance_ns,budget_tolerated_misses,\
budget_of_last,budgets_differ,supervised_count,misses,overruns,underruns,breaches,stalls,late,\
missing,incomplete,headroom_ns,periods_count,periods_mean_ns,periods_min_ns,periods_max_ns,\
periods_jitter_ns,budget_min_period_ns,budget_min_value,budget_max_value,judged_count,early,\
budget_max_age_ns,stale,oldest_ns
,push_pop,,,plan,false,1,60000000,60000000,60000000.0,0.0,60000000,60000000,\
60000000,60000000,60000000,1,false,,,,,0,0,0,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,
,mark,,,brake,false,1200,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,
,counter,,,speed,false,3,,,,,,,,,,,,20.5,19.0,23.5,21.0,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,
";
    let options = ["--format=csv", "--name=plan", "--name=brake", "--name=speed"];
    assert_eq!(report(&logs::robot(), &options).out, expected);
}

#[test]
fn a_name_is_no_formula_in_csv() {
    for (name, cell) in [("=1+1", "'=1+1"), ("+a", "'+a"), (" -a", "' -a"), ("@a", "'@a")] {
        let out = report(&logs::single(1, name, 1), &["--format", "csv"]).out;
        assert!(out.contains(&format!(",{cell},")), "{out}");
    }
}

#[test]
fn a_name_cannot_command_a_terminal() {
    let log = logs::single(1, COMMANDING, 1);
    for arguments in [&["report"][..], &["report", "-fcsv"], &["report", "-fjson"], &["dump"]] {
        let out = feed(&mut rangekeeper(arguments), &log).out;
        assert_defused(&out);
    }
    assert_eq!(json(&log, &[])["ranges"][0]["name"], COMMANDING);
}

#[test]
fn csv_formats_warn_on_standard_error() {
    let log = Writer::new(1).record(Record::Health(Counter { number: 3, value: 2 })).kill();
    for format in ["csv", "nsys-csv"] {
        let outcome = report(&log, &["--format", format]);
        assert_eq!(outcome.out.lines().count(), 1);
        assert!(outcome.err.contains("unmatched_pops = 2. Pops found"), "{}", outcome.err);
        assert!(outcome.err.contains("no end marker"), "{}", outcome.err);
    }
}

#[test]
fn filters_and_sorting_choose_and_order_rows() {
    let names = |options: &[&str]| column(&json(&logs::robot(), options)["ranges"], "name");
    assert_eq!(names(&["--name", "*pl*"]), json!(["plan", "upload"]));
    assert_eq!(names(&["--domain", "vis?on"]), json!(["detect", "detect"]));
    assert_eq!(names(&["--domain", "", "--sort", "count"]), json!(["upload", "plan"]));
    assert_eq!(names(&["--sort", "name"]), json!(["plan", "upload", "detect", "detect"]));
    assert_eq!(names(&["--sort", "mean"]), json!(["plan", "detect", "detect", "upload"]));
}

#[test]
fn a_filter_that_matches_nothing_says_so() {
    let err = |options: &[&str]| report(&logs::robot(), options).err;
    assert_eq!(err(&["--name=plan", "--name=pln"]), "rangekeeper: --name 'pln' matches nothing\n");
    assert!(err(&["--name=plan", "--domain=vision"]).contains("together with --domain"));
}

#[test]
fn several_logs_merge_into_the_file_that_out_names() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.rkf"), logs::single(1, "plan", 2)).unwrap();
    let mut command = rangekeeper(&["report", "a.rkf", "-", "--format=json", "--out=r.json"]);
    let outcome = feed(command.current_dir(&folder), &logs::single(2, "plan", 3));
    assert_eq!((outcome.status, outcome.out.as_str()), (Some(0), ""));
    let written = std::fs::read(folder.path().join("r.json")).unwrap();
    let report: serde_json::Value = serde_json::from_slice(&written).unwrap();
    assert_eq!(report["ranges"][0]["total_ns"], 5);
}
