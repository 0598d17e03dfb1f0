//! Times, counts and the pool, and the credit that ranges get.

use rangekeeper_tests::gpu;

use super::{EVENT_PAIRS, MS, US};
use crate::lettered;

const RESOLUTION_NS: u64 = 500;

#[test]
fn planted_times_come_back_within_the_resolution_also_after_a_day() {
    let report = gpu::report("times.c", "over_a_day");
    // An `f32` of milliseconds has steps of 122 ns at two seconds.
    let planted = [
        ("short", [1234 * 5050, 1234, 123_400], 1),
        ("long", [200_000_012_300, 2_000_000_123, 2_000_000_123], 62),
    ];
    for (length, [total, min, max], rounding_ns) in planted {
        for when in ["early", "late"] {
            let row = report.work(&format!("{length}_{when}"));
            let ([count, its_total, its_min, its_max], error) =
                (row.timed(), RESOLUTION_NS + rounding_ns);
            assert_eq!(count, 100);
            assert!(its_min.abs_diff(min) < error && its_max.abs_diff(max) < error, "{row:?}");
            assert!(its_total.abs_diff(total) < 100 * error, "{row:?}");
        }
    }
    report.assert_clean();
}

#[test]
fn a_launch_is_not_charged_for_the_work_queued_before_it() {
    let report = gpu::report("times.c", "overlapping_streams");
    let totals = ["slow", "queued", "beside", "legacy"].map(|name| report.work(name).total_ns);
    assert_eq!(totals, [9 * MS, 2 * MS, MS, 3 * MS]);
    report.assert_clean();
}

#[test]
fn a_launch_records_exactly_two_events_of_a_pool_that_is_made_once() {
    let outcome = gpu::scenario("times.c", "event_records").succeed();
    assert_eq!((outcome.printed("records"), outcome.printed("created")), (400, 2 * EVENT_PAIRS));
    outcome.report().assert_work(&[("work", 200, 200)]);
}

#[test]
fn an_empty_pool_leaves_launches_untimed_and_their_count_exact() {
    let report = gpu::report("times.c", "empty_pool");
    let work = ("work", 2 * EVENT_PAIRS + 500, 2 * EVENT_PAIRS);
    report.assert_work(&[work, ("memcpy HtoD", 1, 0), ("span", 1, 0)]);
    assert_eq!(report.work("memcpy HtoD").bytes, 8000);
    assert_eq!(report.range(":burst").gpu(), [EVENT_PAIRS + 502, EVENT_PAIRS, EVENT_PAIRS * US]);
    report.assert_health(&[("gpu_pool_empty", 502)]);
}

#[test]
fn gpu_time_goes_once_to_each_range_that_was_open_at_the_launch() {
    let report = gpu::report("times.c", "nested_ranges");
    assert_eq!(report.range(":frame").gpu(), [3, 3, 1110 * US]);
    assert_eq!(report.range(":recursive").gpu(), [2, 2, 1100 * US]);
    assert_eq!(report.range("other:beside").gpu(), [1, 1, 100 * US]);
    assert_eq!(report.range(":waiting").gpu(), [0, 0, 0]);
    let work = report.work("work");
    assert_eq!(work.timed(), [3, 111 * US, US, 100 * US]);
    let worst = work.worst.as_ref().unwrap();
    assert_eq!(worst.parent.as_deref(), Some("recursive"));
    assert_eq!(Some(worst.thread), report.run().process_id.map(u64::from));
    report.assert_clean();
}

#[test]
fn every_range_of_a_full_stack_gets_the_time() {
    let report = gpu::report("times.c", "deepest_stack");
    assert_eq!(report.ranges.iter().map(|range| range.gpu()).collect::<Vec<_>>(), [[1, 1, US]; 64]);
}

#[test]
fn many_threads_that_launch_the_same_kernels_get_exact_names_counts_and_times() {
    let report = gpu::report("times.c", "many_threads");
    report.assert_work(&(0..50).map(|number| (lettered(number), 320, 320)).collect::<Vec<_>>());
    assert!(report.gpu.iter().all(|row| row.timed() == [320, 320 * US, US, US]));
    let credits: Vec<_> = report.ranges.iter().map(|range| range.gpu()).collect();
    assert_eq!(credits, [[1000, 1000, 1000 * US]; 16]);
    report.assert_clean();
}

#[test]
fn among_harvests_on_many_threads_each_launch_is_timed_or_counted_as_not() {
    let report = gpu::report("times.c", "launches_among_harvests");
    let work = report.work("work");
    assert_eq!((work.launches, work.min_ns), (16_000, Some(US)));
    report.assert_health(&[("gpu_pool_empty", 16_000 - work.count)]);
}

#[test]
fn a_threads_first_cuda_call_is_timed() {
    gpu::report("times.c", "threads_without_a_context").assert_clean_work(&[("work", 4, 4)]);
}
