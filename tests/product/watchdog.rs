//! `RANGEKEEPER_WATCHDOG=systemd`, with a socket of the test's own in the place of systemd's.

use std::fs;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};
use std::path::PathBuf;
use std::time::Duration;

use rangekeeper_tests::{
    Build, Launch, Library, Outcome, Running, command_path, prebuilt, starting, wait_until,
};
use tempfile::TempDir;

const FEED: &str = "WATCHDOG=1";
const SUPERVISING: &str = "STATUS=supervising";
/// In microseconds. With the long one, no feed is ever due by the time alone.
const SHORT: &str = "40000";
const LONG: &str = "18446744073709551614";

/// No load makes these fail.
const LENIENT: &str = "window = '1 h'\npoll_gap = '1 h'\n[[range]]\nname = 'cycle'\nmax = '1 h'";
const TIGHT: &str = "poll_gap = '1 h'\n[[range]]\nname = 'cycle'\nmax = '20 ms'";

struct Systemd {
    socket: UnixDatagram,
    address: String,
    _folder: TempDir,
}

impl Systemd {
    fn new() -> Self {
        Self::at(|path| (SocketAddr::from_pathname(path).unwrap(), path.into()))
    }

    fn with_abstract_socket() -> Self {
        Self::at(|name| (SocketAddr::from_abstract_name(name).unwrap(), format!("@{name}")))
    }

    fn at(address_of: fn(&str) -> (SocketAddr, String)) -> Self {
        let folder = TempDir::new().unwrap();
        let (bound, address) = address_of(folder.path().join("notify").to_str().unwrap());
        Self { socket: UnixDatagram::bind_addr(&bound).unwrap(), address, _folder: folder }
    }

    /// The environment of a service that has no log.
    fn unit(&self, launch: Launch, timeout: &str) -> Launch {
        let launch = launch.without_env("RANGEKEEPER_OUT").without_env("WATCHDOG_PID");
        let launch = launch.env("NOTIFY_SOCKET", &self.address).env("WATCHDOG_USEC", timeout);
        launch.env("RANGEKEEPER_WATCHDOG", "systemd")
    }

    /// The messages that come before `wanted`.
    #[track_caller]
    fn until(&self, wanted: &str) -> Vec<String> {
        self.socket.set_nonblocking(false).unwrap();
        self.socket.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        let mut earlier = Vec::new();
        loop {
            match self.receive() {
                Some(message) if message == wanted => return earlier,
                Some(message) if earlier.len() < 3000 => earlier.push(message),
                _ => panic!("{wanted:?} did not come, after {earlier:?}"),
            }
        }
    }

    fn waiting(&self) -> Vec<String> {
        self.socket.set_nonblocking(true).unwrap();
        std::iter::from_fn(|| self.receive()).collect()
    }

    fn receive(&self) -> Option<String> {
        let mut buffer = [0; 4096];
        let length = self.socket.recv(&mut buffer).ok()?;
        Some(String::from_utf8(buffer[..length].into()).unwrap())
    }
}

struct Service {
    running: Running,
    folder: PathBuf,
}

impl Service {
    fn start(launch: Launch) -> Self {
        Self { folder: launch.path(""), running: launch.spawn() }
    }

    fn tell(&self, step: &str) {
        fs::write(self.folder.join(step), "").unwrap();
    }

    #[track_caller]
    fn end(self, lines_on_standard_error: usize) -> Outcome {
        self.tell("end");
        let outcome = self.running.wait();
        assert!(outcome.status.success(), "{outcome:#?}");
        assert_eq!(outcome.stderr.lines().count(), lines_on_standard_error, "{outcome:#?}");
        outcome
    }
}

fn program() -> Build {
    Build::new("watchdog.c")
}

fn scenario(name: &str) -> Launch {
    program().launch().arg(name)
}

/// Starts the words that follow as systemd starts a main process.
fn main_process() -> Launch {
    Launch::new("/bin/sh").args(["-c", r#"export WATCHDOG_PID=$$; exec "$@""#, "sh"])
}

fn feeds(messages: &[String]) -> usize {
    messages.iter().filter(|it| *it == FEED).count()
}

#[test]
fn a_hung_loop_is_named_and_not_fed_until_it_recovers() {
    for (systemd, timeout) in [(Systemd::new(), SHORT), (Systemd::with_abstract_socket(), LONG)] {
        let launch = main_process().args(starting(program().output())).arg("hangs");
        let service = Service::start(systemd.unit(launch.configured(TIGHT), timeout));
        systemd.until(FEED);
        service.tell("hang");
        systemd.until(r#"STATUS=degraded: "cycle" is stalled"#);
        // On a loaded machine, an earlier cycle may have stalled too.
        wait_until("a hang in which nothing is sent", || {
            std::thread::sleep(Duration::from_millis(100));
            systemd.waiting().is_empty()
        });
        service.tell("resume");
        assert_eq!(feeds(&systemd.until(SUPERVISING)), 0);
        systemd.until(FEED);
        let files = service.end(0).files();
        assert_eq!(files, ["budgets.rkc", "budgets.toml", "end", "hang", "resume"]);
    }
}

#[test]
fn a_long_timeout_gets_one_feed_and_an_orderly_exit_is_no_fault() {
    let systemd = Systemd::new();
    let launch = scenario("polls_often").arg("5").configured(LENIENT);
    let service = Service::start(systemd.unit(launch, LONG));
    assert_eq!(systemd.until(FEED).last().unwrap(), SUPERVISING);
    service.end(0);
    assert_eq!(systemd.waiting(), [""; 0]);
}

#[test]
fn a_service_is_fed_again_and_again_also_before_its_first_call() {
    let systemd = Systemd::new();
    let service = Service::start(systemd.unit(scenario("silent").configured(LENIENT), SHORT));
    systemd.until(FEED);
    (0..3).for_each(|_| assert_eq!(systemd.until(FEED), [""; 0]));
    service.end(0);
}

#[test]
fn the_status_line_gives_the_reason_and_a_name_stays_text() {
    let systemd = Systemd::new();
    let service = Service::start(systemd.unit(scenario("odd_names"), SHORT));
    systemd.until("STATUS=degraded: no budget is set");
    service.tell("set");
    let budget = r#"STATUS=degraded: "a?WATCHDOG=1??é???" in "d?READY=1""#;
    systemd.until(&format!("{budget} never ran (and 1 more)"));
    service.tell("run");
    assert_eq!(feeds(&systemd.until(&format!("{budget} is missing (and 1 more)"))), 0);
    service.end(0);
}

#[test]
fn a_host_may_clear_its_environment_and_take_the_descriptor() {
    let systemd = Systemd::new();
    let service = Service::start(systemd.unit(scenario("tidies_up"), SHORT));
    systemd.until("STATUS=degraded: no budget is set");
    service.tell("tidy");
    systemd.until(FEED);
    service.end(0);
}

#[test]
fn neither_a_forked_child_nor_a_child_program_feeds_its_parents_watchdog() {
    let (systemd, words) = (Systemd::new(), starting(program().output()));
    let launch = main_process().args(&words).arg("parent").args(&words).arg("child");
    let outcome = systemd.unit(launch, SHORT).succeed_with_warning();
    assert!(outcome.stderr.contains("WATCHDOG_PID names another process"), "{outcome:#?}");
    let messages = systemd.waiting();
    assert!(messages.iter().all(|it| it.starts_with("STATUS=degraded")), "{messages:?}");
}

#[test]
fn run_hands_the_watchdog_on_to_its_program() {
    let systemd = Systemd::new();
    let run = main_process().arg(command_path()).args(["run", "--relinked-only", "--"]);
    let launch = run.args(starting(program().output())).arg("steady").configured(LENIENT);
    let service = Service::start(systemd.unit(launch, SHORT));
    systemd.until(FEED);
    assert!(service.end(0).stdout.contains("cycle"));
}

#[test]
fn a_program_that_was_not_relinked_is_watched_too() {
    let systemd = Systemd::new();
    let prebuilt = program().library(Library::None).args(["-DNOT_RELINKED"]);
    let launch = prebuilt::injected(prebuilt.launch()).arg("steady").configured(LENIENT);
    let service = Service::start(systemd.unit(launch, SHORT));
    systemd.until(FEED);
    service.end(0);
}

#[test]
fn a_full_socket_holds_up_no_poll_and_a_new_one_is_found() {
    let mut systemd = Systemd::new();
    let filler = || {
        let socket = UnixDatagram::unbound().unwrap();
        socket.set_nonblocking(true).unwrap();
        let sent = std::iter::from_fn(|| socket.send_to(b"", &systemd.address).ok()).count();
        (sent != 0).then_some(socket)
    };
    let _fillers = Vec::from_iter(std::iter::from_fn(filler));
    let launch = scenario("polls_often").arg("10").configured(LENIENT);
    let service = Service::start(systemd.unit(launch, SHORT));
    wait_until("ten polls", || service.folder.join("polled").exists());
    systemd.until(SUPERVISING);
    systemd.until(FEED);

    let next = format!("{}.next", systemd.address);
    let socket = UnixDatagram::bind(&next).unwrap();
    fs::rename(next, &systemd.address).unwrap();
    systemd.socket = socket;
    systemd.until(FEED);
    service.end(0);
}

#[test]
fn a_setting_that_cannot_work_gets_one_line_and_supervision_goes_on() {
    let systemd = Systemd::new();
    let (missing, too_long) = (format!("{}.missing", systemd.address), "/long".repeat(30));
    let compiled = scenario("supervises").configured(LENIENT);
    let cases = [
        ("RANGEKEEPER_WATCHDOG", "1", "should be systemd", false),
        ("NOTIFY_SOCKET", "", "NOTIFY_SOCKET is not set", false),
        ("NOTIFY_SOCKET", "notify", "should be a path or @name", false),
        ("NOTIFY_SOCKET", &too_long, "should be a path or @name", false),
        ("NOTIFY_SOCKET", &missing, "cannot send to NOTIFY_SOCKET: No such file", false),
        ("WATCHDOG_USEC", "", "WATCHDOG_USEC is not set", false),
        ("WATCHDOG_USEC", "0", "should be a number of microseconds", false),
        ("WATCHDOG_USEC", "2s", "should be a number of microseconds", false),
        ("WATCHDOG_USEC", "1", "is under 4 ms", true),
        ("RANGEKEEPER_OUT", "nosuch://log", "nothing is recorded", true),
    ];
    for (name, value, words, is_fed) in cases {
        let launch = scenario(if is_fed { "steady" } else { "supervises" });
        let launch = launch.env("RANGEKEEPER_CONFIG", compiled.path("budgets.rkc"));
        let service = Service::start(systemd.unit(launch, SHORT).env(name, value));
        if is_fed {
            systemd.until(FEED);
        }
        let outcome = service.end(1);
        assert!(outcome.stderr.contains(words), "{outcome:#?}");
        assert!(systemd.waiting().is_empty() || is_fed, "{name}={value}");
    }
}

#[test]
fn without_the_variable_nothing_is_sent_and_a_configuration_alone_starts_nothing() {
    let systemd = Systemd::new();
    let unwatched = |name| {
        systemd.unit(scenario(name).configured(LENIENT), SHORT).without_env("RANGEKEEPER_WATCHDOG")
    };
    unwatched("supervises").recording().succeed().report().assert_marks(&[(":begun", 1)]);
    unwatched("is_not_started").succeed();
    assert_eq!(systemd.waiting(), [""; 0]);
}

#[test]
fn with_none_for_a_sink_it_supervises_and_neither_writes_nor_holds_back_a_frame() {
    let launch = scenario("flushes").configured(LENIENT).env("RANGEKEEPER_OUT", "none");
    assert_eq!(launch.succeed().files(), ["budgets.rkc", "budgets.toml"]);
}

#[test]
fn a_loss_is_held_for_the_watchdogs_timeout_unless_the_hold_is_set() {
    for (setting, hold_ns) in [("", 7_000_000_000_u64), ("hold = '2 s'\n", 2_000_000_000)] {
        let systemd = Systemd::new();
        let launch =
            systemd.unit(rangekeeper_tests::scenario("supervision.c", "straddling"), "7000000");
        let outcome = launch.recording().configured(&format!("{setting}{LENIENT}")).succeed();
        let report = rangekeeper_tests::parsed("report", outcome.path(rangekeeper_tests::LOG));
        assert_eq!(report["runs"][0]["timeouts"]["hold_ns"], hold_ns);
    }
}
