//! The name that a worst instance gives its thread.

use crate::support::*;

fn thread_name<'a>(log: &'a Log, range: &str) -> Option<&'a str> {
    log.text(space::STRING, log.row(range).worst.unwrap().thread_name)
}

/// Whether a range that this thread ends now goes into the log with its thread's name.
fn is_named(rig: &mut Rig, thread: u32) -> bool {
    let row = rig.plain(Kind::PushPop, "work");
    // Longer than any before it, so that it is the run's worst.
    rig.time(thread, row, thread.into());
    rig.frames.clear();
    rig.close_window();
    rig.log().row("work").worst.unwrap().thread_name != 0
}

#[test]
fn the_newest_name_holds() {
    let mut rig = Rig::new();
    rig.name_thread(MAIN, "starting");
    rig.range("plan", 1);
    rig.name_thread(MAIN, "planner");
    assert_eq!(thread_name(&rig.finish(), "plan"), Some("planner"));
}

#[test]
fn a_thread_that_exits_before_its_samples_are_collected_keeps_its_name() {
    let mut rig = Rig::new();
    rig.name_thread(MAIN, "loader");
    rig.range("load", 1);
    rig.detach(MAIN);
    assert_eq!(thread_name(&rig.finish(), "load"), Some("loader"));
}

#[test]
fn a_new_thread_does_not_inherit_the_name_of_an_old_one_with_its_id() {
    let mut rig = Rig::new();
    rig.name_thread(MAIN, "loader");
    rig.range("load", 1);
    rig.detach(MAIN);
    rig.close_window();
    rig.range("plan", 1);
    let log = rig.finish();
    assert_eq!((thread_name(&log, "load"), thread_name(&log, "plan")), (Some("loader"), None));
}

#[test]
fn threads_that_come_and_go_never_use_the_names_up() {
    let mut rig = Rig::new();
    let last = 20 * NAMED_THREADS as u32;
    for thread in 2..last {
        assert!(rig.attach(thread));
        rig.name_thread(thread, "worker");
        rig.detach(thread);
    }
    rig.name_thread(last, "worker");
    assert!(is_named(&mut rig, last));
    assert_eq!(rig.log().health, health([]));
}

#[test]
fn the_stated_number_of_live_threads_get_names_and_each_later_loss_is_counted() {
    let mut rig = Rig::new();
    let threads = 2..2 + 5 * NAMED_THREADS as u32;
    threads.clone().for_each(|thread| rig.name_thread(thread, "worker"));
    let named = Vec::from_iter(threads.map(|thread| {
        let named = is_named(&mut rig, thread);
        rig.detach(thread);
        named
    }));
    assert_eq!(named[..NAMED_THREADS], [true; NAMED_THREADS]);
    let lost = named.iter().filter(|named| !**named).count();
    assert_eq!(rig.log().health, health([(Health::ThreadNamesLost, lost)]));
}

/// @relation(DATA-5, scope=function)
#[test]
fn the_systems_name_yields_to_a_later_one_and_never_replaces_the_programs() {
    use rangekeeper_core::names::Source::{Program, System};
    for (sources, expected) in
        [([System, System], "second"), ([System, Program], "second"), ([Program, System], "first")]
    {
        let mut rig = Rig::new();
        for (source, name) in sources.into_iter().zip(["first", "second"]) {
            let name = Name::new(name.as_bytes());
            rig.recorder.names.name_thread(MAIN, &name, source, &rig.recorder.health);
        }
        rig.range("plan", 1);
        let log = rig.finish();
        assert_eq!(
            log.text(space::STRING, log.row("plan").worst.unwrap().thread_name),
            Some(expected)
        );
    }
}
