//! Interval constraint propagation on boxes of valuations. A truth value is 0 or 1, and an undecided one is the
//! interval between them.
//!
//! Narrowing is HC4 (Benhamou, Goualard, Granvilliers, Puget 1999): intervals are evaluated from the variables up to
//! the root, and the value required of the root is propagated back down. It never removes a valuation on which the
//! expression has that value, but it may remove one on which evaluation fails.

use crate::number::{Interval, Scalar};
use crate::program::{Expr, ExprKind, Op, Type};

/// A product of ranges: for each variable, its least and greatest value.
#[derive(Clone, PartialEq, Eq)]
pub struct ValuationBox(pub Vec<(i32, i32)>);

fn not(truth: Interval) -> Interval {
    Interval::new(1.0 - truth.upper, 1.0 - truth.lower)
}

fn meets(a: Interval, b: Interval) -> bool {
    a.lower <= b.upper && b.lower <= a.upper
}

/// Rounds `bounds` inward to integers, unless `ty` is `double`.
fn of_type(ty: Type, bounds: Interval) -> Interval {
    if ty == Type::Real { bounds } else { Interval::new(bounds.lower.ceil(), bounds.upper.floor()) }
}

impl ValuationBox {
    /// The truth value that `constraint` has throughout the box, or `None` if interval arithmetic cannot tell.
    pub fn truth(&self, constraint: &Expr) -> Option<bool> {
        Some(self.bounds(constraint)).filter(|truth| truth.is_point()).map(|truth| truth == Interval::ONE)
    }

    fn bounds(&self, expr: &Expr) -> Interval {
        let (op, operands) = match &expr.kind {
            ExprKind::Constant(value) if !value.bounds().lower.is_nan() => return value.bounds(),
            &ExprKind::Variable(id) => return Interval::new(self.0[id].0.into(), self.0[id].1.into()),
            ExprKind::Apply(op, operands) => (*op, operands),
            _ => return Interval::ANY,
        };
        let (at, all) = (|index: usize| self.bounds(&operands[index]), operands.iter().map(|each| self.bounds(each)));
        match op {
            Op::Not => not(at(0)),
            Op::And => Op::Min.on_bounds(all),
            Op::Or => Op::Max.on_bounds(all),
            Op::Implies => Op::Max.on_bounds([not(at(0)), at(1)]),
            Op::Ite => self.cases(operands),
            _ if expr.ty == Type::Bool => {
                op.compare_bounds(at(0), at(1)).map_or(Interval::UNIT, |holds| Interval::point(holds.into()))
            }
            _ => of_type(expr.ty, op.on_bounds(all)),
        }
    }

    /// The bounds of `c1 ? v1 : c2 ? v2 : v`.
    fn cases(&self, operands: &[Expr]) -> Interval {
        let mut hull = Interval::new(f64::INFINITY, f64::NEG_INFINITY);
        for case in operands.chunks(2) {
            let taken = if case.len() == 1 { Some(true) } else { self.truth(&case[0]) };
            if taken != Some(false) {
                hull = hull.hull(self.bounds(&case[case.len() - 1]));
            }
            if taken == Some(true) {
                break;
            }
        }
        hull
    }

    /// Shrinks the box toward the valuations on which `expr` lies within `wanted`. Returns false if there are none.
    pub fn narrow(&mut self, expr: &Expr, wanted: Interval) -> bool {
        let own = self.bounds(expr);
        let wanted = of_type(expr.ty, own.meet(wanted));
        if wanted == own || wanted.lower > wanted.upper {
            return wanted == own;
        }
        let (op, operands) = match &expr.kind {
            &ExprKind::Variable(id) => {
                self.0[id] = (wanted.lower as i32, wanted.upper as i32);
                return true;
            }
            ExprKind::Apply(op, operands) => (*op, &operands[..]),
            _ => return true,
        };
        match op {
            Op::Not => self.narrow(&operands[0], not(wanted)),
            Op::And | Op::Or | Op::Implies => self.narrow_junction(op, operands, wanted),
            Op::Ite => self.narrow_cases(operands, wanted),
            Op::Neg => self.narrow(&operands[0], wanted.negated()),
            Op::Sub => {
                self.narrow(&operands[0], Op::Add.on_bounds([wanted, self.bounds(&operands[1])]))
                    && self.narrow(&operands[1], Op::Sub.on_bounds([self.bounds(&operands[0]), wanted]))
            }
            Op::Add => self.narrow_terms([Op::Add, Op::Sub], Interval::ZERO, operands, wanted),
            Op::Mul => self.narrow_terms([Op::Mul, Op::Div], Interval::ONE, operands, wanted),
            _ if expr.ty == Type::Bool => {
                let op = if wanted == Interval::ONE { op } else { op.negated() };
                self.narrow_side(&operands[0], op, &operands[1])
                    && self.narrow_side(&operands[1], op.mirrored(), &operands[0])
            }
            _ => true,
        }
    }

    /// A true conjunction or a false disjunction constrains every operand. Otherwise an operand is constrained only if
    /// no other can give the `wanted` value.
    fn narrow_junction(&mut self, op: Op, operands: &[Expr], wanted: Interval) -> bool {
        let asked = |index| if op == Op::Implies && index == 0 { not(wanted) } else { wanted };
        let mut all = operands.iter().enumerate().map(|(index, operand)| (operand, asked(index)));
        if (op == Op::And) == (wanted == Interval::ONE) {
            return all.all(|(operand, asked)| self.narrow(operand, asked));
        }
        let mut able = all.filter(|&(operand, asked)| meets(self.bounds(operand), asked));
        match (able.next(), able.next()) {
            (Some((only, asked)), None) => self.narrow(only, asked),
            (first, _) => first.is_some(),
        }
    }

    fn narrow_cases(&mut self, mut operands: &[Expr], wanted: Interval) -> bool {
        while let [condition, value, rest @ ..] = operands {
            let taken = self.truth(condition);
            if taken != Some(false) && meets(self.bounds(value), wanted) {
                let has_choice = taken.is_none() && meets(self.cases(rest), wanted);
                return has_choice || (self.narrow(condition, Interval::ONE) && self.narrow(value, wanted));
            } else if !self.narrow(condition, Interval::ZERO) {
                return false;
            }
            operands = rest;
        }
        self.narrow(&operands[0], wanted)
    }

    /// Narrows each term of a sum or product to what gives `wanted` together with some values of the other terms.
    fn narrow_terms(&mut self, [op, inverse]: [Op; 2], neutral: Interval, terms: &[Expr], wanted: Interval) -> bool {
        let mut after = vec![neutral; terms.len()];
        for index in (1..terms.len()).rev() {
            after[index - 1] = op.on_bounds([self.bounds(&terms[index]), after[index]]);
        }
        let mut before = neutral;
        terms.iter().zip(after).all(|(term, after)| {
            let is_possible = self.narrow(term, inverse.on_bounds([wanted, op.on_bounds([before, after])]));
            before = op.on_bounds([before, self.bounds(term)]);
            is_possible
        })
    }

    /// Narrows `side` so that `side op other` can hold.
    fn narrow_side(&mut self, side: &Expr, op: Op, other: &Expr) -> bool {
        let (own, limit) = (self.bounds(side), self.bounds(other));
        let wanted = match op {
            // Such a side may be NaN, which satisfies neither a comparison nor its opposite.
            _ if own == Interval::ANY || limit == Interval::ANY => return true,
            Op::Lt if side.ty != Type::Real => Interval::new(own.lower, limit.upper.next_down()),
            Op::Gt if side.ty != Type::Real => Interval::new(limit.lower.next_up(), own.upper),
            Op::Lt | Op::Le => Interval::new(own.lower, limit.upper),
            Op::Gt | Op::Ge => Interval::new(limit.lower, own.upper),
            Op::Ne if limit == Interval::point(own.lower) => return self.narrow_side(side, Op::Gt, other),
            Op::Ne if limit == Interval::point(own.upper) => return self.narrow_side(side, Op::Lt, other),
            Op::Ne => return true,
            _ => limit,
        };
        self.narrow(side, wanted)
    }

    /// `constraint` without the disjuncts that are false throughout the box. It is `None` unless some disjunction loses
    /// about half of them, which pays for compiling the result.
    pub fn pruned(&self, constraint: &Expr) -> Option<Expr> {
        let ExprKind::Apply(op @ (Op::And | Op::Or), operands) = &constraint.kind else { return None };
        let mut kept: Vec<&Expr> =
            operands.iter().filter(|each| *op == Op::And || self.truth(each) != Some(false)).collect();
        if 2 * kept.len() > operands.len() + 1 || kept.is_empty() {
            kept = operands.iter().collect();
        }
        let pruned: Vec<Option<Expr>> = kept.iter().map(|operand| self.pruned(operand)).collect();
        (kept.len() < operands.len() || pruned.iter().any(Option::is_some)).then(|| {
            let operands = pruned.into_iter().zip(kept).map(|(pruned, whole)| pruned.unwrap_or_else(|| whole.clone()));
            Expr::junction(*op, operands.collect(), constraint.span)
        })
    }
}
