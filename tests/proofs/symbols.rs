//! What the libraries' symbols show: no panic, no allocation or lock, and no entry point unmeasured.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use rangekeeper_tests::{Build, Library, dist, must};

use crate::bounds;

/// What recording and collecting call.
const ALWAYS: &str =
    "__errno_location bcmp clock_gettime memcpy memmove memset pthread_self strnlen";
/// What only starting, attaching and unloading call.
const SETTING_UP: &str = "getauxval getpid gettid nanosleep prctl pthread_atfork pthread_key_create \
    pthread_key_delete pthread_setcancelstate pthread_setspecific strlen";
/// What only `rangekeeper_end_by_signal` calls.
const ENDING: &str = "raise sigaction syscall";
/// The linker's own.
const LINKER: &str = "_GLOBAL_OFFSET_TABLE_";

fn symbols(file: &Path, which: &str) -> BTreeSet<String> {
    let listing = must(xtask::run(Command::new("nm").args([which, "--just-symbols"]).arg(file)));
    listing
        .lines()
        .filter(|line| !line.is_empty() && !line.ends_with(':'))
        .map(String::from)
        .collect()
}

fn not_allowed(library: &Path) -> Vec<String> {
    let defined = symbols(library, "--defined-only");
    let allowed = [ALWAYS, SETTING_UP, ENDING, LINKER].join(" ");
    let undefined = symbols(library, "--undefined-only").into_iter();
    undefined
        .filter(|it| !defined.contains(it) && !allowed.split(' ').any(|name| name == it))
        .collect()
}

/// Builds a library's package from a copy of the source, to which `planted` has been added.
fn built_with(package: &str, planted: &str) -> PathBuf {
    let copy = must(xtask::work_dir("planted"));
    let lock = fs::File::create(copy.join("lock")).unwrap();
    lock.lock().unwrap();
    let sources = "Cargo.toml Cargo.lock core cuda-backend decoder ffi rust starter tests xtask";
    let sources = Vec::from_iter(sources.split(' '));
    must(xtask::run(Command::new("rm").current_dir(&copy).arg("-rf").args(&sources)));
    must(xtask::run(
        Command::new("cp").current_dir(xtask::root()).arg("-a").args(&sources).arg(&copy),
    ));
    let file = copy.join("ffi/src/exports/calls.rs");
    fs::write(&file, fs::read_to_string(&file).unwrap() + planted).unwrap();
    let build = "rustc --offline --crate-type=staticlib --features=archive --profile=ship --target-dir=target";
    must(xtask::run(
        xtask::cargo().current_dir(&copy).args(build.split(' ')).args(["--package", package]),
    ));
    let built = copy.join(format!("{package}-{}.a", planted.len()));
    fs::copy(copy.join(format!("target/ship/lib{}.a", package.replace('-', "_"))), &built).unwrap();
    built
}

/// @relation(MEM-1, FLOW-4, scope=function)
#[test]
fn the_strict_library_calls_only_what_is_allowed() {
    assert_eq!(not_allowed(&dist().join("lib/librangekeeper_strict_runtime.a")), [""; 0]);
}

/// @relation(MEM-1, scope=function)
#[test]
fn a_planted_allocation_is_not_allowed() {
    let planted = r#"#[unsafe(no_mangle)]
        extern "C" fn rangekeeper_planted() -> *mut libc::c_void { unsafe { libc::malloc(8) } }"#;
    let built = built_with("rangekeeper-strict", planted);
    let object = built.with_extension("o");
    must(xtask::dist::extract_runtime(&Default::default(), &built, &object));
    assert_eq!(not_allowed(&object), ["malloc"]);
}

/// That the real libraries cannot panic is shown by every program that links them.
///
/// @relation(FLOW-1, FM-11, scope=function)
#[test]
fn a_planted_panic_fails_the_packaging_and_the_link() {
    let planted = r#"#[unsafe(no_mangle)]
        extern "C" fn rangekeeper_planted(index: usize) -> u8 { [3, 1, 4][index] }"#;
    for package in ["rangekeeper-strict", "rangekeeper-starter"] {
        let built = built_with(package, planted);
        let (object, program) = (built.with_extension("o"), built.with_extension("out"));
        let refusal =
            xtask::dist::extract_runtime(&Default::default(), &built, &object).unwrap_err();
        assert!(refusal.to_string().ends_with("can panic"), "{refusal:#}");
        let main = xtask::root().join("tests/programs/linking/empty.c");
        let link =
            xtask::run(xtask::cc().arg(main).arg(object).arg("-o").arg(program)).unwrap_err();
        assert!(link.to_string().contains("rangekeeper_can_panic"), "{link:#}");
    }
}

/// An NVTX symbol is a jump, and many lead to one function. One of each such group has a bound.
///
/// @relation(TIME-1, scope=function)
#[test]
fn every_entry_point_has_a_bound() {
    let program = Build::new("linking/empty.c").library(Library::Strict).output();
    let code =
        must(xtask::run(Command::new("objdump").args(["-d", "--no-show-raw-insn"]).arg(&program)));
    let mut groups: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    let exported = symbols(&program, "--extern-only");
    // An NVTX symbol is a landing pad and a jump.
    for (head, jump) in code.lines().zip(code.lines().skip(2)) {
        let Some((_, name)) = head.strip_suffix(">:").and_then(|head| head.split_once(" <")) else {
            continue;
        };
        if name.starts_with("nvtx") {
            groups.entry(jump.split_once("jmp").unwrap().1).or_default().push(name);
        } else if exported.contains(name)
            && name.starts_with("rangekeeper_")
            && !name.contains("_internal_")
        {
            groups.insert(name, vec![name]);
        }
    }
    let stated = bounds::stated();
    assert!(groups.len() > 40, "{groups:#?}");
    groups.retain(|_, names| !names.iter().any(|name| stated.contains_key(*name)));
    assert_eq!(groups, BTreeMap::new());
}
