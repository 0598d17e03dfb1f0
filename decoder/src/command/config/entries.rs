//! The budgets of a configuration, and the names that it leaves out.

use super::fields::{self, Fields};
use super::percentiles::{self, Percentile};
use super::{age, duration};
use crate::command::units;
use rangekeeper_core::limits::NAME_BYTES;
use rangekeeper_core::model::fields::ID;
use rangekeeper_core::model::{Budget, scope};
use rangekeeper_core::rules::LONGEST_PATTERN;
use rangekeeper_core::rules::blob::{Entry, LONGEST_HISTORY};
use toml::de::DeValue;

/// Unless it is given, the tolerance is the period over this.
const TOLERANCES_IN_A_PERIOD: u64 = 10;

pub struct Placed<'a> {
    pub entry: Entry<'a>,
    /// Where its table begins in the source.
    pub at: usize,
    pub percentiles: Vec<Percentile>,
}

impl Placed<'_> {
    /// Whether it has anything besides percentiles: a budget, or the place of an id.
    pub fn is_for_target(&self) -> bool {
        self.has_budget() || self.entry.name.contains(&ID)
    }

    /// Leaving a name out counts as one.
    pub fn has_budget(&self) -> bool {
        self.entry.budget != Budget::default()
    }
}

/// The entries that are right in themselves. Those to ignore come last, because the first pattern
/// that matches holds, and leaving names out must never switch a budget off.
pub fn read<'a>(top: &Fields<'a>) -> Vec<Placed<'a>> {
    type Reader<'a> = fn(&Fields<'a>) -> Entry<'a>;
    let kinds: [(_, _, Reader<'a>); 4] = [
        ("range", &fields::RANGE, range),
        ("value", &fields::VALUE, value),
        ("gpu", &fields::GPU, gpu),
        ("ignore", &fields::IGNORE, ignore),
    ];
    let mut entries = Vec::new();
    for (key, shape, read) in kinds {
        let before = top.problems.count();
        let tables = top.tables(key, shape);
        let has_unknown_keys = top.problems.count() > before;
        for table in tables {
            let before = top.problems.count();
            let (entry, percentiles) = (read(&table), percentiles::read(&table));
            if top.problems.count() > before || has_unknown_keys {
                // What the entry lacks is likely what was mistyped.
                continue;
            }
            let placed = Placed { entry, at: table.start, percentiles };
            match lack(&placed, key) {
                Some(message) => top.problems.add(table.start, message),
                None => entries.push(placed),
            }
        }
    }
    entries
}

/// `key` is that of its kind of table.
fn lack(placed: &Placed<'_>, key: &str) -> Option<&'static str> {
    let entry = &placed.entry;
    match (entry.name, entry.budget.is_ignored) {
        ([], true) => Some("this entry leaves nothing out. Add a `name`, a `domain` or both."),
        ([], false) => Some("this entry has no name. Add name = \"…\"; \"*\" stands for all."),
        _ if placed.has_budget() || !placed.percentiles.is_empty() => None,
        _ if placed.is_for_target() && key != "value" => None,
        _ if key != "range" => Some("this entry has no limit. Add `max` or `min`."),
        _ => Some("this entry has no limit. Add `max`, `min`, `period` or `min_period`."),
    }
}

fn range<'a>(table: &Fields<'a>) -> Entry<'a> {
    let period_ns = table.duration("period").unwrap_or(0);
    if table.has("tolerance") && !table.has("period") {
        let advice = "Add `period`; or, to let some overruns pass, write tolerate = \"2 of 10\".";
        table.refuse("tolerance", format!("`tolerance` is that of a period. {advice}"));
    }
    let tolerance_ns = table
        .measure("tolerance", |text| duration::parse_share(text, period_ns))
        .unwrap_or(period_ns / TOLERANCES_IN_A_PERIOD);
    let min_period_ns = table.duration("min_period").unwrap_or(0);
    if period_ns != 0 && min_period_ns > period_ns {
        let [min, period] = [min_period_ns, period_ns].map(duration::spell);
        let fault = format!("`min_period` ({min}) is above `period` ({period}).");
        table.refuse("min_period", format!("{fault} Swap them, or check their units."));
    }
    let age = age::read(table);
    let budget = Budget { period_ns, tolerance_ns, min_period_ns, age, ..limits(table) };
    in_domain(table, named(table, budget))
}

fn value<'a>(table: &Fields<'a>) -> Entry<'a> {
    let [min_value, max_value] = ["min", "max"].map(|key| table.number(key));
    if let Some((min, max)) = min_value.zip(max_value).filter(|(min, max)| min > max) {
        let [min, max] = [min, max].map(units::exact);
        table.refuse("min", format!("`min` ({min}) is above `max` ({max}). Swap them."));
    }
    let (tolerated, of_last) = table.get("tolerate", tolerated_misses).unwrap_or_default();
    let limits = Budget { min_value, max_value, ..Budget::default() };
    let budget =
        if limits.limits_values() { Budget { tolerated, of_last, ..limits } } else { limits };
    in_domain(table, named(table, budget))
}

fn gpu<'a>(table: &Fields<'a>) -> Entry<'a> {
    Entry { scope: scope::GPU, ..named(table, limits(table)) }
}

fn ignore<'a>(table: &Fields<'a>) -> Entry<'a> {
    let entry = in_domain(table, named(table, Budget { is_ignored: true, ..Budget::default() }));
    if table.has("name") || !table.has("domain") {
        return entry;
    }
    if table.has("exact") {
        table.refuse("exact", "`exact` is about a name. Add `name`, or leave this out.");
    }
    Entry { name: b"*", is_pattern: true, ..entry }
}

fn named<'a>(table: &Fields<'a>, budget: Budget) -> Entry<'a> {
    let (name, is_exact) = (table.text("name"), table.flag("exact") == Some(true));
    let name = name.unwrap_or_default();
    let is_pattern = !is_exact && name.contains(['*', '?']);
    let (what, longest) =
        if is_pattern { ("pattern", LONGEST_PATTERN) } else { ("name", NAME_BYTES) };
    if name.len() > longest {
        let (length, advice) = (name.len(), "Write its beginning, and then *.");
        let excess = format!("this {what} has {length} bytes, and the target holds {longest}.");
        table.refuse("name", format!("{excess} {advice}"));
    }
    Entry {
        scope: scope::ANY_DOMAIN,
        domain: b"",
        name: name.as_bytes(),
        is_pattern,
        budget,
        process: process(table, is_exact).as_bytes(),
    }
}

/// Empty for every process.
fn process<'a>(table: &Fields<'a>, is_exact: bool) -> &'a str {
    let Some(process) = table.text("process") else { return "" };
    if process.is_empty() {
        table.refuse("process", "`process` is empty. Leave it out for all processes.");
    } else if process.len() > NAME_BYTES {
        let message = format!("a process's name has {NAME_BYTES} bytes at most. Shorten it.");
        table.refuse("process", message);
    } else if process.contains(['*', '?']) && !is_exact {
        let message = "a process cannot be a pattern. Leave it out for all processes, or add \
            exact = true if this is its name.";
        table.refuse("process", message);
    }
    process
}

fn in_domain<'a>(table: &Fields<'a>, entry: Entry<'a>) -> Entry<'a> {
    let Some(domain) = table.text("domain") else { return entry };
    if domain.len() > NAME_BYTES {
        let message = format!("a domain's name has {NAME_BYTES} bytes at most. Shorten it.");
        table.refuse("domain", message);
    } else if domain.contains(['*', '?']) && table.flag("exact") != Some(true) {
        let message = "a domain cannot be a pattern. Leave it out for all domains, or add \
            exact = true if this is its name.";
        table.refuse("domain", message);
    }
    Entry { scope: scope::DOMAIN, domain: domain.as_bytes(), ..entry }
}

/// What a budget asks of durations.
fn limits(table: &Fields<'_>) -> Budget {
    let [max_ns, min_ns] = ["max", "min"].map(|key| table.duration(key).unwrap_or(0));
    if max_ns != 0 && min_ns > max_ns {
        let [max, min] = [max_ns, min_ns].map(duration::spell);
        let advice = "Swap them, or check their units.";
        table.refuse("min", format!("`min` ({min}) is above `max` ({max}). {advice}"));
    }
    if table.has("tolerate") && !table.has("max") && !table.has("min") {
        let advice = "Add one; or, to let starts be late, write `tolerance`.";
        table.refuse("tolerate", format!("`tolerate` is for misses of `max` or `min`. {advice}"));
    }
    let (tolerated, of_last) = table.get("tolerate", tolerated_misses).unwrap_or_default();
    Budget { max_ns, min_ns, tolerated, of_last, ..Budget::default() }
}

fn tolerated_misses(value: &DeValue<'_>) -> Result<(u8, u8), String> {
    let text = value.as_str().unwrap_or_default();
    let halves = [" out of ", "of", " in ", "/"].iter().find_map(|word| text.split_once(word));
    let number = |half: &str| half.trim().parse::<u64>().ok();
    match halves.and_then(|(misses, last)| number(misses).zip(number(last))) {
        None => Err("`tolerate` is so many misses of the last so many. Write \"2 of 10\".".into()),
        Some((misses, last)) if misses >= last => {
            Err(format!("\"{text}\" tolerates every miss. Make the first number the smaller."))
        }
        Some((0, _)) => Ok((0, 0)),
        Some((_, last)) if last > LONGEST_HISTORY.into() => Err(format!(
            "the target remembers the last {LONGEST_HISTORY} instances. Write that many or fewer."
        )),
        Some((misses, last)) => Ok((misses as u8, last as u8)),
    }
}
