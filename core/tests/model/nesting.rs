//! Which range is inside which, on one thread and in one domain: one list in the order of beginning.

use crate::reference::Row;

#[derive(Clone, Copy, PartialEq)]
pub enum Began {
    /// An evicted push has no row.
    Push,
    Start(u64),
}

struct Node {
    began: Began,
    row: Option<Row>,
    children: u64,
    overlaps: bool,
    /// Its row had changed threads when it began.
    is_incomplete: bool,
}

#[derive(Default)]
pub struct Nesting(Vec<Node>);

/// The time of a range's children, and its parent. A range that is no scope has neither.
pub type Nested = (u64, Option<Row>);

/// What is known of a start/end range from outside the thread.
pub struct Elsewhere<'a> {
    pub is_open: &'a dyn Fn(u64) -> bool,
    pub changes_threads: &'a dyn Fn(Row) -> bool,
}

impl Nesting {
    pub fn starts(&self) -> usize {
        self.0.iter().filter(|node| node.began != Began::Push).count()
    }

    pub fn begin(&mut self, began: Began, row: Row, is_incomplete: bool) {
        self.0.push(Node { began, row: Some(row), children: 0, overlaps: false, is_incomplete });
    }

    pub fn evict_oldest_push(&mut self) {
        let oldest = self.0.iter_mut().find(|it| it.began == Began::Push && it.row.is_some());
        oldest.unwrap().row = None;
    }

    pub fn end(&mut self, began: Began, duration: u64, elsewhere: &Elsewhere) -> Nested {
        let Some(at) = self.0.iter().rposition(|node| node.began == began) else {
            return (0, None);
        };
        let is_in_the_way = |node: &Node| match node.began {
            Began::Push => true,
            Began::Start(id) => {
                (elsewhere.is_open)(id) && !(elsewhere.changes_threads)(node.row.unwrap())
            }
        };
        let is_nested = began == Began::Push
            || !(self.0[at].overlaps || self.0[at + 1..].iter().any(is_in_the_way));
        for later in (at + 1..self.0.len()).rev() {
            if self.0[later].began != Began::Push {
                self.0[later].overlaps = true;
                let children = std::mem::take(&mut self.0[later].children);
                self.credit(later, children);
            }
        }
        let node = self.0.remove(at);
        self.credit(at, if is_nested { duration } else { node.children });
        let can_hold = |node: &&Node| match node.began {
            Began::Push => true,
            Began::Start(id) => !node.overlaps && !node.is_incomplete && (elsewhere.is_open)(id),
        };
        let parent = self.0[..at].iter().rfind(can_hold).and_then(|parent| parent.row);
        if is_nested { (node.children, parent) } else { (0, None) }
    }

    fn credit(&mut self, before: usize, time: u64) {
        if let Some(parent) = self.0[..before].iter_mut().rfind(|node| !node.overlaps) {
            parent.children += time;
        }
    }
}
