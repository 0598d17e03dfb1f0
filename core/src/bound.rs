//! Declarations of loop bounds, from which `cargo xtask bounds` derives the cost of each call.
//!
//! In the strict archive each declaration is a `nop`, and a note of its address in a debugging section. A compiler
//! may move or copy it, but must run it exactly as often as the source does. So what it declares holds for the
//! machine code too. Other builds have no marks. Those with debug assertions check each count as it runs.

#[cfg(debug_assertions)]
use core::cell::Cell;

/// The kinds of mark.
pub mod mark {
    pub const SECTION: &str = ".debug_rangekeeper";
    pub const ALLOW: u32 = 1;
    pub const TAKE: u32 = 2;
    pub const WAY: u32 = 3;
    pub const WITHIN: u32 = 4;
    pub const OUTSIDE: u32 = 5;
    pub const END: u32 = 6;
}

/// Parts of the code that only some calls come to, and that some figures leave out.
pub mod way {
    /// The process is not ready yet, or the thread has no lane.
    pub const FIRST_CALL: u32 = 1;
    /// A name has no row under the rules in force, or is one that never gets its own.
    pub const NEW_NAME: u32 = 2;
    /// A rule is a pattern, or has a `#`.
    pub const PATTERNS: u32 = 4;
    /// The name is a kernel's. Only the CUDA archive has those.
    pub const KERNEL: u32 = 8;
}

/// `$order` is `nomem` for a mark that loads and stores may pass.
macro_rules! leave_mark {
    ($kind:expr, $id:expr, $amount:expr $(, $order:ident)?) => {
        #[cfg(feature = "marks")]
        // SAFETY: it is a `nop`, and data in a section that is never loaded.
        unsafe {
            core::arch::asm!(
                "2: nop",
                ".pushsection .debug_rangekeeper,\"\",%progbits",
                ".4byte 2b, {}, {}, {}",
                ".popsection",
                const $kind, const $id, const $amount,
                options(nostack, preserves_flags $(, $order)?),
            );
        }
    };
}

/// The turns that some loops may take together. Each `ID` stands for one place that declares them.
pub struct Turns<const ID: u32> {
    #[cfg(debug_assertions)]
    left: Cell<usize>,
}

impl<const ID: u32> Turns<ID> {
    #[inline(always)]
    pub fn allow<const MOST: usize>() -> Self {
        leave_mark!(mark::ALLOW, ID, MOST, nomem);
        Self {
            #[cfg(debug_assertions)]
            left: Cell::new(MOST),
        }
    }

    #[inline(always)]
    pub fn and<const MORE: usize>(self) -> Self {
        leave_mark!(mark::ALLOW, ID, MORE, nomem);
        #[cfg(debug_assertions)]
        self.left.update(|it| it.saturating_add(MORE));
        self
    }

    #[cfg(all(test, debug_assertions))]
    pub(crate) fn left(&self) -> usize {
        self.left.get()
    }

    /// Every way round a loop must come by here.
    #[inline(always)]
    pub fn take(&self) {
        self.take_as::<1>();
    }

    /// For a turn that counts as several.
    #[inline(always)]
    pub fn take_as<const COUNT: usize>(&self) {
        leave_mark!(mark::TAKE, ID, COUNT, nomem);
        #[cfg(debug_assertions)]
        {
            assert!(self.left.get() >= COUNT, "a loop has passed its declared bound");
            self.left.update(|it| it.wrapping_sub(COUNT));
        }
    }

    /// Each item takes a turn.
    #[inline(always)]
    pub fn of<I: IntoIterator>(&self, items: I) -> Bounded<&Self, I::IntoIter> {
        Bounded(self, items.into_iter())
    }

    #[inline(always)]
    pub fn all_for<I: IntoIterator>(self, items: I) -> Bounded<Self, I::IntoIter> {
        Bounded(self, items.into_iter())
    }
}

/// Items that each take a turn.
pub struct Bounded<T, I>(T, I);

/// The two ways to hold [`Turns`].
pub trait Take {
    fn take_one(&self);
}

impl<const ID: u32> Take for Turns<ID> {
    #[inline(always)]
    fn take_one(&self) {
        self.take();
    }
}

impl<const ID: u32> Take for &Turns<ID> {
    #[inline(always)]
    fn take_one(&self) {
        self.take();
    }
}

impl<T: Take, I: Iterator> Iterator for Bounded<T, I> {
    type Item = I::Item;

    #[inline(always)]
    fn next(&mut self) -> Option<I::Item> {
        let item = self.1.next()?;
        self.0.take_one();
        Some(item)
    }
}

/// The id of a place in the source. Two with the same id would only make a bound less tight.
pub const fn id_of(file: &str, line: u32, column: u32) -> u32 {
    let (mut id, mut rest) = (line << 8 ^ column, file.as_bytes());
    while let [byte, later @ ..] = rest {
        (id, rest) = ((id ^ *byte as u32).wrapping_mul(0x0100_0193), later);
    }
    id
}

/// The id of this place, for turns that are passed to another function.
#[macro_export]
macro_rules! here {
    () => {
        $crate::bound::id_of(file!(), line!(), column!())
    };
}

/// Allows so many turns from here on.
#[macro_export]
macro_rules! turns {
    ($most:expr) => {
        $crate::bound::Turns::<{ $crate::here!() }>::allow::<{ $most }>()
    };
}

/// Declares that a loop takes so many of these items at most.
#[macro_export]
macro_rules! at_most {
    ($most:expr, $items:expr) => {
        $crate::turns!($most).all_for($items)
    };
}

/// The numbers below this one, for a loop that is not to be unrolled.
#[macro_export]
macro_rules! up_to {
    ($end:expr) => {
        $crate::at_most!($end, 0..$crate::limits::rolled($end))
    };
}

/// For another crate's code, which can have no marks: declares that each of its loops takes so many turns at
/// most, and that it copies or compares so many bytes at most.
#[macro_export]
macro_rules! within {
    ($most:expr, $work:expr) => {
        $crate::bound::between_marks::<{ $most }, _>(
            #[inline(always)]
            || $work,
        )
    };
}

pub use {at_most, here, turns, up_to, within};

/// Declares that only calls of this [`way`] come here.
#[inline(always)]
pub fn only_for<const WAY: u32>() {
    leave_mark!(mark::WAY, WAY, 0);
}

#[inline(always)]
pub fn between_marks<const MOST: usize, R>(work: impl FnOnce() -> R) -> R {
    leave_mark!(mark::WITHIN, 0, MOST);
    let result = work();
    leave_mark!(mark::END, 0, 0);
    result
}

/// For a call through a pointer that leaves the library. Its cost is the application's.
#[inline(always)]
pub fn outside<R>(call: impl FnOnce() -> R) -> R {
    leave_mark!(mark::OUTSIDE, 0, 0);
    let result = call();
    leave_mark!(mark::END, 0, 0);
    result
}
