//! Each fault that the gate is there for, planted in a small project that otherwise passes.

use std::fs;

use xtask::cert::trace::results::Results;
use xtask::cert::trace::{Trace, gate};

const DOCUMENT: &str = "cert/all.sdoc";
const CODE: &str = "core/src/sum.rs";
const TEST: &str = "core/tests/figures/sums.rs";
const LOG: &str = "log";

const CODE_MARKER: &str = "/// @relation(R-1, scope=function)\n";
const PROJECT: [(&str, &str); 5] = [
    (
        DOCUMENT,
        "[GOAL]\nUID: G-1\nTITLE: t\nSTATEMENT: s\nRATIONALE: r\n\n\
         [REQUIREMENT]\nUID: R-1\nTITLE: t\nSTATEMENT: >>>\n[s]\n<<<\nRATIONALE: why\n\
         RELATIONS:\n- TYPE: Parent\n  VALUE: G-1\n\n\
         [FAILURE_MODE]\nUID: F-1\nTITLE: t\nSTATEMENT: s\nDETECTION: d\n\
         RELATIONS:\n- TYPE: Parent\n  VALUE: G-1\n- TYPE: Child\n  VALUE: R-1\n",
    ),
    (CODE, "/// @relation(R-1, scope=function)\n#[inline]\npub fn add() {}\nfn private() {}\n"),
    ("core/tests/figures/main.rs", "mod sums;\n"),
    (TEST, "/// @relation(R-1, F-1, scope=function)\n#[test]\nfn adds() {}\n"),
    (
        LOG,
        "  Running tests/figures/main.rs (target/debug/deps/figures-01ab)\ntest sums::adds ... ok\n",
    ),
];

fn read(changed: &str, old: &str, new: &str) -> anyhow::Result<Vec<String>> {
    let root = tempfile::tempdir()?;
    for (name, text) in PROJECT {
        assert!(name != changed || text.contains(old));
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap())?;
        fs::write(path, if name == changed { text.replacen(old, new, 1) } else { text.into() })?;
    }
    let results = Results::read(&fs::read_to_string(root.path().join(LOG))?);
    Ok(gate::findings(&Trace::read(root.path())?, &results))
}

fn with(changed: &str, old: &str, new: &str) -> Vec<String> {
    read(changed, old, new).unwrap()
}

#[test]
fn a_whole_trace_passes() {
    assert_eq!(with("", "", ""), [""; 0]);
}

#[test]
fn a_requirement_without_code_fails() {
    let unmarked = format!("{CODE_MARKER}#[inline]\npub ");
    assert_eq!(with(CODE, &unmarked, ""), ["R-1 has no code"]);
}

#[test]
fn a_requirement_or_a_failure_mode_without_a_test_fails() {
    assert_eq!(with(TEST, "R-1, ", ""), ["R-1 has no test"]);
    assert_eq!(with(TEST, "F-1, ", ""), ["F-1 has no test"]);
    assert_eq!(with(TEST, "#[test]\n", "")[0], "R-1 has no test");
}

#[test]
fn a_failure_mode_that_only_an_assumption_controls_needs_a_test_too() {
    let more = "[ASSUMPTION]\nUID: A-1\nTITLE: t\nSTATEMENT: s\nRATIONALE: r\n\n\
        [FAILURE_MODE]\nUID: F-2\nTITLE: t\nSTATEMENT: s\nDETECTION: d\n\
        RELATIONS:\n- TYPE: Parent\n  VALUE: G-1\n- TYPE: Child\n  VALUE: A-1\n\n[GOAL]";
    assert_eq!(with(DOCUMENT, "[GOAL]", more), ["F-2 has no test"]);
}

#[test]
fn a_test_that_failed_was_ignored_or_is_missing_from_the_run_fails() {
    for (old, new, what) in [
        ("ok", "FAILED", "failed"),
        ("ok", "FAILED\ntest sums::adds ... ok", "failed"),
        ("ok", "ignored, too slow", "did not run"),
        ("sums::", "others::", "did not run"),
        ("figures-", "another-", "did not run"),
    ] {
        let expected = ["R-1", "F-1"].map(|id| format!("{id} has a test that {what}: sums::adds"));
        assert_eq!(with(LOG, old, new), expected);
    }
}

#[test]
fn a_marker_that_names_no_requirement_fails() {
    for id in ["R-2", "G-1", "F-1"] {
        let expected = [format!("core/src/sum.rs:3: the marker {id} names no requirement")];
        assert_eq!(with(CODE, "R-1", &format!("R-1, {id}")), expected);
    }
}

#[test]
fn a_marker_that_is_malformed_or_on_no_function_fails() {
    for marker in ["/// @relation(R-1)\n", &format!("{CODE_MARKER}struct Sum;\n")] {
        let found = with(CODE, "fn private", &format!("{marker}fn private"));
        assert_eq!(found, ["core/src/sum.rs:4: the marker is malformed or misplaced"]);
    }
}

#[test]
fn a_public_function_that_serves_no_requirement_fails() {
    for public in ["pub", "pub(crate) const", "pub(in crate::a) unsafe extern \"C\""] {
        let found = with(CODE, "fn private", &format!("{public} fn extra"));
        assert_eq!(found, ["core/src/sum.rs:4: extra serves no requirement"]);
    }
}

#[test]
fn a_files_marker_serves_for_its_public_functions_but_not_for_exported_ones() {
    let whole = "//! @relation(R-1, scope=file)\n";
    assert_eq!(with(CODE, CODE_MARKER, whole), [""; 0]);
    let found = with(CODE, CODE_MARKER, &format!("{whole}#[unsafe(no_mangle)]\n"));
    assert_eq!(found, ["core/src/sum.rs:4: add serves no requirement"]);
    let found = with(CODE, CODE_MARKER, &format!("{whole}pub extern \"C\" fn entry() {{}}\n"));
    assert_eq!(found, ["core/src/sum.rs:2: entry serves no requirement"]);
}

#[test]
fn a_requirement_without_a_reason_or_a_goal_fails() {
    assert_eq!(with(DOCUMENT, "RATIONALE: why\n", ""), ["R-1 has no RATIONALE"]);
    assert_eq!(
        with(DOCUMENT, "VALUE: G-1", "VALUE: G-2"),
        ["G-1 has no requirement", "R-1 refers to G-2, which does not exist", "R-1 has no goal"]
    );
}

#[test]
fn a_repeated_id_or_a_misspelt_tag_fails() {
    assert_eq!(with(DOCUMENT, "UID: F-1", "UID: R-1")[0], "R-1 is the id of more than one");
    assert!(read(DOCUMENT, "[REQUIREMENT]", "[REQUIRMENT]").is_err());
}
