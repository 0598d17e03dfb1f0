//! What is wrong with the trace. It cannot judge whether a test is a good one for its requirement.

use super::evidence::{self, Run};
use super::sdoc::{Kind, Node, OTHER_LEVEL, SAFETY_LEVEL};
use super::{Trace, functions};

pub fn findings(trace: &Trace, run: &Run<'_>) -> Vec<String> {
    let mut found = Vec::new();
    if trace.all(Kind::Requirement).next().is_none() {
        found.push("there is no requirement".into());
    }
    for node in &trace.nodes {
        let faults =
            [of_text(trace, node), of_derivation(trace, node), evidence::faults(trace, node, run)];
        found.extend(faults.concat().into_iter().map(|fault| format!("{} {fault}", node.id())));
    }
    [found, of_markers(trace), functions::findings(trace)].concat()
}

fn of_text(trace: &Trace, node: &Node) -> Vec<String> {
    let mut found = Vec::new();
    if trace.nodes.iter().filter(|other| other.id() == node.id()).count() > 1 {
        found.push("is the id of more than one".into());
    }
    let own: &[&str] = match node.kind {
        Kind::Goal | Kind::Technical => &["RATIONALE", "LEVEL"],
        Kind::Requirement => &["RATIONALE", "LEVEL", "VERIFICATION"],
        Kind::Assumption => &["RATIONALE"],
        Kind::FailureMode => &["CONTROL", "DETECTION"],
    };
    for field in ["UID", "TITLE", "STATEMENT"].iter().chain(own) {
        found.extend(node.field(field).is_empty().then(|| format!("has no {field}")));
    }
    if !["", SAFETY_LEVEL, OTHER_LEVEL].contains(&node.field("LEVEL")) {
        found.push("has an unknown level".into());
    }
    for id in node.parents.iter().chain(&node.children).filter(|id| trace.node(id).is_none()) {
        found.push(format!("refers to {id}, which does not exist"));
    }
    found
}

/// A safety goal leads to the concept, and only that to safety requirements. Any other goal has its own directly.
fn of_derivation(trace: &Trace, node: &Node) -> Vec<String> {
    let has_parent = |kind| trace.parents(node, kind).next().is_some();
    let has_child = |kind| trace.all(kind).any(|it| it.parents.iter().any(|id| id == node.id()));
    let above = || node.parents.iter().filter_map(|id| trace.node(id));
    let is_safety = node.has_safety_level();
    let fault = match node.kind {
        Kind::Goal if !has_child(if is_safety { Kind::Technical } else { Kind::Requirement }) => {
            "has no requirement"
        }
        Kind::Technical | Kind::FailureMode if !has_parent(Kind::Goal) => "has no goal",
        Kind::Technical if !has_child(Kind::Requirement) && !has_child(Kind::Assumption) => {
            "has no requirement or assumption"
        }
        Kind::Requirement if !is_safety && above().next().is_none() => "has no goal",
        Kind::Requirement if is_safety && !has_parent(Kind::Technical) => NOT_DERIVED,
        Kind::Assumption if !has_parent(Kind::Technical) => NOT_DERIVED,
        Kind::Technical | Kind::Requirement if is_safety != above().any(Node::has_safety_level) => {
            "has not the level of its parents"
        }
        _ => return Vec::new(),
    };
    vec![fault.into()]
}

const NOT_DERIVED: &str = "is not derived from the concept";

fn of_markers(trace: &Trace) -> Vec<String> {
    let mut found = Vec::new();
    for (id, place) in trace.markers() {
        let fault = match trace.node(id).map(|node| node.kind) {
            Some(Kind::Requirement | Kind::FailureMode) if place.function.is_test => continue,
            Some(Kind::Requirement) if place.file.is_in_scope() => continue,
            Some(Kind::Requirement) => "is on neither a test nor code in scope",
            _ => "names no requirement",
        };
        found.push(format!("{}:{}: the marker {id} {fault}", place.file.path, place.function.line));
    }
    for file in &trace.files {
        let stray = |line| format!("{}:{line}: the marker is malformed or misplaced", file.path);
        found.extend(file.stray_markers.iter().map(stray));
    }
    found
}
