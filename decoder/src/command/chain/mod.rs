//! Joins the instances of a chain's stages into journeys, as a stream.
//!
//! `spool` keeps them until the log has been read, `sets` says which runs have worked together, `feed` turns
//! one run's records into instances and gaps, and `joiner` follows each input through those. For `watch`,
//! `inbox` stands in for the spool, and `live` joins as the records come.

mod feed;
mod inbox;
mod joiner;
mod live;
mod sets;
mod spool;

pub use inbox::Inbox;
pub use live::Live;
pub use sets::Inputs;
pub use spool::Spool;

use crate::decode::Log;
use crate::decode::chain::{Chain, Joined, Journey};
use anyhow::Result;
use feed::Feed;
use joiner::Joiner;
use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

/// An instance is logged when it has ended, and joined in the order of the starts. So it waits this long for others.
const REORDERING_NS: i64 = 60_000_000_000;

/// Is shown each input that has reached the end. An error ends the joining.
pub type TakeJourney<'a> = &'a mut dyn FnMut(&Chain, &Journey) -> Result<()>;

/// Those of the runs' configurations.
pub fn logged(log: &Log) -> Vec<Chain> {
    let mut seen = BTreeSet::new();
    log.runs.values().flat_map(Chain::of_run).filter(|chain| seen.insert(chain.clone())).collect()
}

/// Each chain gives at least one result.
pub fn join(
    log: &Log,
    spool: &Spool,
    (chains, inputs): (&[Chain], Inputs),
    take: TakeJourney<'_>,
) -> Result<Vec<Joined>> {
    let mut all = Vec::new();
    for set in chains.iter().flat_map(|chain| sets::of(log, chain, inputs)) {
        all.push(if set.obstacle.is_some() { set } else { join_set(log, spool, set, take)? });
    }
    Ok(all)
}

/// It always reads on in the run that is furthest behind.
fn join_set(log: &Log, spool: &Spool, set: Joined, take: TakeJourney<'_>) -> Result<Joined> {
    let runs = set.runs.iter().map(|id| &log.runs[id]);
    let mut feeds: Vec<_> = runs.map(|run| (run, Feed::new(&set), spool.records(run.id))).collect();
    let opened = feeds.iter().map(|(run, feed, _)| feed.opened_ns(run));
    let mut behind: BinaryHeap<_> = opened.zip(0_usize..).map(Reverse).collect();
    let mut joiner = Joiner::new(set);
    while let Some(Reverse((at_ns, index))) = behind.pop() {
        joiner.advance(at_ns.saturating_sub(REORDERING_NS), take)?;
        let (run, feed, records) = &mut feeds[index];
        match records.next()? {
            Some((header, bytes)) => {
                behind.push(Reverse((feed.add(run, &header, &bytes, &mut joiner), index)))
            }
            None => feed.finish(run, log.span.is_all(), &mut joiner),
        }
    }
    joiner.finish(take)
}
