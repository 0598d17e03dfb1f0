//! Which names get a shape, by which others with other digits are folded alike.

use super::*;
use crate::model::{Named, RangeId};
use crate::support::Rig;

#[test]
fn only_an_id_that_stands_apart_and_was_read_as_it_is_written_gives_a_shape() {
    let rig = Rig::new();
    for (name, folded, id, has_shape) in [
        ("t=17 s", "t=# s", "17", true),
        ("t=1.5 s", "t=# s", "1.5", true),
        ("t=17 s", "t=1# s", "7", false),
        ("t=17 s", "t=#7 s", "1", false),
        ("t=10x s", "t=#x s", "10", false),
        ("t=.5 s", "t=# s", ".5", false),
        ("t=17 s", "t=# s", "18", false),
    ] {
        let named = Named { row: RangeId(1), id: Id::new(id.as_bytes()) };
        let resolved = Resolved { named, is_plain: false, folds_by: Some(0) };
        let shape = rig.recorder.names.shape_of(name.as_bytes(), folded.as_bytes(), &resolved);
        assert_eq!(shape.is_some(), has_shape, "{name} as {folded}");
    }
}

#[test]
fn a_rules_digits_may_be_an_ids_beside_its_neighbours_a_wildcard_or_its_point() {
    let may = |rule: &str, has_point| {
        may_spell_id(rule.as_bytes(), [Some(&b'='), Some(&b')')], has_point)
    };
    assert_eq!(
        ["t=1)", "*1)", "t=1?", "cam1 t", "t=1.x"].map(|it| may(it, false)),
        [true, true, true, false, false]
    );
    assert_eq!(["t=1.*", "t=1 *"].map(|it| may(it, true)), [true, false]);
}
