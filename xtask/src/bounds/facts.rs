//! What holds before each node of a graph, on every path to it: the registers that have a constant, and the
//! declaration that the node lies inside.

use super::graph::{Graph, Step};
use super::image::{Image, Mark};
use super::processor::Effect;

#[derive(Clone, PartialEq)]
pub struct Facts {
    pub registers: [Option<u64>; 32],
    /// The most bytes of a copy here, and the most turns of a loop without marks.
    pub within: Option<u64>,
    /// A call through a pointer here leaves the library.
    pub is_outside: bool,
}

impl Facts {
    fn and(&self, other: &Self) -> Self {
        Self {
            registers: std::array::from_fn(|it| {
                self.registers[it].filter(|_| self.registers[it] == other.registers[it])
            }),
            within: self.within.zip(other.within).map(|(own, its)| own.max(its)),
            is_outside: self.is_outside && other.is_outside,
        }
    }

    fn forget(&mut self, registers: u32) {
        let changed =
            self.registers.iter_mut().enumerate().filter(|(it, _)| registers >> it & 1 == 1);
        changed.for_each(|(_, value)| *value = None);
    }
}

/// `within` is that of the function's caller.
pub fn of(image: &Image, Graph(nodes): &Graph<'_>, within: Option<u64>) -> Vec<Facts> {
    let first = Facts { registers: [None; 32], within, is_outside: false };
    let (mut all, mut changed) = (vec![None; nodes.len()], vec![0]);
    all[0] = Some(first.clone());
    while let Some(number) = changed.pop() {
        let (node, Some(mut facts)) = (&nodes[number], all[number].clone()) else { continue };
        match (node.step, image.marks.get(&node.address)) {
            (Step::Plain(_), Some(Mark::Within(most))) => facts.within = Some(*most),
            (Step::Plain(_), Some(Mark::Outside)) => facts.is_outside = true,
            (Step::Plain(_), Some(Mark::End)) => (facts.within, facts.is_outside) = (within, false),
            (Step::Plain(it), _) => match it.effect {
                Effect::Set(to, value) => facts.registers[to] = Some(value),
                Effect::SetUpper(to, upper) => {
                    facts.registers[to] = facts.registers[to].map(|it| it & 0xFFFF | upper << 16)
                }
                Effect::Copy { to, from } => facts.registers[to] = facts.registers[from],
                Effect::Change(registers) => facts.forget(registers),
            },
            (Step::Call(..), _) => facts.forget(image.processor.changed_by_calls()),
            _ => {}
        }
        for &next in &node.next {
            let joined =
                all[next].as_ref().map_or_else(|| facts.clone(), |it: &Facts| it.and(&facts));
            if all[next].replace(joined.clone()) != Some(joined) {
                changed.push(next);
            }
        }
    }
    all.into_iter().map(|it| it.unwrap_or_else(|| first.clone())).collect()
}
