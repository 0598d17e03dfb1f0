//! The row of each piece of GPU work.

use crate::driver::{Driver, Function};
use crate::handles::{Entry, Handles};
use crate::recording::Recording;
use core::ffi::CStr;
use core::sync::atomic::{AtomicU16, AtomicU32, Ordering};
use rangekeeper_core::model::{Health, Kind, Name, RangeId, mix};
use rangekeeper_core::rules::symbol::leading_number;

/// By `cudaMemcpyKind`, and then between two devices.
const COPIES: [&[u8]; 6] =
    [b"memcpy HtoH", b"memcpy HtoD", b"memcpy DtoH", b"memcpy DtoD", b"memcpy", b"memcpy peer"];
const UNKNOWN_KERNEL: &[u8] = b"(unknown kernel)";
const OTHER_WORK: &[u8] = b"(other GPU work)";

/// What is being launched.
#[derive(Clone, Copy)]
pub enum Work {
    /// By the runtime, which takes the address of a host function.
    HostKernel(usize),
    DriverKernel(usize),
    Graph(usize),
    Copy(usize),
}

pub struct Rows {
    handles: Handles,
    copies: [AtomicU16; COPIES.len()],
    /// Made before any other, for the work that finds the table full.
    other: AtomicU16,
    graphs_seen: AtomicU32,
}

impl Rows {
    pub(crate) const fn new() -> Self {
        Self {
            handles: Handles::new(),
            copies: [const { AtomicU16::new(0) }; _],
            other: AtomicU16::new(0),
            graphs_seen: AtomicU32::new(0),
        }
    }

    #[inline(always)]
    pub(crate) fn of(&self, work: Work, driver: &Driver, recording: &impl Recording) -> RangeId {
        let known = match work {
            Work::Copy(direction) => {
                self.copies.get(direction).map(|row| RangeId(row.load(Ordering::Relaxed)))
            }
            Work::HostKernel(it) | Work::DriverKernel(it) | Work::Graph(it) => {
                self.handles.find(it).and_then(Entry::row)
            }
        };
        known
            .filter(|row| *row != RangeId::NONE)
            .unwrap_or_else(move || self.first_of(work, driver, recording))
    }

    #[cold]
    #[inline(never)]
    fn first_of(&self, work: Work, driver: &Driver, recording: &impl Recording) -> RangeId {
        let kernel = |name: &[u8]| self.named(Kind::Kernel, name, recording);
        let registered =
            |handle| self.handles.find(handle)?.name().map(|name| kernel(name.to_bytes()));
        let (handle, row) = match work {
            Work::Copy(direction) => {
                let row =
                    self.named(Kind::Copy, COPIES.get(direction).unwrap_or(&COPIES[4]), recording);
                if let Some(place) = self.copies.get(direction) {
                    place.store(row.0, Ordering::Relaxed);
                }
                return row;
            }
            Work::HostKernel(it) => (it, registered(it)),
            Work::DriverKernel(it) => {
                (it, registered(it).or_else(|| driver.with_name(Function(it), kernel)))
            }
            Work::Graph(it) => {
                let number = self.graphs_seen.fetch_add(1, Ordering::Relaxed).wrapping_add(1);
                (
                    it,
                    Some(self.named(
                        Kind::Graph,
                        Name::numbered(b"graph ", number).bytes(),
                        recording,
                    )),
                )
            }
        };
        let row = row.unwrap_or_else(|| kernel(UNKNOWN_KERNEL));
        // The name stays, for a thread that is making the same first launch.
        self.set(handle, self.handles.find(handle).and_then(Entry::name), row, recording);
        row
    }

    pub fn named(&self, kind: Kind, name: &[u8], recording: &impl Recording) -> RangeId {
        if self.other.load(Ordering::Relaxed) == 0 {
            self.other.store(recording.row(Kind::Kernel, OTHER_WORK, 0).0, Ordering::Relaxed);
        }
        let name =
            if kind == Kind::Kernel { without_file_prefix(name).unwrap_or(name) } else { name };
        let hash = if kind == Kind::Kernel {
            name.iter().fold(0, |hash, byte| mix(hash ^ u64::from(*byte)))
        } else {
            0
        };
        match recording.row(kind, name, hash) {
            RangeId::TABLE_FULL => RangeId(self.other.load(Ordering::Relaxed)),
            row => row,
        }
    }

    /// Says all that is known of a handle: a name that lasts, a row, or neither.
    pub fn set(
        &self,
        handle: usize,
        name: Option<&'static CStr>,
        row: RangeId,
        recording: &impl Recording,
    ) {
        if name.is_none() && row == RangeId::NONE {
            if let Some(entry) = self.handles.find(handle) {
                entry.set(None, row);
            }
        } else if let Some(entry) = self.handles.add(handle) {
            entry.set(name, row);
        } else {
            recording.count(Health::GpuHandleTableFull, 1);
        }
    }

    /// `handle` is another way to launch the kernel of `original`.
    pub fn alias(&self, handle: usize, original: usize, recording: &impl Recording) {
        let known = self.handles.find(original);
        let row = known.and_then(Entry::row).unwrap_or(RangeId::NONE);
        self.set(handle, known.and_then(Entry::name), row, recording);
    }
}

/// With relocatable device code, nvcc puts `__nv_static_`, a length, and an id of the file between
/// underscores before a static kernel's symbol. Left on, it would keep the symbol from being demangled.
fn without_file_prefix(name: &[u8]) -> Option<&[u8]> {
    let (length, rest) = leading_number(name.strip_prefix(b"__nv_static_")?)?;
    rest.strip_prefix(b"_")?.get(length..)?.strip_prefix(b"_")
}
