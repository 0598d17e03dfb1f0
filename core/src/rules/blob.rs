//! The compiled configuration: magic, version, a [`Head`], its entries, and a CRC-32 of all that.
//! In version 2, the head and each entry have a tail.

use super::chains::{self, LONGEST_NUMBER};
use crate::bound::{at_most, within};
use crate::limits::NAME_BYTES;
use crate::model::fields;
use crate::model::{Budget, BudgetTail, Settings, checksum, is_same_name, scope, stamp_clock};
use serde::{Deserialize, Serialize};

pub const MAGIC: [u8; 4] = [0x89, b'R', b'K', b'C'];
pub const VERSION: u16 = 2;
/// No configuration within the limits is longer.
pub const LONGEST: usize = 160 * 1024;
/// Each has eleven bytes at least.
const MOST_ENTRIES: usize = LONGEST / 11;

/// A row remembers its last instances in one word.
pub const LONGEST_HISTORY: u8 = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Head<'a> {
    pub settings: Settings,
    /// Patterns with commas between, or nothing for all kernels.
    pub kernels: &'a [u8],
    pub entries: u16,
    /// As [`chains`] reads them.
    #[serde(skip)]
    pub chains: &'a [u8],
}

/// A rule, with its texts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry<'a> {
    /// One of [`scope`].
    pub scope: u8,
    /// For [`scope::DOMAIN`]. The default domain's is empty.
    pub domain: &'a [u8],
    pub name: &'a [u8],
    pub is_pattern: bool,
    pub budget: Budget,
    /// The one process that it is for, or nothing.
    #[serde(skip)]
    pub process: &'a [u8],
}

type EntryTail<'a> = (BudgetTail, &'a [u8]);

/// Why a configuration or a budget was not taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// It does not begin as a compiled configuration does.
    Foreign,
    Damaged,
    /// It is of a later version.
    Newer,
    /// Its limits contradict each other, or it has none and no id.
    Senseless,
    /// Rules, patterns, domains or strings would pass their limit.
    Full,
    /// There is a configuration already, or a rule for this name.
    Repeated,
    /// Another thread is adding rules.
    Busy,
}

impl<'a> Entry<'a> {
    pub fn is_for(&self, process: &[u8]) -> bool {
        self.process.is_empty() || is_same_name(self.process, process)
    }

    fn tail(&self) -> EntryTail<'a> {
        (self.budget.tail(), self.process)
    }

    /// @relation(DET-12, scope=function)
    pub fn makes_sense(&self) -> bool {
        let budget = &self.budget;
        let Budget {
            max_ns, min_ns, period_ns, tolerance_ns, tolerated, of_last, is_ignored, ..
        } = *budget;
        let has_misses = budget.limits_durations() || budget.limits_values();
        let (least, greatest) =
            (budget.min_value.unwrap_or(f64::MIN), budget.max_value.unwrap_or(f64::MAX));
        let is_for_gpu = self.scope == scope::GPU;
        (scope::ANY_DOMAIN..=scope::GPU).contains(&self.scope)
            && (1..=NAME_BYTES).contains(&self.name.len())
            && self.domain.len() <= NAME_BYTES
            && !(is_ignored && budget.has_limits())
            && (is_ignored || budget.has_limits() || fields::has_id(self.name))
            && (max_ns == 0 || min_ns <= max_ns)
            && (period_ns != 0 || tolerance_ns == 0)
            && (period_ns == 0 || budget.min_period_ns <= period_ns)
            && (!budget.limits_age()
                || (!is_for_gpu
                    && budget.age.unit_ns != 0
                    && (stamp_clock::MONOTONIC..=stamp_clock::TIME_BASE).contains(&budget.age.clock)))
            && f64::MIN <= least && least <= greatest && greatest <= f64::MAX
            && !(budget.limits_values() && budget.limits_times_of(false))
            && (tolerated == 0 || (has_misses && tolerated < of_last && of_last <= LONGEST_HISTORY))
            // GPU times arrive late, so nothing can be said of when the work did not start.
            && !(is_for_gpu && (is_ignored || budget.limits_starts() || budget.limits_values()))
    }
}

/// A configuration whose every entry has been read once, and makes sense.
#[derive(Clone, Copy)]
pub struct Blob<'a> {
    pub checksum: u32,
    pub head: Head<'a>,
    entries: &'a [u8],
    has_tails: bool,
}

impl<'a> Blob<'a> {
    /// @relation(DET-12, scope=function)
    pub fn open(bytes: &'a [u8]) -> Result<Self, Refusal> {
        let body = bytes.strip_prefix(&MAGIC).ok_or(Refusal::Foreign)?;
        let (covered, stated) =
            bytes.split_last_chunk().filter(|_| bytes.len() <= LONGEST).ok_or(Refusal::Damaged)?;
        let stated = Some(u32::from_le_bytes(*stated))
            .filter(|stated| *stated == within!(LONGEST, checksum(covered)));
        let (version, body) = body
            .split_last_chunk::<4>()
            .and_then(|(body, _)| body.split_first_chunk())
            .ok_or(Refusal::Damaged)?;
        let checksum = stated.ok_or(Refusal::Damaged)?;
        let has_tails = match u16::from_le_bytes(*version) {
            1 => false,
            VERSION => true,
            _ => return Err(Refusal::Newer),
        };
        let (mut head, tail, entries): (Head<'_>, _, _) =
            take(body, has_tails).ok_or(Refusal::Damaged)?;
        (head.settings.hold_ns, head.chains) = tail;
        let blob = Self { checksum, head, entries, has_tails };
        if blob.entries().count() != usize::from(head.entries) {
            return Err(Refusal::Damaged);
        }
        let makes_sense = head.kernels.len() <= NAME_BYTES
            && chains::are_whole(head.chains)
            && blob.entries().all(|entry| entry.makes_sense());
        makes_sense.then_some(blob).ok_or(Refusal::Senseless)
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry<'a>> + use<'a> {
        let Self { entries: mut rest, has_tails, .. } = *self;
        at_most!(MOST_ENTRIES, core::iter::from_fn(move || next_entry(&mut rest, has_tails)))
    }
}

#[inline(never)]
fn next_entry<'a>(rest: &mut &'a [u8], has_tails: bool) -> Option<Entry<'a>> {
    let (entry, (tail, process), after): (Entry<'a>, EntryTail<'a>, _) = take(rest, has_tails)?;
    *rest = after;
    Some(Entry { budget: entry.budget.with_tail(tail), process, ..entry })
}

/// A part, its tail, and the bytes after them.
fn take<'a, T: Deserialize<'a>, Tail: Deserialize<'a> + Default>(
    bytes: &'a [u8],
    has_tail: bool,
) -> Option<(T, Tail, &'a [u8])> {
    let (part, rest) = within!(LONGEST_NUMBER, postcard::take_from_bytes(bytes)).ok()?;
    let (tail, rest) = if has_tail {
        within!(LONGEST_NUMBER, postcard::take_from_bytes(rest)).ok()?
    } else {
        (Tail::default(), rest)
    };
    Some((part, tail, rest))
}

/// Writes a configuration into `space`, and returns that part of it. `head.entries` is filled in.
/// It is of version 1 if that can say it, so that earlier targets take it too.
pub fn write<'a>(head: Head<'_>, entries: &[Entry<'_>], space: &'a mut [u8]) -> Option<&'a [u8]> {
    let head = Head { entries: entries.len().try_into().ok()?, ..head };
    let tail = (head.settings.hold_ns, head.chains);
    let has_tails =
        tail != Default::default() || entries.iter().any(|it| it.tail() != EntryTail::default());
    let version = if has_tails { VERSION } else { 1 };
    let mut used = postcard::to_slice(&(MAGIC, version.to_le_bytes(), head), space).ok()?.len();
    if has_tails {
        used = append(&tail, space, used)?;
    }
    for entry in entries {
        used = append(entry, space, used)?;
        if has_tails {
            used = append(&entry.tail(), space, used)?;
        }
    }
    let (covered, rest) = space.split_at_mut_checked(used)?;
    *rest.first_chunk_mut()? = checksum(covered).to_le_bytes();
    space.get(..used.checked_add(4)?)
}

/// Returns how many bytes are used then.
fn append(part: &impl Serialize, space: &mut [u8], used: usize) -> Option<usize> {
    used.checked_add(postcard::to_slice(part, space.get_mut(used..)?).ok()?.len())
}
