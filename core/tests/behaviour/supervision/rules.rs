//! Which rule a row gets, what a rule does to the tables, and what is refused.

use crate::support::*;

use rangekeeper_core::rules::pattern;

/// The limit that a very long range of this name is held against.
fn limit_of(rig: &mut Rig, domain: DomainId, name: &str) -> Option<u64> {
    rig.range_in(domain, name, 1000);
    rig.settle();
    rig.alarms.drain(..).next().map(|alarm| alarm.limit_ns)
}

/// @relation(DET-14, scope=function)
#[test]
fn a_name_in_its_domain_beats_a_name_in_any_which_beats_the_first_pattern() {
    let mut rig = Rig::with(&[
        in_domain("", rule("p?t", at_most(1))),
        rule("p*", at_most(2)),
        rule("pl*", at_most(3)),
        rule("plan", at_most(4)),
        in_domain("arm", rule("plan", at_most(5))),
    ]);
    let arm = rig.add_domain("arm");
    let in_default = ["plan", "plot", "pét"].map(|name| limit_of(&mut rig, DEFAULT, name));
    assert_eq!(in_default, [Some(4), Some(2), Some(1)]);
    let in_arm = ["plan", "pet", "other"].map(|name| limit_of(&mut rig, arm, name));
    assert_eq!(in_arm, [Some(5), Some(2), None]);
}

fn glob(pattern: &[char], text: &[char]) -> bool {
    match (pattern, text) {
        (['*', rest @ ..], _) => (0..=text.len()).any(|skipped| glob(rest, &text[skipped..])),
        ([wanted, rest @ ..], [found, more @ ..]) => {
            (*wanted == '?' || wanted == found) && glob(rest, more)
        }
        _ => pattern.is_empty() && text.is_empty(),
    }
}

/// @relation(DET-14, scope=function)
#[test]
fn patterns_match_as_a_backtracking_matcher_does() {
    let mut seed = 0;
    let mut below = |limit: usize| {
        seed += 1;
        mix(seed) as usize % limit
    };
    let mut text = |characters: &[char]| {
        Vec::from_iter((0..1 + below(6)).map(|_| characters[below(characters.len())]))
    };
    for case in 0..60 {
        let patterns =
            Vec::from_iter((0..=case / 2).map(|_| text(&['a', 'b', 'é', '€', '*', '?'])));
        let spelled = Vec::from_iter(patterns.iter().map(String::from_iter));
        let entry = |(text, limit)| Entry { is_pattern: true, ..rule(text, at_most(limit)) };
        let entries = spelled.iter().map(String::as_str).zip(1..).map(entry);
        let mut rig = Rig::with(&Vec::from_iter(entries));
        for name in (0..30).map(|_| text(&['a', 'b', 'é', '€'])) {
            let first = patterns.iter().position(|pattern| glob(pattern, &name));
            let name = String::from_iter(name);
            let limit = limit_of(&mut rig, DEFAULT, &name);
            assert_eq!(limit, first.map(|at| at as u64 + 1), "{name} among {spelled:?}");
            let plain =
                spelled.iter().position(|it| pattern::matches(it.as_bytes(), name.as_bytes()));
            assert_eq!(plain, first, "{name} among {spelled:?}");
        }
    }
}

/// @relation(DET-6, scope=function)
#[test]
fn misses_of_a_new_name_are_exact_though_the_collector_has_never_run() {
    let mut rig = Rig::new();
    rig.recorder.names.rules.suggest_rate(Rate::ONE);
    let budget = Budget { max_ns: 10, min_ns: 5, ..Budget::default() };
    rig.configure(&[rule("*lan", budget)]).unwrap();
    (0..3 * QUEUED as u64)
        .for_each(|at| rig.range("plan", [7, 10, 11, 5, 4, 8, 30][at as usize % 7]));
    let findings = rig.finish().row("plan").findings;
    let expected = [2, 1].map(|each| each * 3 * QUEUED as u64 / 7);
    assert_eq!([findings.overruns, findings.underruns], expected);
}

/// @relation(DET-15, FM-3, scope=function)
#[test]
fn configured_names_get_their_rows_however_late_they_come() {
    let mut rig = Rig::with(&[rule("plan", at_most(1)), rule("cam*", at_most(1))]);
    rig.distinct_ranges(RANGES);
    ["plan", "camera", "camshaft"].iter().for_each(|name| rig.range(name, 2));
    let log = rig.finish();
    assert_eq!(["plan", "camera", "camshaft"].map(|name| log.row(name).findings.overruns), [1; 3]);
    let counts = [Health::RangeTableFull, Health::BudgetsWithoutRow].map(|it| log.counter(it));
    assert_eq!(counts, [2 + RANGES as u64 / 4, 0]);
}

/// @relation(DET-15, scope=function)
#[test]
fn a_configured_name_never_folds_and_names_with_different_budgets_fold_apart() {
    for is_registered in [false, true] {
        let mut rig = Rig::with(&[
            rule("cam1 900", at_most(1)),
            rule("cam1 *", at_most(9)),
            rule("cam2 *", at_most(2)),
            rule("cam3 *5", at_most(3)),
            rule("*", at_most(8)),
        ]);
        let cameras = |step| (1..=3).map(move |camera| format!("cam{camera} {step}"));
        for name in (0..1000).flat_map(cameras) {
            let key = rig.key(Kind::PushPop, DEFAULT, 0);
            let row = if is_registered {
                let handle = rig.add_string(&name).0.into();
                rig.thread(MAIN).registered_row(key, handle).row
            } else {
                rig.row(MAIN, key, &name)
            };
            rig.time(MAIN, row, 5);
        }
        let log = rig.finish();
        let overruns = |prefix| -> u64 {
            let rows = log.rows().into_iter().filter(|(key, _)| key.name.starts_with(prefix));
            rows.map(|(_, it)| it.findings.overruns).sum()
        };
        assert_eq!(["cam1 900", "cam1", "cam2", "cam3"].map(overruns), [1, 1, 1000, 100]);
        let counts = ["cam1 #", "cam2 #", "cam3 #", "cam3 *5"].map(|it| log.row(it).lifetime.count);
        assert!(counts[..3].iter().all(|count| *count > 800) && counts[3] > 90, "{counts:?}");
    }
}

#[test]
fn names_that_are_left_out_reach_no_record_and_fill_no_table() {
    let mut rig = Rig::with(&[in_domain("noisy", rule("*", IGNORED))]);
    let noisy = rig.add_domain("noisy");
    rig.push_in(noisy, "outer");
    for number in 0..3 * QUEUED {
        rig.range_in(noisy, &word(number), 0);
    }
    rig.settle();
    rig.distinct_ranges(RANGES / 2);
    let log = rig.finish();
    assert_eq!(log.health, health([(Health::OpenAtEnd, 1)]));
    assert_eq!((log.rows().len(), log.open.len()), (RANGES / 2, 0));
}

#[test]
fn a_kernel_goes_by_an_identifier_in_its_symbol_and_only_by_gpu_rules() {
    let mut rig = Rig::with(&[rule("*", at_most(1)), for_gpu(rule("scale", at_most(100)))]);

    let symbols = [&b"_ZN2ns5scaleIfEEvPT_"[..], b"_Z7rescalePf"];
    for row in symbols.map(|it| rig.recorder.names.add_kernel(it, 0, &rig.recorder.health)) {
        let origin = Origin::without_thread(row, 0, Ticks(rig.ticks));
        [100, 101].iter().for_each(|nanos| rig.thread(MAIN).harvested(&origin, *nanos));
    }
    rig.settle();
    let alarms = Vec::from_iter(rig.alarms.iter().map(|alarm| (alarm.rule, alarm.observed_ns)));
    assert_eq!(alarms, [(2, 101)]);
}

/// @relation(DET-4, FM-21, scope=function)
#[test]
fn a_periodic_range_must_run_within_the_start_up_time_and_any_other_by_the_end() {
    let mut rig = Rig::new();
    let entries = [
        rule("cycle", every(10)),
        rule("rare", at_most(10)),
        rule("met", every(5000)),
        rule("x", IGNORED),
    ];
    let settings = Settings { startup_ns: 1000, ..Settings::default() };
    rig.take(&compiled(settings, &entries)).unwrap();
    rig.settle();
    rig.range("met", 1000);
    assert_eq!(rig.alarm_kinds(), []);
    rig.ticks += 1;
    rig.settle();
    rig.settle();
    let raised = |rig: &mut Rig| Vec::from_iter(rig.alarms.drain(..).map(|it| (it.kind, it.rule)));
    assert_eq!(raised(&mut rig), [(alarm::NEVER_RAN, 1)]);
    rig.finish();
    assert_eq!(raised(&mut rig), [(alarm::NEVER_RAN, 2)]);
}

/// @relation(DET-3, scope=function)
#[test]
fn a_mark_can_have_a_period() {
    let mut rig = Rig::with(&[rule("beat", every(10))]);
    let beat = rig.plain(Kind::Mark, "beat");
    for gap in [10, 11, 1] {
        rig.instant(MAIN, beat, Value::None);
        rig.ticks += gap;
    }
    assert_eq!(rig.alarm_kinds(), [alarm::LATE]);
}

/// @relation(DET-12, FM-20, scope=function)
#[test]
fn any_damage_refuses_the_whole_configuration() {
    let whole =
        compiled(Settings::default(), &[rule("plan", at_most(10)), rule("cam*", every(10))]);
    let mut rig = Rig::new();
    let flipped = (0..8 * whole.len()).map(|bit| {
        let mut bytes = whole.clone();
        bytes[bit / 8] ^= 1 << (bit % 8);
        bytes
    });
    for damaged in flipped.chain((0..whole.len()).map(|length| whole[..length].to_vec())) {
        let outcome = rig.take(&damaged);
        assert!(matches!(outcome, Err(Refusal::Damaged | Refusal::Foreign)));
    }
    rig.range("plan", 11);
    let log = rig.finish();
    assert_eq!((log.row("plan").lifetime.count, log.rules.len(), rig.alarms.len()), (1, 0, 0));
    assert_eq!(log.counter(Health::ConfigurationsRefused), 9 * whole.len() as u64);
}

/// @relation(DET-12, FM-20, scope=function)
#[test]
fn a_configuration_past_a_limit_leaves_no_rule_behind() {
    let (names, patterns) = (Vec::from_iter((0..=RULES).map(word)), vec!["x".repeat(62) + "*"; 17]);
    for texts in [names, patterns] {
        let entries = Vec::from_iter(texts.iter().map(|name| rule(name, at_most(1))));
        let mut rig = Rig::new();
        assert_eq!(rig.configure(&entries), Err(Refusal::Full));
        assert_eq!(rig.configure(&entries[1..]), Ok(()));
        assert_eq!(rig.finish().rules.len(), entries.len() - 1);
    }
}

/// @relation(DET-12, scope=function)
#[test]
fn contradictions_and_repeats_are_refused() {
    let rig = Rig::with(&[rule("plan", at_most(10))]);
    let senseless = [
        Budget::default(),
        Budget { min_ns: 11, ..at_most(10) },
        Budget { tolerance_ns: 1, ..at_most(10) },
        tolerating(2, 2, at_most(10)),
        tolerating(2, 65, at_most(10)),
        tolerating(1, 2, every(10)),
    ];
    for budget in senseless {
        let outcome = rig.add_budget(&rule("other", budget));
        assert_eq!(outcome, Err(Refusal::Senseless), "{budget:?}");
    }
    assert_eq!(rig.add_budget(&rule("plan", at_most(5))), Err(Refusal::Repeated));
    assert_eq!(rig.configure(&[]), Err(Refusal::Repeated));
}

#[test]
fn the_start_up_time_of_a_late_budget_counts_from_its_setting() {
    let mut rig = Rig::with(&[rule("plan", at_most(10))]);
    rig.ticks += 20_000_000_000;
    rig.add_budget(&rule("cycle", every(10))).unwrap();
    assert_eq!(rig.alarm_kinds(), []);
}

/// @relation(DET-5, scope=function)
#[test]
fn a_start_whose_thread_was_stopped_across_a_round_still_counts() {
    let mut rig = Rig::with(&[rule("cycle", Budget { tolerance_ns: 5, ..every(10) })]);
    rig.range("cycle", 10);
    // The round begins after the thread has read the clock, and before its push shows.
    rig.ticks += 2;
    rig.settle();
    rig.ticks -= 2;
    rig.ranges("cycle", 2, 10);
    assert_eq!(rig.alarm_kinds(), []);
    assert_eq!(rig.finish().row("cycle").periods.count, 2);
}

#[test]
fn a_tally_of_a_name_that_is_left_out_reaches_no_record() {
    let mut rig = Rig::with(&[rule("noise", IGNORED)]);
    rig.fill_queue();
    rig.ranges("noise", 2, 1);
    let log = rig.finish();
    assert_eq!((log.rows().len(), log.health), (1, health([])));
}

#[test]
fn a_gpu_pattern_holds_for_gpu_work_alone() {
    let mut rig = Rig::with(&[for_gpu(rule("up*", at_most(1)))]);
    assert_eq!(limit_of(&mut rig, DEFAULT, "upload"), None);
    let copy = rig.plain(Kind::Copy, "upload");
    rig.run_on_gpu(copy, 2);
    assert_eq!(rig.alarm_kinds(), [alarm::OVERRUN]);
}

/// @relation(DET-14, scope=function)
#[test]
fn a_name_in_its_domain_beats_a_name_in_any_whichever_is_set_first() {
    let (any, own) = (rule("plan", at_most(1)), in_domain("", rule("plan", at_most(2))));
    for [first, second] in [[any, own], [own, any]] {
        let mut rig = Rig::with(&[first]);
        limit_of(&mut rig, DEFAULT, "plan");
        rig.add_budget(&second).unwrap();
        assert_eq!(limit_of(&mut rig, DEFAULT, "plan"), Some(2));
    }
}

#[test]
fn names_that_are_left_out_take_a_quarter_of_the_rows_and_others_get_the_rest() {
    let mut rig = Rig::with(&[rule("~*", IGNORED)]);
    let mut rows =
        (0..RANGES).map(|number| rig.plain(Kind::PushPop, &format!("~{}", word(number))));
    assert_eq!(rows.position(|row| row == RangeId::NONE), Some(RANGES / 4));
    assert_eq!(rig.plain(Kind::PushPop, "plan").index(), RANGES / 4 + 1);
}

/// @relation(DET-15, scope=function)
#[test]
fn the_last_rule_has_a_row_kept_back_too() {
    let names = Vec::from_iter((0..RULES).map(|number| format!("~{}", word(number))));
    let mut rig = Rig::with(&Vec::from_iter(names.iter().map(|name| rule(name, at_most(1)))));
    (0..RANGES - RULES).for_each(|number| _ = rig.plain(Kind::PushPop, &word(number)));
    assert_eq!(rig.plain(Kind::PushPop, "extra"), RangeId::OVERFLOW);
    assert_ne!(rig.plain(Kind::PushPop, &names[RULES - 1]), RangeId::OVERFLOW);
}

/// @relation(DET-14, scope=function)
#[test]
fn a_mark_passes_over_an_entry_that_limits_only_durations() {
    let mut rig = Rig::with(&[rule("tick*", at_most(1)), rule("t*", every(100))]);
    let row = rig.plain(Kind::Mark, "tick");
    rig.fill_queue();
    rig.instant(MAIN, row, Value::None);
    assert_eq!(rig.finish().row("tick").findings.rule, 2);
}

/// @relation(DET-19, scope=function)
#[test]
fn a_pattern_with_an_id_that_leaves_names_out_takes_none_from_a_budget() {
    let mut rig = Rig::with(&[rule("c* #", at_most(1)), rule("cam* #", IGNORED)]);
    rig.range("camera 7", 5);
    assert_eq!(rig.alarm_kinds(), [alarm::OVERRUN]);
}

/// @relation(DET-19, scope=function)
#[test]
fn a_name_that_spells_a_pattern_with_an_id_gets_it_only_as_a_pattern() {
    let entries = [rule("x #", at_most(9)), rule("s* 1", at_most(9)), rule("s* #", at_most(1))];
    let mut rig = Rig::with(&entries);
    rig.range("s* 1", 5);
    assert_eq!(rig.alarm_kinds(), []);
    rig.range("s* 2", 5);
    assert_eq!(rig.alarm_kinds(), [alarm::OVERRUN]);
}

/// @relation(DET-10, DET-14, DET-19, scope=function)
#[test]
fn a_name_that_is_cut_where_a_budget_may_have_fitted_degrades_the_status() {
    let (long, nearly) = ("p".repeat(200), "p".repeat(NAME_BYTES - 5));
    let (braking, framed) = (format!("{long}::brake({long})"), format!("{nearly} 123456"));
    let with_id = format!("{nearly} #");
    for (entries, name, is_in_doubt) in [
        (vec![rule("*::brake(*", at_most(1))], &braking, true),
        (vec![rule(&with_id, at_most(1))], &framed, true),
        (vec![rule("*::brake(*", at_most(1)), rule("ppp*", IGNORED)], &braking, false),
        (vec![rule("ppp*", at_most(1))], &braking, false),
        (vec![rule("q*::brake(*", at_most(1))], &braking, false),
        (vec![rule("*::brake(*]", at_most(1))], &braking, false),
        (vec![rule("*::brake(*", at_most(1))], &long, false),
    ] {
        for is_registered in [false, true] {
            let mut rig = Rig::with(&entries);
            let (key, handle) = (rig.key(Kind::PushPop, DEFAULT, 0), rig.add_string(name).0.into());
            for _ in 0..3 {
                match is_registered {
                    true => _ = rig.thread(MAIN).registered_row(key, handle),
                    false => _ = rig.row(MAIN, key, name),
                }
            }
            let is_degraded = rig.status_after_a_round() & status::CALL_LOST != 0;
            assert_eq!(is_degraded, is_in_doubt, "{:?}", entries[0].name);
            assert_eq!(rig.finish().counter(Health::BudgetsWithoutRow), 3 * u64::from(is_in_doubt));
        }
    }
}

#[test]
fn an_ignored_name_that_is_cut_and_has_no_row_is_in_no_doubt() {
    let mut rig = Rig::with(&[rule("*::brake(*", at_most(1)), rule("ppp*", IGNORED)]);
    let key = rig.key(Kind::PushPop, DEFAULT, 0);
    (0..RANGES / 4).for_each(|number| _ = rig.row(MAIN, key, &format!("ppp{}", word(number))));
    assert_eq!(rig.row(MAIN, key, &"p".repeat(400)), RangeId::NONE);
    assert_eq!(rig.finish().counter(Health::BudgetsWithoutRow), 0);
}
