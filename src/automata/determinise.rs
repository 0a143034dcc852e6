//! A deterministic automaton for an LTL formula, built only as far as it is run.
//!
//! A co-safe formula needs just the subset construction. Any other gets a parity automaton whose states are compact
//! Safra trees (Piterman 2007), with acceptance on transitions (Redziejowski 2012). Being deterministic, it is right
//! for games as well as for MDPs.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::tableau::{Clause, Tableau};
use super::{Letter, Ltl};
use crate::budget::{Budget, Stop};

/// What a run of the tableau costs in each state that holds it, with its share of the product.
const RUN_BYTES: usize = 400;
/// The priority of a step in which nothing happens. It is odd, and above all others.
const QUIET: u32 = (1 << 30) + 1;

/// A state of the Büchi automaton: obligations, and the index of the eventuality that is awaited next.
type Run = (Vec<u32>, usize);

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Tree {
    /// Nodes are numbered by age. Node 0 is the root, and its own parent.
    parents: Vec<usize>,
    /// Each run with the deepest node that holds it.
    runs: Vec<(Run, usize)>,
    /// Of the step that led here.
    priority: u32,
}

pub struct Automaton<'a> {
    tableau: Tableau<'a>,
    co_safe: bool,
    states: IndexSet<Tree, FxBuildHasher>,
    steps: FxHashMap<(u32, u32), u32>,
    runs: usize,
    budget: &'a Budget,
}

impl<'a> Automaton<'a> {
    /// The formula holds whatever follows. A co-safe formula holds only on words that come here.
    pub const ACCEPT: u32 = 0;
    pub const REJECT: u32 = 1;
    pub const START: u32 = 2;

    pub fn new(formula: &Ltl, letters: Vec<Letter>, budget: &'a Budget) -> Self {
        let tableau = Tableau::new(formula, letters, budget);
        let sink = |priority| Tree { priority, ..Tree::default() };
        let start = Tree { parents: vec![0], runs: vec![((vec![tableau.root], 0), 0)], priority: QUIET };
        let states = [sink(0), sink(1), start].into_iter().collect();
        Automaton { tableau, co_safe: formula.is_co_safe(), states, steps: FxHashMap::default(), runs: 0, budget }
    }

    /// A word is accepted if the least priority that it meets infinitely often is even.
    pub fn priority(&self, state: u32) -> u32 {
        self.states[state as usize].priority
    }

    /// The state after reading the letter numbered `letter`.
    pub fn step(&mut self, state: u32, letter: u32) -> Result<u32, Stop> {
        if state < Self::START {
            return Ok(state);
        }
        if let Some(&next) = self.steps.get(&(state, letter)) {
            return Ok(next);
        }
        self.budget.check()?;
        let tree = self.states[state as usize].clone();
        let mut moves = Vec::new();
        for (step, ((obligations, awaited), node)) in tree.runs.iter().enumerate() {
            self.budget.tick(step)?;
            let clauses = self.tableau.expand_all(obligations, letter)?;
            moves.extend(clauses.into_iter().map(|clause| (clause, *awaited, *node)));
        }
        let next = if moves.is_empty() {
            Self::REJECT
        } else if moves.iter().any(|(clause, ..)| clause.obligations.is_empty()) {
            Self::ACCEPT
        } else {
            let tree = if self.co_safe { self.subset(moves)? } else { self.safra(tree.parents, moves) };
            let runs = tree.runs.len();
            let (index, new) = self.states.insert_full(tree);
            self.runs += if new { runs } else { 0 };
            self.budget.hold(RUN_BYTES * self.runs, "the automaton of the path formula")?;
            index as u32
        };
        self.steps.insert((state, letter), next);
        Ok(next)
    }

    fn subset(&self, moves: Vec<(Clause, usize, usize)>) -> Result<Tree, Stop> {
        let clauses = moves.into_iter().map(|(clause, ..)| Clause { postponed: Vec::new(), ..clause }).collect();
        let runs = self.tableau.weakest(clauses)?.into_iter().map(|clause| ((clause.obligations, 0), 0)).collect();
        Ok(Tree { parents: vec![0], runs, priority: QUIET })
    }

    fn safra(&self, mut parents: Vec<usize>, moves: Vec<(Clause, usize, usize)>) -> Tree {
        // Node `old + n` is the new child of node `n`, for its runs that have just met every eventuality.
        let old = parents.len();
        parents.extend(0..old);
        let lineage = |node: usize| std::iter::successors(Some(node), |&node| (node > 0).then(|| parents[node]));
        // An older branch has the first claim on a run, and a child before its parent.
        let claim = |node: usize| lineage(node).collect::<Vec<_>>().into_iter().rev().chain([usize::MAX]);
        let eventualities = &self.tableau.eventualities;
        let mut runs: BTreeMap<Run, usize> = BTreeMap::new();
        for (clause, awaited, node) in moves {
            let stuck = (awaited..eventualities.len()).find(|&index| clause.postponed.contains(&eventualities[index]));
            let node = if stuck.is_some() { node } else { old + node };
            let held = runs.entry((clause.obligations, stuck.unwrap_or(0))).or_insert(node);
            if claim(node).lt(claim(*held)) {
                *held = node;
            }
        }
        let (mut own, mut alive) = (vec![false; 2 * old], vec![false; 2 * old]);
        for &node in runs.values() {
            own[node] = true;
            lineage(node).for_each(|above| alive[above] = true);
        }
        // A node whose runs have all passed to its children takes them back, and that is a success.
        let event = (0..old).find(|&node| !own[node]);
        let priority = event.map_or(QUIET, |node| 2 * node as u32 + if alive[node] { 2 } else { 1 });
        let holder = |node: usize| lineage(node).filter(|&above| !own[above]).last().unwrap_or(node);
        let kept: Vec<usize> = (0..2 * old).filter(|&node| alive[node] && holder(node) == node).collect();
        let renamed = |node: usize| kept.binary_search(&node).expect("a node that is kept");
        Tree {
            parents: kept.iter().map(|&node| renamed(parents[node])).collect(),
            runs: runs.into_iter().map(|(run, node)| (run, renamed(holder(node)))).collect(),
            priority,
        }
    }
}
