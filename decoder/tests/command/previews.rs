//! What a log's tail adds to its windows, wherever the process was killed.

use crate::gate::checks;
use crate::logs::{FRAME, Writer};
use crate::{among, column, fields, json, report};
use rangekeeper_core::frame::records::{Record, State, end};
use rangekeeper_core::model::Instance;
use serde_json::{Value, json};

/// A window of two frames, with so many instances of each range, and one that has been open for that long.
fn window(log: &mut Writer, count: usize) {
    log.range(1, "a").samples(1, &vec![10; count]).next_frame();
    log.range(2, "b").samples(2, &vec![20; count]);
    log.record(Record::Open(1, Instance { duration_ns: count as u64, ..Instance::default() }));
    log.record(Record::State(State { open: 1, listed: 1, ..State::default() }));
}

/// A window with one instance each, two previews of the next with two and three, and that window with four.
fn parts() -> [Vec<u8>; 4] {
    let mut log = Writer::new(1);
    window(&mut log, 1);
    let first = log.next_window().kill();
    let [older, newer] =
        [2, 3].map(|count| log.preview(count, end::WHOLE_PREVIEW, |it| window(it, count as usize)));
    window(&mut log, 4);
    let second = log.kill().split_off(first.len());
    [first, older, newer, second]
}

/// The counts, the samples in the percentiles, the age of the open range, and the windows. Nothing is damaged.
#[track_caller]
fn figures(parts: &[&[u8]]) -> Value {
    let report = json(&parts.concat(), &["--sort=name"]);
    assert!(
        report["health"].as_object().unwrap().values().all(|it| *it == 0),
        "{}",
        report["health"]
    );
    let rows = ["count", "percentile_samples"].map(|field| column(&report["ranges"], field));
    json!([rows, column(&report["open"], "age_ns"), report["runs"][0]["windows"]])
}

#[test]
fn the_latest_whole_preview_stands_in_for_what_its_window_lacks() {
    let [first, older, newer, second] = &parts();
    let torn = [&newer[..FRAME + 20], &older[FRAME + 20..]].concat();
    let cases: [(&[&[u8]], _); _] = [
        (&[older, newer, first], json!([[[4, 4], [4, 4]], [3], 2])),
        (&[first, newer, older, newer], json!([[[4, 4], [4, 4]], [3], 2])),
        (&[older, &newer[..FRAME], first], json!([[[3, 3], [3, 3]], [2], 2])),
        (&[older, &torn, first], json!([[[3, 3], [3, 3]], [2], 2])),
        (&[&newer[FRAME..], first], json!([[[1, 1], [1, 1]], [1], 1])),
        (&[older, newer, first, &second[..FRAME]], json!([[[5, 4], [5, 1]], [3], 2])),
        (&[older, newer, first, second], json!([[[5, 5], [5, 5]], [4], 2])),
    ];
    for (number, (parts, expected)) in cases.into_iter().enumerate() {
        assert_eq!(figures(parts), expected, "case {number}");
    }
}

#[test]
fn a_run_that_finished_takes_nothing_from_its_tail() {
    let mut log = Writer::new(1);
    let preview = log.preview(1, end::WHOLE_PREVIEW, |it| window(it, 1));
    window(&mut log, 2);
    let finished = log.finish();
    assert_eq!(json(&[&preview[..], &finished].concat(), &[]), json(&finished, &[]));
}

#[test]
fn a_brief_preview_gives_totals_and_is_no_window() {
    let preview = Writer::new(1).preview(1, end::BRIEF_PREVIEW, |it| window(it, 2));
    assert_eq!(figures(&[&preview]), json!([[[2, 2], [0, 0]], [2], 0]));
    let empty = Writer::new(1).preview(1, end::BRIEF_PREVIEW, |_| ());
    assert!(!report(&empty, &[]).out.contains("recorded no range"));
    assert!(
        checks(&empty, "[[range]]\nname = 'a'\nmax = '1 s'", &[])
            .contains(&"log no_end failed".into())
    );
}

#[test]
fn exports_and_the_library_have_the_last_window_too_whatever_file_comes_later() {
    let [first, _, newer, second] = &parts();
    let log = [&newer[..], first].concat();
    let (outcome, _) =
        among(&[("log", &log)], &["export", "log", "--to=parquet", "--out=a.parquet"]);
    assert!(!outcome.succeeded().err.contains("The windows that are in the log hold"));
    let mut decoder = rangekeeper::Decoder::new();
    for (bytes, count) in [(&log, 4), (second, 5)] {
        decoder.read(&bytes[..]).unwrap();
        assert!(
            decoder.report().ranges().all(|it| (it.count, it.percentile_samples) == (count, count))
        );
    }
}

#[test]
fn a_signal_fails_the_gate_by_name_unless_it_asked_the_program_to_stop() {
    for (signal, name, is_orderly) in [
        (2, "SIGINT", true),
        (15, "SIGTERM", true),
        (6, "SIGABRT", false),
        (40, "signal 40", false),
    ] {
        let log = Writer::new(1)
            .range(1, "a")
            .samples(1, &[10])
            .record(Record::End(end::SIGNAL + signal))
            .kill();
        let run = &json(&log, &[])["runs"][0];
        assert_eq!(fields(&run["ending"], ["signal", "lacks_at_most_ns"]), json!([name, 0]));
        let gate = |options| checks(&log, "[[range]]\nname = 'a'\nmax = '1 s'", options);
        assert_eq!(gate(&[]).contains(&"log signal failed".into()), !is_orderly);
        assert_eq!(gate(&["--allow=signal"]).contains(&"log signal allowed".into()), !is_orderly);
    }
}

#[test]
fn a_run_that_went_on_after_its_cap_has_its_own_end_and_still_lacks_a_part() {
    let mut log = Writer::new(1);
    log.range(1, "a")
        .samples(1, &[10])
        .next_window()
        .record(Record::End(end::SIZE_CAP))
        .next_window();
    let (killed, finished) = (log.samples(1, &[10]).kill(), log.finish());
    for (log, end) in [(killed, Value::Null), (finished, json!("finished"))] {
        assert_eq!(json(&log, &[])["runs"][0]["end"], end);
        assert!(report(&log, &[]).out.contains("size cap"));
    }
}

#[test]
fn a_provisional_end_holds_unless_a_window_or_a_preview_follows() {
    let mut log = Writer::new(1);
    log.range(1, "step").samples(1, &[5]).record(Record::End(end::PROVISIONAL)).next_window();
    let found = |log: &[u8]| {
        let report = crate::json(log, &[]);
        serde_json::json!([report["runs"][0]["end"], report["ranges"][0]["count"]])
    };
    assert_eq!(found(&log.kill()), serde_json::json!(["finished", 1]));
    let preview = log.preview(1, end::WHOLE_PREVIEW, |it| _ = it.samples(1, &[5]));
    assert_eq!(found(&[preview, log.kill()].concat()), serde_json::json!([null, 2]));
    assert_eq!(found(&log.samples(1, &[5, 5]).kill()), serde_json::json!([null, 3]));
}
