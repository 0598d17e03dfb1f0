//! Short ways to write rules, and a rig that has them.

use super::rig::{EXECUTABLE, Rig};
use rangekeeper_core::model::{AgeLimit, Budget, Settings, Ticks, scope};
use rangekeeper_core::rules::blob::{self, Entry, Head, Refusal};

pub const MS: u64 = 1_000_000;

/// A rule for any domain, which is a pattern if it looks like one.
pub fn rule(name: &str, budget: Budget) -> Entry<'_> {
    let is_pattern = name.contains(['*', '?']);
    Entry {
        scope: scope::ANY_DOMAIN,
        domain: b"",
        name: name.as_bytes(),
        is_pattern,
        budget,
        process: b"",
    }
}

pub const IGNORED: Budget = Budget {
    max_ns: 0,
    min_ns: 0,
    period_ns: 0,
    tolerance_ns: 0,
    tolerated: 0,
    of_last: 0,
    is_ignored: true,
    min_period_ns: 0,
    min_value: None,
    max_value: None,
    age: AgeLimit { max_ns: 0, clock: 0, unit_ns: 0 },
};

pub fn in_domain<'a>(domain: &'a str, entry: Entry<'a>) -> Entry<'a> {
    Entry { scope: scope::DOMAIN, domain: domain.as_bytes(), ..entry }
}

pub fn for_gpu(entry: Entry<'_>) -> Entry<'_> {
    Entry { scope: scope::GPU, ..entry }
}

pub fn at_most(max_ns: u64) -> Budget {
    Budget { max_ns, ..Budget::default() }
}

pub fn every(period_ns: u64) -> Budget {
    Budget { period_ns, ..Budget::default() }
}

pub fn between(min: f64, max: f64) -> Budget {
    Budget { min_value: Some(min), max_value: Some(max), ..Budget::default() }
}

/// A budget whose every sample goes to the inbox, and raises nothing.
pub fn hog() -> Entry<'static> {
    rule("hog", tolerating(1, 2, between(0.0, 1.0)))
}

/// So many misses are tolerated among the last `of_last` instances.
pub fn tolerating(tolerated: u8, of_last: u8, budget: Budget) -> Budget {
    Budget { tolerated, of_last, ..budget }
}

pub fn compiled(settings: Settings, entries: &[Entry<'_>]) -> Vec<u8> {
    let mut space = vec![0; blob::LONGEST];
    blob::write(Head { settings, ..Head::default() }, entries, &mut space).unwrap().to_vec()
}

impl Rig {
    /// One round has been made, so it is supervising.
    pub fn with(entries: &[Entry<'_>]) -> Self {
        Self::configured(Settings::default(), entries)
    }

    pub fn configured(settings: Settings, entries: &[Entry<'_>]) -> Self {
        let mut rig = Self::with_window(0);
        rig.take(&compiled(settings, entries)).unwrap();
        rig.settle();
        rig
    }

    /// Gives it these rules, with the default settings.
    pub fn configure(&self, entries: &[Entry<'_>]) -> Result<(), Refusal> {
        self.take(&compiled(Settings::default(), entries))
    }

    pub fn take(&self, compiled: &[u8]) -> Result<(), Refusal> {
        self.recorder.configure(
            compiled,
            &rangekeeper_core::model::Name::new(EXECUTABLE.as_bytes()),
            Ticks(self.ticks),
        )
    }

    pub fn add_budget(&self, entry: &Entry<'_>) -> Result<(), Refusal> {
        self.recorder.add_budget(entry, Ticks(self.ticks))
    }

    /// The state of the budget with this id.
    pub fn state(&self, id: u16) -> u8 {
        self.recorder.state(self.recorder.names.rules.get(id).unwrap(), self.status())
    }

    pub fn status_after_a_round(&mut self) -> u32 {
        self.settle();
        self.status()
    }

    /// The kinds of the alarms since the last call.
    pub fn alarm_kinds(&mut self) -> Vec<u8> {
        self.settle();
        self.alarms.drain(..).map(|alarm| alarm.kind).collect()
    }
}
