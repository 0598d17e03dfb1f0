//! What a configuration sets besides its rules, and how the log tells of it.

use crate::support::*;

use rangekeeper_core::model::status::*;
use rangekeeper_core::rules::blob::{self, Head};

#[test]
fn the_log_has_the_configuration_and_each_rule_at_once_and_in_the_rotation() {
    let settings = Settings { one_in: 4, ..Settings::default() };
    let entries = [
        in_domain("arm", rule("plan", at_most(5))),
        Entry { domain: b"unused", ..rule("cam*", every(9)) },
    ];
    let mut space = [0; 256];
    let head = Head { settings, kernels: b"gemm*", ..Head::default() };
    let bytes = blob::write(head, &entries, &mut space).unwrap();
    let mut rig = Rig::new();
    // The rotation is then busy with rows for many windows.
    rig.distinct_ranges(100);
    rig.close_window();
    rig.take(bytes).unwrap();
    rig.close_window();
    let at_once = rig.log();
    rig.frames.clear();
    rig.close_window();
    assert_eq!((rig.log().configuration, rig.log().rules.len()), (None, 0));
    for log in [at_once, rig.finish()] {
        let it = log.configuration.unwrap();
        assert_eq!((it.checksum, it.settings), (checksum(&bytes[..bytes.len() - 4]), settings));
        assert_eq!(log.text(space::STRING, it.kernels), Some("gemm*"));
        let rules = log.rules.values().map(|it| {
            let (domain, name) =
                (log.text(space::DOMAIN, it.domain), log.text(space::STRING, it.name));
            (it.scope, domain, name, it.is_pattern, it.budget)
        });
        let expected = [
            (scope::DOMAIN, Some("arm"), Some("plan"), false, at_most(5)),
            (scope::ANY_DOMAIN, None, Some("cam*"), true, every(9)),
        ];
        assert_eq!(Vec::from_iter(rules), expected);
    }
}

#[test]
fn the_configured_window_holds_unless_the_application_has_chosen_one() {
    let settings = Settings { window_ns: WINDOW_NS / 4, ..Settings::default() };
    let chosen = Rig::new();
    chosen.take(&compiled(settings, &[])).unwrap();
    let cases = [(Rig::configured(settings, &[]), 8), (Rig::with(&[]), 2), (chosen, 2)];
    for (mut rig, windows) in cases {
        for _ in 0..8 {
            rig.monotonic_ns += WINDOW_NS / 4;
            rig.settle();
        }
        assert_eq!(rig.frames.len(), windows);
    }
}

/// @relation(DET-9, scope=function)
#[test]
fn the_poll_gap_can_be_set() {
    let settings = Settings { poll_gap_ns: 50, ..Settings::default() };
    let mut rig = Rig::configured(settings, &[rule("plan", at_most(1))]);
    let statuses = [50, 1].map(|ticks| {
        rig.ticks += ticks;
        rig.status()
    });
    assert_eq!(statuses, [SUPERVISING, COLLECTOR_LATE]);
}

/// @relation(DET-4, scope=function)
#[test]
fn the_start_up_time_is_ten_seconds_unless_it_is_set() {
    let mut rig = Rig::with(&[rule("cycle", every(10))]);
    for (ticks, expected) in [(10_000_000_000, vec![]), (1, vec![alarm::NEVER_RAN])] {
        rig.ticks += ticks;
        assert_eq!(rig.alarm_kinds(), expected);
    }
}

/// @relation(DET-16, scope=function)
#[test]
fn a_configuration_can_start_with_recording_off_and_only_a_change_to_off_is_counted() {
    let mut rig = Rig::configured(Settings { starts_off: true, ..Settings::default() }, &[]);
    assert!(!rig.recorder.is_recording());
    for on in [false, true, true, false, true, false, true, false] {
        rig.recorder.set_recording(on);
        assert_eq!(rig.recorder.is_recording(), on);
    }
    assert_eq!(rig.finish().counter(Health::SwitchedOff), 4);
}

/// @relation(DET-12, scope=function)
#[test]
fn a_single_budget_is_refused_if_it_is_a_pattern_or_finds_a_table_full() {
    let rig = Rig::new();
    let add = |entry: Entry<'_>| rig.add_budget(&entry);
    assert_eq!(add(rule("cam*", at_most(1))), Err(Refusal::Senseless));
    let domains = Vec::from_iter((0..=ALL_DOMAINS).map(word));
    let added = domains.iter().map(|domain| add(in_domain(domain, rule("plan", at_most(1)))));
    assert_eq!(Vec::from_iter(added.skip(ALL_DOMAINS - 1)), [Ok(()), Err(Refusal::Full)]);
}

#[test]
fn one_name_may_have_a_rule_in_each_scope_and_domain_and_a_pattern_may_spell_it() {
    let mut rig = Rig::new();
    let plan = rule("plan", at_most(1));
    let entries =
        [plan, in_domain("", plan), in_domain("a", plan), in_domain("b", plan), for_gpu(plan)];
    assert_eq!(entries.map(|entry| rig.add_budget(&entry)), [Ok(()); 5]);
    assert_eq!(entries.map(|entry| rig.add_budget(&entry)), [Err(Refusal::Repeated); 5]);
    assert_eq!(rig.configure(&[Entry { is_pattern: true, ..plan }]), Ok(()));
    assert_eq!(rig.finish().rules.len(), 6);
}

#[test]
fn the_last_rule_that_fits_is_in_force_and_is_reported_if_it_never_runs() {
    let names = Vec::from_iter((0..RULES).map(word));
    let mut rig = Rig::with(&Vec::from_iter(names.iter().map(|name| rule(name, at_most(1)))));
    rig.finish();
    assert!(rig.alarms.iter().map(|alarm| usize::from(alarm.rule)).eq(1..=RULES));
    let mut rig = Rig::with(&Vec::from_iter(names.iter().map(|name| rule(name, at_most(1)))));
    rig.range(&names[RULES - 1], 2);
    rig.settle();
    assert_eq!(usize::from(rig.alarms[0].rule), RULES);
}

/// @relation(DET-12, scope=function)
#[test]
fn a_process_takes_the_entries_for_its_label_or_else_for_its_file_name() {
    let of =
        |process: &'static str, name| Entry { process: process.as_bytes(), ..rule(name, every(1)) };
    let entries = [of("", "all"), of("planner", "plan"), of("robot", "walk"), of("ner", "end")];
    for (labels, expected) in [(&[][..], "plan"), (&["process=ner", "process=robot"], "walk")] {
        let mut rig = Rig::new();
        labels.iter().for_each(|label| assert!(rig.add_label(label)));
        rig.configure(&entries).unwrap();
        let log = rig.finish();
        let names = log.rules.values().map(|rule| log.text(space::STRING, rule.name).unwrap());
        assert_eq!(Vec::from_iter(names), ["all", expected]);
    }
}

/// @relation(DET-4, DET-9, scope=function)
#[test]
fn timeouts_from_a_call_beat_those_of_the_configuration_and_reach_the_log() {
    let settings = Settings { startup_ns: 1, poll_gap_ns: 2, hold_ns: 3, ..Settings::default() };
    let mut rig = Rig::new();
    rig.recorder.names.rules.set_timeouts(Timeouts { startup_ns: 40, ..Timeouts::default() });
    rig.take(&compiled(settings, &[rule("cycle", every(10))])).unwrap();
    rig.recorder.names.rules.set_timeouts(Timeouts { poll_gap_ns: 50, ..Timeouts::default() });
    for (ticks, expected) in [(0, vec![]), (40, vec![]), (1, vec![alarm::NEVER_RAN])] {
        rig.ticks += ticks;
        assert_eq!(rig.alarm_kinds(), expected);
    }
    assert_eq!(
        rig.finish().timeouts,
        Some(Timeouts { startup_ns: 40, poll_gap_ns: 50, hold_ns: 3 })
    );
}

/// @relation(DET-12, scope=function)
#[test]
fn a_process_without_a_name_refuses_entries_that_are_for_one_process() {
    let entries = [rule("all", every(1)), Entry { process: b"planner", ..rule("plan", every(1)) }];
    let take = |entries| {
        Rig::new().recorder.configure(
            &compiled(Settings::default(), entries),
            &rangekeeper_core::model::Name::EMPTY,
            Ticks(0),
        )
    };
    assert_eq!([take(&entries), take(&entries[..1])], [Err(Refusal::Senseless), Ok(())]);
}
