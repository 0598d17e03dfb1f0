//! More names than the tables hold.

use rangekeeper_tests::{Report, on_both_routes};

use crate::lettered;

const PROGRAM: &str = "tables.c";

fn assert_steps_folded(report: &Report) {
    let mut rows: Vec<_> = (0..64).map(|step| (format!(":step {step}"), 1)).collect();
    rows[3].1 = 2;
    rows.extend([(":step #".into(), 10_000 - 64), (":layer 1".into(), 1)]);
    report.assert_ranges(&rows);
    report.assert_health(&[("names_folded", 10_000 - 64)]);
}

#[test]
fn a_counter_in_a_plain_name_folds_after_64_rows() {
    on_both_routes(PROGRAM, "plain_steps", assert_steps_folded);
}

#[test]
fn a_counter_in_a_registered_name_folds_after_64_rows() {
    on_both_routes(PROGRAM, "registered_steps", assert_steps_folded);
}

#[test]
fn numbered_names_fold_once_they_fill_a_quarter_of_the_table() {
    let exact = (0..256).map(|row| (format!(":{} {}", lettered(row / 60), row % 60), 1));
    // A family's first name differs from no other yet, so it is exact.
    let folded = (5..10)
        .map(lettered)
        .flat_map(|stem| [(format!(":{stem} 0"), 1), (format!(":{stem} #"), 59)]);
    let rest = [(":aae #".into(), 300 - 256), (":plain".into(), 1)];
    let rows: Vec<_> = exact.chain(folded).chain(rest).collect();
    on_both_routes(PROGRAM, "many_numbered_families", |report| {
        report.assert_ranges(&rows);
        report.assert_health(&[("names_folded", 600 - 256 - 5)]);
    });
}

#[test]
fn ranges_past_the_end_of_the_table_share_one_counted_row() {
    let mut rows: Vec<_> = (0..1024).map(|row| (format!(":{}", lettered(row)), 1)).collect();
    rows[0].1 = 2;
    rows.push((":(other ranges)".into(), 976));
    on_both_routes(PROGRAM, "too_many_ranges", |report| {
        report.assert_ranges(&rows);
        let overflow = report.range(":(other ranges)");
        assert_eq!((overflow.kind.as_str(), overflow.total_ns), ("overflow", 9760));
        report.assert_health(&[("range_table_full", 976)]);
    });
}

#[test]
fn domains_past_the_64th_share_one_counted_domain() {
    let mut rows: Vec<_> = (0..64).map(|row| (format!("{}:work", lettered(row)), 1)).collect();
    rows.push(("(other):work".into(), 2));
    on_both_routes(PROGRAM, "too_many_domains", |report| {
        report.assert_ranges(&rows);
        report.assert_health(&[("domain_table_full", 2)]);
    });
}

#[test]
fn a_string_past_the_end_of_its_table_is_counted_and_still_measured() {
    on_both_routes(PROGRAM, "too_many_strings", |report| {
        report.assert_ranges(&[(&*format!(":{}", lettered(4095)), 1), (":(other ranges)", 1)]);
        assert!((1..=6000 - 4096).contains(&report.health["string_table_full"]), "{report:?}");
    });
}

#[test]
fn categories_past_the_256th_stay_unnamed_and_are_counted() {
    on_both_routes(PROGRAM, "too_many_categories", |report| {
        report.assert_ranges(&[(&*format!(":work [{}]", lettered(255)), 1), (":work", 4)]);
        report.assert_health(&[("category_table_full", 4)]);
    });
}
