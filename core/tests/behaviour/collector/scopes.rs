//! Start/end ranges that nest. The reference model has every mixture; these say what is meant.

use crate::support::*;

/// `(a` starts and `a)` ends, `a!` ends on another thread, `[a` pushes and `]` pops. Each takes a tick.
fn run(script: &str) -> Log {
    let (mut rig, mut open) = (Rig::new(), Vec::new());
    for word in script.split_whitespace() {
        match word.split_at(1) {
            ("(", name) => open.push((name, rig.start_named(name))),
            ("[", name) => _ = rig.push_in(DEFAULT, name),
            ("]", _) => _ = rig.pop(MAIN, DEFAULT),
            (name, how) => {
                let (_, id) = open.remove(open.iter().rposition(|it| it.0 == name).unwrap());
                rig.end(if how == "!" { OTHER } else { MAIN }, id);
            }
        }
        rig.ticks += 1;
    }
    rig.finish()
}

/// Its total, its self time, and the parent of its longest instance.
fn figures(log: &Log, name: &str) -> (u64, u64, String) {
    let (row, worst) = (log.row(name), log.row(name).worst.unwrap());
    let parent = if worst.parent == 0 { String::new() } else { log.name_of(worst.parent) };
    (row.lifetime.total_ns, row.lifetime.self_ns, parent)
}

/// @relation(DATA-31, scope=function)
#[test]
fn starts_and_pushes_nest_in_each_other() {
    let log = run("(a (b [p (c c) ] b) (c c) a)");
    assert_eq!(figures(&log, "a"), (9, 3, "".into()));
    assert_eq!(figures(&log, "b"), (5, 2, "a".into()));
    assert_eq!(figures(&log, "p"), (3, 2, "b".into()));
    assert_eq!(figures(&log, "c"), (2, 2, "p".into()));
    assert_eq!(["a", "p"].map(|it| log.row(it).worst.unwrap().detail.is_scope), [true, false]);
}

/// @relation(DATA-31, scope=function)
#[test]
fn ranges_that_overlap_have_no_parent_and_leave_their_children_to_the_range_around_them() {
    let log = run("[p (a (b (c c) a) b) ]");
    assert_eq!(["a", "b"].map(|it| figures(&log, it)), [(4, 4, "".into()), (4, 4, "".into())]);
    assert_eq!(figures(&log, "p"), (7, 6, "".into()));
    assert!(!log.row("a").worst.unwrap().detail.is_scope);
    assert_eq!(figures(&run("[p (a ] a)"), "a"), (2, 2, "".into()));
    assert_eq!(figures(&run("[p (a [q a) ] ]"), "p"), (5, 3, "".into()));
}

/// @relation(DATA-31, scope=function)
#[test]
fn a_range_that_changes_threads_is_no_scope_and_once_known_is_in_nobodys_way() {
    let log = run("(j j! [p (a (j (b b) a) ] j!");
    assert_eq!(figures(&log, "j"), (6, 6, "".into()));
    assert_eq!(figures(&log, "b"), (1, 1, "a".into()));
    assert_eq!(figures(&log, "a"), (4, 3, "p".into()));
}

/// @relation(DATA-31, scope=function)
#[test]
fn a_range_with_an_id_is_known_to_change_threads_by_those_before_it() {
    let log = run("(1 1! (x (2 (y y) x) 2!");
    assert_eq!([figures(&log, "x"), figures(&log, "y")], [(4, 3, "".into()), (1, 1, "x".into())]);
}

/// @relation(DATA-31, MEM-4, scope=function)
#[test]
fn a_scope_outlasts_any_number_of_ranges_that_are_handed_to_other_threads() {
    let many = 3 * OPEN_SCOPES;
    let log = run(&format!("(a {} {} (b b) a)", "(j ".repeat(many), "j! ".repeat(many)));
    let (total, own, _) = figures(&log, "a");
    assert_eq!((total - own, figures(&log, "b").2), (1, "a".into()));
}

/// @relation(DATA-31, scope=function)
#[test]
fn gpu_work_is_credited_to_the_scopes_that_it_is_launched_in() {
    let mut rig = Rig::new();
    let ids = ["outer", "inner", "done"].map(|name| {
        rig.ticks += 1;
        rig.start_named(name)
    });
    rig.end(OTHER, ids[2]);
    rig.run_on_gpu(rig.kernel("scan"), 40);
    [ids[1], ids[0]].into_iter().for_each(|id| rig.end(MAIN, id));
    let log = rig.finish();
    assert_eq!(["outer", "inner", "done"].map(|it| log.row(it).launches.timed_ns), [40, 40, 0]);
    assert_eq!(figures(&log, "scan").2, "inner");
}

/// @relation(DATA-31, scope=function)
#[test]
fn the_children_of_ranges_that_are_cut_off_go_to_the_push_below_each() {
    let log = run("[p (a [q (b (c c) (z [r (d (e e) (f (g g) [s (y a) ] ] ] ]");
    let own = |name| figures(&log, name).0 - figures(&log, name).1;
    let total = |name| figures(&log, name).0;
    assert_eq!(["s", "r", "q", "p"].map(own), [0, 2 + total("s"), 1 + total("r"), total("q")]);
}

/// @relation(DATA-31, DATA-18, scope=function)
#[test]
fn the_next_thread_in_a_lane_has_none_of_the_last_ones_scopes() {
    let mut rig = Rig::new();
    rig.start_named("left open");
    rig.detach(MAIN);
    let id = rig.start_named("next");
    rig.end(MAIN, id);
    assert_eq!(figures(&rig.finish(), "next").2, "");
}

#[test]
fn the_children_of_starts_that_are_cut_off_go_to_the_push_that_each_was_in() {
    let mut rig = Rig::new();
    let first = rig.start_named("first");
    for (push, ticks) in [("outer", 3), ("inner", 5)] {
        rig.push_in(DEFAULT, push);
        rig.start_named("overlapping");
        rig.range("child", ticks);
    }
    rig.end(MAIN, first);
    (0..2).for_each(|_| _ = rig.pop(MAIN, DEFAULT));
    let log = rig.finish();
    assert_eq!(["outer", "inner"].map(|it| log.row(it).lifetime.self_ns), [0, 0]);
}
