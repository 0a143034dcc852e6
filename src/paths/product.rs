//! The product of a graph with the tableau of an LTL formula, which is a generalised Büchi automaton (Vardi and Wolper
//! 1986). Some path satisfies the formula if some run meets all its obligations, or puts none off for ever.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::graph::{Graph, Walk, members};
use super::{Kripke, ctl};
use crate::automata::{Clause, Ltl, Tableau, letters};
use crate::budget::Stop;
use crate::game::{StateId, StateSet, set_of};

/// In words of 32 bits: 2 GB.
const MAX_WORDS: usize = 500_000_000;
const WORDS_PER_NODE: usize = 16;
const WORDS_PER_CLAUSE: usize = 60;

pub struct Product {
    graph: Graph,
    /// By node, its state of the original graph, which has `state_count`.
    origins: Vec<StateId>,
    state_count: usize,
    roots: StateSet,
    /// The nodes with nothing left to do. They have no successors.
    finished: StateSet,
    /// By eventuality, the nodes that do not put it off.
    fairness: Vec<StateSet>,
}

/// The tableau, as far as it has been run.
struct Runs<'a> {
    tableau: Tableau<'a>,
    clauses: IndexSet<Clause, FxBuildHasher>,
    steps: FxHashMap<(u32, u32), Vec<u32>>,
    words: usize,
}

impl Runs<'_> {
    const START: u32 = 0;

    fn step(&mut self, clause: u32, letter: u32) -> Result<&[u32], Stop> {
        if !self.steps.contains_key(&(clause, letter)) {
            let next = self.tableau.expand_all(&self.clauses[clause as usize].obligations, letter)?;
            let number = |clause: Clause| {
                let words = WORDS_PER_CLAUSE + clause.obligations.len() + clause.postponed.len();
                let (index, new) = self.clauses.insert_full(clause);
                self.words += if new { words } else { 1 };
                index as u32
            };
            let next = next.into_iter().map(number).collect();
            self.steps.insert((clause, letter), next);
            self.words += WORDS_PER_NODE;
        }
        Ok(&self.steps[&(clause, letter)])
    }
}

impl Product {
    /// A node is a state, with what the formula still asks for after that state has been read.
    pub fn new(kripke: &Kripke, formula: &Ltl, starts: &StateSet) -> Result<Self, Stop> {
        let state_count = kripke.graph.len();
        let (letters, letter_of) = letters(kripke.atoms, state_count);
        let tableau = Tableau::new(formula, letters, kripke.budget);
        let start = Clause { obligations: vec![tableau.root], postponed: Vec::new() };
        let mut runs = Runs { tableau, clauses: [start].into_iter().collect(), steps: FxHashMap::default(), words: 0 };
        let mut nodes = IndexSet::<(StateId, u32), FxBuildHasher>::default();
        for state in members(starts) {
            nodes.extend(runs.step(Runs::START, letter_of[state as usize])?.iter().map(|&clause| (state, clause)));
            within_limit(WORDS_PER_NODE * nodes.len() + runs.words)?;
        }
        let (root_count, mut first_edge, mut targets) = (nodes.len(), vec![0], Vec::new());
        while let Some(&(state, clause)) = nodes.get_index(first_edge.len() - 1) {
            if first_edge.len().is_multiple_of(256) {
                kripke.budget.check()?;
            }
            if !runs.clauses[clause as usize].obligations.is_empty() {
                for &next in kripke.graph.successors(state) {
                    let clauses = runs.step(clause, letter_of[next as usize])?;
                    targets.extend(clauses.iter().map(|&clause| nodes.insert_full((next, clause)).0 as StateId));
                    within_limit(2 * targets.len() + WORDS_PER_NODE * nodes.len() + runs.words)?;
                }
            }
            first_edge.push(targets.len() as u32);
        }
        let having = |test: &dyn Fn(&Clause) -> bool| {
            let passes: Vec<bool> = runs.clauses.iter().map(test).collect();
            set_of(nodes.len(), |node| passes[nodes[node].1 as usize])
        };
        let eventualities = runs.tableau.eventualities.iter();
        Ok(Product {
            graph: Graph::new(first_edge, targets),
            origins: nodes.iter().map(|&(state, _)| state).collect(),
            state_count,
            roots: set_of(nodes.len(), |node| node < root_count),
            finished: having(&|clause| clause.obligations.is_empty()),
            fairness: eventualities.map(|awaited| having(&|clause| !clause.postponed.contains(awaited))).collect(),
        })
    }

    /// The starts from which some path satisfies the formula.
    pub fn satisfying(&self) -> StateSet {
        let all = self.graph.everywhere();
        let good = &self.finished | &self.graph.on_fair_cycles(&self.roots, &all, &self.fairness);
        let mut states = StateSet::with_capacity(self.state_count);
        let accepted = ctl::until(&self.graph, &all, good, None);
        states.extend(accepted.intersection(&self.roots).map(|node| self.origins[node] as usize));
        states
    }

    /// A finite path if one settles the formula, else a lasso.
    pub fn witness(&self) -> Option<Walk> {
        let all = self.graph.everywhere();
        let finite = self.graph.shortest(members(&self.roots), &all, |node| self.finished[node as usize]);
        let mut walk = finite.or_else(|| self.graph.lasso(&self.roots, &all, &self.fairness))?;
        walk.states.iter_mut().for_each(|node| *node = self.origins[*node as usize]);
        Some(walk)
    }
}

fn within_limit(words: usize) -> Result<(), Stop> {
    let limit = || Stop::Limit("the game with the automaton of the path formula would pass 2 GB".into());
    if words > MAX_WORDS { Err(limit()) } else { Ok(()) }
}
