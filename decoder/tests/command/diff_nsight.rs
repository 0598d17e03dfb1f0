//! `rangekeeper diff` with a side from Nsight Systems.

use crate::diff::{changes, diff};
use crate::logs::{self, Writer};
use crate::supervised::MS;
use crate::{among, column, fields, report};
use rangekeeper_core::frame::records::{Row, space};
use rangekeeper_core::model::row_kind;
use serde_json::json;

const HEADING: &str = "Time (%),Total Time (ns),Instances,Avg (ns),Med (ns),Min (ns),Max (ns),StdDev (ns),Style,Range";
const FIGURES: &str = "50.0,1200000000,1200,1000000.0,999000.5,900000,1100000,20000.0,PushPop,";

/// Names, and how Nsight Systems 2026.1 writes them.
const NAMES: [(&str, &str); 11] = [
    ("plain", ":plain"),
    ("x:y", ":x:y"),
    ("a,b", "\":a,b\""),
    ("say \"hi\"", ":say \"hi\""),
    ("say \"hi\", twice", "\":say \"hi\", twice\""),
    ("e\"\",f", "\":e\"\",f\""),
    ("end\"", ":end\""),
    ("two\nlines", ":two\nlines"),
    ("two,\nlines", "\":two,\nlines\""),
    (" pad ", ": pad "),
    ("(unnamed)", ":"),
];

fn log(names: &[&str], each_ms: u64) -> Vec<u8> {
    let mut log = Writer::new(1);
    for (name, id) in names.iter().zip(1..) {
        log.usual(id, name, 50, each_ms);
    }
    log.finish()
}

#[test]
fn names_are_read_as_nsight_writes_them_and_as_csv_requires() {
    let rows: String = NAMES.iter().map(|(_, written)| format!("{FIGURES}{written}\n")).collect();
    let nsight = format!("Generating SQLite file a.sqlite from a.nsys-rep\n{HEADING}\n{rows}\n");
    let log = log(&NAMES.map(|(name, _)| name), 1);
    for csv in [nsight, report(&log, &["--format=nsys-csv"]).out] {
        let (status, all) = changes(csv.as_bytes(), &log, &[]);
        assert_eq!(status, Some(0), "{all:#}");
        assert_eq!(column(&all, "verdict"), json!(["same"; 11].to_vec()), "{all:#}");
    }
}

#[test]
fn text_after_a_row_is_refused_with_its_line_and_hides_no_regression() {
    for range in [":plan", "plan", "\":plan,\""] {
        let csv = format!("{HEADING}\n{FIGURES}:other\n{FIGURES}{range}\nthe end");
        let outcome = diff(csv.as_bytes(), &log(&["plan", "plan,", "other"], 5), &[]);
        outcome.assert_refused("old: line 4: \"the end\" is no row");
    }
}

#[test]
fn the_default_domain_may_lack_its_colon_as_in_version_2024_1() {
    let names = ["Planner::solve", "::global", "a:b", "plain"];
    let csv = |colon| {
        format!("{HEADING}\n{}", names.map(|it| format!("{FIGURES}{colon}{it}\n")).concat())
    };
    for name in names {
        let alone = format!("{HEADING}\n{FIGURES}{name}\n");
        for old in [alone, csv(""), csv(":")] {
            let (status, all) =
                changes(old.as_bytes(), &log(&names, 5), &[&format!("--name={name}"), "--domain="]);
            assert_eq!(
                (status, fields(&all[0], ["name", "verdict"])),
                (Some(1), json!([name, "slower"])),
                "{old}"
            );
        }
    }
    let (_, all) = changes(csv("").as_bytes(), csv(":").as_bytes(), &[]);
    assert_eq!(column(&all, "verdict"), json!(["same"; 4].to_vec()));
    // Where other rows have the colon, this one is in the domain `a`.
    let (_, all) = changes(
        format!("{HEADING}\n{FIGURES}:plain\n{FIGURES}a:b").as_bytes(),
        &log(&names[2..], 1),
        &[],
    );
    assert_eq!(column(&all, "verdict"), json!(["same", "new", "vanished"]));
}

#[test]
fn our_own_file_is_read_back_whatever_its_names_and_has_no_formula() {
    let log = |each_ms| {
        let mut log = Writer::new(1);
        log.range(1, b"caf\xe9").samples(1, &[each_ms * MS; 50]);
        for (domain, id) in ["=1+1", "'=1+1", " @x"].into_iter().zip(2..) {
            log.text(space::DOMAIN, id, domain);
            log.describe(Row { domain: id, ..logs::row(id, row_kind::PUSH_POP) }, "plan")
                .samples(id, &[each_ms * MS; 50]);
        }
        log.finish()
    };
    let (_, folder) = among(&[("log", &log(1))], &["report", "log", "-fnsys-csv", "--out=csv"]);
    let csv = std::fs::read(folder.path().join("csv")).unwrap();
    let text = String::from_utf8_lossy(&csv);
    assert_eq!(
        [",'=1+1:plan", ",' @x:plan", "caf\u{fffd}"].map(|it| text.matches(it).count()),
        [2, 1, 1],
        "{text}"
    );
    assert_eq!(column(&changes(&csv, &log(5), &[]).1, "verdict"), json!(["slower"; 4].to_vec()));
    // A spreadsheet has saved the other side's name in another encoding.
    diff(&csv, &self::log(&["café"], 5), &[]).assert_refused("Save the file as UTF-8");
}

#[test]
fn either_side_may_be_nsights() {
    let (lab, vehicle) = (format!("{HEADING}\n{FIGURES}:plan\n"), log(&["plan"], 2));
    let (status, all) = changes(lab.as_bytes(), &vehicle, &[]);
    assert_eq!((status, &all[0]["verdict"]), (Some(1), &json!("slower")));
    assert_eq!(all[0]["mean"]["percent"], json!(100.0));
    let (status, all) = changes(&vehicle, lab.as_bytes(), &[]);
    assert_eq!((status, &all[0]["verdict"]), (Some(0), &json!("faster")));
    assert_eq!(all[0]["p99"], json!(null));
}

#[test]
fn categories_merge_and_styles_do_not_as_in_nsight() {
    let csv = report(&logs::robot(), &["--format=nsys-csv"]).out;
    let (_, all) = changes(&logs::robot(), csv.as_bytes(), &["--domain=vision"]);
    assert_eq!((column(&all, "name"), &all[0]["old"]["count"]), (json!(["detect"]), &json!(2)));
    let (_, all) =
        changes(&logs::robot(), csv.replace("StartEnd", "PushPop").as_bytes(), &["--name=upload"]);
    assert_eq!(column(&all, "verdict"), json!(["new", "vanished"]));
}

#[test]
fn other_units_and_a_spreadsheets_spellings_give_the_same_figures() {
    let plain = format!("{HEADING}\n{FIGURES}:plan\n");
    let utf16: Vec<_> =
        format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let spelled = [
        plain.replace('\n', "\r\n"),
        plain.replace(',', ", "),
        plain.replace(":plan", ":plan,"),
        format!("\u{feff}Lab, Tuesday\n\n{plain},,,,,,,,,\n"),
        plain.replace(',', ";").replace('.', ","),
        plain.replace(',', "\t").replace("1200000000", "1.2E+09"),
        plain.replace("1200000000,1200", "\"1,200,000,000\",\"1,200\""),
        plain.replace(',', ";").replace('.', ",").replace("1200000000;1200", "1.200.000.000;1.200"),
        plain.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\",\""))).collect(),
        HEADING.replace("(ns)", "(μs)")
            + "\n50.0,1200000.000,1200,1000.000,999.001,900.000,1100.000,20.000,PushPop,:plan",
        format!("{plain}\nProcessing [a.sqlite] with [other.py]...\nName,Value\n1,2\n"),
    ];
    for csv in spelled.map(String::into_bytes).into_iter().chain([utf16]) {
        let (_, all) = changes(&csv, &log(&["plan"], 1), &[]);
        let names = ["count", "total_ns", "min_ns", "max_ns", "p50_ns", "stddev_ns"];
        let figures = fields(&all[0]["old"], names);
        assert_eq!(figures, json!([1200, 1_200_000_000, 900_000, 1_100_000, 999_001, 20_000.0]));
    }
}

#[test]
fn a_file_that_cannot_be_understood_is_refused_with_its_line() {
    let sound = format!("{HEADING}\n{FIGURES}:a");
    let cases = [
        (format!("{sound}\n50.0,1200"), "line 3: it has 2 of the heading's 10 columns"),
        (sound.replace("900000", "n/a"), "line 2: \"n/a\" is no number"),
        (sound.replace(",1200,", ",12,"), "line 2: its total over its instances"),
        (format!("{sound}\n\nmy notes"), "line 4: \"my notes\" is no row"),
        (HEADING.replace("Style,Range", "Name"), "another of Nsight's reports"),
        (format!("{sound},note"), "line 2: it has more columns"),
        (format!("{sound}\n").repeat(2), "line 3: a second nvtx_sum"),
        (HEADING.into(), "a heading, but no range"),
    ];
    for (csv, cause) in cases {
        diff(csv.as_bytes(), &logs::robot(), &[]).assert_refused(cause);
    }
}

#[test]
fn a_file_that_is_cut_inside_its_last_name_is_refused() {
    let (csv, log) =
        (format!("{HEADING}\n{FIGURES}:other\n{FIGURES}:plan"), log(&["other", "plan"], 5));
    assert_eq!(diff(csv.as_bytes(), &log, &[]).status, Some(1));
    diff(&csv.as_bytes()[..csv.len() - 1], &log, &[])
        .assert_refused("line 3: the file ends inside a name");
}
