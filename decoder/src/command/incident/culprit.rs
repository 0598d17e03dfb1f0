//! Finds the stage that explains an incident: the innermost that accounts for half of the time that
//! the stage around it took beyond the usual.

use super::catalog::Catalog;
use super::{Alarm, Span, Summary};
use crate::report::{Identity, OpenRange};
use serde::Serialize;
use std::collections::BTreeMap;

/// A range that is this many times longer than the incident is its background.
const BACKGROUND: f64 = 4.0;

#[derive(Default, Serialize)]
pub struct Diagnosis {
    pub culprit: Option<Suspect>,
    /// What was unusually long at the same time, on another thread or on the GPU.
    pub meanwhile: Option<Suspect>,
}

#[derive(Serialize)]
pub struct Suspect {
    #[serde(flatten)]
    pub id: Identity,
    pub why: Why,
    pub thread: u32,
    pub thread_name: Option<String>,
    /// The names of the ranges around it, from the outermost in.
    pub inside: Vec<String>,
    /// How many spans it stands for, and their summed time.
    pub instances: u64,
    pub duration_ns: u64,
    pub usual_instances: u64,
    /// Of one instance.
    pub usual_ns: Option<u64>,
    /// How often it has run in the whole log.
    pub count: u64,
    /// Places in the incident's list.
    pub spans: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Why {
    /// It was still open when the log ended.
    Hung,
    Slow,
    Short,
    /// Most instances of the range around it do without it.
    Rare,
    Repeated,
    /// Nothing was unusual, and it is the greatest part.
    Largest,
}

/// Spans of one row that are weighed together.
struct Group {
    members: Vec<usize>,
    usual_instances: u64,
    /// What it accounts for.
    weight_ns: f64,
}

struct Case<'a> {
    summary: &'a Summary,
    spans: &'a [Span],
}

pub fn find(
    summary: &Summary,
    spans: &[Span],
    still_open: &[OpenRange],
    catalog: &Catalog<'_>,
) -> Diagnosis {
    let case = Case { summary, spans };
    let subject = spans.iter().position(|span| span.is_subject);
    let observed_ns = subject.map_or(summary.observed_ns, |at| spans[at].duration_ns) as f64;
    let (limit_ns, usual_ns) = (summary.limit_ns as f64, summary.usual_ns.map(|it| it as f64));
    let excess_ns = match summary.alarm {
        Alarm::Above
        | Alarm::Below
        | Alarm::Trigger
        | Alarm::NeverRan
        | Alarm::End
        | Alarm::Unknown => 0.0,
        Alarm::Late | Alarm::Missing => observed_ns - limit_ns,
        _ => observed_ns - usual_ns.unwrap_or(limit_ns),
    };
    let is_usual = summary.is_usual() && excess_ns < observed_ns / 4.0;
    let own_thread = |span: &Span| span.thread == summary.thread;
    let culprit = match (summary.alarm, subject) {
        _ if !still_open.is_empty() => hung(&case, still_open, catalog),
        (Alarm::Early, _) => None,
        (Alarm::Underrun, Some(at)) => case.inside(at, -excess_ns, Why::Short),
        (Alarm::Overrun | Alarm::Stall, Some(at)) if spans[at].lane().is_some() => {
            let (weight, why) =
                if is_usual { (observed_ns, Why::Largest) } else { (excess_ns, Why::Slow) };
            case.inside(at, weight, why)
        }
        (Alarm::Late | Alarm::Missing, _) => case.anywhere(excess_ns, own_thread),
        _ => case.anywhere(excess_ns, |_| true),
    };
    let thread = culprit.as_ref().map_or(summary.thread, |it| it.thread);
    let named = culprit.as_ref().map(|it| &it.id);
    let is_elsewhere = |span: &Span| {
        (span.thread != thread || span.id.kind.is_gpu_work()) && Some(&span.id) != named
    };
    let is_overdue = !is_usual && !matches!(summary.alarm, Alarm::Underrun | Alarm::Early);
    let meanwhile = is_overdue.then(|| case.anywhere(excess_ns, is_elsewhere)).flatten();
    Diagnosis { culprit, meanwhile }
}

/// The innermost that has been open for half of the time: one further in may be part of a loop.
fn hung(case: &Case<'_>, open: &[OpenRange], catalog: &Catalog<'_>) -> Option<Suspect> {
    let Case { summary, spans } = case;
    let at = open.iter().rposition(|range| range.age_ns >= open[0].age_ns / 2)?;
    let (range, (id, usual)) = (&open[at], catalog.describe(summary.run, open[at].row));
    let row = catalog.run(summary.run.0).decoded.first_row(range.row);
    let is_it = |span: &Span| span.is_open && (span.row, span.thread) == (row, range.thread);
    Some(Suspect {
        id,
        why: Why::Hung,
        thread: range.thread,
        thread_name: range.thread_name.clone(),
        inside: open[..at].iter().map(|outer| outer.id.name.text()).collect(),
        instances: 1,
        duration_ns: range.age_ns,
        usual_instances: 1,
        usual_ns: usual.p50_ns,
        count: usual.count,
        spans: spans.iter().rposition(is_it).into_iter().collect(),
    })
}

impl Case<'_> {
    fn inside(&self, subject: usize, weight_ns: f64, why: Why) -> Option<Suspect> {
        let whole = Group { members: vec![subject], usual_instances: 1, weight_ns };
        Some(self.descend(self.heaviest_part(&whole, why)?, why))
    }

    /// Among the spans that ran during the incident, wherever they are in the tree.
    fn anywhere(&self, excess_ns: f64, admits: impl Fn(&Span) -> bool) -> Option<Suspect> {
        let (from_ns, to_ns) = self.summary.interval.clone().into_inner();
        let group = |(at, span): (usize, &Span)| {
            let is_rare = !self.summary.alarm.looks_back() && span.count < self.summary.count / 2;
            let is_background = span.duration_ns as f64 > (to_ns - from_ns) as f64 * BACKGROUND;
            let mut group = self.weigh(vec![at], (!is_rare).into(), Why::Slow);
            let is_plain = group.weight_ns < span.duration_ns as f64 / 2.0
                || (span.count <= 1 || is_rare) && is_background
                || span.count == 0 && span.offset_ns < from_ns;
            let shared_ns = span.end_ns().min(to_ns) - span.offset_ns.max(from_ns);
            group.weight_ns = group.weight_ns.min(shared_ns as f64);
            (!is_plain && span.lane().is_some() && !span.is_subject && admits(span))
                .then_some(group)
        };
        let best = heaviest(self.spans.iter().enumerate().filter_map(group), excess_ns)?;
        Some(self.descend(best, Why::Slow))
    }

    fn descend(&self, mut group: Group, why: Why) -> Suspect {
        while let Some(part) = self.heaviest_part(&group, why) {
            group = part;
        }
        let (first, instances) = (&self.spans[group.members[0]], group.members.len() as u64);
        let outer = std::iter::successors(first.parent, |at| self.spans[*at].parent);
        let mut inside: Vec<_> = outer.map(|at| self.spans[at].id.name.text()).collect();
        inside.reverse();
        let durations = group.members.iter().map(|at| self.spans[*at].duration_ns);
        Suspect {
            id: first.id.clone(),
            why: match group.usual_instances {
                _ if why != Why::Slow || first.count == 0 => why,
                0 => Why::Rare,
                usual if usual <= instances / 2 => Why::Repeated,
                _ => Why::Slow,
            },
            thread: first.thread,
            thread_name: first.thread_name.clone(),
            inside,
            instances,
            duration_ns: durations.fold(0, u64::saturating_add),
            usual_instances: group.usual_instances,
            usual_ns: first.usual_ns,
            count: first.count,
            spans: group.members,
        }
    }

    /// The stage directly inside `whole` that accounts for half of it, or the one instance that does.
    fn heaviest_part(&self, whole: &Group, why: Why) -> Option<Group> {
        let mut by_row = BTreeMap::<_, Vec<_>>::new();
        for &child in whole.members.iter().flat_map(|at| &self.spans[*at].children) {
            by_row.entry(self.spans[child].row).or_default().push(child);
        }
        let wholes = self.spans[whole.members[0]].count as f64;
        let groups = by_row.into_values().map(|members| {
            // A stage that also runs elsewhere seems more usual than it is, and never less.
            let in_each = self.spans[members[0]].count as f64 / wholes;
            let usual =
                if in_each.is_finite() { in_each * whole.members.len() as f64 } else { f64::MAX };
            self.weigh(members, usual.round() as u64, why)
        });
        let part = heaviest(groups, whole.weight_ns)?;
        if part.members.len() == 1 || part.usual_instances == 0 {
            return Some(part);
        }
        let singles = part.members.iter().map(|at| self.weigh(vec![*at], 1, why));
        Some(heaviest(singles, part.weight_ns * 1.5).unwrap_or(part))
    }

    fn weigh(&self, members: Vec<usize>, usual_instances: u64, why: Why) -> Group {
        let (first, usual_instances) =
            (&self.spans[members[0]], usual_instances.min(members.len() as u64));
        let total_ns: f64 = members.iter().map(|at| self.spans[*at].duration_ns as f64).sum();
        let usual_ns = match first.usual_ns {
            Some(each_ns) => each_ns as f64 * usual_instances as f64,
            None if first.count == 0 || usual_instances == 0 => 0.0,
            None => total_ns,
        };
        let weight_ns = match why {
            Why::Largest => total_ns,
            Why::Short => usual_ns - total_ns,
            _ => total_ns - usual_ns,
        };
        Group { members, usual_instances, weight_ns }
    }
}

/// The heaviest, if it has half of `whole_ns`.
fn heaviest(groups: impl Iterator<Item = Group>, whole_ns: f64) -> Option<Group> {
    let best = groups.max_by(|a, b| a.weight_ns.total_cmp(&b.weight_ns));
    best.filter(|best| best.weight_ns > 0.0 && best.weight_ns >= whole_ns / 2.0)
}
