//! Programs with shared libraries, and plugins.

use std::path::{Path, PathBuf};

use rangekeeper_tests::{Build, Launch, Library, Route, check::*, prebuilt};

fn two_libraries(left: &Path, right: &Path) -> Build {
    Build::new("linking/two_libraries.c").args([left, right])
}

/// The program and each library get these verdicts, and record exactly where they say so.
#[track_caller]
fn assert_verdicts(program: &Build, libraries: [&Path; 2], verdicts: [&str; 3]) -> Checked {
    let checked = check(program.output(), &[]);
    let ranges = recorded_ranges(Launch::new(program.output()));
    let modules = [checked.first(), checked.module(libraries[0]), checked.module(libraries[1])];
    for ((module, range), verdict) in modules.iter().zip(["main", "left", "right"]).zip(verdicts) {
        assert_eq!(module.verdict, verdict, "{checked:#?}");
        assert_eq!(ranges.contains(&range.into()), verdict == RECORDED, "{range} in {ranges:?}");
    }
    assert_eq!(checked.passed, !verdicts.contains(&NOT_RECORDED));
    checked
}

#[test]
fn relinked_libraries_and_their_program_reach_one_runtime() {
    for route in Route::BOTH {
        let [left, right] =
            ["left", "right"].map(|it| library(it).route(route).args(["-s"]).output());
        let program = two_libraries(&left, &right).route(route);
        let checked = assert_verdicts(&program, [&left, &right], [RECORDED; 3]);
        assert_eq!(checked.module(&right).library_in, checked.first().library_in);
        assert_eq!(program.launch().succeed().report().runs.len(), 1);
        assert_eq!(checked.module("libc.so.6").verdict, NO_ANNOTATIONS);
    }
}

#[test]
fn a_library_that_was_not_relinked_fails_unless_it_is_allowed() {
    let left = library("left").output();
    let right = library("right").library(Library::None).args(["-s"]).output();
    let program = two_libraries(&left, &right);
    let checked = assert_verdicts(&program, [&left, &right], [RECORDED, RECORDED, NOT_RECORDED]);
    checked.module(&right).assert(NOT_RECORDED, "Each shared library needs its own hook");

    let by_name = check(program.output(), &["--allow", "libr?r*"]);
    assert!(by_name.passed && by_name.module(&right).allowed && !by_name.module(&left).allowed);
    assert!(!check(program.output(), &["--allow", left.to_str().unwrap()]).passed);
}

#[test]
fn relinking_the_libraries_does_not_relink_the_program() {
    let [left, right] = ["left", "right"].map(|name| library(name).output());
    let program = two_libraries(&left, &right).library(Library::None);
    assert_verdicts(&program, [&left, &right], [NOT_RECORDED, RECORDED, RECORDED]);
}

#[test]
fn calls_of_real_symbols_go_to_whichever_file_defines_them_first() {
    let unlinked = |name| library(name).route(Route::RealSymbols).library(Library::None).output();
    let (left, right) = (unlinked("left"), unlinked("right"));
    let checked = assert_verdicts(&two_libraries(&left, &right), [&left, &right], [RECORDED; 3]);
    assert_eq!(checked.module(&left).annotations, "calls");
    check(&left, &[]).first().assert(CANNOT_TELL, "Check that program");

    let stub = prebuilt::shared_library("check/stub.c");
    let left = library("left").route(Route::RealSymbols).output();
    let program = |files: [&PathBuf; 3]| {
        let build = Build::new("linking/two_libraries.c").route(Route::RealSymbols);
        build.library(Library::None).args(["-Wl,--no-as-needed"]).args(files)
    };
    assert_verdicts(&program([&left, &right, &stub]), [&left, &right], [RECORDED; 3]);
    let checked =
        assert_verdicts(&program([&stub, &left, &right]), [&left, &right], [NOT_RECORDED; 3]);
    checked.module(&left).assert(NOT_RECORDED, &format!("in place of {}", stub.display()));
}

#[test]
fn a_library_that_hides_our_symbols_makes_a_run_of_its_own() {
    let script = xtask::root().join("tests/programs/check/hidden.map");
    let hidden = [format!("-Wl,--version-script={}", script.display()), "-s".into()];
    let (left, right) = (library("left").args(&hidden).output(), library("right").output());
    let program = two_libraries(&left, &right);
    let checked = assert_verdicts(&program, [&left, &right], [RECORDED; 3]);
    assert!(checked.module(&left).reason.as_ref().unwrap().contains("a run of its own"));
    assert_eq!(program.launch().run().report().runs.len(), 2);

    // Nobody initialises this one.
    let left = library("left").args(&hidden).library(Library::Strict).output();
    let program = two_libraries(&left, &right);
    check(program.output(), &[]).module(&left).assert(CANNOT_TELL, "and nvtx* global");
    assert!(!recorded_ranges(program.launch()).contains(&"left".into()));
}

#[test]
fn of_two_libraries_in_one_process_the_first_serves_all() {
    let strict = |name| library(name).route(Route::RealSymbols).library(Library::Strict).output();
    let (left, right) = (library("left").output(), strict("right"));
    let program = two_libraries(&left, &right);
    let checked = assert_verdicts(&program, [&left, &right], [RECORDED; 3]);
    assert_eq!(checked.module(&right).library.as_deref(), Some("self_starting"));
    check(program.output(), &["--strict"]).module(&right).assert(NOT_STRICT, "take the place");

    // The linker finds a runtime in the first library, and takes none from -lrangekeeper.
    let program = two_libraries(&right, &left);
    check(program.output(), &[]).first().assert(CANNOT_TELL, "the same one of the two libraries");
    assert_eq!(recorded_ranges(program.launch()), [""; 0]);
}

#[test]
fn the_shared_runtime_makes_no_second_run_and_is_the_advice_where_it_is_the_only_one() {
    let shared = library("left").library(Library::Shared).output();
    let program = two_libraries(&shared, &library("right").output());
    let runtime = "librangekeeper_shared_runtime.so.1";
    assert_eq!(check(program.output(), &[]).module(runtime).reason, None);
    assert_eq!(program.launch().run().report().runs.len(), 1);

    let unlinked = library("right").library(Library::None).output();
    let program = two_libraries(&shared, &unlinked).library(Library::None);
    let checked = check(program.output(), &[]);
    checked.module(&unlinked).assert(NOT_RECORDED, "with -lrangekeeper_shared");
    check(&unlinked, &[]).first().assert(NOT_RECORDED, "take -lrangekeeper_shared");
}
