//! Compiled configurations for the programs that are measured.

use rangekeeper_core::limits::{NAME_BYTES, PATTERN_WORDS, RULES};
use rangekeeper_core::model::{Budget, scope};
use rangekeeper_core::rules::LONGEST_PATTERN;
use rangekeeper_core::rules::blob::{self, Entry, Head};

/// It limits values. All others limit times.
const FOR_VALUES: &str = "#*";

fn compiled(names: &[String]) -> Vec<u8> {
    let budget = Budget { max_ns: 1_000_000, ..Budget::default() };
    let for_values = Budget { max_value: Some(1e300), ..Budget::default() };
    let entry = |name| Entry {
        scope: scope::ANY_DOMAIN,
        domain: b"",
        name,
        is_pattern: name.contains(&b'*'),
        budget: if name == FOR_VALUES.as_bytes() { for_values } else { budget },
        process: b"",
    };
    let entries: Vec<_> = names.iter().map(|name| entry(name.as_bytes())).collect();
    blob::write(Head::default(), &entries, &mut vec![0; blob::LONGEST]).unwrap().to_vec()
}

/// They fill every word, and no name can be ruled out before its end.
fn patterns() -> impl Iterator<Item = String> {
    (0..PATTERN_WORDS).map(|word| format!("*{word:?>width$}#!", width = LONGEST_PATTERN - 3))
}

pub fn typical() -> Vec<u8> {
    compiled(&(0..10).map(|number| format!("stage {number}")).collect::<Vec<_>>())
}

pub fn most_patterns() -> Vec<u8> {
    compiled(&Vec::from_iter(patterns()))
}

/// Every other rule fits the name of matching.c, and also that name as the first of them folds it.
/// One pattern has a counter's budget, and so its say in the folding.
pub fn most_ids() -> Vec<u8> {
    let template = |is_id: &dyn Fn(usize) -> bool| {
        Vec::from_iter((0..126).map(|place| if is_id(place) { "#" } else { "7" })).join("-") + ".#"
    };
    let others = (0..)
        .map(|number| template(&|place| place != 1 + number % 100 && place != 110 + number / 100));
    let patterns = patterns().skip(1).chain([FOR_VALUES.into()]);
    let all = patterns.chain([template(&|place| place == 0)]).chain(others);
    compiled(&Vec::from_iter(all.take(RULES)))
}

/// It leaves space for one more rule.
pub fn largest() -> Vec<u8> {
    let names = (0..).map(|number| format!("{number:x>NAME_BYTES$}"));
    compiled(&patterns().chain(names).take(RULES - 1).collect::<Vec<_>>())
}
