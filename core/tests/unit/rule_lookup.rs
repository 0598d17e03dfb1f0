//! What the rules are asked, and what they are spared.

use super::*;
use crate::rules::Sort;
use crate::support::*;

#[test]
fn a_name_is_folded_for_the_patterns_only_if_one_has_an_id_and_the_question_is_of_them() {
    for (text, question, expected) in [
        ("cam* #", Question::Times, true),
        ("cam* #", Question::CloserTimes, false),
        ("cam*", Question::Times, false),
        ("cam #", Question::Times, false),
    ] {
        let rig = Rig::with(&[rule(text, at_most(9))]);
        let rules = RulesFor { names: &rig.recorder.names, key: RowKey(0), count: 1, question };
        assert_eq!(rules.has_patterns_with_ids(), expected, "{text}");
    }
}

#[test]
fn a_rule_is_filed_by_its_sort_and_by_whether_it_has_digits() {
    let rig = Rig::with(
        &["lap #", "lap 7", "cam1*", "gap 7", "lap* #", "plain"].map(|it| rule(it, at_most(9))),
    );
    let rules = &rig.recorder.names.rules;
    assert_eq!([Sort::Template, Sort::Pattern].map(|it| rules.last(it)), [1, 5]);
    assert_eq!(Vec::from_iter(rules.with_digits_like(b"lap 12").members()), [2, 3]);
}

#[test]
fn a_row_is_taken_over_only_by_a_later_rule_for_its_name() {
    let mut rig = Rig::with(&[rule("plan", every(9))]);
    let row = rig.plain(Kind::PushPop, "plan");
    let closer = [rule("other", every(9)), in_domain("", rule("plan", every(9)))].map(|entry| {
        rig.add_budget(&entry).unwrap();
        let names = &rig.recorder.names;
        names.closer_rule(row, names.rules.count()).map(|it| it.id)
    });
    assert_eq!(closer, [None, Some(3)]);
}

#[test]
fn a_string_that_has_its_entry_needs_no_reserve() {
    let rig = Rig::with(&[rule("cam*", at_most(9))]);
    let asked = || rig.recorder.names.budgets_of_string(&Name::new(b"camera"), DEFAULT, 1);
    assert_eq!((asked(), rig.add_string("camera"), asked()), ([true; 2], StringId(2), [false; 2]));
}

#[test]
fn a_clock_too_slow_to_have_a_pace_has_not_slowed_down() {
    let (rig, slowest) = (Rig::new(), Rate::from_bits(u64::MAX));
    assert_eq!(
        [slowest, Rate::ONE, slowest].map(|it| rig.recorder.names.rules.set_rate(it)),
        [false, false, true]
    );
}

#[test]
fn a_request_that_was_put_off_stays_refused_until_that_very_one_is_granted() {
    let first = in_domain("arm", rule("grip", at_most(9)));
    let values = Entry { budget: between(0.0, 1.0), ..first };
    for other in [
        values,
        in_domain("leg", first),
        Entry { name: b"lift", ..first },
        Entry { scope: scope::ANY_DOMAIN, ..first },
    ] {
        let rig = Rig::new();
        assert_eq!(
            rig.recorder.configuring.try_with(|()| rig.add_budget(&first)),
            Some(Err(Refusal::Busy))
        );
        let refused =
            [other, first].map(|it| (rig.add_budget(&it), rig.recorder.refusals.is_any()));
        assert_eq!(refused, [(Ok(()), true), (Ok(()), false)], "{other:?}");
    }
}
