//! Folded stacks for a flame graph: a line for each path, with its self time in nanoseconds.

use crate::command::render::tree::{UNKNOWN_CALLER, on_domains, on_unknown_callers};
use crate::command::render::{labels, notes};
use crate::command::units;
use crate::report::tree::{self, Entry};
use crate::report::{Identity, Report};
use anyhow::Result;
use std::io::Write;

const CUT: &str = "(paths left out)";

/// Returns what the reader must know.
pub fn write(report: &Report, out: &mut dyn Write) -> Result<Vec<String>> {
    let (graph, paths) = (&report.calls, tree::paths(&report.calls));
    let (mut stack, mut base) = (Vec::new(), 0);
    let (mut all_ns, mut estimated_ns, mut cut_ns) = (0.0, 0.0, 0.0);
    for path in &paths {
        if path.entry == Entry::UnknownCaller {
            (stack, base) = (vec![UNKNOWN_CALLER.to_owned()], 1);
        }
        stack.truncate(base + path.depth);
        stack.push(frame(&graph.nodes[path.node].id));
        let own_ns = if path.is_chosen { path.self_ns } else { 0.0 };
        let below_ns = path.cut_ns.unwrap_or(0.0);
        for (nanos, last) in [(own_ns, None), (below_ns, Some(CUT))] {
            if nanos.round() > 0.0 {
                let frames = Vec::from_iter(stack.iter().map(String::as_str).chain(last));
                writeln!(out, "{} {}", frames.join(";"), nanos.round() as u64)?;
            }
        }
        all_ns += own_ns + below_ns;
        estimated_ns += if path.is_self_estimate { own_ns + below_ns } else { 0.0 };
        cut_ns += below_ns;
    }

    let share = |nanos: f64| (nanos >= 1.0).then(|| units::share(nanos as u64, all_ns as u64));
    let mut warnings = notes::on_losses(report);
    warnings.extend(share(estimated_ns).map(|share| {
        format!(
            "For {share} of the time, the stack is an estimate: the log has pairs of caller and callee, \
             so what runs in a range with several callers is divided among those by their time in it. \
             `report --tree` marks these paths."
        )
    }));
    warnings.extend(share(cut_ns).map(|share| {
        format!(
            "There are too many paths, or too deep ones, so {share} of the time is in \"{CUT}\"."
        )
    }));
    warnings.extend(paths.iter().any(|it| it.entry == Entry::Inferred).then(|| {
        "Where a stack goes from one domain to another, it is inferred. `report --tree` marks these paths.".into()
    }));
    warnings.extend([on_unknown_callers(&paths), on_domains(graph, &paths)].into_iter().flatten());
    warnings.extend(report.nothing_recorded.then(|| notes::NOTHING_RECORDED.into()));
    Ok(warnings)
}

/// Readers take `;` for the next frame, a `#` in front for a comment, and a number at the end for a second count.
fn frame(id: &Identity) -> String {
    let mut name = labels::in_part(id).trim().replace(';', "\\x3b");
    if name.starts_with('#') {
        name.replace_range(..1, "\\x23");
    }
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    match stem.strip_suffix(char::is_whitespace) {
        _ if name.is_empty() => "(no name)".into(),
        Some(words) => format!("{words}_{}", &name[stem.len()..]),
        None => name,
    }
}
