//! Tests a mutant that cannot be woven, such as one in a constant, in a build of its own.

use std::time::Duration;

use anyhow::Result;

use super::checkout::Checkout;
use super::list::Mutant;
use super::results::Outcome;
use super::suite::{C_TESTS, Test};

const UNIT_TESTS: &str = "core/rangekeeper_core";
/// The core's mutants meet the tests of each of these in turn, beginning with that of the likeliest test.
const CORE_BUILDS: [&str; 2] = [
    "test --no-run --package=rangekeeper-core --test=behaviour",
    "test --no-run --package=rangekeeper-core --lib --test=lost_races",
];
/// These builds are not optimised, and a C test has to compile its program first.
const LIMIT: Duration = Duration::from_secs(20);

/// `tests` are in the order in which they are to be tried. The result has the test that has caught it.
pub fn test<'a>(
    checkout: &Checkout,
    (mutant, source): (&Mutant, &String),
    tests: &[&'a Test],
) -> Result<(Outcome, Option<&'a Test>)> {
    checkout.write(&mutant.file, &mutant.apply(source, 0..source.len()))?;
    let result = test_checkout(checkout, mutant.file.starts_with("core/"), tests);
    checkout.write(&mutant.file, source)?;
    result
}

fn test_checkout<'a>(
    checkout: &Checkout,
    is_of_core: bool,
    tests: &[&'a Test],
) -> Result<(Outcome, Option<&'a Test>)> {
    let mut builds = if is_of_core { CORE_BUILDS.to_vec() } else { vec![C_TESTS] };
    if tests.first().is_some_and(|it| it.program.name == UNIT_TESTS) {
        builds.reverse();
    }
    for build in &builds {
        let built = if is_of_core { checkout.build(build)? } else { checkout.build_libraries()? };
        let Ok(programs) = built else { return Ok((Outcome::Unviable, None)) };
        for test in tests {
            let program = match programs.iter().find(|it| it.name == test.program.name) {
                Some(program) => program,
                None if test.program.name == *build => &test.program,
                None => continue,
            };
            let own = Test {
                program: program.clone(),
                libraries: checkout.libraries(),
                ..(*test).clone()
            };
            let failure = || Ok::<_, anyhow::Error>(own.run_within(LIMIT, &[])?.failure);
            if let Some(outcome) = failure()?
                && (is_of_core || failure()? == Some(outcome))
            {
                return Ok((outcome, Some(test)));
            }
        }
    }
    Ok((Outcome::Missed, None))
}
