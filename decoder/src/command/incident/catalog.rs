//! What the whole log says of the rows and runs that incidents refer to.

use crate::decode::{self, Log};
use crate::demangle::Demangler;
use crate::report::{Clock, Identity, Kind, Name, OpenRange, Report, RunId, RunSummary};
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};

/// A row over all the runs.
#[derive(Clone, Copy, Default)]
pub struct Usual {
    pub p50_ns: Option<u64>,
    /// Its finished instances, or its launches.
    pub count: u64,
}

pub struct RunContext<'a> {
    pub decoded: &'a decode::Run,
    pub summary: &'a RunSummary,
    pub open: &'a [OpenRange],
    /// Runs of one boot share their monotonic clock, unless the application may have given its own.
    pub boot: Option<&'a str>,
    /// Added to a monotonic time, it orders the incidents of all runs, whatever steps came later.
    pub lead_ns: i128,
}

pub struct Catalog<'a> {
    runs: HashMap<u64, RunContext<'a>>,
    /// A kernel is under its symbol.
    usual: BTreeMap<Identity, Usual>,
    demangler: RefCell<Demangler>,
}

impl<'a> Catalog<'a> {
    pub fn new(log: &'a Log, report: &'a Report) -> Self {
        let ranges = report.ranges.iter().map(|row| {
            (row.id.clone(), Usual { p50_ns: row.durations.p50_ns, count: row.durations.count })
        });
        let gpu = report.gpu.iter().map(|row| {
            let usual = Usual { p50_ns: row.durations.p50_ns, count: row.launches };
            (Identity { name: row.symbol.clone(), ..row.id.clone() }, usual)
        });
        let mut leads = HashMap::new();
        let runs = log.runs.values().zip(&report.runs).map(|(decoded, summary)| {
            let is_on_system_clock = !matches!(summary.clock, Some(Clock::Application));
            let boot = summary.boot_id.as_deref().filter(|_| is_on_system_clock);
            let own_lead_ns = decoded.calendar.first_lead_ns();
            let lead_ns =
                boot.map_or(own_lead_ns, |boot| *leads.entry(boot).or_insert(own_lead_ns));
            let open = report.open_in(summary);
            (summary.id.0, RunContext { decoded, summary, open, boot, lead_ns })
        });
        let (runs, usual) = (runs.collect(), ranges.chain(gpu).collect());
        Self { runs, usual, demangler: RefCell::default() }
    }

    /// Whether the run is among those chosen.
    pub fn has(&self, id: u64) -> bool {
        self.runs.contains_key(&id)
    }

    /// One that it has.
    pub fn run(&self, id: u64) -> &RunContext<'a> {
        &self.runs[&id]
    }

    /// With a kernel's name demangled.
    pub fn describe(&self, run: RunId, row: u16) -> (Identity, Usual) {
        let mut id = Identity::of_any(self.run(run.0).decoded, row);
        if row == 0 {
            id.name = Name::EMPTY;
        }
        let usual = self.usual.get(&id).copied().unwrap_or_default();
        if let Some(short) = self.spellings(&id).into_iter().next() {
            id.name = short;
        }
        (id, usual)
    }

    /// The short and the full name of a kernel whose name is still its symbol.
    pub fn spellings(&self, id: &Identity) -> Vec<Name> {
        let demangle = || self.demangler.borrow_mut().names(&id.name.bytes(), id.cut);
        let names = (id.kind == Kind::Kernel).then(demangle).flatten();
        let spellings = names.into_iter().flat_map(|it| [it.short, it.full]);
        spellings.map(|it| Name::Known(it.into())).collect()
    }
}
