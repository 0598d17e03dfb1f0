//! The most that a function can cost, when its loops keep to their turns.
//!
//! Each account's turn gets a price. A path pays for the turns that it is allowed, and gets the price back for each
//! that it takes. No run takes more than it is allowed, so it pays at least its true cost, whatever the prices are.
//! Once they are so high that no cycle costs anything, the longest path is finite, and is a bound. So the search
//! for prices decides only how tight that is.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::paths::longest;
use super::program::{Account, Function, Node, Program};

/// Past this, prices are driving each other up.
const HIGHEST_PRICE: i128 = 1 << 90;

/// A path's cost under the prices, and for each account the turns that it is allowed less those that it takes.
#[derive(Clone, Default)]
struct Path {
    cost: i128,
    turns: BTreeMap<Account, i128>,
    pieces: Vec<Piece>,
}

/// A node of a path that stands for more than one instruction.
#[derive(Clone)]
pub struct Piece {
    pub address: u64,
    pub cost: i128,
    pub call: Option<usize>,
    pub turns: Option<(Account, i128)>,
}

/// One that costs something, in the function with this number.
struct Cycle {
    function: usize,
    nodes: Vec<usize>,
    path: Path,
}

pub struct Prices<'a, 'b> {
    program: &'a mut Program<'b>,
    cost: fn(&Node) -> u64,
    prices: HashMap<Account, i128>,
    /// The cycle that has last raised each price.
    rounds: HashMap<Account, Path>,
    /// Each function's longest path to a return, if it has one.
    known: HashMap<usize, Option<Path>>,
    /// No path may take a turn of these.
    barred: BTreeSet<Account>,
}

impl<'a, 'b> Prices<'a, 'b> {
    pub fn new(program: &'a mut Program<'b>, cost: fn(&Node) -> u64) -> Self {
        Self {
            program,
            cost,
            prices: HashMap::new(),
            rounds: HashMap::new(),
            known: HashMap::new(),
            barred: BTreeSet::new(),
        }
    }

    /// The bounds of these functions. One that cannot return has none. A loop without turns becomes a problem
    /// of the program.
    pub fn bounds(&mut self, functions: &[usize]) -> Vec<Option<i128>> {
        while let Err(cycle) = functions.iter().try_for_each(|it| self.find(*it)) {
            self.pay_for(cycle);
        }
        functions.iter().map(|it| self.known[it].as_ref().map(|path| path.cost)).collect()
    }

    /// Of the function's longest path.
    pub fn pieces(&self, function: usize) -> &[Piece] {
        self.known[&function].as_ref().map_or(&[], |it| &it.pieces)
    }

    /// Its pieces, and the turns that it takes.
    pub fn costliest_round(&self, account: Account) -> (&[Piece], i128) {
        self.rounds.get(&account).map_or((&[], 1), |it| (&it.pieces, -it.turns[&account]))
    }

    /// Finds the longest path of the function with this number, and of all that it calls.
    fn find(&mut self, function: usize) -> Result<(), Cycle> {
        if self.known.contains_key(&function) {
            return Ok(());
        }
        let calls =
            Vec::from_iter(self.program.functions[function].nodes.iter().filter_map(|it| it.call));
        calls.into_iter().try_for_each(|it| self.find(it))?;
        let Function { nodes, owned, .. } = &self.program.functions[function];
        let weights = Vec::from_iter(nodes.iter().map(|it| self.weight(it)));
        let path_of = |members: &mut dyn Iterator<Item = usize>| {
            members.fold(Path::default(), |mut path, it| {
                let (Node { address, call, .. }, cost) =
                    (nodes[it].clone(), weights[it].unwrap_or_default());
                path.cost += cost;
                let called = nodes[it].call.and_then(|it| self.known[&it].as_ref());
                let own = nodes[it].turns.map(|(account, turns)| (account, turns.into()));
                path.pieces.extend((cost.abs() > 1).then_some(Piece {
                    address,
                    cost,
                    call,
                    turns: own,
                }));
                for (account, turns) in
                    called.into_iter().flat_map(|it| it.turns.clone()).chain(own)
                {
                    *path.turns.entry(account).or_default() += turns;
                }
                path
            })
        };
        let paths = longest(nodes, &weights).map_err(|nodes| Cycle {
            function,
            path: path_of(&mut nodes.iter().copied()),
            nodes,
        })?;
        let ends = (0..nodes.len()).filter(|it| nodes[*it].returns && paths.lengths[*it].is_some());
        let mut path =
            ends.max_by_key(|it| paths.lengths[*it]).map(|last| path_of(&mut paths.to(last)));
        // An account that belongs to this function is of no concern to its callers.
        path.iter_mut().for_each(|it| it.turns.retain(|account, _| !owned.contains(&account.0)));
        self.known.insert(function, path);
        Ok(())
    }

    fn weight(&self, node: &Node) -> Option<i128> {
        let called = node.call.map_or(Some(0), |it| self.known[&it].as_ref().map(|it| it.cost))?;
        let turns = match node.turns {
            Some((account, ..0)) if self.barred.contains(&account) => return None,
            Some((account, turns)) => self.prices.get(&account).unwrap_or(&0) * i128::from(turns),
            None => 0,
        };
        Some(i128::from((self.cost)(node)) + called + turns)
    }

    /// Raises one price, for this cycle or for one that leaves less choice.
    fn pay_for(&mut self, cycle: Cycle) {
        let used = Vec::from_iter(
            cycle.path.turns.iter().filter(|it| *it.1 < 0).map(|(it, turns)| (*it, -turns)),
        );
        for (account, _) in used.iter().filter(|_| used.len() > 1) {
            let known = self.known.clone();
            self.barred.insert(*account);
            self.forget(*account);
            let other = self.find(cycle.function).err();
            let has_other = other.map(|it| self.pay_for(it)).is_some();
            self.barred.remove(account);
            if has_other {
                return self.forget(*account);
            }
            self.known = known;
        }
        let owned = &self.program.functions[cycle.function].owned;
        // A caller's account is there to pay for what only some turns of a loop do.
        let cheapest = used.into_iter().min_by_key(|(account, turns)| {
            (owned.contains(&account.0), self.allowed(*account) / turns)
        });
        match cheapest.filter(|_| cycle.path.cost < HIGHEST_PRICE) {
            Some((account, turns)) => {
                *self.prices.entry(account).or_default() += (cycle.path.cost + turns - 1) / turns;
                self.rounds.insert(account, cycle.path);
                self.forget(account);
            }
            None => self.give_up(&cycle),
        }
    }

    /// The most turns that any one mark allows.
    fn allowed(&self, account: Account) -> i128 {
        let nodes = self.program.functions.iter().flat_map(|it| &it.nodes);
        nodes
            .filter_map(|it| it.turns)
            .filter(|it| it.0 == account)
            .map(|it| it.1.into())
            .max()
            .unwrap_or(0)
    }

    fn forget(&mut self, account: Account) {
        self.known.retain(|it, _| !self.program.functions[*it].accounts.contains(&account));
    }

    /// The cycle is cut where it leads back, so that other problems are found too.
    fn give_up(&mut self, Cycle { function, nodes: members, .. }: &Cycle) {
        let nodes = &mut self.program.functions[*function].nodes;
        let addresses = BTreeSet::from_iter(members.iter().map(|it| nodes[*it].address));
        self.program.problems.insert(Vec::from_iter(addresses), "a loop without a bound".into());
        let head = members.iter().copied().min().unwrap_or_default();
        members.iter().for_each(|it| nodes[*it].next.retain(|next| *next != head));
    }
}
