//! The shared structures on one thread. The loom models have their races.

use rangekeeper_core::limits::PROBES;
use rangekeeper_core::memory::{Map, Table, slots_for};
use rangekeeper_core::model::mix;
use rangekeeper_core::sync::handover::{Handover, Reader};
use rangekeeper_core::sync::lease::Lease;
use rangekeeper_core::sync::places::Places;
use rangekeeper_core::sync::ring::Ring;

type Small = Table<u32, 40, { slots_for(40) }>;

fn add(table: &Small, hash: u64, value: u32) -> Option<(u16, bool)> {
    table.add(hash, &value).map(|added| (added.id.get(), added.is_new))
}

/// @relation(DATA-12, scope=function)
#[test]
fn a_table_numbers_its_values_from_one_until_it_is_full() {
    let table = Small::new();
    for value in 1..=40 {
        let (hash, id) = (mix(value.into()), value as u16);
        assert_eq!((table.find(hash, &value), table.get(id.into())), (None, None));
        let added = [(); 2].map(|_| add(&table, hash, value));
        assert_eq!(added, [Some((id, true)), Some((id, false))]);
        assert_eq!(table.find(hash, &value).map(u16::from), Some(id));
        assert_eq!((table.get(id.into()), table.claimed()), (Some(&value), id.into()));
    }
    let when_full = (add(&table, 0, 41), table.claimed(), table.get(0), table.get(41));
    assert_eq!(when_full, (None, 40, None, None));
}

#[test]
fn another_value_with_the_same_hash_is_refused() {
    let table = Small::new();
    add(&table, 7, 1);
    assert_eq!((add(&table, 7, 2), table.find(7, &2), table.claimed()), (None, None, 1));
}

/// @relation(TIME-1, scope=function)
#[test]
fn a_search_gives_up_after_its_probes_and_a_hash_with_another_stride_goes_elsewhere() {
    for stride in [0, 1, 6] {
        let table = Small::new();
        // All start at one slot, and go on alike.
        let hash = |value: u32| stride << 32 | u64::from(value) << 16;
        let added = (0..40).take_while(|value| add(&table, hash(*value), *value).is_some());
        assert_eq!(added.count(), PROBES);
        assert_eq!(table.find(hash(39), &39), None);
        assert!(add(&table, (stride + 2) << 32, 99).is_some());
    }
}

#[test]
fn a_map_holds_the_latest_value_of_as_many_keys_as_it_has_space_for() {
    let map = Map::<2, { slots_for(2) }>::new();
    let stored = [(1, 5), (2, 6), (1, 7), (3, 8)].map(|(key, value)| map.set(key, value));
    assert_eq!((stored, [1, 2, 3].map(|key| map.get(key))), ([true, true, true, false], [7, 6, 0]));
}

#[test]
fn mixing_changes_about_half_of_the_bits_for_each_that_changes() {
    for bit in 0..64 {
        let changed = (0..256_u64).map(|word| (mix(word) ^ mix(word ^ 1 << bit)).count_ones());
        assert!((20..44).contains(&(changed.sum::<u32>() / 256)), "bit {bit}");
    }
    assert_eq!((0..4096).map(|word| mix(word).count_ones()).sum::<u32>().div_ceil(4 * 4096) / 2, 4);
}

/// @relation(TIME-9, scope=function)
#[test]
fn a_lease_that_is_held_is_refused_and_free_again_afterwards() {
    let lease = Lease::new(1);
    assert_eq!(lease.try_with(|value| (*value += 1, lease.try_with(|_| ()))), Some(((), None)));
    assert_eq!(lease.try_with(|value| *value), Some(2));
}

/// @relation(DATA-2, scope=function)
#[test]
fn a_reader_gets_each_update_once_keeps_out_of_one_under_way_and_leaves_an_idle_writer_alone() {
    // SAFETY: all zeros is an empty one.
    let (banks, mut reader) = (unsafe { std::mem::zeroed::<Handover<u32>>() }, Reader::NEW);
    let mut read = || {
        let mut taken = None;
        // SAFETY: there is one reader, on one thread.
        unsafe { banks.read(&mut reader, |bank| taken.replace(std::mem::take(bank)).is_none()) };
        (taken, reader.is_held_up())
    };
    for update in 1..4 {
        // SAFETY: there is one writer, on one thread. The read inside stands for another thread's.
        unsafe { banks.write(|bank| *bank += update) };
        assert_eq!([read(), read()], [(Some(update), false), (None, false)]);
    }
    // SAFETY: as above.
    assert_eq!(unsafe { banks.write(|bank| (*bank += 9, read()).1) }, (None, true));
    assert_eq!(read(), (Some(9), false));
}

#[test]
fn a_hash_is_vacant_until_a_value_takes_its_first_slot() {
    let table = Small::new();
    add(&table, 7, 1);
    assert_eq!([7, 8].map(|hash| table.is_vacant(hash)), [false, true]);
}

#[test]
fn a_place_that_is_freed_is_the_only_one_to_be_taken_again() {
    let places = Places::<1>::new();
    assert_eq!([(); 3].map(|()| places.take(1)), [0, 1, 2].map(Some));
    places.free(1);
    assert_eq!([(); 2].map(|()| places.take(1)), [1, 3].map(Some));
}

#[test]
fn a_writer_chains_no_more_items_than_its_queue_has_free_slots() {
    // SAFETY: all zeros is an empty one, and there is one writer.
    unsafe {
        let ring = std::mem::zeroed::<Ring<u8, 4>>();
        assert_eq!(ring.find_space(), 3);
        let mut last = ring.space();
        let chained = (0..9).take_while(|_| {
            last = last.take().and_then(|it| it.write_before_another(|_| ()));
            last.is_some()
        });
        assert_eq!(chained.count(), 2);
    }
}
