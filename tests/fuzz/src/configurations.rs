//! The targets that read configurations: the compiler, and the strict library behind it.

use crate::output;
use crate::runtime::{self, Clock, abi};
use rangekeeper::command::fuzzing::compile;
use rangekeeper_core::limits::NAME_BYTES;
use rangekeeper_core::model::{Budget, Health, checksum};
use rangekeeper_core::rules::blob::{Blob, Entry, MAGIC, VERSION};
use std::collections::BTreeSet;
use std::ffi::{CStr, CString};

/// `NVTX_PAYLOAD_TYPE_DOUBLE`.
const DOUBLE: u32 = 3;
/// What a label has space for.
const LONGEST_PROCESS: usize = NAME_BYTES - "process=".len();

/// Any bytes as a configuration's file. The library must take whatever the compiler accepts.
pub fn configuration(bytes: &[u8]) {
    let (compiled, shown) = compile(bytes);
    output::check(&shown);
    if let Some(compiled) = compiled {
        assert!(put_into_force(&compiled), "the library refuses what the compiler accepts");
    }
}

/// Any bytes behind a compiled configuration's prefix, and before a checksum that holds. They are read as
/// each version of the format.
pub fn blob(bytes: &[u8]) {
    (1..=VERSION).for_each(|version| blob_of_version(version, bytes));
}

fn blob_of_version(version: u16, bytes: &[u8]) {
    let mut blob = [&MAGIC[..], &version.to_le_bytes(), bytes].concat();
    blob.extend(checksum(&blob).to_le_bytes());
    let (compiled, shown) = compile(&blob);
    output::check(&shown);
    assert_eq!(put_into_force(&blob), compiled.is_some(), "taken by the library, and by `compile`");
}

/// Says whether the library took it in every process: each that it names, and one that it does not.
fn put_into_force(compiled: &[u8]) -> bool {
    let entries: Vec<_> = Blob::open(compiled).iter().flat_map(Blob::entries).collect();
    let named = BTreeSet::from_iter(entries.iter().map(|entry| entry.process));
    let unnamed =
        (0..).map(|number| format!("p{number}")).find(|it| !named.contains(it.as_bytes()));
    let labels = named.iter().filter_map(|name| CString::new(*name).ok());
    let labels = labels.filter(|it| (1..=LONGEST_PROCESS).contains(&it.count_bytes()));
    let mut processes = labels.chain(unnamed.map(|it| CString::new(it).unwrap()));
    processes.all(|process| put_into_force_as(&process, compiled, &entries))
}

/// Says whether the library took it. Its log must then have every rule of that process, and otherwise none.
fn put_into_force_as(process: &CStr, compiled: &[u8], entries: &[Entry<'_>]) -> bool {
    let is_its_own = |entry: &&Entry<'_>| [b"", process.to_bytes()].contains(&entry.process);
    let entries = Vec::from_iter(entries.iter().filter(is_its_own));
    let (is_taken, log) = runtime::run(Clock::Virtual(runtime::NANOSECONDS), || {
        // SAFETY: both are C strings.
        assert_eq!(unsafe { abi::rangekeeper_set_label(c"process".as_ptr(), process.as_ptr()) }, 0);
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

/// Runs the rule's range or mark just past each of its limits, so that the collector computes with them.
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
    let past_limits = [budget.min_value.map(f64::next_down), budget.max_value.map(f64::next_up)];
    for value in past_limits.into_iter().flatten() {
        let mark = abi::Attributes { payload_type: DOUBLE, payload: value.to_bits(), ..event };
        // SAFETY: as above.
        unsafe { abi::nvtxDomainMarkEx(domain, &mark) };
        abi::rangekeeper_poll();
    }
}
