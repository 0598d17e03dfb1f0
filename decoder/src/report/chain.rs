//! A chain's figures, over the sets of runs that have worked on it.

use super::figures::{Range, Sums};
use super::{Budget, Identity, Kind, Name, Part, RunId};
use crate::decode::chain::{self, Basis, Joined, Journey, Obstacle, StageFigures};
use crate::decode::{Distribution, Log, Run, When};
use indexmap::IndexMap;
use rangekeeper_core::model;
use serde::Serialize;
use std::collections::BTreeSet;

#[derive(Serialize)]
pub struct Chain {
    #[serde(flatten)]
    pub id: Identity,
    /// The inputs that have reached the end, those that never did, and those of which the log cannot tell.
    pub count: u64,
    pub dropped: u64,
    pub lost: u64,
    pub p50_ns: Option<u64>,
    pub p90_ns: Option<u64>,
    pub p99_ns: Option<u64>,
    pub max_ns: Option<u64>,
    pub limit_ns: Option<u64>,
    pub misses: Option<u64>,
    pub stalled: u64,
    /// The least exact that any of its sets was joined on.
    pub clock: Basis,
    pub obstacles: BTreeSet<Obstacle>,
    pub worst: Option<WorstJourney>,
    pub stages: Vec<Stage>,
    #[serde(skip)]
    pub latency: Distribution,
    #[serde(skip)]
    pub definition: chain::Chain,
    #[serde(skip)]
    pub runs: Vec<u64>,
    /// Those of the sets in which it missed its limit.
    #[serde(skip)]
    pub missed_runs: Vec<u64>,
    /// Those that its stages are known to be in.
    #[serde(skip)]
    pub domains: Vec<Name>,
}

#[derive(Serialize)]
pub struct Stage {
    pub name: Name,
    /// As the configuration has them: `None` is any.
    pub domain: Option<Name>,
    pub process: Option<Name>,
    pub instances: u64,
    pub lacking: u64,
    pub wait_p50_ns: Option<u64>,
    pub wait_p99_ns: Option<u64>,
    pub wait_max_ns: Option<u64>,
    pub run_p50_ns: Option<u64>,
    pub run_p99_ns: Option<u64>,
    pub run_max_ns: Option<u64>,
    /// In some set of runs it never ran; or it ran, and the log has none of its instances.
    #[serde(skip)]
    pub is_absent: bool,
    #[serde(skip)]
    pub is_unlogged: bool,
}

#[derive(Serialize)]
pub struct WorstJourney {
    pub latency_ns: u64,
    pub id: Option<u64>,
    /// These are of its first stage.
    pub run: RunId,
    pub monotonic_ns: u64,
    #[serde(flatten)]
    pub when: When,
    pub stages: Vec<WorstLeg>,
}

#[derive(Serialize)]
pub struct WorstLeg {
    pub run: RunId,
    pub wait_ns: u64,
    pub run_ns: u64,
}

impl Chain {
    /// A set is in the part of its first run. One without any is in that of a run that has the chain.
    pub fn all(log: &Log, part_of: impl Fn(&Run) -> Part) -> Vec<Self> {
        let mut merged = IndexMap::<_, Vec<_>>::new();
        for set in &log.chains {
            let configured =
                || log.runs.values().find(|run| chain::Chain::of_run(run).contains(&set.chain));
            let first = set.runs.first().map(|id| &log.runs[id]).or_else(configured);
            let part = first.map(&part_of).unwrap_or_default();
            merged.entry((part, &set.chain)).or_default().push(set);
        }
        merged.into_iter().map(|((part, chain), sets)| Self::new(log, part, chain, &sets)).collect()
    }

    fn new(log: &Log, part: Part, chain: &chain::Chain, sets: &[&Joined]) -> Self {
        let sum =
            |of: fn(&Joined) -> u64| sets.iter().map(|it| of(it)).fold(0, u64::saturating_add);
        let mut latency = Distribution::default();
        sets.iter().for_each(|set| latency.merge(&set.latency));
        let worst = sets.iter().flat_map(|set| &set.worst).max_by_key(|it| it.latency_ns);
        let stages = chain.stages.iter().enumerate().map(|(place, stage)| {
            let joined = sets.iter().filter(|set| set.obstacle.is_none());
            Stage::new(stage, &Vec::from_iter(joined.map(|set| &set.stages[place])))
        });
        let stages = Vec::from_iter(stages);
        let legs = worst.into_iter().flat_map(|it| &it.legs);
        let seen = legs.map(|leg| Identity::of_any(&log.runs[&leg.run], leg.row).domain);
        let (name, kind) = (Name::Known(chain.name.clone()), Kind::Chain);
        Self {
            id: Identity {
                part,
                kind,
                domain: Name::EMPTY,
                category: Name::EMPTY,
                name,
                cut: false,
            },
            count: latency.timing.count,
            dropped: sum(|set| set.dropped),
            lost: sum(|set| set.lost),
            p50_ns: latency.percentile_ns(50),
            p90_ns: latency.percentile_ns(90),
            p99_ns: latency.percentile_ns(99),
            max_ns: latency.max_ns(),
            limit_ns: chain.max_ns,
            misses: chain.max_ns.map(|_| sum(|set| set.misses)),
            stalled: sum(|set| set.stalled),
            clock: sets.iter().map(|set| set.basis).max().unwrap_or_default(),
            obstacles: sets.iter().filter_map(|set| set.obstacle).collect(),
            worst: worst.and_then(|journey| WorstJourney::new(log, journey)),
            domains: seen.chain(stages.iter().filter_map(|it| it.domain.clone())).collect(),
            stages,
            latency,
            definition: chain.clone(),
            runs: sets.iter().flat_map(|set| &set.runs).copied().collect(),
            missed_runs: sets
                .iter()
                .filter(|set| set.misses > 0)
                .flat_map(|set| &set.runs)
                .copied()
                .collect(),
        }
    }

    /// Those that the log knows of.
    pub fn inputs(&self) -> u64 {
        self.count.saturating_add(self.dropped).saturating_add(self.lost)
    }

    /// For what treats its latencies as a range's durations.
    pub fn to_range(&self) -> Range {
        let sums = Sums { times: self.latency.clone(), ..Sums::default() };
        let mut range = Range::new(self.id.clone(), sums);
        let budget = |max_ns| Budget::new(&model::Budget { max_ns, ..model::Budget::default() });
        range.supervision.budget = self.limit_ns.map(budget);
        range.supervision.misses = self.misses;
        range
    }
}

impl Stage {
    fn new(stage: &chain::Stage, sets: &[&StageFigures]) -> Self {
        let mut all = StageFigures::default();
        for set in sets {
            all.instances = all.instances.saturating_add(set.instances);
            all.lacking = all.lacking.saturating_add(set.lacking);
            all.wait.merge(&set.wait);
            all.run.merge(&set.run);
        }
        Self {
            name: Name::Known(stage.name.clone()),
            domain: stage.domain.clone().map(Name::Known),
            process: stage.process.clone().map(Name::Known),
            instances: all.instances,
            lacking: all.lacking,
            wait_p50_ns: all.wait.percentile_ns(50),
            wait_p99_ns: all.wait.percentile_ns(99),
            wait_max_ns: all.wait.max_ns(),
            run_p50_ns: all.run.percentile_ns(50),
            run_p99_ns: all.run.percentile_ns(99),
            run_max_ns: all.run.max_ns(),
            is_absent: sets.iter().any(|set| set.instances == 0 && set.lacking == 0),
            is_unlogged: sets.iter().any(|set| set.instances == 0 && set.lacking > 0),
        }
    }
}

impl WorstJourney {
    fn new(log: &Log, journey: &Journey) -> Option<Self> {
        let first = journey.legs.first()?;
        let legs = journey.legs.iter().map(|leg| WorstLeg {
            run: RunId(leg.run),
            wait_ns: leg.wait_ns,
            run_ns: leg.duration_ns,
        });
        Some(Self {
            latency_ns: journey.latency_ns,
            id: journey.id,
            run: RunId(first.run),
            monotonic_ns: first.monotonic_ns,
            when: log.runs[&first.run].calendar.steady(first.monotonic_ns),
            stages: legs.collect(),
        })
    }
}
