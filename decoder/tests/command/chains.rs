//! Chains in each command's output.

use crate::export::parquet;
use crate::gate::{checks, gate};
use crate::logs::{BOOT, Dice, Writer, without};
use crate::stack::{CHAIN, STACK, Stack};
use crate::supervised::{MS, at};
use crate::{among, assert_says, column, fields, json, report, unwrapped};
use prost::Message;
use serde_json::json;

#[test]
fn the_json_has_a_chains_figures_its_stages_and_its_worst_input() {
    let chain = &json(&STACK.log(), &[])["chains"][0];
    let names = ["name", "count", "dropped", "lost", "max_ns", "limit_ns", "misses", "clock"];
    let expected = json!(["camera to brake", 90, 10, 0, 70 * MS, 50 * MS, 5, "monotonic"]);
    assert_eq!(fields(chain, names), expected);
    for (field, true_ms) in [("p50_ns", 30), ("p90_ns", 30), ("p99_ns", 70)] {
        assert!(chain[field].as_u64().unwrap().abs_diff(true_ms * MS) < true_ms * MS / 64);
    }
    let stages = &chain["stages"];
    assert_eq!(column(stages, "name"), json!(["capture #", "detect #", "actuate #"]));
    assert_eq!(column(stages, "wait_p50_ns"), json!([0, 3 * MS, MS]));
    assert_eq!(column(stages, "run_max_ns"), json!([2 * MS, 60 * MS, 4 * MS]));
    assert_eq!(column(stages, "instances"), json!([100, 90, 90]));
    assert_eq!(fields(&chain["worst"], ["id", "wall_ns"]), json!([7, BOOT + 700 * MS]));
    assert_eq!(column(&chain["worst"]["stages"], "run_ns"), json!([2 * MS, 60 * MS, 4 * MS]));
}

#[test]
fn the_table_and_the_page_show_a_chain() {
    let table = report(&STACK.log(), &[]).out;
    let lines = [
        "Chain count dropped p50 p99 observed max limit misses",
        "camera to brake 90 10 30.0 ms",
        "70.0 ms 50 ms 5",
        "capture # - - 2.00 ms 2.00 ms - 2.00 ms",
        "actuate # 1.00 ms 1.00 ms 4.00 ms 4.00 ms 1.00 ms 4.00 ms",
        "had the id 7, and took 70.0 ms from 2023-11-14 22:13:20.700 UTC.",
    ];
    assert_says(&unwrapped(&table), &lines);
    assert!(!table.contains("! ") && !table.contains("[[chain]]"), "{table}");
    let page = report(&STACK.log(), &["-fhtml"]).out;
    assert_says(&page, &["missed its limit of 50 ms for 5 of 90 inputs"]);
}

#[test]
fn sets_merge_as_rows_do_and_go_with_their_first_run() {
    let log = [STACK.log(), Stack { boots: ["two"; 3], first_run: 11, ..STACK }.log()].concat();
    let chains = |options| json(&log, options)["chains"].clone();
    assert_eq!(column(&chains(&[]), "count"), json!([180]));
    assert_eq!(
        column(&chains(&["--split"]), "run"),
        json!(["0000000000000001", "000000000000000b"])
    );
    assert_eq!(
        column(&chains(&["--group-by=process"]), "group"),
        json!([{"process": "/opt/camera"}])
    );
    assert_eq!(report(&log, &["--split"]).out.matches("\nChain ").count(), 2);
    assert_eq!(chains(&["--name=detect*"]), json!([]));
    assert_eq!(report(&log, &["--name=camera*", "--domain="]).err, "");
}

#[test]
fn what_a_chains_figures_lack_or_rest_on_is_said() {
    let apart = |first_run, boots| Stack { boots, first_run, ..STACK }.log();
    for (log, sentence) in [
        (apart(1, ["a", "b", "b"]), "were joined by the wall clock"),
        ([apart(1, ["a", "b", "b"]), apart(11, ["c", "d", "d"])].concat(), "with --label or --run"),
        ([0, 1].map(|it| STACK.process(it)).concat(), "in the logs of the stage \"actuate #\""),
        (without(&STACK.log(), &[4]), "what became of 10 of 100 inputs"),
    ] {
        assert_says(&unwrapped(&report(&log, &[]).out), &[sentence]);
        assert_says(&unwrapped(&report(&log, &["-fjson"]).err), &[sentence]);
    }
}

#[test]
fn compile_lists_chains() {
    let toml = "chain = {name = 'c', max = '1 s', stages = ['a', {name = 'b', process = 'p'}]}";
    let listed = among(&[("a.toml", toml.as_bytes())], &["compile", "a.toml"]).0.succeeded().out;
    assert_says(&listed, &["1 chain", "chain \"c\": \"a\" → \"b\" of process \"p\", max 1 s"]);
}

#[test]
fn the_gate_joins_by_its_own_definition_and_limit() {
    let (log, limited) = (STACK.log(), |max| format!("{CHAIN}max = '{max}'"));
    assert_eq!(checks(&log, &limited("70 ms"), &[]), ["camera to brake max passed"]);
    assert_eq!(checks(&log, &limited("69999999 ns"), &[]), ["camera to brake max failed"]);
    assert_eq!(checks(&log, CHAIN, &[]), ["camera to brake completed passed"]);
    let shorter = "chain = {name = 'seen', stages = ['capture #', 'detect #'], max = '65 ms'}";
    assert_eq!(checks(&log, shorter, &[]), ["seen max passed"]);
    let said = ["90 of 90 took longer than 29 ms", "10 of 100 inputs never reached the end"];
    assert_says(&unwrapped(&gate(&log, &limited("29 ms"), &[]).out), &said);
}

#[test]
fn a_chain_that_the_log_cannot_show_does_not_pass() {
    let toml = format!("{CHAIN}max = '1 s'");
    let unlogged = Stack { has_chain: false, ..STACK }.log();
    assert_eq!(checks(&unlogged, &toml, &[])[0], "camera to brake joined undecided");
    let backwards = "chain = {name = 'back', stages = ['actuate #', 'capture #']}";
    assert_eq!(checks(&STACK.log(), backwards, &[]), ["back missing failed"]);
    let misspelled = "chain = {name = 'slip', stages = ['one', 'other']}";
    assert_eq!(checks(&STACK.log(), misspelled, &[]), ["slip missing failed"]);
    let lossy = without(&STACK.log(), &[4]);
    let status = |allowed| gate(&lossy, &toml, &["--allow", allowed]).status;
    assert_eq!(
        [status("lost_frames"), status("lost_frames,chain_inputs_lost")],
        [Some(1), Some(0)]
    );
}

#[test]
fn diff_fails_for_a_slower_chain_and_not_for_noise() {
    let log = |seed: u64, more_ms: f64| {
        let noise = |frame| Dice(seed << 32 | frame).normal();
        let detection_ns = &|frame| Some(((20.0 + more_ms + noise(frame)) * 1e6) as u64);
        Stack { seconds: 40, detection_ns, ..STACK }.log()
    };
    for (more_ms, status, verdict) in [(0.0, 0, "same"), (6.0, 1, "slower")] {
        let files = [("old", &log(1, 0.0)[..]), ("new", &log(2, more_ms))];
        let outcome = among(&files, &["diff", "old", "new", "--name=camera*", "-fjson"]).0;
        assert_eq!(outcome.status, Some(status));
        assert_eq!(
            fields(&outcome.json()["changes"][0], ["kind", "verdict"]),
            json!(["chain", verdict])
        );
    }
}

#[test]
fn parquet_has_a_row_for_each_input_that_adds_to_no_sum_of_ranges() {
    let columns = "kind count total_ns max_ns misses buckets input_id latency_ns limit_ns stages";
    let rows = parquet(&STACK.log(), &[], columns).0;
    let (inputs, windows): (Vec<_>, Vec<_>) =
        rows.iter().partition(|it| it.starts_with("\"chain\""));
    assert_eq!([inputs.len(), windows.len()], [90, 30]);
    assert!(windows.iter().all(|row| row.ends_with(" null null null []")));
    let start = "\"chain\" null null null null [] \"0\" 30000000 50000000 [{name: \"capture #\"";
    let end = "run: \"0000000000000003\", wait_ns: 1000000, run_ns: 4000000}]";
    assert_says(inputs[0], &[start, end]);
}

// By the numbers of Perfetto's published schema.
#[derive(Message)]
struct Trace {
    #[prost(message, repeated, tag = "1")]
    packets: Vec<Packet>,
}

#[derive(Message)]
struct Packet {
    #[prost(uint64, tag = "8")]
    timestamp: u64,
    #[prost(message, optional, tag = "11")]
    event: Option<Event>,
}

#[derive(Message)]
struct Event {
    #[prost(string, tag = "23")]
    name: String,
    #[prost(fixed64, repeated, tag = "47")]
    flows: Vec<u64>,
    #[prost(fixed64, repeated, tag = "48")]
    ending_flows: Vec<u64>,
}

#[test]
fn perfetto_has_a_flow_through_the_stages_of_each_input() {
    let (_, folder) = among(&[("log", &STACK.log())], &["export", "log", "-tperfetto", "-otrace"]);
    let trace = Trace::decode(&std::fs::read(folder.path().join("trace")).unwrap()[..]).unwrap();
    let events = Vec::from_iter(
        trace.packets.iter().filter_map(|it| Some((it.timestamp, it.event.as_ref()?))),
    );
    let ends = Vec::from_iter(events.iter().flat_map(|(_, event)| &event.ending_flows));
    assert_eq!(ends.len(), 90);
    let second = events
        .iter()
        .filter(|(_, it)| it.flows.contains(ends[1]) || it.ending_flows.contains(ends[1]));
    let second = Vec::from_iter(second.map(|(time, it)| ((time - BOOT) / MS, &it.name[..])));
    assert_eq!(second, [(100, "capture #"), (105, "detect #"), (126, "actuate #")]);
}

#[test]
fn a_stage_that_is_open_past_the_limit_when_the_log_ends_fails_the_chain() {
    let mut hung = Writer::new(4);
    hung.program("control", "one").range(1, "actuate #").open(&[(1, at(7, 100, 900))], 0);
    let log = [STACK.log(), hung.finish()].concat();
    let limited = |max| checks(&log, &format!("{CHAIN}max = '{max}'"), &[]);
    assert_eq!(limited("1 s"), ["camera to brake max passed"]);
    assert_eq!(limited("100 ms")[0], "camera to brake stalled failed");
    assert_eq!(json(&log, &[])["chains"][0]["stalled"], 1);
    assert_says(&unwrapped(&report(&log, &[]).out), &["had been open for longer than 50 ms"]);
}
