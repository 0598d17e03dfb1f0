//! The most stack that each function can take.

use super::paths::longest;
use super::program::Program;

/// Below the stack pointer of each function's first instruction, in the order of their numbers.
pub fn of_each(program: &mut Program<'_>) -> Vec<i64> {
    // A call that never returns is followed by code that has another depth.
    let mut all: Vec<(i64, bool)> = Vec::new();
    for function in &program.functions {
        let (nodes, returns) =
            (&function.nodes, |call: Option<usize>| call.is_none_or(|it| all[it].1));
        let weights =
            Vec::from_iter(nodes.iter().map(|it| returns(it.call).then_some(it.stack.0.into())));
        let found = longest(nodes, &weights).map(|paths| {
            let reached = || {
                nodes
                    .iter()
                    .zip(&paths.lengths)
                    .filter_map(|(it, depth)| Some((it, (*depth)? as i64)))
            };
            let deepest =
                reached().map(|(it, depth)| depth + it.stack.1 + it.call.map_or(0, |it| all[it].0));
            (deepest.max().unwrap_or(0), reached().any(|(it, _)| it.returns))
        });
        all.push(found.unwrap_or_else(|cycle| {
            let addresses = cycle.iter().map(|it| nodes[*it].address).collect();
            program.problems.insert(addresses, "a loop in which the stack grows".into());
            (0, true)
        }));
    }
    all.into_iter().map(|it| it.0).collect()
}
