//! Compiles the configuration that people write into the bytes that the target takes.

mod age;
pub mod c_array;
mod chains;
mod conflicts;
pub mod duration;
pub mod encoding;
mod entries;
mod fields;
mod number;
mod percentiles;
mod problem;
mod settings;
mod syntax;

pub use conflicts::{MOST_ENTRIES, covers};
pub use percentiles::Percentile;

use crate::decode::chain::Chain;
use crate::text;
use anyhow::{Context, Result, anyhow, bail, ensure};
use chains::PlacedChain;
use entries::Placed;
use fields::Fields;
use problem::{Problem, Problems};
use rangekeeper_core::frame::envelope;
use rangekeeper_core::rules::blob::{self, Blob, Entry, Head, Refusal};
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// Far more than any configuration within the limits needs, comments and all.
const LONGEST_SOURCE: u64 = 4 << 20;

pub struct Compiled {
    pub bytes: Vec<u8>,
    /// What it leaves out: the limits on percentiles, and these settings.
    pub percentiles: usize,
    pub for_gate: ForGate,
}

/// The settings that only `gate` reads.
#[derive(Clone, Copy, Default)]
pub struct ForGate {
    pub shutdown_ns: Option<u64>,
    pub periods_by_count: bool,
}

/// What a file in TOML says.
struct Parsed<'a> {
    head: Head<'a>,
    entries: Vec<Placed<'a>>,
    chains: &'a [PlacedChain],
    for_gate: ForGate,
}

/// The compiled form of the file at `path`, which holds TOML or is compiled already.
pub fn load(path: &Path) -> Result<Compiled> {
    of_bytes(&text::path(path), read(path)?)
}

/// The same for a file's contents. `name` is what messages call it.
pub fn of_bytes(name: &str, bytes: Vec<u8>) -> Result<Compiled> {
    if !is_compiled(&bytes) {
        return parse(name, &bytes, compile);
    }
    // One that came compiled has not been held against the limits yet.
    let entries: Vec<_> = open(&bytes).with_context(|| name.to_owned())?.entries().collect();
    if let Some((index, message)) = conflicts::passed_limits(&entries).first() {
        bail!("{name}: entry {}: {message}", index + 1);
    }
    Ok(Compiled { bytes, percentiles: 0, for_gate: ForGate::default() })
}

/// What `each` makes of a file's entries and their percentiles, its settings for `gate` and its chains. They need not fit a target.
pub fn entries<T>(
    name: &str,
    bytes: &[u8],
    each: impl Fn(&Entry<'_>, Vec<Percentile>) -> T,
) -> Result<(Vec<T>, ForGate, Vec<Chain>)> {
    if is_compiled(bytes) {
        let blob = open(bytes).context(name.to_owned())?;
        return Ok((
            blob.entries().map(|it| each(&it, Vec::new())).collect(),
            ForGate::default(),
            Chain::all(blob.head.chains),
        ));
    }
    parse(name, bytes, |Parsed { entries, chains, for_gate, .. }, _| {
        let chains = chains.iter().map(|it| it.chain.clone()).collect();
        (entries.into_iter().map(|it| each(&it.entry, it.percentiles)).collect(), for_gate, chains)
    })
}

/// No more than tells that a file is too large.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(LONGEST_SOURCE + 1).read_to_end(&mut bytes))
        .with_context(|| text::path(path))?;
    Ok(bytes)
}

pub fn is_compiled(bytes: &[u8]) -> bool {
    bytes.starts_with(&blob::MAGIC)
}

pub fn open(compiled: &[u8]) -> Result<Blob<'_>> {
    Blob::open(compiled).map_err(|refusal| match refusal {
        Refusal::Newer => anyhow!("a later version compiled this: update rangekeeper"),
        _ => anyhow!("this compiled configuration is damaged: compile its TOML again"),
    })
}

/// What `finish` makes of TOML, unless that or `finish` has a problem.
fn parse<T>(
    name: &str,
    bytes: &[u8],
    finish: impl FnOnce(Parsed<'_>, &Problems) -> T,
) -> Result<T> {
    ensure!(!bytes.starts_with(&envelope::MAGIC), "{name}: this is a log, not a configuration");
    ensure!(bytes.len() as u64 <= LONGEST_SOURCE, "{name}: too large for a configuration");
    let (source, problem) = encoding::decode(bytes);
    let refuse = |problems: Problems| anyhow!(problems.explain(name, &source));
    let document =
        problem.map_or_else(|| syntax::parse(&source), Err).map_err(|it| refuse(it.into()))?;
    if document.is_empty() {
        // It may be what a failed copy left, and would pass for supervision.
        let problem = Problem::new(0, "this sets nothing. Add a [[range]] with `name` and `max`.");
        return Err(refuse(problem.into()));
    }
    let problems = Problems::default();
    let top = Fields::new(&document, 0, &fields::TOP, &problems);
    let (settings, kernels) = settings::read(&top);
    let entries = entries::read(&top);
    conflicts::check(&entries, &source, &problems);
    let chains = &chains::read(&top, &entries);
    let compiled = chains::compiled(chains.iter().map(|it| &it.chain));
    let head = Head { settings, kernels: kernels.as_bytes(), entries: 0, chains: &compiled };
    let shutdown_ns = top.measure("shutdown", duration::parse);
    let for_gate =
        ForGate { shutdown_ns, periods_by_count: top.flag("periods_by_count") == Some(true) };
    let result = finish(Parsed { head, entries, chains, for_gate }, &problems);
    if problems.count() > 0 { Err(refuse(problems)) } else { Ok(result) }
}

fn compile(
    Parsed { head, entries: mut all, chains, for_gate }: Parsed<'_>,
    problems: &Problems,
) -> Compiled {
    let percentiles = all.iter().map(|placed| placed.percentiles.len()).sum();
    all.retain(Placed::is_for_target);
    // First, so that an entry with a budget for the same name holds.
    let all: Vec<_> = chains::places_of_ids(chains, &all).into_iter().chain(all).collect();
    let entries: Vec<_> = all.iter().map(|placed| placed.entry).collect();
    for (index, message) in conflicts::passed_limits(&entries) {
        problems.add(all[index].at, message);
    }
    let bytes = blob::write(head, &entries, &mut vec![0; blob::LONGEST]).map(<[u8]>::to_vec);
    if bytes.is_none() && problems.count() == 0 {
        problems.add(0, "this is too much for the target. Use fewer or shorter names.");
    }
    Compiled { bytes: bytes.unwrap_or_default(), percentiles, for_gate }
}
