//! An MCAP file with a topic for each row, and one for incidents. Messages are JSON, with schemas.

mod schemas;

use super::{Exporter, Origin, Passage, Sample};
use crate::command::incident::Incident;
use crate::command::render::incidents::words;
use crate::decode::When;
use crate::report::{Identity, Number, Report, Row};
use crate::text;
use anyhow::{Context, Result, ensure};
use mcap::records::{MessageHeader, Metadata};
use mcap::write::NoSeek;
use mcap::{Compression, WriteOptions, Writer};
use schemas::{INCIDENT, RANGE, Schema, VALUES};
use serde_json::{Map, json};
use std::collections::BTreeMap;
use std::io::Write;

/// MCAP numbers its channels with 16 bits.
const MOST_ROWS: usize = 65_000;
const CHUNK_BYTES: u64 = 4 << 20;

struct Message(Map<String, serde_json::Value>);

pub struct Bag<W: Write> {
    writer: Writer<NoSeek<W>>,
    /// By a row's place in the report, and last for incidents: its topic, and its channel once it has one.
    topics: Vec<(String, Option<MessageHeader>)>,
}

impl<W: Write> Bag<W> {
    pub fn new(out: W, report: &Report) -> Result<Self> {
        ensure!(
            report.rows().count() <= MOST_ROWS,
            "MCAP has topics for {MOST_ROWS} rows: choose some with --name or --domain"
        );
        let options =
            WriteOptions::new().library(concat!("rangekeeper ", env!("CARGO_PKG_VERSION")));
        let options = options.compression(Some(Compression::Zstd)).compression_threads(0);
        let mut writer =
            options.chunk_size(Some(CHUNK_BYTES)).disable_seeking(true).create(NoSeek::new(out))?;
        for run in &report.runs {
            let facts = [("run".into(), run.id.to_string())].into_iter();
            let facts = facts.chain(run.executable.clone().map(|path| ("executable".into(), path)));
            let labels =
                run.labels.iter().map(|(key, text)| (format!("label:{key}"), text.clone()));
            let metadata = facts.chain(labels).collect();
            writer.write_metadata(&Metadata { name: "rangekeeper.run".into(), metadata })?;
        }
        let numbered = |name, nth| format!("{name}__{nth}");
        let topics = text::distinct(report.rows().map(|row| topic(row.id())), numbered);
        let topics = topics.chain(["/rangekeeper/incidents".into()]).map(|topic| (topic, None));
        Ok(Self { writer, topics: topics.collect() })
    }

    fn write(
        &mut self,
        place: usize,
        schema: &Schema,
        row: Option<Row<'_>>,
        time: u64,
        message: &Message,
    ) -> Result<()> {
        let (topic, channel) = self.topics.get_mut(place).context("a row without a topic")?;
        let header = match channel {
            Some(header) => header,
            None => {
                let schema =
                    self.writer.add_schema(schema.0, "jsonschema", schema.json().as_bytes())?;
                let names = row.map(names).unwrap_or_default();
                let channel_id = self.writer.add_channel(schema, topic, "json", &names)?;
                let (sequence, log_time, publish_time) = Default::default();
                channel.insert(MessageHeader { channel_id, sequence, log_time, publish_time })
            }
        };
        (header.sequence, header.log_time, header.publish_time) =
            (header.sequence.wrapping_add(1), time, time);
        Ok(self.writer.write_to_known_channel(header, &serde_json::to_vec(&message.0)?)?)
    }
}

impl<W: Write> Exporter for Bag<W> {
    fn sample(&mut self, sample: &Sample<'_>) -> Result<()> {
        let Sample { origin, window, place, row, figures } = *sample;
        let (header, timing, values, found) =
            (&window.header, &figures.times.timing, &figures.values, figures.findings);
        let mut message = Message::about(origin, row.id());
        message.add("window", header.window).add("window_ns", header.window_ns);
        message.add("late", found.map(|it| it.late)).add("missing", found.map(|it| it.missing));
        message.add("early", found.map(|it| it.early)).add("stale", found.map(|it| it.stale));
        message.add("oldest_ns", figures.oldest_ns()).add("max_age_ns", origin.max_age_ns(figures));
        let schema = if row.durations().is_some() {
            let mean_ns = (timing.count > 0).then(|| timing.total_ns as f64 / timing.count as f64);
            message.add("count", figures.sum(timing.count));
            message.add("total_ns", figures.sum(timing.total_ns)).add("mean_ns", mean_ns);
            message.add("min_ns", figures.times.min_ns()).add("max_ns", figures.times.max_ns());
            for (name, percent) in [("p50_ns", 50), ("p90_ns", 90), ("p99_ns", 99)] {
                message.add(name, figures.times.percentile_ns(percent));
            }
            message.add("percentile_samples", figures.times.histogram.samples());
            message.add("budget_ns", origin.budget_ns(figures)).add("misses", figures.misses());
            message.add("stalls", found.map(|it| it.stalls));
            &RANGE
        } else {
            let [last, min, max] =
                [values.last, values.min, values.max].map(|it| json!(Number(it)));
            message.add("count", figures.sum(values.count)).add("last", last);
            message.add("min", min).add("mean", figures.mean_value()).add("max", max);
            let [least, greatest] = origin.value_limits(figures);
            message.add("budget_min", least).add("budget_max", greatest);
            message.add("misses", figures.value_misses());
            &VALUES
        };
        let when = origin.run.calendar.when(header, header.monotonic_ns);
        self.write(place, schema, Some(row), time(when, header.monotonic_ns), &message)
    }

    fn passage(&mut self, _: &Passage<'_>) -> Result<()> {
        Ok(())
    }

    fn incident(&mut self, origin: Origin<'_>, incident: &Incident) -> Result<()> {
        let summary = &incident.summary;
        let mut message = Message::about(origin, &summary.id);
        message.add("number", summary.number).add("alarm", json!(summary.alarm));
        message.add("observed_ns", summary.observed_ns).add("limit_ns", summary.limit_ns);
        if summary.alarm.is_of_value() {
            message.add("value", json!(summary.payload)).add("limit_value", summary.limit_value);
        }
        let diagnosis = words::diagnosis(incident).join(" ");
        message.add("message", format!("{}. {diagnosis}", words::event(summary)));
        let time = time(summary.when, summary.monotonic_ns);
        self.write(self.topics.len() - 1, &INCIDENT, None, time, &message)
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        self.writer.finish()?;
        Ok(())
    }
}

/// That of the vehicle's other data, where the log knows it.
fn time(when: When, monotonic_ns: u64) -> u64 {
    when.paired_ns().unwrap_or(monotonic_ns)
}

/// Only what Foxglove's paths take without quotes. It never has two underscores in a row.
fn topic(id: &Identity) -> String {
    let names = [&id.domain, &id.name, &id.category].into_iter().filter(|name| !name.is_empty());
    let steps = names.map(|name| {
        let text = name.text();
        let words =
            text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let step = words.collect::<Vec<_>>().join("_");
        format!("/{}", if step.is_empty() { "_" } else { &step })
    });
    let class = match id.kind {
        kind if kind.is_gpu_work() => "gpu",
        kind if kind.is_instant() => kind.name(),
        _ => "range",
    };
    format!("/rangekeeper/{class}{}", steps.collect::<String>())
}

fn names(row: Row<'_>) -> BTreeMap<String, String> {
    let id = row.id();
    let names = [&id.domain, &id.category, &id.name, row.logged_name()].map(|name| name.text());
    let names = ["domain", "category", "name", "symbol"].map(String::from).into_iter().zip(names);
    names.chain([("kind".into(), id.kind.name().into())]).collect()
}

impl Message {
    fn about(origin: Origin<'_>, id: &Identity) -> Self {
        let mut message = Self(Map::new());
        message.add("run", origin.summary.id.to_string());
        message.add("domain", id.domain.text()).add("name", id.name.text());
        message
    }

    /// A figure that is not known is left out, so that a plot has no point for it.
    fn add(&mut self, name: &'static str, value: impl Into<serde_json::Value>) -> &mut Self {
        let value = value.into();
        if !value.is_null() {
            self.0.insert(name.into(), value);
        }
        self
    }
}
