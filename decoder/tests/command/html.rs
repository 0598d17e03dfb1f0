//! The data in an HTML report. tests/third_party opens one in a browser.

use crate::logs::{self, BOOT, Dice, SECOND, Writer, in_windows, single, without};
use crate::supervised::{MS, at, found, incident, max, rule};
use crate::{column, fields, report};
use rangekeeper_core::frame::records::*;
use rangekeeper_core::model::{Findings, Values, alarm, row_kind};
use serde_json::{Value, json};

fn data(log: &[u8], options: &[&str]) -> Value {
    let page = report(log, &[&["--format=html"], options].concat()).out;
    let (_, rest) = page.split_once("<script id=\"data\" type=\"application/json\">").unwrap();
    serde_json::from_str(rest.split_once('<').unwrap().0).unwrap()
}

fn course(data: &Value, row: usize) -> &Value {
    &data["rows"][row]["times"]["courses"][0]
}

#[test]
fn a_point_is_a_window_and_its_maximum_stands_where_that_began() {
    let mut log = Writer::new(1);
    log.range(1, "plan")
        .samples(1, &[2 * MS, 3 * MS])
        .record(Record::Worst(1, at(7, 120, 3)))
        .next_window();
    // The rotation repeats the run's worst.
    log.samples(1, &[MS])
        .record(Record::Worst(1, at(7, 120, 3)))
        .record(Record::Worst(1, at(7, 1900, 1)));
    let data = data(&log.next_window().open(&[], 0).next_window().samples(1, &[7]).finish(), &[]);
    assert_eq!(course(&data, 0)["origin_ms"], BOOT / MS);
    let places = course(&data, 0)["points"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| json!([it[0], it[1], it[2], it[5], it[6]]));
    assert_eq!(
        Value::from_iter(places),
        json!([[0, 1000, 120, 3 * MS, 2], [1000, 1000, 900, MS, 1], [3000, 1000, 500, 7, 1]])
    );
    assert_eq!(data["attention"], json!([]));
}

#[test]
fn thinning_keeps_every_maximum_where_it_was_and_merges_histograms() {
    // Each tenth window is all slow, so the median of any few is quick, and their p99 slow.
    let mut windows: Vec<_> =
        (0..9000).map(|number| vec![if number % 10 == 9 { 30 } else { 10 }; 3]).collect();
    let spikes = [(0, 900), (4321, 700), (8999, 800)];
    spikes.iter().for_each(|(number, nanos)| windows[*number].push(*nanos));
    let log = in_windows(1, "plan", &windows);
    let own = course(&data(&log, &[]), 0).clone();
    let points: Vec<[u64; 7]> = serde_json::from_value(own["points"].clone()).unwrap();
    assert!((1000..=2000).contains(&points.len()), "{}", points.len());
    let peaks = points.iter().filter(|it| it[5] > 30).map(|it| (it[0] + it[2], it[5]));
    assert_eq!(
        Vec::from_iter(peaks),
        spikes.map(|(number, nanos)| (number as u64 * 1000 + 500, nanos))
    );
    assert!(points.iter().all(|it| it[3] == 10 && (it[5] != 30 || it[4] == 30)));
    assert_eq!(points.iter().map(|it| it[6]).sum::<u64>(), 27_003);
    assert!(*course(&data(&Dice(1).shuffled(&log), &[]), 0) == own);
}

#[test]
fn the_runs_with_the_longest_instances_are_apart_and_the_others_share_a_course_that_lacks_none() {
    let data =
        data(&Vec::from_iter((1..=12).map(|run| single(run, "plan", run * MS))).concat(), &[]);
    let courses = &data["rows"][0]["times"]["courses"];
    assert_eq!(column(courses, "max_ns"), Value::from_iter((4..=12).rev().map(|it| it * MS)));
    assert_eq!(fields(&courses[8], ["run", "run_count", "count"]), json!([null, 4, 4]));
    assert_eq!(courses[8]["points"][0][6], 4);
}

#[test]
fn a_frame_of_the_flame_graph_is_as_wide_as_its_time_and_a_range_names_its_caller() {
    let mut log = Writer::new(1);
    log.usual(1, "cycle", 2, 10).usual(2, "plan", 2, 6);
    for (parent, row, each_ms) in [(0, 1, 10), (1, 2, 6)] {
        let calls = Calls { count: 2, total_ns: 2 * each_ms * MS, max_ns: each_ms * MS };
        log.record(Record::LifetimeCalls(Pair { parent, row }, calls));
    }
    let data = data(&log.finish(), &[]);
    let frames = data["calls"]["frames"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| fields(it, ["name", "depth", "width_ns"]));
    assert_eq!(Value::from_iter(frames), json!([["cycle", 0, 20 * MS], ["plan", 1, 12 * MS]]));
    assert_eq!(data["tables"][0]["lines"][1][2].as_array().unwrap().last().unwrap()[0], "cycle");
}

#[test]
fn a_wide_distribution_is_coarsened_and_keeps_every_sample() {
    let durations = Vec::from_iter((0..1000).map(|step| 1.025_f64.powi(step) as u64));
    let bars = data(&in_windows(1, "plan", &[durations]), &[])["rows"][0]["times"]["bars"].take();
    let bars: Vec<[u64; 3]> = serde_json::from_value(bars).unwrap();
    assert!((40..=128).contains(&bars.len()) && bars.is_sorted_by(|a, b| a[1] < b[0]));
    assert_eq!(bars.iter().map(|[.., count]| count).sum::<u64>(), 1000);
}

#[test]
fn it_opens_on_hangs_then_misses_stalls_and_lost_data() {
    let mut log = Writer::new(1);
    log.usual(1, "plan", 5, 20).rule(rule(1, max(10)), "plan").rule(rule(2, max(1)), "plam");
    log.findings(1, Findings { overruns: 5, breaches: 5, stalls: 2, ..found(1) });
    let data = data(&log.open(&[(1, at(7, 0, 900))], 0).kill(), &[]);
    let concerns = json!(["hung", "missed", "stalled", "lost", "unmatched"]);
    assert_eq!(column(&data["attention"], "concern"), concerns);
    let text = "\"plan\" missed its budget of 10 ms in 5 of 5 instances. The longest took 20.0 ms.";
    assert_eq!(fields(&data["attention"][1], ["text", "row"]), json!([text, 0]));
}

#[test]
fn a_hang_needs_no_budget_to_be_pointed_out_and_every_open_range_is_listed() {
    let page = |age_ms| {
        let mut log = Writer::new(1);
        log.usual(1, "work", 5, 2).range(2, "main").next_window();
        data(&log.open(&[(2, at(7, 0, 99_000)), (1, at(7, 1, age_ms))], 3).finish(), &[])
    };
    assert_eq!(page(900)["attention"], json!([]));
    let data = page(1001);
    assert_eq!(column(&data["attention"], "concern"), json!(["hung"]));
    assert_eq!(column(&data["attention"], "row"), json!([0]));
    assert_eq!(data["open"].as_array().unwrap().len(), 3);
    assert_eq!(data["open"][2], "and 3 more");
    assert_eq!(data["runs"][0]["extent_ms"], json!([0, 2000]));
}

#[test]
fn a_trigger_needs_attention_and_a_filter_is_stated() {
    let mut log = Writer::new(1);
    log.usual(1, "plan", 1, 20).incident(incident(1, alarm::OVERRUN, at(7, 0, 20)), &[]);
    log.describe(logs::row(2, row_kind::TRIGGER), "brake");
    let log = log.record(Record::LifetimeValues(2, Values { count: 1, ..Values::EMPTY })).finish();
    let data = data(&log, &["--name=b*"]);
    assert_eq!(column(&data["attention"], "concern"), json!(["triggered"]));
    assert_eq!(data["filter"], "--name 'b*'");
    assert_eq!(data["on_incidents"], "None. Other rows have 1.");
    assert!(report(&log, &["--format=html", "--out=-"]).out.starts_with("<!doctype html>"));
}

#[test]
fn a_maximum_of_a_lost_window_is_kept_and_the_row_says_what_it_lacks() {
    let log = in_windows(1, "plan", &[vec![1], vec![99], vec![2]]);
    let row = &data(&without(&log, &[1]), &[])["rows"][0];
    assert_eq!(row["times"]["courses"][0]["max_ns"], 99);
    assert!(row["notes"].to_string().contains("hold 2 of its 3 instances"));
}

#[test]
fn times_are_no_dates_where_the_wall_clock_is_unknown_or_steps() {
    for wall_ns in [0, BOOT + 3600 * SECOND] {
        let mut log = Writer::new(1);
        log.range(1, "plan").samples(1, &[5]).next_window().header.wall_ns = wall_ns;
        let data = data(&log.samples(1, &[6]).finish(), &[]);
        let points = &course(&data, 0)["points"];
        assert_eq!(course(&data, 0)["origin_ms"], json!(null));
        assert_eq!([&points[0][0], &points[1][0]], [0, 1000]);
    }
}

#[test]
fn the_worst_incidents_are_kept_and_the_rest_counted() {
    let mut log = Writer::new(1);
    log.usual(1, "plan", 9, 5).usual(2, "detect", 9, 1);
    for number in 1..=250 {
        let own = at(7, 0, 10 + u64::from(number));
        log.incident(incident(number, alarm::OVERRUN, own), &[(2, at(8, 1, 2))]);
    }
    let data = data(&log.finish(), &[]);
    assert!(data["on_incidents"].as_str().unwrap().starts_with("The worst 200 of 250."));
    let first = fields(&data["incidents"][0], ["observed_ns", "row", "lanes"]);
    assert_eq!(first, json!([260 * MS, 0, ["thread 7", "thread 8"]]));
}

#[test]
fn groups_and_filters_are_those_of_any_report() {
    let log = [logs::robot(), single(2, "plan", MS)].concat();
    let data = data(&log, &["--group-by=label:unit", "--name=plan"]);
    assert_eq!(column(&data["rows"], "group"), json!(["unit=7", "no unit"]));
    let peak = |row: usize| &course(&data, row)["points"][0][5];
    assert_eq!([peak(0), peak(1)], [60 * MS, MS]);
}
