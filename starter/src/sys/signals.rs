//! Handlers of our own, and stacks for them to run on.

use super::memory::Mapping;
use core::ffi::{c_int, c_void};
use core::mem;
use core::ptr::{self, NonNull};
use rangekeeper_ffi::platform::{self, ExitKey};

/// The host's own handlers may run on it too.
const STACK_BYTES: usize = 128 * 1024;

/// What a handler is given. It is an address only if the kernel has called the handler with `SA_SIGINFO`.
#[repr(transparent)]
pub struct Given<T>(*mut T);

/// What the kernel says of a signal.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Cause(libc::siginfo_t);

// SAFETY: its addresses are only handed back to the kernel.
unsafe impl Send for Cause {}

impl Cause {
    /// By `kill`, `sigqueue` or a timer, and so at any moment.
    pub fn was_sent(self) -> bool {
        [libc::SI_USER, libc::SI_QUEUE, libc::SI_TIMER].contains(&self.0.si_code)
    }
}

pub type Handler = extern "C" fn(c_int, Given<libc::siginfo_t>, Given<libc::ucontext_t>);

/// How a signal has come to a handler.
pub struct Arrival {
    /// Through another handler.
    pub is_chained: bool,
    pub cause: Option<Cause>,
    context: *mut libc::ucontext_t,
}

fn action(signal: c_int, new: Option<&libc::sigaction>) -> libc::sigaction {
    // SAFETY: zeros are a valid action. The call reads the new one, and writes the old.
    unsafe {
        let mut old = mem::zeroed();
        libc::sigaction(signal, new.map_or(ptr::null(), ptr::from_ref), &raw mut old);
        old
    }
}

/// In `handler`, with what that was given.
pub fn arrival(
    signal: c_int,
    handler: Handler,
    (cause, context): (Given<libc::siginfo_t>, Given<libc::ucontext_t>),
) -> Arrival {
    let installed = action(signal, None);
    let is_ours = installed.sa_sigaction == handler as usize;
    let is_chained = !is_ours && installed.sa_sigaction != libc::SIG_DFL;
    if !is_ours || installed.sa_flags & libc::SA_SIGINFO == 0 {
        return Arrival { is_chained, cause: None, context: ptr::null_mut() };
    }
    // SAFETY: it could be any number; the kernel has called us with `SA_SIGINFO`.
    let cause = unsafe { cause.0.as_ref() }.copied().map(Cause);
    Arrival { is_chained, cause, context: context.0 }
}

pub fn handle_if_default(signal: c_int, handler: Handler) {
    let mut ours = action(signal, None);
    if ours.sa_sigaction != libc::SIG_DFL {
        return;
    }
    ours.sa_sigaction = handler as usize;
    // Only these tell of a stack overflow, and the host's own signal stack may be too small for us.
    let is_of_memory = [libc::SIGSEGV, libc::SIGBUS].contains(&signal);
    ours.sa_flags =
        libc::SA_SIGINFO | libc::SA_RESTART | if is_of_memory { libc::SA_ONSTACK } else { 0 };
    // SAFETY: it writes only the set.
    unsafe { libc::sigfillset(&raw mut ours.sa_mask) };
    // Another thread may have installed one just now.
    let old = action(signal, Some(&ours));
    if old.sa_sigaction != libc::SIG_DFL && old.sa_sigaction != ours.sa_sigaction {
        action(signal, Some(&old));
    }
}

impl Arrival {
    /// Has the signal take its default action as the handler returns, so that a core dump shows where it came.
    /// `first` is its cause if it has been put off.
    pub fn pass_on(&self, signal: c_int, first: Option<Cause>) {
        platform::signals::handle(signal, None);
        let (process, thread) = (platform::process_id(), platform::thread_id());
        let cause = first.as_ref().or(self.cause.as_ref()).map_or(ptr::null(), ptr::from_ref);
        // SAFETY: the kernel only reads the cause. The context is null or that of this handler.
        unsafe {
            if libc::syscall(libc::SYS_rt_tgsigqueueinfo, process, thread, signal, cause) != 0 {
                libc::raise(signal);
            }
            // After `sigsuspend` or `ppoll` it would be blocked again.
            if let Some(context) = self.context.as_mut() {
                libc::sigdelset(&raw mut context.uc_sigmask, signal);
            }
        }
    }
}

fn signal_stack(new: Option<libc::stack_t>) -> libc::stack_t {
    let mut old = libc::stack_t { ss_sp: ptr::null_mut(), ss_flags: 0, ss_size: 0 };
    // SAFETY: it reads the new one, whose memory stays until it is taken away again, and writes the old.
    unsafe { libc::sigaltstack(new.as_ref().map_or(ptr::null(), ptr::from_ref), &raw mut old) };
    old
}

/// The key that frees each thread's stack.
pub fn key_of_stacks() -> Option<ExitKey> {
    extern "C" fn free(stack: *mut c_void) {
        let none = libc::stack_t { ss_sp: ptr::null_mut(), ss_flags: libc::SS_DISABLE, ss_size: 0 };
        if signal_stack(None).ss_sp == stack {
            signal_stack(Some(none));
        }
        if let Some(stack) = NonNull::new(stack).filter(|_| signal_stack(None).ss_sp != stack) {
            // SAFETY: `give_stack` leaked it, and the kernel no longer has it.
            drop(unsafe { Mapping::take_back(stack.cast(), STACK_BYTES) });
        }
    }
    ExitKey::new(free)
}

/// Lets the calling thread run a handler when its stack has overflowed, unless it can already.
pub fn give_stack(key: ExitKey) {
    // SAFETY: it only reads the thread's value.
    let has_had_one = !unsafe { libc::pthread_getspecific(key.0) }.is_null();
    if !has_had_one
        && signal_stack(None).ss_flags & libc::SS_DISABLE != 0
        && let Ok(stack) = Mapping::for_stack(STACK_BYTES)
    {
        let ss_sp = stack.leak().as_ptr().cast();
        signal_stack(Some(libc::stack_t { ss_sp, ss_flags: 0, ss_size: STACK_BYTES }));
        // SAFETY: it only stores the value.
        unsafe { libc::pthread_setspecific(key.0, ss_sp) };
    }
}
