//! Unfolds the graph of pairs into paths.
//!
//! A range with several callers gives each a part of its children, by the time that it spent under that caller.
//! Those paths are estimates, and there can be exponentially many, so only the heaviest are unfolded.

mod flow;

use super::calls::{CallGraph, Caller};
use flow::Flow;
use rangekeeper_core::frame::records::Calls;
use std::collections::BinaryHeap;

/// A tree has a path for each pair, and this many more.
const SPARE_PATHS: usize = 2000;
const DEEPEST: usize = 128;

pub struct Path {
    /// Its last range, among the graph's nodes.
    pub node: usize,
    /// From 0.
    pub depth: usize,
    pub entry: Entry,
    /// Those of the pair, and the part of them that is on this path.
    pub calls: Calls,
    pub part: f64,
    pub self_ns: f64,
    /// A range above it has several callers; or it has several itself, and children to divide among them.
    pub is_estimate: bool,
    pub is_self_estimate: bool,
    /// The time below it, if that has not been unfolded.
    pub cut_ns: Option<f64>,
    /// Otherwise it only leads to a chosen range.
    pub is_chosen: bool,
    /// Its part of all its range's instances.
    weight: f64,
}

/// How a path comes to its last range.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Entry {
    Call,
    /// No outermost instance of it has finished, so only its children have figures.
    Unfinished,
    UnknownCaller,
    /// It closes a cycle, and its children are with the range's other paths.
    Recursion,
    /// From a range of another domain.
    Inferred,
}

struct Builder<'a> {
    graph: &'a CallGraph,
    flow: Flow,
    /// Each with the places of its children.
    paths: Vec<(Path, std::ops::Range<usize>)>,
    /// Those whose children are exact come first, and then the heaviest.
    folded: BinaryHeap<(bool, u64, usize)>,
}

/// Part by part, and each path before those below it.
pub fn paths(graph: &CallGraph) -> Vec<Path> {
    let (paths, folded) = Default::default();
    let mut tree = Builder { graph, flow: Flow::new(graph), paths, folded };
    tree.add_roots();
    let (roots, mut left) = (tree.paths.len(), graph.edges.len() + SPARE_PATHS);
    while let Some((.., place)) = tree.folded.pop() {
        let path = &mut tree.paths[place].0;
        let node = &tree.flow.nodes[path.node];
        match left.checked_sub(node.children.len()).filter(|_| path.depth + 1 < DEEPEST) {
            Some(rest) => {
                left = rest;
                tree.unfold(place);
            }
            None => path.cut_ns = Some(path.weight * (node.whole_ns - node.self_ns)),
        }
    }
    tree.in_order(roots)
}

impl Builder<'_> {
    fn add_roots(&mut self) {
        for node in 0..self.graph.nodes.len() {
            if !self.flow.nodes[node].is_entered {
                self.add(None, node, Entry::Unfinished, Calls::default(), 1.0);
            }
        }
        for (place, edge) in self.graph.edges.iter().enumerate() {
            let entry = match edge.caller {
                Caller::Outermost => Entry::Call,
                Caller::Unknown => Entry::UnknownCaller,
                Caller::Node(_) => continue,
            };
            self.add(None, edge.callee, entry, edge.calls, self.flow.shares[place].unwrap_or(0.0));
        }
    }

    fn unfold(&mut self, place: usize) {
        let first = self.paths.len();
        for child in self.flow.nodes[self.paths[place].0.node].children.clone() {
            let (edge, share) = (self.graph.edges[child], self.flow.shares[child]);
            let call = if edge.is_inferred { Entry::Inferred } else { Entry::Call };
            let entry = if share.is_some() { call } else { Entry::Recursion };
            self.add(Some(place), edge.callee, entry, edge.calls, share.unwrap_or(0.0));
        }
        self.paths[place].1 = first..self.paths.len();
    }

    fn add(&mut self, parent: Option<usize>, node: usize, entry: Entry, calls: Calls, share: f64) {
        let (parent, flow) = (parent.map(|place| &self.paths[place].0), &self.flow.nodes[node]);
        let is_chosen = self.graph.nodes[node].is_chosen || parent.is_some_and(|it| it.is_chosen);
        if !is_chosen && (!flow.leads_to_chosen || entry == Entry::Recursion) {
            return;
        }
        let part = parent.map_or(1.0, |it| it.weight);
        let (weight, is_estimate) = (part * share, parent.is_some_and(|it| it.is_self_estimate));
        let has_children = entry != Entry::Recursion && !flow.children.is_empty();
        let is_self_estimate = is_estimate || (has_children && flow.callers > 1);
        let path = Path {
            node,
            depth: parent.map_or(0, |it| it.depth + 1),
            entry,
            calls,
            part,
            self_ns: weight * flow.self_ns,
            is_estimate,
            is_self_estimate,
            cut_ns: None,
            is_chosen,
            weight,
        };
        let rank = (!is_self_estimate, (weight * flow.whole_ns) as u64, self.paths.len());
        self.folded.extend(has_children.then_some(rank));
        self.paths.push((path, 0..0));
    }

    fn in_order(self, roots: usize) -> Vec<Path> {
        let mut to_come = Vec::from_iter(0..roots);
        to_come.sort_by_key(|place| {
            let path = &self.paths[*place].0;
            (&self.graph.nodes[path.node].id.part, path.entry)
        });
        to_come.reverse();
        let (mut paths, mut all) = (Vec::from_iter(self.paths.into_iter().map(Some)), Vec::new());
        while let Some((path, children)) = to_come.pop().and_then(|place| paths[place].take()) {
            all.push(path);
            to_come.extend(children.rev());
        }
        all
    }
}
