//! Budgets, timeouts, triggers, the switch for recording, and what the library says of them.

use super::Application;
use super::text::Text;
use crate::bytes::Bytes;
use crate::runtime::abi::*;
use rangekeeper_core::model::status::state::{GOOD, NEVER_RAN, UNKNOWN, is_failing};
use rangekeeper_core::model::status::{FAILING, SUPERVISING};
use rangekeeper_ffi::convention::{ERROR_ARGUMENT, OK};
use std::mem::offset_of;
use std::ptr;

impl Application {
    pub(super) fn supervise(&mut self, bytes: &mut Bytes<'_>) {
        match bytes.below(if self.is_long_form { 8 } else { 6 }) {
            0..=2 => self.set_budget(bytes),
            // SAFETY: the text is null, or outlives the call.
            3 => _ = unsafe { rangekeeper_trigger(Text::new(bytes, self.turn).narrow()) },
            4 => {
                self.model.is_off = bytes.flag();
                assert_eq!(rangekeeper_set_recording((!self.model.is_off).into()), OK);
            }
            5 => self.check_states(),
            6 => {
                let (size, times_ns) =
                    (size_of::<Timeouts>() as u32, [(); 3].map(|()| bytes.number()));
                assert_eq!(rangekeeper_set_timeouts(&Timeouts { size, times_ns }), OK);
            }
            _ => {
                let [name, domain] = [(); 2].map(|()| Text::new(bytes, self.turn));
                // SAFETY: the texts are null, or outlive the call.
                let state = unsafe { rangekeeper_state_of(name.narrow(), domain.narrow()) };
                let is_state = self.budgets != 0 && (0..=NEVER_RAN.into()).contains(&state);
                assert!(is_state || state == ERROR_ARGUMENT, "{state} is no state");
            }
        }
    }

    /// In the short form, the struct ends where the first header's did.
    fn set_budget(&mut self, bytes: &mut Bytes<'_>) {
        let [name, mut domain] = [(); 2].map(|()| Text::new(bytes, self.turn));
        // A budget's domain takes a place in the table, but only if it is not refused first.
        if !domain.narrow().is_null() {
            domain.is_wide = false;
            // SAFETY: the text outlives the call.
            unsafe { nvtxDomainCreateA(domain.narrow()) };
            self.model.create_domain(domain.name());
        }
        let mut budget = Budget {
            size: offset_of!(Budget, min_period_ns) as u32,
            is_gpu: 0,
            name: name.narrow(),
            domain: domain.narrow(),
            limits_ns: [(); 4].map(|()| bytes.number()),
            tolerated_of_last: [(); 2].map(|()| bytes.number() as u32),
            min_period_ns: 0,
            value_limits: 0,
            values: [0.0; 2],
        };
        if self.is_long_form {
            (budget.size, budget.min_period_ns) = (size_of::<Budget>() as u32, bytes.number());
            (budget.value_limits, budget.values) =
                (bytes.byte().into(), [(); 2].map(|()| value(bytes)));
        }
        let has_limit =
            budget.limits_ns != [0; 4] || budget.min_period_ns != 0 || budget.value_limits & 3 != 0;
        // SAFETY: the texts are null, or outlive the call.
        self.budgets += u32::from(unsafe { rangekeeper_set_budget(&budget) } == OK && has_limit);
    }

    /// The list has each budget, and agrees with the status and with the states by name.
    fn check_states(&self) {
        let mut listed = BudgetState {
            size: size_of::<BudgetState>() as u32,
            state: 0,
            name: ptr::null(),
            domain: ptr::null(),
        };
        // Time passes on the cycle counter, but it takes no reason away without a poll.
        let status = rangekeeper_status();
        let is_degraded = status & !(SUPERVISING | FAILING) != 0;
        let mut is_any_failing = false;
        for index in 0..self.budgets {
            assert_eq!(rangekeeper_get_budget_state(index, &mut listed), OK);
            let state = u8::try_from(listed.state).unwrap();
            assert!(
                state <= NEVER_RAN && !(state == GOOD && is_degraded),
                "{state} beside {status:#x}"
            );
            is_any_failing |= is_failing(state);
            // A name takes a search of them all.
            if index + 1 == self.budgets {
                // SAFETY: rangekeeper.h promises C strings, or null for the domain.
                let worst = unsafe { rangekeeper_state_of(listed.name, listed.domain) };
                assert!(worst >= if is_failing(state) { state } else { UNKNOWN }.into());
            }
        }
        assert_eq!(rangekeeper_get_budget_state(self.budgets, &mut listed), ERROR_ARGUMENT);
        assert_eq!(is_any_failing, status & FAILING != 0, "the states beside {status:#x}");
    }
}

/// A small whole number, or any bits.
fn value(bytes: &mut Bytes<'_>) -> f64 {
    match bytes.number() {
        small @ 0..128 => small as f64,
        bits => f64::from_bits(bits),
    }
}
