//! The log survives the death of its process.

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::process::ExitStatusExt;

use libc::{SIGABRT, SIGINT, SIGKILL, SIGSEGV, SIGTERM};
use rangekeeper_tests::{
    Build, LOG, Launch, Library, Outcome, Report, parsed, rangekeeper, scenario, wait_until,
};

/// No window closes in a test's time.
const LONG_WINDOWS: &str = "window = '1 h'\n";
const BUDGET: &str = "[[range]]\nname = 'cycle'\nmax = '1 ms'\n";

fn dying(name: &str) -> Launch {
    scenario("dying.c", name)
}

fn strict(name: &str) -> Launch {
    let build = Build::new("dying.c").library(Library::Strict).args(["-DSTRICT"]);
    build.launch().arg(name).env("HANDLER", "1")
}

fn caught(launch: Launch) -> Launch {
    launch.env("RANGEKEEPER_CATCH", "1")
}

/// Without its line breaks.
fn said(command: &str, outcome: &Outcome) -> (bool, String) {
    let Outcome { status, stdout, .. } = rangekeeper(&[command]).arg(outcome.path(LOG)).run();
    (status.success(), Vec::from_iter(stdout.split_whitespace()).join(" "))
}

fn gate(outcome: &Outcome, toml: &str) -> (bool, String) {
    fs::write(outcome.path("gate.toml"), toml).unwrap();
    let launch = rangekeeper(&["gate", "--config"]).arg(outcome.path("gate.toml"));
    let Outcome { status, stdout, .. } = launch.arg(outcome.path(LOG)).run();
    (status.success(), stdout)
}

#[track_caller]
fn assert_says((_, text): &(bool, String), parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no {part} in {text}"));
}

#[test]
fn a_killed_run_has_its_totals_its_open_ranges_its_incident_and_its_last_moments() {
    let running = dying("inside").arg("wait").configured(&[LONG_WINDOWS, BUDGET].concat()).spawn();
    let log = running.path(LOG);
    // A preview may have caught the thread between any two of its calls.
    let is_settled = |it: serde_json::Value| {
        it["open"][1].is_object()
            && it["ranges"][0]["count"] == 3
            && it["runs"][0]["incidents"] == 1
    };
    wait_until("the tail", || {
        fs::metadata(&log).is_ok_and(|it| it.len() > 0) && is_settled(parsed("report", &log))
    });
    let outcome = running.kill();
    let report = outcome.report();
    report.assert_ranges(&[(":cycle", 3)]);
    report.assert_health(&[]);
    let cycle = report.range(":cycle");
    assert_eq!((cycle.total_ns, cycle.misses, cycle.percentile_samples), (7_000_000, Some(1), 3));
    let ending = [
        "How the run ended",
        "no end marker",
        "what it recorded in its last 50 ms",
        "qp_warm_start",
    ];
    assert_says(&said("report", &outcome), &ending);
    assert_says(&said("incidents", &outcome), &ending);
    assert_says(&said("incidents", &outcome), &["1. Overrun", "The log has 1 incident"]);
    let verdict = gate(&outcome, BUDGET);
    assert!(!verdict.0);
    assert_says(&verdict, &["no_end", "6.00 ms"]);
}

/// No window closes, and nothing is recorded after the push.
#[test]
fn a_range_that_hangs_goes_on_ageing_and_the_timeline_stays_where_it_was() {
    let running = dying("hangs").configured(LONG_WINDOWS).spawn();
    running.wait_for_report(|it| it.count(":before") == 1);
    let log = running.path(LOG);
    let quiet_ns = || parsed("report", &log)["runs"][0]["ending"]["quiet_ns"].as_u64();
    wait_until("300 ms of silence", || quiet_ns() > Some(300_000_000));
    assert!(parsed("report", &log)["open"][0]["age_ns"].as_u64() > Some(290_000_000));
}

#[test]
fn a_stream_has_the_run_and_its_alarm_before_any_window_closes() {
    let launch = dying("inside").arg("wait").configured(&[LONG_WINDOWS, BUDGET].concat());
    let (fifo, log) = (launch.path("fifo"), launch.path(LOG));
    rangekeeper_tests::tap::make_fifo(&fifo);
    let mut reader = File::options().read(true).custom_flags(libc::O_NONBLOCK).open(fifo).unwrap();
    let (running, mut bytes) = (launch.env("RANGEKEEPER_OUT", "fifo").spawn(), Vec::new());
    wait_until("the alarm", || {
        let _ = reader.read_to_end(&mut bytes);
        fs::write(&log, &bytes).unwrap();
        !bytes.is_empty() && parsed("report", &log)["ranges"][0]["misses"] == 1
    });
    let outcome = running.kill();
    assert_says(&said("incidents", &outcome), &["1. Overrun"]);
    assert_says(&gate(&outcome, BUDGET), &["no_end"]);
    assert_says(
        &said("report", &outcome),
        &["It was last seen", "may have run on for up to a window"],
    );
}

/// @relation(DATA-32, scope=function)
#[test]
fn a_signal_is_named_with_its_thread_and_place_and_is_passed_on() {
    let ways = [
        ("abort", SIGABRT, "died of SIGABRT"),
        ("fault", SIGSEGV, "died of SIGSEGV"),
        ("overflow", SIGSEGV, "died of SIGSEGV"),
        ("terminate", SIGTERM, "was stopped by SIGTERM"),
    ];
    for (way, signal, event) in ways {
        let launches = [caught(dying("inside")), dying("inside").env("HANDLER", "1")];
        // The program's own handler has a stack only on its first thread.
        for launch in launches.into_iter().take(if way == "overflow" { 1 } else { 2 }) {
            let outcome = launch.arg(way).run();
            assert_eq!((outcome.status.signal(), outcome.stderr.as_str()), (Some(signal), ""));
            outcome.report().assert_ranges(&[(":cycle", 3)]);
            let place = ", in smooth > qp_warm_start.";
            assert_says(&said("report", &outcome), &[event, "planner", place]);
            assert_says(&said("incidents", &outcome), &[event, "qp_warm_start", "cycle"]);
            let verdict = gate(&outcome, &BUDGET.replace("1 ms", "6 ms"));
            assert_eq!(verdict.0, signal == SIGTERM, "{verdict:?}");
            assert_eq!(verdict.1.contains(event), signal != SIGTERM, "{verdict:?}");
        }
    }
}

#[test]
fn run_catches_signals_and_an_interrupt_is_an_orderly_stop() {
    let program = Build::new("dying.c").output();
    let launch =
        rangekeeper(&["run", "--out", LOG, "--"]).args(rangekeeper_tests::starting(program));
    let outcome = launch.args(["inside", "interrupt"]).run();
    assert_eq!(outcome.status.code(), Some(128 + SIGINT));
    assert!(outcome.stdout.contains("was stopped by SIGINT"), "{outcome:#?}");
    assert!(gate(&outcome, &BUDGET.replace("1 ms", "6 ms")).0);
}

/// @relation(DATA-32, scope=function)
#[test]
fn the_thread_that_died_is_listed_however_many_ranges_are_open() {
    let outcome = caught(dying("behind_more_open_ranges_than_are_listed")).run();
    assert_says(&said("report", &outcome), &[", in last.", "and 76 more"]);
}

/// @relation(DATA-32, FLOW-6, scope=function)
#[test]
fn a_signal_that_interrupts_a_poll_a_drain_or_a_pop_loses_nothing() {
    for call in ["poll", "drain", "pop"] {
        let outcome = strict("interrupted").arg(call).run();
        assert_eq!(outcome.status.signal(), Some(SIGTERM), "{outcome:#?}");
        let report = outcome.report();
        report.assert_ranges(&[(":before", 4)]);
        report.assert_health(&[]);
        assert_eq!(report.run().end.as_deref(), Some("signal"));
    }
}

/// @relation(DATA-32, scope=function)
#[test]
fn a_crash_inside_a_poll_ends_the_run_and_is_passed_on() {
    let outcome = strict("interrupted").args(["poll", "crash"]).run();
    assert_eq!(outcome.status.signal(), Some(SIGABRT), "{outcome:#?}");
    assert_eq!(outcome.report().run().end.as_deref(), Some("signal"));
}

/// @relation(DATA-32, scope=function)
#[test]
fn a_signal_is_passed_on_also_without_a_run_or_without_a_timer() {
    let running =
        ["poll", "pop"].map(|call| strict("interrupted").args([call, "no timer"]).spawn());
    for outcome in running.map(|it| it.wait()).into_iter().chain([strict("nothing_to_end").run()]) {
        assert_eq!(outcome.status.signal(), Some(SIGTERM), "{outcome:#?}");
    }
}

#[test]
fn the_hosts_own_handlers_and_ignored_signals_stay_its_own() {
    let report = caught(dying("own_handlers")).succeed().report();
    report.assert_one_clean_run();
    report.assert_marks(&[(":first", 1), (":last", 1)]);
}

#[test]
fn a_signal_ends_a_program_in_ppoll_and_a_fault_in_an_alarms_handler_is_caught() {
    assert_eq!(caught(dying("in_ppoll")).run().status.signal(), Some(SIGTERM));
    let outcome = caught(dying("in_a_handler")).configured(BUDGET).run();
    assert_eq!(outcome.status.signal(), Some(SIGSEGV));
    assert_says(&said("report", &outcome), &["died of SIGSEGV"]);
}

#[test]
fn busy_threads_do_not_cost_an_exit_its_log() {
    let report = dying("beside_busy_threads").arg("64").succeed().report();
    assert_eq!((report.count(":main"), report.run().end.as_deref()), (5, Some("finished")));
}

/// More threads than processors, and each spends much of its time inside a tally.
///
/// @relation(DATA-32, scope=function)
#[test]
fn an_orderly_end_waits_for_threads_that_are_pre_empted_inside_a_tally() {
    let threads = (2 * std::thread::available_parallelism().unwrap().get()).min(8).to_string();
    for way in [None, Some("terminate")] {
        let report = caught(dying("beside_busy_threads")).arg(&threads).args(way).run().report();
        assert!(report.run().end.is_some() && report.health["samples_tallied"] > 0);
        assert_eq!(report.health["tallies_unread"], 0);
    }
}

#[test]
fn a_signal_still_ends_the_program_where_it_comes_whatever_that_has_done_to_its_handlers() {
    for name in ["raises_beside_a_poll", "puts_the_handler_back", "with_a_small_signal_stack"] {
        let outcome = caught(dying(name)).run();
        assert_eq!(outcome.status.signal(), Some(SIGTERM), "{name}");
        assert_eq!(outcome.report().run().end.as_deref(), Some("signal"), "{name}");
    }
}

/// A way to die, the signal that it ends by, and whether that is caught.
type Way = (&'static str, Option<i32>, Catcher);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Catcher {
    None,
    Variable,
    Strict,
}

const WAYS: [Way; 14] = [
    ("kill", Some(SIGKILL), Catcher::None),
    ("terminate", Some(SIGTERM), Catcher::None),
    ("abort", Some(SIGABRT), Catcher::None),
    ("fault", Some(SIGSEGV), Catcher::None),
    ("_exit", None, Catcher::None),
    ("exec", None, Catcher::None),
    ("daemon", None, Catcher::None),
    ("worker", None, Catcher::None),
    ("terminate", Some(SIGTERM), Catcher::Variable),
    ("abort", Some(SIGABRT), Catcher::Variable),
    ("fault", Some(SIGSEGV), Catcher::Variable),
    ("overflow", Some(SIGSEGV), Catcher::Variable),
    ("terminate", Some(SIGTERM), Catcher::Strict),
    ("overflow", Some(SIGSEGV), Catcher::Strict),
];

fn steps((way, _, catcher): Way, life_us: u64, toml: &str, is_folder: bool) -> Launch {
    let launch = match catcher {
        Catcher::None => dying("steps"),
        Catcher::Variable => caught(dying("steps")),
        Catcher::Strict => strict("steps"),
    };
    let out = if is_folder && catcher != Catcher::Strict { "log.rkf/" } else { LOG };
    launch.configured(toml).env("RANGEKEEPER_OUT", out).arg(way).arg(life_us.to_string())
}

/// The age at the program's death of the first step that its log lacks, by the program's own journal.
fn loss_ns(way @ (name, signal, catcher): Way, outcome: &Outcome) -> u64 {
    assert_eq!((outcome.status.signal(), outcome.stderr.as_str()), (signal, ""), "{way:?}");
    let journal = fs::read(outcome.path("journal")).unwrap();
    let word = |at: u64| u64::from_ne_bytes(*journal[8 * at as usize..].first_chunk().unwrap());
    let report = Report::read(&[&outcome.path(LOG)]);
    let (done, logged) = (word(0), report.count(":step"));
    // A step may have ended, and not yet be in the journal.
    assert!(logged <= done + 1, "{way:?}: {logged} of {done}");
    assert_eq!(report.runs.len(), 1 + usize::from(name == "worker"), "{way:?}");
    let mut findings = report.health.iter().filter(|(_, value)| **value != 0).map(|it| it.0);
    assert!(
        findings.all(|it| ["samples_tallied", "open_at_end"].contains(&&**it)),
        "{way:?}: {:?}",
        report.health
    );
    let is_caught = catcher != Catcher::None;
    assert!(report.runs.iter().all(|run| run.end.is_some() == is_caught), "{way:?}");
    assert!(!is_caught || logged >= done, "{way:?}: {logged} of {done}");
    if logged < done { word(done) - word(logged + 1) } else { 0 }
}

/// A seeded time from `least_us` on.
fn life_us(number: usize, least_us: u64) -> u64 {
    least_us + (number as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15) % 200_003
}

/// It leaves room for a loaded machine. No window closes, so all that is in these logs has come by their tails.
///
/// @relation(DATA-32, scope=function)
#[test]
fn however_a_busy_program_dies_its_log_lacks_little_and_with_a_handler_nothing() {
    let launch =
        |(number, way)| steps(way, life_us(number, 2_000_000), LONG_WINDOWS, number % 2 == 0);
    let launches = Vec::from_iter(WAYS.into_iter().enumerate().map(launch));
    let running = Vec::from_iter(launches.into_iter().map(|it| it.arg("2000").spawn()));
    for (way, running) in WAYS.into_iter().zip(running) {
        assert!(loss_ns(way, &running.wait()) < 1_500_000_000, "{way:?}");
    }
}

/// It prints the figures in docs/cost.md, which need a quiet machine.
#[test]
#[ignore = "a measurement of four minutes"]
fn a_thousand_deaths() {
    let mut worst = std::collections::BTreeMap::new();
    for (number, way) in WAYS.into_iter().cycle().take(1000).enumerate() {
        // Short windows put some deaths in the middle of one.
        let toml = if number % 3 == 0 { "window = '1 s'" } else { "window = '70 ms'" };
        let launch = steps(way, life_us(number, 50_000), toml, number % 5 < 2);
        let loss_ns = loss_ns(way, &launch.run());
        worst.entry((way.2, way.0)).and_modify(|it| *it = loss_ns.max(*it)).or_insert(loss_ns);
    }
    worst.iter().for_each(|(way, loss_ns)| println!("{way:?}: {:.1} ms", *loss_ns as f64 / 1e6));
}
