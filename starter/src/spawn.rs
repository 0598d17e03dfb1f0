//! Starts our threads, so that the host notices them as little as can be.

use crate::message::say_error;
use crate::modules;
use crate::settings::Settings;
use crate::workers::{self, COLLECTOR_NAME, HARVESTER_NAME, Harvest, WRITER_NAME};
use core::ffi::{CStr, c_int, c_void};
use core::mem::MaybeUninit;
use core::ptr;

type Body = extern "C" fn(*mut c_void) -> *mut c_void;

// Under `mlockall` all of a stack is resident, so its size must not follow `ulimit -s`.
const OWN_STACK_BYTES: usize = 256 * 1024;
/// For a thread that calls the application's handlers, or the GPU's driver.
const HOSTING_STACK_BYTES: usize = 1024 * 1024;

/// Whether the writer and the collector both run.
pub fn both(settings: &Settings) -> bool {
    let spawn_both = || {
        let writer = spawn(writer, ptr::null_mut(), Some(OWN_STACK_BYTES))?;
        Ok([writer, spawn(collector, ptr::null_mut(), Some(HOSTING_STACK_BYTES))?])
    };
    start(settings, b"nothing is recorded: ", spawn_both)
}

pub fn harvester(harvest: Harvest, settings: &Settings) {
    extern "C" fn body(harvest: *mut c_void) -> *mut c_void {
        take_name(HARVESTER_NAME);
        // SAFETY: it was made from a `Harvest` just below.
        workers::harvest(unsafe { core::mem::transmute::<*mut c_void, Harvest>(harvest) });
        ptr::null_mut()
    }
    start(settings, b"GPU times are not harvested: ", || {
        Ok([spawn(body, harvest as *mut c_void, Some(HOSTING_STACK_BYTES))?])
    });
}

/// The threads block every signal from birth, so the host's signals stay with the host.
fn start<const N: usize>(
    settings: &Settings,
    otherwise: &[u8],
    spawn_all: impl FnOnce() -> Result<[libc::pthread_t; N], c_int>,
) -> bool {
    let (mut all, mut before) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    // SAFETY: each set is written before it is read.
    unsafe {
        libc::sigfillset(all.as_mut_ptr());
        libc::pthread_sigmask(libc::SIG_SETMASK, all.as_ptr(), before.as_mut_ptr());
    }
    let threads = spawn_all();
    match threads {
        Ok(threads) => schedule(threads, settings),
        Err(error) => say_error([otherwise, b"cannot start a thread"], error),
    }
    // SAFETY: `before` was written above.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, before.as_ptr(), ptr::null_mut()) };
    threads.is_ok()
}

extern "C" fn collector(_: *mut c_void) -> *mut c_void {
    take_name(COLLECTOR_NAME);
    workers::collect();
    ptr::null_mut()
}

extern "C" fn writer(_: *mut c_void) -> *mut c_void {
    take_name(WRITER_NAME);
    workers::write();
    ptr::null_mut()
}

fn take_name(name: &CStr) {
    // SAFETY: it reads only the name.
    unsafe { libc::prctl(libc::PR_SET_NAME, name.as_ptr()) };
}

/// Does what the C library does when the last thread ends. The host's exit handlers expect the stack of
/// one of its own threads.
pub fn exit_on_a_full_stack() {
    extern "C" fn exit(_: *mut c_void) -> *mut c_void {
        // SAFETY: none of the host's threads is left.
        unsafe { libc::exit(0) }
    }
    if spawn(exit, ptr::null_mut(), None).is_err() {
        exit(ptr::null_mut());
    }
}

/// Without a size, or if the C library needs more for itself, the stack has the default size.
fn spawn(
    body: Body,
    argument: *mut c_void,
    stack_bytes: Option<usize>,
) -> Result<libc::pthread_t, c_int> {
    let (mut thread, mut attributes) = (0, MaybeUninit::uninit());
    let attributes = attributes.as_mut_ptr();
    // SAFETY: they write only the attributes, which are set up first, and `thread`.
    let error = unsafe {
        libc::pthread_attr_init(attributes);
        if let Some(bytes) = stack_bytes {
            libc::pthread_attr_setstacksize(attributes, bytes.saturating_add(local_bytes()));
        }
        let error = libc::pthread_create(&raw mut thread, attributes, body, argument);
        libc::pthread_attr_destroy(attributes);
        match error {
            libc::EINVAL => libc::pthread_create(&raw mut thread, ptr::null(), body, argument),
            error => error,
        }
    };
    if error == 0 { Ok(thread) } else { Err(error) }
}

/// The host's thread-local storage, which is taken out of each stack.
fn local_bytes() -> usize {
    let mut sum = 0_usize;
    modules::find(|module| {
        sum = sum.saturating_add(module.thread_local_bytes());
        None::<()>
    });
    sum
}

/// A new thread has its creator's priority, which may be a control loop's.
fn schedule<const N: usize>(threads: [libc::pthread_t; N], settings: &Settings) {
    let each = |set: &dyn Fn(libc::pthread_t) -> c_int| {
        threads.map(set).into_iter().find(|error| *error != 0)
    };
    let policy = |policy, priority: u8| {
        let parameter = libc::sched_param { sched_priority: priority.into() };
        // SAFETY: the threads are never joined or detached, so their handles are valid.
        each(&|thread| unsafe { libc::pthread_setschedparam(thread, policy, &raw const parameter) })
    };
    policy(libc::SCHED_OTHER, 0);
    if let Some(error) =
        (settings.priority != 0).then(|| policy(libc::SCHED_FIFO, settings.priority)).flatten()
    {
        say_error([b"using normal priority: ", b"cannot set RANGEKEEPER_PRIORITY"], error);
    }
    let cpus = &settings.cpus;
    // SAFETY: as above, and it reads only as many bytes as `cpus` has.
    let pin = |thread| unsafe {
        libc::pthread_setaffinity_np(thread, size_of_val(cpus), cpus.as_ptr().cast())
    };
    if let Some(error) = cpus.iter().any(|word| *word != 0).then(|| each(&pin)).flatten() {
        say_error([b"using any processor: ", b"cannot set RANGEKEEPER_CPUS"], error);
    }
}
