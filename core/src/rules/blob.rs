//! The compiled configuration: magic, version, a [`Head`], its entries, and a CRC-32 of all that.
//!
//! @relation(DET-12, scope=file)

use crate::limits::NAME_BYTES;
use crate::model::fields::ID;
use crate::model::{Budget, Settings, checksum, scope};
use serde::{Deserialize, Serialize};

pub const MAGIC: [u8; 4] = [0x89, b'R', b'K', b'C'];
pub const VERSION: u16 = 1;
/// No configuration within the limits is longer.
pub const LONGEST: usize = 160 * 1024;
/// A row remembers its last instances in one word.
pub const LONGEST_HISTORY: u8 = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Head<'a> {
    pub settings: Settings,
    /// Patterns with commas between, or nothing for all kernels.
    pub kernels: &'a [u8],
    pub entries: u16,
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
}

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

impl Entry<'_> {
    pub fn makes_sense(&self) -> bool {
        let Budget { max_ns, min_ns, period_ns, tolerance_ns, tolerated, of_last, is_ignored } =
            self.budget;
        let limits_duration = max_ns != 0 || min_ns != 0;
        let is_for_gpu = self.scope == scope::GPU;
        (scope::ANY_DOMAIN..=scope::GPU).contains(&self.scope)
            && (1..=NAME_BYTES).contains(&self.name.len())
            && self.domain.len() <= NAME_BYTES
            && !(is_ignored && self.budget.has_limits())
            && (is_ignored || self.budget.has_limits() || self.name.contains(&ID))
            && (max_ns == 0 || min_ns <= max_ns)
            && (period_ns != 0 || tolerance_ns == 0)
            && (tolerated == 0 || (limits_duration && tolerated < of_last && of_last <= LONGEST_HISTORY))
            // GPU times arrive late, so nothing can be said of when the work did not start.
            && !(is_for_gpu && (is_ignored || period_ns != 0))
    }
}

/// A configuration whose every entry has been read once, and makes sense.
#[derive(Clone, Copy)]
pub struct Blob<'a> {
    pub checksum: u32,
    pub head: Head<'a>,
    entries: &'a [u8],
}

impl<'a> Blob<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, Refusal> {
        let body = bytes.strip_prefix(&MAGIC).ok_or(Refusal::Foreign)?;
        let (covered, stated) =
            bytes.split_last_chunk().filter(|_| bytes.len() <= LONGEST).ok_or(Refusal::Damaged)?;
        let stated =
            Some(u32::from_le_bytes(*stated)).filter(|stated| *stated == checksum(covered));
        let (version, body) = body
            .split_last_chunk::<4>()
            .and_then(|(body, _)| body.split_first_chunk())
            .ok_or(Refusal::Damaged)?;
        let checksum = stated.ok_or(Refusal::Damaged)?;
        if u16::from_le_bytes(*version) != VERSION {
            return Err(Refusal::Newer);
        }
        let (head, entries): (Head<'_>, _) =
            postcard::take_from_bytes(body).map_err(|_| Refusal::Damaged)?;
        let blob = Self { checksum, head, entries };
        if blob.entries().count() != usize::from(head.entries) {
            return Err(Refusal::Damaged);
        }
        let makes_sense =
            head.kernels.len() <= NAME_BYTES && blob.entries().all(|entry| entry.makes_sense());
        makes_sense.then_some(blob).ok_or(Refusal::Senseless)
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry<'a>> + Clone + use<'a> {
        let mut rest = self.entries;
        core::iter::from_fn(move || {
            let entry;
            (entry, rest) = postcard::take_from_bytes(rest).ok()?;
            Some(entry)
        })
    }
}

/// Writes a configuration into `space`, and returns that part of it. `head.entries` is filled in.
pub fn write<'a>(head: Head<'_>, entries: &[Entry<'_>], space: &'a mut [u8]) -> Option<&'a [u8]> {
    let head = Head { entries: entries.len().try_into().ok()?, ..head };
    let mut used = postcard::to_slice(&(MAGIC, VERSION.to_le_bytes(), head), space).ok()?.len();
    for entry in entries {
        used = used.checked_add(postcard::to_slice(entry, space.get_mut(used..)?).ok()?.len())?;
    }
    let (covered, rest) = space.split_at_mut_checked(used)?;
    *rest.first_chunk_mut()? = checksum(covered).to_le_bytes();
    space.get(..used.checked_add(4)?)
}
