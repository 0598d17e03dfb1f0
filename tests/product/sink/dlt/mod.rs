//! `dlt://`, to a simulation of the daemon's socket and FIFO. The third-party tests have the real one.

mod simulation;

use std::fs;
use std::io::{Read, Write};
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use rangekeeper_tests::steady::{self, FRAME, OUTAGE_CYCLES, Steady};
use rangekeeper_tests::{Outcome, Report, scenario, wait_until};
use tempfile::TempDir;

use super::{OUT, assert_awkward_hosts, run_awkward_hosts};
use simulation::{Daemon, Version, copy, listen, new_fifo};

const MESSAGE: usize = 40 + FRAME;

/// Runs a short program, and gives what the daemon has passed on.
fn through(daemon: Daemon, options: &str) -> (Outcome, Vec<u8>) {
    let folder = TempDir::new().unwrap();
    let daemon = daemon.on_fifo(folder.path());
    let outcome = scenario("sink.c", "little").env(OUT, url(&folder) + options).run();
    drop(daemon);
    assert!(outcome.status.success() && pipes(folder.path()) == 0, "{outcome:#?}");
    (outcome, fs::read(copy(folder.path())).unwrap())
}

fn pipes(folder: &Path) -> usize {
    fs::read_dir(folder.join("dltpipes")).unwrap().count()
}

fn url(folder: &TempDir) -> String {
    format!("dlt://{}/dlt", folder.path().display())
}

#[test]
fn each_frame_is_the_raw_argument_of_a_log_message_with_the_ids_given() {
    let cases = [
        ("dlt://", b"RKPRFRAM"),
        (" DLT:/// ", b"RKPRFRAM"),
        ("dlt://?app=CAM&context=TIME", b"CAM\0TIME"),
        ("dlt://FOLDER/?ctid=T", b"RKPRT\0\0\0"),
        ("dlt://FOLDER/dlt?APID=plan", b"planFRAM"),
    ];
    for (out, ids) in cases {
        let launch = scenario("sink.c", "little");
        let folder = launch.path("pipes");
        let daemon = Daemon::of(Version::One).on_fifo(&folder);
        let launch =
            launch.env("DLT_PIPE_DIR", if out.contains("FOLDER") { "none" } else { "pipes" });
        let outcome = launch.env(OUT, out.replace("FOLDER", folder.to_str().unwrap())).succeed();
        drop(daemon);
        let bytes = fs::read(copy(&folder)).unwrap();
        assert!(!bytes.is_empty());
        for (counter, message) in (0..).zip(bytes.chunks(MESSAGE)) {
            assert_eq!(message[..8], *b"DUH\x01\x01\0\0\0");
            assert_eq!(message[8..16], [0x3D, counter, 0x04, 0x20, b'E', b'C', b'U', b'1']);
            assert_eq!(message[16..20], outcome.process_id.to_be_bytes());
            assert_eq!(message[24..40], [b"\x41\x01", &ids[..], b"\0\x04\0\0\0\x04"].concat());
            assert_eq!(steady::frames(&message[40..]).count(), 1);
        }
    }
}

#[test]
fn a_missing_daemon_or_a_file_in_its_place_gives_one_line_and_no_write() {
    let folder = TempDir::new().unwrap();
    let run = || scenario("sink.c", "little").env(OUT, url(&folder)).succeed_with_warning();
    assert!(run().stderr.contains("DLT daemon"));
    fs::File::create_new(folder.path().join("dlt")).unwrap();
    assert!(run().stderr.contains("neither a FIFO nor a socket"));
    assert_eq!(steady::size(folder.path().join("dlt")), 0);
}

#[test]
fn a_host_may_fork_and_take_the_connection() {
    let folder = TempDir::new().unwrap();
    let (path, daemon) = (folder.path(), Daemon::of(Version::One));
    for is_fifo in [false, true] {
        let daemon =
            if is_fifo { daemon.on_fifo(path) } else { daemon.on_socket(path, listen(path)) };
        run_awkward_hosts(url(&folder));
        drop(daemon);
        assert_awkward_hosts(&Report::read(&[&copy(path)]));
        fs::remove_file(copy(path)).unwrap();
    }
}

#[test]
fn a_daemon_on_a_socket_may_start_late_be_stuck_and_restart_in_another_version() {
    let folder = TempDir::new().unwrap();
    let (path, copy) = (folder.path(), copy(folder.path()));
    let program = Steady::start(steady::launch().env(OUT, url(&folder)));
    let stuck = listen(path);
    program.run_for(OUTAGE_CYCLES);
    let daemon = Daemon::of(Version::One).on_socket(path, stuck);
    program.wait_for_news(&copy);
    drop(daemon);
    program.idle_odd_rows();
    let daemon = Daemon::of(Version::Two).on_socket(path, listen(path));
    program.wait_for_news(&copy);
    let outcome = program.stop(1);
    drop(daemon);
    let report = steady::assert_exact_as_far_as_written(&copy);
    assert!(report.health["frames_dropped"] > 0);
    steady::assert_whole(&report, &outcome);
}

#[test]
fn a_daemon_of_version_2_gets_its_own_headers_and_a_length_that_reads_the_same_both_ways() {
    let now = || SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs();
    let began = now();
    let (outcome, bytes) = through(Daemon::of(Version::Two), "?app=CAM&level=Debug");
    assert!(outcome.stderr.is_empty() && !bytes.is_empty(), "{outcome:#?}");
    for (counter, message) in (0..).zip(bytes.chunks(8 + 0x0505)) {
        assert_eq!(message[..8], *b"DUH\x02\x01\0\0\0");
        assert_eq!(message[8..17], [0x58, 0, 0, 0, counter, 5, 5, 0x51, 2]);
        let number = |bytes: &[u8]| bytes.iter().fold(0, |sum, byte| sum << 8 | u64::from(*byte));
        assert!(number(&message[17..21]) < 1_000_000_000);
        assert!((began..=now()).contains(&number(&message[21..26])));
        assert_eq!(message[26..35], *b"\x03CAM\x04FRAM");
        assert_eq!(message[35..39], outcome.process_id.to_be_bytes());
        assert_eq!(message[39..45], *b"\0\x04\0\0\0\x04");
        assert_eq!(steady::frames(&message[45..45 + FRAME]).count(), 1);
        assert_eq!(message[45 + FRAME..], [&[0, 4, 0, 0, 218, 0], &[0; 218][..]].concat());
    }
}

#[test]
fn another_application_loses_no_message_whichever_version_the_daemon_speaks() {
    for version in [Version::One, Version::FirstTwo, Version::Two] {
        let header: &[u8] = match version {
            Version::One => b"\x3D\0\0\x23ECU1\0\0\0\0\0\0\0\0\x41\0APP1CON1",
            Version::FirstTwo => b"\x40\0\0\0\0\x1B\0\x41\0\0\0\0\0\0\0\0\0\0",
            Version::Two => b"\x40\0\0\0\0\0\x1B\x41\0\0\0\0\0\0\0\0\0\0",
        };
        let message = [b"DUH\x01\x01\0\0\0", header, b"neighbour"].concat();
        let folder = TempDir::new().unwrap();
        let daemon = Daemon::of(version).on_fifo(folder.path());
        let mut fifo = fs::OpenOptions::new().write(true).open(folder.path().join("dlt")).unwrap();
        for _ in 0..3 {
            scenario("sink.c", "little").env(OUT, url(&folder)).succeed();
            fifo.write_all(&message).unwrap();
        }
        drop(daemon);
        let passed = fs::read(copy(folder.path())).unwrap();
        assert_eq!(
            passed.windows(message.len()).filter(|it| *it == message).count(),
            3,
            "{version:?}"
        );
        Report::read(&[&copy(folder.path())]).assert_ranges(&[(":work", 30)]);
    }
}

#[test]
fn a_daemon_that_cannot_be_asked_gets_no_frame_until_its_version_is_given() {
    let folder = TempDir::new().unwrap();
    let mut fifo = new_fifo(folder.path());
    fs::remove_dir(folder.path().join("dltpipes")).unwrap();
    let mut received = || {
        let mut bytes = Vec::new();
        fifo.read_to_end(&mut bytes).unwrap();
        bytes
    };
    let run = |options| scenario("sink.c", "little").env(OUT, url(&folder) + options);
    let said = run("").succeed_with_warning().stderr;
    assert!(said.contains("dltpipes") && said.contains("version=1 or version=2"), "{said}");
    assert_eq!(received(), b"");
    for (options, start) in [("?version=1", b"DUH\x01\x01"), ("?version=2", b"DUH\x02\x01")] {
        run(options).succeed();
        let bytes = received();
        assert!(bytes.starts_with(start) && steady::frames(&bytes).count() > 0);
    }
}

#[test]
fn a_daemon_that_does_not_answer_gets_no_frame_and_no_fifo_is_left_behind() {
    let folder = TempDir::new().unwrap();
    let (mut fifo, mut bytes) = (new_fifo(folder.path()), Vec::new());
    scenario("sink.c", "little").env(OUT, url(&folder)).succeed_with_warning();
    assert_eq!(pipes(folder.path()), 0);

    let program = Steady::start(steady::launch().env(OUT, url(&folder)));
    wait_until("the question", || pipes(folder.path()) == 1);
    wait_until("the end of its patience", || pipes(folder.path()) == 0);
    let said = program.stop_with_any_warning().stderr;
    assert!(said.contains("does not say which version"), "{said}");
    fifo.read_to_end(&mut bytes).unwrap();
    assert!(!bytes.is_empty());
    assert_eq!((steady::frames(&bytes).count(), pipes(folder.path())), (0, 0));
}

#[test]
fn a_forced_level_that_drops_the_frames_is_named_with_the_level_that_passes() {
    for version in [Version::One, Version::Two] {
        let (outcome, passed) = through(Daemon { version, limit: 3 }, "");
        let said = outcome.stderr;
        assert!(said.contains("forces the log level \"warn\"") && said.ends_with("level=warn\n"));
        assert_eq!((said.lines().count(), passed.len()), (1, 0));

        let (outcome, passed) = through(Daemon { version, limit: 3 }, "?level=warn");
        assert!(outcome.stderr.is_empty() && steady::frames(&passed).count() > 0);
    }
    let said = through(Daemon { version: Version::One, limit: 0 }, "?level=fatal").0.stderr;
    assert!(said.contains("\"off\"") && !said.contains("level="), "{said}");
}
