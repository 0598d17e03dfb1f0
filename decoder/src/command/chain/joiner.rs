//! Follows each input of one chain through its stages.
//!
//! Instances are taken in the order of their starts. Each becomes a *carrier* of the input that it has taken from the
//! stage before, and waits for the next stage. An input counts once, when it first reaches the end.
//!
//! **Invariant.** No journey rests on a guess. Where a lost instance could have changed what another took, the input
//! is lost. So each input is counted, dropped or lost.

use super::TakeJourney;
use crate::decode::chain::{Basis, Joined, Journey, Leg};
use anyhow::Result;
use std::cell::Cell;
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::rc::Rc;

/// An input is given up after ten minutes, or after so many later ones.
const PATIENCE_NS: i64 = 600_000_000_000;
const MOST_WAITING: usize = 32_768;
/// Instances that wait to be put in order.
const MOST_UNORDERED: usize = 262_144;
/// More gaps than this in one stage are merged.
const MOST_GAPS: usize = 1024;
/// Each poll places its instances in time anew, so one that began just after another's end may seem to overlap it.
const JITTER_NS: i64 = 2_000;
/// The clocks of two machines may show a stage as beginning this much before the one that feeds it.
const SKEW_NS: i64 = 50_000_000;

pub struct Instance {
    pub stage: usize,
    /// On the set's time line.
    pub start_ns: i64,
    pub id: Option<u64>,
    pub leg: Leg,
}

/// Instances of a stage that ended in this time are not in the log.
#[derive(Clone, Copy)]
pub struct Gap {
    pub from_ns: i64,
    pub to_ns: i64,
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    UnderWay,
    /// It is on its way, but its latency cannot be known, or a lost instance may have taken it.
    InDoubt,
    Settled,
}

struct Input {
    start_ns: i64,
    run: u64,
    fate: Cell<Fate>,
    /// The furthest stage that it has been in, with that instance's start and end.
    reached: Cell<(usize, i64, i64)>,
}

struct Carrier {
    /// `None` for an instance that has found nothing to take.
    input: Option<Rc<Input>>,
    id: Option<u64>,
    legs: Vec<Leg>,
}

/// An instance's end, and its number among all.
type Key = (i64, u64);

#[derive(Default)]
struct Stage {
    carriers: BTreeMap<Key, Carrier>,
    by_id: HashMap<u64, Key>,
    /// Its last carrier had an id.
    has_ids: bool,
    gaps: VecDeque<Gap>,
}

pub struct Joiner {
    joined: Joined,
    unordered: BTreeMap<(i64, usize, u64), Instance>,
    count: u64,
    stages: Vec<Stage>,
    inputs: VecDeque<Rc<Input>>,
    /// The start of the latest input that has reached the end.
    newest_ns: i64,
    /// An input has had the id of an earlier one.
    ids_recur: bool,
}

impl Joiner {
    pub fn new(joined: Joined) -> Self {
        let stages = joined.stages.iter().map(|_| Stage::default()).collect();
        let (unordered, count, inputs, ids_recur) = Default::default();
        Self { joined, unordered, count, stages, inputs, newest_ns: i64::MIN, ids_recur }
    }

    /// A stage's instance that had not ended with its log.
    pub fn add_open(&mut self, age_ns: u64) {
        self.joined.stalled += u64::from(self.joined.chain.max_ns.is_some_and(|it| age_ns > it));
    }

    pub fn add(&mut self, instance: Instance) {
        let skew_ns = if self.joined.basis == Basis::Monotonic { JITTER_NS } else { SKEW_NS };
        let order_ns = instance.start_ns.saturating_add(skew_ns * instance.stage as i64);
        self.joined.stages[instance.stage].instances += 1;
        self.count += 1;
        self.unordered.insert((order_ns, instance.stage, self.count), instance);
    }

    /// `lacking` is how many instances are known to be in it, or anywhere before.
    pub fn add_gap(&mut self, stage: usize, gap: Gap, lacking: u64) {
        let figures = &mut self.joined.stages[stage];
        figures.lacking = figures.lacking.saturating_add(lacking);
        self.joined.lost = self.joined.lost.saturating_add(if stage == 0 { lacking } else { 0 });
        let gaps = &mut self.stages[stage].gaps;
        gaps.extend((gap.from_ns < gap.to_ns).then_some(gap));
        if gaps.len() > MOST_GAPS
            && let Some((oldest, next)) = gaps.pop_front().zip(gaps.front_mut())
        {
            *next = Gap {
                from_ns: oldest.from_ns.min(next.from_ns),
                to_ns: oldest.to_ns.max(next.to_ns),
            };
        }
    }

    /// Takes the instances that began before `until_ns`, of which no more are expected.
    pub fn advance(&mut self, until_ns: i64, take: TakeJourney<'_>) -> Result<()> {
        loop {
            let is_full = self.unordered.len() > MOST_UNORDERED;
            let first = self.unordered.first_entry().filter(|it| is_full || it.key().0 <= until_ns);
            let Some(((_, _, number), instance)) = first.map(|it| it.remove_entry()) else {
                return Ok(());
            };
            self.forget_before(instance.start_ns.saturating_sub(PATIENCE_NS));
            if let Some(journey) = self.take(&instance, number) {
                self.joined.add(&journey);
                take(&self.joined.chain, &journey)?;
            }
        }
    }

    /// Without the inputs that are still under way.
    pub fn so_far(&self) -> &Joined {
        &self.joined
    }

    pub fn finish(mut self, take: TakeJourney<'_>) -> Result<Joined> {
        self.advance(i64::MAX, take)?;
        std::mem::take(&mut self.inputs).iter().for_each(|input| self.give_up(input));
        Ok(self.joined)
    }

    fn take(&mut self, instance: &Instance, number: u64) -> Option<Journey> {
        let Instance { stage, start_ns, id, leg } = *instance;
        let end_ns = start_ns + leg.duration_ns.cast_signed();
        let mut carrier = if stage == 0 { self.begin(instance) } else { self.take_over(instance) };
        carrier.id = id.or(carrier.id);
        let input = carrier.input.as_ref().filter(|it| it.fate.get() != Fate::Settled);
        if let Some(input) = input.filter(|it| stage == 0 || it.reached.get().0 < stage) {
            input.reached.set((stage, start_ns, end_ns));
        }
        if stage + 1 < self.stages.len() {
            let own = &mut self.stages[stage];
            // Of several instances with one id and one input, the first hands it on.
            let known =
                carrier.id.and_then(|id| own.carriers.get(own.by_id.get(&id)?)?.input.as_ref());
            let is_repeat =
                known.zip(carrier.input.as_ref()).is_some_and(|(a, b)| Rc::ptr_eq(a, b));
            own.by_id.extend(carrier.id.filter(|_| !is_repeat).map(|id| (id, (end_ns, number))));
            own.has_ids = carrier.id.is_some() || (own.has_ids && carrier.input.is_none());
            own.carriers.insert((end_ns, number), carrier);
            return None;
        }
        let input = input?;
        if input.fate.replace(Fate::Settled) == Fate::InDoubt {
            self.joined.lost = self.joined.lost.saturating_add(1);
            return None;
        }
        self.newest_ns = self.newest_ns.max(input.start_ns);
        let latency_ns = end_ns.saturating_sub(input.start_ns).max(0).cast_unsigned();
        Some(Journey { id: carrier.id, latency_ns, legs: carrier.legs })
    }

    /// An earlier input with the same id can no longer be told from this one.
    fn begin(&mut self, &Instance { start_ns, id, leg, .. }: &Instance) -> Carrier {
        let first = &self.stages[0];
        let earlier = id.and_then(|id| first.carriers.get(first.by_id.get(&id)?)?.input.clone());
        let mut fate = Fate::UnderWay;
        if let Some(earlier) = earlier {
            self.ids_recur = true;
            // Two processes that count the same ids at the same time.
            let longest_ns = self.joined.latency.max_ns().unwrap_or(1_000_000_000);
            if earlier.run != leg.run
                && earlier.fate.get() != Fate::Settled
                && start_ns.abs_diff(earlier.start_ns) < longest_ns
            {
                fate = Fate::InDoubt;
                earlier.fate.set(fate);
            }
            self.give_up(&earlier);
        }
        let (fate, reached) = (Cell::new(fate), Cell::default());
        let input = Rc::new(Input { start_ns, run: leg.run, fate, reached });
        self.inputs.push_back(Rc::clone(&input));
        Carrier { input: Some(input), id, legs: vec![leg] }
    }

    fn take_over(&self, &Instance { stage, start_ns, id, leg }: &Instance) -> Carrier {
        let before = &self.stages[stage - 1];
        let id = id.filter(|_| before.has_ids);
        let found = match id {
            Some(id) => before.by_id.get(&id).and_then(|key| before.carriers.get_key_value(key)),
            None => {
                before.carriers.range(..=(start_ns.saturating_add(JITTER_NS), u64::MAX)).next_back()
            }
        };
        let Some((&(ended_ns, _), given)) = found else {
            return Carrier { input: None, id: None, legs: Vec::new() };
        };
        // A lost instance of the stage before may have been the one to take, and one of this stage the first taker.
        let has_gap = |stage: usize| self.stages[stage].has_gap(ended_ns, start_ns);
        let is_unsure = (id.is_none() || self.ids_recur) && has_gap(stage - 1);
        if let Some(input) = given
            .input
            .as_ref()
            .filter(|it| it.fate.get() == Fate::UnderWay && it.reached.get().0 < stage)
            && (is_unsure || (id.is_none() && has_gap(stage)))
        {
            input.fate.set(Fate::InDoubt);
        }
        let wait_ns = start_ns.saturating_sub(ended_ns).max(0).cast_unsigned();
        let legs = given.legs.iter().copied().chain([Leg { wait_ns, ..leg }]).collect();
        Carrier {
            input: given.input.clone().filter(|_| !is_unsure),
            id: given.id.filter(|_| !is_unsure),
            legs,
        }
    }

    fn forget_before(&mut self, time_ns: i64) {
        while let Some(input) = self
            .inputs
            .front()
            .filter(|it| it.start_ns < time_ns || self.inputs.len() > MOST_WAITING)
        {
            // One that only lacks space, and has not been overtaken, may yet arrive.
            if input.start_ns >= time_ns
                && input.start_ns > self.newest_ns
                && input.fate.get() == Fate::UnderWay
            {
                input.fate.set(Fate::InDoubt);
            }
            self.inputs.pop_front().inspect(|input| self.give_up(input));
        }
        self.stages.iter_mut().for_each(|stage| stage.forget_before(time_ns));
    }

    /// It has been dropped, unless the instance that took it next may be one of those that the log lacks.
    fn give_up(&mut self, input: &Input) {
        let fate = input.fate.replace(Fate::Settled);
        if fate == Fate::Settled {
            return;
        }
        let (stage, start_ns, end_ns) = input.reached.get();
        let longest_ns =
            self.joined.latency.max_ns().map_or(PATIENCE_NS, |it| it.min(1 << 61).cast_signed());
        let may_be_lost =
            || self.stages[stage + 1].has_gap(start_ns, end_ns.saturating_add(longest_ns));
        let count = if fate == Fate::InDoubt || may_be_lost() {
            &mut self.joined.lost
        } else {
            &mut self.joined.dropped
        };
        *count = count.saturating_add(1);
    }
}

impl Stage {
    fn has_gap(&self, from_ns: i64, to_ns: i64) -> bool {
        self.gaps.iter().any(|gap| gap.from_ns < to_ns && gap.to_ns > from_ns)
    }

    fn forget_before(&mut self, time_ns: i64) {
        while self.carriers.len() > MOST_WAITING
            || self.carriers.keys().next().is_some_and(|it| it.0 < time_ns)
        {
            if let Some((key, Carrier { id: Some(id), .. })) = self.carriers.pop_first()
                && self.by_id.get(&id) == Some(&key)
            {
                self.by_id.remove(&id);
            }
        }
        self.gaps.pop_front_if(|gap| gap.to_ns < time_ns.saturating_sub(PATIENCE_NS));
    }
}
