//! `tests/gpu_tools` runs the cases, on the simulation.

use std::process::Command;

#[test]
fn without_a_driver_gpu_check_says_so_in_one_line() {
    // The loader stops at a file that is no library, so this hides a driver that is installed.
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("libcuda.so.1"), []).unwrap();
    let mut xtask = Command::new(env!("CARGO_BIN_EXE_xtask"));
    let output = xtask.arg("gpu-check").env("LD_LIBRARY_PATH", folder.path()).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0), "{said}");
    assert!(said.starts_with("gpu-check: no CUDA driver") && said.lines().count() == 1, "{said}");
}
