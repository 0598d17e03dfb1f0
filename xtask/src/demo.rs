//! The main job, end to end: link an NVTX program, run it with budgets, print its report and its
//! worst incident, and write its page.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::{WARNINGS, cxx, dist, headers, root, run, work_dir};

pub fn demo() -> Result<()> {
    eprintln!("Building the libraries and the command");
    let folder = work_dir("demo")?;
    // Optimising the command would take several times as long as all the rest.
    let dist = dist::with_command(&folder, true)?;
    let (program, log) = (folder.join("pipeline"), folder.join("drive.rkf"));

    eprintln!("Compiling examples/pipeline.cpp, and linking it with -lrangekeeper");
    let mut compile = cxx();
    compile.args(WARNINGS).args(["-std=c++17", "-O2", "-pthread"]);
    compile.arg("-isystem").arg(headers::current()?).arg(root().join("examples/pipeline.cpp"));
    compile.arg("-L").arg(dist.join("lib")).args(["-lrangekeeper", "-ldl", "-o"]).arg(&program);
    run(&mut compile)?;

    eprintln!("Running it for three seconds, with the budgets in examples/pipeline.toml\n");
    // The library appends, and the incidents should be this run's alone.
    fs::write(&log, [])?;
    let rangekeeper = || Command::new(dist.join("bin/rangekeeper"));
    let mut supervised = rangekeeper();
    supervised.args(["run", "--config"]).arg(root().join("examples/pipeline.toml"));
    show(supervised.arg("--out").arg(&log).arg("--").arg(program))?;

    eprintln!("\nThe worst incident, from `rangekeeper incidents {}`\n", log.display());
    show(rangekeeper().args(["incidents", "--limit", "1"]).arg(&log))?;

    let page = folder.join("drive.html");
    show(rangekeeper().args(["report", "--format=html", "--out"]).arg(&page).arg(log))?;
    eprintln!("\nOpen {} for the same with plots", page.display());
    Ok(())
}

/// Runs a command on our own terminal, which the report fits its table to.
fn show(command: &mut Command) -> Result<()> {
    let status = command.status()?;
    ensure!(status.success(), "{command:?} failed ({status})");
    Ok(())
}
