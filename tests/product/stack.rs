//! Push/pop ranges.

use rangekeeper_tests::{on_both_libraries, on_both_routes};

const PROGRAM: &str = "stack.c";

/// @relation(FLOW-12, scope=function)
#[test]
fn push_and_pop_return_the_zero_based_level() {
    on_both_libraries(PROGRAM, "levels", |report| report.assert_clean_ranges(&[(":nested", 3)]));
}

#[test]
fn each_thread_has_its_own_levels() {
    on_both_routes(PROGRAM, "levels_per_thread", |report| {
        report.assert_clean_ranges(&[(":main", 1), (":thread", 2)]);
    });
}

/// @relation(DATA-1, scope=function)
#[test]
fn known_durations_give_the_textbook_statistics() {
    on_both_routes(PROGRAM, "known_durations", |report| {
        let work = report.range(":work");
        assert_eq!(work.exact(), [8, 40_000, 2000, 9000]);
        assert_eq!((work.kind.as_str(), work.mean_ns), ("push_pop", 5000.0));
        // The sample standard deviation, as in Nsight Systems: the root of 32,000,000 / 7.
        assert!((work.stddev_ns - 2138.09).abs() < 0.1, "{work:?}");
        assert_eq!((work.percentile_samples, work.saturated, work.cut), (8, false, false));
    });
}

/// @relation(DATA-1, scope=function)
#[test]
fn self_time_leaves_out_direct_children_of_the_same_domain() {
    on_both_routes(PROGRAM, "self_time", |report| {
        let times = |label| (report.range(label).total_ns, report.range(label).self_ns);
        assert_eq!(times(":outer"), (54_321, 50_001));
        assert_eq!(times(":middle"), (320, 20));
        assert_eq!(times(":inner"), (4300, 4300));
        assert_eq!(times("other:aside"), (50_000, 50_000));
    });
}

#[test]
fn interleaved_domains_have_a_stack_each() {
    on_both_routes(PROGRAM, "interleaved_domains", |report| {
        assert_eq!(report.range("a:work").exact(), [1, 21, 21, 21]);
        assert_eq!(report.range("b:work").exact(), [1, 320, 320, 320]);
        report.assert_clean();
    });
}

#[test]
fn the_null_domain_is_the_default_one() {
    on_both_routes(PROGRAM, "null_domain", |report| report.assert_clean_ranges(&[(":work", 2)]));
}

/// @relation(DATA-15, FM-13, scope=function)
#[test]
fn a_pop_on_an_empty_stack_is_counted_and_closes_nothing() {
    on_both_libraries(PROGRAM, "unmatched_pops", |report| {
        assert_eq!(report.range(":open").exact(), [1, 210, 210, 210]);
        report.assert_health(&[("unmatched_pops", 3)]);
    });
}

/// @relation(DATA-17, scope=function)
#[test]
fn balanced_ranges_are_measured_beside_a_push_leaked_every_cycle() {
    on_both_routes(PROGRAM, "leaked_pushes", |report| {
        assert_eq!(report.range(":balanced").exact(), [10_000, 700_000, 70, 70]);
        // Of 64 slots, the balanced range used one last.
        report.assert_health(&[("pushes_evicted", 10_000 - 63), ("open_at_end", 63)]);
    });
}

#[test]
fn after_an_inner_leak_a_pop_closes_the_newest_push() {
    on_both_routes(PROGRAM, "inner_leak", |report| {
        report.assert_ranges(&[(":leak", 10)]);
        report.assert_health(&[("open_at_end", 10)]);
    });
}

#[test]
fn a_leak_in_one_domain_evicts_nothing_from_another() {
    on_both_routes(PROGRAM, "leak_in_another_domain", |report| {
        assert_eq!(report.range(":mission").exact(), [1, 1000, 1000, 1000]);
        report.assert_health(&[("pushes_evicted", 1000 - 63), ("open_at_end", 63)]);
    });
}

/// @relation(FLOW-12, scope=function)
#[test]
fn recursion_past_the_stack_keeps_its_levels_and_its_innermost_ranges() {
    on_both_libraries(PROGRAM, "deep_recursion", |report| {
        assert_eq!(report.range(":recurse").exact(), [64, (1..=64).sum(), 1, 64]);
        assert_eq!(report.count(":afterwards"), 1);
        report.assert_health(&[("pushes_evicted", 36)]);
    });
}

#[test]
fn ranges_open_at_exit_are_counted() {
    on_both_routes(PROGRAM, "open_at_exit", |report| {
        report.assert_ranges(&[(":closed", 1)]);
        report.assert_health(&[("open_at_end", 3)]);
    });
}

#[test]
fn the_cpp_wrapper_records_in_static_objects_and_while_unwinding() {
    on_both_routes("wrapper.cpp", "", |report| {
        report.assert_ranges(&[("planner:search", 10), (":throws", 10), (":whole life", 1)]);
        report.assert_marks(&[("planner:caught", 10)]);
        report.assert_clean();
    });
}
