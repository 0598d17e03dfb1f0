//! Serial devices, with a pseudo-terminal in their place.

use std::fs::{self, File, OpenOptions};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::PathBuf;

use rangekeeper_tests::steady::{self, FRAME, OUTAGE_CYCLES, Steady};
use rangekeeper_tests::tap::Tap;
use rangekeeper_tests::{Build, LOG, Launch, starting};
use tempfile::NamedTempFile;

use super::OUT;

/// The far end of the wire, and the device, which turns NL into CR NL as a new one does.
fn new_line() -> (File, PathBuf) {
    let flags = libc::O_NOCTTY | libc::O_NONBLOCK;
    let far_end =
        OpenOptions::new().read(true).write(true).custom_flags(flags).open("/dev/ptmx").unwrap();
    let mut number: libc::c_uint = 0;
    // SAFETY: they write only `number`.
    unsafe {
        assert_eq!(libc::unlockpt(far_end.as_raw_fd()), 0);
        assert_eq!(libc::ioctl(far_end.as_raw_fd(), libc::TIOCGPTN, &raw mut number), 0);
    }
    (far_end, format!("/dev/pts/{number}").into())
}

#[test]
fn a_line_that_fills_up_in_mid_frame_passes_every_byte_once_and_unchanged() {
    let ((far_end, device), copy) = (new_line(), NamedTempFile::new().unwrap());
    let program = Steady::start(steady::launch().env(OUT, device));
    program.run_for(OUTAGE_CYCLES);
    let tap = Tap::of_file(copy.path(), far_end);
    program.wait_for_news(copy.path());
    let outcome = program.stop(0);
    drop(tap);
    let bytes = fs::read(copy.path()).unwrap();
    assert!(bytes.contains(&b'\n'));
    assert_eq!(steady::frames(&bytes).count() * FRAME, bytes.len());
    steady::assert_whole(&steady::assert_exact_as_far_as_written(copy.path()), &outcome);
}

#[test]
fn a_line_that_is_unplugged_leaves_no_file_and_is_used_again() {
    let (launch, copy) = (steady::launch(), NamedTempFile::new().unwrap());
    let (link, (far_end, device)) = (launch.path(LOG), new_line());
    symlink(device, &link).unwrap();
    let tap = Tap::of_file(copy.path(), far_end);
    let program = Steady::start(launch);
    program.wait_for_news(copy.path());
    fs::remove_file(&link).unwrap();
    drop(tap);
    program.run_for(OUTAGE_CYCLES);
    let (far_end, device) = new_line();
    symlink(device, &link).expect("the path should have been left free");
    let tap = Tap::of_file(copy.path(), far_end);
    program.wait_for_news(copy.path());
    let outcome = program.stop(1);
    drop(tap);
    steady::assert_whole(&steady::assert_exact_as_far_as_written(copy.path()), &outcome);
}

#[test]
fn the_programs_own_terminal_keeps_its_modes() {
    let (_far_end, device) = new_line();
    let script = r#"stty -g <"$0"; "$@" little <"$0"; stty -g <"$0""#;
    let program = starting(Build::new("sink.c").output());
    let shell = Launch::new("sh").args(["-c", script]).arg(&device).args(program);
    let outcome = shell.env(OUT, &device).succeed_with_warning();
    assert!(outcome.stderr.contains("own terminal"), "{outcome:#?}");
    let modes: Vec<_> = outcome.stdout.lines().collect();
    assert_eq!(modes[0], modes[1]);
}
