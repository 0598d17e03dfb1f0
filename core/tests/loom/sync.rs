//! Loom's atomics and cells, behind the `const` constructors that the protocols need.
//!
//! Loom takes the creation of an object for a write, which every use must come after. So a model
//! begins by creating a pool of them, and each wrapper takes one when it is first used.

use loom::sync::atomic::AtomicUsize as Word;
pub use loom::sync::atomic::{Ordering, fence};
use std::cell::{OnceCell, RefCell};

type Tracker = loom::cell::UnsafeCell<()>;

const POOLED_WORDS: usize = 32;
const POOLED_TRACKERS: usize = 4;

// Loom runs all the threads of a model on the thread of its test.
thread_local! {
    static WORDS: RefCell<Vec<Word>> = const { RefCell::new(Vec::new()) };
    static TRACKERS: RefCell<Vec<Tracker>> = const { RefCell::new(Vec::new()) };
}

/// Runs `body` in every way that loom can find, or in those with so many `preemptions` at most.
pub fn model(preemptions: Option<usize>, body: impl Fn() + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = preemptions;
    builder.check(move || {
        WORDS.set((0..POOLED_WORDS).map(|_| Word::new(0)).collect());
        TRACKERS.set((0..POOLED_TRACKERS).map(|_| Tracker::new(())).collect());
        body();
    });
}

pub type AtomicBool = Atomic<bool>;
pub type AtomicU16 = Atomic<u16>;
pub type AtomicUsize = Atomic<usize>;

pub trait Number: Copy + Into<usize> {
    fn from_word(word: usize) -> Self;
}

impl Number for bool {
    fn from_word(word: usize) -> Self {
        word != 0
    }
}

impl Number for u16 {
    fn from_word(word: usize) -> Self {
        word.try_into().unwrap()
    }
}

impl Number for usize {
    fn from_word(word: usize) -> Self {
        word
    }
}

pub struct Atomic<T> {
    initial: T,
    word: OnceCell<Word>,
}

impl<T: Number> Atomic<T> {
    pub const fn new(initial: T) -> Self {
        Self { initial, word: OnceCell::new() }
    }

    fn word(&self) -> &Word {
        self.word.get_or_init(|| {
            assert_eq!(self.initial.into(), 0, "pooled words begin at zero");
            WORDS.with_borrow_mut(Vec::pop).expect("too few pooled words")
        })
    }

    pub fn load(&self, order: Ordering) -> T {
        T::from_word(self.word().load(order))
    }

    pub fn store(&self, value: T, order: Ordering) {
        self.word().store(value.into(), order);
    }

    pub fn swap(&self, value: T, order: Ordering) -> T {
        T::from_word(self.word().swap(value.into(), order))
    }

    pub fn fetch_add(&self, value: T, order: Ordering) -> T {
        T::from_word(self.word().fetch_add(value.into(), order))
    }

    pub fn compare_exchange(&self, old: T, new: T, won: Ordering, lost: Ordering) -> Result<T, T> {
        let outcome = self.word().compare_exchange(old.into(), new.into(), won, lost);
        outcome.map(T::from_word).map_err(T::from_word)
    }
}

/// Holds the value itself, and reports each access to a tracker, which finds the data races.
pub struct UnsafeCell<T> {
    value: std::cell::UnsafeCell<T>,
    tracker: OnceCell<Tracker>,
}

impl<T> UnsafeCell<T> {
    pub const fn new(value: T) -> Self {
        Self { value: std::cell::UnsafeCell::new(value), tracker: OnceCell::new() }
    }

    fn tracker(&self) -> &Tracker {
        let pooled = || TRACKERS.with_borrow_mut(Vec::pop).expect("too few pooled trackers");
        self.tracker.get_or_init(pooled)
    }

    pub fn with<R>(&self, read: impl FnOnce(*const T) -> R) -> R {
        self.tracker().with(|_| read(self.value.get()))
    }

    pub fn with_mut<R>(&self, write: impl FnOnce(*mut T) -> R) -> R {
        self.tracker().with_mut(|_| write(self.value.get()))
    }
}
