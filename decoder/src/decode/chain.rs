//! Chains: what a configuration says of them, and what their joined instances add up to.

use super::{Distribution, Run};
use rangekeeper_core::frame::records::space;
use rangekeeper_core::rules::chains;
use serde::Serialize;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Chain {
    pub name: Vec<u8>,
    pub stages: Vec<Stage>,
    pub max_ns: Option<u64>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Stage {
    pub name: Vec<u8>,
    /// `None` is any.
    pub domain: Option<Vec<u8>>,
    pub process: Option<Vec<u8>>,
}

/// The time line on which the times of two processes are compared.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    #[default]
    Monotonic,
    TimeBase,
    Wall,
}

/// Why runs that have a chain's stages were not joined.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Obstacle {
    /// They are of several boots, and some have a time base and others none, or no wall clock.
    NoCommonClock,
    /// Several machines had its first stage at one time, and none has all its stages.
    SeveralSources,
}

/// One chain in one set of runs that have worked together.
#[derive(Clone)]
pub struct Joined {
    pub chain: Chain,
    /// Those with its first stage come first. There are none if no run has any of its stages.
    pub runs: Vec<u64>,
    pub basis: Basis,
    pub obstacle: Option<Obstacle>,
    /// Of the inputs that have reached the end. The others are `dropped`, or `lost` if the log cannot tell.
    pub latency: Distribution,
    pub dropped: u64,
    pub lost: u64,
    pub misses: u64,
    /// Instances of its stages that had been open for longer than its limit when their logs ended.
    pub stalled: u64,
    pub worst: Option<Journey>,
    pub stages: Vec<StageFigures>,
}

#[derive(Clone, Default)]
pub struct StageFigures {
    /// Its instances that the log has, and those that it lacks.
    pub instances: u64,
    pub lacking: u64,
    /// Of the inputs that have reached the end: from the end of the stage before, and in this one.
    pub wait: Distribution,
    pub run: Distribution,
}

/// The way of one input through all stages.
#[derive(Clone)]
pub struct Journey {
    /// An id that is no plain number is a hash.
    pub id: Option<u64>,
    pub latency_ns: u64,
    pub legs: Vec<Leg>,
}

#[derive(Clone, Copy)]
pub struct Leg {
    pub run: u64,
    pub row: u16,
    /// Its start, on its own run's monotonic clock.
    pub monotonic_ns: u64,
    pub duration_ns: u64,
    pub wait_ns: u64,
}

impl Chain {
    /// Those in the bytes that a configuration and a log have.
    pub fn all(bytes: &[u8]) -> Vec<Self> {
        let mut all = Vec::<Self>::new();
        for it in chains::stages(bytes) {
            if !it.chain.is_empty() {
                let max_ns = Some(it.max_ns).filter(|it| *it != 0);
                all.push(Self { name: it.chain.into(), stages: Vec::new(), max_ns });
            }
            let (domain, process) = (it.has_domain.then(|| it.domain.into()), Some(it.process));
            let process = process.filter(|it| !it.is_empty()).map(Into::into);
            if let Some(chain) = all.last_mut() {
                chain.stages.push(Stage { name: it.name.into(), domain, process });
            }
        }
        all
    }

    pub fn of_run(run: &Run) -> Vec<Self> {
        run.texts.get(space::CHAINS, 1).map_or_else(Vec::new, |text| Self::all(&text.bytes))
    }

    /// As the target has them.
    pub fn compiled(&self) -> impl Iterator<Item = chains::Stage<'_>> {
        self.stages.iter().enumerate().map(|(place, stage)| chains::Stage {
            chain: if place == 0 { &self.name } else { &[] },
            max_ns: self.max_ns.filter(|_| place == 0).unwrap_or(0),
            name: &stage.name,
            has_domain: stage.domain.is_some(),
            domain: stage.domain.as_deref().unwrap_or_default(),
            process: stage.process.as_deref().unwrap_or_default(),
        })
    }

    /// A bit for each stage that the row is of.
    pub fn stages_of(&self, run: &Run, row: u16) -> u64 {
        let described = run.rows.get(row).and_then(|it| it.description);
        let text = |space, id| run.texts.get(space, id).map(|it| &it.bytes[..]);
        let Some((described, own)) = described.zip(text(space::ROW, row)) else { return 0 };
        let name = run.folds().get(row).map_or(own, |fold| &fold.name);
        let domain = text(space::DOMAIN, described.domain).unwrap_or_default();
        let is_it = |it: &chains::Stage<'_>| {
            (it.is_for(domain, name) || it.is_for(domain, own))
                && it.is_in(run.process().unwrap_or_default())
        };
        self.compiled()
            .zip(0..)
            .filter(|(it, _)| is_it(it))
            .fold(0, |all, (_, place)| all | 1 << place)
    }
}

impl Joined {
    pub fn new(chain: &Chain, runs: Vec<u64>, basis: Basis) -> Self {
        let (latency, dropped, lost, misses, stalled, worst, obstacle) = Default::default();
        let stages = vec![StageFigures::default(); chain.stages.len()];
        Self {
            chain: chain.clone(),
            runs,
            basis,
            obstacle,
            latency,
            dropped,
            lost,
            misses,
            stalled,
            worst,
            stages,
        }
    }

    pub fn add(&mut self, journey: &Journey) {
        self.latency.add(journey.latency_ns);
        self.misses +=
            u64::from(self.chain.max_ns.is_some_and(|max_ns| journey.latency_ns > max_ns));
        for (stage, leg) in self.stages.iter_mut().zip(&journey.legs) {
            stage.wait.add(leg.wait_ns);
            stage.run.add(leg.duration_ns);
        }
        if self.worst.as_ref().is_none_or(|worst| journey.latency_ns > worst.latency_ns) {
            self.worst = Some(journey.clone());
        }
    }
}
