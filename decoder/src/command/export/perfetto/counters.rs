//! Windows as counters. A value stands from its window's beginning.

use super::proto::{self, Level, UNIT_COUNT, UNIT_TIME_NS};
use super::{Packets, time};
use crate::command::export::{Sample, signed};
use crate::command::render::labels;
use crate::report::RunId;
use anyhow::Result;
use indexmap::IndexMap;

/// These fall to zero when their row is idle. The others keep their last value.
const SUMS: [&str; 5] = ["count", "total", "misses", "early", "stale"];

/// By run, and a row's place in the report.
#[derive(Default)]
pub struct Counters(IndexMap<(RunId, usize), RowTracks>);

struct RowTracks {
    group: u64,
    tracks: Vec<(&'static str, u64)>,
    /// The number and the end of its latest window.
    latest: (u64, u64),
}

impl Counters {
    pub(super) fn add(&mut self, sample: &Sample<'_>, packets: &mut Packets<'_>) -> Result<()> {
        let Sample { origin, window, place, row, .. } = *sample;
        let own = (window.header.window, time(origin, window.header.monotonic_ns));
        let name = || labels::path(row.id());
        let row = match self.0.entry((origin.summary.id, place)) {
            indexmap::map::Entry::Occupied(known) => known.into_mut(),
            indexmap::map::Entry::Vacant(new) => {
                let run = packets.run(origin)?;
                let group = packets.track(Some(run), name(), None)?;
                new.insert(RowTracks { group, tracks: Vec::new(), latest: own })
            }
        };
        // A window that is lost says nothing of how often the row ran.
        let next = row.latest.0.saturating_add(1);
        if own.0 > next && origin.run.windows.contains(next) {
            row.fall(packets)?;
        }
        row.latest = row.latest.max(own);
        let opened = time(origin, window.opened_ns());
        for (figure, unit, level) in levels(sample) {
            let Some(level) = level else { continue };
            let track = match row.tracks.iter().find(|(known, _)| *known == figure) {
                Some((_, track)) => *track,
                None => {
                    let counter = Some(proto::Counter { unit });
                    let track =
                        packets.track(Some(row.group), format!("{} {figure}", name()), counter)?;
                    row.tracks.push((figure, track));
                    track
                }
            };
            packets.event(opened, event(track, level))?;
        }
        Ok(())
    }

    pub(super) fn finish(&self, packets: &mut Packets<'_>) -> Result<()> {
        self.0.values().try_for_each(|row| row.fall(packets))
    }
}

impl RowTracks {
    fn fall(&self, packets: &mut Packets<'_>) -> Result<()> {
        let mut sums = self.tracks.iter().filter(|(figure, _)| SUMS.contains(figure));
        sums.try_for_each(|(_, track)| {
            packets.event(self.latest.1, event(*track, Level::Integer(0)))
        })
    }
}

/// A figure's name, its unit, and its value if it has one.
type Figure = (&'static str, Option<i32>, Option<Level>);

fn levels(&Sample { origin, row, figures, .. }: &Sample<'_>) -> Vec<Figure> {
    let integer = |name, unit, value: Option<u64>| {
        (name, Some(unit), value.map(|it| Level::Integer(signed(it))))
    };
    let (timing, values) = (&figures.times.timing, &figures.values);
    let rule = figures.findings.and_then(|found| origin.run.rules.get(&found.rule));
    let found = figures.findings.filter(|_| rule.is_some_and(|it| it.budget.min_period_ns != 0));
    let early = integer("early", UNIT_COUNT, found.map(|it| it.early));
    let max_age_ns = origin.max_age_ns(figures);
    let stale = integer("stale", UNIT_COUNT, max_age_ns.and(figures.findings).map(|it| it.stale));
    let oldest = integer("oldest", UNIT_TIME_NS, figures.oldest_ns());
    let max_age = integer("max_age", UNIT_TIME_NS, max_age_ns);
    if row.durations().is_none() {
        let float = |name, value: Option<f64>| (name, None, value.map(Level::Float));
        let [least, greatest] = origin.value_limits(figures);
        return vec![
            integer("count", UNIT_COUNT, figures.sum(values.count)),
            float("last", values.last.to_f64()),
            float("min", values.min.to_f64()),
            float("max", values.max.to_f64()),
            float("budget min", least),
            float("budget max", greatest),
            integer("misses", UNIT_COUNT, figures.value_misses()),
            early,
            stale,
            oldest,
            max_age,
        ];
    }
    vec![
        integer("count", UNIT_COUNT, figures.sum(timing.count)),
        integer("total", UNIT_TIME_NS, figures.sum(timing.total_ns)),
        integer("p50", UNIT_TIME_NS, figures.times.percentile_ns(50)),
        integer("p99", UNIT_TIME_NS, figures.times.percentile_ns(99)),
        integer("max", UNIT_TIME_NS, figures.times.max_ns()),
        integer("budget", UNIT_TIME_NS, origin.budget_ns(figures)),
        integer("misses", UNIT_COUNT, figures.misses()),
        early,
        stale,
        oldest,
        max_age,
    ]
}

fn event(track_uuid: u64, level: Level) -> proto::Event {
    proto::Event { r#type: proto::COUNTER, track_uuid, level: Some(level), ..Default::default() }
}
