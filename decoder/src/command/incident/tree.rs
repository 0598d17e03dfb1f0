//! Puts an incident's spans in order, each inside the range that held it.

use super::catalog::Catalog;
use super::usual::Usual;
use super::{Alarm, Head, signed};
use crate::report::{Identity, Kind, Number, instance_id, thread_name};
use rangekeeper_core::frame::records;
use rangekeeper_core::limits::{OPEN_PUSHES, OPEN_SCOPES};
use rangekeeper_core::model::Instance;
use serde::Serialize;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

const DEEPEST: usize = OPEN_PUSHES + OPEN_SCOPES;
/// Starts and durations are rounded apart.
const ROUNDING_NS: i64 = 2;
/// Two windows may give the clock's rate differently, by less than one part in this.
const RATE_ERROR: u64 = 1000;

#[derive(Serialize)]
pub struct Span {
    #[serde(flatten)]
    pub id: Identity,
    pub thread: u32,
    pub thread_name: Option<String>,
    /// How many spans it is inside.
    pub depth: usize,
    /// Its start, after the incident's. GPU work starts at its launch.
    pub offset_ns: i64,
    /// Of an open range, its age when it was last seen.
    pub duration_ns: u64,
    pub usual_ns: Option<u64>,
    pub is_open: bool,
    /// It is the instance that the incident is about.
    pub is_subject: bool,
    pub payload: Number,
    #[serde(rename = "id")]
    pub instance_id: Option<String>,
    /// Rows that are folded together have one.
    #[serde(skip)]
    pub row: u16,
    #[serde(skip)]
    pub usual: Usual,
    /// Places in the incident's list.
    #[serde(skip)]
    pub parent: Option<usize>,
    #[serde(skip)]
    pub children: Vec<usize>,
    #[serde(skip)]
    parent_row: u16,
    /// It is a start/end range that was nested like a push, or is open and likely to be.
    #[serde(skip)]
    is_scope: bool,
}

impl Span {
    pub fn end_ns(&self) -> i64 {
        self.offset_ns + signed(self.duration_ns)
    }

    /// Start/end ranges that are no scopes belong to no one thread, and nest in nothing.
    pub fn lane(&self) -> Option<u32> {
        (self.id.kind != Kind::StartEnd || self.is_scope).then_some(self.thread)
    }

    fn can_hold(&self) -> bool {
        self.is_scope || matches!(self.id.kind, Kind::PushPop | Kind::Overflow | Kind::Unknown)
    }

    /// `inner` began no earlier, on the same thread.
    fn holds(&self, inner: &Self) -> bool {
        let has_length = inner.can_hold() && !inner.is_open;
        let inner_end_ns = if has_length { inner.end_ns() } else { inner.offset_ns };
        let begins_inside = inner.offset_ns < self.end_ns() || inner.parent_row == self.row;
        self.is_open || (begins_inside && inner_end_ns <= self.end_ns() + ROUNDING_NS)
    }

    fn is_start_of(&self, other: &Self) -> bool {
        let tolerance_ns = self.offset_ns.unsigned_abs() / RATE_ERROR + 2 * ROUNDING_NS as u64;
        self.row == other.row
            && (self.id.kind == Kind::StartEnd || self.thread == other.thread)
            && self.offset_ns.abs_diff(other.offset_ns) <= tolerance_ns
    }
}

/// `heads` and `records` have the window that each came in.
pub fn build(
    head: &Head<'_>,
    heads: &BTreeMap<u64, records::Incident>,
    records: &[(u64, records::Span)],
    catalog: &Catalog<'_>,
) -> Vec<Span> {
    let run = head.run.decoded;
    let parents: HashSet<_> =
        records.iter().map(|(_, it)| (it.instance.parent, it.instance.thread)).collect();
    let span = |row, instance: &Instance, is_open, origin_ns: u64| {
        let (id, usual) = catalog.describe(head.run.summary.id, row, Some(instance.parent));
        let seems_scope = || run.nests(row) || parents.contains(&(row, instance.thread));
        Span {
            is_scope: id.kind == Kind::StartEnd
                && (instance.detail.is_scope || (is_open && seems_scope())),
            id,
            thread: instance.thread,
            thread_name: thread_name(run, instance),
            depth: 0,
            offset_ns: signed(i128::from(instance.start_ns) - i128::from(origin_ns)),
            duration_ns: instance.duration_ns,
            usual_ns: usual.duration_ns,
            is_open,
            is_subject: false,
            payload: Number(instance.payload),
            instance_id: instance_id(run, row, instance),
            row: run.first_row(row),
            usual,
            parent: None,
            children: Vec::new(),
            parent_row: run.first_row(instance.parent),
        }
    };
    // Each window places times anew. Measured from the incident's start in that window, they agree.
    let origin_ns = |window| heads.get(window).unwrap_or(&head.record).instance.start_ns;
    let mut spans: Vec<_> = records
        .iter()
        .map(|(window, it)| span(it.row, &it.instance, it.is_open, origin_ns(window)))
        .collect();
    let records::Incident { row, instance, .. } = head.record;
    if !matches!(
        head.alarm,
        Alarm::Late
            | Alarm::Missing
            | Alarm::NeverRan
            | Alarm::Early
            | Alarm::Stale
            | Alarm::End
            | Alarm::Unknown
    ) {
        let own = span(row, &instance, head.alarm == Alarm::Stall, instance.start_ns);
        add_subject(&mut spans, own);
    }
    let mut spans = without_superseded(spans);
    sort(&mut spans, instance.thread);
    nest(&mut spans);
    spans
}

fn add_subject(spans: &mut Vec<Span>, own: Span) {
    let is_same = |it: &&mut Span| {
        own.is_start_of(it)
            && own.is_open == it.is_open
            && (own.is_open || own.duration_ns == it.duration_ns)
    };
    match spans.iter_mut().filter(is_same).min_by_key(|it| it.offset_ns.abs()) {
        Some(same) => same.is_subject = true,
        None => spans.push(Span { is_subject: true, ..own }),
    }
}

/// Drops each open span that has also come finished.
fn without_superseded(spans: Vec<Span>) -> Vec<Span> {
    let (open, mut spans): (Vec<_>, Vec<_>) = spans.into_iter().partition(|span| span.is_open);
    let mut has_twin = vec![false; spans.len()];
    for open in open {
        let twins = (0..has_twin.len()).filter(|&at| !has_twin[at] && open.is_start_of(&spans[at]));
        let distance = |at: usize| open.offset_ns.abs_diff(spans[at].offset_ns);
        // One that is far shorter than the age is an earlier instance, or an inner one.
        let twins = twins.filter(|&at| spans[at].duration_ns > distance(at).saturating_mul(2));
        match twins.min_by_key(|&at| (distance(at), Reverse(spans[at].duration_ns))) {
            Some(at) => {
                has_twin[at] = true;
                spans[at].is_subject |= open.is_subject;
            }
            None => spans.push(open),
        }
    }
    spans
}

/// The incident's own thread comes first, and an outer range before those inside it.
fn sort(spans: &mut [Span], own_thread: u32) {
    let own = spans.iter().find(|span| span.is_subject).map_or(Some(own_thread), Span::lane);
    // A coarse clock gives nested ranges the same times, and only their parents tell them apart.
    let parents: HashMap<_, _> = spans.iter().map(|span| (span.row, span.parent_row)).collect();
    let ancestors = |row| std::iter::successors(Some(row), |row| parents.get(row).copied());
    spans.sort_by_cached_key(|span| {
        let lane = (span.lane() != own, span.lane().is_none(), span.lane());
        let length = Reverse((span.can_hold(), span.is_open, span.duration_ns));
        (lane, span.offset_ns, length, ancestors(span.row).take(DEEPEST).count(), span.row)
    });
}

fn nest(spans: &mut [Span]) {
    let mut stack = Vec::<usize>::new();
    for index in 0..spans.len() {
        let span = &spans[index];
        while stack
            .pop_if(|top| spans[*top].lane() != span.lane() || !spans[*top].holds(span))
            .is_some()
        {}
        (spans[index].depth, spans[index].parent) = (stack.len(), stack.last().copied());
        if let Some(&parent) = stack.last() {
            spans[parent].children.push(index);
        }
        if spans[index].can_hold() && stack.len() < DEEPEST {
            stack.push(index);
        }
    }
}
