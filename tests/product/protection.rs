//! A host that is built with control-flow protection keeps it.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};

use rangekeeper_tests::{Build, Library, Route, dist, gpu, must, target};
use xtask::protection::{self, Gaps};

fn tool(name: &str, flags: &str, file: &Path) -> String {
    must(xtask::run(target().tool(name).args(flags.split(' ')).arg(file)))
}

/// What `readelf` says of each object in a file.
fn markings(file: &Path) -> Vec<String> {
    let notes = tool("readelf", "--notes", file);
    let of_object = |notes: &str| {
        let features = notes.lines().find_map(|line| line.split_once(" feature: "));
        features.map_or("", |it| it.1).replace("<unknown: 4>", "GCS")
    };
    notes.split("File: ").filter(|it| !it.trim().is_empty()).map(of_object).collect()
}

/// Debian's start files are not marked, so the shared runtime's own stand in for them. Nor are libgcc's
/// atomics, which NVIDIA's header would call.
fn protected_plugin(source: &str, library: Library) -> Build {
    let flags = ["-shared", "-fPIC", "-nostartfiles", "-Wl,-z,now", "-DNAME=plugin"];
    let start = xtask::root().join("ffi/link/shared_start.c");
    let build = Build::new(source).library(library).args([start]);
    let build = build.args(target().is_aarch64().then_some("-mno-outline-atomics"));
    build.args(flags).args([protection::c_flag(target())])
}

fn annotated_plugins() -> impl Iterator<Item = (Library, PathBuf)> {
    let builds = [Library::SelfStarting, Library::Shared, Library::Strict].map(|library| {
        Route::BOTH
            .map(|route| (library, protected_plugin("linking/library.c", library).route(route)))
    });
    builds.into_iter().flatten().map(|(library, build)| (library, build.output()))
}

fn linked_files() -> Vec<PathBuf> {
    let with_cuda =
        protected_plugin("gpu/library.c", Library::SelfStarting).args(gpu::wrap_flags());
    let others = [
        gpu::with_simulation(with_cuda).output(),
        dist().join("lib/librangekeeper_shared_runtime.so.1"),
    ];
    annotated_plugins().map(|(_, file)| file).chain(others).collect()
}

/// @relation(FLOW-13, scope=function)
#[test]
fn every_object_that_is_shipped_has_every_marking() {
    let all = if target().is_aarch64() { "BTI, PAC, GCS" } else { "IBT, SHSTK" };
    let mut objects = 0;
    for file in must(xtask::files_below(&dist().join("lib"))) {
        let bytes = fs::read(&file).unwrap();
        if bytes.starts_with(b"!<arch>") || bytes.starts_with(b"\x7fELF") {
            let found = markings(&file);
            assert!(!found.is_empty() && found.iter().all(|it| it == all), "{file:?}: {found:?}");
            objects += found.len();
        }
    }
    assert!(objects > must(xtask::wrappers::all()).len());
}

/// @relation(FLOW-13, scope=function)
#[test]
fn a_host_keeps_its_marking_with_each_library() {
    let own = if target().is_aarch64() { "BTI, PAC" } else { "IBT, SHSTK" };
    for file in linked_files() {
        let found = markings(&file);
        assert!(found[0].starts_with(own), "{file:?}: {found:?}");
    }
}

/// The build reads objects. This reads what a linker has made of them, by other means: each function that
/// is exported, and each address of code that the loader writes into a table.
///
/// @relation(FLOW-13, scope=function)
#[test]
fn every_way_into_a_linked_file_has_a_landing_pad() {
    let number = |digits: &str| u64::from_str_radix(digits.trim(), 16).ok();
    for file in linked_files() {
        let listing = tool("objdump", "--disassemble --no-show-raw-insn", &file);
        let lines = listing.lines().filter_map(|line| line.split_once(":\t"));
        let code: BTreeMap<_, _> =
            lines.filter_map(|(at, text)| Some((number(at)?, text))).collect();
        let tables = tool("readelf", "--wide --dyn-syms --relocs", &file);
        let ways =
            tables.lines().filter_map(
                |line| match line.split_whitespace().collect::<Vec<_>>()[..] {
                    [_, at, _, "FUNC", ..] => number(at),
                    [_, _, kind, at] if kind.ends_with("_RELATIVE") => number(at),
                    _ => None,
                },
            );
        let ways: Vec<_> = ways.filter_map(|at| code.get_key_value(&at)).collect();
        assert!(ways.len() >= 2, "{file:?}");
        for (at, first) in ways {
            let pads = ["endbr64", "bti\tc", "paciasp"];
            assert!(pads.contains(&first.trim()), "{file:?} has {first} at {at:x}");
        }
    }
}

#[test]
fn code_without_protection_is_found_and_not_marked_with_it() {
    let folder = tempfile::tempdir().unwrap();
    let object = folder.path().join("gaps.o");
    let off =
        if target().is_aarch64() { "-mbranch-protection=none" } else { "-fcf-protection=none" };
    let source = xtask::root().join("tests/programs/linking/unprotected.c");
    let mut compiler = target().cc();
    compiler.args(["-O1", "-fPIC", "-ffunction-sections", off, "-c", "-o"]).arg(&object);
    must(xtask::run(compiler.arg(source)));
    let names = |names: &[&str]| names.iter().copied().map(String::from).collect();
    let (unsigned, left): (&[_], _) =
        if target().is_aarch64() { (&["exported"], "GCS") } else { (&[], "SHSTK") };
    let without_pad = names(&["exported", "handed_out", "in_a_table", "switching"]);
    assert_eq!(must(protection::gaps(&object)), Gaps { without_pad, unsigned: names(unsigned) });
    must(protection::mark(target(), &object));
    assert_eq!(markings(&object), [left]);
}

/// Under qemu-aarch64 a branch that misses its pad ends the process, as the planted one shows.
#[test]
fn a_protected_plugin_records_where_its_pads_are_enforced() {
    let host = Build::new("linking/plugin_host.c").library(Library::None);
    let run = |plugin| host.launch().recording().arg("load_and_unload").arg(plugin);
    for (_, plugin) in annotated_plugins().filter(|(library, _)| *library != Library::Strict) {
        assert_ne!(markings(&plugin), [""]);
        assert_eq!(run(plugin).succeed().report().count(":plugin"), 6);
    }
    if target().triple.is_some() {
        let planted = protected_plugin("linking/library.c", Library::Shared)
            .args(["-DWITHOUT_PAD", "-Wl,-z,force-bti"]);
        assert_eq!(run(planted.output()).run().status.signal(), Some(libc::SIGILL));
    }
}
