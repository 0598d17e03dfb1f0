//! When `rangekeeper run` sets the variable, and what it says when it does not.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use rangekeeper_tests::{Build, Launch, Library, Outcome, command_path, must, prebuilt::*};

/// It prints the variable, and calls a prebuilt library.
fn program(library: Library) -> Build {
    Build::new("prebuilt/variable.c").library(library).args([version_3("left").output()])
}

#[track_caller]
fn assert_unset(outcome: &Outcome, words: &[&str]) {
    assert!(outcome.status.success() && outcome.stdout.starts_with("unset\n"), "{outcome:#?}");
    assert!(words.iter().all(|word| outcome.stderr.contains(word)), "{outcome:#?}");
}

#[test]
fn run_reaches_prebuilt_code_also_by_the_path_and_through_a_script() {
    for library in [Library::None, Library::SelfStarting] {
        let file = program(library).output();
        let by_path = run().env("PATH", file.parent().unwrap()).arg("variable");
        let script = run().arg(xtask::root().join("tests/programs/prebuilt/start.sh")).arg(&file);
        for launch in [run().arg(&file), by_path, script] {
            let outcome = launch.succeed();
            assert!(outcome.stdout.starts_with(shared_runtime().to_str().unwrap()), "{outcome:#?}");
            assert_eq!(outcome.report().count(":left"), 1);
            outcome.report().run();
        }
    }
}

#[test]
fn run_leaves_a_variable_that_is_set_and_says_what_that_costs() {
    for library in [Library::None, Library::SelfStarting] {
        let outcome = run().env(VARIABLE, "other.so").arg(program(library).output()).run();
        assert!(outcome.stdout.starts_with("other.so\n"), "{outcome:#?}");
        assert!(outcome.stderr.contains("is set to \"other.so\""), "{outcome:#?}");
    }
    let outcome = injected(run()).arg(program(Library::None).output()).succeed();
    assert_eq!(outcome.report().count(":left"), 1);
}

#[test]
fn run_sets_no_variable_for_the_strict_library() {
    let file = program(Library::Strict).output();
    let by_path = run().env("PATH", file.parent().unwrap()).arg("variable");
    for launch in [run().arg(file), by_path] {
        assert_unset(&launch.run(), &["wrote no log", "strict library"]);
    }
}

#[test]
fn run_sets_no_variable_for_a_set_user_id_program() {
    let launch = run();
    let copy = launch.path("privileged");
    // By another process, so that no fork of ours holds it open for writing.
    let mut install = Command::new("install");
    must(xtask::run(install.arg("--mode=4700").arg(program(Library::None).output()).arg(&copy)));
    assert_unset(&launch.arg(copy).run(), &["set-user-id"]);
}

#[test]
fn run_gives_the_link_line_if_only_relinked_code_is_asked_for() {
    let outcome = run().arg("--relinked-only").arg(program(Library::None).output()).run();
    assert_unset(&outcome, &["not relinked", "/dist/lib -lrangekeeper"]);
}

/// A prefix that has only the command.
fn lone_command() -> (tempfile::TempDir, PathBuf) {
    let prefix = tempfile::tempdir_in(xtask::target_dir()).unwrap();
    fs::create_dir(prefix.path().join("bin")).unwrap();
    let command = prefix.path().join("bin/rangekeeper");
    fs::hard_link(command_path(), &command).unwrap();
    (prefix, command)
}

#[test]
fn run_never_names_a_runtime_that_cannot_be_loaded_and_says_what_is_missed() {
    let (prefix, command) = lone_command();
    let run = |library| Launch::new(&command).arg("run").arg(program(library).output()).run();
    let left = version_3("left").output();
    let lacks = format!("the log lacks {}", left.display());
    assert_unset(&run(Library::SelfStarting), &[&lacks, "no shared runtime"]);
    assert_unset(&run(Library::None), &["no shared runtime", "-lrangekeeper"]);

    const MACHINE_OFFSET: usize = 18;
    let mut runtime = fs::read(shared_runtime()).unwrap();
    runtime[MACHINE_OFFSET..][..2].copy_from_slice(&libc::EM_S390.to_le_bytes());
    fs::create_dir(prefix.path().join("lib")).unwrap();
    let name = shared_runtime().file_name().unwrap().to_owned();
    fs::write(prefix.path().join("lib").join(name), runtime).unwrap();
    assert_unset(&run(Library::SelfStarting), &[&lacks, "another processor"]);
}

#[test]
fn run_says_when_no_call_came() {
    let outcome = run().arg(Build::new("linking/empty.c").library(Library::None).output()).run();
    assert!(outcome.stderr.contains("No NVTX call reached"), "{outcome:#?}");
}
