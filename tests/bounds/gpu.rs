//! Our own instructions around a launch. The driver's have no bound, and are left out.

use rangekeeper_cuda::driver::SIGNATURES;
use rangekeeper_tests::{Launch, Library, gpu};

use crate::callgrind::Costs;

/// With `--nocapture`, it prints the figures for the manual.
#[test]
fn a_launch_in_a_range_takes_at_most_600_instructions() {
    let driver = SIGNATURES.iter().map(|(symbol, _)| symbol.to_str().unwrap());
    let left_out = driver.chain(["cudaLaunchKernel", "cudaMemcpyAsync"]);
    let valgrind = left_out.fold(Launch::new("valgrind").on_simulation(), |valgrind, function| {
        valgrind.arg(format!("--toggle-collect={function}"))
    });
    let build = gpu::program("cost.c").library(Library::Strict).args(["-O2", "-Wl,-z,now"]);
    let costs = Costs::measure_with(valgrind, &build, &["typical"]).0;
    costs.iter().for_each(|(name, cost)| println!("{name} {}", cost.instructions));
    let pair = costs["pair"].instructions;
    let callers_own = costs["unwrapped_launch"].instructions;
    assert!(callers_own < 20, "the simulation is counted: {costs:#?}");
    for name in ["launch", "copy", "unselected_launch"] {
        let ours = costs[name].instructions - callers_own;
        assert!((pair / 2..=600).contains(&ours), "{name}: {costs:#?}");
    }
}
