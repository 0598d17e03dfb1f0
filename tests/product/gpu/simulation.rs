//! The simulation keeps the rules that the other tests rely on.

use rangekeeper_tests::{Launch, gpu};

fn scenario(name: &str) -> Launch {
    gpu::program_without_rangekeeper("simulation.c").launch().on_simulation().arg(name)
}

#[test]
fn the_legacy_stream_is_ordered_with_blocking_streams_only() {
    scenario("order_of_streams").succeed();
}

#[test]
fn a_capture_takes_in_an_event_and_is_broken_by_a_query_in_global_mode() {
    scenario("capture_rules").succeed();
}

#[test]
fn a_forbidden_call_ends_the_program() {
    for (name, message) in [
        ("waiting", "it waits for the GPU"),
        ("destroyed_event", "destroyed or unknown event"),
        ("after_shutdown", "has shut down"),
        ("after_fork", "forked child"),
    ] {
        let outcome = scenario(name).run();
        assert_eq!(outcome.status.code(), Some(98), "{outcome:?}");
        assert!(outcome.stderr.contains(message), "{outcome:?}");
    }
}
