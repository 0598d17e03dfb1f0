//! Starts to record, in a process and in each forked child.

use crate::loader::{forward, pin};
use crate::settings::Settings;
use crate::sys::descriptor::{self, Descriptor};
use crate::threads::{collector, last_thread, writer};
use crate::{exit, message, watchdog};
use rangekeeper_core::model::{Name, Nanos};
use rangekeeper_core::sync::lease::Lease;
use rangekeeper_ffi::clock::TimeLine;
use rangekeeper_ffi::platform::executable;
use rangekeeper_ffi::run;

/// Read once: a forked child keeps them, whatever has become of its environment.
pub static SETTINGS: Lease<Settings> = Lease::new(Settings::EMPTY);

/// Says whether the library records.
pub fn if_wanted(forked: bool) -> bool {
    let on = SETTINGS.try_with(|settings| (forked || settings.read()) && start(settings, forked))
        == Some(true);
    if !on && !forked {
        forward::pass_calls_on();
    }
    on
}

fn start(settings: &Settings, forked: bool) -> bool {
    if !forked {
        forward::keep_calls();
        pin::moment_passed();
    }
    if run::begin(Nanos(0), TimeLine::System, boot_id()).is_none() {
        message::say(&[b"nothing is recorded: there is no memory for the collector"]);
        return false;
    }
    // Here and not on the writer: a descriptor that appears while the host runs could take a
    // number that the host expects to get.
    writer::SINK.try_with(|sink| sink.begin(settings));
    if !forked {
        watchdog::begin();
    }
    last_thread::watch_this_thread();
    let started = collector::start_with_writer(settings);
    if started {
        exit::flush_this_process();
    }
    started
}

pub fn executable_path() -> Name {
    let mut path = [0; 256];
    descriptor::read_link(c"/proc/self/exe", &mut path).map_or_else(executable::path, Name::new)
}

fn boot_id() -> Name {
    let mut text = [0; 64];
    let file = Descriptor::open(libc::AT_FDCWD, c"/proc/sys/kernel/random/boot_id", libc::O_RDONLY);
    file.ok()
        .and_then(|file| file.read(&mut text))
        .map_or(Name::EMPTY, |text| Name::new(text.trim_ascii()))
}
