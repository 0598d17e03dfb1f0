//! Names with numbers that come again, and the ids of registered names.

use crate::support::*;
use rangekeeper_core::record::Recorder;

#[test]
fn a_name_with_a_number_recurs_from_its_second_instance_on() {
    let mut rig = Rig::new();
    let after = ["plain", "layer 1", "layer 2", "layer 1", "layer 1", "layer 2"].map(|name| {
        rig.recorder.names.add_row(
            rig.key(Kind::Mark, DEFAULT, 0),
            &Name::new(name.as_bytes()),
            &rig.recorder.health,
        );
        rig.recorder.names.recurring_rows()
    });
    rig.finish();
    assert_eq!(after, [1, 1, 1, 2, 2, 3]);
}

/// @relation(DATA-30, scope=function)
#[test]
fn registered_names_keep_their_ids_though_others_are_registered_before_their_use() {
    let mut rig = Rig::with(&[rule("frame #", at_most(5))]);
    (0..2 * FAMILY_MEMBERS).for_each(|id| _ = rig.register(&format!("frame {id}")));
    let handles = [70_001, 70_002, 70_003].map(|id| rig.register(&format!("frame {id}")));
    let key = rig.key(Kind::PushPop, DEFAULT, 0);
    let ids = handles.map(|it| rig.thread(MAIN).registered_row(key, it).id.to_number());
    assert_eq!(ids, [70_001, 70_002, 70_003].map(|id| Some((id, 1))));
}

/// @relation(DATA-12, scope=function)
#[test]
fn a_name_at_the_end_brings_its_id_or_leaves_the_one_that_the_range_has() {
    for (last_name, expected) in [("frame 8", 8), ("done", 7)] {
        let mut rig = Rig::with(&[rule("frame #", Budget::default())]);
        let key = rig.key(Kind::PushPop, DEFAULT, 0);
        let [first, last] = ["frame 7", last_name].map(|name| rig.named(MAIN, key, name));
        rig.push(MAIN, DEFAULT, first, Value::None);
        rig.thread(MAIN).amend_push(DEFAULT, Some(last), Value::None);
        rig.pop(MAIN, DEFAULT);
        let log = rig.finish();
        let worst = log.row(&log.name_of(last.row.0)).worst.unwrap();
        assert_eq!(worst.detail.id.to_number(), Some((expected, 1)));
    }
}

/// @relation(DET-27, scope=function)
#[test]
fn only_a_plain_number_is_a_timestamp() {
    let number = |text: &str| Id::new(text.as_bytes()).to_number();
    assert_eq!(
        ["12.50", "0x1f", "19"].map(number),
        [Some((1250, 100)), Some((31, 1)), Some((19, 1))]
    );
    assert_eq!(
        ["1a", "12:30:45", "123e4567-0000-0000-0000-000000000000", "1-2", "12."].map(number),
        [None; 5]
    );
}

#[test]
fn the_log_says_of_a_folded_row_whether_the_ids_of_its_family_repeat() {
    for (instances, expected) in [(1, 0), (2, 1)] {
        let mut rig = Rig::new();
        rig.distinct_ranges(RANGES * 7 / 8);
        let key = rig.key(Kind::Mark, DEFAULT, 0);
        let Recorder { names, health, .. } = &*rig.recorder;
        for frame in (0..FAMILY_MEMBERS + 100).flat_map(|it| [it].repeat(instances)) {
            names.add_row(key, &Name::new(format!("cam0 t={frame}").as_bytes()), health);
        }
        rig.mark(Kind::Mark, "cam1 t=5000");
        rig.close_window();
        let repeating = rig.records().filter(|it| matches!(it, Record::RepeatingIds(_)));
        assert_eq!(repeating.count(), expected);
    }
}
