//! Setting budgets, in the terms of rangekeeper.h.

use crate::clock::{self, now_if_chosen};
use crate::convention::{ERROR_ARGUMENT, ERROR_BUSY, ERROR_FULL, ERROR_STATE, OK, Versioned};
use crate::foreign::library::rangekeeper_library_executable;
use crate::foreign::text::Narrow;
use crate::process;
use crate::state::{RECORDER, Refusal};
use core::ffi::c_int;
use core::mem::offset_of;
use rangekeeper_core::model::{AgeLimit, Budget, Name, scope};

use rangekeeper_core::rules::blob::{self, Entry};

// In `value_limits`.
const MIN_VALUE: u32 = 1;
const MAX_VALUE: u32 = 2;

/// For a library that is starting, or has started.
///
/// @relation(DET-12, scope=function)
pub fn configure(bytes: &[u8]) -> Result<(), blob::Refusal> {
    clock::prepare_for_budgets();
    RECORDER.configure(bytes, &rangekeeper_library_executable(), now_if_chosen())
}

/// Makes a change of the rules for the application, and returns the result of its call.
///
/// @relation(DET-12, DET-13, scope=function)
#[inline(always)]
pub fn change(change: impl FnOnce() -> Result<(), blob::Refusal>) -> c_int {
    code_of(process::prepare().map(|()| change()))
}

fn code_of(result: Result<Result<(), blob::Refusal>, Refusal>) -> c_int {
    use blob::Refusal::{Busy, Damaged, Foreign, Full, Newer, Repeated, Senseless};
    match result {
        Ok(Ok(())) => OK,
        Ok(Err(Foreign | Damaged | Newer | Senseless)) => ERROR_ARGUMENT,
        Ok(Err(Full)) => ERROR_FULL,
        Ok(Err(Repeated)) | Err(Refusal::Off) => ERROR_STATE,
        Ok(Err(Busy)) => ERROR_BUSY,
        Err(refusal) => {
            RECORDER.refuse_configuration();
            refusal.code()
        }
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
    min_period_ns: u64,
    value_limits: u32,
    min_value: f64,
    max_value: f64,
}

impl Versioned for GivenBudget {
    const FIRST_SIZE: usize = offset_of!(Self, min_period_ns);
}

impl GivenBudget {
    /// `None` if it cannot be a rule at all.
    ///
    /// @relation(DET-12, scope=function)
    fn add(&self) -> Option<Result<(), blob::Refusal>> {
        let whole = |text: Narrow| Some(Name::whole(text.bytes())).filter(|name| !name.is_cut());
        let (name, domain) = (whole(self.name?)?, self.domain.map_or(Some(Name::EMPTY), whole)?);
        let scope = match (self.is_gpu, self.domain) {
            (0, None) => scope::ANY_DOMAIN,
            (0, Some(_)) => scope::DOMAIN,
            (_, None) => scope::GPU,
            (_, Some(_)) => return None,
        };
        let Self { max_ns, min_ns, period_ns, tolerance_ns, min_period_ns, .. } = *self;
        // A value without its flag would be a limit that the application believes in, and does not have.
        let limit = |flag: u32, value: f64| match self.value_limits & flag {
            0 => (value == 0.0).then_some(None),
            _ => Some(Some(value)),
        };
        let budget = Budget {
            max_ns,
            min_ns,
            period_ns,
            tolerance_ns,
            tolerated: self.tolerated_misses.try_into().ok()?,
            of_last: self.of_last.try_into().ok()?,
            is_ignored: false,
            min_period_ns,
            min_value: limit(MIN_VALUE, self.min_value)?,
            max_value: limit(MAX_VALUE, self.max_value)?,
            age: AgeLimit::default(),
        };
        let (domain, name) = (domain.bytes(), name.bytes());
        let entry = Entry { scope, domain, name, is_pattern: false, budget, process: b"" };
        clock::prepare_for_budgets();
        Some(RECORDER.add_budget(&entry, now_if_chosen()))
    }
}

/// `None` stands for a struct that cannot be read.
///
/// @relation(DET-13, scope=function)
pub(crate) fn set_budget(budget: Option<GivenBudget>) -> Result<(), blob::Refusal> {
    budget.and_then(|budget| budget.add()).unwrap_or_else(|| {
        RECORDER.refuse_configuration();
        Err(blob::Refusal::Senseless)
    })
}
