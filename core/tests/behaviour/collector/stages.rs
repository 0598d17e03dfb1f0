//! The instances of chains' stages.

use crate::support::*;
use rangekeeper_core::frame::stages::{NUMBERS, Packed, Passage, unpack};
use rangekeeper_core::rules::blob::{self, Head};
use rangekeeper_core::rules::chains::Stage;

fn stage(name: &str) -> Stage<'_> {
    Stage {
        chain: b"c",
        max_ns: 0,
        name: name.as_bytes(),
        has_domain: false,
        domain: b"",
        process: b"",
    }
}

fn configuration(stages: &[Stage<'_>]) -> Vec<u8> {
    let chains =
        &stages.iter().fold(Vec::new(), |bytes, it| postcard::to_extend(it, bytes).unwrap());
    let (head, ids) = (Head { chains, ..Head::default() }, [rule("capture #", Budget::default())]);
    blob::write(head, &ids, &mut vec![0; blob::LONGEST]).unwrap().to_vec()
}

fn with_stages(stages: &[Stage<'_>]) -> Rig {
    let rig = Rig::new();
    rig.take(&configuration(stages)).unwrap();
    rig
}

fn with_payload(rig: &mut Rig, name: &str, payload: Value) {
    let row = rig.named(MAIN, rig.key(Kind::PushPop, DEFAULT, 0), name);
    rig.push(MAIN, DEFAULT, row, payload);
    rig.pass(10);
    rig.pop(MAIN, DEFAULT);
}

/// @relation(DATA-35, scope=function)
#[test]
fn each_instance_of_an_own_stage_is_logged_with_its_times_and_its_id() {
    let mut rig = with_stages(&[
        stage("capture #"),
        Stage { process: b"planner", ..stage("detect") },
        Stage { process: b"camera", ..stage("elsewhere") },
        Stage { has_domain: true, domain: b"arm", ..stage("other domain") },
    ]);
    let began_ns = rig.monotonic_ns;
    let calls = [
        ("capture 0017", Value::Unsigned(5)),
        ("capture 0x1f", Value::None),
        ("detect", Value::Signed(17)),
        ("detect", Value::Float(1.0)),
        ("elsewhere", Value::None),
        ("other domain", Value::None),
        ("no stage", Value::None),
    ];
    calls.into_iter().for_each(|(name, payload)| with_payload(&mut rig, name, payload));
    let log = rig.finish();
    let found = log.passages.iter().map(|it| {
        (
            log.name_of(it.row),
            it.number,
            it.has_id.then_some(it.id),
            it.end_ns - began_ns,
            it.duration_ns,
        )
    });
    let expected = [
        ("capture #", 0, Some(17), 10),
        ("capture #", 1, Some(31), 20),
        ("detect", 0, Some(17), 30),
        ("detect", 1, None, 40),
    ];
    assert_eq!(Vec::from_iter(found), expected.map(|(name, a, b, c)| (name.into(), a, b, c, 10)));
    assert!(log.text(space::CHAINS, 1).unwrap().contains("elsewhere"));
}

#[test]
fn ids_that_are_no_numbers_stay_apart_and_equal_ones_meet() {
    let mut rig = with_stages(&[stage("capture #")]);
    let ids = ["123e4567-e89b-12d3-a456-426614174000", "123e4567-e89b-12d3-a456-426614174001"];
    [ids[0], ids[1], ids[0]].into_iter().for_each(|id| rig.range(&format!("capture {id}"), 1));
    let [a, b, c] = rig.finish().passages[..] else { panic!("not three") };
    assert!(a.has_id && a.id == c.id && a.id != b.id);
}

/// @relation(DATA-35, scope=function)
#[test]
fn a_busy_stage_closes_its_windows_early_and_a_loss_leaves_a_gap_in_the_numbers() {
    let mut rig = with_stages(&[stage("step")]);
    for _ in 0..20 {
        rig.ranges("step", STAGE_INSTANCES / 3, 1);
        rig.settle();
    }
    let whole = 20 * (STAGE_INSTANCES / 3);
    rig.ranges("step", QUEUED + 5, 1);
    rig.settle();
    rig.range("step", 1);
    let numbers = Vec::from_iter(rig.finish().passages.iter().map(|it| usize::from(it.number)));
    let expected = (0..whole + STAGE_INSTANCES).chain([whole + QUEUED + 5]);
    assert_eq!(numbers, Vec::from_iter(expected.map(|it| it % usize::from(NUMBERS))));
}

#[test]
fn an_instance_takes_24_bytes_at_most_and_comes_back_as_it_was() {
    let (closed_ns, longest_ns) = (1 << 50, 17_000_000_000);
    let (row, number, has_id) = (16_381, NUMBERS - 1, true);
    let it = Passage {
        row,
        number,
        has_id,
        end_ns: closed_ns - longest_ns,
        duration_ns: longest_ns,
        id: 1 << 63,
    };
    let mut packed = Packed::new(closed_ns);
    packed.push(&it).unwrap();
    assert_eq!(packed.bytes().len(), 24);
    assert_eq!(Vec::from_iter(unpack(closed_ns, packed.bytes())), [it]);
}

#[test]
fn too_many_stages_are_refused_and_so_is_a_process_for_a_program_without_a_name() {
    assert_eq!(Rig::new().take(&configuration(&[stage("a"); CHAIN_STAGES])), Ok(()));
    assert_eq!(
        Rig::new().take(&configuration(&[stage("a"); CHAIN_STAGES + 1])),
        Err(Refusal::Senseless)
    );
    let bytes = configuration(&[Stage { process: b"planner", ..stage("a") }]);
    assert_eq!(
        Rig::new().recorder.configure(&bytes, &rangekeeper_core::model::Name::EMPTY, Ticks(0)),
        Err(Refusal::Senseless)
    );
}

/// @relation(DATA-35, scope=function)
#[test]
fn gpu_work_of_a_stages_name_is_no_instance_of_it() {
    let mut rig = with_stages(&[stage("detect")]);
    rig.run_on_gpu(rig.kernel("detect"), 5);
    assert_eq!(rig.finish().passages, []);
}

/// @relation(DET-12, scope=function)
#[test]
fn chains_that_are_longer_than_their_space_are_refused() {
    let name = "x".repeat(200);
    let taken = |count| Rig::new().take(&configuration(&vec![stage(&name); count]));
    assert_eq!([19, 20].map(taken), [Ok(()), Err(Refusal::Senseless)]);
}

/// @relation(DATA-35, scope=function)
#[test]
fn a_stage_with_a_domain_is_logged_in_that_domain() {
    let mut rig = with_stages(&[Stage { has_domain: true, domain: b"arm", ..stage("grip") }]);
    let arm = rig.add_domain("arm");
    [(DEFAULT, 3), (arm, 5)]
        .into_iter()
        .for_each(|(domain, ticks)| rig.range_in(domain, "grip", ticks));
    assert_eq!(Vec::from_iter(rig.finish().passages.iter().map(|it| it.duration_ns)), [5]);
}

/// @relation(DATA-35, scope=function)
#[test]
fn a_window_closes_early_only_for_more_than_a_quarter_of_the_space() {
    let mut rig = with_stages(&[stage("step")]);
    let logged = [STAGE_INSTANCES / 4, 1].map(|count| {
        rig.ranges("step", count, 1);
        rig.settle();
        rig.log().passages.len()
    });
    assert_eq!(logged, [0, STAGE_INSTANCES / 4 + 1]);
}

#[test]
fn instances_that_wait_are_in_a_preview_and_not_in_a_childs_log() {
    let (mut rig, mut frames) = (with_stages(&[stage("step")]), Vec::new());
    rig.ranges("step", 2, 1);
    rig.settle();
    let (now, from) = (rig.now(), (&*rig.recorder, &*rig.queue));
    let whole = (0, rangekeeper_core::collect::Extent::Whole);
    rig.collector.preview(whole, (&now, None), from, &mut |it| frames.push(*it));
    rig.fork(2);
    assert_eq!([Log::read(&frames), rig.finish()].map(|log| log.passages.len()), [2, 0]);
}

#[test]
fn the_marks_of_a_stage_are_numbered_across_windows() {
    let mut rig = with_stages(&[stage("beat")]);
    for _ in 0..2 {
        (0..2).for_each(|_| rig.mark(Kind::Mark, "beat"));
        rig.close_window();
    }
    assert_eq!(Vec::from_iter(rig.log().passages.iter().map(|it| it.number)), [0, 1, 2, 3]);
}

#[test]
fn the_number_of_an_early_instance_takes_one_byte() {
    let mut rig = with_stages(&[stage("beat")]);
    rig.mark(Kind::Mark, "beat");
    rig.finish();
    assert!(rig.records().any(|it| it == Record::Stages(&[1, 0, 0, 0])));
}

#[test]
fn a_poll_looks_for_sixteen_new_rows_among_the_stages() {
    let mut rig = with_stages(&[stage("beat")]);
    rig.distinct_ranges(320);
    assert!(rig.polls().abs_diff(21) <= 1);
}
