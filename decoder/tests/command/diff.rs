//! `rangekeeper diff`, on simulated runs.

use crate::logs::{self, Dice, Writer, in_windows, single, without};
use crate::supervised::MS;
use crate::{Outcome, among, fields};
use rangekeeper_core::frame::records::Record;
use rangekeeper_core::model::Timing;
use serde_json::{Value, json};

pub fn diff(old: &[u8], new: &[u8], options: &[&str]) -> Outcome {
    among(&[("old", old), ("new", new)], &[&["diff", "old", "new"], options].concat()).0
}

pub fn changes(old: &[u8], new: &[u8], options: &[&str]) -> (Option<i32>, Value) {
    let outcome = diff(old, new, &[options, &["--format=json"]].concat());
    (outcome.status, outcome.json()["changes"].take())
}

/// Each range's name, how much its instances and its windows vary, how much of a window's level the
/// next one keeps, and the share of its instances that take ten times as long.
const RANGES: [(&str, f64, f64, f64, f64); 7] = [
    ("steady", 0.002, 0.0, 0.0, 0.0),
    ("wide", 0.4, 0.0, 0.0, 0.0),
    ("restless", 0.1, 0.06, 0.0, 0.0),
    ("drifting", 0.1, 0.025, 0.7, 0.0),
    ("spiky", 0.1, 0.01, 0.0, 0.01),
    ("two modes", 0.05, 0.01, 0.0, 0.3),
    ("wandering", 0.1, 0.06, 0.92, 0.0),
];

/// Two minutes at 50 Hz. `slowed` takes 10% longer.
fn simulation(seed: u64, slowed: &str) -> Vec<u8> {
    let (mut dice, mut log, mut levels) = (Dice(seed), Writer::new(seed), [0.0; RANGES.len()]);
    for ((name, ..), id) in RANGES.iter().zip(1..) {
        log.range(id, name);
    }
    for _ in 0..120 {
        for (((name, within, between, kept, spikes), level), id) in
            RANGES.into_iter().zip(&mut levels).zip(1..)
        {
            *level = kept * *level + between * (1.0 - kept * kept).sqrt() * dice.normal();
            let usual_ns = 3e6 * level.exp() * if name == slowed { 1.1 } else { 1.0 };
            let duration = |_| {
                let nanos = usual_ns * (within * dice.normal()).exp();
                nanos * if dice.even() < spikes { 10.0 } else { 1.0 }
            };
            log.samples(id, &Vec::from_iter((0..50).map(duration).map(|nanos| nanos as u64)));
        }
        log.next_window();
    }
    log.finish()
}

#[test]
fn it_is_quiet_on_19_of_20_pairs_from_one_distribution() {
    // Without a threshold too, so that it is the statistics that keep it quiet.
    let mut quiet = [0, 0];
    for pair in 0..20 {
        let (old, new) = (simulation(2 * pair, ""), simulation(2 * pair + 1, ""));
        for (threshold, quiet) in ["-t5%", "-t0%"].into_iter().zip(&mut quiet) {
            let (status, all) = changes(&old, &new, &[threshold]);
            let is_calm = |it: &Value| it["verdict"] != "slower" && it["verdict"] != "faster";
            *quiet += u32::from(status == Some(0) && all.as_array().unwrap().iter().all(is_calm));
        }
    }
    println!("quiet: {quiet:?}");
    assert!(quiet[0] >= 19 && quiet[1] >= 19, "{quiet:?}");
}

#[test]
fn it_finds_a_slowdown_of_a_tenth_in_19_of_20_and_lists_it_first() {
    let finds = |pair: &u64| {
        // The last wanders by as much in two minutes.
        let slowed = RANGES[*pair as usize % (RANGES.len() - 1)].0;
        let (status, all) =
            changes(&simulation(100 + pair, ""), &simulation(200 + pair, slowed), &[]);
        status == Some(1) && fields(&all[0], ["name", "verdict"]) == json!([slowed, "slower"])
    };
    let found = (0..20).filter(finds).count();
    println!("found: {found}");
    assert!(found >= 19, "{found}");
}

fn level(run: u64, each_ms: &[u64]) -> Vec<u8> {
    in_windows(run, "plan", &Vec::from_iter(each_ms.iter().map(|each| vec![each * MS; 500])))
}

#[test]
fn the_same_means_are_a_shift_or_not_by_how_the_windows_vary() {
    let verdict = |old: &[u64], new: &[u64]| {
        let (status, all) = changes(&level(1, old), &level(2, new), &[]);
        assert_eq!(all[0]["mean"]["percent"], 20.0);
        (status, all[0]["verdict"].clone())
    };
    assert_eq!(verdict(&[10; 8], &[12; 8]), (Some(1), json!("slower")));
    let (old, new) = ([4, 16, 9, 11, 6, 14, 8, 12], [5, 19, 11, 13, 7, 17, 10, 14]);
    assert_eq!(verdict(&old, &new), (Some(0), json!("unclear")));
}

#[test]
fn a_slowdown_that_begins_during_the_log_is_not_taken_for_its_variation() {
    let steady = level(1, &[10; 32]);
    let step = |slow| [vec![10; 32 - slow], vec![100; slow]].concat();
    for each_ms in [step(22), step(13), step(4), Vec::from_iter(10..42)] {
        let verdict = |old, new| changes(old, new, &[]).1[0]["verdict"].clone();
        let slowed = level(2, &each_ms);
        assert_eq!([verdict(&steady, &slowed), verdict(&slowed, &steady)], ["slower", "faster"]);
        assert_eq!(verdict(&slowed, &slowed), "same");
    }
    for (each_ms, why) in [
        ([vec![10; 20], vec![100; 6], vec![10; 6]].concat(), "a busy spell that passes"),
        ([vec![10; 26], vec![15; 6]].concat(), "a mild one, in which the log ends"),
    ] {
        let all = changes(&steady, &level(2, &each_ms), &[]).1;
        assert_eq!(all[0]["mean"]["is_shift"], false, "{why}");
    }
    // Lone outliers, as from pre-emption, move no median.
    let spike =
        |window| [vec![10 * MS; 19], vec![if window % 8 == 0 { 999 * MS } else { 10 * MS }]];
    let spiky =
        in_windows(2, "plan", &Vec::from_iter((0..32).map(|window| spike(window).concat())));
    assert_eq!(changes(&steady, &spiky, &[]).1[0]["verdict"], "unclear");
}

#[test]
fn a_range_that_runs_half_as_often_and_sampled_gpu_work_are_noted() {
    let run = |windows: usize, busy: usize| {
        in_windows(1, "plan", &[vec![vec![MS; 20]; busy], vec![vec![]; windows - busy]].concat())
    };
    let out = diff(&run(10, 10), &run(10, 5), &[]).out;
    assert!(out.contains("! \"plan\" ran 600 times a minute, and before 1,200."), "{out}");
    assert!(!diff(&run(10, 10), &run(3, 3), &[]).out.contains('!'), "a shorter log");
    let lifetime = Record::Lifetime(1, logs::timing(&[MS; 200]));
    let idle = Writer::new(1).range(1, "plan").record(lifetime).finish();
    let out = diff(&idle, &idle, &[]).out;
    assert!(out.contains("1 same") && !out.contains("a minute"), "{out}");
    assert!(diff(&logs::sampled(), &logs::sampled(), &[]).out.contains("2 of 20 launches"));
}

#[test]
fn a_tail_that_has_grown_is_found_behind_an_equal_mean() {
    let run = |usual_ns, tail_ns| {
        in_windows(1, "plan", &vec![[vec![usual_ns; 970], vec![tail_ns; 30]].concat(); 20])
    };
    let (status, all) = changes(&run(10 * MS, 20 * MS), &run(9700 * MS / 1000, 30 * MS), &[]);
    assert_eq!((status, &all[0]["p99"]["is_shift"]), (Some(1), &json!(true)));
    assert!(all[0]["mean"]["percent"].as_f64().unwrap().abs() < 1.0);
}

#[test]
fn a_step_into_the_next_bucket_is_not_taken_for_a_buckets_width() {
    let run = |each_ns| {
        in_windows(1, "plan", &vec![[vec![each_ns; 998], vec![MS / 2, 3 * MS]].concat(); 20])
    };
    let (status, all) = changes(&run((1 << 20) + (1 << 16) - 1), &run((1 << 20) + (1 << 16)), &[]);
    assert_eq!((status, &all[0]["verdict"]), (Some(0), &json!("same")));
}

fn ranges(all: &[(&str, u64)]) -> Vec<u8> {
    let mut log = Writer::new(1);
    for ((name, each_ms), id) in all.iter().zip(1..) {
        log.usual(id, name, 100, *each_ms);
    }
    log.finish()
}

#[test]
fn the_largest_change_comes_first_and_new_and_vanished_ranges_last() {
    let old = ranges(&[("a", 100), ("b", 100), ("c", 100), ("d", 100), ("gone", 7)]);
    let new = ranges(&[("a", 110), ("b", 60), ("c", 101), ("d", 200), ("come", 9)]);
    let expected = "\
Range  old mean  new mean    mean   noise     min      p50      p99  old max  new max  verdict
d        100 ms    200 ms  +100%*   ±0.0%  +100%*   +100%*   +100%    100 ms   200 ms   SLOWER
b        100 ms   60.0 ms  -40.0%*  ±0.0%  -40.0%*  -40.0%*  -40.0%   100 ms  60.0 ms   faster
a        100 ms    110 ms  +10.0%*  ±0.0%  +10.0%*  +10.0%*  +10.0%   100 ms   110 ms   SLOWER
New   count   total     mean  observed max
come    100  900 ms  9.00 ms       9.00 ms
Vanished  count   total     mean  observed max
gone        100  700 ms  7.00 ms       7.00 ms
At a threshold of 5%: 2 slower, 1 faster, 1 same, 1 new, 1 vanished. --all lists every row.";
    let out = diff(&old, &new, &[]).out;
    let lines = out.lines().filter(|line| line.starts_with(char::is_alphabetic));
    assert!(lines.map(crate::unwrapped).eq(expected.lines().map(crate::unwrapped)), "{out}");

    let status = |option| diff(&old, &new, &[option]).status;
    assert_eq!(["-t99", "-t100%", "--name=b"].map(status), [Some(1), Some(0), Some(0)]);
    assert!(diff(&old, &new, &["-t0.1"]).err.contains("a share or a percentage"));
}

#[test]
fn an_unclear_row_is_counted_and_fails_only_if_that_is_asked_and_it_may_be_slower() {
    let (quick, slow) = (single(1, "plan", MS), single(2, "plan", 9 * MS));
    let brief = diff(&quick, &slow, &[]).succeeded().out;
    assert!(
        !brief.contains("verdict") && crate::unwrapped(&brief).contains("is \"plan\", by +800%"),
        "{brief}"
    );
    let strict = diff(&quick, &slow, &["--fail-on-unclear"]);
    assert!(strict.status == Some(1) && strict.out.contains("9.00 ms  unclear"), "{}", strict.out);
    diff(&slow, &quick, &["--fail-on-unclear"]).succeeded();
}

#[test]
fn of_many_new_and_vanished_rows_the_first_are_listed_and_the_rest_counted() {
    let log = |prefix: &str| {
        let names = Vec::from_iter(('a'..='z').map(|letter| format!("{prefix} {letter}")));
        ranges(&Vec::from_iter(names.iter().map(|it| (&it[..], 1)).chain([("both", 1)])))
    };
    let (old, new) = (log("gone"), log("come"));
    let out = diff(&old, &new, &[]).out;
    assert_eq!(
        ["come ", "gone ", "and 21 more"].map(|text| out.matches(text).count()),
        [5, 5, 2],
        "{out}"
    );
    assert_eq!(diff(&old, &new, &["--all"]).out.matches("come ").count(), 26);
}

#[test]
fn one_instance_proves_nothing() {
    let (status, all) = changes(&single(1, "plan", MS), &single(2, "plan", 9 * MS), &[]);
    assert_eq!((status, &all[0]["verdict"]), (Some(0), &json!("unclear")));
    assert_eq!(all[0]["mean"]["noise_percent"], json!(null));
}

#[test]
fn nothing_in_common_fails_and_what_a_side_has_lost_is_said() {
    let outcome = diff(&logs::robot(), &single(1, "other", MS), &[]);
    assert!(outcome.status == Some(1) && outcome.err.contains("no range in common"));
    let whole = level(1, &[5; 9]);
    let out = diff(&whole, &without(&whole, &[4]), &[]).succeeded().out;
    assert!(out.contains("! new: lost_frames = 1"), "{out}");
}

#[test]
fn a_histogram_that_has_only_the_slow_half_shifts_no_percentile() {
    let (quick, slow) = (vec![MS; 1200], vec![2 * MS; 800]);
    let mut thinned = Writer::new(2);
    thinned.range(1, "plan").samples(1, &slow);
    thinned.sums(1, Timing { tallied: 1200, ..logs::timing(&quick) });
    let (status, all) =
        changes(&in_windows(1, "plan", &[[quick, slow].concat()]), &thinned.finish(), &[]);
    assert_eq!((status, &all[0]["verdict"]), (Some(0), &json!("same")));
}

/// A minute at 50 Hz, with a little jitter. `each_us` gets the instance's number.
fn minute(run: u64, each_us: impl Fn(u64) -> u64) -> Vec<u8> {
    let (mut log, mut dice) = (Writer::new(run), Dice(run));
    log.range(1, "plan");
    for second in 0..60 {
        let all = (50 * second..50 * (second + 1))
            .map(|nth| each_us(nth) * (970 + (60.0 * dice.even()) as u64));
        log.samples(1, &Vec::from_iter(all)).next_window();
    }
    log.finish()
}

#[test]
fn a_slowdown_of_much_of_a_log_is_found_wherever_it_lies_and_a_short_one_is_unclear() {
    let verdict = |each_us: &dyn Fn(u64) -> u64| {
        let (status, all) =
            changes(&minute(1, |_| 2000), &minute(2, each_us), &["--fail-on-unclear"]);
        assert_eq!(status, Some(1));
        all[0]["verdict"].clone()
    };
    assert_eq!(verdict(&|nth| if nth < 2250 { 10_000 } else { 2000 }), "slower");
    assert_eq!(verdict(&|nth| if nth < 500 { 2000 } else { 3000 }), "slower");
    assert_eq!(verdict(&|nth| 2000 + nth * 2 / 3), "slower");
    assert_eq!(verdict(&|nth| if (1500..1565).contains(&nth) { 6000 } else { 2000 }), "unclear");
}

#[test]
fn an_early_return_on_one_side_shifts_no_minimum() {
    // The wide rest leaves the mean uncertain, so that only the minimum could decide.
    let usual = |nth| if nth % 500 < 100 && nth % 2 == 0 { 9000 } else { 2000 };
    let early = minute(1, |nth| if nth == 1234 { 1000 } else { usual(nth) });
    let (status, all) = changes(&early, &minute(2, usual), &[]);
    assert_eq!((status, &all[0]["min"]["is_shift"]), (Some(0), &json!(false)), "{all:#}");
}
