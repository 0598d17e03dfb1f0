//! `core::sync::atomic`, as far as the shipped source uses it.

use crate::execution::word;
use crate::weakening::in_force;

pub use core::sync::atomic::{Ordering, compiler_fence};

#[track_caller]
pub fn fence(order: Ordering) {
    if in_force(order) != Ordering::Relaxed {
        loom::sync::atomic::fence(order);
    }
}

pub trait Bits: Copy {
    fn to_bits(self) -> u64;
    fn from_bits(bits: u64) -> Self;
}

macro_rules! integers {
    ($($name:ident = $integer:ty,)*) => {$(
        pub type $name = Atomic<$integer>;

        impl Bits for $integer {
            fn to_bits(self) -> u64 {
                self as u64
            }

            fn from_bits(bits: u64) -> Self {
                bits as Self
            }
        }
    )*};
}
integers! {
    AtomicU8 = u8,
    AtomicU16 = u16,
    AtomicU32 = u32,
    AtomicU64 = u64,
    AtomicUsize = usize,
    AtomicIsize = isize,
}

pub type AtomicBool = Atomic<bool>;

impl Bits for bool {
    fn to_bits(self) -> u64 {
        self.into()
    }

    fn from_bits(bits: u64) -> Self {
        bits != 0
    }
}

pub type AtomicPtr<T> = Atomic<*mut T>;

impl<T> Bits for *mut T {
    fn to_bits(self) -> u64 {
        self.expose_provenance() as u64
    }

    fn from_bits(bits: u64) -> Self {
        core::ptr::with_exposed_provenance_mut(bits as usize)
    }
}

/// It holds only its first value, which must be 0, as all are in the library. The cell keeps a static
/// of these writable, and two of them apart.
#[repr(transparent)]
pub struct Atomic<T>(core::cell::Cell<T>);

// SAFETY: nothing writes the field.
unsafe impl<T> Sync for Atomic<T> {}
// SAFETY: a pointer in it is null.
unsafe impl<T> Send for Atomic<T> {}

macro_rules! changes {
    ($($name:ident)*) => {$(
        #[track_caller]
        pub fn $name(&self, value: T, order: Ordering) -> T {
            T::from_bits(self.word().$name(value.to_bits(), in_force(order)))
        }
    )*};
}

impl<T: Bits> Atomic<T> {
    pub const fn new(zero: T) -> Self {
        Self(core::cell::Cell::new(zero))
    }

    fn word(&self) -> std::rc::Rc<loom::sync::atomic::AtomicU64> {
        assert_eq!(self.0.get().to_bits(), 0, "loom's words begin at 0");
        word(self)
    }

    #[track_caller]
    pub fn load(&self, order: Ordering) -> T {
        T::from_bits(self.word().load(in_force(order)))
    }

    #[track_caller]
    pub fn store(&self, value: T, order: Ordering) {
        self.word().store(value.to_bits(), in_force(order));
    }

    changes!(swap fetch_add fetch_sub fetch_and fetch_or fetch_max);

    #[track_caller]
    pub fn compare_exchange(&self, old: T, new: T, won: Ordering, lost: Ordering) -> Result<T, T> {
        let (won, lost) = (in_force(won), in_force(lost));
        let outcome = self.word().compare_exchange(old.to_bits(), new.to_bits(), won, lost);
        outcome.map(T::from_bits).map_err(T::from_bits)
    }
}
