//! What became of each mutant, and the summary that `cargo xtask cert` judges.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::cert::measure::mutation;
use crate::root;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Outcome {
    Caught,
    Timeout,
    Missed,
    Unviable,
}

impl Outcome {
    /// Where cargo-mutants lists each.
    pub const FILES: [(&str, Self); 4] = [
        ("caught.txt", Self::Caught),
        ("timeout.txt", Self::Timeout),
        ("missed.txt", Self::Missed),
        ("unviable.txt", Self::Unviable),
    ];
}

/// For each mutant, also whether it met other tests than the core's own.
pub type Outcomes = BTreeMap<String, (Outcome, bool)>;

/// A mutant that the core's own tests catch stays caught when only other tests change.
pub struct Hashes {
    pub core: String,
    pub all: String,
}

pub struct Results {
    folder: PathBuf,
    hashes: Hashes,
    /// Every mutant of this source. One that has been tested has the hash of the source at that time.
    mutants: BTreeMap<String, Option<(Outcome, String)>>,
}

impl Results {
    pub fn open(folder: PathBuf, hashes: Hashes, listed: &[String]) -> Result<Self> {
        let mut kept: BTreeMap<String, _> = fs::read(folder.join("outcomes.json"))
            .map_or(Ok(BTreeMap::new()), |bytes| serde_json::from_slice(&bytes))?;
        let mutants = listed.iter().map(|name| (name.clone(), kept.remove(name).flatten()));
        Ok(Self { folder, hashes, mutants: mutants.collect() })
    }

    pub fn due(&self, only_survivors: bool) -> Vec<String> {
        let is_due = |result: &(Outcome, String)| {
            self.is_stale(result) && (!only_survivors || result.0 == Outcome::Missed)
        };
        let due = self.mutants.iter().filter(|(_, result)| result.as_ref().is_none_or(is_due));
        due.map(|(name, _)| name.clone()).collect()
    }

    fn is_stale(&self, (outcome, hash): &(Outcome, String)) -> bool {
        *hash != self.hashes.all && (*hash != self.hashes.core || *outcome == Outcome::Missed)
    }

    /// Saves too, and returns the figures so far.
    pub fn add(&mut self, outcomes: Outcomes) -> Result<String> {
        let Hashes { core, all } = &self.hashes;
        for (name, (outcome, met_models)) in outcomes {
            let hash = if met_models || outcome == Outcome::Missed { all } else { core };
            self.mutants.insert(name, Some((outcome, hash.clone())));
        }
        self.save()
    }

    /// Returns the figures.
    pub fn save(&self) -> Result<String> {
        let summary = self.summary(&reasons()?);
        fs::write(self.folder.join("outcomes.json"), serde_json::to_string_pretty(&self.mutants)?)?;
        fs::write(self.folder.join("summary.json"), format!("{summary:#}\n"))?;
        Ok(mutation::judge(summary, &self.hashes.all)?.finding)
    }

    pub fn unexplained(&self) -> Result<Vec<&str>> {
        let reasons = reasons()?;
        Ok(self.those(Outcome::Missed).filter(|name| reason(&reasons, name).is_none()).collect())
    }

    fn those(&self, wanted: Outcome) -> impl Iterator<Item = &str> {
        let has_it =
            move |result: &Option<(Outcome, _)>| result.as_ref().is_some_and(|it| it.0 == wanted);
        self.mutants.iter().filter(move |(_, result)| has_it(result)).map(|(name, _)| &**name)
    }

    /// One result of an older source makes the whole stale.
    fn summary(&self, reasons: &toml::Table) -> Value {
        let tested = self.mutants.values().flatten();
        let older = tested.clone().find(|result| self.is_stale(result));
        let survivor = |name| json!({ "mutant": name, "reason": reason(reasons, name) });
        json!({
            "source_hash": older.map_or(&self.hashes.all, |(_, hash)| hash),
            "listed": self.mutants.len(),
            "tested": tested.count(),
            "caught": self.those(Outcome::Caught).count(),
            "timeout": self.those(Outcome::Timeout).count(),
            "unviable": self.those(Outcome::Unviable).count(),
            "survivors": self.those(Outcome::Missed).map(survivor).collect::<Value>(),
        })
    }
}

fn reasons() -> Result<toml::Table> {
    const FILE: &str = "cert/survivors.toml";
    fs::read_to_string(root().join(FILE))?.parse().context(FILE)
}

/// By the mutant's name without its line and column, which any edit would change.
fn reason<'a>(reasons: &'a toml::Table, name: &str) -> Option<&'a str> {
    let ((file, _), (_, change)) = (name.split_once(':')?, name.split_once(": ")?);
    let own = reasons.get(file).and_then(|it| it.get(change));
    own.or_else(|| shared_reason(reasons, change))?.as_str()
}

/// A rule gives one reason for one change, in each of the functions that it lists.
fn shared_reason<'a>(reasons: &'a toml::Table, change: &str) -> Option<&'a toml::Value> {
    let (change, function) = change.rsplit_once(" in ")?;
    let has = |rule: &toml::Value, key: &str, text: &str| {
        let all = rule.get(key).and_then(toml::Value::as_array);
        all.is_some_and(|all| all.iter().any(|it| it.as_str() == Some(text)))
    };
    let mut rules = reasons.get("rule")?.as_array()?.iter();
    rules.find(|it| has(it, "changes", change) && has(it, "functions", function))?.get("reason")
}

#[cfg(test)]
mod tests {
    use super::*;

    const NAMES: [&str; 4] = [
        "a.rs:1:2: replace | with ^ in A::f",
        "a.rs:3:4: replace | with & in A::f",
        "b.rs:1:2: replace | with ^ in A::f",
        "c.rs:1:2: delete ! in g",
    ];

    /// The last has not been tested.
    fn results(folder: &tempfile::TempDir) -> Results {
        let mut results = open(folder, "old core", "old");
        let outcomes = [Outcome::Missed, Outcome::Caught, Outcome::Missed].map(|it| (it, false));
        results.add(NAMES.map(String::from).into_iter().zip(outcomes).collect()).unwrap();
        results
    }

    fn open(folder: &tempfile::TempDir, core: &str, all: &str) -> Results {
        let hashes = Hashes { core: core.into(), all: all.into() };
        Results::open(folder.path().into(), hashes, &NAMES.map(String::from)).unwrap()
    }

    #[test]
    fn new_models_leave_only_what_the_cores_own_tests_caught() {
        let folder = tempfile::tempdir().unwrap();
        results(&folder).add([(NAMES[3].into(), (Outcome::Caught, true))].into()).unwrap();
        assert_eq!(open(&folder, "old core", "old").due(false), [""; 0]);
        let results = open(&folder, "old core", "new");
        assert_eq!(results.due(false), [NAMES[0], NAMES[2], NAMES[3]]);
        assert_eq!(results.summary(&toml::Table::new())["source_hash"], "old");
    }

    #[test]
    fn a_survivor_has_a_reason_only_if_its_own_file_gives_one() {
        let reasons = "'a.rs'.'replace | with ^ in A::f' = 'disjoint'".parse().unwrap();
        let summary = results(&tempfile::tempdir().unwrap()).summary(&reasons);
        let expected = [(NAMES[0], json!("disjoint")), (NAMES[2], Value::Null)];
        let expected = expected.map(|(name, reason)| json!({"mutant": name, "reason": reason}));
        assert_eq!(summary["survivors"], json!(expected));
        assert_eq!([&summary["listed"], &summary["tested"], &summary["caught"]], [4, 3, 1]);
    }

    #[test]
    fn a_rule_explains_only_its_changes_in_its_functions() {
        let rule =
            "rule = [{changes = ['replace | with ^'], functions = ['A::f'], reason = 'disjoint'}]";
        let reasons = rule.parse().unwrap();
        let names = [NAMES[0], NAMES[1], "a.rs:1:2: replace | with ^ in A::g"];
        assert_eq!(names.map(|name| reason(&reasons, name)), [Some("disjoint"), None, None]);
    }

    #[test]
    fn results_are_kept_for_their_source_and_are_stale_for_another_until_all_are_new() {
        let folder = tempfile::tempdir().unwrap();
        assert_eq!(results(&folder).due(false), NAMES[3..]);
        let mut results = open(&folder, "new core", "new");
        assert_eq!(results.due(false), NAMES);
        assert_eq!(results.due(true), [NAMES[0], NAMES[2], NAMES[3]]);
        for (only_survivors, hash) in [(true, "old core"), (false, "new")] {
            let due = results.due(only_survivors).into_iter();
            results.add(due.map(|name| (name, (Outcome::Caught, false))).collect()).unwrap();
            assert_eq!(results.summary(&toml::Table::new())["source_hash"], hash);
        }
    }
}
