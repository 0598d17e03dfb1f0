//! The functions that the entry points reach, with each node's cost and each call resolved.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::facts::{self, Facts};
use super::graph::{Graph, Step};
use super::image::{Image, Mark};
use super::processor::{Destination, Flow, Instruction};
use super::{models, unmarked};

/// The turns that some loops share: their id, and their owner once `accounts` has found it.
pub type Account = (u64, usize);

#[derive(Clone, Default)]
pub struct Node {
    pub address: u64,
    pub instructions: u64,
    pub cycles: u64,
    /// How the stack grows for good, and by how much more while the node lasts.
    pub stack: (i64, i64),
    /// The number of a function.
    pub call: Option<usize>,
    /// Allowed, or if negative taken.
    pub turns: Option<(Account, i64)>,
    pub next: Vec<usize>,
    pub returns: bool,
}

#[derive(Clone, Default)]
pub struct Function {
    pub nodes: Vec<Node>,
    /// The ids of the accounts that it owns.
    pub owned: BTreeSet<u64>,
    /// These include what its calls reach: the accounts, the functions outside the library, and any mark of turns.
    pub accounts: BTreeSet<Account>,
    pub outside: BTreeSet<String>,
    pub has_turns: bool,
}

/// What has no bound, by the addresses of its instructions.
pub type Problems = BTreeMap<Vec<u64>, String>;

pub struct Program<'a> {
    image: &'a Image,
    ways: u32,
    /// Each comes after those that it calls.
    pub functions: Vec<Function>,
    pub problems: Problems,
    /// For the address of each function, those of the calls of it.
    pub callers: BTreeMap<u64, BTreeSet<u64>>,
    /// By address and the caller's `within`. One that is being read has no number yet.
    numbers: HashMap<(u64, Option<u64>), Option<usize>>,
}

impl<'a> Program<'a> {
    pub fn new(image: &'a Image, ways: u32) -> Self {
        Self {
            image,
            ways,
            functions: Vec::new(),
            problems: Problems::new(),
            callers: BTreeMap::new(),
            numbers: HashMap::new(),
        }
    }

    /// The number of the function at this address, unless it calls itself.
    pub fn function(&mut self, address: u64, within: Option<u64>) -> Option<usize> {
        let within = within.or(models::turns_of_builtin(self.image.function_at(address).1));
        if let Some(number) = self.numbers.get(&(address, within)) {
            return *number;
        }
        self.numbers.insert((address, within), None);
        let graph = Graph::of(self.image, address, self.ways);
        let (facts, mut function) = (facts::of(self.image, &graph, within), Function::default());
        for (it, facts) in graph.0.iter().zip(&facts) {
            let (next, returns) = (it.next.clone(), it.returns);
            let mut node = Node { address: it.address, next, returns, ..Node::default() };
            if let Err(problem) = self.fill(&mut node, it.step, facts, &mut function.outside) {
                self.problems.insert(vec![it.address], problem);
            }
            function.has_turns |= node.turns.is_some();
            if let Some(called) = node.call.map(|it| &self.functions[it]) {
                function.has_turns |= called.has_turns;
                function.outside.extend(called.outside.iter().cloned());
            }
            function.nodes.push(node);
        }
        unmarked::declare(&mut function, (&graph, &facts), &self.functions);
        self.functions.push(function);
        self.numbers.insert((address, within), Some(self.functions.len() - 1));
        Some(self.functions.len() - 1)
    }

    fn fill(
        &mut self,
        node: &mut Node,
        step: Step<'_>,
        facts: &Facts,
        outside: &mut BTreeSet<String>,
    ) -> Result<(), String> {
        let it: &Instruction = match step {
            Step::None => return Ok(()),
            Step::Stray => return Err("a path that leaves the code".into()),
            Step::Skipped => {
                (node.instructions, node.cycles) = (1, 1);
                return Ok(());
            }
            Step::Plain(it) | Step::Call(it, _) => it,
        };
        let length = |register: usize| facts.registers[register].or(facts.within);
        node.instructions = 1;
        node.cycles = it.cycles.ok_or("an instruction without a known timing")?.into();
        node.stack.0 = it.stack.ok_or("a stack frame without a fixed size")?;
        if let Some(count) = it.repeats {
            node.instructions += length(count).ok_or("a repeated instruction without a bound")?;
        }
        if let Some(Mark::Turns(id, turns)) = self.image.marks.get(&node.address) {
            node.turns = Some(((u64::from(*id), 0), *turns));
        }
        let Step::Call(_, destination) = step else { return Ok(()) };
        let processor = self.image.processor;
        node.stack.1 =
            if matches!(it.flow, Flow::Call(_)) { processor.return_address() } else { 0 };
        let address = match destination {
            Destination::Address(address) => Some(address),
            Destination::Register(register) => {
                facts.registers[register].map(|it| processor.function(it))
            }
            Destination::Unknown => None,
        };
        let Some((address, name)) =
            address.and_then(|it| Some((it, self.image.functions.get(&it)?)))
        else {
            outside.insert(models::APPLICATION.into());
            return facts
                .is_outside
                .then_some(())
                .ok_or("an indirect call or jump that is not resolved".into());
        };
        let bytes = models::length_argument(name).map(|place| length(processor.argument(place)));
        let bytes = bytes
            .map(|it| it.ok_or(format!("a call of {name} without a bound on its length")))
            .transpose()?;
        match bytes {
            _ if !self.image.outside.contains(&address) => {
                let within = bytes.or(facts.within);
                self.callers
                    .entry(address)
                    .or_default()
                    .extend(within.is_none().then_some(node.address));
                node.call = Some(
                    self.function(address, within).ok_or(format!("a recursive call of {name}"))?,
                );
            }
            Some(bytes) => node.instructions += models::instructions_for(name, bytes),
            None => _ = outside.insert(name.clone()),
        }
        Ok(())
    }
}
