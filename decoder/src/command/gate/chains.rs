//! Holds the inputs of a chain against its `max`.

use super::{Check, MISSING, Outcome};
use crate::command::config::duration::spell;
use crate::command::render::chains as words;
use crate::command::units;
use crate::decode::{Log, chain};
use crate::report::{Chain, Part};

pub const INPUTS_LOST: &str = "chain_inputs_lost";
const JOINED: &str = "joined";
const STALLED: &str = "stalled";

/// The log has been joined by these definitions.
pub fn check(log: &Log, wanted: &[chain::Chain]) -> Vec<Check> {
    let all = Chain::all(log, |_| Part::default());
    all.iter().filter(|chain| wanted.contains(&chain.definition)).flat_map(of_chain).collect()
}

fn of_chain(chain: &Chain) -> Vec<Check> {
    let doubts = words::on_obstacles(chain).chain(words::on_unlogged(chain));
    let mut checks = Vec::from_iter(doubts.map(|it| Check::new(JOINED, Outcome::Undecided, it)));
    let has_doubt = !checks.is_empty();
    let never = (chain.count == 0 && !has_doubt).then(|| "No input reached the end.".into());
    let missing = words::on_absent(chain).or(never);
    checks.extend(missing.map(|message| Check::new(MISSING, Outcome::Failed, message)));
    let lost = words::on_lost(chain);
    checks.extend(lost.map(|message| Check::new(INPUTS_LOST, Outcome::Failed, message)));
    checks.extend(words::on_stalled(chain).map(|it| Check::new(STALLED, Outcome::Failed, it)));
    checks.extend(latency(chain));
    checks.into_iter().map(|check| Check { row: Some(chain.id.clone()), ..check }).collect()
}

fn latency(chain: &Chain) -> Option<Check> {
    let (longest, all) = (units::nanos(chain.max_ns?), units::count(chain.count));
    let notes = words::on_dropped(chain).into_iter().chain(words::on_clock(chain));
    let rest = format!(
        "The longest took {longest}.{}",
        String::from_iter(notes.map(|it| format!(" {it}")))
    );
    Some(match chain.limit_ns.zip(chain.misses) {
        Some((limit_ns, misses)) => {
            let (part, limit) = (units::count(misses), spell(limit_ns));
            let message = format!("{part} of {all} took longer than {limit}. {rest}");
            Check::new("max", Outcome::of(misses == 0), message).with(limit_ns, chain.max_ns)
        }
        None => Check::new("completed", Outcome::Passed, format!("{all} reached the end. {rest}")),
    })
}
