//! Which range ran directly inside which: a graph of pairs, merged as rows are.

use super::{Identity, Kind, Name, Part, Range, wrappers};
use crate::decode::Run;
use indexmap::IndexMap;
use rangekeeper_core::frame::records::Calls;
use serde::{Serialize, Serializer};
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

/// As JSON it is the two lists `calls` and `unknown_callers`.
#[derive(Default)]
pub struct CallGraph {
    pub nodes: Vec<Node>,
    /// The greatest total first.
    pub edges: Vec<Edge>,
}

pub struct Node {
    pub id: Identity,
    /// As the target has counted it, which knows also the children that are in no pair.
    pub self_ns: u64,
    /// A filter only marks nodes, because the way to one leads through others.
    pub is_chosen: bool,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub caller: Caller,
    pub callee: usize,
    pub calls: Calls,
    /// The log has these as outermost in their domain, and the caller is of another.
    pub is_inferred: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Caller {
    Outermost,
    /// The instances that are in their row's count, and in no pair's. They have no maximum.
    Unknown,
    Node(usize),
}

#[derive(Default)]
pub(super) struct Pairs {
    places: BTreeMap<Identity, usize>,
    calls: IndexMap<(Caller, usize), Calls>,
}

impl Pairs {
    pub fn add(&mut self, run: &Run, part: &Part, merge_categories: bool) {
        let (Self { places, calls }, mut of_rows) = (self, HashMap::new());
        let mut node = |row| {
            let id = || Identity::of_any(run, row).merged(part, merge_categories);
            *of_rows.entry(row).or_insert_with(|| place(places, id()))
        };
        for (id, row) in run.rows.iter() {
            for it in row.callers.iter().filter(|it| it.calls().count > 0) {
                let caller =
                    if it.parent == 0 { Caller::Outermost } else { Caller::Node(node(it.parent)) };
                calls.entry((caller, node(id))).or_default().merge(&it.calls());
            }
        }
    }

    pub fn finish(mut self, ranges: &[Range]) -> CallGraph {
        let finished = ranges.iter().filter(|range| range.durations.count > 0);
        let finished =
            Vec::from_iter(finished.map(|it| (place(&mut self.places, it.id.clone()), it)));
        // Numbered in the order of their names, so that nothing depends on that of the runs.
        let (mut numbers, mut nodes) = (vec![0; self.places.len()], Vec::new());
        for (id, place) in self.places {
            numbers[place] = nodes.len();
            nodes.push(Node { id, self_ns: u64::MAX, is_chosen: true });
        }
        let (mut edges, mut known) = (Vec::new(), vec![Calls::default(); nodes.len()]);
        let is_outermost = |nth: usize| {
            let (place, range) = finished[nth];
            self.calls
                .get(&(Caller::Outermost, place))
                .is_some_and(|it| it.count == range.durations.count)
        };
        let wrapped = wrappers::find(&Vec::from_iter(finished.iter().map(|it| it.1)), is_outermost);
        let wrapped: HashMap<_, _> = wrapped
            .into_iter()
            .map(|(inner, outer)| (finished[inner].0, finished[outer].0))
            .collect();
        for ((caller, callee), calls) in self.calls {
            let wrapper = wrapped.get(&callee).filter(|_| caller == Caller::Outermost);
            let caller = match (caller, wrapper) {
                (Caller::Node(it), _) | (_, Some(&it)) => Caller::Node(numbers[it]),
                _ => caller,
            };
            known[callee].merge(&calls);
            edges.push(Edge {
                caller,
                callee: numbers[callee],
                calls,
                is_inferred: wrapper.is_some(),
            });
        }
        for (place, range) in finished {
            nodes[numbers[place]].self_ns = range.self_ns;
            let count = range.durations.count.saturating_sub(known[place].count);
            let total_ns = range.durations.total_ns.saturating_sub(known[place].total_ns);
            let (callee, calls) = (numbers[place], Calls { count, total_ns, max_ns: 0 });
            edges.extend((count > 0).then_some(Edge {
                caller: Caller::Unknown,
                callee,
                calls,
                is_inferred: false,
            }));
        }
        edges.sort_by_key(|edge| (Reverse(edge.calls.total_ns), edge.callee, edge.caller));
        CallGraph { nodes, edges }
    }
}

fn place(places: &mut BTreeMap<Identity, usize>, id: Identity) -> usize {
    let next = places.len();
    *places.entry(id).or_insert(next)
}

#[derive(Default, Serialize)]
struct Lists<'a> {
    calls: Vec<Call<'a>>,
    unknown_callers: Vec<Unplaced<'a>>,
}

#[derive(Serialize)]
struct Call<'a> {
    parent: Option<&'a Name>,
    parent_kind: Option<Kind>,
    parent_domain: Option<&'a Name>,
    parent_category: Option<&'a Name>,
    #[serde(flatten)]
    id: &'a Identity,
    #[serde(flatten)]
    calls: Calls,
}

#[derive(Serialize)]
struct Unplaced<'a> {
    #[serde(flatten)]
    id: &'a Identity,
    count: u64,
    total_ns: u64,
}

impl Serialize for CallGraph {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut lists = Lists::default();
        for &Edge { caller, callee, calls, is_inferred } in &self.edges {
            let parent = if let Caller::Node(it) = caller { Some(&self.nodes[it]) } else { None };
            let parent = parent.filter(|_| !is_inferred);
            let Node { id, is_chosen, .. } = &self.nodes[callee];
            if !is_chosen && !parent.is_some_and(|it| it.is_chosen) {
                continue;
            }
            if caller == Caller::Unknown {
                let Calls { count, total_ns, .. } = calls;
                lists.unknown_callers.push(Unplaced { id, count, total_ns });
                continue;
            }
            lists.calls.push(Call {
                parent: parent.map(|it| &it.id.name),
                parent_kind: parent.map(|it| it.id.kind),
                parent_domain: parent.map(|it| &it.id.domain),
                parent_category: parent.map(|it| &it.id.category),
                id,
                calls,
            });
        }
        lists.serialize(serializer)
    }
}
