//! Reads a finished run's frames, and checks what holds for every log.

use rangekeeper_core::frame::records::{Record, Row, end, space};
use rangekeeper_core::frame::{envelope, read};
use rangekeeper_core::model::{Health, Rule, Timing};
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Log {
    pub rules: BTreeMap<u16, Rule>,
    health: BTreeMap<u16, u64>,
    rows: BTreeMap<u16, Row>,
    texts: BTreeMap<(u8, u16), Vec<u8>>,
    figures: BTreeMap<u16, Figures>,
    end: Option<u8>,
}

/// Those of a mark or a counter have only counts.
#[derive(Default)]
struct Figures {
    lifetime: Timing,
    windows: Timing,
    in_histograms: u64,
}

impl Log {
    pub(super) fn read(frames: &[Vec<u8>]) -> Self {
        let (mut log, mut next, mut missing) = (Self::default(), 0, 0);
        for frame in frames {
            assert_eq!(envelope::prefix(frame), Some((envelope::VERSION, frame.len())));
            let contents = envelope::open(frame).expect("a wrong checksum");
            let mut records = read::records(contents).map(|it| it.expect("an unreadable record"));
            let Some(Record::Header(header)) = records.next() else { panic!("no header") };
            missing += header.sequence.checked_sub(next).expect("frames out of order");
            next = header.sequence + 1;
            records.for_each(|record| log.add(record));
        }
        assert_eq!(log.end, Some(end::FINISHED));
        assert_eq!(log.counter(Health::FramesDropped), missing, "frames are missing, uncounted");
        for figures in log.figures.values().filter(|_| missing == 0) {
            assert_eq!(figures.windows, figures.lifetime, "the windows do not add up");
            assert_eq!(figures.in_histograms + figures.windows.tallied, figures.windows.count);
        }
        log
    }

    fn add(&mut self, record: Record<'_>) {
        assert_eq!(self.end, None, "{record:?} follows the end");
        let counted = |count| Timing { count, tallied: count, ..Timing::EMPTY };
        match record {
            Record::End(reason) => self.end = Some(reason),
            Record::Health(counter) => _ = self.health.insert(counter.number, counter.value),
            Record::Rule(rule) => _ = self.rules.insert(rule.id, rule),
            Record::Row(row) => _ = self.rows.insert(row.row, row),
            Record::Text(slice, bytes) => {
                let text = self.texts.entry((slice.space, slice.id)).or_default();
                text.resize(slice.total.into(), 0);
                text[slice.offset.into()..][..bytes.len()].copy_from_slice(bytes);
            }
            Record::Window(row, timing) => self.of(row).windows.merge(&timing),
            Record::Lifetime(row, timing) => self.of(row).lifetime = timing,
            Record::WindowValues(row, values) => self.of(row).windows.merge(&counted(values.count)),
            Record::LifetimeValues(row, values) => self.of(row).lifetime = counted(values.count),
            Record::Histogram(slice, counts) => {
                let counts = read::bucket_counts(slice.first_bucket, counts);
                self.of(slice.row).in_histograms += counts.map(|(_, count)| count).sum::<u64>();
            }
            _ => {}
        }
    }

    fn of(&mut self, row: u16) -> &mut Figures {
        self.figures.entry(row).or_default()
    }

    pub fn counter(&self, counter: Health) -> u64 {
        self.health.get(&(counter as u16)).copied().unwrap_or(0)
    }

    /// Each row's kind, domain, name and totals.
    pub fn totals(&self) -> impl Iterator<Item = (u8, &[u8], &[u8], Timing)> {
        let text = |space, id| self.texts.get(&(space, id)).expect("a name is missing").as_slice();
        self.figures.iter().map(move |(id, figures)| {
            let row = self.rows.get(id).expect("a row is not described");
            let domain = if row.domain == 0 { &[] } else { text(space::DOMAIN, row.domain) };
            (row.kind, domain, text(space::ROW, *id), figures.lifetime)
        })
    }
}
