//! What is wrong with a configuration, and where.

use crate::text;
use std::cell::RefCell;

/// More than this are counted, and not shown.
const SHOWN: usize = 10;
/// In characters, of the line that is quoted.
const LONGEST_QUOTE: usize = 100;

pub struct Problem {
    /// An offset in the source.
    at: usize,
    /// What is wrong, and what to write instead.
    message: String,
}

impl Problem {
    pub fn new(at: usize, message: impl Into<String>) -> Self {
        Self { at, message: message.into() }
    }
}

/// Reading goes on after a problem, so that one attempt shows them all.
#[derive(Default)]
pub struct Problems(RefCell<Vec<Problem>>);

impl From<Problem> for Problems {
    fn from(problem: Problem) -> Self {
        Self(RefCell::new(vec![problem]))
    }
}

impl Problems {
    pub fn add(&self, at: usize, message: impl Into<String>) {
        self.0.borrow_mut().push(Problem::new(at, message));
    }

    pub fn count(&self) -> usize {
        self.0.borrow().len()
    }

    /// Each problem as `file:line: message`, above the line itself.
    pub fn explain(self, file: &str, source: &str) -> String {
        let mut all = self.0.into_inner();
        all.sort_by_key(|problem| problem.at);
        let mut lines = Vec::new();
        if all.len() > 1 {
            lines.push(format!("{file} has {} problems", all.len()));
        }
        for Problem { at, message } in all.iter().take(SHOWN) {
            let (number, line) = line_at(source, *at);
            lines.push(format!("{file}:{number}: {}", text::printable(message)));
            let quote: String =
                line.trim().replace('\t', " ").chars().take(LONGEST_QUOTE).collect();
            lines.push(format!("    {}", text::printable(&quote)));
        }
        if all.len() > SHOWN {
            lines.push(format!("and {} more", all.len() - SHOWN));
        }
        lines.join("\n")
    }
}

/// The number and the text of the line that holds an offset.
pub fn line_at(source: &str, at: usize) -> (usize, &str) {
    let before = source.bytes().take(at).filter(|&byte| byte == b'\n').count();
    (before + 1, source.split('\n').nth(before).unwrap_or_default())
}
