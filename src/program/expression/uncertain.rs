//! Constants that are known only within an interval. They stay symbols in a probability, which must be linear in each,
//! so that its extremes lie at the ends of their intervals.

use std::sync::Arc;

use crate::number::Rational;
use crate::program::{Expr, ExprKind, ExprValue, Op, UncertainConstant};

impl Expr {
    /// Adds to `all` the uncertain constants in it that are not there yet.
    pub fn collect_uncertain(&self, all: &mut Vec<Arc<UncertainConstant>>) {
        self.for_each_leaf(&mut |leaf| {
            if let ExprKind::Uncertain(constant) = &leaf.kind
                && !all.contains(constant)
            {
                all.push(constant.clone());
            }
        });
    }

    pub fn first_uncertain(&self) -> Option<Arc<UncertainConstant>> {
        let mut all = Vec::new();
        self.collect_uncertain(&mut all);
        all.into_iter().next()
    }

    /// Whether it depends on `constant`. The error is the first operation that is not linear in it, as written.
    pub fn is_linear_in(&self, constant: &UncertainConstant) -> Result<bool, &Expr> {
        let ExprKind::Apply(op, operands) = &self.kind else {
            return Ok(matches!(&self.kind, ExprKind::Uncertain(own) if **own == *constant));
        };
        let mut using = Vec::new();
        for (index, operand) in operands.iter().enumerate() {
            using.extend(operand.is_linear_in(constant)?.then_some(index));
        }
        let is_linear = match op {
            Op::Add | Op::Sub | Op::Neg | Op::Ite => true,
            Op::Mul => using.len() < 2,
            Op::Div => using.iter().all(|&index| index == 0),
            _ => using.is_empty(),
        };
        if is_linear { Ok(!using.is_empty()) } else { Err(self) }
    }

    /// The same expression, with a `value` in the place of each uncertain constant.
    pub fn substituted(&self, value: &impl Fn(&UncertainConstant) -> Rational) -> Expr {
        match &self.kind {
            ExprKind::Uncertain(constant) => Expr::literal(ExprValue::Real(value(constant)), self.span),
            ExprKind::Apply(op, operands) if self.first_uncertain().is_some() => {
                Expr::apply(*op, operands.iter().map(|own| own.substituted(value)).collect(), self.ty, self.span)
            }
            _ => self.clone(),
        }
    }
}
