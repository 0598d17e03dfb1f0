//! `rangekeeper flags`. They are those of the package's files for pkg-config.

use super::{output, warn};
use crate::command::installation::{self, HOW_TO_GET};
use crate::text;
use anyhow::{Context, Result};
use clap::Args;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

#[derive(Args)]
pub struct Arguments {
    /// For the strict library, in place of the self-starting one
    #[arg(long, conflicts_with = "shared")]
    strict: bool,
    /// For a plugin, in place of a program
    #[arg(long)]
    shared: bool,
    /// Also time GPU work
    #[arg(long)]
    cuda: bool,
    /// Only the compiler's flags
    #[arg(long)]
    cflags: bool,
    /// Only the linker's flags
    #[arg(long)]
    libs: bool,
    /// The folder for CMAKE_PREFIX_PATH, in place of any flags
    #[arg(long, conflicts_with_all = ["strict", "shared", "cuda", "cflags", "libs"])]
    prefix: bool,
}

pub fn main(arguments: &Arguments) -> Result<()> {
    let prefix = installation::prefix()
        .with_context(|| format!("this command has no libraries. {HOW_TO_GET}"))?;
    let line = match arguments.prefix {
        true => prefix.as_os_str().as_bytes().into(),
        false => flags(arguments, &prefix)?,
    };
    output::write(None, &[&line[..], b"\n"].concat())
}

fn flags(arguments: &Arguments, prefix: &Path) -> Result<Vec<u8>> {
    let Arguments { strict, shared, cuda, cflags, libs, .. } = *arguments;
    let cuda = cuda.then_some("rangekeeper-cuda");
    let modules = match (strict, shared) {
        (true, _) => [cuda, Some("rangekeeper-strict")],
        // In this order plugins share the GPU's runtime too.
        (_, true) => [Some("rangekeeper-shared"), cuda],
        _ => [cuda, Some("rangekeeper")],
    };
    let mut texts = Vec::new();
    for module in modules.into_iter().flatten() {
        let path = prefix.join(format!("lib/pkgconfig/{module}.pc"));
        let lack =
            || format!("the libraries in {} were built without {module}", text::path(prefix));
        texts.push(fs::read_to_string(path).with_context(lack)?);
    }
    let field = |name| {
        texts.iter().flat_map(|text| text.lines()).filter_map(move |line| line.strip_prefix(name))
    };
    let mut parts = Vec::new();
    if cflags || !libs {
        parts.extend(field("Cflags:"));
    }
    if libs || !cflags {
        parts.extend(field("Libs:"));
        parts.extend(shared.then_some("-Wl,-rpath,${libdir}"));
        // Or the first call of each function of the C library would go through the loader.
        parts.extend(strict.then_some("-Wl,-z,now"));
    }
    let words: indexmap::IndexSet<_> = parts.into_iter().flat_map(str::split_whitespace).collect();
    let folder = escaped(prefix.as_os_str().as_bytes());
    let placed = words.into_iter().map(|word| {
        let word = word
            .replace("${includedir}", "${prefix}/include")
            .replace("${libdir}", "${prefix}/lib");
        Vec::from_iter(word.split("${prefix}").map(str::as_bytes)).join(&folder[..])
    });
    if folder.len() > prefix.as_os_str().len() {
        warn(
            "the libraries' path has characters that are escaped for a shell. Make takes them as they are; in a shell, put `eval` before the command",
        );
    }
    Ok(Vec::from_iter(placed).join(&b' '))
}

/// As pkg-config does it.
fn escaped(path: &[u8]) -> Vec<u8> {
    let is_special = |byte: &u8| b" \t\"'\\$`&|;<>()*?[]{}#!".contains(byte);
    path.iter()
        .flat_map(|byte| is_special(byte).then_some(b'\\').into_iter().chain([*byte]))
        .collect()
}
