//! Whether the tests of a requirement or a failure mode are evidence for it.

use super::links::Links;
use super::results::{Outcome, Results, TestName};
use super::sdoc::{Kind, Node};
use super::{Place, Trace};

/// These read or count the machine code of the strict library as it is shipped.
const ANALYSES: [&str; 3] =
    ["tests/bounds/", "tests/product/footprint.rs", "tests/product/protection.rs"];
const FIRMWARE: &str = "tests/third_party/firmware.rs";
/// These compile the source, with the strict library's features.
const MODELS: &str = "tests/loom/";
const OF_SOURCE: [&str; 3] = ["core/tests/", MODELS, "tests/fuzz/"];

/// What a run of the tests has left.
pub struct Run<'a> {
    pub results: &'a Results,
    pub links: &'a Links,
}

/// What a test has run on.
#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    StrictLibrary,
    Source,
    Other,
}

impl Subject {
    pub fn text(self) -> &'static str {
        match self {
            Self::StrictLibrary => "the strict library",
            Self::Source => "its source",
            Self::Other => "something else",
        }
    }
}

fn is_in(place: Place<'_>, paths: &[&str]) -> bool {
    paths.iter().any(|path| place.file.path.starts_with(path))
}

impl Run<'_> {
    pub fn subject(&self, place: Place<'_>, test: &TestName) -> Subject {
        if is_in(place, &ANALYSES) || is_in(place, &[FIRMWARE]) || self.links.has_strict(test) {
            Subject::StrictLibrary
        } else if is_in(place, &OF_SOURCE) {
            Subject::Source
        } else {
            Subject::Other
        }
    }
}

pub fn faults(trace: &Trace, node: &Node, run: &Run<'_>) -> Vec<String> {
    let tests = trace.tests_of(node.id());
    let (mut found, needs_strict) = match node.kind {
        Kind::Requirement => (of_requirement(trace, node, &tests), node.has_safety_level()),
        Kind::FailureMode => {
            let is_safety = trace.parents(node, Kind::Goal).any(Node::has_safety_level);
            (of_failure_mode(trace, node, &tests), is_safety)
        }
        _ => return Vec::new(),
    };
    for (place, test) in &tests {
        let outcome = run.results.of(test);
        if outcome != Outcome::Passed {
            found.push(format!("has a test that {}: {}", outcome.text(), test.path));
        } else if needs_strict && run.subject(*place, test) == Subject::Other {
            found.push(format!("has a test that does not use the strict library: {}", test.path));
        }
    }
    let is_strict = |(place, test): &(_, _)| run.subject(*place, test) == Subject::StrictLibrary;
    if needs_strict && !tests.is_empty() && !tests.iter().any(is_strict) {
        found.push("has no test of the strict library as it is shipped".into());
    }
    found
}

/// Each method that it states must have a test of that sort.
fn of_requirement(trace: &Trace, node: &Node, tests: &[(Place<'_>, TestName)]) -> Vec<String> {
    let (mut found, methods) = (Vec::new(), node.field("VERIFICATION"));
    // What is read off the whole library need not be the work of any one function.
    if trace.code_of(node.id()).is_empty() && !methods.contains("Analysis") {
        found.push("has no code".into());
    }
    let is_failure = |id: &String| trace.node(id).is_some_and(|it| it.kind == Kind::FailureMode);
    for method in methods.split(", ") {
        let is_of_method = |(place, _): &(Place<'_>, _)| match method {
            "Test" => !is_in(*place, &[MODELS]),
            "Injection" => place.function.serves.iter().any(is_failure),
            "Model" => is_in(*place, &[MODELS]),
            "Analysis" => is_in(*place, &ANALYSES),
            _ => false,
        };
        if !tests.iter().any(is_of_method) {
            found.push(format!("has no test for its method \"{method}\""));
        }
    }
    found
}

/// A test shows a mitigation only if it also verifies one of the requirements that are the mitigation.
fn of_failure_mode(trace: &Trace, node: &Node, tests: &[(Place<'_>, TestName)]) -> Vec<String> {
    let is = |id: &String, kind| trace.node(id).is_some_and(|it| it.kind == kind);
    let mitigates = |id: &String| node.children.contains(id) && is(id, Kind::Requirement);
    let fault = match node.field("CONTROL") {
        "Integrator" if !node.children.iter().any(|id| is(id, Kind::Assumption)) => {
            "is left to the integrator, and has no assumption"
        }
        "Integrator" if !tests.is_empty() => {
            "is left to the integrator, so no test is evidence for it"
        }
        "Integrator" => return Vec::new(),
        "Prevented" | "Detected" if tests.is_empty() => "has no test",
        "Prevented" | "Detected" => {
            let idle = tests.iter().filter(|(it, _)| !it.function.serves.iter().any(mitigates));
            let said =
                |test: &TestName| format!("has a test that shows no mitigation: {}", test.path);
            return idle.map(|(_, test)| said(test)).collect();
        }
        _ => "has an unknown control",
    };
    vec![fault.into()]
}
