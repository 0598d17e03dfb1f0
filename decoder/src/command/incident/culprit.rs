//! Finds the stage that explains an incident: the innermost that accounts for half of the time that
//! the stage around it took beyond the usual.

use super::catalog::Catalog;
use super::usual::Usual;
use super::{Span, Summary};
use crate::report::{Identity, OpenRange};
use serde::Serialize;
use std::collections::BTreeMap;

/// A range that is this many times longer than the incident is its background.
const BACKGROUND: f64 = 4.0;
/// What runs more often than this in a second is not rare, however often the incident's own row runs.
const RARE_RATE: f64 = 2.0;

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
    /// How often it has run in this program's runs.
    pub count: u64,
    /// Places in the incident's list.
    pub spans: Vec<usize>,
    #[serde(skip)]
    pub is_open: bool,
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
    /// It is on another thread, which lacked a processor for most of the excess.
    Preempted,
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

pub struct Case<'a> {
    pub summary: &'a Summary,
    pub spans: &'a [Span],
}

impl Case<'_> {
    /// The innermost that has been open for half of the time: one further in may be part of a loop.
    pub fn hung(&self, open: &[OpenRange], catalog: &Catalog<'_>) -> Option<Suspect> {
        let Case { summary, spans } = self;
        let at = open.iter().rposition(|range| range.age_ns >= open[0].age_ns / 2)?;
        let parent = at.checked_sub(1).map(|outer| open[outer].row);
        let (range, (id, usual)) = (&open[at], catalog.describe(summary.run, open[at].row, parent));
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
            usual_ns: usual.duration_ns,
            count: usual.count,
            spans: spans.iter().rposition(is_it).into_iter().collect(),
            is_open: true,
        })
    }

    /// A span's time outside the ranges in it.
    pub fn own_ns(&self, at: usize) -> f64 {
        let inner = self.spans[at].children.iter().map(|at| &self.spans[*at]);
        let inner_ns: f64 =
            inner.filter(|it| !it.id.kind.is_gpu_work()).map(|it| it.duration_ns as f64).sum();
        self.spans[at].duration_ns as f64 - inner_ns
    }

    pub fn inside(&self, subject: usize, weight_ns: f64, why: Why) -> Option<Suspect> {
        let whole = Group { members: vec![subject], usual_instances: 1, weight_ns };
        Some(self.descend(self.heaviest_part(&whole, why)?, why))
    }

    /// Among the spans that ran during the incident, wherever they are in the tree.
    pub fn anywhere(&self, excess_ns: f64, admits: impl Fn(&Span) -> bool) -> Option<Suspect> {
        let (from_ns, to_ns) = self.summary.interval.clone().into_inner();
        let group = |(at, span): (usize, &Span)| {
            let Usual { count, rate, .. } = span.usual;
            let is_rare = !self.summary.alarm.looks_back()
                && count < self.summary.count / 2
                && rate <= RARE_RATE;
            let is_background = span.duration_ns as f64 > (to_ns - from_ns) as f64 * BACKGROUND;
            let mut group = self.weigh(vec![at], (!is_rare).into(), Why::Slow);
            let is_plain = group.weight_ns < span.duration_ns as f64 / 2.0
                || (count <= 1 || is_rare) && is_background
                || count == 0 && span.offset_ns < from_ns;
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
        let duration_ns = durations.fold(0, u64::saturating_add);
        let is_slow =
            first.usual_ns.is_some_and(|it| it.saturating_mul(instances) < duration_ns / 2);
        Suspect {
            id: first.id.clone(),
            why: match group.usual_instances {
                _ if why != Why::Slow || first.usual.count == 0 => why,
                0 if is_slow => Why::Slow,
                0 => Why::Rare,
                usual if usual <= instances / 2 => Why::Repeated,
                _ => Why::Slow,
            },
            thread: first.thread,
            thread_name: first.thread_name.clone(),
            inside,
            instances,
            duration_ns,
            usual_instances: group.usual_instances,
            usual_ns: first.usual_ns,
            count: first.usual.count,
            is_open: first.is_open,
            spans: group.members,
        }
    }

    /// The stage directly inside `whole` that accounts for half of it, or the one instance that does.
    fn heaviest_part(&self, whole: &Group, why: Why) -> Option<Group> {
        let mut by_row = BTreeMap::<_, Vec<_>>::new();
        for &child in whole.members.iter().flat_map(|at| &self.spans[*at].children) {
            by_row.entry(self.spans[child].row).or_default().push(child);
        }
        let wholes = self.spans[whole.members[0]].usual.count as f64;
        let groups = by_row.into_values().map(|members| {
            // Without a call tree, a stage that also runs elsewhere seems more usual than it is, and never less.
            let Usual { count, count_there, .. } = self.spans[members[0]].usual;
            let in_each = count_there.unwrap_or(count) as f64 / wholes;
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
            None if first.usual.count == 0 || usual_instances == 0 => 0.0,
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
