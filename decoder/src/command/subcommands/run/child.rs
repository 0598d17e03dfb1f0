//! Runs a program, and outlives the signals that end it.

use crate::command::subcommands::signals::is_ignored;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;
use std::ffi::c_int;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// The terminal sends these to the program too.
const FROM_THE_KEYBOARD: [c_int; 2] = [SIGINT, SIGQUIT];
/// These ask us to end, so the program has to.
const FORWARDED: [c_int; 2] = [SIGTERM, SIGHUP];

/// Returns the exit status as a shell gives it: 128 plus the signal, if one ended the program.
pub fn run(command: &mut Command) -> io::Result<u8> {
    // A handler would undo `nohup` for the program, which inherits only that a signal is ignored.
    let handled = FROM_THE_KEYBOARD.into_iter().chain(FORWARDED).filter(|&s| !is_ignored(s));
    let handled: Vec<_> = handled.collect();
    let ended = Arc::new(AtomicBool::new(false));
    for &signal in &handled {
        signal_hook::flag::register_conditional_default(signal, Arc::clone(&ended))?;
    }
    let mut signals = Signals::new(&handled)?;
    let (listener, mut child) = (signals.handle(), command.spawn()?);
    let process = child.id();
    let status = std::thread::scope(|scope| {
        scope.spawn(|| {
            for signal in signals.forever().filter(|signal| FORWARDED.contains(signal)) {
                send(signal, process);
            }
        });
        let status = child.wait();
        listener.close();
        status
    })?;
    ended.store(true, Ordering::SeqCst);
    Ok(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8)
}

#[expect(unsafe_code)]
fn send(signal: c_int, process: u32) {
    // SAFETY: the call takes no pointer. A child's id is positive, so it names no process group.
    unsafe { libc::kill(process.cast_signed(), signal) };
}
