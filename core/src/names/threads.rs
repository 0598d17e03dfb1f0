//! The names of threads, by the operating system's id. Any thread may name any other.

use crate::bound::{at_most, up_to};
use crate::limits::{NAMED_THREADS, rolled};
use crate::memory::Array;
use crate::model::{StringId, mix};
use crate::sync::AtomicU64;
use core::sync::atomic::Ordering;

/// The places where one thread's name may be.
const WAYS: usize = 16;
const SETS: usize = (NAMED_THREADS * 4).div_ceil(WAYS);
/// The name stays, for samples not yet collected, until its place is needed.
const EXITED: u64 = 1 << 16;

/// Who has named a thread. The program's name holds.
#[derive(Clone, Copy, PartialEq)]
#[repr(u32)]
pub enum Source {
    Program = 0,
    System = 1 << 17,
}

/// Each word is zero, or holds a thread above bit 32, its `Source`, `EXITED`, and a string in the low 16 bits.
pub struct ThreadNames(Array<[AtomicU64; WAYS], SETS, 32>);

impl ThreadNames {
    pub(super) const fn new() -> Self {
        Self(Array::new())
    }

    /// Whether there was space.
    ///
    /// @relation(DATA-5, scope=function)
    pub(super) fn set(&self, thread: u32, name: StringId, source: Source) -> bool {
        let word = u64::from(thread) << 32 | source as u64 | u64::from(name.0);
        // Its own place comes first, then a free one, and last that of a thread which has exited.
        up_to!(3).any(|choice| {
            let is_wanted = |old: u64| match choice {
                0 => is_of(old, thread),
                1 => old == 0,
                _ => old & EXITED != 0,
            };
            self.places(thread).filter(|(_, old)| is_wanted(*old)).any(|(place, old)| {
                // Sync "thread-name": pairs with the Acquire in `places`, for the string's sake.
                place.compare_exchange(old, word, Ordering::Release, Ordering::Relaxed).is_ok()
            })
        })
    }

    pub(crate) fn get(&self, thread: u32) -> StringId {
        self.places_of(thread).next().map_or(StringId::NONE, |(_, word)| StringId(word as u16))
    }

    /// Whether the system's name for it comes too late: the program has named it, or it has exited.
    pub(super) fn is_settled(&self, thread: u32) -> bool {
        let is_open = |word| word & (EXITED | Source::System as u64) == Source::System as u64;
        self.places_of(thread).any(|(_, word)| !is_open(word))
    }

    pub(super) fn mark_exited(&self, thread: u32) {
        self.replace(thread, |word| word | EXITED);
    }

    /// A new thread must not inherit the name of an old one that had its id.
    pub(crate) fn forget_exited(&self, thread: u32) {
        self.replace(thread, |word| if word & EXITED == 0 { word } else { 0 });
    }

    /// Two calls that name one thread at once may each have taken a place.
    fn replace(&self, thread: u32, change: impl Fn(u64) -> u64) {
        self.places_of(thread).for_each(|(place, old)| {
            // It fails only if the place has just got a newer name, which should stay.
            let _ = place.compare_exchange(old, change(old), Ordering::Relaxed, Ordering::Relaxed);
        });
    }

    fn places_of(&self, thread: u32) -> impl Iterator<Item = (&AtomicU64, u64)> {
        self.places(thread).filter(move |(_, word)| is_of(*word, thread))
    }

    fn places(&self, thread: u32) -> impl Iterator<Item = (&AtomicU64, u64)> {
        let set = (mix(thread.into()) as usize).checked_rem(SETS).and_then(|set| self.0.claim(set));
        let places =
            at_most!(WAYS, set.and_then(|set| set.get(..rolled(WAYS))).unwrap_or_default());
        // Sync "thread-name": pairs with the Release in `set`.
        places.map(|place| (place, place.load(Ordering::Acquire)))
    }
}

fn is_of(word: u64, thread: u32) -> bool {
    word != 0 && word >> 32 == u64::from(thread)
}
