//! The private parts of `collect/window/capacity.rs`.

use super::*;

/// The greatest lengths of records, by the fields in docs/wire-format.md.
const ROW: (usize, usize) = (1, 12 + 5);
const NAME: [(usize, usize); 2] = [(1, 15 + 128), (1, 15 + 127)];
const FIGURE: usize = 2 + 3 + 6 * 10 + 19;
const WORST: (usize, usize) = (1, 2 + 3 + 42 + 26);

fn place(packing: Packing) -> (usize, usize) {
    (packing.completed, packing.space)
}

/// Each part has counts and lengths.
fn packed(parts: &[&[(usize, usize)]]) -> (usize, usize) {
    let all = parts.iter().copied().flatten();
    place(all.fold(Packing::FULL, |packing, (count, bytes)| packing.records(*count, *bytes)))
}

#[test]
fn a_frame_is_completed_when_a_record_does_not_fit_beside_its_header() {
    let places = [0, 1, 10, 11].map(|count| packed(&[&[(count, 95)]]));
    assert_eq!(places, [(0, 0), (1, 855), (1, 0), (2, 855)]);
    assert_eq!(place(Packing::FULL.text(300)), (1, 950 - 300 - 3 * 15));
}

#[test]
fn each_step_is_reckoned_with_its_longest_records() {
    // 976 counts of 5 bytes, in slices of more than 119.
    let figures = [(2, FIGURE), WORST, (41, 31 + 128), (1, 31 + 1)];
    assert_eq!(place(FIGURES), packed(&[&figures, &[ROW], &NAME, &NAME, &NAME, &NAME]));
    let (kernel, totals) = ([ROW, (32, 15 + 128), (1, 15)], [(3, FIGURE), WORST, ROW]);
    let repetition: [&[_]; _] =
        [&kernel, &NAME, &NAME, &totals, &NAME, &NAME, &NAME, &NAME, &[(2, FIGURE)]];
    assert_eq!(place(REPETITION), packed(&repetition));
    assert_eq!((HEALTH_FRAMES, FRAMES_PER_STEP), (2, 10));
}
