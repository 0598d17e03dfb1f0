//! Compares Rangekeeper with Nsight Systems on one binary.

use std::collections::BTreeMap;
use std::path::{self, Path};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::{dist, run, thrust};

/// Instances, by style and range.
type Counts = BTreeMap<(String, String), u64>;

/// Nsight displaces the static hook, so the program runs once under each tool.
pub fn nsys_check(nsys: &Path) -> Result<()> {
    let nsys = path::absolute(nsys)?;
    let command = dist::all()?.join("bin/rangekeeper");
    let folder = tempfile::tempdir()?;
    let program = thrust::build(folder.path())?;

    let profile =
        ["profile", "--trace=nvtx", "--sample=none", "--cpuctxsw=none", "--output=thrust"];
    run(offline(&nsys).current_dir(&folder).args(profile).arg(&program))?;
    let stats = ["stats", "--report=nvtx_sum", "--format=csv", "thrust.nsys-rep"];
    let theirs = counts(&run(offline(&nsys).current_dir(&folder).args(stats))?)?;

    run(Command::new(&program).current_dir(&folder).env("RANGEKEEPER_OUT", "thrust.rkf"))?;
    let report = ["report", "--format=nsys-csv", "thrust.rkf"];
    let ours = counts(&run(Command::new(command).current_dir(&folder).args(report))?)?;

    print!("{}", run(offline(&nsys).arg("--version"))?);
    for ((style, range), instances) in &theirs {
        println!("{instances:>8}  {style}  {range}");
    }
    ensure!(ours == theirs, "Rangekeeper's rows differ: {ours:#?}");
    println!("Rangekeeper gives the same {} names and counts.", ours.len());
    Ok(())
}

/// Runs Nsight in a network namespace that has only loopback, so that it can reach nothing.
fn offline(nsys: &Path) -> Command {
    let mut command = Command::new("unshare");
    command.args([
        "--map-root-user",
        "--net",
        "sh",
        "-c",
        r#"ip link set lo up && exec "$@""#,
        "sh",
    ]);
    command.arg(nsys).env_remove("RANGEKEEPER_OUT");
    command
}

/// Reads `nvtx_sum` as CSV. Nsight puts progress lines before the heading.
fn counts(csv: &str) -> Result<Counts> {
    let rows = csv.lines().skip_while(|line| !line.starts_with("Time (%),")).skip(1);
    let mut counts = Counts::new();
    for row in rows.take_while(|row| !row.is_empty()) {
        let columns: Vec<_> = row.splitn(10, ',').collect();
        let columns: [_; 10] =
            columns.try_into().ok().with_context(|| format!("short row: {row}"))?;
        let [_, _, instances, .., style, range] = columns;
        counts.insert((style.to_owned(), range.to_owned()), instances.parse()?);
    }
    ensure!(!counts.is_empty(), "no ranges in:\n{csv}");
    Ok(counts)
}
