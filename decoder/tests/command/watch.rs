//! `rangekeeper watch --prometheus`, on loopback. tests/third_party drives the view in a terminal.

use crate::logs::{self, FRAME, Writer, in_windows, single};
use crate::stack::{PROGRAMS, STACK, Stack};
use crate::supervised::MS;
use crate::{among, file_with, rangekeeper};
use rangekeeper_core::frame::records::{Record, State, end, fact, space};
use std::fs::{self, File};
use std::io::{Read, Write};
use std::net::{TcpStream, UdpSocket};
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

struct Watch {
    child: Child,
    /// The line with its addresses.
    said: String,
}

impl Watch {
    fn start(source: impl AsRef<Path>, options: &[&str]) -> Self {
        let mut command = rangekeeper(&["watch", "--prometheus=0"]);
        command.arg(source.as_ref()).args(options).stdin(Stdio::piped()).stdout(Stdio::null());
        let mut watch =
            Self { child: command.stderr(Stdio::piped()).spawn().unwrap(), said: String::new() };
        watch.said = watch.next_line();
        watch
    }

    fn next_line(&mut self) -> String {
        let bytes = self.child.stderr.as_mut().unwrap();
        let bytes = std::iter::from_fn(|| {
            let mut byte = [0];
            bytes.read_exact(&mut byte).ok().map(|()| char::from(byte[0]))
        });
        bytes.take_while(|byte| *byte != '\n').collect()
    }

    fn address(&self, scheme: &str) -> &str {
        let address =
            self.said.split_once(scheme).expect(&self.said).1.split([',', '/']).next().unwrap();
        assert!(address.starts_with("127.0.0.1:"), "{address}");
        address
    }

    fn get(&self, path: &str) -> String {
        let (mut stream, mut page) =
            (TcpStream::connect(self.address("http://")).unwrap(), String::new());
        write!(stream, "GET {path} HTTP/1.0\r\n\r\n").unwrap();
        stream.read_to_string(&mut page).unwrap();
        page
    }

    /// The first page that has this line.
    #[track_caller]
    fn wait_for(&self, line: &str) -> String {
        let began = Instant::now();
        loop {
            let page = self.get("/metrics");
            if has(&page, line) {
                return page;
            }
            assert!(began.elapsed() < Duration::from_secs(120), "no {line} in {page}");
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// `PLAN` in `line` stands for the labels of that range.
fn has(page: &str, line: &str) -> bool {
    let line = line.replace("PLAN", r#"kind="push_pop",domain="",category="",name="plan""#);
    page.lines().any(|it| it.strip_prefix("rangekeeper_") == Some(&line))
}

#[track_caller]
fn assert_has(page: &str, lines: &[&str]) {
    for line in lines {
        assert!(has(page, line), "no {line} in {page}");
    }
}

fn count(count: u64) -> String {
    format!("range_duration_seconds_count{{PLAN}} {count}")
}

fn append(path: &Path, bytes: &[u8]) {
    File::options().create(true).append(true).open(path).unwrap().write_all(bytes).unwrap();
}

#[test]
fn a_file_is_followed_from_before_it_exists_through_torn_writes_and_a_new_beginning() {
    let folder = tempfile::tempdir().unwrap();
    let (path, log) = (folder.path().join("log"), in_windows(1, "plan", &vec![vec![MS]; 9]));
    let watch = Watch::start(&path, &[]);
    assert!(has(&watch.get("/metrics"), "runs{state=\"live\"} 0"));
    append(&path, &log[..5 * FRAME + 300]);
    watch.wait_for(&count(5));
    append(&path, &log[5 * FRAME + 300..]);
    let page = watch.wait_for(&count(9));
    assert_has(&page, &["health{counter=\"lost_frames\"} 0", "runs{state=\"ended\"} 1"]);
    // As long as before, and then shorter.
    fs::write(&path, in_windows(2, "plan", &vec![vec![MS]; 9])).unwrap();
    watch.wait_for(&count(18));
    fs::write(&path, single(3, "plan", MS)).unwrap();
    watch.wait_for(&count(19));
    assert!(watch.get("/other").starts_with("HTTP/1.0 404"));
}

#[test]
fn a_file_is_followed_through_its_rotation_its_cap_and_a_tail_that_changes() {
    let folder = tempfile::tempdir().unwrap();
    let (path, old, mut log) =
        (folder.path().join("log"), folder.path().join("old"), Writer::new(1));
    let tail = [1, 2]
        .map(|number| log.preview(number, end::WHOLE_PREVIEW, |it| _ = it.usual(1, "plan", 9, 1)));
    (0..2).for_each(|_| _ = log.range(1, "plan").samples(1, &[MS]).next_window());
    log.record(Record::End(end::SIZE_CAP)).next_window();
    let (log, watch) = (log.samples(1, &[MS]).kill(), Watch::start(&path, &[]));
    append(&path, &[&tail[0], &log[..FRAME]].concat());
    watch.wait_for(&count(1));
    File::options().write(true).open(&path).unwrap().write_all(&tail[1]).unwrap();
    fs::rename(&path, &old).unwrap();
    append(&old, &log[FRAME..3 * FRAME]);
    append(&path, b"");
    assert!(has(&watch.wait_for("runs{state=\"capped\"} 1"), &count(2)));
    append(&path, &log[3 * FRAME..]);
    assert_has(
        &watch.wait_for(&count(3)),
        &["runs{state=\"capped\"} 0", "health{counter=\"lost_frames\"} 0"],
    );
}

#[test]
fn a_folder_is_followed_into_new_files() {
    let folder = tempfile::tempdir().unwrap();
    let (watch, log) = (Watch::start(&folder, &[]), in_windows(1, "plan", &vec![vec![MS]; 4]));
    append(&folder.path().join("1.rkf"), &log[..2 * FRAME]);
    watch.wait_for(&count(2));
    fs::remove_file(folder.path().join("1.rkf")).unwrap();
    append(&folder.path().join("2.rkf"), &log[2 * FRAME..]);
    watch.wait_for(&count(4));
}

#[test]
fn recent_figures_are_of_ten_windows_and_totals_of_all() {
    let mut log = Writer::new(1);
    // So long that the run is live for all of this test.
    log.header.window_ns = 1000 * logs::SECOND;
    log.range(1, "plan").samples(1, &[900 * MS]);
    for _ in 0..10 {
        log.next_window().samples(1, &[2 * MS]);
    }
    let watch = Watch::start("udp://0", &[]);
    let sender = UdpSocket::bind("127.0.0.1:0").unwrap();
    for frame in log.kill().repeat(2).chunks(FRAME) {
        sender.send_to(frame, watch.address("udp://")).unwrap();
    }
    let page = watch.wait_for(&count(11));
    let lines = [
        "range_duration_seconds_sum{PLAN} 0.92",
        "range_duration_seconds{PLAN,quantile=\"0.99\"} 0.002",
        "range_recent_max_seconds{PLAN} 0.002",
        "range_max_seconds{PLAN} 0.9",
        "runs{state=\"live\"} 1",
    ];
    assert_has(&page, &lines);
}

#[test]
fn a_source_that_goes_quiet_keeps_its_totals_and_has_no_recent_figures() {
    let mut watch = Watch::start("-", &[]);
    let mut log = Writer::new(1);
    log.header.window_ns = MS;
    watch.child.stdin.as_mut().unwrap().write_all(&log.usual(1, "plan", 3, 2).kill()).unwrap();
    let page = watch.wait_for("runs{state=\"quiet\"} 1");
    assert_has(&page, &[&count(3), "range_duration_seconds{PLAN,quantile=\"0.5\"} NaN"]);
    assert!(!page.contains("\nrangekeeper_range_recent_max_seconds"));
}

#[test]
fn an_old_log_is_never_live_and_a_capped_one_has_not_ended() {
    let mut killed = Writer::new(1);
    killed.header.window_ns = 1000 * logs::SECOND;
    let capped = Writer::new(2).record(Record::End(end::SIZE_CAP)).kill();
    let file = file_with([killed.usual(1, "plan", 1, 1).kill(), capped].concat());
    file.as_file().set_modified(std::time::UNIX_EPOCH).unwrap();
    let page = Watch::start(&file, &[]).wait_for("runs{state=\"capped\"} 1");
    assert_has(&page, &["runs{state=\"quiet\"} 1", "runs{state=\"ended\"} 0"]);
}

#[test]
fn why_no_frame_comes_is_said() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("notes"), "text ".repeat(1000)).unwrap();
    for (name, cause) in [
        ("notes", "no Rangekeeper log"),
        ("later", "does not exist yet"),
        (":7654", "write udp://PORT"),
    ] {
        assert!(Watch::start(folder.path().join(name), &[]).next_line().contains(cause));
    }
}

#[test]
fn groups_become_labels_and_no_two_series_are_alike() {
    let file =
        file_with([single(1, b"a\xff", MS), single(2, "a\\xff", MS), logs::robot()].concat());
    let page = Watch::start(&file, &["--group-by=label:unit"]).wait_for("runs{state=\"ended\"} 3");
    assert!(has(&page, "range_max_seconds{PLAN,label_unit=\"7\"} 0.06"));
    assert!(page.contains(r#"name="a\\xff",label_unit=""}"#));
    assert!(page.contains(r#"name="a\\xff",label_unit="",twin="2"}"#));
    assert!(page.contains(r#"name="speed",label_unit="7"} 20.5"#));
}

#[test]
fn what_cannot_be_watched_is_refused() {
    let packed = zstd::encode_all(&logs::robot()[..], 1).unwrap();
    let cases: [(&[&str], &str); 3] = [
        (&["log"], "no terminal"),
        (&["log", "--prometheus=0"], "cannot be followed"),
        (&["udp://nowhere", "--prometheus=0"], "write a port"),
    ];
    for (arguments, cause) in cases {
        among(&[("log", &packed)], &[&["watch"], arguments].concat()).0.assert_refused(cause);
    }
}

#[test]
fn sampled_gpu_work_has_all_its_launches() {
    let file = file_with(logs::sampled());
    let labels = r#"kind="kernel",domain="",category="",name="gemm",symbol="gemm""#;
    Watch::start(&file, &[]).wait_for(&format!("gpu_launches_total{{{labels}}} 20"));
}

#[test]
fn a_counter_has_the_limits_of_its_values_and_their_misses() {
    let file = file_with(crate::values::supervised(1));
    let (watch, labels) =
        (Watch::start(&file, &[]), r#"{kind="counter",domain="",category="",name="depth"}"#);
    let page = watch.wait_for("runs{state=\"ended\"} 1");
    for (metric, value) in [
        ("value_budget_min", -1),
        ("value_budget_max", 8),
        ("range_misses_total", 3),
        ("range_early_starts_total", 0),
    ] {
        assert_has(&page, &[&format!("{metric}{labels} {value}")]);
    }
}

const CHAIN: &str = r#"{kind="chain",domain="",category="",name="camera to brake"}"#;

#[test]
fn a_chain_is_joined_while_its_processes_write() {
    let (folder, logs) =
        (tempfile::tempdir().unwrap(), [0, 1, 2].map(|stage| STACK.process(stage)));
    let write = |frames: std::ops::Range<usize>| {
        for (log, name) in logs.iter().zip(PROGRAMS) {
            append(&folder.path().join(name), &log[frames.start * FRAME..frames.end * FRAME]);
        }
    };
    write(0..4);
    let watch = Watch::start(folder.path(), &[]);
    let page = watch.wait_for(&format!("chain_max_seconds{CHAIN} 0.07"));
    assert_has(&page, &[&format!("chain_limit_seconds{CHAIN} 0.05")]);
    write(4..10);
    let page = watch.wait_for(&format!("chain_dropped_total{CHAIN} 10"));
    for (name, value) in [("latency_seconds_count", 90), ("misses_total", 5), ("lost_total", 0)] {
        assert_has(&page, &[&format!("chain_{name}{CHAIN} {value}")]);
    }
}

#[test]
fn a_chain_is_joined_in_each_boot_of_a_log_that_is_already_there() {
    let again = Stack { boots: ["two"; 3], first_run: 11, seconds: 100, ..STACK };
    let log = file_with([STACK.log(), again.log()].concat());
    let page = Watch::start(log.path(), &[]).wait_for(&format!("chain_dropped_total{CHAIN} 110"));
    assert_has(&page, &[&format!("chain_latency_seconds_count{CHAIN} 990")]);
}

#[test]
fn stale_data_is_served() {
    let log = file_with(crate::ages::dated(0));
    let page = Watch::start(log.path(), &[]).wait_for("range_stale_inputs_total{PLAN} 2");
    assert_has(
        &page,
        &["range_oldest_input_seconds{PLAN} 0.88", "range_max_age_seconds{PLAN} 0.1"],
    );
}

#[test]
fn a_process_that_has_died_or_was_degraded_is_named_and_durations_have_a_histogram() {
    let mut log = Writer::new(1);
    log.text(space::FACT, fact::EXECUTABLE, "/opt/planner")
        .range(1, "plan")
        .samples(1, &[(1 << 20) - 1, 1 << 20, 1 << 20]);
    log.record(Record::State(State {
        degraded: rangekeeper_core::model::status::CALL_LOST,
        ..State::default()
    }));
    let file = file_with(
        [log.record(Record::End(end::SIGNAL + 11)).kill(), single(2, "other", MS)].concat(),
    );
    let page = Watch::start(file.path(), &[]).wait_for("runs{state=\"ended\"} 2");
    let planner = r#"run="0000000000000001",process="planner",process_id="""#;
    assert_has(
        &page,
        &[
            &format!(r#"run_state{{{planner},state="died",signal="SIGSEGV"}} 1"#),
            &format!(r#"run_degraded{{{planner},reason="call_lost"}} 1"#),
            r#"run_state{run="0000000000000002",process="",process_id="",state="finished"} 1"#,
            r#"range_elapsed_seconds_bucket{PLAN,le="0.000524287"} 0"#,
            r#"range_elapsed_seconds_bucket{PLAN,le="0.001048575"} 1"#,
            r#"range_elapsed_seconds_bucket{PLAN,le="0.002097151"} 3"#,
            "range_elapsed_seconds_count{PLAN} 3",
        ],
    );
}
