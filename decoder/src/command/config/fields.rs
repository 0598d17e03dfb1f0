//! Reads the values of one table by their types, and refuses the keys that it does not have.

use super::problem::Problems;
use super::{duration, number};
use crate::text;
use toml::de::{DeTable, DeValue};

/// A kind of table.
pub struct Shape {
    pub title: &'static str,
    /// As messages list them.
    keys: &'static str,
}

impl Shape {
    fn keys(&self) -> impl Iterator<Item = &'static str> {
        self.keys.split(", ")
    }

    fn has(&self, key: &str) -> bool {
        self.keys().any(|known| known == key)
    }
}

pub const TOP: Shape = Shape {
    title: "the top level",
    keys: "window, startup, poll_gap, hold, shutdown, periods_by_count, recording, range, value, gpu, chain, ignore, kernels",
};
pub const RANGE: Shape = Shape {
    title: "[[range]]",
    keys: "name, exact, domain, process, max, min, period, tolerance, min_period, tolerate, \
        max_age, clock, unit, p50, p90, p95, p99, p999",
};
pub const VALUE: Shape =
    Shape { title: "[[value]]", keys: "name, exact, domain, process, max, min, tolerate" };
pub const GPU: Shape = Shape {
    title: "[[gpu]]",
    keys: "name, exact, process, max, min, tolerate, p50, p90, p95, p99, p999",
};
pub const CHAIN: Shape = Shape { title: "[[chain]]", keys: "name, stages, max" };
pub const STAGE: Shape = Shape { title: "a stage", keys: "name, exact, domain, process" };
pub const IGNORE: Shape = Shape { title: "[[ignore]]", keys: "name, exact, domain, process" };
pub const KERNELS: Shape =
    Shape { title: "[kernels]", keys: "names, skip, one_in, at_most, wait_for_profiler_start" };

/// Words that people try, and the key that they mean.
const SYNONYMS: [(&str, &str); 14] = [
    ("median", "p50"),
    ("age", "max_age"),
    ("latency", "max"),
    ("steps", "stages"),
    ("budget", "max"),
    ("deadline", "max"),
    ("limit", "max"),
    ("pattern", "name"),
    ("jitter", "tolerance"),
    ("misses", "tolerate"),
    ("program", "process"),
    ("executable", "process"),
    ("counter", "value"),
    ("mark", "value"),
];

/// A value, or what is wrong with it and what to write.
type Read<T> = Result<T, String>;

/// Each getter gives nothing for a key that is absent, and for one whose problem it has noted.
pub struct Fields<'a> {
    table: &'a DeTable<'a>,
    /// Where the table begins.
    pub start: usize,
    pub problems: &'a Problems,
}

impl<'a> Fields<'a> {
    pub fn new(
        table: &'a DeTable<'a>,
        start: usize,
        shape: &Shape,
        problems: &'a Problems,
    ) -> Self {
        for key in table.keys().filter(|key| !shape.has(key.get_ref())) {
            let (title, advice) = (shape.title, advice(key.get_ref(), shape));
            problems.add(key.span().start, format!("{title} has no `{}`. {advice}", key.get_ref()));
        }
        Self { table, start, problems }
    }

    pub fn has(&self, key: &str) -> bool {
        self.table.contains_key(key)
    }

    /// Notes a problem at the line of `key`, or of the table if it lacks that.
    pub fn refuse(&self, key: &str, message: impl Into<String>) {
        let at = self.table.get(key).map_or(self.start, |value| value.span().start);
        self.problems.add(at, message);
    }

    pub fn get<T>(&self, key: &str, read: impl FnOnce(&'a DeValue<'a>) -> Read<T>) -> Option<T> {
        read(self.table.get(key)?.get_ref()).map_err(|message| self.refuse(key, message)).ok()
    }

    pub fn text(&self, key: &str) -> Option<&'a str> {
        self.get(key, |value| match value.as_str() {
            None => Err(format!("`{key}` is one text. Write {key} = \"…\".")),
            Some(text) if text.contains('\0') => {
                Err("no name can hold a zero byte. Take it out.".into())
            }
            Some(text) => Ok(text),
        })
    }

    pub fn flag(&self, key: &str) -> Option<bool> {
        let advice = || format!("`{key}` is a switch. Write true or false, without quotes.");
        self.get(key, |value| value.as_bool().ok_or_else(advice))
    }

    pub fn count(&self, key: &str) -> Option<u64> {
        self.get(key, |value| {
            let count = value.as_integer().map(|it| u64::from_str_radix(it.as_str(), it.radix()));
            let advice = || format!("`{key}` is a count. Write a whole number, without quotes.");
            count.and_then(Result::ok).ok_or_else(advice)
        })
    }

    /// A figure with its unit. `parse` also gets a bare number, and says which unit that lacks.
    pub fn measure(&self, key: &str, parse: impl FnOnce(&str) -> Read<u64>) -> Option<u64> {
        self.get(key, |value| match value {
            DeValue::String(text) => parse(text),
            DeValue::Integer(number) if number.radix() == 10 => parse(number.as_str()),
            DeValue::Float(number) => parse(number.as_str()),
            _ => Err(format!("`{key}` is a duration. Write {key} = \"60 ms\", for example.")),
        })
    }

    /// A duration that is not zero, because the target takes that for none.
    pub fn duration(&self, key: &str) -> Option<u64> {
        self.measure(key, |text| match duration::parse(text)? {
            0 => Err(format!("`{key}` cannot be zero. Give it a time, or leave it out.")),
            nanos => Ok(nanos),
        })
    }

    /// A limit on values.
    pub fn number(&self, key: &str) -> Option<f64> {
        self.get(key, |value| number::read(key, value))
    }

    /// The tables under `key`, whether there is one or a list.
    pub fn tables(&self, key: &str, shape: &Shape) -> Vec<Self> {
        let Some(value) = self.table.get(key) else { return Vec::new() };
        let items = value.get_ref().as_array().map_or(std::slice::from_ref(value), |all| all);
        let advice = format!("Write {} on a line, and its keys below it.", shape.title);
        let mut tables = Vec::new();
        for item in items {
            let start = item.span().start;
            match item.get_ref().as_table() {
                Some(table) => tables.push(Self::new(table, start, shape, self.problems)),
                None => self.problems.add(start, format!("`{key}` is a table. {advice}")),
            }
        }
        tables
    }
}

/// What to do about a key that `shape` does not have.
fn advice(key: &str, shape: &Shape) -> String {
    let lower = key.to_lowercase();
    let stem = lower.split(['_', '-']).next().unwrap_or_default();
    let synonym = SYNONYMS.iter().find(|(word, _)| *word == stem).map_or(stem, |(_, key)| key);
    let is_close = |known: &&str| {
        strsim::jaro_winkler(&lower, known) > 0.8 || strsim::damerau_levenshtein(&lower, known) == 1
    };
    let close = text::nearest(&lower, shape.keys(), |key| key).filter(is_close);
    let meant = close.or(shape.keys().find(|known| *known == synonym));
    let home = [&RANGE, &KERNELS].into_iter().find(|other| other.has(key));
    let is_percentile = stem.strip_prefix('p').is_some_and(|it| it.parse::<f64>().is_ok());
    match (meant, home) {
        _ if is_percentile && shape.has("p50") => {
            "The percentiles are p50, p90, p95, p99 and p999, which is the 99.9th.".into()
        }
        _ if shape.title == RANGE.title && lower.contains("value") => {
            "Limits on values go into a [[value]], as `min` and `max`.".into()
        }
        _ if shape.title == VALUE.title && RANGE.has(key) => {
            "Limits on times go into a [[range]], which may have the same name.".into()
        }
        _ if TOP.has(key) => "Move it above the first table.".into(),
        (_, Some(home)) if shape.title == TOP.title => format!("Put it below {}.", home.title),
        (Some(meant), _) => format!("Did you mean `{meant}`?"),
        _ => format!("Its keys are {}.", shape.keys),
    }
}
