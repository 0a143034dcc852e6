//! Whether some path satisfies an LTL formula, and one that does. Probabilities and players play no part.
//!
//! `E` is pushed inward wherever that keeps the meaning, as in `E F (a & ψ)` = `E F (a & E ψ)`. Each operator of CTL
//! then takes one pass over the graph (Clarke, Emerson and Sistla 1986), and only what is left needs an automaton.

mod ctl;
mod graph;
mod product;
#[cfg(test)]
mod tests;

pub use graph::{Graph, Walk};

use self::ctl::Survival;
use self::product::Product;
use crate::automata::{Ltl, Steps};
use crate::budget::{Budget, Stop};
use crate::game::{StateId, StateSet, complement};
use crate::objective::states_where;

/// A graph, and the states in which each atom holds.
pub struct Kripke<'a> {
    pub graph: &'a Graph,
    pub atoms: &'a [StateSet],
    pub budget: &'a Budget,
}

/// What `E` can do with a formula.
enum Shape<'f> {
    State(StateSet),
    Any(&'f [Ltl]),
    /// A state formula and a path formula.
    Guarded(StateSet, &'f Ltl),
    Next(&'f Ltl),
    Until(StateSet, Steps, &'f Ltl),
    Release(StateSet, Steps, StateSet),
    General,
}

impl Kripke<'_> {
    fn states(&self, formula: &Ltl) -> Option<StateSet> {
        states_where(formula, self.atoms, self.graph.len())
    }

    fn everywhere(&self) -> StateSet {
        complement(&StateSet::with_capacity(self.graph.len()))
    }

    fn shape<'f>(&self, formula: &'f Ltl) -> Shape<'f> {
        let temporal = || match formula {
            Ltl::Literal(..) => None,
            Ltl::Or(operands) => Some(Shape::Any(operands)),
            Ltl::And(operands) => {
                let (mut guard, mut paths) = (self.everywhere(), Vec::new());
                for operand in operands {
                    self.states(operand).map_or_else(|| paths.push(operand), |set| guard &= set);
                }
                (paths.len() == 1).then(|| Shape::Guarded(guard, paths[0]))
            }
            Ltl::Next(operand) => Some(Shape::Next(operand)),
            Ltl::Until(left, steps, right) => Some(Shape::Until(self.states(left)?, *steps, right)),
            Ltl::Release(left, steps, right) => Some(Shape::Release(self.states(left)?, *steps, self.states(right)?)),
        };
        self.states(formula).map(Shape::State).or_else(temporal).unwrap_or(Shape::General)
    }

    /// The states from which some path satisfies `formula`. Only those `asked` about mean anything.
    pub fn exists(&self, formula: &Ltl, asked: &StateSet) -> Result<StateSet, Stop> {
        self.budget.check()?;
        let graph = self.graph;
        Ok(match self.shape(formula) {
            Shape::State(set) => set,
            Shape::Any(operands) => {
                let none = StateSet::with_capacity(graph.len());
                operands.iter().try_fold(none, |any, operand| Ok(&any | &self.exists(operand, asked)?))?
            }
            Shape::Guarded(guard, rest) => &guard & &self.exists(rest, &(asked & &guard))?,
            Shape::Next(operand) => ctl::next(graph, &self.exists(operand, &self.everywhere())?),
            Shape::Until(allowed, steps, target) => {
                let reached = ctl::until(graph, &allowed, self.exists(target, &self.everywhere())?, length(steps));
                ctl::repeat(reached, steps.from, self.budget, |later| &allowed & &ctl::next(graph, later))?
            }
            Shape::Release(release, steps, invariant) => {
                let lasting = Survival::new(graph, &release, &invariant).lasting(length(steps));
                ctl::repeat(lasting, steps.from, self.budget, |later| &release | &ctl::next(graph, later))?
            }
            Shape::General => Product::new(self, formula, asked)?.satisfying(),
        })
    }

    /// A path from one of `starts` that satisfies `formula`. If it is finite, every way to go on satisfies it.
    /// For `a U b` with state formulas it is a shortest one.
    pub fn witness(&self, formula: &Ltl, starts: &StateSet) -> Result<Option<Walk>, Stop> {
        self.budget.check()?;
        let graph = self.graph;
        let followed = |walk: Option<Walk>, rest: &Ltl| {
            let Some(walk) = walk else { return Ok(None) };
            let mut end = StateSet::with_capacity(graph.len());
            end.insert(walk.end() as usize);
            Ok(self.witness(rest, &end)?.map(|rest| walk.then(rest)))
        };
        Ok(match self.shape(formula) {
            Shape::State(set) => starts.intersection(&set).next().map(|state| Walk::finite(vec![state as StateId])),
            Shape::Any(operands) => {
                let each = operands.iter().map(|operand| self.witness(operand, starts));
                each.collect::<Result<Vec<_>, Stop>>()?.into_iter().flatten().min_by_key(|walk| walk.states.len())
            }
            Shape::Guarded(guard, rest) => self.witness(rest, &(starts & &guard))?,
            Shape::Next(operand) => {
                let good = self.exists(operand, &self.everywhere())?;
                let step = |state: StateId| {
                    let next = graph.successors(state).iter().find(|&&next| good[next as usize])?;
                    Some(Walk::finite(vec![state, *next]))
                };
                followed(graph::members(starts).find_map(step), operand)?
            }
            Shape::Until(allowed, Steps { from: 0, to }, target) => {
                let good = self.exists(target, &self.everywhere())?;
                let walk = graph.shortest(graph::members(starts), &allowed, |state| good[state as usize]);
                followed(walk.filter(|walk| to.is_none_or(|to| walk.states.len() - 1 <= to as usize)), target)?
            }
            Shape::Release(release, Steps { from: 0, to }, invariant) => {
                let survival = Survival::new(graph, &release, &invariant);
                let for_ever = survival.lasting(None);
                let starts_well = &for_ever & starts;
                let released = |state: StateId| release[state as usize] && invariant[state as usize];
                (graph.shortest(graph::members(&starts_well), &invariant, released))
                    .or_else(|| graph.lasso(&starts_well, &for_ever, &[]))
                    .or_else(|| survival.longest(graph, starts, to?))
            }
            _ => Product::new(self, formula, starts)?.witness(),
        })
    }
}

/// How many steps lie between the ends of a bound.
fn length(steps: Steps) -> Option<u32> {
    steps.to.map(|to| to - steps.from)
}
