//! Path formulas as goals. A formula with one temporal operator is a goal on the game itself. Any other needs the
//! product with a deterministic automaton: reachability there if it is co-safe, safety if its negation is, and else a
//! parity condition.

use super::{MemoryKind, Objective, ObjectiveMemory};
use crate::automata::{Automaton, Ltl, Steps, letters};
use crate::budget::{Budget, Stop};
use crate::game::{Game, Rewards, StateId, StateSet, complement, set_of};
use crate::number::NumberId;
use crate::solve::{Ending, Ends, Forever, Goal, Phase};

/// The states, among `count`, in which `formula` holds, given those in which its `atoms` do. It is `None` if the
/// formula has a temporal operator.
pub fn states_where(formula: &Ltl, atoms: &[StateSet], count: usize) -> Option<StateSet> {
    match formula {
        Ltl::Literal(atom, true) => Some(atoms[*atom].clone()),
        Ltl::Literal(atom, false) => Some(complement(&atoms[*atom])),
        Ltl::Or(operands) => (operands.iter()).try_fold(StateSet::with_capacity(count), |any, operand| {
            Some(&any | &states_where(operand, atoms, count)?)
        }),
        Ltl::And(_) => states_where(&formula.negated(), atoms, count).map(|set| complement(&set)),
        Ltl::Next(_) | Ltl::Until(..) | Ltl::Release(..) => None,
    }
}

/// The probability of `allowed U target`, with the step bounds `steps`.
fn until(allowed: &StateSet, steps: Steps, target: StateSet) -> Goal {
    let waiting = Phase { steps: steps.from, ends: Ends { zero: complement(allowed), ..Ends::default() } };
    let mut phases: Vec<Phase> = Some(waiting).filter(|phase| phase.steps > 0).into_iter().collect();
    let last = Ending::Payoff(Rewards::indicator(&target));
    let ends = Ends { zero: complement(&(allowed | &target)), one: target };
    let Some(to) = steps.to else { return Goal { phases, ending: Ending::Total(ends, Forever::Sum), rewards: None } };
    phases.push(Phase { steps: to - steps.from, ends });
    Goal { phases, ending: last, rewards: None }
}

/// The goal whose value is the probability of the complement of the event of `goal`.
fn complement_event(mut goal: Goal) -> Goal {
    let swap = |ends: &mut Ends| std::mem::swap(&mut ends.zero, &mut ends.one);
    goal.phases.iter_mut().for_each(|phase| swap(&mut phase.ends));
    match &mut goal.ending {
        Ending::Payoff(payoff) => {
            *payoff = Rewards::indicator(&set_of(payoff.values.len(), |state| payoff.values[state] == NumberId::ZERO));
        }
        Ending::Total(ends, forever) => {
            swap(ends);
            *forever = Forever::One;
        }
        _ => unreachable!("only the goals of co-safe formulas are complemented"),
    }
    goal
}

/// The goal for `formula` on the game itself, if the formula has at most one temporal operator, at its top.
fn without_automaton(formula: &Ltl, atoms: &[StateSet], count: usize) -> Option<Goal> {
    let set = |formula: &Ltl| states_where(formula, atoms, count);
    let after = |steps, formula| Some(until(&set(&Ltl::TRUE)?, Steps { from: steps, to: Some(steps) }, set(formula)?));
    match formula {
        Ltl::Next(operand) => after(1, operand),
        Ltl::Until(left, steps, right) => Some(until(&set(left)?, *steps, set(right)?)),
        Ltl::Release(..) => without_automaton(&formula.negated(), atoms, count).map(complement_event),
        _ => after(0, formula),
    }
}

impl<'a> Objective<'a> {
    /// The probability of `formula`, whose atoms hold in `atoms`.
    pub fn probability(
        game: &'a Game,
        formula: &Ltl,
        atoms: &[StateSet],
        roots: &[StateId],
        budget: &Budget,
    ) -> Result<Self, Stop> {
        if let Some(goal) = without_automaton(formula, atoms, game.state_count()) {
            return Ok(Objective::new(game, goal, roots));
        }
        let negated = formula.negated();
        let is_negated = !formula.is_co_safe() && negated.is_co_safe();
        let formula = if is_negated { &negated } else { formula };
        let plain = Objective::new(game, Goal::total(Ends::default(), Forever::Sum, None), roots);
        let (mut product, ends, priorities) = plain.product_with_automaton(formula, atoms, budget)?;
        product.goal.ending =
            if formula.is_co_safe() { Ending::Total(ends, Forever::Sum) } else { Ending::Parity(priorities) };
        if is_negated {
            product.goal = complement_event(product.goal);
        }
        Ok(product)
    }

    /// The expected `rewards` earned until a good prefix of the co-safe `formula` is complete. A play without one has
    /// an infinite payoff.
    pub fn reward_until(
        game: &'a Game,
        formula: &Ltl,
        atoms: &[StateSet],
        rewards: Rewards,
        roots: &[StateId],
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let until = |zero| Ends { zero, ..Ends::default() };
        let target = match formula {
            Ltl::Until(left, Steps { from: 0, to: None }, right) if **left == Ltl::TRUE => {
                states_where(right, atoms, game.state_count())
            }
            _ => None,
        };
        let goal = Goal::total(until(target.clone().unwrap_or_default()), Forever::Infinity, Some(rewards));
        let plain = Objective::new(game, goal, roots);
        if target.is_some() {
            return Ok(plain);
        }
        let (mut product, ends, _) = plain.product_with_automaton(formula, atoms, budget)?;
        product.goal.ending = Ending::Total(until(ends.one), Forever::Infinity);
        Ok(product)
    }

    /// The product with the automaton of `formula`; its states in which the automaton has accepted or rejected for
    /// good; and the priority of each of its states.
    fn product_with_automaton(
        &self,
        formula: &Ltl,
        atoms: &[StateSet],
        budget: &Budget,
    ) -> Result<(Objective<'static>, Ends, Vec<u32>), Stop> {
        let (letters, letter_of) = letters(atoms, self.game().state_count(), budget)?;
        let mut automaton = Automaton::new(formula, letters, budget);
        let start = |&root: &StateId| Ok((root, automaton.step(Automaton::START, letter_of[root as usize])?));
        let roots: Vec<(StateId, u32)> = self.roots.iter().map(start).collect::<Result<_, Stop>>()?;
        let open = |_, &memory: &u32, _| memory != Automaton::ACCEPT && memory != Automaton::REJECT;
        let step = |&memory: &u32, _, successor: StateId| automaton.step(memory, letter_of[successor as usize]);
        let (mut product, memories) = self.product(roots, open, step, budget)?;
        let at = |wanted| set_of(memories.len(), |state| memories[state] == wanted);
        let ends = Ends { zero: at(Automaton::REJECT), one: at(Automaton::ACCEPT) };
        let priorities = memories.iter().map(|&memory| automaton.priority(memory)).collect();
        product.memory = Some(ObjectiveMemory { kind: MemoryKind::Automaton, of_state: memories });
        Ok((product, ends, priorities))
    }
}
