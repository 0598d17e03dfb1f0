//! From the code back to the requirements: why each function in scope is there.
//!
//! A function has a marker of its own, or cert/outside.toml lists it, or it is a short helper of one of those.
//! Calls are found by name, so a helper with a common name, such as `new`, passes more easily than it should.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::source::{File, Function};
use super::{Place, Trace};

pub const OUTSIDE: &str = "cert/outside.toml";
/// A longer function does enough to need a marker of its own.
pub const HELPER_LINES: usize = 20;

/// A function in the scope's folders that is there for something outside the scope.
pub struct Outside {
    pub user: String,
    pub file: String,
    pub function: String,
}

pub fn read(text: &str) -> Result<Vec<Outside>> {
    let mut all = Vec::new();
    for (user, files) in toml::from_str::<BTreeMap<String, BTreeMap<String, String>>>(text)? {
        for (file, names) in files {
            all.extend(names.split_whitespace().map(|function| Outside {
                user: user.clone(),
                file: file.clone(),
                function: function.into(),
            }));
        }
    }
    Ok(all)
}

impl Outside {
    pub fn is(&self, Place { file, function }: Place<'_>) -> bool {
        self.file == file.path && self.function == function.name && function.serves.is_empty()
    }
}

/// Every function in scope that has a body and a name of its own, and is no part of a unit test.
pub fn all(trace: &Trace) -> Vec<Place<'_>> {
    let of_file = |file| {
        let end = File::end_of_code(file);
        let own = file.functions.iter().filter(move |it| it.last_line.is_some() && it.line < end);
        own.filter(|it| !it.name.starts_with('$')).map(move |function| Place { file, function })
    };
    trace.scope().flat_map(of_file).collect()
}

pub fn findings(trace: &Trace) -> Vec<String> {
    let all = all(trace);
    let (stated, mut helpers): (Vec<Place<'_>>, Vec<_>) = all.iter().partition(|place| {
        !place.function.serves.is_empty() || trace.outside.iter().any(|it| it.is(**place))
    });
    let mut found = Vec::new();
    let mut report = |Place { file, function }: Place<'_>, fault: &str| {
        found.push(format!("{}:{}: {} {fault}", file.path, function.line, function.name));
    };
    for place in &helpers {
        if place.function.is_exported {
            report(*place, "is exported, and names no requirement");
        } else if code_of(place.file, Some(place.function)).count() > HELPER_LINES {
            report(*place, "is too long for a helper, and names no requirement");
        }
    }

    // Constants and statics call functions too.
    let mut callers = Vec::from_iter(trace.scope().map(|file| (file, None)));
    callers.extend(stated.iter().map(|it| (it.file, Some(it.function))));
    let of_traits = helpers.extract_if(.., |it| it.function.is_of_trait);
    callers.extend(of_traits.map(|it| (it.file, Some(it.function))));
    while let Some((file, function)) = callers.pop() {
        let is_apart = |it: char| !it.is_alphanumeric() && it != '_';
        let words = BTreeSet::from_iter(code_of(file, function).flat_map(|it| it.split(is_apart)));
        let called = helpers.extract_if(.., |it| {
            words.contains(&*it.function.name)
                && (it.function.is_public || it.file.path == file.path)
        });
        callers.extend(called.map(|it| (it.file, Some(it.function))));
    }
    helpers.into_iter().for_each(|place| report(place, "serves no requirement"));

    let stale = trace.outside.iter().filter(|it| !all.iter().any(|place| it.is(*place)));
    found.extend(stale.map(|it| {
        format!("{OUTSIDE}: {} has no function {} without a marker", it.file, it.function)
    }));
    found
}

/// The lines of a function, or those between functions, without comments, attributes, imports and declarations.
fn code_of<'a>(file: &'a File, function: Option<&'a Function>) -> impl Iterator<Item = &'a str> {
    let first = function.map_or(1, |it| it.line);
    let last = function.and_then(|it| it.last_line).unwrap_or_else(|| file.end_of_code() - 1);
    let mut is_in_import = false;
    let lines = file.text.lines().map(str::trim).zip(1..=last).skip(first - 1);
    lines.filter_map(move |(line, number)| {
        let is_import = is_in_import || line.split(' ').take(2).any(|word| word == "use");
        is_in_import = is_import && !line.starts_with("//") && !line.ends_with(';');
        let is_own = file.function_at(number).map(|it| it.line) == function.map(|it| it.line);
        let is_code = !line.is_empty() && !line.starts_with("//") && !line.starts_with("#[");
        let is_declaration =
            file.functions.iter().any(|it| it.line == number && it.last_line.is_none());
        (is_own && is_code && !is_import && !is_declaration).then_some(line)
    })
}
