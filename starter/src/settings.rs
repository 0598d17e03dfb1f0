//! The environment variables. One that cannot work is explained, and its default is used.

use crate::message::{self, say};
use crate::parse::{number, split_once};
use crate::sink::destination::{self, Destination};
use crate::sys::process::{c_variable, variable, working_folder};
use crate::sys::thread::{Cpus, own_cpus};
use crate::{configuration, reserve};
use core::ffi::CStr;
use heapless::Vec;
use rangekeeper_core::sync::lease::Lease;
use rangekeeper_ffi::clock::{self, Choice};
use rangekeeper_ffi::convention;
use rangekeeper_ffi::labels::add_label;

const OUT: &CStr = c"RANGEKEEPER_OUT";
pub const WATCHDOG: &CStr = c"RANGEKEEPER_WATCHDOG";

pub const PATH_BYTES: usize = 4096;
const DEFAULT_MAX_SIZE: u64 = 1 << 30;
const SMALLEST_MAX_SIZE: u64 = 4096;

pub type Path = Vec<u8, PATH_BYTES>;

/// Read once: a forked child keeps them, whatever has become of its environment.
pub static SETTINGS: Lease<Settings> = Lease::new(Settings::EMPTY);

pub struct Settings {
    /// The working folder at load, with its slash, if `out` is relative.
    pub folder: Path,
    pub destination: Destination,
    /// The destination's path, with `%p` still in it.
    pub out: Path,
    pub max_size: u64,
    pub syncs: bool,
    pub catches: bool,
    /// For `SCHED_FIFO`, or 0 for normal priority.
    pub priority: u8,
    /// All zeros leaves them as they are.
    pub cpus: Cpus,
}

impl Settings {
    pub const EMPTY: Self = Self {
        folder: Vec::new(),
        destination: Destination::Nowhere,
        out: Vec::new(),
        max_size: 0,
        syncs: false,
        catches: false,
        priority: 0,
        cpus: [0; _],
    };

    /// Whether we are asked to start, and can.
    pub fn read(&mut self) -> bool {
        if !is_wanted() {
            return false;
        }
        message::remember_standard_error();
        // A slip in the log's setting must not have the service killed by its watchdog.
        if !variable(OUT).is_some_and(|out| self.read_out(out)) && variable(WATCHDOG).is_none() {
            return false;
        }
        // Labels and a configuration need it.
        if !reserve::begin() {
            return false;
        }
        self.max_size = setting(
            c"RANGEKEEPER_MAX_SIZE",
            b"a size of 4 KiB or more, such as 200M; using 1 GiB",
            size,
        )
        .unwrap_or(DEFAULT_MAX_SIZE);
        self.syncs = setting(c"RANGEKEEPER_SYNC", b"1 or 0; not syncing", switch).unwrap_or(false);
        self.catches =
            setting(c"RANGEKEEPER_CATCH", b"1 or 0; catching no signal", switch).unwrap_or(false);
        self.priority = setting(
            c"RANGEKEEPER_PRIORITY",
            b"a number from 1 to 99; using normal priority",
            priority,
        )
        .unwrap_or(0);
        // A thread that starts later, such as the harvester, must not get those of a pinned control loop.
        self.cpus = setting(c"RANGEKEEPER_CPUS", b"a list such as 0,2-3; using any", cpus)
            .unwrap_or_else(own_cpus);
        setting(
            c"RANGEKEEPER_LABELS",
            b"at most 32 short key=value pairs with commas between; keeping those that are",
            labels,
        );
        if let Some(choice) =
            setting(c"RANGEKEEPER_CLOCK", b"cycle-counter or monotonic; using the default", clock)
        {
            clock::choose(choice);
        }
        if let Some(path) = c_variable(c"RANGEKEEPER_CONFIG") {
            configuration::load(path);
        }
        true
    }

    /// Whether it can work. If not, the destination stays as it is.
    fn read_out(&mut self, out: &[u8]) -> bool {
        let (destination, path) = match destination::parse(out) {
            Ok(parsed) => parsed,
            Err(advice) => {
                say(&[
                    b"nothing is recorded: RANGEKEEPER_OUT is \"",
                    out,
                    b"\", but should be ",
                    advice,
                ]);
                return false;
            }
        };
        if path.iter().any(|part| self.out.extend_from_slice(part).is_err()) {
            say(&[b"RANGEKEEPER_OUT is too long for a path, so nothing is recorded"]);
            return false;
        }
        self.destination = destination;
        if !self.out.starts_with(b"/") && !matches!(destination, Destination::Udp(_)) {
            self.read_working_folder();
        }
        true
    }

    /// Without one, the path stays relative.
    fn read_working_folder(&mut self) {
        if let Some(folder) = working_folder(&mut [0; PATH_BYTES - 1]) {
            let _ = self.folder.extend_from_slice(folder.to_bytes());
            let _ = self.folder.push(b'/');
        }
    }
}

/// Whether the environment asks the library to start.
pub fn is_wanted() -> bool {
    variable(OUT).or(variable(WATCHDOG)).is_some()
}

pub fn setting<T>(name: &CStr, expected: &[u8], parse: fn(&[u8]) -> Option<T>) -> Option<T> {
    let text = variable(name)?.trim_ascii();
    let value = parse(text);
    if value.is_none() {
        say(&[name.to_bytes(), b" is \"", text, b"\", but should be ", expected]);
    }
    value
}

/// K, M and G are powers of 1024, as are KiB and its kin. KB and its kin are powers of 1000.
fn size(text: &[u8]) -> Option<u64> {
    let (digits, unit) =
        text.split_at_checked(text.iter().take_while(|byte| byte.is_ascii_digit()).count())?;
    let (power, rest) = match unit.trim_ascii() {
        [] | [b'B' | b'b'] => (0, [].as_slice()),
        [prefix, rest @ ..] => {
            (b"kmgt".iter().zip(1..=4).find(|(it, _)| it.eq_ignore_ascii_case(prefix))?.1, rest)
        }
    };
    let base: u64 = match rest {
        [] | [b'i' | b'I'] | [b'i' | b'I', b'B' | b'b'] => 1024,
        [b'B' | b'b'] => 1000,
        _ => return None,
    };
    number(digits)?.checked_mul(base.checked_pow(power)?).filter(|size| *size >= SMALLEST_MAX_SIZE)
}

fn switch(text: &[u8]) -> Option<bool> {
    let is = |words: [&str; 4]| words.iter().any(|word| text.eq_ignore_ascii_case(word.as_bytes()));
    let is_on = is(["1", "on", "true", "yes"]);
    (is_on || is(["0", "off", "false", "no"])).then_some(is_on)
}

fn priority(text: &[u8]) -> Option<u8> {
    number(text).filter(|priority| (1..=99).contains(priority)).map(|priority| priority as u8)
}

fn cpus(text: &[u8]) -> Option<Cpus> {
    let mut cpus: Cpus = [0; _];
    for range in text.split(|byte| *byte == b',') {
        let (first, last) = split_once(range, b'-').unwrap_or((range, range));
        let range = Some(number(first)?..=number(last)?).filter(|range| !range.is_empty())?;
        for cpu in range {
            *cpus.get_mut((cpu / 64) as usize)? |= 1 << (cpu % 64);
        }
    }
    Some(cpus)
}

fn labels(text: &[u8]) -> Option<()> {
    let pairs = text.split(|byte| *byte == b',').filter(|pair| !pair.trim_ascii().is_empty());
    let refused = pairs.filter(|pair| {
        split_once(pair, b'=').is_none_or(|(key, value)| {
            add_label(key.trim_ascii(), value.trim_ascii()) != convention::OK
        })
    });
    (refused.count() == 0).then_some(())
}

fn clock(text: &[u8]) -> Option<Choice> {
    let is = |word: &[u8]| text.eq_ignore_ascii_case(word);
    if is(b"cycle-counter") || is(b"cycle_counter") {
        Some(Choice::CycleCounter)
    } else {
        is(b"monotonic").then_some(Choice::Monotonic)
    }
}
