//! What is remembered of a row, and which names take the last ones.

use super::*;
use crate::support::*;

impl Rig {
    fn resolve(&self, kind: Kind, name: &str) -> Resolved {
        let key = self.key(kind, DEFAULT, 0);
        self.recorder.names.add_row(key, &Name::new(name.as_bytes()), &self.recorder.health)
    }
}

#[test]
fn a_name_is_held_against_the_rules_once_for_each_number_of_them() {
    let rig = Rig::with(&[rule("plan", at_most(9)), rule("frame #", at_most(9))]);
    let rows = ["plan", "plain", "frame 7"].map(|it| rig.resolve(Kind::PushPop, it).named.row);
    let current = |count| rows.map(|it| rig.recorder.names.is_current(it, count));
    assert_eq!([current(2), current(3)], [[true; 3], [false; 3]]);
}

#[test]
fn a_counter_is_lost_only_if_it_is_folded_and_has_no_short_way_then() {
    let rig = Rig::with(&[rule("zone #", Budget::default())]);
    for (kind, name, is_lost) in [
        (Kind::Counter, "depth", false),
        (Kind::Mark, "zone 1", false),
        (Kind::Counter, "zone 2", true),
    ] {
        rig.resolve(kind, name);
        assert_eq!(rig.recorder.names.may_be_lost_counter(name.as_bytes()), is_lost, "{name}");
    }
    assert_eq!(
        [Kind::Mark, Kind::Counter].map(|it| rig.resolve(it, "zone 3").folds_by),
        [Some(0), None]
    );
}

#[test]
fn a_counter_may_fold_only_once_less_than_half_of_the_rows_are_free() {
    let mut rig = Rig::new();
    rig.distinct_ranges(RANGES / 2);
    let rows = ["zone 1", "zone 2"].map(|it| rig.resolve(Kind::Counter, it).named.row);
    assert_eq!(rows.map(|it| rig.recorder.names.may_be_one_off(it)), [false, true]);
}

#[test]
fn each_row_that_is_left_out_counts_once_and_no_other_does() {
    let rig = Rig::with(&[rule("noise*", IGNORED)]);
    let counts = ["plan", "noise", "noise", "noise too"].map(|name| {
        rig.resolve(Kind::PushPop, name);
        _ = rig.add_budget(&rule(&format!("after {name}"), at_most(9)));
        rig.recorder.names.ignored_rows.load(Ordering::Relaxed)
    });
    assert_eq!(counts, [0, 1, 1, 2]);
}

#[test]
fn a_gpu_budget_keeps_a_sixteenth_of_the_long_names_from_other_kernels() {
    let rig = Rig::with(&[for_gpu(rule("gemm", at_most(9)))]);
    let lost = (0..).position(|it| rig.kernel(&format!("{:x<300}", word(it))) == RangeId::OVERFLOW);
    assert_eq!(lost, Some(480));
}

#[test]
fn a_category_that_finds_its_table_full_takes_no_string_for_a_name_with_an_id() {
    let rig = Rig::new();
    (0..2 * FAMILY_MEMBERS).for_each(|it| _ = rig.add_string(&format!("node {it}")));
    let before = rig.recorder.names.strings.len();
    (1..=CATEGORIES as u32 + 1)
        .for_each(|it| rig.name_category(DEFAULT, it, &format!("node {}", 5000 + it)));
    assert_eq!(rig.recorder.names.strings.len() - before, CATEGORIES);
}
