//! The package calls no criterion met that is not, and its documents agree with the checkout.

use std::collections::BTreeMap;
use std::fs;

use serde_json::{Value, json};
use xtask::bounds::{Bound, Entry};
use xtask::cert::measure::coverage::{self, Counts, Exception};
use xtask::cert::measure::{mutation, supply, tests};
use xtask::cert::site::markdown;
use xtask::cert::trace::{Trace, sources_below};

#[test]
fn a_mutation_run_counts_only_if_it_is_fresh_whole_explained_and_catches_96_percent() {
    let judge = |changes: Value| {
        let mut run = json!({
            "source_hash": "a", "listed": 30, "tested": 30, "caught": 23, "timeout": 1,
            "unviable": 5, "survivors": [{"mutant": "m", "reason": "equivalent"}],
        });
        run.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        mutation::judge(run, "a").unwrap()
    };
    assert!(judge(json!({})).is_met);
    for (changes, said) in [
        (json!({"source_hash": "b"}), "STALE"),
        (json!({"listed": 31}), "PARTIAL"),
        (json!({"survivors": []}), "PARTIAL"),
        (json!({"caught": 22, "unviable": 6}), "95.8%"),
        (json!({"survivors": [{"mutant": "m", "reason": null}]}), "1 of 1 survivors unexplained"),
    ] {
        let evidence = judge(changes);
        assert!(!evidence.is_met && evidence.finding.contains(said), "{evidence:?}");
    }
}

#[test]
fn coverage_is_met_only_if_each_gap_has_a_reason_and_each_reason_a_gap() {
    const FILE: &str = "core/src/a.rs";
    let root = tempfile::tempdir().unwrap();
    fs::create_dir_all(root.path().join("core/src")).unwrap();
    fs::write(root.path().join(FILE), "fn f() {\n  if rare {\n  act() }\n}\nfn g() {}\n").unwrap();
    let trace = Trace::read(root.path()).unwrap();
    let is_met = |[line_ran, branch_ran]: [bool; 2], reasons: &[(&str, &str)], failed_tests| {
        let lines =
            BTreeMap::from_iter((1..=25).map(|it| ((FILE.into(), it), it != 3 || line_ran)));
        let branches = [((FILE.into(), 2, 4, true), branch_ran)].into();
        let exceptions = Vec::from_iter(reasons.iter().map(|&(function, code)| Exception {
            file: FILE.into(),
            function: function.into(),
            code: code.into(),
            reason: "why".into(),
            is_race: code.starts_with("ra"),
        }));
        let counts = Counts { lines, branches, failed_tests };
        coverage::judge(&trace, &counts, &exceptions).unwrap().is_met
    };
    assert!(is_met([true, true], &[], 0) && is_met([false, false], &[("f", "")], 0));
    assert!(!is_met([false, true], &[], 0) && !is_met([true, false], &[], 0));
    assert!(!is_met([false, false], &[("f", "act")], 0) && !is_met([false, true], &[("g", "")], 0));
    assert!(!is_met([true, true], &[("f", "")], 0) && !is_met([true, true], &[], 1));
    // A race keeps its reason in a run that it has come in, for as long as its line is there.
    assert!(is_met([true, true], &[("f", "rare")], 0) && !is_met([true, true], &[("f", "raw")], 0));
    assert!(!coverage::judge(&trace, &Counts::default(), &[]).unwrap().is_met);
}

#[test]
fn only_what_the_compiler_evaluates_a_constant_decides_or_is_outside_the_scope_needs_no_reason() {
    const FILE: &str = "core/src/a.rs";
    let is_met = |head: &str, condition: &str, unrun: &[usize], lines: usize| {
        let root = tempfile::tempdir().unwrap();
        ["core/src", "cert"]
            .iter()
            .for_each(|it| fs::create_dir_all(root.path().join(it)).unwrap());
        let code = format!("{head}() {{\n  if {condition} {{ act() }}\n}}\n");
        fs::write(root.path().join(FILE), code).unwrap();
        fs::write(root.path().join("cert/outside.toml"), format!("Host.'{FILE}' = 'show'"))
            .unwrap();
        let lines =
            BTreeMap::from_iter((1..=lines).map(|it| ((FILE.into(), it), !unrun.contains(&it))));
        let counts = Counts {
            lines,
            branches: [((FILE.into(), 2, 6, true), false)].into(),
            failed_tests: 0,
        };
        coverage::judge(&Trace::read(root.path()).unwrap(), &counts, &[]).unwrap().is_met
    };
    assert!(is_met("const fn f", "rare", &[1, 2], 50) && is_met("fn show", "rare", &[1, 2], 50));
    assert!(!is_met("const fn f", "rare", &[1, 2], 49), "too few lines have run");
    assert!(!is_met("const fn f", "rare", &[], 50) && !is_met("fn f", "rare", &[1, 2], 50));
    for (condition, is_constant) in [
        ("!HAS_A && b", true),
        ("LANES == 1", true),
        ("c_char::MIN == 0", true),
        ("Kind::is_a()", false),
        ("a && HAS_B", false),
        ("LANES == a", false),
    ] {
        assert_eq!(is_met("fn f", condition, &[], 50), is_constant, "{condition}");
    }
    assert!(!is_met("fn f", "HAS_A", &[2], 50));
}

#[test]
fn the_cost_is_met_only_with_bounds_and_without_a_failed_test() {
    let log = "Running bounds/main.rs (target/debug/deps/bounds-1)\ntest a ... ok\n";
    let bound = Bound { instructions: 2, cycles: None, stack_bytes: 3, outside: [].into() };
    let vast = Bound { instructions: 1 << 70, ..bound.clone() };
    let entry = Entry { known_name: None, without_patterns: vast, any_input: bound };
    let entries = [("nvtxMarkA".into(), entry)].into();
    let evidence = tests::cost(log, &entries);
    assert!(evidence.is_met);
    assert_eq!(evidence.figures["calls"]["nvtxMarkA"]["any_input"]["instructions"], 2);
    let vast = &evidence.figures["calls"]["nvtxMarkA"]["without_patterns"]["instructions"];
    assert!((vast.as_f64().unwrap().log2() - 70.0).abs() < 1e-9);
    assert!(!tests::cost(log, &BTreeMap::new()).is_met);
    for (old, new) in [("ok", "FAILED"), ("test a ... ok", "")] {
        assert!(!tests::cost(&log.replace(old, new), &entries).is_met, "{old}");
    }
}

#[test]
fn a_licence_is_permitted_if_one_choice_needs_only_permitted_ones() {
    for (licence, is_permitted) in [
        ("Unlicense OR MIT", true),
        ("(MIT OR Apache-2.0) AND Unicode-3.0", true),
        ("(MIT OR Apache-2.0) AND GPL-3.0-only", false),
        ("(GPL-2.0-only OR GPL-3.0-only) AND MIT", false),
        ("", false),
    ] {
        assert_eq!(supply::is_permitted(licence), is_permitted, "{licence}");
    }
}

#[test]
fn the_dependencies_on_the_target_are_those_with_a_reason_and_have_permitted_licences() {
    let crates = supply::on_target().unwrap();
    assert!(crates.iter().all(|it| supply::is_permitted(&it.licence)));
    let names = Vec::from_iter(crates.into_iter().map(|it| it.name));
    assert_eq!(names, Vec::from_iter(supply::reasons().unwrap().into_keys()));
}

#[test]
fn the_safety_documents_link_to_files_headings_and_ids_that_exist() {
    let (root, mut broken) = (xtask::root(), Vec::new());
    let trace = Trace::read(&root).unwrap();
    let prefix = |id: &str| Some(id.split_once('-')?.0.to_owned());
    let html = |file| {
        markdown::to_html(&fs::read_to_string(file).unwrap(), |link| Some(link.into()), |_| None)
    };
    let files = sources_below(&root.join("cert")).unwrap();
    for file in files.iter().filter(|file| file.extension().is_some_and(|it| it == "md")) {
        let page = file.strip_prefix(&root).unwrap().to_str().unwrap();
        let check_link = |link: &str| {
            let (path, anchor) = markdown::resolve(page, link).unwrap_or((page.into(), link));
            let has = |id| html(root.join(&path)).contains(&format!("id=\"{id}\""));
            if !root.join(&path).is_file() || !anchor.strip_prefix('#').is_none_or(has) {
                broken.push(format!("{page}: {link}"));
            }
            Some(String::new())
        };
        markdown::to_html(&fs::read_to_string(file).unwrap(), check_link, |word| {
            let is_id = trace.nodes.iter().any(|node| prefix(node.id()) == prefix(word));
            assert!(!is_id || trace.node(word).is_some(), "{page}: {word}");
            None
        });
    }
    assert_eq!(broken, [""; 0]);
}
