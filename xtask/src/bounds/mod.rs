//! `cargo xtask bounds`: the most instructions, cycles and stack of each entry point, from the machine code.
//!
//! `image` reads the object, `graph` and `facts` each function, and `program` joins them. `accounts` pairs the
//! declarations of loops, `prices` finds the longest paths, and `stack` the deepest.

mod accounts;
mod explain;
mod facts;
mod graph;
mod image;
mod library;
mod models;
mod paths;
mod prices;
mod processor;
mod program;
mod stack;
mod unmarked;

pub use image::Image;
pub use library::{Entry, Options, bounds, of_library, table};
pub use models::instructions_for;

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail};
use serde::Serialize;

use prices::Prices;
use processor::Processor;
use program::Program;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Bound {
    pub instructions: u128,
    /// On a Cortex-M4.
    pub cycles: Option<u128>,
    pub stack_bytes: u64,
    /// The functions that it may call and that are not counted.
    pub outside: BTreeSet<String>,
}

/// With the numbers of these functions.
fn read<'a>(image: &'a Image, names: &[&str], ways: u32) -> Result<(Program<'a>, Vec<usize>)> {
    let (mut program, mut entries) = (Program::new(image, ways), Vec::new());
    for name in names {
        let address = image.exported.get(*name).with_context(|| format!("there is no {name}"))?;
        entries.extend(program.function(*address, None));
    }
    let entries = accounts::assign(&mut program, &entries);
    Ok((program, entries))
}

/// The calls and loops that make up most of one function's bound.
fn explained(image: &Image, name: &str, ways: u32) -> Result<String> {
    let (mut program, function) = read(image, &[name], ways)?;
    let mut prices = Prices::new(&mut program, |it| it.instructions);
    prices.bounds(&function);
    function.iter().map(|it| explain::explain(image, &prices, *it)).collect()
}

/// The bounds of exported functions, over the paths that take no other marked ways than these. The error names
/// every place that has no bound.
pub fn derive(image: &Image, names: &[&str], ways: u32) -> Result<Vec<Bound>> {
    let (mut program, entries) = read(image, names, ways)?;
    let stacks = stack::of_each(&mut program);
    let instructions = Prices::new(&mut program, |it| it.instructions).bounds(&entries);
    let cycles = (image.processor == Processor::CortexM4)
        .then(|| Prices::new(&mut program, |it| it.cycles).bounds(&entries));
    if !program.problems.is_empty() {
        let name = |(at, what): (&Vec<u64>, &String)| {
            let (place, mut callers) = (image.place(at)?, String::new());
            // Another crate's function is known by our calls of it.
            for call in program
                .callers
                .get(&image.function_at(at[0]).0)
                .into_iter()
                .flatten()
                .filter(|_| place.starts_with('('))
            {
                callers += &format!("\n    called at {}", image.place(&[*call])?);
            }
            Ok(format!("{what}: {place}{callers}"))
        };
        let named: BTreeSet<String> = program.problems.iter().map(name).collect::<Result<_>>()?;
        bail!("the code has no bound\n{}", Vec::from_iter(named).join("\n"));
    }
    let bound = |(place, function): (usize, &usize)| {
        let most = |all: &[Option<i128>]| all[place].and_then(|it| u128::try_from(it).ok());
        Ok(Bound {
            instructions: most(&instructions)
                .with_context(|| format!("{} never returns", names[place]))?,
            cycles: cycles.as_deref().and_then(most),
            stack_bytes: (stacks[*function]
                + image.processor.return_address()
                + image.processor.red_zone())
            .cast_unsigned(),
            outside: program.functions[*function].outside.clone(),
        })
    };
    entries.iter().enumerate().map(bound).collect()
}
