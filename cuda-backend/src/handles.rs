//! From the handle of a kernel or graph to its row. A program may register thousands of kernels and
//! launch a few, so a row is made only at the first launch, where the name lasts until then.

use core::ffi::{CStr, c_char};
use core::sync::atomic::{AtomicPtr, AtomicU16, Ordering};
use rangekeeper_core::limits::GPU_HANDLES;
use rangekeeper_core::memory::{Table, slots_for};
use rangekeeper_core::model::{RangeId, mix};

pub(crate) struct Handles {
    table: Table<usize, GPU_HANDLES, { slots_for(GPU_HANDLES) }>,
    entries: [Entry; GPU_HANDLES],
}

pub(crate) struct Entry {
    /// Null, or a name that lasts as long as the handle is valid.
    name: AtomicPtr<c_char>,
    row: AtomicU16,
}

impl Handles {
    pub const fn new() -> Self {
        Self {
            table: Table::new(),
            entries: [const {
                Entry { name: AtomicPtr::new(core::ptr::null_mut()), row: AtomicU16::new(0) }
            }; _],
        }
    }

    #[inline(always)]
    pub fn find(&self, handle: usize) -> Option<&Entry> {
        let id = self.table.find(mix(handle as u64), &handle)?;
        self.entries.get(usize::from(id.get()).wrapping_sub(1))
    }

    /// `None` if the table is full.
    pub fn add(&self, handle: usize) -> Option<&Entry> {
        let id = self.table.add(mix(handle as u64), &handle)?.id;
        self.entries.get(usize::from(id.get()).wrapping_sub(1))
    }
}

impl Entry {
    /// Handles are reused, so whatever was known of this one is replaced.
    pub fn set(&self, name: Option<&'static CStr>, row: RangeId) {
        let name = name.map_or(core::ptr::null(), CStr::as_ptr);
        self.name.store(name.cast_mut(), Ordering::Relaxed);
        // Sync "row": pairs with the Acquire in `row`, for the sake of the row's name.
        self.row.store(row.0, Ordering::Release);
    }

    #[inline(always)]
    pub fn row(&self) -> Option<RangeId> {
        // Sync "row": pairs with the Release in `set`.
        Some(RangeId(self.row.load(Ordering::Acquire))).filter(|row| *row != RangeId::NONE)
    }

    #[allow(unsafe_code)]
    pub fn name(&self) -> Option<&'static CStr> {
        let name = self.name.load(Ordering::Relaxed);
        // SAFETY: it came from a `&'static CStr`.
        (!name.is_null()).then(|| unsafe { CStr::from_ptr(name) })
    }
}
