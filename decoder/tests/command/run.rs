//! `rangekeeper run`, with shell scripts in the part of the relinked program.

use crate::logs::{self, Writer};
use crate::{Outcome, column, feed, rangekeeper, unwrapped};
use serde_json::json;
use std::fs;
use std::os::unix::process::CommandExt;
use std::path::Path;

/// Appends standard input to the log, whose name it expands as the library does.
const WRITE_LOG: &str =
    r#"cat >> "$(printf %s "$RANGEKEEPER_OUT" | sed "s/%%/\x01/g; s/%p/$$/g; s/\x01/%/g")""#;

/// Runs `script` in a process group of its own, as a shell runs a job.
fn run(folder: &Path, options: &[&str], script: &str, log: &[u8]) -> Outcome {
    let mut command = rangekeeper(&["run"]);
    command.args(options).args(["--", "sh", "-c", script]).current_dir(folder).process_group(0);
    feed(command.env("TMPDIR", folder), log)
}

fn run_anywhere(script: &str, log: &[u8]) -> Outcome {
    run(tempfile::tempdir().unwrap().path(), &[], script, log)
}

#[test]
fn the_program_keeps_its_streams_and_status_and_leaves_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let script = format!("echo out; echo err >&2; {WRITE_LOG}; exit 7");
    let outcome = run(folder.path(), &[], &script, &logs::robot());
    assert_eq!((outcome.status, outcome.err.as_str()), (Some(7), "err\n"));
    assert!(outcome.out.starts_with("out\nRange ") && outcome.out.contains("plan"));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[test]
fn only_this_run_is_reported_from_a_log_that_is_kept() {
    for (out, old) in [("a.rkf", "a.rkf"), ("a-%p-%p.rkf", "a-1-1.rkf"), ("5%%p.rkf", "5%p.rkf")] {
        let folder = tempfile::TempDir::with_prefix("100%p").unwrap();
        fs::write(folder.path().join(old), logs::single(1, "old", 1)).unwrap();
        let (script, new) = (format!("cd /; {WRITE_LOG}"), logs::single(2, "new", 1));
        let outcome = run(folder.path(), &["--out", out, "--format=json"], &script, &new);
        assert_eq!(column(&outcome.json()["ranges"], "name"), json!(["new"]), "{out}");
        let kept =
            fs::read_dir(&folder).unwrap().map(|file| file.unwrap().metadata().unwrap().len());
        assert_eq!(kept.sum::<u64>(), 2 * logs::FRAME as u64, "{out}");
    }
}

#[test]
fn a_folder_stays_a_folder_and_only_its_new_logs_are_reported() {
    let folder = tempfile::tempdir().unwrap();
    for (run_id, out) in [(1, "logs/today/"), (2, "logs/today")] {
        let script = format!(r#"cat > "$RANGEKEEPER_OUT"rangekeeper-000000000{run_id}.rkf"#);
        let log = logs::single(run_id, out, 1);
        let outcome = run(folder.path(), &["--out", out, "--format=json"], &script, &log);
        assert_eq!(column(&outcome.json()["ranges"], "name"), json!([out]));
    }
    assert_eq!(fs::read_dir(folder.path().join("logs/today")).unwrap().count(), 2);
}

#[test]
fn the_report_follows_a_program_that_a_signal_ended() {
    // Ctrl-C goes to the whole group; a service manager's SIGTERM may reach us alone. Tests that
    // run in the background inherit an ignored SIGINT, so the first script ends itself.
    let scripts = [("kill -INT 0; exit 130", 130), ("kill -TERM $PPID; exec sleep 20", 143)];
    for (script, status) in scripts {
        let outcome = run_anywhere(&format!("{WRITE_LOG}; {script}"), &logs::robot());
        assert!(outcome.out.contains("plan"), "{script}: {}", outcome.err);
        assert_eq!(outcome.status, Some(status), "{script}");
    }
}

#[test]
fn a_program_that_was_not_relinked_gets_the_link_line() {
    let outcome = run(tempfile::tempdir().unwrap().path(), &["--relinked-only"], "true", b"");
    assert_eq!((outcome.status, outcome.out.as_str()), (Some(0), ""));
    assert!(outcome.err.contains("not relinked"), "{}", outcome.err);
    assert!(outcome.err.contains("/lib -lrangekeeper"), "{}", outcome.err);
}

#[test]
fn the_link_line_names_the_libraries_beside_the_command() {
    let prefix = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let [bin, lib] = ["bin", "lib"].map(|name| prefix.path().canonicalize().unwrap().join(name));
    for folder in [&bin, &lib] {
        fs::create_dir(folder).unwrap();
    }
    fs::write(lib.join("librangekeeper.a"), "").unwrap();
    fs::hard_link(env!("CARGO_BIN_EXE_rangekeeper"), bin.join("rangekeeper")).unwrap();
    let err =
        feed(std::process::Command::new(bin.join("rangekeeper")).args(["run", "true"]), b"").err;
    assert!(err.contains(&format!("-L{} -lrangekeeper", lib.display())), "{err}");
}

#[test]
fn an_empty_log_means_an_early_and_abnormal_end() {
    let outcome = run_anywhere(&format!("{WRITE_LOG}; kill -KILL $$"), b"");
    assert_eq!(outcome.status, Some(137));
    assert!(outcome.err.contains("within its first 50 ms"), "{}", outcome.err);
    assert!(!outcome.err.contains("not relinked"), "{}", outcome.err);
}

#[test]
fn a_log_without_rows_gets_the_likely_causes() {
    let out = unwrapped(&run_anywhere(WRITE_LOG, &Writer::new(1).finish()).out);
    for cause in ["NVTX_DISABLE", "NVTX_INJECTION64_PATH", "shared libraries", "no annotation"] {
        assert!(out.contains(cause), "{out}");
    }
}

#[test]
fn nothing_runs_when_the_log_has_no_place() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("b.toml"), "window = '1 s'").unwrap();
    for out in ["missing/a.rkf", "%p/a.rkf", "%p/", "dlt://", "b.toml"] {
        let outcome = run(folder.path(), &["--out", out], "echo ran", b"");
        assert_eq!((outcome.status, outcome.out.as_str()), (Some(2), ""));
        assert!(outcome.err.starts_with(&format!("rangekeeper: {out}: ")), "{}", outcome.err);
    }
}

#[test]
fn a_missing_program_is_bad_usage() {
    let outcome = feed(&mut rangekeeper(&["run", "--", "./missing"]), b"");
    assert_eq!(outcome.status, Some(2));
    assert!(outcome.err.starts_with("rangekeeper: cannot run ./missing: "), "{}", outcome.err);
}

#[test]
fn a_configuration_reaches_the_program_compiled_wherever_that_goes() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.toml"), "[[range]]\nname = 'plan'\nmax = '60 ms'").unwrap();
    fs::write(folder.path().join("a.rkc"), crate::wire::hex_block(1)).unwrap();
    let script = r#"copy=$PWD/copy; cd /; cat "$RANGEKEEPER_CONFIG" > "$copy""#;
    for file in ["a.toml", "a.rkc"] {
        assert_eq!(run(folder.path(), &["--config", file], script, b"").status, Some(0));
        assert_eq!(fs::read(folder.path().join("copy")).unwrap(), crate::wire::hex_block(1));
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 3);
    }
}

#[test]
fn nothing_runs_with_a_bad_configuration() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.toml"), "window = 5").unwrap();
    let outcome = run(folder.path(), &["--config", "a.toml"], "echo ran", b"");
    assert_eq!((outcome.status, outcome.out.as_str()), (Some(2), ""));
    assert!(outcome.err.contains("a.toml:1: "), "{}", outcome.err);
}

#[test]
fn a_program_that_no_entry_with_a_process_is_for_gets_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    for (process, is_warned) in [("robot", false), ("robto", true)] {
        let toml = format!("range = {{name = 'plan', max = '1 s', process = '{process}'}}");
        fs::write(folder.path().join("a.toml"), toml).unwrap();
        let err = run(folder.path(), &["--config=a.toml"], WRITE_LOG, &logs::robot()).err;
        assert_eq!(err.contains("no entry with `process` is for \"robot\""), is_warned, "{err}");
    }
}
