//! Tracy's client, built from the sources in the crate `tracy-client-sys`.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use super::program::Parts;
use crate::{cargo, cxx, root, run};

pub const HOW_TO_GET: &str = "run `cargo fetch` in bench/peers/tracy-sources";

/// Zones alone, on loopback alone.
const DEFINES: [&str; 11] = [
    "-DNDEBUG",
    "-DTRACY_ENABLE",
    "-DTRACY_ONLY_LOCALHOST",
    "-DTRACY_NO_BROADCAST",
    "-DTRACY_NO_SAMPLING",
    "-DTRACY_NO_SYSTEM_TRACING",
    "-DTRACY_NO_CONTEXT_SWITCH",
    "-DTRACY_NO_CALLSTACK",
    "-DTRACY_NO_CODE_TRANSFER",
    "-DTRACY_NO_CRASH_HANDLER",
    "-DTRACY_NO_FRAME_IMAGE",
];

/// The folder of the sources. Cargo fetches the crate, and builds nothing.
pub fn fetch() -> Result<PathBuf> {
    let metadata = run(cargo()
        .args(["metadata", "--locked", "--format-version=1", "--filter-platform=host-tuple"])
        .arg("--manifest-path")
        .arg(root().join("bench/peers/tracy-sources/Cargo.toml")))
    .context("its sources cannot be fetched")?;
    let metadata: Value = serde_json::from_str(&metadata)?;
    let manifest = metadata["packages"]
        .as_array()
        .and_then(|all| all.iter().find(|package| package["name"] == "tracy-client-sys"))
        .and_then(|package| package["manifest_path"].as_str())
        .context("cargo metadata does not list tracy-client-sys")?;
    Ok(Path::new(manifest).with_file_name("tracy"))
}

pub fn version(sources: &Path) -> Result<String> {
    let header = fs::read_to_string(sources.join("common/TracyVersion.hpp"))?;
    let numbers = header.lines().filter_map(|line| line.split_once(" = ")?.1.strip_suffix(';'));
    Ok(numbers.collect::<Vec<_>>().join("."))
}

/// What a program needs to time Tracy. The client is compiled once, and kept in `folder`.
pub fn parts(sources: &Path, folder: &Path) -> Result<Parts> {
    let mut compile = cxx();
    compile.args(["-std=c++17", "-O3", "-pthread", "-c"]).args(DEFINES);
    compile.arg(sources.join("TracyClient.cpp"));
    let mut hasher = DefaultHasher::new();
    format!("{compile:?}").hash(&mut hasher);
    let client = folder.join(format!("tracy-client-{:x}.o", hasher.finish()));
    if !client.exists() {
        let unfinished = client.with_extension("new");
        run(compile.arg("-o").arg(&unfinished))?;
        fs::rename(unfinished, &client)?;
    }
    let mut parts = Parts::new(&["peers/tracy.cpp", "peers/tracy_drain.cpp"], &DEFINES, &[]);
    parts.compile.extend(["-DWITH_TRACY".into(), "-isystem".into(), sources.into()]);
    parts.link.push(client.into());
    Ok(parts)
}
