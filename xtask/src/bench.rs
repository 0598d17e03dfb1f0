//! `cargo xtask bench`: what a push/pop pair costs, as a multiple of two bare counter reads.

use std::process::Command;

use anyhow::{Context, Result};

use crate::{WARNINGS, cc, dist, headers, root, run, work_dir};

pub fn run_all() -> Result<()> {
    let prefix = dist::libraries()?;
    let program = work_dir("bench")?.join("pair");
    run(cc()
        .args(WARNINGS)
        .args(["-O2", "-isystem"])
        .arg(headers::current()?)
        .arg("-I")
        .arg(prefix.join("include"))
        .args(["harness.c", "pair.c"].map(|file| root().join("bench").join(file)))
        .arg("-L")
        .arg(prefix.join("lib"))
        .args(["-lrangekeeper_strict", "-o"])
        .arg(&program))?;
    let output = run(&mut Command::new(program))?;
    println!(
        "{:28}{:>9}{:>9}{:>9}{:>9}{:>9}",
        "One pair", "x floor", "ns", "median", "p99", "p99.9"
    );
    let mut floor = None;
    for line in output.lines() {
        let (name, figures) = line.split_once('\t').context("a case has figures")?;
        let figures = figures.split('\t').map(str::parse).collect::<Result<Vec<f64>, _>>()?;
        let typical = *figures.first().context("a case has figures")?;
        let columns: String = figures.iter().map(|nanos| format!("{nanos:9.1}")).collect();
        println!("{name:28}{:9.2}{columns}", typical / *floor.get_or_insert(typical));
    }
    Ok(())
}
