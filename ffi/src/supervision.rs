//! The status, and the states of budgets.

use crate::clock::{self, now};
use crate::state::{self, RECORDER};
use rangekeeper_core::memory::StoredName;
use rangekeeper_core::model::status::state::{GOOD, is_failing};
use rangekeeper_core::model::status::{CLOCK_STOPPED, COLLECTOR_LATE, NOT_RUNNING, SUPERVISING};
use rangekeeper_core::model::{Rule, is_same_name, scope};

/// A forked child that has made no call yet has only its parent's state.
///
/// @relation(DET-8, DET-23, scope=function)
#[inline(never)]
pub fn status() -> u32 {
    let status = if state::is_ready() { RECORDER.status(now) } else { NOT_RUNNING };
    let has_stopped = status & (NOT_RUNNING | COLLECTOR_LATE) == 0 && clock::stands_still();
    if has_stopped { status & !SUPERVISING | CLOCK_STOPPED } else { status }
}

/// @relation(DET-21, scope=function)
pub fn state(rule: &Rule) -> u8 {
    RECORDER.state(rule, status())
}

/// The worst state among the budgets of this name, in this domain or in any.
///
/// @relation(DET-21, scope=function)
pub fn state_of(name: &[u8], domain: Option<&[u8]>) -> Option<u8> {
    let (names, status) = (&RECORDER.names, status());
    let named = names.rules.budgets().filter(|rule| {
        let [its_domain, its_name] = names.of_rule(rule);
        let is =
            |own: Option<&StoredName>, text| is_same_name(own.map_or(&[], |it| it.bytes()), text);
        is(its_name, name)
            && domain.is_none_or(|domain| rule.scope != scope::DOMAIN || is(its_domain, domain))
    });
    let badness = |state: &u8| if is_failing(*state) { *state } else { GOOD.wrapping_sub(*state) };
    named.map(|rule| RECORDER.state(rule, status)).max_by_key(badness)
}
