//! The whole-product tests, with their programs built for aarch64 and run under qemu-user.

use std::io::{BufRead, BufReader};
use std::process::{ExitCode, Stdio};

use anyhow::{Context, Result};

use crate::cargo;

pub const AARCH64: &str = "aarch64-unknown-linux-gnu";
/// Tells the tests' harness which target to build for.
pub const TARGET_VARIABLE: &str = "RANGEKEEPER_TEST_TARGET";
/// The words that go before an aarch64 program. The folder is Debian's. The static build, because
/// Debian 12's other one aborts when a forked child starts a thread.
pub const EMULATOR: [&str; 3] = ["qemu-aarch64-static", "-L", "/usr/aarch64-linux-gnu"];

/// The tests that qemu-user cannot serve, and why.
const SKIPPED: [(&str, &str); 25] = [
    ("the_process_ends_with_its_last_thread_when_main_has_left", OWN_THREAD),
    ("after_pthread_exit_in_main_the_process_ends_flushed_with_its_last_thread", OWN_THREAD),
    ("pthread_exit_ends_a_process_that_never_made_a_call", OWN_THREAD),
    (
        "the_librarys_threads_block_every_signal",
        "/proc shows qemu's signal mask, not the program's",
    ),
    ("the_log_never_takes_the_place_of_a_closed_standard_stream", EXEC),
    ("a_reader_that_goes_away_raises_no_signal", EXEC),
    ("is_stopped_inside_a_tally", "the program steps itself with x86's trap flag"),
    ("prebuilt::running", "`run` would look at qemu, and not at the program"),
    ("a_burst_of_8192_new_rows", MANY_ROWS),
    ("ranges_past_the_end_of_the_table", MANY_ROWS),
    ("a_hundred_families_of_ids", MANY_ROWS),
    ("every_output_has_the_folded_rows", MANY_ROWS),
    ("the_names_of_real_stacks", MANY_ROWS),
    ("random_mixes_of_things_and_ids", MANY_ROWS),
    ("a_signal_is_named_with_its_thread", SIGNALS),
    ("a_fault_in_an_alarms_handler", SIGNALS),
    ("however_a_busy_program_dies", SIGNALS),
    ("a_crash_inside_a_poll", SIGNALS),
    ("processor::", "it simulates faults of an x86-64 processor"),
    ("simulated_clocks::", "it traps the readings of an x86-64 processor's counter"),
    ("a_known_name_takes_the_short_way", "the program steps itself with x86's trap flag"),
    ("an_orderly_end_waits", BUSY_THREADS),
    ("busy_threads_do_not_cost", BUSY_THREADS),
    ("causes::", "the times and the descriptors would be qemu's"),
    ("burst::", "qemu has this machine's memory ordering, so they only repeat the native run"),
];
const OWN_THREAD: &str = "qemu has a thread of its own, which outlives the program's last";
const MANY_ROWS: &str = "qemu takes too long to write thousands of rows at exit";
const SIGNALS: &str = "qemu prints a line at a crash, and aborts at some";
const BUSY_THREADS: &str = "qemu's threads wait for each other's translations";
const EXEC: &str = "the program executes itself, and qemu does not follow an exec";

/// What the library says when exit has waited long enough.
pub(crate) const LATE_EXIT: &str = "the log took too long at exit";
/// What the tests say of a hang. A fork under qemu 7 can leave one of qemu's own locks held, if another thread has it.
const HANG: &str = "timed out waiting for";

pub fn test_aarch64(arguments: &[String]) -> Result<ExitCode> {
    let mut arguments = arguments.to_vec();
    for (name, reason) in SKIPPED {
        eprintln!("Skipping {name}: {reason}");
        arguments.extend(["--skip", name].map(String::from));
    }
    let Some(printed) = failure_of(&arguments)? else { return Ok(ExitCode::SUCCESS) };
    // On a busy machine, translating the code of the last flush can take qemu that long.
    let Some(mut late) = failed_only_by(&[LATE_EXIT, HANG], &printed) else {
        return Ok(ExitCode::FAILURE);
    };
    eprintln!("These only ran out of time, and run once more, one at a time");
    late.extend(["--exact", "--test-threads=1"].map(String::from));
    Ok(failure_of(&late)?.map_or(ExitCode::SUCCESS, |_| ExitCode::FAILURE))
}

/// Shows the tests' output as it comes, and returns it if they fail.
fn failure_of(arguments: &[String]) -> Result<Option<String>> {
    let mut test = cargo();
    // The whole workspace, so that the features are those of `cargo test`, and nothing is rebuilt.
    test.args(["test", "--locked", "--workspace", "--test=product", "--"]).args(arguments);
    let mut child = test.env(TARGET_VARIABLE, AARCH64).stdout(Stdio::piped()).spawn()?;
    let mut printed = String::new();
    for line in BufReader::new(child.stdout.take().context("cargo has no output")?).lines() {
        let line = line? + "\n";
        print!("{line}");
        printed += &line;
    }
    Ok((!child.wait()?.success()).then_some(printed))
}

/// The names of the failed tests, if each of them has one of these texts in its output.
pub(crate) fn failed_only_by(causes: &[&str], printed: &str) -> Option<Vec<String>> {
    let late = |failure: &str| {
        Some(
            failure
                .split_once(' ')
                .filter(|it| causes.iter().any(|cause| it.1.contains(cause)))?
                .0
                .into(),
        )
    };
    let names: Vec<_> = printed.split("\n---- ").skip(1).map(late).collect::<Option<_>>()?;
    (!names.is_empty() && printed.contains(&format!(" {} failed;", names.len()))).then_some(names)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_other_failure_gets_a_second_run() {
        let only_late_exits = |printed: &str| failed_only_by(&[LATE_EXIT], printed);
        assert_eq!(only_late_exits(&format!("\n---- a stdout ----\n{HANG}\n; 1 failed;")), None);
        let late = format!("\n---- a::b stdout ----\n{LATE_EXIT}\n");
        assert_eq!(only_late_exits(&format!("{late}; 1 failed;")).unwrap(), ["a::b"]);
        assert_eq!(only_late_exits(&format!("{late}\n---- c stdout ----\n; 2 failed;")), None);
        assert_eq!(only_late_exits("error: could not compile"), None);
    }
}
