//! An attached thread makes no system call.

use std::os::unix::process::ExitStatusExt;

use rangekeeper_tests::{Library, Route};

use crate::{faulty, program};

fn assert_no_system_call(each: u64) {
    for (library, route) in
        [(Library::Strict, Route::RealSymbols), (Library::SelfStarting, Route::StaticHook)]
    {
        let launch = program("seccomp", library).route(route).launch();
        let outcome = launch.arg("every_kind").arg(each.to_string()).succeed();
        assert!(outcome.printed("calls") >= 40 * each);
    }
}

/// @relation(TIME-4, scope=function)
#[test]
fn a_hundred_thousand_calls_of_every_kind_make_no_system_call() {
    assert_no_system_call(100_000);
}

#[test]
#[ignore = "two minutes, for `.ci/run --all`"]
fn a_million_calls_of_every_kind_make_no_system_call() {
    assert_no_system_call(1_000_000);
}

/// @relation(TIME-4, scope=function)
#[test]
fn a_planted_system_call_is_fatal() {
    let outcome = faulty("seccomp", "system_call").launch().arg("every_kind").arg("1000").run();
    assert_eq!(outcome.status.signal(), Some(libc::SIGSYS), "{outcome:#?}");
}
