//! `find_package`, `add_subdirectory` and FetchContent, with the projects in `programs/cmake`.

use std::fmt::Display;
use std::fs;
use std::path::Path;
use std::process::Command;

use rangekeeper_tests::{LOG, Launch, command_path, gpu, headers, must};
use tempfile::TempDir;
use xtask::simulation::{self, Simulation};
use xtask::target::Target;

use crate::installed::{self, ARM, HOST, check_main_job, run, unpack};

fn define(name: &str, value: impl Display) -> String {
    format!("-D{name}={value}")
}

fn build(project: &str, simulation: &Simulation, options: &[String]) -> TempDir {
    let (folder, mut cmake) = (TempDir::new().unwrap(), Command::new("cmake"));
    cmake.arg("-S").arg(xtask::root().join("tests/programs/cmake").join(project));
    cmake.arg("-B").arg(folder.path()).arg(define("NVTX", headers().display()));
    run(cmake.arg(define("SIMULATION", simulation.lib.display())).args(options));
    run(Command::new("cmake").arg("--build").arg(folder.path()));
    folder
}

fn from_checkout(options: &[&str]) -> Vec<String> {
    let cargo = define("RANGEKEEPER_CARGO_TARGET_DIR", xtask::target_dir().display());
    let options = options.iter().map(|option| format!("-D{option}"));
    options.chain([define("FOLDER", xtask::root().display()), cargo]).collect()
}

fn check_every_target(folder: &Path, command: &Path, simulation: &Simulation) {
    let launch = |program| Launch::new(folder.join(program)).recording();
    check_main_job(command, &folder.join("pipeline"));

    assert_eq!(launch("strict").arg(LOG).succeed().report().count(":cycle"), 150);
    Launch::new(command).args(["check", "--strict"]).arg(folder.join("strict")).succeed();

    for program in ["staged_rangekeeper", "staged_shared"] {
        launch(program).succeed().report().assert_ranges(&[(":stage", 3), ("shared:both", 3)]);
    }

    let plugins = ["libleft.so", "libright.so"].map(|name| folder.join(name));
    let report = launch("container").arg("reload").args(plugins).succeed().report();
    report.assert_ranges(&[(":left", 600), (":right", 600), ("shared:both", 1200)]);
    report.run();

    let report = launch("gpu").env("LD_LIBRARY_PATH", &simulation.lib).succeed().report();
    report.assert_work(&[("left", 1, 1), ("right", 2, 2)]);
}

#[test]
fn find_package_gives_every_target_and_passes_over_another_processors_prefix() {
    let [other, prefix] = [&ARM, &HOST].map(|tarball| unpack(tarball));
    let path = format!("{};{}", other.path().display(), prefix.path().display());
    let folder = build("", gpu::simulation(), &[define("CMAKE_PREFIX_PATH", path)]);
    check_every_target(folder.path(), &prefix.path().join("bin/rangekeeper"), gpu::simulation());
}

/// One test for both, because a build from nothing takes a minute.
#[test]
fn fetch_content_gives_every_target_and_in_its_own_folders_builds_identical_libraries() {
    let (_repository, url) = installed::repository();
    let folder = build("", gpu::simulation(), &[define("URL", url)]);
    check_every_target(folder.path(), command_path(), gpu::simulation());

    let (prefix, built) = (unpack(&HOST), folder.path().join("_deps/rangekeeper-build/dist"));
    let libraries = must(xtask::files_below(&prefix.path().join("lib")));
    assert!(libraries.iter().any(|file| file.ends_with("librangekeeper_runtime.a")));
    // A package links its shared object for an old glibc, and CMake for this machine's.
    for file in libraries.iter().filter(|it| !it.to_string_lossy().contains(".so")) {
        let name = file.strip_prefix(&prefix).unwrap();
        assert!(fs::read(file).unwrap() == fs::read(built.join(name)).unwrap(), "{name:?} differs");
    }
}

#[test]
fn add_subdirectory_follows_a_cross_toolchain_and_takes_limits() {
    let target = installed::lse_with_few_lanes();
    let simulation = must(simulation::build_for(&target));
    let options = from_checkout(&[
        "CMAKE_SYSTEM_NAME=Linux",
        "CMAKE_SYSTEM_PROCESSOR=aarch64",
        "CMAKE_C_COMPILER=aarch64-linux-gnu-gcc",
        "CMAKE_CXX_COMPILER=aarch64-linux-gnu-g++",
        "RANGEKEEPER_LIMITS=LANES=8",
        "RANGEKEEPER_LSE=ON",
    ]);
    let folder = build("", &simulation, &options);
    check_every_target(folder.path(), command_path(), &simulation);

    let ram = |file: &Path| must(xtask::memory::size(&target, file)).ram;
    let with_all_lanes = ram(&unpack(&ARM).path().join("lib/librangekeeper_strict_runtime.a"));
    assert!(ram(&folder.path().join("strict")) < with_all_lanes / 2);
}

#[test]
fn a_microcontrollers_project_gets_only_the_strict_library() {
    let options = from_checkout(&[
        "CMAKE_SYSTEM_NAME=Generic",
        "CMAKE_C_COMPILER=arm-none-eabi-gcc",
        "CMAKE_C_FLAGS=-mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16",
        "CMAKE_EXE_LINKER_FLAGS=--specs=nosys.specs",
    ]);
    let folder = build("firmware", gpu::simulation(), &options);
    let symbols =
        run(Target::of("thumbv7em-none-eabihf").tool("nm").arg(folder.path().join("image")));
    assert!(
        symbols.contains(" T rangekeeper_poll\n") && symbols.contains(" W nvtxMarkA\n"),
        "{symbols}"
    );
}

#[test]
fn a_project_in_the_cuda_language_has_every_launch_timed_with_and_without_a_device_link() {
    let (prefix, nvcc) = (unpack(&HOST), must(xtask::toolkit::CUDA_13.file("bin/nvcc")));
    // The wheel has its libraries where nvcc does not look, and no libcudart.so.
    let libraries = format!("-L{}", nvcc.with_file_name("../lib").display());
    let options = [
        define("CMAKE_PREFIX_PATH", prefix.path().display()),
        define("CMAKE_CUDA_COMPILER", nvcc.display()),
        define("CMAKE_CUDA_FLAGS", libraries),
        define("CMAKE_CUDA_ARCHITECTURES", 75),
    ];
    let folder = build("cuda", gpu::simulation(), &options);
    for program in ["whole", "separable"] {
        let launch = Launch::new(folder.path().join(program)).recording().on_simulation();
        let report = launch.env("SIMULATION_ALLOW_WAITS", "1").succeed().report();
        assert_eq!(
            report.gpu.iter().map(|work| work.count).collect::<Vec<_>>(),
            [2; 10],
            "{program}"
        );
    }
}
