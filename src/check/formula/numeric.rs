//! Numeric formulas, and comparisons of them.

use super::checker::Checker;
use crate::check::answer::Number;
use crate::check::context::Checked;
use crate::diagnostic::Diagnostic;
use crate::explore::Failure;
use crate::game::StateId;
use crate::program::{ExprValue, Formula, FormulaKind, Op, Type};

impl Checker<'_, '_> {
    /// The value of a numeric formula in each of `states`.
    pub fn numbers(&mut self, formula: &Formula, states: &[StateId]) -> Checked<Vec<Number>> {
        match &formula.kind {
            _ if states.is_empty() => Ok(Vec::new()),
            FormulaKind::Expr(expr) => {
                let number = |(step, &state)| {
                    self.context.overtime.tick(step)?;
                    Ok(self.context.space.value(expr, state)?.into())
                };
                match states.iter().enumerate().map(number).collect() {
                    Err(Failure::Error(_)) if let Some(parts) = Formula::unfolded(expr) => self.numbers(&parts, states),
                    numbers => numbers,
                }
            }
            FormulaKind::Apply(Op::Ite, operands) => self.cases(operands, states, formula.ty),
            FormulaKind::Apply(op, operands) => {
                let columns =
                    operands.iter().map(|operand| self.numbers(operand, states)).collect::<Checked<Vec<_>>>()?;
                let row = |index: usize| columns.iter().map(|column| column[index].clone()).collect::<Vec<_>>();
                let apply = |index| {
                    self.context.overtime.tick(index)?;
                    Ok(Number::apply(*op, &row(index)).map_err(|why| Diagnostic::error(why).at(formula.span))?)
                };
                (0..states.len()).map(apply).collect()
            }
            FormulaKind::Query(query) => self.query_values(query, formula.span, states),
            FormulaKind::Conditional(conditional) => self.conditional(conditional, formula.span, states),
            FormulaKind::Multi(multi) => self.multi_values(multi, formula.span, states),
            FormulaKind::Equilibrium(own) => Ok(self.equilibrium(own, formula.span, states)?.values),
            FormulaKind::Filter { kind, operand, states: among } => {
                self.filtered_numbers(*kind, operand, among.as_deref(), formula.span, states)
            }
            _ => Err(Diagnostic::error("this kind of query is unsupported").at(formula.span).into()),
        }
    }

    /// `c1 ? v1 : c2 ? v2 : v`, each branch only where it may be taken.
    fn cases(&mut self, operands: &[Formula], states: &[StateId], ty: Type) -> Checked<Vec<Number>> {
        let (mut results, mut open) = (vec![None::<Number>; states.len()], (0..states.len()).collect::<Vec<_>>());
        let at = |indices: &[usize]| indices.iter().map(|&index| states[index]).collect::<Vec<_>>();
        for case in operands.chunks(2) {
            let mut taking = open.clone();
            if let [condition, _] = case {
                let truth = self.truth_in(condition, &at(&open))?;
                taking.retain(|&index| truth.at(states[index]) != Some(false));
                open.retain(|&index| truth.at(states[index]) != Some(true));
            }
            for (&index, number) in taking.iter().zip(self.numbers(&case[case.len() - 1], &at(&taking))?) {
                results[index] = Some(match (results[index].take(), number) {
                    (Some(other), number) if other != number => Number::Within(other.bounds().hull(number.bounds())),
                    (_, Number::Known(ExprValue::Int(whole))) if ty == Type::Real => {
                        Number::Known(ExprValue::Real(whole.into()))
                    }
                    (_, number) => number,
                });
            }
        }
        Ok(results.into_iter().flatten().collect())
    }

    /// Compares two numeric formulas in each of `states`: with floats first, and with rationals where their bounds
    /// overlap.
    pub(super) fn comparisons(&mut self, op: Op, sides: &[Formula], states: &[StateId]) -> Checked<Vec<Option<bool>>> {
        let (left, right) = (self.numbers(&sides[0], states)?, self.numbers(&sides[1], states)?);
        let compare =
            |index| self.context.overtime.tick(index).map(|()| Number::compare(op, &left[index], &right[index]));
        let mut verdicts = (0..states.len()).map(compare).collect::<Result<Vec<_>, _>>()?;
        let open: Vec<StateId> =
            states.iter().zip(&verdicts).filter(|entry| entry.1.is_none()).map(|entry| *entry.0).collect();
        if !open.is_empty() && !self.context.settings.exact {
            let exact = self.exactly().comparisons(op, sides, &open)?;
            verdicts
                .iter_mut()
                .filter(|verdict| verdict.is_none())
                .zip(exact)
                .for_each(|(verdict, exact)| *verdict = exact);
        }
        Ok(verdicts)
    }
}
