//! The page's incidents: the worst, each with its spans by thread.

use super::runs::Runs;
use crate::command::incident::{self, Alarm, Cause, Choice, Frames, Incident, Span, TimeSpent};
use crate::command::render::incidents::words;
use crate::command::render::labels;
use crate::command::source::Source;
use crate::command::units;
use crate::report::{Places, Report};
use anyhow::Result;
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use std::num::NonZeroUsize;

/// With all their spans, they take 3 MB.
const MOST: NonZeroUsize = NonZeroUsize::new(200).unwrap();

pub struct Section {
    pub incidents: Vec<Shown>,
    pub names: IndexSet<String>,
    pub note: String,
}

#[derive(Serialize)]
pub struct Shown {
    what: String,
    when: String,
    pub alarm: Alarm,
    /// Places among the page's runs and rows, and its time in that run.
    pub run: usize,
    pub row: Option<usize>,
    at_ms: u64,
    cause: Option<&'static str>,
    /// Running, blocked and pre-empted.
    spent_ns: Option<[u64; 3]>,
    /// Where the limit lay, and the end of the time that it is about, from the incident's start.
    limit_ns: Option<u64>,
    observed_ns: u64,
    sentences: Vec<String>,
    /// The names of its threads, and other lanes.
    lanes: IndexSet<String>,
    spans: Vec<ShownSpan>,
}

/// Its lane, depth, name, start, duration, usual duration, [`Role`], and whether it was still open.
type ShownSpan = (usize, usize, usize, i64, u64, Option<u64>, u8, bool);

enum Role {
    Other,
    Subject,
    Culprit,
}

pub fn section(
    source: &Source<'_>,
    frames: Option<Frames<'_>>,
    places: &Places,
    runs: &Runs<'_>,
) -> Result<Section> {
    let Source { log, incidents: spool, rows: patterns, .. } = source;
    let merged = Report::merged(log);
    let all = incident::explain(log, &merged, spool, &Choice::worst(MOST, patterns), frames)?;
    let mut names = IndexSet::new();
    let incidents: Vec<_> = all
        .endings
        .iter()
        .chain(&all.incidents)
        .map(|it| Shown::new(it, places, runs, &mut names))
        .collect();
    let (shown, past) = (all.incidents.len() as u64, all.left_out.values().sum::<u64>());
    let mut note = match (shown, past) {
        (0, _) => "None.".into(),
        (_, 0) => format!("{}, the worst first.", units::counted(shown, "incident")),
        _ => format!(
            "The worst {shown} of {}. For others, choose a time with --from and --to, or a row with --name.",
            units::count(shown + past)
        ),
    };
    if !all.endings.is_empty() {
        note += &format!(
            " Listed first: how {} ended.",
            units::counted(all.endings.len() as u64, "run")
        );
    }
    let mut causes = IndexMap::<_, u64>::new();
    incidents
        .iter()
        .filter_map(|it| it.cause)
        .for_each(|cause| *causes.entry(cause).or_default() += 1);
    if !causes.is_empty() {
        let each = Vec::from_iter(causes.iter().map(|(cause, count)| format!("{count} {cause}")));
        note += &format!(" Causes: {}.", each.join(", "));
    }
    if let others @ 1.. = all.total.saturating_sub(all.outside + shown + past) {
        note += &format!(" Other rows have {}.", units::count(others));
    }
    if all.outside > 0 {
        note += &format!(
            " The runs and times that were not chosen have {}.",
            units::count(all.outside)
        );
    }
    if all.not_kept > 0 {
        note +=
            &format!(" The target only counted {}.", units::counted(all.not_kept, "more alarm"));
    }
    Ok(Section { incidents, names, note })
}

impl Shown {
    fn new(
        incident: &Incident,
        places: &Places,
        runs: &Runs<'_>,
        names: &mut IndexSet<String>,
    ) -> Self {
        let (summary, mut lanes) = (&incident.summary, IndexSet::new());
        let culprits = incident.diagnosis.culprit.as_ref().map_or(&[][..], |it| &it.spans);
        let span = |(place, span): (usize, &Span)| {
            let role = match span.is_subject {
                _ if culprits.contains(&place) => Role::Culprit,
                true => Role::Subject,
                false => Role::Other,
            };
            let lane = lanes.insert_full(labels::lane(span)).0;
            let name = names.insert_full(labels::row(&span.id)).0;
            let depth = if span.id.kind.is_gpu_work() { 0 } else { span.depth };
            let Span { offset_ns, duration_ns, usual_ns, is_open, .. } = *span;
            (lane, depth, name, offset_ns, duration_ns, usual_ns, role as u8, is_open)
        };
        let mut spans = Vec::from_iter(incident.spans.iter().enumerate().map(span));
        for other in &incident.elsewhere {
            let process = words::program(other.executable.as_deref(), other.process_id);
            let lane =
                lanes.insert_full(format!("in {process}{}", words::by_clock(other.compared_by))).0;
            spans.extend(other.spans.iter().map(|it| {
                let name = names.insert_full(labels::row(&it.id)).0;
                (
                    lane,
                    0,
                    name,
                    it.offset_ns,
                    it.duration_ns,
                    it.usual_ns,
                    Role::Other as u8,
                    it.is_open,
                )
            }));
        }
        let TimeSpent { cause, running_ns, blocked_ns, preempted_ns, .. } =
            incident.diagnosis.spent;
        let overlaps = incident.overlapping.iter().map(words::overlap);
        let mut sentences = words::diagnosis(incident);
        sentences.extend(words::gaps(incident));
        sentences.extend(overlaps.map(|overlap| format!("At the same time: {overlap}")));
        let (what, when) = words::heading(incident);
        Self {
            what,
            when,
            alarm: summary.alarm,
            run: runs.place(summary.run.0),
            row: places.of_row(summary.run.0, summary.row).filter(|_| summary.alarm != Alarm::End),
            at_ms: runs.place_ms(summary.run.0, summary.monotonic_ns),
            cause: cause.map(Cause::words),
            spent_ns: running_ns
                .zip(blocked_ns)
                .zip(preempted_ns)
                .map(|((running, blocked), preempted)| [running, blocked, preempted]),
            limit_ns: Some(summary.limit_ns).filter(|limit_ns| *limit_ns > 0),
            observed_ns: summary.observed_ns,
            sentences,
            lanes,
            spans,
        }
    }
}
