//! An incident without its spans: what happened, when, and how bad it was.

use super::catalog::{Catalog, RunContext};
use super::starts::Moment;
use super::{Alarm, signed};
use crate::decode::When;
use crate::decode::chain::Basis;
use crate::report::{Ending, Identity, Number, OpenRange, RunId, instance_id, thread_name};
use rangekeeper_core::frame::records::{self, Header};
use rangekeeper_core::model;
use serde::Serialize;
use std::cmp::Reverse;
use std::ops::RangeInclusive;

/// How far the target looks back from a trigger or a value.
const LOOK_BACK_NS: i64 = 200_000_000;
/// Each window places times anew, by clocks that drift apart by less than one part in this.
const DRIFT: u64 = 1000;

#[derive(Serialize)]
pub struct Summary {
    pub run: RunId,
    pub process_id: Option<u32>,
    pub executable: Option<String>,
    pub number: u32,
    pub alarm: Alarm,
    #[serde(flatten)]
    pub id: Identity,
    #[serde(skip)]
    pub row: u16,
    pub thread: u32,
    pub thread_name: Option<String>,
    pub payload: Number,
    #[serde(rename = "id")]
    pub instance_id: Option<String>,
    pub monotonic_ns: u64,
    #[serde(flatten)]
    pub when: When,
    pub since_start_ns: Option<u64>,
    /// A duration, an age, or the time since the last start.
    pub observed_ns: u64,
    pub limit_ns: u64,
    /// What the payload was above or below, if the log has its rule.
    pub limit_value: Option<f64>,
    pub usual_ns: Option<u64>,
    #[serde(skip)]
    pub period_ns: u64,
    /// How often the row has run in this program's runs.
    pub count: u64,
    /// For the incident of a run's end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ending: Option<Ending>,
    /// The time that it is about, from its start.
    #[serde(skip)]
    pub interval: RangeInclusive<i64>,
}

impl Summary {
    /// Whether the row is over its budget as a rule, and this instance not much longer than that.
    pub fn is_usual(&self) -> bool {
        let is_as_long = |usual_ns| usual_ns > self.limit_ns.max(self.observed_ns / 4 * 3);
        matches!(self.alarm, Alarm::Overrun | Alarm::Stall) && self.usual_ns.is_some_and(is_as_long)
    }
}

#[derive(Clone, Copy)]
pub struct Head<'a> {
    pub header: Header,
    pub record: records::Incident,
    pub alarm: Alarm,
    pub run: &'a RunContext<'a>,
    /// For a stall or a gap that outlasted the log: what was open in it then, from the outermost in.
    pub still_open: &'a [OpenRange],
    when: When,
}

impl<'a> Head<'a> {
    pub fn new(catalog: &'a Catalog<'a>, header: Header, record: records::Incident) -> Self {
        let alarm = Alarm::of(record.kind);
        let run = catalog.run(header.run);
        let when = run.decoded.calendar.when(&header, record.instance.start_ns);
        Self { header, record, alarm, run, still_open: still_open(&record, run.open), when }
    }

    /// The worst is the least: what never ended, then by the factor by which the limit was passed.
    pub fn mildness(&self) -> impl Ord + use<> {
        let factor = self.length_ns() as f64 / self.record.limit_ns.max(1) as f64;
        let (class, severity) = match self.alarm {
            _ if !self.still_open.is_empty() => (0, factor),
            Alarm::End => {
                (self.run.summary.ending.as_ref().is_some_and(Ending::is_orderly).into(), 0.0)
            }
            Alarm::NeverRan => (1, 1.0),
            Alarm::Trigger | Alarm::Unknown => (2, 0.0),
            Alarm::Outlier => (3, self.length_ns().saturating_sub(self.record.limit_ns) as f64),
            Alarm::Underrun | Alarm::Early => (4, factor.recip()),
            Alarm::Above | Alarm::Below => (1, self.value_factor().unwrap_or(1.0)),
            _ => (1, factor),
        };
        // Floats that are not negative order as their bits do.
        (class, Reverse(severity.to_bits()))
    }

    /// Orders all the incidents of a log by time.
    pub fn place(&self) -> (i128, u64, u32) {
        let start_ns = i128::from(self.record.instance.start_ns) + self.run.lead_ns;
        (start_ns, self.header.run, self.record.number)
    }

    /// How much later `other` began, if it is another process's and their times meet.
    pub fn overlap(&self, other: &Self) -> Option<(i64, Basis)> {
        if self.header.run == other.header.run {
            return None;
        }
        let is_same_boot = self.run.boot.is_some() && self.run.boot == other.run.boot;
        let starts = (self.record.instance.start_ns, other.record.instance.start_ns);
        let pairs = [
            (Basis::Monotonic, is_same_boot.then_some(starts)),
            (Basis::Wall, self.when.wall_ns.zip(other.when.wall_ns)),
            (Basis::TimeBase, self.when.time_base_ns.zip(other.when.time_base_ns)),
        ];
        let (basis, (ours, its)) =
            pairs.into_iter().find_map(|(basis, pair)| Some((basis, pair?)))?;
        let offset_ns = signed(i128::from(its) - i128::from(ours));
        let [ours, its] = [self, other].map(|head| head.interval(head.length_ns()));
        let meets =
            offset_ns + its.start() <= *ours.end() && offset_ns + its.end() >= *ours.start();
        meets.then_some((offset_ns, basis))
    }

    /// Its start, and the time around that which it is about.
    pub fn time(&self) -> (Moment<'a>, RangeInclusive<i64>) {
        (
            Moment::new(self.run, self.record.instance.start_ns, self.when),
            self.interval(self.length_ns()),
        )
    }

    pub fn summary(&self, catalog: &Catalog<'_>) -> Summary {
        let (run, instance) = (self.run.summary, &self.record.instance);
        // The observed time of the others is no instance's.
        let is_instance =
            matches!(self.alarm, Alarm::Overrun | Alarm::Underrun | Alarm::Stall | Alarm::Outlier);
        let (id, usual) =
            catalog.describe(run.id, self.record.row, is_instance.then_some(instance.parent));
        let is_outlier = self.alarm == Alarm::Outlier;
        let started_ns = self.run.decoded.description.get().map(|run| run.started_ns);
        Summary {
            run: run.id,
            process_id: run.process_id,
            executable: run.executable.clone(),
            number: self.record.number,
            alarm: self.alarm,
            id,
            row: self.record.row,
            thread: instance.thread,
            thread_name: thread_name(self.run.decoded, instance),
            payload: Number(instance.payload),
            instance_id: instance_id(self.run.decoded, self.record.row, instance),
            monotonic_ns: instance.start_ns,
            when: self.when,
            since_start_ns: started_ns.and_then(|started| instance.start_ns.checked_sub(started)),
            observed_ns: instance.duration_ns,
            limit_ns: if is_outlier { 0 } else { self.record.limit_ns },
            limit_value: self.limit_value(),
            // What the target has gone by, if the run as a whole has no quicker usual time.
            usual_ns: if is_outlier {
                Some(usual.duration_ns.unwrap_or(u64::MAX).min(self.record.limit_ns))
            } else {
                usual.duration_ns
            },
            period_ns: self
                .run
                .decoded
                .rules
                .get(&self.record.rule)
                .map_or(0, |it| it.budget.period_ns),
            count: usual.count,
            ending: run.ending.clone().filter(|_| self.alarm == Alarm::End),
            interval: self.interval(instance.duration_ns),
        }
    }

    fn limit_value(&self) -> Option<f64> {
        let budget = self.run.decoded.rules.get(&self.record.rule)?.budget;
        match self.alarm {
            Alarm::Above => budget.max_value,
            Alarm::Below => budget.min_value,
            _ => None,
        }
    }

    /// 2 for a value that is as far past its limit as that is from zero. A limit of zero counts as 1.
    fn value_factor(&self) -> Option<f64> {
        let (value, limit) = self.record.instance.payload.to_f64().zip(self.limit_value())?;
        Some(1.0 + ((value - limit) / if limit == 0.0 { 1.0 } else { limit }).abs())
    }

    fn length_ns(&self) -> u64 {
        let age_ns = self.still_open.first().map_or(0, |open| open.age_ns);
        self.record.instance.duration_ns.max(age_ns)
    }

    fn interval(&self, length_ns: u64) -> RangeInclusive<i64> {
        if self.alarm.looks_back() { -LOOK_BACK_NS..=0 } else { 0..=signed(length_ns) }
    }
}

fn still_open<'a>(record: &records::Incident, open: &'a [OpenRange]) -> &'a [OpenRange] {
    let model::Instance { start_ns, duration_ns, thread, .. } = record.instance;
    let is_it = |open: &OpenRange| {
        let is_at_start = open.monotonic_ns.abs_diff(start_ns) <= open.age_ns / DRIFT;
        let is_in_gap = open.monotonic_ns.checked_sub(start_ns).is_some_and(|it| it <= duration_ns);
        match Alarm::of(record.kind) {
            _ if open.thread != thread || open.age_ns <= record.limit_ns => false,
            Alarm::Stall => open.row == record.row && is_at_start,
            Alarm::Missing => is_at_start || is_in_gap,
            _ => false,
        }
    };
    let Some(first) = open.iter().position(is_it) else { return &[] };
    let inside = open[first + 1..].iter().take_while(|inner| inner.depth > 0).count();
    &open[first..=first + inside]
}
