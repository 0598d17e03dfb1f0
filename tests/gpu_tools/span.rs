//! `rangekeeper_cuda::GpuSpan`, in a program on cudarc that is built as the manual says.

use std::process::Command;

use rangekeeper_tests::{LOG, Launch, command_path, dist, must};
use serde_json::{Value, json};

#[test]
fn spans_on_cudarc_streams_have_the_planted_times_though_their_contexts_are_dropped() {
    let target = xtask::target_dir().join("cudarc-span");
    let mut cargo = xtask::cargo();
    cargo.args(["build", "--locked", "--manifest-path=tests/programs/cudarc-span/Cargo.toml"]);
    must(xtask::run(cargo.arg("--target-dir").arg(&target).env("RANGEKEEPER_PREFIX", dist())));
    let program = || crate::simulated(Launch::new(target.join("debug/cudarc-span")));

    let outcome = program().recording().succeed();
    let mut command = Command::new(command_path());
    let report = must(xtask::run(command.args(["report", "-fjson"]).arg(outcome.path(LOG))));
    let report: Value = serde_json::from_str(&report).unwrap();
    let figures = |row: &Value| ["kind", "name", "launches", "total_ns"].map(|it| row[it].clone());
    let expected = json!([
        ["span", "inference", 3, 360_000],
        ["span", "layer", 3, 60_000],
        ["span", "default stream", 1, 7_000],
    ]);
    assert_eq!(
        json!(Vec::from_iter(report["gpu"].as_array().unwrap().iter().map(figures))),
        expected
    );
    outcome.report().assert_clean();

    assert_eq!(program().succeed().files(), [""; 0]);
}
