//! `rangekeeper compile`, on configurations as people write them.

use crate::{Outcome, among, logs, wire};
use rangekeeper_core::model::{Budget, scope};
use rangekeeper_core::rules::blob::{self, Entry, Head};
use std::fs;

const PLAN: &str = "[[range]]\nname = \"plan\"\n";

/// What the command did with `source` as the file `a.toml`, and the file `out` if it made one.
pub fn compile(source: impl AsRef<[u8]>, options: &[&str]) -> (Outcome, Option<Vec<u8>>) {
    let arguments = [&["compile", "a.toml"], options].concat();
    let (outcome, folder) = among(&[("a.toml", source.as_ref())], &arguments);
    assert_eq!(fs::read(folder.path().join("a.toml")).unwrap(), source.as_ref());
    (outcome, fs::read(folder.path().join("out")).ok())
}

#[track_caller]
pub fn compiled(source: impl AsRef<[u8]>) -> Vec<u8> {
    let (outcome, file) = compile(source, &["--out", "out"]);
    assert_eq!((outcome.status, outcome.err.as_str()), (Some(0), ""));
    file.unwrap()
}

#[track_caller]
pub fn assert_refused(source: impl AsRef<[u8]>, line: usize, advice: &str) {
    let (Outcome { status, err, .. }, file) = compile(source, &["--out", "out"]);
    assert_eq!((status, file), (Some(2), None), "{advice}");
    assert!(err.starts_with(&format!("rangekeeper: a.toml:{line}: ")), "{advice}: {err}");
    assert!(err.contains(advice), "{advice}: {err}");
}

#[test]
fn every_spelling_of_a_duration_gives_the_worked_bytes() {
    let spellings = [
        "60ms",
        "60 ms",
        "0.06 s",
        ".060s",
        "60000 \u{b5}s",
        "60000\u{3bc}s",
        "60_000 us",
        "60000000 ns",
        "0.001 min",
        " 60\u{a0}ms ",
        "60\u{202f}MS",
        "60 milliseconds",
    ];
    for spelling in spellings {
        let source = format!("{PLAN}max = \"{spelling}\"");
        assert_eq!(compiled(source), wire::hex_block(1), "{spelling}");
    }
}

#[test]
fn files_from_windows_editors_give_the_same() {
    let source = format!("{PLAN}max = \"60000 µs\"\n").replace('\n', "\r\n");
    let marked = format!("\u{feff}{source}");
    assert_eq!(compiled(&marked), wire::hex_block(1));
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let utf16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(order));
        assert_eq!(compiled(utf16(&marked)), wire::hex_block(1));
        assert_refused(utf16(&source), 1, "byte-order mark. Save the file as UTF-8");
    }
    assert_refused(b"[[range]]\r\nmax = \"60 \xb5s\"\r\n", 2, "Save the file as UTF-8");
}

#[test]
fn a_bad_value_gets_its_line_and_a_suggestion() {
    let cases = [
        ("max = 60", "Write \"60 ms\""),
        ("max = 0.5", "Write \"0.5 ms\""),
        ("max = '60'", "Write \"60 ms\""),
        ("max = 60ms", "Write max = \"60ms\""),
        ("max: 60 ms", "Write max = \"60 ms\""),
        ("max = “60 ms”", "plain quotes"),
        ("max = '5 m'", "\"5 ms\" or \"5 min\""),
        ("max = '0,06 s'", "Write a point"),
        ("max = '-5 ms'", "positive"),
        ("max = '1 s 500 ms'", "one unit"),
        ("max = '0 ms'", "leave it out"),
        ("max = '0.5 ns'", "finer than a nanosecond"),
        ("max = '99999999 h'", "too great"),
        ("period = '40 Hz'", "its period, \"25 ms\""),
        ("mx = '1 s'", "Did you mean `max`?"),
        ("budget_ms = 5", "Did you mean `max`?"),
        ("colour = 5", "Its keys are name, "),
        ("window = '1 s'", "above the first table"),
        ("name = 'again'", "begin a new entry"),
        ("exact = 'yes'\nmax = '1 s'", "true or false"),
        ("domain = 'vis*'\nmax = '1 s'", "Leave it out for all domains"),
        ("min = '2 s'\nmax = '1 s'", "Swap them"),
        ("tolerance = '5%'\nmax = '1 s'", "Add `period`"),
        ("tolerance = 5\nperiod = '1 s'", "\"5%\" or \"5 ms\""),
        ("tolerate = '1 of 5'\nperiod = '1 s'", "misses of `max` or `min`"),
        ("tolerate = 2\nmax = '1 s'", "\"2 of 10\""),
        ("tolerate = '5 of 5'\nmax = '1 s'", "every miss"),
        ("tolerate = '1 of 65'\nmax = '1 s'", "last 64"),
        ("min_period = '2 s'\nperiod = '1 s'", "above `period` (1 s)"),
        ("max_value = 5", "into a [[value]]"),
        ("process = ''\nmax = '1 s'", "Leave it out for all processes"),
        ("process = 'plan*'\nmax = '1 s'", "cannot be a pattern"),
    ];
    for (line, advice) in cases {
        assert_refused(format!("{PLAN}{line}"), 3, advice);
    }
}

#[test]
fn a_limit_on_values_is_a_finite_number_that_a_float_holds() {
    let of_depth = |line| format!("[[value]]\nname = 'depth'\n{line}");
    for (line, advice) in [
        ("max = nan", "must be finite"),
        ("min = -inf", "must be finite"),
        ("max = 1e999", "must be finite"),
        ("max = '100'", "Write max = 100, without quotes"),
        ("max = '5 ms'", "use [[range]]"),
        ("max = '80 %'", "without quotes or a unit"),
        ("max = 1,5", "as in max = -1000.5"),
        ("max = 9007199254740992", "2^53"),
        ("min = -9007199254740992", "2^53"),
        ("min = 0.5\nmax = -1", "`min` (0.5) is above `max` (-1)"),
        ("period = '1 s'", "into a [[range]]"),
    ] {
        assert_refused(of_depth(line), 3, advice);
    }
    assert_refused("[[value]]\nname = 'depth #'\ntolerate = '1 of 5'", 1, "Add `max` or `min`");
    assert_eq!(compiled(of_depth("max = 100")), wire::hex_block(2));
    for same in ["max = 1e2", "max = +1_00.0", "max = 0x64"] {
        assert_eq!(compiled(of_depth(same)), wire::hex_block(2), "{same}");
    }
    let out = compile(of_depth("min = -9007199254740991\nmax = -0.0"), &[]).0.out;
    assert!(out.ends_with("\"depth\": max 0, min -9,007,199,254,740,991\n"), "{out}");
}

#[test]
fn entries_conflict_only_within_a_process_and_a_sort() {
    let entry = |table, keys| format!("[[{table}]]\n{keys}\nname = 'a*'\n");
    let range = |process: &str| entry("range", format!("max = '1 s'\n{process}"));
    let (one, other) = (range("process = 'one'"), range("process = 'other'"));
    let value = entry("value", "max = 1\n".into());
    compiled(format!("{one}{other}{value}[[ignore]]\nname = 'ab*'\nprocess = 'third'"));
    assert_refused(one.repeat(2), 5, "has an entry already, at line 1");
    assert_refused(range("") + &other, 5, "in the same process, at line 1");
    assert_refused(value.repeat(2), 5, "has an entry already, at line 1");
}

#[test]
fn shutdown_stays_off_the_target_and_compile_says_so() {
    let source = format!("shutdown = '5 s'\n{PLAN}max = '60 ms'");
    let (outcome, file) = compile(source, &["--out=out"]);
    assert_eq!(file, Some(wire::hex_block(1)));
    assert!(outcome.err.contains("left out `shutdown`"), "{}", outcome.err);
}

#[test]
fn a_bad_table_gets_its_line_and_a_suggestion() {
    let cases = [
        ("", 1, "sets nothing"),
        ("max = '1 s'", 1, "below [[range]]"),
        ("window = '1 us'", 1, "flood"),
        ("\n[[ranges]]\nname = 'a'", 2, "Did you mean `range`?"),
        ("range = 'plan'", 1, "Write [[range]]"),
        ("\n[[range]]\nname = 'a'", 2, "Add `max`"),
        ("\n[[range]]\nmax = '1 s'", 2, "Add name"),
        ("[[ignore]]", 1, "a `domain`"),
        ("[[gpu]]\nname = 'a'\nperiod = '1 s'", 3, "[[gpu]] has no `period`"),
        ("[kernels]\nnames = ['nn::gemm']", 2, "one identifier"),
        ("[kernels]\nskip = -1", 2, "whole number"),
        ("[kernels]\nat_most = 0", 2, "Leave it out"),
    ];
    for (source, line, advice) in cases {
        assert_refused(source, line, advice);
    }
}

#[test]
fn entries_that_repeat_or_hide_each_other_name_both_lines() {
    let range = |name| format!("[[range]]\nname = '{name}'\nmax = '1 s'\n");
    let ignore = |name| format!("[[ignore]]\nname = '{name}'\n");
    assert_refused(range("a") + &range("a"), 4, "has an entry already, at line 1");
    assert_refused(ignore("a") + &range("a"), 1, "has a budget at line 3");
    assert_refused(range("a*") + &range("ab?"), 4, "line 1. Put the narrower pattern first");
    assert_refused(ignore("ab*") + &range("a*"), 1, "would never be left out");
    let fine = [range("a?"), range("ab*"), range("a*"), range("ab"), ignore("abc"), ignore("*")];
    assert!(compile(fine.concat(), &[]).0.out.contains(": 4 budgets"));
}

#[test]
fn all_problems_are_shown_at_once_and_as_text() {
    let (outcome, _) = compile("window = 1\n[[range]]\n\"\\u001b[2J\" = 1 # \u{202e}", &[]);
    let lines: Vec<_> = outcome.err.lines().collect();
    assert_eq!((lines[0], lines[2]), ("rangekeeper: a.toml has 2 problems", "    window = 1"));
    assert!(lines[3].starts_with("a.toml:3: ") && !outcome.err.contains(['\x1b', '\u{202e}']));
}

#[test]
fn a_c_array_has_the_compiled_bytes() {
    let out = compile(wire::hex_block(1), &["--c-array", "budgets"]).0.out;
    assert!(out.contains("static const unsigned char budgets[38] = {"), "{out}");
    let bytes = out.split("0x").skip(1).map(|cell| u8::from_str_radix(&cell[..2], 16).unwrap());
    assert_eq!(bytes.collect::<Vec<_>>(), wire::hex_block(1));
    assert_eq!(compile(wire::hex_block(1), &["--c-array", "my-budgets"]).0.status, Some(2));
}

#[test]
fn a_wrong_file_is_named_for_what_it_is() {
    let mut damaged = wire::hex_block(1);
    damaged[20] ^= 1;
    let cases: [(_, &[&str], _); 3] = [
        (damaged, &[], "is damaged"),
        (logs::robot(), &[], "this is a log"),
        (wire::hex_block(1), &["--c-array=a", "--out=./a.toml"], "would overwrite"),
    ];
    for (file, options, cause) in cases {
        compile(file, options).0.assert_refused(cause);
    }
}

#[test]
fn a_compiled_file_is_held_against_the_limits_of_the_target() {
    let budget = Budget { max_ns: 1, ..Budget::default() };
    let names: Vec<_> = (0..257).map(|number| format!("{number:040}")).collect();
    let cases = [
        (257, scope::ANY_DOMAIN, false, "entry 257: the target holds 256 entries"),
        (65, scope::DOMAIN, false, "entry 65: the target holds 64 domains"),
        (65, scope::ANY_DOMAIN, true, "no room for this pattern"),
    ];
    for (count, scope, is_pattern, cause) in cases {
        let names = names[..count].iter().map(String::as_bytes);
        let entries: Vec<_> = names
            .map(|name| Entry { scope, domain: name, name, is_pattern, budget, process: b"" })
            .collect();
        let mut buffer = vec![0; blob::LONGEST];
        let file = blob::write(Head::default(), &entries, &mut buffer).unwrap();
        compile(file, &[]).0.assert_refused(cause);
    }
}
