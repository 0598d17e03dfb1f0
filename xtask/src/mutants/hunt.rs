//! Finds the woven mutants that one test catches.
//!
//! Most pass a test that has not been written for them, so a slow test meets several at once, and a group that
//! fails is halved. One mutant can hide another, and so cost a catch. None counts as caught unless it has failed alone.

use std::time::Duration;

use anyhow::Result;

use super::results::Outcome;
use super::suite::Trial;
use super::weave::Switch;

/// A test gets as many groups as it can run in this time.
const ALLOWANCE: Duration = Duration::from_millis(700);

pub type Prey = (usize, Switch);

/// Neighbours go to different groups, and so no two of one site share one.
pub fn groups(mut prey: Vec<Prey>, time: Duration) -> Vec<Vec<Prey>> {
    prey.sort_by_key(|it| it.1.site);
    let least = prey.chunk_by(|a, b| a.1.site == b.1.site).map(<[_]>::len).max().unwrap_or(0);
    let count = (ALLOWANCE.div_duration_f64(time) as usize).clamp(least, prey.len());
    Vec::from_iter((0..count).map(|first| prey[first..].iter().step_by(count).copied().collect()))
}

/// `is_alive` is asked before each run, because other tests are hunting too.
pub fn hunt(
    mut groups: Vec<Vec<Prey>>,
    run: impl Fn(&[Switch]) -> Result<Trial>,
    is_alive: impl Fn(usize) -> bool,
    mut catch: impl FnMut(usize, Outcome),
) -> Result<()> {
    while let Some(mut group) = groups.pop() {
        group.retain(|it| is_alive(it.0));
        if group.is_empty() {
            continue;
        }
        let switches = Vec::from_iter(group.iter().map(|it| it.1));
        let Trial { failure, reached } = run(&switches)?;
        match (failure, &group[..]) {
            (None, _) => {
                // Another has kept the test away from these.
                group.retain(|it| !reached.has(it.1.site));
                groups.extend((group.len() < switches.len()).then_some(group));
            }
            (Some(Outcome::Missed), [_]) => {}
            (Some(outcome), [(mutant, _)]) => {
                // A test that fails only once, or without the mutant too, has met a busy machine.
                if run(&[])?.failure.is_none() && run(&switches)?.failure == failure {
                    catch(*mutant, outcome);
                }
            }
            _ => groups.extend([group.split_off(group.len() / 2), group]),
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::super::suite::Reach;
    use super::*;

    /// Forty mutants, two at each site. `simulate` is given the numbers of those that are on.
    fn caught(simulate: impl Fn(&[usize]) -> Trial) -> Vec<usize> {
        let prey = (0..40).map(|it| (it, Switch { site: it / 2, arm: it as u8 % 2 + 1 }));
        let run = |switches: &[Switch]| {
            assert!(switches.is_sorted_by(|a, b| a.site < b.site));
            Ok(simulate(&Vec::from_iter(
                switches.iter().map(|it| 2 * it.site + usize::from(it.arm) - 1),
            )))
        };
        let mut all = Vec::new();
        hunt(groups(prey.collect(), ALLOWANCE), run, |_| true, |it, _| all.push(it)).unwrap();
        all.sort();
        all
    }

    fn trial(fails: bool) -> Trial {
        Trial { failure: fails.then_some(Outcome::Caught), reached: Reach(vec![1; 20]) }
    }

    #[test]
    fn only_those_that_fail_alone_are_caught() {
        let fails = |on: &[usize]| on.contains(&7) || on.contains(&30) || on.starts_with(&[0, 2]);
        assert_eq!(caught(|on| trial(fails(on))), [7, 30]);
    }

    #[test]
    fn one_that_another_has_kept_the_test_from_is_tried_again() {
        let simulate = |on: &[usize]| {
            let mut trial = trial(on.contains(&8) && !on.contains(&4));
            trial.reached.0[4] = (!on.contains(&4)).into();
            trial
        };
        assert_eq!(caught(simulate), [8]);
    }

    #[test]
    fn a_test_that_fails_by_itself_or_only_once_catches_nothing() {
        assert_eq!(caught(|_| trial(true)), [0; 0]);
        let was_alone = Cell::new(false);
        assert_eq!(caught(|on| trial(on.contains(&7) && !was_alone.replace(on == [7]))), [0; 0]);
    }
}
