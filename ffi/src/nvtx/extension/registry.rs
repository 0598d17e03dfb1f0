//! Everything that the two extensions register, and its ids. Equal things share one entry.

use super::layout::{Layout, Scale, Scope};
use super::number::Number;
use crate::nvtx::handle::id_offset;
use crate::state::RECORDER;
use core::hash::{Hash, Hasher};
use core::num::NonZeroU16;
use rangekeeper_core::limits::{BUDGET_ROWS, LAYOUTS};
use rangekeeper_core::memory::{Map, Table, slots_for};
use rangekeeper_core::model::{DomainId, Health, mix};

/// Ids from here on are chosen by the application, within a domain.
const STATIC_IDS: u64 = 1 << 24;
/// Ids from here on are ours. This first one stands for nothing in particular.
const DYNAMIC_IDS: u64 = 1 << 32;

/// The last entries are for counters with a budget.
const ENTRIES: usize = LAYOUTS + BUDGET_ROWS;

static TABLE: Table<Item, ENTRIES, { slots_for(ENTRIES) }> = Table::new();
static STATIC: Map<ENTRIES, { slots_for(ENTRIES) }> = Map::new();

/// The application may choose the same id once in each of these.
#[derive(Clone, Copy)]
pub enum Namespace {
    /// Schemas and enums.
    Types,
    Counters,
    Scopes,
}

#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Item {
    Schema(Layout),
    Counter(Layout),
    Enum(Number),
    Scope(Scope),
    Scale(Scale),
}

/// The id that the application asked for, or else one of ours.
///
/// @relation(MEM-10, scope=function)
pub fn id_or_dynamic(wanted: u64) -> u64 {
    if (STATIC_IDS..DYNAMIC_IDS).contains(&wanted) { wanted } else { DYNAMIC_IDS }
}

impl Item {
    /// Keeps the item, and returns its index. That is 0 if there is no space, which is counted.
    pub fn keep(&self) -> u16 {
        self.keep_for(false)
    }

    /// @relation(DATA-13, DET-15, scope=function)
    #[inline(never)]
    fn keep_for(&self, has_budget: bool) -> u16 {
        let mut hasher = Mixer(0);
        self.hash(&mut hasher);
        let index = match has_budget || BUDGET_ROWS == 0 || TABLE.claimed() < LAYOUTS {
            true => TABLE.add(hasher.finish(), self).map(|added| added.id),
            false => TABLE.find(hasher.finish(), self),
        };
        index.map_or_else(|| count_loss(has_budget), NonZeroU16::get)
    }

    pub fn at(index: usize) -> Option<&'static Self> {
        TABLE.get(index)
    }

    /// Keeps the item, and returns its id: `wanted` if that is a static one.
    #[inline(never)]
    pub fn register(
        &self,
        namespace: Namespace,
        domain: DomainId,
        wanted: u64,
        has_budget: bool,
    ) -> u64 {
        let index = self.keep_for(has_budget);
        if id_or_dynamic(wanted) == DYNAMIC_IDS {
            return (DYNAMIC_IDS | u64::from(index)).wrapping_add(id_offset());
        }
        let key = static_key(namespace, domain, wanted);
        let may_set = has_budget || STATIC.keys() < LAYOUTS || STATIC.get(key) != 0;
        if index != 0 && !(may_set && STATIC.set(key, index)) {
            count_loss(has_budget);
        }
        wanted
    }

    /// One of our own ids may lead to an item of another namespace, so callers look at its kind.
    ///
    /// @relation(MEM-8, scope=function)
    #[inline(never)]
    pub fn find(namespace: Namespace, domain: DomainId, id: u64) -> Option<&'static Self> {
        Self::at(match id.checked_sub(DYNAMIC_IDS) {
            Some(index) => usize::try_from(index.wrapping_sub(id_offset())).ok()?,
            None if id < STATIC_IDS => return None,
            None => STATIC.get(static_key(namespace, domain, id)).into(),
        })
    }
}

/// Returns the index of no item.
#[cold]
fn count_loss(has_budget: bool) -> u16 {
    RECORDER.health.count(Health::SchemaTableFull);
    RECORDER.health.add(Health::BudgetsWithoutRow, has_budget.into());
    RECORDER.names.note_lost(None);
    0
}

fn static_key(namespace: Namespace, domain: DomainId, id: u64) -> u64 {
    (namespace as u64) << 48 | (domain.handle() as u64) << 32 | id
}

/// The table refuses two values with one hash, and a derived `Hash` leaves no field out.
struct Mixer(u64);

impl Hasher for Mixer {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|byte| self.write_u8(*byte));
    }

    fn write_u8(&mut self, byte: u8) {
        self.write_u64(byte.into());
    }

    fn write_u16(&mut self, word: u16) {
        self.write_u64(word.into());
    }

    fn write_u32(&mut self, word: u32) {
        self.write_u64(word.into());
    }

    fn write_usize(&mut self, word: usize) {
        self.write_u64(word as u64);
    }

    #[inline(never)]
    fn write_u64(&mut self, word: u64) {
        self.0 = mix(self.0 ^ word);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
