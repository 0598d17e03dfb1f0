//! The sampler thread reads each recording thread's waits for a processor, and its page faults.
//!
//! It is a thread of its own for the sake of its descriptors, which the host must not meet.

use super::cgroup::Cgroups;
use super::history::{HISTORIES, History};
use crate::parse::number;
use crate::sys::private::{File, Table};
use crate::sys::usage;
use crate::sys::wakeup::Wakeup;
use core::ffi::CStr;
use core::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use rangekeeper_core::frame::records::{Scheduling, ThreadReading};
use rangekeeper_core::limits::LANES;
use rangekeeper_core::model::{Name, Nanos};
use rangekeeper_ffi::platform;
use rangekeeper_ffi::state::RECORDER;

/// After a round it rests for so many times as long as that took, within these bounds.
const REST_FACTOR: u64 = 700;
const RESTS: (Nanos, Nanos) = (Nanos(50_000_000), Nanos(2_000_000_000));
const FOR_EVER: Nanos = Nanos(3_600_000_000_000);
/// The threads' page faults are read once the process has had so many minor ones, or a major one.
const FEW_FAULTS: u64 = 32;
/// The cgroups are read once a thread has waited so long, and in any case this often.
const SHORT_WAIT_NS: u64 = 1_000_000;
const CGROUP_PERIOD: Nanos = Nanos::SECOND;
/// For a round at the end of the run.
const PATIENCE: Nanos = Nanos(5_000_000);

const ALL: u32 = u32::MAX;

static IS_THERE: AtomicBool = AtomicBool::new(false);
/// The collector has read since the last round; and without that, the sampler has gone to sleep.
static IS_WANTED: AtomicBool = AtomicBool::new(false);
static IS_ASLEEP: AtomicBool = AtomicBool::new(false);
static IS_RETIRED: AtomicBool = AtomicBool::new(false);
/// There is a new incident, whose thread may have waited for any other.
static HAS_INCIDENT: AtomicBool = AtomicBool::new(false);
/// A thread that is to be read now, or `ALL`, or 0.
static ASKED: AtomicU32 = AtomicU32::new(0);
static NEWS: Wakeup = Wakeup::new();
static ANSWERED: Wakeup = Wakeup::new();

/// For a run that begins, also in a forked child.
pub fn begin() {
    [&IS_THERE, &IS_RETIRED].into_iter().for_each(|flag| flag.store(false, Relaxed));
    HISTORIES.try_with(|all| all.clear());
}

pub fn is_there() -> bool {
    IS_THERE.load(Relaxed)
}

pub(super) fn keep_going() {
    IS_WANTED.store(true, Relaxed);
    if IS_ASLEEP.load(Relaxed) {
        NEWS.notify();
    }
}

pub(super) fn ask_about(thread: u32) {
    let _ = ASKED.fetch_update(Relaxed, Relaxed, |it| {
        Some(if it == 0 || it == thread { thread } else { ALL })
    });
    NEWS.notify();
}

pub(super) fn ask_about_incident(thread: u32) {
    HAS_INCIDENT.store(true, Relaxed);
    ask_about(thread);
}

/// So that a fault just before the end has a reading after it.
pub fn read_once_more() {
    if is_there() {
        ANSWERED.wait(Nanos(0));
        ask_about(ALL);
        ANSWERED.wait(PATIENCE);
    }
}

pub fn retire() {
    IS_RETIRED.store(true, Relaxed);
    NEWS.notify();
}

struct Watched {
    thread: u32,
    schedstat: Option<File>,
    running: Option<Nanos>,
    last: Scheduling,
    /// It has run since its page faults were read.
    may_have_faulted: bool,
}

type Lanes = [Option<Watched>; LANES];
/// What the thread keeps on its stack.
pub const STATE_BYTES: usize = size_of::<Lanes>();

struct Sampler<'a> {
    table: Table,
    lanes: &'a mut Lanes,
    cgroups: Cgroups,
    /// Each as of its last reading.
    throttles: (Option<u32>, Nanos),
    faults: [u64; 2],
}

pub fn sample() {
    let Some(table) = Table::new().filter(|it| it.open(c"/proc/thread-self/schedstat").is_some())
    else {
        return;
    };
    let lanes = &mut [const { None }; _];
    let cgroups = Cgroups::find(table);
    let mut sampler =
        Sampler { table, lanes, cgroups, throttles: (None, Nanos(0)), faults: [0; 2] };
    let (own, mut due) = (platform::thread_id(), Nanos(0));
    let mut spent = usage::running(own);
    IS_THERE.store(true, Relaxed);
    while !IS_RETIRED.load(Relaxed) {
        let (asked, now) = (ASKED.swap(0, Relaxed), platform::monotonic());
        let is_due = now >= due && IS_WANTED.swap(false, Relaxed);
        if is_due || asked != 0 {
            let is_of_all = HAS_INCIDENT.swap(false, Relaxed) || is_due || asked == ALL;
            sampler.round(asked, is_of_all, now);
        }
        if asked == ALL {
            ANSWERED.notify();
        }
        if is_due {
            let before = core::mem::replace(&mut spent, usage::running(own));
            let cost = spent.zip(before).map_or(0, |(now, before)| now.saturating_sub(before).0);
            let rest = Nanos(cost.saturating_mul(REST_FACTOR)).max(RESTS.0).min(RESTS.1);
            due = Nanos(now.0.saturating_add(rest.0));
        }
        IS_ASLEEP.store(now >= due, Relaxed);
        NEWS.wait(if now >= due { FOR_EVER } else { due.saturating_sub(now) });
    }
}

impl Sampler<'_> {
    /// The thread that it was asked about gets all that there is to read.
    fn round(&mut self, asked: u32, is_of_all: bool, now: Nanos) {
        let faults @ [minor, major] = usage::page_faults();
        let has_faulted =
            minor.wrapping_sub(self.faults[0]) >= FEW_FAULTS || major != self.faults[1];
        if has_faulted && is_of_all {
            self.faults = faults;
        }
        let mut has_read_cgroups = false;
        for (lane, (thread, known)) in RECORDER.threads().zip(&mut *self.lanes).enumerate() {
            let Some(thread) = thread.filter(|it| is_of_all || *it == asked) else { continue };
            known.take_if(|known| known.thread != thread);
            let watched = known.get_or_insert_with(|| Watched::new(self.table, thread));
            let waited_ns = watched.last.waiting_ns;
            let Some(mut reading) = watched.read(self.table, has_faulted, thread == asked) else {
                continue;
            };
            let has_waited = watched.last.waiting_ns.wrapping_sub(waited_ns) > SHORT_WAIT_NS;
            if !has_read_cgroups
                && (has_waited || now.saturating_sub(self.throttles.1) > CGROUP_PERIOD)
            {
                (self.throttles, has_read_cgroups) = ((self.cgroups.throttles(), now), true);
            }
            reading.scheduling.iter_mut().for_each(|it| it.throttles = self.throttles.0);
            let add =
                || HISTORIES.try_with(|all| History::of_lane(all, lane).map(|it| it.add(reading)));
            // The collector holds them for some microseconds.
            if add().is_none() {
                platform::sleep(Nanos(200_000));
                add();
            }
        }
    }
}

impl Watched {
    fn new(table: Table, thread: u32) -> Self {
        let schedstat = open(table, thread, b"/schedstat\0");
        Self {
            thread,
            schedstat,
            running: None,
            last: Scheduling::default(),
            may_have_faulted: true,
        }
    }

    /// Nothing changes while a thread does not run, so that costs only its clock.
    fn read(&mut self, table: Table, has_faulted: bool, is_asked: bool) -> Option<ThreadReading> {
        self.schedstat.as_ref()?;
        let Some(running) = usage::running(self.thread) else {
            self.schedstat = None;
            return None;
        };
        let (monotonic_ns, mut buffer) = (platform::monotonic().0, [0; 256]);
        let before = self.running.replace(running);
        if before != Some(running) {
            let mut fields =
                self.schedstat.as_ref()?.read(&mut buffer)?.split(|byte| *byte == b' ');
            self.last.waiting_ns = number(fields.nth(1)?)?;
            self.last.user_ns = usage::in_user_code(self.thread)?.0;
            self.may_have_faulted = true;
        }
        let mut is_ready = false;
        if before.is_none() || is_asked || (has_faulted && self.may_have_faulted) {
            // The fields follow the thread's name, which is in brackets.
            let stat = open(table, self.thread, b"/stat\0")?.read(&mut buffer)?;
            let mut fields = stat.rsplit(|byte| *byte == b')').next()?.split(|byte| *byte == b' ');
            is_ready = fields.nth(1)? == b"R";
            self.last.minor_faults = number(fields.nth(6)?)? as u32;
            self.last.major_faults = number(fields.nth(1)?)? as u32;
            self.may_have_faulted = false;
        }
        let scheduling = Some(Scheduling { is_ready, ..self.last });
        Some(ThreadReading { thread: self.thread, monotonic_ns, running_ns: running.0, scheduling })
    }
}

fn open(table: Table, thread: u32, file: &[u8]) -> Option<File> {
    let mut path = Name::numbered(b"/proc/self/task/", thread);
    path.append(file);
    table.open(CStr::from_bytes_until_nul(path.bytes()).ok()?)
}
