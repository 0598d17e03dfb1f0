//! Threads, their scheduling and their signals.

use core::ffi::{CStr, c_int, c_void};
use core::mem::MaybeUninit;
use core::ptr::{self, NonNull};
use rangekeeper_core::model::Nanos;
use rangekeeper_ffi::platform;

/// A bit for each processor, as the kernel takes it.
pub type Cpus = [u64; 16];

/// What a thread runs. Its result is not used.
pub type Body = extern "C" fn(Argument) -> *mut c_void;
/// A function for it to call.
pub type Argument = Option<extern "C" fn() -> bool>;

#[derive(Clone, Copy)]
pub enum Stack {
    Default,
    Bytes(usize),
    /// Memory that is never used for anything else.
    Ours(NonNull<u8>, usize),
}

/// One of ours. It is never joined or detached, so its handle stays valid.
#[derive(Clone, Copy)]
pub struct Thread(libc::pthread_t);

impl Thread {
    /// If the C library needs more for itself, the stack has the default size. Says whether it is the one asked for.
    pub fn spawn(body: Body, argument: Argument, stack: Stack) -> Result<(Self, bool), c_int> {
        type Begin = extern "C" fn(*mut c_void) -> *mut c_void;
        // SAFETY: the two could be called differently; an optional function is passed as a pointer.
        let body = unsafe { core::mem::transmute::<Body, Begin>(body) };
        let argument = argument.map_or(ptr::null_mut(), |it| it as *mut c_void);
        let (mut thread, mut attributes) = (0, MaybeUninit::uninit());
        let attributes = attributes.as_mut_ptr();
        // SAFETY: they write only the attributes, which are set up first, and `thread`. A stack of ours is leaked.
        let error = unsafe {
            libc::pthread_attr_init(attributes);
            match stack {
                Stack::Default => 0,
                Stack::Bytes(bytes) => libc::pthread_attr_setstacksize(attributes, bytes),
                Stack::Ours(at, bytes) => {
                    libc::pthread_attr_setstack(attributes, at.as_ptr().cast(), bytes)
                }
            };
            let error = libc::pthread_create(&raw mut thread, attributes, body, argument);
            libc::pthread_attr_destroy(attributes);
            error
        };
        if error == libc::EINVAL {
            // SAFETY: it writes only `thread`.
            let error =
                unsafe { libc::pthread_create(&raw mut thread, ptr::null(), body, argument) };
            return checked(error).map(|()| (Self(thread), false));
        }
        checked(error).map(|()| (Self(thread), true))
    }

    /// What the processor's thread register holds on it.
    pub(super) fn thread_pointer(self) -> usize {
        let own: usize;
        // SAFETY: it only reads the calling thread's own, as the ABI says.
        unsafe {
            #[cfg(target_arch = "x86_64")]
            core::arch::asm!("mov {}, fs:0", out(reg) own, options(nostack, readonly));
            #[cfg(target_arch = "aarch64")]
            core::arch::asm!("mrs {}, tpidr_el0", out(reg) own, options(nostack, nomem));
            // A handle is an address, at the same distance on every thread.
            own.wrapping_sub(libc::pthread_self() as usize).wrapping_add(self.0 as usize)
        }
    }

    pub fn set_policy(self, policy: c_int, priority: u8) -> Result<(), c_int> {
        let parameter = libc::sched_param { sched_priority: priority.into() };
        // SAFETY: the handle is valid, and it reads only the parameter.
        checked(unsafe { libc::pthread_setschedparam(self.0, policy, &raw const parameter) })
    }

    pub fn set_cpus(self, cpus: &Cpus) -> Result<(), c_int> {
        // SAFETY: the handle is valid, and it reads only as many bytes as `cpus` has.
        checked(unsafe {
            libc::pthread_setaffinity_np(self.0, size_of_val(cpus), cpus.as_ptr().cast())
        })
    }
}

fn checked(error: c_int) -> Result<(), c_int> {
    if error == 0 { Ok(()) } else { Err(error) }
}

/// The kernel lets such a thread start no other.
pub fn has_deadline_policy() -> bool {
    // SAFETY: it touches no memory.
    unsafe { libc::sched_getscheduler(0) == libc::SCHED_DEADLINE }
}

pub fn own_cpus() -> Cpus {
    let mut cpus: Cpus = [0; _];
    // SAFETY: it writes only as many bytes as `cpus` has.
    unsafe { libc::sched_getaffinity(0, size_of_val(&cpus), cpus.as_mut_ptr().cast()) };
    cpus
}

pub fn set_own_name(name: &CStr) {
    // SAFETY: it reads only the name.
    unsafe { libc::prctl(libc::PR_SET_NAME, name.as_ptr()) };
}

pub struct Signals(libc::sigset_t);

impl Signals {
    pub fn all() -> Self {
        let mut set = Self::of(&[]);
        // SAFETY: it writes only the set.
        unsafe { libc::sigfillset(&raw mut set.0) };
        set
    }

    pub fn of(signals: &[c_int]) -> Self {
        let mut set = MaybeUninit::zeroed();
        // SAFETY: they write only the set, for which zeros are valid too.
        unsafe {
            libc::sigemptyset(set.as_mut_ptr());
            for signal in signals {
                libc::sigaddset(set.as_mut_ptr(), *signal);
            }
            Self(set.assume_init())
        }
    }

    /// On the calling thread.
    pub fn any_is_blocked() -> bool {
        let mut blocked = Self::of(&[]);
        // SAFETY: the first call writes only the set, and the others read it.
        unsafe {
            libc::pthread_sigmask(libc::SIG_BLOCK, ptr::null(), &raw mut blocked.0);
            (1..=64).any(|signal| libc::sigismember(&raw const blocked.0, signal) == 1)
        }
    }

    /// Runs `work` with these blocked on the calling thread.
    pub fn blocked_for<R>(&self, work: impl FnOnce() -> R) -> R {
        let mut before = Self::of(&[]);
        // SAFETY: it reads the first set, and writes the second.
        unsafe { libc::pthread_sigmask(libc::SIG_BLOCK, &raw const self.0, &raw mut before.0) };
        let result = work();
        // SAFETY: it only reads the set.
        unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &raw const before.0, ptr::null_mut()) };
        result
    }

    pub fn unblock(&self) {
        // SAFETY: it only reads the set.
        unsafe { libc::pthread_sigmask(libc::SIG_UNBLOCK, &raw const self.0, ptr::null_mut()) };
    }

    /// Takes one that is pending, without waiting.
    pub fn discard_one(&self) {
        // SAFETY: it only reads the set and the time.
        unsafe {
            libc::sigtimedwait(&raw const self.0, ptr::null_mut(), &platform::timespec(Nanos(0)))
        };
    }
}
