//! What a run says about itself, and the variables that set it.

use std::collections::BTreeMap;
use std::fs;

use rangekeeper_tests::{Build, Outcome, scenario};

const PROGRAM: &str = "sink.c";
const LABELS: &str = "RANGEKEEPER_LABELS";

#[track_caller]
fn assert_labels(outcome: &Outcome, expected: &[(&str, &str)]) {
    let expected: BTreeMap<_, _> =
        expected.iter().map(|(key, value)| (key.to_string(), value.to_string())).collect();
    assert_eq!(outcome.report().run().labels, expected);
}

/// The processors that this thread, and so its children, may use.
fn allowed_cpus() -> String {
    let status = fs::read_to_string("/proc/thread-self/status").unwrap();
    status.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:")).unwrap().trim().into()
}

/// What the scenario `scheduling` prints when the library's threads are scheduled so.
fn scheduling(policy: &str, cpus: &str) -> String {
    let all = allowed_cpus();
    let ours = ["collect", "write", "sample"].map(|it| format!("rk-{it}: {policy} on {cpus}\n"));
    format!("main: normal 0 on {all}\n{}", ours.concat())
}

/// @relation(DATA-26, scope=function)
#[test]
fn a_run_names_its_executable_process_build_and_boot() {
    let build = Build::new(PROGRAM).args(["-Wl,--build-id=0x0123456789abcdef00ff"]);
    let outcome = build.launch().arg("little").succeed();
    let report = outcome.report();
    let run = report.run();
    let boot_id = fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap();
    assert!(run.executable.as_ref().unwrap().ends_with("sink"), "{run:?}");
    assert_eq!(run.process_id, Some(outcome.process_id));
    assert_eq!(run.build_id.as_deref(), Some("0123456789abcdef00ff"));
    assert_eq!(run.boot_id.as_deref(), Some(boot_id.trim()));
    let log = fs::read(outcome.path("log.rkf")).unwrap();
    assert_eq!(run.frames, log.chunks(1024).filter(|frame| frame[8] == 1).count() as u64);
}

#[test]
fn labels_come_from_the_environment() {
    let outcome = scenario(PROGRAM, "little").env(LABELS, "vehicle=7,build=a=b").succeed();
    assert_labels(&outcome, &[("vehicle", "7"), ("build", "a=b")]);
}

/// @relation(DATA-26, scope=function)
#[test]
fn a_later_label_replaces_an_earlier_one() {
    let outcome = scenario(PROGRAM, "labels").env(LABELS, "vehicle=zeroth,site=x").succeed();
    assert_labels(&outcome, &[("vehicle", "second"), ("route", "a=b, c"), ("site", "x")]);
}

#[test]
fn a_bad_label_is_refused_and_the_longest_good_one_is_kept() {
    assert_labels(&scenario(PROGRAM, "bad_labels").succeed(), &[("k", &"v".repeat(253))]);
}

#[test]
fn the_33rd_label_is_refused() {
    assert_eq!(scenario(PROGRAM, "too_many_labels").succeed().report().run().labels.len(), 32);
}

#[test]
fn a_setting_that_cannot_work_gives_one_line_that_names_it_and_recording_goes_on() {
    let settings = [
        ("RANGEKEEPER_MAX_SIZE", "lots"),
        ("RANGEKEEPER_MAX_SIZE", "99999999999999999999G"),
        ("RANGEKEEPER_LABELS", "no value"),
        ("RANGEKEEPER_CLOCK", "sundial"),
        ("RANGEKEEPER_PRIORITY", "100"),
        ("RANGEKEEPER_PRIORITY", "high"),
        ("RANGEKEEPER_CPUS", "3-1"),
        ("RANGEKEEPER_CPUS", "99999"),
    ];
    for (name, value) in settings {
        println!("{name}={value}");
        let outcome = scenario(PROGRAM, "little").env(name, value).succeed_with_warning();
        assert!(outcome.stderr.contains(name), "{outcome:#?}");
        outcome.report().assert_ranges(&[(":work", 10)]);
    }
}

#[test]
fn the_librarys_threads_have_normal_priority_on_every_processor() {
    let outcome = scenario("host.c", "scheduling").succeed();
    assert_eq!(outcome.stdout, scheduling("normal 0", &allowed_cpus()));
}

#[test]
fn processors_apply_to_the_librarys_threads_alone() {
    let all = allowed_cpus();
    let last = all.rsplit([',', '-']).next().unwrap();
    let list = format!("{last},{last}-{last}");
    let outcome = scenario("host.c", "scheduling").env("RANGEKEEPER_CPUS", list).succeed();
    assert_eq!(outcome.stdout, scheduling("normal 0", last));
}

#[test]
fn a_priority_applies_to_the_librarys_threads_alone_or_its_refusal_is_reported() {
    let is_allowed = scenario("host.c", "may_use_fifo").succeed().printed("allowed") == 1;
    let launch = scenario("host.c", "scheduling").env("RANGEKEEPER_PRIORITY", "7");
    let (outcome, policy) = match is_allowed {
        true => (launch.succeed(), "fifo 7"),
        false => (launch.succeed_with_warning(), "normal 0"),
    };
    assert_eq!(outcome.stdout, scheduling(policy, &allowed_cpus()));
}
