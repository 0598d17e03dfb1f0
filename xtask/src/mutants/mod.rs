//! `cargo xtask mutants`: plants faults in the core and in `ffi` with cargo-mutants, and sees whether the tests
//! notice. A whole run is long, so it keeps each result and carries on where it was stopped.

mod programs;
mod results;
mod worker;

use std::process::Command;
use std::sync::Mutex;
use std::{fs, thread};

use anyhow::Result;

use crate::{checkout_files, root, run, work_dir};
pub use programs::LIBRARIES_VARIABLE;
use programs::Programs;
use results::{Hashes, Outcome, Results};
use worker::Worker;

/// So many are tested between two saves.
const BATCH: usize = 50;

#[derive(clap::Args)]
pub struct Options {
    /// Test only the mutants whose names hold this text
    #[arg(long, value_name = "TEXT", default_value = "")]
    only: String,
    /// After adding tests: leave out what was caught before. The package calls such results stale
    #[arg(long)]
    survivors: bool,
    /// Test so many at a time [default: one for each processor]
    #[arg(long)]
    jobs: Option<std::num::NonZero<usize>>,
}

/// Of the code in scope, and of all tests that a mutant meets. Results hold only for the source that they were made from.
pub fn source_hash() -> Result<String> {
    let folders = ["core", "ffi", "tests/loom", "tests/product", "tests/programs", "tests/src"]
        .map(checkout_files);
    hash_of(&folders.into_iter().collect::<Result<Vec<_>>>()?.concat())
}

fn hash_of(files: &[String]) -> Result<String> {
    let hash = || {
        let mut git = Command::new("git");
        git.current_dir(root()).arg("hash-object");
        git
    };
    let list = tempfile::NamedTempFile::new()?;
    fs::write(&list, run(hash().args(files))?)?;
    Ok(run(hash().arg(list.path()))?.trim().into())
}

fn is_of_ffi(name: &str) -> bool {
    name.starts_with("ffi/")
}

pub fn mutants(options: &Options) -> Result<()> {
    let hashes = Hashes { core: hash_of(&checkout_files("core")?)?, all: source_hash()? };
    let jobs = options.jobs.map_or_else(thread::available_parallelism, Ok)?;
    let workers = (0..jobs.get()).map(Worker::new).collect::<Result<Vec<_>>>()?;
    let mutants = &workers[0].list()?;
    let listed = Vec::from_iter(mutants.keys().cloned());
    let results = Results::open(work_dir("mutants")?, hashes, &listed)?;
    let mut due = results.due(options.survivors);
    due.retain(|name| name.contains(&options.only));
    println!("{} of {} mutants are to be tested", due.len(), listed.len());

    let tests = due.iter().any(|name| is_of_ffi(name)).then(programs::build_tests).transpose()?;
    let batches = Mutex::new(due.chunks(due.len().div_ceil(jobs.get()).clamp(1, BATCH)));
    let results = Mutex::new(results);
    let work = |worker: &Worker| -> Result<()> {
        let mut programs = None;
        while let Some(batch) = { batches.lock().unwrap().next() } {
            let (of_ffi, of_core): (Vec<_>, Vec<_>) = batch.iter().partition(|it| is_of_ffi(it));
            let mut outcomes = worker.test(&of_core, &listed, &worker::CORE_STAGES)?;
            if let Some(tests) = tests.as_ref().filter(|_| !of_ffi.is_empty()) {
                let programs = match &mut programs {
                    Some(programs) => programs,
                    None => programs.insert(Programs::new(worker.folder(), tests)?),
                };
                for name in &of_ffi {
                    outcomes.insert(name.to_string(), (programs.test(&mutants[*name])?, true));
                }
                let missed = of_ffi.into_iter().filter(|it| outcomes[*it].0 == Outcome::Missed);
                let later = worker.test(&Vec::from_iter(missed), &listed, &worker::FFI_STAGES)?;
                outcomes.extend(later.into_iter().map(|(name, it)| (name, (it.0, true))));
            }
            println!("{}", results.lock().unwrap().add(outcomes)?);
        }
        Ok(())
    };
    thread::scope(|scope| {
        let threads = Vec::from_iter(workers.iter().map(|worker| scope.spawn(|| work(worker))));
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())
    })?;
    let results = results.into_inner().unwrap();
    results.unexplained()?.iter().for_each(|name| println!("unexplained: {name}"));
    println!("{}", results.save()?);
    Ok(())
}
