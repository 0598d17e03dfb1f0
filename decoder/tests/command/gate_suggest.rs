//! `rangekeeper gate --suggest`.

use crate::gate::{checks, gate};
use crate::logs::{self, Writer, in_windows, row, single};
use crate::supervised::{MS, at};
use crate::{Outcome, among, assert_says, configuration};
use rangekeeper_core::frame::records::{Row, space};
use rangekeeper_core::model::row_kind;

pub fn suggest(log: &[u8]) -> Outcome {
    among(&[("log", log)], &["gate", "--suggest", "log"]).0.succeeded()
}

#[test]
fn limits_are_round_figures_above_what_was_observed() {
    let run = |each_ns| in_windows(1, "plan", &[vec![each_ns; 1000]]);
    let toml = suggest(&run(4_210_000)).out;
    let expected = r#"
[[range]]  # 1,000 instances
domain = ""
name = "plan"
p50 = "6.4 ms"  # was at most 4.21 ms
p99 = "19 ms"  # was at most 4.21 ms
max = "34 ms"  # was at most 4.21 ms
"#;
    assert!(toml.ends_with(expected), "{toml}");
    let slower = checks(&run(20 * MS), &toml, &[]);
    assert_eq!(slower, ["plan max passed", "plan p50 failed", "plan p99 failed"]);
}

#[test]
fn whatever_the_names_the_log_passes_and_the_target_takes_it() {
    let mut log = Writer::new(1);
    let names =
        ["why?", "a*", "\"quoted\" \\ 'too'", "line\nbreak\u{1b}[2J\u{202e}", "größe", "[[range]]"];
    for (name, id) in names.into_iter().zip(1..) {
        log.range(id, name).samples(id, &[u64::from(id - 1) * MS]);
    }
    log.work(row(9, row_kind::KERNEL), "_Z5scalePfi", 1, &[MS]);
    let log = [log.finish(), logs::robot()].concat();
    let Outcome { out: toml, err, .. } = suggest(&log);
    assert_eq!((err.as_str(), toml.matches("\nmax = ").count()), ("", 10));
    assert!(!toml.contains(['\u{1b}', '\u{202e}']));
    let all = checks(&log, &toml, &[]);
    assert_eq!(all.iter().filter(|it| it.ends_with(" max passed")).count(), 11);
    configuration::compiled(&toml);
}

#[test]
fn a_kernel_has_one_entry_and_takes_no_other() {
    let (mut log, kernel) = (Writer::new(1), |id| row(id, row_kind::KERNEL));
    log.work(row(1, row_kind::GPU_SPAN), "Scale", 1, &[MS]);
    log.work(kernel(2), "_Z5ScalePfi", 1, &[9 * MS]);
    log.text(space::DOMAIN, 1, "other");
    log.work(Row { domain: 1, ..kernel(3) }, "_Z5ScalePfi", 1, &[MS]);
    let log = log.finish();
    assert_eq!(checks(&log, &suggest(&log).out, &[]), ["Scale max passed"; 3]);
}

#[test]
fn what_makes_it_a_poor_start_is_said() {
    let mut log = Writer::new(1);
    log.range(500, b"caf\xe9").samples(500, &[MS]);
    for id in 1..=300 {
        log.usual(id, &format!("range {id}"), 20, 1);
    }
    let log = log.open(&[(1, at(7, 0, 900))], 0).kill();
    let Outcome { out: toml, err, .. } = suggest(&log);
    let warnings = [
        "left no end marker",
        "\"caf\\xe9\" gets no entry",
        "A target holds 256 entries, so 43 names",
        "open for 900 ms",
    ];
    assert_says(&err, &warnings);
    let judged = gate(&log, &toml, &["--allow=no_end"]);
    assert_eq!(judged.status, Some(0), "{}", judged.out);
    assert_eq!(configuration::compile(&toml, &["--out=out"]).0.status, Some(0));
}

#[test]
fn a_warm_up_loosens_no_limit_and_what_runs_only_then_or_seldom_gets_no_entry() {
    let run = |first_ms, each_ms, has_others| {
        let mut log = Writer::new(1);
        log.range(1, "plan").samples(1, &[vec![first_ms * MS; 3], vec![each_ms * MS; 20]].concat());
        if has_others {
            log.usual(2, "load weights", 200, 1).usual(3, "replan", 2, 9);
        }
        (0..9).for_each(|_| _ = log.next_window().samples(1, &[each_ms * MS; 30]));
        log.finish()
    };
    let toml = suggest(&run(200, 2, true)).out;
    let expected = r#"name = "plan"
p50 = "3.1 ms"  # was at most 2.00 ms
# No `max`: its warm-up took up to 200 ms, and later instances 2.00 ms.
# The tolerance has room for the warm-up, so a shorter hang passes. Give the warm-up a name of its own to get a `max`.
period = "33.3 ms"
"#;
    assert_says(&toml, &[expected, "Left out: 2 names"]);
    assert_eq!(toml.matches("[[range]]").count(), 1);
    assert_eq!(
        [2, 4].map(|each_ms| gate(&run(900, each_ms, false), &toml, &[]).status),
        [Some(0), Some(1)]
    );
}

#[test]
fn it_replaces_no_file() {
    let files = [("log", &single(1, "plan", MS)[..]), ("mine.toml", b"# tuned")];
    let (outcome, folder) = among(&files, &["gate", "--suggest", "log", "--out=mine.toml"]);
    assert_eq!(outcome.status, Some(2));
    assert_eq!(std::fs::read(folder.path().join("mine.toml")).unwrap(), b"# tuned");
}
