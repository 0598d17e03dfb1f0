//! What the system counts of the process's threads, where that needs no file.

use core::mem::MaybeUninit;
use rangekeeper_core::model::Nanos;

/// The kernel makes the clock of a thread from its id and these bits.
const OF_THREAD: libc::clockid_t = 4;
const USER: libc::clockid_t = 1;
const EXACT: libc::clockid_t = 2;

/// `None` once the thread has gone.
pub fn running(thread: u32) -> Option<Nanos> {
    read(thread, EXACT)
}

/// Its time outside the kernel, as the system's tick samples it.
pub fn in_user_code(thread: u32) -> Option<Nanos> {
    read(thread, USER)
}

fn read(thread: u32, kind: libc::clockid_t) -> Option<Nanos> {
    let (clock, mut time) =
        ((!thread << 3).cast_signed() | OF_THREAD | kind, MaybeUninit::uninit());
    // SAFETY: it writes only `time`, and all of it if it succeeds.
    let time = unsafe {
        (libc::clock_gettime(clock, time.as_mut_ptr()) == 0).then(|| time.assume_init())
    }?;
    let whole = time.tv_sec.cast_unsigned().wrapping_mul(Nanos::SECOND.0);
    Some(Nanos(whole.wrapping_add(time.tv_nsec.cast_unsigned())))
}

/// The process's minor and major page faults.
pub fn page_faults() -> [u64; 2] {
    let mut usage = MaybeUninit::zeroed();
    // SAFETY: it writes only `usage`, for which zeros are valid too.
    let usage = unsafe {
        libc::getrusage(libc::RUSAGE_SELF, usage.as_mut_ptr());
        usage.assume_init()
    };
    [usage.ru_minflt, usage.ru_majflt].map(i64::cast_unsigned)
}
