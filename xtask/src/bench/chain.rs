//! The time and memory of joining a chain, on a simulation of three processes at 30 Hz.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use rangekeeper_core::frame::records::{Header, Record, Row, Text, end, fact, space};
use rangekeeper_core::frame::stages::{NUMBERS, Packed, Passage};
use rangekeeper_core::frame::write::FrameBuilder;
use rangekeeper_core::model::row_kind;
use rangekeeper_core::rules::blob::Blob;

use super::decoder::measure;
use super::program::Workshop;

const STAGES: [&str; 3] = ["capture", "detect", "actuate"];
const DAY_SECONDS: u64 = 86_400;
const RATE: u64 = 30;
const SECOND_NS: u64 = 1_000_000_000;

pub fn bench(workshop: &Workshop, shortening: u64) -> Result<()> {
    let folder = tempfile::tempdir_in(&workshop.folder)?;
    let [source, compiled, logs, out] =
        ["toml", "rkc", "logs", "out"].map(|it| folder.path().join(it));
    fs::write(&source, format!("chain = {{ name = 'c', stages = {STAGES:?} }}"))?;
    crate::run(workshop.command().arg("compile").arg(source).arg("--out").arg(&compiled))?;
    let compiled = fs::read(compiled)?;
    let chains = Blob::open(&compiled).map_err(|refusal| anyhow!("{refusal:?}"))?.head.chains;
    let seconds = DAY_SECONDS / shortening;
    fs::create_dir(&logs)?;
    (0..STAGES.len()).try_for_each(|it| write_log(it, chains, seconds, &logs.join(STAGES[it])))?;

    let (took, kib) =
        measure(workshop.command().args(["report", "-fjson", "--out"]).args([&out, &logs]), 0)?;
    let report: serde_json::Value = serde_json::from_slice(&fs::read(out)?)?;
    ensure!(report["chains"][0]["count"] == seconds * RATE, "not every input was joined");
    println!(
        "A chain of three processes at {RATE} Hz, {seconds} s: {took:.1} s, peak {:.0} MiB\n",
        kib as f64 / 1024.0
    );
    Ok(())
}

fn write_log(stage: usize, chains: &[u8], seconds: u64, path: &Path) -> Result<()> {
    let (mut file, mut frame) = (BufWriter::new(File::create(path)?), FrameBuilder::<1024>::new());
    let text = |space, id, bytes: &[u8]| Text {
        space,
        id,
        cut: false,
        total: bytes.len() as u16,
        offset: 0,
    };
    let texts = [
        (space::ROW, 1, STAGES[stage].as_bytes()),
        (space::CHAINS, 1, chains),
        (space::FACT, fact::BOOT_ID, b"boot"),
    ];
    for window in 0..seconds {
        let (run, monotonic_ns) = (1 + stage as u64, (window + 1) * SECOND_NS);
        let header = Header {
            run,
            sequence: window,
            window,
            monotonic_ns,
            wall_ns: 0,
            window_ns: SECOND_NS,
        };
        let pack = |first: u64| {
            let mut packed = Packed::new(monotonic_ns);
            for id in first..first + 6 {
                let (number, end_ns) =
                    ((id % u64::from(NUMBERS)) as u16, id * SECOND_NS / RATE + run * 8_000_000);
                packed.push(&Passage {
                    row: 1,
                    number,
                    has_id: true,
                    end_ns,
                    duration_ns: 5_000_000 + id % 999_983,
                    id,
                })?;
            }
            Some(packed)
        };
        let packed: Option<Vec<_>> =
            (window * RATE..(window + 1) * RATE).step_by(6).map(pack).collect();
        let packed = packed.context("a record is full")?;
        let mut records = vec![
            Record::Header(header),
            Record::Row(Row { row: 1, kind: row_kind::PUSH_POP, domain: 0, category: 0 }),
        ];
        records.extend(texts.map(|(space, id, bytes)| Record::Text(text(space, id, bytes), bytes)));
        records.extend(packed.iter().map(|it| Record::Stages(it.bytes())));
        records.extend((window + 1 == seconds).then_some(Record::End(end::FINISHED)));
        records
            .iter()
            .try_for_each(|record| frame.push(record).map(drop))
            .context("a frame is full")?;
        file.write_all(frame.finish())?;
    }
    Ok(file.flush()?)
}
