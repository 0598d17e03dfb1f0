//! The bounds of the strict library's entry points.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use anyhow::{Result, ensure};
use object::{Object, ObjectSection, SectionKind};
use rangekeeper_core::bound::way;
use serde::Serialize;

use super::{Bound, Image, derive, explained};
use crate::target::Target;
use crate::{dist, work_dir};

/// Only these are expected to get the process ready, or a thread its lane.
const SETTING_UP: [&str; 2] = ["rangekeeper_init", "rangekeeper_attach_thread"];
/// Each case's heading, and the marked ways that it allows.
const CASES: [(&str, u32); 3] = [
    ("Known name", 0),
    ("Without patterns", way::NEW_NAME),
    ("Any input", way::NEW_NAME | way::PATTERNS),
];
/// A part of the name of each call whose cost depends on whether names are known.
const WITH_NAMES: [&str; 9] = [
    "Range",
    "Mark",
    "CounterSample",
    "CounterBatch",
    "RegisterString",
    "_trigger",
    "_poll",
    "_flush",
    "_finish",
];

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    pub target: Target,
    /// Print JSON, which also has the stack and the outside functions of each case
    #[arg(long)]
    pub json: bool,
    /// Print the calls and loops that make up most of this call's bounds
    #[arg(long, value_name = "CALL", conflicts_with = "json")]
    pub explain: Option<String>,
}

#[derive(Clone, Serialize)]
pub struct Entry {
    pub known_name: Option<Bound>,
    /// Any input, while no rule is a pattern or has a `#`.
    pub without_patterns: Bound,
    pub any_input: Bound,
}

/// Lends `work` the strict library, built for the target.
fn with_image<R>(target: &Target, work: impl FnOnce(&Image) -> Result<R>) -> Result<R> {
    let folder = tempfile::tempdir_in(work_dir("bounds")?)?;
    let [shipped, with_lines] = dist::strict_objects(target, folder.path())?;
    ensure!(
        code(&shipped)? == code(&with_lines)?,
        "the code that has the marks is not the code that is shipped"
    );
    work(&Image::link(target, &with_lines, &folder.path().join("image"))?)
}

/// Of each entry point.
pub fn of_library(target: &Target) -> Result<BTreeMap<String, Entry>> {
    with_image(target, entries)
}

fn has_names(name: &str) -> bool {
    WITH_NAMES.iter().any(|it| name.contains(it)) && !name.contains("Mem")
}

fn entries(image: &Image) -> Result<BTreeMap<String, Entry>> {
    let is_public = |name: &&str| !name.contains("_internal_") && !name.contains("_library_");
    let names = image
        .exported
        .keys()
        .map(String::as_str)
        .filter(|it| it.starts_with("nvtx") || it.starts_with("rangekeeper_"))
        .filter(is_public);
    let (first, usual): (Vec<_>, Vec<_>) = names.partition(|it| SETTING_UP.contains(it));
    let mut all = BTreeMap::new();
    for (names, ways) in [(usual, 0), (first, way::FIRST_CALL)] {
        let [known, without_patterns, any_input] = CASES.map(|(_, own)| own);
        let any_input = derive(image, &names, ways | any_input)?;
        let without_patterns = derive(image, &names, ways | without_patterns)?;
        let with_names = Vec::from_iter(names.iter().copied().filter(|it| has_names(it)));
        let mut known =
            BTreeMap::from_iter(with_names.iter().zip(derive(image, &with_names, known)?));
        for ((name, any_input), without_patterns) in
            names.iter().zip(any_input).zip(without_patterns)
        {
            all.insert(
                (*name).to_owned(),
                Entry { known_name: known.remove(name), without_patterns, any_input },
            );
        }
    }
    Ok(all)
}

/// The bytes of each section of code in an object.
fn code(object: &Path) -> Result<BTreeMap<String, Vec<u8>>> {
    let bytes = std::fs::read(object)?;
    let file = object::File::parse(&*bytes)?;
    let sections = file.sections().filter(|it| it.kind() == SectionKind::Text && it.size() != 0);
    sections.map(|it| Ok((it.name()?.to_owned(), it.data()?.to_vec()))).collect()
}

pub fn bounds(options: Options) -> Result<()> {
    let target = options.target.with_environment()?;
    let text = match options.explain {
        Some(name) => with_image(&target, |image| explanation(image, &name))?,
        None if options.json => serde_json::to_string_pretty(&of_library(&target)?)? + "\n",
        None => table(&of_library(&target)?),
    };
    // A reader may leave early.
    let _ = std::io::stdout().write_all(text.as_bytes());
    Ok(())
}

fn explanation(image: &Image, name: &str) -> Result<String> {
    let ways = if SETTING_UP.contains(&name) { way::FIRST_CALL } else { 0 };
    let each = CASES.into_iter().skip((!has_names(name)).into()).map(|(case, own)| {
        let most = derive(image, &[name], ways | own)?[0].instructions;
        Ok(format!(
            "{case}: {} instructions\n{}",
            grouped(most),
            explained(image, name, ways | own)?
        ))
    });
    Ok(each.collect::<Result<Vec<_>>>()?.join("\n"))
}

/// In Markdown, with its columns aligned for a terminal.
pub fn table(entries: &BTreeMap<String, Entry>) -> String {
    let cell = |bound: &Bound| match bound.cycles {
        Some(cycles) => format!("{} ({})", grouped(bound.instructions), grouped(cycles)),
        None => grouped(bound.instructions),
    };
    let head = ["Call", CASES[0].0, CASES[1].0, CASES[2].0, "Stack bytes"].map(String::from);
    let mut rows = vec![head];
    // They are all one function that returns at once.
    let nothing = entries.get("nvtxInitialize").map(|it| &it.any_input);
    for (name, it) in entries
        .iter()
        .filter(|(name, it)| Some(&it.any_input) != nothing || !name.starts_with("nvtx"))
    {
        let (known, stack) = (it.known_name.as_ref().map(cell), it.any_input.stack_bytes.into());
        rows.push([
            format!("`{name}`"),
            known.unwrap_or_default(),
            cell(&it.without_patterns),
            cell(&it.any_input),
            grouped(stack),
        ]);
    }
    let others = nothing.map(|it| {
        [
            "Any other NVTX call".into(),
            String::new(),
            cell(it),
            cell(it),
            grouped(it.stack_bytes.into()),
        ]
    });
    rows.extend(others);
    let widths: [usize; 5] =
        std::array::from_fn(|at| rows.iter().map(|it| it[at].len()).max().unwrap_or(0));
    rows.insert(
        1,
        std::array::from_fn(|at| "-".repeat(widths[at] - 1) + if at == 0 { "-" } else { ":" }),
    );
    let line = |row: &[String; 5]| {
        let figures = row.iter().zip(widths).skip(1).map(|(it, width)| format!(" {it:>width$} |"));
        format!("| {:<width$} |{}\n", row[0], String::from_iter(figures), width = widths[0])
    };
    let has_cycles = entries.values().any(|it| it.any_input.cycles.is_some());
    let unit = if has_cycles { "Instructions, and in brackets cycles" } else { "Instructions" };
    format!(
        "{unit}, at most. docs/bounds.md has the assumptions.\n\n{}",
        String::from_iter(rows.iter().map(line))
    )
}

/// With commas. From ten digits on it is rounded up to three, and has an exponent.
fn grouped(number: u128) -> String {
    let digits = number.to_string();
    if digits.len() > 9 {
        let scale = 10_u128.pow(digits.len() as u32 - 3);
        return format!("{:.2e}", (number.div_ceil(scale) * scale) as f64);
    }
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    Vec::from_iter(groups).join(",")
}
