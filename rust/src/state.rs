//! The state of one budget.

use rangekeeper_core::model::status::state;
use rangekeeper_ffi::supervision;

/// How a budget stands, as of the collector's last round. An instance that has ended past its limit is a miss
/// in the log, and leaves the state good.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(all(feature = "defmt", target_os = "none"), derive(::defmt::Format))]
#[non_exhaustive]
pub enum State {
    /// It would be good, but supervision is degraded, and a fault may have gone unnoticed.
    Unknown,
    /// No instance has come yet.
    Waiting,
    /// It has run, and is not failing.
    Good,
    /// Failing: a range is still open, past its limit.
    Stalled,
    /// Failing: a periodic range is overdue.
    Missing,
    /// Failing: the first instance has not come in time.
    NeverRan,
}

/// The state of the budget with this name or pattern, or `None` if there is no such budget. If there are several
/// for the domain, or for any without one, it is the worst of them. The default domain is `Some("")`. Wait-free.
pub fn state_of(name: &str, domain: Option<&str>) -> Option<State> {
    Some(match supervision::state_of(name.as_bytes(), domain.map(str::as_bytes))? {
        state::WAITING => State::Waiting,
        state::GOOD => State::Good,
        state::STALLED => State::Stalled,
        state::MISSING => State::Missing,
        state::NEVER_RAN => State::NeverRan,
        _ => State::Unknown,
    })
}
