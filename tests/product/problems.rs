//! These reproduce known problems of cert/problems.md, and are no evidence for any requirement. Each program checks that
//! its fault goes unreported: if one ever fails, the list can be shorter.

fn reproduce(scenario: &str) {
    rangekeeper_tests::strict_scenario("problems.c", scenario).succeed();
}

#[test]
fn a_pop_too_many_hides_an_overrun_while_a_range_stays_open_around_it() {
    reproduce("a_pop_too_many_inside_another_range");
}

#[test]
fn one_of_two_threads_with_the_same_periodic_name_dies_unseen() {
    reproduce("one_of_two_threads_dies");
}
