//! The self-starting library's sinks, and their faults.

mod dlt;
mod faults;
mod file;
mod folder;
mod going_on;
mod serial;
mod udp;

use std::path::Path;

use rangekeeper_tests::{Report, scenario};

const OUT: &str = "RANGEKEEPER_OUT";
const MAX_SIZE: &str = "RANGEKEEPER_MAX_SIZE";

/// Runs a host that takes the sink's descriptors for itself, and one that forks.
fn run_awkward_hosts(out: impl AsRef<Path>) {
    for name in ["takes_the_descriptors", "forks"] {
        scenario("steady.c", name).env(OUT, out.as_ref()).succeed();
    }
}

#[track_caller]
fn assert_awkward_hosts(report: &Report) {
    report.assert_ranges(&[(":work", 30), (":parent", 20), (":child", 20)]);
    assert_eq!((report.runs.len(), report.health["lost_frames"]), (3, 0));
}

#[test]
fn a_sink_that_cannot_work_is_explained_and_makes_no_file() {
    let cases = [
        ("tcp://127.0.0.1:1", "udp://address:port"),
        ("file:///log.rkf", "a path"),
        ("udp://logger.invalid:5000", "names are not looked up"),
        ("udp://127.0.0.1", "udp://[::1]:5000"),
        ("udp://127.0.0.1:0", "udp://"),
        ("udp://127.0.0.1:65536", "udp://"),
        ("udp://::1:5000", "udp://[::1]:5000"),
        ("udp:127.0.0.1:5000", "udp://"),
        ("udp://", "udp://"),
        ("dlt:", "dlt://"),
        ("dlt://ecu1", "on this machine"),
        ("dlt://?app=TOOLONG", "1 to 4 characters"),
        ("dlt://?context=", "1 to 4 characters"),
        ("dlt://?colour=RED", "app=RKPR&context=FRAM"),
        ("dlt://?level=off", "fatal, error, warn, info, debug or verbose"),
        ("dlt://?version=3", "version 1 or 2"),
    ];
    for (out, advice) in cases {
        let launch = scenario("sink.c", "runs_either_way").env("DLT_PIPE_DIR", "none");
        let outcome = launch.env(OUT, out).succeed_with_warning();
        let said = outcome.stderr.split_once("should be").map_or("", |parts| parts.1);
        assert!(outcome.stderr.contains(out) && said.contains(advice), "{outcome:#?}");
        assert_eq!(outcome.files(), [""; 0]);
    }
}

#[test]
fn a_colon_in_a_files_name_is_no_scheme() {
    for (out, file) in [("drive:12:30.rkf", "drive:12:30.rkf"), ("./udp:1", "udp:1")] {
        assert_eq!(scenario("sink.c", "little").env(OUT, out).succeed().files(), [file]);
    }
}

#[test]
fn files_and_folders_are_synced_window_by_window_only_when_asked() {
    const SYNC: &str = "RANGEKEEPER_SYNC";
    for (out, on) in [("log.rkf", "1"), ("logs/", " Yes")] {
        let run = |name| scenario("steady.c", name).env(OUT, out);
        let waiting = rangekeeper_tests::steady::with_short_windows(run("waits_for_three_syncs"));
        assert!(waiting.env(SYNC, on).succeed().printed_all("sync").len() >= 3);
        assert_eq!(run("forks").succeed().stdout, "");
        assert_eq!(run("forks").env(SYNC, "0").succeed().stdout, "");
        assert_eq!(run("forks").env(SYNC, "often").succeed_with_warning().stdout, "");
    }
}
