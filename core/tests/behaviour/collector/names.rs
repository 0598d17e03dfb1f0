//! What becomes of a name that is long, or not known.

use crate::support::*;

#[test]
fn a_long_name_is_cut_at_a_character_and_has_a_hash_for_its_middle_whether_narrow_or_wide() {
    for character in ["x", "é", "€", "🚗"] {
        for padding in 0..4 {
            let text = "a".repeat(padding) + &character.repeat(NAME_BYTES + 1);
            let name = Name::new(text.as_bytes());
            let parts = Vec::from_iter(str::from_utf8(name.bytes()).unwrap().split('~'));
            let [head, words, all, tail] = parts[..] else { panic!("{parts:?}") };
            assert_eq!(head, &text[..text.floor_char_boundary(193)]);
            assert!([words.len(), all.len()] == [10; 2] && tail.len() > 12 && text.ends_with(tail));
            assert!(name.is_cut() && name == Name::of_characters(text.chars()));
        }
    }
}

/// @relation(DATA-14, scope=function)
#[test]
fn long_names_that_differ_only_after_the_cut_have_flagged_rows_of_their_own() {
    let mut rig = Rig::new();
    let (fits, longest) = ("z".repeat(NAME_BYTES), "z".repeat(HASHED_NAME_BYTES - 1));
    let names =
        [(&fits, ""), (&fits, "x"), (&fits, "x"), (&fits, "y"), (&longest, "x"), (&longest, "y")];
    names.iter().for_each(|(stem, tail)| rig.range(&format!("{stem}{tail}"), 1));
    rig.range(&format!("{longest}yz"), 1);
    let log = rig.finish();
    let rows = sorted(log.rows().iter().map(|(key, row)| (key.cut, row.lifetime.count)));
    assert_eq!(rows, [(false, 1), (true, 1), (true, 1), (true, 2), (true, 2)]);
    assert_eq!(log.health, health([(Health::NamesCut, 6)]));
}

#[test]
fn the_empty_name_has_a_row() {
    let mut rig = Rig::new();
    rig.range("", 5);
    assert_eq!(rig.finish().row("").lifetime.total_ns, 5);
}

/// @relation(MEM-8, scope=function)
#[test]
fn each_use_of_an_unknown_string_handle_is_measured_as_unnamed_and_counted() {
    let mut rig = Rig::new();
    let key = rig.key(Kind::PushPop, DEFAULT, 0);
    let known = usize::from(rig.add_string("plan").0);
    for handle in [known, 0, known + 1, known + 1, known + (1 << 16), usize::MAX] {
        let row = rig.thread(MAIN).registered_row(key, handle);
        rig.time(MAIN, row, 1);
    }
    let log = rig.finish();
    assert_eq!((log.row("plan").lifetime.count, log.row("(unnamed)").lifetime.count), (1, 5));
    assert_eq!(log.health, health([(Health::BadArguments, 5)]));
}

/// @relation(MEM-4, scope=function)
#[test]
fn long_names_with_an_id_before_or_after_the_cut_fold_into_rows_that_are_flagged() {
    let mut rig = Rig::new();
    for step in 1000..2000 {
        rig.range(&format!("{step} {:x<300}", ""), 1);
        rig.range(&format!("{:y<300} {step}", ""), 1);
    }
    let log = rig.finish();
    let busy = Vec::from_iter(log.rows().into_iter().filter(|(_, row)| row.lifetime.count > 1));
    assert!(busy.iter().all(|(key, row)| key.cut && row.lifetime.count > 800));
    let [(before, _), (after, _)] = &busy[..] else { panic!("{} rows are busy", busy.len()) };
    assert!(before.name.starts_with("# x") && after.name.ends_with("y #"));
}

#[test]
fn strings_fold_later_than_rows_and_the_first_name_of_a_category_never_does() {
    let rig = Rig::new();
    let text = |id: u16| rig.recorder.names.string(id.into()).unwrap().bytes().to_vec();
    let folded_at = (0..).position(|it| text(rig.add_string(&format!("zone {it}")).0) == b"zone #");
    assert_eq!(folded_at, Some(FAMILY_MEMBERS + FAMILY_MEMBERS / 8));
    let names = ["zone 7000", "zone 7001"].map(|name| {
        rig.name_category(DEFAULT, 1, name);
        text(rig.recorder.names.category(DEFAULT, 1).0)
    });
    assert_eq!(names, [&b"zone 7000"[..], b"zone #"]);
}

#[test]
fn a_category_belongs_to_its_domain_and_zero_needs_no_search_until_it_is_named() {
    let rig = Rig::new();
    let (names, arm) = (&rig.recorder.names, rig.add_domain("arm"));
    rig.name_category(arm, 1, "left");
    assert_eq!([arm, DEFAULT].map(|it| names.category(it, 1).0), [1, 0]);
    assert_eq!([0, 1].map(|it| names.is_no_category(it)), [true, false]);
    rig.name_category(arm, 0, "none");
    assert_eq!((names.is_no_category(0), names.category(arm, 0).0), (false, 2));
}

/// @relation(MEM-8, scope=function)
#[test]
fn a_range_in_a_domain_that_was_never_made_is_measured_in_the_shared_one() {
    let mut rig = Rig::new();
    let key = rig.key(Kind::PushPop, DomainId::from_handle(9).unwrap(), 0);
    let row = rig.row(MAIN, key, "plan");
    rig.time(MAIN, row, 1);
    let key = rig.finish().key(row.0);
    assert_eq!((key.kind, &*key.domain), (Kind::PushPop as u8, "(other)"));
}
