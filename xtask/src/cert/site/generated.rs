//! Pages, and parts of pages, that are made from the source and the measurements.

use std::fs;

use anyhow::{Result, ensure};
use rangekeeper_core::model::Health;

use super::Contents;
use super::markdown::{escape, source_link, table};
use crate::cert::measure::{Criterion, Evidence, supply};
use crate::cert::stamp::Stamp;
use crate::cert::trace::Trace;
use crate::cert::trace::sdoc::Kind;

pub fn coloured(is_good: bool, text: &str) -> String {
    format!("<b class={}>{text}</b>", if is_good { "good" } else { "bad" })
}

pub fn front(Contents { stamp, criteria, .. }: &Contents<'_>) -> String {
    let rows = criteria.iter().map(|it| {
        let demand = format!("[{}]({}.html)", it.demand, it.id);
        [demand, coloured(it.evidence.is_met, it.verdict()), escape(&it.evidence.finding)]
    });
    let tools = format!("rustc {}, LLVM {}; {}", stamp.rust, stamp.llvm, stamp.c_compiler);
    let facts = [("Date", &stamp.date), ("Target", &stamp.target), ("Toolchain", &tools)];
    let facts = facts.map(|(name, value)| [name.into(), escape(value)]);
    let hashes = stamp.artifacts.iter().map(|(name, hash)| [escape(name), format!("`{hash}`")]);
    format!(
        "# Rangekeeper: evidence for an assessment\n\n\
         For the core and the strict library, as a safety element out of context. Language models \
         wrote all of it, and no person has reviewed or assessed it: see \
         [what is not here](cert/iso-26262.md#what-is-not-here).\n\n\
         ## Criteria\n\n{} of {} are met, for {} with the default limits.\n\n{}\
         ## Contents\n\n\
         - [Technical safety concept](cert/concept.md): the assumed use, the safe state and the times\n\
         - [Safety manual](cert/manual.md): scope, assumptions of use and integration\n\
         - [Known problems](cert/problems.md)\n\
         - [Trace](trace.html): goals, [failure modes](trace.html#failure-modes), requirements, and \
           the [matrix](trace.html#matrix) of their code, tests and results\n\
         - Analyses: [lock-free protocols](cert/analyses/protocols.md), [`unsafe`](unsafe.html), \
           [dependencies](cert/analyses/dependencies.md), [dependent failures](cert/analyses/dependent-failures.md), \
           [tools](cert/analyses/tools.md)\n\
         - [ISO 26262-6](cert/iso-26262.md): where each work product is\n\
         - For tools: [summary.json](summary.json), [ReqIF](export.html), [SBOM](dependencies.html)\n\n\
         ## What it is evidence for\n\n{}{}\
         The pages under `docs/` are the product's manual, and this run did not measure their figures.\n",
        criteria.iter().filter(|it| it.evidence.is_met).count(),
        criteria.len(),
        stamp.target,
        table(&["Criterion", "Verdict", "Finding"], rows),
        table(&["Commit", &stamp.commit], facts),
        table(&["File", "SHA-256"], hashes),
    )
}

pub fn criterion(it: &Criterion, stamp: &Stamp) -> String {
    let Evidence { is_met, finding, details, .. } = &it.evidence;
    let (verdict, finding) = (coloured(*is_met, it.verdict()), escape(finding));
    format!("# {}\n\n{verdict} on {}: {finding}.\n\n{details}", it.demand, stamp.target)
}

/// Puts a table in the place of each comment that asks for one.
pub fn fill_in(text: &str, trace: &Trace) -> Result<String> {
    let lines = text.lines().map(|line| match line {
        "<!-- assumptions -->" => Ok(assumptions(trace)),
        "<!-- health -->" => health_counters(),
        "<!-- dependencies -->" => supply::reasons_table(),
        _ => Ok(format!("{line}\n")),
    });
    lines.collect()
}

fn assumptions(trace: &Trace) -> String {
    let fields = ["UID", "TITLE", "STATEMENT", "RATIONALE"];
    let rows = trace.all(Kind::Assumption).map(|it| fields.map(|field| escape(it.field(field))));
    table(&["Id", "Subject", "Assumption", "Reason"], rows)
}

fn health_counters() -> Result<String> {
    let manual = fs::read_to_string(crate::root().join("docs/health.md"))?;
    let rows = manual.lines().skip_while(|line| !line.starts_with("| Counter | Number |"));
    let rows = Vec::from_iter(rows.take_while(|line| line.starts_with('|')));
    ensure!(rows.len() == 2 + Health::ALL.len(), "docs/health.md does not list every counter");
    Ok(rows.join("\n").replace("](", "](../docs/") + "\n")
}

pub fn unsafe_inventory(trace: &Trace) -> String {
    let mut rows = Vec::new();
    for file in trace.scope() {
        let lines = Vec::from_iter(file.text.lines().map(str::trim));
        for (index, line) in lines.iter().enumerate().filter(|(_, line)| !line.starts_with("//")) {
            if let Some(kind) = unsafe_kind(line) {
                let place = source_link(&file.path, index + 1);
                let mut reason = stated_reason(&lines[..index]);
                if reason.is_empty() && line.contains("unsafe extern \"C\" fn ") {
                    reason = "An entry point. Its header says what its pointers must be.".into();
                }
                rows.push([place, kind.into(), escape(&reason)]);
            }
        }
    }
    format!(
        "# Inventory of `unsafe`\n\n{} places in the scope, for all targets, each with the comment \
         that stands above it. Clippy refuses a block or an impl without one. What an exported \
         function asks of its caller is in [rangekeeper.h](ffi/include/rangekeeper.h) or in NVIDIA's \
         headers. Attributes and function pointer types are not listed.\n\n{}",
        rows.len(),
        table(&["Place", "Kind", "Why it is sound, or what the caller must promise"], rows)
    )
}

fn unsafe_kind(line: &str) -> Option<&'static str> {
    if line.contains("unsafe {") {
        Some("block")
    } else if line.contains("unsafe impl") || line.contains("unsafe trait") {
        Some("impl")
    } else if line.contains("unsafe ") && line.find("unsafe ") < line.find(" fn ") {
        Some("function")
    } else if line.starts_with("unsafe extern") && line.ends_with('{') {
        Some("declarations")
    } else {
        line.contains("global_asm!").then_some("assembly")
    }
}

/// The safety comment above the statement or item that follows these lines.
fn stated_reason(before: &[&str]) -> String {
    let is_earlier =
        |line: &str| line.is_empty() || (!line.starts_with("//") && line.ends_with([';', '}']));
    let own = &before[before.iter().rposition(|line| is_earlier(line)).map_or(0, |at| at + 1)..];
    let from = own.iter().rposition(|line| line.contains("SAFETY:") || line.contains("# Safety"));
    let comment = own[from.unwrap_or(own.len())..].iter().map_while(|line| line.strip_prefix("//"));
    let text =
        comment.map(|line| line.trim_start_matches('/').trim()).take_while(|line| !line.is_empty());
    Vec::from_iter(text).join(" ").replace("SAFETY: ", "").replace("# Safety ", "")
}
