//! What docs/nvtx.md says that a log should hold after these calls.

use crate::runtime::{self, Log};
use rangekeeper_core::limits::DOMAINS;
use rangekeeper_core::model::row_kind::{MARK, OVERFLOW, PUSH_POP, START_END};
use rangekeeper_core::model::{Health, Name, Timing};
use std::collections::BTreeMap;

/// Kind, domain and name. Categories are merged.
type Key = (u8, Vec<u8>, Vec<u8>);

/// A range that has begun. It has no key if it began while recording was off.
pub struct Open(Option<Key>, u64);

/// A domain's place in the order of creation, from 1.
pub type Domain = usize;
pub const DEFAULT: Domain = 0;
pub const OTHER: Domain = DOMAINS + 1;

#[derive(Default)]
pub struct Model {
    /// The calling thread's.
    pub stacks: BTreeMap<Domain, Vec<Open>>,
    pub is_off: bool,
    /// Whether some event took its name from a payload, which is not modelled.
    pub has_unknown_names: bool,
    domains: Vec<Name>,
    starts: BTreeMap<u64, Open>,
    rows: BTreeMap<Key, Timing>,
    begun: u64,
    begun_while_off: u64,
    unmatched_pops: u64,
}

impl Model {
    pub fn create_domain(&mut self, name: Name) -> Domain {
        if !self.domains.contains(&name) && self.domains.len() < DOMAINS {
            self.domains.push(name);
        }
        self.domains.iter().position(|known| *known == name).map_or(OTHER, |index| index + 1)
    }

    fn key(&self, kind: u8, domain: Domain, name: &Name) -> Option<Key> {
        let domain: &[u8] = match domain {
            DEFAULT => b"",
            OTHER => b"(other)",
            _ => self.domains[domain - 1].bytes(),
        };
        (!self.is_off).then(|| (kind, domain.to_vec(), name.bytes().to_vec()))
    }

    fn begin(&mut self, kind: u8, domain: Domain, name: &Name) -> Open {
        *if self.is_off { &mut self.begun_while_off } else { &mut self.begun } += 1;
        Open(self.key(kind, domain, name), runtime::time())
    }

    fn close(&mut self, Open(key, start): Open) {
        if let Some(key) = key {
            // A clock may wrap, so more than half its span ahead is behind.
            let elapsed = runtime::time().wrapping_sub(start).cast_signed();
            let sample = Timing::of(elapsed.max(0).cast_unsigned());
            self.rows.entry(key).or_default().merge(&sample);
        }
    }

    /// Returns the level.
    pub fn push(&mut self, domain: Domain, name: &Name) -> i32 {
        let range = self.begin(PUSH_POP, domain, name);
        let stack = self.stacks.entry(domain).or_default();
        stack.push(range);
        stack.len() as i32 - 1
    }

    /// Returns the level.
    pub fn pop(&mut self, domain: Domain) -> i32 {
        let stack = self.stacks.entry(domain).or_default();
        let level = stack.len() as i32 - 1;
        match stack.pop() {
            Some(range) => self.close(range),
            None => self.unmatched_pops += 1,
        }
        level
    }

    pub fn start(&mut self, domain: Domain, name: &Name, id: u64) {
        assert_ne!(id, 0, "callers take this id for a failure");
        let range = self.begin(START_END, domain, name);
        let Some(Open(earlier, _)) = self.starts.insert(id, range) else { return };
        assert_eq!(earlier, None, "two open ranges have one id");
    }

    pub fn end(&mut self, id: u64) {
        if let Some(range) = self.starts.remove(&id) {
            self.close(range);
        }
    }

    pub fn mark(&mut self, domain: Domain, name: &Name) {
        self.close(Open(self.key(MARK, domain, name), runtime::time()));
    }

    /// Exact, or counted: the less the health counters admit, the more must agree.
    pub fn check(&self, log: &Log, has_exact_times: bool) {
        use Health::*;
        let sum = |counters: &[Health]| counters.iter().map(|it| log.counter(*it)).sum::<u64>();
        let mut logged = BTreeMap::<Key, Timing>::new();
        for (kind, domain, name, totals) in log.totals() {
            if [PUSH_POP, START_END, OVERFLOW, MARK].contains(&kind) && totals.count > 0 {
                logged.entry((kind, domain.to_vec(), name.to_vec())).or_default().merge(&totals);
            }
        }
        assert_eq!(log.counter(UnmatchedPops), self.unmatched_pops);

        let (ranges, marks) = split(&logged);
        let accounted =
            ranges.count + sum(&[PushesEvicted, StartsEvicted, RangesAbandoned, OpenAtEnd]);
        let possible = self.begun..=self.begun + self.begun_while_off;
        assert!(possible.contains(&accounted), "{accounted} ranges accounted for, of {possible:?}");
        if sum(&[PushesEvicted, StartsEvicted]) > 0 {
            return;
        }

        let figures = |it: &Timing| {
            (it.count, has_exact_times.then_some((it.total_ns, it.min_ns, it.max_ns)))
        };
        let (expected_ranges, expected_marks) = split(&self.rows);
        assert_eq!(figures(&ranges), figures(&expected_ranges), "all ranges together");
        if sum(&[RangeTableFull, StringTableFull]) > 0 {
            return;
        }
        assert_eq!(marks.count, expected_marks.count, "all marks together");
        let has_folded =
            logged.keys().any(|key| key.2.contains(&b'#') && !self.rows.contains_key(key));
        if !has_folded && !self.has_unknown_names {
            let list = |rows: &BTreeMap<Key, Timing>| -> Vec<_> {
                rows.iter().map(|(key, totals)| (key.clone(), figures(totals))).collect()
            };
            assert_eq!(list(&logged), list(&self.rows));
        }
    }
}

/// The totals of all ranges, and of all marks.
fn split(rows: &BTreeMap<Key, Timing>) -> (Timing, Timing) {
    let (mut ranges, mut marks) = (Timing::EMPTY, Timing::EMPTY);
    for ((kind, ..), totals) in rows {
        if *kind == MARK { &mut marks } else { &mut ranges }.merge(totals);
    }
    (ranges, marks)
}
