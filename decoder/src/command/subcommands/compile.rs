//! `rangekeeper compile`.

use super::output::{self, medium};
use crate::command::config::{self, c_array};
use crate::command::{render, units};
use crate::report::Configuration;
use anyhow::Result;
use clap::Args;
use std::path::PathBuf;

#[derive(Args)]
pub struct Arguments {
    /// A configuration in TOML, or a compiled one
    #[arg(value_name = "FILE")]
    file: PathBuf,
    /// Write the compiled configuration to this file, for RANGEKEEPER_CONFIG
    #[arg(short, long, value_name = "BLOB")]
    out: Option<PathBuf>,
    /// Write it as a C array of this name, for rangekeeper_configure
    #[arg(long, value_name = "NAME", value_parser = c_array::identifier)]
    c_array: Option<String>,
}

pub fn main(Arguments { file, out, c_array }: Arguments) -> Result<()> {
    let config::Compiled { bytes: compiled, percentiles, for_gate } = config::load(&file)?;
    let bytes = match (c_array, &out) {
        (Some(name), _) => c_array::write(&name, &compiled).into_bytes(),
        (None, Some(_)) => compiled,
        (None, None) => {
            let configuration = Configuration::of_blob(&config::open(&compiled)?);
            render::configuration::whole(&configuration, medium(None).columns).into_bytes()
        }
    };
    output::check(out.as_deref(), &[&file])?;
    output::write(out.as_deref(), &bytes)?;
    if percentiles > 0 {
        let limits = units::counted(percentiles as u64, "percentile limit");
        super::warn(format_args!("left out {limits}, which only `gate` checks, from the TOML"));
    }
    let keys = [
        ("shutdown", for_gate.shutdown_ns.is_some()),
        ("periods_by_count", for_gate.periods_by_count),
    ];
    for (key, _) in keys.into_iter().filter(|(_, is_set)| *is_set) {
        super::warn(format_args!("left out `{key}`, which only `gate` uses, from the TOML"));
    }
    Ok(())
}
