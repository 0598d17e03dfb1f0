//! Programs that NVIDIA's nvcc compiles, linked as the manual says and run on the simulation, where a
//! kernel takes 1 ns for each thread and a copy 1 ns for each 8 bytes.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::{WARNINGS, dist, headers, root, run, simulation, toolkit};

pub fn nvcc_check(mut compilers: Vec<PathBuf>) -> Result<()> {
    if compilers.is_empty() {
        compilers.push(toolkit::CUDA_13.file("bin/nvcc")?);
    }
    let command = dist::all()?.join("bin/rangekeeper");
    for nvcc in &compilers {
        let check = Check { nvcc, command: &command };
        check.example().and_then(|()| check.launches()).context(nvcc.display().to_string())?;
        println!("{}: every launch was caught, named and timed on the simulation", nvcc.display());
    }
    Ok(())
}

pub struct Check<'a> {
    pub nvcc: &'a Path,
    /// The `rangekeeper` command.
    pub command: &'a Path,
}

impl Check<'_> {
    pub fn example(&self) -> Result<()> {
        let report = self.report("examples/gpu_pipeline.cu", &["-lnvidia-ml"])?;
        let work = json!({
            "to_float": [100, 100, 102_400_000],
            "shrink<4>": [100, 100, 25_600_000],
            "memcpy HtoD": [100, 100, 12_800_000],
            "memcpy DtoH": [100, 100, 12_800_000],
        });
        expect(&report["gpu"], &["launches", "count", "total_ns"], &work)?;
        let ranges =
            json!({"frame": [100, 400, 153_600_000], "preprocess": [100, 200, 128_000_000]});
        expect(&report["ranges"], &["count", "gpu_launches", "gpu_ns"], &ranges)?;
        let counters = json!({"GPU power (W)": [10, 42.5], "GPU temperature (°C)": [10, 61.0]});
        expect(&report["counters"], &["count", "mean"], &counters)
    }

    /// With either default stream, and with relocatable device code.
    pub fn launches(&self) -> Result<()> {
        let names = "chevrons c_linkage file_local outer::templated<int> outer::templated<float> \
                     by_function cooperative extended by_handle";
        let names = names.split(' ').chain(["graph 1"]);
        let work: Value = names.map(|name| (name, json!([2, 2, 12_000]))).collect();
        for flag in ["--default-stream=legacy", "--default-stream=per-thread", "-rdc=true"] {
            let report = self.report("tests/programs/gpu/launches.cu", &[flag])?;
            expect(&report["gpu"], &["launches", "count", "total_ns"], &work).context(flag)?;
        }
        Ok(())
    }

    fn report(&self, source: &str, flags: &[&str]) -> Result<Value> {
        let (folder, simulation) = (tempfile::tempdir()?, simulation::build()?);
        let (program, log) = (folder.path().join("program"), folder.path().join("log.rkf"));
        let lib = dist::libraries()?.join("lib");
        let mut nvcc = Command::new(self.nvcc);
        nvcc.args(["-Werror=all-warnings", "-Wno-deprecated-gpu-targets", "-Xcompiler"]);
        nvcc.arg(WARNINGS.join(",")).arg("-I").arg(headers::current()?);
        nvcc.arg("-isystem").arg(headers::NVML.include()?);
        nvcc.arg(root().join(source)).arg("-o").arg(&program).args(flags);
        nvcc.args(["-cudart", "shared", "-L"]).arg(&simulation.lib).arg("-L").arg(&lib);
        nvcc.arg("-Xcompiler").arg(format!("@{}/rangekeeper_cuda.wrap", lib.display()));
        run(nvcc.args(["-Xlinker", "-lrangekeeper_cuda,-lrangekeeper"]))?;

        let mut program = Command::new(program);
        program.env("LD_LIBRARY_PATH", &simulation.lib).env("SIMULATION_ALLOW_WAITS", "1");
        run(program.env("RANGEKEEPER_OUT", &log))?;
        let report = run(Command::new(self.command).args(["report", "--format=json"]).arg(log))?;
        Ok(serde_json::from_str(&report)?)
    }
}

/// `expected` has the values of `fields` under each row's name.
fn expect(rows: &Value, fields: &[&str], expected: &Value) -> Result<()> {
    let figures = |row: &Value| fields.iter().map(|field| row[field].clone()).collect::<Value>();
    let rows = rows.as_array().context("the report lacks a list")?.iter();
    let found: Value =
        rows.map(|row| (row["name"].as_str().unwrap_or("?"), figures(row))).collect();
    ensure!(found == *expected, "{fields:?} are {found}, not {expected}");
    Ok(())
}
