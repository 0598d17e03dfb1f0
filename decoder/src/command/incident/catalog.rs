//! What the whole log says of the rows and runs that incidents refer to.

use super::usual::{Habits, Usual, parent_of};
use crate::decode::{self, Log};
use crate::demangle::Demangler;
use crate::report::{Identity, Kind, Name, OpenRange, Report, RunId, RunSummary};
use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;

pub struct RunContext<'a> {
    pub decoded: &'a decode::Run,
    pub summary: &'a RunSummary,
    pub open: &'a [OpenRange],
    pub boot: Option<&'a [u8]>,
    /// Added to a monotonic time, it orders the incidents of all runs, whatever steps came later.
    pub lead_ns: i128,
}

/// Its runs, and what is usual in them.
type Program<'a> = (Vec<&'a decode::Run>, OnceCell<Habits>);

pub struct Catalog<'a> {
    runs: HashMap<u64, RunContext<'a>>,
    /// By what a configuration calls a process.
    programs: HashMap<Option<&'a [u8]>, Program<'a>>,
    demangler: RefCell<Demangler>,
}

impl<'a> Catalog<'a> {
    pub fn new(log: &'a Log, report: &'a Report) -> Self {
        let mut leads = HashMap::new();
        let runs = log.runs.values().zip(&report.runs).map(|(decoded, summary)| {
            let boot = decoded.boot();
            let own_lead_ns = decoded.calendar.first_lead_ns();
            let lead_ns =
                boot.map_or(own_lead_ns, |boot| *leads.entry(boot).or_insert(own_lead_ns));
            let open = report.open_in(summary);
            (summary.id.0, RunContext { decoded, summary, open, boot, lead_ns })
        });
        let mut programs = HashMap::<_, (Vec<_>, _)>::new();
        log.runs.values().for_each(|run| programs.entry(run.process()).or_default().0.push(run));
        Self { runs: runs.collect(), programs, demangler: RefCell::default() }
    }

    /// Whether the run is among those chosen.
    pub fn has(&self, id: u64) -> bool {
        self.runs.contains_key(&id)
    }

    /// Whether it has the run, and no later incident of that is about the same.
    pub fn shows(&self, run: u64, incident: u32) -> bool {
        self.runs.get(&run).is_some_and(|run| !run.decoded.is_replaced(incident))
    }

    /// One that it has.
    pub fn run(&self, id: u64) -> &RunContext<'a> {
        &self.runs[&id]
    }

    /// With a kernel's name demangled. What is usual is that inside the row `parent`, if one is given.
    pub fn describe(&self, run: RunId, row: u16, parent: Option<u16>) -> (Identity, Usual) {
        let run = self.run(run.0).decoded;
        let mut id = Identity::of_any(run, row);
        if row == 0 {
            id.name = Name::EMPTY;
        }
        let (runs, habits) = &self.programs[&run.process()];
        let parent = parent.map(|parent| parent_of(run, parent));
        let usual = habits.get_or_init(|| Habits::new(runs)).of(&id, parent.as_ref());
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
