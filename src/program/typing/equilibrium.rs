//! Type-checks equilibrium queries, `<<a:b>>{…} max=? (… + …)`.

use super::agents::EquilibriumOptions;
use super::multi::is_multi_objective;
use super::operators::comparison;
use super::scope::{Compiled, Reported, Scope, all, duplicate};
use crate::diagnostic::{Diagnostic, Span, listing};
use crate::number::Rational;
use crate::program::{
    Coalition, Concept, Equilibrium, Formula, FormulaKind, Member, ModelKind, Quantity, Question, Subquery, Type,
    rounded_input,
};
use crate::solve::{Side, Threshold};
use crate::syntax::{self, ExprKind as Written, Optimum};

impl<'a> Scope<'a> {
    pub fn equilibrium(&mut self, written: &'a syntax::Equilibrium, span: Span) -> Compiled<Formula> {
        self.refuse_intervals("an equilibrium is", span)?;
        let side = if written.optimum == Optimum::Max { Side::Max } else { Side::Min };
        let (sides, objectives) = (self.partition(&written.coalition), self.payoffs(&written.sum, side));
        let threshold = match &written.question {
            syntax::Question::Value => None,
            syntax::Question::Threshold(relation, bound) => {
                let (value, rounded) = self.rational(bound)?;
                self.warnings.extend(rounded.map(|_| rounded_input("this threshold", bound.span)));
                Some(Threshold::new(comparison(*relation), value))
            }
        };
        let ((coalitions, concept), objectives) = (sides?, objectives?);
        if objectives.len() != coalitions.len() {
            let message = format!(
                "an equilibrium needs one objective for each coalition, but has {} for {}",
                objectives.len(),
                coalitions.len()
            );
            let help =
                "`:` separates coalitions and `,` their members, as in `<<a:b,c>>max=? (P[ F \"x\" ] + P[ F \"y\" ])`";
            return Err(self.report(Diagnostic::error(message).at(written.sum.span).help(help)));
        }
        let ty = if threshold.is_some() { Type::Bool } else { Type::Real };
        let equilibrium = Equilibrium { coalitions, objectives, side, threshold, concept };
        Ok(Formula { kind: FormulaKind::Equilibrium(Box::new(equilibrium)), ty, span })
    }

    /// The terms of `sum`.
    fn payoffs(&mut self, sum: &'a syntax::Expr, side: Side) -> Compiled<Vec<Subquery>> {
        let terms = match &sum.bare().kind {
            Written::Sum(terms) => Vec::from_iter(terms.iter().map(|term| (term.is_subtracted, &term.expr))),
            _ => vec![(false, sum)],
        };
        all(terms.into_iter().map(|(is_subtracted, term)| {
            let (span, query) = match &term.bare().kind {
                Written::Query(query) => (term.bare().span, query),
                Written::Error => return Err(Reported),
                _ => {
                    return self
                        .fail(term.span, "expected an objective: a `P`, `R` or `S` operator without a coalition");
                }
            };
            let (problem, help) = if is_subtracted {
                ("the objectives of an equilibrium are added", "write `+`; for a cost among gains, negate its rewards")
            } else if query.question.is_some() || query.optimum.is_some() {
                (
                    "an objective of an equilibrium asks no question of its own",
                    "write it as `P[ … ]` or `R{\"r\"}[ … ]`",
                )
            } else if is_multi_objective(query) || query.condition.is_some() || query.filter.is_some() {
                (
                    "a ratio, a condition or a filter is unsupported in an equilibrium",
                    "write it as `P[ … ]` or `R{\"r\"}[ … ]`",
                )
            } else {
                let question = if side == Side::Max { Question::Max } else { Question::Min };
                let quantity = Quantity::Single(self.measure(query, span)?);
                return Ok(Subquery { quantity, question, text: self.spelling(span), span });
            };
            Err(self.report(Diagnostic::error(problem).at(span).help(help)))
        }))
    }

    /// The coalitions, which must hold each player once, and the kind of their equilibrium.
    fn partition(&mut self, written: &'a syntax::Coalition) -> Compiled<(Vec<Coalition>, Concept)> {
        let (span, model) = (written.span, self.in_property(written.span)?);
        if written.dual || written.against.is_some() {
            let error = Diagnostic::error("`[[…]]` and `against` are unsupported in an equilibrium").at(span);
            return Err(self.report(error.help("write all players in one `<<…>>`, with `:` between the coalitions")));
        }
        let (groups, options) =
            (all(written.groups.iter().map(|group| self.members(group, written))), self.equilibrium_options(written));
        let (groups, EquilibriumOptions { lists, selection, regret }) = (groups?, options?);
        let mut places = vec![None; model.players.len()];
        for (member, place) in groups.iter().flatten() {
            if let Some(first) = places[member.player.index()].replace(*place) {
                return Err(self.report(duplicate("this player is in two coalitions", first, *place)));
            }
        }
        let absent = Vec::from_iter(
            model.players.iter().zip(&places).filter(|own| own.1.is_none()).map(|own| format!("`{}`", own.0)),
        );
        if !absent.is_empty() || groups.iter().any(Vec::is_empty) {
            let error = match &absent[..] {
                [] => Diagnostic::error("a coalition of an equilibrium needs a member"),
                _ => Diagnostic::error(format!(
                    "in an equilibrium every player is in a coalition, but not {}",
                    listing(&absent, "and")
                ))
                .help("add each to a coalition after `,`, or with an objective of its own after `:`"),
            };
            return Err(self.report(error.at(span)));
        }
        let bounded = |(member, _): (Member, Span)| Member { bounds: member.bounds.or(lists.bounds), ..member };
        let coalition = |group: Vec<_>| Coalition {
            total: lists.total,
            ..Coalition::of(group.into_iter().map(bounded).collect(), span)
        };
        let coalitions = Vec::from_iter(groups.into_iter().map(coalition));
        let members = || coalitions.iter().flat_map(|own| &own.members);
        let is_natural =
            members().any(|member| member.bounds.is_some() || member.strategy.is_some()) || regret.is_some();
        let unbounded =
            members().filter(|own| lists.total.is_none() && own.bounds.is_some_and(|own| own.size.is_none())).count();
        let add_bound = "add `size<=k`, `total<=k` or `unbounded` in the braces after `>>`";
        let (problem, help) = match () {
            _ if !is_natural && model.kind == ModelKind::Pomdp => {
                ("an equilibrium of unrestricted strategies is unsupported on a pomdp", add_bound)
            }
            _ if !is_natural && coalitions.len() > 2 && !selection.is_correlated => (
                "a Nash equilibrium of more than two coalitions is unsupported",
                "add `{corr}` after `>>` for a correlated one, or `{size<=k}` for one among natural strategies",
            ),
            _ if !is_natural => return Ok((coalitions, Concept::SubgamePerfect(selection))),
            _ if members().any(|member| member.bounds.is_none()) => {
                ("a natural equilibrium needs a bound on the lists that players may change to", add_bound)
            }
            _ if selection.is_correlated || selection.is_fair => {
                ("`corr` and `fair` are unsupported among natural strategies", "remove it, or the bound on the size")
            }
            _ if members().any(|member| member.bounds.is_some_and(|own| own.randomised)) => (
                "`randomised` is unsupported in an equilibrium",
                "a declared strategy may have coins, and `fallback` allows `true -> *;`",
            ),
            _ if (1..members().count()).contains(&unbounded) => {
                ("`unbounded` is unsupported beside a member with a size bound", "give each a size, or add `total<=k`")
            }
            _ => return self.natural(coalitions, regret.unwrap_or_default()),
        };
        Err(self.report(Diagnostic::error(problem).at(span).help(help)))
    }

    /// `coalitions`, in which even the declared members have bounds, as those of a natural equilibrium.
    fn natural(&mut self, mut coalitions: Vec<Coalition>, regret: Rational) -> Compiled<(Vec<Coalition>, Concept)> {
        let mut deviating = coalitions.clone();
        deviating.iter_mut().flat_map(|own| &mut own.members).for_each(|member| member.strategy = None);
        for Coalition { members, span, .. } in &mut coalitions {
            for member in members {
                self.require_observables(member.player)?;
                member.bounds = member.bounds.filter(|_| !member.is_declared());
                self.check_sketch(member, *span)?;
            }
        }
        Ok((coalitions, Concept::Natural { regret, deviating }))
    }
}
