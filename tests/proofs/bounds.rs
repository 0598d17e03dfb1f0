//! The bounds that CI enforces are the ones that the manual states.

use std::collections::BTreeMap;
use std::fs;

pub struct Bound {
    pub typical: u64,
    pub worst: u64,
    pub instructions: u64,
    pub stack_bytes: u64,
}

/// The rows of the table of entry points in docs/bounds.md.
pub fn stated() -> BTreeMap<String, Bound> {
    let page = fs::read_to_string(xtask::root().join("docs/bounds.md")).unwrap();
    let rows = page.lines().filter_map(|line| {
        let (name, figures) = line.strip_prefix("| `")?.split_once("` |")?;
        let figures =
            figures.split('|').filter_map(|cell| cell.trim().replace(',', "").parse().ok());
        let [typical, worst, instructions, stack_bytes] = figures.collect::<Vec<_>>()[..] else {
            return None;
        };
        Some((name.to_owned(), Bound { typical, worst, instructions, stack_bytes }))
    });
    rows.collect()
}
