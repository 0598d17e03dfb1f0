//! The handles of strings and domains. Most are the number of an entry.
//!
//! A name that was folded, or found its table full, has no entry of its own. Its handle carries a hash of its
//! text instead, by which a budget that is set later still finds it. That takes a wide pointer.

use super::Names;
use super::folding::{Keyed, Placed};
use crate::limits::{DOMAINS, HAS_IDS, HAS_RULES, RULES};
use crate::model::{Counters, DomainId, Health, Id, Name, RangeId, RowKey, Rule, scope};
use core::sync::atomic::Ordering::Relaxed;

/// The top 16 bits of a handle with a hash are this, plus the number of rules that its name was held
/// against. No difference of two addresses has them, and so no handle of another runtime.
const WITH_HASH: u64 = 0x200;
/// Added to that number if a budget in another domain is for the name.
const ELSEWHERE: usize = 0x200;
const _: () = assert!(RULES < ELSEWHERE);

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
    (HAS_IDS && count < const { 2 * ELSEWHERE as u64 }).then_some((
        handle & 0xFFFF,
        (handle as u64 >> 16) as u32,
        count as usize,
    ))
}

impl Names {
    fn with_hash(&self, entry: usize, hash: u32, count: usize) -> usize {
        if !HAS_IDS {
            self.has_lost_texts.store(HAS_RULES, Relaxed);
            return entry;
        }
        (WITH_HASH.wrapping_add(count as u64) << 48 | u64::from(hash) << 16) as usize | entry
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
    ///
    /// @relation(DATA-12, DET-15, scope=function)
    pub fn register_string(&self, domain: DomainId, name: &Name, health: &Counters) -> usize {
        let count = self.rules.count();
        let [has_budget, has_any] = self.budgets_of_string(name, domain, count);
        let placed @ Placed { entry, is_folded, .. } =
            self.place_string(name, true, has_budget, health);
        if let Some(entry) = entry.filter(|_| !is_folded) {
            return entry.get().into();
        }
        let hash = hash(Space::Strings, name);
        self.registered_ids.add(hash, &placed.id);
        self.with_hash(
            placed.string().0.into(),
            hash,
            if has_any && !has_budget { count | ELSEWHERE } else { count },
        )
    }

    /// The string that a handle stands for, and the id that was folded out of it.
    ///
    /// @relation(DATA-30, DET-15, scope=function)
    pub(crate) fn registered(&self, handle: usize) -> (usize, Id) {
        let Some((string, hash, _)) = parts(handle) else { return (handle, Id::NONE) };
        match self.entry_by_hash(Space::Strings, hash) {
            Some(of_rule) => (of_rule.into(), Id::NONE),
            None => (string, self.registered_ids.get(hash)),
        }
    }

    /// Whether its text is gone, and was never held against a budget that may be for it. It has this row.
    ///
    /// @relation(DET-10, scope=function)
    pub(crate) fn is_handle_in_doubt(&self, key: RowKey, handle: usize, row: RangeId) -> bool {
        let Some((string, hash, count)) = parts(handle) else { return false };
        let (is_elsewhere, count) = (count >= ELSEWHERE, count % ELSEWHERE);
        let was_asked = |rule: &Rule| {
            usize::from(rule.id) <= count && !(is_elsewhere && rule.scope == scope::DOMAIN)
        };
        let last = self.rules.last_inexact();
        (is_elsewhere || last > count)
            && self.entry_by_hash(Space::Strings, hash).is_none()
            && self.is_string_in_doubt(
                (key, row),
                self.string(string).map(|it| it.bytes()),
                was_asked,
            )
    }

    /// Whether a budget may be for this string, for a call that cannot have a row.
    pub fn has_budget_for_string(&self, key: RowKey, handle: usize) -> bool {
        let text = self.string(self.registered(handle).0);
        text.is_some_and(|it| self.has_budget_for(key, &it.to_name()))
            || self.is_handle_in_doubt(key, handle, RangeId::NONE)
    }

    /// A rule's domain still has space when the others have none.
    ///
    /// @relation(DET-15, scope=function)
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
    ///
    /// @relation(DATA-13, scope=function)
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
    ///
    /// @relation(MEM-8, DET-15, scope=function)
    pub fn domain_by_hash(&self, handle: usize) -> Option<DomainId> {
        let (_, hash, _) = parts(handle).filter(|it| it.0 == DomainId::OTHER.handle())?;
        Some(
            self.entry_by_hash(Space::Domains, hash)
                .map_or(DomainId::OTHER, |it| DomainId(it as u8)),
        )
    }
}

#[cfg(test)]
#[path = "../../tests/unit/handles.rs"]
mod tests;
