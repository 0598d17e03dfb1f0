//! The real collector's rounds, while a thread is stopped at each step of a range that is tallied.

use crate::shorthand::{attach, budget, row};
use rangekeeper_models::configure::blob::Entry;
use rangekeeper_models::frame::records::{Budget, Value, alarm};
use rangekeeper_models::inside::{begin_run, round_at};
use rangekeeper_models::names::DomainId;
use rangekeeper_models::process::RECORDER;
use rangekeeper_models::record::Thread;
use rangekeeper_models::time::Ticks;
use rangekeeper_stand_ins::{at_each_step, interrupted};

fn time(thread: &mut Thread, name: &str, start: u64, end: u64) {
    thread.push(DomainId::DEFAULT, row(name), Value::None, || Ticks(start));
    thread.pop(DomainId::DEFAULT, Ticks(end));
}

fn fill_queue(thread: &mut Thread, now: u64) {
    (0..2).for_each(|_| time(thread, "noise", now, now));
}

/// "tick" has run at 100, is due by 220, and may take 10. The queue is full.
fn supervised() -> Thread {
    begin_run();
    let limits = Budget { max_ns: 10, period_ns: 100, tolerance_ns: 20, ..Budget::default() };
    RECORDER.add_budget(&Entry { budget: limits, ..budget("tick") }).unwrap();
    let mut thread = attach(1);
    time(&mut thread, "tick", 100, 101);
    quiet_round::<110>();
    fill_queue(&mut thread, 120);
    thread
}

fn quiet_round<const AT: u64>() {
    assert_eq!(round_at(Ticks(AT)), []);
}

/// @relation(DET-5, FM-5, scope=function)
#[test]
fn a_start_in_a_bank_that_is_held_up_is_not_missing() {
    let steps = at_each_step(|step| {
        let mut thread = supervised();
        time(&mut thread, "tick", 200, 201);
        interrupted(step, quiet_round::<230>, || time(&mut thread, "noise", 210, 230));
        quiet_round::<240>();
    });
    assert!(steps > 20);
}

/// @relation(DET-5, DET-6, FM-5, scope=function)
#[test]
fn the_round_after_a_bank_was_held_up_reads_the_other_bank_too() {
    for (end, alarms) in [(201, &[][..]), (215, &[alarm::OVERRUN])] {
        let steps = at_each_step(move |step| {
            let mut thread = supervised();
            interrupted(step, quiet_round::<150>, || time(&mut thread, "noise", 130, 150));
            fill_queue(&mut thread, 160);
            time(&mut thread, "tick", 200, end);
            assert_eq!(round_at(Ticks(230)), alarms, "step {step}");
        });
        assert!(steps > 20);
    }
}
