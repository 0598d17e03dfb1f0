//! Demangling. The full names are those of GNU c++filt.

use crate::logs::{Writer, row};
use crate::{column, json, report};
use rangekeeper_core::model::row_kind::{GPU_SPAN, KERNEL};
use serde_json::{Value, json};

const LONG_FLOAT: &str = "_Z4gemmIN7cutlass6layout11ColumnMajorEfEvPT0_";
const LONG_DOUBLE: &str = "_Z4gemmIN7cutlass6layout11ColumnMajorEdEvPT0_";

/// The kernels are listed in this order.
fn kernels(symbols: &[&str]) -> Vec<u8> {
    let mut log = Writer::new(1);
    for (id, symbol) in (1..).zip(symbols) {
        log.work(row(id, KERNEL), symbol, 1, &[900 - u64::from(id)]);
    }
    log.finish()
}

fn names(symbols: &[&str], options: &[&str]) -> Value {
    column(&json(&kernels(symbols), options)["gpu"], "name")
}

#[test]
fn names_are_short_unless_asked_for_in_full() {
    let cases = [
        ("_Z5scalePfi", "scale", "scale(float*, int)"),
        ("_ZN2nn4gemmIfLi128EEEvPT_", "nn::gemm<float, 128>", "void nn::gemm<float, 128>(float*)"),
        (LONG_FLOAT, "gemm<…>", "void gemm<cutlass::layout::ColumnMajor, float>(float*)"),
        ("_Z3runI3BoxIiEEvT_", "run<Box<int>>", "void run<Box<int> >(Box<int>)"),
        ("_ZN12_GLOBAL__N_11kEv", "(anonymous namespace)::k", "(anonymous namespace)::k()"),
        ("f", "f", "f"),
        ("(unknown kernel)", "(unknown kernel)", "(unknown kernel)"),
    ];
    let symbols = cases.map(|case| case.0);
    assert_eq!(names(&symbols, &[]), json!(cases.map(|case| case.1)));
    assert_eq!(names(&symbols, &["--full-names"]), json!(cases.map(|case| case.2)));
}

#[test]
fn only_kernels_are_demangled() {
    let log = Writer::new(1).work(row(1, GPU_SPAN), "_Z5scalePfi", 1, &[5]).finish();
    assert_eq!(json(&log, &[])["gpu"][0]["name"], "_Z5scalePfi");
}

#[test]
fn kernels_of_one_short_name_keep_their_rows_and_are_numbered() {
    let log = kernels(&[LONG_FLOAT, LONG_DOUBLE, "fill"]);
    assert_eq!(column(&json(&log, &[])["gpu"], "symbol"), json!([LONG_FLOAT, LONG_DOUBLE, "fill"]));
    let out = report(&log, &[]).out;
    let labels: Vec<_> = out.lines().skip(2).filter_map(|line| line.split("  ").next()).collect();
    assert_eq!(labels[..3], ["gemm<…> #2", "gemm<…> #1", "fill"], "{out}");
    assert!(out.contains("--full-names"), "{out}");
    assert!(!report(&log, &["--full-names"]).out.contains('#'));
}

#[test]
fn a_cut_symbol_gives_the_name_that_it_begins_with() {
    let cut = format!("{:i<4096}", "_ZN7cutlass6KernelI");
    let kernel = &json(&kernels(&[&cut]), &[])["gpu"][0];
    assert_eq!((&kernel["name"], &kernel["cut"]), (&json!("cutlass::Kernel<…>"), &json!(true)));
    // This one parses, as a function with too few parameters.
    let cut = format!("{:i<4096}", "_Z1k");
    assert_eq!(names(&[&cut], &["--full-names"]), json!([cut]));
}

#[test]
fn templates_nested_forty_deep_are_demangled() {
    let symbol = format!("_Z1kI{}i{}Evv", "1AI".repeat(40), "E".repeat(40));
    let expected = format!("void k<{}int>{}()", "A<".repeat(40), " >".repeat(40));
    assert_eq!(names(&[&symbol], &["--full-names"]), json!([expected]));
}

/// Each parameter is a pair of the one before it.
fn doubling(times: usize) -> String {
    let digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ".chars().take(times);
    "_Z4wide1AIiiE".to_owned() + &String::from_iter(digits.map(|it| format!("S_IS{it}_S{it}_E")))
}

#[test]
fn symbols_that_would_exhaust_stack_memory_or_time_stay_mangled() {
    let doubled = "wide(A<int, int>, A<A<int, int>, A<int, int> >)";
    assert_eq!(names(&[&doubling(1)], &["--full-names"]), json!([doubled]));
    let deep = format!("_Z4deep{}i", "P".repeat(60_000));
    let wide = doubling(35);
    // The parser tries each conversion operator's arguments twice.
    let slow = format!("_ZN4slow{}", "cvT_IN1a".repeat(40));
    let broken = ["_Z", "_Z99999999999999999999999x", "_ZN1é"];
    let symbols = [&[&*deep, &wide, &slow][..], &broken, &["_Z5scalePfi"]].concat();
    let expected = [&symbols[..6], &["scale(float*, int)"]].concat();
    assert_eq!(names(&symbols, &["--full-names"]), json!(expected));
}
