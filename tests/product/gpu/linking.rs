//! What the archive links with, and without.

use std::path::{Path, PathBuf};

use rangekeeper_tests::{Build, Launch, Library, gpu, must, target};

use super::{EVENT_PAIRS, US};

fn shared_library(name: &str) -> PathBuf {
    gpu::program("library.c").args(["-shared", "-fPIC", &format!("-DNAME={name}")]).output()
}

fn dynamic_symbols(file: &Path, which: &str) -> Vec<String> {
    let flags = ["--dynamic", "--just-symbols", which];
    let symbols = must(xtask::run(target().tool("nm").args(flags).arg(file)));
    symbols.lines().filter_map(|line| line.split('@').next()).map(str::to_owned).collect()
}

#[test]
fn a_program_without_gpu_work_links_the_flags_and_runs_without_any_cuda_library() {
    rangekeeper_tests::linking::check_executable(|build| build.args(gpu::wrap_flags()));
}

#[test]
fn without_a_driver_a_span_is_counted_and_cpu_timing_goes_on() {
    let build = Build::new("gpu/no_gpu.c").args(["-lrangekeeper_cuda"]);
    let report = build.launch().arg("by_hand").succeed().report();
    assert_eq!((report.range(":cycle").count, report.range(":cycle").gpu()), (1, [1, 0, 0]));
    report.assert_health(&[("gpu_launches_without_pool", 1)]);
}

#[test]
fn the_calls_have_c_linkage_in_cpp() {
    let build = Build::new("gpu/from_cpp.cpp").args(["-lrangekeeper_cuda"]);
    build.launch().succeed().report().assert_work(&[("span", 1, 0)]);
}

#[test]
fn a_program_needs_only_the_cuda_functions_that_it_calls_and_two_more() {
    let mut needed = dynamic_symbols(&shared_library("left"), "--undefined-only");
    needed.retain(|name| name.trim_start_matches('_').starts_with("cu"));
    let expected = ["__cudaRegisterFunction", "cudaGetDevice", "cudaLaunchKernel", "cudaSetDevice"];
    assert_eq!(needed, expected);
}

#[test]
fn a_shared_library_exports_no_wrapper_of_the_runtime_and_no_symbol_of_another() {
    let mut exported = dynamic_symbols(&shared_library("left"), "--defined-only");
    let ours = ["nvtx", "rangekeeper_", "InitializeInjectionNvtx"];
    exported.retain(|name| !ours.iter().any(|prefix| name.starts_with(prefix)));
    assert_eq!(exported, ["left"]);
}

#[test]
fn an_executable_and_two_shared_libraries_share_one_run_and_one_pool() {
    let libraries = ["left", "right"].map(shared_library);
    let build = gpu::program("library_host.c").args(["-DLINKED"]).args(libraries);
    let outcome = build.launch().on_simulation().arg("linked").succeed();
    assert_eq!(outcome.printed("events"), 2 * EVENT_PAIRS);
    let report = outcome.report();
    report.assert_work(&[("own", 1, 1), ("left", 2, 2), ("right", 3, 3)]);
    assert_eq!(report.range(":main").gpu(), [6, 6, 6 * US]);
    report.assert_one_clean_run();
}

#[test]
fn a_plugins_work_is_harvested_after_the_plugin_is_closed() {
    let host = gpu::program_without_rangekeeper("library_host.c");
    let launch = host.launch().recording().on_simulation().arg("loaded");
    launch.arg(shared_library("plugin")).succeed().report().assert_clean_work(&[("plugin", 3, 3)]);
}

#[test]
fn plugins_on_the_shared_runtime_have_one_run_and_if_it_is_named_first_one_pool() {
    for (first, pools) in [(Some("-lrangekeeper_shared"), 1), (None, 2)] {
        let plugins = ["left", "right"].map(|name| {
            let plugin = Build::new("gpu/library.c").library(Library::Shared).args(first);
            let flags = ["-shared", "-fPIC", &format!("-DNAME={name}")];
            gpu::with_simulation(plugin.args(flags).args(gpu::wrap_flags())).output()
        });
        let host = gpu::program_without_rangekeeper("library_host.c").launch();
        let outcome = host.recording().on_simulation().arg("two_loaded").args(plugins).succeed();
        assert_eq!(outcome.printed("events"), pools * 2 * EVENT_PAIRS);
        let report = outcome.report();
        report.assert_work(&[("left", 3, 3), ("right", 3, 3)]);
        report.assert_one_clean_run();
    }
}

#[test]
fn finished_work_is_timed_though_the_plugin_takes_its_context_along() {
    let plugin = Build::new("gpu/library.c").library(Library::Shared);
    let flags = ["-shared", "-fPIC", "-DNAME=plugin", "-DWITH_OWN_RUNTIME", "-lrangekeeper_shared"];
    let plugin = gpu::with_simulation(plugin.args(flags).args(gpu::wrap_flags())).output();
    let host = gpu::program_without_rangekeeper("library_host.c").launch().on_simulation();
    let report = host.recording().arg("unloaded_at_once").arg(plugin).succeed().report();
    report.assert_clean_work(&[("plugin", 12, 12)]);
}

#[test]
fn a_plugin_that_has_timed_nothing_leaves_no_exit_handler_behind() {
    let flags = ["-shared", "-fPIC", "-DNAME=plugin", "-DWITH_LATE_LAUNCH"];
    let plugin = gpu::program("library.c").library(Library::Shared).args(flags).output();
    let host = gpu::program_without_rangekeeper("library_host.c").launch().on_simulation();
    let report = host.recording().arg("never_called").arg(plugin).succeed().report();
    report.assert_work(&[("plugin", 1, 0)]);
}

fn plugin_with(library: Library, flags: &[&str]) -> Build {
    let plugin = Build::new("gpu/library.c").library(library);
    plugin.args(["-shared", "-fPIC", "-DNAME=plugin"]).args(flags)
}

fn plugin_host(scenario: &str, plugin: Build) -> Launch {
    // Whatever the plugin needs, CUDA's libraries stay loaded.
    let host = Build::new("gpu/library_host.c").library(Library::None);
    let host = gpu::with_simulation(host).args(["-Wl,--no-as-needed", "-lcudart", "-lcuda"]);
    host.launch().on_simulation().arg(scenario).arg(gpu::with_simulation(plugin).output())
}

#[test]
fn a_plugin_with_only_spans_or_driver_launches_is_harvested_before_it_takes_its_context_along() {
    let flags = |kind| [kind, "-DWITH_OWN_RUNTIME", "-lrangekeeper_shared"];
    let spans = plugin_with(Library::Shared, &flags("-DWITH_ONLY_SPANS"));
    let launches = plugin_with(Library::Shared, &flags("-DWITH_DRIVER_LAUNCHES"));
    for plugin in [spans.args(["-lrangekeeper_cuda"]), launches.args(gpu::wrap_flags())] {
        let report = plugin_host("unloaded_at_once", plugin).recording().succeed().report();
        report.assert_clean_work(&[("plugin", 12, 12)]);
    }
}

/// A plugin stays loaded only if it has the pools, and so the harvester's code, while something is recorded.
#[test]
fn a_plugins_first_timed_launch_may_be_in_its_last_destructor() {
    for (library, first, is_pinned) in [
        (Library::Shared, None, true),
        (Library::Shared, Some("-lrangekeeper_shared"), false),
        (Library::SelfStarting, None, true),
    ] {
        println!("{library:?} after {first:?}");
        let plugin = plugin_with(library, &["-DWITH_LATE_TIMED_LAUNCH"]).args(first);
        let host =
            || plugin_host("never_called_and_outlived", plugin.clone().args(gpu::wrap_flags()));
        let outcome = host().recording().succeed();
        outcome.report().assert_clean_work(&[("plugin", 1, 1)]);
        assert_eq!(outcome.printed("is_loaded"), u64::from(is_pinned));
        assert_eq!(host().succeed().printed("is_loaded"), 0);
    }
}

#[test]
fn a_strict_plugin_that_times_its_first_launch_in_a_destructor_leaves_nothing_behind() {
    let plugin =
        plugin_with(Library::Strict, &["-DWITH_LATE_TIMED_LAUNCH"]).args(gpu::wrap_flags());
    let outcome = plugin_host("never_called_and_outlived", plugin).succeed();
    assert_eq!((outcome.printed("is_loaded"), outcome.printed("recorded")), (0, 2));
}

#[test]
fn a_prebuilt_library_that_calls_the_driver_links_and_is_left_alone() {
    let prebuilt =
        gpu::program_without_rangekeeper("prebuilt.c").args(["-shared", "-fPIC"]).output();
    let host = || Build::new("gpu/library_host.c").args(["-DWITH_PREBUILT"]);
    let before = host().args([&prebuilt]).args(gpu::wrap_flags());
    let after = host().args(gpu::wrap_flags()).args([&prebuilt]);
    for build in [before, after] {
        let launch = gpu::with_simulation(build).launch().on_simulation();
        launch.arg("beside_prebuilt").succeed().report().assert_work(&[("own", 1, 1)]);
    }
}
