//! What the calls mean, with no lanes, queues, tallies or windows: it keeps every sample.

use crate::calls::{DOMAINS, Site};
use crate::nesting::{Began, Elsewhere, Nested, Nesting};
use rangekeeper_core::limits::{OPEN_PUSHES, OPEN_SCOPES, OPEN_STARTS};
use rangekeeper_core::model::{Health, Kind, Value};
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Row {
    pub kind: Kind,
    pub domain: &'static str,
    pub category: &'static str,
    pub name: &'static str,
}

pub struct Range {
    pub duration: u64,
    pub self_time: u64,
    pub thread: u32,
    pub parent: Option<Row>,
    pub payload: Value,
}

struct Open {
    row: Row,
    start: u64,
    payload: Value,
    site: Site,
}

/// One thread's stacks, by domain. An evicted range keeps its level.
type Stacks = [Vec<Option<Open>>; DOMAINS.len()];

#[derive(Default)]
pub struct Reference {
    pub ranges: BTreeMap<Row, Vec<Range>>,
    /// Each mark's or counter's times and values.
    pub instants: BTreeMap<Row, Vec<(u64, Value)>>,
    pub health: BTreeMap<u16, u64>,
    /// The ids of the starts since the last eviction. Which range an eviction takes is not
    /// specified, so those that were open at the time are never ended.
    pub endable: Vec<u64>,
    /// Some thread has had more starts than can nest. Which of them still do is not specified.
    pub is_nesting_unknown: bool,
    nestings: BTreeMap<(u32, usize), Nesting>,
    changes_threads: BTreeMap<Row, bool>,
    categories: BTreeMap<(usize, u32), &'static str>,
    threads: BTreeMap<u32, Stacks>,
    starts: BTreeMap<u64, Open>,
    never_ended: usize,
}

impl Reference {
    pub fn name_category(&mut self, domain: usize, category: u32, name: &'static str) {
        self.categories.insert((domain, category), name);
    }

    pub fn push(&mut self, site: Site, payload: Value, now: u64) -> i32 {
        let row = self.row(Kind::PushPop, site);
        let stacks = self.threads.entry(site.thread).or_default();
        let full = open_in(stacks) == OPEN_PUSHES;
        if full {
            // The oldest range of the domain that holds most; of equal domains, the first.
            let fullest =
                (0..stacks.len()).rev().max_by_key(|it| stacks[*it].iter().flatten().count());
            *stacks[fullest.unwrap()].iter_mut().find(|open| open.is_some()).unwrap() = None;
            self.nestings.get_mut(&(site.thread, fullest.unwrap())).unwrap().evict_oldest_push();
        }
        let level = stacks[site.domain].len();
        stacks[site.domain].push(Some(Open { row, start: now, payload, site }));
        self.nestings.entry((site.thread, site.domain)).or_default().begin(Began::Push, row, false);
        self.count(Health::PushesEvicted, full.into());
        level as i32
    }

    pub fn pop(&mut self, thread: u32, domain: usize, now: u64) -> i32 {
        let stack = &mut self.threads.entry(thread).or_default()[domain];
        let Some(popped) = stack.pop() else {
            self.count(Health::UnmatchedPops, 1);
            return -1;
        };
        let level = stack.len();
        let duration = popped.as_ref().map_or(0, |open| now.saturating_sub(open.start));
        let nested = self.unnest((thread, domain), Began::Push, duration);
        if let Some(open) = &popped {
            self.close(open, thread, nested, now);
        }
        level as i32
    }

    pub fn start(&mut self, site: Site, payload: Value, id: u64, now: u64) {
        if self.never_ended + self.starts.len() == OPEN_STARTS {
            self.count(Health::StartsEvicted, 1);
            self.never_ended = OPEN_STARTS - 1;
            self.starts.clear();
            self.endable.clear();
        }
        let row = self.row(Kind::StartEnd, site);
        let is_incomplete = self.changes_threads.get(&row) == Some(&true);
        let nesting = self.nestings.entry((site.thread, site.domain)).or_default();
        nesting.begin(Began::Start(id), row, is_incomplete);
        let of_thread = self.nestings.range((site.thread, 0)..(site.thread + 1, 0));
        self.is_nesting_unknown = self.is_nesting_unknown
            || of_thread.map(|(_, it)| it.starts()).sum::<usize>() > OPEN_SCOPES;
        let open = Open { row, start: now, payload, site };
        self.starts.insert(id, open);
        self.endable.push(id);
    }

    pub fn end(&mut self, thread: u32, id: u64, now: u64) {
        let Some(open) = self.starts.remove(&id) else {
            return self.count(Health::UnmatchedEnds, 1);
        };
        self.changes_threads.insert(open.row, open.site.thread != thread);
        let duration = now.saturating_sub(open.start);
        let nested = self.unnest((thread, open.site.domain), Began::Start(id), duration);
        self.close(&open, thread, nested, now);
    }

    fn unnest(&mut self, place: (u32, usize), began: Began, duration: u64) -> Nested {
        let elsewhere = Elsewhere {
            is_open: &|id| self.starts.contains_key(&id),
            changes_threads: &|row| self.changes_threads.get(&row) == Some(&true),
        };
        self.nestings.entry(place).or_default().end(began, duration, &elsewhere)
    }

    pub fn instant(&mut self, kind: Kind, site: Site, value: Value, now: u64) {
        let skipped = matches!(value, Value::Float(value) if !value.is_finite());
        self.count(Health::ValuesSkipped, skipped.into());
        let events = self.instants.entry(self.row(kind, site)).or_default();
        events.push((now, if skipped { Value::None } else { value }));
    }

    pub fn exit(&mut self, thread: u32) {
        let stacks = self.threads.remove(&thread).unwrap_or_default();
        self.nestings.retain(|(owner, _), _| *owner != thread);
        self.count(Health::RangesAbandoned, open_in(&stacks));
    }

    pub fn finish(&mut self) {
        let pushes: usize = self.threads.values().map(open_in).sum();
        self.count(Health::OpenAtEnd, pushes + self.starts.len() + self.never_ended);
    }

    /// Each thread and domain in which a pop would match a push.
    pub fn poppable(&self) -> Vec<(u32, usize)> {
        let all = self.threads.keys().flat_map(|&id| (0..DOMAINS.len()).map(move |at| (id, at)));
        all.filter(|(thread, domain)| !self.threads[thread][*domain].is_empty()).collect()
    }

    pub fn count(&mut self, counter: Health, amount: usize) {
        if amount != 0 {
            *self.health.entry(counter as u16).or_default() += amount as u64;
        }
    }

    fn row(&self, kind: Kind, site: Site) -> Row {
        let category = self.categories.get(&(site.domain, site.category)).unwrap_or(&"");
        Row { kind, domain: DOMAINS[site.domain], category, name: site.name }
    }

    fn close(&mut self, open: &Open, thread: u32, (children, parent): Nested, now: u64) {
        self.count(Health::ClockBackwards, (now < open.start).into());
        let duration = now.saturating_sub(open.start);
        let self_time = duration.saturating_sub(children);
        let range = Range { duration, self_time, thread, parent, payload: open.payload };
        self.ranges.entry(open.row).or_default().push(range);
    }
}

fn open_in(stacks: &Stacks) -> usize {
    stacks.iter().flatten().flatten().count()
}
