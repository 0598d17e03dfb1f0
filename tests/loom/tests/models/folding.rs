//! Names with a counter. With eight rows, those that have come once may take three.

use crate::shorthand::row;
use rangekeeper_models::state::RECORDER;
use rangekeeper_stand_ins::{model, race};

fn text_in_log(name: &str) -> &'static [u8] {
    RECORDER.names.text_of(row(name))
}

/// @relation(DATA-14, FM-3, scope=function)
#[test]
fn a_race_lets_one_more_name_stay_exact_at_most_and_later_ones_fold() {
    model(Some(2), || {
        row("step 1");
        row("step 2");
        let texts = race(|| text_in_log("step 3"), || text_in_log("step 4"));
        assert!(matches!(texts, (b"step 3", b"step 4" | b"step #") | (b"step #", b"step 4")));
        assert_eq!(text_in_log("step 5"), b"step #");
    });
}
