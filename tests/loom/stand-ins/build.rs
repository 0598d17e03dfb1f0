//! Copies the lock-free file of bbqueue, at its locked version, into the build.

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=../../../Cargo.lock");
    let said = Command::new(env::var("CARGO")?)
        .args([
            "metadata",
            "--locked",
            "--format-version=1",
            "--filter-platform",
            &env::var("HOST")?,
        ])
        .output()?;
    ensure!(said.status.success(), "{}", String::from_utf8_lossy(&said.stderr));
    let metadata: Value = serde_json::from_slice(&said.stdout)?;
    let file = folder_of("bbqueue", &metadata)?.join("src/traits/coordination/cas.rs");
    // `include!` takes no inner comments.
    let text = fs::read_to_string(&file)?.replace("\n//!", "\n//").replacen("//!", "//", 1);
    fs::write(Path::new(&env::var("OUT_DIR")?).join("cas.rs"), text)?;
    Ok(())
}

fn folder_of(package: &str, metadata: &Value) -> Result<PathBuf> {
    let all = metadata["packages"].as_array().context("no packages")?;
    let [found] = Vec::from_iter(all.iter().filter(|it| it["name"] == package))[..] else {
        anyhow::bail!("the workspace does not have exactly one version of {package}");
    };
    let manifest = Path::new(found["manifest_path"].as_str().context("no manifest")?);
    Ok(manifest.parent().context("no folder")?.into())
}
