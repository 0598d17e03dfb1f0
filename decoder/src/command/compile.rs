//! `rangekeeper compile`.

use super::report::{is_log, medium};
use crate::config::{self, c_array};
use crate::render;
use crate::report::Configuration;
use crate::text;
use anyhow::{Context, Result, ensure};
use clap::Args;
use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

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
    let compiled = config::load(&file)?;
    let bytes = match (c_array, &out) {
        (Some(name), _) => c_array::write(&name, &compiled).into_bytes(),
        (None, Some(_)) => compiled,
        (None, None) => {
            let configuration = Configuration::of_blob(&config::open(&compiled)?);
            render::configuration::whole(&configuration, medium(None).columns).into_bytes()
        }
    };
    let Some(out) = out else { return io::stdout().write_all(&bytes).context("standard output") };
    let name = text::path(&out);
    ensure!(!is_same(&file, &out), "{name}: --out would overwrite the file that it is made from");
    ensure!(!is_log(&out), "{name}: this is a log, which --out would overwrite");
    fs::write(&out, bytes).context(name)
}

fn is_same(a: &Path, b: &Path) -> bool {
    let identity = |path| fs::metadata(path).ok().map(|file| (file.dev(), file.ino()));
    identity(a).is_some_and(|a| Some(a) == identity(b))
}
