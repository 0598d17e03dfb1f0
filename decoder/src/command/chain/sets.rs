//! Which runs have worked together on a chain, and on which clock.

use crate::decode::chain::{Basis, Chain, Joined, Obstacle};
use crate::decode::{Log, Run};
use indexmap::IndexMap;

/// Which runs' inputs count for a chain.
#[derive(Clone, Copy, PartialEq)]
pub enum Inputs {
    /// Those that were recorded with it, so that two releases' chains of one name do not count the same.
    Configured,
    Any,
}

/// A run, with a bit for each stage that it has.
type Member<'a> = (&'a Run, u64);

/// Each has no figures yet. Runs join within their boot, or each alone if each has every stage. The boots that lack a
/// stage join each other.
pub fn of(log: &Log, chain: &Chain, inputs: Inputs) -> Vec<Joined> {
    let all = u64::MAX >> (u64::BITS as usize - chain.stages.len());
    let counts = |run: &Run| inputs == Inputs::Any || may_have(run, chain);
    let mut boots = IndexMap::<_, Vec<Member<'_>>>::new();
    for run in log.runs.values() {
        let stages = run.rows.iter().fold(0, |stages, (row, _)| stages | chain.stages_of(run, row));
        if stages != 0 && (stages & 1 == 0 || counts(run)) {
            boots.entry(run.boot().ok_or(run.id)).or_default().push((run, stages));
        }
    }
    let (mut sets, mut partial) = (Vec::new(), Vec::new());
    for members in boots.into_values().filter(|all| all.iter().any(|(run, _)| counts(run))) {
        if members.iter().all(|(_, stages)| *stages == all) {
            sets.extend(members.iter().map(|it| set(chain, &[*it], Basis::Monotonic)));
        } else if members.iter().fold(0, |union, (_, stages)| union | stages) == all {
            sets.push(set(chain, &members, Basis::Monotonic));
        } else {
            partial.push(members);
        }
    }
    match &partial[..] {
        [] if !sets.is_empty() => {}
        [] | [_] => sets.push(set(chain, &partial.concat(), Basis::Monotonic)),
        _ => sets.push(across_boots(chain, &partial.concat())),
    }
    sets
}

/// The frame with its chains may be lost.
fn may_have(run: &Run, chain: &Chain) -> bool {
    let own = Chain::of_run(run);
    own.contains(chain) || (own.is_empty() && (run.began_unseen() || run.sequence.lost() > 0))
}

fn set(chain: &Chain, members: &[Member<'_>], basis: Basis) -> Joined {
    let (first, later): (Vec<&Member<'_>>, Vec<_>) =
        members.iter().partition(|(_, stages)| stages & 1 == 1);
    Joined::new(chain, first.into_iter().chain(later).map(|(run, _)| run.id).collect(), basis)
}

fn across_boots(chain: &Chain, members: &[Member<'_>]) -> Joined {
    let last = |run: &Run| run.calendar.span()[1];
    let basis = match () {
        () if members.iter().all(|(run, _)| last(run).time_base_ns.is_some()) => {
            Some(Basis::TimeBase)
        }
        () if members
            .iter()
            .all(|(run, _)| last(run).time_base_ns.is_none() && last(run).wall_ns.is_some()) =>
        {
            Some(Basis::Wall)
        }
        () => None,
    };
    let sources = members.iter().filter(|(_, stages)| stages & 1 == 1);
    let span = |run: &Run| run.calendar.span().map(|it| it.time_base_ns.or(it.wall_ns));
    let mut sources: Vec<_> =
        sources.filter_map(|(run, _)| Some((span(run), run.boot()?))).collect();
    sources.sort();
    let are_rivals = sources.windows(2).any(|it| it[0].1 != it[1].1 && it[1].0[0] < it[0].0[1]);
    let obstacle = match basis {
        None => Some(Obstacle::NoCommonClock),
        Some(_) => are_rivals.then_some(Obstacle::SeveralSources),
    };
    Joined { obstacle, ..set(chain, members, basis.unwrap_or_default()) }
}
