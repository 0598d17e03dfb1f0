//! Every wrapped call.

use rangekeeper_tests::{Report, gpu, must, target};

use super::US;

/// Each call ran twice, for 6 µs.
#[track_caller]
fn assert_a_row_for_each(report: &Report, kind: &str, calls: &[&str]) {
    let with_per_thread_form = |call: &&str| [call.to_string(), format!("{call}_ptsz")];
    let rows = calls.iter().flat_map(with_per_thread_form).map(|name| (name, 2, 2));
    report.assert_work(&Vec::from_iter(rows));
    for row in &report.gpu {
        let expected = (kind, [2, 12 * US, 6 * US, 6 * US]);
        assert_eq!((row.kind.as_str(), row.timed()), expected, "{row:?}");
    }
}

#[test]
fn every_form_of_kernel_launch_is_timed_under_the_kernels_name() {
    let report = gpu::report("forms.c", "kernels");
    let calls = [
        "cudaLaunchKernel",
        "__cudaLaunchKernel",
        "cudaLaunchCooperativeKernel",
        "cudaLaunchKernelExC",
        "cuLaunchKernel",
        "cuLaunchCooperativeKernel",
        "cuLaunchKernelEx",
    ];
    assert_a_row_for_each(&report, "kernel", &calls);
    report.assert_clean();
}

#[test]
fn every_form_of_graph_launch_is_timed_under_the_given_name() {
    let report = gpu::report("forms.c", "graphs");
    assert_a_row_for_each(&report, "graph", &["cudaGraphLaunch", "cuGraphLaunch"]);
    report.assert_health(&[("gpu_launches_captured", 8)]);
}

#[test]
fn each_graph_has_a_row_of_its_own_also_where_a_handle_is_reused() {
    let report = gpu::report("forms.c", "graphs_with_one_handle");
    report.assert_work(&[("graph 1", 1, 1), ("graph 2", 2, 2), ("graph 3", 3, 3)]);
    assert_eq!(report.work("graph 3").total_ns, 15 * US);
}

#[test]
fn every_form_of_copy_is_timed_by_direction_with_its_bytes() {
    let report = gpu::report("forms.c", "copies");
    assert_eq!(report.ranges.len(), 25);
    for call in &report.ranges {
        assert_eq!(call.gpu(), [2, 2, 12 * US], "{call:?}");
    }
    report.assert_work(&[
        ("memcpy HtoH", 4, 4),
        ("memcpy HtoD", 12, 12),
        ("memcpy DtoH", 12, 12),
        ("memcpy DtoD", 8, 8),
        ("memcpy", 8, 8),
        ("memcpy peer", 6, 6),
    ]);
    for row in &report.gpu {
        assert_eq!((row.kind.as_str(), row.bytes), ("copy", row.launches * 48_000), "{row:?}");
    }
    report.assert_clean();
}

#[test]
fn a_kernel_keeps_its_name_however_its_handle_was_got() {
    let names = [
        "cudaGetKernel",
        "cudaGetFuncBySymbol",
        "cudaLibraryGetKernel",
        "cuLibraryGetKernel",
        "cuKernelGetFunction",
        "function_of_prebuilt_code",
        "kernel_of_prebuilt_code",
    ];
    gpu::report("forms.c", "handles").assert_clean_work(&names.map(|name| (name, 1, 1)));
}

#[test]
fn a_refused_call_keeps_its_result_and_last_error_and_is_not_counted() {
    let plain = gpu::program_without_rangekeeper("refusals.c");
    plain.launch().on_simulation().arg("refusals").succeed();
    gpu::report("refusals.c", "refusals").assert_clean_work(&[("good", 2, 2)]);
}

#[test]
fn the_test_programs_call_every_wrapped_function() {
    let programs =
        ["forms.c", "selection.c", "contexts.c", "green.c"].map(|name| gpu::program(name).output());
    let symbols = must(xtask::run(target().tool("nm").arg("--just-symbols").args(programs)));
    let mut wrappers = must(xtask::wrappers::all());
    assert!(wrappers.len() > 50);
    wrappers.retain(|it| !symbols.lines().any(|line| line == format!("__wrap_{}", it.symbol)));
    assert_eq!(wrappers.iter().map(|it| &it.symbol).collect::<Vec<_>>(), [""; 0]);
}
