//! Budgets, status and the flight recorder, with injected clocks.

mod flight;
mod model;
mod reference;
mod rules;
#[path = "../collector/shorthand.rs"]
#[allow(dead_code, reason = "the collector's tests use the rest")]
mod shorthand;
mod status;
#[path = "../support/mod.rs"]
mod support;

use rangekeeper_core::configure::blob::{self, Entry, Head};
use rangekeeper_core::frame::records::{Budget, Settings, scope};
use support::rig::Rig;

/// A rule for any domain, which is a pattern if it looks like one.
fn rule(name: &str, budget: Budget) -> Entry<'_> {
    let is_pattern = name.contains(['*', '?']);
    Entry { scope: scope::ANY_DOMAIN, domain: b"", name: name.as_bytes(), is_pattern, budget }
}

fn at_most(max_ns: u64) -> Budget {
    Budget { max_ns, ..Budget::default() }
}

fn every(period_ns: u64) -> Budget {
    Budget { period_ns, ..Budget::default() }
}

fn compiled(settings: Settings, entries: &[Entry<'_>]) -> Vec<u8> {
    let mut room = vec![0; blob::LONGEST];
    blob::write(Head { settings, ..Head::default() }, entries, &mut room).unwrap().to_vec()
}

impl Rig {
    /// One round has been made, so it is supervising.
    fn with(entries: &[Entry<'_>]) -> Self {
        let mut rig = Self::new();
        rig.recorder().configure(&compiled(Settings::default(), entries)).unwrap();
        rig.settle();
        rig
    }

    /// The kinds of the alarms since the last call.
    fn alarm_kinds(&mut self) -> Vec<u8> {
        self.settle();
        self.alarms.drain(..).map(|alarm| alarm.kind).collect()
    }
}
