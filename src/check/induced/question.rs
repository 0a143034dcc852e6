//! A property as a question that PRISM, Storm and nsg all read, and read alike.
//!
//! Most properties are one already. For the others the export is the product that nsg itself solves, on which they
//! come down to reachability, a total reward or a parity condition.

use std::collections::BTreeSet;

use super::{Earnings, Induced, if_reached};
use crate::automata::{Ltl, Steps};
use crate::budget::Stop;
use crate::check::Checker;
use crate::check::stage::Cast;
use crate::diagnostic::Span;
use crate::explore::Failure;
use crate::game::{Game, Rewards, StateSet, set_of};
use crate::number::NumberId;
use crate::objective::states_where;
use crate::program::{Measure, ModelKind, Query, RewardObjective};
use crate::solve::{Ending, Forever, Side};

pub struct Reduced {
    pub chooser: Side,
    pub asked: Asked,
    /// That of a probability or a share, or the `F` that ends a reward.
    pub formula: Ltl,
    /// By atom of the formula, an index into the labels.
    pub atoms: Vec<usize>,
}

/// The first field of a reward is an index into the reward structures.
#[derive(Clone, Copy)]
pub enum Asked {
    Probability,
    SteadyState,
    Until(usize),
    Total(usize),
    Cumulative(usize, u32),
    Instantaneous(usize, u32),
    LongRun(usize),
}

fn is_propositional(formula: &Ltl) -> bool {
    match formula {
        Ltl::Literal(..) => true,
        Ltl::And(operands) | Ltl::Or(operands) => operands.iter().all(is_propositional),
        _ => false,
    }
}

fn is_unbounded(formula: &Ltl) -> bool {
    match formula {
        Ltl::Literal(..) => true,
        Ltl::And(operands) | Ltl::Or(operands) => operands.iter().all(is_unbounded),
        Ltl::Next(operand) => is_unbounded(operand),
        Ltl::Until(left, steps, right) | Ltl::Release(left, steps, right) => {
            *steps == Steps::default() && is_unbounded(left) && is_unbounded(right)
        }
    }
}

/// PRISM takes a step bound only on a lone operator. Storm wants an upper end, and misreads a lower one on `U`.
fn is_portable(formula: &Ltl) -> bool {
    match formula {
        Ltl::Until(left, Steps { from, to: Some(_) }, right) => {
            is_propositional(left) && is_propositional(right) && (*from == 0 || **left == Ltl::TRUE)
        }
        Ltl::Release(_, Steps { to: Some(_), .. }, _) => is_portable(&formula.negated()),
        _ => is_unbounded(formula),
    }
}

/// `None` where one of the tools lacks the objective. Storm ends a reward by `F` alone, and neither has `Fc` or `F0`.
fn as_it_stands(measure: &Measure, formula: &Ltl) -> Option<Asked> {
    let (structure, objective) = match measure {
        Measure::Probability(_) => return is_portable(formula).then_some(Asked::Probability),
        Measure::SteadyState(_) => return Some(Asked::SteadyState),
        Measure::Reward { structure, objective } => (*structure, objective),
    };
    match (objective, formula) {
        (RewardObjective::Until(_), Ltl::Until(left, Steps { from: 0, to: None }, right)) => {
            (**left == Ltl::TRUE && is_propositional(right)).then_some(Asked::Until(structure))
        }
        (RewardObjective::Until(_) | RewardObjective::Collected(_) | RewardObjective::IfReached(_), _) => None,
        (&RewardObjective::Cumulative(steps), _) => Some(Asked::Cumulative(structure, steps)),
        (&RewardObjective::Instantaneous(step), _) => Some(Asked::Instantaneous(structure, step)),
        (RewardObjective::Total, _) => Some(Asked::Total(structure)),
        (RewardObjective::LongRun, _) => Some(Asked::LongRun(structure)),
    }
}

fn eventually(formula: Ltl) -> Ltl {
    Ltl::TRUE.until(Steps::default(), formula)
}

fn always(formula: Ltl) -> Ltl {
    Ltl::FALSE.release(Steps::default(), formula)
}

/// That the least of `priorities` to be seen infinitely often is even. Each is the atom of its position.
fn parity(priorities: &[u32]) -> Ltl {
    let with = |remainder| (0..priorities.len()).filter(move |&atom| priorities[atom] % 2 == remainder);
    let wins = |even: usize| {
        let ceasing = with(1).filter(|&odd| odd < even).map(|odd| eventually(always(Ltl::Literal(odd, false))));
        Ltl::And(ceasing.chain([always(eventually(Ltl::Literal(even, true)))]).collect())
    };
    Ltl::Or(with(0).map(wins).collect())
}

/// A reward of 1 in each of `states`.
fn share_of(game: &Game, states: &StateSet) -> Earnings {
    let states = Rewards::indicator(states);
    let steps = states.select(game.states().flat_map(|state| game.rows(state).map(move |_| state)));
    Earnings { name: Some("share".into()), states, steps }
}

impl Induced<'_> {
    /// The label that holds in just `states`, added if there is none.
    fn label_for(&mut self, states: StateSet) -> usize {
        self.labels.iter().position(|(_, own)| *own == states).unwrap_or_else(|| {
            let mut names = (1..).map(|number| format!("atom_{number}"));
            let name = names.find(|name| self.labels.iter().all(|(own, _)| own != name)).expect("names without end");
            self.labels.push((name, states));
            self.labels.len() - 1
        })
    }

    /// `atoms` are sets of the stage's states.
    fn ask(&mut self, chooser: Side, asked: Asked, formula: Ltl, atoms: Vec<StateSet>) {
        let game = self.stage.objective.game();
        match asked {
            // PRISM's `S` operator has no `min` or `max`.
            Asked::SteadyState if self.stage.model.kind != ModelKind::Dtmc => {
                let states = states_where(&formula, &atoms, game.state_count()).expect("a state formula");
                self.rewards.push(share_of(game, &states));
                return self.ask(chooser, Asked::LongRun(self.rewards.len() - 1), Ltl::TRUE, Vec::new());
            }
            Asked::Until(structure) | Asked::Total(structure) if self.rewards[structure].steps.any_negative() => {
                let why =
                    "no question is stated, as other tools take no negative rewards in a sum without a step bound";
                return self.caveats.push(why.into());
            }
            _ => {}
        }
        let atoms = atoms.into_iter().map(|states| self.label_for(states)).collect();
        self.question = Some(Reduced { chooser, asked, formula, atoms });
    }

    /// Asks for the value of the stage's goal, which counts no steps. Its rewards get this `name`.
    fn ask_for_goal(&mut self, chooser: Side, name: Option<String>) {
        let (game, goal) = (self.stage.objective.game(), &self.stage.objective.goal);
        let count = game.state_count();
        if let Some(mut steps) = goal.rewards.clone() {
            let looping = game.states().filter(|&state| goal.ends_at(state)).flat_map(|state| game.rows(state));
            looping.for_each(|row| steps.values[row as usize] = NumberId::ZERO);
            self.rewards.push(Earnings { name, states: Rewards::indicator(&StateSet::with_capacity(count)), steps });
        }
        let (atom, whole) = (Ltl::Literal(0, true), |set: &StateSet| vec![set_of(count, |state| set.contains(state))]);
        let (asked, formula, atoms) = match &goal.ending {
            Ending::Total(ends, Forever::Infinity) => (Asked::Until(0), eventually(atom), whole(&ends.zero)),
            Ending::Total(..) if goal.rewards.is_some() => (Asked::Total(0), Ltl::TRUE, Vec::new()),
            Ending::Total(ends, Forever::Sum) => (Asked::Probability, eventually(atom), whole(&ends.one)),
            Ending::Total(ends, Forever::One) => (Asked::Probability, always(atom.negated()), whole(&ends.zero)),
            Ending::Parity(all) => {
                let priorities: Vec<u32> = all.iter().copied().collect::<BTreeSet<_>>().into_iter().collect();
                let atoms = priorities.iter().map(|&priority| set_of(count, |state| all[state] == priority));
                (Asked::Probability, parity(&priorities), atoms.collect())
            }
            _ => unreachable!("every other goal is asked for as it stands"),
        };
        self.ask(chooser, asked, formula, atoms);
    }
}

impl<'a> Checker<'a> {
    pub(super) fn with_question(
        &mut self,
        query: &Query,
        span: Span,
        cast: &Cast,
        chooser: Side,
    ) -> Result<Induced<'a>, Failure> {
        let claim = self.claim(&query.measure)?;
        let atoms = self.decided(claim.readings())?;
        let Some(asked) = as_it_stands(&query.measure, &claim.formula) else {
            return match self.product(query, span, cast, chooser) {
                Err(Failure::Stopped(Stop::Limit(limit))) => {
                    Ok(Induced { caveats: vec![format!("no question is stated: {limit}")], ..self.whole(cast)? })
                }
                product => product,
            };
        };
        let mut induced = self.whole(cast)?;
        let atoms = atoms.iter().map(|set| induced.stage.lifted(set)).collect();
        induced.ask(chooser, asked, claim.formula, atoms);
        Ok(induced)
    }

    fn product(&mut self, query: &Query, span: Span, cast: &Cast, chooser: Side) -> Result<Induced<'a>, Failure> {
        let mut base = self.base(query, span, self.space.game.initial())?;
        if !base.goal.phases.is_empty() {
            base = base.stepless(&self.budget)?;
        }
        let mut stage = self.stage(&base, cast)?;
        let mut name = match query.measure {
            Measure::Reward { structure, .. } => self.model.rewards[structure].name.clone(),
            _ => None,
        };
        if let Ending::IfReached(target) = &stage.objective.goal.ending {
            let total = if_reached::as_total(&stage.objective, target, chooser, &self.budget)?;
            (stage, name) = (stage.carried_to(total), Some("if_reached".into()));
        }
        let mut induced = Induced { is_product: true, ..Induced::new(stage, Vec::new()) };
        induced.ask_for_goal(chooser, name);
        Ok(induced)
    }
}
