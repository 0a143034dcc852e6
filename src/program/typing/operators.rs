//! Type-checks the `P`, `R`, `S` and `T` operators: what they measure, and what they ask about it.

use super::intervals::QueryChooser;
use super::multi::is_multi_objective;
use super::scope::{Compiled, Scope};
use super::unsupported;
use crate::diagnostic::{Diagnostic, Span};
use crate::number::{Interval, Rational, to_float};
use crate::program::{
    Coalition, Conditional, Filter, Formula, FormulaKind, Measure, ModelKind, Op, Path, Query, Question, Type,
    rounded_input,
};
use crate::solve::{Comparison, Side};
use crate::syntax::{self, ExprKind as Written, Infix, Objective, Optimum};

const ONLY_REWARDS: &str = "`Fc` and `F0` are objectives of the `R` operator only";

/// For a threshold after `min` or `max`, whether that extreme is the one that helps to meet it, as in `Pmax>=p`.
fn helps_threshold(written: &syntax::Query) -> Option<bool> {
    let Some(syntax::Question::Threshold(relation, _)) = &written.question else { return None };
    Some(matches!(relation, Infix::AtLeast | Infix::Greater) == (written.optimum? == Optimum::Max))
}

/// The comparison of a threshold.
pub fn comparison(relation: Infix) -> Comparison {
    match relation {
        Infix::Less => Comparison::Less,
        Infix::AtMost => Comparison::AtMost,
        Infix::AtLeast => Comparison::AtLeast,
        _ => Comparison::Greater,
    }
}

/// The comparison that holds exactly if this one does not.
pub fn opposite(comparison: Comparison) -> Comparison {
    match comparison {
        Comparison::Less => Comparison::AtLeast,
        Comparison::AtMost => Comparison::Greater,
        Comparison::AtLeast => Comparison::Less,
        Comparison::Greater => Comparison::AtMost,
    }
}

impl<'a> Scope<'a> {
    pub fn query(&mut self, coalition: Option<Coalition>, written: &'a syntax::Query, span: Span) -> Compiled<Formula> {
        let everybody = self.everybody(span)?;
        let formula = if let Some(condition) = &written.condition {
            self.conditional(coalition.is_some(), written, condition, span)
        } else {
            let chooser = self.chooser(coalition.is_some(), written, span)?;
            // A threshold alone speaks of all strategies, but `Pmax>=p` and `Pmin<=p` ask whether some strategy meets it.
            let has_everybody = matches!(chooser, QueryChooser::Players) || helps_threshold(written) == Some(true);
            let coalition = coalition.or(has_everybody.then_some(everybody));
            if let QueryChooser::OneSide(optimum) = chooser {
                if is_multi_objective(written) {
                    self.refuse_intervals("the best case of a ratio is", span)?;
                }
                self.of_one_side(optimum, written, span)
            } else if is_multi_objective(written) {
                let subquery = self.subquery(written, span)?;
                self.multi_objective(coalition, vec![subquery], None, span)
            } else {
                self.single_objective(coalition, written, span)
            }
        }?;
        let Some(filter) = &written.filter else { return Ok(formula) };
        if let (Objective::Total, Written::Decimal(factor)) = (&written.objective, &filter.states.kind) {
            let error = Diagnostic::error("PAYNT's discount in braces is unsupported").at(filter.states.span);
            return Err(self.report(error.help(format!("write `Cdiscount={factor}`"))));
        }
        let kind = match (filter.optima.contains(&Optimum::Min), filter.optima.contains(&Optimum::Max)) {
            (true, true) => Filter::Range,
            (true, false) => Filter::Min,
            (false, true) => Filter::Max,
            _ if formula.ty == Type::Bool => Filter::Forall,
            _ => Filter::State,
        };
        self.filtered(kind, Ok(formula), Some(&filter.states), span)
    }

    /// The `optimum` over the choices of all players and of nature, who are the opponents of an empty coalition.
    fn of_one_side(&mut self, optimum: Optimum, written: &'a syntax::Query, span: Span) -> Compiled<Formula> {
        let (measure, question) = (self.measure(written, span), self.rounded_question(written, span));
        let (measure, (question, rounded)) = (measure?, question?);
        let (question, is_negated) = match question {
            Question::Threshold(own, bound) if (own.side() == Side::Max) == (optimum == Optimum::Max) => {
                (Question::Threshold(opposite(own), bound), true)
            }
            Question::Threshold(..) => (question, false),
            _ => (if optimum == Optimum::Max { Question::Min } else { Question::Max }, false),
        };
        let ty = if matches!(question, Question::Threshold(..)) { Type::Bool } else { Type::Real };
        let query = Query { coalition: Some(Coalition::of(Vec::new(), span)), measure, question, rounded };
        let formula = Formula { kind: FormulaKind::Query(Box::new(query)), ty, span };
        if is_negated { self.apply(Op::Not, vec![formula], span) } else { Ok(formula) }
    }

    fn single_objective(
        &mut self,
        coalition: Option<Coalition>,
        written: &'a syntax::Query,
        span: Span,
    ) -> Compiled<Formula> {
        let (measure, question) = (self.measure(written, span), self.rounded_question(written, span));
        let (measure, (mut question, rounded), kind) = (measure?, question?, self.in_property(span)?.kind);
        let is_declared = coalition.as_ref().is_some_and(Coalition::is_declared);
        if matches!(question, Question::Value) && kind == ModelKind::Dtmc && self.in_property(span)?.has_intervals() {
            let error = Diagnostic::error("`=?` has no single answer on a model with intervals").at(span);
            return Err(self.report(error.help("write `min=?` or `max=?`")));
        } else if matches!(question, Question::Value) && kind != ModelKind::Dtmc && !is_declared {
            let error = Diagnostic::error(format!("`=?` has no single answer on this {kind}"))
                .at(span)
                .label("the value depends on the choices made");
            return Err(
                self.report(error.help("write `min=?` or `max=?`, or give each member a strategy, as in `<<p=s>>`"))
            );
        }
        // With coins the best value may be a limit that no strategy attains, and `Pmax>=p` speaks of that value.
        let has_coins = |own: &Coalition| {
            let limited = own.against.iter().flat_map(|limited| &limited.members);
            own.members.iter().chain(limited).any(|member| member.bounds.is_some_and(|bounds| bounds.randomised))
                || kind == ModelKind::Csg && own.unrestricted().next().is_some()
        };
        if let (Some(optimum), Some(syntax::Question::Threshold(relation, bound))) =
            (written.optimum, &written.question)
            && coalition.as_ref().is_some_and(has_coins)
            && self.context.synthesised != Some(span)
        {
            let question = if optimum == Optimum::Max { Question::Max } else { Question::Min };
            let kind = FormulaKind::Query(Box::new(Query { coalition, measure, question, rounded: None }));
            let operands = vec![Formula { kind, ty: Type::Real, span }, self.formula(bound)?];
            return self.apply((*relation).into(), operands, span);
        }
        // `<<C>> Pmax<=p` says that C cannot guarantee more than p.
        let is_negated = coalition.is_some() && helps_threshold(written) == Some(false);
        if let Question::Threshold(comparison, _) = &mut question
            && is_negated
        {
            *comparison = opposite(*comparison);
        }
        let ty = if matches!(question, Question::Threshold(..)) { Type::Bool } else { Type::Real };
        let kind = FormulaKind::Query(Box::new(Query { coalition, measure, question, rounded }));
        let formula = Formula { kind, ty, span };
        if is_negated { self.apply(Op::Not, vec![formula], span) } else { Ok(formula) }
    }

    /// Checks `P [ event || condition ]`. With a threshold it becomes an ordinary comparison of two numbers.
    fn conditional(
        &mut self,
        has_coalition: bool,
        written: &'a syntax::Query,
        condition: &'a syntax::Expr,
        span: Span,
    ) -> Compiled<Formula> {
        self.refuse_intervals("a conditional probability is", span)?;
        let event = match (&written.measure, &written.objective, self.in_property(span)?.kind) {
            (syntax::Measure::Reward { .. }, ..) => Err("under `R`".to_owned()),
            (syntax::Measure::SteadyState, ..) => Err("under `S`".to_owned()),
            (syntax::Measure::Steps, ..) => Err("under `T`".to_owned()),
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
        if written.interval_optimum.is_some() && written.interval_optimum == written.optimum {
            self.refuse_intervals("the best case among several objectives is", span)?;
        }
        if helps_threshold(written) == Some(false) {
            let error = Diagnostic::error("here `max` goes only with a lower bound, and `min` with an upper one");
            return Err(self.report(error.at(span).help("leave out `min` or `max`")));
        }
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
            (Some(syntax::Question::Threshold(relation, bound)), _) => (relation, bound),
            (None, _) => return self.fail(span, "this operator needs `=?` or a threshold, such as `>=0.5`"),
        };
        let (threshold, rounded) = self.rational(bound)?;
        let is_probability = matches!(written.measure, syntax::Measure::Probability | syntax::Measure::SteadyState);
        if is_probability && !(Rational::ZERO..=Rational::ONE).contains(&threshold) {
            let message = format!("a probability lies between 0 and 1, but this is {}", to_float(&threshold));
            return self.fail(bound.span, message);
        }
        Ok((Question::Threshold(comparison(*relation), threshold), rounded))
    }

    pub fn measure(&mut self, written: &'a syntax::Query, span: Span) -> Compiled<Measure> {
        match (&written.measure, &written.objective) {
            (syntax::Measure::Probability, Objective::Path(path)) => self.probability(path),
            (syntax::Measure::Steps, Objective::Path(path)) => self.co_safe(path).map(Measure::Steps),
            (syntax::Measure::SteadyState, Objective::Path(claim)) => {
                self.typed(claim, Type::Bool).map(Measure::SteadyState)
            }
            (syntax::Measure::Reward { mode: Some(mode), .. }, _) => {
                let error = Diagnostic::error(format!("`R({})` cannot stand here", mode.text)).at(mode.span);
                Err(self.report(error.help("a bound on almost every path is `P>=1 [ R(path){\"r\"}>=v [ S ] ]`")))
            }
            (syntax::Measure::Reward { structures, .. }, _) => {
                let (structure, objective) = (self.structure(structures.first(), span), self.reward_objective(written));
                Ok(Measure::Reward { structure: structure?, objective: objective? })
            }
            _ => self.fail(span, ONLY_REWARDS),
        }
    }
}
