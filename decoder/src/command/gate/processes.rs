//! The processes that a file has limits for, and a log has no run of.
//!
//! One that never started, one that is misspelled and one that was not meant all look alike in a log. So
//! only the user can say which were meant, with `--process`.

use super::{Check, Entry, Outcome};
use crate::command::render::labels;
use crate::command::units;
use crate::decode::Log;
use crate::report::Name;
use crate::text;
use indexmap::{IndexMap, IndexSet};
use rangekeeper_core::rules::pattern;

pub const MISSING_PROCESS: &str = "missing_process";

pub fn named(entries: &[Entry]) -> IndexSet<Name> {
    entries.iter().filter_map(|entry| entry.subject.process.clone()).collect()
}

/// `chosen` are the patterns of `--process`.
pub fn check(log: &Log, entries: &[Entry], chosen: &[String]) -> Vec<Check> {
    let present = log.runs.values().map(|run| run.process().map(|it| Name::Known(it.into())));
    let (present, named) = (IndexSet::<_>::from_iter(present), named(entries));
    // One of these may be what a misspelled entry is meant for.
    let strangers = present.iter().filter(|it| it.as_ref().is_none_or(|it| !named.contains(it)));
    let strangers = Vec::from_iter(strangers.map(|it| it.as_ref().map(Name::text)));

    let mut absent = IndexMap::<_, Vec<_>>::new();
    for entry in entries.iter().filter(|entry| entry.has_limits()) {
        if let Some(name) = &entry.subject.process
            && !present.contains(&entry.subject.process)
        {
            absent.entry(name).or_default().push(entry);
        }
    }
    let check = |(name, entries): (&Name, Vec<&Entry>)| {
        let is_chosen = chosen.iter().any(|it| pattern::matches(it.as_bytes(), &name.bytes()));
        let nearest = text::nearest(&name.text(), strangers.iter().flatten(), |it| it);
        let (outcome, advice) = match nearest {
            Some(other) => (Outcome::Failed, on_stranger(other)),
            None if !strangers.is_empty() => (Outcome::Failed, NAMELESS.into()),
            None if is_chosen => (Outcome::Failed, "--process asks for it.".into()),
            None if chosen.is_empty() => (Outcome::Failed, CHOOSE.into()),
            None => (Outcome::Allowed, "--process leaves it out.".into()),
        };
        let (process, limits) = (labels::process(name), units::count(entries.len() as u64));
        let message =
            format!("No run is of {process}, so its entries ({limits}) judged nothing. {advice}");
        Check::new(MISSING_PROCESS, outcome, message).about(None, entries[0])
    };
    absent.into_iter().map(check).collect()
}

const CHOOSE: &str = "To check only some processes, name them with --process.";
const NAMELESS: &str = "A run has no executable and no label `process` in this log.";

fn on_stranger(name: &str) -> String {
    format!(
        "The log has \"{}\", which no entry names. Check the spelling, or allow {MISSING_PROCESS}.",
        text::printable(name)
    )
}
