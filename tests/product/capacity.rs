//! Space for a real stack in the library that starts itself, and memory only for what is used.

use rangekeeper_tests::{Build, Launch, Library, scenario, target};

const PROGRAM: &str = "capacity.c";
const MIB: u64 = 1 << 20;

/// An emulator has its own address space, and does not pass limits on it to the kernel.
fn is_emulated() -> bool {
    target().triple.is_some()
}

fn limited(limit: &str, build: &Build, name: &str) -> Launch {
    let script = format!("ulimit {limit} && exec \"$0\" {name}");
    Launch::new("sh").args(["-c", &script]).arg(build.output())
}

#[test]
fn a_burst_of_8192_new_rows_with_their_strings_and_categories_is_exact() {
    let report = scenario(PROGRAM, "many_rows").succeed().report();
    let row =
        |it| format!(":a stage that goes by the name of x{} [operator {it}]", crate::lettered(it));
    report.assert_clean_ranges(&Vec::from_iter((0..8192).map(|it| (row(it), 5))));
}

#[test]
fn a_thousand_named_threads_record_at_one_time() {
    let report = scenario(PROGRAM, "many_threads").succeed().report();
    report.assert_ranges(&[(":work", 1023), (":last", 1)]);
    assert_eq!(report.range(":last").worst().thread_name.as_deref(), Some("worker 1023"));
    report.assert_clean();
}

/// @relation(DATA-19, scope=function)
#[test]
fn a_thread_that_only_names_itself_takes_no_lane() {
    let report = scenario(PROGRAM, "threads_that_only_name_themselves").succeed().report();
    assert_eq!(report.range(":work").worst().thread_name.as_deref(), Some("pool"));
    report.assert_clean();
}

#[test]
fn the_library_adds_1_mib_when_idle_and_20_for_16_busy_threads_whatever_the_stack_limit() {
    if is_emulated() {
        return;
    }
    let [plain, linked] =
        [Library::None, Library::SelfStarting].map(|it| Build::new(PROGRAM).library(it));
    // One arena, because the C library maps 64 MiB for each thread that prints.
    let launch = |build| {
        limited("-S -s $(ulimit -H -s | sed s/unlimited/65536/)", build, "sixteen_threads")
            .env("MALLOC_ARENA_MAX", "1")
    };
    let without = launch(&plain).succeed().printed("mapped");
    let (idle, busy) = (launch(&linked).succeed(), launch(&linked).recording().succeed());
    let [idle_bytes, busy_bytes] = [&idle, &busy].map(|run| run.printed("mapped") - without);
    println!("{idle_bytes} bytes added when idle, code included, and {busy_bytes} when recording");
    assert!(idle_bytes < MIB && busy_bytes < 20 * MIB);
    let report = busy.report();
    assert!(report.ranges.len() == 1000 && report.ranges.iter().all(|row| row.count == 1600));
    report.assert_clean();
}

#[test]
fn without_memory_the_library_says_so_and_the_host_runs_on() {
    if is_emulated() {
        return;
    }
    let tight = limited("-v 60000", &Build::new("tables.c"), "too_many_domains");
    tight.recording().succeed().report().assert_health(&[("domain_table_full", 2)]);
    let left = || limited("-v 9000", &Build::new(PROGRAM), "what_is_left");
    let (idle, unstarted) = (left().succeed(), left().recording().succeed_with_warning());
    assert!(unstarted.stderr.contains("nothing is recorded"));
    assert!(unstarted.printed("left") + MIB / 16 > idle.printed("left"), "{unstarted:?}");

    let run = scenario(PROGRAM, "memory_runs_out").succeed_with_warning();
    assert!(run.stderr.contains("cannot map memory"), "{run:?}");
    run.report().assert_ranges(&[(":early", 2)]);
    run.report().assert_health(&[("calls_without_lane", 2), ("out_of_memory", 2)]);
}
