//! Whether some path satisfies an LTL formula, and one that does. Probabilities and players play no part.
//!
//! `E` is pushed inward wherever that keeps the meaning, as in `E F (a & ψ)` = `E F (a & E ψ)`. Each operator of CTL
//! then takes one pass over the graph (Clarke, Emerson and Sistla 1986), and only what is left needs an automaton.

mod ctl;
mod product;
#[cfg(test)]
mod tests;
mod walk;

pub use walk::Walk;

use self::ctl::{Delay, Survival};

use self::product::Product;
use crate::automata::{Ltl, Steps};
use crate::budget::{Budget, Stop};
use crate::game::{Graph, StateId, StateSet, members};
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
    /// `X`, or an operator whose bound starts later, and what must hold after the delay.
    Delayed(Delay, Ltl),
    Until(StateSet, Option<u32>, &'f Ltl),
    Release(StateSet, Option<u32>, StateSet),
    General,
}

impl Kripke<'_> {
    fn states(&self, formula: &Ltl) -> Option<StateSet> {
        states_where(formula, self.atoms, self.graph.len())
    }

    fn shape<'f>(&self, formula: &'f Ltl) -> Shape<'f> {
        let (all, none) = (|| self.graph.everywhere(), || self.graph.set([]));
        let from_now = |steps: &Steps| Steps { from: 0, to: steps.to.map(|to| to - steps.from) };
        let temporal = || match formula {
            Ltl::Literal(..) => None,
            Ltl::Or(operands) => Some(Shape::Any(operands)),
            Ltl::And(operands) => {
                let (mut guard, mut paths) = (all(), Vec::new());
                for operand in operands {
                    self.states(operand).map_or_else(|| paths.push(operand), |set| guard &= set);
                }
                (paths.len() == 1).then(|| Shape::Guarded(guard, paths[0]))
            }
            Ltl::Next(rest) => Some(Shape::Delayed(Delay { steps: 1, allowed: all(), release: none() }, *rest.clone())),
            Ltl::Until(left, Steps { from: 0, to }, right) => Some(Shape::Until(self.states(left)?, *to, right)),
            Ltl::Release(left, Steps { from: 0, to }, right) => {
                Some(Shape::Release(self.states(left)?, *to, self.states(right)?))
            }
            Ltl::Until(left, steps, right) => {
                let delay = Delay { steps: steps.from, allowed: self.states(left)?, release: none() };
                Some(Shape::Delayed(delay, Ltl::Until(left.clone(), from_now(steps), right.clone())))
            }
            Ltl::Release(left, steps, right) => {
                let delay = Delay { steps: steps.from, allowed: all(), release: self.states(left)? };
                Some(Shape::Delayed(delay, Ltl::Release(left.clone(), from_now(steps), right.clone())))
            }
        };
        self.states(formula).map(Shape::State).or_else(temporal).unwrap_or(Shape::General)
    }

    /// The states from which some path satisfies `formula`. Only those `asked` about mean anything.
    pub fn exists(&self, formula: &Ltl, asked: &StateSet) -> Result<StateSet, Stop> {
        self.budget.check()?;
        let Kripke { graph, budget, .. } = *self;
        let anywhere = |formula| self.exists(formula, &graph.everywhere());
        Ok(match &self.shape(formula) {
            Shape::State(set) => set.clone(),
            Shape::Any(operands) => {
                operands.iter().try_fold(graph.set([]), |any, operand| Ok(&any | &self.exists(operand, asked)?))?
            }
            Shape::Guarded(guard, rest) => guard & &self.exists(rest, &(asked & guard))?,
            Shape::Delayed(delay, rest) => delay.before(graph, anywhere(rest)?, budget)?,
            Shape::Until(allowed, steps, target) => ctl::until(graph, allowed, anywhere(target)?, *steps, budget)?,
            Shape::Release(release, steps, invariant) => {
                Survival::new(graph, release, invariant, budget)?.lasting(*steps)
            }
            Shape::General => Product::new(self, formula, asked)?.satisfying(budget)?,
        })
    }

    /// A path from one of `starts` that satisfies `formula`. If it is finite, every way to go on satisfies it.
    /// For `a U b` with state formulas it is a shortest one.
    pub fn witness(&self, formula: &Ltl, starts: &StateSet) -> Result<Option<Walk>, Stop> {
        self.budget.check()?;
        let Kripke { graph, budget, .. } = *self;
        let followed = |walk: Option<Walk>, rest: &Ltl| {
            let Some(walk) = walk else { return Ok(None) };
            Ok(self.witness(rest, &graph.set([walk.end()]))?.map(|rest| walk.then(rest)))
        };
        Ok(match self.shape(formula) {
            Shape::State(set) => members(&(starts & &set)).next().map(|state| Walk::finite(vec![state])),
            Shape::Any(operands) => {
                let each = operands.iter().map(|operand| self.witness(operand, starts));
                each.collect::<Result<Vec<_>, Stop>>()?.into_iter().flatten().min_by_key(|walk| walk.states.len())
            }
            Shape::Guarded(guard, rest) => self.witness(rest, &(starts & &guard))?,
            Shape::Delayed(delay, rest) => {
                let what = format!("a path to a bound that starts at step {}", delay.steps);
                // A set for each step, and a step of the trace.
                budget.hold(delay.steps as usize * (graph.len() / 8 + 2000), &what)?;
                match delay.walk(graph, starts, self.exists(&rest, &graph.everywhere())?, budget)? {
                    Some(released) if released.steps() < delay.steps as usize => Some(released),
                    walk => followed(walk, &rest)?,
                }
            }
            Shape::Until(allowed, steps, target) => {
                let good = self.exists(target, &graph.everywhere())?;
                let walk = graph.shortest(members(starts), &allowed, budget, |state| good[state as usize])?;
                followed(walk.filter(|walk| steps.is_none_or(|steps| walk.steps() <= steps as usize)), target)?
            }
            Shape::Release(release, steps, invariant) => {
                let survival = Survival::new(graph, &release, &invariant, budget)?;
                let for_ever = survival.lasting(None);
                let released = |state: StateId| release[state as usize] && invariant[state as usize];
                let endless = graph.shortest(members(starts), &invariant, budget, released)?;
                match (
                    endless.map_or_else(|| graph.lasso(starts, &for_ever, &[], budget), |walk| Ok(Some(walk)))?,
                    steps,
                ) {
                    (Some(walk), Some(steps)) if walk.steps() > steps as usize => {
                        Some(Walk::finite(walk.states[..=steps as usize].to_vec()))
                    }
                    (None, Some(steps)) => survival.longest(graph, starts, steps),
                    (walk, _) => walk,
                }
            }
            Shape::General => Product::new(self, formula, starts)?.witness(budget)?,
        })
    }
}
