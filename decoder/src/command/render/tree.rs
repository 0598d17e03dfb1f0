//! The call tree for people.

use super::grid::{self, Column, Grid, Line};
use super::labels;
use crate::command::units::{self, ABSENT};
use crate::report::CallGraph;
use crate::report::tree::{Entry, Path};

pub const UNKNOWN_CALLER: &str = "(caller not known)";

pub const COLUMNS: [Column; 5] = [
    Column::new("count", 3),
    Column::new("total", 5),
    Column::new("self", 2),
    Column::new("mean", 1),
    Column { heading: "observed max", brief: "obs. max", importance: 4 },
];
/// Deeper paths are told by a number, so that their names stay in sight.
const DEEPEST_INDENT: usize = 24;

const ESTIMATE: &str = "An estimate. The log has pairs of caller and callee, and no whole paths. So what \
    runs inside a range with several callers is divided among those by their time in it. The mean and \
    the maximum are then those of the pair, on all its paths.";
const RECURSION: &str = "Recursion. This call leads back to a range that calls it, here or on another \
    path. That range's other lines have the self time and the children of these instances.";
const INFERRED: &str = "Inferred. Each domain nests by itself, so the log does not say that this range ran inside \
    the one above. But their counts are equal, and its longest instance ran inside the other's.";
const DOMAINS: &str = "Each domain nests by itself, so outermost ranges of different domains may cover the same time.";
const CUT: &str = "The tree has too many paths, or too deep ones, and those below this line are left \
    out. Choose ranges with --name; --format json has every pair.";

/// The blocks of a report's table.
pub fn render(graph: &CallGraph, paths: &[Path], width: usize) -> Vec<String> {
    let (mut lines, mut indent) = (Vec::new(), 0);
    for path in paths {
        if path.entry == Entry::UnknownCaller && indent == 0 {
            lines.push(Line { indent, name: UNKNOWN_CALLER.into(), cells: Vec::new() });
            indent = 2;
        }
        let depth = path.depth.min(DEEPEST_INDENT);
        lines.push(Line {
            indent: indent + 2 * depth,
            name: name(graph, path),
            cells: cells(path),
        });
    }
    let notes: String = signs(graph, paths)
        .into_iter()
        .map(|(sign, text)| grid::prose(sign, &text, width))
        .collect();
    let tree = Grid { title: "Call tree", columns: &COLUMNS, lines }.render(width);
    tree.into_iter().chain(Some(notes).filter(|notes| !notes.is_empty())).collect()
}

/// Those that are in use, each with its meaning.
pub fn signs(graph: &CallGraph, paths: &[Path]) -> Vec<(&'static str, String)> {
    let any = |test: fn(&Path) -> bool, text: &str| paths.iter().any(test).then(|| text.to_owned());
    let all = [
        ("≈ ", any(|path| path.is_self_estimate, ESTIMATE)),
        ("↻ ", any(|path| path.entry == Entry::Recursion, RECURSION)),
        ("? ", any(|path| path.entry == Entry::Inferred, INFERRED)),
        ("+ ", any(|path| path.cut_ns.is_some(), CUT)),
        ("! ", on_unknown_callers(paths)),
        ("", on_domains(graph, paths)),
    ];
    all.into_iter().filter_map(|(sign, text)| Some((sign, text?))).collect()
}

pub fn on_domains(graph: &CallGraph, paths: &[Path]) -> Option<String> {
    let mut roots =
        paths.iter().filter(|it| it.depth == 0).map(|it| &graph.nodes[it.node].id.domain);
    let first = roots.next();
    roots.any(|domain| Some(domain) != first).then(|| DOMAINS.into())
}

pub fn on_unknown_callers(paths: &[Path]) -> Option<String> {
    let unknown = paths.iter().filter(|path| path.entry == Entry::UnknownCaller);
    let count = unknown.map(|path| path.calls.count).fold(0, u64::saturating_add);
    (count > 0).then(|| {
        format!(
            "The caller of {} is not known. They were tallied, found the target's table of pairs \
             full, were in a lost frame, or are from a version that logged no callers.",
            units::counted(count, "instance")
        )
    })
}

pub fn name(graph: &CallGraph, path: &Path) -> String {
    let depth = (path.depth > DEEPEST_INDENT).then(|| format!("({}) ", path.depth + 1));
    let sign = match path.entry {
        _ if path.cut_ns.is_some() => " +",
        Entry::Recursion => " ↻",
        Entry::Inferred => " ?",
        Entry::Unfinished => " (not finished)",
        Entry::Call | Entry::UnknownCaller => "",
    };
    depth.unwrap_or_default() + &labels::in_part(&graph.nodes[path.node].id) + sign
}

pub fn cells(path: &Path) -> Vec<String> {
    let Path { calls, part, entry, is_estimate, .. } = *path;
    if entry == Entry::Unfinished {
        return vec![ABSENT.into(); COLUMNS.len()];
    }
    let marked =
        |is_marked, sign, text: String| if is_marked { format!("{sign}{text}") } else { text };
    let known = |is_known, text| if is_known { text } else { ABSENT.into() };
    let (count, total_ns) = (calls.count as f64, calls.total_ns as f64);
    let own = marked(path.is_self_estimate, '≈', units::duration(path.self_ns));
    vec![
        marked(is_estimate, '≈', units::count((part * count).round() as u64)),
        marked(is_estimate, '≈', units::duration(part * total_ns)),
        known(entry != Entry::Recursion, own),
        marked(is_estimate, '≈', units::duration(total_ns / count)),
        known(entry != Entry::UnknownCaller, marked(is_estimate, '≤', units::nanos(calls.max_ns))),
    ]
}
