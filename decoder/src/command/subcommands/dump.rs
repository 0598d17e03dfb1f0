//! `rangekeeper dump`: frames as they are, repeated ones included.

use super::warn;
use crate::command::render::json;
use crate::input::{Damage, Frame, Input};
use crate::report::{Number, RunId, id_text};
use crate::text;
use anyhow::{Context, Result};
use clap::Args;
use rangekeeper_core::frame::read::{self, Skipped};
use rangekeeper_core::frame::records::{Header, Record};
use rangekeeper_core::frame::stages::{self, Passage};
use rangekeeper_core::model::{self, Budget, Findings, Rule, Timing, Values};
use serde_json::{Value, json};
use std::io::{self, Write};
use std::path::PathBuf;

#[derive(Args)]
pub struct Arguments {
    /// Logs, bags or folders to read; - or none is standard input
    #[arg(value_name = "LOG")]
    logs: Vec<PathBuf>,
}

/// Returns the exit status.
pub fn main(arguments: &Arguments) -> Result<u8> {
    // Line-buffered, so that the frames of a growing log show as they come.
    let (mut out, mut status) = (io::stdout().lock(), 0);
    for input in Input::each(&arguments.logs) {
        let input = input?;
        let reading = input.read(&mut |frame| {
            let text = json::finish(&serde_json::to_string(&line(frame))?);
            out.write_all(text.as_bytes()).context("standard output")
        })?;
        status = status.max(super::read::warn_of_skipped(&reading));
        let Damage { frames, bytes, containers } = reading.damage;
        if reading.damage != Damage::default() {
            warn(format_args!(
                "{}: skipped_bytes = {bytes}, damaged_frames = {frames}, damaged_containers = {containers}",
                input.name
            ));
        }
    }
    Ok(status)
}

fn line(frame: &Frame<'_>) -> Value {
    let place =
        json!({ "offset": frame.offset, "version": frame.version, "size": frame.bytes.len() });
    let mut line = join(place, json!(frame.header));
    line["run"] = json!(RunId(frame.header.run));
    if let Some(preview) = frame.preview {
        line["preview"] = json!(preview);
    }
    line["records"] = frame.records().map(|it| record(&frame.header, it)).collect();
    line
}

fn record(header: &Header, record: Result<Record<'_>, Skipped>) -> Value {
    let (name, fields) = match record {
        Err(Skipped::Unknown(kind)) => ("unknown", json!({ "kind": kind })),
        Err(Skipped::Malformed(kind)) => ("malformed", json!({ "kind": kind })),
        Ok(Record::Header(header)) => ("header", json!(header)),
        Ok(Record::Preview(header, preview)) => ("preview", join(json!(header), json!(preview))),
        Ok(Record::Run(run)) => ("run", json!(run)),
        Ok(Record::Health(counter)) => ("health", json!(counter)),
        Ok(Record::Row(row)) => ("row", json!(row)),
        Ok(Record::Text(slice, bytes)) => {
            ("text", join(json!(slice), json!({ "text": text::from_bytes(bytes) })))
        }
        Ok(Record::Window(row, all)) => ("window", timing(row, &all)),
        Ok(Record::Lifetime(row, all)) => ("lifetime", timing(row, &all)),
        Ok(Record::Worst(row, it)) => ("worst", of_row(row, instance(&it))),
        Ok(Record::Histogram(slice, counts)) => {
            let buckets: Vec<_> = read::bucket_counts(slice.first_bucket, counts).collect();
            ("histogram", join(json!(slice), json!({ "buckets": buckets })))
        }
        Ok(Record::WindowValues(row, all)) => ("window_values", values(row, &all)),
        Ok(Record::LifetimeValues(row, all)) => ("lifetime_values", values(row, &all)),
        Ok(Record::WindowLaunches(row, all)) => ("window_launches", of_row(row, json!(all))),
        Ok(Record::LifetimeLaunches(row, all)) => ("lifetime_launches", of_row(row, json!(all))),
        Ok(Record::Configuration(it)) => ("configuration", json!(it)),
        Ok(Record::Rule(it)) => ("rule", rule(&it)),
        Ok(Record::WindowFindings(row, all)) => ("window_findings", findings(row, &all)),
        Ok(Record::LifetimeFindings(row, all)) => ("lifetime_findings", findings(row, &all)),
        Ok(Record::WindowPeriods(row, all)) => ("window_periods", timing(row, &all)),
        Ok(Record::LifetimePeriods(row, all)) => ("lifetime_periods", timing(row, &all)),
        Ok(Record::Open(row, it)) => ("open", of_row(row, instance(&it))),
        Ok(Record::State(it)) => ("state", json!(it)),
        Ok(Record::Timeouts(it)) => ("timeouts", json!(it)),
        Ok(Record::Incident(it)) => ("incident", with_instance(json!(it), &it.instance)),
        Ok(Record::Span(it)) => ("span", with_instance(json!(it), &it.instance)),
        Ok(Record::RepeatingIds(row)) => ("repeating_ids", json!({ "row": row })),
        Ok(Record::WindowCalls(pair, all)) => ("window_calls", join(json!(pair), json!(all))),
        Ok(Record::LifetimeCalls(pair, all)) => ("lifetime_calls", join(json!(pair), json!(all))),
        Ok(Record::Stages(bytes)) => {
            let each = stages::unpack(header.monotonic_ns, bytes).map(|it| {
                let Passage { row, number, has_id, end_ns, duration_ns, id } = it;
                let times = json!({ "end_ns": end_ns, "duration_ns": duration_ns });
                join(json!({ "row": row, "number": number, "id": has_id.then_some(id) }), times)
            });
            ("stages", json!({ "instances": Vec::from_iter(each) }))
        }
        Ok(Record::Earlier(it)) => ("earlier", json!(it)),
        Ok(Record::Reading(number, it)) => {
            ("reading", join(json!({ "incident": number }), json!(it)))
        }
        Ok(Record::End(reason)) => ("end", json!({ "reason": reason })),
    };
    join(json!({ "record": name }), fields)
}

fn of_row(row: u16, fields: Value) -> Value {
    join(json!({ "row": row }), fields)
}

fn rule(rule: &Rule) -> Value {
    let Budget { min_period_ns, min_value, max_value, age, .. } = rule.budget;
    let tail = json!({ "age": age, "min_period_ns": min_period_ns, "min_value": min_value, "max_value": max_value });
    join(json!(rule), json!({ "budget": join(json!(rule.budget), tail) }))
}

fn findings(row: u16, all: &Findings) -> Value {
    let Findings { value_rule, early, overdue_ns, stale, oldest_ns, .. } = all;
    let tail = json!({ "value_rule": value_rule, "early": early, "overdue_ns": overdue_ns });
    of_row(row, join(join(json!(all), tail), json!({ "stale": stale, "oldest_ns": oldest_ns })))
}

fn with_instance(fields: Value, it: &model::Instance) -> Value {
    join(fields, json!({ "instance": instance(it) }))
}

fn instance(instance: &model::Instance) -> Value {
    let model::Detail { is_scope, id } = instance.detail;
    let more =
        json!({ "payload": Number(instance.payload), "is_scope": is_scope, "id": id_text(&id) });
    join(json!(instance), more)
}

fn timing(row: u16, timing: &Timing) -> Value {
    // Few JSON readers hold 128 bits, so the squares are a string of digits.
    let fields = of_row(row, json!(Timing { squares_ns2: 0, ..*timing }));
    join(fields, json!({ "squares_ns2": timing.squares_ns2.to_string() }))
}

fn values(row: u16, values: &Values) -> Value {
    let [last, min, max] = [values.last, values.min, values.max].map(Number);
    let fields = of_row(row, json!(values));
    join(fields, json!({ "last": last, "min": min, "max": max }))
}

/// The fields of both objects. Where both have one, `later`'s holds.
fn join(mut object: Value, later: Value) -> Value {
    if let (Value::Object(fields), Value::Object(later)) = (&mut object, later) {
        fields.extend(later);
    }
    object
}
