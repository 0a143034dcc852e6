//! The initial states. Those of an `init` block are found by backtracking over the variables.

use super::Failure;
use super::code::{Code, conjuncts, fault, reads};
use crate::budget::Budget;
use crate::diagnostic::Diagnostic;
use crate::program::{Expr, ExprKind, Model, Op};

pub const MAX_TRIES: usize = 100_000_000;

/// A condition that can be judged before all variables have values.
enum Claim<'m> {
    /// True if any operand is, or else false if any operand is.
    Junction { is_any: bool, operands: Vec<Claim<'m>> },
    /// Known once `needs` variables are set.
    Leaf { code: Code, source: &'m Expr, needs: usize },
}

impl<'m> Claim<'m> {
    fn new(source: &'m Expr, variables: usize) -> Self {
        if let ExprKind::Apply(op @ (Op::And | Op::Or), operands) = &source.kind {
            let operands = operands.iter().map(|operand| Claim::new(operand, variables)).collect();
            return Claim::Junction { is_any: *op == Op::Or, operands };
        }
        let needs = reads([source], variables).last().map_or(0, |last| last + 1);
        Claim::Leaf { code: Code::new(source, variables), source, needs }
    }

    /// A fault counts only when all variables are set, since an earlier operand may yet hide it.
    fn judge(&self, values: &[i32], set: usize) -> Result<Option<bool>, Box<Diagnostic>> {
        match self {
            Claim::Leaf { needs, .. } if *needs > set => Ok(None),
            Claim::Leaf { code, source, .. } => match code.run(values) {
                None if set == values.len() => Err(fault(source, values).into()),
                result => Ok(result.map(|truth| truth != 0)),
            },
            Claim::Junction { is_any, operands } => {
                let mut verdict = Some(!is_any);
                for operand in operands {
                    match operand.judge(values, set)? {
                        Some(truth) if truth == *is_any => return Ok(Some(truth)),
                        Some(_) => {}
                        None => verdict = None,
                    }
                }
                Ok(verdict)
            }
        }
    }
}

/// Visits their valuations in lexicographic order.
pub fn initial_states(
    model: &Model,
    budget: &Budget,
    mut visit: impl FnMut(&[i32]) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let mut values: Vec<i32> = model.variables.iter().map(|variable| variable.initial).collect();
    let Some(block) = &model.initial else { return visit(&values) };
    let mut ranges: Vec<_> = model.variables.iter().map(|variable| (variable.low, variable.high)).collect();
    for conjunct in conjuncts(block) {
        if let Code::Within { place, low, high } = Code::new(conjunct, values.len()) {
            ranges[place] = (ranges[place].0.max(low), ranges[place].1.min(high));
        }
    }
    let (claim, mut set, mut is_empty) = (Claim::new(block, values.len()), 0, true);
    let is_possible = ranges.iter().all(|(low, high)| low <= high);
    for tries in 0..MAX_TRIES {
        if tries % 4096 == 0 {
            budget.check()?;
        }
        if is_possible && claim.judge(&values, set).map_err(|error| *error)? != Some(false) {
            if set < values.len() {
                values[set] = ranges[set].0;
                set += 1;
                continue;
            }
            is_empty = false;
            visit(&values)?;
        }
        match (0..set).rfind(|&variable| values[variable] < ranges[variable].1) {
            Some(variable) => (values[variable], set) = (values[variable] + 1, variable + 1),
            None if is_empty => {
                return Err(Diagnostic::error("no state satisfies the `init` block").at(block.span).into());
            }
            None => return Ok(()),
        }
    }
    let error = Diagnostic::error(format!("the `init` block needs more than {MAX_TRIES} valuations to be tried"));
    Err(error.at(block.span).help("bound its variables with conjuncts such as `x<=5`").into())
}
