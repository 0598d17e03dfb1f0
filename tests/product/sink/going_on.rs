//! Logs that are rotated, emptied, shared or crowded, and their tails.

use std::fs;
use std::path::Path;

use rangekeeper_tests::steady::size;
use rangekeeper_tests::{LOG, Launch, Report, Running, rangekeeper, scenario, wait_until};
use serde_json::Value;

use super::{MAX_SIZE, OUT};

/// A hundred busy ranges, until it is killed.
fn busy(window: &str) -> Launch {
    let launch = scenario("dying.c", "steps").args(["kill", "300000000", "2000"]);
    launch.configured(&format!("window = '{window}'"))
}

fn frames(log: &Path) -> Vec<Value> {
    let dump = rangekeeper(&["dump"]).arg(log).run().stdout;
    dump.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn previews(log: &Path) -> Vec<u64> {
    frames(log).iter().filter_map(|frame| frame["preview"]["number"].as_u64()).collect()
}

/// Returns once the log alone tells all about the run.
fn wait_until_whole(log: &Path) {
    wait_until("a whole log", || {
        let is_whole = |it: Report| {
            it.ranges.len() == 101 && it.health["unnamed_rows"] == 0 && it.run().windows > 1
        };
        size(log) > 0 && !previews(log).is_empty() && is_whole(Report::read(&[log]))
    });
}

fn rotate(running: &Running) {
    fs::rename(running.path(LOG), running.path("old.rkf")).unwrap();
    fs::write(running.path(LOG), "").unwrap();
}

#[test]
fn a_log_that_is_rotated_or_emptied_goes_on_with_its_names_and_a_tail() {
    let running = busy("100 ms").spawn();
    let (log, old) = (running.path(LOG), running.path("old.rkf"));
    wait_until_whole(&log);
    rotate(&running);
    wait_until_whole(&log);
    assert_eq!(Report::read(&[&old, &log]).health["lost_frames"], 0);
    fs::write(&log, "").unwrap();
    wait_until_whole(&log);
    assert_eq!(running.kill().stderr, "");
}

/// No window would close in the test's time.
#[test]
fn a_log_that_begins_anew_can_be_read_alone_at_once() {
    let running = busy("1 h").spawn();
    let (log, is_named) = (running.path(LOG), |it: &Report| it.health["unnamed_rows"] == 0);
    running.wait_for_report(|it| it.ranges.len() == 101);
    for windows in [1, 2] {
        fs::write(&log, "").unwrap();
        running.wait_for_report(|it| it.runs.len() == 1 && it.run().windows == 2 && is_named(it));
        assert_eq!(
            rangekeeper_tests::parsed("report", &log)["runs"][0]["first_window"],
            windows - 1
        );
    }
}

#[test]
fn a_log_at_its_cap_goes_on_once_it_is_emptied_or_rotated_and_says_what_it_lacks() {
    const CAP: u64 = 100 << 10;
    let running = busy("20 ms").env(MAX_SIZE, CAP.to_string()).spawn();
    let (log, old) = (running.path(LOG), running.path("old.rkf"));
    let is_full = || size(&log) == CAP;
    wait_until("the cap", is_full);
    fs::write(&log, "").unwrap();
    wait_until("the cap after it was emptied", is_full);
    fs::rename(&log, &old).unwrap();
    wait_until("the cap of a new file", is_full);
    let outcome = running.kill();
    assert_eq!(outcome.stderr.matches("has reached its size cap").count(), 3);
    assert_eq!(outcome.report().ranges.len(), 101);
}

#[test]
fn the_tail_stays_the_same_size_and_is_left_alone_while_nothing_happens() {
    let running = busy("1 h").spawn();
    let (log, latest) = (running.path(LOG), |log| previews(log).into_iter().max());
    wait_until("sixty previews", || size(&log) > 0 && latest(&log) > Some(60));
    // Twice: a hundred rows with their names and histograms, and a full timeline.
    assert!(size(&log) < 64 << 10, "{}", size(&log));

    let idle = scenario("dying.c", "inside").arg("wait").configured("window = '20 ms'").spawn();
    let windows =
        |count| idle.wait_for_report(|it| it.count(":cycle") == 3 && it.run().windows > count);
    // For a second, its open ranges go on ageing.
    windows(55);
    let (seen, before) =
        (Report::read(&[&idle.path(LOG)]).run().windows, previews(&idle.path(LOG)));
    windows(seen + 10);
    assert!(
        previews(&idle.path(LOG)).iter().max() <= before.iter().max().map(|it| it + 1).as_ref()
    );
}

#[test]
fn processes_that_share_a_file_each_keep_a_tail_in_it() {
    let first = busy("50 ms").spawn();
    let log = first.path(LOG);
    let others = [(); 2].map(|()| busy("50 ms").env(OUT, &log).spawn());
    first.wait_for_report(|it| it.runs.len() == 3 && it.runs.iter().all(|run| run.windows > 10));
    let _outcomes = (others.map(Running::kill), first.kill());
    Report::read(&[&log]).assert_health(&[]);
    let endings = rangekeeper_tests::parsed("incidents", &log)["endings"].take();
    assert_eq!(endings.as_array().unwrap().len(), 3);
}

#[test]
fn nothing_is_appended_to_a_file_that_is_not_a_log() {
    let log = fs::read(scenario("sink.c", "little").succeed().path(LOG)).unwrap();
    let archive = [&[b'a'; 512][..], &log, &[0; 1024]].concat();
    for other in [b"window = '1 s'\n".to_vec(), archive, [&[0; 4096][..], b"an image"].concat()] {
        let launch = scenario("sink.c", "little");
        fs::write(launch.path(LOG), &other).unwrap();
        let outcome = launch.succeed_with_warning();
        assert!(outcome.stderr.contains("not a Rangekeeper log"), "{outcome:#?}");
        assert_eq!(fs::read(outcome.path(LOG)).unwrap(), other);
    }
    // What a power cut or a careless cut can leave of one.
    for damaged in [vec![0; 3000], [&[0; 2048][..], &log].concat(), [&log[9..], &log].concat()] {
        let launch = scenario("sink.c", "little");
        fs::write(launch.path(LOG), &damaged).unwrap();
        assert!(size(launch.succeed().path(LOG)) > damaged.len() as u64);
    }
}

#[test]
fn short_runs_that_exit_together_all_reach_a_crowded_folder() {
    let first = scenario("sink.c", "little").succeed();
    let folder = first.path("logs");
    fs::create_dir(&folder).unwrap();
    for number in 1..=3000 {
        fs::hard_link(first.path(LOG), folder.join(format!("rangekeeper-{number:010}.rkf")))
            .unwrap();
    }
    let running =
        Vec::from_iter((0..30).map(|_| scenario("sink.c", "little").env(OUT, &folder).spawn()));
    running.into_iter().for_each(|it| assert_eq!(it.wait().stderr, ""));
    let report = Report::read(&[&folder]);
    assert_eq!((report.count(":work"), report.runs.len()), (310, 31));
    // The quota still holds there.
    scenario("steady.c", "forks").env(OUT, &folder).env(MAX_SIZE, "1M").succeed();
    let bytes: u64 = fs::read_dir(&folder).unwrap().map(|it| size(it.unwrap().path())).sum();
    assert!(bytes < 3000 << 10, "{bytes}");
}
