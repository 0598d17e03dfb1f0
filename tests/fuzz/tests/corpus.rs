//! Replays the corpus through the targets, which panic if the product breaks a promise.

use std::fs;
use std::path::Path;

use rangekeeper_core::frame::read::{self, Skipped};

fn replay(name: &str, mut target: impl FnMut(&[u8])) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(name);
    let inputs: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!inputs.is_empty());
    for input in inputs {
        println!("{}", input.display());
        target(&fs::read(input).unwrap());
    }
}

#[test]
fn any_file_gives_a_report_or_a_message() {
    replay("scanner", rangekeeper_fuzz::scanner);
}

#[test]
fn any_records_give_a_report_in_every_format() {
    replay("records", rangekeeper_fuzz::records);
}

#[test]
fn any_records_give_a_page_a_verdict_a_diff_and_exports() {
    replay("windows", rangekeeper_fuzz::windows);
}

#[test]
fn the_library_takes_what_the_compiler_accepts() {
    replay("configuration", rangekeeper_fuzz::configuration);
}

/// @relation(DET-12, scope=function)
#[test]
fn a_compiled_configuration_is_taken_whole_or_not_at_all() {
    replay("blob", rangekeeper_fuzz::blob);
}

#[test]
fn the_log_of_any_calls_agrees_with_the_model() {
    replay("nvtx", rangekeeper_fuzz::nvtx);
}

#[test]
fn any_name_has_its_fields_and_the_same_row_on_every_way() {
    replay("names", rangekeeper_fuzz::names);
}

/// A fuzzer seldom finds a record that makes sense together with its row, its names and its window.
#[test]
fn the_corpus_has_every_kind_of_record() {
    for name in ["records", "windows"] {
        let mut found = Vec::new();
        replay(name, |bytes| found.extend(rangekeeper_fuzz::kinds_in(bytes)));
        let exists = |kind: &u8| {
            !matches!(read::records(&[*kind, 0]).next(), Some(Err(Skipped::Unknown(_))))
        };
        let missing = (1..=u8::MAX).filter(exists).filter(|kind| !found.contains(kind));
        assert_eq!(Vec::from_iter(missing), [0; 0], "{name}");
    }
}
