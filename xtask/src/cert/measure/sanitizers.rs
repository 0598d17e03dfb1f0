//! The C tests, with AddressSanitizer in the library too.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::json;

use super::instrument::{Instrumented, left_out};
use super::{Evidence, logged};
use crate::cert::trace::results::{Outcome, Results};
use crate::{root, work_dir};

const RUST_FLAGS: &str = "-Zsanitizer=address -Copt-level=1 -Cdebug-assertions=on";
const C_FLAGS: &str = "-fsanitize=address,undefined -fno-sanitize-recover=all";

const SETS_ERRNO: &str = "It expects errno to be 0 in main, and the sanitizer's runtime sets it";
const STAND_IN: &str = "In a child, the library that starts itself has a thread that the sanitizer's runtime does not know of";
const FAULTS: &str = "It writes through a wild pointer on purpose, which the sanitizer reports";
const TOO_SLOW: &str =
    "It holds the library that starts itself to a time, and the sanitizer slows that down";

/// Tests that cannot run beside a sanitizer, and why.
const SKIPPED: [(&str, &str); 18] = [
    ("no_call_changes_errno", SETS_ERRNO),
    ("errno_is_zero_in_main", SETS_ERRNO),
    ("without_memory", "The sanitizer cannot start under its limit on the address space"),
    (
        "anywhere::",
        "It has an allocator of its own, or threads that the C library does not know of",
    ),
    ("neither_a_forked_child_nor_a_child_program_feeds", STAND_IN),
    ("a_forked_child_appends_its_own_run", STAND_IN),
    ("a_forked_child_gets_its_own_log", STAND_IN),
    ("a_forked_child_does_not_call", STAND_IN),
    ("forking_while_another_thread_records", STAND_IN),
    ("a_thread_that_forks_may_exit", STAND_IN),
    ("the_readings_take_no_descriptor", TOO_SLOW),
    ("a_signal_ends_a_program_in_ppoll", FAULTS),
    ("a_signal_is_named_with_its_thread", FAULTS),
    ("however_a_busy_program_dies", FAULTS),
    ("busy_threads_do_not_cost", TOO_SLOW),
    ("the_latency_of_a_growing_queue", TOO_SLOW),
    ("gpu::", "GPU timing is outside the scope"),
    ("a_plugin_that_links", "The sanitizer's runtime cannot be loaded with a plugin"),
];

pub fn measure(logs: &Path) -> Result<Evidence> {
    let build = Instrumented::build(RUST_FLAGS, C_FLAGS)?;
    let planted =
        build.link(&root().join("tests/programs/unterminated.c"), "rangekeeper_strict")?;
    let said = String::from_utf8_lossy(&Command::new(planted).output()?.stderr).into_owned();
    ensure!(said.contains("heap-buffer-overflow"), "a planted fault went unseen:\n{said}");

    // In files, a report counts also if it comes from a child whose status no test looks at.
    let reports = tempfile::tempdir_in(work_dir("cert-work")?)?;
    let options = format!("detect_leaks=0:log_path={}/report", reports.path().display());
    let mut tests = build.c_tests(&SKIPPED);
    tests.env("ASAN_OPTIONS", &options).env("UBSAN_OPTIONS", &options);
    let results = Results::read(&logged(&mut tests, &logs.join("sanitizers.txt"))?);
    let reports = fs::read_dir(&reports)?.map(|file| fs::read_to_string(file?.path()));
    let reports = reports.collect::<Result<Vec<_>, _>>()?;

    let (passed, failed) = (results.count(Outcome::Passed), results.count(Outcome::Failed));
    Ok(Evidence {
        is_met: passed > 0 && failed == 0 && reports.is_empty(),
        finding: format!("{passed} passed, {failed} failed, {} reports", reports.len()),
        figures: json!({"passed": passed, "failed": failed, "reports": reports.len()}),
        details: format!(
            "The library is built with `{RUST_FLAGS}`, and the programs with `{C_FLAGS}`. A read \
             past a buffer, planted for the library to make, was reported. Leaks are not looked \
             for, because the library has no heap. ThreadSanitizer is not run, because it does \
             not model fences. [Log](logs/sanitizers.txt).\n\n{}{}",
            left_out(&SKIPPED),
            String::from_iter(reports.iter().map(|report| format!("```\n{report}\n```\n"))),
        ),
    })
}
