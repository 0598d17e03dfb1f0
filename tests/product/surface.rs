//! Every function of NVIDIA's headers, and our own header.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use rangekeeper_tests::{Build, Library, Route, dist, headers, must, on_both_routes, target};

/// The functions that a header declares as `... NVTX_API nvtxName(`.
fn declared_in(header: &str) -> impl Iterator<Item = String> {
    let names = header.split("NVTX_API").skip(1).filter_map(|rest| rest.split_once('('));
    let is_name = |name: &&str| name.starts_with("nvtx") && name.chars().all(char::is_alphanumeric);
    names.map(|(name, _)| name.trim()).filter(is_name).map(str::to_owned)
}

/// Writes the list that `every_function.cpp` includes, and returns its folder.
fn list_functions() -> PathBuf {
    let (mut list, mut functions) = (String::new(), BTreeSet::new());
    for entry in fs::read_dir(headers().join("nvtx3")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "h") {
            let declared: Vec<_> = declared_in(&fs::read_to_string(&path).unwrap()).collect();
            if !declared.is_empty() {
                writeln!(list, "#include <nvtx3/{}>", path.file_name().unwrap().display()).unwrap();
            }
            functions.extend(declared);
        }
    }
    // 64 callbacks in NVTX's six modules, and 41 in its extensions.
    assert_eq!(functions.len(), 64 + 41, "{functions:#?}");
    list.push_str("#define FUNCTIONS");
    functions.iter().for_each(|name| write!(list, " CALL({name})").unwrap());

    let folder = must(xtask::work_dir("test-programs/declared"));
    fs::write(folder.join("declared.inc"), list + "\n").unwrap();
    folder
}

/// @relation(FLOW-2, FM-2, scope=function)
#[test]
fn every_declared_function_links_and_survives_null_arguments() {
    let folders = [list_functions(), xtask::root().join("tests/programs/stubs")];
    let includes = folders.map(|folder| format!("-I{}", folder.display()));
    for route in Route::BOTH {
        let build = Build::new("every_function.cpp").route(route).args(&includes);
        assert_eq!(build.launch().succeed().report().count(":afterwards"), 1);
        build.launch().without_env("RANGEKEEPER_OUT").succeed();
        build.library(Library::Strict).launch().succeed();
    }
}

#[test]
fn calls_with_nothing_to_measure_give_valid_handles_and_no_rows() {
    on_both_routes("unmeasured.c", "handles", |report| {
        report.assert_ranges(&[(":work", 1)]);
        report.assert_marks(&[]);
        report.assert_clean();
    });
}

/// @relation(DATA-21, scope=function)
#[test]
fn an_event_with_its_own_timestamp_is_counted_as_not_served() {
    on_both_routes("unmeasured.c", "deferred_event", |report| {
        report.assert_ranges(&[(":work", 1)]);
        report.assert_health(&[("deferred_events", 1)]);
    });
}

#[test]
fn our_headers_compile_alone_as_pedantic_c99_and_cpp() {
    let dialects = [(target().cc(), "c", "-std=c99"), (target().cxx(), "c++", "-std=c++11")];
    for (mut compiler, language, standard) in dialects {
        compiler.args(xtask::WARNINGS);
        compiler.args([standard, "-pedantic", "-fsyntax-only", "-x", language]);
        let headers = ["rangekeeper.h", "rangekeeper_cuda.h"];
        must(xtask::run(compiler.args(headers.map(|name| dist().join("include").join(name)))));
    }
}

#[test]
fn our_functions_have_c_linkage_in_cpp() {
    let report = Build::new("labelled.cpp").launch().succeed().report();
    assert_eq!(report.run().labels["language"], "C++");
}
