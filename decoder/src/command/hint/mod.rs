//! Suggests a chain for a log that has none, where ranges share their ids.
//!
//! `sightings` gathers the few instances that such a log has, and `order` says whether one range follows another.

mod order;
mod sightings;

pub use sightings::Sightings;

use crate::command::render::{grid, toml};
use crate::decode::Log;
use crate::report::{Identity, Name};
use sightings::Track;

const INTRODUCTION: &str = "These ranges share their ids, and each id passes through them in this \
    order. If they hand data on, add this to the configuration of each process, and the report gives \
    the latency from the first to the last:";

/// A block for the end of a report's table. Its TOML is never wrapped.
pub fn chain(log: &Log, sightings: Sightings, columns: Option<usize>) -> Option<String> {
    let boots = sightings.tracks(log);
    let longest = boots.iter().map(|tracks| order::longest(tracks)).max_by_key(Vec::len)?;
    let stages = longest.iter().map(|track| stage(log, track)).collect::<Option<Vec<_>>>()?;
    let [first, .., last] = &longest[..] else { return None };
    if (1..stages.len()).any(|place| stages[..place].contains(&stages[place])) {
        return None;
    }
    let [first, last] = [first, last].map(|track| track.name.text().replace('#', " "));
    let words = [&first, "to", &last].map(str::split_whitespace).into_iter().flatten();
    let name = Vec::from_iter(words).join(" ");
    let name = toml::quoted(&name[..name.floor_char_boundary(100)]);
    let introduction = grid::prose("", INTRODUCTION, columns.unwrap_or(usize::MAX));
    Some(format!("{introduction}\n[[chain]]\nname = {name}\nstages = [{}]\n", stages.join(", ")))
}

/// With its domain and its process only where the name alone would take in other rows.
fn stage(log: &Log, track: &Track) -> Option<String> {
    let own = log.runs[&track.run].process();
    let (mut needs_domain, mut needs_process) = (false, false);
    for run in log.runs.values() {
        for (row, _) in run.rows.iter().filter(|(row, _)| Name::of_row(run, *row) == track.name) {
            let is_in_domain = Identity::of_any(run, row).domain == track.domain;
            needs_domain |= !is_in_domain;
            needs_process |= is_in_domain && run.process() != own;
        }
    }
    let name = toml::text(&track.name).filter(|name| !name.is_empty())?;
    let mut keys = vec![format!("name = {}", toml::quoted(name))];
    let mut is_exact = name.contains(['*', '?']);
    if needs_domain {
        let domain = toml::text(&track.domain)?;
        is_exact |= domain.contains(['*', '?']);
        keys.push(format!("domain = {}", toml::quoted(domain)));
    }
    if needs_process {
        keys.push(format!("process = {}", toml::quoted(toml::process(&Name::Known(own?.into()))?)));
    }
    keys.extend(is_exact.then(|| "exact = true".into()));
    Some(if keys.len() == 1 { toml::quoted(name) } else { format!("{{ {} }}", keys.join(", ")) })
}
