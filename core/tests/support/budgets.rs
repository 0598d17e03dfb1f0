//! Short ways to write rules, and a rig that has them.

use super::rig::Rig;
use rangekeeper_core::model::{Budget, Settings, scope};
use rangekeeper_core::rules::blob::{self, Entry, Head, Refusal};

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
        rig.recorder.configure(&compiled(settings, entries)).unwrap();
        rig.settle();
        rig
    }

    /// Gives it these rules, with the default settings.
    pub fn configure(&self, entries: &[Entry<'_>]) -> Result<(), Refusal> {
        self.recorder.configure(&compiled(Settings::default(), entries))
    }

    /// The kinds of the alarms since the last call.
    pub fn alarm_kinds(&mut self) -> Vec<u8> {
        self.settle();
        self.alarms.drain(..).map(|alarm| alarm.kind).collect()
    }
}
