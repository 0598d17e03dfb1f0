//! `cargo xtask mutants`: plants the faults that cargo-mutants lists in the core and in `ffi`, and sees whether the
//! tests notice. A build for each would take a day, so nearly all are woven into one, and switched on at run time.

mod alone;
mod basis;
mod checkout;
mod hunt;
mod list;
mod reasons;
mod results;
mod suite;
mod viability;
mod weave;

use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use anyhow::Result;

use crate::work_dir;
use basis::Basis;
pub use basis::source_hash;
use checkout::Checkout;
use list::List;
use results::{Outcome, Results};
pub use suite::LIBRARIES_VARIABLE;
use suite::Test;
use weave::Weave;

const RUST_TESTS: &str = "test --no-run --package=rangekeeper-core --package=rangekeeper-ffi --package=rangekeeper-models --tests";
/// A mutant with a build of its own meets no test that takes longer than this in the woven build.
const QUICK: Duration = Duration::from_millis(300);

#[derive(clap::Args)]
pub struct Options {
    /// Test only the mutants whose names hold this text
    #[arg(long, value_name = "TEXT", default_value = "")]
    only: String,
    /// After adding tests: try only those whose names hold this text, on what was missed. The package calls the result stale
    #[arg(long, value_name = "TEXT")]
    new_tests: Option<String>,
    /// Use so many processors [default: all]
    #[arg(long)]
    jobs: Option<std::num::NonZero<usize>>,
}

struct Run<'a> {
    list: &'a List,
    weave: Weave<'a>,
    results: Mutex<Results>,
    checkouts: Vec<Checkout>,
}

pub fn mutants(options: &Options) -> Result<()> {
    let jobs = options.jobs.map_or_else(thread::available_parallelism, Ok)?.get();
    let checkouts = (0..jobs).map(|job| Checkout::new(&format!("alone-{job}"), &[]));
    let checkouts = checkouts.collect::<Result<Vec<_>>>()?;
    let list = &list::list(&checkouts[0])?;
    let names = Vec::from_iter(list.mutants.iter().map(|it| it.name.clone()));
    let results = Mutex::new(Results::open(work_dir("mutants")?, Basis::read()?, names)?);
    let mut run = Run { list, weave: Weave::new(list)?, results, checkouts };

    let tests = run.build_tests(options.new_tests.as_deref().unwrap_or_default())?;
    let mut due = run.results.get_mut().unwrap().due(options.new_tests.is_some());
    due.retain(|it| list.mutants[*it].name.contains(&options.only));
    let (woven, alone): (Vec<_>, Vec<_>) =
        due.iter().partition(|it| run.weave.switches[**it].is_some());
    println!(
        "{} mutants are to be tested in one build, and {} in their own",
        woven.len(),
        alone.len()
    );
    run.test_woven(&woven, &tests, options.new_tests.is_none())?;
    run.test_alone(&alone, &tests, options.new_tests.is_none())?;

    let results = run.results.into_inner().unwrap();
    results.unexplained()?.iter().for_each(|name| println!("unexplained: {name}"));
    println!("{}", results.save()?);
    Ok(())
}

impl Run<'_> {
    /// The quickest come first. On the way, it finds the mutants that do not compile.
    fn build_tests(&mut self, filter: &str) -> Result<Vec<Test>> {
        let (list, weave) = (self.list, &mut self.weave);
        let results = self.results.get_mut().unwrap();
        results.without_a_switch().for_each(|mutant| weave.switches[mutant] = None);
        let files = Vec::from_iter(list.sources.keys().map(String::as_str));
        let woven = Checkout::new("woven", &files)?;
        for check in viability::CHECKS {
            viability::settle(&woven, (list, weave), || woven.build(check))?;
        }
        let mut programs = viability::settle(&woven, (list, weave), || woven.build(RUST_TESTS))?;
        viability::settle(&woven, (list, weave), || woven.build_libraries())?;
        programs.push(suite::c_tests()?);
        let doubtful = results.note_switches(|mutant| weave.switches[mutant].is_some());
        for mutant in viability::unviable(&self.checkouts[0], list, &doubtful)? {
            results.add(mutant, Outcome::Unviable, None);
        }
        println!("{}", results.save()?);

        let mut listed = Vec::new();
        for program in &programs {
            listed.extend(suite::tests_of(program, &woven.libraries(), weave.site_count)?);
        }
        listed.retain(|test| test.id().contains(filter));
        let tests = Mutex::new(Vec::new());
        in_parallel(self.checkouts.len() + 1, &listed, |_, test| {
            match test.clone().measured()? {
                Some(test) => tests.lock().unwrap().push(test),
                None => println!("left out, as it is slow or fails in this build: {}", test.id()),
            }
            Ok(())
        })?;
        let mut tests = tests.into_inner().unwrap();
        tests.sort_by_key(|test| test.time);
        Ok(tests)
    }

    fn test_woven(&self, due: &[usize], tests: &[Test], are_all_tests: bool) -> Result<()> {
        let results = || self.results.lock().unwrap();
        let is_alive = |mutant| !results().is_caught(mutant);
        // First, each meets the test that has caught it before.
        for is_first in [true, false] {
            // Many tests wait more than they run.
            in_parallel(2 * self.checkouts.len(), tests, |_, test| {
                let (id, switch) = (test.id(), |it: &usize| Some((*it, self.weave.switches[*it]?)));
                let mut prey = Vec::from_iter(due.iter().filter_map(switch));
                prey.retain(|it| test.reaches.has(it.1.site) && is_alive(it.0));
                prey.retain(|it| !is_first || results().catcher(it.0) == Some(&id));
                let groups = hunt::groups(prey, if is_first { Duration::ZERO } else { test.time });
                let catch = |mutant, outcome| results().add(mutant, outcome, Some(&id));
                hunt::hunt(groups, |switches| test.run(switches), is_alive, catch)?;
                results().save_now_and_then()
            })?;
        }
        for mutant in due.iter().filter(|it| are_all_tests && is_alive(**it)) {
            results().add(*mutant, Outcome::Missed, None);
        }
        println!("one build is done: {}", results().save()?);
        Ok(())
    }

    fn test_alone(&self, due: &[usize], tests: &[Test], are_all_tests: bool) -> Result<()> {
        let results = || self.results.lock().unwrap();
        in_parallel(self.checkouts.len(), due, |job, index| {
            let mutant = &self.list.mutants[*index];
            let sites = Vec::from_iter(self.weave.sites_in(&mutant.file));
            let earlier =
                [*index, index.saturating_sub(1)].map(|it| results().catcher(it).cloned());
            let reached = |test: &Test| sites.iter().filter(|it| test.reaches.has(**it)).count();
            // A C test has to link its program anew, so it must have come to the mutant's file.
            let is_near = |test: &Test| {
                test.program.name != suite::C_TESTS || sites.is_empty() || reached(test) != 0
            };
            let mut tests =
                Vec::from_iter(tests.iter().filter(|it| it.time <= QUICK && is_near(it)));
            // The tests that come to no site at all are those of constants.
            tests.sort_by_cached_key(|test| {
                let is_of_constants = test.reaches.0.iter().all(|it| *it == 0);
                std::cmp::Reverse((
                    earlier.contains(&Some(test.id())),
                    is_of_constants,
                    reached(test),
                ))
            });
            let source = &self.list.sources[&mutant.file];
            let (outcome, test) = alone::test(&self.checkouts[job], (mutant, source), &tests)?;
            if are_all_tests || outcome != Outcome::Missed {
                results().add(*index, outcome, test.map(Test::id).as_ref());
            }
            results().save_now_and_then()
        })
    }
}

/// `work` is also given the number of its thread.
fn in_parallel<T: Sync>(
    threads: usize,
    items: &[T],
    work: impl Fn(usize, &T) -> Result<()> + Sync,
) -> Result<()> {
    let items = Mutex::new(items.iter());
    let next = || items.lock().unwrap().next();
    let serve = &|thread| std::iter::from_fn(next).try_for_each(|item| work(thread, item));
    thread::scope(|scope| {
        let threads = Vec::from_iter((0..threads).map(|thread| scope.spawn(move || serve(thread))));
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())
    })
}
