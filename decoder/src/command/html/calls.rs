//! The call tree for the flame graph, and the pairs for each range's callers and callees.

use crate::command::render::labels;
use crate::command::render::tree::{self as words, UNKNOWN_CALLER};
use crate::command::units::{self, ABSENT};
use crate::report::tree::{self, Entry, Path};
use crate::report::{Caller, Report};
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Serialize)]
pub struct Shown {
    /// Each one's name, and its place among the page's rows.
    nodes: Vec<(String, Option<usize>)>,
    /// The caller and the callee, among those; their total; and its count, total and maximum as text.
    pairs: Vec<(usize, usize, u64, [String; 3])>,
    /// Each before those below it.
    frames: Vec<Frame>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Frame {
    name: String,
    row: Option<usize>,
    depth: usize,
    /// Its own time, and that of the frames below it.
    width_ns: u64,
    figures: String,
}

pub fn show(report: &Report) -> Shown {
    let (graph, places) =
        (&report.calls, BTreeMap::from_iter(report.ranges.iter().map(|it| &it.id).zip(0..)));
    let mut nodes = Vec::from_iter(
        graph.nodes.iter().map(|it| (labels::in_part(&it.id), places.get(&it.id).copied())),
    );
    nodes.extend(["(no range: outermost)", UNKNOWN_CALLER].map(|name| (name.into(), None)));
    let pairs = graph.edges.iter().filter_map(|edge| {
        let (caller, max) = match edge.caller {
            Caller::Node(caller) => (caller, units::nanos(edge.calls.max_ns)),
            Caller::Outermost => (graph.nodes.len(), units::nanos(edge.calls.max_ns)),
            Caller::Unknown => (graph.nodes.len() + 1, ABSENT.into()),
        };
        let sign = if edge.is_inferred { " (inferred)" } else { "" };
        let cells = [units::count(edge.calls.count) + sign, units::nanos(edge.calls.total_ns), max];
        nodes[caller]
            .1
            .or(nodes[edge.callee].1)
            .map(|_| (caller, edge.callee, edge.calls.total_ns, cells))
    });
    let paths = tree::paths(graph);
    let frames = paths.iter().zip(widths_ns(&paths)).map(|(path, width_ns)| {
        let part = labels::part(&graph.nodes[path.node].id.part).filter(|_| path.depth == 0);
        let caller = (path.entry == Entry::UnknownCaller).then(|| UNKNOWN_CALLER.into());
        let name = [Some(words::name(graph, path)), part.map(|part| format!("[{part}]")), caller];
        let figures =
            words::COLUMNS.iter().zip(words::cells(path)).filter(|(_, cell)| cell != ABSENT);
        Frame {
            name: Vec::from_iter(name.into_iter().flatten()).join(" "),
            row: nodes[path.node].1,
            depth: path.depth,
            width_ns: width_ns.round() as u64,
            figures: Vec::from_iter(
                figures.map(|(column, cell)| format!("{} {cell}", column.heading)),
            )
            .join(", "),
        }
    });
    let notes = words::signs(graph, &paths)
        .into_iter()
        .map(|(sign, text)| format!("{sign}{text}"))
        .collect();
    Shown { pairs: pairs.collect(), frames: frames.collect(), notes, nodes }
}

/// As in folded stacks, so a recursion counts once.
fn widths_ns(paths: &[Path]) -> Vec<f64> {
    let (mut widths_ns, mut below_ns) = (vec![0.0; paths.len()], Vec::<f64>::new());
    for (path, width_ns) in paths.iter().zip(&mut widths_ns).rev() {
        below_ns.resize(below_ns.len().max(path.depth + 2), 0.0);
        let own_ns = if path.is_chosen { path.self_ns } else { 0.0 };
        *width_ns =
            own_ns + path.cut_ns.unwrap_or(0.0) + std::mem::take(&mut below_ns[path.depth + 1]);
        below_ns[path.depth] += *width_ns;
    }
    widths_ns
}
