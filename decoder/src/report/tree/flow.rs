//! How a range's time divides among its callers, once the graph's cycles are broken.
//!
//! An edge that closes a cycle carries no time. So each range's self time is in the tree once, however it recurses.

use crate::report::calls::{CallGraph, Caller};

#[derive(Clone, Default)]
pub struct NodeFlow {
    /// Places among the graph's edges.
    pub children: Vec<usize>,
    /// Not counting itself.
    pub callers: usize,
    /// An edge leads here that closes no cycle.
    pub is_entered: bool,
    pub self_ns: f64,
    /// That, and its shares of all below it.
    pub whole_ns: f64,
    pub leads_to_chosen: bool,
}

pub struct Flow {
    pub nodes: Vec<NodeFlow>,
    /// For each edge, its part of its callee. It has none if it closes a cycle.
    pub shares: Vec<Option<f64>>,
}

impl Flow {
    pub fn new(graph: &CallGraph) -> Self {
        let mut nodes = vec![NodeFlow::default(); graph.nodes.len()];
        for (place, edge) in graph.edges.iter().enumerate() {
            nodes[edge.callee].callers += usize::from(edge.caller != Caller::Node(edge.callee));
            nodes[edge.callee].self_ns += edge.calls.total_ns as f64;
            if let Caller::Node(caller) = edge.caller {
                nodes[caller].children.push(place);
                nodes[caller].self_ns -= edge.calls.total_ns as f64;
            }
        }
        let (callees_first, closes_cycle) = walk(graph, &nodes);
        let shares = shares(graph, &closes_cycle);
        for (edge, share) in graph.edges.iter().zip(&shares) {
            nodes[edge.callee].is_entered |= share.is_some();
        }
        for place in callees_first {
            let self_ns = nodes[place].self_ns.clamp(0.0, graph.nodes[place].self_ns as f64);
            let (mut whole_ns, mut leads_to_chosen) = (self_ns, graph.nodes[place].is_chosen);
            for &edge in &nodes[place].children {
                if let Some(share) = shares[edge] {
                    let callee = &nodes[graph.edges[edge].callee];
                    whole_ns += share * callee.whole_ns;
                    leads_to_chosen |= callee.leads_to_chosen;
                }
            }
            let node = &mut nodes[place];
            (node.self_ns, node.whole_ns, node.leads_to_chosen) =
                (self_ns, whole_ns, leads_to_chosen);
        }
        Self { nodes, shares }
    }
}

/// Depth first and from the outermost ranges, without recursion: a log can make the graph as deep as it likes.
fn walk(graph: &CallGraph, nodes: &[NodeFlow]) -> (Vec<usize>, Vec<bool>) {
    let called_by =
        |caller| graph.edges.iter().filter(move |it| it.caller == caller).map(|it| it.callee);
    let uncalled = (0..nodes.len()).filter(|place| nodes[*place].callers == 0);
    let starts = called_by(Caller::Outermost).chain(uncalled).chain(called_by(Caller::Unknown));
    let (mut order, mut closes_cycle) = (Vec::new(), vec![false; graph.edges.len()]);
    let (mut is_seen, mut is_on_path) = (vec![false; nodes.len()], vec![false; nodes.len()]);
    for start in starts.chain(0..nodes.len()) {
        let mut path =
            Vec::from_iter((!is_seen[start]).then(|| (start, nodes[start].children.iter())));
        while let Some((node, rest)) = path.last_mut() {
            (is_seen[*node], is_on_path[*node]) = (true, true);
            let Some(&edge) = rest.next() else {
                is_on_path[*node] = false;
                order.push(*node);
                path.pop();
                continue;
            };
            let callee = graph.edges[edge].callee;
            closes_cycle[edge] = is_on_path[callee];
            path.extend((!is_seen[callee]).then(|| (callee, nodes[callee].children.iter())));
        }
    }
    (order, closes_cycle)
}

/// By time, or by count for a range that took none.
fn shares(graph: &CallGraph, closes_cycle: &[bool]) -> Vec<Option<f64>> {
    let mut sums = vec![(0.0, 0.0); graph.nodes.len()];
    let edges = || graph.edges.iter().zip(closes_cycle).map(|(it, closes)| (!closes).then_some(it));
    for edge in edges().flatten() {
        sums[edge.callee].0 += edge.calls.total_ns as f64;
        sums[edge.callee].1 += edge.calls.count as f64;
    }
    let shares = edges().map(|edge| {
        let (calls, (total_ns, count)) = (edge?.calls, sums[edge?.callee]);
        Some(if total_ns > 0.0 {
            calls.total_ns as f64 / total_ns
        } else {
            calls.count as f64 / count
        })
    });
    shares.collect()
}
