//! `-lrangekeeper`: starts itself when `RANGEKEEPER_OUT` is set, and sends frames to that sink.
//! A collector thread and a writer thread do the work, so that a stuck sink stops no collection.
#![no_std]

mod bell;
mod configuration;
mod descriptor;
mod exit;
mod forward;
#[cfg(feature = "archive")]
mod injection;
mod last_thread;
mod last_words;
mod memory;
mod message;
mod modules;
mod pin;
mod settings;
mod sink;
mod spawn;
mod thread_names;
mod workers;

use descriptor::Descriptor;
use rangekeeper_core::names::Name;
use rangekeeper_core::protocol::lease::Lease;
use rangekeeper_core::time::Nanos;
use rangekeeper_ffi::clock::TimeLine;
use rangekeeper_ffi::platform::{self, executable};
use rangekeeper_ffi::{process, run};
use settings::Settings;

#[cfg(feature = "archive")]
rangekeeper_ffi::forbid_panics!();

/// Read once: a forked child keeps them, whatever has become of its environment.
static SETTINGS: Lease<Settings> = Lease::new(Settings::EMPTY);

#[unsafe(no_mangle)]
extern "C" fn rangekeeper_internal_load() {
    // A refusal says only that we are not wanted, or that a call has come first.
    let _ = process::prepare();
}

#[unsafe(no_mangle)]
fn rangekeeper_library_calls_application() {
    exit::stop_calling_the_application_first();
}

#[unsafe(no_mangle)]
#[cold]
#[inline(never)]
fn rangekeeper_library_wake_harvester() {
    platform::keeping_errno(|| workers::LAUNCHED.ring());
}

/// Harvesting gets a thread of its own, because a driver call may take any time.
#[unsafe(no_mangle)]
extern "C" fn rangekeeper_internal_gpu_harvest_with(harvest: workers::Harvest) {
    platform::unnoticed(|| {
        pin::keep_loaded(harvest as *const _);
        if SETTINGS.try_with(|settings| spawn::harvester(harvest, settings)).is_none() {
            spawn::harvester(harvest, &Settings::EMPTY);
        }
    });
}

#[unsafe(no_mangle)]
fn rangekeeper_library_start(forked: bool) -> bool {
    if forked {
        // SAFETY: the holders would be the parent's threads, which are gone.
        unsafe {
            SETTINGS.give_back();
            workers::SINK.give_back();
        }
    }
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
    if run::begin(Nanos(0), TimeLine::System, executable_path(), boot_id()).is_none() {
        message::say(&[b"nothing is recorded: there is no memory for the collector"]);
        return false;
    }
    // Here and not on the writer: a descriptor that appears while the host runs could take a
    // number that the host expects to get.
    workers::SINK.try_with(|sink| sink.begin(settings));
    last_thread::watch_this_thread();
    let started = spawn::both(settings);
    if started {
        exit::flush_this_process();
    }
    started
}

fn executable_path() -> Name {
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
