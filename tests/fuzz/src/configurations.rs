//! The targets that read configurations: the compiler, and the strict library behind it.

use crate::output;
use crate::runtime::{self, Clock, abi};
use rangekeeper::command::fuzzing::compile;
use rangekeeper_core::model::{Budget, Health, checksum};
use rangekeeper_core::rules::blob::{Blob, MAGIC, VERSION};
use std::ffi::CString;

/// Any bytes as a configuration's file. The library must take whatever the compiler accepts.
pub fn configuration(bytes: &[u8]) {
    let (compiled, shown) = compile(bytes);
    output::check(&shown);
    if let Some(compiled) = compiled {
        assert!(put_into_force(&compiled), "the library refuses what the compiler accepts");
    }
}

/// Any bytes behind a compiled configuration's prefix, and before a checksum that holds.
pub fn blob(bytes: &[u8]) {
    let mut blob = [&MAGIC[..], &VERSION.to_le_bytes(), bytes].concat();
    blob.extend(checksum(&blob).to_le_bytes());
    let (compiled, shown) = compile(&blob);
    output::check(&shown);
    assert_eq!(put_into_force(&blob), compiled.is_some(), "taken by the library, and by `compile`");
}

/// Says whether the library took it. Its log must then have every rule, and otherwise none.
fn put_into_force(compiled: &[u8]) -> bool {
    let entries: Vec<_> = Blob::open(compiled).iter().flat_map(Blob::entries).collect();
    let (is_taken, log) = runtime::run(Clock::Virtual(runtime::NANOSECONDS), || {
        // SAFETY: the pointer and the length are a slice's.
        let result = unsafe { abi::rangekeeper_configure(compiled.as_ptr(), compiled.len()) };
        runtime::initialise(0);
        abi::rangekeeper_set_recording(1);
        for entry in entries.iter().take(4).filter(|_| result == 0) {
            try_limits(entry.domain, entry.name, &entry.budget);
        }
        result == 0
    });
    let logged: Vec<_> = log.rules.values().map(|rule| rule.budget).collect();
    let given: Vec<_> = entries.iter().map(|entry| entry.budget).filter(|_| is_taken).collect();
    assert_eq!(logged, given, "a configuration is taken whole, or not at all");
    assert_eq!(log.counter(Health::ConfigurationsRefused), u64::from(!is_taken));
    is_taken
}

/// Runs the rule's range just past each of its limits, so that the collector computes with them.
fn try_limits(domain: &[u8], name: &[u8], budget: &Budget) {
    let (Ok(domain), Ok(name)) = (CString::new(domain), CString::new(name)) else { return };
    let event =
        abi::Attributes { message_type: 1, message: name.as_ptr().addr(), ..<_>::default() };
    // SAFETY: both strings outlive the calls.
    let domain =
        if domain.is_empty() { 0 } else { unsafe { abi::nvtxDomainCreateA(domain.as_ptr()) } };
    for nanos in [budget.max_ns, budget.period_ns.saturating_add(budget.tolerance_ns)] {
        // SAFETY: as above.
        unsafe { abi::nvtxDomainRangePushEx(domain, &event) };
        runtime::set_time(runtime::time().saturating_add(nanos).saturating_add(1));
        abi::rangekeeper_poll();
        abi::nvtxDomainRangePop(domain);
    }
}
