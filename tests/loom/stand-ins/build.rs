//! Copies the lock-free files of heapless and bbqueue, at their locked versions, into the build.

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const FILES: [(&str, &str); 4] = [
    ("heapless", "src/spsc.rs"),
    ("heapless", "src/storage.rs"),
    ("heapless", "src/mpmc.rs"),
    ("bbqueue", "src/traits/coordination/cas.rs"),
];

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
    for (package, file) in FILES {
        let file = folder_of(package, &metadata)?.join(file);
        // `include!` takes no inner comments.
        let text = fs::read_to_string(&file)?.replace("\n//!", "\n//").replacen("//!", "//", 1);
        fs::write(
            Path::new(&env::var("OUT_DIR")?).join(file.file_name().context("no name")?),
            text,
        )?;
    }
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
