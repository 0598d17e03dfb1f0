//! Which spans an incident keeps where it has no space for all.

use super::*;

fn span(start: u64, duration_ticks: u64) -> Sample {
    Sample { start: Ticks(start), duration_ticks, ..Sample::EMPTY }
}

#[test]
fn at_the_end_of_a_run_a_span_ranks_by_its_duration_over_its_distance_with_a_4096th_added_to_both()
{
    let capture = Capture { until: Ticks(40_960), ..Capture::NEW };
    let ranks =
        [span(40_960, 0), span(40_930, 30), span(40_930, 0)].map(|it| capture.rank(&it, false));
    assert_eq!(ranks, [1 << 16, 4 << 16, 1 << 14]);
}

#[test]
fn of_two_spans_of_one_length_the_first_stays() {
    let mut capture = Capture { space: 1, ..Capture::NEW };
    [1, 2].into_iter().for_each(|start| capture.keep(&span(start, 5), false, Rate::ONE));
    assert_eq!((capture.spans.peek().unwrap().sample.start, capture.left_out), (Ticks(1), 1));
}

#[test]
fn the_declared_levels_are_those_of_a_full_heap() {
    assert_eq!(INCIDENT_SPANS >> (LEVELS - 1), 1);
}
