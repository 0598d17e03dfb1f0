//! The cross-check of the derived bounds: no measured call passes them, and the worst come near.

use std::sync::LazyLock;

use rangekeeper_tests::{Build, Launch, Library};
use xtask::bounds::{Bound, Entry};

use crate::callgrind::Costs;
use crate::derived::{self, DERIVED};
use crate::{configurations, faulty, program};

/// A measurement also has the caller's arguments, NVIDIA's inline dispatch, and the test's clock.
pub const CALLERS_INSTRUCTIONS: u64 = 24;
/// For a bit test, valgrind itself writes 160 bytes below the red zone.
const CALLERS_STACK: u64 = 64 + 160;

/// The test's sink and the C library's `errno`, for each frame of a full queue.
const SINKS_INSTRUCTIONS: u64 = 256 * 8;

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

fn known_names(build: &Build, scenario: &str) -> Costs {
    Costs::measure_configured(build, &[scenario, "application"], &configurations::most_patterns())
}

static KNOWN: LazyLock<Costs> =
    LazyLock::new(|| known_names(&program("known", Library::Strict), "worst"));

static WITH_IDS: LazyLock<Costs> = LazyLock::new(|| {
    let valgrind = Launch::new("valgrind").env("WITHOUT_BUDGETS", "1");
    Costs::measure_configured_with(
        valgrind,
        &program("matching", Library::Strict),
        &["worst"],
        &configurations::most_ids(),
    )
});

type Case = fn(&Entry) -> &Bound;
const KNOWN_NAME: Case = |it| it.known_name.as_ref().unwrap();
const WITHOUT_PATTERNS: Case = |it| &it.without_patterns;
const ANY_INPUT: Case = |it| &it.any_input;

/// Whether it begins or ends a range, or records a mark or a value.
pub fn is_recording(name: &str) -> bool {
    ["Range", "Mark", "CounterSample", "CounterBatch"].iter().any(|it| name.contains(it))
        && !name.contains("Mem")
}

fn past_their_bounds(costs: &Costs, case: Case) -> Vec<String> {
    let mut findings = Vec::new();
    for (entry, cost) in &costs.0 {
        let bound = case(&DERIVED[entry]);
        let outside = if entry == "rangekeeper_drain" { SINKS_INSTRUCTIONS } else { 0 };
        if u128::from(cost.instructions)
            > bound.instructions + u128::from(CALLERS_INSTRUCTIONS + outside)
        {
            findings.push(format!("{entry} takes {} instructions", cost.instructions));
        }
        if cost.stack_bytes > bound.stack_bytes + CALLERS_STACK {
            findings.push(format!("{entry} takes {} bytes of stack", cost.stack_bytes));
        }
    }
    findings
}

/// The recording calls whose bound is more than so many times their worst.
fn looser_than(factor: u64, costs: &Costs, case: Case) -> Vec<String> {
    let recording = DERIVED.iter().filter(|(name, _)| is_recording(name));
    let ratios = recording.map(|(name, entry)| {
        let worst = costs.0.get(name).unwrap_or_else(|| &WORST.0[name]).instructions;
        (name, case(entry).instructions as f64 / worst as f64)
    });
    let ratios = ratios.inspect(|(name, ratio)| println!("{name} {ratio:.2}"));
    ratios
        .filter(|(_, ratio)| *ratio > factor as f64)
        .map(|(name, ratio)| format!("{name}: {ratio:.2}"))
        .collect()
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
    assert_eq!(past_their_bounds(&WORST, WITHOUT_PATTERNS), [""; 0]);
    // The others are one of these functions under another name.
    let is_measured =
        |entry: &Entry| WORST.0.keys().any(|it| DERIVED[it].any_input == entry.any_input);
    let unmeasured = Vec::from_iter(DERIVED.iter().filter(|it| !is_measured(it.1)).map(|it| it.0));
    assert_eq!(unmeasured, [""; 0]);
}

/// @relation(TIME-11, scope=function)
#[test]
fn a_known_name_keeps_a_bound_that_is_at_most_twice_its_worst() {
    assert_eq!(past_their_bounds(&KNOWN, KNOWN_NAME), [""; 0]);
    assert_eq!(looser_than(2, &KNOWN, KNOWN_NAME), [""; 0]);
}

/// @relation(TIME-2, FM-6, scope=function)
#[test]
fn the_most_patterns_and_ids_keep_a_bound_that_is_at_most_four_times_their_worst() {
    assert_eq!(past_their_bounds(&WITH_IDS, ANY_INPUT), [""; 0]);
    let closing = KNOWN.0.iter().filter(|(name, _)| !WITH_IDS.0.contains_key(*name));
    let all =
        Costs(WITH_IDS.0.iter().chain(closing).map(|(name, cost)| (name.clone(), *cost)).collect());
    assert_eq!(looser_than(4, &all, ANY_INPUT), [""; 0]);
}

#[test]
#[ignore = "a minute under callgrind, for `.ci/run --all`"]
fn the_self_starting_library_keeps_the_same_bounds() {
    let build = program("recording", Library::SelfStarting).args(["-Wl,--wrap=pthread_create"]);
    assert_eq!(past_their_bounds(&worst_recording(&build), WITHOUT_PATTERNS), [""; 0]);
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
    let typical = typical("recording").and(typical("collector"));
    let is_near = |stated: &String, measured: Option<u64>| match (
        stated.replace(',', "").parse::<u64>(),
        measured,
    ) {
        (Ok(stated), Some(measured)) => stated.abs_diff(measured) <= 5 + measured / 10,
        (stated, measured) => stated.is_err() && measured.is_none(),
    };
    let (mut stale, stated) = (Vec::new(), derived::stated("Measured"));
    for entry in WORST.0.keys() {
        let mut figures = [&typical, &KNOWN, &WORST, &WITH_IDS]
            .map(|it| it.0.get(entry).map(|it| it.instructions));
        // A known name is one case of the third column.
        figures[2] = figures[2].max(figures[1]);
        println!("{entry} {figures:?}");
        let row = stated.iter().find(|row| row[0] == format!("`{entry}`"));
        if row.is_some_and(|row| {
            !row[1..].iter().zip(figures).all(|(stated, it)| is_near(stated, it))
        }) {
            stale.push(entry.as_str());
        }
    }
    assert!(stale.is_empty() && stated.len() > 5, "{stale:?}");
}

/// @relation(TIME-1, scope=function)
#[test]
fn a_random_search_finds_nothing_worse_than_the_constructed_cases() {
    let found = Costs::measure(&program("search", Library::Strict), &["seeds", SEEDS]);
    assert!(found.0.values().all(|cost| cost.calls > 100), "{found:#?}");
    assert_eq!(past_their_bounds(&found, WITHOUT_PATTERNS), [""; 0]);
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
    let costs = known_names(&faulty("known", "long_loop"), "worst_push");
    assert_found(&past_their_bounds(&costs, KNOWN_NAME), "nvtxRangePushA", "instructions");
}

/// @relation(MEM-5, scope=function)
#[test]
fn a_planted_stack_frame_passes_a_bound() {
    let costs = Costs::measure(&faulty("recording", "deep_stack"), &["typical"]);
    assert_found(&past_their_bounds(&costs, ANY_INPUT), "nvtxDomainCreateA", "stack");
}

/// @relation(TIME-1, scope=function)
#[test]
fn the_search_finds_a_planted_loop_that_only_a_rare_name_takes() {
    let found = Costs::measure(&faulty("search", "rare_loop"), &["seeds", "1"]);
    assert_found(&worse_than_constructed(&found), "nvtx", "instructions");
}
