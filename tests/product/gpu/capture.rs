//! Stream capture.

use rangekeeper_tests::gpu;

use super::US;

#[test]
fn captured_launches_are_counted_and_bring_no_event_into_the_graph() {
    let report = gpu::report("capture.c", "left_alone");
    report.assert_work(&[("work", 1, 1), ("graph 1", 1, 1)]);
    assert_eq!(report.work("graph 1").total_ns, 30 * US);
    report.assert_health(&[("gpu_launches_captured", 3)]);
}

#[test]
fn a_harvest_on_any_thread_breaks_no_capture_and_restores_mode_and_context() {
    gpu::report("capture.c", "harvests_meanwhile").assert_clean_work(&[("work", 3, 3)]);
}

#[test]
fn a_capture_that_the_program_breaks_does_not_switch_timing_off() {
    let report = gpu::report("capture.c", "legacy_stream_meanwhile");
    report.assert_work(&[("work", 2, 1)]);
    report.assert_health(&[("gpu_launches_without_pool", 1)]);
}
