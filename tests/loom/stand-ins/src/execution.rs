//! Running a model, and loom's objects for one execution of it.
//!
//! The library's atomics are built in constants or zeroed in place, and loom's cannot be. So loom's are
//! kept here, by the address of the library's. Each execution begins without any, which also resets
//! every atomic in a static. An atomic must not move once it is used.

use crate::weakening;
use critical_section::CriticalSection;
use loom::sync::atomic::AtomicU64;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

type Tracker = loom::cell::UnsafeCell<()>;
/// Atomic operations until it comes, and its handler.
type Interrupt = (usize, fn());

/// Loom takes making an object for a write that every use must come after. So these many are made before
/// a race, for what is first used in it.
const SPARE_WORDS: usize = 72;
const SPARE_TRACKERS: usize = 12;
/// So that a model whose states explode fails, and does not seem to hang.
const MOST_EXECUTIONS: usize = 100_000;
pub(crate) const TOO_LARGE: &str = "the model has outgrown its spare objects or its executions";
const STACK_WORDS: usize = 1 << 15;

struct Objects<K, T> {
    used: BTreeMap<K, Rc<T>>,
    spare: Vec<T>,
    make: fn() -> T,
}

impl<K: Ord, T> Objects<K, T> {
    fn new(make: fn() -> T) -> Self {
        Self { used: BTreeMap::new(), spare: vec![], make }
    }

    fn get(&mut self, key: K) -> Rc<T> {
        let mut new = || match IS_RACING.get() {
            true => self.spare.pop().expect(TOO_LARGE),
            false => (self.make)(),
        };
        self.used.entry(key).or_insert_with(|| Rc::new(new())).clone()
    }

    fn make_spares(&mut self, count: usize) {
        self.spare.resize_with(count, self.make);
    }
}

struct Execution {
    words: Objects<usize, AtomicU64>,
    /// A cell may begin where one inside it does, so the key has the type too.
    trackers: Objects<(usize, &'static str), Tracker>,
    plain_values: BTreeMap<usize, u64>,
    section: Rc<loom::sync::Mutex<()>>,
    threads: Vec<loom::thread::ThreadId>,
}

// Loom runs all the threads of a model on the thread of its test.
thread_local! {
    static EXECUTION: RefCell<Option<Execution>> = const { RefCell::new(None) };
    static IS_RACING: Cell<bool> = const { Cell::new(false) };
    static IS_REVERSED: Cell<bool> = const { Cell::new(false) };
    static INTERRUPT: Cell<Option<Interrupt>> = const { Cell::new(None) };
    static HAS_INTERRUPTED: Cell<bool> = const { Cell::new(false) };
}

fn execution<R>(user: impl FnOnce(&mut Execution) -> R) -> R {
    EXECUTION.with_borrow_mut(|execution| user(execution.as_mut().expect("this is not a model")))
}

pub(crate) fn word<T>(of: &T) -> Rc<AtomicU64> {
    match INTERRUPT.take() {
        Some((0, handler)) => handler(),
        later => INTERRUPT.set(later.map(|(steps, handler)| (steps - 1, handler))),
    }
    execution(|it| it.words.get(std::ptr::from_ref(of).addr()))
}

pub(crate) fn tracker<T>(of: &T) -> Rc<Tracker> {
    execution(|it| it.trackers.get((std::ptr::from_ref(of).addr(), std::any::type_name::<T>())))
}

pub(crate) fn plain_value<T, R>(of: &T, user: impl FnOnce(&mut u64) -> R) -> R {
    execution(|it| user(it.plain_values.entry(std::ptr::from_ref(of).addr()).or_default()))
}

/// Runs `body` in every way that loom can find, or in those with so many `preemptions` at most.
///
/// Loom remembers only the last access to a location, so which side of a race goes first decides which
/// interleavings it finds. Each model is therefore run both ways.
pub fn model(preemptions: Option<usize>, body: impl Fn() + Copy + Send + Sync + 'static) {
    static OWNER_OF_STATICS: Mutex<()> = Mutex::new(());
    let _owner = OWNER_OF_STATICS.lock().unwrap_or_else(PoisonError::into_inner);
    weakening::end_at_first_failure();
    for is_reversed in [false, true] {
        IS_REVERSED.set(is_reversed);
        let mut builder = loom::model::Builder::new();
        (builder.preemption_bound, builder.max_branches) = (preemptions, 100_000);
        let executions = AtomicUsize::new(0);
        builder.check(move || {
            assert!(executions.fetch_add(1, Relaxed) < MOST_EXECUTIONS, "{TOO_LARGE}");
            IS_RACING.set(false);
            // Loom's own first thread has too small a stack.
            join(spawn(|| {
                EXECUTION.set(Some(Execution {
                    words: Objects::new(|| AtomicU64::new(0)),
                    trackers: Objects::new(|| Tracker::new(())),
                    plain_values: BTreeMap::new(),
                    section: Rc::new(loom::sync::Mutex::new(())),
                    threads: vec![],
                }));
                body();
            }));
        });
    }
}

/// Runs the two on a thread each.
pub fn race<A, B>(a: impl FnOnce() -> A, b: impl FnOnce() -> B) -> (A, B) {
    let (mut of_a, mut of_b) = (None, None);
    run_together(vec![Box::new(|| of_a = Some(a())), Box::new(|| of_b = Some(b()))]);
    (of_a.unwrap(), of_b.unwrap())
}

pub fn race3<A, B, C>(
    a: impl FnOnce() -> A,
    b: impl FnOnce() -> B,
    c: impl FnOnce() -> C,
) -> (A, B, C) {
    let (mut of_a, mut of_b, mut of_c) = (None, None, None);
    run_together(vec![
        Box::new(|| of_a = Some(a())),
        Box::new(|| of_b = Some(b())),
        Box::new(|| of_c = Some(c())),
    ]);
    (of_a.unwrap(), of_b.unwrap(), of_c.unwrap())
}

fn run_together(mut sides: Vec<Box<dyn FnOnce() + '_>>) {
    execution(|it| {
        it.words.make_spares(SPARE_WORDS);
        it.trackers.make_spares(SPARE_TRACKERS);
    });
    if IS_REVERSED.get() {
        sides.reverse();
    }
    IS_RACING.set(true);
    let first = sides.remove(0);
    let others = Vec::from_iter(sides.into_iter().map(spawn));
    first();
    others.into_iter().for_each(join);
    IS_RACING.set(false);
}

/// Its callers join the thread while what it borrows is alive. After a panic, loom runs no thread again.
fn spawn(work: impl FnOnce()) -> loom::thread::JoinHandle<()> {
    let work: Box<dyn FnOnce() + '_> = Box::new(work);
    // SAFETY: the work could outlive what it borrows, or move to another thread. As above, it does not
    // outlive it, and loom's threads are all one thread.
    let work: Box<dyn FnOnce() + Send> = unsafe { std::mem::transmute(work) };
    loom::thread::Builder::new().stack_size(STACK_WORDS).spawn(work).unwrap()
}

fn join(thread: loom::thread::JoinHandle<()>) {
    thread.join().unwrap();
}

/// From 0, in the order in which threads first ask.
pub fn thread_number() -> usize {
    let id = loom::thread::current().id();
    execution(|Execution { threads, .. }| {
        threads.iter().position(|known| *known == id).unwrap_or_else(|| {
            threads.push(id);
            threads.len() - 1
        })
    })
}

/// A simulation of a signal: `handler` runs to its end before the atomic operation of `work` that has
/// the number `step`. Says whether there was such an operation.
pub fn interrupted(step: usize, handler: fn(), work: impl FnOnce()) -> bool {
    INTERRUPT.set(Some((step, handler)));
    work();
    HAS_INTERRUPTED.set(INTERRUPT.take().is_none());
    HAS_INTERRUPTED.get()
}

/// Runs a model that calls [`interrupted`] for each step in turn.
pub fn at_each_step(body: impl Fn(usize) + Copy + Send + Sync + 'static) {
    let has_step = |&step: &usize| {
        model(None, move || body(step));
        HAS_INTERRUPTED.take()
    };
    assert_ne!((0..).take_while(has_step).count(), 0, "nothing was interrupted");
}

pub fn in_critical_section<R>(work: impl FnOnce(CriticalSection<'_>) -> R) -> R {
    let section = execution(|it| it.section.clone());
    let _entered = section.lock().unwrap();
    // SAFETY: another thread could be in a section; each holds this lock.
    work(unsafe { CriticalSection::new() })
}
