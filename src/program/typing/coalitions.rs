//! Type-checks coalitions with their bounds on natural strategies, and the other operators that name a player or an
//! action: `knows` and `enabled`.

use super::multi::is_multi_objective;
use super::operators::opposite;
use super::scope::{Compiled, Scope, all, duplicate};
use super::unsupported;
use crate::diagnostic::{Diagnostic, Span, listing};
use crate::game::{ActionId, PlayerId};
use crate::program::{Bounds, Coalition, Formula, FormulaKind, Member, ModelKind, Op, Question, Type};
use crate::strategy::{Condition, Guard};
use crate::syntax::{self, ExprKind as Written, Group, Infix};

/// The words that the braces after a coalition may hold.
pub const OPTIONS: [&str; 5] = ["size", "total", "recall", "randomised", "fallback"];

impl<'a> Scope<'a> {
    /// Checks a coalition with the operator after it. The dual `[[C]] φ` becomes `!<<C>> !φ`, where the inner negation
    /// flips the threshold.
    pub fn strategic(
        &mut self,
        written: &'a syntax::Coalition,
        body: &'a syntax::Expr,
        span: Span,
    ) -> Compiled<Formula> {
        let coalition = self.coalition(written).inspect_err(|_| match &body.bare().kind {
            // The coalition may fail only because its size is left for `--const`. The errors in the operator must still
            // be reported.
            Written::Query(query) if !is_multi_objective(query) => drop(self.measure(query, span)),
            _ => {}
        })?;
        let mut formula = match &body.bare().kind {
            Written::Query(query) => self.query(Some(coalition), query, span),
            Written::Call(name, subqueries) if name.text == "multi" => self.multi(Some(coalition), subqueries, span),
            _ => self.combination(coalition, body, span),
        }?;
        if !written.dual {
            return Ok(formula);
        }
        match &mut formula.kind {
            FormulaKind::Query(query) if formula.ty == Type::Bool => {
                if let Question::Threshold(comparison, _) = &mut query.question {
                    *comparison = opposite(*comparison);
                }
            }
            FormulaKind::Multi(multi) if formula.ty == Type::Bool => {
                multi.claim = Condition::Not(Box::new(multi.claim.clone()));
            }
            FormulaKind::Filter { .. } => {
                return self.fail(span, "under `[[…]]`, write a filter as `filter(…)` around the whole operator");
            }
            _ => return self.fail(written.span, "`[[…]]` goes with a threshold; for a value write `<<…>>`"),
        }
        self.apply(Op::Not, vec![formula], span)
    }

    fn coalition(&mut self, written: &'a syntax::Coalition) -> Compiled<Coalition> {
        let span = written.span;
        let players = self.in_property(span)?.players.indices();
        let members = match written.groups.as_slice() {
            [Group::Everybody] => Ok(players.map(Member::new).collect()),
            [Group::Members(members)] => self.members(members),
            _ => return Err(self.report(unsupported::equilibrium(span))),
        };
        let bounds = written.options.as_ref().map(|options| self.bounds(options, span)).transpose()?;
        let members = members?;
        let is_searched = |member: &&Member| member.strategy.as_ref().is_none_or(|declared| declared.hole.is_some());
        for member in members.iter().filter(is_searched).filter(|_| bounds.is_some()) {
            self.require_observables(member.player)?;
        }
        for sketch in members.iter().filter_map(|member| member.strategy.as_ref()).filter(|s| s.hole.is_some()) {
            let recall = sketch.strategy.rules.first().map(|rule| matches!(rule.guard, Guard::History(_)));
            let (problem, help) = match (bounds.map(|bounds| bounds.recall), recall) {
                (None, _) => ("needs a bound on its size", "add `{size<=k}` after `>>`"),
                (Some(false), Some(true)) => ("has recall, but the search has none", "add `recall` in the braces"),
                (Some(true), Some(false)) => ("is memoryless, but the search has recall", "remove `recall`"),
                _ => continue,
            };
            let error = Diagnostic::error(format!("the sketch `{}` {problem}", sketch.name));
            return Err(self.report(error.at(span).help(help)));
        }
        Ok(Coalition { members, bounds, span })
    }

    fn members(&mut self, written: &'a [syntax::Member]) -> Compiled<Vec<Member>> {
        let mut seen = rustc_hash::FxHashMap::default();
        all(written.iter().map(|syntax::Member { player: name, strategy }| {
            let player = self.player(&name.text, name.span)?;
            if let Some(first) = seen.insert(player, name.span) {
                return Err(self.report(duplicate("this player is in the coalition twice", first, name.span)));
            }
            let strategy = strategy.as_ref().map(|strategy| self.strategy_for(strategy, player)).transpose()?;
            Ok(Member { player, strategy, observables: None })
        }))
    }

    fn bounds(&mut self, options: &'a [syntax::Expr], span: Span) -> Compiled<Bounds> {
        let (mut size, mut total, mut recall, mut randomised, mut fallback) = (None, None, false, false, false);
        all(options.iter().map(|option| {
            let (word, limit) = match &option.kind {
                Written::Infix(Infix::AtMost, sides) => (&sides[0], Some(&sides[1])),
                _ => (option, None),
            };
            let word = self.spelling(word.span);
            let repeated = match (word.as_str(), limit) {
                ("size", Some(limit)) => size.replace(limit).is_some(),
                ("total", Some(limit)) => total.replace(limit).is_some(),
                ("recall", None) => std::mem::replace(&mut recall, true),
                ("randomised" | "randomized", None) => std::mem::replace(&mut randomised, true),
                ("fallback", None) => std::mem::replace(&mut fallback, true),
                _ => {
                    let error =
                        Diagnostic::error("expected `size<=k`, `total<=k`, `recall`, `randomised` or `fallback`");
                    return Err(self.report(error.at(option.span).suggest(&word, OPTIONS)));
                }
            };
            if repeated { self.fail(option.span, format!("`{word}` is given twice")) } else { Ok(()) }
        }))?;
        if size.is_none() && total.is_none() {
            let error = Diagnostic::error("a search for natural strategies needs a bound on their size").at(span);
            return Err(self.report(error.help("add `size<=k` or `total<=k` in the braces")));
        }

        let [size, total] = [size, total].map(|limit| {
            limit.map(|limit| match self.integer(limit)? {
                bound if bound >= 1 => Ok(bound as usize),
                bound => self.fail(limit.span, format!("no strategy has size {bound}: the least is 1")),
            })
        });
        Ok(Bounds { size: size.transpose()?, total: total.transpose()?, recall, randomised, fallback, modes: 1 })
    }

    /// On a pomdp, refuses a query whose strategies are unrestricted, since they would see the hidden part of the
    /// state.
    pub fn restricted_on_pomdp(&mut self, coalition: Option<&Coalition>, span: Span) -> Compiled<()> {
        let is_restricted = coalition.is_some_and(|coalition| {
            coalition.bounds.is_some() || coalition.members.iter().all(|member| member.strategy.is_some())
        });
        if is_restricted || self.in_property(span)?.kind != ModelKind::Pomdp {
            return Ok(());
        }
        let error = Diagnostic::error("unrestricted strategies are not supported on a pomdp").at(span);
        Err(self.report(error.help("search for a natural strategy, with `<<1>>{size<=k}` before the operator")))
    }

    /// Resolves a player that is given by name or by position.
    pub fn player(&mut self, name: &str, span: Span) -> Compiled<PlayerId> {
        let model = self.in_property(span)?;
        model.player(name).ok_or_else(|| {
            let known = match model.players.as_raw_slice() {
                [] => format!("this {} has no players", model.kind),
                [only] => format!("the only player is `{only}`"),
                players => format!("the players are {}", listing(players.iter().map(|p| format!("`{p}`")), "and")),
            };
            let error = Diagnostic::error(format!("unknown player `{name}`")).at(span);
            self.report(
                error.suggest(name, self.unless_many_errors(model.players.iter().map(String::as_str))).note(known),
            )
        })
    }

    pub fn action(&mut self, name: &str, span: Span) -> Compiled<ActionId> {
        let model = self.in_property(span)?;
        self.actions.get(name).copied().ok_or_else(|| {
            let mut error = Diagnostic::error(format!("unknown action `{name}`")).at(span);
            if let Some(first) = model.actions.first().filter(|_| model.action_labels().next().is_none()) {
                error =
                    error.note(format!("no command has a label; a rule can name one by its number, as in `{first}`"));
            }
            self.report(error.suggest(name, self.unless_many_errors(model.action_labels())))
        })
    }

    pub fn enabled(&mut self, action: &syntax::Expr) -> Compiled<FormulaKind> {
        self.action(&self.spelling(action.bare().span), action.span).map(FormulaKind::Enabled)
    }

    pub fn knows(&mut self, player: &'a syntax::Expr, claim: &'a syntax::Expr) -> Compiled<FormulaKind> {
        let word = self.spelling(player.bare().span);
        let position = self.context.bound.iter().rfind(|(bound, _)| *bound == word).map(|(_, value)| value.to_string());
        let (player, claim) = (self.player(&position.unwrap_or(word), player.span), self.typed(claim, Type::Bool));
        self.require_observables(player?)?;
        Ok(FormulaKind::Knows { player: player?, claim: Box::new(claim?) })
    }
}
