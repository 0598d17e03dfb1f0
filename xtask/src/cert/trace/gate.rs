//! What is wrong with the trace. It cannot judge whether a test is a good one for its requirement.

use super::Trace;
use super::results::{Outcome, Results};
use super::sdoc::{Kind, Node};

pub fn findings(trace: &Trace, results: &Results) -> Vec<String> {
    let mut found = Vec::new();
    if trace.all(Kind::Requirement).next().is_none() {
        found.push("there is no requirement".into());
    }
    for node in &trace.nodes {
        let faults = [of_text(trace, node), of_evidence(trace, node, results)].concat();
        found.extend(faults.into_iter().map(|fault| format!("{} {fault}", node.id())));
    }
    [found, of_markers(trace), of_functions(trace)].concat()
}

fn of_text(trace: &Trace, node: &Node) -> Vec<String> {
    let mut found = Vec::new();
    if trace.nodes.iter().filter(|other| other.id() == node.id()).count() > 1 {
        found.push("is the id of more than one".into());
    }
    let reason = if node.kind == Kind::FailureMode { "DETECTION" } else { "RATIONALE" };
    for field in ["UID", "TITLE", "STATEMENT", reason] {
        found.extend(node.field(field).is_empty().then(|| format!("has no {field}")));
    }
    for id in node.parents.iter().chain(&node.children).filter(|id| trace.node(id).is_none()) {
        found.push(format!("refers to {id}, which does not exist"));
    }
    let is_served =
        || trace.all(Kind::Requirement).any(|it| it.parents.iter().any(|goal| goal == node.id()));
    let fault = match node.kind {
        Kind::Goal if !is_served() => "has no requirement",
        Kind::Requirement | Kind::FailureMode if !names(trace, &node.parents, Kind::Goal) => {
            "has no goal"
        }
        Kind::FailureMode if node.children.is_empty() => "has no requirement or assumption",
        _ => return found,
    };
    found.push(fault.into());
    found
}

fn of_evidence(trace: &Trace, node: &Node, results: &Results) -> Vec<String> {
    let (mut found, tests) = (Vec::new(), trace.tests_of(node.id()));
    if node.kind == Kind::Requirement && trace.code_of(node.id()).is_empty() {
        found.push("has no code".into());
    }
    if matches!(node.kind, Kind::Requirement | Kind::FailureMode) && tests.is_empty() {
        found.push("has no test".into());
    }
    for (_, test) in tests.iter().filter(|(_, test)| results.of(test) != Outcome::Passed) {
        found.push(format!("has a test that {}: {}", results.of(test).text(), test.path));
    }
    found
}

fn names(trace: &Trace, ids: &[String], kind: Kind) -> bool {
    ids.iter().any(|id| trace.node(id).is_some_and(|node| node.kind == kind))
}

fn of_markers(trace: &Trace) -> Vec<String> {
    let mut found = Vec::new();
    for (id, place) in trace.markers() {
        let fault = match trace.node(id).map(|node| node.kind) {
            Some(Kind::Requirement | Kind::FailureMode) if place.is_test() => continue,
            Some(Kind::Requirement) if place.file.is_in_scope() => continue,
            Some(Kind::Requirement) => "is on neither a test nor code in scope",
            _ => "names no requirement",
        };
        found.push(format!("{}:{}: the marker {id} {fault}", place.file.path, place.line()));
    }
    for file in &trace.files {
        let stray = |line| format!("{}:{line}: the marker is malformed or misplaced", file.path);
        found.extend(file.stray_markers.iter().map(stray));
    }
    found
}

/// A file with one job may have one marker for all of it. An exported function needs its own.
fn of_functions(trace: &Trace) -> Vec<String> {
    let mut found = Vec::new();
    for file in trace.scope() {
        for function in file.functions.iter().filter(|it| it.serves.is_empty()) {
            if function.is_exported || (function.is_public && file.serves.is_empty()) {
                let (path, line, name) = (&file.path, function.line, &function.name);
                found.push(format!("{path}:{line}: {name} serves no requirement"));
            }
        }
    }
    found
}
