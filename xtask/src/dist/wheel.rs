//! The prefix as a wheel, for pip. It has no Python in it.

use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use sha2::{Digest, Sha256};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::VERSION;
use super::libraries::SHARED_RUNTIME;
use super::prefix::Prefix;
use crate::target::Target;
use crate::{old_glibc, root};

const COMMAND: &str = "bin/rangekeeper";

/// It replaces the folder's earlier wheels for this processor, so that a pattern finds one.
pub fn make(target: &Target, prefix: &Prefix, folder: &Path) -> Result<PathBuf> {
    let (processor, mut release) = (target.processor(), old_glibc::RELEASE);
    for linked in [COMMAND, &format!("lib/{SHARED_RUNTIME}")] {
        release = release.max(old_glibc::needed_by(&prefix.folder.join(linked))?);
    }
    // The pip of Ubuntu 20.04 is too old to know the first.
    let platforms = [format!("manylinux_2_{release}_{processor}"), format!("linux_{processor}")];
    let (name, mut files) = (format!("rangekeeper-{VERSION}"), Vec::new());
    for file in prefix.files() {
        if let Some(place) = place_of(&file) {
            files.push((format!("{name}.data/{place}"), fs::read(prefix.folder.join(file))?));
        }
    }
    let tags: String = platforms.iter().map(|it| format!("Tag: py3-none-{it}\n")).collect();
    let wheel = format!("Wheel-Version: 1.0\nGenerator: xtask\nRoot-Is-Purelib: false\n{tags}");
    files.push((format!("{name}.dist-info/METADATA"), metadata()?.into()));
    files.push((format!("{name}.dist-info/WHEEL"), wheel.into()));
    let line = |(path, bytes): &(String, Vec<u8>)| {
        format!("{path},sha256={},{}\n", URL_SAFE_NO_PAD.encode(Sha256::digest(bytes)), bytes.len())
    };
    let record = format!("{name}.dist-info/RECORD");
    files.push((
        record.clone(),
        format!("{}{record},,\n", files.iter().map(line).collect::<String>()).into(),
    ));

    let mut zip = ZipWriter::new(
        tempfile::Builder::new().permissions(Permissions::from_mode(0o644)).tempfile_in(folder)?,
    );
    for (path, bytes) in &files {
        let mode = if path.contains(".data/scripts/") { 0o755 } else { 0o644 };
        zip.start_file(
            path,
            SimpleFileOptions::default().compression_level(Some(2)).unix_permissions(mode),
        )?;
        zip.write_all(bytes)?;
    }
    let partial = zip.finish()?;
    for entry in fs::read_dir(folder)? {
        let (entry, end) = (entry?, format!("_{processor}.whl"));
        if entry
            .file_name()
            .to_str()
            .is_some_and(|it| it.starts_with("rangekeeper-") && it.ends_with(&end))
        {
            fs::remove_file(entry.path())?;
        }
    }
    let path = folder.join(format!("{name}-py3-none-{}.whl", platforms.join(".")));
    partial.persist(&path)?;
    Ok(path)
}

/// The libraries get a prefix of their own, or `-L` and `-I` would bring in all else that is in the environment.
fn place_of(file: &Path) -> Option<String> {
    let (path, top) = (file.display(), file.iter().next()?.to_str()?);
    match top {
        _ if file == COMMAND => Some("scripts/rangekeeper".into()),
        "include" | "lib" => Some(format!("data/libexec/rangekeeper/{path}")),
        "share" if !file.starts_with("share/rangekeeper") => Some(format!("data/{path}")),
        _ => None,
    }
}

fn metadata() -> Result<String> {
    Ok(format!(
        "Metadata-Version: 2.1\nName: rangekeeper\nVersion: {VERSION}\n\
         Summary: Always-on timing statistics and supervision for code with NVTX annotations\n\
         License: {}\nDescription-Content-Type: text/markdown\n\n{}",
        env!("CARGO_PKG_LICENSE"),
        fs::read_to_string(root().join("README.md"))?
    ))
}
