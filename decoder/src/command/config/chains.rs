//! The chains of a configuration.

use super::entries::Placed;
use super::fields::{self, Fields};
use crate::decode::chain::{Chain, Stage};
use rangekeeper_core::limits::{CHAIN_BYTES, CHAIN_STAGES, NAME_BYTES};
use rangekeeper_core::model::fields::ID;
use rangekeeper_core::model::{Budget, scope};
use rangekeeper_core::rules::blob::Entry;
use rangekeeper_core::rules::pattern;
use toml::de::DeValue;

const EXAMPLE: &str =
    "Write stages = [\"capture #\", { name = \"brake\", process = \"control\" }].";

pub struct PlacedChain {
    pub chain: Chain,
    /// Where its table begins in the source.
    pub at: usize,
}

/// Those that are right in themselves.
pub fn read(top: &Fields<'_>, entries: &[Placed<'_>]) -> Vec<PlacedChain> {
    let mut all = Vec::<PlacedChain>::new();
    for table in top.tables("chain", &fields::CHAIN) {
        let before = top.problems.count();
        let name = text(&table, "name").unwrap_or_default();
        let chain = Chain { name, stages: stages(&table), max_ns: table.duration("max") };
        if top.problems.count() > before {
            continue;
        }
        match fault(&chain, &all, entries) {
            Some(message) => top.problems.add(table.start, message),
            None => all.push(PlacedChain { chain, at: table.start }),
        }
    }
    all
}

fn text(table: &Fields<'_>, key: &str) -> Option<Vec<u8>> {
    let text = table.text(key)?;
    if text.len() > NAME_BYTES {
        table.refuse(key, format!("`{key}` has {NAME_BYTES} bytes at most. Shorten it."));
    }
    Some(text.into())
}

fn stages(table: &Fields<'_>) -> Vec<Stage> {
    let list =
        table.get("stages", |it| it.as_array().ok_or(format!("`stages` is a list. {EXAMPLE}")));
    let mut all = Vec::new();
    for item in list.into_iter().flat_map(|list| list.iter()) {
        let at = item.span().start;
        let (stage, is_exact) = match item.get_ref() {
            DeValue::String(name) => {
                (Stage { name: name.as_bytes().into(), domain: None, process: None }, false)
            }
            DeValue::Table(keys) => {
                let own = Fields::new(keys, at, &fields::STAGE, table.problems);
                let (name, process) =
                    (text(&own, "name").unwrap_or_default(), text(&own, "process"));
                let process = process.filter(|it| !it.is_empty());
                (
                    Stage { name, domain: text(&own, "domain"), process },
                    own.flag("exact") == Some(true),
                )
            }
            _ => {
                table
                    .problems
                    .add(at, format!("a stage is a name, or a table with one. {EXAMPLE}"));
                continue;
            }
        };
        let texts = [Some(&stage.name), stage.domain.as_ref(), stage.process.as_ref()];
        let is_pattern = texts.into_iter().flatten().flatten().any(|byte| b"*?".contains(byte));
        let problem = match () {
            () if stage.name.is_empty() => Some(format!("this stage has no name. {EXAMPLE}")),
            () if stage.name.len() > NAME_BYTES || stage.name.contains(&0) => {
                Some(format!("a stage's name has {NAME_BYTES} bytes at most, and no zero. Write it as the report does."))
            }
            () if is_pattern && !is_exact => Some(
                "a stage cannot be a pattern. Write # for its id; or, if this is its name, { name = \"…\", exact = true }.".into(),
            ),
            () if all.contains(&stage) => {
                Some("this stage is in the chain already. Tell the two apart by `domain` or `process`.".into())
            }
            () => None,
        };
        problem.into_iter().for_each(|problem| table.problems.add(at, problem));
        all.push(stage);
    }
    all
}

fn fault(chain: &Chain, earlier: &[PlacedChain], entries: &[Placed<'_>]) -> Option<String> {
    let all = || earlier.iter().map(|it| &it.chain).chain([chain]);
    let left_out =
        chain.stages.iter().find(|stage| entries.iter().any(|it| leaves_out(&it.entry, stage)));
    Some(match left_out {
        _ if chain.name.is_empty() => "this chain has no name. Add name = \"…\".".into(),
        _ if chain.stages.len() < 2 => format!("a chain has two stages or more. {EXAMPLE}"),
        _ if earlier.iter().any(|it| it.chain.name == chain.name) => {
            "another chain has this name. Rename one.".into()
        }
        Some(stage) => {
            let name = String::from_utf8_lossy(&stage.name);
            format!(
                "the stage \"{name}\" is left out by an [[ignore]]. Narrow that, or give the stage a `domain`."
            )
        }
        _ if all().map(|it| it.stages.len()).sum::<usize>() > CHAIN_STAGES => {
            format!("all chains together have {CHAIN_STAGES} stages at most. Leave some out.")
        }
        _ if compiled(all()).len() > CHAIN_BYTES => {
            format!(
                "the names of all chains and stages have {CHAIN_BYTES} bytes at most. Leave some out."
            )
        }
        None => return None,
    })
}

/// Whether it surely does. One for a domain does not if the stage may be in another.
fn leaves_out(entry: &Entry<'_>, stage: &Stage) -> bool {
    let is_named = if entry.is_pattern {
        pattern::matches(entry.name, &stage.name)
    } else {
        entry.name == stage.name
    };
    entry.budget.is_ignored
        && is_named
        && entry.is_for(stage.process.as_deref().unwrap_or_default())
        && (entry.scope == scope::ANY_DOMAIN || stage.domain.as_deref() == Some(entry.domain))
}

pub fn compiled<'a>(chains: impl IntoIterator<Item = &'a Chain>) -> Vec<u8> {
    let stages = chains.into_iter().flat_map(Chain::compiled);
    stages.fold(Vec::new(), |bytes, stage| {
        postcard::to_extend(&stage, bytes).expect("a Vec takes any bytes")
    })
}

/// An entry for each stage with `#` that has none, so that its names give up their ids from the first on.
pub fn places_of_ids<'a>(chains: &'a [PlacedChain], entries: &[Placed<'a>]) -> Vec<Placed<'a>> {
    let mut all = Vec::<Placed<'_>>::new();
    for (stage, at) in chains.iter().flat_map(|it| it.chain.compiled().map(|stage| (stage, it.at)))
    {
        let scope = if stage.has_domain { scope::DOMAIN } else { scope::ANY_DOMAIN };
        let (domain, name, process) = (stage.domain, stage.name, stage.process);
        let has_it = |Placed { entry: it, .. }: &Placed<'_>| {
            (it.scope, it.domain, it.name, it.is_pattern) == (scope, domain, name, false)
                && it.is_for(process)
        };
        if name.contains(&ID) && !entries.iter().chain(&all).any(has_it) {
            let entry = Entry {
                scope,
                domain,
                name,
                is_pattern: false,
                budget: Budget::default(),
                process,
            };
            all.push(Placed { entry, at, percentiles: Vec::new() });
        }
    }
    all
}
