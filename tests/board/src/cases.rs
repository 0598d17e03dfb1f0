//! Runs each case in a process of its own, so that one crash or hang hides no other result.

use std::io::Write;

use anyhow::{Result, bail, ensure};

use super::judge::{Check, judge};
use super::kit::{Ending, Kit};

const COST: &str = "cost";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Passed,
    Failed,
}

/// Runs the `wanted` cases, or all of them, and prints each one's lines as it ends.
pub fn run_cases(kit: &Kit, wanted: &[String], out: &mut impl Write) -> Result<Outcome> {
    let listed = ask(kit, "cases")?;
    let mut cases: Vec<_> = listed.lines().collect();
    for case in wanted {
        ensure!(cases.contains(&case.as_str()), "no case {case}: there are {}", cases.join(", "));
    }
    cases.retain(|case| wanted.is_empty() || wanted.iter().any(|it| it == case));
    writeln!(out, "{}", ask(kit, "device")?)?;
    writeln!(out, "{}", line("Case", "figure", ["expected", "reported", "allowed"], ""))?;

    let (mut failed, mut details) = (Vec::new(), String::new());
    for case in cases {
        let ending = kit.run(case, case, true)?;
        let passed = match check(kit, case, &ending) {
            Ok(checks) => print(case, &checks, &ending, out)?,
            Err(error) => writeln!(out, "{case:<15} FAILED: {error:#}").map(|()| false)?,
        };
        if !passed {
            failed.push(case);
            details += &explain(kit, case, &ending);
        }
        if case == COST && ending.fault().is_none() {
            let unrecorded = kit.run(COST, "cost-unrecorded", false)?;
            details += &cost(&ending, &unrecorded);
            failed.extend(unrecorded.fault().map(|_| "cost without recording"));
        }
    }
    let folder = kit.folder().display();
    writeln!(out, "{details}\nThe logs and the output of each case are in {folder}")?;
    if failed.is_empty() {
        writeln!(out, "PASSED")?;
        return Ok(Outcome::Passed);
    }
    writeln!(out, "Times hold only on a machine, and a GPU, that no other process keeps busy.")?;
    writeln!(out, "FAILED: {}", failed.join(", "))?;
    Ok(Outcome::Failed)
}

fn ask(kit: &Kit, question: &str) -> Result<String> {
    let ending = kit.run(question, question, false)?;
    match (ending.fault(), ending.stderr.trim()) {
        (None, _) => Ok(ending.stdout),
        (Some(fault), "") => bail!("{fault}"),
        (Some(_), said) => bail!("{said}"),
    }
}

fn check(kit: &Kit, case: &str, ending: &Ending) -> Result<Vec<Check>> {
    if let Some(fault) = ending.fault() {
        bail!(fault);
    }
    let report: serde_json::Value = serde_json::from_str(&kit.report(case, "json")?)?;
    ensure!(report["runs"][0]["end"] == "finished", "the log was not finished at exit");
    let checks = judge(ending.lines("expect"), &report)?;
    ensure!(!checks.is_empty() || ending.lines("skip").next().is_some(), "it checked nothing");
    Ok(checks)
}

/// Prints each time and each failure, and says whether all passed.
fn print(case: &str, checks: &[Check], ending: &Ending, out: &mut impl Write) -> Result<bool> {
    let (shown, counts): (Vec<_>, Vec<_>) =
        checks.iter().partition(|it| it.is_time() || !it.passes());
    for check in shown {
        let (scale, decimals, unit) = if check.is_time() { (1e3, 1, " µs") } else { (1.0, 0, "") };
        let [reference, low, high] =
            [check.reference, check.low, check.high].map(|value| value as f64 / scale);
        let reported = check.reported.map(|it| format!("{:.decimals$}{unit}", it as f64 / scale));
        let figures = [
            format!("{reference:.decimals$}{unit}"),
            reported.unwrap_or("missing".into()),
            format!("{:+.decimals$} to {:+.decimals$}{unit}", low - reference, high - reference),
        ];
        let verdict = if check.passes() { "ok" } else { "FAILED" };
        let figures = figures.each_ref().map(String::as_str);
        writeln!(out, "{}", line(case, &check.subject(), figures, verdict))?;
    }
    if !counts.is_empty() {
        writeln!(out, "{}", line(case, &format!("{} counts", counts.len()), [""; 3], "ok"))?;
    }
    for reason in ending.lines("skip") {
        writeln!(out, "{case:<15} skipped: {reason}")?;
    }
    Ok(checks.iter().all(Check::passes))
}

fn line(case: &str, subject: &str, figures: [&str; 3], verdict: &str) -> String {
    let [expected, reported, allowed] = figures;
    let line =
        format!("{case:<15} {subject:<26} {expected:>12} {reported:>12} {allowed:>22}  {verdict}");
    line.trim_end().into()
}

/// All that is known of a failed case.
fn explain(kit: &Kit, case: &str, ending: &Ending) -> String {
    let step = ending.lines("note").last().map(|note| format!("Its last step: {note}\n"));
    let report =
        kit.report(case, "table").unwrap_or_else(|error| format!("No report: {error:#}\n"));
    format!("\n==== {case} ====\n{}{}\n{report}", step.unwrap_or_default(), ending.stderr)
}

/// The cost is measured, and not judged.
fn cost(recorded: &Ending, unrecorded: &Ending) -> String {
    if let Some(fault) = unrecorded.fault() {
        return format!("\nWithout recording, {fault}:\n{}", unrecorded.stderr);
    }
    let figures = |ending: &Ending| -> Vec<(String, i64)> {
        let lines = ending.lines(COST).filter_map(|line| line.split_once('\t'));
        lines.filter_map(|(what, nanos)| Some((what.to_owned(), nanos.parse().ok()?))).collect()
    };
    let mut table =
        format!("\n{:<28} not recording     recording         added\n", "An empty kernel's launch");
    for ((what, with), (_, without)) in figures(recorded).into_iter().zip(figures(unrecorded)) {
        table += &format!("{what:<28} {without:>10} ns {with:>10} ns {:>10} ns\n", with - without);
    }
    table
}
