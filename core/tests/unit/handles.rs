//! What a handle with a hash carries.

use super::*;
use crate::record::Recorder;
use crate::support::*;

#[test]
fn a_string_and_a_domain_with_one_hash_are_filed_apart() {
    assert_ne!(key(Space::Strings, 5), key(Space::Domains, 5));
}

#[test]
fn a_handle_gives_back_its_parts_and_one_with_too_many_rules_is_foreign() {
    let rig = Rig::new();
    let of = |count| parts(rig.recorder.names.with_hash(7, u32::MAX, count));
    let most = 2 * ELSEWHERE - 1;
    assert_eq!(
        [0, most, most + 1].map(of),
        [Some((7, u32::MAX, 0)), Some((7, u32::MAX, most)), None]
    );
}

#[test]
fn a_folded_string_says_whether_a_budget_is_for_it_only_in_another_domain() {
    let rig = Rig::with(&[in_domain("mine", rule("camera *", at_most(9)))]);
    let (mine, other) = (rig.add_domain("mine"), rig.add_domain("other"));
    let counts = [(mine, "camera"), (other, "camera"), (other, "lidar")].map(|(domain, family)| {
        let register = |at| {
            let name = Name::new(format!("{family} {}{at}", domain.0).as_bytes());
            rig.recorder.names.register_string(domain, &name, &rig.recorder.health)
        };
        (0..2000).map(register).find_map(parts).unwrap().2
    });
    assert_eq!(counts, [1, 1 + ELSEWHERE, 1]);
}

/// Only a target with narrow pointers sets it.
#[test]
fn a_budget_that_comes_after_a_text_was_lost_degrades_the_status() {
    let mut rig = Rig::new();
    rig.recorder.names.has_lost_texts.store(true, Relaxed);
    rig.add_budget(&rule("plan", at_most(9))).unwrap();
    assert_eq!(rig.status_after_a_round(), status::CALL_LOST);
}

#[test]
fn a_later_budget_does_not_renew_the_doubt_about_one_that_a_string_was_held_against() {
    let mut rig = Rig::with(&[in_domain("mine", rule("*brake*", at_most(9)))]);
    let (mine, key) = (
        rig.add_domain("mine"),
        RowKey::new(Kind::PushPop, rig.add_domain("mine"), StringId::NONE),
    );
    let Recorder { names, health, .. } = &*rig.recorder;
    let handles = (0..2000)
        .map(|at| names.register_string(mine, &Name::new(format!("step {at}").as_bytes()), health));
    let folded = handles.fold(0, |_, handle| handle);
    rig.add_budget(&rule("lap #", at_most(9))).unwrap();
    rig.thread(MAIN).registered_row(key, folded);
    assert_eq!(rig.status_after_a_round(), status::SUPERVISING);
}
