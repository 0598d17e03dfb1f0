//! Instructions and stack depth of every entry point.

use std::sync::LazyLock;

use rangekeeper_tests::{Build, Library};

use crate::callgrind::Costs;
use crate::{bounds, configurations, faulty, program};

const SEEDS: &str = "12";

fn worst_recording(build: &Build) -> Costs {
    let on = |clock| Costs::measure(build, &["worst_without_names", clock]);
    let with_names = Costs::measure(build, &["worst_with_names", "application"]);
    on("cycle-counter").and(on("application")).and(with_names)
}

static WORST: LazyLock<Costs> = LazyLock::new(|| {
    let collector = Costs::measure_configured(
        &program("collector", Library::Strict),
        &["worst"],
        &configurations::largest(),
    );
    worst_recording(&program("recording", Library::Strict)).and(collector)
});

fn past_their_bounds(costs: &Costs) -> Vec<String> {
    let (stated, mut findings) = (bounds::stated(), Vec::new());
    for (entry, cost) in &costs.0 {
        let Some(bound) = stated.get(entry) else {
            findings.push(format!("{entry} has no stated bound"));
            continue;
        };
        if cost.instructions > bound.instructions {
            findings.push(format!("{entry} takes {} instructions", cost.instructions));
        }
        if cost.stack_bytes > bound.stack_bytes {
            findings.push(format!("{entry} takes {} bytes of stack", cost.stack_bytes));
        }
    }
    findings
}

fn worse_than_constructed(found: &Costs) -> Vec<String> {
    let worse =
        found.0.iter().filter(|(entry, cost)| cost.instructions > WORST.0[*entry].instructions);
    worse.map(|(entry, cost)| format!("{entry}: {cost:?}, not {:?}", WORST.0[entry])).collect()
}

#[track_caller]
fn assert_found(findings: &[String], entry: &str, what: &str) {
    let about = |finding: &String| finding.starts_with(entry) && finding.contains(what);
    assert!(findings.iter().any(about), "{findings:#?}");
}

/// @relation(MEM-5, TIME-1, FM-6, scope=function)
#[test]
fn no_worst_case_passes_its_bound() {
    assert_eq!(past_their_bounds(&WORST), [""; 0]);
    assert!(WORST.0.keys().eq(bounds::stated().keys()), "a stated bound was not measured");
}

#[test]
#[ignore = "a minute under callgrind, for `.ci/run --all`"]
fn the_self_starting_library_keeps_the_same_bounds() {
    let build = program("recording", Library::SelfStarting).args(["-Wl,--wrap=pthread_create"]);
    assert_eq!(past_their_bounds(&worst_recording(&build)), [""; 0]);
}

/// The manual states the same.
///
/// @relation(TIME-2, FM-6, scope=function)
#[test]
fn patterns_add_at_most_1_500_000_instructions_for_each_new_row() {
    let patterns = configurations::most_patterns();
    let costs = Costs::measure_configured(
        &program("recording", Library::Strict),
        &["worst_with_names", "application"],
        &patterns,
    );
    for (entry, cost) in &costs.0 {
        let rows = match entry.as_str() {
            "nvtxCounterRegister" | "nvtxPayloadSchemaRegister" => 17,
            // A group whose scope is the thread gets its rows with its first sample.
            "nvtxCounterSample" | "nvtxCounterSampleNoValue" | "nvtxCounterBatchSubmit" => 17,
            _ => 1,
        };
        let added = cost.instructions.saturating_sub(WORST.0[entry].instructions);
        println!("patterns add {added} to {entry}");
        assert!(added <= 1_500_000 * rows, "{entry}: {added}");
    }
    assert!(costs.0["nvtxMarkA"].instructions > WORST.0["nvtxMarkA"].instructions + 10_000);
}

/// With `--nocapture`, it prints the figures for the manual. They vary a little with the C library.
///
/// @relation(TIME-1, scope=function)
#[test]
fn the_manual_states_the_measured_counts() {
    let typical = |name| {
        Costs::measure_configured(
            &program(name, Library::Strict),
            &["typical"],
            &configurations::typical(),
        )
    };
    let (typical, stated) = (typical("recording").and(typical("collector")), bounds::stated());
    let is_near = |stated: u64, measured: u64| stated.abs_diff(measured) <= 5 + measured / 10;
    let mut stale = Vec::new();
    for (entry, worst) in &WORST.0 {
        let typical = typical.0[entry].instructions;
        println!("{entry} {typical} {} {}", worst.instructions, worst.stack_bytes);
        let row = stated.get(entry);
        if !row.is_some_and(|row| {
            is_near(row.typical, typical) && is_near(row.worst, worst.instructions)
        }) {
            stale.push(entry.as_str());
        }
    }
    assert_eq!(stale, [""; 0]);
}

/// @relation(TIME-1, scope=function)
#[test]
fn a_random_search_finds_nothing_worse_than_the_constructed_cases() {
    let found = Costs::measure(&program("search", Library::Strict), &["seeds", SEEDS]);
    assert!(found.0.values().all(|cost| cost.calls > 100), "{found:#?}");
    assert_eq!(worse_than_constructed(&found), [""; 0]);
}

#[test]
fn the_constructed_probe_sequences_are_the_longest() {
    let launch = program("recording", Library::Strict).launch().arg("one_probe_too_many");
    launch.succeed().report().assert_health(&[
        ("range_table_full", 1),
        ("string_table_full", 1),
        ("domain_table_full", 1),
        ("category_table_full", 1),
        ("schema_table_full", 1),
    ]);
}

/// @relation(TIME-1, scope=function)
#[test]
fn a_planted_loop_passes_a_bound() {
    let costs = Costs::measure(&faulty("recording", "long_loop"), &["worst_push", "cycle-counter"]);
    assert_found(&past_their_bounds(&costs), "nvtxRangePushA", "instructions");
}

/// @relation(MEM-5, scope=function)
#[test]
fn a_planted_stack_frame_passes_a_bound() {
    let costs = Costs::measure(&faulty("recording", "deep_stack"), &["typical"]);
    assert_found(&past_their_bounds(&costs), "nvtxDomainCreateA", "stack");
}

/// @relation(TIME-1, scope=function)
#[test]
fn the_search_finds_a_planted_loop_that_only_a_rare_name_takes() {
    let found = Costs::measure(&faulty("search", "rare_loop"), &["seeds", "1"]);
    assert_found(&worse_than_constructed(&found), "nvtx", "instructions");
}
