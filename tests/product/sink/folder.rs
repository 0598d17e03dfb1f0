//! A folder of numbered logs under one quota.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rangekeeper_tests::steady::{self, Steady, size};
use rangekeeper_tests::tap::make_fifo;
use rangekeeper_tests::{Report, scenario, sorted, wait_until};
use tempfile::TempDir;

use super::{MAX_SIZE, OUT, assert_awkward_hosts, run_awkward_hosts};

fn log(folder: &Path, number: u64) -> PathBuf {
    folder.join(format!("rangekeeper-{number:010}.rkf"))
}

/// Of a folder that holds nothing but logs, sorted.
fn numbers(folder: &Path) -> Vec<u64> {
    let number = |entry: fs::DirEntry| entry.file_name().to_str().unwrap()[12..22].parse().unwrap();
    sorted(fs::read_dir(folder).into_iter().flatten().map(|entry| number(entry.unwrap())))
}

/// The newest log is measured first: it grows only after older ones have gone, so the sum is not too high.
fn used(folder: &Path) -> u64 {
    numbers(folder).into_iter().rev().map(|number| size(log(folder, number))).sum()
}

fn report(folder: &Path) -> Report {
    Report::read(&[folder])
}

fn run_little(folder: &Path, quota: &str) {
    scenario("sink.c", "little").env(OUT, folder).env(MAX_SIZE, quota).succeed();
}

fn plant_log(path: &Path, bytes: usize) {
    let mut contents = b"\x89RKF".to_vec();
    contents.resize(bytes, 0);
    fs::write(path, contents).unwrap();
}

#[test]
fn a_path_with_a_final_slash_is_made_and_each_run_gets_the_next_number() {
    let first = scenario("sink.c", "little").env(OUT, "var/logs/").succeed();
    let folder = first.path("var/logs");
    run_little(&folder, "1G");
    assert_eq!(numbers(&folder), [1, 2]);
    for number in [1, 2] {
        Report::read(&[&log(&folder, number)]).assert_clean_ranges(&[(":work", 10)]);
    }
}

#[test]
fn a_folder_that_cannot_be_made_gives_one_line() {
    let launch = scenario("sink.c", "little").env(OUT, "file/logs/");
    fs::write(launch.path("file"), "").unwrap();
    assert!(launch.succeed_with_warning().stderr.contains("file/logs/: Not a directory"));
}

#[test]
fn a_host_may_fork_and_take_the_descriptors() {
    let folder = TempDir::new().unwrap();
    run_awkward_hosts(folder.path());
    assert_awkward_hosts(&report(folder.path()));
    for number in numbers(folder.path()) {
        assert_eq!(Report::read(&[&log(folder.path(), number)]).runs.len(), 1);
    }
}

#[test]
fn the_lowest_numbers_go_first_whatever_their_times() {
    let folder = TempDir::new().unwrap();
    for number in 1..=100 {
        let path = log(folder.path(), number);
        plant_log(&path, 10 << 10);
        let time = SystemTime::UNIX_EPOCH + Duration::from_secs(1000 - number);
        File::open(path).unwrap().set_modified(time).unwrap();
    }
    run_little(folder.path(), "208K");
    assert_eq!(numbers(folder.path()), Vec::from_iter(81..=101));
}

#[test]
fn nothing_but_our_own_logs_is_deleted_and_no_stranger_costs_a_log() {
    let (folder, outside) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let (folder, target) = (folder.path(), log(outside.path(), 1));
    let names = ["drive.rkf", "rangekeeper-1.rkf", "rangekeeper-0000000001.rkf.keep"];
    let mut strangers = Vec::from(names.map(|name| folder.join(name)));
    fs::create_dir(log(folder, 1)).unwrap();
    strangers.extend([target.clone(), log(&log(folder, 1), 1)]);
    strangers.iter().for_each(|path| plant_log(path, 1 << 20));
    symlink(&target, log(folder, 2)).unwrap();
    make_fifo(&log(folder, 3));
    fs::write(log(folder, 4), vec![b'x'; 1 << 20]).unwrap();
    fs::write(log(folder, 5), "").unwrap();
    plant_log(&log(folder, 6), 1 << 20);
    plant_log(&log(folder, 7), 1024);
    // It has the number that comes next.
    symlink(outside.path().join("new"), log(folder, 8)).unwrap();
    run_little(folder, "256K");
    assert!(strangers.iter().chain([&log(folder, 4)]).all(|path| size(path) == 1 << 20));
    let left: Vec<_> = (1..20).filter(|it| log(folder, *it).symlink_metadata().is_ok()).collect();
    assert_eq!(left, [1, 2, 3, 4, 7, 8, 9]);
    assert_eq!(numbers(outside.path()), [1]);
    Report::read(&[&log(folder, 9)]).assert_ranges(&[(":work", 10)]);
}

#[test]
fn past_ten_thousand_logs_the_oldest_go_even_behind_many_strangers() {
    let folder = TempDir::new().unwrap();
    let folder = folder.path();
    for number in 1..=10_100 {
        fs::write(log(folder, number), if number <= 50 { "notes" } else { "" }).unwrap();
    }
    let program = Steady::start(scenario("steady.c", "steady").arg("1").env(OUT, folder));
    program.wait_for_news(&log(folder, 10_101));
    program.stop(0);
    assert_eq!(numbers(folder), Vec::from_iter((1..=50).chain(102..=10_101)));
}

#[test]
fn a_log_that_is_being_written_outlasts_newer_finished_ones() {
    let folder = TempDir::new().unwrap();
    let folder = folder.path();
    let slow = scenario("steady.c", "steady").arg("1").env(OUT, folder).env(MAX_SIZE, "4M");
    let slow = Steady::start(slow);
    wait_until("the first frame", || used(folder) > 0);
    plant_log(&log(folder, 2), 4 << 20);
    run_little(folder, "4M");
    assert_eq!(numbers(folder), [1, 3]);
    slow.running.kill();
    plant_log(&log(folder, 4), 4 << 20);
    run_little(folder, "4M");
    assert_eq!(numbers(folder), [5]);
}

#[test]
fn one_run_goes_round_the_quota_and_its_newest_logs_have_its_totals() {
    const QUOTA: u64 = 256 << 10;
    let folder = TempDir::new().unwrap();
    let folder = &folder.path().join("logs");
    let launch = steady::launch().env(OUT, folder.join("")).env(MAX_SIZE, QUOTA.to_string());
    let program = Steady::start(launch);
    wait_until("a first log", || used(folder) > 0);
    wait_until("the folder's removal", || fs::remove_dir_all(folder).is_ok());
    wait_until("many logs", || {
        assert!(used(folder) <= QUOTA);
        numbers(folder).last() > Some(&60)
    });
    // It may have seen the folder half removed, and said so.
    let outcome = program.stop_with_any_warning();
    assert!((QUOTA * 7 / 8..=QUOTA).contains(&used(folder)));
    steady::assert_whole(&report(folder), &outcome);
}

#[test]
fn twenty_writers_each_keep_their_latest_totals() {
    let folder = TempDir::new().unwrap();
    let folder = folder.path();
    let launch = || steady::with_short_windows(scenario("steady.c", "steady").arg("1"));
    let programs = [(); 20].map(|()| Steady::start(launch().env(OUT, folder).env(MAX_SIZE, "8M")));
    wait_until("the first deletions", || numbers(folder).first() > Some(&20));
    // Finished logs hold most of the quota, so it is they that are deleted.
    assert!(numbers(folder).len() > 40);
    let outcomes = steady::stop_all(programs);
    let cycles = outcomes.iter().map(|outcome| outcome.printed("cycles")).sum();
    report(folder).assert_ranges(&[(":aaa", cycles)]);
    assert!(used(folder) <= 8 << 20);
}

#[test]
fn processes_share_the_quota_at_every_moment() {
    const QUOTA: u64 = 512 << 10;
    let folder = TempDir::new().unwrap();
    let folder = folder.path();
    let start = |()| Steady::start(steady::launch().env(OUT, folder).env(MAX_SIZE, "512K"));
    let programs = [(); 4].map(start);
    wait_until("many logs", || {
        // Logs only grow, so those that are still there afterwards had these sizes together, at least.
        let sizes = Vec::from_iter(numbers(folder).iter().map(|it| (*it, size(log(folder, *it)))));
        let left = sizes.iter().filter(|(number, _)| log(folder, *number).exists());
        assert!(left.map(|log| log.1).sum::<u64>() <= QUOTA);
        numbers(folder).last() > Some(&150)
    });
    steady::stop_all(programs);
    assert!((QUOTA * 3 / 4..=QUOTA).contains(&used(folder)));
    assert_eq!(report(folder).health["damaged_frames"], 0);
}
