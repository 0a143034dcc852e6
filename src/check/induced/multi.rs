//! The lists of a query with several objectives.
//!
//! Once they are fixed, each objective has a worst case of its own. So each is explained and simulated as a query with
//! one objective, and a conjunction holds just if each of those does.

use std::sync::Arc;

use super::lists::observation_of;
use super::profile::{StrategyProfile, objective_of, quietly, with_strategies};
use super::solved::SolvedMdp;
use crate::check::answer::NamedStrategy;
use crate::check::coalition::ResolvedCoalition;
use crate::check::context::{Checked, Context};
use crate::check::operator::multi::{NormalForm, admit, questions};
use crate::check::property::check_property;
use crate::diagnostic::{Diagnostic, Span};
use crate::program::{Coalition, Declared, Formula, FormulaKind, Multi, Quantity, Query, Question, Type};
use crate::search::MemberSpec;
use crate::solve::Side;

/// Objective number `index` of `multi` by itself. It keeps its threshold unless that is negated.
pub fn subquery_as_query(multi: &Multi, index: usize) -> Result<Query, Diagnostic> {
    let subquery = &multi.subqueries[index];
    let Quantity::Single(measure) = &subquery.quantity else {
        let error = Diagnostic::error("plays are not followed for a ratio or an almost-sure mean");
        return Err(error.at(subquery.span).help("`nsg check` computes it"));
    };
    let question = match NormalForm::of(multi, Vec::new())?.sides[index] {
        side if side == subquery.question.side() => subquery.question.clone(),
        Side::Max => Question::Max,
        Side::Min => Question::Min,
    };
    Ok(Query { coalition: multi.coalition.clone(), measure: measure.clone(), question, rounded: None })
}

fn unrestricted_member(span: Span) -> Diagnostic {
    let error = Diagnostic::error("with several objectives, every member needs a list of rules here").at(span);
    error.help("name one, or search for one with `{size<=k}` after `>>`; `simulate --plan` follows an unrestricted one")
}

impl StrategyProfile {
    /// The coalition of `multi`, whose members follow the strategies that are declared or were `found`.
    pub fn of_found(context: &Context, multi: &Multi, span: Span, found: &[NamedStrategy]) -> Checked<Self> {
        let players = Vec::from_iter(found.iter().map(|own| own.player_in(context.model)));
        let mut coalition = match multi.coalition.clone() {
            Some(mut written) => {
                written.members.retain(|member| !players.contains(&member.player));
                quietly(context, |checker| checker.coalition(&Coalition { is_symmetric: false, ..written }))?
            }
            None => ResolvedCoalition::default(),
        };
        if !coalition.searched.is_empty() {
            let error = Diagnostic::error("no strategy was found that meets the bounds").at(span);
            return Err(error
                .help("`multi(…)` with `max=?` or `min=?` for one of them shows how close it can get")
                .into());
        } else if !coalition.unrestricted.is_empty() || coalition.declared.len() + found.len() == 0 {
            return Err(unrestricted_member(span).into());
        }
        for (player, named) in players.into_iter().zip(found) {
            coalition.searched.push((MemberSpec { player, ..MemberSpec::default() }, observation_of(context, named)?));
        }
        Ok(StrategyProfile { coalition, lists: found.iter().map(|own| own.strategy.clone()).collect(), caveat: None })
    }

    /// As [`Self::of_property`], for the first initial state.
    pub(super) fn of_multi(
        context: &Context,
        (multi, span): (&Multi, Span),
        strategies: &[Arc<Declared>],
    ) -> Checked<Self> {
        let multi = Multi { coalition: with_strategies(multi.coalition.clone(), strategies), ..multi.clone() };
        let written = multi.coalition.as_ref().ok_or_else(|| unrestricted_member(span))?;
        let coalition = quietly(context, |checker| checker.coalition(written))?;
        admit(&coalition, span)?;
        if coalition.searched.is_empty() {
            return StrategyProfile::of_found(context, &multi, span, &[]);
        } else if questions(&multi).len() > 1 {
            let error = Diagnostic::error("a Pareto set has a strategy for each of its points").at(span);
            return Err(error.help("give all objectives but one a threshold").into());
        }
        let ty = if questions(&multi).is_empty() { Type::Bool } else { Type::Real };
        let formula = Formula { kind: FormulaKind::Multi(Box::new(multi.clone())), ty, span };
        let answer = check_property(context.clone(), &formula)?;
        answer.unknown.map_or(Ok(()), Err)?;
        let start = answer.details.start.filter(|start| start.served.0 < start.count);
        let caveat = start.map(|start| format!("the strategies were found for the initial state {}", start.state));
        Ok(StrategyProfile { caveat, ..StrategyProfile::of_found(context, &multi, span, &answer.details.strategies)? })
    }
}

impl<'a> SolvedMdp<'a> {
    /// As [`Self::of_property`], for each objective of `multi`. All have the same lists.
    pub fn of_subqueries(
        context: &Context<'a>,
        (multi, span): (&Multi, Span),
        strategies: &[Arc<Declared>],
        starts: usize,
    ) -> Checked<Vec<Self>> {
        let queries = (0..multi.subqueries.len()).map(|index| subquery_as_query(multi, index));
        let queries = queries.collect::<Result<Vec<_>, _>>()?;
        let profile = StrategyProfile::of_multi(context, (multi, span), strategies)?;
        let solved = queries.iter().zip(&multi.subqueries).map(|(query, written)| {
            let base = objective_of(context, query, written.span, &context.initial()[..starts])?;
            SolvedMdp::new(context, &query.measure, &base, &profile, query.question.side().other())
        });
        solved.collect()
    }
}
