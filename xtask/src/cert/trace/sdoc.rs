//! Reads the part of StrictDoc's format that cert/requirements uses, so that the gate needs no Python.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};

pub const SAFETY_LEVEL: &str = "ASIL B";
/// The level of what is no safety requirement.
pub const OTHER_LEVEL: &str = "QM";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Goal,
    /// A requirement of the technical safety concept.
    Technical,
    Assumption,
    Requirement,
    FailureMode,
}

#[derive(Debug)]
pub struct Node {
    pub kind: Kind,
    pub fields: BTreeMap<String, String>,
    pub parents: Vec<String>,
    pub children: Vec<String>,
}

impl Node {
    pub fn field(&self, name: &str) -> &str {
        self.fields.get(name).map_or("", String::as_str)
    }

    pub fn id(&self) -> &str {
        self.field("UID")
    }

    pub fn has_safety_level(&self) -> bool {
        self.field("LEVEL") == SAFETY_LEVEL
    }
}

pub fn read(text: &str) -> Result<Vec<Node>> {
    let (mut nodes, mut lines) = (Vec::<Node>::new(), text.lines());
    let (mut is_in_node, mut relation) = (false, "");
    while let Some(line) = lines.next() {
        if line.starts_with('[') {
            let kind = kind_of(line)?;
            is_in_node = kind.is_some();
            let new = |kind| Node { kind, fields: [].into(), parents: vec![], children: vec![] };
            nodes.extend(kind.map(new));
        }
        let Some((name, value)) = line.split_once(": ") else { continue };
        let value = match value {
            ">>>" => Vec::from_iter(lines.by_ref().take_while(|line| *line != "<<<")).join(" "),
            _ => value.to_owned(),
        };
        let Some(node) = nodes.last_mut().filter(|_| is_in_node) else { continue };
        match (name, relation) {
            ("- TYPE", _) => relation = line.strip_prefix("- TYPE: ").context("no type")?,
            ("  VALUE", "Parent") => node.parents.push(value),
            ("  VALUE", "Child") => node.children.push(value),
            ("  VALUE", _) => bail!("{}: trace to a function with a marker on it", node.id()),
            _ => _ = node.fields.insert(name.into(), value),
        }
    }
    Ok(nodes)
}

/// A tag that is not known is an error, because a misspelt requirement would escape the gate.
fn kind_of(tag: &str) -> Result<Option<Kind>> {
    Ok(Some(match tag {
        "[GOAL]" => Kind::Goal,
        "[TECHNICAL_REQUIREMENT]" => Kind::Technical,
        "[ASSUMPTION]" => Kind::Assumption,
        "[REQUIREMENT]" => Kind::Requirement,
        "[FAILURE_MODE]" => Kind::FailureMode,
        "[DOCUMENT]" | "[GRAMMAR]" | "[TEXT]" | "[[SECTION]]" | "[[/SECTION]]" => return Ok(None),
        _ => bail!("unknown tag {tag}"),
    }))
}
