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
        own.or_else(|| self.shared(file, change))?.as_str()
    }

    /// A rule gives one reason for one change, in the functions that it lists by file. An empty name stands for the constants.
    fn shared(&self, file: &str, change: &str) -> Option<&toml::Value> {
        let (change, function) = change.rsplit_once(" in ").unwrap_or((change, ""));
        let rule = self.0.get("rules")?.get(change)?;
        let mut functions = rule.get(file)?.as_array()?.iter();
        functions.any(|it| it.as_str() == Some(function)).then(|| rule.get("reason"))?
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NAMES: [&str; 5] = [
        "a.rs:1:2: replace | with ^ in A::f",
        "a.rs:3:4: replace | with & in A::f",
        "b.rs:1:2: replace | with ^ in A::f",
        "a.rs:1:2: replace | with ^ in A::g",
        "a.rs:1:2: replace | with ^",
    ];

    fn explained(text: &str) -> [bool; 5] {
        let reasons = Reasons(text.parse().unwrap());
        NAMES.map(|name| reasons.of(name) == Some("disjoint"))
    }

    #[test]
    fn a_survivor_has_a_reason_only_if_its_own_file_gives_one() {
        let text = "'a.rs'.'replace | with ^ in A::f' = 'disjoint'";
        assert_eq!(explained(text), [true, false, false, false, false]);
    }

    #[test]
    fn a_rule_explains_only_its_change_in_its_functions_of_their_files() {
        let rule = |functions| {
            format!("rules.'replace | with ^' = {{reason = 'disjoint', 'a.rs' = {functions}}}")
        };
        assert_eq!(explained(&rule("['A::f']")), [true, false, false, false, false]);
        assert_eq!(explained(&rule("['']")), [false, false, false, false, true]);
    }
}
