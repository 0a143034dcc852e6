//! Type-checks what a property says about rewards: structures, the objectives of `R`, discounts, and reward bounds.

use super::paths::is_temporal;
use super::scope::{Compiled, Scope, all, duplicate};
use crate::automata::Steps;
use crate::diagnostic::{Diagnostic, Span, listing};
use crate::number::{Rational, to_float};
use crate::program::{Measure, Path, RewardObjective, Type, rounded_input};
use crate::syntax::{
    self, Bound, Counted, DISCOUNT_NEEDS_TOTAL, ExprKind as Written, Infix, Limit, Objective, Temporal,
};

impl<'a> Scope<'a> {
    pub fn reward_objective(&mut self, written: &'a syntax::Query) -> Compiled<RewardObjective> {
        Ok(match (&written.objective, self.discount_option(written.options())?) {
            (Objective::Discounted(again), Some(first)) => {
                return Err(self.report(duplicate("the discount is given twice", first.span, again.span)));
            }
            (Objective::Discounted(factor), None) | (Objective::Total, Some(factor)) => {
                RewardObjective::Discounted(self.discount(factor)?)
            }
            (_, Some(factor)) => return self.fail(factor.span, DISCOUNT_NEEDS_TOTAL),
            (Objective::Path(path), _) => RewardObjective::Until(self.co_safe(path)?),
            (Objective::Collected(target), _) => RewardObjective::Collected(self.typed(target, Type::Bool)?),
            (Objective::IfReached(target), _) => RewardObjective::IfReached(self.typed(target, Type::Bool)?),
            (Objective::Cumulative(steps), _) => RewardObjective::Cumulative(self.step_count(steps)?),
            (Objective::Instantaneous(steps), _) => RewardObjective::Instantaneous(self.step_count(steps)?),
            (Objective::Total, _) => RewardObjective::Total,
            (Objective::LongRun, _) => RewardObjective::LongRun,
        })
    }

    /// Checks the formula until which an `R` or `T` operator counts.
    pub fn co_safe(&mut self, written: &'a syntax::Expr) -> Compiled<Path> {
        let path = self.path(written)?;
        if !path.is_decided_by_prefix(true) {
            let error = Diagnostic::error("a reward is earned until a co-safe formula holds, and this is none")
                .at(written.span)
                .help("use `F`, `U` and `X`; `C` is the total over the whole path");
            return Err(self.report(error));
        }
        Ok(path)
    }

    /// The factor of `disc=factor`, which is the only option that the braces of `R` may hold.
    fn discount_option(&mut self, options: &'a [syntax::Expr]) -> Compiled<Option<&'a syntax::Expr>> {
        let factors = all(options.iter().map(|option| match &option.kind {
            Written::Infix(Infix::Equal, sides) if self.spelling(sides[0].span) == "disc" => Ok(&sides[1]),
            _ => self.fail(option.span, "expected a discount, as in `R{\"r\",disc=0.99}`"),
        }))?;
        match factors[..] {
            [first, again, ..] => Err(self.report(duplicate("the discount is given twice", first.span, again.span))),
            _ => Ok(factors.first().copied()),
        }
    }

    fn discount(&mut self, written: &'a syntax::Expr) -> Compiled<Rational> {
        // Storm writes a step bound after the factor, as in `Cdiscount=0.9<=10`.
        if let Written::Infix(Infix::AtMost | Infix::Less, _) = written.kind {
            return self.fail(written.span, DISCOUNT_NEEDS_TOTAL);
        }
        let (factor, rounded) = self.rational(written)?;
        if factor <= Rational::ZERO || factor >= Rational::ONE {
            let message = format!("a discount lies strictly between 0 and 1, but this is {}", to_float(&factor));
            return self.fail(written.span, message);
        }
        self.warnings.extend(rounded.map(|_| rounded_input("this discount", written.span)));
        Ok(factor)
    }

    /// Checks what stands in the brackets of `P`. Only there, and only outermost, can a reward bound stand.
    pub fn probability(&mut self, written: &'a syntax::Expr) -> Compiled<Measure> {
        if let Written::Temporal(op @ (Temporal::Eventually | Temporal::Until), bounds, operands) = &written.bare().kind
            && let [bound @ Bound { limit: Limit::Compared(relation @ (Infix::Less | Infix::AtMost), limit), .. }] =
                &bounds[..]
            && bound.limits_reward()
            && !operands.iter().any(is_temporal)
        {
            let name = if let Counted::Reward(name) = &bound.counted { Some(name) } else { None };
            let (structure, bound) = (self.structure(name, written.span), self.most_reward(*relation, limit));
            let path = self.temporal_operator(*op, Ok(Steps::default()), operands)?;
            return Ok(Measure::RewardBounded { path, structure: structure?, bound: bound? });
        }
        self.path(written).map(Measure::Probability)
    }

    /// The greatest whole reward that is `<` or `<=` the `limit`.
    fn most_reward(&mut self, relation: Infix, limit: &'a syntax::Expr) -> Compiled<u32> {
        let (value, rounded) = self.rational(limit)?;
        self.warnings.extend(rounded.map(|_| rounded_input("this reward bound", limit.span)));
        let most = if relation == Infix::Less { value.ceil() - 1 } else { value.floor() };
        match u32::try_from(&most) {
            Ok(most) if most <= i32::MAX as u32 => Ok(most),
            _ if value <= Rational::ZERO => self.fail(limit.span, "no reward lies within this bound"),
            _ => self.fail(limit.span, format!("a reward bound may be at most {}", i32::MAX)),
        }
    }

    /// The index of the reward structure that is `written` by name or by position. If none is written, it is the first.
    pub fn structure(&mut self, written: Option<&'a syntax::Expr>, span: Span) -> Compiled<usize> {
        let rewards = &self.in_property(span)?.rewards;
        let Some(written) = written.filter(|_| !rewards.is_empty()) else {
            return if rewards.is_empty() { self.fail(span, "the model has no `rewards` block") } else { Ok(0) };
        };
        let names = || rewards.iter().filter_map(|structure| structure.name.as_deref());
        if let Written::Quoted(name) = &written.kind {
            let name = &*if names().any(|own| own == name) { name.into() } else { self.computed(name, written.span)? };
            return rewards.iter().position(|structure| structure.name.as_deref() == Some(name)).ok_or_else(|| {
                let known = listing(names().map(|name| format!("\"{name}\"")), "and");
                let error = Diagnostic::error(format!("unknown reward structure \"{name}\"")).at(written.span);
                self.report(
                    error.suggest(name, self.unless_many_errors(names())).note(format!("the model has {known}")),
                )
            });
        }
        match self.integer(written)? {
            position if (1..=rewards.len() as i64).contains(&position) => Ok(position as usize - 1),
            position => {
                let count = rewards.len();
                self.fail(written.span, format!("there is no reward structure {position}: the model has {count}"))
            }
        }
    }
}
