//! Finds a range that runs inside one of another domain.
//!
//! Each domain nests by itself, so the target logs no such pair. But frameworks that are built on each other wrap the
//! same work in a range each, and that leaves traces: the counts are equal, and the longest instances coincide.

use super::{Kind, Range};

/// Two records of one time differ by less than this.
const SLACK_NS: u64 = 1000;
/// Of the instances around one, so many are looked at.
const NEAREST: usize = 32;

/// Pairs of places in `ranges`: one for which `is_outermost` holds, and its innermost wrapper.
pub fn find(ranges: &[&Range], is_outermost: impl Fn(usize) -> bool) -> Vec<(usize, usize)> {
    let mut longest = Vec::from_iter(ranges.iter().enumerate().filter_map(|(place, range)| {
        let it = range
            .durations
            .worst
            .as_ref()
            .filter(|it| it.is_scope || range.id.kind == Kind::PushPop)?;
        let end_ns = it.monotonic_ns.saturating_add(it.duration_ns);
        Some(((it.run.0, it.thread), it.monotonic_ns, end_ns, place))
    }));
    longest.sort_by_key(|&(thread, start_ns, end_ns, _)| (thread, start_ns, !end_ns));
    let mut rooms_ns = Vec::from_iter(ranges.iter().map(|it| it.self_ns));
    let (mut around, mut found) = (Vec::<(_, u64, usize)>::new(), Vec::new());
    for (thread, _, end_ns, place) in longest {
        let holds = |it: &(_, u64, _)| it.0 == thread && it.1.saturating_add(SLACK_NS) >= end_ns;
        while around.pop_if(|it| !holds(it)).is_some() {}
        let Range { id, durations, .. } = ranges[place];
        let wraps = |outer: &usize| {
            let it = ranges[*outer];
            it.id.domain != id.domain
                && (&it.id.part, it.durations.count) == (&id.part, durations.count)
                && rooms_ns[*outer] > durations.total_ns
        };
        let outer =
            around.iter().rev().take(NEAREST).filter(|it| holds(it)).map(|it| it.2).find(wraps);
        if let Some(outer) = outer.filter(|_| is_outermost(place)) {
            rooms_ns[outer] -= durations.total_ns;
            found.push((place, outer));
        }
        around.push((thread, end_ns, place));
    }
    found
}
