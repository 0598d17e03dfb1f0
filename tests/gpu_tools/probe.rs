//! `rangekeeper gpu-probe`. The expected figures are those planted in `simulation/`.

use rangekeeper_tests::{Launch, command_path, must};
use serde_json::{Value, json};

fn probe(options: &[&str]) -> Launch {
    let launch = Launch::new(command_path()).without_env("COLUMNS").arg("gpu-probe");
    options.iter().fold(crate::simulated(launch), Launch::arg)
}

fn findings(options: &[&str]) -> Value {
    serde_json::from_str(&probe(options).arg("--format=json").succeed().stdout).unwrap()
}

#[track_caller]
fn assert_refuses(launch: Launch, why: &str) {
    let outcome = launch.run();
    assert_eq!((outcome.status.code(), outcome.stdout.as_str()), (Some(2), ""), "{outcome:#?}");
    assert!(outcome.stderr.lines().count() == 1 && outcome.stderr.contains(why), "{outcome:#?}");
}

#[test]
fn the_probes_find_the_planted_rates_beside_the_nominal_ones() {
    let found = findings(&[]);
    for (probe, planted, nominal) in [
        ("fp32_flop_per_second", 256e9, json!(512e9)),
        ("device_memory_bytes_per_second", 16e9, json!(32e9)),
        ("host_to_device_bytes_per_second", 8e9, json!(null)),
        ("device_to_host_bytes_per_second", 8e9, json!(null)),
        ("event_resolution_ns", 500.0, json!(500.0)),
        ("empty_kernel_ns", 2000.0, json!(null)),
    ] {
        let figure = &found["probes"][probe];
        let error = figure["measured"].as_f64().unwrap() / planted - 1.0;
        assert!(error.abs() < 1e-3 && figure["nominal"] == nominal, "{probe}: {figure}");
    }
    for on_host in ["launch_call_ns", "launch_latency_ns", "event_record_ns"] {
        assert!(found["probes"][on_host]["measured"].is_f64(), "{found}");
    }
    assert_eq!(found["device"]["name"], "Simulated GPU");
}

#[test]
fn the_bottleneck_follows_the_workload() {
    // The default cycle takes 31 ms of compute, 12.5 ms of memory and 0.75 ms of transfer.
    assert_eq!(findings(&[])["bottleneck"], "compute");
    assert_eq!(findings(&["--flop=3e9"])["bottleneck"], "memory");
    assert_eq!(findings(&["--transfer-bytes=300e6", "--device=1"])["bottleneck"], "transfer");
}

#[test]
fn the_table_has_each_rate_with_its_share_and_the_verdict() {
    let table = probe(&[]).succeed().stdout;
    let words = table.split_whitespace().collect::<Vec<_>>().join(" ");
    for expected in [
        "GPU 0: Simulated GPU, compute capability 8.0, 4 multiprocessors, driver for CUDA 12.9",
        "host to device 8.00 GB/s - -",
        "device memory 16.0 GB/s 32.0 GB/s 50%",
        "FP32 256 GFLOP/s 512 GFLOP/s 50%",
        "Likely bottleneck: compute",
        "under 16.0 FLOP for each byte",
    ] {
        assert!(words.contains(expected), "{table}");
    }
}

#[test]
fn a_driver_error_is_one_line_whatever_its_code() {
    let failing = |wish| probe(&[]).env("SIMULATION_INJECT", wish);
    assert_refuses(
        failing("cuInit 0 100"),
        "no usable GPU: cuInit gave CUDA error 100 (CUDA_ERROR_NO",
    );
    assert_refuses(failing("cuLaunchKernel 3 123456"), "cuLaunchKernel gave CUDA error 123456");
    assert_refuses(probe(&["--device=2"]), "no GPU 2");
    assert_refuses(probe(&["--flop=nan"]), "--flop");
}

#[test]
fn a_driver_that_lacks_a_function_is_one_line() {
    let launch = probe(&[]);
    let empty = ["-shared", "-xc", "/dev/null", "-o"];
    must(xtask::run(xtask::cc().args(empty).arg(launch.path("libcuda.so"))));
    let folder = launch.path("");
    assert_refuses(launch.env("LD_LIBRARY_PATH", folder), "lacks cuInit");
}

#[test]
fn no_driver_is_one_line() {
    // The loader stops at a file that is no library, so this hides a driver that is installed.
    let launch = probe(&[]);
    for name in ["libcuda.so", "libcuda.so.1"] {
        std::fs::write(launch.path(name), []).unwrap();
    }
    let folder = launch.path("");
    assert_refuses(launch.env("LD_LIBRARY_PATH", folder), "no CUDA driver");
}
