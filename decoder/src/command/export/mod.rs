//! Hands a log's windows and incidents to other tools, one at a time.

mod folded;
mod mcap;
mod parquet;
mod perfetto;

use crate::command::chain::{self, Spool};
use crate::command::incident::{self, Incident};
use crate::command::render::{chains, notes};
use crate::command::source::Source;
use crate::command::units;
use crate::decode::chain::{Chain, Journey};
use crate::decode::{Figures, Run, Window};
use crate::report::{Places, Row, RunSummary};
use anyhow::Result;
use clap::ValueEnum;
use std::collections::HashMap;
use std::io::Write;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    /// Incidents as slices, chains as flows and windows as counters, for ui.perfetto.dev
    Perfetto,
    /// A topic for each range, in JSON with schemas, for Foxglove
    Mcap,
    /// A row for each range, mark or counter and window, and for each input of a chain, for DuckDB and Spark
    Parquet,
    /// The call tree as folded stacks of self time, for a flame graph
    Folded,
}

/// A run, as it was decoded and as it is reported.
#[derive(Clone, Copy)]
struct Origin<'a> {
    run: &'a Run,
    summary: &'a RunSummary,
}

impl Origin<'_> {
    /// The `max` that a row was held against in a window.
    fn budget_ns(self, figures: &Figures) -> Option<u64> {
        let rule = self.run.rules.get(&figures.findings?.rule)?;
        Some(rule.budget.max_ns).filter(|max_ns| *max_ns != 0)
    }

    /// The `max_age` that its timestamps were held against.
    fn max_age_ns(self, figures: &Figures) -> Option<u64> {
        let rule = self.run.rules.get(&figures.findings?.rule)?;
        Some(rule.budget.age.max_ns).filter(|max_ns| *max_ns != 0)
    }

    /// The `min` and the `max` that its values were held against.
    fn value_limits(self, figures: &Figures) -> [Option<f64>; 2] {
        let rule = figures.findings.and_then(|found| self.run.rules.get(&found.value_rule));
        rule.map(|rule| [rule.budget.min_value, rule.budget.max_value]).unwrap_or_default()
    }
}

/// One row in one window.
struct Sample<'a> {
    origin: Origin<'a>,
    window: &'a Window,
    /// Among the report's rows.
    place: usize,
    row: Row<'a>,
    figures: &'a Figures,
}

/// One input that has reached the end of a chain.
struct Passage<'a> {
    chain: &'a Chain,
    journey: &'a Journey,
    /// By run.
    origins: &'a HashMap<u64, Origin<'a>>,
}

trait Exporter {
    fn passage(&mut self, passage: &Passage<'_>) -> Result<()>;
    fn sample(&mut self, sample: &Sample<'_>) -> Result<()>;
    fn incident(&mut self, origin: Origin<'_>, incident: &Incident) -> Result<()>;
    fn finish(self: Box<Self>) -> Result<()>;
}

impl Format {
    pub fn has_incidents(self) -> bool {
        matches!(self, Self::Perfetto | Self::Mcap)
    }

    /// Returns what the reader must know.
    pub fn export(
        self,
        source: &Source<'_>,
        stages: &Spool,
        out: &mut (dyn Write + Send),
    ) -> Result<Vec<String>> {
        let Source { log, report, incidents, rows: patterns, replay } = source;
        let mut exporter: Box<dyn Exporter> = match self {
            Self::Perfetto => Box::new(perfetto::Trace::new(out)),
            Self::Mcap => Box::new(mcap::Bag::new(out, report)?),
            Self::Parquet => Box::new(parquet::Table::new(out)?),
            Self::Folded => return folded::write(report, out),
        };
        let runs = report.runs.iter().map(|run| Origin { run: &log.runs[&run.id.0], summary: run });
        let origins: HashMap<_, _> = runs.map(|origin| (origin.run.id, origin)).collect();
        let (rows, places, mut exported) =
            (Vec::from_iter(report.rows()), Places::new(log, report), 0_u64);
        replay(&mut |window| {
            let origin = origins[&window.header.run];
            places.of(window).try_for_each(|(place, figures)| {
                exported = exported.saturating_add(figures.times.timing.count);
                let row = rows[place];
                exporter.sample(&Sample { origin, window, place, row, figures: &figures })
            })
        })?;
        incident::each(log, incidents, patterns, |incident| {
            exporter.incident(origins[&incident.summary.run.0], incident)
        })?;
        let joined = if self == Self::Mcap { &[] } else { &report.chains[..] };
        let definitions = Vec::from_iter(joined.iter().map(|it| it.definition.clone()));
        chain::join(
            log,
            stages,
            (&definitions, chain::Inputs::Configured),
            &mut |chain, journey| exporter.passage(&Passage { chain, journey, origins: &origins }),
        )?;
        exporter.finish()?;

        let mut warnings = notes::on_losses(report);
        let counts = rows.iter().filter_map(|row| row.durations()).map(|all| all.count);
        let total = counts.fold(0, u64::saturating_add);
        if exported < total {
            let [part, whole] = [exported, total].map(units::count);
            warnings.push(format!(
                "The windows that are in the log hold {part} of the {whole} instances that `report` \
                 counts. So the export's sums are lower, and it may lack a maximum."
            ));
        }
        warnings.extend(joined.iter().flat_map(chains::caveats));
        warnings.extend(report.gpu.iter().filter_map(notes::on_sampling));
        warnings.extend(report.nothing_recorded.then(|| notes::NOTHING_RECORDED.into()));
        Ok(warnings)
    }
}

/// Other tools have signed integers.
fn signed(value: u64) -> i64 {
    value.try_into().unwrap_or(i64::MAX)
}
