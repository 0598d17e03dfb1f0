//! A Parquet table with a row for each range and window. GPU work, marks, counters and triggers
//! have rows too. Each input of a chain has a row too, whose figures are in columns of
//! their own, so that no sum over the ranges changes.

use super::{Exporter, Origin, Passage, Sample, signed};
use crate::command::incident::Incident;
use crate::report::{Kind, Name, RunId};
use anyhow::{Context, Result};
use parquet::basic::{Compression, ZstdLevel};
use parquet::column::writer::ColumnWriter;
use parquet::data_type::{ByteArray, ByteArrayType, DoubleType, Int64Type};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use std::collections::HashMap;
use std::io::Write;

/// Columns are only ever added. `time` is in microseconds, because Spark reads no finer timestamp.
const SCHEMA: &str = "message rangekeeper {
    required binary run (STRING);
    optional binary executable (STRING);
    optional int64 process_id;
    required group labels (MAP) {
        repeated group key_value {
            required binary key (STRING);
            required binary value (STRING);
        }
    }
    required int64 window_number;
    optional int64 time (TIMESTAMP(MICROS, true));
    optional int64 time_base_ns;
    required int64 monotonic_ns;
    required int64 window_ns;
    required binary kind (STRING);
    required binary domain (STRING);
    required binary category (STRING);
    required binary name (STRING);
    optional binary symbol (STRING);
    optional int64 count;
    optional int64 total_ns;
    optional int64 self_ns;
    optional int64 min_ns;
    optional int64 max_ns;
    optional int64 misses;
    optional int64 stalls;
    optional int64 late;
    optional int64 missing;
    required group buckets (LIST) {
        repeated group list {
            required group element {
                required int64 low_ns;
                required int64 high_ns;
                required int64 count;
            }
        }
    }
    optional int64 early;
    optional double last_value;
    optional double min_value;
    optional double mean_value;
    optional double max_value;
    optional int64 stale;
    optional int64 oldest_ns;
    optional binary input_id (STRING);
    optional int64 latency_ns;
    optional int64 limit_ns;
    required group stages (LIST) {
        repeated group list {
            required group element {
                required binary name (STRING);
                required binary run (STRING);
                required int64 wait_ns;
                required int64 run_ns;
            }
        }
    }
    optional int64 launches;
    optional int64 bytes;
    optional int64 gpu_launches;
    optional int64 gpu_timed_launches;
    optional int64 gpu_ns;
}";

/// The leaves from `symbol` to `oldest_ns`, which a chain leaves empty.
const RANGE_LEAVES: usize = 20;
/// Those from `input_id` to the end of `stages`, which only a chain fills.
const CHAIN_LEAVES: usize = 7;

/// A row group is written when it has this many values, which take about 100 MB until then.
const GROUP_VALUES: usize = 4 << 20;

pub struct Table<W: Write + Send> {
    writer: SerializedFileWriter<W>,
    /// The schema's leaves, in order.
    columns: Vec<Column>,
    /// Texts are shared among the rows that have them: by run, and by a row's place in the report.
    runs: HashMap<RunId, RunTexts>,
    rows: HashMap<usize, [ByteArray; 5]>,
}

struct RunTexts {
    id: ByteArray,
    executable: Option<ByteArray>,
    labels: Vec<[ByteArray; 2]>,
}

#[derive(Default)]
struct Column {
    /// One of the three is in use.
    integers: Vec<i64>,
    floats: Vec<f64>,
    texts: Vec<ByteArray>,
    /// For each value or hole: whether there is a value, and whether it continues a list.
    defined: Vec<i16>,
    repeated: Vec<i16>,
}

trait Cell {
    fn put(self, column: &mut Column);
}

impl Cell for u64 {
    fn put(self, column: &mut Column) {
        column.integers.push(signed(self));
    }
}

impl Cell for f64 {
    fn put(self, column: &mut Column) {
        column.floats.push(self);
    }
}

impl Cell for &ByteArray {
    fn put(self, column: &mut Column) {
        column.texts.push(self.clone());
    }
}

/// Fills one row, a leaf at a time.
struct Cursor<'a>(std::slice::IterMut<'a, Column>);

impl Cursor<'_> {
    /// A value is a list of one, and a null a list of none.
    fn add<T: Cell>(&mut self, cells: impl IntoIterator<Item = T>) -> &mut Self {
        let column = self.0.next().expect("the schema has a leaf for each call");
        let before = column.defined.len();
        for cell in cells {
            column.repeated.push((column.defined.len() > before).into());
            column.defined.push(1);
            cell.put(column);
        }
        if column.defined.len() == before {
            column.repeated.push(0);
            column.defined.push(0);
        }
        self
    }

    fn add_run(&mut self, run: &RunTexts, origin: Origin<'_>) -> &mut Self {
        self.add([&run.id]).add(&run.executable).add(origin.summary.process_id.map(u64::from));
        self.add(run.labels.iter().map(|[key, _]| key));
        self.add(run.labels.iter().map(|[_, value]| value))
    }

    fn leave_empty(&mut self, leaves: usize) -> &mut Self {
        (0..leaves).fold(self, |cursor, _| cursor.add(None::<u64>))
    }
}

impl<W: Write + Send> Table<W> {
    pub fn new(out: W) -> Result<Self> {
        let properties = WriterProperties::builder()
            .set_compression(Compression::ZSTD(ZstdLevel::default()))
            .set_created_by(concat!("rangekeeper version ", env!("CARGO_PKG_VERSION")).into());
        let schema = parse_message_type(SCHEMA)?;
        let writer = SerializedFileWriter::new(out, schema.into(), properties.build().into())?;
        let columns = writer.schema_descr().columns().iter().map(|_| Column::default()).collect();
        Ok(Self { writer, columns, runs: HashMap::new(), rows: HashMap::new() })
    }

    fn end_row(&mut self) -> Result<()> {
        let values: usize = self.columns.iter().map(|column| column.defined.len()).sum();
        if values < GROUP_VALUES { Ok(()) } else { self.write_group() }
    }

    fn write_group(&mut self) -> Result<()> {
        let mut group = self.writer.next_row_group()?;
        for column in &mut self.columns {
            let Column { integers, floats, texts, defined, repeated } = &std::mem::take(column);
            let mut writer = group.next_column()?.context("a leaf too many")?;
            let (defined, repeated) = (Some(&defined[..]), Some(&repeated[..]));
            match writer.untyped() {
                ColumnWriter::DoubleColumnWriter(_) => {
                    writer.typed::<DoubleType>().write_batch(floats, defined, repeated)?
                }
                ColumnWriter::Int64ColumnWriter(_) => {
                    writer.typed::<Int64Type>().write_batch(integers, defined, repeated)?
                }
                _ => writer.typed::<ByteArrayType>().write_batch(texts, defined, repeated)?,
            };
            writer.close()?;
        }
        group.close()?;
        Ok(())
    }
}

impl<W: Write + Send> Exporter for Table<W> {
    fn sample(&mut self, sample: &Sample<'_>) -> Result<()> {
        let Sample { origin, window, place, row, figures } = *sample;
        let is_timed = row.durations().is_some();
        let (id, header, timing) = (row.id(), &window.header, &figures.times.timing);
        let run = self.runs.entry(origin.summary.id).or_insert_with(|| RunTexts::new(origin));
        let [kind, domain, category, name, symbol] =
            &*self.rows.entry(place).or_insert_with(|| {
                let names = [&id.domain, &id.category, &id.name, row.logged_name()];
                let [domain, category, name, symbol] = names.map(|name| name.text());
                [id.kind.name().into(), domain, category, name, symbol].map(text)
            });
        let when = origin.run.calendar.when(header, header.monotonic_ns);
        let (buckets, found) = (figures.times.histogram.buckets(), figures.findings);
        let (values, time) = (&figures.values, |sum| figures.sum(sum).filter(|_| is_timed));
        let misses = if is_timed { figures.misses() } else { figures.value_misses() };

        let mut cursor = Cursor(self.columns.iter_mut());
        cursor.add_run(run, origin);
        cursor.add([header.window]).add(when.wall_ns.map(|nanos| nanos / 1000));
        cursor.add(when.time_base_ns).add([header.monotonic_ns]).add([header.window_ns]);
        cursor.add([kind]).add([domain]).add([category]).add([name]);
        cursor.add((id.kind == Kind::Kernel).then_some(symbol));
        cursor.add(figures.sum(timing.count.max(values.count)));
        cursor.add(time(timing.total_ns)).add(time(timing.self_ns));
        cursor.add(figures.times.min_ns()).add(figures.times.max_ns()).add(misses);
        cursor.add(found.filter(|_| is_timed).map(|it| it.stalls)).add(found.map(|it| it.late));
        cursor.add(found.map(|it| it.missing));
        cursor.add(buckets.iter().map(|it| it.low_ns)).add(buckets.iter().map(|it| it.high_ns));
        cursor.add(buckets.iter().map(|it| it.count)).add(found.map(|it| it.early));
        cursor.add(values.last.to_f64()).add(values.min.to_f64()).add(figures.mean_value());
        cursor.add(values.max.to_f64()).add(found.map(|it| it.stale)).add(figures.oldest_ns());
        let work = id.kind.is_gpu_work().then_some(figures.launches);
        cursor.leave_empty(CHAIN_LEAVES).add(work.map(|it| it.count));
        cursor.add(work.filter(|_| id.kind == Kind::Copy).map(|it| it.bytes));
        let inside = (is_timed && work.is_none()).then_some(figures.launches);
        cursor
            .add(inside.map(|it| it.count))
            .add(inside.map(|it| it.timed))
            .add(inside.map(|it| it.timed_ns));
        self.end_row()
    }

    fn passage(&mut self, &Passage { chain, journey, origins }: &Passage<'_>) -> Result<()> {
        let (legs, Some(first)) = (&journey.legs, journey.legs.first()) else { return Ok(()) };
        let (origin, name) =
            (origins[&first.run], |it: &Vec<u8>| text(Name::Known(it.clone()).text()));
        let run = self.runs.entry(origin.summary.id).or_insert_with(|| RunTexts::new(origin));
        let when = origin.run.calendar.steady(first.monotonic_ns);
        let [kind, none] = [Kind::Chain.name(), ""].map(ByteArray::from);
        let names = Vec::from_iter(chain.stages.iter().map(|stage| name(&stage.name)));
        let runs = Vec::from_iter(legs.iter().map(|leg| text(RunId(leg.run).to_string())));

        let mut cursor = Cursor(self.columns.iter_mut());
        cursor.add_run(run, origin).add([0]).add(when.wall_ns.map(|nanos| nanos / 1000));
        cursor.add(when.time_base_ns).add([first.monotonic_ns]).add([0]);
        cursor.add([&kind]).add([&none]).add([&none]).add([&name(&chain.name)]);
        cursor.leave_empty(RANGE_LEAVES).add(&journey.id.map(|id| text(id.to_string())));
        cursor.add([journey.latency_ns]).add(chain.max_ns).add(&names).add(&runs);
        cursor.add(legs.iter().map(|it| it.wait_ns)).add(legs.iter().map(|it| it.duration_ns));
        cursor.leave_empty(cursor.0.len());
        self.end_row()
    }

    fn incident(&mut self, _: Origin<'_>, _: &Incident) -> Result<()> {
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        if !self.columns[0].defined.is_empty() {
            self.write_group()?;
        }
        self.writer.close()?;
        Ok(())
    }
}

impl RunTexts {
    fn new(Origin { summary, .. }: Origin<'_>) -> Self {
        let labels =
            summary.labels.iter().map(|(key, value)| [key.clone(), value.clone()].map(text));
        let executable = summary.executable.clone().map(text);
        Self { id: text(summary.id.to_string()), executable, labels: labels.collect() }
    }
}

fn text(text: String) -> ByteArray {
    text.into_bytes().into()
}
