//! The CPU time of examples/pipeline.cpp, with and without recording.
//!
//! It keeps to a timetable, so its wall time would show nothing.

use std::mem::MaybeUninit;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::program::{Workshop, command, fresh_log};
use crate::run;

/// 90 frames with 9 ranges each, 2 blocked routes and 300 control steps.
const SAMPLES: u64 = 90 * 9 + 2 + 300;

/// Milliseconds of each run.
#[derive(Default)]
pub struct CpuTimes {
    pub unstarted: Vec<f64>,
    pub recording: Vec<f64>,
}

pub fn measure(workshop: &Workshop, program: &Path, runs: usize) -> Result<CpuTimes> {
    let mut times = CpuTimes::default();
    for _ in 0..runs {
        times.unstarted.push(cpu_ms(&mut command(program))?);
        let log = fresh_log(&workshop.folder)?;
        times.recording.push(cpu_ms(command(program).env("RANGEKEEPER_OUT", &log))?);
        let report = workshop.report(&log)?;
        let ranges = report["ranges"].as_array().context("the report has no ranges")?;
        let samples: u64 = ranges.iter().filter_map(|range| range["count"].as_u64()).sum();
        ensure!(samples == SAMPLES, "the demo recorded {samples} samples, not {SAMPLES}");
    }
    Ok(times)
}

/// Of all the process's threads, in user and kernel mode, from its start to its exit.
fn cpu_ms(command: &mut Command) -> Result<f64> {
    let before = cpu_ms_of_children();
    run(command)?;
    Ok(cpu_ms_of_children() - before)
}

fn cpu_ms_of_children() -> f64 {
    let mut usage = MaybeUninit::<libc::rusage>::zeroed();
    // SAFETY: it writes only `usage`, for which all zeros are valid too.
    let usage = unsafe {
        libc::getrusage(libc::RUSAGE_CHILDREN, usage.as_mut_ptr());
        usage.assume_init()
    };
    let ms = |time: libc::timeval| time.tv_sec as f64 * 1e3 + time.tv_usec as f64 / 1e3;
    ms(usage.ru_utime) + ms(usage.ru_stime)
}
