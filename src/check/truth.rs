//! Boolean formulas, in Kleene's three-valued logic.

use super::{Checked, Checker};
use crate::diagnostic::Diagnostic;
use crate::game::{StateId, StateSet, complement};
use crate::program::{Expr, Formula, FormulaKind, Op, Type};

/// Where a formula is proved to hold, and where it is not proved to fail. Only the states asked about mean anything.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Truth {
    pub sure: StateSet,
    pub maybe: StateSet,
}

pub fn members(set: &StateSet) -> Vec<StateId> {
    set.ones().map(|state| state as StateId).collect()
}

impl Truth {
    pub fn decided(set: StateSet) -> Self {
        Truth { maybe: set.clone(), sure: set }
    }

    pub fn from_verdicts(count: usize, states: &[StateId], verdicts: impl IntoIterator<Item = Option<bool>>) -> Self {
        let mut truth = Truth::decided(StateSet::with_capacity(count));
        for (&state, verdict) in states.iter().zip(verdicts) {
            truth.sure.set(state as usize, verdict == Some(true));
            truth.maybe.set(state as usize, verdict != Some(false));
        }
        truth
    }

    pub fn is_decided(&self) -> bool {
        self.sure == self.maybe
    }

    pub fn at(&self, state: StateId) -> Option<bool> {
        Some(self.sure[state as usize]).filter(|&sure| sure == self.maybe[state as usize])
    }

    pub fn in_all(&self, states: &[StateId]) -> Option<bool> {
        let all = |set: &StateSet| states.iter().all(|&state| set[state as usize]);
        Some(all(&self.sure)).filter(|&sure| sure == all(&self.maybe))
    }

    pub fn negated(&self) -> Self {
        Truth { sure: complement(&self.maybe), maybe: complement(&self.sure) }
    }

    pub fn and(&self, other: &Truth) -> Self {
        Truth { sure: &self.sure & &other.sure, maybe: &self.maybe & &other.maybe }
    }

    pub fn or(&self, other: &Truth) -> Self {
        Truth { sure: &self.sure | &other.sure, maybe: &self.maybe | &other.maybe }
    }
}

impl Checker<'_> {
    pub(super) fn truth_in(&mut self, formula: &Formula, states: &[StateId]) -> Checked<Truth> {
        let mut set = StateSet::with_capacity(self.state_count());
        set.extend(states.iter().map(|&state| state as usize));
        self.truth(formula, &set)
    }

    pub(super) fn truth(&mut self, formula: &Formula, states: &StateSet) -> Checked<Truth> {
        let count = self.state_count();
        let truth = match &formula.kind {
            _ if states.is_clear() => Truth::decided(states.clone()),
            FormulaKind::Expr(expr) => self.expression(expr, states)?,
            FormulaKind::Initial => {
                Truth::from_verdicts(count, &self.space.game.initial, std::iter::repeat(Some(true)))
            }
            FormulaKind::Deadlock => Truth::decided(self.space.deadlocks.clone()),
            FormulaKind::Enabled(action) => Truth::decided(self.space.enabled(*action)),
            FormulaKind::Apply(op, sides) if sides[0].ty != Type::Bool => {
                let states = members(states);
                Truth::from_verdicts(count, &states, self.comparisons(*op, sides, &states)?)
            }
            FormulaKind::Apply(op, operands) => self.connective(*op, operands, states)?,
            FormulaKind::Query(query) => {
                let states = members(states);
                Truth::from_verdicts(count, &states, self.query_verdicts(query, formula.span, &states)?)
            }
            FormulaKind::Multi(multi) => {
                let states = members(states);
                Truth::from_verdicts(count, &states, self.several_verdicts(multi, formula.span, &states)?)
            }
            FormulaKind::Comp(_) => return Err(Diagnostic::error("`comp` must be a whole property").at(formula.span)),
            FormulaKind::Paths { all, path } => self.on_paths(formula, *all, path, states)?,
            FormulaKind::Knows { player, claim } => self.knowledge(*player, claim)?,
            FormulaKind::Filter { kind, operand, states: among } => {
                self.filtered_truth(*kind, operand, among.as_deref(), formula.span, states)?
            }
        };
        self.evidence.record(formula, states, &truth);
        Ok(truth)
    }

    /// An expression may well fail to evaluate in states that were not asked about.
    fn expression(&self, expr: &Expr, states: &StateSet) -> Checked<Truth> {
        if states.count_ones(..) > self.state_count() / 16
            && let Ok(set) = self.space.satisfying(expr)
        {
            return Ok(Truth::decided(set));
        }
        let states = members(states);
        let verdicts = states.iter().map(|&state| Ok(Some(self.space.value(expr, state)?.is_true())));
        Ok(Truth::from_verdicts(self.state_count(), &states, verdicts.collect::<Checked<Vec<_>>>()?))
    }

    /// Each operand is evaluated only where those before it leave the result open.
    fn connective(&mut self, op: Op, operands: &[Formula], states: &StateSet) -> Checked<Truth> {
        if op == Op::Ite {
            let (mut open, mut result) =
                (Truth::decided(states.clone()), Truth::decided(StateSet::with_capacity(states.len())));
            for case in operands.chunks(2) {
                let holds = if let [condition, _] = case { self.truth(condition, &open.maybe)? } else { open.clone() };
                let taken = open.and(&holds);
                result = result.or(&taken.and(&self.truth(&case[case.len() - 1], &taken.maybe)?));
                open = open.and(&holds.negated());
            }
            return Ok(result);
        }
        let first = self.truth(&operands[0], states)?;
        let first = if matches!(op, Op::Not | Op::Implies) { first.negated() } else { first };
        operands[1..].iter().try_fold(first, |left, operand| {
            Ok(match op {
                Op::And => left.and(&self.truth(operand, &(states & &left.maybe))?),
                Op::Or | Op::Implies => left.or(&self.truth(operand, &(states & &complement(&left.sure)))?),
                _ => {
                    let right = self.truth(operand, states)?;
                    let same = left.and(&right).or(&left.or(&right).negated());
                    if op == Op::Ne { same.negated() } else { same }
                }
            })
        })
    }
}
