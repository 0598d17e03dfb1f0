//! The shared runtime in `NVTX_INJECTION64_PATH`.

use std::path::PathBuf;

use rangekeeper_tests::check::library;
use rangekeeper_tests::{Build, Library, Report, Route, linking, must, prebuilt::*, target};

use super::host;

fn two_libraries(left: Build, right: Build) -> Build {
    Build::new("linking/two_libraries.c").args([left.output(), right.output()])
}

#[track_caller]
fn assert_one_nested_run(program: &Build) {
    linking::assert_one_nested_run(&injected(program.launch()).succeed().report());
}

fn relinked(name: &str, with: Library) -> Build {
    version_3(name).library(with)
}

#[test]
fn prebuilt_libraries_and_their_program_make_one_run_whether_that_is_relinked_or_not() {
    let program = two_libraries(version_3("left"), version_2("right", &forwarder()));
    for library in [Library::None, Library::SelfStarting, Library::Shared] {
        assert_one_nested_run(&program.clone().library(library));
    }
    assert_one_nested_run(&program.clone().route(Route::RealSymbols));
    assert_one_nested_run(&program.args(["-s", "-no-pie", "-Wl,--gc-sections"]));
}

#[test]
fn one_relinked_library_serves_the_prebuilt_code_before_and_after_it() {
    for with in [Library::SelfStarting, Library::Shared] {
        let left = two_libraries(relinked("left", with), version_3("right"));
        let right = two_libraries(version_3("left"), relinked("right", with));
        for program in [left, right] {
            assert_one_nested_run(&program.library(Library::None));
        }
    }
}

#[test]
fn a_prebuilt_plugin_nests_in_a_program_that_exports_nothing() {
    let plugins = [version_3("left").output(), version_2("right", &forwarder()).output()];
    let program = host(Library::SelfStarting).launch().arg("nest").args(plugins);
    let report = injected(program).succeed().report();
    for range in [":left", ":right", ":left constructor", ":right constructor"] {
        assert_eq!(report.range(range).worst().parent.as_deref(), Some("main"), "{range}");
    }
    report.assert_one_clean_run();
}

#[test]
fn a_programs_budgets_and_handlers_hold_for_a_prebuilt_plugin() {
    let program = host(Library::SelfStarting).args(["-DWITH_BUDGET"]).launch().arg("budget");
    let report = injected(program.arg(version_3("left").output())).succeed().report();
    assert_eq!(report.range(":left").misses, Some(1));
    report.run();
}

#[test]
fn extensions_are_handed_over_too() {
    let plugins = ["-DNAME=\"a\"", "-DNAME=\"b\""].map(|name| {
        let build = Build::new("linking/handles.c").library(Library::None);
        build.args(["-shared", "-fPIC", name]).output()
    });
    for library in [Library::None, Library::SelfStarting] {
        let program = host(library).launch().arg("pass_handles").args(&plugins);
        let report = injected(program).succeed().report();
        report.assert_marks(&[("a:a", 1)]);
        report.assert_counters(&[(":a", 1)]);
        report.assert_one_clean_run();
    }
}

#[test]
fn a_relinked_plugin_and_a_prebuilt_one_make_one_run_in_either_order() {
    for (with, route) in [
        (Library::SelfStarting, Route::StaticHook),
        (Library::SelfStarting, Route::RealSymbols),
        (Library::Shared, Route::StaticHook),
    ] {
        let [left, right] =
            [version_3("left"), relinked("right", with).route(route)].map(|it| it.output());
        for plugins in [[&left, &right], [&right, &left]] {
            let program = host(Library::None).launch().arg("only_load").args(plugins);
            let report = injected(program).succeed().report();
            assert_eq!([":left", ":right"].map(|range| report.count(range)), [2, 2]);
            report.assert_one_clean_run();
        }
    }
}

#[test]
fn a_second_copy_of_the_shared_runtime_hands_over_to_the_first() {
    let plugins = [relinked("right", Library::Shared).output(), version_3("left").output()];
    let program = host(Library::None).launch().recording().arg("only_load").args(plugins);
    let copy = program.path("copy.so");
    std::fs::copy(shared_runtime(), &copy).unwrap();
    let report = program.env(VARIABLE, copy).succeed().report();
    assert_eq!([":left", ":right"].map(|range| report.count(range)), [2, 2]);
    report.run();
}

#[test]
fn without_a_sink_nothing_is_written_and_the_calls_find_no_tool() {
    let plugins = ["left", "right"].map(|name| version_3(name).output());
    let container = Build::new("linking/container.c").library(Library::None).launch();
    let outcome = container.arg("reload").args(plugins).env(VARIABLE, shared_runtime()).succeed();
    assert_eq!(outcome.files(), [""; 0]);
}

#[test]
fn a_strict_program_keeps_its_ranges_under_an_inherited_variable() {
    let program = host(Library::Strict).args(["-DSTRICT"]).launch().arg("nest");
    let program = injected(program.arg(version_3("left").output()));
    let outcome = program.env("RANGEKEEPER_OUT", "other.rkf").succeed();
    assert_eq!(outcome.files(), ["log.rkf"]);
    assert_eq!([":main", ":left"].map(|range| outcome.report().count(range)), [1, 1]);
}

#[test]
fn a_strict_plugin_keeps_its_ranges_and_gets_no_others_since_it_may_be_unloaded() {
    let strict = Build::new("prebuilt/strict_plugin.c").library(Library::Strict);
    let prebuilt = library("left").library(Library::None).output();
    let plugins = [strict.args(["-shared", "-fPIC"]).output(), prebuilt];
    let outcome = injected(host(Library::None).launch().arg("load_both").args(plugins)).succeed();
    Report::read(&[&outcome.path("strict.rkf")]).assert_ranges(&[(":strict", 1)]);
    outcome.report().assert_ranges(&[(":left", 1), ("shared:both", 1)]);
}

/// Another file with them would be taken for a profiler.
#[test]
fn only_the_shared_runtime_has_the_symbols_that_the_variable_asks_for() {
    let has_them = |file: PathBuf| {
        let symbols = must(xtask::run(target().tool("nm").arg(file)));
        ["2", "Extension"].map(|end| symbols.contains(&format!(" InitializeInjectionNvtx{end}\n")))
    };
    assert_eq!(has_them(shared_runtime()), [true; 2]);
    for with in [Library::SelfStarting, Library::Strict] {
        assert_eq!(has_them(library("left").library(with).output()), [false; 2]);
    }
}
