//! The target that calls the strict library as an application would, and holds its log against a model.

mod events;
mod model;
mod payloads;
mod supervision;
mod text;

use crate::bytes::Bytes;
use crate::runtime::abi::*;
use crate::runtime::{self, Clock, NANOSECONDS};
use events::Event;
use model::{DEFAULT, Domain, Model, OTHER};
use payloads::Ids;
use rangekeeper_core::model::Name;
use std::mem;
use std::ops::Range;
use text::Text;

/// Enough steps to overflow a lane's queue, or the table of starts.
const STEPS: usize = 10_000;
/// What the costlier steps count as, so that every input ends soon.
const POLL: usize = 20;
const THREAD: usize = 50;
/// Of repetitions and threads, inside each other.
const DEEPEST: usize = 3;

const CLOCKS: [Clock; 6] = [
    Clock::Virtual(NANOSECONDS),
    Clock::Virtual(NANOSECONDS),
    Clock::CycleCounter,
    Clock::Virtual(1000),
    Clock::Virtual(19_200_000),
    Clock::Virtual(1000 * NANOSECONDS),
];

/// The first bytes that ask for the longer form of the steps of supervision.
const LONG_FORM: Range<usize> = 128..224;

/// The first byte chooses a clock, a window and a form, and the rest are steps.
pub fn nvtx(bytes: &[u8]) {
    let mut bytes = Bytes(bytes);
    let first = usize::from(bytes.byte());
    let clock = CLOCKS[first % 8 % CLOCKS.len()];
    let (model, log) = runtime::run(clock, || {
        // The last choice leaves it to a step, or to the end.
        if let Some(window_ms) = [0, 1, u32::MAX].get(first / 8 % 4) {
            runtime::initialise(*window_ms);
        }
        let mut application =
            Application { is_long_form: LONG_FORM.contains(&first), ..<_>::default() };
        application.perform(bytes, 0);
        application.model
    });
    model.check(&log, clock == Clock::Virtual(NANOSECONDS));
}

#[derive(Default)]
struct Application {
    model: Model,
    is_long_form: bool,
    steps: usize,
    /// The budgets with a limit that the library has taken.
    budgets: u32,
    /// Counts the turns of all repetitions.
    turn: usize,
    domains: [(usize, Domain); 4],
    strings: [Option<(usize, Name)>; 4],
    schemas: Ids,
    counters: Ids,
    /// Every id that a start has given, ended or not.
    started: Vec<u64>,
}

impl Application {
    fn perform(&mut self, mut bytes: Bytes<'_>, depth: usize) {
        while !bytes.0.is_empty() && self.steps < STEPS {
            self.steps += 1;
            match bytes.below(32) {
                0..=2 => self.event(Event::Push, &mut bytes),
                3..=5 => self.pop(&mut bytes),
                6 | 7 => self.event(Event::Start, &mut bytes),
                8 | 9 => self.end(&mut bytes),
                10 => self.event(Event::Mark, &mut bytes),
                11..=13 => runtime::set_time(runtime::time().saturating_add(bytes.number())),
                14 => runtime::set_time(runtime::time().saturating_sub(bytes.number())),
                15..=17 => self.name(&mut bytes),
                18 | 19 => self.count(&mut bytes),
                20..=23 => self.collect(&mut bytes),
                24 | 25 => self.supervise(&mut bytes),
                26 if depth < DEEPEST => self.on_other_thread(block(&mut bytes), depth + 1),
                27.. if depth < DEEPEST => {
                    let turns = bytes.pick(&[2, 3, 5, 10, 20, 70, 70, 300, 1100, 4200]);
                    let block = block(&mut bytes);
                    for _ in (0..turns).take_while(|_| !block.0.is_empty()) {
                        self.turn += 1;
                        self.perform(block, depth + 1);
                    }
                }
                _ => {}
            }
        }
    }

    fn on_other_thread(&mut self, block: Bytes<'_>, depth: usize) {
        self.steps += THREAD;
        let own = mem::take(&mut self.model.stacks);
        runtime::on_new_thread(|| self.perform(block, depth));
        self.model.stacks = own;
    }

    /// A handle, and its domain. The last choice is a handle that the library never gave.
    fn domain(&self, bytes: &mut Bytes<'_>) -> (usize, Domain) {
        match bytes.below(6) {
            0 => (0, DEFAULT),
            slot => self.domains.get(slot - 1).copied().unwrap_or((7, OTHER)),
        }
    }

    fn pop(&mut self, bytes: &mut Bytes<'_>) {
        let (handle, domain) = self.domain(bytes);
        let level = if handle == 0 { nvtxRangePop() } else { nvtxDomainRangePop(handle) };
        assert_eq!(level, self.model.pop(domain), "the level of a pop");
    }

    fn end(&mut self, bytes: &mut Bytes<'_>) {
        let age = bytes.number();
        let id = self.started.iter().rev().nth(age as usize).copied().unwrap_or(age);
        match self.domain(bytes) {
            (0, _) => nvtxRangeEnd(id),
            (handle, _) => nvtxDomainRangeEnd(handle, id),
        }
        self.model.end(id);
    }

    fn name(&mut self, bytes: &mut Bytes<'_>) {
        let (call, slot, text) = (bytes.below(6), bytes.below(4), Text::new(bytes, self.turn));
        let (narrow, wide, number) = (text.narrow(), text.wide(), (slot * (self.turn + 1)) as u32);
        // SAFETY: the texts are null, or outlive the calls.
        unsafe {
            match (call, text.is_wide) {
                (0, is_wide) => {
                    let handle =
                        if is_wide { nvtxDomainCreateW(wide) } else { nvtxDomainCreateA(narrow) };
                    self.domains[slot] = (handle, self.model.create_domain(text.name()));
                }
                (1, true) => {
                    self.strings[slot] = Some((nvtxDomainRegisterStringW(0, wide), text.name()))
                }
                (1, false) => {
                    self.strings[slot] = Some((nvtxDomainRegisterStringA(0, narrow), text.name()))
                }
                (2, true) => nvtxNameCategoryW(number, wide),
                (2, false) => nvtxDomainNameCategoryA(self.domain(bytes).0, number, narrow),
                (3, true) => nvtxNameOsThreadA(libc::pthread_self() as u32, narrow),
                (3, false) => nvtxNameOsThreadA(number, narrow),
                (4, _) => _ = rangekeeper_set_label(narrow, Text::new(bytes, self.turn).narrow()),
                _ => {
                    let domain = self.domain(bytes).0;
                    self.schemas.0[slot] = payloads::register_schema(bytes, domain, self.turn);
                }
            }
        }
    }

    fn count(&mut self, bytes: &mut Bytes<'_>) {
        let (call, domain, id) = (bytes.below(5), self.domain(bytes).0, self.counters.pick(bytes));
        match call {
            0 => {
                let (name, schema) = (Text::new(bytes, self.turn), self.schemas.pick(bytes));
                let counter = [56, schema, name.narrow() as u64, 0, 0, 0, id];
                // SAFETY: the name is null, or outlives the call.
                self.counters.0[bytes.below(4)] = unsafe { nvtxCounterRegister(domain, &counter) };
            }
            1 => nvtxCounterSampleInt64(domain, id, bytes.number().cast_signed()),
            2 => nvtxCounterSampleFloat64(domain, id, f64::from_bits(bytes.number())),
            3 => nvtxCounterSampleNoValue(domain, id, bytes.byte()),
            _ => {
                let samples = block(bytes).0.repeat(bytes.pick(&[1, 1, 40])).into_boxed_slice();
                self.steps += samples.len().min(256);
                // SAFETY: the pointer and the length are a slice's.
                unsafe { nvtxCounterSample(domain, id, samples.as_ptr(), samples.len()) };
            }
        }
    }

    fn collect(&mut self, bytes: &mut Bytes<'_>) {
        self.steps += POLL;
        match bytes.below(8) {
            0..=3 => _ = rangekeeper_poll(),
            4 => _ = rangekeeper_drain(bytes.number() as usize),
            5 => {
                self.steps += 4 * POLL;
                rangekeeper_flush();
            }
            6 => runtime::set_sink_stuck(bytes.flag()),
            _ => runtime::initialise(bytes.number() as u32),
        }
    }
}

fn block<'a>(bytes: &mut Bytes<'a>) -> Bytes<'a> {
    let length = bytes.below(48);
    Bytes(bytes.take(length))
}
