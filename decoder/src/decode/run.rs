//! What the frames of one run add up to, in whatever order and however often they come.

use super::calendar::Calendar;
use super::folds::Folds;
use super::histogram::Incomplete;
use super::namesakes::{Key, Namesakes};
use super::open::Listings;
use super::preview::{Previews, Settled, Wanted};
use super::row::{self, RowState};
use super::row_map::RowMap;
use super::sequence::{Numbers, Sequence};
use super::span::{Place, Span};
use super::texts::Texts;
use super::{Caller, Latest, Malformed, times};
use crate::input::{Frame, Take};
use crate::signal::Signal;
use crate::text;
use rangekeeper_core::frame::envelope::VERSION;
use rangekeeper_core::frame::read::Skipped;
use rangekeeper_core::frame::records::{self, Header, Record, end, fact, space};
use rangekeeper_core::model::{Configuration, Rule, Timeouts, alarm, clock};
use std::collections::BTreeMap;
use std::sync::OnceLock;

/// What keeping a preview's frame counts as.
const NAMES_IN_A_FRAME: usize = 4;

/// Names and descriptions are from all its frames, and figures from those in the span.
#[derive(Clone, Default)]
pub struct Run {
    pub id: u64,
    pub description: Latest<records::Run>,
    pub rows: RowMap<RowState>,
    pub texts: Texts,
    /// Both are worked out when they are asked for, from all that has come until then.
    folds: OnceLock<Folds>,
    namesakes: OnceLock<Namesakes>,
    /// Names with `#` that other runs have.
    pub(super) folded_elsewhere: Vec<(Key, Vec<u8>)>,
    pub incomplete: Incomplete,
    /// The target's counters by number: before the span, and at its end.
    health: BTreeMap<u16, [u64; 2]>,
    /// The reason in its last End, the number of that frame, and whether that is in the span.
    last_end: Option<(u64, u8, bool)>,
    /// It has reached the size cap, and may have gone on later.
    pub was_capped: bool,
    /// The incident of its last moments.
    pub ending: Option<(Header, records::Incident)>,
    /// Until the log is settled.
    pub previews: Previews,
    /// The preview that was taken, and whether it was from a log's tail.
    pub preview: Option<(Header, bool)>,
    /// The frames of that one, if it stands in for a window.
    pub(super) last_window: Vec<Settled>,

    pub configuration: Option<Configuration>,
    pub timeouts: Latest<Timeouts>,
    pub rules: BTreeMap<u16, Rule>,
    /// Every reason for which supervision has been degraded, as bits.
    pub degraded: u32,
    pub open: Listings,
    /// Their numbers alone: a log may hold any amount of them.
    incidents: Numbers,
    incidents_outside_span: Numbers,
    /// Those that a later one is about too, each with that one's number.
    replaced: BTreeMap<u32, u32>,
    /// One of its incidents is more than an outlier.
    pub has_alarms: bool,
    /// How many callers its rows have.
    pairs: usize,

    pub frames: u64,
    pub sequence: Sequence,
    pub windows: Numbers,
    /// Also outside the span.
    newest_window: Option<u64>,
    /// The summed length of the windows.
    pub covered_ns: u64,
    pub calendar: Calendar,

    pub unplaced_frames: u64,
    pub newer_frames: u64,
    pub unknown_records: u64,
    pub malformed_records: u64,
}

impl Run {
    /// Why it writes no more: one of [`end`].
    pub fn end(&self) -> Option<u8> {
        let (sequence, reason, _) = self.last_end?;
        let has_gone_on = || self.sequence.seen.first_and_last().is_some_and(|it| it.1 > sequence);
        match reason {
            end::SIZE_CAP | end::PROVISIONAL if has_gone_on() => None,
            end::PROVISIONAL if self.previews.has_any_after(sequence) => None,
            end::PROVISIONAL => Some(end::FINISHED),
            _ => Some(reason),
        }
    }

    /// Whether it has an End after which nothing can follow.
    fn is_over(&self) -> bool {
        self.last_end
            .is_some_and(|(_, reason, _)| !matches!(reason, end::SIZE_CAP | end::PROVISIONAL))
    }

    /// Whether the log has a later incident about the same late cycle.
    pub fn is_replaced(&self, incident: u32) -> bool {
        self.replaced.get(&incident).is_some_and(|later| self.incidents.contains((*later).into()))
    }

    /// Those in the span.
    pub fn incident_count(&self) -> u64 {
        let is_gone = |it: &&u32| self.is_replaced(**it) && self.incidents.contains((**it).into());
        self.incidents.count() - self.replaced.keys().filter(is_gone).count() as u64
    }

    /// Whatever the span is.
    pub fn all_incident_count(&self) -> u64 {
        let all = self.incidents.joined(&self.incidents_outside_span);
        let is_gone = |(it, later): &(&u32, &u32)| {
            all.contains((**it).into()) && all.contains((**later).into())
        };
        all.count() - self.replaced.iter().filter(is_gone).count() as u64
    }

    /// It has finished, or was asked to stop, and did so in the span.
    pub fn ends_in_order(&self) -> bool {
        let is_orderly =
            |end| end == end::FINISHED || Signal::of(end).is_some_and(Signal::is_orderly);
        self.end().is_some_and(is_orderly)
            && self.last_end.is_some_and(|(_, _, is_inside)| is_inside)
    }

    /// Whether the span leaves out its last window.
    pub fn goes_past_span(&self) -> bool {
        self.newest_window > self.windows.first_and_last().map(|(_, last)| last)
    }

    pub fn folds(&self) -> &Folds {
        self.folds.get_or_init(|| Folds::new(self))
    }

    pub(super) fn fold_like(&mut self, names: Vec<(Key, Vec<u8>)>) {
        if !names.is_empty() {
            self.folded_elsewhere = names;
            self.forget_names();
        }
    }

    fn forget_names(&mut self) {
        self.folds.take();
        self.namesakes.take();
    }

    /// The row that stands for all those of its name.
    pub fn first_row(&self, row: u16) -> u16 {
        self.namesakes.get_or_init(|| Namesakes::new(self)).first_row(row)
    }

    /// A row, and the others of its name.
    pub fn namesakes(&self, row: u16) -> impl Iterator<Item = &RowState> {
        let ids = self.namesakes.get_or_init(|| Namesakes::new(self)).of(row);
        ids.filter_map(|id| self.rows.get(id))
    }

    /// The ages of a row's instances that were open when the log ended.
    pub fn open_ages_ns(&self, row: u16) -> impl Iterator<Item = u64> {
        let open = self.open.last().into_iter().flat_map(|listing| &listing.ranges);
        open.filter(move |open| open.row == row).map(|open| open.instance.duration_ns)
    }

    /// Whether an open instance of this start/end row is likely to be a scope: its longest was one.
    pub fn nests(&self, row: u16) -> bool {
        self.namesakes(row).any(|row| row.worst.is_some_and(|it| it.instance.detail.is_scope))
    }

    pub fn health(&self) -> impl Iterator<Item = (u16, u64)> {
        self.health.iter().map(|(&number, [before, end])| (number, end.saturating_sub(*before)))
    }

    /// One of [`records::fact`].
    pub fn fact(&self, id: u16) -> Option<String> {
        self.texts.get(space::FACT, id).map(|fact| text::from_bytes(&fact.bytes))
    }

    /// Runs of one boot share their monotonic clock, unless the application may have given its own.
    pub fn boot(&self) -> Option<&[u8]> {
        let is_own = self.description.get().is_some_and(|run| run.clock == clock::APPLICATION);
        self.texts.get(space::FACT, fact::BOOT_ID).filter(|_| !is_own).map(|it| &it.bytes[..])
    }

    pub fn labels(&self) -> BTreeMap<String, String> {
        let mut labels = BTreeMap::new();
        for label in self.texts.of(space::LABEL) {
            let label = text::from_bytes(&label.bytes);
            let (key, value) = label.split_once('=').unwrap_or((&label, ""));
            labels.insert(key.to_owned(), value.to_owned());
        }
        labels
    }

    /// What a configuration's `process` calls it: its label of that key, or else its executable's file name.
    pub fn process(&self) -> Option<&[u8]> {
        let labels = self.texts.of(space::LABEL);
        let label = labels.filter_map(|label| label.bytes.strip_prefix(b"process=")).last();
        let path = self.texts.get(space::FACT, fact::EXECUTABLE);
        label.or_else(|| path?.bytes.rsplit(|byte| *byte == b'/').next())
    }

    /// Whether its first frame is missing, which names its program and labels.
    pub fn began_unseen(&self) -> bool {
        self.sequence.seen.first_and_last().is_some_and(|(first, _)| first > 0)
    }

    /// Its share of the limits on runs, on names and on gaps.
    pub(super) fn size(&self) -> [usize; 3] {
        let names = self.rows.count()
            + self.texts.slices
            + self.rules.len()
            + self.health.len()
            + self.pairs;
        let intervals =
            [&self.sequence.seen, &self.windows, &self.incidents, &self.incidents_outside_span]
                .map(Numbers::intervals);
        let gaps = self.incomplete.count() + self.calendar.intervals() + self.replaced.len();
        let (runs, names) = (
            (intervals[0] + self.previews.frames()).min(1),
            names + NAMES_IN_A_FRAME * self.previews.frames(),
        );
        [runs, names + self.open.count(), gaps + intervals.iter().sum::<usize>()]
    }

    /// Says whether the frame is new, and in the span.
    pub(super) fn add(&mut self, frame: &Frame<'_>, span: &Span) -> bool {
        let header = &frame.header;
        self.id = header.run;
        if let Some(preview) = frame.preview {
            if !self.is_over() {
                self.previews.add(frame, preview);
            }
            return false;
        }
        if !self.sequence.insert(frame) {
            return false;
        }
        let place = self.add_records(frame, span, true);
        self.sequence.place(header.sequence, place);
        self.frames += u64::from(place == Place::Inside);
        place == Place::Inside
    }

    pub(super) fn settle(&mut self, span: &Span, take: Take<'_>) -> anyhow::Result<()> {
        if self.end().is_none() {
            self.last_end.take_if(|(_, reason, _)| *reason == end::PROVISIONAL);
        }
        let Some(parts) = self.previews.take_whole().filter(|_| self.end().is_none()) else {
            return Ok(());
        };
        let (window, has_all_rows) = (parts.header.window, parts.has_all_rows());
        let wanted = Wanted {
            window: has_all_rows && self.newest_window.is_none_or(|newest| newest < window),
            state: !self.open.reaches(window),
            ending: self.ending.is_none(),
        };
        if wanted.state {
            self.open.begin_again(window);
        }
        let frames = parts.settle(wanted);
        for frame in frames.iter().map(Settled::frame) {
            if self.add_records(&frame, span, wanted.window) == Place::Inside {
                take(&frame)?;
                self.frames += 1;
                self.preview = Some((parts.header, has_all_rows));
            }
        }
        if wanted.window && self.windows.contains(window) {
            self.last_window = frames;
        }
        Ok(())
    }

    #[inline(always)]
    fn add_records(&mut self, frame: &Frame<'_>, span: &Span, is_of_window: bool) -> Place {
        // A preview lies between the frame whose number it has and the one before.
        let sequence = frame.header.sequence.saturating_mul(2) | u64::from(frame.preview.is_none());
        let header = &Header { sequence, ..frame.header };
        self.forget_names();
        let place =
            if span.is_all() { Place::Inside } else { span.place(header, self.started_ns(frame)) };
        self.unplaced_frames += u64::from(place == Place::Unknown);
        self.newer_frames += u64::from(frame.version > VERSION);
        let mut has_window = false;
        for record in frame.records() {
            // The marker at a size cap stands in place of a window that was not written.
            has_window |= !matches!(record, Ok(Record::End(end::SIZE_CAP)));
            match record.map(|record| self.add_record(header, record, place, span.is_all())) {
                Ok(Ok(())) => {}
                Err(Skipped::Unknown(_)) => self.unknown_records += 1,
                Ok(Err(Malformed)) | Err(Skipped::Malformed(_)) => self.malformed_records += 1,
            }
        }
        has_window &= is_of_window;
        self.newest_window = self.newest_window.max(has_window.then_some(header.window));
        if place == Place::Inside && has_window && self.windows.insert(header.window) {
            self.covered_ns = self.covered_ns.saturating_add(header.window_ns);
            self.calendar.add_window(header);
        }
        place
    }

    fn started_ns(&self, frame: &Frame<'_>) -> Option<u64> {
        let stated = self.description.get().map(|run| run.started_ns).or_else(|| {
            frame.records().find_map(|record| match record {
                Ok(Record::Run(run)) => Some(run.started_ns),
                _ => None,
            })
        });
        stated.or((frame.header.window == 0).then(|| times::opened_ns(&frame.header)))
    }

    #[inline(always)]
    fn add_record(
        &mut self,
        header: &Header,
        record: Record<'_>,
        place: Place,
        is_whole_run: bool,
    ) -> Result<(), Malformed> {
        let is_inside = place == Place::Inside;
        if !is_whole_run {
            self.note_count(&record);
        }
        match record {
            Record::Header(_) | Record::Preview(..) => return Err(Malformed),
            Record::Run(run) => self.description.offer(header.sequence, run),
            Record::Row(row) => self.rows.entry(row.row).description = Some(row),
            Record::RepeatingIds(id) => self.rows.entry(id).has_repeating_ids = true,
            Record::Text(slice, bytes) => self.texts.add(slice, bytes)?,
            Record::Configuration(configuration) => self.configuration = Some(configuration),
            Record::Rule(rule) => _ = self.rules.insert(rule.id, rule),
            Record::Timeouts(timeouts) => self.timeouts.offer(header.sequence, timeouts),
            Record::End(
                reason @ (end::FINISHED | end::SIZE_CAP | end::PROVISIONAL | end::SIGNAL..),
            ) => {
                self.last_end = self.last_end.max(Some((header.sequence / 2, reason, is_inside)));
                self.was_capped |= reason == end::SIZE_CAP;
                if self.is_over() {
                    self.previews = Previews::default();
                }
            }
            Record::End(_) => self.unknown_records += 1,
            Record::Health(counter) if is_inside || place == Place::Before => {
                let value =
                    &mut self.health.entry(counter.number).or_default()[usize::from(is_inside)];
                *value = counter.value.max(*value);
            }
            Record::LifetimeFindings(id, findings) | Record::WindowFindings(id, findings)
                if !is_inside =>
            {
                self.rows.entry(id).take_rules(&findings);
            }
            Record::Earlier(it) if it.replaced != 0 && it.replaced < it.incident => {
                self.replaced.insert(it.replaced, it.incident);
            }
            Record::Incident(incident) if !is_inside && incident.number != 0 => {
                self.incidents_outside_span.insert(incident.number.into());
            }
            _ if is_inside => return self.add_figures(header, record, is_whole_run),
            _ => {}
        }
        Ok(())
    }

    /// Whether a name recurs does not depend on the span.
    fn note_count(&mut self, record: &Record<'_>) {
        let (id, count) = match *record {
            Record::Lifetime(id, timing) => (id, timing.count),
            Record::LifetimeValues(id, values) => (id, values.count),
            _ => return,
        };
        let known = &mut self.rows.entry(id).greatest_count;
        *known = count.max(*known);
    }

    /// Lifetime totals reach back before a span, so a span's figures are the sums of its windows.
    #[inline(always)]
    fn add_figures(
        &mut self,
        header: &Header,
        record: Record<'_>,
        is_whole_run: bool,
    ) -> Result<(), Malformed> {
        let (rows, sequence) = (&mut self.rows, header.sequence);
        match record {
            Record::Window(id, timing) => {
                let row = rows.entry(id);
                row.activity.ran(header);
                row.timing.windows.merge(&timing);
                row.course.add(header.window, &timing);
            }
            Record::Lifetime(id, timing) if is_whole_run => {
                rows.entry(id).timing.lifetime.offer(sequence, timing);
            }
            Record::Worst(id, instance) => {
                let row = rows.entry(id);
                if is_whole_run || row.is_of_window(header, &instance) {
                    row.offer_worst(header, instance);
                }
            }
            Record::Histogram(slice, counts) => {
                let sum = &mut rows.entry(slice.row).histogram;
                self.incomplete.add(sum, header.window, slice, counts)?;
            }
            Record::WindowValues(id, values) => {
                let (row, values) = (rows.entry(id), row::on_wall_clock(header, values));
                row.activity.ran(header);
                row.values.get_or_insert_default().windows.merge(&values);
            }
            Record::LifetimeValues(id, values) if is_whole_run => {
                let values = row::on_wall_clock(header, values);
                rows.entry(id).values.get_or_insert_default().lifetime.offer(sequence, values);
            }
            Record::WindowLaunches(id, launches) => {
                let sum = &mut rows.entry(id).launches.get_or_insert_default().windows;
                row::add_launches(sum, &launches);
            }
            Record::LifetimeLaunches(id, launches) if is_whole_run => {
                rows.entry(id).launches.get_or_insert_default().lifetime.offer(sequence, launches);
            }
            Record::WindowCalls(pair, calls) => self.caller(pair).add_window(&calls),
            Record::LifetimeCalls(pair, calls) if is_whole_run => {
                self.caller(pair).add_lifetime(calls)
            }
            _ => self.add_supervision(header, record, is_whole_run),
        }
        Ok(())
    }

    fn caller(&mut self, pair: records::Pair) -> &mut Caller {
        let (caller, is_new) = self.rows.entry(pair.row).callers.entry(pair.parent);
        self.pairs += usize::from(is_new);
        caller
    }

    #[inline(always)]
    fn add_supervision(&mut self, header: &Header, record: Record<'_>, is_whole_run: bool) {
        let (rows, sequence) = (&mut self.rows, header.sequence);
        match record {
            Record::WindowFindings(id, findings) => {
                let row = rows.entry(id);
                row.take_rules(&findings);
                row.findings.get_or_insert_default().windows.merge(&findings);
            }
            Record::LifetimeFindings(id, findings) => {
                rows.entry(id).add_lifetime(header, findings, is_whole_run);
            }
            Record::WindowPeriods(id, periods) => {
                rows.entry(id).periods.get_or_insert_default().windows.merge(&periods);
            }
            Record::LifetimePeriods(id, periods) if is_whole_run => {
                rows.entry(id).periods.get_or_insert_default().lifetime.offer(sequence, periods);
            }
            Record::Open(id, instance) => self.open.add(header, id, instance),
            Record::State(state) => {
                self.degraded |= state.degraded;
                self.open.close(header.window, state.open);
                self.calendar.add_state(header, state.has_time_base);
            }
            Record::Incident(incident) if incident.number == 0 => {
                self.ending = Some((*header, incident))
            }
            Record::Incident(incident) => {
                self.incidents.insert(incident.number.into());
                self.has_alarms |= incident.kind != alarm::OUTLIER;
            }
            _ => {}
        }
    }
}
