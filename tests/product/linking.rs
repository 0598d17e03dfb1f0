//! The part of the link matrix that the default compiler and linker can do.

use std::process::Command;

use rangekeeper_tests::linking::{check_executable, check_shared_libraries};
use rangekeeper_tests::{Build, Library, Route, must, target};

#[test]
fn an_unchanged_program_records_through_either_route() {
    for route in Route::BOTH {
        check_executable(|build| build.route(route));
    }
}

#[test]
fn garbage_collection_of_sections_keeps_the_hook() {
    let flags = ["-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections"];
    check_executable(|build| build.args(flags));
}

#[test]
fn an_executable_at_a_fixed_address_records() {
    check_executable(|build| build.args(["-fno-pie", "-no-pie"]));
}

#[test]
fn an_executable_and_two_shared_libraries_make_one_run() {
    for route in Route::BOTH {
        check_shared_libraries(|build| build.route(route));
    }
}

#[test]
fn another_rust_static_library_links_beside_ours() {
    let folder = tempfile::tempdir().unwrap();
    let other = folder.path().join("libother.a");
    let source = xtask::root().join("tests/programs/linking/other_library.rs");
    let mut rustc = Command::new("rustc");
    rustc.args(target().triple.iter().flat_map(|triple| ["--target", triple]));
    rustc.args(["--edition=2024", "--crate-type=staticlib", "-o"]).arg(&other).arg(source);
    must(xtask::run(&mut rustc));
    check_executable(|build| build.args(["-DWITH_RUST"]).args([&other]));
    check_executable(|build| build.args(["-DWITH_RUST", "-lrangekeeper"]).args([&other]));
}

#[test]
fn the_handles_of_another_plugins_runtime_are_counted_and_never_taken_for_its_own() {
    let plugin = |name| Build::new("linking/handles.c").args(["-shared", "-fPIC", name]).output();
    let host = Build::new("linking/plugin_host.c").library(Library::None).launch().recording();
    let host = host.arg("foreign_handles").arg(plugin("-DNAME=\"a\"")).arg(plugin("-DNAME=\"b\""));
    let report = host.succeed().report();
    report.assert_marks(&[("a:a", 1), ("(other):(unnamed)", 1)]);
    report.assert_ranges(&[(":a", 1)]);
    report.assert_counters(&[(":a", 1)]);
    report.assert_health(&[
        ("bad_arguments", 2),
        ("unmatched_ends", 1),
        ("values_skipped", 1),
        ("open_at_end", 1),
    ]);
}
