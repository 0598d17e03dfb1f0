//! The libraries that belong to this command.

use std::env;
use std::path::PathBuf;

pub const HOW_TO_GET: &str = "They come with the wheel and with the tarball, and not with `cargo install`. \
    Install one of those, or run `pip install git+URL` with the URL of Rangekeeper's repository, or \
    `cargo xtask dist` in its checkout";

/// From the folder above the command's: a wheel's, a tarball's, and that of the build that made it.
const PREFIXES: [&str; 3] = ["libexec/rangekeeper", "", "dist"];

/// The folder that has `include` and `lib`.
pub fn prefix() -> Option<PathBuf> {
    // Every build has the strict library.
    Some(library("librangekeeper_strict.a")?.ancestors().nth(2)?.into())
}

pub fn library(file: &str) -> Option<PathBuf> {
    let command = env::current_exe().ok()?;
    let above = command.parent()?.parent()?;
    PREFIXES
        .into_iter()
        .map(|prefix| above.join(prefix).join("lib").join(file))
        .find(|it| it.is_file())
}
