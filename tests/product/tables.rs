//! More names than the tables hold.

use rangekeeper_tests::on_both_routes;

use crate::{ROWS, lettered};

const PROGRAM: &str = "tables.c";

#[test]
fn ranges_past_the_end_of_the_table_share_one_counted_row() {
    let mut rows = Vec::from_iter((0..ROWS as usize).map(|row| (format!(":{}", lettered(row)), 1)));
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
        report.assert_ranges(&[(&*format!(":x{}", lettered(16383)), 1), (":(other ranges)", 1)]);
        let refused = report.health["string_table_full"];
        assert!((1..=2 * 17576 - 16384).contains(&refused), "{report:?}");
    });
}

#[test]
fn categories_past_the_8192nd_stay_unnamed_and_are_counted() {
    on_both_routes(PROGRAM, "too_many_categories", |report| {
        report.assert_ranges(&[(&*format!(":work [{}]", lettered(8191)), 1), (":work", 4)]);
        report.assert_health(&[("category_table_full", 4)]);
    });
}
