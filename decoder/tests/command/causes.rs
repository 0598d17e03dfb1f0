//! The cause of an incident, from a simulation of its thread's readings; and the culprits that depend on it, or on
//! the call tree.

use crate::logs::{Dice, Writer};
use crate::supervised::{MS, at, incident, incidents, incidents_json};
use crate::{assert_says, fields, unwrapped};
use rangekeeper_core::frame::records::*;
use rangekeeper_core::model::{Instance, alarm};
use serde_json::{Value, json};

const CYCLE: u16 = 1;
const TRANSFORM: u16 = 2;
const DETECT: u16 = 3;
const WAIT: u16 = 4;
const LOOKUP: u16 = 5;
const SNAPSHOT: u16 = 6;
const START_MS: u64 = 500;

#[derive(Clone, Copy, PartialEq, Debug)]
enum Doing {
    Running,
    Blocked,
    Preempted,
    Faulting,
    InKernel,
}
use Doing::*;

/// What the thread did from `START_MS` on, each for so many milliseconds. Before that it ran `usual` in every 100 ms.
fn readings(log: &mut Writer, usual: &[(Doing, u64)], late: &[(Doing, u64)], phase_ms: u64) {
    readings_of(7, log, (usual, late), phase_ms);
}

type Doings<'a> = &'a [(Doing, u64)];

fn readings_of(thread: u32, log: &mut Writer, (usual, late): (Doings, Doings), phase_ms: u64) {
    let spell = |all: &[(Doing, u64)]| {
        Vec::from_iter(all.iter().flat_map(|(it, ms)| vec![*it; *ms as usize]))
    };
    let (usual, late) = (spell(usual), spell(late));
    let (mut running_ns, mut pending_ns, mut all) =
        (0, 0, Scheduling { throttles: Some(0), ..Scheduling::default() });
    for ms in 200..START_MS + late.len() as u64 + 60 {
        if ms % 10 == phase_ms % 10 {
            let scheduling = (ms % 50 == phase_ms % 50).then_some(all);
            log.record(Record::Reading(
                1,
                ThreadReading { thread, monotonic_ns: ms * MS, running_ns, scheduling },
            ));
        }
        let doing = if ms < START_MS {
            usual.get(ms as usize % 100)
        } else {
            late.get((ms - START_MS) as usize)
        };
        match doing.copied().unwrap_or(Blocked) {
            Running => (running_ns, all.user_ns) = (running_ns + MS, all.user_ns + MS),
            Faulting => (running_ns, all.minor_faults) = (running_ns + MS, all.minor_faults + 400),
            InKernel => running_ns += MS,
            Preempted => pending_ns += MS,
            Blocked => {}
        }
        if doing != Some(&Preempted) {
            all.waiting_ns += std::mem::take(&mut pending_ns);
        }
    }
}

fn inside(parent: u16, instance: Instance) -> Instance {
    Instance { parent, ..instance }
}

fn calls(log: &mut Writer, row: u16, parent: u16, count: u64, each_ms: u64) {
    let calls = Calls { count, total_ns: count * each_ms * MS, max_ns: each_ms * MS };
    log.record(Record::WindowCalls(Pair { row, parent }, calls));
}

fn worst(log: &[u8]) -> (Value, String) {
    (incidents_json(log, &[])["incidents"][0].take(), unwrapped(&incidents(log, &[]).out))
}

/// "cycle" is only "detect", which usually does `usual`.
fn late_detect(
    usual: &[(Doing, u64)],
    late: &[(Doing, u64)],
    phase_ms: u64,
    has_earlier: bool,
) -> Vec<u8> {
    let [usual_ms, late_ms] = [usual, late].map(|all| all.iter().map(|it| it.1).sum());
    let mut log = Writer::new(1);
    log.usual(CYCLE, "cycle", 100, usual_ms).usual(DETECT, "detect", 100, usual_ms);
    let head = Incident {
        limit_ns: (usual_ms + 5) * MS,
        ..incident(1, alarm::OVERRUN, at(7, START_MS, late_ms))
    };
    log.incident(head, &[(DETECT, inside(CYCLE, at(7, START_MS, late_ms)))]);
    if has_earlier {
        log.record(Record::Earlier(Earlier {
            incident: 1,
            ago_ns: 100 * MS,
            duration_ns: usual_ms * MS,
            ..Earlier::default()
        }));
    }
    readings(&mut log, usual, late, phase_ms);
    log.finish()
}

#[test]
fn each_cause_is_told_from_the_others_wherever_the_readings_fall() {
    let mut dice = Dice(18);
    let causes = [
        (Running, "running"),
        (Blocked, "blocked"),
        (Preempted, "preempted"),
        (Faulting, "page_faults"),
    ];
    for (fault, cause) in causes.into_iter().cycle().take(24) {
        let [fault_ms, phase_ms] = [30, 50].map(|most| (dice.even() * f64::from(most)) as u64);
        let late = [(Running, 2), (fault, 30 + fault_ms), (Running, 2)];
        let it =
            incidents_json(&late_detect(&[(Running, 4)], &late, phase_ms, true), &[])["incidents"]
                [0]
            .take();
        let culprit = if fault == Preempted { Value::Null } else { "detect".into() };
        assert_eq!(
            json!([it["cause"], it["culprit"]["name"], it["throttled"]]),
            json!([cause, culprit, false]),
            "{it}"
        );
        for (field, kinds) in [
            ("running_ns", &[Running, Faulting][..]),
            ("blocked_ns", &[Blocked]),
            ("preempted_ns", &[Preempted]),
        ] {
            let true_ms: u64 = late.iter().filter(|it| kinds.contains(&it.0)).map(|it| it.1).sum();
            assert!(it[field].as_u64().unwrap().abs_diff(true_ms * MS) <= 4 * MS, "{field}: {it}");
        }
    }
}

#[test]
fn the_cause_is_that_of_the_excess_and_not_of_the_usual_time() {
    for (usual, fault, cause) in [(Running, Blocked, "blocked"), (Blocked, Running, "running")] {
        let late = |has_earlier| {
            worst(&late_detect(&[(usual, 50)], &[(usual, 50), (fault, 35)], 3, has_earlier))
        };
        assert_eq!(late(true).0["cause"], cause);
        let (unsure, words) = late(false);
        assert_eq!(unsure["cause"], Value::Null);
        assert_says(&words, &["Cause: not known. No one cause", "The thread ran for about"]);
    }
}

#[test]
fn thin_or_mixed_evidence_names_no_cause() {
    let mixed = [(Running, 24), (Preempted, 20), (Running, 1), (Blocked, 20)];
    assert_eq!(worst(&late_detect(&[(Running, 4)], &mixed, 0, true)).0["cause"], Value::Null);
    let mut log = Writer::new(1);
    log.usual(CYCLE, "cycle", 100, 4)
        .incident(incident(1, alarm::OVERRUN, at(7, START_MS, 40)), &[]);
    let (it, words) = worst(&log.kill());
    assert_eq!(
        fields(&it, ["cause", "running_ns", "blocked_ns", "preempted_ns"]),
        json!([null, null, null, null])
    );
    assert_says(&words, &["Cause: not known. The log has no readings"]);
    for (ms, running_ms) in [(0, 0), (1000, 300)] {
        let reading = ThreadReading {
            thread: 7,
            monotonic_ns: ms * MS,
            running_ns: running_ms * MS,
            scheduling: Some(Scheduling::default()),
        };
        log.record(Record::Reading(1, reading));
    }
    let (it, words) = worst(&log.finish());
    assert_eq!(it["cause"], Value::Null, "{words}");
}

#[test]
fn usual_is_by_caller_and_by_program() {
    let mut log = Writer::new(1);
    log.text(space::FACT, fact::EXECUTABLE, "/bin/planner")
        .usual(CYCLE, "cycle", 100, 27)
        .usual(DETECT, "detect", 100, 2);
    log.range(TRANSFORM, "transform")
        .samples(TRANSFORM, &[[MS; 400].as_slice(), &[25 * MS; 100]].concat());
    calls(&mut log, TRANSFORM, CYCLE, 100, 25);
    calls(&mut log, TRANSFORM, 0, 400, 1);
    let spans = [
        (TRANSFORM, inside(CYCLE, at(7, START_MS, 25))),
        (DETECT, inside(CYCLE, at(7, START_MS + 25, 20))),
    ];
    log.incident(
        Incident { limit_ns: 30 * MS, ..incident(1, alarm::OVERRUN, at(7, START_MS, 45)) },
        &spans,
    );
    let mut other = Writer::new(2);
    other.text(space::FACT, fact::EXECUTABLE, "/bin/camera").usual(DETECT, "detect", 900, 20);
    let (it, words) = worst(&[log.finish(), other.finish()].concat());
    assert_eq!(fields(&it["culprit"], ["name", "usual_ns"]), json!(["detect", 2 * MS]), "{words}");
    assert_eq!(it["spans"][1]["usual_ns"], 25 * MS);
}

#[test]
fn a_range_with_no_time_of_its_own_is_not_blamed_itself() {
    let mut log = Writer::new(1);
    log.usual(CYCLE, "cycle", 100, 6);
    let stages = [(TRANSFORM, "transform"), (DETECT, "detect"), (WAIT, "plan")];
    stages.iter().for_each(|(row, name)| _ = log.usual(*row, name, 100, 2));
    let spans = [0, 1, 2].map(|place| (stages[place].0, at(7, START_MS + 20 * place as u64, 20)));
    log.incident(incident(1, alarm::OVERRUN, at(7, START_MS, 60)), &spans);
    let words = worst(&log.kill()).1;
    assert!(words.contains("No one stage explains it") && !words.contains("itself"), "{words}");
    readings(&mut log, &[(Running, 6)], &[(Running, 1), (Preempted, 9)].repeat(6), 4);
    assert_says(&worst(&log.finish()).1, &["Cause: pre-empted.", "No stage is to blame."]);
}

#[test]
fn a_wait_is_followed_to_its_worker_and_the_holder_is_named_by_its_excess() {
    let mut log = Writer::new(1);
    log.usual(CYCLE, "cycle", 600, 4).usual(WAIT, "wait_workers", 600, 2).usual(
        LOOKUP,
        "map_lookup",
        600,
        1,
    );
    log.range(SNAPSHOT, "map_snapshot").samples(SNAPSHOT, &[MS / 10; 159]).usual(
        DETECT,
        "wait for plan",
        600,
        10,
    );
    let spans = [
        (WAIT, inside(CYCLE, at(7, START_MS + 2, 48))),
        (LOOKUP, at(8, START_MS + 2, 47)),
        (SNAPSHOT, at(9, START_MS - 14, 62)),
        (DETECT, at(10, START_MS - 9, 70)),
    ];
    log.incident(incident(1, alarm::OVERRUN, at(7, START_MS, 50)), &spans);
    readings(&mut log, &[(Running, 2)], &[(Running, 2), (Blocked, 48)], 7);
    let (it, words) = worst(&log.finish());
    let named =
        ["waited_in", "culprit", "meanwhile"].map(|role| fields(&it[role], ["name", "why"]));
    assert_eq!(
        json!(named),
        json!([["wait_workers", "slow"], ["map_lookup", "slow"], ["map_snapshot", "slow"]])
    );
    assert_says(
        &words,
        &[
            "on thread 8, which \"wait_workers\" seems to have waited for",
            "It took 62.0 ms, and usually takes 100 µs",
        ],
    );
}

/// "cycle" waits for 48 ms, while "map_lookup" on thread 8 does `late` in place of running for 1 ms.
fn beside_a_worker(late: Doings) -> (Value, String) {
    let mut log = Writer::new(1);
    log.usual(CYCLE, "cycle", 600, 4).usual(WAIT, "wait", 600, 2).usual(
        LOOKUP,
        "map_lookup",
        600,
        1,
    );
    let worker = at(8, START_MS, late.iter().map(|it| it.1).sum());
    let spans = [(WAIT, inside(CYCLE, at(7, START_MS, 48))), (LOOKUP, worker)];
    log.incident(incident(1, alarm::OVERRUN, at(7, START_MS, 50)), &spans);
    readings(&mut log, &[(Running, 2)], &[(Blocked, 48), (Running, 2)], 7);
    readings_of(8, &mut log, (&[(Running, 1)], late), 7);
    let (it, words) = worst(&log.finish());
    let named = ["waited_in", "culprit", "meanwhile"].map(|role| &it[role]["name"]);
    (json!([named, it["meanwhile"]["why"]]), words)
}

#[test]
fn a_worker_is_blamed_only_if_it_had_a_processor_and_ended_the_wait() {
    assert_eq!(beside_a_worker(&[(Running, 48)]).0, json!([["wait", "map_lookup", null], null]));
    assert_eq!(beside_a_worker(&[(Running, 30)]).0, json!([[null, "wait", "map_lookup"], "slow"]));
    let (named, words) = beside_a_worker(&[(Preempted, 47), (Running, 1)]);
    assert_eq!(named, json!([["wait", null, "map_lookup"], "preempted"]));
    assert_says(&words, &["it had no processor.", "No stage is to blame."]);
}

#[test]
fn page_faults_that_every_cycle_has_are_not_the_cause() {
    for phase_ms in [0, 13, 27, 44] {
        let log = late_detect(&[(Faulting, 8)], &[(Faulting, 8), (InKernel, 35)], phase_ms, true);
        assert_eq!(worst(&log).0["cause"], "running");
    }
}

#[test]
fn what_the_target_left_out_is_said() {
    let mut log = Writer::new(1);
    log.usual(CYCLE, "cycle", 100, 4).usual(DETECT, "detect", 200, 2);
    let spans =
        [0, 1, 2, 3, 4, 5, 6, 7].map(|n| (DETECT, inside(CYCLE, at(7, START_MS + 2 * n, 2))));
    log.incident(
        Incident { left_out: 3, ..incident(1, alarm::OVERRUN, at(7, START_MS, 22)) },
        &spans,
    );
    log.record(Record::Earlier(Earlier { incident: 1, outliers: 2, ..Earlier::default() }));
    let (it, words) = worst(&log.finish());
    assert_eq!(it["outliers_not_kept"], 2);
    assert_says(&words, &["It ran at least 8 times", "also had 2 other outliers"]);
}

#[test]
fn a_loop_at_30_hz_is_not_rare_beside_a_faster_one() {
    let mut log = Writer::new(1);
    log.usual(CYCLE, "servo", 1000, 1).usual(DETECT, "main loop", 30, 20);
    log.incident(
        incident(1, alarm::OVERRUN, at(7, START_MS, 12)),
        &[(DETECT, at(8, START_MS - 2, 20))],
    );
    assert_eq!(fields(&worst(&log.finish()).0, ["culprit", "meanwhile"]), json!([null, null]));
}

#[test]
fn an_incident_that_a_later_one_replaces_is_gone_unless_that_is_lost() {
    let mut log = Writer::new(1);
    log.usual(CYCLE, "cycle", 100, 4)
        .incident(incident(1, alarm::STALL, at(7, 980, 11)), &[])
        .next_window();
    log.record(Record::Earlier(Earlier { incident: 2, replaced: 1, ..Earlier::default() }));
    let kinds = |log: &[u8]| {
        let all = incidents_json(log, &[]);
        json!([crate::column(&all["incidents"], "alarm"), all["total"]])
    };
    assert_eq!(kinds(&log.kill()), json!([["stall"], 1]));
    log.incident(incident(2, alarm::OVERRUN, at(7, 980, 60)), &[]);
    assert_eq!(kinds(&log.finish()), json!([["overrun"], 1]));
}

#[test]
fn an_incident_shows_what_other_processes_did_then() {
    let process = |run, name| {
        let mut log = Writer::new(run);
        log.text(space::FACT, fact::BOOT_ID, "boot").text(space::FACT, fact::EXECUTABLE, name);
        log
    };
    let (mut planner, mut logger) = (process(1, "planner"), process(2, "logger"));
    planner
        .usual(CYCLE, "cycle", 100, 4)
        .incident(incident(1, alarm::OVERRUN, at(7, START_MS, 40)), &[]);
    logger
        .usual(1, "compress", 10, 3)
        .usual(2, "long ago", 10, 3)
        .record(Record::Worst(2, at(9, 100, 50)));
    logger
        .record(Record::Worst(1, at(9, START_MS - 5, 44)))
        .next_window()
        .record(Record::Worst(1, at(9, START_MS - 5, 44)));
    let (it, words) = worst(&[planner.finish(), logger.finish()].concat());
    let spans = it["elsewhere"][0]["spans"].as_array().unwrap();
    let found =
        Vec::from_iter(spans.iter().map(|it| fields(it, ["name", "offset_ns", "duration_ns"])));
    assert_eq!(found, [json!(["compress", -5_000_000, 44 * MS])]);
    assert_says(&words, &["in logger └ compress", "44.0 ms 3.00 ms ━━━"]);
}
