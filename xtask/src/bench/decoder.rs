//! `cargo xtask bench-decoder`: the time and memory of a report, beside `md5sum` on the same file.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};
use rangekeeper_board::markdown::Table;

use super::program::{Parts, Workshop, command};

const FRAME_BYTES: usize = 1024;
/// About 2 GB of log, at 100 ranges.
const SECONDS: u64 = 140_000;
/// A magic, a size of 4,096 and a good Header: only the checksum can refuse it.
const FALSE_START: &[u8; 16] = b"\x89RKF\x01\x00\x00\x10\x01\x06\x01\x01\x01\x01\x01\x01";

#[derive(clap::Args)]
pub struct Options {
    /// Use short logs and an unoptimised command: only check that the benchmark works.
    #[arg(long)]
    quick: bool,
}

pub fn bench(options: &Options) -> Result<()> {
    let workshop = Workshop::new(options.quick)?;
    let folder = tempfile::tempdir_in(&workshop.folder)?;
    let (log, other) = (folder.path().join("bench.rkf"), folder.path().join("other"));
    let shortening = if options.quick { 400 } else { 1 };
    log_writer(&workshop, 100)?(SECONDS / shortening, &log)?;
    let length = fs::metadata(&log)?.len();

    let mut table = Table::new(&["Input", "MB", "report, s", "x md5sum", "ns a byte", "peak MiB"]);
    let mut row = |label: &str, path: &Path, status| -> Result<()> {
        let (mut ours, mut theirs, mut peak_kib) = (f64::MAX, f64::MAX, 0);
        for _ in 0..3 {
            let (seconds, kib) = measure(workshop.command().arg("report").arg(path), status)?;
            (ours, peak_kib) = (ours.min(seconds), peak_kib.max(kib));
            theirs = theirs.min(measure(Command::new("md5sum").arg(path), 0)?.0);
        }
        let (bytes, mib) = (fs::metadata(path)?.len() as f64, peak_kib as f64 / 1024.0);
        let figures =
            [(bytes / 1e6, 0), (ours, 2), (ours / theirs, 2), (ours / bytes * 1e9, 2), (mib, 1)];
        table.row(label, figures.map(|(figure, decimals)| format!("{figure:.decimals$}")));
        Ok(())
    };
    io::copy(&mut File::open(&log)?.take(length / 10), &mut File::create(&other)?)?;
    row("A log of 100 busy ranges", &other, 0)?;
    row("Ten times as long", &log, 0)?;
    lose_a_fifth(&log, &other)?;
    row("That, without every fifth frame", &other, 0)?;
    for (label, share) in [("A false frame start every 16 bytes", 100), ("Ten times as many", 10)] {
        let mut garbage = BufWriter::new(File::create(&other)?);
        (0..length / share / 16).try_for_each(|_| garbage.write_all(FALSE_START))?;
        garbage.flush()?;
        row(label, &other, 2)?;
    }
    println!("{table}");
    drop(folder);
    super::chain::bench(&workshop, shortening)?;
    super::answers::bench(&workshop, shortening)
}

/// What has the strict library write so many seconds of busy ranges to a log, on a simulated clock.
pub(super) fn log_writer(
    workshop: &Workshop,
    ranges: u32,
) -> Result<impl Fn(u64, &Path) -> Result<()>> {
    let sources = ["log_rate.c", "support/strict_run.c", "support/output.c"];
    let flags = ["-DNVTX_NO_IMPL", "-DCYCLES_PER_SECOND=30", &format!("-DRANGES={ranges}")];
    let writer =
        workshop.build("long_log", &Parts::new(&sources, &flags, &["-lrangekeeper_strict"]))?;
    Ok(move |seconds: u64, log: &Path| {
        let folder = tempfile::tempdir_in(&workshop.folder)?;
        workshop.record_in(folder.path(), command(&writer).args(["0", &seconds.to_string()]))?;
        Ok(fs::rename(folder.path().join("bench.rkf"), log)?)
    })
}

fn lose_a_fifth(log: &Path, lossy: &Path) -> Result<()> {
    let (mut from, mut to) = (File::open(log)?, BufWriter::new(File::create(lossy)?));
    let mut frames = [0; 5 * FRAME_BYTES];
    while from.read_exact(&mut frames).is_ok() {
        to.write_all(&frames[FRAME_BYTES..])?;
    }
    Ok(to.flush()?)
}

/// Its seconds, and its peak resident KiB.
pub(super) fn measure(command: &mut Command, expected: i32) -> Result<(f64, i64)> {
    let began = Instant::now();
    let child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?.id();
    let mut status = 0;
    // SAFETY: zeros are a valid `rusage`, and the call writes only that and `status`.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        ensure!(libc::wait4(child.cast_signed(), &mut status, 0, &mut usage) > 0, "cannot wait");
        usage
    };
    ensure!(libc::WIFEXITED(status) && libc::WEXITSTATUS(status) == expected, "{command:?} failed");
    Ok((began.elapsed().as_secs_f64(), usage.ru_maxrss))
}
