//! The table of names that fold, with room for a few.

use super::*;
use crate::memory::slots_for;

type Small = FoldingTable<64, { slots_for(64) }>;

fn name(text: &str) -> Name {
    Name::new(text.as_bytes())
}

/// A family is large at four members.
fn add(table: &Small, text: &str, has_budget: bool) -> Placed {
    let folding = Some(Capacity { capacity: 64, free: 64, members: 4, free_for_each: 1 });
    table.add((0, name(text)), Terms { has_budget, folding, may_add: true }, |_, _| None)
}

#[test]
fn an_entry_is_of_one_key_one_text_and_either_whole_or_cut() {
    let entry = Keyed::new(1, &name("plan")).unwrap();
    let others =
        [(1, name("plan")), (2, name("plan")), (1, name("plot")), (1, name("plan").cut_if(true))];
    assert_eq!(others.map(|(key, it)| entry.is(key, &it)), [true, false, false, false]);
}

#[test]
fn a_name_is_lacking_also_where_another_has_its_first_slot() {
    let table = Box::new(Small::new());
    add(&table, "plan", false);
    let hash = name("plan").hash(0);
    assert_eq!([hash, hash ^ 1, hash ^ 1 << 50].map(|it| table.lacks(it)), [false, true, true]);
}

#[test]
fn names_with_a_budget_notice_the_others_only_in_the_last_quarter_of_their_reserve() {
    let table = Box::new(Small::new());
    assert_eq!([9, 8].map(|unused| table.free(true, 32, 0, 64 - unused)), [32, 8]);
}

#[test]
fn only_a_name_without_a_number_is_settled_at_its_first_instance() {
    let table = Box::new(Small::new());
    let settled = ["plan", "step 1", "step 1"].map(|it| add(&table, it, false).is_settled);
    assert_eq!(settled, [true, false, true]);
}

#[test]
fn a_folded_entry_says_whether_most_members_of_its_family_had_come_again() {
    for (has_budget, returning) in [(false, 1), (false, 2), (true, 1), (true, 2)] {
        let table = Box::new(Small::new());
        (0..4)
            .chain(0..returning)
            .for_each(|it| _ = add(&table, &format!("step {it}"), has_budget));
        let entry = add(&table, "step 9", has_budget).entry.unwrap().get();
        assert_eq!(table.has_repeating_ids(entry), returning == 2);
        assert!(table.class(has_budget).families.is_recognised(table.family(entry)));
        let family = add(&table, "step 10", has_budget).family;
        assert_eq!(
            (family, add(&table, "step 0", has_budget).family),
            (if has_budget { BUDGETED + 1 } else { 1 }, 0)
        );
    }
}

#[test]
fn a_folded_entry_that_has_a_number_left_is_of_the_family_of_that() {
    let table = Box::new(Small::new());
    (0..4).for_each(|it| _ = add(&table, &format!("cam0 t={it}"), false));
    let entry = add(&table, "cam0 t=9", false).entry.unwrap().get();
    assert_eq!((table.family(entry), table.has_repeating_ids(entry)), (2, false));
    assert_eq!((table.is_unproven(entry), table.is_of_ids(entry)), (true, false));
    add(&table, "cam0 t=10", false);
    assert!(!table.is_unproven(entry));
}
