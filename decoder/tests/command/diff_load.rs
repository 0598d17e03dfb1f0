//! How often `diff` errs on a simulation of a shared machine, whose load wanders.

use crate::diff::changes;
use crate::logs::{Dice, Writer};

/// Each one's usual time in milliseconds, and how much its own instances vary.
const RANGES: [(f64, f64); 4] = [(0.2, 0.02), (1.0, 0.02), (4.0, 0.05), (2.0, 0.15)];
/// Of a side, and of the load's memory, in seconds.
const SETTINGS: [(usize, f64); 5] = [(5, 2.0), (10, 5.0), (20, 3.0), (30, 15.0), (60, 10.0)];
const PAIRS: u64 = 100;

/// At 30 Hz. A neighbour slows all code by up to a quarter, and pre-empts an instance the more often the longer it is.
fn simulation(seed: u64, slowed: Option<(usize, f64)>) -> Vec<u8> {
    let (seconds, memory) = SETTINGS[seed as usize / 2 % SETTINGS.len()];
    let (mut dice, mut log, kept) = (Dice(seed << 32), Writer::new(seed), (-1.0 / memory).exp());
    let mut wander = dice.normal();
    (0..RANGES.len())
        .for_each(|place| _ = log.range(place as u16 + 1, ["a", "b", "c", "d"][place]));
    for _ in 0..seconds {
        wander = kept * wander + (1.0 - kept * kept).sqrt() * dice.normal();
        let load = (0.4 + 0.4 * wander).clamp(0.0, 1.0);
        for (place, (usual_ms, spread)) in RANGES.into_iter().enumerate() {
            let own_ms = usual_ms * slowed.filter(|it| it.0 == place).map_or(1.0, |it| it.1);
            let duration = |_| {
                let shared = if dice.even() < load { 1.25 } else { 1.0 };
                let is_preempted = dice.even() < load * (own_ms / 3.0).min(0.8);
                let waited_ms = if is_preempted { -4.0 * (1.0 - dice.even()).ln() } else { 0.0 };
                (1e6 * (own_ms * shared * (spread * dice.normal()).exp() + waited_ms)) as u64
            };
            log.samples(place as u16 + 1, &Vec::from_iter((0..30).map(duration)));
        }
        log.next_window();
    }
    log.finish()
}

/// The verdicts of a pair's ranges, in their order.
fn verdicts(pair: u64, slowed: Option<(usize, f64)>) -> Vec<String> {
    let (_, all) = changes(&simulation(2 * pair, None), &simulation(2 * pair + 1, slowed), &[]);
    let mut all = all.as_array().unwrap().clone();
    all.sort_by_key(|change| change["name"].to_string());
    all.iter().map(|change| change["verdict"].as_str().unwrap().into()).collect()
}

#[test]
fn two_runs_of_one_build_seldom_show_any_shift() {
    let is_false =
        |pair: &u64| verdicts(*pair, None).iter().any(|it| it == "slower" || it == "faster");
    let alarms = (0..PAIRS).filter(is_false).count();
    println!("false alarms: {alarms} of {PAIRS}");
    assert!(alarms <= 7, "{alarms}");
}

#[test]
fn a_slowdown_that_the_load_hides_in_the_mean_is_found() {
    for (factor, most) in [(1.5, 9), (1.2, 24)] {
        let is_missed = |pair: &u64| {
            let place = *pair as usize % RANGES.len();
            verdicts(PAIRS + pair, Some((place, factor)))[place] != "slower"
        };
        let misses = (0..PAIRS).filter(is_missed).count();
        println!("misses of a factor of {factor}: {misses} of {PAIRS}");
        assert!(misses <= most, "{misses}");
    }
}
