//! Turns Cargo's static library into an object that is fit to ship.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::target::Target;
use crate::{protection, root, run};

/// The panic handler calls this, and nothing defines it.
const PANIC_SYMBOL: &str = "rangekeeper_can_panic";

/// Makes one object of what Cargo's archive needs, with only the public symbols left global. The
/// archive as it is would displace libm's functions, and clash with other Rust libraries.
pub fn extract_runtime(target: &Target, built: &Path, object: &Path) -> Result<()> {
    extract(target, built, object, &[])
}

/// The same with the symbols that `NVTX_INJECTION64_PATH` asks for. Only the shared runtime has them.
pub(super) fn extract_injectable(target: &Target, built: &Path, object: &Path) -> Result<()> {
    extract(
        target,
        built,
        object,
        &["InitializeInjectionNvtx2", "InitializeInjectionNvtxExtension"],
    )
}

/// The same code as an extracted object has, with its line tables and its marks of loop bounds.
pub(super) fn with_lines(object: &Path) -> PathBuf {
    object.with_extension("lines.o")
}

fn extract(target: &Target, built: &Path, object: &Path, more: &[&str]) -> Result<()> {
    let mut public = public_symbols(target, built)?;
    public.extend(more.iter().copied().map(String::from));
    let atomics = object.with_extension("atomics.o");
    let atomics = target.chooses_atomics_at_load().then_some(&atomics);
    if let Some(atomics) = atomics {
        target.compile(target.cc().arg(root().join("ffi/link/atomics.c")), atomics)?;
    }
    run(target
        .tool("ld")
        .args(["--relocatable", "--gc-sections", "--force-group-allocation"])
        .args(public.iter().map(|symbol| format!("--undefined={symbol}")))
        .args(atomics)
        .arg(built)
        .arg("-o")
        .arg(with_lines(object)))?;
    run(target
        .tool("objcopy")
        .args(["--strip-debug", "--remove-section=.llvmbc", "--remove-section=.llvmcmd"])
        .args(public.iter().map(|symbol| format!("--keep-global-symbol={symbol}")))
        .arg(with_lines(object))
        .arg(object))?;
    let undefined =
        run(target.tool("nm").args(["--undefined-only", "--just-symbols"]).arg(object))?;
    ensure!(
        !undefined.lines().any(|symbol| symbol == PANIC_SYMBOL),
        "{} can panic",
        built.display()
    );
    protection::mark(target, object)
}

/// `readelf`, because `nm` would try to read the standard library's bitcode with an older plugin.
fn public_symbols(target: &Target, archive: &Path) -> Result<Vec<String>> {
    let table = run(target.tool("readelf").args(["--symbols", "--wide"]).arg(archive))?;
    let functions =
        table.lines().filter_map(|line| match line.split_whitespace().collect::<Vec<_>>()[..] {
            [_, _, _, "FUNC", "GLOBAL" | "WEAK", "DEFAULT", _, name] => Some(name),
            _ => None,
        });
    let is_public = |name: &&str| {
        (name.starts_with("nvtx") || name.starts_with("rangekeeper_"))
            && !name.starts_with("rangekeeper_library_")
    };
    Ok(functions.filter(is_public).map(String::from).collect())
}
