//! Gaps that need no reason of their own, because the source shows why no test gets there.

use crate::cert::trace::source::File;
use crate::cert::trace::{Place, Trace};

use super::Counts;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rule {
    Evaluated,
    Constant,
    Outside,
}

impl Rule {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Evaluated => "A `const fn` that is never entered: the compiler evaluates it.",
            Self::Constant => "The condition is a constant of the build.",
            Self::Outside => {
                "The function is [for something outside the scope](cert/outside.toml)."
            }
        }
    }

    /// For a line with a gap.
    pub fn of(trace: &Trace, counts: &Counts, file: &File, line: usize) -> Option<Self> {
        let function = file.function_at(line)?;
        let code_at = |line: usize| file.text.lines().nth(line - 1).unwrap_or_default();
        let has_run = |line| counts.lines.get(&(file.path.clone(), line)) == Some(&true);
        let (first, last) =
            ((file.path.clone(), line, 0, false), (file.path.clone(), line + 1, 0, false));
        let mut untaken = counts.branches.range(first..last).filter(|(_, ran)| !**ran);
        let is_fixed = |((_, _, column, _), _): (&(_, _, usize, _), _)| {
            code_at(line).get(column - 1..).is_some_and(begins_with_constant)
        };
        if code_at(function.line).contains("const fn ") && !has_run(function.line) {
            Some(Self::Evaluated)
        } else if trace.outside.iter().any(|it| it.is(Place { file, function })) {
            Some(Self::Outside)
        } else {
            (has_run(line) && untaken.all(is_fixed)).then_some(Self::Constant)
        }
    }
}

/// Whether the first condition has only numbers, and names in capitals with or without a path.
fn begins_with_constant(code: &str) -> bool {
    let ends = ["&&", "||", "{", "=>"].iter().filter_map(|it| code.find(it));
    let words = code[..ends.min().unwrap_or(code.len())].split(' ');
    let is_path = |it: char| it.is_alphanumeric() || "_:!".contains(it);
    let condition = String::from_iter(words.map(|word| match word.rsplit_once("::") {
        Some((path, name)) if path.chars().all(is_path) => name,
        _ => word,
    }));
    condition.contains(char::is_uppercase) && !condition.contains(char::is_lowercase)
}
