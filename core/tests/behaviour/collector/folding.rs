//! What the target does with ids in names. The host folds the rows from before it had recognised them.

use crate::support::*;

/// The names that may have ids get a quarter of the strict library's table.
const SHARE: usize = RANGES / 4 + 1;

fn id(text: &str) -> Id {
    Id::new(text.as_bytes())
}

/// After this, the target folds `step N`.
fn recognising_steps() -> Rig {
    let mut rig = Rig::new();
    (0..=SHARE).for_each(|step| rig.range(&format!("step {step}"), 1));
    rig
}

/// @relation(DATA-14, FM-3, scope=function)
#[test]
fn only_the_id_folds_and_that_costs_no_counter() {
    let mut rig = Rig::new();
    for frame in 0..500 {
        (0..4).for_each(|camera| rig.range(&format!("[cam{camera}] t={frame}"), 1 + camera));
    }
    ["stage1", "stage2"].iter().for_each(|name| rig.range(name, 1));
    let log = rig.finish();
    assert_eq!(log.rows().len(), SHARE + 4 + 2);
    let maxima = [0, 1, 2, 3].map(|it| log.row(&format!("[cam{it}] t=#")).lifetime.max_ns);
    assert_eq!(maxima, [1, 2, 3, 4]);
    assert_eq!(log.rows().values().map(|row| row.lifetime.count).sum::<u64>(), 2002);
    assert_eq!(log.health, health([]));
}

/// @relation(MEM-4, scope=function)
#[test]
fn a_hundred_families_of_ids_leave_half_of_the_table() {
    let mut rig = Rig::new();
    for frame in 0..1100 {
        (0..100).for_each(|family| rig.range(&format!("x{} {frame}", word(family)), 1));
        rig.poll();
    }
    let log = rig.finish();
    assert!(log.rows().len() <= RANGES / 2, "{} rows", log.rows().len());
    assert_eq!(log.rows().keys().filter(|key| key.name.ends_with('#')).count(), 100);
}

/// @relation(DATA-13, DATA-14, scope=function)
#[test]
fn a_name_that_was_folded_for_lack_of_space_gets_its_row_when_it_returns_and_that_is_counted() {
    let mut rig = Rig::new();
    (0..3 * 400).for_each(|turn| rig.range(&format!("layer {}", turn % 400), 1));
    let log = rig.finish();
    let misjudged = 400 - SHARE;
    assert_eq!(["layer 0", "layer 399"].map(|name| log.row(name).lifetime.count), [3, 2]);
    assert_eq!(log.row("layer #").lifetime.count, misjudged as u64);
    assert_eq!(log.health, health([(Health::NamesFolded, misjudged)]));
}

#[test]
fn a_word_that_could_be_hexadecimal_joins_only_a_family_that_is() {
    let mut rig = recognising_steps();
    (0..=2 * SHARE).for_each(|key| rig.range(&format!("key {key:x}"), 1));
    ["step add", "key add"].iter().for_each(|name| rig.range(name, 9));
    let log = rig.finish();
    assert_eq!(["step add", "key #"].map(|name| log.row(name).lifetime.max_ns), [9, 9]);
}

#[test]
fn a_full_table_still_takes_a_name_that_folds_into_a_row_which_is_there() {
    let mut rig = recognising_steps();
    (SHARE + 1..RANGES).for_each(|number| rig.range(&word(number), 1));
    ["step 999", "lap 999"].iter().for_each(|name| rig.range(name, 10));
    let log = rig.finish();
    assert_eq!(["step #", "(other ranges)"].map(|it| log.row(it).lifetime.total_ns), [11, 10]);
}

/// @relation(MEM-4, scope=function)
#[test]
fn in_the_tables_last_eighth_a_family_keeps_four_members_and_those_that_return_stay_folded() {
    let mut rig = Rig::new();
    (0..RANGES * 7 / 8).for_each(|number| rig.range(&word(number), 1));
    (0..20).for_each(|turn| rig.range(&format!("lap {}", turn % 10), 1));
    let log = rig.finish();
    assert_eq!(["lap 3", "lap #"].map(|name| log.row(name).lifetime.count), [2, 12]);
    assert_eq!(log.health, health([(Health::NamesFolded, 6)]));
}

#[test]
fn past_the_table_of_families_a_numbered_name_folds_only_in_the_tables_last_eighth() {
    let (mut rig, name) = (Rig::new(), |family| format!("x{} 7", word(family)));
    (0..RANGES * 7 / 8).for_each(|family| rig.range(&name(family), 1));
    rig.range("late 7", 1);
    let log = rig.finish();
    assert_eq!([&name(RANGES * 3 / 4), "late #"].map(|it| log.row(it).lifetime.count), [1, 1]);
}

/// @relation(DATA-30, scope=function)
#[test]
fn a_second_id_that_shows_later_folds_too_and_the_first_stays_the_instances() {
    let mut rig = Rig::new();
    (0..=SHARE).for_each(|time| rig.range(&format!("job 0 t={time}"), 1));
    (1..=SHARE).for_each(|job| rig.range(&format!("job {job} t={}", 1000 + job), 1));
    rig.range("job 900 t=5000", 9);
    assert_eq!(rig.finish().row("job # t=#").worst.unwrap().detail.id, id("5000"));
}

/// @relation(DET-19, scope=function)
#[test]
fn entries_with_ids_leave_other_entries_their_names_and_may_leave_rows_out() {
    let mut rig = Rig::with(&[
        rule("cam1 t=#", at_most(1)),
        rule("cam# t=#", at_most(2)),
        rule("step #", IGNORED),
        rule("x* #", at_most(4)),
        rule("y*", at_most(5)),
        rule("step 2 #", Budget::default()),
        rule("step # #", IGNORED),
    ]);
    ["cam1 t=8", "step 1", "step 2", "y 5", "step 2 9", "step 3 9"]
        .iter()
        .for_each(|name| rig.range(name, 1));
    let log = rig.finish();
    assert_eq!(
        (["cam1 t=#", "y 5"].map(|it| log.row(it).findings.rule), log.rows().len()),
        ([1, 5], 3)
    );
}

/// @relation(DATA-30, scope=function)
#[test]
fn an_instance_keeps_its_id_in_a_queue_in_a_tally_and_while_it_is_open() {
    for filler in [0, QUEUED - 2, QUEUED - 1, QUEUED] {
        let mut rig = recognising_steps();
        rig.settle();
        rig.ranges("filler", filler, 1);
        let steps = [("step 7001", 5), ("step 7002", 9), ("step 7003", 7)];
        steps.into_iter().for_each(|(name, ticks)| rig.range(name, ticks));
        rig.range("plain", 1);
        let open = rig.named(MAIN, rig.key(Kind::PushPop, DEFAULT, 0), "step 7004");
        rig.push(MAIN, DEFAULT, open, Value::None);
        rig.start(MAIN, open, Value::None);
        let log = rig.finish();
        let worst = ["step #", "plain"].map(|name| log.row(name).worst.unwrap().detail.id);
        assert_eq!((worst, log.row("step #").lifetime.count), ([id("7002"), Id::NONE], 4));
        assert_eq!(Vec::from_iter(log.open.iter().map(|it| it.1.detail.id)), [id("7004"); 2]);
    }
}

/// @relation(DATA-30, MEM-8, scope=function)
#[test]
fn a_registered_name_keeps_its_id_until_it_is_displaced_and_never_takes_another() {
    let mut rig = Rig::new();
    let key = rig.key(Kind::PushPop, DEFAULT, 0);
    let mut handles = Vec::new();
    for step in 0..2000 + 8 * REGISTERED_IDS {
        let (recorder, name) = (&rig.recorder, Name::new(format!("step {step}").as_bytes()));
        handles.push(recorder.names.register_string(DomainId::DEFAULT, &name, &recorder.health));
        let named = rig.thread(MAIN).registered_row(key, handles[step]);
        assert!(step < 2000 || named.id == id(&step.to_string()));
    }
    assert_eq!(rig.thread(MAIN).registered_row(key, handles[2000]).id, Id::NONE);
    assert_eq!(rig.finish().health, health([]));
}

/// @relation(DET-19, scope=function)
#[test]
fn an_entry_with_a_hash_makes_one_supervised_row_from_the_first_instance() {
    let periodic = Budget { period_ns: 100, ..at_most(50) };
    for entry in ["[cam0] frame #", "*] frame #"] {
        let mut rig = Rig::with(&[rule(entry, periodic)]);
        for (frame, ticks) in [(1, 10), (2, 60), (3, 10)] {
            rig.range(&format!("[cam0] frame {frame}"), ticks);
            rig.ticks += 100 - ticks;
        }
        let log = rig.finish();
        let row = log.row("[cam0] frame #");
        assert_eq!((log.rows().len(), row.findings.overruns, row.periods.count), (1, 1, 2));
        assert_eq!(log.incidents[&1].instance.detail.id, id("2"));
    }
}

/// @relation(DET-19, scope=function)
#[test]
fn the_narrowest_entry_holds_and_one_without_a_limit_supervises_nothing() {
    let mut rig = Rig::with(&[
        rule("cam# t=#", at_most(3)),
        rule("cam1 t=#", at_most(2)),
        rule("cam1 t=7", at_most(1)),
        rule("log #", Budget::default()),
        rule("never #", Budget::default()),
        rule("l*", at_most(4)),
    ]);
    ["cam0 t=7", "cam1 t=7", "cam1 t=8", "log 1", "log #"].iter().for_each(|it| rig.range(it, 1));
    let log = rig.finish();
    let rules = ["cam# t=#", "cam1 t=#", "cam1 t=7", "log #"].map(|it| log.row(it).findings.rule);
    assert_eq!((rules, log.row("log #").lifetime.count), ([1, 2, 3, 6], 2));
    assert!(rig.alarms.iter().all(|it| it.kind != alarm::NEVER_RAN));
}

/// @relation(DET-19, scope=function)
#[test]
fn an_entry_that_only_says_where_an_id_is_keeps_its_row_and_takes_no_budget_from_it() {
    for (name, is_pattern) in [("cam# frame #", false), ("cam# frame #*", true)] {
        let budget = Entry { is_pattern, ..rule(name, at_most(3)) };
        let mut rig = Rig::with(&[rule("cam0 frame #", Budget::default()), budget]);
        rig.range("cam0 frame 7", 9);
        assert_eq!(rig.finish().row("cam0 frame #").findings.overruns, 1, "{name}");
    }
}

/// @relation(DET-19, scope=function)
#[test]
fn a_late_budget_with_ids_supervises_names_that_a_pattern_without_a_limit_had_folded() {
    let mut rig = Rig::with(&[rule("cam* frame #", Budget::default())]);
    rig.range("cam0 frame 7", 1);
    rig.settle();
    rig.add_budget(&rule("cam# frame #", at_most(3))).unwrap();
    rig.range("cam0 frame 8", 9);
    assert_eq!(rig.finish().row("cam# frame #").findings.overruns, 1);
}

/// @relation(DATA-25, scope=function)
#[test]
fn rows_of_one_instance_take_turns_in_the_rotation_and_hold_no_other_up() {
    let mut rig = recognising_steps();
    rig.ranges("plan", 2, 1);
    rig.close_window();
    rig.frames.clear();
    let mut windows = |count| {
        (0..count).for_each(|_| _ = rig.close_window());
        rig.log().rows().into_keys().map(|key| key.name).collect::<Vec<_>>()
    };
    let early = windows(6);
    assert!(early.contains(&"plan".into()) && early.len() < SHARE / 2, "{early:?}");
    assert_eq!(windows(40).len(), SHARE + 2);
}

/// @relation(DET-19, scope=function)
#[test]
fn a_question_mark_in_a_pattern_with_an_id_is_one_character_and_never_another_id() {
    let mut rig = Rig::with(&[
        rule("cam? frame #*", at_most(3)),
        rule("lidar?", at_most(3)),
        rule("lidar#", Budget::default()),
    ]);
    ["cam7 frame 5", "cam77 frame 5", "lidar77"].iter().for_each(|name| rig.range(name, 9));
    let log = rig.finish();
    assert_eq!(
        ["cam7 frame #", "cam77 frame 5", "lidar#"].map(|it| log.row(it).findings.rule),
        [1, 0, 0]
    );
}

#[test]
fn a_name_with_ids_holds_before_a_pattern_also_for_a_row_that_another_entry_has_folded() {
    let mut rig = Rig::with(&[
        rule("c*", at_most(4)),
        rule("cam0 t=#", Budget::default()),
        rule("cam# t=#", at_most(3)),
    ]);
    rig.range("cam0 t=7", 1);
    assert_eq!(rig.finish().row("cam0 t=#").findings.rule, 3);
}

#[test]
fn the_last_of_the_most_rules_can_be_a_pattern_and_is_in_the_log() {
    let names = Vec::from_iter((1..RULES).map(word).chain(["last*".into()]));
    let mut rig = Rig::with(&Vec::from_iter(names.iter().map(|it| rule(it, at_most(3)))));
    rig.range("last one", 1);
    let log = rig.finish();
    assert_eq!((usize::from(log.row("last one").findings.rule), log.rules.len()), (RULES, RULES));
}

/// @relation(DET-19, scope=function)
#[test]
fn a_pattern_folds_the_numbers_that_it_must_wherever_they_are_and_the_host_agrees() {
    use rangekeeper_core::model::fields::Choice;
    use rangekeeper_core::rules::pattern::matches_with_ids;
    let many = |first: &str| format!("{first}{}", " 1".repeat(20));
    for (pattern, name, row) in [
        ("cam? frame # t=#", "cam7 frame 5 t=123", Some("cam7 frame # t=#")),
        ("cam* frame # t=#", "cam77 frame 5 t=123", Some("cam77 frame # t=#")),
        ("frame # cam? t=#", "frame 55 cam7 t=1.5", Some("frame # cam7 t=#")),
        ("cam? frame #*", &many("cam7 frame 5"), Some(&*many("cam7 frame #"))),
        ("*#*", "1 2 3", Some("1 2 #")),
        ("C# ?", "C# 7", Some("C# 7")),
        ("job ?#*", "job #17", Some("job ##")),
        ("cam? frame # t=#", "cam77 frame 5 t=123", None),
        ("cam? frame # t=#", "cam7 frame x t=123", None),
    ] {
        let filler = format!("{}#*", "x".repeat(50));
        let mut rig = Rig::with(&[
            rule(&filler, at_most(3)),
            rule("?#y", at_most(3)),
            rule(pattern, at_most(3)),
        ]);
        rig.range(name, 1);
        assert_eq!(
            rig.finish().row(row.unwrap_or(name)).findings.rule,
            if row.is_some() { 3 } else { 0 },
            "{pattern}"
        );
        let name = Name::new(name.as_bytes());
        assert_eq!(
            matches_with_ids(pattern.as_bytes(), &name.fields(), Choice::ALL),
            row.is_some(),
            "{pattern}"
        );
    }
}

#[test]
fn an_earlier_pattern_without_an_id_does_not_keep_a_later_one_from_folding() {
    let mut rig = Rig::with(&[rule("c*", at_most(4)), rule("cam* #", Budget::default())]);
    rig.range("camera 5", 1);
    assert_eq!(rig.finish().row("camera #").findings.rule, 1);
}
