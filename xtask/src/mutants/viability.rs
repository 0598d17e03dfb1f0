//! Finds the mutants that do not compile, many in each build.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail, ensure};

use super::checkout::{Built, Checkout, Program};
use super::list::List;
use super::weave::Weave;

/// Between them, they compile all that this machine's libraries have.
pub const CHECKS: [&str; 2] =
    ["check --package=rangekeeper-strict", "check --package=rangekeeper-starter"];

/// Takes mutants out of the weave until it builds.
pub fn settle(
    checkout: &Checkout,
    (list, weave): (&List, &mut Weave),
    build: impl Fn() -> Result<Built>,
) -> Result<Vec<Program>> {
    loop {
        let woven = BTreeMap::from_iter(list.sources.keys().map(|it| (it, weave.file(it))));
        woven.iter().try_for_each(|(file, woven)| checkout.write(file, &woven.text))?;
        let errors = match build()? {
            Ok(programs) => return Ok(programs),
            Err(errors) => errors,
        };
        // An error in an arm can cause others around it, which go when that arm does.
        let blamed = errors.iter().filter_map(|(file, byte)| Some(woven.get(file)?.blame(*byte)));
        let (certain, wide): (Vec<_>, Vec<_>) = blamed.partition(|it| it.len() == 1);
        let blamed = if certain.is_empty() { wide } else { certain }.concat();
        ensure!(
            !blamed.is_empty(),
            "no mutant explains these errors in {:?}: {errors:?}",
            checkout.folder
        );
        blamed.into_iter().for_each(|mutant| weave.switches[mutant] = None);
    }
}

/// Those of `doubtful` that cause an error in their own function, when they are applied as they are.
pub fn unviable(checkout: &Checkout, list: &List, doubtful: &[usize]) -> Result<Vec<usize>> {
    let mut left = BTreeSet::from_iter(doubtful.iter().copied());
    left.retain(|it| list.mutants[*it].function.is_some());
    let mut found = Vec::new();
    while !left.is_empty() {
        let mut tried = Vec::new();
        for (file, source) in &list.sources {
            let (mut text, mut done) = (String::new(), 0);
            let own =
                left.iter().map(|it| (*it, &list.mutants[*it])).filter(|it| it.1.file == *file);
            for (index, mutant) in own {
                let Some(function) = mutant.function.clone().filter(|it| it.start >= done) else {
                    continue;
                };
                text += &source[done..function.start];
                let start = text.len();
                text += &mutant.apply(source, function.clone());
                tried.push((index, file, start..text.len()));
                done = function.end;
            }
            checkout.write(file, &(text + &source[done..]))?;
        }
        let errors = checkout.build(CHECKS[0])?.err().unwrap_or_default();
        let has_error = |(_, file, span): &&(usize, &String, std::ops::Range<usize>)| {
            errors.iter().any(|it| it.0 == **file && span.contains(&it.1))
        };
        let failed = Vec::from_iter(tried.iter().filter(has_error).map(|it| it.0));
        // One error can hide another, and one in the core hides all of `ffi`. The rest get builds of their own.
        if failed.is_empty() {
            let has_hidden_ffi = errors.iter().any(|it| it.0.starts_with("core/"));
            let is_cleared = |file: &str| !has_hidden_ffi || file.starts_with("core/");
            let before = left.len();
            tried.iter().filter(|it| is_cleared(it.1)).for_each(|it| _ = left.remove(&it.0));
            ensure!(left.len() < before, "no mutant explains these errors: {errors:?}");
        }
        failed.iter().for_each(|it| _ = left.remove(it));
        found.extend(failed);
    }
    list.sources.iter().try_for_each(|(file, source)| checkout.write(file, source))?;
    match checkout.build(CHECKS[0])? {
        Ok(_) => Ok(found),
        Err(errors) => bail!("the source does not compile without a mutant: {errors:?}"),
    }
}
