//! The figures that have no limit.

use rangekeeper_board::markdown::Table;
use rangekeeper_board::output::Output;

use super::demo::CpuTimes;
use super::measure::Results;

/// Each row is a label, and the case's name in bench/.
type Rows = [(&'static str, &'static str)];

pub const FLOOR: (&str, &str) = ("Two counter reads (the floor)", "floor");
pub const PEERS: [(&str, &str); 4] = [
    ("Tracy, static name", "tracy static"),
    ("Tracy, dynamic name", "tracy dynamic"),
    ("LTTng-UST", "lttng"),
    ("Mutex and map", "mutex and map"),
];
pub const QUEUED: [(&str, &str); 2] = [
    ("Rangekeeper, registered name", "registered queue"),
    ("Rangekeeper, plain name", "plain queue"),
];
pub const SUSTAINED: [(&str, &str); 2] = [(QUEUED[0].0, "registered"), (QUEUED[1].0, "plain")];
const BOTH_PATHS: [(&str, &str); 4] = [
    ("Rangekeeper, registered name, queue", "registered queue"),
    ("Rangekeeper, plain name, queue", "plain queue"),
    ("Rangekeeper, registered name, tally", "registered tally"),
    ("Rangekeeper, plain name, tally", "plain tally"),
];
const NOTHING: (&str, &str) = ("Nothing (the timing alone)", "nothing");
const VARIANTS: [(&str, &str); 9] = [
    ("Registered name, polled on the same thread", "registered local"),
    ("Plain name, polled on the same thread", "plain local"),
    ("200 registered names in rotation", "registered rotation"),
    ("200 plain names in rotation", "plain rotation"),
    ("Plain 200-byte name", "long name"),
    ("Start/end on one thread, plain name", "start end"),
    ("A buffer that is reused for eight names", "reused"),
    ("A name with a new id each time", "with id"),
    ("Wide name", "wide"),
];

pub fn all(results: &Results) -> [Table; 6] {
    let Results { pairs, threads, .. } = results;
    let all_cases = [&[NOTHING, FLOOR][..], &BOTH_PATHS, &PEERS].concat();
    let in_bursts = bursts("One pair, in bursts", pairs, &all_cases);
    let together = two_threads(threads);
    [in_bursts, sustained(pairs), cold(pairs), together, variants(results), process(results)]
}

fn number(value: Option<f64>, decimals: usize) -> String {
    value.map_or("-".into(), |value| format!("{value:.decimals$}"))
}

fn percentiles(output: &Output, case: &str, part: &str) -> [String; 3] {
    [0.5, 0.99, 0.999].map(|share| number(output.quantile(case, part, share), 0))
}

/// A row for each case, which says so if its tool is missing.
fn by_case(header: &[&str], rows: &Rows, cells: impl Fn(&str) -> Vec<String>) -> Table {
    let mut table = Table::new(header);
    for (label, case) in rows {
        let cells = cells(case);
        let is_missing = cells.iter().all(|cell| cell == "-");
        table.row(label, if is_missing { vec!["missing".into()] } else { cells });
    }
    table
}

fn bursts(title: &str, pairs: &Output, rows: &Rows) -> Table {
    by_case(&[title, "× floor", "ns", "median, ns", "p99, ns", "p99.9, ns"], rows, |case| {
        let typical = [number(pairs.floors(case), 2), number(pairs.median(case, "burst"), 1)];
        [&typical[..], &percentiles(pairs, case, "each")].concat()
    })
}

fn sustained(pairs: &Output) -> Table {
    let header = ["One pair, sustained", "median, ns", "p99, ns", "p99.9, ns"];
    let rows = [&[FLOOR][..], &SUSTAINED, &PEERS].concat();
    by_case(&header, &rows, |case| percentiles(pairs, case, "sustained").into())
}

fn cold(pairs: &Output) -> Table {
    let rows = [&[FLOOR][..], &QUEUED, &PEERS].concat();
    by_case(&["One pair, cold caches", "median, ns", "p90, ns"], &rows, |case| {
        [0.5, 0.9].map(|share| number(pairs.quantile(case, "cold", share), 0)).into()
    })
}

fn two_threads(threads: &Output) -> Table {
    let mut table = Table::new(&["Two threads at once", "× one alone"]);
    for (label, case) in [&[FLOOR][..], &BOTH_PATHS, &PEERS[3..]].concat() {
        table.row(label, [number(threads.median(case, "together"), 2)]);
    }
    table
}

fn variants(results: &Results) -> Table {
    let Results { pairs, threads, .. } = results;
    let mut table = bursts("Rangekeeper, other calls", pairs, &VARIANTS);
    for (label, nanos) in [
        ("Start/end across threads, plain name", threads.median("across", "burst")),
        ("Collector, a record, one name", pairs.median("collector", "burst")),
        ("Collector, a record, 200 names", pairs.median("collector rotation", "burst")),
    ] {
        let floors = nanos.zip(pairs.median("floor", "burst")).map(|(it, floor)| it / floor);
        table.row(label, [number(floors, 2), number(nanos, 1)]);
    }
    table
}

fn process(results: &Results) -> Table {
    let resident = |output: &Output| output.figure("resident bytes");
    let added = |output| match resident(output).zip(resident(&results.locked_bare)) {
        Some((with, without)) => format!("{:.1} MiB", (with - without) / f64::from(1 << 20)),
        None => "not permitted".into(),
    };
    let CpuTimes { unstarted, recording } = &results.demo;
    let slowdowns: Vec<_> =
        recording.iter().zip(unstarted).map(|(on, off)| (on / off - 1.0) * 100.0).collect();
    let mut table = Table::new(&["The whole process", "Measured"]);
    for (label, value) in [
        ("Idle, wake-ups a second", number(results.idle.figure("wake-ups a second"), 0)),
        ("Added under `mlockall` by `-lrangekeeper_strict`", added(&results.locked_strict)),
        ("Added under `mlockall` by `-lrangekeeper`", added(&results.locked_starter)),
        ("The demo's CPU time, not started", mean_and_span(unstarted, " ms")),
        ("The demo's CPU time, recording", mean_and_span(recording, " ms")),
        ("The demo's slowdown", mean_and_span(&slowdowns, "%")),
    ] {
        table.row(label, [value]);
    }
    table
}

fn mean_and_span(values: &[f64], unit: &str) -> String {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let least = values.iter().copied().fold(f64::INFINITY, f64::min);
    let greatest = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    format!("{mean:.1}{unit} ({least:.1} to {greatest:.1})")
}
