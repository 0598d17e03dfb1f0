//! The prefix as one file, whose bytes depend on nothing but the files' names and contents.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use flate2::Compression;
use flate2::write::GzEncoder;
use tar::{Builder, HeaderMode};

use super::prefix::Prefix;
use super::{Options, VERSION};

pub fn make(options: &Options, prefix: &Prefix, folder: &Path) -> Result<PathBuf> {
    let machine = format!("{}-linux", std::env::consts::ARCH);
    let build = options.target.name().replace("host", &machine);
    let name = format!(
        "rangekeeper-{VERSION}-{build}{}",
        if options.debug_commands { "-debug" } else { "" }
    );
    let path = folder.join(format!("{name}.tar.gz"));
    let partial =
        tempfile::Builder::new().permissions(Permissions::from_mode(0o644)).tempfile_in(folder)?;
    let mut tarball = Builder::new(GzEncoder::new(partial, Compression::fast()));
    tarball.mode(HeaderMode::Deterministic);
    for file in prefix.files() {
        tarball.append_path_with_name(prefix.folder.join(&file), Path::new(&name).join(file))?;
    }
    tarball.into_inner()?.finish()?.persist(&path)?;
    Ok(path)
}
