//! The instances whose id and start a log without chains has: each window's worst, and each of the first
//! names of a family, which have a row to themselves.

use crate::decode::{Log, Run};
use crate::input::Frame;
use crate::report::{Identity, Name};
use indexmap::IndexMap;
use parking_lot::Mutex;
use rangekeeper_core::frame::records::Record;
use rangekeeper_core::model::{Id, Instance, Value};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// Only a run's first windows are looked at, and a fleet not at all, so that this adds little to the reading.
const WINDOWS: u64 = 64;
const MOST_RUNS: usize = 64;
const MOST_IN_A_RUN: usize = 20_000;
/// Of one boot, those with the most ids.
const MOST_TRACKS: usize = 32;

/// Any thread may add to it. It is by run.
#[derive(Default)]
pub struct Sightings(Mutex<BTreeMap<u64, OfRun>>);

/// By start and row.
type OfRun = BTreeMap<(u64, u16), Sighting>;

#[derive(Clone, Copy)]
pub(super) struct Sighting {
    pub id: u64,
    pub start_ns: u64,
    pub duration_ns: u64,
}

/// The sightings of one name in one run.
pub(super) struct Track {
    pub run: u64,
    pub domain: Name,
    pub name: Name,
    /// By rising id, each id once.
    pub seen: Vec<Sighting>,
}

impl Sightings {
    pub fn add(&self, frame: &Frame<'_>) {
        if frame.header.window >= WINDOWS || self.0.lock().len() > MOST_RUNS {
            return;
        }
        let found = Vec::from_iter(frame.records().filter_map(|record| match record {
            Ok(Record::Worst(row, it)) => {
                Some(((it.start_ns, row), Sighting::new(&it, it.detail.id)?))
            }
            _ => None,
        }));
        let all = &mut *self.0.lock();
        let run = all.entry(frame.header.run).or_default();
        run.extend(found);
        while run.len() > MOST_IN_A_RUN {
            run.pop_last();
        }
    }

    /// Those of each boot, which share a clock.
    pub(super) fn tracks(self, log: &Log) -> Vec<Vec<Track>> {
        let (mut all, mut boots) = (self.0.into_inner(), IndexMap::<_, Vec<_>>::new());
        if all.len().max(log.runs.len()) > MOST_RUNS || !log.chains.is_empty() {
            return Vec::new();
        }
        for run in log.runs.values() {
            let tracks = tracks(run, all.remove(&run.id).unwrap_or_default());
            boots.entry(run.boot().ok_or(run.id)).or_default().extend(tracks);
        }
        for tracks in boots.values_mut() {
            tracks.sort_by_key(|track| Reverse(track.seen.len()));
            tracks.truncate(MOST_TRACKS);
        }
        boots.into_values().collect()
    }
}

fn tracks(run: &Run, mut sightings: OfRun) -> Vec<Track> {
    for (row, state) in run.rows.iter() {
        if let Some((worst, fold)) = state.worst.zip(run.folds().get(row)) {
            let named = Sighting::new(&worst.instance, Id::new(&fold.id));
            sightings.extend(named.map(|it| ((it.start_ns, row), it)));
        }
    }
    let mut names = BTreeMap::<_, Vec<_>>::new();
    for ((_, row), sighting) in sightings {
        let id = Identity::of_any(run, row);
        if id.is_whole() && !id.kind.is_gpu_work() {
            names.entry((id.domain, id.name)).or_default().push(sighting);
        }
    }
    let tracks = names.into_iter().filter_map(|((domain, name), mut seen)| {
        let count = seen.len();
        seen.sort_by_key(|it| it.id);
        seen.dedup_by_key(|it| it.id);
        // What keeps coming back is a size or a mode.
        (seen.len() >= count - count / 10).then_some(Track { run: run.id, domain, name, seen })
    });
    tracks.collect()
}

impl Sighting {
    /// As a chain would join it: by the id in its name, or else by an integer payload.
    fn new(instance: &Instance, id: Id) -> Option<Self> {
        let hash = || BuildHasherDefault::<DefaultHasher>::default().hash_one(id.0);
        let id = match instance.payload {
            _ if !id.is_none() => id.to_number().map_or_else(hash, |(number, _)| number),
            Value::Unsigned(payload) => payload,
            Value::Signed(payload) => payload.cast_unsigned(),
            Value::Float(_) | Value::None => return None,
        };
        Some(Self { id, start_ns: instance.start_ns, duration_ns: instance.duration_ns })
    }
}
