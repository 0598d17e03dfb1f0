//! The cost of one begin/end pair on this machine, as bench/pairs.c measures it.

use std::io::Write;

use anyhow::{Context, Result, bail};

use crate::Kit;
use crate::markdown::Table;
use crate::output::Output;

/// Each is a label, and the case's name in the program.
const CASES: [(&str, &str); 10] = [
    ("Nothing (the timing alone)", "nothing"),
    ("Two counter reads (the floor)", "floor"),
    ("Registered name, queue", "registered queue"),
    ("Plain name, queue", "plain queue"),
    ("Registered name, tally", "registered tally"),
    ("Plain name, tally", "plain tally"),
    ("200 registered names in rotation", "registered rotation"),
    ("200 plain names in rotation", "plain rotation"),
    ("Plain 200-byte name", "long name"),
    ("Start/end on one thread", "start end"),
];

pub fn measure(kit: &Kit, rounds: u32, out: &mut impl Write) -> Result<()> {
    let ending = kit.run(&rounds.to_string(), "pairs", true)?;
    if let Some(fault) = ending.fault() {
        bail!("{fault}\n{}", ending.stderr);
    }
    let output = Output::parse(&ending.stdout)?;
    let report = serde_json::from_str(&kit.report("pairs", "json")?)?;
    output.check_recorded(&report).context("the log lacks some of what was timed")?;

    let mut table = Table::new(&["One pair", "Median ns", "× floor", "p99.9 ns", "Cold ns"]);
    for (label, case) in CASES {
        let figures = [
            (output.median(case, "burst"), 1),
            (output.floors(case), 2),
            (output.quantile(case, "each", 0.999), 0),
            (output.median(case, "cold"), 0),
        ];
        let cell = |(value, decimals): (Option<f64>, usize)| {
            value.map_or("-".into(), |value| format!("{value:.decimals$}"))
        };
        table.row(label, figures.map(cell));
    }
    let tick = output.figure("tick").context("the program printed no tick")?;
    writeln!(out, "{table}\nEvery timed pair is in the log. The median is of bursts of 1,000.")?;
    Ok(writeln!(out, "The last two columns time single pairs, in ticks of {tick:.2} ns.")?)
}
