//! Where a command's result goes: to the file that `--out` names, or to standard output.

use super::replace;
use crate::command::render::Medium;
use crate::input::Input;
use crate::text;
use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

const STANDARD_OUTPUT: &str = "/dev/stdout";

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
    let is_source = sources.iter().any(|source| are_one(Some(out), source));
    ensure!(!is_source, "{name}: this would overwrite the file that it is made from");
    Ok(())
}

/// Whether what is written to `out` would replace the other file, however the two are spelled.
pub fn are_one(out: Option<&Path>, other: &Path) -> bool {
    let out = file(out).unwrap_or(STANDARD_OUTPUT.as_ref());
    match [out, other].map(fs::metadata) {
        [Ok(a), Ok(b)] => a.is_file() && (a.dev(), a.ino()) == (b.dev(), b.ino()),
        _ => replace::destination(out).is_ok_and(|it| Some(it) == replace::destination(other).ok()),
    }
}

/// A reader that has left is no error, and changes no verdict.
pub fn write(out: Option<&Path>, bytes: &[u8]) -> Result<()> {
    let has_left = |error: &io::Error| error.kind() == ErrorKind::BrokenPipe;
    match stream(out.unwrap_or("-".as_ref()), |to| Ok(to.write_all(bytes)?)) {
        Err(error) if error.downcast_ref().is_some_and(has_left) => Ok(()),
        result => result,
    }
}

/// For a result that is written bit by bit. A file appears whole, or stays as it was.
pub fn stream<T>(
    out: &Path,
    write: impl FnOnce(&mut (dyn Write + Send)) -> Result<T>,
) -> Result<T> {
    let buffered = |to: &mut (dyn Write + Send)| {
        let mut to = BufWriter::new(Noting { to, failure: None });
        let result = write(&mut to).and_then(|result| Ok(to.flush().map(|()| result)?));
        to.get_mut().failure.take().map_or(result, |failure| Err(failure.into()))
    };
    if out == "-" || are_one(None, out) {
        return buffered(&mut io::stdout()).context("standard output");
    }
    let to_file = || match out.exists() && !out.is_file() {
        true => buffered(&mut File::create(out)?),
        false => replace::whole(out, |file| buffered(file)),
    };
    to_file().with_context(|| text::path(out))
}

/// Keeps the first error, which the libraries of the formats would hide in their own.
struct Noting<'a> {
    to: &'a mut (dyn Write + Send),
    failure: Option<io::Error>,
}

impl Noting<'_> {
    fn note<T>(&mut self, result: io::Result<T>) -> io::Result<T> {
        result.map_err(|error| match error.kind() {
            ErrorKind::Interrupted => error,
            _ => self.failure.get_or_insert(error).kind().into(),
        })
    }
}

impl Write for Noting<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let result = self.to.write(bytes);
        self.note(result)
    }

    fn flush(&mut self) -> io::Result<()> {
        let result = self.to.flush();
        self.note(result)
    }
}

pub fn medium(out: Option<&Path>) -> Medium {
    let is_terminal = file(out).is_none() && io::stdout().is_terminal();
    let asked = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    let measured = terminal_size::terminal_size_of(io::stdout()).filter(|_| is_terminal);
    let columns = asked.filter(|&columns| columns > 0);
    Medium { is_terminal, columns: columns.or(measured.map(|(width, _)| width.0.into())) }
}
