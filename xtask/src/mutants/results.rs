//! What became of each mutant, and the summary that `cargo xtask cert` judges.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::basis::Basis;
use super::reasons::Reasons;
use crate::cert::measure::mutation;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Outcome {
    Caught,
    Timeout,
    Missed,
    Unviable,
}

#[derive(Default, Serialize, Deserialize)]
struct Record {
    /// With the hash of what it rests on.
    outcome: Option<(Outcome, String)>,
    /// The test that has last caught it.
    test: Option<String>,
    /// If it could not be woven: the hash of the code.
    is_alone_in: Option<String>,
}

pub struct Results {
    folder: PathBuf,
    basis: Basis,
    records: Vec<(String, Record)>,
    saved: Instant,
}

impl Results {
    pub fn open(folder: PathBuf, basis: Basis, names: Vec<String>) -> Result<Self> {
        let kept: Vec<(String, Record)> = fs::read(folder.join("outcomes.json"))
            .map_or(Ok(Vec::new()), |bytes| serde_json::from_slice(&bytes))?;
        // An edit moves a mutant, and leaves it its file, its change and its rank among those that have the same.
        let keys = |names: Vec<&String>| {
            let mut counts = BTreeMap::<_, usize>::new();
            Vec::from_iter(names.into_iter().map(|name| {
                let key = super::reasons::parts(name).map(|(a, b)| format!("{a} {b}"));
                (key.clone(), *counts.entry(key).and_modify(|it| *it += 1).or_default())
            }))
        };
        let old = keys(kept.iter().map(|it| &it.0).collect());
        let mut kept = BTreeMap::from_iter(old.into_iter().zip(kept.into_iter().map(|it| it.1)));
        let records = keys(names.iter().collect()).into_iter();
        let records = names.into_iter().zip(records.map(|it| kept.remove(&it).unwrap_or_default()));
        Ok(Self { folder, basis, records: records.collect(), saved: Instant::now() })
    }

    /// A woven mutant is quick to catch again, so any change of the tests has it tested anew.
    fn rests_on(&self, record: &Record, outcome: Outcome) -> &String {
        match (outcome, &record.test) {
            (Outcome::Unviable, _) => &self.basis.code,
            (Outcome::Caught | Outcome::Timeout, Some(test)) if record.is_alone_in.is_some() => {
                self.basis.of_test(test)
            }
            _ => &self.basis.all,
        }
    }

    fn current(&self, record: &Record) -> Option<Outcome> {
        let (outcome, hash) = record.outcome.as_ref()?;
        (hash == self.rests_on(record, *outcome)).then_some(*outcome)
    }

    pub fn due(&self, only_survivors: bool) -> Vec<usize> {
        let is_due = |record: &Record| match record.outcome {
            _ if !only_survivors => self.current(record).is_none(),
            Some((outcome, _)) => outcome == Outcome::Missed,
            None => true,
        };
        (0..self.records.len()).filter(|it| is_due(&self.records[*it].1)).collect()
    }

    /// Those that an earlier run could not weave into this same code.
    pub fn without_a_switch(&self) -> impl Iterator<Item = usize> {
        let all = 0..self.records.len();
        all.filter(|it| self.records[*it].1.is_alone_in.as_ref() == Some(&self.basis.code))
    }

    /// Returns those that are newly known to lack one.
    pub fn note_switches(&mut self, has_switch: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut new = Vec::new();
        for (index, (_, record)) in self.records.iter_mut().enumerate() {
            let is_alone_in = (!has_switch(index)).then(|| self.basis.code.clone());
            new.extend(
                (is_alone_in.is_some() && is_alone_in != record.is_alone_in).then_some(index),
            );
            record.is_alone_in = is_alone_in;
        }
        new
    }

    pub fn is_caught(&self, mutant: usize) -> bool {
        matches!(self.current(&self.records[mutant].1), Some(Outcome::Caught | Outcome::Timeout))
    }

    pub fn catcher(&self, mutant: usize) -> Option<&String> {
        self.records[mutant].1.test.as_ref()
    }

    pub fn add(&mut self, mutant: usize, outcome: Outcome, test: Option<&String>) {
        self.records[mutant].1.test = test.cloned();
        let hash = self.rests_on(&self.records[mutant].1, outcome).clone();
        self.records[mutant].1.outcome = Some((outcome, hash));
    }

    /// So that a run which is stopped can carry on.
    pub fn save_now_and_then(&mut self) -> Result<()> {
        if self.saved.elapsed() > Duration::from_secs(30) {
            println!("{}", self.save()?);
            self.saved = Instant::now();
        }
        Ok(())
    }

    /// Returns the figures.
    pub fn save(&self) -> Result<String> {
        let summary = self.summary(&Reasons::read()?);
        fs::write(self.folder.join("outcomes.json"), serde_json::to_string_pretty(&self.records)?)?;
        fs::write(self.folder.join("summary.json"), format!("{summary:#}\n"))?;
        Ok(mutation::judge(summary, &self.basis.all)?.finding)
    }

    pub fn unexplained(&self) -> Result<Vec<&str>> {
        let reasons = Reasons::read()?;
        Ok(self.those(Outcome::Missed).filter(|name| reasons.of(name).is_none()).collect())
    }

    fn those(&self, wanted: Outcome) -> impl Iterator<Item = &str> {
        let has_it =
            move |record: &Record| record.outcome.as_ref().is_some_and(|it| it.0 == wanted);
        self.records.iter().filter(move |it| has_it(&it.1)).map(|it| &*it.0)
    }

    /// One result of an older source makes the whole stale.
    fn summary(&self, reasons: &Reasons) -> Value {
        let tested = self.records.iter().filter_map(|it| Some((&it.1, it.1.outcome.as_ref()?)));
        let older = tested.clone().find(|(record, _)| self.current(record).is_none());
        let survivor = |name| json!({ "mutant": name, "reason": reasons.of(name) });
        json!({
            "source_hash": older.map_or(&self.basis.all, |(_, (_, hash))| hash),
            "listed": self.records.len(),
            "tested": tested.count(),
            "caught": self.those(Outcome::Caught).count(),
            "timeout": self.those(Outcome::Timeout).count(),
            "unviable": self.those(Outcome::Unviable).count(),
            "survivors": self.those(Outcome::Missed).map(survivor).collect::<Value>(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// In turn: missed, caught, caught in a build of its own, unviable, and not tested.
    fn names(line: usize) -> Vec<String> {
        Vec::from_iter((0..5).map(|column| format!("a.rs:{line}:{column}: delete ! in f")))
    }

    fn open(folder: &tempfile::TempDir, [code, own_file, all]: [&str; 3]) -> Results {
        let functions = [("catcher".into(), format!("{code} {own_file}"))].into();
        let basis = Basis { code: code.into(), all: all.into(), functions };
        Results::open(folder.path().into(), basis, names(code.len())).unwrap()
    }

    fn tested() -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        let mut results = open(&folder, ["old"; 3]);
        assert_eq!(results.note_switches(|it| it < 2), [2, 3, 4]);
        let outcomes = [Outcome::Missed, Outcome::Caught, Outcome::Caught, Outcome::Unviable];
        for (mutant, outcome) in outcomes.into_iter().enumerate() {
            results.add(mutant, outcome, Some(&"core/behaviour a::catcher".into()));
        }
        results.save().unwrap();
        folder
    }

    #[test]
    fn a_result_holds_until_what_it_rests_on_changes() {
        let folder = tested();
        assert_eq!(open(&folder, ["old"; 3]).due(false), [4]);
        assert_eq!(open(&folder, ["old", "old", "new"]).due(false), [0, 1, 4]);
        assert_eq!(open(&folder, ["old", "new", "new"]).due(false), [0, 1, 2, 4]);
        let moved = open(&folder, ["longer", "old", "new"]);
        assert_eq!((moved.due(false), moved.due(true)), (vec![0, 1, 2, 3, 4], vec![0, 4]));
    }

    #[test]
    fn the_summary_is_stale_until_all_results_are_new() {
        let folder = tested();
        let mut results = open(&folder, ["old", "old", "new"]);
        for (only_survivors, hash) in [(true, "old"), (false, "new")] {
            results
                .due(only_survivors)
                .into_iter()
                .for_each(|it| results.add(it, Outcome::Caught, None));
            let summary = results.summary(&Reasons(toml::Table::new()));
            assert_eq!(summary["source_hash"], hash);
            assert_eq!([&summary["tested"], &summary["caught"], &summary["unviable"]], [5, 4, 1]);
        }
    }
}
