//! How the instances of a chain's stages are joined, on a simulation of three processes.

use crate::configuration::{assert_refused, compiled};
use crate::logs::{Dice, FRAME, SECOND, Writer};
use crate::supervised::MS;
use crate::{fields, json};
use rangekeeper_core::frame::records::*;
use rangekeeper_core::frame::stages::{NUMBERS, Packed, Passage};
use rangekeeper_core::model::Timing;
use rangekeeper_core::rules::blob::Blob;
use serde_json::{Value, json};

const STAGES: [&str; 3] = ["capture", "detect", "actuate"];
const CHAIN: &str =
    "[[chain]]\nname = 'c'\nstages = ['capture', 'detect', 'actuate']\nmax = '50 ms'\n";

/// Its id, start and duration.
type Instance = (Option<u64>, u64, u64);

/// The run of one stage, on a machine whose monotonic clock is `ahead_ns` ahead of the true time.
fn process(stage: usize, instances: &[Instance], (boot, ahead_ns): (&str, u64)) -> Vec<u8> {
    let (mut log, configuration) = (Writer::new(1 + stage as u64 + ahead_ns), compiled(CHAIN));
    log.header.monotonic_ns += ahead_ns;
    let mut rest = instances.iter().zip(0_u64..).peekable();
    while rest.peek().is_some() {
        log.text(space::CHAINS, 1, Blob::open(&configuration).unwrap().head.chains);
        log.text(space::FACT, fact::BOOT_ID, boot).range(1, STAGES[stage]);
        let (closed_ns, mut window) = (log.header.monotonic_ns, Timing::EMPTY);
        while let Some((&(id, start_ns, duration_ns), number)) =
            rest.next_if(|(it, _)| it.1 + it.2 + ahead_ns <= closed_ns)
        {
            let (number, end_ns) =
                ((number % u64::from(NUMBERS)) as u16, start_ns + duration_ns + ahead_ns);
            let mut packed = Packed::new(closed_ns);
            packed.push(&Passage {
                row: 1,
                number,
                has_id: id.is_some(),
                end_ns,
                duration_ns,
                id: id.unwrap_or(0),
            });
            log.record(Record::Stages(packed.bytes()));
            window.merge(&Timing::of(duration_ns));
        }
        log.sums(1, window);
        if rest.peek().is_some() {
            log.next_window();
        }
    }
    log.finish()
}

fn on_one_boot(stages: [&[Instance]; 3]) -> Vec<u8> {
    (0..3).flat_map(|stage| process(stage, stages[stage], ("boot", 0))).collect()
}

fn chain(log: &[u8]) -> Value {
    json(log, &[])["chains"][0].take()
}

fn in_ms(all: &[(Option<u64>, u64, u64)]) -> Vec<Instance> {
    all.iter().map(|(id, start_ms, ms)| (*id, start_ms * MS, ms * MS)).collect()
}

/// A camera at 30 Hz, a detector with a queue that drops every 50th frame, and an actuator at 100 Hz without ids.
/// Also gives each latency, sorted.
fn stack(frames: u64) -> ([Vec<Instance>; 3], Vec<u64>) {
    let (mut dice, mut free_ns, mut latencies) = (Dice(7), 0, Vec::new());
    let [mut capture, mut detect] = [Vec::new(), Vec::new()];
    for frame in 0..frames {
        let start_ns = 5 * MS + frame * SECOND / 30;
        capture.push((Some(frame), start_ns, MS));
        if frame % 50 != 49 {
            let (begins_ns, takes_ns) =
                ((start_ns + 2 * MS).max(free_ns), 12 * MS + (dice.even() * 36e6) as u64);
            free_ns = begins_ns + takes_ns;
            detect.push((Some(frame), begins_ns, takes_ns));
            latencies
                .push(free_ns.saturating_sub(2000).next_multiple_of(10 * MS) + MS / 2 - start_ns);
        }
    }
    let actuate =
        (0..=free_ns / (10 * MS) + 1).map(|step| (None, step * 10 * MS, MS / 2)).collect();
    latencies.sort();
    ([capture, detect, actuate], latencies)
}

#[track_caller]
fn assert_near(found: &Value, true_ns: u64, percent: u64) {
    assert!(
        found.as_u64().unwrap().abs_diff(true_ns) <= true_ns * percent / 100,
        "{found} is not {true_ns}"
    );
}

#[test]
fn the_figures_are_the_true_ones_in_whatever_order_and_however_often_the_frames_come() {
    let ([a, b, c], latencies) = stack(3000);
    let log = on_one_boot([&a, &b, &c]);
    let it = chain(&log);
    let misses = latencies.iter().filter(|it| **it > 50 * MS).count();
    assert_eq!(
        fields(&it, ["count", "dropped", "lost", "misses", "max_ns"]),
        json!([2940, 60, 0, misses, latencies[2939]])
    );
    assert_near(&it["p50_ns"], latencies[1469], 1);
    assert_near(&it["p99_ns"], latencies[2910], 1);
    assert_near(&it["stages"][1]["run_p50_ns"], 30 * MS, 3);
    assert_near(&it["stages"][2]["wait_p50_ns"], 5 * MS, 10);
    assert_eq!(chain(&Dice(1).shuffled(&log.repeat(2))), it);
}

#[test]
fn a_lost_frame_costs_only_its_inputs_and_makes_up_no_latency_and_no_drop() {
    let ([a, b, c], latencies) = stack(9000);
    let mut dice = Dice(5);
    let log: Vec<_> = on_one_boot([&a, &b, &c])
        .chunks(FRAME)
        .filter(|_| dice.even() >= 0.05)
        .flatten()
        .copied()
        .collect();
    let it = chain(&log);
    let [count, dropped, lost] =
        ["count", "dropped", "lost"].map(|field| it[field].as_u64().unwrap());
    assert!(
        count + dropped + lost == 9000 && (140..=180).contains(&dropped) && count > 7200,
        "{it}"
    );
    assert!(latencies.contains(&it["max_ns"].as_u64().unwrap()), "{it}");
    assert_near(&it["p50_ns"], latencies[4410], 3);
    assert_near(&it["p99_ns"], latencies[8731], 6);
}

#[test]
fn a_stage_without_an_id_takes_the_newest_that_had_ended_and_an_input_counts_once() {
    let capture = in_ms(&[(None, 10, 1), (None, 20, 1), (None, 30, 5)]);
    // The first input is overtaken, and the third has not ended. The second is taken twice.
    let detect = in_ms(&[(None, 22, 2), (None, 32, 2)]);
    let it = chain(&on_one_boot([
        &capture,
        &detect,
        &in_ms(&[(None, 5, 1), (None, 40, 1), (None, 50, 1)]),
    ]));
    assert_eq!(fields(&it, ["count", "dropped", "lost", "max_ns"]), json!([1, 2, 0, 21 * MS]));
}

#[test]
fn an_id_joins_stages_that_overlap_passes_one_without_and_may_wrap() {
    let capture =
        in_ms(&[(Some(1), 10, 30), (Some(2), 50, 1), (Some(1), 100, 1), (Some(2), 150, 1)]);
    let detect = in_ms(&[(Some(1), 12, 2), (Some(1), 102, 2), (Some(2), 152, 2)]);
    let actuate =
        in_ms(&[(Some(1), 15, 1), (Some(1), 16, 20), (Some(2), 155, 1), (Some(1), 170, 1)]);
    let it = chain(&on_one_boot([&capture, &detect, &actuate]));
    assert_eq!(fields(&it, ["count", "dropped", "max_ns"]), json!([3, 1, 71 * MS]));
    let detect = in_ms(&[(None, 45, 1), (None, 55, 1)]);
    let it = chain(&on_one_boot([
        &capture[..2],
        &detect,
        &in_ms(&[(Some(2), 60, 1), (Some(1), 70, 1)]),
    ]));
    assert_eq!(fields(&it, ["count", "dropped", "max_ns"]), json!([2, 0, 61 * MS]));
}

#[test]
fn machines_join_by_the_wall_clock_but_the_vehicles_of_a_fleet_do_not() {
    let (stages, latencies) = stack(100);
    let on = |stage: usize, machine| process(stage, &stages[stage], machine);
    let it = chain(&[on(0, ("a", 0)), on(1, ("b", 77 * SECOND)), on(2, ("a", 0))].concat());
    assert_eq!(fields(&it, ["count", "max_ns", "clock"]), json!([98, latencies[97], "wall"]));
    let vehicle = |machine| [0, 1, 2].map(|stage| on(stage, machine)).concat();
    let it = chain(&[vehicle(("a", 0)), vehicle(("b", 77 * SECOND))].concat());
    assert_eq!(fields(&it, ["count", "dropped", "clock"]), json!([196, 4, "monotonic"]));
    let rivals =
        [on(0, ("a", 0)), on(0, ("b", 77 * SECOND)), on(1, ("c", SECOND)), on(2, ("c", SECOND))];
    assert_eq!(chain(&rivals.concat())["count"], 0);
}

#[test]
fn a_chain_or_an_age_that_cannot_work_is_refused_with_its_line() {
    let chain = |stages: &str| format!("[[chain]]\nname = 'c'\nstages = {stages}\n");
    let many = format!("{:?}", Vec::from_iter((0..65).map(|it| it.to_string())));
    let cases = [
        (chain("['a']"), 1, "two stages or more"),
        (chain("'a, b'"), 3, "is a list"),
        (chain("['a', 'b*']"), 3, "cannot be a pattern"),
        (chain("['a', 'a']"), 3, "in the chain already"),
        (chain("['a', { name = 'b', domian = 'x' }]"), 3, "Did you mean `domain`?"),
        (chain(&many), 1, "64 stages at most"),
        (chain("['a', 'b']").repeat(2), 4, "another chain has this name"),
        (chain("['a', 'b']") + "[[ignore]]\nname = 'b*'", 1, "left out by an [[ignore]]"),
        ("[[range]]\nname = 'a'\nmax_age = '1 s'\nunit = 'ns'".into(), 3, "needs the clock"),
        (
            "[[range]]\nname = 'a'\nmax_age = '1 s'\nclock = 'wall'\nunit = 'ticks'".into(),
            5,
            "no such unit",
        ),
    ];
    cases.into_iter().for_each(|(source, line, advice)| assert_refused(source, line, advice));
}

#[test]
fn a_run_counts_for_the_chain_that_it_was_recorded_with() {
    let instances = in_ms(&[(Some(1), 10, 1)]);
    let mut other = Writer::new(99);
    let configuration = compiled(CHAIN.replace("50 ms", "60 ms"));
    other.text(space::CHAINS, 1, Blob::open(&configuration).unwrap().head.chains);
    let all = json(&[on_one_boot([&instances; 3]), other.finish()].concat(), &[]);
    assert_eq!(crate::column(&all["chains"], "count"), json!([1, 0]));
}
