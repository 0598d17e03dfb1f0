//! The names of threads. Here all threads compete for the same places.

use crate::shorthand::{attach, name};
use rangekeeper_models::inside::name_of_thread;
use rangekeeper_models::names::Source;
use rangekeeper_models::state::RECORDER;
use rangekeeper_stand_ins::{model, race};

fn give(thread: u32, text: &str) {
    RECORDER.names.name_thread(thread, &name(text), Source::Program, &RECORDER.health);
}

fn name_of(thread: u32) -> Option<&'static [u8]> {
    let id = name_of_thread(thread);
    (id != 0).then(|| RECORDER.names.string(id).unwrap().bytes())
}

/// @relation(DATA-5, scope=function)
#[test]
fn a_name_that_is_found_can_be_read() {
    model(None, || {
        let ((), found) = race(|| give(1, "one"), || name_of(1));
        assert!(matches!(found, None | Some(b"one")));
    });
}

/// @relation(DATA-5, scope=function)
#[test]
fn two_threads_that_are_named_at_once_get_their_own_names() {
    model(None, || {
        race(|| give(1, "one"), || give(2, "two"));
        assert!(matches!([name_of(1), name_of(2)], [Some(b"one"), Some(b"two")]));
    });
}

/// @relation(DATA-5, scope=function)
#[test]
fn a_thread_that_is_named_twice_at_once_leaves_no_name_to_the_next_with_its_id() {
    model(None, || {
        let thread = attach(1);
        race(|| give(1, "one"), || give(1, "two"));
        assert!(matches!(name_of(1), Some(b"one" | b"two")));
        thread.detach();
        attach(1);
        assert_eq!(name_of(1), None);
    });
}
