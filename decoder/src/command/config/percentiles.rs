//! Limits on percentiles. Only `gate` holds a log against them, so they are never compiled.

use super::duration::spell;
use super::fields::Fields;

/// Each key, and the thousandths of all instances that it is about.
const KEYS: [(&str, u16); 5] =
    [("p50", 500), ("p90", 900), ("p95", 950), ("p99", 990), ("p999", 999)];

#[derive(Clone, Copy)]
pub struct Percentile {
    pub key: &'static str,
    pub permille: u16,
    pub limit_ns: u64,
}

pub(super) fn read(table: &Fields<'_>) -> Vec<Percentile> {
    if table.get("p99", |value| Ok(value.is_table())) == Some(true) {
        let message = "TOML takes the point for a table's. Write p999 for the 99.9th percentile.";
        table.refuse("p99", message);
        return Vec::new();
    }
    let limit =
        |(key, permille)| Some(Percentile { key, permille, limit_ns: table.duration(key)? });
    let all: Vec<_> = KEYS.into_iter().filter_map(limit).collect();
    for [lower, higher] in all.array_windows().filter(|[a, b]| a.limit_ns > b.limit_ns) {
        let [a, b] = [lower, higher].map(|it| format!("`{}` ({})", it.key, spell(it.limit_ns)));
        table.refuse(lower.key, format!("{a} is above {b}. Swap them, or check their units."));
    }
    all
}
