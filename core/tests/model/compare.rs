//! Holds a log against the reference's samples.

use crate::reference::{Range, Reference, Row};
use crate::support::*;
use std::collections::{BTreeMap, BTreeSet};

pub fn compare(log: &Log, reference: &Reference) {
    let sequences = log.headers.iter().map(|header| header.sequence);
    assert!(sequences.eq(0..log.headers.len() as u64), "frames are numbered with a gap");

    let rows = log.rows();
    let expected = reference.ranges.keys().chain(reference.instants.keys()).map(key);
    assert_eq!(rows.keys().cloned().collect::<BTreeSet<_>>(), expected.collect());
    for (row, ranges) in &reference.ranges {
        let figures = rows[&key(row)];
        compare_timing(row, figures, ranges, reference.is_nesting_unknown);
        compare_histogram(row, figures, ranges);
        compare_worst(row, log, figures, ranges, reference.is_nesting_unknown);
    }
    for (row, events) in &reference.instants {
        compare_values(row, rows[&key(row)], events);
    }

    // The reference has no queues, so the rows say how many samples were tallied.
    let tallied: u64 = rows.values().map(|figures| figures.lifetime.tallied).sum();
    let mut health = reference.health.clone();
    health.extend((tallied != 0).then_some((Health::SamplesTallied as u16, tallied)));
    assert_eq!(log.health, health, "health counters");
}

fn key(row: &Row) -> Key {
    let (domain, category, name) = (row.domain.into(), row.category.into(), row.name.into());
    Key { kind: row.kind as u8, domain, category, name, cut: false }
}

fn compare_timing(row: &Row, figures: &Figures, ranges: &[Range], any_nesting: bool) {
    let durations = || ranges.iter().map(|range| range.duration);
    let expected = Timing {
        count: ranges.len() as u64,
        total_ns: durations().sum(),
        self_ns: match any_nesting {
            true => figures.lifetime.self_ns.min(durations().sum()),
            false => ranges.iter().map(|range| range.self_time).sum(),
        },
        min_ns: durations().min().unwrap(),
        max_ns: durations().max().unwrap(),
        squares_ns2: durations().map(|duration| u128::from(duration).pow(2)).sum(),
        tallied: figures.lifetime.tallied,
    };
    assert_eq!(figures.lifetime, expected, "the lifetime of {row:?}");

    let windows = figures.windows.iter().copied().reduce(|sum, window| Timing {
        count: sum.count + window.count,
        total_ns: sum.total_ns + window.total_ns,
        self_ns: sum.self_ns + window.self_ns,
        min_ns: sum.min_ns.min(window.min_ns),
        max_ns: sum.max_ns.max(window.max_ns),
        squares_ns2: sum.squares_ns2 + window.squares_ns2,
        tallied: sum.tallied + window.tallied,
    });
    assert_eq!(windows, Some(expected), "the windows of {row:?}");
}

/// Each sample is in its bucket, or else was tallied.
fn compare_histogram(row: &Row, figures: &Figures, ranges: &[Range]) {
    let mut expected = BTreeMap::<usize, u64>::new();
    for range in ranges {
        *expected.entry(bucket(range.duration)).or_default() += 1;
    }
    for (bucket, count) in &figures.buckets {
        assert!(Some(count) <= expected.get(bucket), "{count} in bucket {bucket} of {row:?}");
    }
    let in_buckets: u64 = figures.buckets.values().sum();
    assert_eq!(in_buckets + figures.lifetime.tallied, ranges.len() as u64, "buckets of {row:?}");
}

/// Of several equally long instances, any may be the worst.
fn compare_worst(row: &Row, log: &Log, figures: &Figures, ranges: &[Range], any_nesting: bool) {
    let worst = figures.worst.unwrap();
    assert_eq!(worst.duration_ns, figures.lifetime.max_ns, "the worst of {row:?}");
    let parent = (worst.parent != 0).then(|| log.key(worst.parent));
    let happened = ranges.iter().any(|range| {
        (range.duration, range.thread, range.payload)
            == (worst.duration_ns, worst.thread, worst.payload)
            && (any_nesting || range.parent.as_ref().map(key) == parent)
    });
    assert!(happened, "{row:?} never had {worst:?} inside {parent:?}");
}

fn compare_values(row: &Row, figures: &Figures, events: &[(u64, Value)]) {
    let numbers = || events.iter().filter_map(|(_, value)| number(*value));
    let expected = Summary {
        count: events.len() as u64,
        valued: numbers().count() as u64,
        sum: numbers().sum(),
        min: numbers().reduce(f64::min),
        max: numbers().reduce(f64::max),
    };
    assert_eq!(Summary::of(&[figures.lifetime_values]), expected, "the lifetime of {row:?}");
    assert_eq!(Summary::of(&figures.window_values), expected, "the windows of {row:?}");

    // Of several values at the latest time, any may be the last.
    let valued = events.iter().filter(|(_, value)| *value != Value::None);
    let last = figures.lifetime_values.last;
    match valued.map(|(time, _)| *time).max() {
        Some(latest) => assert!(
            last != Value::None && events.contains(&(latest, last)),
            "the last value of {row:?} is not {last:?}"
        ),
        None => assert_eq!(last, Value::None, "the last value of {row:?}"),
    }
}

#[derive(Debug, PartialEq)]
struct Summary {
    count: u64,
    valued: u64,
    sum: f64,
    min: Option<f64>,
    max: Option<f64>,
}

impl Summary {
    fn of(parts: &[Values]) -> Self {
        Self {
            count: parts.iter().map(|part| part.count).sum(),
            valued: parts.iter().map(|part| part.valued).sum(),
            sum: parts.iter().map(|part| part.sum).sum(),
            min: parts.iter().filter_map(|part| number(part.min)).reduce(f64::min),
            max: parts.iter().filter_map(|part| number(part.max)).reduce(f64::max),
        }
    }
}

fn number(value: Value) -> Option<f64> {
    match value {
        Value::None => None,
        Value::Unsigned(value) => Some(value as f64),
        Value::Signed(value) => Some(value as f64),
        Value::Float(value) => Some(value),
    }
}
