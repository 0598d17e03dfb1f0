//! Spans that the program begins and ends itself.

use rangekeeper_tests::gpu;

use super::{MS, US};

#[test]
fn spans_nest_overlap_and_end_on_another_thread() {
    let report = gpu::report("spans.c", "nested_and_overlapping");
    let rows = ["outer", "inner", "overlap"].map(|name| report.work(name));
    assert_eq!(rows.map(|row| row.total_ns), [111 * US, 10 * US, 1100 * US]);
    assert_eq!(rows.map(|row| &row.kind), ["span"; 3]);
    assert_eq!(report.range(":infer").gpu(), [2, 2, 121 * US]);
    report.assert_clean();
}

#[test]
fn the_null_stream_of_a_span_is_the_one_that_its_file_is_compiled_for() {
    for (flags, expected) in [(None, MS), (Some("-DCUDA_API_PER_THREAD_DEFAULT_STREAM"), US)] {
        let launch = gpu::program("spans.c").args(flags).launch().on_simulation();
        let report = launch.arg("on_the_null_stream").succeed().report();
        assert_eq!(report.work("span").total_ns, expected);
    }
}

#[test]
fn a_misused_span_is_counted_and_ends_no_other() {
    let report = gpu::report("spans.c", "misuse");
    let spans =
        [("no context", 1, 0), ("(unnamed)", 1, 1), ("second", 1, 1), ("never ended", 1, 0)];
    report.assert_work(&spans);
    assert_eq!(report.work("second").total_ns, US);
    report.assert_health(&[
        ("gpu_launches_without_pool", 1),
        ("bad_arguments", 1),
        ("unmatched_ends", 3),
        ("gpu_times_lost", 1),
    ]);
}

#[test]
fn a_span_puts_no_event_into_a_capture() {
    let report = gpu::report("spans.c", "across_a_capture");
    report.assert_work(&[("before", 1, 0)]);
    report.assert_health(&[("gpu_launches_captured", 1), ("gpu_times_lost", 1)]);
}

#[test]
fn a_span_that_outlives_its_context_is_lost_and_touches_no_event() {
    let report = gpu::report("spans.c", "across_resets");
    report.assert_work(&[("seen", 1, 0), ("unseen", 1, 0)]);
    report.assert_health(&[("gpu_times_lost", 2), ("unmatched_ends", 1)]);
}
