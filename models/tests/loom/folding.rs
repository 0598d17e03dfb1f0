//! Names with a counter. With eight rows, families may have two exact names between them.

use crate::shorthand::row;
use rangekeeper_models::process::RECORDER;
use rangekeeper_stand_ins::{model, race};

fn text_in_log(name: &str) -> &'static [u8] {
    RECORDER.names.text_of(row(name))
}

/// @relation(DATA-14, FM-3, scope=function)
#[test]
fn a_race_lets_one_more_name_stay_exact_at_most_and_later_ones_fold() {
    model(None, || {
        row("step 1");
        let texts = race(|| text_in_log("step 2"), || text_in_log("step 3"));
        assert!(matches!(texts, (b"step 2", b"step 3" | b"step #") | (b"step #", b"step 3")));
        assert_eq!(text_in_log("step 4"), b"step #");
    });
}
