//! The run of the traced tests, which include those of the bounds.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::{Evidence, logged};
use crate::bounds::{self, Entry};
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

/// `entries` are the bounds of this checkout's strict library.
pub fn cost(log: &str, entries: &BTreeMap<String, Entry>) -> Evidence {
    let mut tests = Results::read(log);
    tests.0.retain(|test, _| test.program == "bounds");
    let (passed, all) = (tests.count(Outcome::Passed), tests.0.len());
    let outcomes = tests.0.iter().map(|(test, it)| [escape(&test.path), it.text().into()]);
    // A `Value` holds no integer past 64 bits, but reads the text of one as a float.
    let calls = serde_json::to_string(entries).and_then(|it| it.parse::<serde_json::Value>()).ok();
    Evidence {
        is_met: passed > 0 && passed == all && !entries.is_empty(),
        finding: format!(
            "{} entry points have bounds; {passed} of {all} tests passed",
            entries.len()
        ),
        figures: json!({"tests": all, "passed": passed, "calls": calls}),
        details: format!(
            "[Bounds](docs/bounds.md) has the method.\n\n{}\n{}",
            bounds::table(entries),
            table(&["Test", "Result"], outcomes),
        ),
    }
}
