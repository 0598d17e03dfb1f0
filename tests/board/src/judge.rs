//! Holds a JSON report against what a case expects of it.

use anyhow::{Context, Result};
use serde_json::Value;

/// One figure of the report, and the values that it may have.
pub struct Check {
    list: String,
    row: String,
    field: String,
    pub reference: u64,
    pub low: u64,
    pub high: u64,
    pub reported: Option<u64>,
}

impl Check {
    /// Reads a line of `expect_between`, in the self-test or the GPU check.
    fn parse(line: &str) -> Option<Self> {
        let [list, row, field, numbers @ ..]: [_; 6] =
            Vec::from_iter(line.split('\t')).try_into().ok()?;
        let [reference, low, high] = numbers.map(|number| number.parse().ok());
        let check = Self::zero(list, row, field);
        Some(Self { reference: reference?, low: low?, high: high?, ..check })
    }

    fn zero(list: &str, row: &str, field: &str) -> Self {
        let [list, row, field] = [list, row, field].map(String::from);
        Self { list, row, field, reference: 0, low: 0, high: 0, reported: None }
    }

    fn look_up(&self, report: &Value) -> Option<u64> {
        let row = match &report[&self.list] {
            Value::Array(rows) => rows.iter().find(|row| row["name"] == *self.row)?,
            counters => counters,
        };
        Some(row[&self.field].as_f64()?.round() as u64)
    }

    pub fn passes(&self) -> bool {
        self.reported.is_some_and(|reported| (self.low..=self.high).contains(&reported))
    }

    pub fn is_time(&self) -> bool {
        self.field.ends_with("_ns")
    }

    pub fn subject(&self) -> String {
        let row = if self.row.is_empty() { &self.list } else { &self.row };
        format!("{row}: {}", self.field)
    }
}

/// A GPU row or a health counter that no line names must be absent, or zero.
pub fn judge<'a>(lines: impl Iterator<Item = &'a str>, report: &Value) -> Result<Vec<Check>> {
    let parse = |line| Check::parse(line).with_context(|| format!("bad expectation: {line}"));
    let mut checks = lines.map(parse).collect::<Result<Vec<_>>>()?;
    for row in report["gpu"].as_array().context("the report has no GPU work")? {
        let name = row["name"].as_str().unwrap_or_default();
        if !checks.iter().any(|check| check.list == "gpu" && check.row == name) {
            checks.push(Check::zero("gpu", name, "launches"));
        }
    }
    for (counter, value) in report["health"].as_object().context("the report has no health")? {
        if *value != 0 && !checks.iter().any(|check| check.field == *counter) {
            checks.push(Check::zero("health", "", counter));
        }
    }
    for check in &mut checks {
        check.reported = check.look_up(report);
    }
    Ok(checks)
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn failures(lines: &[&str]) -> Vec<String> {
        let report = json!({
            "gpu": [{ "name": "a", "launches": 2, "mean_ns": 10.4, "min_ns": null }],
            "health": { "gpu_pool_empty": 1, "names_cut": 0 },
        });
        let checks = judge(lines.iter().copied(), &report).unwrap();
        checks.iter().filter(|check| !check.passes()).map(Check::subject).collect()
    }

    const POOL: &str = "health\t\tgpu_pool_empty\t1\t1\t1";

    #[test]
    fn a_figure_passes_only_within_its_bounds() {
        assert_eq!(failures(&[POOL, "gpu\ta\tmean_ns\t10\t10\t10"]), [""; 0]);
        assert_eq!(failures(&[POOL, "gpu\ta\tmean_ns\t12\t11\t13"]), ["a: mean_ns"]);
        assert_eq!(failures(&[POOL, "gpu\ta\tmean_ns\t8\t7\t9"]), ["a: mean_ns"]);
    }

    #[test]
    fn a_missing_row_or_figure_fails() {
        let lines = [POOL, "gpu\ta\tmin_ns\t0\t0\t9", "gpu\tb\tlaunches\t0\t0\t9"];
        assert_eq!(failures(&lines), ["a: min_ns", "b: launches"]);
    }

    #[test]
    fn a_row_or_counter_that_was_not_expected_fails() {
        assert_eq!(failures(&[]), ["a: launches", "health: gpu_pool_empty"]);
    }
}
