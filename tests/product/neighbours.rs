//! What the strict library asks of its process and leaves to it: signals, keys, its executable and handles.

use std::os::unix::process::ExitStatusExt;

use rangekeeper_tests::{Build, Launch, Library, Route};

fn scenario(name: &str) -> Launch {
    let build = Build::new("neighbours.c").library(Library::Strict).route(Route::RealSymbols);
    build.args(["-Wl,--wrap=nanosleep,--wrap=getauxval"]).launch().arg(name)
}

/// @relation(DATA-32, scope=function)
#[test]
fn a_crash_inside_a_call_ends_the_run_without_waiting_for_that_call() {
    let outcome = scenario("a_crash_inside_a_call").run();
    assert_eq!(outcome.status.signal(), Some(libc::SIGFPE));
    outcome.report().assert_ranges(&[(":before", 1)]);
}

/// @relation(DATA-32, scope=function)
#[test]
fn a_signal_inside_its_own_threads_drain_returns_at_once_and_comes_again_on_the_signal_stack() {
    for refusals in ["0", "1"] {
        scenario("a_signal_inside_a_drain").arg(refusals).succeed();
    }
}

#[test]
fn a_process_gives_one_key_also_after_a_fork_and_gets_it_back_when_the_library_is_unloaded() {
    scenario("keys").succeed();
}

#[test]
fn a_thread_without_a_lane_frees_the_place_of_its_name_when_it_exits() {
    scenario("threads_that_only_name_themselves").succeed().report().assert_clean();
}

#[test]
fn a_simulated_static_executable_has_its_build_id_read_only_if_that_is_loaded() {
    let id = |is_loaded| {
        scenario("a_static_executable").arg(is_loaded).succeed().report().run().build_id.clone()
    };
    assert_eq!(["1", "0"].map(id), [Some("1234abcd".into()), None]);
}

#[test]
fn handles_and_ids_are_offset_by_the_librarys_address() {
    scenario("handles_of_another_runtime").succeed().report().assert_clean_ranges(&[(":open", 1)]);
}
