//! When a family is recognised, and what it remembers of the names that it has folded.

use super::*;
use crate::model::Name;

const ROOMY: Capacity = Capacity { capacity: 1024, free: 1024, members: 1024, free_for_each: 1 };

impl Families {
    /// Whether it folds. One that does not is given its entry.
    fn folds(&self, text: &str, table: Capacity) -> bool {
        let name = Name::new(text.as_bytes());
        match self.judge((0, &name.fields(), name.hash(0)), table, &mut false) {
            Decision::Keep(id) => self.count_member(id),
            Decision::Fold { .. } => return true,
        }
        false
    }

    /// Those of the first family.
    fn counts(&self) -> [u16; 2] {
        let family = self.family(1).unwrap();
        [family.members.load(Relaxed), family.returned.load(Relaxed)]
    }
}

#[test]
fn a_crowded_family_keeps_four_members_or_twelve_while_two_fields_look_like_ids() {
    let kept = |name: fn(usize) -> String| {
        let (families, table) = (Families::new(), Capacity { free_for_each: 2000, ..ROOMY });
        (0..100).position(|it| families.folds(&name(it), table))
    };
    assert_eq!(
        [kept(|it| format!("cam0 t={it}")), kept(|it| format!("cam{it} t={it}"))],
        [4, 12].map(Some)
    );
}

#[test]
fn the_ids_of_a_large_family_repeat_once_half_of_its_members_have_come_again() {
    let families = Families::new();
    (0..10).for_each(|it| assert!(!families.folds(&format!("step {it}"), ROOMY)));
    let repeats = [(); 5].map(|()| {
        families.count_return(1);
        families.family(1).unwrap().state(10).1
    });
    assert_eq!((repeats, families.unproven.load(Relaxed)), ([false, false, false, false, true], 5));
}

#[test]
fn a_folded_name_counts_as_a_member_until_the_family_is_large_and_as_returned_once() {
    let (families, short) = (Families::new(), Capacity { free: 1, members: 6, ..ROOMY });
    let counts = [0, 1, 2, 3, 4, 4, 4, 5, 6].map(|it| {
        families.folds(&format!("step {it}"), short);
        families.counts()
    });
    assert_eq!(counts[3..], [[4, 0], [5, 0], [5, 1], [5, 1], [6, 1], [6, 1]]);
}

#[test]
fn one_value_in_two_fields_is_new_in_both() {
    let families = Families::new();
    (0..64).for_each(|it| _ = families.folds(&format!("from {it} to {it}"), ROOMY));
    let values = &families.family(1).unwrap().values;
    assert_eq!([0, 1].map(|field| values[field].load(Relaxed)), [64; 2]);
}

#[test]
fn names_that_meet_in_one_set_fill_it_and_then_displace_each_of_its_places_alike() {
    let (families, hash) = (Families::new(), |it: u64| mix(it) << 32);
    let (Ways(ways), _) = families.ways(0).unwrap();
    let mut taken = [0; WAYS];
    for name in 0..400 {
        assert!(families.folds_as_new(1, hash(name), usize::MAX));
        let print = families.ways(hash(name)).unwrap().1 | 1;
        let place = ways.iter().position(|it| it.load(Relaxed) == print).unwrap();
        assert!(name >= 4 || place == name as usize);
        assert!(!families.folds_as_new(1, hash(name), usize::MAX));
        taken[place] += 1;
    }
    assert!(taken.iter().all(|it| (70..130).contains(it)), "{taken:?}");
}
