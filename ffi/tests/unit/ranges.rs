//! A call that began before the library had decided whether to record.

use super::*;

/// NVIDIA's `NVTX_NO_PUSH_POP_TRACKING` is -2.
#[test]
fn a_push_that_finds_the_library_off_says_what_it_would_without_a_tool() {
    let refusals = [Refusal::Off, Refusal::NoLane, Refusal::Reentered];
    assert_eq!(refusals.map(level_without_lane), [-2, 0, 0]);
}
