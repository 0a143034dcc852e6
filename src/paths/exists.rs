//! Decides `E ψ` for an LTL formula `ψ`, and finds a witness.
//!
//! `E` is pushed inward wherever that keeps the meaning, as in `E F (a & ψ)` = `E F (a & E ψ)`. Each operator of CTL
//! then takes one pass over the graph (Clarke, Emerson and Sistla 1986), and only what is left needs an automaton.

use super::ctl::{self, Delay, InvariantDepth};
use super::product::TableauProduct;
use super::{Kripke, Walk};
use crate::automata::{Ltl, Steps};
use crate::budget::Stop;
use crate::game::{StateId, StateSet, members};
use crate::objective::states_where;

/// The outermost form of a formula, which decides how `E` is computed for it.
enum CtlForm<'f> {
    /// No temporal operator: the states that satisfy it.
    State(StateSet),
    /// A disjunction, over which `E` distributes.
    Any(&'f [Ltl]),
    /// The conjunction of a state formula and one path formula.
    Guarded(StateSet, &'f Ltl),
    /// `X`, or an operator whose bound starts at a later step, with the formula that must hold after the delay.
    Delayed(Delay, Ltl),
    /// `a U<=n ψ`, where `a` is a state formula.
    Until(StateSet, Option<u32>, &'f Ltl),
    /// `a R<=n b`, where both are state formulas.
    Release(StateSet, Option<u32>, StateSet),
    /// Anything else, which needs the product with an automaton.
    General,
}

impl Kripke<'_> {
    fn states(&self, formula: &Ltl) -> Option<StateSet> {
        states_where(formula, self.atoms, self.graph.len())
    }

    fn ctl_form<'f>(&self, formula: &'f Ltl) -> CtlForm<'f> {
        let (all, none) = (|| self.graph.everywhere(), || self.graph.set([]));
        let from_now = |steps: &Steps| Steps { from: 0, to: steps.to.map(|to| to - steps.from) };
        let temporal = || match formula {
            Ltl::Literal(..) => None,
            Ltl::Or(operands) => Some(CtlForm::Any(operands)),
            Ltl::And(operands) => {
                let (mut guard, mut paths) = (all(), Vec::new());
                for operand in operands {
                    self.states(operand).map_or_else(|| paths.push(operand), |set| guard &= set);
                }
                (paths.len() == 1).then(|| CtlForm::Guarded(guard, paths[0]))
            }
            Ltl::Next(rest) => {
                Some(CtlForm::Delayed(Delay { steps: 1, allowed: all(), release: none() }, *rest.clone()))
            }
            Ltl::Until(left, Steps { from: 0, to }, right) => Some(CtlForm::Until(self.states(left)?, *to, right)),
            Ltl::Release(left, Steps { from: 0, to }, right) => {
                Some(CtlForm::Release(self.states(left)?, *to, self.states(right)?))
            }
            Ltl::Until(left, steps, right) => {
                let delay = Delay { steps: steps.from, allowed: self.states(left)?, release: none() };
                Some(CtlForm::Delayed(delay, Ltl::Until(left.clone(), from_now(steps), right.clone())))
            }
            Ltl::Release(left, steps, right) => {
                let delay = Delay { steps: steps.from, allowed: all(), release: self.states(left)? };
                Some(CtlForm::Delayed(delay, Ltl::Release(left.clone(), from_now(steps), right.clone())))
            }
        };
        self.states(formula).map(CtlForm::State).or_else(temporal).unwrap_or(CtlForm::General)
    }

    /// The states from which some path satisfies `formula`. The result is right only for the states in `asked`.
    pub fn exists(&self, formula: &Ltl, asked: &StateSet) -> Result<StateSet, Stop> {
        self.budget.check()?;
        let Kripke { graph, budget, .. } = *self;
        let anywhere = |formula| self.exists(formula, &graph.everywhere());
        Ok(match &self.ctl_form(formula) {
            CtlForm::State(set) => set.clone(),
            CtlForm::Any(operands) => {
                operands.iter().try_fold(graph.set([]), |any, operand| Ok(&any | &self.exists(operand, asked)?))?
            }
            CtlForm::Guarded(guard, rest) => guard & &self.exists(rest, &(asked & guard))?,
            CtlForm::Delayed(delay, rest) => delay.before(graph, anywhere(rest)?, budget)?,
            CtlForm::Until(allowed, steps, target) => ctl::until(graph, allowed, anywhere(target)?, *steps, budget)?,
            CtlForm::Release(release, steps, invariant) => {
                InvariantDepth::new(graph, release, invariant, budget)?.lasting(*steps)
            }
            CtlForm::General => TableauProduct::new(self, formula, asked)?.satisfying(budget)?,
        })
    }

    /// A path from one of `starts` that satisfies `formula`. If it is finite, every continuation satisfies the formula.
    /// For `a U b` with state formulas it is a shortest path.
    pub fn witness(&self, formula: &Ltl, starts: &StateSet) -> Result<Option<Walk>, Stop> {
        self.budget.check()?;
        let Kripke { graph, budget, .. } = *self;
        let followed = |walk: Option<Walk>, rest: &Ltl| {
            let Some(walk) = walk else { return Ok(None) };
            Ok(self.witness(rest, &graph.set([walk.end()]))?.map(|rest| walk.then(rest)))
        };
        Ok(match self.ctl_form(formula) {
            CtlForm::State(set) => members(&(starts & &set)).next().map(|state| Walk::finite(vec![state])),
            CtlForm::Any(operands) => {
                let each = operands.iter().map(|operand| self.witness(operand, starts));
                each.collect::<Result<Vec<_>, Stop>>()?.into_iter().flatten().min_by_key(|walk| walk.states.len())
            }
            CtlForm::Guarded(guard, rest) => self.witness(rest, &(starts & &guard))?,
            CtlForm::Delayed(delay, rest) => {
                let what = format!("a path to a bound that starts at step {}", delay.steps);
                // Each step of the delay needs a set of states, and about 2000 bytes in the printed trace.
                budget.hold(delay.steps as usize * (graph.len() / 8 + 2000), &what)?;
                match delay.walk(graph, starts, self.exists(&rest, &graph.everywhere())?, budget)? {
                    Some(released) if released.steps() < delay.steps as usize => Some(released),
                    walk => followed(walk, &rest)?,
                }
            }
            CtlForm::Until(allowed, steps, target) => {
                let good = self.exists(target, &graph.everywhere())?;
                let walk = graph.shortest(members(starts), &allowed, budget, |state| good[state as usize])?;
                followed(walk.filter(|walk| steps.is_none_or(|steps| walk.steps() <= steps as usize)), target)?
            }
            CtlForm::Release(release, steps, invariant) => {
                let depth = InvariantDepth::new(graph, &release, &invariant, budget)?;
                let for_ever = depth.lasting(None);
                let released = |state: StateId| release[state as usize] && invariant[state as usize];
                let released_walk = graph.shortest(members(starts), &invariant, budget, released)?;
                match (
                    released_walk.map_or_else(|| graph.lasso(starts, &for_ever, &[], budget), |walk| Ok(Some(walk)))?,
                    steps,
                ) {
                    (Some(walk), Some(steps)) if walk.steps() > steps as usize => {
                        Some(Walk::finite(walk.states[..=steps as usize].to_vec()))
                    }
                    (None, Some(steps)) => depth.longest(graph, starts, steps),
                    (walk, _) => walk,
                }
            }
            CtlForm::General => TableauProduct::new(self, formula, starts)?.witness(budget)?,
        })
    }
}
