//! The CUDA wrappers: an object for each entry of `cuda-backend/wrap/calls.inc`, and their link flags.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::root;
use crate::target::Target;

/// One wrapped function.
pub struct Wrapper {
    pub symbol: String,
    /// A use of one of the macros in `wrap.h`.
    pub entry: String,
}

pub fn folder() -> PathBuf {
    root().join("cuda-backend/wrap")
}

pub fn all() -> Result<Vec<Wrapper>> {
    let table = fs::read_to_string(folder().join("calls.inc"))?;
    let mut entries: Vec<String> = Vec::new();
    for line in table.lines() {
        match entries.last_mut() {
            _ if line.starts_with(|first: char| first.is_ascii_uppercase()) => {
                entries.push(line.into())
            }
            Some(entry) if line.starts_with("  ") => entry.push_str(line),
            _ => {}
        }
    }
    Ok(entries.iter().filter_map(|entry| forms(entry)).flatten().collect())
}

fn forms(entry: &str) -> Option<Vec<Wrapper>> {
    let (kind, rest) = entry.split_once('(')?;
    let (name, rest) = rest.split_once(',')?;
    let form = |kind, suffix| Wrapper {
        symbol: format!("{name}{suffix}"),
        entry: format!("{kind}({name}{suffix},{rest}"),
    };
    Some(match kind {
        "LAUNCH" => vec![form(kind, ""), form("LAUNCH_PTSZ", "_ptsz")],
        "LAUNCH_LEGACY" => vec![form("LAUNCH", "")],
        _ => vec![form(kind, "")],
    })
}

/// The contents of the response file that users give their compiler.
///
/// The linker also renames the driver calls of the shared libraries that it reads, though only for
/// its own checks: without the last flag, it would miss their wrappers.
pub fn link_flags() -> Result<String> {
    let wraps = all()?.into_iter().map(|wrapper| format!("-Wl,--wrap={}\n", wrapper.symbol));
    Ok(wraps.chain(["-Wl,--allow-shlib-undefined\n".into()]).collect())
}

/// Each module must call the runtime that it was linked with, which may be a static one of its own.
/// It must also come to its own exit handler. But GNU ld refuses a hidden wrapper of a driver call that
/// a shared library makes too. It does not see such calls of the runtime, whose symbols have versions.
fn visibility(symbol: &str) -> &'static str {
    if symbol.contains("cuda") { "-fvisibility=hidden" } else { "-fvisibility=protected" }
}

/// Compiles what has changed since the last call, and returns every object.
pub fn compile(target: &Target, work: &Path) -> Result<Vec<PathBuf>> {
    let header = fs::read_to_string(folder().join("wrap.h"))?;
    let mut objects = Vec::new();
    for Wrapper { symbol, entry } in all()? {
        let [source, object] =
            ["c", "o"].map(|extension| work.join(format!("wrap_{symbol}.{extension}")));
        let text = format!("{header}\n{entry}\n");
        if !object.exists() || fs::read_to_string(&source).is_ok_and(|old| old != text) {
            let _ = fs::remove_file(&object);
            fs::write(&source, text)?;
            target.compile(target.cc().arg(visibility(&symbol)).arg(&source), &object)?;
        }
        objects.push(object);
    }
    Ok(objects)
}
