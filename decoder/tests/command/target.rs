//! The compiler and the target agree: what one makes, the other takes, up to the same limits.

#[path = "../../../core/tests/support/zeroed.rs"]
mod zeroed;

use crate::configuration::{assert_refused, compile, compiled};
use crate::properties::check;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use rangekeeper_core::record::Recorder;
use rangekeeper_core::rules::blob::Blob;
use std::cell::Cell;
use zeroed::Zeroed;

/// None of the stored files is ever changed or removed.
const STORED_SOURCE: &str = include_str!("../../../tests/configurations/version-1.toml");
const STORED: &[u8] = include_bytes!("../../../tests/configurations/version-1.rkc");
const SOURCE_2: &str = include_str!("../../../tests/configurations/version-2.toml");
const STORED_2: &[u8] = include_bytes!("../../../tests/configurations/version-2.rkc");

#[track_caller]
fn assert_taken(compiled: &[u8], entries: usize) {
    assert_eq!(Blob::open(compiled).map(|blob| blob.entries().count()), Ok(entries));
    assert_eq!(
        Zeroed::<Recorder>::new().configure(
            compiled,
            &rangekeeper_core::model::Name::new(b"planner"),
            rangekeeper_core::model::Ticks(0)
        ),
        Ok(())
    );
}

#[test]
fn the_stored_configuration_is_taken_and_means_what_its_source_says() {
    let expected = r#"  window 250 ms, startup 30 s, poll_gap 50 ms, recording starts off
  kernels timed: gemm* scale, skip 100, one in 10, at most 5,000, from cudaProfilerStart
  "plan": max 60 ms, min 1 µs, tolerate 2 of 10, period 100 ms, tolerance 10 ms
  "détect *" in domain "vision": period 40 ms, tolerance 5 ms
  "why?" in the default domain (exact): period 1 s, tolerance 700 ns
  GPU work "gemm": max 2 ms
  "*" in domain "CCCL": left out
  "log": left out
"#;
    assert_eq!(compiled(STORED_SOURCE), STORED, "earlier targets take what it compiles to");
    assert_taken(STORED, 6);
    let out = compile(STORED, &[]).0.out;
    assert_eq!(out.split_once(": 4 budgets\n").map(|(_, rest)| rest), Some(expected), "{out}");
}

#[test]
fn the_stored_configuration_of_version_2_means_what_its_source_says() {
    let expected = r#"  hold 2.5 s
  "plan": period 100 ms, tolerance 10 ms, min_period 80 ms
  "cycle" of process "planner": max 10 ms
  "cycle" of process "camera": min_period 1 ms
  values of "plan": max 85.5, min -40, tolerate 2 of 10
  values of "depth *" in domain "queues" of process "planner": max 0
  GPU work "debayer" of process "camera": max 2 ms
  "log" of process "camera": left out
"#;
    for file in [STORED_2, &compiled(SOURCE_2)] {
        assert_taken(file, 7);
        let out = compile(file, &[]).0.out;
        assert_eq!(out.split_once(": 6 budgets\n").map(|(_, rest)| rest), Some(expected), "{out}");
    }
}

#[test]
fn the_limits_are_those_of_each_process_with_the_entries_for_all() {
    let entries = |count: usize, prefix: &str, keys: &str| -> String {
        let entry = |index| format!("[[range]]\nname = '{prefix}{index}'\nmax = '1 s'\n{keys}\n");
        (0..count).map(entry).collect()
    };
    let others = entries(56, "all", "") + &entries(200, "own", "process = 'a'");
    compiled(others.clone() + &entries(200, "own", "process = 'b'"));
    let advice = "in process \"b\", the target holds 256 entries";
    assert_refused(others + &entries(201, "own", "process = 'b'"), 4 * 456 + 1, advice);
}

#[test]
fn each_limit_can_be_reached_and_not_passed() {
    let entries = |count: usize, keys: &dyn Fn(usize) -> String| -> String {
        (0..count).map(|index| format!("[[range]]\n{}\nmax = '1 s'\n", keys(index))).collect()
    };
    let long = |index| format!("name = '{index:x>255}'\ndomain = '{:d>255}'", index % 64);
    let domain = |index| format!("name = 'a'\ndomain = 'd{index}'");
    let pattern = |index| format!("name = '{index:x>62}*'\n");
    let cases: [(_, &dyn Fn(usize) -> String, _); 3] =
        [(256, &long, "256 entries"), (64, &domain, "64 domains"), (16, &pattern, "no room")];
    for (limit, keys, advice) in cases {
        assert_taken(&compiled(entries(limit, keys)), limit);
        assert_refused(entries(limit + 1, keys), 4 * limit + 1, advice);
    }
    assert_refused(entries(1, &|_| format!("name = '{:x>256}'", "")), 2, "256 bytes");
    assert_refused(entries(1, &|_| format!("name = '{:x>64}'", "*")), 2, "64 bytes");
    assert_taken(&compiled(format!("kernels.names = '{:x>255}'", "")), 0);
    assert_refused(format!("kernels.names = '{:x>256}'", ""), 1, "256 bytes");
}

/// A line for `key`, or none. Most values are right, and some are just past an edge.
fn line(
    key: &'static str,
    chance: f64,
    value: impl Strategy<Value = String>,
) -> impl Strategy<Value = String> {
    proptest::option::weighted(chance, value)
        .prop_map(move |value| value.map_or(String::new(), |value| format!("{key} = '{value}'\n")))
}

fn entry() -> impl Strategy<Value = String> {
    let name = || {
        let length = select(&[0, 0, 0, 0, 1, 5, 30, 60, 62, 252][..]);
        (vec(select(&["a", "b", "é", "7", "*", "?"][..]), 1..4), length)
            .prop_map(|(start, length)| start.concat() + &"x".repeat(length))
    };
    let time = || {
        let unit = select(&["ns", "us", "ms", "s", "min"][..]);
        (prop_oneof![9 => 1..100_u64, 1 => any::<u64>()], unit)
            .prop_map(|(n, unit)| format!("{n} {unit}"))
    };
    let tolerate = (0..9, 1..67).prop_map(|(misses, last)| format!("{misses} of {last}"));
    let limits =
        (line("max", 0.9, time()), line("min", 0.2, time()), line("tolerate", 0.3, tolerate));
    let share = (0..300).prop_map(|percent| format!("{percent}%"));
    let period = (line("period", 0.5, time()), line("tolerance", 0.1, prop_oneof![time(), share]));
    let domain = line("domain", 0.4, select(&["", "a", "b"][..]).prop_map(String::from));
    let exact = select(&["", "", "exact = true\n"][..]);
    (0..3, line("name", 0.95, name()), exact, domain, limits, period).prop_map(
        |(kind, name, exact, domain, (max, min, tolerate), (period, tolerance))| match kind {
            0 => format!("[[range]]\n{name}{exact}{domain}{max}{min}{tolerate}{period}{tolerance}"),
            1 => format!("[[gpu]]\n{name}{exact}{max}{min}{tolerate}"),
            _ => format!("[[ignore]]\n{name}{exact}{domain}"),
        },
    )
}

#[test]
fn whatever_compiles_is_taken_and_whatever_does_not_has_a_line() {
    let (taken, refused) = (Cell::new(0), Cell::new(0));
    check(300, vec(entry(), 1..5), |entries| match compile(entries.concat(), &["--out=out"]) {
        (_, Some(file)) => {
            assert_taken(&file, entries.len());
            taken.set(taken.get() + 1);
        }
        (outcome, None) => {
            let names_a_line = |rest: &str| rest.starts_with(|c: char| c.is_ascii_digit());
            assert_eq!(outcome.status, Some(2));
            assert!(outcome.err.split("a.toml:").skip(1).any(names_a_line), "{}", outcome.err);
            refused.set(refused.get() + 1);
        }
    });
    assert!(taken.get() > 60 && refused.get() > 60, "{taken:?} taken, {refused:?} refused");
}
