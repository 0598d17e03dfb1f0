//! Any history raises the alarms of the reference, each in the first poll that can know of it. Times
//! and limits are a few ticks, so that most cases lie on or beside a boundary.

mod reference;

use crate::support::*;
use proptest::prelude::*;

use reference::{Found, History, nanos};

use std::collections::{BTreeMap, BTreeSet};

const NAMES: [&str; 2] = ["pushed", "started"];

#[derive(Clone, Debug)]
enum Step {
    Wait(u64),
    Push(u32),
    Pop(u32),
    Start(u32),
    /// One of the open starts, on any thread.
    End(u32, usize),
    Poll,
    FillQueue(u32),
    FillInbox,
}

fn budgets() -> impl Strategy<Value = Budget> {
    let numbers = (0..30_u64, 0..12_u64, 0..30_u64, 0..6_u64, 0..3_u8, 1..4_u8);
    numbers.prop_map(|(max, min, period, tolerance, tolerated, more)| {
        let [max_ns, period_ns] = [max, period].map(|limit| if limit < 6 { 0 } else { limit });
        let min_ns = if max_ns == 0 { min.max(1) } else { min.saturating_sub(6) };
        let tolerance_ns = if period_ns == 0 { 0 } else { tolerance };
        let limits = Budget { max_ns, min_ns, period_ns, tolerance_ns, ..Budget::default() };
        tolerating(tolerated, tolerated + more, limits)
    })
}

fn steps(bursts: u32) -> impl Strategy<Value = Vec<Step>> {
    let thread = || 1..4_u32;
    let step = prop_oneof![
        30 => (0..8_u64).prop_map(Step::Wait),
        20 => thread().prop_map(Step::Push),
        25 => thread().prop_map(Step::Pop),
        20 => thread().prop_map(Step::Start),
        25 => (thread(), 0..4_usize).prop_map(|(thread, which)| Step::End(thread, which)),
        20 => Just(Step::Poll),
        1 => thread().prop_map(Step::FillQueue),
        2 => Just(if bursts == 0 { Step::Poll } else { Step::FillInbox }),
    ];
    prop::collection::vec(step, 1..120)
}

struct Driver {
    rig: Rig,
    rows: [RangeId; 2],
    histories: [History; 2],
    stacks: BTreeMap<u32, Vec<usize>>,
    starts: Vec<(u64, usize)>,
    /// For each row, what has been raised, and the stalls and missing starts that should have been.
    raised: [Vec<Found>; 2],
    noticed: [Vec<Found>; 2],
    has_overflowed: bool,
}

impl Driver {
    fn new(budgets: [Budget; 2]) -> Self {
        let mut rig = Rig::with(&[rule(NAMES[0], budgets[0]), rule("start*", budgets[1]), hog()]);
        rig.rate = Rate::new(3, Nanos(7));
        rig.settle();
        let rows = [rig.plain(Kind::PushPop, NAMES[0]), rig.plain(Kind::StartEnd, NAMES[1])];
        let (stacks, starts, raised, noticed) = Default::default();
        let histories = budgets.map(History::new);
        Self { rig, rows, histories, stacks, starts, raised, noticed, has_overflowed: false }
    }

    fn begin(&mut self, row: usize) -> usize {
        self.histories[row].instances.push((self.rig.ticks, None));
        self.histories[row].instances.len() - 1
    }

    /// No two end on one tick, where their order would have no meaning.
    fn end(&mut self, row: usize, instance: usize) {
        self.rig.ticks += 1;
        self.histories[row].instances[instance].1 = Some(self.rig.ticks);
    }

    fn apply(&mut self, step: &Step) {
        match *step {
            Step::Wait(ticks) => self.rig.ticks += ticks,
            Step::Push(thread) => {
                let instance = self.begin(0);
                self.stacks.entry(thread).or_default().push(instance);
                self.rig.push(thread, DEFAULT, self.rows[0], Value::None);
            }
            Step::Pop(thread) => {
                if let Some(instance) = self.stacks.entry(thread).or_default().pop() {
                    self.end(0, instance);
                    self.rig.pop(thread, DEFAULT);
                }
            }
            Step::Start(thread) => {
                let instance = self.begin(1);
                self.starts.push((self.rig.start(thread, self.rows[1], Value::None), instance));
            }
            Step::End(_, _) if self.starts.is_empty() => {}
            Step::End(thread, which) => {
                let (id, instance) = self.starts.remove(which % self.starts.len());
                self.end(1, instance);
                self.rig.end(thread, id);
            }
            Step::Poll => self.poll(),
            Step::FillQueue(thread) => {
                let filler = self.rig.plain(Kind::Mark, "filler");
                (0..QUEUED).for_each(|_| self.rig.instant(thread, filler, Value::None));
            }
            Step::FillInbox => {
                self.rig.fill_inbox();
                self.has_overflowed = true;
            }
        }
    }

    fn poll(&mut self) {
        self.rig.settle();
        let now = self.rig.ticks;
        for alarm in self.rig.alarms.drain(..) {
            let row = self.rows.iter().position(|row| *row == alarm.row).unwrap();
            let found = (alarm.kind, alarm.start.0, alarm.observed_ns, alarm.limit_ns);
            self.raised[row].extend((0..alarm.count).map(|_| found));
        }
        for row in 0..2 {
            self.noticed[row].extend(self.histories[row].noticed_at(now));
            if self.has_overflowed {
                self.assert_nothing_false(row);
            } else {
                self.assert_same(row);
            }
        }
    }

    fn assert_same(&self, row: usize) {
        let history = &self.histories[row];
        let expected =
            [history.breaches(), history.late(self.rig.ticks), self.noticed[row].clone()];
        assert_eq!(sorted(self.raised[row].clone()), sorted(expected.concat()), "{}", NAMES[row]);
    }

    /// A full inbox costs no stall and no untolerated miss. Whatever else is raised is true.
    fn assert_nothing_false(&self, row: usize) {
        let (history, raised) = (&self.histories[row], &self.raised[row]);
        let count = |all: &[Found], kind| all.iter().filter(|found| found.0 == kind).count();
        assert_eq!(count(raised, alarm::STALL), count(&self.noticed[row], alarm::STALL));
        for found @ &(kind, from, observed, limit) in raised {
            match kind {
                alarm::LATE | alarm::MISSING => {
                    let is_between = |start: &u64| *start > from && nanos(start - from) < observed;
                    let has_start_between = history.starts_before(u64::MAX).iter().any(is_between);
                    assert!(observed > limit && !has_start_between, "{found:?}");
                }
                alarm::STALL => assert!(self.noticed[row].contains(found), "{found:?}"),
                _ if history.budget.tolerated == 0 => {
                    assert_eq!(count(raised, kind), count(&history.breaches(), kind))
                }
                _ => assert!(history.breaches().contains(found), "{found:?}"),
            }
        }
    }

    /// The log has the same figures, or says that it is incomplete. Returns what the case has met.
    fn finish(mut self) -> BTreeSet<u8> {
        self.rig.ticks += 1;
        self.poll();
        let log = self.rig.finish();
        let mut met: BTreeSet<_> = self.raised.iter().flatten().map(|found| found.0).collect();
        let begun = self.histories.iter().enumerate().filter(|(_, it)| !it.instances.is_empty());
        for (row, history) in begun {
            let (figures, outcomes) = (log.row(NAMES[row]), history.outcomes());
            let (findings, periods) = (figures.findings, history.periods(self.rig.ticks));
            let misses =
                |kind| outcomes.iter().flatten().filter(|found| found.0 == kind).count() as u64;
            let raised = |kinds: &[u8]| {
                self.raised[row].iter().filter(|found| kinds.contains(&found.0)).count() as u64
            };
            let expected = [alarm::OVERRUN, alarm::UNDERRUN].map(misses);
            assert_eq!([findings.overruns, findings.underruns], expected);
            assert_eq!(findings.breaches, raised(&[alarm::OVERRUN, alarm::UNDERRUN]));
            let expected = [alarm::STALL, alarm::LATE, alarm::MISSING].map(|kind| raised(&[kind]));
            assert_eq!([findings.stalls, findings.late, findings.missing], expected);
            assert_eq!(figures.window_findings, Findings { overdue_ns: 0, ..findings });
            if findings.incomplete == 0 {
                // The misses that overflow come as one alarm, with the figures of the worst.
                if history.budget.tolerated != 0 || history.budget.period_ns != 0 {
                    self.assert_same(row);
                }
                let gaps = || periods.iter().map(|(_, gap)| *gap);
                let [least, most] = [gaps().min(), gaps().max()].map(|gap| gap.unwrap_or(0));
                let (it, expected) =
                    (figures.periods, [periods.len() as u64, gaps().sum(), least, most]);
                assert_eq!([it.count, it.total_ns, it.min_ns, it.max_ns], expected);
            } else {
                met.insert(INCOMPLETE);
            }
        }
        met
    }
}

const INCOMPLETE: u8 = 100;

fn check(cases: u32, bursts: u32) -> BTreeSet<u8> {
    crate::explore(cases, 5, ([budgets(), budgets()], steps(bursts)), |(budgets, steps)| {
        let mut driver = Driver::new(budgets);
        steps.iter().for_each(|step| driver.apply(step));
        driver.finish()
    })
}

const KINDS: [u8; 5] = [alarm::OVERRUN, alarm::UNDERRUN, alarm::STALL, alarm::LATE, alarm::MISSING];

/// @relation(DET-1, DET-2, DET-3, DET-5, FM-17, scope=function)
#[test]
fn no_alarm_is_false_and_none_is_missed() {
    assert_eq!(check(400, 0), KINDS.into());
}

/// @relation(DET-6, DET-11, FM-12, scope=function)
#[test]
fn with_a_full_inbox_misses_stay_exact_and_the_rest_is_right_or_marked_incomplete() {
    assert_eq!(check(100, 1), KINDS.into_iter().chain([INCOMPLETE]).collect());
}
