//! What the libraries' symbols show: no panic, and no allocation or lock.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use rangekeeper_tests::{dist, must};

use crate::planted::{STRICT, built_with};

/// What recording and collecting call.
const ALWAYS: &str =
    "__errno_location bcmp clock_gettime memcpy memmove memset pthread_self strnlen";
/// What only starting, attaching and unloading call.
const SETTING_UP: &str = "getauxval getpid gettid nanosleep prctl pthread_atfork pthread_key_create \
    pthread_key_delete pthread_setcancelstate  pthread_setspecific";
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

/// @relation(MEM-1, FLOW-4, scope=function)
#[test]
fn the_strict_library_calls_only_what_is_allowed() {
    assert_eq!(not_allowed(&dist().join("lib/librangekeeper_strict_runtime.a")), [""; 0]);
}

/// @relation(MEM-1, scope=function)
#[test]
fn a_planted_allocation_is_not_allowed() {
    assert_eq!(not_allowed(&STRICT), ["malloc"]);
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
