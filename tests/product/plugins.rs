//! `-lrangekeeper_shared`, in plugins of a host that was not relinked.

use std::path::PathBuf;

use rangekeeper_tests::check::{CANNOT_TELL, RECORDED, check, library};
use rangekeeper_tests::{Build, Launch, Library, Route};

const RUNTIME: &str = "librangekeeper_shared_runtime.so.1";

fn plugin(name: &str, route: Route) -> PathBuf {
    let build = library(name).library(Library::Shared).route(route);
    build.args(["-DWITH_CONSTRUCTOR", "-s"]).output()
}

fn container(scenario: &str, library: Library) -> Launch {
    Build::new("linking/container.c").library(library).args(["-rdynamic"]).launch().arg(scenario)
}

#[test]
fn two_local_plugins_that_are_unloaded_and_loaded_again_give_one_run_with_exact_counts() {
    let [hook, real] = Route::BOTH;
    for (host, left, right) in [
        (Library::None, hook, hook),
        (Library::None, real, real),
        (Library::None, hook, real),
        (Library::SelfStarting, hook, real),
    ] {
        println!("{host:?} with {left:?} and {right:?}");
        let plugins = [plugin("left", left), plugin("right", right)];
        let report = container("reload", host).args(plugins).recording().succeed().report();
        report.assert_ranges(&[
            (":left", 600),
            (":right", 600),
            ("shared:both", 1200),
            (":left constructor", 3),
            (":right constructor", 3),
        ]);
        report.assert_one_clean_run();
    }
}

#[test]
fn without_a_sink_the_shared_runtime_stays_loaded_and_writes_nothing() {
    let plugins = ["left", "right"].map(|name| plugin(name, Route::StaticHook));
    assert_eq!(container("reload", Library::None).args(plugins).succeed().files(), [""; 0]);
}

#[test]
fn handles_outlive_their_plugin_and_are_valid_in_another() {
    let plugins = ["-DNAME=\"a\"", "-DNAME=\"b\""].map(|name| {
        let build = Build::new("linking/handles.c").library(Library::Shared);
        build.args(["-shared", "-fPIC", name]).output()
    });
    let report =
        container("pass_handles", Library::None).args(plugins).recording().succeed().report();
    report.assert_marks(&[("a:a", 1)]);
    report.assert_ranges(&[(":a", 1)]);
    report.assert_counters(&[(":a", 1)]);
    report.assert_clean();
}

#[test]
fn check_follows_a_plugin_to_the_shared_runtime_and_says_when_it_is_not_found() {
    for route in Route::BOTH {
        let checked = check(plugin("left", route), &[]);
        assert!(checked.passed, "{checked:#?}");
        checked.first().assert(RECORDED, "");
        assert_eq!(checked.first().library_in.as_deref(), Some(RUNTIME));
        assert!(!check(plugin("left", route), &["--strict"]).passed);
    }
    let without_run_path = library("left").library(Library::None).args(["-lrangekeeper_shared"]);
    check(without_run_path.output(), &[]).first().assert(CANNOT_TELL, RUNTIME);
}

/// @relation(FLOW-8, scope=function)
#[test]
fn a_thread_may_exit_after_a_plugin_with_the_strict_library_has_been_unmapped() {
    let plugin = library("left").library(Library::Strict).route(Route::RealSymbols).output();
    let outcome = container("unload_under_a_thread", Library::None).arg(plugin).succeed();
    assert_eq!(outcome.files(), [""; 0]);
}
