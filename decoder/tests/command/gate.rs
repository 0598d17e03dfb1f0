//! `rangekeeper gate`.

use crate::containers::tar;
use crate::logs::{self, Writer, in_windows, row, single, timing, without};
use crate::supervised::{MS, at, found, max, rule};
use crate::{Outcome, among, assert_says, configuration, fields, file_with, unwrapped};
use rangekeeper_core::frame::records::*;
use rangekeeper_core::model::{Budget, Findings, Rule, Timing, row_kind};
use serde_json::{Value, json};

pub fn gate(log: &[u8], toml: &str, options: &[&str]) -> Outcome {
    let arguments = [&["gate", "log", "--config=a.toml"], options].concat();
    among(&[("log", log), ("a.toml", toml.as_bytes())], &arguments).0
}

/// Each check as "name check outcome", but for the log's being complete. The status must agree.
#[track_caller]
pub fn checks(log: &[u8], toml: &str, options: &[&str]) -> Vec<String> {
    let outcome = gate(log, toml, &[options, &["--format=json"]].concat());
    let verdict = outcome.json();
    let line = |check: &Value| {
        let name = check["row"]["name"].as_str().or(check["entry"]["name"].as_str());
        let [check, outcome] = ["check", "outcome"].map(|field| check[field].as_str().unwrap());
        format!("{} {check} {outcome}", name.unwrap_or("log"))
    };
    let lines: Vec<_> = verdict["checks"].as_array().unwrap().iter().map(line).collect();
    let passes = lines.iter().all(|line| line.ends_with("passed") || line.ends_with("allowed"));
    assert_eq!((outcome.status, &verdict["passed"]), (Some((!passes).into()), &json!(passes)));
    lines.into_iter().filter(|line| line != "log complete passed").collect()
}

fn of_plan(limits: &str) -> String {
    format!("[[range]]\nname = 'plan'\n{limits}")
}

#[test]
fn budgets_that_were_not_recorded_are_held_to_the_nanosecond() {
    let log = in_windows(1, "plan", &[vec![5 * MS, 7 * MS], vec![10 * MS + 1, 6 * MS]]);
    for (limit, expected) in [
        ("max = '10000001 ns'", "plan max passed"),
        ("max = '10 ms'", "plan max failed"),
        ("min = '5 ms'", "plan min passed"),
        ("min = '5000001 ns'", "plan min failed"),
    ] {
        assert_eq!(checks(&log, &of_plan(limit), &[]), [expected]);
    }
}

#[test]
fn the_table_ends_with_what_failed_and_why() {
    let log = in_windows(1, "plan", &[vec![5 * MS, 7 * MS], vec![30 * MS, 6 * MS]]);
    let expected = "\
Range  check  limit  observed  outcome
──────────────────────────────────────
plan     max  10 ms   30.0 ms   FAILED

FAILED \"plan\", max: 1 of 4 took longer than 10 ms. The longest took 30.0 ms.

Gate FAILED. Checks: 1 failed, 2 passed.
";
    let toml = of_plan("max = '10 ms'\np50 = '8 ms'");
    assert_eq!(gate(&log, &toml, &[]).out, expected);
    assert!(gate(&log, &toml, &["--all"]).out.contains("plan     p50   8 ms   6.03 ms   passed\n"));
    assert_eq!(gate(&log, &of_plan("max = '1 s'"), &[]).out, "Gate passed. Checks: 2 passed.\n");
}

#[test]
fn misses_are_exact_where_the_target_counted_them_and_bounded_elsewhere() {
    // The first three share a bucket with the limit.
    let durations = [10 * MS - 1, 10 * MS, 10 * MS + 1, 20 * MS];
    let mut log = Writer::new(1);
    log.range(1, "plan").samples(1, &durations);
    let toml = of_plan("max = '10 ms'");
    assert!(gate(&log.kill(), &toml, &[]).out.contains("1 to 4 of 4 took longer"));
    log.rule(rule(1, max(10)), "plan").findings(1, Findings { overruns: 2, ..found(1) });
    assert!(gate(&log.finish(), &toml, &[]).out.contains(": 2 of 4 took longer"));
}

#[test]
fn each_percentile_has_its_own_rank() {
    // 1 to 1,000 ms. A bucket is 6.25% wide at most.
    let log = in_windows(1, "plan", &[(1..=1000).map(|it| it * MS).collect()]);
    for (key, rank) in
        [("p50", 500.0), ("p90", 900.0), ("p95", 950.0), ("p99", 990.0), ("p999", 999.0)]
    {
        for (factor, outcome) in [(1.063, "passed"), (0.9999, "undecided"), (0.94, "failed")] {
            let toml = of_plan(&format!("{key} = '{:.3} ms'", rank * factor));
            assert_eq!(checks(&log, &toml, &[]), [format!("plan {key} {outcome}")]);
        }
    }
}

#[test]
fn samples_that_are_in_no_histogram_may_have_been_anything() {
    let mut log = Writer::new(1);
    log.range(1, "plan").samples(1, &[10 * MS; 90]).next_window();
    let tallied = [&[MS][..], &[50 * MS], &[10 * MS; 8]].concat();
    let log = log.sums(1, Timing { tallied: 10, ..timing(&tallied) }).finish();
    for (limit, expected) in [
        ("p50 = '11 ms'", "plan p50 passed"),
        ("p99 = '11 ms'", "plan p99 undecided"),
        ("p99 = '9 ms'", "plan p99 failed"),
        ("p99 = '50 ms'", "plan p99 passed"),
    ] {
        assert_eq!(checks(&log, &of_plan(limit), &[]), [expected]);
    }
    let allowed = checks(&log, &of_plan("p99 = '11 ms'"), &["--allow=undecided"]);
    assert_eq!(allowed, ["plan p99 allowed"]);
}

#[test]
fn a_row_gets_the_entry_that_the_target_would_give_it() {
    let toml = "
        range = [
            {name = 'd*', max = '1 ms'},
            {name = '*', max = '1 s', p99 = '1 s'},
            {name = 'detect', max = '2 ms'},
            {name = 'detect', domain = 'vision', max = '15 ms'},
            {name = 'plan', p50 = '1 ms'},
        ]
        ignore = {name = 'upload'}";
    let expected = [
        "plan max passed",
        "plan p50 failed",
        "plan p99 passed",
        "detect max passed",
        "detect p99 passed",
        "detect max failed",
        "detect p99 passed",
    ];
    assert_eq!(checks(&logs::robot(), toml, &[]), expected);
}

#[test]
fn a_kernel_goes_by_any_identifier_in_its_symbol_and_never_by_a_range_entry() {
    let mut log = Writer::new(1);
    log.work(row(1, row_kind::KERNEL), "_ZN2nn4gemmIfLi128EEEvPT_", 9, &[3 * MS]);
    let log = log.work(row(2, row_kind::KERNEL), "idle", 5, &[]).finish();
    let toml = "gpu = [{name = 'gemm', max = '2 ms'}, {name = 'idle', max = '1 s'}]
        range = {name = 'gemm', max = '1 s'}";
    let expected =
        ["nn::gemm<float, 128> max failed", "idle missing failed", "gemm missing failed"];
    assert_eq!(checks(&log, toml, &[]), expected);
    assert!(gate(&log, toml, &[]).out.contains("1 of the 1 timed among 9 launches"));
}

#[test]
fn a_range_that_is_not_in_the_log_fails_with_the_nearest_name() {
    let (log, toml) = (single(1, "planner", MS), of_plan("max = '1 s'"));
    assert_eq!(checks(&log, &toml, &[]), ["plan missing failed"]);
    assert_says(&unwrapped(&gate(&log, &toml, &[]).out), &["The nearest name seen is \"planner\""]);
    assert_eq!(checks(&log, &toml, &["--allow", "missing"]), ["plan missing allowed"]);
    // A mark has no duration to hold against it.
    let of_mark = "range = {name = 'brake', max = '1 s'}";
    assert_eq!(checks(&logs::robot(), of_mark, &[]), ["brake missing failed"]);
}

#[test]
fn an_entry_that_can_judge_nothing_that_it_matches_is_missing() {
    let left_out = "range = {name = 'pl*', max = '1 ns'}\nignore = {name = 'plan'}";
    assert_eq!(checks(&logs::robot(), left_out, &[]), ["pl* missing failed"]);
    let of_mark = "range = {name = 'brake', period = '1 s', max = '1 ns'}";
    let expected = ["brake period undecided", "brake missing failed"];
    assert_eq!(checks(&logs::robot(), of_mark, &[]), expected);
}

#[test]
fn a_hang_is_undecided_by_a_percentile_alone() {
    let judged = |age_ms| {
        let mut log = Writer::new(1);
        log.range(1, "plan").samples(1, &[MS, MS, 50 * MS]).open(&[(1, at(7, 0, age_ms))], 0);
        checks(&log.finish(), &of_plan("p50 = '2 ms'"), &[])
    };
    assert_eq!(judged(50), ["plan p50 passed"]);
    assert_eq!(judged(51), ["plan p50 passed", "plan open undecided"]);
}

#[test]
fn a_folders_or_an_archives_file_without_a_frame_is_a_loss() {
    let (log, toml) = (single(1, "plan", MS), file_with(of_plan("max = '1 s'")));
    let status = |other: &[u8], allow| {
        let arguments = ["gate", ".", "-c", toml.path().to_str().unwrap(), "--allow", allow];
        among(&[("a", &log), ("b", other)], &arguments).0.status.unwrap()
    };
    for other in [&[][..], &[0; 4096]] {
        assert_eq!([status(other, "no_end"), status(other, "files_passed_over")], [1, 0]);
    }
    assert_eq!(status(b"rosbag2_bagfile_information:", "no_end"), 0);
    for (member, expected) in [(&b""[..], 1), (b"BZh9", 1), (b"rosbag2_bagfile_information:", 0)] {
        assert_eq!(status(&tar(&[&log, member]), "no_end"), expected);
    }
}

#[test]
fn no_allowance_lets_an_empty_choice_pass() {
    for choice in ["--label=version=9", "--from=2030-01-01"] {
        let all =
            checks(&single(1, "plan", MS), &of_plan("max = '1 s'"), &[choice, "--allow=missing"]);
        assert_eq!(all, ["plan missing allowed", "log complete failed"]);
    }
}

#[test]
fn an_earlier_pass_does_not_outlive_a_log_or_a_configuration_that_cannot_be_read() {
    let (log, toml) = (single(1, "a", MS), b"range = {name = 'a', max = '1 s'}");
    for (log, toml) in [(&b""[..], &toml[..]), (&log, &toml[1..])] {
        let files = [("log", log), ("a.toml", toml), ("a.xml", b"earlier")];
        let (outcome, folder) = among(&files, &["gate", "log", "-ca.toml", "--junit=a.xml"]);
        let junit = std::fs::read_to_string(folder.path().join("a.xml")).unwrap();
        assert_eq!(outcome.status, Some(2));
        assert_says(&junit, &["tests=\"1\" failures=\"1\""]);
    }
}

#[test]
fn a_range_that_hangs_fails_though_every_finished_instance_was_quick() {
    let mut log = Writer::new(1);
    log.usual(1, "plan", 9, 1).range(2, "load").open(&[(1, at(7, 0, 11)), (2, at(8, 0, 500))], 0);
    let expected = ["plan max passed", "plan open failed", "load open failed"];
    assert_eq!(checks(&log.finish(), "range = {name = '*', max = '10 ms'}", &[]), expected);
}

#[test]
fn each_loss_fails_until_it_is_allowed_by_name() {
    let whole = in_windows(1, "plan", &vec![vec![MS]; 4]);
    let counted = |number| {
        let health = Record::Health(Counter { number, value: 1 });
        Writer::new(1).usual(1, "plan", 1, 1).record(health).finish()
    };
    let late = Writer::new(1).next_window().usual(1, "plan", 1, 1).finish();
    let cases = [
        (without(&whole, &[1]), "lost_frames"),
        (without(&whole, &[3]), "no_end"),
        (late, "no_beginning"),
        ([&whole[..], &whole[..100]].concat(), "damaged_frames"),
        (counted(1), "calls_without_lane"),
        (counted(5), "pushes_evicted"),
        (counted(33), "switched_off"),
        (counted(35), "clock_steps"),
        (counted(999), "counter_999"),
    ];
    for (log, name) in cases {
        for (options, outcome) in [
            (&[][..], "failed"),
            (&["--allow=size_cap"], "failed"),
            (&["--allow", name], "allowed"),
        ] {
            let mut all = checks(&log, &of_plan("max = '1 s'"), options);
            all.dedup();
            assert_eq!(all, ["plan max passed".into(), format!("log {name} {outcome}")]);
        }
    }
    let with_cut_name = checks(&counted(13), &of_plan("max = '1 s'"), &[]);
    assert_eq!(with_cut_name, ["plan max passed"]);
}

#[test]
fn a_period_is_judged_where_the_target_measured_one() {
    let recorded = |findings| {
        let mut log = Writer::new(1);
        let budget = Budget { period_ns: 100 * MS, tolerance_ns: 50 * MS, ..Budget::default() };
        log.usual(1, "plan", 3, 1).rule(rule(1, budget), "plan").findings(1, findings);
        log.record(Record::LifetimePeriods(1, timing(&[100 * MS, 120 * MS]))).finish()
    };
    let cases = [
        (recorded(found(1)), "110 ms", "passed"),
        (recorded(found(1)), "109 ms", "failed"),
        (recorded(Findings { missing: 2, ..found(1) }), "110 ms", "failed"),
        (recorded(Findings { missing: 2, ..found(1) }), "1 s", "undecided"),
        (recorded(Findings { incomplete: 1, ..found(1) }), "110 ms", "undecided"),
        (single(1, "plan", MS), "110 ms", "undecided"),
    ];
    for (log, period, outcome) in cases {
        let toml = of_plan(&format!("period = '{period}'"));
        assert_eq!(checks(&log, &toml, &[]), [format!("plan period {outcome}")]);
    }
}

/// A run of so many seconds, with a budget for `plan` that has a period. Its row may stay empty.
pub fn with_planner(run: u64, program: &str, seconds: u64, is_alive: bool) -> Vec<u8> {
    let (mut log, budget) = (Writer::new(run), Budget { period_ns: 1000 * MS, ..max(10) });
    log.record(Record::Run(Default::default()));
    log.text(space::FACT, fact::EXECUTABLE, program).rule(rule(1, budget), "plan").range(1, "plan");
    for _ in 1..seconds {
        log.usual(2, "sense", 1, 1).next_window();
    }
    if is_alive {
        log.samples(1, &[MS]).findings(1, found(1));
    }
    log.finish()
}

#[test]
fn a_healthy_run_does_not_hide_one_whose_periodic_range_never_came() {
    let is_missing = |limits: &str, program, seconds| {
        let log = [with_planner(1, "/car", 11, true), with_planner(2, program, seconds, false)];
        checks(&log.concat(), &of_plan(limits), &[]).contains(&"plan missing failed".into())
    };
    assert!(is_missing("period = '1 s'", "/car", 11));
    assert!(!is_missing("period = '1 s'", "/car", 10), "it was still starting up");
    assert!(!is_missing("period = '1 s'", "/camera", 11), "programs share a configuration");
    assert!(!is_missing("max = '1 s'", "/car", 11), "a range without a period may be rare");
}

#[test]
fn a_run_lacks_a_periodic_range_only_where_it_would_show_it() {
    let is_absent = |other: Vec<u8>, period: &str, options: &[&str]| {
        let log = [with_planner(1, "/car", 20, true), other].concat();
        let toml = of_plan(&format!("period = '{period}'"));
        gate(&log, &toml, &[options, &["-fjson"]].concat()).out.contains("matched nothing in run")
    };
    let dead = || with_planner(2, "/car", 20, false);
    assert!(is_absent(dead(), "1 s", &["--from=15s"]), "its startup was over before the span");
    assert!(!is_absent(dead(), "30 s", &["--from=5s"]), "the span may lie between two starts");
    assert!(is_absent(dead(), "30 s", &[]), "the first start is due within the startup");
    let with = |add: &dyn Fn(&mut Writer)| {
        let mut log = Writer::new(2);
        log.text(space::FACT, fact::EXECUTABLE, "/car");
        for _ in 0..20 {
            log.usual(2, "sense", 1, 1).next_window();
        }
        add(&mut log);
        is_absent(log.finish(), "1 s", &[])
    };
    assert!(with(&|_| ()));
    assert!(!with(&|log| _ = log.samples(1, &[MS])), "it may be the row without a name");
    let switched_off = Record::Health(Counter { number: 33, value: 1 });
    assert!(!with(&|log| _ = log.record(switched_off)));
}

#[test]
fn a_row_that_is_folded_into_a_pattern_may_hold_a_narrower_entrys_instances() {
    let mut log = Writer::new(1);
    log.usual(1, "cam1 * done", 9, 80)
        .rule(Rule { is_pattern: true, ..rule(1, max(90)) }, "cam1 * done");
    let log = log.record(Record::Health(Counter { number: 14, value: 9 })).finish();
    for (name, may_hold) in [
        ("cam1 frame 3*", true),
        ("cam1 300 done", true),
        ("cam2 *", false),
        ("cam1 3* begun", false),
        ("cam1 300", false),
    ] {
        let all = checks(&log, &format!("range = {{name = '{name}', max = '20 ms'}}"), &[]);
        assert_eq!(all.contains(&"cam1 * done folded undecided".into()), may_hold, "{name}");
    }
}

#[test]
fn a_folded_row_that_may_hold_an_entrys_instances_is_undecided() {
    let log = |recorded: &str| {
        let mut log = Writer::new(1);
        log.usual(1, "cam1 frame 0", 2, 1).usual(2, "cam# frame #", 9, 80).usual(3, "job #", 1, 80);
        log.rule(Rule { is_pattern: true, ..rule(1, max(20)) }, recorded);
        log.finish()
    };
    let undecided = |log: &[u8], name: &str, limit: &str| {
        let mut all = checks(log, &format!("range = {{name = '{name}', {limit}}}"), &[]);
        all.retain(|check| check.contains("folded"));
        all
    };
    let folded = log("other*");
    for name in ["cam1 frame *", "cam? frame ???", "*1 frame 1*0", "cam1 frame 200"] {
        assert_eq!(undecided(&folded, name, "max = '20 ms'"), ["cam# frame # folded undecided"]);
    }
    for (limit, count) in [("p99 = '79 ms'", 1), ("min = '81 ms'", 1), ("max = '80 ms'", 0)] {
        assert_eq!(undecided(&folded, "cam1 frame *", limit).len(), count, "{limit}");
    }
    for (log, name, why) in [
        (&folded, "cam1 frame 0", "that name has its own row"),
        (&folded, "jo1*", "no digit follows there"),
        (&folded, "cam*", "it judges the folded row itself"),
        (&log("cam1 frame *"), "cam1 frame *", "the target kept those apart"),
    ] {
        assert_eq!(undecided(log, name, "max = '20 ms'"), [""; 0], "{why}");
    }

    let mut taken = Writer::new(1);
    taken.usual(1, "cam# frame #", 9, 80).rule(rule(1, max(99)), "cam# frame #");
    taken.rule(Rule { is_pattern: true, ..rule(2, Budget::default()) }, "cam1 * #");
    let found = undecided(&taken.finish(), "cam1 * #", "p50 = '20 ms'");
    assert_eq!(
        found,
        ["cam# frame # folded undecided"],
        "a name with # folded before the pattern could"
    );
}

#[test]
fn bytes_in_no_frame_pass_and_are_shown() {
    let log = [&single(1, "plan", MS)[..], b"login:"].concat();
    let outcome = gate(&log, &of_plan("max = '1 s'"), &[]);
    assert!(outcome.status == Some(0) && unwrapped(&outcome.out).contains("6 bytes in no frame"));
}

#[test]
fn a_log_that_cannot_be_read_is_no_pass_in_any_format() {
    let outcome = gate(&single(1, "plan", MS), &of_plan("max = '1 s'"), &["gone.rkf", "-fjson"]);
    let verdict = outcome.json();
    assert_eq!((outcome.status, &verdict["passed"]), (Some(2), &json!(false)));
    assert_eq!(fields(&verdict["checks"][1], ["check", "outcome"]), json!(["complete", "failed"]));
}

#[test]
fn what_could_not_be_a_gate_is_refused() {
    let log = single(1, "plan", MS);
    let disordered = of_plan("p50 = '2 ms'\np99 = '1 ms'");
    let cases: [(&str, &[&str], &str); 9] = [
        (&of_plan("p99.9 = '2 ms'"), &[], "Write p999"),
        (&of_plan("max = '1 s'"), &["--junit=-"], "use --format junit"),
        (&of_plan("max = '1 s'"), &["--junit=a", "--out=a"], "the same file"),
        ("window = '1 s'", &[], "no limit to hold a log against"),
        (&disordered, &[], "a.toml:3: `p50` (2 ms) is above `p99` (1 ms)"),
        (&of_plan("p75 = '2 ms'"), &[], "The percentiles are p50,"),
        (&of_plan("max = '1 s'"), &["--allow=lost_frame"], "The nearest is lost_frames"),
        (&of_plan("max = '1 s'"), &["--junit=log"], "this is a log"),
        (&of_plan("max = '1 s'"), &["--out=a.toml"], "the file that it is made from"),
    ];
    for (toml, options, cause) in cases {
        gate(&log, toml, options).assert_refused(cause);
    }
}

#[test]
fn percentiles_stay_off_the_target_and_compile_says_so() {
    let plain = of_plan("max = '1 s'\n");
    let with_percentiles = format!("{plain}p99 = '5 ms'\n[[range]]\nname = 'log'\np50 = '1 ms'");
    let (outcome, file) = configuration::compile(&with_percentiles, &["--out=out"]);
    assert_eq!(file, Some(configuration::compiled(&plain)));
    assert!(outcome.err.contains("left out 2 percentile limits"), "{}", outcome.err);

    let files = [("log", &single(1, "plan", 2000 * MS)[..]), ("a.rkc", &file.unwrap())];
    let outcome = among(&files, &["gate", "log", "-c", "a.rkc"]).0;
    assert!(outcome.status == Some(1) && outcome.err.contains("no percentile limits"));
}
