//! Budgets and status, in the terms of rangekeeper.h.

use crate::clock::{self, now};
use crate::convention::{ERROR_ARGUMENT, ERROR_BUSY, ERROR_FULL, ERROR_STATE, OK};
use crate::foreign::text::Narrow;
use crate::state::{self, RECORDER};
use core::ffi::c_int;
use rangekeeper_core::model::status::NOT_RUNNING;
use rangekeeper_core::model::{Budget, Name, scope};
use rangekeeper_core::record::Text;
use rangekeeper_core::rules::blob::{self, Entry};

/// For a library that is starting, or has started.
///
/// @relation(DET-12, scope=function)
pub fn configure(bytes: &[u8]) -> Result<(), blob::Refusal> {
    clock::prepare_for_budgets();
    RECORDER.configure(bytes)
}

/// @relation(DET-12, scope=function)
pub fn code(result: Result<(), blob::Refusal>) -> c_int {
    use blob::Refusal::{Busy, Damaged, Foreign, Full, Newer, Repeated, Senseless};
    match result {
        Ok(()) => OK,
        Err(Foreign | Damaged | Newer | Senseless) => ERROR_ARGUMENT,
        Err(Full) => ERROR_FULL,
        Err(Repeated) => ERROR_STATE,
        Err(Busy) => ERROR_BUSY,
    }
}

/// `rangekeeper_budget`.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct GivenBudget {
    size: u32,
    is_gpu: u32,
    name: Option<Narrow>,
    domain: Option<Narrow>,
    max_ns: u64,
    min_ns: u64,
    period_ns: u64,
    tolerance_ns: u64,
    tolerated_misses: u32,
    of_last: u32,
}

impl GivenBudget {
    /// `None` if it cannot be a rule at all.
    fn add(&self) -> Option<Result<(), blob::Refusal>> {
        let whole = |text: Narrow| Some(text.to_name()).filter(|name| !name.is_cut());
        let (name, domain) = (whole(self.name?)?, self.domain.map_or(Some(Name::EMPTY), whole)?);
        let scope = match (self.is_gpu, self.domain) {
            (0, None) => scope::ANY_DOMAIN,
            (0, Some(_)) => scope::DOMAIN,
            (_, None) => scope::GPU,
            (_, Some(_)) => return None,
        };
        let Self { max_ns, min_ns, period_ns, tolerance_ns, .. } = *self;
        let (tolerated, of_last) =
            (self.tolerated_misses.try_into().ok()?, self.of_last.try_into().ok()?);
        let budget = Budget {
            max_ns,
            min_ns,
            period_ns,
            tolerance_ns,
            tolerated,
            of_last,
            ..Budget::default()
        };
        clock::prepare_for_budgets();
        Some(RECORDER.add_budget(&Entry {
            scope,
            domain: domain.bytes(),
            name: name.bytes(),
            is_pattern: false,
            budget,
            process: b"",
        }))
    }
}

/// `None` stands for a struct that cannot be read.
///
/// @relation(DET-13, scope=function)
pub(crate) fn set_budget(budget: Option<GivenBudget>) -> c_int {
    code(budget.and_then(|budget| budget.add()).unwrap_or_else(|| {
        RECORDER.refuse_configuration();
        Err(blob::Refusal::Senseless)
    }))
}

/// A forked child that has made no call yet has only its parent's state.
///
/// @relation(DET-8, scope=function)
pub fn status() -> u32 {
    if state::is_ready() { RECORDER.status(now) } else { NOT_RUNNING }
}
