//! What holds for any log.

use crate::logs::{Writer, sealed};
use crate::{feed, json, rangekeeper};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use rangekeeper_core::frame::records::*;
use rangekeeper_core::frame::{envelope, read};
use rangekeeper_core::model::{
    Budget, Configuration, Findings, Instance, Launches, Rule, Settings, Timing, Value, Values,
};

pub fn check<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value)) {
    let config = Config { cases, failure_persistence: None, ..Config::default() };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let outcome = runner.run(&strategy, |value| {
        test(value);
        Ok(())
    });
    outcome.unwrap();
}

/// Small numbers, so that records refer to each other, and large ones, so that sums overflow.
fn number() -> impl Strategy<Value = u64> {
    prop_oneof![4 => 0..6_u64, 1 => any::<u64>(), 1 => u64::MAX - 1..=u64::MAX]
}

/// The makings of a record: its kind, numbers for its fields, and the bytes of a slice.
type Makings = (u8, [u64; 8], Vec<u8>);

fn makings() -> impl Strategy<Value = Makings> {
    let slice = prop_oneof![vec(0..3_u8, 0..4), vec(any::<u8>(), 0..=SLICE_BYTES)];
    (kind::RUN..=kind::READING, proptest::array::uniform8(number()), slice)
}

fn record((kind, numbers, bytes): &Makings) -> Record<'_> {
    let [a, b, c, d, e, f, g, h] = *numbers;
    let (row, byte, short, other) = (a as u16, b as u8, c as u16, d as u16);
    let value = |n: u64| {
        [Value::None, Value::Unsigned(n), Value::Signed(n as i64), Value::Float(n as f64 / -3.0)]
            [n as usize % 4]
    };
    let squares_ns2 = u128::from(g) << 64 | u128::from(h);
    let timing =
        Timing { count: b, total_ns: c, self_ns: d, min_ns: e, max_ns: f, squares_ns2, tallied: g };
    let [last, min, max] = [e, f, g].map(value);
    let values = Values { count: b, valued: c, last_ns: d, last, min, max, sum: h as f64 };
    let (thread, thread_name, parent) = (f as u32, short, other);
    let worst = Instance {
        start_ns: b,
        duration_ns: e,
        thread,
        thread_name,
        parent,
        payload: max,
        ..Instance::default()
    };
    let (ticks_per_second, started_ns, longest_poll_gap_ns) = (c, d, e);
    let run =
        Run { process_id: thread, clock: byte, ticks_per_second, started_ns, longest_poll_gap_ns };
    let text = Text { space: byte, id: row, cut: e == 0, total: short, offset: other };
    let slice = Histogram { row, precision: byte, total: e, offset: f, first_bucket: short };
    let launches = Launches { count: b, bytes: c, timed: d, timed_ns: e };
    let (is_odd, tolerated, of_last) = (h % 2 == 1, g as u8, h as u8);
    let budget = Budget {
        age: rangekeeper_core::model::AgeLimit { max_ns: b, clock: 1, unit_ns: 1 },
        max_ns: e,
        min_ns: f,
        period_ns: g,
        tolerance_ns: h,
        tolerated,
        of_last,
        is_ignored: b == 0,
        min_period_ns: d,
        min_value: min.to_f64(),
        max_value: max.to_f64(),
    };
    let rule =
        Rule { id: row, scope: byte, domain: short, name: other, is_pattern: is_odd, budget };
    let settings = Settings { window_ns: b, skip: c, starts_off: is_odd, ..Settings::default() };
    let found = Findings {
        stale: a,
        oldest_ns: b,
        rule: short,
        overruns: b,
        underruns: d,
        breaches: e,
        stalls: f,
        late: g,
        missing: h,
        incomplete: e,
        value_rule: other,
        early: f,
        overdue_ns: g,
    };
    let incident = Incident {
        number: g as u32,
        kind: (h % 12 + c % 3) as u8,
        row,
        rule: short,
        limit_ns: d,
        instance: worst,
        spans: other,
        left_out: thread,
        is_complete: is_odd,
    };
    let state = State { degraded: a as u32, has_time_base: is_odd, open: thread, listed: 0 };
    let description = Row { row, kind: byte.wrapping_add(e as u8), domain: short, category: other };
    let (pair, calls) = (Pair { row, parent: short }, Calls { count: b, total_ns: d, max_ns: e });
    match *kind {
        kind::CONFIGURATION => {
            Record::Configuration(Configuration { checksum: thread, kernels: row, settings })
        }
        kind::RULE => Record::Rule(rule),
        kind::WINDOW_FINDINGS => Record::WindowFindings(row, found),
        kind::LIFETIME_FINDINGS => Record::LifetimeFindings(row, found),
        kind::WINDOW_PERIODS => Record::WindowPeriods(row, timing),
        kind::LIFETIME_PERIODS => Record::LifetimePeriods(row, timing),
        kind::OPEN => Record::Open(row, worst),
        kind::STATE => Record::State(state),
        kind::INCIDENT => Record::Incident(incident),
        kind::SPAN => {
            Record::Span(Span { incident: g as u32, row, is_open: is_odd, instance: worst })
        }
        kind::RUN => Record::Run(run),
        kind::HEALTH => Record::Health(Counter { number: row, value: b }),
        kind::ROW => Record::Row(description),
        kind::TEXT => Record::Text(text, bytes),
        kind::WINDOW => Record::Window(row, timing),
        kind::LIFETIME => Record::Lifetime(row, timing),
        kind::WORST => Record::Worst(row, worst),
        kind::HISTOGRAM => Record::Histogram(slice, bytes),
        kind::WINDOW_VALUES => Record::WindowValues(row, values),
        kind::LIFETIME_VALUES => Record::LifetimeValues(row, values),
        kind::WINDOW_LAUNCHES => Record::WindowLaunches(row, launches),
        kind::LIFETIME_LAUNCHES => Record::LifetimeLaunches(row, launches),
        kind::WINDOW_CALLS => Record::WindowCalls(pair, calls),
        kind::LIFETIME_CALLS => Record::LifetimeCalls(pair, calls),
        kind::STAGES => Record::Stages(bytes),
        kind::EARLIER => Record::Earlier(Earlier {
            incident: g as u32,
            replaced: thread,
            ago_ns: b,
            duration_ns: c,
            outliers: a as u32,
        }),
        kind::READING => {
            let (minor_faults, major_faults, throttles) = (thread, b as u32, Some(c as u32));
            let all = Scheduling {
                waiting_ns: d,
                user_ns: e,
                minor_faults,
                major_faults,
                throttles,
                is_ready: is_odd,
            };
            let scheduling = (f != 0).then_some(all);
            Record::Reading(
                g as u32,
                ThreadReading { thread, monotonic_ns: a, running_ns: b, scheduling },
            )
        }
        _ => Record::End(byte),
    }
}

fn assert_every_output_works(log: &[u8]) {
    let reports = ["-ftable", "-fjson", "-fcsv", "-fnsys-csv", "--split"].map(|o| ["report", o]);
    let others = [&["dump"][..], &["report", "-fnsys-csv", "--nsys-report=cuda_gpu_kern_sum"]];
    let incidents = ["-ftable", "-fjson", "--expand"].map(|option| ["incidents", "-n99", option]);
    let incidents = incidents.iter().map(|it| &it[..]);
    for arguments in reports.iter().map(|it| &it[..]).chain(others).chain(incidents) {
        let outcome = feed(rangekeeper(arguments).env("COLUMNS", "3"), log);
        assert_eq!(outcome.status, Some(0), "{arguments:?}: {}", outcome.err);
    }
}

#[test]
fn records_come_out_of_frames_as_they_went_in() {
    check(128, vec(makings(), 1..40), |all| {
        let written: Vec<_> = all.iter().map(record).collect();
        let mut log = Writer::new(1);
        for &record in &written {
            log.record(record);
        }
        let log = log.kill();
        let frames = log.chunks(crate::logs::FRAME).map(|frame| envelope::open(frame).unwrap());
        let found: Result<Vec<_>, _> = frames.flat_map(|all| read::records(all).skip(1)).collect();
        assert_eq!(found, Ok(written));
    });
}

#[test]
fn records_with_any_figures_never_panic() {
    let frame = (0..3_u64, proptest::array::uniform5(number()), vec(makings(), 0..16));
    check(16, vec(frame, 1..40), |frames| {
        let mut log = Vec::new();
        let mut builder = rangekeeper_core::frame::write::FrameBuilder::<4096>::new();
        for (run, [sequence, window, monotonic_ns, wall_ns, window_ns], all) in frames {
            let header = Header { run, sequence, window, monotonic_ns, wall_ns, window_ns };
            for record in [Record::Header(header)].into_iter().chain(all.iter().map(record)) {
                builder.push(&record).unwrap();
            }
            log.extend(builder.finish());
        }
        assert_every_output_works(&log);
    });
}

#[test]
fn incidents_with_any_spans_never_panic() {
    use kind::{HISTOGRAM, INCIDENT, LIFETIME, OPEN, ROW, SPAN};
    let kinds = [ROW, LIFETIME, HISTOGRAM, OPEN, INCIDENT, SPAN, SPAN];
    check(16, vec(makings(), 200..600), |all| {
        let mut log = Writer::new(1);
        for ((_, numbers, bytes), kind) in all.into_iter().zip(kinds.into_iter().cycle()) {
            log.record(record(&(kind, numbers, bytes)));
        }
        assert_every_output_works(&log.kill());
    });
}

#[test]
fn any_bytes_behind_a_valid_checksum_never_panic() {
    let body = vec(prop_oneof![0..4_u8, any::<u8>()], 0..48);
    check(16, vec(vec((1..=kind::SPAN + 1, body), 0..12), 1..60), |frames| {
        let mut log = Vec::new();
        for (sequence, records) in (0..).zip(frames) {
            let mut contents = vec![kind::HEADER, 6, 1, sequence, 0, 0, 0, 0];
            for (kind, body) in records {
                contents.extend([kind, body.len() as u8].iter().chain(&body));
            }
            // The shorter frames end inside a record.
            log.extend(sealed(1, 256 + usize::from(sequence) * 4, &contents));
        }
        assert_every_output_works(&log);
    });
}

#[test]
fn percentiles_are_within_3_2_percent_of_the_sorted_samples() {
    let duration = (0..42_u32, any::<u64>()).prop_map(|(bits, random)| random >> (63 - bits));
    check(48, vec(vec(duration, 1..150), 1..4), |windows| {
        let mut log = Writer::new(1);
        log.range(1, "plan");
        for window in &windows {
            log.samples(1, window).next_window();
        }
        let range = &json(&log.finish(), &[])["ranges"][0];
        let mut sorted = windows.concat();
        sorted.sort_unstable();
        assert_eq!(range["percentile_samples"], sorted.len());
        for percent in [50, 90, 99] {
            let exact = sorted[(sorted.len() * percent).div_ceil(100) - 1];
            let reported = range[format!("p{percent}_ns")].as_u64().unwrap();
            assert!(reported.abs_diff(exact) * 1000 <= exact * 32, "{reported} for {exact}");
        }
    });
}
