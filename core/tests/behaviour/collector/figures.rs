//! The arithmetic of a row.

use crate::support::*;
use rangekeeper_core::frame::buckets;

fn at_hertz(ticks_per_second: u64) -> Rig {
    let mut rig = Rig::new();
    rig.rate = Rate::new(ticks_per_second, Nanos::SECOND);
    rig
}

/// The totals of ranges with these durations, which went through the queue or else a tally.
fn totals(mut rig: Rig, tallied: bool, durations: impl IntoIterator<Item = u64>) -> Timing {
    if tallied {
        rig.fill_queue();
    }
    durations.into_iter().for_each(|ticks| rig.range("plan", ticks));
    let timing = rig.finish().row("plan").lifetime;
    assert_eq!(timing.tallied, if tallied { timing.count } else { 0 });
    timing
}

fn standard_deviation(Timing { count, total_ns, squares_ns2, .. }: Timing) -> f64 {
    let spread = squares_ns2 * u128::from(count) - u128::from(total_ns).pow(2);
    (spread as f64).sqrt() / count as f64
}

/// @relation(DATA-6, scope=function)
#[test]
fn ticks_become_the_nearest_nanosecond() {
    for tallied in [false, true] {
        // A tick is 41⅔ ns.
        let timing = totals(at_hertz(24_000_000), tallied, [1, 2, 24_000_000]);
        assert_eq!((timing.min_ns, timing.max_ns), (42, 1_000_000_000));
        assert_eq!((timing.total_ns, timing.self_ns), (1_000_000_125, 1_000_000_125));
    }
}

#[test]
fn a_tally_keeps_the_small_deviation_of_a_long_steady_range() {
    for hertz in [19_200_000, 2_900_000_000] {
        // Half of the ranges are 29 ticks above 10 ms, and half as far below.
        let durations = [hertz / 100 + 29, hertz / 100 - 29].repeat(500);
        let deviation = standard_deviation(totals(at_hertz(hertz), true, durations));
        let expected = 29.0 * 1e9 / hertz as f64;
        assert!((deviation - expected).abs() < 0.01, "{deviation} ns is not {expected} ns");
    }
}

/// @relation(DATA-3, scope=function)
#[test]
fn sums_that_saturate_hold_their_greatest_value() {
    const LONGEST: u64 = i64::MAX as u64;
    for tallied in [false, true] {
        let timing = totals(Rig::new(), tallied, [LONGEST; 5]);
        assert_eq!((timing.count, timing.min_ns, timing.max_ns), (5, LONGEST, LONGEST));
        assert_eq!((timing.total_ns, timing.self_ns), (u64::MAX, u64::MAX));
        assert_eq!(timing.squares_ns2, u128::MAX);
    }
}

/// @relation(DATA-3, scope=function)
#[test]
fn a_tally_that_saturated_in_ticks_is_flagged_though_nanoseconds_are_fewer() {
    let timing = totals(at_hertz(4_000_000_000), true, [1 << 62; 5]);
    assert_eq!((timing.total_ns, timing.self_ns), (u64::MAX, u64::MAX));
    assert_eq!((timing.max_ns, timing.squares_ns2), (1 << 60, u128::MAX));
}

/// @relation(DATA-9, scope=function)
#[test]
fn a_range_across_the_counters_wrap_has_its_true_duration() {
    let mut rig = Rig::new();
    rig.ticks = u64::MAX - 9;
    rig.range("plan", 25);
    let log = rig.finish();
    assert_eq!((log.row("plan").lifetime.total_ns, &log.health), (25, &health([])));
}

/// @relation(DATA-5, scope=function)
#[test]
fn the_worst_instance_has_its_time_thread_parent_and_payload() {
    for tallied in [false, true] {
        let mut rig = at_hertz(2_000_000_000);
        if tallied {
            rig.fill_queue();
        }
        let (cycle, plan) = (rig.plain(Kind::PushPop, "cycle"), rig.plain(Kind::PushPop, "plan"));
        rig.push(MAIN, DEFAULT, cycle, Value::None);
        for (ticks, payload) in [(200, 1), (800, -2), (400, 3)] {
            rig.push(MAIN, DEFAULT, plan, Value::Signed(payload));
            rig.ticks += ticks;
            rig.pop(MAIN, DEFAULT);
        }
        let expected = Instance {
            start_ns: rig.monotonic_ns + WINDOW_NS - 600,
            duration_ns: 400,
            thread: MAIN,
            thread_name: 0,
            parent: cycle.0,
            payload: Value::Signed(-2),
            ..Instance::default()
        };
        rig.close_window();
        let log = rig.log();
        assert_eq!(log.row("plan").worst, Some(expected));
        assert_eq!(log.key(cycle.0).name, "cycle");
    }
}

#[test]
fn a_counter_orders_integers_that_a_float_cannot_tell_apart() {
    let mut rig = Rig::new();
    let row = rig.plain(Kind::Counter, "bytes");
    for below in [1, 0, 3, 2] {
        rig.ticks += 1;
        rig.instant(MAIN, row, Value::Unsigned(u64::MAX - below));
    }
    let closed_ns = rig.monotonic_ns;
    rig.ticks += 50;
    let values = rig.finish().row("bytes").lifetime_values;
    let expected = [3, 0, 2].map(|below| Value::Unsigned(u64::MAX - below));
    assert_eq!([values.min, values.max, values.last], expected);
    assert_eq!(values.last_ns, closed_ns - 50);
}

/// @relation(DATA-4, scope=function)
#[test]
fn buckets_cover_every_duration_once_with_a_midpoint_within_3_2_percent() {
    let mut next = Some(0);
    for index in 0..buckets::count(HISTOGRAM_PRECISION as u8) {
        let (least, greatest) = buckets::bounds(index, HISTOGRAM_PRECISION as u8).unwrap();
        assert_eq!(Some(least), next);
        for duration in [least, greatest] {
            assert_eq!(buckets::index(duration, HISTOGRAM_PRECISION as u8), index);
            let error = least.midpoint(greatest).abs_diff(duration);
            assert!(error as f64 <= 0.032 * duration as f64, "{duration} ns is {error} ns off");
        }
        next = greatest.checked_add(1);
    }
    assert_eq!(next, None, "the last bucket ends at the greatest duration");
}

#[test]
fn the_greatest_duration_has_a_bucket() {
    let mut rig = Rig::new();
    rig.run_on_gpu(rig.kernel("hang"), u64::MAX);
    assert_eq!(rig.finish().row("hang").buckets, [(975, 1)].into());
}

/// @relation(DATA-3, scope=function)
#[test]
fn a_tally_whose_total_just_reaches_the_greatest_value_counts_as_saturated() {
    let timing = totals(Rig::new(), true, [u64::MAX / 3; 3]);
    assert_eq!((timing.count, timing.total_ns, timing.squares_ns2), (3, u64::MAX, u128::MAX));
}

/// @relation(DATA-1, scope=function)
#[test]
fn a_range_has_its_extremes_and_its_own_time_without_that_of_its_children() {
    let mut rig = Rig::new();
    for child in [5, 9, 3, 4] {
        rig.push_in(DEFAULT, "cycle");
        rig.range("plan", child);
        rig.ticks += 1;
        rig.pop(MAIN, DEFAULT);
    }
    let it = rig.finish().row("cycle").lifetime;
    assert_eq!([it.min_ns, it.max_ns, it.total_ns, it.self_ns], [4, 10, 25, 4]);
}

/// @relation(DATA-5, scope=function)
#[test]
fn of_equally_long_instances_the_first_is_the_worst() {
    let plan = |rig: &mut Rig, payload| {
        let row = rig.plain(Kind::PushPop, "plan");
        rig.push(MAIN, DEFAULT, row, Value::Float(payload));
        rig.ticks += 9;
        rig.pop(MAIN, DEFAULT);
    };
    for is_first_tallied in [false, true] {
        // After a miss, a tally looks at every sample.
        let mut rig = Rig::with(&[rule("plan", at_most(1))]);
        is_first_tallied.then(|| rig.fill_queue());
        plan(&mut rig, 1.5);
        rig.fill_queue();
        plan(&mut rig, 2.5);
        rig.close_window();
        plan(&mut rig, 3.5);
        rig.close_window();
        rig.frames.clear();
        assert_eq!(rig.finish().row("plan").worst.unwrap().payload, Value::Float(1.5));
    }
}

/// @relation(DATA-20, scope=function)
#[test]
fn a_value_that_is_not_finite_is_left_out_and_counted() {
    let mut rig = Rig::new();
    let row = rig.plain(Kind::Counter, "volts");
    [0.5, f64::NAN, f64::INFINITY].iter().for_each(|it| rig.instant(MAIN, row, Value::Float(*it)));
    let log = rig.finish();
    let values = log.row("volts").lifetime_values;
    assert_eq!((values.count, values.sum), (3, 0.5));
    assert_eq!(log.health, health([(Health::ValuesSkipped, 2)]));
}

/// A bucket holds 2³² − 1 samples, so its count is planted. It is the only word of the collector with that value.
///
/// @relation(DATA-4, scope=function)
#[test]
fn a_sample_that_finds_its_bucket_full_is_in_the_totals_and_counts_as_tallied() {
    let mut rig = Rig::new();
    rig.ranges("plan", 3217, 1000);
    rig.ranges("plan", 5, 10);
    rig.settle();
    let first = std::ptr::from_mut(&mut *rig.collector);
    let words = size_of_val(&*rig.collector) / 4;
    // SAFETY: the words are the collector's, which began as zeros, and nothing else uses it meanwhile.
    let words = unsafe { std::slice::from_raw_parts_mut(first.cast::<u32>(), words) };
    let [count] = &mut Vec::from_iter(words.iter_mut().filter(|it| **it == 3217))[..] else {
        panic!("not one bucket")
    };
    **count = u32::MAX - 1;
    rig.ranges("plan", 3, 1000);
    rig.close_window();
    let window =
        rig.records().find_map(|it| if let Record::Window(_, it) = it { Some(it) } else { None });
    assert_eq!(window.map(|it| (it.count, it.total_ns, it.tallied)), Some((3225, 3_220_050, 2)));
}

/// @relation(DATA-3, scope=function)
#[test]
fn a_usual_sample_that_takes_a_tallys_total_to_the_greatest_value_counts_too() {
    let half = i64::MAX as u64;
    let mut rig = Rig::new();
    rig.ticks = 0;
    let timing = totals(rig, true, [5, half, half - 9, 5]);
    assert_eq!((timing.count, timing.total_ns, timing.squares_ns2), (4, u64::MAX, u128::MAX));
}
