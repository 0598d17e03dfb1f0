//! The longest paths through a graph whose nodes have weights, by Bellman and Ford.

use super::program::Node;

pub struct Paths {
    /// To the end of each node that can be reached.
    pub lengths: Vec<Option<i128>>,
    before: Vec<Option<usize>>,
}

/// A node without a weight leads nowhere. The error is a cycle that makes paths ever longer, last node first.
pub fn longest(nodes: &[Node], weights: &[Option<i128>]) -> Result<Paths, Vec<usize>> {
    let mut paths = Paths { lengths: vec![None; nodes.len()], before: vec![None; nodes.len()] };
    paths.lengths[0] = weights[0];
    let order = forwards(nodes);
    loop {
        let mut has_grown = false;
        for &from in &order {
            for &to in &nodes[from].next {
                let length = paths.lengths[from].zip(weights[to]).map(|(before, own)| before + own);
                if length > paths.lengths[to] {
                    (paths.lengths[to], paths.before[to], has_grown) = (length, Some(from), true);
                }
            }
        }
        match paths.cycle() {
            Some(cycle) => return Err(cycle),
            None if !has_grown => return Ok(paths),
            None => {}
        }
    }
}

/// The nodes in reverse postorder, in which only a loop leads back.
fn forwards(nodes: &[Node]) -> Vec<usize> {
    let (mut order, mut is_seen, mut open) = (Vec::new(), vec![false; nodes.len()], vec![(0, 0)]);
    while let Some((node, edge)) = open.pop() {
        let Some(&next) = nodes[node].next.get(edge) else {
            order.push(node);
            continue;
        };
        open.push((node, edge + 1));
        if !std::mem::replace(&mut is_seen[next], true) {
            open.push((next, 0));
        }
    }
    order.reverse();
    order
}

impl Paths {
    /// The longest path to this node, backwards.
    pub fn to(&self, last: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(last), |it| self.before[*it])
    }

    fn cycle(&self) -> Option<Vec<usize>> {
        let mut seen_from = vec![None; self.before.len()];
        (0..self.before.len()).find_map(|first| {
            let met = self
                .to(first)
                .find(|it| seen_from[*it].is_some() || seen_from[*it].replace(first).is_some())?;
            let rest = self.to(met).skip(1).take_while(|it| *it != met);
            (seen_from[met] == Some(first)).then(|| std::iter::once(met).chain(rest).collect())
        })
    }
}
