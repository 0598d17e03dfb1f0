//! The worked example of docs/wire-format.md, whose bytes were derived without this code.

use crate::{feed, json, rangekeeper};
use rangekeeper_core::frame::records::*;
use rangekeeper_core::frame::write::FrameBuilder;
use rangekeeper_core::model::row_kind;
use serde_json::json;

fn worked_example() -> Vec<u8> {
    hex_block(0)
}

pub fn hex_block(index: usize) -> Vec<u8> {
    let manual = include_str!("../../../docs/wire-format.md");
    let example = manual.split("```hex").nth(index + 1).unwrap();
    let mut bytes = Vec::new();
    for line in example.lines().take_while(|line| *line != "```") {
        let line = line.split('#').next().unwrap();
        let (digits, times) = line.split_once('*').unwrap_or((line, "1"));
        let once = digits.split_whitespace().map(|byte| u8::from_str_radix(byte, 16).unwrap());
        bytes.extend(Vec::from_iter(once).repeat(times.trim().parse().unwrap()));
    }
    bytes
}

/// @relation(DATA-22, scope=function)
#[test]
fn the_writer_gives_the_worked_bytes() {
    let header = Header { run: 7, monotonic_ns: 2000, window_ns: 1000, ..Header::default() };
    let name = Text { space: space::ROW, id: 1, cut: false, total: 4, offset: 0 };
    let slice = Histogram { row: 1, precision: 4, total: 3, offset: 0, first_bucket: 18 };
    let mut frame = FrameBuilder::<256>::new();
    for record in [
        Record::Header(header),
        Record::Row(crate::logs::row(1, row_kind::PUSH_POP)),
        Record::Text(name, b"plan"),
        Record::Lifetime(1, crate::logs::timing(&[18, 20, 20])),
        Record::Histogram(slice, &[1, 0, 1, 2]),
        Record::End(end::FINISHED),
    ] {
        frame.push(&record).unwrap();
    }
    assert_eq!(frame.finish()[..], worked_example());
}

#[test]
fn the_worked_bytes_give_their_report() {
    let range = &json(&worked_example(), &[])["ranges"][0];
    let figures = ["name", "count", "total_ns", "min_ns", "p50_ns"].map(|field| &range[field]);
    assert_eq!(json!(figures), json!(["plan", 3, 58, 18, 20]));
}

#[test]
fn dump_prints_a_line_for_each_frame() {
    let out = feed(&mut rangekeeper(&["dump"]), &worked_example().repeat(2)).out;
    let lines = out.lines().map(|line| serde_json::from_str(line).unwrap());
    let expected = [0, 256].map(|offset| {
        json!({
            "offset": offset, "version": 1, "size": 256, "run": "0000000000000007", "sequence": 0,
            "window": 0, "monotonic_ns": 2000, "wall_ns": 0, "window_ns": 1000,
            "records": [
                { "record": "row", "row": 1, "kind": 1, "domain": 0, "category": 0 },
                { "record": "text", "space": 1, "id": 1, "cut": false, "total": 4, "offset": 0,
                  "text": "plan" },
                { "record": "lifetime", "row": 1, "count": 3, "total_ns": 58, "self_ns": 58,
                  "min_ns": 18, "max_ns": 20, "squares_ns2": "1124", "tallied": 0 },
                { "record": "histogram", "row": 1, "precision": 4, "total": 3, "offset": 0,
                  "first_bucket": 18, "buckets": [[18, 1], [20, 2]] },
                { "record": "end", "reason": 1 },
            ],
        })
    });
    assert_eq!(lines.collect::<Vec<serde_json::Value>>(), expected);
}
