//! The map, here from a category to its name.

use crate::shorthand::name;
use rangekeeper_models::model::{DomainId, StringId};
use rangekeeper_models::state::RECORDER;
use rangekeeper_stand_ins::{model, race};

fn name_category(text: &str) {
    RECORDER.names.name_category(DomainId::DEFAULT, 7, &name(text), &RECORDER.health);
}

fn category() -> Option<&'static [u8]> {
    let id = RECORDER.names.category(DomainId::DEFAULT, 7);
    (id != StringId::NONE).then(|| RECORDER.names.string(id.0.into()).unwrap().bytes())
}

/// @relation(DATA-12, scope=function)
#[test]
fn a_value_that_replaces_another_names_a_string_that_can_be_read() {
    model(None, || {
        name_category("old");
        let ((), found) = race(|| name_category("new"), category);
        assert!(matches!(found, Some(b"old" | b"new")));
    });
}

/// @relation(DATA-12, scope=function)
#[test]
fn of_two_values_for_a_new_key_one_holds() {
    model(Some(3), || {
        race(|| name_category("one"), || name_category("two"));
        assert!(matches!(category(), Some(b"one" | b"two")));
    });
}
