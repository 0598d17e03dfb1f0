//! What holds for all that the command prints, whatever it was given.

use rangekeeper::command::fuzzing::{Output, is_active};

pub fn check(output: &Output) {
    match output {
        Output::Text(text) => assert_inert(text),
        Output::Json(text) => {
            assert_inert(text);
            serde_json::from_str::<serde_json::Value>(text).expect("the JSON does not parse");
        }
        Output::Csv(bytes) => {
            assert_inert(&String::from_utf8_lossy(bytes));
            for line in csv::Reader::from_reader(bytes.as_slice()).byte_records() {
                line.expect("a line of the CSV has not the header's fields");
            }
        }
    }
}

fn assert_inert(text: &str) {
    let active = text.chars().find(|c| *c != '\n' && is_active(*c));
    assert_eq!(active, None, "a terminal would obey this: {text:?}");
}
