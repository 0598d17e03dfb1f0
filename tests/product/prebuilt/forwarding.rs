//! A relinked program that does not record, under a profiler.

use rangekeeper_tests::{Build, Library, Route, prebuilt::*};

use super::host;

const LEFT: [&str; 3] = ["left constructor", "left", "shared:both"];

#[test]
fn relinking_takes_no_range_of_a_version_2_library_from_a_profiler() {
    let program = Build::new("check/caller.c").args([version_2("left", &forwarder()).output()]);
    for library in [Library::None, Library::SelfStarting, Library::Shared] {
        assert_eq!(profiled(program.clone().library(library).launch()), LEFT, "{library:?}");
    }
}

#[test]
fn calls_pass_another_idle_runtime_and_bring_back_their_results() {
    let (left, right) = (version_2("left", &forwarder()), version_3("right"));
    let right = right.library(Library::SelfStarting).route(Route::RealSymbols);
    let program = Build::new("prebuilt/levels.c").args([right.output(), left.output()]);
    let mut lines = profiled(program.launch());
    assert_eq!(lines.pop().unwrap(), "levels 7 7");
    lines.sort();
    let both = "shared:both";
    assert_eq!(lines, ["left", "left constructor", "right", "right constructor", both, both]);
}

#[test]
fn a_plugin_may_bring_nvidias_library_late_and_be_unloaded() {
    let plugin = version_2("left", &forwarder()).output();
    // The program's own first push comes when there is nothing to pass it to.
    let program = host(Library::SelfStarting).route(Route::RealSymbols).args(["-rdynamic"]);
    let lines = profiled(program.launch().arg("nest").args([&plugin, &plugin]));
    assert_eq!(lines, [&LEFT[..], &["main"], &LEFT].concat());
}

#[test]
fn any_library_with_the_functions_gets_the_calls() {
    let stub = shared_library("check/stub.c");
    let libraries = ["left", "right"].map(|name| version_2(name, &stub).output());
    let program = Build::new("prebuilt/levels.c").args(libraries).launch();
    assert_eq!(program.without_env("RANGEKEEPER_OUT").succeed().stdout, "levels 0 0\n");
}

#[test]
fn a_first_call_keeps_errno_and_dlerror() {
    let program = host(Library::SelfStarting).route(Route::RealSymbols);
    assert_eq!(profiled(program.launch().arg("errors_stay")), [""; 0]);
    let program =
        program.args(["-Wl,--no-as-needed"]).args([version_2("left", &forwarder()).output()]);
    assert_eq!(profiled(program.launch().arg("errors_stay")), [LEFT[0], "camera:5=lens"]);
}
