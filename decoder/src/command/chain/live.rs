//! Joins a log's chains while it is being written.
//!
//! Runs come and go, so the sets are worked out anew in each round, and each carries on with the joiner that
//! any of its runs had. A set is joined only as far as all its runs that are still sending have come.

use super::feed::Feed;
use super::inbox::{Held, Inbox, MOST_BYTES, Pace};
use super::joiner::Joiner;
use super::{Inputs, TakeJourney, logged, sets};
use crate::decode::Log;
use crate::decode::chain::{Chain, Joined};
use anyhow::Result;
use indexmap::IndexMap;
use std::collections::{HashMap, HashSet, VecDeque};
use std::time::Instant;

/// Beyond the window that is being read, for instances that the target collects late.
const REORDERING_NS: i64 = 500_000_000;

#[derive(Default)]
pub struct Live(Vec<(Chain, Follower)>);

/// Of one chain.
#[derive(Default)]
struct Follower {
    queues: Queues,
    open: Vec<OpenSet>,
    closed: Vec<Joined>,
    /// The runs whose totals have been held against their instances.
    finished: HashSet<u64>,
    /// Those that cannot be joined, or not yet.
    waiting: Vec<Joined>,
}

/// By run, in the order of their frames.
#[derive(Default)]
struct Queues {
    by_run: HashMap<u64, VecDeque<Held>>,
    bytes: usize,
}

struct OpenSet {
    joiner: Joiner,
    runs: Vec<u64>,
    /// Each with the time before which its run has no more instances to end.
    feeds: IndexMap<u64, (Feed, i64)>,
}

impl Live {
    /// Takes the records that have waited for long enough.
    pub fn collect(&mut self, log: &Log, inbox: &mut Inbox, now: Instant) {
        for chain in logged(log) {
            if self.0.iter().all(|(known, _)| *known != chain) {
                self.0.push((chain, Follower::default()));
            }
        }
        while let Some(held) = inbox.take(now) {
            self.0.iter_mut().for_each(|(_, follower)| follower.queues.push(held.clone()));
        }
    }

    /// Joins those, and returns all the figures so far. `now` is that of [`Self::collect`].
    pub fn join(
        &mut self,
        log: &Log,
        inbox: &Inbox,
        now: Instant,
        take: TakeJourney<'_>,
    ) -> Result<Vec<Joined>> {
        let mut all = Vec::new();
        for (chain, follower) in &mut self.0 {
            follower.join(log, chain, &|id| inbox.pace(&log.runs[&id], now), take)?;
            let open = follower.open.iter().map(OpenSet::so_far);
            all.extend(follower.closed.iter().chain(&follower.waiting).cloned().chain(open));
        }
        Ok(all)
    }
}

impl Follower {
    fn join(
        &mut self,
        log: &Log,
        chain: &Chain,
        pace: &dyn Fn(u64) -> Pace,
        take: TakeJourney<'_>,
    ) -> Result<()> {
        let (sets, mut earlier) =
            (sets::of(log, chain, Inputs::Configured), std::mem::take(&mut self.open));
        self.queues.keep(&sets.iter().flat_map(|set| &set.runs).copied().collect());
        self.waiting.clear();
        for set in sets {
            if set.obstacle.is_some() || !has_all_stages(log, &set) {
                self.waiting.push(set);
                continue;
            }
            let is_its = |open: &OpenSet| {
                open.joiner.so_far().basis == set.basis
                    && set.runs.iter().any(|run| open.feeds.contains_key(run))
            };
            let known = earlier.iter().position(is_its).map(|place| earlier.swap_remove(place));
            if known.is_none() && set.runs.iter().all(|run| !self.queues.has(*run)) {
                continue;
            }
            let mut open = known.unwrap_or_else(|| OpenSet::new(set.clone()));
            open.admit(log, &set, |run| self.queues.has(run) || !self.finished.contains(&run));
            self.feed(log, &mut open, pace, take)?;
            if open.feeds.is_empty() { earlier.push(open) } else { self.open.push(open) }
        }
        for OpenSet { joiner, runs, .. } in earlier {
            self.closed.push(Joined { runs, ..joiner.finish(take)? });
        }
        Ok(())
    }

    /// It always reads on in the run that is furthest behind, and stops where that one has yet to send more.
    fn feed(
        &mut self,
        log: &Log,
        OpenSet { joiner, feeds, .. }: &mut OpenSet,
        pace: &dyn Fn(u64) -> Pace,
        take: TakeJourney<'_>,
    ) -> Result<()> {
        loop {
            let counts = |id: u64| self.queues.has(id) || pace(id) != Pace::Silent;
            let behind = feeds.iter_mut().filter(|(id, _)| counts(**id)).min_by_key(|(_, it)| it.1);
            let Some((&id, (feed, reached_ns))) = behind else {
                return joiner.advance(i64::MAX, take);
            };
            joiner.advance(reached_ns.saturating_sub(REORDERING_NS), take)?;
            if let Some(Held { header, bytes }) = self.queues.pop(id) {
                let closed_ns = feed.add(&log.runs[&id], &header, &bytes, joiner);
                *reached_ns = closed_ns.saturating_sub_unsigned(header.window_ns);
            } else if pace(id) == Pace::Over {
                if self.finished.insert(id) {
                    feed.finish(&log.runs[&id], true, joiner);
                }
                feeds.shift_remove(&id);
            } else {
                return Ok(());
            }
        }
    }
}

fn has_all_stages(log: &Log, set: &Joined) -> bool {
    let runs = set.runs.iter().map(|id| &log.runs[id]);
    let rows = runs.flat_map(|run| run.rows.iter().map(|(row, _)| set.chain.stages_of(run, row)));
    rows.fold(0, |all, stages| all | stages).count_ones() as usize == set.stages.len()
}

impl OpenSet {
    fn new(set: Joined) -> Self {
        Self { runs: Vec::new(), feeds: IndexMap::new(), joiner: Joiner::new(set) }
    }

    fn admit(&mut self, log: &Log, set: &Joined, has_more: impl Fn(u64) -> bool) {
        self.runs.clone_from(&set.runs);
        self.feeds.retain(|run, _| set.runs.contains(run));
        for &run in set.runs.iter().filter(|run| has_more(**run)) {
            self.feeds.entry(run).or_insert_with(|| {
                let feed = Feed::new(set);
                let opened_ns = feed.opened_ns(&log.runs[&run]);
                (feed, opened_ns)
            });
        }
    }

    fn so_far(&self) -> Joined {
        Joined { runs: self.runs.clone(), ..self.joiner.so_far().clone() }
    }
}

impl Queues {
    fn push(&mut self, held: Held) {
        self.bytes += held.size();
        let queue = self.by_run.entry(held.header.run).or_default();
        queue.insert(queue.partition_point(|it| it.header.sequence <= held.header.sequence), held);
        while self.bytes > MOST_BYTES
            && let Some((&longest, _)) = self.by_run.iter().max_by_key(|(_, queue)| queue.len())
        {
            self.pop(longest);
        }
    }

    fn pop(&mut self, run: u64) -> Option<Held> {
        let held = self.by_run.get_mut(&run)?.pop_front()?;
        self.bytes -= held.size();
        Some(held)
    }

    fn has(&self, run: u64) -> bool {
        self.by_run.get(&run).is_some_and(|queue| !queue.is_empty())
    }

    fn keep(&mut self, runs: &HashSet<u64>) {
        let others = self.by_run.extract_if(|run, queue| queue.is_empty() || !runs.contains(run));
        self.bytes -= others.flat_map(|(_, queue)| queue).map(|held| held.size()).sum::<usize>();
    }
}
