//! From each hazard to its requirements, their code and tests, and the results.

use super::generated::coloured;
use super::markdown::{escape, table};
use crate::cert::trace::evidence::Run;
use crate::cert::trace::results::Outcome;
use crate::cert::trace::sdoc::{Kind, Node};
use crate::cert::trace::{Place, Trace};

pub fn page(trace: &Trace, run: &Run<'_>) -> String {
    let mut page = String::from(
        "# Trace\n\n[Goals](#goals) · [Concept](#concept) · [Matrix](#matrix) · [Failure modes](#failure-modes) · \
         [Requirements](#requirements) · [Assumptions](#assumptions)\n\n",
    );
    let section = |title: &str, kind| {
        format!("## {title}\n\n")
            + &String::from_iter(trace.all(kind).map(|it| item(trace, run, it)))
    };
    page += &section("Goals", Kind::Goal);
    page += &section("Concept", Kind::Technical);
    page += &format!("## Matrix\n\n{}", matrix(trace, run));
    page += &section("Failure modes", Kind::FailureMode);
    page += &section("Requirements", Kind::Requirement);
    page + &section("Assumptions", Kind::Assumption)
}

/// The ids of those of one kind that refer to `node`.
fn referring(trace: &Trace, kind: Kind, node: &Node) -> String {
    let refers = |it: &&Node| it.parents.iter().chain(&it.children).any(|id| id == node.id());
    Vec::from_iter(trace.all(kind).filter(refers).map(Node::id)).join(", ")
}

fn matrix(trace: &Trace, run: &Run<'_>) -> String {
    let rows = trace.all(Kind::Requirement).map(|node| {
        let tests = trace.tests_of(node.id());
        let passed = tests.iter().filter(|(_, it)| run.results.of(it) == Outcome::Passed).count();
        [
            node.parents.join(", "),
            format!("{} {}", node.id(), escape(node.field("TITLE"))),
            node.field("LEVEL").into(),
            node.field("VERIFICATION").into(),
            referring(trace, Kind::FailureMode, node),
            trace.code_of(node.id()).len().to_string(),
            coloured(passed > 0 && passed == tests.len(), &format!("{passed} of {}", tests.len())),
        ]
    });
    table(
        &["From", "Requirement", "Level", "Methods", "Failure modes", "Functions", "Tests passed"],
        rows,
    )
}

fn link(place: Place<'_>) -> String {
    let (path, line, name) = (&place.file.path, place.function.line, &place.function.name);
    format!("[{}]({path}#L{line})", escape(&format!("{path}: {name}")))
}

fn item(trace: &Trace, run: &Run<'_>, node: &Node) -> String {
    let (id, text) = (node.id(), |field| escape(node.field(field)));
    let tests = trace.tests_of(id).into_iter().map(|(place, test)| {
        let outcome = run.results.of(&test);
        let verdict = coloured(outcome == Outcome::Passed, outcome.text());
        format!("{verdict} on {}: {}", run.subject(place, &test).text(), link(place))
    });
    let facts = [
        ("Reason", text("RATIONALE")),
        ("Level", text("LEVEL")),
        ("Verified by", text("VERIFICATION")),
        ("Control", text("CONTROL")),
        ("Detection", text("DETECTION")),
        ("From", node.parents.join(", ")),
        ("Controlled by", node.children.join(", ")),
        ("Failure modes", referring(trace, Kind::FailureMode, node)),
        ("Concept", referring(trace, Kind::Technical, node)),
        ("Requirements", referring(trace, Kind::Requirement, node)),
        ("Assumptions", referring(trace, Kind::Assumption, node)),
        ("Code", Vec::from_iter(trace.code_of(id).into_iter().map(link)).join("<br>")),
        ("Tests", Vec::from_iter(tests).join("<br>")),
    ];
    let rows =
        facts.into_iter().filter(|(_, it)| !it.is_empty()).map(|(name, it)| [name.into(), it]);
    let head = if node.kind == Kind::FailureMode { "Effect" } else { "Statement" };
    format!("### {id} {} {{#{id}}}\n\n{}", text("TITLE"), table(&[head, &text("STATEMENT")], rows))
}
