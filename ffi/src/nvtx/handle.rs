//! The handles and ids that the application gets: small numbers, offset by this runtime's address.
//!
//! A process may hold several runtimes, in plugins that cannot see each other, and the C++ wrapper's
//! inline statics carry handles from one to the next. With the offset, a foreign handle is an unknown
//! one, which is counted, and not the number of somebody else's name. None is ever read through.

use crate::state::RECORDER;
use rangekeeper_core::model::{DomainId, Health};

/// A domain, string, resource or other handle.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct Handle(pub usize);

#[inline(always)]
fn offset() -> usize {
    (&raw const RECORDER).addr()
}

impl Handle {
    /// The default domain, and what a call returns when nothing records.
    pub const NULL: Self = Self(0);

    pub fn of(number: usize) -> Self {
        Self(number.wrapping_add(offset()))
    }

    /// That of a null or foreign handle is past the end of every table.
    #[inline(always)]
    pub fn number(self) -> usize {
        self.0.wrapping_sub(offset())
    }

    /// @relation(MEM-8, scope=function)
    #[inline(always)]
    pub fn known_domain(self) -> Option<DomainId> {
        DomainId::from_handle(if self == Self::NULL { 0 } else { self.number() })
    }

    /// An unknown handle is counted.
    ///
    /// @relation(MEM-8, scope=function)
    #[inline(always)]
    pub fn domain(self) -> DomainId {
        self.known_domain().unwrap_or_else(|| self.other_domain())
    }

    #[cold]
    #[inline(never)]
    fn other_domain(self) -> DomainId {
        RECORDER.names.domain_by_hash(self.number()).unwrap_or_else(|| {
            RECORDER.health.count(Health::BadArguments);
            DomainId::OTHER
        })
    }
}

/// What is added to the id of a range, schema or counter. An address has 47 bits, so the sum with an
/// id of 63 bits does not wrap. The shift puts two runtimes' ids far apart.
#[inline(always)]
pub fn id_offset() -> u64 {
    (offset() as u64) << 16
}
