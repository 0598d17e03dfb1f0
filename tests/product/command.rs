//! The `rangekeeper` command with real programs and their logs.

use rangekeeper_tests::{Build, LOG, rangekeeper, scenario, starting};

#[test]
fn run_prints_the_report_and_passes_on_the_exit_status() {
    let program = Build::new("process.c").output();
    let outcome =
        rangekeeper(&["run", "--out", LOG, "--"]).args(starting(program)).arg("exit_status").run();
    assert_eq!(outcome.status.code(), Some(42), "{outcome:#?}");
    assert!(outcome.stdout.contains("main"), "{outcome:#?}");
    outcome.report().assert_ranges(&[(":main", 2)]);
}

#[test]
fn nsys_csv_has_the_columns_and_formats_of_nsight_systems() {
    let recorded = scenario("stack.c", "interleaved_domains").succeed();
    let outcome =
        rangekeeper(&["report", "--format", "nsys-csv"]).arg(recorded.path(LOG)).succeed();
    let expected = "\
Time (%),Total Time (ns),Instances,Avg (ns),Med (ns),Min (ns),Max (ns),StdDev (ns),Style,Range
93.8,320,1,320.0,320.0,320,320,0.0,PushPop,b:work
6.2,21,1,21.0,21.0,21,21,0.0,PushPop,a:work
";
    assert_eq!(outcome.stdout, expected);
}
