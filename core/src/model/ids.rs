//! The small numbers that stand for names.

use super::Id;
use crate::limits::{ALL_DOMAINS, ROWS, STRINGS};

/// A row: a range, mark or counter with statistics of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RangeId(pub u16);

impl RangeId {
    pub const NONE: Self = Self(0);
    /// All the ranges that found the table full.
    pub const OVERFLOW: Self = Self(ROWS as u16 + 1);
    /// The same to the CUDA archive, which does not know how many rows the library beside it has.
    pub const TABLE_FULL: Self = Self(u16::MAX);
    /// The length of an array with a place for every id.
    pub const COUNT: usize = ROWS + 2;

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0.into()
    }

    /// In an array that has no place for `NONE`.
    #[inline(always)]
    pub(crate) fn place(self) -> usize {
        self.index().wrapping_sub(1)
    }
}

/// What a name stands for: a row, and the instance's id if the name had one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Named {
    pub row: RangeId,
    pub id: Id,
}

impl From<RangeId> for Named {
    #[inline(always)]
    fn from(row: RangeId) -> Self {
        Self { row, id: Id::NONE }
    }
}

/// A domain. Its number is its handle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DomainId(pub(crate) u8);

impl DomainId {
    pub const DEFAULT: Self = Self(0);
    /// Shared by the domains that found the table full, and by unknown handles.
    pub const OTHER: Self = Self(ALL_DOMAINS as u8 + 1);
    /// The length of an array with a place for every id.
    pub const COUNT: usize = ALL_DOMAINS + 2;

    /// `None` if no domain can have this handle.
    ///
    /// @relation(MEM-8, scope=function)
    #[inline(always)]
    pub fn from_handle(handle: usize) -> Option<Self> {
        (handle < Self::COUNT).then_some(Self(handle as u8))
    }

    #[inline(always)]
    pub fn handle(self) -> usize {
        self.0.into()
    }
}

/// A registered string, or the name of a category or thread. Its number is its handle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StringId(pub u16);

impl StringId {
    pub const NONE: Self = Self(0);
    /// Shared by the strings that found the table full.
    pub const OVERFLOW: Self = Self(STRINGS as u16 + 1);
}

/// As the log numbers them.
pub mod row_kind {
    pub const PUSH_POP: u8 = 1;
    pub const START_END: u8 = 2;
    pub const MARK: u8 = 3;
    pub const COUNTER: u8 = 4;
    /// All the ranges that found the table full.
    pub const OVERFLOW: u8 = 5;
    // GPU rows. Their durations are time on a stream.
    pub const KERNEL: u8 = 6;
    pub const GRAPH: u8 = 7;
    pub const COPY: u8 = 8;
    pub const GPU_SPAN: u8 = 9;
    /// The application's requests for an incident, by their reason.
    pub const TRIGGER: u8 = 10;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
pub enum Kind {
    PushPop = row_kind::PUSH_POP,
    StartEnd = row_kind::START_END,
    Mark = row_kind::MARK,
    Counter = row_kind::COUNTER,
    Kernel = row_kind::KERNEL,
    Graph = row_kind::GRAPH,
    Copy = row_kind::COPY,
    GpuSpan = row_kind::GPU_SPAN,
    Trigger = row_kind::TRIGGER,
}

/// What tells rows of one name apart: kind, domain and category. It is never zero.
/// A kernel has the id of its long name, if any, in the category's place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct RowKey(pub(crate) u32);

impl RowKey {
    #[inline(always)]
    pub fn new(kind: Kind, domain: DomainId, category: StringId) -> Self {
        Self(u32::from(domain.0) | (kind as u32) << 8 | u32::from(category.0) << 16)
    }

    pub fn domain(self) -> DomainId {
        DomainId(self.0 as u8)
    }

    pub(crate) fn kind(self) -> u8 {
        (self.0 >> 8) as u8
    }

    pub(crate) fn is_range(self) -> bool {
        matches!(self.kind(), row_kind::PUSH_POP | row_kind::START_END)
    }

    pub(crate) fn is_instant(self) -> bool {
        matches!(self.kind(), row_kind::MARK | row_kind::COUNTER)
    }

    pub(crate) fn is_gpu(self) -> bool {
        (row_kind::KERNEL..=row_kind::GPU_SPAN).contains(&self.kind())
    }

    pub(crate) fn category(self) -> StringId {
        StringId((self.0 >> 16) as u16)
    }

    pub fn in_category(self, category: StringId) -> Self {
        Self(self.0 & 0xFFFF | u32::from(category.0) << 16)
    }

    pub(crate) fn in_domain(self, domain: DomainId) -> Self {
        Self(self.0 & !0xFF | u32::from(domain.0))
    }
}
