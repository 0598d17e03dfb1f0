//! Judges what `cargo xtask mutants` has left.

use std::fs;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Evidence, percent};
use crate::cert::site::markdown::{escape, table};

#[derive(Deserialize)]
struct Summary {
    source_hash: String,
    listed: usize,
    tested: usize,
    caught: usize,
    timeout: usize,
    unviable: usize,
    survivors: Vec<Survivor>,
}

#[derive(Deserialize)]
struct Survivor {
    mutant: String,
    reason: Option<String>,
}

pub fn read() -> Result<Evidence> {
    let text = fs::read_to_string(crate::target_dir().join("mutants/summary.json"));
    let text = text.context("the run of `cargo xtask mutants` is missing")?;
    judge(serde_json::from_str(&text)?, &crate::mutants::source_hash()?)
}

/// A mutant that makes the tests hang counts as caught.
pub fn judge(mut figures: Value, source_hash: &str) -> Result<Evidence> {
    let run = Summary::deserialize(&figures)?;
    let caught = run.caught + run.timeout;
    let viable = caught + run.survivors.len();
    let unexplained = run.survivors.iter().filter(|it| it.reason().is_none()).count();
    let is_stale = run.source_hash != source_hash;
    let is_partial = run.tested != run.listed || viable + run.unviable != run.tested;
    (figures["stale"], figures["partial"]) = (json!(is_stale), json!(is_partial));
    let row = |it: &Survivor| [escape(&it.mutant), escape(it.reason().unwrap_or("UNEXPLAINED"))];
    let catches_enough = viable > 0 && 100 * caught >= 96 * viable;
    Ok(Evidence {
        is_met: !is_stale && !is_partial && catches_enough && unexplained == 0,
        finding: format!(
            "{}{}{} of {} mutants tested; {} of {viable} viable ones caught, {} by a timeout; \
             {unexplained} of {} survivors unexplained",
            if is_stale { "STALE: the source has changed since. " } else { "" },
            if is_partial { "PARTIAL: " } else { "" },
            run.tested,
            run.listed,
            percent(caught, viable),
            run.timeout,
            run.survivors.len(),
        ),
        details: format!(
            "These figures are from a separate run of `cargo xtask mutants`, on source with the hash `{}`.\n\n{}",
            run.source_hash,
            table(&["Survivor", "Reason"], run.survivors.iter().map(row))
        ),
        figures,
    })
}

impl Survivor {
    fn reason(&self) -> Option<&str> {
        self.reason.as_deref().filter(|reason| !reason.is_empty())
    }
}
