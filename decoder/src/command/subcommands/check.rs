//! `rangekeeper check`.

use super::output::{self, Format, medium};
use super::{FAILED, explain, warn};
use crate::command::check::{Checker, Mode, Root, Search, table};
use crate::command::render::json;
use crate::text;
use anyhow::Result;
use clap::Args;
use std::env;
use std::path::PathBuf;

#[derive(Args)]
pub struct Arguments {
    /// Programs, shared libraries or plugins. The libraries that they need are checked too
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Let files with this name or path pass; * and ? are wildcards. May be repeated
    #[arg(long = "allow", value_name = "PATTERN")]
    allowed: Vec<String>,
    /// Also require the strict library, and that NVIDIA's injection loader is gone
    #[arg(long)]
    strict: bool,
    /// The program will run with the shared runtime in NVTX_INJECTION64_PATH, as under `run`
    #[arg(long, conflicts_with = "strict")]
    injected: bool,
    /// Look for libraries in this copy of the target's file system
    #[arg(long, value_name = "FOLDER", default_value = "/")]
    sysroot: PathBuf,
    /// How to write the verdicts
    #[arg(short, long, value_enum, default_value_t = Format::Table)]
    format: Format,
}

/// Returns the exit status. One unusable file does not keep the others from being checked.
pub fn main(arguments: Arguments) -> Result<u8> {
    let Arguments { files, allowed, strict, injected, sysroot, format } = arguments;
    let search = Search::new(Root::new(&sysroot)?, env::var_os("LD_LIBRARY_PATH"));
    let mode = match (strict, injected) {
        (true, _) => Mode::Strict,
        (_, true) => Mode::Injected,
        _ => Mode::Plain,
    };
    let checker = Checker { search, mode, allowed };
    let (mut all, mut status) = (Vec::new(), 0);
    for file in &files {
        match checker.check(file) {
            Ok(checked) => all.push(checked),
            Err(error) => status = explain(&error),
        }
    }
    if all.iter().any(|checked| !checked.passed) {
        status = status.max(FAILED);
    }
    let text = match format {
        Format::Table => {
            let columns = medium(None).columns;
            all.iter().map(|it| table::render(it, columns)).collect::<Vec<_>>().join("\n")
        }
        Format::Json => {
            let whole = serde_json::json!({ "passed": status == 0, "strict": strict, "injected": injected, "files": all });
            json::pretty(&whole)?
        }
    };
    output::write(None, text.as_bytes())?;
    for pattern in &checker.allowed {
        if !all.iter().flat_map(|it| &it.modules).any(|row| row.is_called(pattern)) {
            warn(format_args!("--allow {} matches no file", text::printable(pattern)));
        }
    }
    Ok(status)
}
