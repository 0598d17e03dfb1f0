//! The verdicts, for people.

use super::elf::Runtime;
use super::injection::{SHARED_RUNTIME, VARIABLE};
use super::verdict::Coverage;
use super::{Checked, CheckedModule};
use crate::command::installation;
use crate::text;

/// The longest verdict, and a gap.
const VERDICT_WIDTH: usize = 16;

pub fn render(checked: &Checked, columns: Option<usize>) -> String {
    let outcome = if checked.passed { "passed" } else { "FAILED" };
    let mut out = format!("{}: {outcome}\n", checked.file);
    let indent = " ".repeat(2 + VERDICT_WIDTH + 2);
    let options = wrapping(columns).initial_indent(&indent).subsequent_indent(&indent);
    for row in &checked.modules {
        out += &format!("  {:VERDICT_WIDTH$}{}{}\n", verdict(row), row.name, detail(row));
        let fix = row.fix.as_ref().filter(|_| !row.allowed).map(|fix| format!("Fix: {fix}"));
        for line in row.reason.iter().chain(&fix) {
            out += &(textwrap::fill(line, &options) + "\n");
        }
    }
    out + &on_injection(checked, columns)
}

fn on_injection(checked: &Checked, columns: Option<usize>) -> String {
    let names = checked.awaiting_injection();
    if names.is_empty() {
        return String::new();
    }
    let runtime = installation::library(SHARED_RUNTIME)
        .map_or_else(|| format!("<prefix>/lib/{SHARED_RUNTIME}"), |path| text::path(&path));
    let advice = format!(
        "Prebuilt, with annotations: {}. To record these without relinking, start the program \
         with `rangekeeper run`, or set this beside RANGEKEEPER_OUT and check with --injected:",
        names.join(", ")
    );
    format!("\n{}\n\n    {VARIABLE}={runtime}\n", textwrap::fill(&advice, wrapping(columns)))
}

fn wrapping(columns: Option<usize>) -> textwrap::Options<'static> {
    textwrap::Options::new(columns.unwrap_or(usize::MAX))
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
}

/// Those that fail the check are in capitals.
fn verdict(row: &CheckedModule) -> String {
    let words = match row.verdict {
        Coverage::Recorded => "recorded",
        Coverage::NoAnnotations => "no annotations",
        Coverage::NotRecorded => "not recorded",
        Coverage::NotStrict => "not strict",
        Coverage::CannotTell => "cannot tell",
    };
    if row.passes() { words.into() } else { words.to_uppercase() }
}

fn detail(row: &CheckedModule) -> String {
    let library = row.library.map(|library| match library {
        Runtime::SelfStarting => "self-starting library",
        Runtime::Strict => "strict library",
    });
    let holder = row.library_in.as_ref().filter(|holder| **holder != row.name);
    let reached = library.map(|library| match holder {
        Some(holder) => format!("{library} in {holder}"),
        None => library.into(),
    });
    let place = match &row.path {
        None => Some("not found".into()),
        Some(path) => (!row.passes() && *path != row.name).then(|| path.clone()),
    };
    let parts: Vec<_> =
        [reached, place, row.allowed.then(|| "allowed".into())].into_iter().flatten().collect();
    if parts.is_empty() { String::new() } else { format!(" ({})", parts.join("; ")) }
}
