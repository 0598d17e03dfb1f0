//! Merges the rows of runs.

use super::calls::Pairs;
use super::drift::Drift;
use super::figures::{Range, Series, Sums, WorstInstance};
use super::gpu::GpuWork;
use super::identity::Identity;
use super::supervision::Supervised;
use super::{Kind, Name, Part, Report};
use crate::decode::{self, Log, RowState, Run};
use crate::demangle::Demangler;
use rangekeeper_core::model::Values;
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Merger {
    /// Ranges and GPU work. A kernel is under its symbol.
    timed: BTreeMap<Identity, Sums>,
    series: BTreeMap<Identity, (Values, Supervised)>,
    pairs: Pairs,
    has_many_programs: bool,
}

/// The rows of a run that the report cannot show as they were meant.
#[derive(Clone, Copy, Default)]
pub struct UnclearRows {
    pub unknown_rows: u64,
    pub unnamed_rows: u64,
}

impl Merger {
    pub fn new(log: &Log) -> Self {
        let first = log.runs.values().next().map(Run::process);
        let has_many_programs = log.runs.values().any(|run| Some(run.process()) != first);
        Self { has_many_programs, ..Self::default() }
    }

    pub fn add(&mut self, run: &Run, part: &Part, merge_categories: bool) -> UnclearRows {
        let mut unclear = UnclearRows::default();
        let program =
            self.has_many_programs.then(|| run.process().map(|it| Name::Known(it.into())));
        self.pairs.add(run, part, merge_categories);
        for (id, row) in run.rows.iter() {
            let Some(identity) = Identity::new(run, id) else {
                unclear.unknown_rows += 1;
                continue;
            };
            let has_times = row.timing().is_some() || row.launches().is_some();
            let drift = Drift::find(run, id);
            // A range that hangs the first time has findings, and nothing else.
            if !has_times && row.values().is_none() && row.findings().is_none() && drift.is_none() {
                continue;
            }
            unclear.unnamed_rows += u64::from(!identity.is_whole());
            let is_instant =
                identity.kind.is_instant() || row.values().is_some() || row.value_rule != 0;
            let identity = identity.merged(part, merge_categories);
            if has_times || !is_instant {
                let sums = self.timed.entry(identity).or_default();
                add_row(sums, run, id, row);
                sums.drift = sums.drift.into_iter().chain(drift).reduce(Drift::merged);
                if let Some((program, timing)) = program.as_ref().zip(row.timing()) {
                    let own = sums.programs.entry(program.clone()).or_default();
                    own.timing.merge(timing);
                    own.histogram.merge(&row.histogram);
                }
            } else {
                let (all, supervised) = self.series.entry(identity).or_default();
                all.merge(row.values().unwrap_or(&Values::EMPTY));
                supervised.add_instant(run, row);
            }
        }
        unclear
    }

    /// Puts each row into the report's list for its kind.
    pub fn finish(self, report: &mut Report, full_names: bool) {
        let mut demangler = Demangler::default();
        for (id, sums) in self.timed {
            if id.kind.is_gpu_work() {
                report.gpu.push(GpuWork::new(id, sums, &mut demangler, full_names));
            } else {
                report.ranges.push(Range::new(id, sums));
            }
        }
        report.calls = self.pairs.finish(&report.ranges);
        for (id, (values, supervised)) in self.series {
            let rows = match id.kind {
                Kind::Counter => &mut report.counters,
                Kind::Trigger => &mut report.triggers,
                _ => &mut report.marks,
            };
            rows.push(Series::new(id, &values, &supervised));
        }
    }
}

fn add_row(sums: &mut Sums, run: &Run, id: u16, row: &RowState) {
    sums.supervised.add_timed(run, id, row);
    if let Some(launches) = row.launches() {
        decode::add_launches(&mut sums.launches, launches);
    }
    if let Some(timing) = row.timing() {
        sums.times.timing.merge(timing);
        sums.times.histogram.merge(&row.histogram);
        let worst = row.worst.map(|worst| WorstInstance::new(run, id, worst));
        let both = worst.into_iter().chain(sums.worst.take());
        // If the frame with the longest instance is lost, a shorter one must not pass for it.
        let longest = both.max_by_key(|worst| worst.duration_ns);
        sums.worst = longest.filter(|worst| worst.duration_ns >= sums.times.timing.max_ns);
    }
}
