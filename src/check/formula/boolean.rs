//! Boolean formulas.

use super::checker::Checker;
use crate::check::context::Checked;
use crate::check::truth::Truth;
use crate::diagnostic::Diagnostic;
use crate::explore::Failure;
use crate::game::{StateId, StateSet, complement, everything, members, set_with};
use crate::program::{Expr, Formula, FormulaKind, Op, Type};

impl Checker<'_, '_> {
    pub fn everywhere(&mut self, formula: &Formula) -> Checked<Truth> {
        self.truth(formula, &everything(self.context.state_count()))
    }

    pub fn truth_in(&mut self, formula: &Formula, states: &[StateId]) -> Checked<Truth> {
        self.truth(formula, &set_with(self.context.state_count(), states.iter().copied()))
    }

    /// Evaluates a Boolean formula in `states`.
    pub(super) fn truth(&mut self, formula: &Formula, states: &StateSet) -> Checked<Truth> {
        self.context.overtime.check()?;
        let count = self.context.state_count();
        let truth = match &formula.kind {
            _ if states.is_clear() => Truth::decided(states.clone()),
            FormulaKind::Expr(expr) => match self.expression(expr, states) {
                Err(Failure::Error(_)) if let Some(parts) = Formula::unfolded(expr) => self.truth(&parts, states)?,
                truth => truth?,
            },
            FormulaKind::Initial => Truth::from_verdicts(count, self.context.initial(), std::iter::repeat(Some(true))),
            FormulaKind::Deadlock => Truth::decided(self.context.space.deadlocks.clone()),
            FormulaKind::Enabled(action) => Truth::decided(self.context.space.enabled(*action)),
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
                Truth::from_verdicts(count, &states, self.multi_verdicts(multi, formula.span, &states)?)
            }
            FormulaKind::Equilibrium(own) => {
                let states = Vec::from_iter(members(states));
                Truth::from_verdicts(count, &states, self.equilibrium(own, formula.span, &states)?.verdicts)
            }
            FormulaKind::Comp(_) => {
                return Err(Diagnostic::error("`comp` must be a whole property").at(formula.span).into());
            }
            FormulaKind::Paths { all, path } => self.path_quantifier(formula, *all, path, states)?,
            FormulaKind::Knows { kind, group, claim } => self.knowledge(*kind, group, claim)?,
            FormulaKind::Filter { kind, operand, states: among } => {
                self.filtered_truth(*kind, operand, among.as_deref(), formula.span, states)?
            }
        };
        self.collected.evidence.record(formula, states, &truth);
        Ok(truth)
    }

    /// Evaluating in all states at once is faster, but may meet an error, such as a division by zero, in a state that
    /// was not asked about. Then, or for few states, each is evaluated by itself.
    fn expression(&self, expr: &Expr, states: &StateSet) -> Checked<Truth> {
        if states.count_ones(..) > self.context.state_count() / 16 {
            match self.context.space.satisfying(expr, &self.context.overtime) {
                Err(Failure::Error(_)) => {}
                set => return set.map(Truth::decided),
            }
        }
        let mut holding = StateSet::with_capacity(states.len());
        for (step, state) in members(states).enumerate() {
            self.context.overtime.tick(step)?;
            holding.set(state as usize, self.context.space.value(expr, state)?.is_true());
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
