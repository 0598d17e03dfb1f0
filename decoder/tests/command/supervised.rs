//! Writes the records of supervision as the target does, and reads incidents.

use crate::logs::{SECOND, Writer};
use crate::{Outcome, feed, rangekeeper};
use rangekeeper_core::frame::records::*;
use rangekeeper_core::model::{Budget, Findings, Instance, Rule, Timeouts, Value, Values, scope};

pub const MS: u64 = 1_000_000;
/// The texts of rules have ids from here on.
const RULE_NAMES: u16 = 100;

pub fn max(max_ms: u64) -> Budget {
    Budget { max_ns: max_ms * MS, ..Budget::default() }
}

pub fn rule(id: u16, budget: Budget) -> Rule {
    let name = RULE_NAMES + id;
    Rule { id, scope: scope::ANY_DOMAIN, domain: 0, name, is_pattern: false, budget }
}

pub fn found(rule: u16) -> Findings {
    Findings { rule, ..Findings::EMPTY }
}

pub fn at(thread: u32, start_ms: u64, duration_ms: u64) -> Instance {
    let (start_ns, duration_ns) = (start_ms * MS, duration_ms * MS);
    Instance { start_ns, duration_ns, thread, ..Instance::default() }
}

/// Of row 1, with a limit of 10 ms.
pub fn incident(number: u32, kind: u8, instance: Instance) -> Incident {
    let (row, rule, limit_ns, is_complete) = (1, 1, 10 * MS, true);
    Incident { number, kind, row, rule, limit_ns, instance, spans: 0, left_out: 0, is_complete }
}

impl Writer {
    pub fn rule(&mut self, rule: Rule, name: &str) -> &mut Self {
        self.record(Record::Rule(rule)).text(space::STRING, rule.name, name)
    }

    pub fn findings(&mut self, row: u16, all: Findings) -> &mut Self {
        self.record(Record::WindowFindings(row, all)).record(Record::LifetimeFindings(row, all))
    }

    /// The defaults, which each run with budgets has.
    pub fn timeouts(&mut self) -> &mut Self {
        let (startup_ns, poll_gap_ns, hold_ns) = (10 * SECOND, 100 * MS, SECOND);
        self.record(Record::Timeouts(Timeouts { startup_ns, poll_gap_ns, hold_ns }))
    }

    /// A window's samples of a counter, or payloads of a mark.
    pub fn values(&mut self, row: u16, each: &[i64]) -> &mut Self {
        let mut all = Values::EMPTY;
        for &value in each {
            let [last, min, max] = [Value::Signed(value); 3];
            all.merge(&Values {
                count: 1,
                valued: 1,
                last_ns: 0,
                last,
                min,
                max,
                sum: value as f64,
            });
        }
        self.record(Record::WindowValues(row, all))
    }

    /// Lists ranges as open, and says that there are `more`.
    pub fn open(&mut self, ranges: &[(u16, Instance)], more: u32) -> &mut Self {
        for &(row, instance) in ranges {
            self.record(Record::Open(row, instance));
        }
        let listed = ranges.len() as u32;
        self.record(Record::State(State { open: listed + more, listed, ..State::default() }))
    }

    /// A range that has always taken the same time.
    pub fn usual(&mut self, row: u16, name: &str, count: usize, each_ms: u64) -> &mut Self {
        self.range(row, name).samples(row, &vec![each_ms * MS; count])
    }

    pub fn span(
        &mut self,
        incident: u32,
        row: u16,
        is_open: bool,
        instance: Instance,
    ) -> &mut Self {
        self.record(Record::Span(Span { incident, row, is_open, instance }))
    }

    /// An incident with finished spans.
    pub fn incident(&mut self, head: Incident, spans: &[(u16, Instance)]) -> &mut Self {
        self.record(Record::Incident(Incident { spans: head.spans + spans.len() as u16, ..head }));
        spans.iter().fold(self, |log, &(row, instance)| log.span(head.number, row, false, instance))
    }
}

pub fn incidents(log: &[u8], options: &[&str]) -> Outcome {
    feed(rangekeeper(&["incidents"]).args(options).env("COLUMNS", "80"), log).succeeded()
}

pub fn incidents_json(log: &[u8], options: &[&str]) -> serde_json::Value {
    incidents(log, &[&["--format", "json"], options].concat()).json()
}
