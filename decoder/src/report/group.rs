//! Which runs are reported together.

use super::{Name, RunId};
use crate::decode;
use rangekeeper_core::frame::records::fact;
use serde::{Serialize, Serializer};
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

/// Which rows become one.
#[derive(Clone, Default)]
pub struct Grouping {
    /// Without any, all runs merge.
    pub keys: Vec<GroupKey>,
    pub merge_categories: bool,
    /// The runs of each of these, as a configuration names them, are a group whatever the keys are.
    pub processes: Vec<Name>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum GroupKey {
    Run,
    /// The executable, so that a process and its restarts are one.
    Process,
    Label(String),
}

/// What the runs of a group have in common. A value is `None` if their logs lack it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Group(pub Arc<[(GroupKey, Option<String>)]>);

/// The part of a report that a row is in. Both are `None` when all runs merge.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Part {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<RunId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<Group>,
}

impl Grouping {
    pub(super) fn part(&self, run: &decode::Run) -> Part {
        let process = run.process().map(|name| Name::Known(name.into()));
        if let Some(process) = process.filter(|name| self.processes.contains(name)) {
            return Part::of_process(&process);
        }
        let values = self.keys.iter().filter_map(|key| match key {
            GroupKey::Run => None,
            GroupKey::Process => Some((key.clone(), run.fact(fact::EXECUTABLE))),
            GroupKey::Label(label) => Some((key.clone(), run.labels().remove(label))),
        });
        let group = Some(Group(values.collect())).filter(|group| !group.0.is_empty());
        Part { run: self.keys.contains(&GroupKey::Run).then_some(RunId(run.id)), group }
    }
}

impl Part {
    /// For one of [`Grouping::processes`].
    pub fn of_process(name: &Name) -> Self {
        Self { run: None, group: Some(Group([(GroupKey::Process, Some(name.text()))].into())) }
    }
}

impl FromStr for GroupKey {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let (word, label) = text.split_once([':', '=']).unwrap_or((text, ""));
        match (word.to_lowercase().as_str(), label.trim()) {
            ("run", "") => Ok(Self::Run),
            ("process", "") => Ok(Self::Process),
            ("label", label) if !label.is_empty() => Ok(Self::Label(label.into())),
            _ => Err("write run, process, or label:KEY for the values of a label".into()),
        }
    }
}

impl fmt::Display for GroupKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Run => f.write_str("run"),
            Self::Process => f.write_str("process"),
            Self::Label(label) => write!(f, "label:{label}"),
        }
    }
}

impl fmt::Display for Group {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let each = self.0.iter().map(|pair| match pair {
            (GroupKey::Label(label), Some(value)) => format!("{label}={value}"),
            (GroupKey::Label(label), None) => format!("no {label}"),
            (_, value) => value.as_deref().unwrap_or("unnamed program").into(),
        });
        f.write_str(&each.collect::<Vec<_>>().join(", "))
    }
}

impl Serialize for Group {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key.to_string(), value)))
    }
}
