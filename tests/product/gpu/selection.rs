//! Selection changes which launches are timed, and never their count.

use rangekeeper_tests::gpu;

use super::US;

/// `settings` are kernels, skip, one_in and at_most. The program launches `left` and `right` in turn,
/// and `timed` lists the rounds, from 1 to 20, in which each must be timed.
#[track_caller]
fn check(settings: [&str; 4], timed: [&[u64]; 2]) {
    let outcome = gpu::scenario("selection.c", "by_numbers").args(settings).succeed();
    let report = outcome.report();
    for (name, rounds) in ["left", "right"].into_iter().zip(timed) {
        let [first, last] = [rounds.first(), rounds.last()].map(|it| it.unwrap_or(&0) * US);
        let expected = [rounds.len() as u64, rounds.iter().sum::<u64>() * US, first, last];
        let work = report.work(name);
        assert_eq!((work.launches, work.timed()), (20, expected), "{name}");
    }
    let (count, sum) = (timed.concat().len() as u64, timed.concat().iter().sum::<u64>());
    assert_eq!(report.range(":all").gpu(), [40, count, sum * US]);
    assert_eq!(outcome.printed("records"), 2 * count);
    report.assert_clean();
}

#[test]
fn skip_leaves_out_the_first_launches() {
    check(["", "35", "0", "0"], [&[19, 20], &[18, 19, 20]]);
}

#[test]
fn at_most_ends_the_timing() {
    check(["", "0", "0", "3"], [&[1, 2], &[1]]);
}

#[test]
fn one_in_n_times_each_kernel_of_a_periodic_program() {
    check(["", "0", "8", "0"], [&[1, 9, 17], &[1, 9, 17]]);
}

#[test]
fn the_fields_apply_in_their_order() {
    check(["right", "3", "5", "3"], [&[], &[4, 9, 14]]);
}

#[test]
fn a_pattern_selects_kernels_by_identifier_and_leaves_other_work_timed() {
    gpu::report("selection.c", "by_pattern").assert_work(&[
        ("ns::gemm_tile<float>", 2, 2),
        ("relu", 2, 2),
        ("gemm_plain", 2, 2),
        ("leaky_relu", 2, 0),
        ("sgemm", 2, 0),
        ("memcpy HtoD", 1, 1),
        ("graph 1", 1, 1),
        ("span", 1, 1),
    ]);
}

#[test]
fn a_new_selection_starts_its_counts_anew() {
    gpu::report("selection.c", "replaced").assert_work(&[("left", 7, 2), ("right", 7, 3)]);
}

#[test]
fn work_is_timed_only_between_profiler_start_and_stop() {
    let report = gpu::report("selection.c", "between_start_and_stop");
    report.assert_work(&[("left", 32, 5), ("right", 32, 5), ("memcpy HtoD", 1, 0), ("span", 1, 0)]);
    assert_eq!(report.work("left").timed(), [5, 9 * US, US, 3 * US]);
    report.assert_clean();
}

#[test]
fn a_refused_selection_leaves_the_last_one_in_force() {
    gpu::report("selection.c", "refused").assert_work(&[("left", 1, 1), ("right", 1, 0)]);
}

#[test]
fn a_configuration_selects_kernels_and_gives_them_budgets_and_off_counts_nothing() {
    let text = "[kernels]\nnames = \"left\"\nwait_for_profiler_start = true\n[[gpu]]\nname = \"left\"\nmax = \"2 us\"\n";
    let launch = gpu::scenario("selection.c", "configured").configured(text);
    let report = launch.succeed().report();
    report.assert_work(&[("left", 4, 4), ("right", 4, 0)]);
    assert_eq!(report.work("left").misses, Some(2));
}
