//! Pairs of caller and callee, as JSON, as a tree and as folded stacks.

use crate::logs::{Writer, timing};
use crate::supervised::{MS, at};
use crate::{Outcome, assert_says, column, feed, fields, json, rangekeeper, report, unwrapped};
use rangekeeper_core::frame::records::*;
use rangekeeper_core::model::{Instance, Timing, row_kind};
use serde_json::json;
use std::collections::BTreeMap;

/// Rows count from 1. Each call is a parent, a row, a count, and the milliseconds of each instance.
fn graph(names: &[impl AsRef<str>], calls: &[(u16, u16, u64, u64)]) -> Writer {
    let (mut log, mut rows) = (Writer::new(1), BTreeMap::<u16, Vec<u64>>::new());
    names.iter().zip(1..).for_each(|(name, id)| _ = log.range(id, name.as_ref()));
    for &(parent, row, count, each_ms) in calls {
        let all = Calls { count, total_ns: count * each_ms * MS, max_ns: each_ms * MS };
        log.record(Record::WindowCalls(Pair { row, parent }, all));
        rows.entry(row).or_default().extend(vec![each_ms * MS; count as usize]);
    }
    rows.iter().for_each(|(row, durations)| _ = log.samples(*row, durations));
    log
}

/// `transform` has two callers, with three quarters of its time under the first.
fn shared() -> Writer {
    let calls = [(0, 1, 4, 40), (1, 3, 4, 15), (0, 2, 20, 2), (2, 3, 20, 1), (3, 4, 8, 5)];
    graph(&["cycle", "idle", "transform", "copy"], &calls)
}

fn folded(log: &[u8], options: &[&str]) -> Outcome {
    feed(rangekeeper(&["export", "--to=folded", "--out=-"]).args(options), log).succeeded()
}

fn total_ns(stacks: &str) -> u64 {
    stacks.lines().map(|line| line.rsplit_once(' ').unwrap().1.parse::<u64>().unwrap()).sum()
}

#[test]
fn the_json_has_each_pair_and_the_instances_that_are_in_none() {
    let log = shared().sums(4, timing(&[7 * MS; 3])).finish();
    let all = json(&log, &[]);
    let pair = |place: usize| {
        fields(&all["calls"][place], ["parent", "name", "count", "total_ns", "max_ns"])
    };
    assert_eq!(pair(0), json!([null, "cycle", 4, 160 * MS, 40 * MS]));
    assert_eq!(pair(1), json!(["cycle", "transform", 4, 60 * MS, 15 * MS]));
    let unknown = fields(&all["unknown_callers"][0], ["name", "count", "total_ns"]);
    assert_eq!(unknown, json!(["copy", 3, 21 * MS]));
    assert_says(
        &report(&log, &["--tree"]).out,
        &["(caller not known)\n  copy", "of 3 instances is not known"],
    );
    assert_eq!(
        column(&json(&log, &["--name=idle"])["calls"], "name"),
        json!(["idle", "transform"])
    );
}

#[test]
fn names_with_ids_are_one_caller() {
    let names = Vec::from_iter((1..=40).map(|id| format!("frame {id}")).chain(["detect".into()]));
    let calls = Vec::from_iter((1..=40).flat_map(|row| [(0, row, 1, 9), (row, 41, 1, 2)]));
    let calls = &json(&graph(&names, &calls).finish(), &[])["calls"];
    assert_eq!(
        [column(calls, "parent"), column(calls, "count")],
        [json!([null, "frame #"]), json!([40, 40])]
    );
}

#[test]
fn a_path_below_a_range_with_two_callers_is_marked_as_an_estimate() {
    let expected = "\
Call tree    count     total      self      mean  observed max
──────────────────────────────────────────────────────────────
cycle            4    160 ms    100 ms   40.0 ms       40.0 ms
  transform      4   60.0 ms  ≈30.0 ms   15.0 ms       15.0 ms
    copy        ≈6  ≈30.0 ms  ≈30.0 ms  ≈5.00 ms      ≤5.00 ms
idle            20   40.0 ms   20.0 ms   2.00 ms       2.00 ms
  transform     20   20.0 ms  ≈10.0 ms   1.00 ms       1.00 ms
    copy        ≈2  ≈10.0 ms  ≈10.0 ms  ≈5.00 ms      ≤5.00 ms

≈ An estimate.";
    let log = shared().finish();
    assert_says(&report(&log, &["--tree"]).out, &[expected]);
    let Outcome { out, err, .. } = folded(&log, &[]);
    assert_says(
        &out,
        &["cycle 100000000\ncycle;transform 30000000\ncycle;transform;copy 30000000\n"],
    );
    assert_says(&unwrapped(&err), &["For 40.0% of the time, the stack is an estimate"]);
    let chosen = folded(&log, &["--name=copy"]).out;
    assert_eq!(chosen, "cycle;transform;copy 30000000\nidle;transform;copy 10000000\n");
    assert!(!report(&log, &["--tree", "--name=idle"]).out.contains("cycle"));
    feed(&mut rangekeeper(&["report", "--tree", "-fcsv"]), &log).assert_refused("--tree");
}

#[test]
fn recursion_counts_each_moment_once() {
    let direct =
        graph(&["search", "score"], &[(0, 1, 1, 100), (1, 1, 2, 40), (1, 2, 3, 10)]).finish();
    let Outcome { out, err, .. } = folded(&direct, &[]);
    assert_eq!((&*out, &*err), ("search 70000000\nsearch;score 30000000\n", ""));
    assert_says(&unwrapped(&report(&direct, &["--tree"]).out), &["search ↻ 2 80.0 ms -"]);
    // a (100) holds b (80), which holds a (50), which holds b (20).
    let mutual = graph(&["a", "b"], &[(0, 1, 1, 100), (1, 2, 2, 50), (2, 1, 1, 50)]).finish();
    assert_eq!(folded(&mutual, &[]).out, "a 50000000\na;b 50000000\n");
}

#[test]
fn a_caller_that_never_finished_keeps_its_children() {
    let log = graph(&["main", "cycle", "retry"], &[(1, 2, 5, 2), (3, 3, 1, 4)]).finish();
    assert_says(
        &unwrapped(&report(&log, &["--tree"]).out),
        &["main (not finished) - - - - - cycle 5", "retry ↻ 1"],
    );
    assert_says(&folded(&log, &[]).out, &["main;cycle 10000000\n"]);
}

#[test]
fn a_tallied_child_is_not_also_its_parents_own_time() {
    let mut log = Writer::new(1);
    let all = Calls { count: 1, total_ns: 10 * MS, max_ns: 10 * MS };
    log.range(1, "cycle").sums(1, Timing { self_ns: 4 * MS, ..timing(&[10 * MS]) });
    log.record(Record::WindowCalls(Pair { row: 1, parent: 0 }, all)).usual(2, "step", 6, 1);
    assert_eq!(folded(&log.finish(), &[]).out, "cycle 4000000\n(caller not known);step 6000000\n");
}

#[test]
fn too_many_paths_or_too_deep_ones_are_cut_and_no_time_is_lost() {
    let name =
        |id: u16| String::from_iter(id.to_string().bytes().map(|digit| char::from(digit + 55)));
    let names = Vec::from_iter((1..=3000).map(name));
    // Each of two ranges calls both of the next layer, which makes 2 to the 60th paths.
    let layers = (1..60).flat_map(|layer| {
        [(1, 1), (1, 2), (0, 1), (0, 2)].map(|(up, down)| (2 * layer - up, 2 * layer + down, 1, 1))
    });
    let wide = Vec::from_iter(layers.chain([(0, 1, 1, 2), (0, 2, 1, 2)]));
    let deep = Vec::from_iter((0..3000).map(|parent| (parent, parent + 1, 1, 4)));
    for calls in [wide, deep] {
        let log = graph(&names, &calls).finish();
        let (tree, stacks) = (report(&log, &["--tree"]).out, folded(&log, &[]));
        assert!(tree.lines().count() < 3000 && tree.contains("+ The tree has too many paths"));
        assert!(
            total_ns(&stacks.out).abs_diff(4 * MS) < 3000 && stacks.err.contains("too many paths")
        );
    }
}

#[test]
fn no_name_breaks_a_folded_stack() {
    let log = graph(&["# a;b\n\u{1b}", "camera 2"], &[(0, 1, 1, 3), (1, 2, 1, 3)]).finish();
    assert_eq!(folded(&log, &[]).out, "\\x23 a\\x3bb\\n\\x1b;camera_2 3000000\n");
}

#[test]
fn a_range_that_one_of_another_domain_wraps_is_under_that_and_its_time_counts_once() {
    let log = |kind, count, inner: Instance| {
        let mut log = Writer::new(1);
        log.text(space::DOMAIN, 1, "outer").range(2, "tick");
        log.describe(Row { domain: 1, ..crate::logs::row(1, kind) }, "codelet");
        for (row, count, worst) in [(1, 5, at(7, 100, 10)), (2, count, inner)] {
            let each_ns = worst.duration_ns;
            let all = Calls { count, total_ns: count * each_ns, max_ns: each_ns };
            log.record(Record::WindowCalls(Pair { row, parent: 0 }, all));
            log.samples(row, &vec![each_ns; count as usize]).record(Record::Worst(row, worst));
        }
        log.finish()
    };
    let push = row_kind::PUSH_POP;
    let wrapped = log(push, 5, at(7, 101, 8));
    assert_says(&report(&wrapped, &["--tree"]).out, &["\n  tick ?", "? Inferred"]);
    assert_eq!(
        folded(&wrapped, &[]).out,
        "outer: codelet 10000000\nouter: codelet;tick 40000000\n"
    );
    assert_eq!(column(&json(&wrapped, &[])["calls"], "parent"), json!([null, null]));
    assert_says(&report(&wrapped, &["-fhtml"]).out, &["codelet (inferred)"]);
    for apart in [
        log(row_kind::START_END, 5, at(7, 101, 8)),
        log(push, 4, at(7, 101, 8)),
        log(push, 5, at(8, 101, 8)),
        log(push, 5, at(7, 105, 8)),
    ] {
        assert_says(&unwrapped(&report(&apart, &["--tree"]).out), &["may cover the same time"]);
    }
}
