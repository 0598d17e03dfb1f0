//! What a benchmark program printed: see bench/support/output.h.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

#[derive(Default)]
pub struct Output {
    figures: HashMap<String, f64>,
    series: HashMap<String, Series>,
    expected: Vec<Expected>,
}

/// Values in rising order, each with how often it was seen.
pub struct Series(Vec<(f64, u64)>);

/// What the log must hold of the ranges whose names begin with `prefix`.
struct Expected {
    prefix: String,
    rows: usize,
    count: u64,
    /// How many of the samples went through a queue, if that matters.
    queued: Option<u64>,
}

impl Output {
    pub fn parse(text: &str) -> Result<Self> {
        let mut output = Self::default();
        for line in text.lines() {
            output.add(line).with_context(|| format!("cannot read the line {line:?}"))?;
        }
        Ok(output)
    }

    fn add(&mut self, line: &str) -> Result<()> {
        match line.split('\t').collect::<Vec<_>>()[..] {
            ["figure", name, value] => _ = self.figures.insert(name.into(), value.parse()?),
            ["series", name, ref values @ ..] => {
                self.series.insert(name.into(), Series::parse(values)?);
            }
            ["expect", prefix, rows, count, path] => {
                let (rows, count) = (rows.parse()?, count.parse()?);
                let queued = match path {
                    "queue" => Some(count),
                    "tally" => Some(0),
                    _ => None,
                };
                self.expected.push(Expected { prefix: prefix.into(), rows, count, queued });
            }
            _ => bail!("it is of no known kind"),
        }
        Ok(())
    }

    pub fn figure(&self, name: &str) -> Option<f64> {
        self.figures.get(name).copied()
    }

    pub fn series(&self, case: &str, part: &str) -> Option<&Series> {
        self.series.get(&format!("{case}/{part}"))
    }

    pub fn quantile(&self, case: &str, part: &str, share: f64) -> Option<f64> {
        self.series(case, part)?.quantile(share)
    }

    pub fn median(&self, case: &str, part: &str) -> Option<f64> {
        self.quantile(case, part, 0.5)
    }

    /// A case's typical cost, as a multiple of the floor's in the same run.
    pub fn floors(&self, case: &str) -> Option<f64> {
        Some(self.median(case, "burst")? / self.median("floor", "burst")?)
    }

    /// Fails unless the JSON report has every sample that was timed, each by the intended path.
    pub fn check_recorded(&self, report: &Value) -> Result<()> {
        let ranges = report["ranges"].as_array().context("the report has no ranges")?;
        for Expected { prefix, rows, count, queued } in &self.expected {
            let is_ours =
                |range: &&Value| range["name"].as_str().is_some_and(|it| it.starts_with(prefix));
            let ours: Vec<_> = ranges.iter().filter(is_ours).collect();
            let sum = |field| ours.iter().filter_map(|range| range[field].as_u64()).sum::<u64>();
            let found = (ours.len(), sum("count"), queued.map(|_| sum("percentile_samples")));
            let wanted = (*rows, *count, *queued);
            ensure!(
                found == wanted,
                "rows, samples and queued samples of {prefix:?} are {found:?}, not {wanted:?}"
            );
        }
        Ok(())
    }
}

impl Series {
    fn parse(fields: &[&str]) -> Result<Self> {
        let parse = |field: &&str| {
            let (value, count) = field.split_once(':').context("a value has no count")?;
            Ok((value.parse()?, count.parse()?))
        };
        fields.iter().map(parse).collect::<Result<_>>().map(Self)
    }

    pub fn count(&self) -> u64 {
        self.0.iter().map(|(_, count)| count).sum()
    }

    /// By nearest rank.
    pub fn quantile(&self, share: f64) -> Option<f64> {
        let rank = (share * self.count() as f64).ceil() as u64;
        let mut seen = 0;
        self.0.iter().find_map(|(value, count)| {
            seen += count;
            (seen >= rank).then_some(*value)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn quantiles_are_by_nearest_rank() {
        let output = Output::parse("series\ta/each\t10:990\t20:9\t500:1\n").unwrap();
        let quantiles = [0.5, 0.99, 0.999, 1.0].map(|share| output.quantile("a", "each", share));
        assert_eq!(quantiles, [10.0, 10.0, 20.0, 500.0].map(Some));
    }

    #[test]
    fn a_sample_that_is_missing_or_took_the_other_path_fails_the_check() {
        let output = Output::parse("expect\tplain\t1\t5\tqueue\n").unwrap();
        let check = |count, queued| {
            let range = json!({"name": "plain_aa", "count": count, "percentile_samples": queued});
            output.check_recorded(&json!({"ranges": [range]})).is_ok()
        };
        assert_eq!([check(5, 5), check(4, 4), check(5, 4)], [true, false, false]);
    }
}
