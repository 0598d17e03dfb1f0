//! `cargo xtask bench`: what Rangekeeper costs, beside other ways to time a range.
//!
//! The programs in bench/ do the timing. This builds and runs them, checks that what they timed was
//! recorded, and prints Markdown tables.

mod answers;
mod chain;
pub mod decoder;
mod demo;
mod lttng;
mod measure;
mod plot;
mod program;
mod tables;
mod targets;
mod tracy;

use std::path::PathBuf;

use anyhow::Result;

#[derive(clap::Args)]
pub struct Options {
    /// Run too few rounds for good figures: only check that every benchmark works.
    #[arg(long)]
    quick: bool,
    /// Fail if a peer is missing, instead of saying so.
    #[arg(long)]
    require_peers: bool,
    /// Draw each tool's latency distribution into this SVG file.
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
}

pub fn bench(options: &Options) -> Result<()> {
    let effort = if options.quick { measure::QUICK } else { measure::FULL };
    let results = measure::all(&effort, options.require_peers)?;
    println!("{}", targets::table(&results));
    for table in tables::all(&results) {
        println!("{table}");
    }
    for note in &results.notes {
        println!("- {note}");
    }
    match &options.plot {
        Some(path) => plot::draw(&results.pairs, path),
        None => Ok(()),
    }
}
