//! The explicit game together with the valuations of its states, on which expressions can be evaluated.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::ops::Range;

use rayon::prelude::*;

use super::layout::StateLayout;
use crate::budget::Budget;
use crate::diagnostic::Diagnostic;
use crate::explore::code::{Code, evaluation_error, variables_read};
use crate::explore::describe::{describe, value_of};
use crate::explore::{Event, Failure};
use crate::game::{ActionId, Game, RowId, StateId, StateSet, set_of};
use crate::program::{Expr, ExprValue, ModelKind, RewardStructure, Variable};

/// Fewer states are not worth a thread, which has to compile what it evaluates.
const LEAST_PART: usize = 1 << 15;

/// The size of a state space, as PRISM counts it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Counts {
    pub states: usize,
    pub choices: usize,
    pub transitions: usize,
}

impl Counts {
    pub fn plus(self, Counts { states, choices, transitions }: Counts) -> Counts {
        Counts {
            states: self.states + states,
            choices: self.choices + choices,
            transitions: self.transitions + transitions,
        }
    }
}

pub struct StateSpace {
    pub game: Game,
    pub deadlocks: StateSet,
    pub warnings: Vec<Diagnostic>,
    pub counts: Counts,
    /// Whether `pow` or `log` has rounded some probability or reward. An exact value of the game then need not be that
    /// of the model as it is written.
    pub approximate: bool,
    /// In a pomdp, what each state looks like: the first state in which the observables have the same values.
    pub observations: Vec<StateId>,
    /// The event of each of the game's joint moves.
    pub(in crate::explore) events: Vec<Event>,
    /// In a pomdp, the command actions that are enabled in only some states of one observation.
    pub revealing_commands: BTreeSet<ActionId>,
    /// The packed valuations of all states, side by side.
    pub(in crate::explore) packed: Vec<u64>,
    pub(in crate::explore) layout: StateLayout,
    pub(in crate::explore) kind: ModelKind,
    pub(in crate::explore) variables: Vec<Variable>,
    pub(in crate::explore) rewards: Vec<RewardStructure>,
}

impl StateSpace {
    pub(in crate::explore) fn state(&self, state: StateId) -> &[u64] {
        &self.packed[state as usize * self.layout.words..][..self.layout.words]
    }

    /// Visits `states` with their valuations. Only the variables that `exprs` read are unpacked; the others are 0.
    pub(in crate::explore) fn scan<'e>(
        &self,
        states: impl Iterator<Item = StateId>,
        exprs: impl IntoIterator<Item = &'e Expr>,
        budget: &Budget,
        mut visit: impl FnMut(StateId, &[i32]) -> Result<(), Diagnostic>,
    ) -> Result<(), Failure> {
        let (read, mut values) = (variables_read(exprs, self.variables.len()), vec![0; self.variables.len()]);
        for state in states {
            budget.tick(state as usize)?;
            let packed = self.state(state);
            read.iter().for_each(|&variable| values[variable] = self.layout.fields[variable].read(packed));
            visit(state, &values).map_err(|error| self.in_state(error, state))?;
        }
        Ok(())
    }

    /// The results of `work` on consecutive parts of all states, one for each thread if they are many. The error is
    /// that of the first part that has one. Each part starts at a multiple of 64.
    pub(in crate::explore) fn in_parts<T: Send>(
        &self,
        work: impl Fn(Range<StateId>) -> Result<T, Failure> + Sync,
    ) -> Result<Vec<T>, Failure> {
        let count = self.counts.states;
        if count < 2 * LEAST_PART {
            return Ok(vec![work(self.game.states())?]);
        }
        let size = count.div_ceil(rayon::current_num_threads()).max(LEAST_PART).next_multiple_of(64);
        let part = |index: usize| work((index * size) as StateId..count.min((index + 1) * size) as StateId);
        (0..count.div_ceil(size)).into_par_iter().map(part).collect::<Vec<_>>().into_iter().collect()
    }

    fn in_state(&self, error: Diagnostic, state: StateId) -> Diagnostic {
        error.note(format!("in the state {}", self.describe(state)))
    }

    fn for_each_integer(
        &self,
        states: Range<StateId>,
        expr: &Expr,
        budget: &Budget,
        mut visit: impl FnMut(StateId, i32),
    ) -> Result<(), Failure> {
        let code = Code::new(expr, self.variables.len());
        self.scan(states, [expr], budget, |state, values| {
            code.run(values).map(|value| visit(state, value)).ok_or_else(|| evaluation_error(expr, values))
        })
    }

    pub fn satisfying(&self, condition: &Expr, budget: &Budget) -> Result<StateSet, Failure> {
        let parts = self.in_parts(|states| {
            let (start, mut set) = (states.start, StateSet::with_capacity(states.len()));
            self.for_each_integer(states, condition, budget, |state, truth| {
                set.set((state - start) as usize, truth != 0)
            })?;
            Ok(set)
        })?;
        Ok(StateSet::with_capacity_and_blocks(
            self.counts.states,
            parts.iter().flat_map(|part| part.as_slice()).copied(),
        ))
    }

    /// Whether `condition` is false in every state. Targets tend to lie deep, so the last states are tried first.
    pub fn never_satisfies(&self, condition: &Expr, budget: &Budget) -> bool {
        let (code, is_possible) = (Code::new(condition, self.variables.len()), Cell::new(false));
        let states = self.game.states().rev().take_while(|_| !is_possible.get());
        let scanned = self.scan(states, [condition], budget, |_, values| {
            is_possible.set(code.run(values) != Some(0));
            Ok(())
        });
        scanned.is_ok() && !is_possible.get()
    }

    /// The value of `expr` in each state. It must be an `int`, or a `bool`, which gives 0 or 1.
    pub fn integers(&self, expr: &Expr, budget: &Budget) -> Result<Vec<i64>, Failure> {
        let mut integers = Vec::with_capacity(self.counts.states);
        self.for_each_integer(self.game.states(), expr, budget, |_, value| integers.push(value.into()))?;
        Ok(integers)
    }

    pub fn value(&self, expr: &Expr, state: StateId) -> Result<ExprValue, Diagnostic> {
        expr.evaluate(&self.layout.values(self.state(state))).map_err(|error| self.in_state(error, state))
    }

    /// The value of each of the model's variables in `state`, with Booleans as 0 and 1.
    pub fn values(&self, state: StateId) -> impl Iterator<Item = i32> {
        self.layout.fields.iter().map(move |field| field.read(self.state(state)))
    }

    /// The typed value of each of the model's variables in `state`.
    pub fn valuation(&self, state: StateId) -> Vec<ExprValue> {
        self.variables.iter().zip(self.values(state)).map(|(of, value)| value_of(of, value)).collect()
    }

    pub fn describe(&self, state: StateId) -> String {
        describe(&self.variables, &self.layout.values(self.state(state)))
    }

    pub fn event(&self, row: RowId) -> &Event {
        &self.events[self.game.joint_move_index(row)]
    }

    /// The named actions of a choice. In a dtmc these are the actions of all the commands that it mixes.
    pub fn actions(&self, row: RowId) -> Vec<ActionId> {
        self.event(row).actions().collect()
    }

    /// The states in which some choice has this action.
    pub fn enabled(&self, action: ActionId) -> StateSet {
        let has: Vec<bool> = self.events.iter().map(|event| event.actions().any(|other| other == action)).collect();
        let offers = |row: RowId| has[self.game.joint_move_index(row)];
        set_of(self.counts.states, |state| self.game.rows(state as StateId).any(offers))
    }
}
