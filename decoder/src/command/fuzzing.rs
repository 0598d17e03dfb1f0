//! What the fuzz targets call: the commands' work on bytes in memory. **Internal.**

use crate::command::chain;
use crate::command::diff::{self, Diff};
use crate::command::gate::{self, Limits};
use crate::command::incident::{self, Choice, Spool};
use crate::command::render::{self, Format, Medium, NsysReport, incidents, json};
use crate::command::select::{Patterns, Selection};
use crate::command::source::Source;
use crate::command::{config, export, html};
use crate::decode::{Log, Replay, TakeWindow};
use crate::input::{Frame, read_stream};
use crate::report::{Configuration, GroupKey, Grouping, Report};
use anyhow::Result;
use clap::{Parser, ValueEnum};
use std::sync::LazyLock;

pub use crate::text::is_active;

/// Something that a command would print to a terminal.
pub enum Output {
    Text(String),
    Json(String),
    Csv(Vec<u8>),
}

#[derive(Parser)]
struct Defaults<T: clap::Args> {
    #[command(flatten)]
    options: T,
}

static CHOICE: LazyLock<Choice> = LazyLock::new(|| Defaults::parse_from([""]).options);

const NARROW: Option<usize> = Some(60);
const LIMITS: &str = "range = {name = '*', max = '1 ms', min = '9 ns', tolerate = '2 of 9', period = '1 s', min_period = '1 ms', p99 = '1 us'}
    value = {name = '*', min = -1, max = 0.5, tolerate = '2 of 9'}
    gpu = {name = '*', max = '1 ms', min = '9 ns', p50 = '1 us'}";

/// All that `report` and `incidents` print for a file, in every format, or why they refuse it.
pub fn read_log(bytes: &[u8]) -> Vec<Output> {
    with_log(bytes, |log, (spool, _), outputs| {
        reports(log, outputs)?;
        explain_incidents(log, spool, outputs)
    })
}

/// The same for the commands that read it twice.
pub fn read_windows(bytes: &[u8]) -> Vec<Output> {
    with_log(bytes, |log, spool, outputs| use_windows(bytes, log, spool, outputs))
}

fn with_log(
    bytes: &[u8],
    work: impl FnOnce(&Log, (&Spool, &chain::Spool), &mut Vec<Output>) -> Result<()>,
) -> Vec<Output> {
    let (mut log, spool, mut outputs) = (Log::default(), Spool::default(), Vec::new());
    let stages = chain::Spool::default();
    let keep = |frame: &Frame<'_>| spool.add(frame).and_then(|()| stages.add(frame));
    let mut add = |frame: &Frame<'_>| if log.add(frame)? { keep(frame) } else { Ok(()) };
    let result = read_stream("bytes", bytes, &mut add).and_then(|reading| {
        log.damage = reading.damage;
        log.settle(&mut |frame| keep(frame))?;
        let chains = (&chain::logged(&log)[..], chain::Inputs::Configured);
        log.chains = chain::join(&log, &stages, chains, &mut |_, _| Ok(()))?;
        work(&log, (&spool, &stages), &mut outputs)
    });
    outputs.extend(result.err().map(|error| Output::Text(format!("{error:#}"))));
    outputs
}

fn reports(log: &Log, outputs: &mut Vec<Output>) -> Result<()> {
    let report = |key: Option<GroupKey>, is_nsys| {
        let keys = key.into_iter().collect();
        let grouping = Grouping { keys, merge_categories: is_nsys, ..Grouping::default() };
        let mut report = Report::new(log, grouping, is_nsys);
        Selection::default().apply(&mut report);
        report
    };
    let mut show = |report: &Report, format: Format, nsys, columns| {
        let bytes = format.render(report, nsys, Medium { is_terminal: true, columns })?;
        outputs.push(match format {
            Format::Table => Output::Text(String::from_utf8(bytes).expect("a table is UTF-8")),
            Format::Json => Output::Json(String::from_utf8(bytes).expect("JSON is UTF-8")),
            Format::Csv | Format::NsysCsv => Output::Csv(bytes),
        });
        outputs.extend(format.warnings(report, nsys).into_iter().map(Output::Text));
        anyhow::Ok(())
    };
    for (key, columns) in [(None, NARROW), (Some(GroupKey::Run), None)] {
        let report = report(key, false);
        for format in [Format::Table, Format::Json, Format::Csv] {
            show(&report, format, NsysReport::default(), columns)?;
        }
    }
    let report = report(None, true);
    NsysReport::value_variants().iter().try_for_each(|it| show(&report, Format::NsysCsv, *it, None))
}

fn explain_incidents(log: &Log, spool: &Spool, outputs: &mut Vec<Output>) -> Result<()> {
    let report = Report::merged(log);
    let all = incident::explain(log, &report, spool, &CHOICE, None)?;
    for (expand, columns) in [(false, NARROW), (true, None)] {
        outputs.push(Output::Text(incidents::render(&all, &report, expand, columns)));
    }
    outputs.push(Output::Json(json::pretty(&all)?));
    outputs
        .extend(all.warnings.iter().cloned().chain(incidents::caveats(&report)).map(Output::Text));
    Ok(())
}

fn use_windows(
    bytes: &[u8],
    log: &Log,
    (spool, stages): (&Spool, &chain::Spool),
    outputs: &mut Vec<Output>,
) -> Result<()> {
    let replay = &|take: TakeWindow<'_>| {
        let mut replay = Replay::new(log);
        read_stream("bytes", bytes, &mut |frame| replay.add(frame, take))?;
        assert!(replay.finish(take)?, "the same bytes have the same frames");
        Ok(())
    };
    let (report, rows) = (&Report::merged(log), &Patterns::default());
    let source = Source { log, report, incidents: spool, rows, replay };
    outputs.push(Output::Json(html::data(&source, None)?));
    for format in export::Format::value_variants() {
        outputs.extend(
            format.export(&source, stages, &mut std::io::sink())?.into_iter().map(Output::Text),
        );
    }
    let sides = [diff::measure(log, report, replay)?, diff::measure(log, report, replay)?];
    outputs.push(Output::Text(diff::table::render(
        &Diff::new(sides, 5.0),
        diff::table::Extent::All,
        NARROW,
    )));

    let suggested = gate::suggest::suggest(log, replay).map(|(toml, _)| toml).ok();
    for toml in [LIMITS].into_iter().chain(suggested.as_deref()) {
        let limits =
            Limits::parse("limits", toml.as_bytes()).expect("a suggestion is a configuration");
        let verdict = gate::evaluate(log, &limits, &gate::Circumstances::default(), replay)?;
        outputs.push(Output::Text(gate::table::render(&verdict, true, NARROW)));
        outputs.push(Output::Text(String::from_utf8(gate::junit::render(&verdict)?)?));
    }
    outputs.extend(suggested.map(Output::Text));
    Ok(())
}

/// What `compile` makes of a file, if it accepts it, and what it prints.
pub fn compile(bytes: &[u8]) -> (Option<Vec<u8>>, Output) {
    match config::of_bytes("bytes", bytes.to_vec()) {
        Ok(config::Compiled { bytes: compiled, .. }) => {
            let blob = config::open(&compiled).expect("what was accepted opens");
            let shown = render::configuration::whole(&Configuration::of_blob(&blob), NARROW);
            (Some(compiled), Output::Text(shown))
        }
        Err(error) => (None, Output::Text(format!("{error:#}"))),
    }
}
