#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| rangekeeper_fuzz::names(bytes));
