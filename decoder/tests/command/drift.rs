//! Rows that become slower in the course of a run.

use crate::logs::{Dice, SECOND, Writer, in_windows, reversed, timing};
use crate::{assert_says, json, report, unwrapped};
use serde_json::Value;

const ROWS: u16 = 100;

/// Milliseconds, from the share of the run that has passed, and a level that wanders by 1 with a memory of 12 windows.
type Shape = fn(f64, f64, &mut Dice) -> f64;

/// How many of 100 seeded rows are said to drift.
fn drifting(windows: u32, in_each: u32, shape: Shape) -> usize {
    let (mut log, mut dice) = (Writer::new(1), Dice(windows.into()));
    let mut levels = Vec::from_iter((0..ROWS).map(|_| dice.normal()));
    for window in 0..windows {
        for (level, row) in levels.iter_mut().zip(1..) {
            *level = 0.92 * *level + 0.392 * dice.normal();
            let passed = |nth| f64::from(window * in_each + nth) / f64::from(windows * in_each);
            let durations =
                (0..in_each).map(|nth| (1e6 * shape(passed(nth), *level, &mut dice)) as u64);
            log.sums(row, timing(&Vec::from_iter(durations)));
        }
        log.next_window();
    }
    let rows = json(&log.finish(), &[])["ranges"].take();
    rows.as_array().unwrap().iter().filter(|row| !row["drift"].is_null()).count()
}

#[test]
fn a_row_that_drifts_is_named_in_any_order_of_frames() {
    let window =
        |second: u64| Vec::from_iter((0..30).map(|nth| 800_000 + 3250 * (30 * second + nth)));
    let log = in_windows(1, "track", &Vec::from_iter((0..40).map(window)));
    let drift = |log: &[u8]| json(log, &[])["ranges"][0]["drift"].take();
    let figure = |drift: &Value, name| drift[name].as_f64().unwrap();
    let found = drift(&log);
    assert!((0.8e6..0.95e6).contains(&figure(&found, "from_ns")), "{found}");
    assert!((4.55e6..4.7e6).contains(&figure(&found, "to_ns")), "{found}");
    assert_eq!(found["over_ns"], 40 * SECOND);
    assert_eq!([drift(&reversed(&log)), drift(&Dice(1).shuffled(&log))], [found.clone(), found]);
    assert_says(
        &unwrapped(&report(&log, &[]).out),
        &["! \"track\" drifts: it went from", "ms in 40.0 s."],
    );
}

#[test]
fn names_with_ids_drift_together() {
    let mut log = Writer::new(1);
    for frame in 1..=200_u16 {
        log.range(frame, format!("track {frame}"))
            .samples(frame, &[20_000 * u64::from(frame + 40)]);
        if frame.is_multiple_of(5) {
            log.next_window();
        }
    }
    assert_says(&report(&log.finish(), &[]).out, &["\"track #\" drifts"]);
}

#[test]
fn a_drift_is_found_through_noise_and_after_a_warm_up_or_a_steady_time() {
    let shapes: [Shape; 4] = [
        |at, _, dice| (0.8 + 3.9 * at) * (0.5 * dice.normal()).exp(),
        |at, level, _| (0.8 + 3.9 * at) * (0.06 * level).exp(),
        |at, _, dice| if at < 0.05 { 30.0 } else { 0.8 + 3.9 * at + 0.1 * dice.even() },
        |at, _, dice| 0.8 + 7.8 * (at - 0.5).max(0.0) + 0.1 * dice.even(),
    ];
    for windows in [24, 40, 130] {
        let found = shapes.map(|shape| drifting(windows, 30, shape));
        assert!(found.iter().all(|rows| *rows >= 95), "{windows}: {found:?}");
    }
}

#[test]
fn a_long_run_need_not_double() {
    let shape: Shape = |at, _, dice| 4.0 + 3.2 * at + 0.2 * dice.even();
    assert_eq!([drifting(40, 1, shape), drifting(1100, 1, shape)], [0, 100]);
}

#[test]
fn noise_warm_ups_steps_and_outliers_are_no_drift() {
    let shapes: [Shape; 9] = [
        |_, _, dice| 1.0 + 0.01 * dice.even(),
        |_, _, dice| dice.normal().exp(),
        |_, _, dice| (1.0 - dice.even()).powf(-0.9).min(1e5),
        |_, level, dice| (0.2 * level + 0.1 * dice.normal()).exp(),
        |at, _, dice| 1.0 + 20.0 * (-8.0 * at).exp() + 0.1 * dice.even(),
        |at, _, dice| if at < 0.53 { 1.0 } else { 5.0 } + 0.1 * dice.even(),
        |at, _, dice| if at > 0.97 { 80.0 } else { 4.0 + dice.even() },
        |_, _, dice| if dice.even() < 0.05 { 80.0 } else { 4.0 },
        |at, _, _| 1.0 + 4.0 * (3.0 * at).fract(),
    ];
    for (windows, in_each) in [(20, 1), (24, 10), (40, 1), (40, 10), (260, 2)] {
        assert_eq!(
            shapes.map(|shape| drifting(windows, in_each, shape)),
            [0; 9],
            "{windows} {in_each}"
        );
    }
}
