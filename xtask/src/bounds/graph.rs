//! The control-flow graph of one function, with a node for each instruction.

use std::collections::HashMap;

use super::image::{Image, Mark};
use super::processor::{Destination, Flow, Instruction};

/// The first node is the entry, and stands for no instruction.
pub struct Graph<'a>(pub Vec<Node<'a>>);

#[derive(Clone, Default)]
pub struct Node<'a> {
    pub address: u64,
    pub step: Step<'a>,
    pub next: Vec<usize>,
    /// The function returns after it.
    pub returns: bool,
}

#[derive(Clone, Copy, Default)]
pub enum Step<'a> {
    /// It only leads on to others.
    #[default]
    None,
    /// A conditional instruction whose condition does not hold.
    Skipped,
    Plain(&'a Instruction),
    /// Also a jump to another function.
    Call(&'a Instruction, Destination),
    /// A branch has led where no instruction is.
    Stray,
}

/// An address; where the compiler's outlined piece that it lies in returns to; and for a conditional
/// instruction whether it is carried out, once that is decided.
type Place = (u64, Option<u64>, Option<bool>);

impl<'a> Graph<'a> {
    /// A path ends at a mark of a way that is not among `ways`.
    pub fn of(image: &'a Image, entry: u64, ways: u32) -> Self {
        let mut nodes = vec![Node { address: entry, next: vec![1], ..Node::default() }];
        let mut places: Vec<Place> = vec![(entry, None, None)];
        let mut numbers = HashMap::from([(places[0], 1)]);
        while let Some(&place) = places.get(nodes.len() - 1) {
            let (mut node, next) = visit(image, entry, place);
            if matches!(image.marks.get(&place.0), Some(Mark::Way(way)) if ways & way == 0) {
                nodes.push(node);
                continue;
            }
            for place in next {
                node.next.push(*numbers.entry(place).or_insert_with(|| {
                    places.push(place);
                    places.len()
                }));
            }
            nodes.push(node);
        }
        Self(nodes)
    }
}

/// A piece that the compiler has cut out of several functions shares their registers, so it is put back.
fn is_outlined(image: &Image, address: u64) -> bool {
    image.function_at(address).1.starts_with("OUTLINED_FUNCTION_")
}

fn visit(image: &Image, entry: u64, (address, back, is_done): Place) -> (Node<'_>, Vec<Place>) {
    let node = |step, returns| Node { address, step, next: Vec::new(), returns };
    let Some(it) = image.instructions.get(&address) else {
        return (node(Step::Stray, false), vec![]);
    };
    let at = |address: Option<u64>, back| Vec::from_iter(address.map(|it| (it, back, None)));
    let (after, is_own) =
        (image.after(address), |to| to == entry || !image.functions.contains_key(&to));
    match (it.flow, is_done) {
        (_, None) if it.is_conditional => (
            node(Step::None, false),
            vec![(address, back, Some(true)), (address, back, Some(false))],
        ),
        (_, Some(false)) => (node(Step::Skipped, false), at(after, back)),
        (Flow::Next, _) if after.is_none() => (node(Step::Stray, false), vec![]),
        (Flow::Next, _) => (node(Step::Plain(it), false), at(after, back)),
        (Flow::Trap, _) => (node(Step::Plain(it), false), vec![]),
        (Flow::Return, _) => (node(Step::Plain(it), back.is_none()), at(back, None)),
        (Flow::Jump(Destination::Address(to)), _) if is_own(to) || is_outlined(image, to) => {
            (node(Step::Plain(it), false), at(Some(to), back))
        }
        (Flow::Jump(to), _) => (node(Step::Call(it, to), back.is_none()), at(back, None)),
        (Flow::Call(Destination::Address(to)), _)
            if is_outlined(image, to) && back.is_none() && after.is_some() =>
        {
            (node(Step::Plain(it), false), at(Some(to), after))
        }
        (Flow::Call(to), _) => (node(Step::Call(it, to), false), at(after, back)),
    }
}
