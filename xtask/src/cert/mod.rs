//! The evidence for a safety assessment: see docs/safety.md.

pub mod measure;
pub mod site;
pub mod stamp;
mod strictdoc;
pub mod trace;

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::json;

use crate::bounds::of_library;
use crate::target::Target;
use crate::{root, work_dir};
use measure::{Criterion, Evidence, coverage, mutation, sanitizers, supply, tests};
use trace::Trace;
use trace::evidence::Run;
use trace::links::Links;
use trace::results::Results;
use trace::sdoc::Kind;

#[derive(clap::Args)]
#[group(id = "cert options")]
pub struct Options {
    /// Leave steps out. Their criteria are then not met
    #[arg(long, value_name = "STEP", value_delimiter = ',')]
    skip: Vec<Step>,
}

#[derive(clap::ValueEnum, Clone, Copy, Debug, PartialEq)]
enum Step {
    Tests,
    Sanitizers,
    Coverage,
    Strictdoc,
}

impl Options {
    fn run<T>(&self, step: Step, work: impl FnOnce() -> Result<T>) -> Result<T> {
        ensure!(!self.skip.contains(&step), "the step was skipped");
        eprintln!("{step:?}");
        work()
    }
}

/// Holds the trace against what a run of `cargo test` printed.
pub fn check_trace(log: &Path) -> Result<()> {
    let text = fs::read(log).with_context(|| format!("cannot read {}", log.display()))?;
    let trace = Trace::read(&root())?;
    let (results, links) =
        (&Results::read(&String::from_utf8_lossy(&text)), &Links::of_this_checkout());
    let findings = trace::gate::findings(&trace, &Run { results, links });
    ensure!(findings.is_empty(), "the trace has gaps:\n{}", findings.join("\n"));
    let count = trace.all(Kind::Requirement).count();
    println!("Each of {count} requirements has code, and tests that passed.");
    Ok(())
}

/// A step that fails leaves its criterion unmet, and the others still run.
pub fn cert(options: &Options) -> Result<ExitCode> {
    fs::remove_dir_all(work_dir("cert")?)?;
    let (out, logs) = (work_dir("cert")?, work_dir("cert/logs")?);
    let (trace, stamp) = (Trace::read(&root())?, stamp::Stamp::take()?);

    let counts = options.run(Step::Coverage, || coverage::count(&stamp, &logs));
    let uncovered = counts.as_ref().map(coverage::Counts::gaps).unwrap_or_default();
    let covered =
        counts.and_then(|counts| coverage::judge(&trace, &counts, &coverage::exceptions()?));
    let log = options.run(Step::Tests, || tests::run_traced(&trace, &logs));
    let results = Results::read(log.as_deref().unwrap_or_default());
    let run = &Run { results: &results, links: &Links::of_this_checkout() };
    let log = || log.as_deref().map_err(|error| anyhow!("{error:#}"));
    let cost = log().and_then(|log| Ok(tests::cost(log, &of_library(&Target::default())?)));
    let sanitized = options.run(Step::Sanitizers, || sanitizers::measure(&logs));
    let exported = options.run(Step::Strictdoc, || strictdoc::export(&trace, &out));
    let criteria = [
        ("traceability", "Every requirement has code and tests that passed, and every function a reason to be there", log().map(|_| tests::traceability(&trace, run))),
        ("cost", "Every entry point has a derived bound, and the tests of the bounds pass", cost),
        ("sanitizers", "The C tests pass under the sanitizers", sanitized),
        ("coverage", "96% of the lines are run, and every other line and branch has a reason", covered),
        ("mutation", "96% of the viable mutants are caught, and each survivor has a reason", mutation::read()),
        ("dependencies", "Each dependency has a permitted licence, and a reason to trust it", supply::measure(&stamp, &out)),
        ("export", "StrictDoc accepts the documents and markers, and exports them all", exported),
        ("commit", "The package is of one commit, without changes", stamp.judge()),
    ]
    .map(|(id, demand, evidence)| Criterion { id, demand, evidence: evidence.unwrap_or_else(Evidence::missing) });

    let all_met = criteria.iter().all(|it| it.evidence.is_met);
    let summary = json!({
        "stamp": stamp.json(),
        "all_met": all_met,
        "criteria": Vec::from_iter(criteria.iter().map(|it| it.json(&stamp.target))),
    });
    fs::write(out.join("summary.json"), format!("{summary:#}\n"))?;
    let (trace, stamp, uncovered) = (&trace, &stamp, &uncovered);
    site::write(&out, &site::Contents { trace, run, stamp, criteria: &criteria, uncovered })?;
    for it in &criteria {
        println!("{:8} {}: {}", it.verdict(), it.id, it.evidence.finding);
    }
    println!("{}", out.join("index.html").display());
    Ok(if all_met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
