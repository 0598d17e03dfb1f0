//! `cargo xtask memory`: what a choice of limits costs, measured on the libraries that it gives.

use std::path::Path;

use anyhow::{Context, Result};

use crate::target::Target;
use crate::{dist, run, work_dir};

/// Of all that a library has. A link with `--gc-sections` leaves out the calls that are not made.
pub struct Size {
    /// Code and constants, and the first values of variables.
    pub code: u64,
    pub ram: u64,
}

pub fn memory(target: &Target) -> Result<()> {
    let prefix = dist::libraries_for(target, &work_dir(format!("dists/{}", target.name()))?)?;
    let lib = prefix.join("lib");
    println!("{:<24}{:>14}{:>14}", "Bytes of", "static RAM", "code");
    for library in ["rangekeeper", "rangekeeper_strict", "rangekeeper_cuda"] {
        // The other file of that name may be a linker script.
        let files = ["_runtime.a", ".a"].map(|ending| lib.join(format!("lib{library}{ending}")));
        if let Some(archive) = files.iter().find(|file| file.exists()) {
            let Size { code, ram } = size(target, archive)?;
            println!("-l{library:<22}{ram:>14}{code:>14}");
        }
    }
    if lib.join("librangekeeper_runtime.a").exists() {
        println!("-lrangekeeper maps more while it records: see docs/cost.md");
    }
    println!("These are the libraries in {}", prefix.display());
    Ok(())
}

/// Of an archive, or of a program.
pub fn size(target: &Target, file: &Path) -> Result<Size> {
    let table = run(target.tool("size").arg("--totals").arg(file))?;
    let totals = table.lines().last().unwrap_or_default().split_whitespace().take(3);
    let totals: Vec<u64> = totals.map(str::parse).collect::<Result<_, _>>()?;
    let [text, data, bss] = totals.try_into().ok().context("size printed no totals")?;
    Ok(Size { code: text + data, ram: data + bss })
}
