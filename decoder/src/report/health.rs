//! The health counters of the target and of the decoder, as one set.

use super::advice::Decoding::*;
use super::advice::{self, Advice, Decoding, Effect};
use super::merge::UnclearRows;
use crate::decode;
use crate::input::Damage;
use rangekeeper_core::model;
use serde::{Serialize, Serializer};
use std::borrow::Cow;
use std::collections::BTreeMap;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Counter {
    /// By its number in the log.
    Target(u16),
    Decoder(Decoding),
}

/// Holds every known counter, also at zero.
#[derive(Clone)]
pub struct Health(BTreeMap<Counter, u64>);

/// A counter that is not zero.
pub struct Finding {
    pub name: Cow<'static, str>,
    pub value: u64,
    /// What it means, and what to do about it.
    pub advice: &'static str,
    /// Whether instances may be missing from the figures, or be wrong in them.
    pub is_loss: bool,
}

impl Health {
    pub(super) fn of_input(damage: Damage) -> Self {
        Self::with([
            (DamagedFrames, damage.frames),
            (SkippedBytes, damage.bytes),
            (DamagedContainers, damage.containers),
        ])
    }

    pub(super) fn of_run(run: &decode::Run, unclear: UnclearRows) -> Self {
        let mut health = Self::with([
            (LostFrames, run.sequence.lost()),
            (IncompleteHistograms, run.incomplete.count() as u64),
            (UnnamedRows, unclear.unnamed_rows),
            (NewerFrames, run.newer_frames),
            (UnknownRecords, run.unknown_records),
            (UnknownRows, unclear.unknown_rows),
            (MalformedRecords, run.malformed_records),
            (UnplacedFrames, run.unplaced_frames),
            (ConflictingFrames, run.sequence.conflicts),
        ]);
        health.0.extend(run.health().map(|(id, value)| (Counter::Target(id), value)));
        health
    }

    fn with(values: impl IntoIterator<Item = (Decoding, u64)>) -> Self {
        let mut all: BTreeMap<_, _> = advice::ALL.iter().map(|known| (known.counter, 0)).collect();
        all.extend(values.into_iter().map(|(counter, value)| (Counter::Decoder(counter), value)));
        Self(all)
    }

    pub fn merge(&mut self, other: &Self) {
        for (&counter, &value) in &other.0 {
            let sum = self.0.entry(counter).or_default();
            *sum = sum.saturating_add(value);
        }
    }

    /// Alarms and triggers without an incident.
    pub fn not_kept(&self) -> u64 {
        self.0[&Counter::Target(model::Health::IncidentsNotKept as u16)]
    }

    /// Whether a range may have run that has no row under its name.
    pub(super) fn may_hide_rows(&self) -> bool {
        let switched_off = Counter::Target(model::Health::SwitchedOff as u16);
        self.0[&switched_off] > 0 || self.0[&Counter::Decoder(UnnamedRows)] > 0
    }

    pub fn skipped_bytes(&self) -> u64 {
        self.0[&Counter::Decoder(SkippedBytes)]
    }

    pub fn has_lost_frames(&self) -> bool {
        let counters =
            [DamagedFrames, LostFrames, DamagedContainers, UnplacedFrames, ConflictingFrames];
        counters.into_iter().any(|counter| self.0[&Counter::Decoder(counter)] > 0)
    }

    /// Of every counter, also at zero.
    pub fn values(&self) -> impl Iterator<Item = (Cow<'static, str>, u64)> {
        self.0.iter().map(|(counter, value)| (counter.name(), *value))
    }

    pub fn findings(&self) -> impl Iterator<Item = Finding> {
        self.0.iter().filter(|(_, value)| **value > 0).map(|(&counter, &value)| Finding {
            name: counter.name(),
            value,
            advice: counter.advice().map_or(advice::UNKNOWN, |advice| advice.text),
            is_loss: counter.advice().is_none_or(|advice| advice.effect == Effect::Loss),
        })
    }
}

impl Default for Health {
    fn default() -> Self {
        Self::with([])
    }
}

impl Serialize for Health {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.values())
    }
}

impl Counter {
    fn advice(self) -> Option<&'static Advice> {
        advice::ALL.iter().find(|advice| advice.counter == self)
    }

    fn name(self) -> Cow<'static, str> {
        match (self.advice(), self) {
            (None, Self::Target(number)) => format!("counter_{number}").into(),
            (advice, _) => advice.map_or("", |advice| advice.name).into(),
        }
    }
}
