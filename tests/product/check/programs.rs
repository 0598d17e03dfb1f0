//! Programs that are one file.

use std::fs;

use rangekeeper_tests::{Build, Launch, Library, Route, check::*, dist};

use super::tool;

const COLLECTED: [&str; 3] = ["-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections"];

fn counts() -> Build {
    Build::new("linking/counts.c")
}

fn strict() -> Build {
    Build::new("check/strict.c").library(Library::Strict)
}

fn ranges_of_strict(build: &Build) -> Vec<String> {
    recorded_ranges(Launch::new(build.output()).arg("record"))
}

#[test]
fn a_right_link_line_passes_on_either_route() {
    for route in Route::BOTH {
        for flags in [&[][..], &COLLECTED, &["-fno-pie", "-no-pie"], &["-rdynamic"]] {
            assert_program(&counts().route(route).args(flags), RECORDED, "");
        }
    }
}

#[test]
fn a_program_without_the_library_is_given_the_flag() {
    for flags in [&[][..], &COLLECTED] {
        let build = counts().library(Library::None).args(flags);
        assert_program(&build, NOT_RECORDED, "Relink it with -lrangekeeper after");
    }
}

#[test]
fn the_cpp_wrapper_is_seen() {
    assert_program(&Build::new("wrapper.cpp"), RECORDED, "");
    let unlinked = Build::new("wrapper.cpp").library(Library::None);
    assert_program(&unlinked, NOT_RECORDED, "-lrangekeeper");
}

#[test]
fn a_program_without_annotations_passes() {
    assert_program(&Build::new("linking/empty.c").library(Library::None), NO_ANNOTATIONS, "");
    // It holds every string that it looks for.
    check(rangekeeper_tests::command_path(), &[]).first().assert(NO_ANNOTATIONS, "");
}

#[test]
fn the_bare_runtime_serves_real_symbols_but_brings_no_hook() {
    let bare = |build| with_bare_runtime(build, "rangekeeper");
    assert_program(&bare(counts()), NOT_RECORDED, "name no *_runtime.a");
    assert_program(&bare(counts().route(Route::RealSymbols)), RECORDED, "");

    let build = with_bare_runtime(strict(), "rangekeeper_strict").args(["-s"]);
    let checked = check(build.output(), &[]);
    checked.first().assert(NOT_RECORDED, "-lrangekeeper_strict after its objects");
    assert!(checked.first().reason.as_ref().unwrap().contains("runtime, but not the hook"));
    assert_eq!(ranges_of_strict(&build), [""; 0]);
}

#[test]
fn strict_passes_only_without_the_loader() {
    for flags in [&["-s"][..], &COLLECTED] {
        let (with, without) =
            (strict().args(flags), strict().args(flags).route(Route::RealSymbols));
        check(with.output(), &[]).first().assert(RECORDED, "");
        check(with.output(), &["--strict"]).first().assert(NOT_STRICT, "-DNVTX_NO_IMPL");
        assert!(check(without.output(), &["--strict"]).passed);

        // The loader shows in that the environment can switch recording off.
        for (build, ranges) in [(with, &[][..]), (without, &["main"])] {
            assert_eq!(ranges_of_strict(&build), ["main"]);
            let launch = build.launch().arg("record").env("NVTX_INJECTION64_PATH", "./missing.so");
            assert_eq!(recorded_ranges(launch), ranges);
        }
    }
}

#[test]
fn strict_refuses_the_other_library_and_none() {
    let other = counts().route(Route::RealSymbols).output();
    check(other, &["--strict"]).first().assert(NOT_STRICT, "-lrangekeeper_strict alone");
    let none = Build::new("linking/empty.c").library(Library::None).output();
    check(none, &["--strict"]).first().assert(NOT_STRICT, "Link it with -lrangekeeper_strict");
}

#[test]
fn of_both_libraries_the_first_is_the_one_that_is_linked() {
    let starter_first = counts().args(["-lrangekeeper"]).library(Library::Strict);
    assert_program(&starter_first, RECORDED, "");
    check(starter_first.output(), &["--strict"]).first().assert(NOT_STRICT, "-lrangekeeper_strict");

    let strict_first = counts().args(["-lrangekeeper_strict"]).output();
    let checked = check(&strict_first, &[]);
    assert_eq!(checked.first().library.as_deref(), Some("strict"));
    assert!(checked.first().reason.as_ref().unwrap().contains("nothing until rangekeeper_init"));
    assert_eq!(recorded_ranges(Launch::new(strict_first)), [""; 0]);
}

#[test]
fn a_release_without_notes_is_never_taken_for_no_library() {
    let folder = tempfile::tempdir().unwrap();
    for entry in fs::read_dir(dist().join("lib")).unwrap().map(Result::unwrap) {
        if entry.path().is_dir() {
            continue;
        }
        let name = entry.file_name().into_string().unwrap();
        fs::copy(entry.path(), folder.path().join(&name)).unwrap();
        if name.ends_with("_runtime.a") {
            tool("objcopy", &folder, &["--remove-section=.note.rangekeeper", &name]);
        }
    }
    let older = |build: Build| build.args(["-s", "-L"]).args([folder.path()]).args(COLLECTED);
    for route in Route::BOTH {
        for build in [older(counts().route(route)), older(strict().route(route))] {
            check(build.output(), &[]).first().assert(CANNOT_TELL, "with this release");
            assert_ne!(ranges_of_strict(&build), [""; 0]);
        }
    }
}

#[test]
fn stubs_of_its_own_cannot_be_told_and_without_symbols_it_says_what_it_does_not_see() {
    let build = Build::new("check/stubs.c").route(Route::RealSymbols);
    check(build.output(), &[]).first().assert(CANNOT_TELL, "Link it without");
    assert_eq!(recorded_ranges(build.launch()), [""; 0]);
    let stripped = check(build.args(["-s"]).output(), &[]);
    assert!(stripped.first().reason.as_ref().unwrap().contains("does not show"));
}
