//! Which parts of a name are numbers, and which of those are ids.

use rangekeeper_core::limits::NAME_BYTES;
use rangekeeper_core::model::fields::Choice;
use rangekeeper_core::model::template::Ids;
use rangekeeper_core::model::{Id, Name, id_form};
use rangekeeper_core::names::trend::{Trend, choose_ids};

fn folded(name: &str, ids: Choice) -> String {
    String::from_utf8(Name::new(name.as_bytes()).fields().folded(ids).bytes().into()).unwrap()
}

/// @relation(DATA-14, scope=function)
#[test]
fn each_form_of_number_is_one_field() {
    for (name, expected) in [
        ("capture frame 7", "capture frame #"),
        ("publish ts=1798595890.677537", "publish ts=#"),
        ("took 12.5ms", "took #ms"),
        ("request 6b8b4567-23c6", "request #"),
        ("request 12345678-abcd", "request #"),
        ("job 123E4567-E89B-12D3-A456-426614174000 done", "job # done"),
        ("node 0x55d0c0ffee10, ptr0x7f", "node #, ptr#"),
        ("Conv_2 + Relu_3", "Conv_# + Relu_#"),
        ("Conv2d 1920x1080", "Conv#d #x#"),
        ("detect_0: frames camera_0-out:56", "detect_#: frames camera_#-out:#"),
        ("cam0.17 from 10.0.0.1", "cam#.# from #.#.#.#"),
        ("lane 3-1700000033-1", "lane #-#-#"),
        ("goto x=-1.5 y=2, dz -3 cam-4", "goto x=# y=#, dz # cam-#"),
        ("at 2026-12-30T05:22:01.250Z, 2026-12-30 05:22:01 or 05:22:01.25", "at #Z, # or #"),
        ("on 2026-12-30 at 05:22", "on #-#-# at #:#"),
        ("cam.0.17 21435871-1700000000000", "cam.#.# #-#"),
        ("job 6b8b4567 23c6", "job # #"),
        ("token beef", "token #"),
        ("帧6b8b4567", "帧#"),
        ("p 0X7F 0xg -x", "p # #xg -x"),
        ("a.5 1a2.5 abcdef-zz", "#.# #.# #-zz"),
        ("plan", "plan"),
    ] {
        assert_eq!(folded(name, Choice::ALL), expected);
    }
}

#[test]
fn only_the_chosen_fields_fold_and_the_last_bit_stands_for_all_further_ones() {
    assert_eq!(folded("[cam0] Out(img, t=1700)", Choice(0b10)), "[cam0] Out(img, t=#)");
    let many = (1..=17).map(|number| number.to_string()).collect::<Vec<_>>().join(" ");
    assert!(folded(&many, Choice(1 << 15)).ends_with(" 14 15 # #"));
}

/// @relation(DET-19, scope=function)
#[test]
fn a_configured_hash_stands_for_one_id_or_for_itself() {
    for (template, name, id) in [
        ("frame #", "frame 7", Some("7")),
        ("frame #", "frame #", Some("")),
        ("frame #", "frame 1.5", Some("1.5")),
        ("frame #", "frame 6b8b4567-23c6", Some("6b8b4567-23c6")),
        ("frame #", "frame beef", Some("beef")),
        ("frame #", "frame ff", Some("ff")),
        ("frame#", "framed", None),
        ("frame#", "framebeef", Some("beef")),
        ("##", "1.5a", None),
        ("frame #", "frame -7", Some("-7")),
        ("at #Z", "at 2026-12-30T05:22:01.5Z", Some("2026-12-30T05:22:01.5")),
        ("frame #", "frame ", None),
        ("frame #", "frame 7 left", None),
        ("frame #", "frame 7x", None),
        ("frame ##", "frame #7", Some("7")),
        ("[cam0] t=#", "[cam1] t=5", None),
        ("fc#", "fc12", Some("12")),
        ("#d pose", "3d pose", Some("3")),
        ("#.# s", "1.25 s", Some("1")),
        ("#-#", "6b8b4567-23c6", Some("6b8b4567")),
    ] {
        let whole = Name::new(name.as_bytes());
        let found =
            Ids::of(&whole).fit(template.as_bytes()).map(|it| str::from_utf8(it.first).unwrap());
        assert_eq!(found, id, "{template} against {name}");
    }
}

/// @relation(DATA-14, scope=function)
#[test]
fn the_ids_are_the_fields_that_still_bring_new_values() {
    let chosen = |trends: &[(u16, u16)]| {
        let trends = trends.iter().map(|&(values, grew_at)| Trend { values, grew_at });
        choose_ids(&Vec::from_iter(trends), 1025).0
    };
    assert_eq!(chosen(&[(4, 4), (1025, 1025)]), 0b10, "four cameras and a timestamp");
    assert_eq!(chosen(&[(4, 900), (300, 1025)]), 0b10, "one of which came late");
    assert_eq!(chosen(&[(120, 120), (9, 961)]), 0b10, "more layers than frames so far");
    assert_eq!(chosen(&[(2, 1001), (1000, 1000)]), 0b01, "a second frame of a thousand layers");
    assert_eq!(chosen(&[(257, 1022), (1, 1), (1025, 1025)]), 0b101, "two ids and a constant");
    assert_eq!(chosen(&[(32, 32), (40, 700)]), 0b10, "others catch up with the one that led");
    assert_eq!(chosen(&[(1, 1), (300, 300)]), 0b10, "a constant is never growing");
    assert_eq!(chosen(&[(100, 1000), (1025, 1025)]), 0b10, "one is overdue");
    assert_eq!(
        chosen(&[(16, 1025), (17, 1025), (1025, 1025)]),
        0b110,
        "sixteen things that turn up in turn"
    );
}

/// @relation(DATA-30, scope=function)
#[test]
fn an_id_is_cut_after_32_digits_or_four_separators() {
    let texts = [&"7".repeat(32), &"7".repeat(33), "1-2-3-4-5", "1-2-3-4-5-6", "05:22:01.25"];
    let forms =
        texts.map(|text| Id::new(text.as_bytes()).0[0] & (id_form::IS_CUT | id_form::DIGITS));
    assert_eq!(forms, [32, 32 | id_form::IS_CUT, 5, 5 | id_form::IS_CUT, 8]);
}

#[test]
fn a_number_is_taken_for_the_hash_of_a_shortened_name_only_between_two_tildes() {
    let id = |name: &str| Name::new(name.as_bytes()).fields().id(Choice::ALL).to_vec();
    assert_eq!(["x~1~y 2", "x~1 y 2", "x 1~y 2"].map(id), [b"2", b"1", b"1"]);
}

/// The bits are those of docs/wire-format.md.
#[test]
fn an_ids_form_says_how_it_was_written() {
    let forms = ["1A", "0x1", "1.5", "-1", "05:22:01"].map(|it| Id::new(it.as_bytes()).0[0]);
    assert_eq!(forms, [2 + 0x40, 1 + 0x80, 2 + 0x100 + 0x400, 1 + 0x4000_0000, 6 + 0x8000_0000]);
}

#[test]
fn the_quick_reading_of_an_id_refuses_every_byte_that_is_no_digit() {
    for byte in 0..=u8::MAX {
        let text = [b"t=1234567", &[byte][..]].concat();
        assert_eq!(Id::default().read_digits(&text, 2), byte.is_ascii_digit(), "{byte}");
    }
}

/// @relation(DATA-14, scope=function)
#[test]
fn the_last_byte_of_the_longest_name_can_be_a_field() {
    let text = format!("{} ", "x".repeat(NAME_BYTES - 2));
    assert_eq!(folded(&format!("{text}7"), Choice::ALL), format!("{text}#"));
}
