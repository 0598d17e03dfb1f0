//! The ranges that were open when a run's log ended.

use super::{Identity, Kind, Number, RunId, instance_id, thread_name};
use crate::decode::{self, Open, When};
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Serialize)]
pub struct OpenRange {
    /// Always with its run.
    #[serde(flatten)]
    pub id: Identity,
    #[serde(skip)]
    pub row: u16,
    pub thread: u32,
    pub thread_name: Option<String>,
    /// How many listed ranges of its thread it is inside.
    pub depth: usize,
    pub age_ns: u64,
    pub monotonic_ns: u64,
    #[serde(flatten)]
    pub when: When,
    pub payload: Number,
    #[serde(rename = "id")]
    pub instance_id: Option<String>,
    /// It is a push/pop range, or a start/end range of a row that nests.
    #[serde(skip)]
    pub is_on_thread: bool,
    /// Its budget's limit.
    pub max_ns: Option<u64>,
    /// Of its row's finished instances in this run.
    #[serde(skip)]
    pub longest_ns: Option<u64>,
}

impl OpenRange {
    pub fn is_overdue(&self) -> bool {
        self.max_ns.is_some_and(|max_ns| self.age_ns > max_ns)
    }

    /// Past its budget; or without one, open for a second and ten times as long as it ever took.
    pub fn seems_hung(&self) -> bool {
        let unbudgeted_ns =
            self.longest_ns.map(|nanos| nanos.saturating_mul(10).max(1_000_000_000));
        self.max_ns.or(unbudgeted_ns).is_some_and(|limit_ns| self.age_ns > limit_ns)
    }

    /// Each thread's ranges from the outermost in, and last the start/end ranges that do not nest. Threads
    /// that may have hung come first: those past a budget, then by the age of their innermost range.
    pub fn all(run: &decode::Run) -> Vec<Self> {
        let mut listed: Vec<_> = run.open.last().iter().flat_map(|it| &it.ranges).collect();
        listed.sort_by_key(|open| (open.instance.start_ns, open.header.sequence));
        let (mut stacks, mut starts) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for range in listed.into_iter().map(|open| Self::new(run, open)) {
            if !range.is_on_thread {
                starts.push(range);
            } else {
                let stack = stacks.entry(range.thread).or_default();
                stack.push(Self { depth: stack.len(), ..range });
            }
        }
        let mut stacks: Vec<_> = stacks.into_values().collect();
        stacks.sort_by_key(|stack| {
            (!stack.iter().any(Self::is_overdue), stack.last().map(|it| it.monotonic_ns))
        });
        stacks.into_iter().flatten().chain(starts).collect()
    }

    fn new(run: &decode::Run, Open { row, instance, header }: &Open) -> Self {
        let rule = run.rows.get(*row).and_then(|row| run.rules.get(&row.rule));
        let mut id = Identity::of_any(run, *row);
        id.part.run = Some(RunId(run.id));
        Self {
            row: *row,
            thread: instance.thread,
            thread_name: thread_name(run, instance),
            depth: 0,
            age_ns: instance.duration_ns,
            monotonic_ns: instance.start_ns,
            when: run.calendar.when(header, instance.start_ns),
            payload: Number(instance.payload),
            instance_id: instance_id(run, *row, instance),
            is_on_thread: id.kind != Kind::StartEnd || run.nests(*row),
            max_ns: rule.map(|rule| rule.budget.max_ns).filter(|max_ns| *max_ns != 0),
            longest_ns: run.namesakes(*row).filter_map(|row| Some(row.timing()?.max_ns)).max(),
            id,
        }
    }
}
