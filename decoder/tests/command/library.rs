//! The library gives what the command does.

use crate::{file_with, json, logs};
use rangekeeper::Decoder;

#[test]
fn a_decoder_merges_files_and_streams_as_the_command_does() {
    let (file, more) =
        (file_with([&logs::robot()[..], b"noise"].concat()), logs::single(2, "plan", 5));
    let mut decoder = Decoder::new();
    decoder.read_path(&file).unwrap();
    decoder.read(&more[..]).unwrap();
    assert!(decoder.read(&b"text"[..]).unwrap_err().to_string().contains("not a Rangekeeper log"));

    let report = decoder.report();
    let plan = report.ranges().next().unwrap();
    assert_eq!((plan.name.as_str(), plan.count, plan.total_ns), ("plan", 2, 60_000_005));
    assert_eq!(Vec::from_iter(report.health()), [("skipped_bytes".into(), 5)]);
    let both = [&logs::robot()[..], b"noise", &more].concat();
    assert_eq!(serde_json::to_value(&report).unwrap(), json(&both, &[]));
}
