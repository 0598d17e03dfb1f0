//! GPU work, and the GPU time of ranges.

use crate::logs::{Writer, reversed, row};
use crate::{column, feed, findings, json, rangekeeper, report, unwrapped};
use rangekeeper_core::frame::records::Record;
use rangekeeper_core::model::row_kind::{COPY, GPU_SPAN, GRAPH, KERNEL};
use rangekeeper_core::model::{Instance, Launches, Value};
use serde_json::json;
use unicode_width::UnicodeWidthStr;

fn inside(count: u64, timed: u64, timed_ns: u64) -> Launches {
    Launches { count, timed, timed_ns, bytes: 0 }
}

fn copies(count: u64, bytes: u64) -> Launches {
    Launches { count, bytes, ..Launches::EMPTY }
}

/// "main" is still open, `scale` is timed in full, `gemm` is sampled, and `fill` is never timed.
fn drive(run: u64) -> Vec<u8> {
    let mut log = Writer::new(run);
    log.range(1, "detect").samples(1, &[9_000; 2]).launches(1, inside(2, 2, 4_000));
    log.range(2, "main").launches(2, inside(12, 3, 54_000));
    log.range(3, "plan").samples(3, &[70_000]);
    log.work(row(4, KERNEL), "_Z5scalePfi", 2, &[2_000; 2]);
    log.work(row(5, KERNEL), "_ZN2nn4gemmIfLi128EEEvPT_", 10, &[50_000]);
    log.work(row(6, KERNEL), "fill", 30, &[]);
    log.work(row(7, GRAPH), "graph 1", 1, &[30_000]);
    log.work(row(8, GPU_SPAN), "infer", 1, &[20_000]);
    log.describe(row(9, COPY), "memcpy HtoD").launches(9, copies(2, 16_000_000));
    let worst = Instance { duration_ns: 1_000_000, parent: 1, ..Instance::default() };
    log.samples(9, &[1_000_000; 2]);
    log.record(Record::Worst(9, Instance { payload: Value::Unsigned(8_000_000), ..worst }));
    log.describe(row(10, COPY), "memcpy DtoH").launches(10, copies(2, 800)).samples(10, &[1_000]);
    log.finish()
}

#[test]
fn json_has_gpu_work_with_its_launches_and_times() {
    let report = json(&drive(1), &[]);
    let field = |name| column(&report["gpu"], name);
    let kinds = ["copy", "kernel", "graph", "span", "kernel", "copy", "kernel"];
    assert_eq!(field("kind"), json!(kinds));
    assert_eq!(field("launches"), json!([2, 10, 1, 1, 2, 2, 30]));
    assert_eq!(field("count"), json!([2, 1, 1, 1, 2, 1, 0]));
    assert_eq!(field("max_ns"), json!([1_000_000, 50_000, 30_000, 20_000, 2_000, 1_000, null]));
    assert_eq!(field("bytes"), json!([16_000_000, 0, 0, 0, 0, 800, 0]));
    assert_eq!(field("bytes_per_second"), json!([8e9, null, null, null, null, null, null]));
    let scale = json!({
        "kind": "kernel", "domain": "", "category": "", "name": "scale", "cut": false,
        "symbol": "_Z5scalePfi", "launches": 2, "bytes": 0, "bytes_per_second": null, "count": 2,
        "total_ns": 4000, "mean_ns": 2000.0, "stddev_ns": 0.0, "min_ns": 2000, "max_ns": 2000,
        "p50_ns": 2000, "p90_ns": 2000, "p99_ns": 2000, "percentile_samples": 2,
        "saturated": false, "worst": null, "drift": null,
    });
    assert_eq!(report["gpu"][4], crate::unsupervised(scale));
    let worst = &report["gpu"][0]["worst"];
    assert_eq!((&worst["payload"], &worst["parent"]), (&json!(8_000_000), &json!("detect")));
    assert_eq!(findings(&report), json!({}));
}

#[test]
fn a_range_has_its_gpu_time_even_before_it_finishes() {
    let report = json(&drive(1), &[]);
    let field = |name| column(&report["ranges"], name);
    assert_eq!(field("name"), json!(["plan", "detect", "main"]));
    assert_eq!(field("count"), json!([1, 2, 0]));
    assert_eq!(field("mean_ns"), json!([70_000.0, 9_000.0, null]));
    assert_eq!(field("saturated"), json!([false, false, false]));
    assert_eq!(field("gpu_launches"), json!([0, 2, 12]));
    assert_eq!(field("gpu_timed_launches"), json!([0, 2, 3]));
    assert_eq!(field("gpu_ns"), json!([0, 4_000, 54_000]));
}

#[test]
fn runs_add_up_and_repeated_frames_do_not() {
    let log = [drive(1), drive(2), drive(1)].concat();
    let report = json(&log, &["--name=scale", "--name=detect", "--name=*HtoD"]);
    assert_eq!(column(&report["gpu"], "launches"), json!([4, 4]));
    assert_eq!(column(&report["gpu"], "bytes"), json!([32_000_000, 0]));
    assert_eq!(column(&report["ranges"], "gpu_ns"), json!([8_000]));
    assert_eq!(column(&json(&log, &["--name=scale", "--split"])["gpu"], "launches"), json!([2, 2]));
}

#[test]
fn launches_are_the_latest_lifetime_or_else_the_sum_of_windows() {
    let mut log = Writer::new(1);
    log.describe(row(1, KERNEL), "a").describe(row(2, KERNEL), "b");
    for count in [5, 9] {
        log.record(Record::LifetimeLaunches(1, copies(count, 0)));
        log.record(Record::WindowLaunches(2, copies(count, 0))).next_window();
    }
    let reversed = reversed(&log.finish());
    assert_eq!(column(&json(&reversed, &[])["gpu"], "launches"), json!([9, 14]));
}

#[test]
fn a_lost_count_of_launches_gives_no_bandwidth_and_no_fewer_launches_than_times() {
    let mut log = Writer::new(1);
    log.describe(row(1, COPY), "memcpy").launches(1, copies(1, 100)).samples(1, &[5; 3]);
    let copy = &json(&log.finish(), &[])["gpu"][0];
    assert_eq!((&copy["launches"], &copy["bytes_per_second"]), (&json!(3), &json!(null)));
}

#[test]
fn the_table_has_gpu_time_beside_cpu_time_and_marks_what_is_sampled() {
    let expected = "\
Range   count  CPU total  GPU total  timed     self     mean      p50      p99  observed max
────────────────────────────────────────────────────────────────────────────────────────────
plan        1    70.0 µs          -      -  70.0 µs  70.0 µs  70.0 µs  70.0 µs       70.0 µs
detect      2    18.0 µs    4.00 µs    all  18.0 µs  9.00 µs  9.00 µs  9.00 µs       9.00 µs
main        0          -   ≥54.0 µs  25.0%        -        -        -        -             -

GPU work              launches  timed     total     mean      min      p50      p99  observed max
─────────────────────────────────────────────────────────────────────────────────────────────────
nn::gemm<float, 128>        10      1  ≥50.0 µs  50.0 µs  50.0 µs  50.0 µs  50.0 µs       50.0 µs
graph 1                      1      1   30.0 µs  30.0 µs  30.0 µs  30.0 µs  30.0 µs       30.0 µs
infer (span)                 1      1   20.0 µs  20.0 µs  20.0 µs  20.0 µs  20.0 µs       20.0 µs
scale                        2      2   4.00 µs  2.00 µs  2.00 µs  2.00 µs  2.00 µs       2.00 µs
fill                        30      0         -        -        -        -        -             -

GPU copy     launches  timed     total     mean      min      p50      p99  observed max    bytes  bandwidth
────────────────────────────────────────────────────────────────────────────────────────────────────────────
memcpy HtoD         2      2   2.00 ms  1.00 ms  1.00 ms  1.00 ms  1.00 ms       1.00 ms  16.0 MB  8.00 GB/s
memcpy DtoH         2      1  ≥1.00 µs  1.00 µs  1.00 µs  1.00 µs  1.00 µs       1.00 µs    800 B          -

≥ Not every launch was timed.";
    let out = report(&drive(1), &[]).out;
    assert!(out.starts_with(expected), "{out}");
}

#[test]
fn work_that_is_timed_in_full_has_no_column_or_sign_for_sampling() {
    let out = report(&drive(1), &["--name=scale", "--name=detect"]).out;
    assert!(out.contains("GPU total") && !out.contains("timed") && !out.contains('≥'), "{out}");
}

#[test]
fn the_gpu_tables_fit_the_columns() {
    for columns in [24, 40, 60, 80, 100] {
        let out = feed(rangekeeper(&["report"]).env("COLUMNS", columns.to_string()), &drive(1)).out;
        assert!(out.lines().all(|line| line.width() <= columns), "{columns}:\n{out}");
        assert!(unwrapped(&out).contains("nn::gemm<float, 128>"), "{out}");
        assert!(columns < 80 || out.contains(" min ") && out.contains("8.00 GB/s"), "{out}");
    }
}

#[test]
fn filters_take_any_spelling_of_a_kernel_and_sorting_covers_gpu_work() {
    let names = |list, options: &[&str]| column(&json(&drive(1), options)[list], "name");
    for pattern in ["scale", "scale(float?, int)", "_Z5scalePfi"] {
        assert_eq!(names("gpu", &["--name", pattern]), json!(["scale"]));
    }
    assert_eq!(names("gpu", &["--domain=vision"]), json!([]));
    assert_eq!(names("gpu", &["--sort=count"])[0], "fill");
    assert_eq!(names("gpu", &["--sort=name"])[6], "scale");
    assert_eq!(names("gpu", &["--sort=min"])[1], "nn::gemm<float, 128>");
    assert_eq!(names("ranges", &["--sort=gpu"]), json!(["main", "detect", "plan"]));
    assert_eq!(report(&drive(1), &["--name=fill"]).err, "");
}

#[test]
fn csv_has_gpu_work_and_warns_of_sampling() {
    let outcome = report(&drive(1), &["-fcsv", "--name=main", "--name=*HtoD", "--name=fill"]);
    let expected = [
        ",push_pop,,,main,false,0,0,0,,,,,,,,0,false,,,,,12,3,54000,,,,",
        ",copy,,,memcpy HtoD,false,2,2000000,,1000000.0,0.0,1000000,1000000,1000000,1000000,\
         1000000,2,false,,,,,,,,memcpy HtoD,2,16000000,8000000000.0",
        ",kernel,,,fill,false,0,0,,,,,,,,,0,false,,,,,,,,fill,30,0,",
    ];
    let expected = expected.map(|line| format!("{line}{}", crate::formats::NO_BUDGET));
    assert_eq!(outcome.out.lines().skip(1).collect::<Vec<_>>(), expected);
    assert!(outcome.err.contains("\":main\" is that of 3 of 12 launches"), "{}", outcome.err);
    assert!(outcome.err.contains("\"fill\" is sampled"), "{}", outcome.err);
}

const KERNEL_SUMMARY: [&str; 2] = ["-fnsys-csv", "--nsys-report=cuda_gpu_kern_sum"];

#[test]
fn cuda_gpu_kern_sum_has_the_timed_kernels_and_warns_of_each_sampled_one() {
    let expected = "\
Time (%),Total Time (ns),Instances,Avg (ns),Med (ns),Min (ns),Max (ns),StdDev (ns),Name
92.6,50000,1,50000.0,50000.0,50000,50000,0.0,\"void nn::gemm<float, 128>(float*)\"
7.4,4000,2,2000.0,2000.0,2000,2000,0.0,\"scale(float*, int)\"
";
    let outcome = report(&drive(1), &KERNEL_SUMMARY);
    assert_eq!(outcome.out, expected);
    let warnings: Vec<_> = outcome.err.lines().collect();
    let [gemm, fill] = warnings[..] else { panic!("{warnings:?}") };
    assert!(gemm.contains("1 of 10 launches") && fill.contains("0 of 30"), "{warnings:?}");
    assert!(report(&crate::logs::robot(), &KERNEL_SUMMARY).err.contains("No kernel"));
}

#[test]
fn nvtx_sum_has_neither_gpu_work_nor_unfinished_ranges() {
    let outcome = report(&drive(1), &["-fnsys-csv"]);
    let names: Vec<_> = outcome.out.lines().filter_map(|line| line.rsplit(',').next()).collect();
    assert_eq!((names, outcome.err.as_str()), (vec!["Range", ":plan", ":detect"], ""));
}

#[test]
fn an_nsys_report_needs_its_format() {
    let outcome = feed(&mut rangekeeper(&["report", KERNEL_SUMMARY[1]]), &drive(1));
    assert_eq!((outcome.status, outcome.out.as_str()), (Some(2), ""));
}

#[test]
fn a_kernel_name_is_neither_a_formula_nor_a_terminal_command() {
    let mut log = Writer::new(1);
    log.work(row(1, KERNEL), "=a\x1b[2J", 2, &[5]).work(row(2, KERNEL), "_Z6=b\x1b[2Jv", 2, &[5]);
    let log = log.finish();
    for options in [&["-ftable"][..], &["-fjson"], &["-fcsv"], &KERNEL_SUMMARY] {
        let outcome = report(&log, options);
        let all = outcome.out + &outcome.err;
        assert!(all.contains("[2J") && !all.contains('\x1b') && !all.contains(",="), "{all}");
    }
}
