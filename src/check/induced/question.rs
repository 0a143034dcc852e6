//! A property as a question that PRISM, Storm and nsg all read, and read alike.
//!
//! Most properties are one already. For the others the export is the product that nsg itself solves, on which they
//! come down to reachability, a total reward or a parity condition.

use std::collections::BTreeSet;

use super::exported::{ExportedMdp, ExportedMeasure, ExportedQuery, ExportedRewards};
use crate::automata::{Ltl, Steps};
use crate::game::{Game, Rewards, StateSet, set_of, set_with};
use crate::number::NumberId;
use crate::objective::states_where;
use crate::program::{Measure, RewardObjective};
use crate::solve::{Ending, Forever, Side};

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

/// Whether both other tools read `formula` as we do. PRISM takes a step bound only on a lone operator. Storm wants an
/// upper end, and misreads a lower one on `U`.
fn is_portable(formula: &Ltl) -> bool {
    match formula {
        Ltl::Until(left, Steps { from, to: Some(_) }, right) => {
            is_propositional(left) && is_propositional(right) && (*from == 0 || **left == Ltl::TRUE)
        }
        Ltl::Release(_, Steps { to: Some(_), .. }, _) => is_portable(&formula.negated()),
        _ => is_unbounded(formula),
    }
}

/// The measure as other tools take it, or `None` if one of them lacks it. Storm ends a reward only by a plain `F`, and
/// neither Storm nor PRISM has `Fc` or `F0`. PRISM has no `T` and no reward bound. Both have discounts, though each
/// spells them in its own way.
pub fn as_it_stands(measure: &Measure, formula: &Ltl) -> Option<ExportedMeasure> {
    let (structure, objective) = match measure {
        Measure::Probability(_) => return is_portable(formula).then_some(ExportedMeasure::Probability),
        Measure::SteadyState(_) => return Some(ExportedMeasure::SteadyState),
        Measure::Reward { structure, objective } => (*structure, objective),
        Measure::Sure(_) | Measure::RewardBounded { .. } | Measure::Steps(_) => return None,
    };
    match (objective, formula) {
        (RewardObjective::Until(_), Ltl::Until(left, Steps { from: 0, to: None }, right)) => {
            (**left == Ltl::TRUE && is_propositional(right)).then_some(ExportedMeasure::Until(structure))
        }
        (RewardObjective::Until(_) | RewardObjective::Collected(_) | RewardObjective::IfReached(_), _) => None,
        (&RewardObjective::Cumulative(steps), _) => Some(ExportedMeasure::Cumulative(structure, steps)),
        (&RewardObjective::Instantaneous(step), _) => Some(ExportedMeasure::Instantaneous(structure, step)),
        (RewardObjective::Total, _) => Some(ExportedMeasure::Total(structure)),
        (RewardObjective::LongRun, _) => Some(ExportedMeasure::LongRun(structure)),
        (RewardObjective::Discounted(factor), _) => Some(ExportedMeasure::Discounted(structure, factor.clone())),
    }
}

fn eventually(formula: Ltl) -> Ltl {
    Ltl::TRUE.until(Steps::default(), formula)
}

fn always(formula: Ltl) -> Ltl {
    Ltl::FALSE.release(Steps::default(), formula)
}

/// The parity condition in LTL: the least of `priorities` that is seen infinitely often is even. They ascend, and atom
/// number `i` holds in the states that have the one at position `i`.
fn parity(priorities: &[u32]) -> Ltl {
    let with = |remainder| (0..priorities.len()).filter(move |&atom| priorities[atom] % 2 == remainder);
    let wins = |even: usize| {
        let ceasing = with(1).filter(|&odd| odd < even).map(|odd| eventually(always(Ltl::Literal(odd, false))));
        Ltl::And(ceasing.chain([always(eventually(Ltl::Literal(even, true)))]).collect())
    };
    Ltl::Or(with(0).map(wins).collect())
}

/// A reward of 1 in each of `states`.
fn share_of(game: &Game, states: &StateSet) -> ExportedRewards {
    let states = Rewards::indicator(states);
    let steps = states.select(game.states().flat_map(|state| game.rows(state).map(move |_| state)));
    ExportedRewards { name: Some("share".into()), states, steps }
}

impl ExportedMdp<'_> {
    /// The label that holds in just `states`, added if there is none.
    fn label_for(&mut self, states: StateSet) -> usize {
        self.labels.iter().position(|(_, own)| *own == states).unwrap_or_else(|| {
            let mut names = (1..).map(|number| format!("atom_{number}"));
            let name = names.find(|name| self.labels.iter().all(|(own, _)| own != name)).expect("names without end");
            self.labels.push((name, states));
            self.labels.len() - 1
        })
    }

    /// States the question. `atoms` has the MDP's states in which each atom of `formula` holds.
    pub(super) fn ask(&mut self, chooser: Side, asked: ExportedMeasure, formula: Ltl, atoms: Vec<StateSet>) {
        let game = self.induced.objective.game();
        match asked {
            // PRISM's `S` operator has no `min` or `max`.
            ExportedMeasure::SteadyState if !self.induced.model.is_markov_chain() => {
                let states = states_where(&formula, &atoms, game.state_count()).expect("a state formula");
                self.rewards.push(share_of(game, &states));
                return self.ask(chooser, ExportedMeasure::LongRun(self.rewards.len() - 1), Ltl::TRUE, Vec::new());
            }
            ExportedMeasure::Until(structure) | ExportedMeasure::Total(structure)
                if self.rewards[structure].steps.any_negative() =>
            {
                let why =
                    "no question is stated, as other tools take no negative rewards in a sum without a step bound";
                return self.caveats.push(why.into());
            }
            _ => {}
        }
        let atoms = atoms.into_iter().map(|states| self.label_for(states)).collect();
        self.question = Some(ExportedQuery { chooser, asked, formula, atoms });
    }

    /// States the question for the MDP's own goal, which must have no step bound. The goal's rewards get this `name`.
    pub(super) fn ask_for_goal(&mut self, chooser: Side, name: Option<String>) {
        let (game, goal) = (self.induced.objective.game(), &self.induced.objective.goal);
        let count = game.state_count();
        if let Some(mut steps) = goal.rewards.clone() {
            let looping = game.states().filter(|&state| goal.ends_at(state)).flat_map(|state| game.rows(state));
            let looping = set_with(steps.values.len(), looping);
            steps.values = steps.values.with(NumberId::ZERO, |row| looping[row]);
            self.rewards.push(ExportedRewards {
                name,
                states: Rewards::indicator(&StateSet::with_capacity(count)),
                steps,
            });
        }
        let (atom, whole) = (Ltl::Literal(0, true), |set: &StateSet| vec![set_of(count, |state| set.contains(state))]);
        let (asked, formula, atoms) = match &goal.ending {
            Ending::Total(ends, Forever::Infinity) => (ExportedMeasure::Until(0), eventually(atom), whole(&ends.zero)),
            Ending::Total(..) if goal.rewards.is_some() => (ExportedMeasure::Total(0), Ltl::TRUE, Vec::new()),
            Ending::Total(ends, Forever::Sum) => (ExportedMeasure::Probability, eventually(atom), whole(&ends.one)),
            Ending::Total(ends, Forever::One) => {
                (ExportedMeasure::Probability, always(atom.negated()), whole(&ends.zero))
            }
            Ending::Parity(all) => {
                let priorities: Vec<u32> = all.iter().copied().collect::<BTreeSet<_>>().into_iter().collect();
                let atoms = priorities.iter().map(|&priority| set_of(count, |state| all[state] == priority));
                (ExportedMeasure::Probability, parity(&priorities), atoms.collect())
            }
            _ => unreachable!("every other goal is asked for as it stands"),
        };
        self.ask(chooser, asked, formula, atoms);
    }
}
