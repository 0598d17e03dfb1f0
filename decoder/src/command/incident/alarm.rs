//! The kinds of alarm. `render::incidents::words` has the sentence for each.

use clap::ValueEnum;
use rangekeeper_core::model::alarm;
use serde::Serialize;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Alarm {
    Overrun,
    Underrun,
    Stall,
    Late,
    Missing,
    NeverRan,
    Early,
    Above,
    Below,
    Stale,
    Trigger,
    // No alarm: an instance far beyond its usual time.
    Outlier,
    // The last moments of a run that did not finish.
    End,
    /// A later version added it.
    #[value(skip)]
    Unknown,
}

impl Alarm {
    /// By its number in the log.
    pub(super) fn of(kind: u8) -> Self {
        match kind {
            alarm::OVERRUN => Self::Overrun,
            alarm::UNDERRUN => Self::Underrun,
            alarm::STALL => Self::Stall,
            alarm::LATE => Self::Late,
            alarm::MISSING => Self::Missing,
            alarm::NEVER_RAN => Self::NeverRan,
            alarm::EARLY => Self::Early,
            alarm::ABOVE => Self::Above,
            alarm::BELOW => Self::Below,
            alarm::TRIGGER => Self::Trigger,
            alarm::END => Self::End,
            alarm::OUTLIER => Self::Outlier,
            alarm::STALE => Self::Stale,
            _ => Self::Unknown,
        }
    }

    pub fn is_of_value(self) -> bool {
        matches!(self, Self::Above | Self::Below)
    }

    /// Whether it is about one moment, and its incident has the time before that.
    pub fn looks_back(self) -> bool {
        self.is_of_value() || matches!(self, Self::Trigger | Self::NeverRan | Self::End)
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Overrun => "overrun",
            Self::Underrun => "underrun",
            Self::Stall => "stall",
            Self::Late => "late start",
            Self::Missing => "missing start",
            Self::NeverRan => "late first start",
            Self::Early => "early start",
            Self::Above => "high value",
            Self::Below => "low value",
            Self::Trigger => "trigger",
            Self::End => "ending",
            Self::Stale => "stale input",
            Self::Outlier => "outlier",
            Self::Unknown => "unknown alarm",
        }
    }
}
