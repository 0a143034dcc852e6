//! The explicit game together with the valuations of its states, on which expressions can be evaluated.

use std::collections::BTreeSet;

use super::layout::StateLayout;
use crate::budget::Budget;
use crate::diagnostic::Diagnostic;
use crate::explore::code::{Code, evaluation_error, variables_read};
use crate::explore::describe::{describe, value_of};
use crate::explore::{Event, Failure};
use crate::game::{ActionId, Game, RowId, StateId, StateSet, set_of};
use crate::program::{Expr, ExprValue, ModelKind, RewardStructure, Variable};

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

    /// Visits every state with its valuation. Only the variables that `exprs` read are unpacked; the others are 0.
    pub(in crate::explore) fn scan<'e>(
        &self,
        exprs: impl IntoIterator<Item = &'e Expr>,
        budget: &Budget,
        mut visit: impl FnMut(StateId, &[i32]) -> Result<(), Diagnostic>,
    ) -> Result<(), Failure> {
        let (read, mut values) = (variables_read(exprs, self.variables.len()), vec![0; self.variables.len()]);
        for (state, packed) in (0..).zip(self.packed.chunks_exact(self.layout.words)) {
            budget.tick(state as usize)?;
            read.iter().for_each(|&variable| values[variable] = self.layout.fields[variable].read(packed));
            visit(state, &values).map_err(|error| self.in_state(error, state))?;
        }
        Ok(())
    }

    fn in_state(&self, error: Diagnostic, state: StateId) -> Diagnostic {
        error.note(format!("in the state {}", self.describe(state)))
    }

    fn for_each_integer(
        &self,
        expr: &Expr,
        budget: &Budget,
        mut visit: impl FnMut(StateId, i32),
    ) -> Result<(), Failure> {
        let code = Code::new(expr, self.variables.len());
        self.scan([expr], budget, |state, values| {
            code.run(values).map(|value| visit(state, value)).ok_or_else(|| evaluation_error(expr, values))
        })
    }

    pub fn satisfying(&self, condition: &Expr, budget: &Budget) -> Result<StateSet, Failure> {
        let mut states = StateSet::with_capacity(self.counts.states);
        self.for_each_integer(condition, budget, |state, truth| states.set(state as usize, truth != 0))?;
        Ok(states)
    }

    /// The value of `expr` in each state. It must be an `int`, or a `bool`, which gives 0 or 1.
    pub fn integers(&self, expr: &Expr, budget: &Budget) -> Result<Vec<i64>, Failure> {
        let mut integers = Vec::with_capacity(self.counts.states);
        self.for_each_integer(expr, budget, |_, value| integers.push(value.into()))?;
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
