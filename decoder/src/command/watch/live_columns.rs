//! The columns of the live table.

use super::snapshot::Recent;
use crate::command::render::labels;
use crate::command::units::{self, ABSENT};
use crate::report::Row;
use clap::ValueEnum;

/// The width of each, with the gap before it.
pub const CELL: usize = 9;

/// In the order of the table.
#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Key {
    Name,
    /// Instances a second
    Rate,
    /// The share of the time that was spent in the range
    #[default]
    Load,
    P50,
    P99,
    Max,
    Budget,
    /// Since the log began, like the next two
    Misses,
    Count,
    /// The observed maximum
    Worst,
}

impl Key {
    pub fn heading(self) -> &'static str {
        match self {
            Self::Name => "Range",
            Self::Rate => "per s",
            Self::Load => "load",
            Self::P50 => "p50",
            Self::P99 => "p99",
            Self::Max => "max",
            Self::Budget => "budget",
            Self::Misses => "misses",
            Self::Count => "count",
            Self::Worst => "worst",
        }
    }

    /// In a narrow terminal, the columns with the least of this go first.
    pub fn importance(self) -> u8 {
        use Key::*;
        let order = [Count, Rate, Budget, P50, Load, P99, Worst, Misses];
        order.iter().position(|key| *key == self).map_or(u8::MAX, |place| place as u8)
    }

    pub(super) fn figure(self, row: Row<'_>, recent: &Recent) -> Option<f64> {
        let whole = match self {
            Self::Name => None,
            Self::Rate => return Some(recent.per_second),
            Self::Load => return row.durations().map(|_| recent.load),
            Self::P50 => recent.times.percentile_ns(50),
            Self::P99 => recent.times.percentile_ns(99),
            Self::Max => recent.times.max_ns(),
            Self::Budget => row.supervision().budget?.max_ns,
            Self::Misses => row.misses(),
            Self::Count => Some(row.count()),
            Self::Worst => row.durations()?.max_ns,
        };
        whole.map(|figure| figure as f64)
    }

    pub(super) fn cell(self, row: Row<'_>, recent: &Recent) -> String {
        let budget = row.supervision().budget.filter(|_| self == Self::Budget);
        if let Some(limits) = budget.as_ref().and_then(labels::value_limits) {
            return if limits.chars().count() < CELL { limits } else { "values".into() };
        }
        let Some(figure) = self.figure(row, recent) else { return ABSENT.into() };
        match self {
            Self::Rate if figure < 99.95 => format!("{figure:.1}"),
            Self::Rate => units::prefixed(figure, "").trim_end().into(),
            Self::Load if figure < 0.9995 => format!("{:.1}%", 100.0 * figure),
            Self::Load => format!("{:.0}%", 100.0 * figure),
            Self::Misses | Self::Count if figure < 1e6 => units::count(figure as u64),
            Self::Misses | Self::Count => units::prefixed(figure, ""),
            Self::P50 | Self::P99 if recent.times.is_thinned() => {
                format!("~{}", units::duration(figure))
            }
            _ => units::duration(figure),
        }
    }
}
