//! Each fault that the gate is there for, planted in a small project that otherwise passes.

use std::fs;

use xtask::cert::trace::evidence::Run;
use xtask::cert::trace::links::Links;
use xtask::cert::trace::results::{Results, TestName};
use xtask::cert::trace::{Trace, gate};

const DOCUMENT: &str = "cert/all.sdoc";
const OUTSIDE: &str = "cert/outside.toml";
const CODE: &str = "core/src/sum.rs";
const TEST: &str = "tests/figures/sums.rs";
const LINK: &str = "links/figures/sums::adds";
const CORE_TEST: &str = "core/tests/parts.rs";
const LOG: &str = "log";

const CODE_MARKER: &str = "/// @relation(R-1, scope=function)\n";
const PROJECT: [(&str, &str); 8] = [
    (
        DOCUMENT,
        "[GOAL]\nUID: G-1\nLEVEL: ASIL B\nTITLE: t\nSTATEMENT: s\nRATIONALE: r\n\n\
         [TECHNICAL_REQUIREMENT]\nUID: T-1\nLEVEL: ASIL B\nTITLE: t\nSTATEMENT: s\nRATIONALE: r\n\
         RELATIONS:\n- TYPE: Parent\n  VALUE: G-1\n\n\
         [ASSUMPTION]\nUID: A-1\nTITLE: t\nSTATEMENT: s\nRATIONALE: r\n\
         RELATIONS:\n- TYPE: Parent\n  VALUE: T-1\n\n\
         [REQUIREMENT]\nUID: R-1\nLEVEL: ASIL B\nVERIFICATION: Test\nTITLE: t\n\
         STATEMENT: >>>\n[s]\n<<<\nRATIONALE: why\nRELATIONS:\n- TYPE: Parent\n  VALUE: T-1\n\n\
         [FAILURE_MODE]\nUID: F-1\nCONTROL: Detected\nTITLE: t\nSTATEMENT: s\nDETECTION: d\n\
         RELATIONS:\n- TYPE: Parent\n  VALUE: G-1\n- TYPE: Child\n  VALUE: R-1\n\
         - TYPE: Child\n  VALUE: A-1\n",
    ),
    (OUTSIDE, "[Host]\n'core/src/sum.rs' = 'show'\n"),
    (
        CODE,
        "/// @relation(R-1, scope=function)\n#[inline]\npub fn add() {\n    carry();\n}\n\
         fn carry() {}\npub fn show() {}\n",
    ),
    ("tests/figures/main.rs", "mod sums;\n"),
    (TEST, "/// @relation(R-1, F-1, scope=function)\n#[test]\nfn adds() {}\n"),
    (LINK, "SelfStarting\nStrict"),
    (CORE_TEST, "/// @relation(R-1, scope=function)\n#[test]\nfn carries() {}\n"),
    (
        LOG,
        "  Running tests/figures/main.rs (target/debug/deps/figures-01ab)\ntest sums::adds ... ok\n\
         Running tests/parts.rs (target/debug/deps/parts-01ab)\ntest carries ... ok\n",
    ),
];

/// Each change has a file, a text in it, and what replaces that.
fn read(changes: &[(&str, &str, &str)]) -> anyhow::Result<Vec<String>> {
    let root = tempfile::tempdir()?;
    for (name, text) in PROJECT {
        let own = changes.iter().filter(|it| it.0 == name);
        let text = own.fold(text.to_owned(), |text, (_, old, new)| {
            assert!(text.contains(old), "{old}");
            text.replacen(old, new, 1)
        });
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap())?;
        fs::write(path, text)?;
    }
    let results = &Results::read(&fs::read_to_string(root.path().join(LOG))?);
    let links = &Links(root.path().join("links"));
    Ok(gate::findings(&Trace::read(root.path())?, &Run { results, links }))
}

fn with(changed: &str, old: &str, new: &str) -> Vec<String> {
    read(&[(changed, old, new)]).unwrap()
}

/// With more code, from line 6 on.
fn with_code(more: &str) -> Vec<String> {
    with(CODE, "fn carry", &format!("{more}fn carry"))
}

#[test]
fn a_whole_trace_passes() {
    assert_eq!(read(&[]).unwrap(), [""; 0]);
}

#[test]
fn a_requirement_without_code_fails() {
    let changes = [(CODE, CODE_MARKER, ""), (OUTSIDE, "show", "show add")];
    assert_eq!(read(&changes).unwrap(), ["R-1 has no code"]);
}

#[test]
fn a_requirement_or_a_failure_mode_without_a_test_fails() {
    assert_eq!(with(TEST, "F-1, ", ""), ["F-1 has no test"]);
    let changes = [(TEST, "#[test]\n", ""), (CORE_TEST, CODE_MARKER, "")];
    assert_eq!(read(&changes).unwrap()[0], "R-1 has no test for its method \"Test\"");
}

#[test]
fn each_method_that_a_requirement_states_needs_a_test_of_that_sort() {
    assert_eq!(with(DOCUMENT, ": Test", ": Test, Injection"), [""; 0]);
    for method in ["Model", "Analysis", "Review"] {
        let found = with(DOCUMENT, ": Test", &format!(": Test, {method}"));
        assert_eq!(found, [format!("R-1 has no test for its method \"{method}\"")]);
    }
    let found = read(&[(DOCUMENT, ": Test", ": Injection"), (TEST, "F-1, ", "")]).unwrap();
    assert_eq!(found[0], "R-1 has no test for its method \"Injection\"");
}

#[test]
fn only_the_strict_library_is_evidence_for_safety() {
    let expected = ["R-1", "F-1"].map(|id| {
        [
            format!("{id} has a test that does not use the strict library: sums::adds"),
            format!("{id} has no test of the strict library as it is shipped"),
        ]
    });
    assert_eq!(with(LINK, "\nStrict", ""), expected.concat());
}

#[test]
fn tests_of_the_source_alone_are_not_enough_for_a_safety_requirement() {
    let found = with(TEST, "R-1, ", "");
    assert_eq!(found[0], "R-1 has no test of the strict library as it is shipped");
}

#[test]
fn any_library_is_evidence_for_what_is_no_safety_requirement() {
    let lower = (DOCUMENT, "ASIL B", "QM");
    let changes = [
        lower,
        lower,
        lower,
        (
            DOCUMENT,
            "why\nRELATIONS:\n- TYPE: Parent\n  VALUE: T-1",
            "why\nRELATIONS:\n- TYPE: Parent\n  VALUE: G-1",
        ),
        (LINK, "\nStrict", ""),
    ];
    assert_eq!(read(&changes).unwrap(), [""; 0]);
}

#[test]
fn the_harness_notes_each_library_that_a_test_links_and_forgets_an_earlier_run() {
    let folder = tempfile::tempdir().unwrap();
    let links = Links(folder.path().into());
    let has_strict = |libraries: &[&str]| {
        let test = || libraries.iter().for_each(|it| links.note(it.to_string()).unwrap());
        let thread = std::thread::Builder::new().name("a::b".into());
        std::thread::scope(|scope| drop(thread.spawn_scoped(scope, test).unwrap()));
        links.has_strict(&TestName { program: "trace_gate".into(), path: "a::b".into() })
    };
    assert!(has_strict(&["Strict", "SelfStarting"]) && !has_strict(&["SelfStarting"]));
}

#[test]
fn a_test_that_verifies_no_mitigation_is_no_evidence_for_a_failure_mode() {
    let found = with(TEST, "R-1, ", "");
    assert_eq!(found[1], "F-1 has a test that shows no mitigation: sums::adds");
}

#[test]
fn a_failure_mode_that_is_left_to_the_integrator_has_an_assumption_and_no_test() {
    let (left, untested) = ((DOCUMENT, "Detected", "Integrator"), (TEST, "F-1, ", ""));
    assert_eq!(read(&[left, untested]).unwrap(), [""; 0]);
    let found = read(&[left]).unwrap();
    assert_eq!(found, ["F-1 is left to the integrator, so no test is evidence for it"]);
    let found = read(&[left, untested, (DOCUMENT, "- TYPE: Child\n  VALUE: A-1\n", "")]).unwrap();
    assert_eq!(found, ["F-1 is left to the integrator, and has no assumption"]);
    assert_eq!(with(DOCUMENT, "Detected", "Ignored"), ["F-1 has an unknown control"]);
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
    for id in ["R-2", "G-1", "T-1", "F-1"] {
        let expected = [format!("core/src/sum.rs:3: the marker {id} names no requirement")];
        assert_eq!(with(CODE, "R-1", &format!("R-1, {id}")), expected);
    }
}

#[test]
fn a_marker_that_is_malformed_on_no_function_or_for_a_whole_file_fails() {
    let on_struct = format!("{CODE_MARKER}struct Sum;\n");
    for marker in ["/// @relation(R-1)\n", &on_struct, "//! @relation(R-1, scope=file)\n"] {
        assert_eq!(with_code(marker), ["core/src/sum.rs:6: the marker is malformed or misplaced"]);
    }
}

#[test]
fn a_function_that_no_traced_one_calls_fails() {
    for before in ["", "pub ", "pub(crate) const ", "pub(in crate::a) unsafe "] {
        let found = with_code(&format!("{before}fn extra() {{\n    extra();\n}}\n"));
        assert_eq!(found, ["core/src/sum.rs:6: extra serves no requirement"]);
    }
    let found = with(CODE, "    carry();", "    // carry();");
    assert_eq!(found, ["core/src/sum.rs:6: carry serves no requirement"]);
    let found = with_code("fn extra() {}\npub use self::{\n    extra,\n};\n");
    assert_eq!(found, ["core/src/sum.rs:6: extra serves no requirement"]);
}

#[test]
fn helpers_of_helpers_of_constants_and_of_traits_pass() {
    assert_eq!(with(CODE, "fn carry() {}", "fn carry() {\n    on();\n}\nfn on() {}"), [""; 0]);
    assert_eq!(with_code("const A: u8 = size();\nconst fn size() {}\n"), [""; 0]);
    assert_eq!(with_code("impl Drop for Sum {\n    fn drop() {}\n}\n"), [""; 0]);
}

#[test]
fn a_function_that_is_exported_or_long_needs_a_marker_of_its_own() {
    let exported = ["core/src/sum.rs:7: carry is exported, and names no requirement"];
    assert_eq!(with_code("#[unsafe(no_mangle)]\n"), exported);
    assert_eq!(with_code("\npub extern \"C\" "), exported);
    let of_lines = |lines: usize| {
        with(CODE, "fn carry() {}", &format!("fn carry() {{\n{}}}", "    a;\n".repeat(lines - 2)))
    };
    assert_eq!(of_lines(20), [""; 0]);
    let long = ["core/src/sum.rs:6: carry is too long for a helper, and names no requirement"];
    assert_eq!(of_lines(21), long);
}

#[test]
fn the_list_of_what_is_outside_the_scope_must_be_exact() {
    assert_eq!(with(OUTSIDE, "show", ""), ["core/src/sum.rs:7: show serves no requirement"]);
    for name in ["gone", "add"] {
        let expected = format!("{OUTSIDE}: {CODE} has no function {name} without a marker");
        assert_eq!(with(OUTSIDE, "show", &format!("show {name}")), [expected]);
    }
}

#[test]
fn a_requirement_without_a_reason_a_level_or_a_place_in_the_concept_fails() {
    assert_eq!(with(DOCUMENT, "RATIONALE: why\n", ""), ["R-1 has no RATIONALE"]);
    assert_eq!(
        with(DOCUMENT, "ASIL B\nVERIFICATION", "QM\nVERIFICATION"),
        ["R-1 has not the level of its parents"]
    );
    assert_eq!(
        with(DOCUMENT, "ASIL B\nVERIFICATION", "B\nVERIFICATION")[0],
        "R-1 has an unknown level"
    );
    assert_eq!(
        with(DOCUMENT, "T-1\n\n[FAILURE", "G-1\n\n[FAILURE"),
        ["R-1 is not derived from the concept"]
    );
    assert_eq!(
        with(DOCUMENT, "T-1\n\n[REQ", "G-1\n\n[REQ"),
        ["A-1 is not derived from the concept"]
    );
    assert_eq!(
        with(DOCUMENT, "VALUE: G-1", "VALUE: G-2"),
        ["G-1 has no requirement", "T-1 refers to G-2, which does not exist", "T-1 has no goal"]
    );
}

#[test]
fn a_repeated_id_or_a_misspelt_tag_fails() {
    assert_eq!(with(DOCUMENT, "UID: F-1", "UID: R-1")[0], "R-1 is the id of more than one");
    assert!(read(&[(DOCUMENT, "[REQUIREMENT]", "[REQUIRMENT]")]).is_err());
}
