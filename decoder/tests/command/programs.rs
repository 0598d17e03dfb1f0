//! Rows of one name in several programs.

use crate::gate::checks;
use crate::logs::{Writer, single};
use crate::supervised::MS;
use crate::{among, assert_says, json, report, unwrapped};

fn program(run: u64, name: &str, publish_ns: u64) -> Vec<u8> {
    let mut log = Writer::new(run);
    log.program(name, "one").range(1, "publish").samples(1, &[publish_ns; 30]);
    log.usual(2, "spin", 1, 1).usual(3, name, 1, 1).finish()
}

fn both(camera_ns: u64) -> Vec<u8> {
    [program(1, "camera", camera_ns), program(2, "planner", 290_000)].concat()
}

#[test]
fn the_table_says_which_rows_merge_programs_and_how_those_differ() {
    let said = [
        "\"publish\" merges programs that differ: its p50 is 290 µs in planner, 76.0 µs in camera.",
        "Several programs are merged in \"spin\" too. --group-by process",
    ];
    assert_says(&unwrapped(&report(&both(76_000), &[]).out), &said);
    assert_eq!(json(&both(76_000), &["--name=publish"])["ranges"][0]["count"], 60);
    let restarted = [program(1, "camera", 76_000), program(2, "camera", MS)].concat();
    for table in [report(&both(76_000), &["--group-by=process"]), report(&restarted, &[])] {
        assert!(!table.out.contains("programs"), "{}", table.out);
    }
}

#[test]
fn a_suggestion_has_an_entry_for_each_program() {
    let suggest = |log: &[u8]| among(&[("log", log)], &["gate", "--suggest", "log"]).0.succeeded();
    let toml = suggest(&both(76_000)).out;
    assert_says(
        &toml,
        &["process = \"camera\"\ndomain = \"\"\nname = \"publish\"\np50 = \"140 µs\""],
    );
    assert_eq!(toml.matches("process = ").count(), 2);
    let failed =
        |log| checks(&both(log), &toml, &[]).iter().filter(|it| !it.ends_with("passed")).count();
    assert_eq!([failed(76_000), failed(200_000)], [0, 1]);

    let nameless = suggest(&[both(76_000), single(3, "publish", MS)].concat());
    assert_says(&nameless.err, &["\"publish\" has one entry for several programs"]);
}
