//! A lane's short cut from what a call says to its row. It has three ways, each dearer than the last: an entry
//! where the name's address or handle leads; one where its text leads, which may leave out an id; and `add_row`.
//!
//! **States.** An entry is empty, or for one site and one form of name.
//!
//! **Invariant.** An entry gives what `add_row` would, as long as its site's epoch lasts. So a name that costs a
//! count has none.
//!
//! **Callers.** The lane's thread.
#![allow(unsafe_code)]

use super::limit::Limit;
use crate::bound::{at_most, within};
use crate::limits::{CACHED_NAMES, HAS_IDS, IS_MICROCONTROLLER, NAME_BYTES};
use crate::model::{Counters, DomainId, Health, Id, Name, Named, RangeId, RowKey, StringId};
use crate::model::{hash_of_name, is_same_name};
use crate::names::{Form, Names, Resolved, Shape, Site, Stamp, UNNAMED};
use core::ptr;

/// Text in the application's memory, valid for one call.
pub trait Text: Copy {
    /// Its characters are not bytes. It then only spells names that are ASCII.
    const IS_WIDE: bool = false;

    /// A hint only: the same address may hold another text next time.
    fn address(self) -> usize;
    fn to_name(self) -> Name;
    /// Up to one byte more than a name has, unless it is wide.
    fn bytes(&self) -> &[u8];
    fn spells(self, name: Spelling<'_>) -> bool;
}

/// A row's name, which has no zero in it. A zero follows it, and [`MARGIN`](crate::memory::MARGIN) bytes on each
/// side of both can be read.
#[derive(Clone, Copy)]
pub struct Spelling<'a>(&'a [u8]);

impl<'a> Spelling<'a> {
    #[inline(always)]
    pub fn bytes(self) -> &'a [u8] {
        self.0
    }
}

/// All that a thread needs to begin an instance of a row, without an id.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Known {
    pub(super) limit: Limit,
    pub row: RangeId,
    pub domain: DomainId,
    /// Of the name.
    length: u8,
}

#[derive(Clone, Copy)]
#[repr(C)]
#[cfg_attr(not(target_os = "none"), repr(align(32)))]
pub(super) struct Entry {
    stamp: Stamp,
    /// The handle of a registered name, and else the row's name.
    source: *const u8,
    /// A name with an id has no limit, and has its `Shape` in that place.
    pub known: Known,
}

impl Entry {
    /// # Safety
    /// It is neither empty, nor of a registered name.
    #[inline(always)]
    unsafe fn name<'a>(&self) -> &'a [u8] {
        // SAFETY: the source is then a name of that length, and names stay for good.
        unsafe { core::slice::from_raw_parts(self.source, self.known.length.into()) }
    }
}

/// All zeros is an empty one, because no stamp is.
pub(super) struct Cache([Entry; CACHED_NAMES]);

/// What is where the address of a text leads, if that text is not.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    Free,
    /// Another name of the same site. One that is found by its text leaves it there: in a buffer that is reused, the
    /// next call would only take the place back.
    Contended,
}

/// What entries are made from.
pub(super) trait Tables {
    fn names(&self) -> &Names;
    fn health(&self) -> &Counters;
    /// For a row of ranges. Once there is one, it holds for as long as the epoch that was read before it.
    fn limit_of(&self, row: RangeId) -> Option<Limit>;
}

/// A call that has found no entry.
pub(super) struct Call<'a, R> {
    pub recorder: &'a R,
    pub site: Site,
    pub key: RowKey,
}

impl Cache {
    /// @relation(MEM-8, TIME-11, scope=function)
    #[inline(always)]
    pub fn string(&self, site: Site, handle: usize) -> Option<&Known> {
        let entry = self.0.get(string_place(site, handle))?;
        (entry.stamp == site.stamp(Form::Registered) && entry.source.addr() == handle)
            .then_some(&entry.known)
    }

    /// @relation(MEM-7, TIME-11, scope=function)
    #[inline(always)]
    pub fn text<T: Text>(&self, site: Site, text: T) -> Result<&Known, Place> {
        let entry = self.0.get(text_place(site, text.address()));
        let entry = entry.filter(|it| it.stamp == site.stamp(form_of::<T>())).ok_or(Place::Free)?;
        // SAFETY: its stamp is that of a text.
        text.spells(Spelling(unsafe { entry.name() }))
            .then_some(&entry.known)
            .ok_or(Place::Contended)
    }

    /// `handle` is as the call has it, and `number` as the names know it.
    ///
    /// @relation(MEM-8, DATA-13, scope=function)
    #[inline(never)]
    pub fn find_string(
        &mut self,
        call: &Call<'_, impl Tables>,
        handle: usize,
        number: usize,
    ) -> Named {
        let (names, health, key) = (call.recorder.names(), call.recorder.health(), call.key);
        let (string, id) = names.registered(number);
        let (named, is_plain) = match names.string(string) {
            Some(name) => {
                let Resolved { named, is_plain, .. } = names.add_row(key, &name.to_name(), health);
                (named, is_plain)
            }
            None if string == usize::from(StringId::OVERFLOW.0) => {
                health.count(Health::RangeTableFull);
                (RangeId::OVERFLOW.into(), false)
            }
            None => {
                health.count(Health::BadArguments);
                (names.add_row(key, &Name::whole(UNNAMED), health).named, false)
            }
        };
        if is_plain && string == number {
            let (place, source) =
                (string_place(call.site, handle), ptr::without_provenance(handle));
            self.keep(
                call,
                (place, call.site.stamp(Form::Registered)),
                (named.row, None),
                (source, 0),
            );
        }
        health.add(
            Health::BudgetsWithoutRow,
            names.is_handle_in_doubt(key, number, named.row).into(),
        );
        if named.id.is_none() { Named { id, ..named } } else { named }
    }

    /// For a text that is not where its address leads. It reads an id into one that is none, and the limit is then void.
    ///
    /// @relation(MEM-7, TIME-11, scope=function)
    #[inline(always)]
    pub fn by_text(
        &self,
        Call { recorder, site, key }: &Call<'_, impl Tables>,
        name: &[u8],
        id: &mut Id,
    ) -> Option<&Entry> {
        let (entry, hash) = self.candidate(key.0, name);
        let entry = entry.filter(|it| it.stamp.with_hash(0) == site.stamp_by_text(*key))?;
        // SAFETY: its stamp is that of a narrow name.
        let own = unsafe { entry.name() };
        if entry.stamp.has_hash(hash) {
            return is_same_name(name, own).then_some(entry);
        }
        let shape = Shape(entry.known.limit.0);
        let fixed = own.get(..shape.at()).filter(|_| HAS_IDS)?;
        (within!(NAME_BYTES, name.starts_with(fixed))
            && recorder.names().folds_alike((name, hash), shape, own, id))
        .then_some(entry)
    }

    /// The entry for the whole name, or else for the most words of it; and the name's hash.
    #[inline(always)]
    fn candidate(&self, key: u32, name: &[u8]) -> (Option<&Entry>, u64) {
        let mut found = None;
        let mut look = |hash| {
            found = self.0.get(place_of(hash)).filter(|it| it.stamp.has_hash(hash)).or(found);
        };
        let hash = hash_of_name(name, false, key, &mut look);
        look(hash);
        (found, hash)
    }

    /// It looks where the text leads, and then in the tables.
    ///
    /// @relation(MEM-7, TIME-11, scope=function)
    #[inline(always)]
    pub fn find_text<T: Text>(
        &mut self,
        call: &Call<'_, impl Tables>,
        text: T,
        place: Place,
    ) -> Named {
        let mut id = Id::NONE;
        let by_text = || self.by_text(call, text.bytes(), &mut id).copied();
        match (!T::IS_WIDE && !IS_MICROCONTROLLER).then(by_text).flatten() {
            Some(entry) => {
                let is_free = id.is_none() && place == Place::Free;
                if let Some(place) =
                    self.0.get_mut(text_place(call.site, text.address())).filter(|_| is_free)
                {
                    *place = Entry { stamp: call.site.stamp(Form::Narrow), ..entry };
                }
                Named { row: entry.known.row, id }
            }
            None => {
                let name = text.to_name();
                let is_spelled =
                    !T::IS_WIDE || at_most!(NAME_BYTES, name.bytes()).all(u8::is_ascii);
                self.add_name(
                    call,
                    (text_place(call.site, text.address()), form_of::<T>()),
                    &name,
                    is_spelled,
                )
            }
        }
    }

    /// `is_spelled` says that the text could be compared with the name's bytes.
    ///
    /// @relation(DATA-12, DATA-14, scope=function)
    #[inline(never)]
    fn add_name(
        &mut self,
        call: &Call<'_, impl Tables>,
        (place, form): (usize, Form),
        name: &Name,
        is_spelled: bool,
    ) -> Named {
        let (names, health, bytes) = (call.recorder.names(), call.recorder.health(), name.bytes());
        health.add(Health::NamesCut, name.is_cut().into());
        let resolved = names.add_row(call.key, name, health);
        let row = resolved.named.row;
        let own = names.row(row).filter(|_| !name.is_cut() && is_spelled);
        let Some(own) = own.map(|it| it.1.bytes()) else { return resolved.named };
        let (source, has_second_way) =
            ((own.as_ptr(), own.len()), form == Form::Narrow && !IS_MICROCONTROLLER);
        let by_text = |hash| (place_of(hash), call.site.stamp_by_text(call.key).with_hash(hash));
        if resolved.is_plain && is_same_name(own, bytes) {
            // Names that contend for a place each get another too.
            if has_second_way && self.0.get(place).is_some_and(|it| !it.source.is_null()) {
                self.keep(call, by_text(name.hash(call.key.0)), (row, None), source);
            }
            self.keep(call, (place, call.site.stamp(form)), (row, None), source);
        } else if HAS_IDS
            && has_second_way
            && let Some(shape) = names.shape_of(bytes, own, &resolved)
        {
            let (mut before_id, mut words) = (0, 0..=shape.at() / 8);
            hash_of_name(bytes, false, call.key.0, |hash| {
                before_id = words.next().map_or(before_id, |_| hash)
            });
            self.keep(call, by_text(before_id), (row, Some(shape)), source);
        }
        resolved.named
    }

    /// A range's budget must have run first.
    ///
    /// @relation(DET-14, scope=function)
    #[inline(never)]
    fn keep(
        &mut self,
        call: &Call<'_, impl Tables>,
        (place, stamp): (usize, Stamp),
        (row, shape): (RangeId, Option<Shape>),
        (source, length): (*const u8, usize),
    ) {
        let limit = match shape {
            Some(shape) => Some(Limit(shape.0)),
            None if call.key.is_range() => call.recorder.limit_of(row),
            None => Some(Limit::NEVER),
        };
        if let Some((entry, limit)) =
            self.0.get_mut(place).zip(limit).filter(|_| call.site.may_be_remembered())
        {
            let known = Known { limit, row, domain: call.key.domain(), length: length as u8 };
            *entry = Entry { stamp, source, known };
        }
    }
}

#[inline(always)]
fn form_of<T: Text>() -> Form {
    if T::IS_WIDE { Form::Wide } else { Form::Narrow }
}

/// Handles are neighbouring numbers.
#[inline(always)]
fn string_place(site: Site, handle: usize) -> usize {
    (handle as u32).wrapping_add(site.offset) as usize % CACHED_NAMES
}

/// The top bits of a product with 2³² / φ, which keep neighbouring addresses apart.
#[inline(always)]
fn text_place(site: Site, address: usize) -> usize {
    let product = (address as u32).wrapping_add(site.offset).wrapping_mul(0x9E37_79B9);
    (product >> const { 32 - CACHED_NAMES.ilog2() }) as usize
}

/// A shape lies where the name's length and the whole words before its id lead, and a name where all its bytes do.
#[inline(always)]
fn place_of(hash: u64) -> usize {
    (hash >> 5) as usize % CACHED_NAMES
}
