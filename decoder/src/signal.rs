//! The signal that has ended a run, by the number that it has on Linux.

use rangekeeper_core::frame::records::end;
use serde::{Serialize, Serializer};
use std::fmt;

/// From 1. The host's own numbers may be others.
const NAMES: &str = "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD \
    CONT STOP TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Signal(u8);

impl Signal {
    /// From the reason in an End.
    pub fn of(reason: u8) -> Option<Self> {
        reason.checked_sub(end::SIGNAL).map(Self)
    }

    /// `SIGINT` and `SIGTERM` ask a program to stop.
    pub fn is_orderly(self) -> bool {
        matches!(self.0, 2 | 15)
    }
}

impl fmt::Display for Signal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match NAMES.split(' ').nth(usize::from(self.0).wrapping_sub(1)) {
            Some(name) => write!(out, "SIG{name}"),
            None => write!(out, "signal {}", self.0),
        }
    }
}

impl Serialize for Signal {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
