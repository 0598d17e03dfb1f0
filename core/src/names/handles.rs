//! The handles of strings and domains. Most are the number of an entry.
//!
//! A name that was folded, or found its table full, has no entry of its own. Its handle carries a hash of its
//! text instead, by which a budget that is set later still finds it. That takes a wide pointer.
//!
//! @relation(DATA-12, DATA-13, DATA-30, DET-15, scope=file)

use super::Names;
use super::folding::{Keyed, Placed};
use crate::limits::{DOMAINS, HAS_IDS, HAS_RULES, RULES};
use crate::model::{Counters, DomainId, Health, Id, Name, RowKey, StringId};
use crate::rules::Sort;
use core::sync::atomic::Ordering::Relaxed;

/// The top 16 bits of a handle with a hash are this, plus the number of rules that its name was held
/// against. No difference of two addresses has them, and so no handle of another runtime.
const WITH_HASH: u64 = 0x200;
const _: () = assert!(RULES < WITH_HASH as usize);

/// The two kinds of name are hashed apart.
#[derive(Clone, Copy)]
pub(super) enum Space {
    Strings,
    Domains,
}

fn hash(space: Space, name: &Name) -> u32 {
    name.hash(space as u32) as u32
}

fn key(space: Space, hash: u32) -> u64 {
    (space as u64) << 32 | u64::from(hash)
}

/// A handle's entry, hash and number of rules, if it has a hash.
fn parts(handle: usize) -> Option<(usize, u32, usize)> {
    let count = (handle as u64 >> 48).wrapping_sub(WITH_HASH);
    (HAS_IDS && count < WITH_HASH).then_some((
        handle & 0xFFFF,
        (handle as u64 >> 16) as u32,
        count as usize,
    ))
}

/// What a string's handle stands for.
pub(crate) struct Registered {
    pub string: usize,
    pub id: Id,
    /// Its text is gone, and was never held against a budget that may be for it.
    pub is_in_doubt: bool,
}

impl Names {
    fn with_hash(&self, entry: usize, hash: u32, count: usize) -> usize {
        if !HAS_IDS {
            self.has_lost_texts.store(HAS_RULES, Relaxed);
            return entry;
        }
        ((WITH_HASH | count as u64) << 48 | u64::from(hash) << 16) as usize | entry
    }

    /// Whether a handle that is too narrow for a hash stands for a name that no rule can find.
    pub(crate) fn has_lost_texts(&self) -> bool {
        self.has_lost_texts.load(Relaxed)
    }

    /// Lets handles with a hash find the entry of a rule's name or domain.
    pub(super) fn file_by_hash(&self, space: Space, name: &Name, entry: u16) {
        self.by_hash.set(key(space, hash(space, name)), entry);
    }

    fn entry_by_hash(&self, space: Space, hash: u32) -> Option<u16> {
        (self.rules.count() != 0).then(|| self.by_hash.get(key(space, hash))).filter(|it| *it != 0)
    }

    /// Returns the number of its handle.
    pub fn register_string(&self, name: &Name, health: &Counters) -> usize {
        let count = self.rules.count();
        let placed @ Placed { entry, is_folded, .. } = self.place_string(name, true, count, health);
        if let Some(entry) = entry.filter(|_| !is_folded) {
            return entry.get().into();
        }
        let hash = hash(Space::Strings, name);
        self.registered_ids.add(hash, &placed.id);
        self.with_hash(placed.string().0.into(), hash, count)
    }

    pub(crate) fn registered(&self, handle: usize) -> Registered {
        let whole = |string| Registered { string, id: Id::NONE, is_in_doubt: false };
        let Some((string, hash, count)) = parts(handle) else { return whole(handle) };
        if let Some(of_rule) = self.entry_by_hash(Space::Strings, hash) {
            return whole(of_rule.into());
        }
        let fits_a_later_template = || match self.string(string) {
            Some(folded) => {
                self.rules.with_ids_like(folded.bytes()).any(|it| usize::from(it.id) > count)
            }
            None => string == usize::from(StringId::OVERFLOW.0),
        };
        let is_in_doubt = self.rules.last(Sort::Pattern) > count
            || (self.rules.last(Sort::Template) > count && fits_a_later_template());
        Registered { string, id: self.registered_ids.get(hash), is_in_doubt }
    }

    /// Whether a budget may be for this string, for a call that cannot have a row.
    pub fn has_budget_for_string(&self, key: RowKey, handle: usize) -> bool {
        let Registered { string, is_in_doubt, .. } = self.registered(handle);
        is_in_doubt || self.string(string).is_some_and(|it| self.has_budget_for(key, &it.to_name()))
    }

    /// A rule's domain still has space when the others have none.
    #[inline(never)]
    pub(crate) fn add_domain(&self, name: &Name, is_for_rule: bool) -> Option<DomainId> {
        let (hash, is_it) = (name.hash(0), |it: &Keyed| it.is(0, name));
        let id = match is_for_rule || !HAS_RULES || self.domains.claimed() < DOMAINS {
            true => self.domains.add_by(hash, is_it, || Keyed::new(0, name))?.id,
            false => self.domains.find_by(hash, is_it)?,
        };
        if is_for_rule {
            self.file_by_hash(Space::Domains, name, id.get());
        }
        Some(DomainId(id.get() as u8))
    }

    /// Returns the number of its handle.
    pub fn create_domain(&self, name: &Name, health: &Counters) -> usize {
        health.add(Health::NamesCut, name.is_cut().into());
        self.add_domain(name, false).map_or_else(
            || {
                health.count(Health::DomainTableFull);
                self.with_hash(DomainId::OTHER.handle(), hash(Space::Domains, name), 0)
            },
            DomainId::handle,
        )
    }

    /// For a handle that is not the number of an entry. `None` if it is none of ours.
    pub fn domain_by_hash(&self, handle: usize) -> Option<DomainId> {
        let (_, hash, _) = parts(handle).filter(|it| it.0 == DomainId::OTHER.handle())?;
        Some(
            self.entry_by_hash(Space::Domains, hash)
                .map_or(DomainId::OTHER, |it| DomainId(it as u8)),
        )
    }
}
