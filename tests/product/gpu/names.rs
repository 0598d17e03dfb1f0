//! The names of kernels, and full tables.

use rangekeeper_tests::{Report, gpu};

fn long_names(length: usize) -> Report {
    gpu::scenario("names.c", "long_names").arg(length.to_string()).succeed().report()
}

#[test]
fn names_of_up_to_4_kib_are_whole() {
    for length in [255, 256, 4096] {
        let (report, name) = (long_names(length), |last| "x".repeat(length - 1) + last);
        report.assert_work(&[(name("a"), 1, 1), (name("b"), 2, 2)]);
        assert!(report.gpu.iter().all(|row| !row.cut), "{length}");
        report.assert_clean();
    }
}

#[test]
fn longer_names_that_differ_only_at_the_end_are_cut_and_have_a_row_each() {
    for length in [4097, 100_000] {
        let report = long_names(length);
        assert_eq!(report.gpu.iter().map(|row| row.launches).collect::<Vec<_>>(), [2, 1]);
        assert!(report.gpu.iter().all(|row| row.cut && row.symbol.starts_with(&"x".repeat(4000))));
    }
}

#[test]
fn kernels_whose_names_differ_in_digits_never_fold() {
    let report = gpu::report("names.c", "numbered");
    report.assert_clean_work(&(0..300).map(|n| (format!("fused_{n}"), 1, 1)).collect::<Vec<_>>());
}

#[test]
fn a_range_a_kernel_and_a_span_of_one_name_have_a_row_each() {
    let report = gpu::report("names.c", "one_name_for_three_kinds");
    report.assert_work(&[("step", 1, 1), ("step", 1, 1)]);
    report.assert_ranges(&[(":step", 1)]);
}

#[test]
fn kernels_past_the_last_row_share_one_and_are_still_timed() {
    let report = gpu::report("names.c", "more_kernels_than_rows");
    let without_row = report.health["range_table_full"];
    assert_eq!(without_row, 201);
    assert_eq!(report.work("(other GPU work)").count, 2 * without_row);
    assert_eq!(report.gpu.iter().map(|row| row.count).sum::<u64>(), 2 * (crate::ROWS + 200));
}

#[test]
fn a_kernel_past_the_table_of_handles_is_timed_without_its_name() {
    let report = gpu::report("names.c", "more_kernels_than_handles");
    report.assert_work(&[("first", 1, 1), ("(unknown kernel)", 2, 2)]);
    report.assert_health(&[("gpu_handle_table_full", 3)]);
}
