//! A 64-bit atomic for a processor that has none. Each access is a critical section of its own.

use core::cell::Cell;
use core::sync::atomic::Ordering;
use critical_section::Mutex;

/// A critical section orders as Acquire and Release do, and no caller asks for more.
pub struct AtomicU64(Mutex<Cell<u64>>);

impl AtomicU64 {
    pub const fn new(value: u64) -> Self {
        Self(Mutex::new(Cell::new(value)))
    }

    /// Returns the value before.
    ///
    /// @relation(TIME-10, scope=function)
    #[inline(always)]
    fn change(&self, change: impl FnOnce(u64) -> u64) -> u64 {
        critical_section::with(|section| {
            let word = self.0.borrow(section);
            word.replace(change(word.get()))
        })
    }

    /// @relation(TIME-10, scope=function)
    #[inline(never)]
    fn read(&self) -> u64 {
        critical_section::with(|section| self.0.borrow(section).get())
    }

    /// Keeps the bits of `kept`, and sets those of `set`.
    #[inline(never)]
    fn write(&self, kept: u64, set: u64) -> u64 {
        self.change(|value| value & kept | set)
    }

    #[inline(always)]
    pub fn load(&self, _: Ordering) -> u64 {
        self.read()
    }

    pub fn store(&self, value: u64, _: Ordering) {
        self.write(0, value);
    }

    pub fn swap(&self, value: u64, _: Ordering) -> u64 {
        self.write(0, value)
    }

    pub fn fetch_or(&self, bits: u64, _: Ordering) -> u64 {
        self.write(u64::MAX, bits)
    }

    pub fn fetch_and(&self, bits: u64, _: Ordering) -> u64 {
        self.write(bits, 0)
    }

    pub fn fetch_add(&self, more: u64, _: Ordering) -> u64 {
        self.change(|value| value.wrapping_add(more))
    }

    pub fn compare_exchange(
        &self,
        old: u64,
        new: u64,
        _: Ordering,
        _: Ordering,
    ) -> Result<u64, u64> {
        let before = self.change(|value| if value == old { new } else { value });
        if before == old { Ok(before) } else { Err(before) }
    }
}
