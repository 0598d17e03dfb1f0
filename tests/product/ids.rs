//! Ids in names, through the library and the command together: each folds a part of them.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;

use rangekeeper_tests::{LOG, Outcome, parsed, rangekeeper, scenario, sorted};
use serde_json::{Value, json};

const PROGRAM: &str = "ids.c";

fn stacks(frames: u64) -> Outcome {
    scenario(PROGRAM, "stacks").arg(frames.to_string()).succeed()
}

fn command(args: &[&str], run: &Outcome) -> Outcome {
    rangekeeper(args).arg(run.path(LOG)).run()
}

/// Each is a name and its ticks. Without ticks it is a pause.
fn run_names(names: &[(String, u64)]) -> Outcome {
    let launch = scenario(PROGRAM, "from_file").arg("names");
    let mut lines = String::new();
    names.iter().for_each(|(name, ticks)| writeln!(lines, "{ticks} {name}").unwrap());
    fs::write(launch.path("names"), lines).unwrap();
    launch.succeed()
}

fn once(names: impl IntoIterator<Item = String>) -> Vec<(String, u64)> {
    names.into_iter().map(|name| (name, 1)).collect()
}

/// The host folds all of a short run, and the target most of a long one.
///
/// @relation(DATA-14, DATA-30, scope=function)
#[test]
fn the_names_of_real_stacks_give_one_row_for_each_thing_in_a_short_run_and_in_a_long_one() {
    for frames in [20, 300, 3000] {
        let report = stacks(frames).report();
        let cameras = (0..4).map(|camera| format!(":[cam{camera}] Out(img, t=#)"));
        let layers = (0..120).map(|layer| format!(":Conv_{} + Relu_{}", 2 * layer, 2 * layer + 1));
        let others = [
            (":detect_0: frames camera_0-out:#", "13"),
            (":capture frame #", "13"),
            (":publish ts=#", "1798595890.433329"),
            (":python step #", "13"),
        ];
        let recurring = others.iter().map(|it| it.0).chain([":request #"]).map(String::from);
        let recurring = recurring.chain(cameras).chain(layers).map(|name| (name, frames));
        let rare = [":stage1", ":stage2", ":emergency stop"].map(|name| (name.to_owned(), 1));
        report.assert_ranges(&Vec::from_iter(recurring.chain(rare)));
        report.assert_marks(&[(":buffer # freed", frames)]);
        report.assert_clean();

        let slow = report.range(":[cam2] Out(img, t=#)");
        assert_eq!(slow.exact(), [frames, 1000 * frames + 8000, 1000, 9000]);
        let id = |label: &str| report.range(label).worst().id.clone();
        assert_eq!(id(&slow.label()).as_deref(), Some("1700000433333329"));
        assert_eq!(others.map(|it| id(it.0)), others.map(|it| Some(it.1.into())));
        assert!(id(":request #").unwrap().ends_with("-000d") && id(":stage1").is_none());
        let parent = report.range(":publish ts=#").worst().parent.as_deref();
        assert_eq!(parent, Some("capture frame #"));
    }
}

/// @relation(DATA-30, scope=function)
#[test]
fn an_id_that_the_target_has_folded_is_shown_as_it_was_written() {
    let forms: [fn(u64) -> String; 5] = [
        |it| format!("{it:06}"),
        |it| format!("{it}.250"),
        |it| format!("{:#x}", it << 20),
        |it| format!("{:08X}-{it:04X}", it * 7919),
        |it| format!("123e4567-e89b-12d3-a456-{:012x}", it * 104_729),
    ];
    let ticks = |id| if id == 1500 { 9 } else { 1 };
    let rows = || ["p #", "q #", "r #", "s #", "t #"].into_iter().zip(forms);
    let names = |id| rows().map(move |(row, form)| (row.replace('#', &form(id)), ticks(id)));
    let run = run_names(&Vec::from_iter((0..2000).flat_map(names)));
    let ranges = run.report().ranges;
    let ids = Vec::from_iter(ranges.iter().map(|it| (&*it.name, it.worst().id.clone().unwrap())));
    let table = command(&["report"], &run).stdout;
    for (name, form) in rows() {
        let id = form(1500);
        assert!(table.contains(&id) && ids.contains(&(name, id)), "{ids:?}\n{table}");
    }
}

#[test]
fn every_output_has_the_folded_rows_and_no_other() {
    let run = stacks(1100);
    for format in ["csv", "html"] {
        let text = command(&["report", "--format", format], &run).stdout;
        assert!(text.contains("capture frame #") && !text.contains("capture frame 7"), "{format}");
    }
    let suggested = command(&["gate", "--suggest"], &run).stdout;
    assert_eq!(suggested.matches("name = \"capture frame").count(), 1, "{suggested}");
    // Without the percentiles, which depend on how much of such a burst is tallied.
    let limits = suggested.lines().filter(|line| !line.starts_with('p'));
    let suggested = Vec::from_iter(limits).join("\n");
    fs::write(run.path("gate.toml"), &suggested).unwrap();
    let gate = rangekeeper(&["gate", "-c"]).arg(run.path("gate.toml"));
    gate.arg(stacks(1300).path(LOG)).succeed();

    let enforced = scenario(PROGRAM, "stacks").arg("50").configured(&suggested).succeed().report();
    // What runs once gets no budget.
    assert!(
        enforced.ranges.iter().all(|row| row.misses == (row.count > 1).then_some(0)),
        "{enforced:#?}"
    );
}

/// @relation(DATA-14, scope=function)
#[test]
fn a_hundred_families_of_ids_leave_space_for_a_thousand_layers_that_return_much_later() {
    let family = |index: u64| format!("q{}", crate::lettered(index as usize));
    let tasks = |frame| (0..100).map(move |it| format!("task_{}_x {frame}", family(it)));
    let frames = |range: std::ops::Range<u64>| once(range.flat_map(tasks));
    let layers = || once((0..1000).map(|layer| format!("layer {layer}")));
    let pause = vec![(String::new(), 0)];
    let names = [frames(0..1200), layers(), pause, frames(1200..1300), layers()];
    let report = run_names(&names.concat()).report();
    let mut rows =
        BTreeMap::<_, u64>::from_iter(layers().into_iter().map(|it| (format!(":{}", it.0), 2)));
    (0..100).for_each(|it| *rows.entry(format!(":task_{}_x #", family(it))).or_default() += 1300);
    report.assert_clean_ranges(&Vec::from_iter(rows));
}

#[test]
fn ids_that_come_twice_each_fold_and_things_past_the_thousandth_do_not_take_the_others_along() {
    let frames = (0..2 * 3000).map(|turn| format!("stereo frame {}", turn / 2));
    let layers = (0..3 * 1100).map(|turn| format!("layer {}", turn % 1100));
    let report = run_names(&once(frames.chain(layers))).report();
    let counts =
        [":stereo frame #", ":layer 0", ":layer 999", ":layer #"].map(|it| report.count(it));
    assert_eq!((counts, report.ranges.len()), ([6000, 3, 3, 3 * (1100 - 1024)], 1024 + 2));
}

fn rows_of(names: impl IntoIterator<Item = String>) -> Vec<(String, u64)> {
    let report = run_names(&once(names)).report();
    sorted(report.ranges.iter().map(|row| (row.name.clone(), row.count)))
}

#[test]
fn ids_that_wrap_or_are_tried_again_or_have_a_sign_or_are_times_give_one_row() {
    let wrapping = (0..10_000).map(|it| format!("seq={}", it % 4096));
    let tries = |frame: u64| if frame % 50 == 7 { 2 } else { 1 };
    let retried = (0..600).flat_map(|frame| {
        let names =
            [format!("frame {frame}"), format!("job {:08x}", frame * 2_654_435_761 % (1 << 32))];
        std::iter::repeat_n(names, tries(frame)).flatten()
    });
    let signed = (-50..50).map(|it| format!("move {it}"));
    let times = (0..3000).map(|it| format!("shot 2026-12-30T05:{:02}:{:02}Z", it / 60, it % 60));
    let expected =
        [("frame #", 612), ("job #", 612), ("move #", 100), ("seq=#", 10_000), ("shot #Z", 3000)];
    let rows = rows_of(wrapping.chain(retried).chain(signed).chain(times));
    assert_eq!(rows, expected.map(|(name, count)| (name.to_owned(), count)));
}

#[test]
fn nine_hundred_things_keep_their_rows_among_ids_of_their_own_family() {
    let turn = |turn: u64| (0..900).chain((0..200).map(move |it| 1_000_000 + 200 * turn + it));
    let rows = rows_of((0..10).flat_map(turn).map(|it| format!("job {it}")));
    assert_eq!((rows.len(), &rows[0]), (901, &("job #".to_owned(), 2000)));
}

/// @relation(DATA-14, scope=function)
#[test]
fn things_that_come_after_their_family_has_folded_get_rows_and_the_delay_is_counted() {
    let numbers = (1_000_000..1_003_000).chain((0..400).map(|it| it % 4));
    let report = run_names(&once(numbers.map(|it| format!("job {it}")))).report();
    let things = (0..4).map(|it| (format!(":job {it}"), 97));
    report.assert_ranges(&Vec::from_iter(things.chain([(":job #".to_owned(), 3012)])));
    report.assert_health(&[("names_folded", 4)]);
}

/// @relation(DATA-14, DATA-30, scope=function)
#[test]
fn a_long_name_folds_by_its_id_wherever_that_is_and_never_by_its_words() {
    let long = "x".repeat(300);
    let templates =
        (0..40).map(|it| format!("{long} with T = {} {long}", crate::lettered(it * 26)));
    assert_eq!(rows_of(templates).len(), 40);
    for frames in [100, 1500] {
        let shapes = |frame: u64| {
            let last = (0..2).map(|camera| format!("{long} cam{camera} frame {frame}"));
            let others = [format!("{frame} {long}"), format!("y{long} {frame} {long}")];
            Vec::from_iter(last.chain(others))
        };
        let ticks = |frame| if frame == frames - 1 { 9 } else { 1 };
        let names =
            (0..frames).flat_map(|it| shapes(it).into_iter().map(move |name| (name, ticks(it))));
        let report = run_names(&Vec::from_iter(names)).report();
        let found = sorted(report.ranges.iter().map(|it| (it.count, it.worst().id.clone())));
        let last = Some((frames - 1).to_string());
        assert_eq!(found, [None, last.clone(), last.clone(), last].map(|id| (frames, id)));
    }
}

#[test]
fn a_run_that_is_too_short_to_show_an_id_folds_like_the_run_beside_it() {
    let [long, short] =
        [100, 10].map(|frames| run_names(&once((0..frames).map(|it| format!("frame {it}")))));
    assert_eq!(short.report().ranges.len(), 10);
    let both = |name| command(&[name, "--format=json", long.path(LOG).to_str().unwrap()], &short);
    let merged: Value = serde_json::from_str(&both("report").stdout).unwrap();
    assert_eq!(json!([merged["ranges"][0]["count"], merged["ranges"][1]]), json!([110, null]));
    let diff = both("diff");
    assert!(diff.status.success() && !diff.stdout.contains("frame 7"), "{diff:?}");
}

#[test]
fn a_span_of_time_in_which_each_thing_ran_once_does_not_fold_them() {
    let layers = || once((0..50).map(|layer| format!("layer {layer}")));
    let run = run_names(&[layers(), vec![(String::new(), 0)], layers()].concat());
    let late = command(&["report", "--format=csv", "--from=+1050ms"], &run).stdout;
    assert_eq!(late.matches(",layer ").count(), 50, "{late}");
}

/// @relation(DATA-30, scope=function)
#[test]
fn a_hash_in_a_configuration_gives_one_supervised_row_and_incidents_and_open_ranges_have_the_id() {
    let toml = "range = [{name = 'capture frame #', max = '20 ms'}, {name = 'decode #'}]";
    let run = scenario(PROGRAM, "supervised").configured(toml).succeed();
    let report = run.report();
    report.assert_ranges(&[(":capture frame #", 10), (":decode #", 10)]);
    let misses = [":capture frame #", ":decode #"].map(|it| report.range(it).misses);
    assert_eq!(misses, [Some(1), None]);
    let (report, incidents) = (parsed("report", run.path(LOG)), parsed("incidents", run.path(LOG)));
    assert_eq!(json!([report["open"][0]["id"], report["unmatched"]]), json!(["10", []]));
    let incident = &incidents["incidents"][0];
    let spans = incident["spans"].as_array().unwrap();
    let inner = spans.iter().find(|it| it["duration_ns"] == 30_000_000 && it["depth"] == 1);
    assert_eq!(json!([incident["id"], inner.unwrap()["id"]]), json!(["5", "105"]));
    assert!(command(&["incidents"], &run).stdout.contains("decode #, id 105"));
    assert!(command(&["report"], &run).stdout.contains("capture frame #, id 10"));
}

#[test]
fn gate_holds_a_hash_against_rows_that_were_too_few_to_fold() {
    let run = scenario(PROGRAM, "supervised").succeed();
    assert_eq!(run.report().count(":decode 105"), 1);
    let status = |name: &str, max: &str| {
        let toml = format!("range = {{name = '{name}', max = '{max}'}}");
        fs::write(run.path("gate.toml"), toml).unwrap();
        let gate = rangekeeper(&["gate", "-c"]).arg(run.path("gate.toml"));
        gate.arg(run.path(LOG)).run().status.code()
    };
    for name in ["decode #", "dec* #"] {
        assert_eq!([status(name, "31 ms"), status(name, "29 ms")], [Some(0), Some(1)]);
    }
}

/// The model knows which numbers it made up as things and which as ids. The product has to tell.
///
/// @relation(DATA-14, scope=function)
#[test]
fn random_mixes_of_things_and_ids_give_the_rows_of_the_reference_model() {
    let forms: [fn(u64, u64) -> String; 6] = [
        |frame, _| format!("{frame}"),
        |frame, _| format!("{}", 1_700_000_000_000_000 + frame * 33_333_333),
        |frame, _| format!("{}.{:06}", 1_798_595_890 + frame / 30, frame % 30 * 33_333),
        |_, random| format!("{:08x}", random as u32),
        |frame, _| format!("{:#x}", 0x55d0_c0ff_0000 + frame * 64),
        |_, it| {
            format!("{:08x}-{:04x}-4{:03x}-a456-{:012x}", it >> 32, it as u16, it >> 52, it >> 16)
        },
    ];
    let shapes = [
        "{name}_{thing} got {id}",
        "{name} {id} on lane {thing}",
        "[{name}{thing}] id={id} again {id}",
        "{name} {thing}",
        "{name}: {id}",
    ];
    for seed in 0..8 {
        let mut random = fastrand::Rng::with_seed(seed);
        let frames = [20, 60, 400, 1500][seed as usize % 4];
        let families = Vec::from_iter((0..random.usize(3..12)).map(|index| {
            let shape = shapes[random.usize(0..shapes.len())];
            let things = [1, 2, 4, 30, 120][random.usize(0..if frames > 400 { 4 } else { 5 })];
            let form = forms[random.usize(0..forms.len())];
            let shape = shape.replace("{name}", &format!("job{}x", crate::lettered(index)));
            let things = if shape.contains("{thing}") { things } else { 1 };
            (things, shape, form, random.u64(0..frames / 10))
        }));
        let (mut names, mut rows) = (Vec::new(), BTreeMap::<_, [u64; 2]>::new());
        for frame in 0..frames {
            for (things, shape, form, _) in families.iter().filter(|family| frame >= family.3) {
                let id = form(frame, random.u64(..));
                for thing in 0..*things {
                    let (name, ticks) =
                        (shape.replace("{thing}", &thing.to_string()), random.u64(1..1000));
                    let [count, total] = rows.entry(name.replace("{id}", "#")).or_default();
                    (*count, *total) = (*count + 1, *total + ticks);
                    names.push((name.replace("{id}", &id), ticks));
                }
            }
        }
        let report = run_names(&names).report();
        let found = report.ranges.iter().map(|row| (row.name.clone(), [row.count, row.total_ns]));
        let found = BTreeMap::from_iter(found);
        let wrong = found.iter().filter(|(name, figures)| rows.get(*name) != Some(figures));
        assert!(found == rows, "seed {seed}: {:?}", Vec::from_iter(wrong.take(10)));
        report.assert_clean();
    }
}
