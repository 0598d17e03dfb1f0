//! A verdict as JUnit XML, with a test case for each check.

use super::{Check, Outcome, Verdict};
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};
use std::io;

const SUITE: &str = "rangekeeper gate";

pub fn render(verdict: &Verdict) -> io::Result<Vec<u8>> {
    let counts = [
        ("tests", verdict.checks.len()),
        ("failures", verdict.count(Outcome::Failed)),
        ("errors", verdict.count(Outcome::Undecided)),
        ("skipped", verdict.count(Outcome::Allowed)),
    ]
    .map(|(name, count)| (name, count.to_string()));
    let counts = counts.iter().map(|(name, count)| (*name, count.as_str()));
    let attributes = [("name", SUITE)].into_iter().chain(counts);

    let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let suites = xml.create_element("testsuites").with_attributes(attributes.clone());
    suites.write_inner_content(|xml| {
        let suite = xml.create_element("testsuite").with_attributes(attributes);
        suite.write_inner_content(|xml| verdict.checks.iter().try_for_each(|it| case(xml, it)))?;
        Ok(())
    })?;
    Ok([xml.into_inner(), b"\n".into()].concat())
}

fn case(xml: &mut Writer<Vec<u8>>, check: &Check) -> io::Result<()> {
    let is_of_limit = check.entry.is_some() || check.row.is_some();
    let class = if is_of_limit { "rangekeeper.limits" } else { "rangekeeper.log" };
    let (name, message) = (legal(&check.title()), legal(&check.message));
    let case =
        xml.create_element("testcase").with_attributes([("classname", class), ("name", &name)]);
    case.write_inner_content(|xml| {
        let told = [("message", message.as_str())];
        let element = match check.outcome {
            Outcome::Passed => xml.create_element("system-out"),
            Outcome::Allowed => xml.create_element("skipped").with_attributes(told),
            Outcome::Undecided => xml.create_element("error").with_attributes(told),
            Outcome::Failed => xml.create_element("failure").with_attributes(told),
        };
        element.write_text_content(BytesText::new(&message)).map(drop)
    })?;
    Ok(())
}

/// Names come with their controls spelled out. XML forbids two characters more.
fn legal(text: &str) -> String {
    text.replace('\u{fffe}', "\\u{fffe}").replace('\u{ffff}', "\\u{ffff}")
}
