//! GPU work, as the backend hands it in.

use crate::support::*;

#[test]
fn a_launch_counts_once_in_each_open_row_and_has_the_newest_as_its_parent() {
    let mut rig = Rig::new();
    let (copy, other) = (rig.plain(Kind::Copy, "upload"), rig.add_domain("other"));
    // The newest range takes the slot that the first has left.
    rig.push_in(other, "over");
    for name in ["cycle", "plan", "plan"] {
        rig.push_in(DEFAULT, name);
    }
    rig.pop(MAIN, other);
    rig.ticks += 1;
    rig.push_in(other, "newest");
    let (timed, _) = (rig.launch(copy, 100), rig.launch(copy, 20));
    rig.thread(2).harvested(&timed, 700);
    let log = rig.finish();
    for name in ["cycle", "plan", "newest"] {
        let expected = Launches { count: 2, bytes: 0, timed: 1, timed_ns: 700 };
        assert_eq!(log.row(name).launches, expected);
    }
    assert_eq!(log.row("over").launches, Launches::EMPTY);
    let upload = log.row("upload");
    assert_eq!(upload.launches, Launches { count: 2, bytes: 120, timed: 0, timed_ns: 0 });
    let worst = upload.worst.unwrap();
    let found = (worst.thread, worst.payload, &*log.name_of(worst.parent));
    assert_eq!(found, (MAIN, Value::Unsigned(100), "newest"));
}

#[test]
fn gpu_times_are_nanoseconds_whatever_the_clock_and_need_no_lane_at_the_launch() {
    for is_tallied in [false, true] {
        let mut rig = Rig::new();
        rig.rate = Rate::new(1000, Nanos::SECOND);
        let row = rig.kernel("gemm");
        let origins = [0, 64].map(|bytes| Origin::without_thread(row, bytes, Ticks(rig.ticks - 2)));
        if is_tallied {
            rig.fill_queue();
            rig.ticks -= QUEUED as u64;
        }
        rig.thread(MAIN).harvested(&origins[0], 30);
        rig.close_window();
        assert_eq!(rig.log().row("gemm").worst.unwrap().payload, Value::None);
        rig.thread(MAIN).harvested(&origins[1], 50);
        let log = rig.finish();
        let (timing, worst) = (log.row("gemm").lifetime, log.row("gemm").worst.unwrap());
        assert_eq!((timing.total_ns, timing.self_ns), (80, 80));
        let found = (worst.start_ns, worst.payload);
        assert_eq!(found, (rig.monotonic_ns - 2_000_000, Value::Unsigned(64)));
    }
}

#[test]
fn a_window_has_the_launches_since_the_last_and_the_rotation_repeats_the_totals() {
    let mut rig = Rig::new();
    let rows = Vec::from_iter((0..200).map(|number| rig.kernel(&word(number))));
    let used = [0, 62, 63, 64, 127, 199];
    for times in [2, 0, 3] {
        used.iter().for_each(|at| (0..times).for_each(|_| _ = rig.launch(rows[*at], 0)));
        rig.close_window();
    }
    let log = rig.log();
    assert_eq!(log.rows().len(), used.len());
    for at in used {
        let windows = log.row(&word(at)).window_launches.iter().map(|it| it.count);
        assert_eq!(Vec::from_iter(windows), [2, 3]);
    }
    rig.frames.clear();
    let log = rig.finish();
    assert_eq!(used.map(|at| log.row(&word(at)).launches.count), [5; 6]);
}

/// @relation(FLOW-7, scope=function)
#[test]
fn a_child_counts_none_of_its_parents_launches() {
    let mut rig = Rig::new();
    let [gemm, relu] = ["gemm", "relu"].map(|name| rig.kernel(name));
    [gemm, relu].into_iter().for_each(|row| _ = rig.launch(row, 8));
    rig.fork(2);
    rig.launch(gemm, 1);
    let log = rig.finish();
    let expected = (1, Launches { count: 1, bytes: 1, ..Launches::EMPTY });
    assert_eq!((log.rows().len(), log.row("gemm").launches), expected);
}

#[test]
fn a_number_that_is_no_row_counts_nowhere() {
    let mut rig = Rig::new();
    rig.recorder.launches.count(RangeId(u16::MAX), 1);
    rig.recorder.launches.count(RangeId::NONE, 1);
    assert!(rig.finish().rows().is_empty());
}

#[test]
fn a_long_symbol_stays_whole_and_a_cut_one_ends_in_its_hash() {
    let mut rig = Rig::new();
    let symbol = "k".repeat(KERNEL_NAME_BYTES + 1);
    let (names, counters) = (&rig.recorder.names, &rig.recorder.health);
    let lengths = [NAME_BYTES, NAME_BYTES + 1, KERNEL_NAME_BYTES];
    let whole = lengths.map(|length| rig.kernel(&symbol[..length]));
    let cut = names.add_kernel(symbol.as_bytes(), 0xFEDC_BA98_7654_3210, counters);
    assert_eq!(whole.map(|row| names.text_of(row).len()), lengths);
    assert_eq!(names.text_of(RangeId::NONE), b"");
    whole.into_iter().chain([cut]).for_each(|row| rig.run_on_gpu(row, 1));
    let log = rig.finish();
    let keys = whole.map(|row| log.key(row.0));
    let found = keys.map(|key| (key.kind, key.name.len(), key.cut));
    assert_eq!(found, lengths.map(|it| (row_kind::KERNEL, it, false)));
    let expected = format!("{}~abcdefghijklmnop", &symbol[..KERNEL_NAME_BYTES - 17]);
    assert_eq!((log.key(cut.0).name, log.key(cut.0).cut), (expected, true));
    assert_eq!(log.health, health([(Health::NamesCut, 1)]));
}

#[test]
fn a_category_is_not_taken_for_a_long_symbol_with_its_number() {
    let mut rig = Rig::new();
    rig.kernel(&"k".repeat(NAME_BYTES + 1));
    rig.name_category(DEFAULT, 1, "left");
    let row = rig.row(MAIN, rig.key(Kind::PushPop, DEFAULT, 1), "scan");
    assert_eq!(rig.recorder.names.text_of(row), b"scan");
}

#[test]
fn kernels_never_fold_and_a_long_one_past_its_table_is_counted() {
    let mut rig = Rig::new();
    let tail = "k".repeat(NAME_BYTES);
    let rows = Vec::from_iter((0..=LONG_KERNEL_NAMES).map(|at| rig.kernel(&format!("{at}{tail}"))));
    let short = Vec::from_iter((0..100).map(|at| rig.kernel(&format!("tile{at}")).0));
    assert_eq!(rows.iter().position(|row| *row == RangeId::OVERFLOW), Some(LONG_KERNEL_NAMES));
    assert!(short.is_sorted_by(|a, b| a < b));
    assert_eq!(rig.finish().health, health([(Health::RangeTableFull, 1)]));
}
