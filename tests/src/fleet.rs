//! Simulated vehicles, from programs/vehicle.c.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{Build, LOG, Launch, Library, Outcome, Route, command_path, must};

pub const VEHICLES: u32 = 1000;
/// What an example gives of each range, after its version.
const FIELDS: &str = "domain name count percentile_samples p50_ns p90_ns p99_ns max_ns misses";

pub fn vehicle(arguments: &[&str]) -> Outcome {
    let build = Build::new("vehicle.c").route(Route::RealSymbols).library(Library::Strict);
    Launch::new(build.output()).args(arguments).succeed()
}

/// What the command prints in `folder`. It must succeed.
pub fn rangekeeper(folder: &Path, arguments: &[&str]) -> String {
    must(xtask::run(Command::new(command_path()).current_dir(folder).args(arguments)))
}

/// A folder with the vehicles' `logs/`, and their Parquet files in `fleet/`. They differ in speed,
/// in how long they drive, and in their software version. One is overloaded.
pub fn simulate() -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("fleet")).unwrap();
    for depot in 0..10 {
        let logs = format!("logs/{depot}");
        fs::create_dir_all(folder.path().join(&logs)).unwrap();
        for unit in (depot..VEHICLES).step_by(10) {
            let (seconds, version) = (2 + unit % 7, ["1.0", "1.1", "2.0"][unit as usize % 3]);
            let drive = match unit {
                0 => vehicle(&["burst"]),
                _ => vehicle(&["drive", &unit.to_string(), &seconds.to_string(), version]),
            };
            fs::copy(drive.path(LOG), folder.path().join(format!("{logs}/{unit}.rkf"))).unwrap();
        }
        let out = format!("--out=fleet/{depot}.parquet");
        rangekeeper(folder.path(), &["export", &logs, "--to=parquet", &out]);
    }
    folder
}

/// Holds an example's rows, as a JSON list of lists, against `report` on the same logs.
#[track_caller]
pub fn assert_like_report(folder: &Path, rows: &str) {
    let report = rangekeeper(folder, &["report", "logs", "--group-by=label:version", "-fjson"]);
    let report: Value = serde_json::from_str(&report).unwrap();
    assert_eq!(report["runs"].as_array().unwrap().len(), VEHICLES as usize);
    let row = |range: &Value| {
        let fields = FIELDS.split(' ').map(|field| &range[field]);
        json!(Vec::from_iter([&range["group"]["label:version"]].into_iter().chain(fields)))
    };
    let mut expected = Vec::from_iter(report["ranges"].as_array().unwrap().iter().map(row));
    expected.sort_by_key(|row| [1, 2, 0].map(|place| row[place].as_str().map(String::from)));
    assert_eq!(expected.len(), 3 * 6 + 2);
    assert_eq!(serde_json::from_str::<Vec<Value>>(rows).unwrap(), expected);
}
