//! The JSON schemas of the messages.

use serde_json::json;

/// A name, a type and a meaning.
type Field = (&'static str, &'static str, &'static str);

/// A name, and groups of fields. Fields are only ever added.
pub struct Schema(pub &'static str, &'static [&'static [Field]]);

const ROW: &[Field] = &[
    ("run", "string", "The run's id"),
    ("domain", "string", "Empty for the default domain"),
    ("name", "string", "The name, as the program gave it"),
];
const WINDOW: &[Field] = &[
    ("window", "integer", "The window's number in its run. The message's time is its end"),
    ("window_ns", "integer", "Its length"),
    ("count", "integer", "Instances in the window"),
    ("late", "integer", "Starts that came late"),
    ("missing", "integer", "Starts that were overdue"),
    ("early", "integer", "Starts that came too soon"),
    ("stale", "integer", "Instances whose timestamp was too old"),
    ("oldest_ns", "integer", "The greatest age of a timestamp"),
    ("max_age_ns", "integer", "The greatest that is not stale"),
];
const OF_RANGE: &[Field] = &[
    ("total_ns", "integer", "The sum of their durations"),
    ("mean_ns", "number", "The total over the count"),
    ("min_ns", "integer", "The shortest"),
    ("p50_ns", "integer", "The window's median"),
    ("p90_ns", "integer", "Its 90th percentile"),
    ("p99_ns", "integer", "Its 99th percentile"),
    ("max_ns", "integer", "The longest"),
    ("percentile_samples", "integer", "The instances that the percentiles rest on"),
    ("budget_ns", "integer", "The longest that is no miss"),
    ("misses", "integer", "Overruns and underruns"),
    ("stalls", "integer", "Instances that were seen open past their limit"),
];
const OF_VALUES: &[Field] = &[
    ("last", "number", "The last sample or payload"),
    ("min", "number", "The least"),
    ("mean", "number", "The mean"),
    ("max", "number", "The greatest"),
    ("budget_min", "number", "The least that is no miss"),
    ("budget_max", "number", "The greatest that is no miss"),
    ("misses", "integer", "Values below or above those"),
];
const OF_INCIDENT: &[Field] = &[
    ("number", "integer", "The incident's number in its run. The message's time is its start"),
    (
        "alarm",
        "string",
        "overrun, underrun, stall, late, missing, never_ran, early, above, below, stale, trigger or end; \
         or outlier, which is no alarm",
    ),
    ("observed_ns", "integer", "The duration, age or gap"),
    ("limit_ns", "integer", "Its limit"),
    ("value", "number", "The value that was above or below its limit"),
    ("limit_value", "number", "That limit"),
    ("message", "string", "What happened, and the likely culprit"),
];

pub const RANGE: Schema = Schema("rangekeeper.RangeWindow", &[ROW, WINDOW, OF_RANGE]);
pub const VALUES: Schema = Schema("rangekeeper.ValueWindow", &[ROW, WINDOW, OF_VALUES]);
pub const INCIDENT: Schema = Schema("rangekeeper.Incident", &[ROW, OF_INCIDENT]);

impl Schema {
    pub fn json(&self) -> String {
        let fields = self.1.iter().copied().flatten();
        let fields = fields.map(|(name, kind, meaning)| {
            ((*name).into(), json!({"type": kind, "description": meaning}))
        });
        let properties: serde_json::Map<_, _> = fields.collect();
        json!({"title": self.0, "type": "object", "properties": properties}).to_string()
    }
}
