//! Reads many files side by side. A run's state does not depend on the order of its frames, so a
//! run may be spread over any of them.

use crate::decode::{Log, Run, Span, share_ids};
use crate::input::{Found, Frame, Part, Progress};
use anyhow::Result;
use parking_lot::Mutex;
use rayon::prelude::*;
use std::collections::HashMap;

/// So many that two threads seldom want the same one for different runs.
const SHARDS: u64 = 4093;

/// Runs by id, each with the part and offset of its first frame.
type Shard = HashMap<u64, ((usize, u64), Run)>;

/// Is shown each frame in the span once, on any thread. An error ends the reading of that part.
pub type Observe<'a> = &'a (dyn Fn(&Frame<'_>) -> Result<()> + Sync);

/// Also returns the result of each part. `jobs` is the most threads to use.
pub fn decode(
    parts: &[Part<'_>],
    span: Span,
    jobs: usize,
    progress: Progress<'_>,
    observe: Observe<'_>,
) -> Result<(Log, Vec<Result<Found>>)> {
    let mut log = Log { span, ..Log::default() };
    let shards: Vec<Mutex<Shard>> = (0..SHARDS).map(|_| Mutex::default()).collect();
    let read = |(index, part): (usize, &Part<'_>)| {
        // A file is mostly of one run, so its lock is kept from one frame to the next.
        let mut held = None;
        part.read(progress, &mut |frame| {
            let (id, place) = (frame.header.run, (index, frame.offset));
            held.take_if(|(number, _)| *number != id % SHARDS);
            let lock = || (id % SHARDS, shards[(id % SHARDS) as usize].lock());
            let (_, shard) = held.get_or_insert_with(lock);
            let (first, run) = shard.entry(id).or_insert_with(|| (place, Run::default()));
            *first = place.min(*first);
            if log.usage.add(run, frame, &span)? { observe(frame) } else { Ok(()) }
        })
    };
    let jobs = if span.depends_on_order() { 1 } else { jobs.min(parts.len()) };
    let results = if jobs > 1 {
        // Rayon gives each thread a stretch of neighbours, which are often files of one run.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs).build()?;
        pool.install(|| parts.par_iter().enumerate().with_max_len(1).map(read).collect())
    } else {
        parts.iter().enumerate().map(read).collect()
    };

    let mut runs: Vec<_> = shards.into_iter().flat_map(Mutex::into_inner).collect();
    runs.sort_unstable_by_key(|(_, (first, _))| *first);
    log.runs = runs.into_iter().map(|(id, (_, run))| (id, run)).collect();
    log.settle(&mut |frame| observe(frame))?;
    share_ids(log.runs.values_mut());
    Ok((log, results))
}
