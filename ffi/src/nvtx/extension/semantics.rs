//! The semantics of a counter or a schema's entry that change its row or its values.

use super::layout::{Scale, Scope, Semantics};
use super::number::Number;
use super::registry::Item;
use crate::foreign::nvtx::{Link, Links, OfCounter};
use crate::state::RECORDER;
use core::num::NonZeroU16;
use rangekeeper_core::bound::at_most;
use rangekeeper_core::model::{DomainId, Health, Value};

/// Links of one list that are looked at. NVTX has four kinds.
const LINKS: usize = 8;

const NORMALIZE: u64 = 1 << 1;

impl Semantics {
    /// @relation(TIME-1, DATA-20, scope=function)
    #[inline(never)]
    pub fn read(links: &Links, domain: DomainId) -> Self {
        let (mut scope, mut counter) = (0, None);
        for (index, link) in at_most!(LINKS + 1, links.each().enumerate().take(LINKS + 1)) {
            match link {
                _ if index == LINKS => RECORDER.health.count(Health::BadArguments),
                Link::Scope(id) => scope = id,
                Link::Counter(it) => counter = Some(it),
                Link::Other => {}
            }
        }
        let mut found = Self { scope: Scope::of(domain, scope), scale: None };
        if let Some(scale) = counter.and_then(OfCounter::scale) {
            // One that finds no space gets an index with nothing there, so its values are skipped.
            found.scale = NonZeroU16::new(Item::Scale(scale).keep()).or(Some(NonZeroU16::MAX));
        }
        found
    }

    /// These, and those of what encloses them where these say nothing.
    pub fn or(self, outer: Self) -> Self {
        Self { scope: self.scope.or(outer.scope), scale: self.scale.or(outer.scale) }
    }

    pub fn or_scope(self, scope: Scope) -> Self {
        self.or(Self { scope, scale: None })
    }

    /// Whether the scope is fixed, and there is no scale.
    pub fn is_plain(self) -> bool {
        self.scale.is_none() && self.scope.category().is_some()
    }

    /// The value in its unit. Without a scale, an integer stays exact.
    #[inline(always)]
    pub fn scaled(self, value: Value, number: Option<Number>) -> Option<Value> {
        match self.scale {
            None => Some(value),
            Some(index) => scaled(index, value, number),
        }
    }
}

impl OfCounter {
    /// `None` if it changes no value. Programs leave the fields that they do not use zero.
    fn scale(&self) -> Option<Scale> {
        let (numerator, denominator) = (self.numerator.max(1), self.denominator.max(1));
        let is_normalised = self.flags & NORMALIZE != 0;
        (is_normalised || numerator != denominator).then_some(Scale {
            numerator,
            denominator,
            is_normalised,
        })
    }
}

/// @relation(DATA-20, scope=function)
#[inline(never)]
fn scaled(index: NonZeroU16, value: Value, number: Option<Number>) -> Option<Value> {
    let Item::Scale(scale) = Item::at(index.get().into())? else { return None };
    let Some(mut scaled) = value.to_f64() else { return Some(value) };
    if scale.is_normalised && !matches!(value, Value::Float(_)) {
        // The least number of a signed type is one step beyond -1.
        scaled = (scaled / number.unwrap_or(Number::I64).full_scale() as f64).max(-1.0);
    }
    Some(Value::Float(scaled * scale.numerator as f64 / scale.denominator as f64))
}
