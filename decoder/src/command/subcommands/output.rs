//! Where a command's result goes: to the file that `--out` names, or to standard output.

use crate::command::render::Medium;
use crate::input::Input;
use crate::text;
use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    /// For people
    Table,
    /// Everything, for programs
    Json,
}

/// `-` is standard output.
fn file(out: Option<&Path>) -> Option<&Path> {
    out.filter(|path| *path != "-")
}

/// `run --out` names the log, so it is an easy slip to give another command's `--out` one.
/// `sources` are the other files that the result is made from.
pub fn check(out: Option<&Path>, sources: &[&Path]) -> Result<()> {
    let Some(out) = file(out) else { return Ok(()) };
    let name = text::path(out);
    let is_log = out.is_file() && Input::path(out, 0).is_ok_and(|input| input.has_frame());
    ensure!(!is_log, "{name}: this is a log, which would be overwritten");
    let identity = |path| fs::metadata(path).ok().map(|file| (file.dev(), file.ino()));
    let is_source =
        out.is_file() && sources.iter().any(|source| identity(*source) == identity(out));
    ensure!(!is_source, "{name}: this would overwrite the file that it is made from");
    Ok(())
}

/// A reader that has left is no error, and changes no verdict.
pub fn write(out: Option<&Path>, bytes: &[u8]) -> Result<()> {
    match file(out) {
        Some(path) => fs::write(path, bytes).with_context(|| text::path(path)),
        None => match io::stdout().write_all(bytes) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            result => result.context("standard output"),
        },
    }
}

/// For a result that is written bit by bit. A file appears whole or not at all.
pub fn stream<T>(
    out: &Path,
    write: impl FnOnce(&mut (dyn Write + Send)) -> Result<T>,
) -> Result<T> {
    let buffered = |to: &mut (dyn Write + Send)| {
        let mut to = BufWriter::new(to);
        let result = write(&mut to)?;
        to.flush()?;
        anyhow::Ok(result)
    };
    if out == "-" {
        return buffered(&mut io::stdout());
    }
    let to_file = || {
        if out.exists() && !out.is_file() {
            return buffered(&mut File::create(out)?);
        }
        // Through a link, and not in its place.
        let out = fs::canonicalize(out).or_else(|_| std::path::absolute(out))?;
        let (folder, mode) = (out.parent().unwrap_or(&out), Permissions::from_mode(0o666));
        let mut file = tempfile::Builder::new()
            .prefix(".rangekeeper-")
            .permissions(mode)
            .tempfile_in(folder)?;
        super::signals::remove_first(file.path())?;
        let result = buffered(file.as_file_mut())?;
        file.persist(&out)?;
        Ok(result)
    };
    to_file().with_context(|| text::path(out))
}

pub fn medium(out: Option<&Path>) -> Medium {
    let is_terminal = file(out).is_none() && io::stdout().is_terminal();
    let asked = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    let measured = terminal_size::terminal_size_of(io::stdout()).filter(|_| is_terminal);
    let columns = asked.filter(|&columns| columns > 0);
    Medium { is_terminal, columns: columns.or(measured.map(|(width, _)| width.0.into())) }
}
