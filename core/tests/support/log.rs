//! Reads one run's frames, and puts names in the place of ids.

use rangekeeper_core::frame::queue::Frame;
use rangekeeper_core::frame::records::{
    Calls, Earlier, Header, Incident, Pair, Record, Row, Run, Span, State, space,
};
use rangekeeper_core::frame::stages::{self, Passage};
use rangekeeper_core::frame::{envelope, read};
use rangekeeper_core::model::{
    Configuration, Findings, Health, Instance, Kind, Launches, Rule, Timeouts, Timing, Values,
};
use std::collections::BTreeMap;

/// What tells rows apart. The default domain and no category are empty.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    pub kind: u8,
    pub domain: String,
    pub category: String,
    pub name: String,
    pub cut: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Figures {
    pub windows: Vec<Timing>,
    pub lifetime: Timing,
    pub window_values: Vec<Values>,
    pub lifetime_values: Values,
    pub window_launches: Vec<Launches>,
    pub launches: Launches,
    /// The sum of the windows' findings.
    pub window_findings: Findings,
    pub findings: Findings,
    pub periods: Timing,
    /// The first of the longest.
    pub worst: Option<Instance>,
    /// Samples by bucket, over all windows.
    pub buckets: BTreeMap<usize, u64>,
}

#[derive(Default)]
pub struct Log {
    pub headers: Vec<Header>,
    pub run: Run,
    pub end: Option<u8>,
    /// By number. Counters that are zero are absent.
    pub health: BTreeMap<u16, u64>,
    pub configuration: Option<Configuration>,
    pub rules: BTreeMap<u16, Rule>,
    pub timeouts: Option<Timeouts>,
    pub state: State,
    /// Of all windows.
    pub open: Vec<(u16, Instance)>,
    pub incidents: BTreeMap<u32, Incident>,
    pub spans: Vec<Span>,
    /// The sum of the windows, and the last totals.
    pub calls: BTreeMap<Pair, [Calls; 2]>,
    pub passages: Vec<Passage>,
    pub earlier: Vec<Earlier>,
    descriptions: BTreeMap<u16, Row>,
    figures: BTreeMap<u16, Figures>,
    /// Whole texts by space and id, and whether they were cut.
    texts: BTreeMap<(u8, u16), (String, bool)>,
    partial_text: Vec<u8>,
    /// Samples in the slices so far of the histogram being read.
    partial_histogram: u64,
}

pub fn records(frame: &Frame) -> impl Iterator<Item = Record<'_>> {
    let contents = envelope::open(frame).expect("a wrong checksum");
    read::records(contents).map(|record| record.expect("an unreadable record"))
}

/// Counters in the form of [`Log::health`].
pub fn health<const N: usize>(counters: [(Health, usize); N]) -> BTreeMap<u16, u64> {
    counters.into_iter().map(|(counter, value)| (counter as u16, value as u64)).collect()
}

impl Log {
    pub fn read(frames: &[Frame]) -> Self {
        let mut log = Self::default();
        for frame in frames {
            let mut records = records(frame);
            let Some(Record::Header(header) | Record::Preview(header, _)) = records.next() else {
                panic!("no header")
            };
            log.headers.push(header);
            records.for_each(|record| log.add(record));
        }
        log
    }

    fn add(&mut self, record: Record<'_>) {
        assert_eq!(self.end, None, "{record:?} follows the end");
        match record {
            Record::Timeouts(it) => self.timeouts = Some(it),
            Record::Header(_) | Record::Preview(..) => panic!("a second header"),
            Record::Run(run) => self.run = run,
            Record::WindowLaunches(row, window) => self.of(row).window_launches.push(window),
            Record::LifetimeLaunches(row, all) => self.of(row).launches = all,
            Record::Open(row, instance) => self.open.push((row, instance)),
            Record::State(state) => self.state = state,
            Record::Configuration(it) => self.configuration = Some(it),
            Record::Rule(rule) => _ = self.rules.insert(rule.id, rule),
            Record::WindowFindings(row, window) => self.of(row).window_findings.merge(&window),
            Record::LifetimeFindings(row, all) => {
                let figures = self.of(row);
                (figures.findings, figures.window_findings.rule) = (all, all.rule);
            }
            Record::WindowPeriods(..) | Record::RepeatingIds(_) => {}
            Record::LifetimePeriods(row, all) => self.of(row).periods = all,
            Record::Incident(incident) => _ = self.incidents.insert(incident.number, incident),
            Record::Span(span) => self.spans.push(span),
            Record::WindowCalls(pair, it) => self.calls.entry(pair).or_default()[0].merge(&it),
            Record::LifetimeCalls(pair, it) => self.calls.entry(pair).or_default()[1] = it,
            Record::Stages(bytes) => self
                .passages
                .extend(stages::unpack(self.headers.last().unwrap().monotonic_ns, bytes)),
            Record::Earlier(it) => self.earlier.push(it),
            Record::Reading(..) => panic!("only the self-starting library takes readings"),
            Record::End(reason) => self.end = Some(reason),
            Record::Health(counter) => _ = self.health.insert(counter.number, counter.value),
            Record::Row(row) => _ = self.descriptions.insert(row.row, row),
            Record::Text(text, bytes) => {
                self.partial_text.truncate(text.offset.into());
                self.partial_text.extend(bytes);
                if self.partial_text.len() == text.total.into() {
                    let whole = String::from_utf8_lossy(&self.partial_text).into_owned();
                    self.texts.insert((text.space, text.id), (whole, text.cut));
                }
            }
            Record::Window(row, timing) => self.of(row).windows.push(timing),
            Record::Lifetime(row, timing) => self.of(row).lifetime = timing,
            Record::WindowValues(row, values) => self.of(row).window_values.push(values),
            Record::LifetimeValues(row, values) => self.of(row).lifetime_values = values,
            Record::Worst(row, instance) => {
                let worst = &mut self.of(row).worst;
                if worst.is_none_or(|worst| instance.duration_ns > worst.duration_ns) {
                    *worst = Some(instance);
                }
            }
            Record::Histogram(slice, counts) => {
                if slice.offset == 0 {
                    self.partial_histogram = 0;
                }
                // A slice that does not follow on from the last is left out, which shows in the sums.
                if slice.offset == self.partial_histogram {
                    for (bucket, count) in read::bucket_counts(slice.first_bucket, counts) {
                        *self.of(slice.row).buckets.entry(bucket).or_default() += count;
                        self.partial_histogram += count;
                    }
                    assert!(self.partial_histogram <= slice.total);
                }
            }
        }
    }

    fn of(&mut self, row: u16) -> &mut Figures {
        self.figures.entry(row).or_default()
    }

    pub fn name_of(&self, row: u16) -> String {
        self.texts[&(space::ROW, row)].0.clone()
    }

    pub fn counter(&self, counter: Health) -> u64 {
        self.health.get(&(counter as u16)).copied().unwrap_or(0)
    }

    pub fn text(&self, space: u8, id: u16) -> Option<&str> {
        self.texts.get(&(space, id)).map(|(text, _)| text.as_str())
    }

    /// Panics unless the log describes the row in full.
    pub fn key(&self, row: u16) -> Key {
        let Row { kind, domain, category, .. } = self.descriptions[&row];
        let text =
            |space, id| if id == 0 { String::new() } else { self.texts[&(space, id)].0.clone() };
        let (domain, category) = (text(space::DOMAIN, domain), text(space::STRING, category));
        let (name, cut) = self.texts[&(space::ROW, row)].clone();
        Key { kind, domain, category, name, cut }
    }

    /// Every row that has figures.
    pub fn rows(&self) -> BTreeMap<Key, &Figures> {
        let rows: BTreeMap<_, _> =
            self.figures.iter().map(|(row, figures)| (self.key(*row), figures)).collect();
        assert_eq!(rows.len(), self.figures.len(), "two rows have one key");
        rows
    }

    pub fn row_of(&self, kind: Kind, name: &str) -> &Figures {
        let found =
            self.rows().into_iter().find(|(key, _)| key.kind == kind as u8 && key.name == name);
        found.expect("no such row").1
    }

    /// The rows with this name, in the order of their ids.
    pub fn namesakes(&self, name: &str) -> Vec<&Figures> {
        let named =
            self.figures.iter().filter(|(row, _)| self.text(space::ROW, **row) == Some(name));
        named.map(|(_, figures)| figures).collect()
    }

    /// The one row with this name.
    pub fn row(&self, name: &str) -> &Figures {
        match self.namesakes(name)[..] {
            [figures] => figures,
            ref rows => panic!("{} rows are named {name:?}", rows.len()),
        }
    }
}

/// The bucket of a duration at precision 4, by the formula in docs/wire-format.md.
pub fn bucket(duration_ns: u64) -> usize {
    let shift = (63 - (duration_ns | 1).leading_zeros()).saturating_sub(4);
    (shift as usize * 16) + (duration_ns >> shift) as usize
}
