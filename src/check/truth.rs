//! Boolean formulas, in Kleene's three-valued logic.

use super::{Checked, Checker};
use crate::diagnostic::Diagnostic;
use crate::explore::Failure;
use crate::game::{StateId, StateSet, complement, members, set_with};
use crate::program::{Expr, Formula, FormulaKind, Op, Type};

/// Where a formula is proved to hold, and where it is not proved to fail. Only the states asked about mean anything.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Truth {
    pub sure: StateSet,
    pub maybe: StateSet,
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
        self.truth(formula, &set_with(self.state_count(), states.iter().copied()))
    }

    pub(super) fn truth(&mut self, formula: &Formula, states: &StateSet) -> Checked<Truth> {
        self.overtime.check()?;
        let count = self.state_count();
        let truth = match &formula.kind {
            _ if states.is_clear() => Truth::decided(states.clone()),
            FormulaKind::Expr(expr) => match self.expression(expr, states) {
                Err(Failure::Error(_)) if let Some(parts) = Formula::unfolded(expr) => self.truth(&parts, states)?,
                truth => truth?,
            },
            FormulaKind::Initial => {
                Truth::from_verdicts(count, self.space.game.initial(), std::iter::repeat(Some(true)))
            }
            FormulaKind::Deadlock => Truth::decided(self.space.deadlocks.clone()),
            FormulaKind::Enabled(action) => Truth::decided(self.space.enabled(*action)),
            FormulaKind::Apply(op, sides) if sides[0].ty != Type::Bool => {
                let states = Vec::from_iter(members(states));
                Truth::from_verdicts(count, &states, self.comparisons(*op, sides, &states)?)
            }
            FormulaKind::Apply(op, operands) => self.connective(*op, operands, states)?,
            FormulaKind::Query(query) => {
                let states = Vec::from_iter(members(states));
                Truth::from_verdicts(count, &states, self.query_verdicts(query, formula.span, &states)?)
            }
            FormulaKind::Conditional(_) => unreachable!("a conditional probability is a number"),
            FormulaKind::Multi(multi) => {
                let states = Vec::from_iter(members(states));
                Truth::from_verdicts(count, &states, self.several_verdicts(multi, formula.span, &states)?)
            }
            FormulaKind::Comp(_) => {
                return Err(Diagnostic::error("`comp` must be a whole property").at(formula.span).into());
            }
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
        if states.count_ones(..) > self.state_count() / 16 {
            match self.space.satisfying(expr, &self.overtime) {
                Err(Failure::Error(_)) => {}
                set => return set.map(Truth::decided),
            }
        }
        let mut holding = StateSet::with_capacity(states.len());
        for (step, state) in members(states).enumerate() {
            self.overtime.tick(step)?;
            holding.set(state as usize, self.space.value(expr, state)?.is_true());
        }
        Ok(Truth::decided(holding))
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
