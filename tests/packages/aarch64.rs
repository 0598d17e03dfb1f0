//! What the aarch64 package asks of a board: its atomic instructions.

use std::collections::BTreeSet;
use std::path::Path;

use rangekeeper_tests::{Launch, must};
use xtask::emulation::AARCH64;
use xtask::target::Target;

use crate::installed::{ARM, lse_with_few_lanes, run, unpack};

const ARCHIVES: [&str; 3] =
    ["librangekeeper_runtime.a", "librangekeeper_strict_runtime.a", "librangekeeper_cuda.a"];

/// The functions of a prefix's archives that have an instruction of which `is_wanted` holds, each
/// with its code.
fn functions_with(prefix: &Path, is_wanted: fn(&str) -> bool) -> BTreeSet<String> {
    let mut objdump = Target::of(AARCH64).tool("objdump");
    objdump.current_dir(prefix.join("lib")).args(["-dr", "--no-show-raw-insn"]).args(ARCHIVES);
    let has_one = |code: &&str| code.lines().filter_map(|it| it.split('\t').nth(1)).any(is_wanted);
    run(&mut objdump).split("\n\n").filter(has_one).map(String::from).collect()
}

fn is_exclusive(mnemonic: &str) -> bool {
    ["ldx", "ldax", "stx", "stlx"].iter().any(|start| mnemonic.starts_with(start))
}

fn is_lse(mnemonic: &str) -> bool {
    let operation = mnemonic.strip_prefix("ld").or(mnemonic.strip_prefix("st")).unwrap_or_default();
    let operations = ["add", "clr", "eor", "set", "smax", "smin", "umax", "umin"];
    ["cas", "swp"].iter().any(|start| mnemonic.starts_with(start))
        || operations.iter().any(|start| operation.starts_with(start))
}

#[test]
fn an_lse_build_has_no_load_linked_retry_anywhere() {
    let prefix = tempfile::tempdir().unwrap();
    must(xtask::dist::libraries_for(&lse_with_few_lanes(), prefix.path()));
    assert_eq!(functions_with(prefix.path(), is_exclusive), BTreeSet::new());
    assert!(!functions_with(prefix.path(), is_lse).is_empty());
}

#[test]
fn the_default_build_uses_lse_only_after_asking_and_runs_on_a_processor_without() {
    let prefix = unpack(&ARM);
    let with_lse = functions_with(prefix.path(), is_lse);
    assert!(!with_lse.is_empty() && !functions_with(prefix.path(), is_exclusive).is_empty());
    let strict = prefix.path().join("lib/librangekeeper_strict_runtime.a");
    let refusal = Target::of(AARCH64).refuse_load_linked(&strict).unwrap_err();
    assert!(refusal.to_string().contains("in spite of --lse"), "{refusal}");
    for code in with_lse {
        assert!(code.contains("__aarch64_have_lse_atomics"), "{code}");
    }
    let self_test = Launch::new(prefix.path().join("libexec/rangekeeper/self-test"));
    let outcome = self_test.env("QEMU_CPU", "cortex-a53").arg("nesting").recording().succeed();
    outcome.report().assert_ranges(&[(":outer", 2000), (":inner", 2000)]);
}
