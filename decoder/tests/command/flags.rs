//! A command without libraries. tests/third_party links with the flags of one that has them.

use crate::feed;
use std::process::Command;

#[test]
fn a_command_without_libraries_says_how_to_get_them() {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let command = folder.path().join("bin/rangekeeper");
    std::fs::create_dir(folder.path().join("bin")).unwrap();
    std::fs::hard_link(env!("CARGO_BIN_EXE_rangekeeper"), &command).unwrap();
    for option in ["--libs", "--prefix"] {
        feed(Command::new(&command).args(["flags", option]), b"")
            .assert_refused("pip install git+URL");
    }
    let run =
        feed(Command::new(&command).args(["run", "true"]).env_remove("NVTX_INJECTION64_PATH"), b"");
    assert!(run.err.contains("pip install git+URL"), "{}", run.err);
}
