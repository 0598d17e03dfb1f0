use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use xtask::target::Target;

/// Rangekeeper's build and check commands.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Measure what Rangekeeper costs, beside other ways to time a range.
    Bench(xtask::bench::Options),
    /// Measure the time and memory of reports and exports on long logs. Needs 7 GB on disk.
    BenchDecoder(xtask::bench::decoder::Options),
    /// Derive the most instructions and stack of each call from the strict library's machine code.
    ///
    /// It fails, and names the place, if a loop has no bound, a call recurses or a pointer is not resolved.
    Bounds(xtask::bounds::Options),
    /// Measure the evidence for a safety assessment, and write it to target/cert.
    ///
    /// Needs what .ci/run installs, and micromamba. The status is 1 if a criterion is not met.
    Cert(xtask::cert::Options),
    /// Check that each requirement has code and tests that passed, and all code a requirement.
    CheckTrace {
        /// What `cargo test` printed, on both streams.
        log: PathBuf,
    },
    /// Build, link and run an NVTX program, and print its report.
    Demo,
    /// Build what users link and run, in target/dist, and a tarball and a wheel of it.
    Dist(xtask::dist::Options),
    /// Hold the CUDA backend against this machine's GPU. Needs the driver, but no CUDA toolkit.
    ///
    /// The status is 1 if a case fails, and 2 if there is no GPU or the check cannot be built.
    GpuCheck(xtask::gpu_check::Options),
    /// Print the include folder of NVIDIA's NVTX headers, fetching them if need be.
    Headers,
    /// Print the memory that a target and a choice of limits cost.
    Memory(Target),
    /// Plant faults in the core, and see whether its tests notice. All of it takes hours.
    Mutants(xtask::mutants::Options),
    /// Compare the names and counts of a Thrust program and a Holoscan application with those of Nsight Systems.
    ///
    /// It also measures by how much each tool slows Holoscan down. Needs pip, unshare and ip, but no GPU.
    NsysCheck {
        /// The nsys executable.
        #[arg(long, value_name = "PATH")]
        nsys: PathBuf,
    },
    /// Compile CUDA programs with NVIDIA's nvcc, and check their GPU times on the simulation.
    ///
    /// Needs pip, but no GPU.
    NvccCheck {
        /// An nvcc of CUDA 12 or 13. Repeat it for several. Without it, CUDA 13's is fetched.
        #[arg(long, value_name = "PATH")]
        nvcc: Vec<PathBuf>,
    },
    /// Build the simulated CUDA driver and runtime, and print their folder.
    Simulation,
    /// Hold the Spark example against `report`, on 1,000 simulated vehicles.
    ///
    /// Needs pip and Java 17, and fetches 450 MB.
    SparkCheck,
    /// Run the whole-product tests on aarch64 programs, under qemu-aarch64.
    TestAarch64 {
        /// For the test harness: a part of a test's name, for example.
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
}

fn main() -> Result<ExitCode> {
    match Task::parse() {
        Task::Bench(options) => xtask::bench::bench(&options)?,
        Task::BenchDecoder(options) => xtask::bench::decoder::bench(&options)?,
        Task::Bounds(options) => xtask::bounds::bounds(options)?,
        Task::Cert(options) => return xtask::cert::cert(&options),
        Task::CheckTrace { log } => xtask::cert::check_trace(&log)?,
        Task::Demo => xtask::demo::demo()?,
        Task::Dist(mut options) => {
            options.target = options.target.with_environment()?;
            let package = xtask::dist::package(&options)?;
            for archive in package.tarball.iter().chain(&package.wheel) {
                eprintln!("Packed as {}", archive.display());
            }
            println!("{}", package.prefix.display());
        }
        Task::TestAarch64 { arguments } => return xtask::emulation::test_aarch64(&arguments),
        Task::Memory(target) => xtask::memory::memory(&target.with_environment()?)?,
        Task::GpuCheck(options) => return Ok(xtask::gpu_check::gpu_check(&options)),
        Task::Headers => println!("{}", xtask::headers::current()?.display()),
        Task::Mutants(options) => xtask::mutants::mutants(&options)?,
        Task::NsysCheck { nsys } => xtask::nsys_check::nsys_check(&nsys)?,
        Task::NvccCheck { nvcc } => xtask::nvcc_check::nvcc_check(nvcc)?,
        Task::SparkCheck => {
            let test = ["test", "--package=rangekeeper-tests", "--features=spark", "--test=spark"];
            return Ok(u8::from(!xtask::cargo().args(test).status()?.success()).into());
        }
        Task::Simulation => println!("{}", xtask::simulation::build()?.lib.display()),
    }
    Ok(ExitCode::SUCCESS)
}
