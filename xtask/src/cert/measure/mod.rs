//! The measurements, and whether each meets its criterion.

pub mod coverage;
pub(crate) mod instrument;
pub mod mutation;
pub mod sanitizers;
pub mod supply;
pub mod tests;

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

#[derive(Debug, Default)]
pub struct Evidence {
    pub is_met: bool,
    /// One line.
    pub finding: String,
    pub figures: Value,
    /// Markdown, for a page at the top of the package.
    pub details: String,
}

impl Evidence {
    pub fn missing(error: anyhow::Error) -> Self {
        let text = format!("{error:#}");
        Self {
            finding: format!("Not measured: {}", text.lines().next().unwrap_or_default()),
            details: format!("```\n{text}\n```"),
            ..Self::default()
        }
    }
}

pub struct Criterion {
    pub id: &'static str,
    pub demand: &'static str,
    pub evidence: Evidence,
}

impl Criterion {
    pub fn verdict(&self) -> &'static str {
        if self.evidence.is_met { "met" } else { "NOT MET" }
    }

    pub fn json(&self, target: &str) -> Value {
        let Evidence { is_met, finding, figures, .. } = &self.evidence;
        json!({
            "id": self.id,
            "criterion": self.demand,
            "met": is_met,
            "finding": finding,
            "target": target,
            "figures": figures,
        })
    }
}

/// Runs `cargo test`, and returns what it printed. A test that fails is a result, and no error.
///
/// Instrumented code on a busy machine can pass the self-starting library's 200 ms at exit, which is
/// outside the scope. If nothing else has failed, all run once more, and both logs are kept.
fn logged(cargo: &mut Command, log: &Path) -> Result<String> {
    let text = logged_once(cargo, log)?;
    if crate::emulation::failed_only_by(&[crate::emulation::LATE_EXIT], &text).is_none() {
        return Ok(text);
    }
    fs::rename(log, log.with_extension("first-try.txt"))?;
    logged_once(cargo, log)
}

fn logged_once(cargo: &mut Command, log: &Path) -> Result<String> {
    let file = File::create(log)?;
    let status = cargo.stdout(file.try_clone()?).stderr(file).status()?;
    let checkout = format!("{}/", crate::root().display());
    let text = String::from_utf8_lossy(&fs::read(log)?).replace(&checkout, "");
    fs::write(log, &text)?;
    let programs = |what| text.lines().filter(|line| line.trim().starts_with(what)).count();
    let is_whole = programs("Running ") > 0 && programs("Running ") == programs("test result: ");
    ensure!(is_whole, "the tests did not run to their end ({status}): see {}", log.display());
    Ok(text)
}

/// Rounds down, so that a figure which misses its goal never looks as if it met it.
fn percent(part: usize, all: usize) -> String {
    let tenths = (1000 * part).checked_div(all).unwrap_or(0);
    format!("{}.{}%", tenths / 10, tenths % 10)
}
