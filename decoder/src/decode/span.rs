//! The span of time that `--from` and `--to` ask for.

use rangekeeper_core::frame::records::Header;

#[derive(Clone, Copy, Default)]
pub struct Span {
    pub from: Option<Time>,
    pub to: Option<Time>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Time {
    /// On the wall clock, or on the application's time base.
    Paired(i128),
    IntoRun(i128),
}

/// Where a window lies.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Before,
    Inside,
    After,
    /// The frame has no wall time, or no frame so far has told when its run began.
    Unknown,
}

impl Span {
    pub fn is_all(&self) -> bool {
        self.from.is_none() && self.to.is_none()
    }

    /// A time into a run places only the frames that are read after one that tells when it began.
    pub fn depends_on_order(&self) -> bool {
        [self.from, self.to].iter().any(|time| matches!(time, Some(Time::IntoRun(_))))
    }

    pub fn is_empty(&self) -> bool {
        use Time::{IntoRun, Paired};
        match self.from.zip(self.to) {
            Some((Paired(from), Paired(to)) | (IntoRun(from), IntoRun(to))) => from > to,
            _ => false,
        }
    }

    /// A window that the span touches is inside it, so that no maximum in the span is missed.
    pub(super) fn place(&self, header: &Header, started_ns: Option<u64>) -> Place {
        // How long after `time` the window closed.
        let closed_after = |time| match time {
            Time::Paired(at) => (header.wall_ns != 0).then(|| i128::from(header.wall_ns) - at),
            Time::IntoRun(at) => {
                Some(i128::from(header.monotonic_ns) - i128::from(started_ns?) - at)
            }
        };
        match (self.from.map(closed_after), self.to.map(closed_after)) {
            (Some(Some(..=0)), _) => Place::Before,
            (_, Some(Some(after))) if after >= header.window_ns.into() => Place::After,
            (Some(None), _) | (_, Some(None)) => Place::Unknown,
            _ => Place::Inside,
        }
    }
}
