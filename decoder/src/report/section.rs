//! The rows of one part of a report.

use super::{
    Chain, GpuWork, Identity, Part, Range, Report, RunSummary, Series, Supervision, Unmatched,
};
use std::collections::HashMap;

#[derive(Default)]
pub struct Section<'a> {
    pub runs: &'a [RunSummary],
    pub ranges: Vec<&'a Range>,
    pub gpu: Vec<&'a GpuWork>,
    pub marks: Vec<&'a Series>,
    pub counters: Vec<&'a Series>,
    pub triggers: Vec<&'a Series>,
    pub chains: Vec<&'a Chain>,
    pub supervision: Vec<(&'a Identity, &'a Supervision)>,
    pub unmatched: Vec<&'a Unmatched>,
}

impl Report {
    /// None of them is without a run.
    pub fn sections(&self) -> Vec<Section<'_>> {
        let parts = self.runs.chunk_by(|a, b| a.part == b.part);
        let mut all: Vec<_> = parts.map(|runs| Section { runs, ..Section::default() }).collect();
        let places: HashMap<&Part, _> = all.iter().map(|it| &it.runs[0].part).zip(0..).collect();
        let place = |id: &Identity| -> usize { places[&id.part] };
        self.ranges.iter().for_each(|row| all[place(&row.id)].ranges.push(row));
        self.gpu.iter().for_each(|row| all[place(&row.id)].gpu.push(row));
        self.marks.iter().for_each(|row| all[place(&row.id)].marks.push(row));
        self.counters.iter().for_each(|row| all[place(&row.id)].counters.push(row));
        self.triggers.iter().for_each(|row| all[place(&row.id)].triggers.push(row));
        self.chains.iter().for_each(|chain| all[place(&chain.id)].chains.push(chain));
        self.supervision().for_each(|row| all[place(row.0)].supervision.push(row));
        self.unmatched.iter().for_each(|it| all[places[&it.part]].unmatched.push(it));
        all
    }
}
