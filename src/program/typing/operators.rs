//! Type-checks the `P`, `R` and `S` operators: what they measure, and what they ask about it.

use super::multi::is_multi_objective;
use super::scope::{Compiled, Scope};
use super::unsupported;
use crate::diagnostic::{Diagnostic, Span, listing};
use crate::number::{Interval, Rational, to_float};
use crate::program::{
    Coalition, Conditional, Filter, Formula, FormulaKind, Measure, ModelKind, Path, Query, Question, RewardObjective,
    Type, rounded_input,
};
use crate::solve::Comparison;
use crate::syntax::{self, ExprKind as Written, Infix, Objective, Optimum};

const ONLY_REWARDS: &str = "`C`, `I`, `S`, `Fc` and `F0` are objectives of the `R` operator only";

impl<'a> Scope<'a> {
    pub fn query(&mut self, coalition: Option<Coalition>, written: &'a syntax::Query, span: Span) -> Compiled<Formula> {
        let model = self.in_property(span)?;
        let formula = if let Some(condition) = &written.condition {
            self.conditional(coalition.is_some(), written, condition, span)
        } else if is_multi_objective(written) {
            let subquery = self.subquery(written, span)?;
            self.multi_objective(coalition, vec![subquery], None, span)
        } else {
            let (measure, question) = (self.measure(written, span), self.rounded_question(written, span));
            let (measure, (question, rounded)) = (measure?, question?);
            let is_declared = coalition.as_ref().is_some_and(Coalition::is_declared);
            if matches!(question, Question::Value) && model.kind != ModelKind::Dtmc && !is_declared {
                let error = Diagnostic::error(format!("`=?` has no single answer on this {}", model.kind))
                    .at(span)
                    .label("the value depends on the choices made");
                return Err(self
                    .report(error.help("write `min=?` or `max=?`, or give each member a strategy, as in `<<p=s>>`")));
            }
            self.restricted_on_pomdp(coalition.as_ref(), span)?;
            let ty = if matches!(question, Question::Threshold(..)) { Type::Bool } else { Type::Real };
            Ok(Formula {
                kind: FormulaKind::Query(Box::new(Query { coalition, measure, question, rounded })),
                ty,
                span,
            })
        }?;
        let Some(filter) = &written.filter else { return Ok(formula) };
        let kind = match (filter.optima.contains(&Optimum::Min), filter.optima.contains(&Optimum::Max)) {
            (true, true) => Filter::Range,
            (true, false) => Filter::Min,
            (false, true) => Filter::Max,
            _ if formula.ty == Type::Bool => Filter::Forall,
            _ => Filter::State,
        };
        self.filtered(kind, Ok(formula), Some(&filter.states), span)
    }

    /// Checks `P [ event || condition ]`. With a threshold it becomes an ordinary comparison of two numbers.
    fn conditional(
        &mut self,
        has_coalition: bool,
        written: &'a syntax::Query,
        condition: &'a syntax::Expr,
        span: Span,
    ) -> Compiled<Formula> {
        let event = match (&written.measure, &written.objective, self.in_property(span)?.kind) {
            (syntax::Measure::Reward { .. }, ..) => Err("under `R`".to_owned()),
            (syntax::Measure::SteadyState, ..) => Err("under `S`".to_owned()),
            (.., kind) if kind != ModelKind::Dtmc => Err(format!("on this {kind}")),
            _ if has_coalition => Err("under a coalition".to_owned()),
            (_, Objective::Path(event), _) => Ok(event),
            _ => return self.fail(span, ONLY_REWARDS),
        };
        let event = event.map_err(|place| self.report(unsupported::conditional(&place, condition.span)))?;
        let (event, given, question) = (self.path(event), self.path(condition), self.rounded_question(written, span));
        if let Ok(Path::State(_)) = given {
            let warning = Diagnostic::warning("the condition of this conditional probability speaks of one state only");
            self.warnings.push(warning.at(condition.span).help("write `|` for \"or\", or `F` before a later event"));
        }
        let conditional = Conditional { event: event?, condition: given?, condition_span: condition.span };
        let value = Formula { kind: FormulaKind::Conditional(Box::new(conditional)), ty: Type::Real, span };
        question?;
        let Some(syntax::Question::Threshold(relation, bound)) = &written.question else { return Ok(value) };
        let bound = self.formula(bound)?;
        self.apply((*relation).into(), vec![value, bound], span)
    }

    /// The question of an operator that cannot use the bounds of a rounded threshold. It takes the estimate, with a
    /// warning.
    pub fn question(&mut self, written: &'a syntax::Query, span: Span) -> Compiled<Question> {
        let (question, rounded) = self.rounded_question(written, span)?;
        self.warnings.extend(rounded.map(|_| rounded_input("this threshold", span)));
        Ok(question)
    }

    /// The question of an operator and, if `pow` or `log` has rounded its threshold, bounds on the true threshold.
    fn rounded_question(&mut self, written: &'a syntax::Query, span: Span) -> Compiled<(Question, Option<Interval>)> {
        let (relation, bound) = match (&written.question, written.optimum) {
            (Some(syntax::Question::Value), None) => return Ok((Question::Value, None)),
            (Some(syntax::Question::Value), Some(Optimum::Min)) => return Ok((Question::Min, None)),
            (Some(syntax::Question::Value), Some(Optimum::Max)) => return Ok((Question::Max, None)),
            (Some(syntax::Question::Threshold(relation, bound)), None) => (relation, bound),
            (Some(_), Some(_)) => return self.fail(span, "`min` and `max` go with `=?`, not with a threshold"),
            (None, _) => return self.fail(span, "this operator needs `=?` or a threshold, such as `>=0.5`"),
        };
        let (threshold, rounded) = self.rational(bound)?;
        let is_probability = !matches!(written.measure, syntax::Measure::Reward { .. });
        if is_probability && !(Rational::ZERO..=Rational::ONE).contains(&threshold) {
            let message = format!("a probability lies between 0 and 1, but this is {}", to_float(&threshold));
            return self.fail(bound.span, message);
        }
        let comparison = match relation {
            Infix::Less => Comparison::Less,
            Infix::AtMost => Comparison::AtMost,
            Infix::AtLeast => Comparison::AtLeast,
            _ => Comparison::Greater,
        };
        Ok((Question::Threshold(comparison, threshold), rounded))
    }

    pub fn measure(&mut self, written: &'a syntax::Query, span: Span) -> Compiled<Measure> {
        match (&written.measure, &written.objective) {
            (syntax::Measure::Probability, Objective::Path(path)) => self.path(path).map(Measure::Probability),
            (syntax::Measure::SteadyState, Objective::Path(claim)) => {
                self.typed(claim, Type::Bool).map(Measure::SteadyState)
            }
            (syntax::Measure::Reward { mode: Some(mode), .. }, _) => {
                let error = Diagnostic::error(format!("`R({})` cannot stand here", mode.text)).at(mode.span);
                Err(self.report(error.help("a bound on almost every path is `P>=1 [ R(path){\"r\"}>=v [ S ] ]`")))
            }
            (syntax::Measure::Reward { structures, .. }, objective) => {
                let (structure, objective) = (self.structure(structures.first(), span), self.objective(objective));
                Ok(Measure::Reward { structure: structure?, objective: objective? })
            }
            _ => self.fail(span, ONLY_REWARDS),
        }
    }

    fn objective(&mut self, written: &'a Objective) -> Compiled<RewardObjective> {
        Ok(match written {
            Objective::Path(written) => {
                let path = self.path(written)?;
                if !path.is_decided_by_prefix(true) {
                    let error = Diagnostic::error("a reward is earned until a co-safe formula holds, and this is none")
                        .at(written.span)
                        .help("use `F`, `U` and `X`; `C` is the total over the whole path");
                    return Err(self.report(error));
                }
                RewardObjective::Until(path)
            }
            Objective::Collected(target) => RewardObjective::Collected(self.typed(target, Type::Bool)?),
            Objective::IfReached(target) => RewardObjective::IfReached(self.typed(target, Type::Bool)?),
            Objective::Cumulative(steps) => RewardObjective::Cumulative(self.step_count(steps)?),
            Objective::Instantaneous(steps) => RewardObjective::Instantaneous(self.step_count(steps)?),
            Objective::Total => RewardObjective::Total,
            Objective::LongRun => RewardObjective::LongRun,
        })
    }

    /// The index of the reward structure that is `written` by name or by position. If none is written, it is the first.
    pub fn structure(&mut self, written: Option<&'a syntax::Expr>, span: Span) -> Compiled<usize> {
        let rewards = &self.in_property(span)?.rewards;
        let Some(written) = written.filter(|_| !rewards.is_empty()) else {
            return if rewards.is_empty() { self.fail(span, "the model has no `rewards` block") } else { Ok(0) };
        };
        let names = || rewards.iter().filter_map(|structure| structure.name.as_deref());
        if let Written::Quoted(name) = &written.kind {
            return rewards.iter().position(|structure| structure.name.as_ref() == Some(name)).ok_or_else(|| {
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
