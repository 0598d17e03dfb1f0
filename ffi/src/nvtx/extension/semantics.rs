//! The semantics of a counter or a schema's entry that change its row or its values.
//!
//! @relation(DATA-20, scope=file)

use super::number::Number;
use super::registry::Item;
use super::scope::Scope;
use crate::process::RECORDER;
use core::num::NonZeroU16;
use rangekeeper_core::frame::records::Value;
use rangekeeper_core::health::Health;
use rangekeeper_core::names::DomainId;

/// Links of one list that are looked at. NVTX has four kinds.
const LINKS: usize = 8;

const SCOPE: u16 = 1;
const COUNTER: u16 = 5;
const NORMALIZE: u64 = 1 << 1;

/// `nvtxSemanticsHeader_t`.
#[repr(C)]
pub struct Header {
    size: u32,
    kind: u16,
    version: u16,
    next: *const Header,
}

/// `nvtxSemanticsScope_t`.
#[repr(C)]
struct OfScope {
    header: Header,
    scope: u64,
}

/// `nvtxSemanticsCounter_t`, as far as it is used.
#[repr(C)]
struct OfCounter {
    header: Header,
    flags: u64,
    unit: usize,
    numerator: u64,
    denominator: u64,
}

#[derive(Clone, Copy, PartialEq, Hash)]
pub struct Scale {
    numerator: u64,
    denominator: u64,
    is_normalised: bool,
}

#[derive(Clone, Copy, PartialEq, Hash)]
pub struct Semantics {
    pub scope: Scope,
    /// Where the scale is in the registry, so that a field without one stays small.
    scale: Option<NonZeroU16>,
}

impl Semantics {
    pub const NONE: Self = Self { scope: Scope::NONE, scale: None };

    /// # Safety
    /// `link` is null, or begins a list of semantics, each as large as its kind says.
    #[inline(never)]
    pub unsafe fn read(mut link: *const Header, domain: DomainId) -> Self {
        let (mut scope, mut counter, mut links) = (0, None, 0_usize);
        // SAFETY: a link could be null, which `as_ref` checks.
        while let Some(header) = unsafe { link.as_ref() } {
            if links == LINKS {
                RECORDER.health.count(Health::BadArguments);
                break;
            }
            // SAFETY: what follows the header could be of another type; the kind says which it is.
            unsafe {
                match header.kind {
                    SCOPE => scope = (*link.cast::<OfScope>()).scope,
                    COUNTER => counter = link.cast::<OfCounter>().as_ref(),
                    _ => {}
                }
            }
            (link, links) = (header.next, links.wrapping_add(1));
        }
        let mut found = Self { scope: Scope::of(domain, scope), scale: None };
        if let Some(scale) = counter.and_then(OfCounter::scale) {
            // One that finds no room gets an index with nothing there, so its values are skipped.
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
