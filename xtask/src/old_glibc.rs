//! A C compiler whose programs run on an older glibc than this machine's.
//!
//! A link takes the newest version of each symbol that its glibc has. Zig's compiler brings headers
//! and stubs for every release, so it stands in for a sysroot. It is fetched into the target folder.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use object::read::elf::ElfFile64;
use object::{Endianness, elf};

use crate::{pip, work_dir};

/// The release of glibc 2 that Ubuntu 20.04 has, and with it JetPack 5.
pub const RELEASE: u32 = 31;
const ZIG: &str = "0.15.2";

/// A script that is called as `cc` is.
pub fn compiler(processor: &str) -> Result<PathBuf> {
    let tree =
        pip::install(&format!("zig-{ZIG}"), &[&format!("ziglang=={ZIG}")]).with_context(|| {
            format!(
                "linking for glibc 2.{RELEASE} needs pip. To use this machine's glibc instead, pass --native. For a \
             toolchain of your own with --target, set CROSS_COMPILE, as in CROSS_COMPILE={processor}-linux-gnu-"
            )
        })?;
    let folder = work_dir("zig")?;
    let script = format!(
        r#"#!/bin/sh
here=$(dirname "$0")
export ZIG_GLOBAL_CACHE_DIR="$here/cache" ZIG_LOCAL_CACHE_DIR="$here/cache"
# Leaves out what rustc and build scripts pass, and Zig refuses.
for word; do
    shift
    case $word in --target=* | -Wl,--fix-cortex-a53-843419) ;; *) set -- "$@" "$word" ;; esac
done
exec "$here/../toolkits/{}/ziglang/zig" cc -target {processor}-linux-gnu.2.{RELEASE} -fno-sanitize=undefined "$@"
"#,
        tree.file_name().unwrap_or_default().display()
    );
    let path = folder.join(format!("{processor}-cc"));
    if !fs::read_to_string(&path).is_ok_and(|old| old == script) {
        let partial = tempfile::NamedTempFile::new_in(&folder)?.into_temp_path();
        fs::write(&partial, script)?;
        fs::set_permissions(&partial, Permissions::from_mode(0o755))?;
        partial.persist(&path)?;
    }
    Ok(path)
}

/// The latest release of glibc 2 whose symbols a program or a shared object asks for.
pub fn needed_by(path: &Path) -> Result<u32> {
    let bytes = fs::read(path)?;
    let file = ElfFile64::<Endianness>::parse(&bytes[..])?;
    let (endian, sections) = (file.endian(), file.elf_section_table());
    let (mut files, link) =
        sections.gnu_verneed(endian, &bytes[..])?.context("no symbol has a version")?;
    let (names, mut latest) = (sections.strings(endian, &bytes[..], link)?, 0);
    while let Some((_, mut versions)) = files.next()? {
        while let Some(version) = versions.next()? {
            let name = str::from_utf8(elf::Vernaux::name(version, endian, names)?)?;
            let release = name.strip_prefix("GLIBC_2.").and_then(|rest| rest.split('.').next());
            latest = latest.max(release.map_or(Ok(0), str::parse)?);
        }
    }
    Ok(latest)
}
