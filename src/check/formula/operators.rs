//! `P`, `R`, `S`, multi-objective and equilibrium operators within a formula: evaluates their operands, calls `operator`,
//! and passes on what it returns.

use super::checker::Checker;
use crate::check::answer::{AnsweredQuery, Number, OperatorDetails, ParetoSet};
use crate::check::coalition::ResolvedCoalition;
use crate::check::context::Checked;
use crate::check::operator::equilibrium::{self, EquilibriumTask};
use crate::check::operator::multi::{self, MultiOperator, MultiOutcome, NormalForm};
use crate::check::operator::{self, OperatorAnswer, QueryValues};
use crate::diagnostic::{Diagnostic, Span};
use crate::game::StateId;
use crate::number::Interval;
use crate::program::{Concept, Equilibrium, Multi, Op, Quantity, Query, Question, Subquery};

impl<'a> Checker<'a, '_> {
    /// Takes the values out of the `answer` of the operator `written`, and collects the rest.
    fn collect<O, T>(
        &mut self,
        (written, span): (&O, Span),
        states: &[StateId],
        answer: OperatorAnswer<T>,
        query: Option<AnsweredQuery>,
    ) -> T {
        let Checker { context, collected } = self;
        collected.stop = collected.stop.take().or(answer.stop);
        if context.is_reported {
            let operator =
                OperatorDetails { text: context.properties.text(span).spelling(span), details: answer.details };
            collected.operators.add(std::ptr::from_ref(written).addr(), states, context.initial()[0], operator, query);
        }
        answer.by_state
    }

    fn query(&mut self, query: &Query, span: Span, states: &[StateId]) -> Checked<QueryValues> {
        let (coalition, path) = (self.coalition_of(query)?, self.operand_of(&query.measure)?);
        if self.context.properties.has_observe_line && operator::is_about_beliefs(self.context.model, query) {
            let note =
                "the player is unrestricted here: it sees the pomdp's observables, and ignores its `observe` line";
            self.collected.notes.insert(note.into());
        }
        let answer = operator::query(&self.context, query, span, &coalition, &path, states)?;
        self.collected.evidence.record_operands(query, coalition, path);
        let answered = self.context.is_reported.then(|| AnsweredQuery {
            query: operator::with_harder_threshold(query).into_owned(),
            span,
            verdict: answer.by_state.verdicts.first().copied().flatten(),
            lists: answer.lists(),
            worst: answer.details.worst.clone(),
            is_robust: false,
        });
        Ok(self.collect((query, span), states, answer, answered))
    }

    pub(super) fn query_verdicts(
        &mut self,
        query: &Query,
        span: Span,
        states: &[StateId],
    ) -> Checked<Vec<Option<bool>>> {
        Ok(self.query(query, span, states)?.verdicts)
    }

    /// The value in each of `states`. For `=?` under declared strategies there are twice as many: all the least values,
    /// and then all the greatest.
    pub fn query_range(&mut self, query: &Query, span: Span, states: &[StateId]) -> Checked<Vec<Number>> {
        let QueryValues { mut values, cooperative, .. } = self.query(query, span, states)?;
        values.extend(cooperative.into_iter().filter(|_| matches!(query.question, Question::Value)));
        Ok(values)
    }

    /// The value in each of `states`, for use as an operand: it must not depend on the opponents.
    pub(super) fn query_values(&mut self, query: &Query, span: Span, states: &[StateId]) -> Checked<Vec<Number>> {
        let mut least = self.query_range(query, span, states)?;
        let greatest = least.split_off(states.len());
        if least.iter().zip(&greatest).any(|(own, other)| Number::compare(Op::Ne, own, other) == Some(true)) {
            let error = Diagnostic::error("the opponents can change this value, so it is no one number").at(span);
            let help = "`max=?` gives the least that they can bring about, and `min=?` the greatest";
            return Err(error.help(help).into());
        }
        operator::widen(&mut least, greatest);
        Ok(least)
    }

    /// The outcome in each of `states`, or `None` where a stop has left it open.
    fn multi(&mut self, query: MultiOperator, states: &[StateId]) -> Checked<Vec<Option<MultiOutcome>>> {
        let MultiOperator { written, span, .. } = query;
        let is_bare_threshold = written.subqueries[0].span == span && query.form.free.is_empty();
        let coalition = match &written.coalition {
            Some(coalition) => self.coalition(coalition)?,
            // Without a coalition, a bare threshold speaks of all strategies, and `multi(…)` of some strategy.
            None if is_bare_threshold => ResolvedCoalition::default(),
            None => self.grand_coalition(),
        };
        multi::admit(&coalition, span)?;
        let operand = |subquery: &Subquery| match &subquery.quantity {
            Quantity::Single(measure) => self.operand_of(measure).map(Some),
            _ => Ok(None),
        };
        let paths = written.subqueries.iter().map(operand).collect::<Checked<Vec<_>>>()?;
        let answer = multi::query(&self.context, query, &coalition, &paths, states)?;
        Ok(self.collect((written, span), states, answer, None))
    }

    pub(super) fn multi_verdicts(
        &mut self,
        written: &Multi,
        span: Span,
        states: &[StateId],
    ) -> Checked<Vec<Option<bool>>> {
        let form = &NormalForm::of(written, Vec::new())?;
        let outcomes = self.multi(MultiOperator { written, span, form, wants_set: false }, states)?;
        Ok(outcomes.into_iter().map(|outcome| outcome.map(|own| matches!(own, MultiOutcome::Truth(true)))).collect())
    }

    pub(super) fn multi_values(&mut self, written: &Multi, span: Span, states: &[StateId]) -> Checked<Vec<Number>> {
        let free = multi::questions(written);
        if free.len() > 1 {
            let error = Diagnostic::error("a Pareto set cannot be an operand").at(span);
            return Err(error.label("this has more than one `=?`").into());
        }
        let form = &NormalForm::of(written, free)?;
        let outcomes = self.multi(MultiOperator { written, span, form, wants_set: false }, states)?;
        let number = |outcome| match outcome {
            Some(MultiOutcome::Number(number)) => number,
            _ => Number::Within(Interval::ANY),
        };
        Ok(outcomes.into_iter().map(number).collect())
    }

    /// Evaluates the coalitions and the operands of the equilibrium query at `span`.
    pub fn equilibrium_task<'q>(&mut self, written: &'q Equilibrium, span: Span) -> Checked<EquilibriumTask<'q>>
    where
        'a: 'q,
    {
        let coalitions = self.partition(&written.coalitions, false)?;
        let deviating = match &written.concept {
            Concept::Natural { deviating, .. } => self.partition(deviating, true)?,
            Concept::SubgamePerfect(_) => Vec::new(),
        };
        let paths = written.measures().map(|measure| self.operand_of(measure)).collect::<Checked<_>>()?;
        Ok(EquilibriumTask { context: self.context.clone(), written, span, paths, coalitions, deviating })
    }

    pub(super) fn equilibrium(
        &mut self,
        written: &Equilibrium,
        span: Span,
        states: &[StateId],
    ) -> Checked<QueryValues> {
        let answer = equilibrium::query(&self.equilibrium_task(written, span)?, states)?;
        Ok(self.collect((written, span), states, answer, None))
    }

    /// The Pareto set of the subqueries whose indices are `free`, under the thresholds of the others.
    pub fn pareto_set(&mut self, written: &Multi, free: Vec<usize>, span: Span) -> Checked<ParetoSet> {
        let initial = self.context.initial();
        if initial.len() > 1 {
            return Err(Diagnostic::error("a Pareto set needs a model with one initial state").at(span).into());
        }
        let query = MultiOperator { written, span, form: &NormalForm::of(written, free)?, wants_set: true };
        Ok(match self.multi(query, initial)?.remove(0) {
            Some(MultiOutcome::Set(set)) => set,
            _ => query.empty_set(self.context.model),
        })
    }
}
