//! Gives turns to the loops that cannot have marks: those of other crates, inside a `within`, and the retries of
//! a store-conditional.

use std::collections::BTreeSet;

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

use super::facts::Facts;
use super::graph::{Graph, Step};
use super::models::TRIES;
use super::program::{Function, Node};

/// No mark's id is this great.
const FIRST_ID: u64 = 1 << 32;
/// A longer loop with a store-conditional is more than its retry.
const LONGEST_RETRY: usize = 16;

/// `others` are the functions that it may call.
pub fn declare(
    function: &mut Function,
    (graph, facts): (&Graph<'_>, &[Facts]),
    others: &[Function],
) {
    let takes_turns =
        |node: &Node| node.turns.is_some() || node.call.is_some_and(|it| others[it].has_turns);
    let unmarked = (0..function.nodes.len()).filter(|it| !takes_turns(&function.nodes[*it]));
    let mut regions = vec![BTreeSet::from_iter(unmarked)];
    while let Some(region) = regions.pop() {
        for mut members in loops(&function.nodes, &region) {
            let steps = || members.iter().map(|it| graph.0[*it].step);
            let is_retry = members.len() <= LONGEST_RETRY
                && steps().any(|it| matches!(it, Step::Plain(it) if it.is_store_conditional))
                && !steps().any(|it| matches!(it, Step::Call(..)));
            let within = members.iter().try_fold(0, |most, it| Some(facts[*it].within?.max(most)));
            // A loop may come to its head once more than it has turns.
            let Some(turns) = is_retry.then_some(TRIES).or(within.map(|it| it + 1)) else {
                continue;
            };
            let head = allow(function, &members, turns);
            members.remove(&head);
            regions.push(members);
        }
    }
}

/// The greatest sets of nodes in the region that all reach each other.
fn loops(nodes: &[Node], region: &BTreeSet<usize>) -> Vec<BTreeSet<usize>> {
    let edges = region.iter().flat_map(|from| nodes[*from].next.iter().map(|to| (*from, *to)));
    let graph = DiGraphMap::<_, ()>::from_edges(edges.filter(|(_, to)| region.contains(to)));
    let found = kosaraju_scc(&graph).into_iter();
    found
        .filter(|it| it.len() > 1 || graph.contains_edge(it[0], it[0]))
        .map(BTreeSet::from_iter)
        .collect()
}

/// Puts a node that allows the turns on each way into the loop. Returns its head, which takes them.
fn allow(function: &mut Function, members: &BTreeSet<usize>, turns: u64) -> usize {
    let nodes = &mut function.nodes;
    // The graph's nodes are numbered as they are reached, so the least is a way in.
    let head = members.first().copied().unwrap_or_default();
    let account = (FIRST_ID + head as u64, 0);
    for from in (0..nodes.len()).filter(|it| !members.contains(it)) {
        for edge in 0..nodes[from].next.len() {
            let to = nodes[from].next[edge];
            if members.contains(&to) {
                let (address, turns) = (nodes[to].address, Some((account, turns.cast_signed())));
                nodes[from].next[edge] = nodes.len();
                nodes.push(Node { address, turns, next: vec![to], ..Node::default() });
            }
        }
    }
    nodes[head].turns = Some((account, -1));

    head
}
