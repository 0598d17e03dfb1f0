//! Gives the turns of each declaration an owner: the innermost call in which they are both allowed and taken.
//!
//! An iterator that many functions use thus has a price in each. A function that takes the turns of its callers
//! is copied for each of those.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::program::{Function, Program};

/// A declaration's id, and the number that its owner has had before any function was copied.
type Owners = BTreeMap<u64, usize>;

/// The ids whose turns a function and its calls allow, and those that they take, without owning them.
#[derive(Clone, Default)]
struct Open {
    allowed: BTreeSet<u64>,
    taken: BTreeSet<u64>,
}

struct Copies {
    originals: Vec<Function>,
    open: Vec<Open>,
    numbers: HashMap<(usize, Owners), usize>,
    copies: Vec<Function>,
}

/// Returns the new numbers of the entry points.
pub fn assign(program: &mut Program<'_>, entries: &[usize]) -> Vec<usize> {
    let mut open: Vec<Open> = Vec::new();
    for function in &mut program.functions {
        let mut all = Open::default();
        for node in &function.nodes {
            if let Some(((id, _), turns)) = node.turns {
                if turns < 0 {
                    all.taken.insert(id)
                } else {
                    all.allowed.insert(id)
                };
            }
            if let Some(called) = node.call.map(|it| &open[it]) {
                all.allowed.extend(&called.allowed);
                all.taken.extend(&called.taken);
            }
        }
        function.owned = &all.allowed & &all.taken;
        open.push(Open { allowed: &all.allowed - &all.taken, taken: &all.taken - &all.allowed });
    }
    for entry in entries.iter().filter(|it| !open[**it].taken.is_empty()) {
        let address = program.functions[*entry].nodes[0].address;
        program.problems.insert(vec![address], "turns that are taken and never allowed".into());
    }
    let originals = std::mem::take(&mut program.functions);
    let mut all = Copies { originals, open, numbers: HashMap::new(), copies: Vec::new() };
    let entries = entries.iter().map(|it| all.copy(*it, &Owners::new())).collect();
    program.functions = all.copies;
    entries
}

impl Copies {
    fn copy(&mut self, original: usize, outer: &Owners) -> usize {
        let Open { allowed, taken } = &self.open[original];
        let mut owners = outer.clone();
        owners.retain(|id, _| allowed.contains(id) || taken.contains(id));
        let key = (original, owners.clone());
        if let Some(number) = self.numbers.get(&key) {
            return *number;
        }
        let mut function = self.originals[original].clone();
        owners.extend(function.owned.iter().map(|id| (*id, original)));
        for node in &mut function.nodes {
            if let Some((account, _)) = &mut node.turns {
                account.1 = owners.get(&account.0).copied().unwrap_or(usize::MAX);
                function.accounts.insert(*account);
            }
            if let Some(call) = &mut node.call {
                *call = self.copy(*call, &owners);
                function.accounts.extend(&self.copies[*call].accounts);
            }
        }
        self.copies.push(function);
        self.numbers.insert(key, self.copies.len() - 1);
        self.copies.len() - 1
    }
}
