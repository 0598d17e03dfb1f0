//! The `rangekeeper` command, end to end, on logs that the core's frame builder wrote.

#![cfg(feature = "command")]

mod ages;
mod bad_input;
mod bags;
mod budgets;
mod calls;
mod causes;
mod chain_hints;
mod chains;
mod configuration;
mod containers;
mod culprits;
mod diff;
mod diff_load;
mod diff_nsight;
mod drift;
mod export;
mod figures;
mod flags;
mod fleet;
mod formats;
mod gate;
mod gate_periods;
mod gate_processes;
mod gate_rates;
mod gate_streaks;
mod gate_suggest;
mod gpu;
mod html;
mod incidents;
mod joining;
mod kernel_names;
mod late_budgets;
mod library;
mod logs;
mod losses;
mod open_ranges;
mod output;
mod previews;
mod programs;
mod properties;
mod record;
mod run;
mod scope;
mod stack;
mod supervised;
mod table;
mod target;
mod time_base;
mod values;
mod watch;
mod wire;

use serde_json::Value;
use std::io::{Seek, Write};
use std::process::Command;
use tempfile::{NamedTempFile, TempDir};

struct Outcome {
    status: Option<i32>,
    out: String,
    err: String,
}

impl Outcome {
    #[track_caller]
    fn succeeded(self) -> Self {
        assert_eq!(self.status, Some(0), "{}", self.err);
        self
    }

    #[track_caller]
    fn assert_refused(&self, cause: &str) {
        assert!(self.status == Some(2) && self.err.contains(cause), "{cause}: {}", self.err);
    }

    #[track_caller]
    fn json(&self) -> Value {
        serde_json::from_str(&self.out).expect(&self.err)
    }
}

#[track_caller]
fn assert_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part} in {text}");
    }
}

fn file_with(bytes: impl AsRef<[u8]>) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    file
}

fn rangekeeper(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rangekeeper"));
    command.args(arguments).env_remove("COLUMNS");
    command
}

/// Runs `command` with `log` as its standard input.
fn feed(command: &mut Command, log: &[u8]) -> Outcome {
    let mut input = tempfile::tempfile().unwrap();
    input.write_all(log).unwrap();
    input.rewind().unwrap();
    let output = command.stdin(input).output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|o| String::from_utf8_lossy(&o).into());
    Outcome { status: output.status.code(), out, err }
}

/// Runs the command in a new folder that has these files, and returns that too.
fn among(files: &[(&str, &[u8])], arguments: &[&str]) -> (Outcome, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    (feed(rangekeeper(arguments).current_dir(&folder), b""), folder)
}

/// A report that succeeds.
fn report(log: &[u8], options: &[&str]) -> Outcome {
    feed(rangekeeper(&["report"]).args(options), log).succeeded()
}

fn json(log: &[u8], options: &[&str]) -> Value {
    report(log, &[&["--format", "json"], options].concat()).json()
}

/// One field of each object in a list.
fn column(rows: &Value, field: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}

/// Some fields of an object, as a list.
fn fields<const N: usize>(object: &Value, names: [&str; N]) -> Value {
    let field = |name| object.get(name).unwrap_or_else(|| panic!("no {name}")).clone();
    names.into_iter().map(field).collect()
}

/// `row` with the fields of a row that has no budget.
fn unsupervised(mut row: Value) -> Value {
    let counts = ["misses", "overruns", "underruns", "breaches", "stalls", "late", "missing"];
    for name in
        counts.into_iter().chain(["early", "incomplete", "budget", "headroom_ns", "periods"])
    {
        row[name] = Value::Null;
    }
    (row["budgets_differ"], row["supervised_count"]) = (false.into(), 0.into());
    row["judged_count"] = 0.into();
    (row["stale"], row["oldest_ns"]) = (Value::Null, Value::Null);
    row
}

/// The health counters that are not zero.
fn findings(report: &Value) -> Value {
    let mut health = report["health"].as_object().unwrap().clone();
    health.retain(|_, value| *value != 0);
    health.into()
}

/// `text` with its lines joined, so that a sentence is found wherever it was wrapped.
fn unwrapped(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
