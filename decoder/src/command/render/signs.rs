//! What the signs in a table mean. Each is explained where it is in use.

use super::{budget_columns, notes};
use crate::report::{Durations, GpuWork, Identity, Range, Supervision};

const THINNED: &str = "These percentiles rest on the share of the samples that \"sampled\" gives. \
    The other figures count every sample.";
const PARTLY_TIMED: &str = "Not every launch was timed. This GPU time, and a GPU row's other times, \
    are those of the launches that \"timed\" gives.";
const NAMESAKES: &str = "These are different kernels of one name. --full-names gives their \
    arguments, and --format json their symbols.";

/// A sign with its space, and its meaning.
pub type Sign = (&'static str, &'static str);

pub fn of_times(ranges: &[&Range], gpu: &[&GpuWork], has_namesakes: bool) -> Vec<Sign> {
    let any = |test: fn(&Durations) -> bool| {
        ranges.iter().any(|row| test(&row.durations)) || gpu.iter().any(|row| test(&row.durations))
    };
    let is_partly_timed = ranges.iter().any(|row| row.is_partly_timed())
        || gpu.iter().any(|row| row.is_partly_timed());
    in_use([
        (any(|all| all.times.is_thinned()), "~ ", THINNED),
        (any(|all| all.saturated), "> ", notes::SATURATED),
        (is_partly_timed, "≥ ", PARTLY_TIMED),
        (has_namesakes, "# ", NAMESAKES),
    ])
}

pub fn of_budgets(all: &[(&Identity, &Supervision)]) -> Vec<Sign> {
    let doubts = |text| all.iter().any(|(_, row)| budget_columns::doubt(row) == Some(text));
    in_use([
        (doubts(budget_columns::INCOMPLETE), "? ", budget_columns::INCOMPLETE),
        (doubts(budget_columns::UNDATED), "? ", budget_columns::UNDATED),
        (all.iter().any(|(_, row)| row.budgets_differ), "mixed: ", budget_columns::MIXED),
    ])
}

fn in_use<const N: usize>(signs: [(bool, &'static str, &'static str); N]) -> Vec<Sign> {
    signs.into_iter().filter(|(is_used, ..)| *is_used).map(|(_, sign, text)| (sign, text)).collect()
}
