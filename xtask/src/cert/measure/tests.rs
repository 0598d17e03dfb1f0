//! The run of the traced tests, which include those of the bounds.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::{Evidence, logged};
use crate::cargo;
use crate::cert::site::markdown::{escape, table};
use crate::cert::trace::evidence::Run;
use crate::cert::trace::functions::{self, HELPER_LINES, OUTSIDE};
use crate::cert::trace::results::{Outcome, Results};
use crate::cert::trace::sdoc::Kind;
use crate::cert::trace::{Trace, gate};

pub fn run_traced(trace: &Trace, logs: &Path) -> Result<String> {
    let tests = BTreeSet::from_iter(trace.markers().filter_map(|(_, it)| trace.test_name(it)));
    let mut cargo = cargo();
    cargo.args(["test", "--locked", "--workspace", "--no-fail-fast"]);
    cargo.arg("--features=rangekeeper-tests/bounds,rangekeeper-tests/third-party");
    cargo.args(BTreeSet::from_iter(tests.iter().map(|test| format!("--test={}", test.program))));
    cargo.args(["--", "--show-output", "--exact"]).args(tests.iter().map(|test| &test.path));
    logged(&mut cargo, &logs.join("tests.txt"))
}

pub fn traceability(trace: &Trace, run: &Run<'_>) -> Evidence {
    let gaps = gate::findings(trace, run);
    let (requirements, passed) =
        (trace.all(Kind::Requirement).count(), run.results.count(Outcome::Passed));
    let of_safety = trace.all(Kind::Requirement).filter(|it| it.has_safety_level()).count();
    let all = functions::all(trace);
    let marked = all.iter().filter(|it| !it.function.serves.is_empty()).count();
    let outside = all.iter().filter(|place| trace.outside.iter().any(|it| it.is(**place))).count();
    let helpers = all.len() - marked - outside;
    Evidence {
        is_met: gaps.is_empty(),
        finding: format!(
            "{requirements} requirements, {of_safety} of them of safety; {passed} tests passed; {} gaps",
            gaps.len()
        ),
        details: format!(
            "See the [trace](trace.html) and the [log](logs/tests.txt). {marked} functions name their \
             requirements, {outside} are there for [something outside the scope]({OUTSIDE}), and \
             {helpers} are helpers of those, with at most {HELPER_LINES} lines each. The tests of \
             `firmware` are for an emulated Cortex-M4.\n\n{}",
            table(&["Gap"], gaps.iter().map(|gap| [escape(gap)]))
        ),
        figures: json!({
            "requirements": requirements,
            "safety_requirements": of_safety,
            "failure_modes": trace.all(Kind::FailureMode).count(),
            "tests_passed": passed,
            "functions_with_marker": marked,
            "functions_outside_scope": outside,
            "helpers": helpers,
            "gaps": gaps,
        }),
    }
}

/// The figures are those that one of the proofs prints.
pub fn cost(log: &str) -> Evidence {
    let mut proofs = Results::read(log);
    proofs.0.retain(|test, _| test.program == "proofs");
    let printed = log.split("\n---- ").find(|part| part.starts_with(PRINTING_PROOF));
    let calls = Vec::from_iter(printed.unwrap_or_default().lines().filter_map(|line| {
        let (call, figures) = line.split_once(' ')?;
        let figures: Option<Vec<u64>> = figures.split(' ').map(|it| it.parse().ok()).collect();
        Some((call, <[u64; 3]>::try_from(figures?).ok()?))
    }));
    let (passed, all) = (proofs.count(Outcome::Passed), proofs.0.len());
    let outcomes = proofs.0.iter().map(|(test, it)| [escape(&test.path), it.text().into()]);
    let rows = calls.iter().map(|(call, [typical, worst, stack])| {
        [format!("`{call}`"), typical.to_string(), worst.to_string(), stack.to_string()]
    });
    let figures = calls.iter().map(|(call, [typical, worst, stack])| {
        json!({"call": call, "typical": typical, "worst": worst, "stack_bytes": stack})
    });
    Evidence {
        is_met: passed > 0 && passed == all && !calls.is_empty(),
        finding: format!("{passed} of {all} passed; {} entry points measured", calls.len()),
        figures: json!({"proofs": all, "passed": passed, "calls": Vec::from_iter(figures)}),
        details: format!(
            "[Bounds](docs/bounds.md) has the method, and the bound that each call is held to.\n\n{}{}",
            table(&["Call", "Typical instructions", "Worst constructed", "Bytes of stack"], rows),
            table(&["Proof", "Result"], outcomes),
        ),
    }
}

const PRINTING_PROOF: &str = "instructions::the_manual_states_the_measured_counts ";
