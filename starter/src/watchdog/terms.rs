//! What systemd asks for in the environment, as sd_notify(3) and sd_watchdog_enabled(3) describe it.

use crate::message::say;
use crate::parse::number;
use crate::settings::{WATCHDOG, setting};
use crate::sys::process::variable;
use crate::sys::socket::LocalAddress;
use core::ffi::CStr;
use rangekeeper_core::model::Nanos;
use rangekeeper_ffi::platform;

/// However short the timeout is, the collector must leave the processor to the host.
pub const SHORTEST_PAUSE: Nanos = Nanos(1_000_000);
/// A feed is due after half of the timeout, and has two polls in that time.
const SHORTEST_TIMEOUT: Nanos = Nanos(4 * SHORTEST_PAUSE.0);

pub const NOT_FED: &[u8] = b"the watchdog is not fed: ";

/// A copy, because the host may unset the variables.
pub struct Terms {
    pub address: LocalAddress,
    pub timeout: Nanos,
}

impl Terms {
    /// `None` unless this process is to feed the watchdog. If that was asked for, one line says why not.
    pub fn read() -> Option<Self> {
        let is_systemd = |text: &[u8]| text.eq_ignore_ascii_case(b"systemd").then_some(());
        setting(WATCHDOG, b"systemd; no watchdog is fed", is_systemd)?;
        let address = required(
            c"NOTIFY_SOCKET",
            b"a path or @name of a socket; no watchdog is fed",
            address,
        )?;
        let timeout =
            required(c"WATCHDOG_USEC", b"a number of microseconds; no watchdog is fed", timeout)?;
        if variable(c"WATCHDOG_PID")
            .is_some_and(|id| number(id) != Some(platform::process_id().into()))
        {
            let advice = b"WATCHDOG_PID names another process; a start script needs `exec`";
            say(&[NOT_FED, advice]);
            return None;
        }
        if timeout < SHORTEST_TIMEOUT {
            say(&[b"WATCHDOG_USEC is under 4 ms, so the watchdog may not be fed in time"]);
        }
        Some(Self { address, timeout })
    }
}

fn required<T>(name: &CStr, expected: &[u8], parse: fn(&[u8]) -> Option<T>) -> Option<T> {
    if variable(name).is_none() {
        say(&[
            NOT_FED,
            name.to_bytes(),
            b" is not set; systemd sets it for a unit with WatchdogSec=",
        ]);
    }
    setting(name, expected, parse)
}

fn address(text: &[u8]) -> Option<LocalAddress> {
    match text {
        [b'/', _, ..] => LocalAddress::of_path(text),
        [b'@', name @ ..] if !name.is_empty() => LocalAddress::of_abstract_name(name),
        _ => None,
    }
}

fn timeout(text: &[u8]) -> Option<Nanos> {
    number(text).filter(|micros| *micros != 0).map(|micros| Nanos(micros.saturating_mul(1000)))
}
