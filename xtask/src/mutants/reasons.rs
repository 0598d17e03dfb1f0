//! Why each survivor is one.

use std::fs;

use anyhow::{Context, Result};

use crate::root;

pub struct Reasons(pub toml::Table);

/// The file and the change of a mutant: its name without the line and column, which any edit would alter.
pub fn parts(name: &str) -> Option<(&str, &str)> {
    Some((name.split_once(':')?.0, name.split_once(": ")?.1))
}

impl Reasons {
    pub fn read() -> Result<Self> {
        const FILE: &str = "cert/survivors.toml";
        Ok(Self(fs::read_to_string(root().join(FILE))?.parse().context(FILE)?))
    }

    pub fn of(&self, name: &str) -> Option<&str> {
        let (file, change) = parts(name)?;
        let own = self.0.get(file).and_then(|it| it.get(change));
        own.or_else(|| self.shared(change))?.as_str()
    }

    /// A rule gives one reason for one change, in each of the functions that it lists.
    fn shared(&self, change: &str) -> Option<&toml::Value> {
        let (change, function) = change.rsplit_once(" in ")?;
        let has = |rule: &toml::Value, key: &str, text: &str| {
            let all = rule.get(key).and_then(toml::Value::as_array);
            all.is_some_and(|all| all.iter().any(|it| it.as_str() == Some(text)))
        };
        let mut rules = self.0.get("rule")?.as_array()?.iter();
        rules.find(|it| has(it, "changes", change) && has(it, "functions", function))?.get("reason")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NAMES: [&str; 4] = [
        "a.rs:1:2: replace | with ^ in A::f",
        "a.rs:3:4: replace | with & in A::f",
        "b.rs:1:2: replace | with ^ in A::f",
        "a.rs:1:2: replace | with ^ in A::g",
    ];

    fn explained(text: &str) -> [bool; 4] {
        let reasons = Reasons(text.parse().unwrap());
        NAMES.map(|name| reasons.of(name) == Some("disjoint"))
    }

    #[test]
    fn a_survivor_has_a_reason_only_if_its_own_file_gives_one() {
        let text = "'a.rs'.'replace | with ^ in A::f' = 'disjoint'";
        assert_eq!(explained(text), [true, false, false, false]);
    }

    #[test]
    fn a_rule_explains_only_its_changes_in_its_functions() {
        let text =
            "rule = [{changes = ['replace | with ^'], functions = ['A::f'], reason = 'disjoint'}]";
        assert_eq!(explained(text), [true, false, true, false]);
    }
}
