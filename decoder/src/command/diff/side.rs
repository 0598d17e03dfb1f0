//! The rows of one side of a comparison.

use crate::command::chain::{self, Spool};
use crate::decode::{Bucket, Figures, Log, Reread, Trend};
use crate::report::{Identity, Name, Places, Report, Row};
use anyhow::Result;
use serde::Serialize;
use std::collections::HashMap;

/// A row's windows are merged into this many stretches at most, and about half as many at least.
/// Neighbouring windows are alike, and long stretches less so.
const STRETCHES: usize = 40;

#[derive(Serialize)]
pub struct Measured {
    #[serde(skip)]
    pub id: Identity,
    #[serde(skip)]
    pub logged_name: Name,
    pub count: u64,
    pub total_ns: u64,
    pub mean_ns: f64,
    pub stddev_ns: Option<f64>,
    pub min_ns: u64,
    pub max_ns: u64,
    pub p50_ns: Option<u64>,
    pub p99_ns: Option<u64>,
    /// Nsight gives none of these. The rate is that of a range, over all the windows.
    #[serde(skip)]
    pub per_second: Option<f64>,
    #[serde(skip)]
    pub buckets: Vec<Bucket>,
    #[serde(skip)]
    pub trend: Trend,
}

impl Measured {
    fn new(row: Row<'_>) -> Option<Self> {
        let all = row.durations()?;
        Some(Self {
            id: row.id().clone(),
            logged_name: row.logged_name().clone(),
            count: all.count,
            total_ns: all.total_ns,
            mean_ns: all.mean_ns?,
            stddev_ns: all.stddev_ns,
            min_ns: all.min_ns?,
            max_ns: all.max_ns?,
            p50_ns: all.p50_ns,
            p99_ns: all.p99_ns,
            per_second: None,
            buckets: all.times.histogram.buckets(),
            trend: Trend::new(STRETCHES),
        })
    }
}

/// The chains that an input has got through. They have no windows, so a stretch is of inputs in a row.
pub fn measure_chains(log: &Log, report: &Report, stages: &Spool) -> Result<Vec<Measured>> {
    let mut all = Vec::new();
    for it in &report.chains {
        let Some(mut row) = Measured::new(Row::Range(&it.to_range())) else { continue };
        let mut at = 0;
        chain::join(
            log,
            stages,
            (std::slice::from_ref(&it.definition), chain::Inputs::Configured),
            &mut |_, journey| {
                let mut one = Figures::default();
                one.times.add(journey.latency_ns);
                row.trend.add(at..at + 1, None, &one);
                at += 1;
                Ok(())
            },
        )?;
        all.push(row);
    }
    Ok(all)
}

/// The ranges and GPU work of `report`, which is that of `log`, that have finished.
pub fn measure(log: &Log, report: &Report, replay: Reread<'_>) -> Result<Vec<Measured>> {
    let measured = report.rows().map(Measured::new);
    let (mut rows, places, origins) =
        (Vec::from_iter(measured), Places::new(log, report), origins(log));
    replay(&mut |window| {
        let at = window.header.window.wrapping_add(origins[&window.header.run]);
        for (place, figures) in places.of(window) {
            if let Some(row) = &mut rows[place] {
                row.trend.add(at..at.saturating_add(1), None, &figures);
            }
        }
        Ok(())
    })?;
    let seconds = report.runs.iter().map(|run| run.covered_ns as f64 / 1e9).sum::<f64>();
    for row in rows.iter_mut().flatten().filter(|row| seconds > 0.0 && !row.id.kind.is_gpu_work()) {
        let counts = row.trend.stretches().iter().map(|it| it.times.timing.count as f64);
        row.per_second = Some(counts.sum::<f64>() / seconds);
    }
    Ok(rows.into_iter().flatten().collect())
}

/// What to add to a run's window numbers to lay all runs end to end. So the variation between runs
/// shows as that between stretches.
fn origins(log: &Log) -> HashMap<u64, u64> {
    let mut next = 0_u64;
    let origins = log.runs.iter().map(|(&id, run)| {
        let (first, last) = run.windows.first_and_last().unwrap_or_default();
        let origin = next.wrapping_sub(first);
        next = next.wrapping_add(last - first).wrapping_add(1);
        (id, origin)
    });
    origins.collect()
}
