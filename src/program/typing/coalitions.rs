//! Type-checks coalitions with their bounds on natural strategies, and the other operators that name a player or an
//! action: `knows` and `enabled`.

use super::multi::is_multi_objective;
use super::operators::opposite;
use super::scope::{Compiled, Scope, all, duplicate};
use super::unsupported;
use crate::diagnostic::{Diagnostic, Span, listing};
use crate::game::{ActionId, PlayerId};
use crate::program::{Bounds, Coalition, Declared, Formula, FormulaKind, Member, ModelKind, Op, Question, Type};
use crate::strategy::{Condition, Guard};
use crate::syntax::{self, ExprKind as Written, Group, Infix};

/// The words that the braces after a coalition may hold.
pub const OPTIONS: [&str; 7] = ["size", "total", "unbounded", "modes", "recall", "randomised", "fallback"];

/// The most modes that a search may use.
pub const MAX_MODES: usize = 16;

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
            self.check_sketch(sketch, bounds, span)?;
        }
        Ok(Coalition { members, bounds, span })
    }

    /// Checks that the given rules of a sketch are of the kind that the coalition at `span` searches for.
    fn check_sketch(&mut self, sketch: &Declared, bounds: Option<Bounds>, span: Span) -> Compiled<()> {
        let recall = sketch.strategy.rules.first().map(|rule| matches!(rule.guard, Guard::History(_)));
        let (problem, help) = match (bounds.map(|bounds| bounds.recall), recall) {
            (None, _) => ("needs a bound on its size", "add `{size<=k}` after `>>`"),
            (Some(false), Some(true)) => ("has recall, but the search has none", "add `recall` in the braces"),
            (Some(true), Some(false)) => ("is memoryless, but the search has recall", "remove `recall`"),
            _ => return self.check_modes(sketch, bounds.map_or(1, |bounds| bounds.modes), span),
        };
        let error = Diagnostic::error(format!("the sketch `{}` {problem}", sketch.name));
        Err(self.report(error.at(span).help(help)))
    }

    /// Checks that a sketch names only the `modes` of its search.
    fn check_modes(&mut self, sketch: &Declared, modes: usize, span: Span) -> Compiled<()> {
        let named = sketch.strategy.rules.iter().zip(&sketch.rule_spans);
        let greatest = named.filter_map(|(rule, &span)| Some((rule.modes().max()?.index(), span)));
        let Some((mode, rule)) = greatest.max_by_key(|&(mode, _)| mode).filter(|&(mode, _)| mode >= modes) else {
            return Ok(());
        };
        let searched = if modes == 1 { "has no modes".into() } else { format!("has only `@0` to `@{}`", modes - 1) };
        let help = match mode < MAX_MODES {
            true => format!("write `modes<={}` in the braces", mode + 1),
            false => format!("number its modes from `@0` up, and write `modes<=m`, where m is at most {MAX_MODES}"),
        };
        let error =
            Diagnostic::error(format!("the sketch `{}` names `@{mode}`, but the search {searched}", sketch.name));
        Err(self.report(error.at(span).secondary(rule, format!("this rule names `@{mode}`")).help(help)))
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
        let (mut size, mut total, mut modes, mut unbounded) = (None, None, None, None);
        let (mut recall, mut randomised, mut fallback) = (false, false, false);
        all(options.iter().map(|option| {
            let (word, limit) = match &option.kind {
                Written::Infix(Infix::AtMost, sides) => (&sides[0], Some(&sides[1])),
                _ => (option, None),
            };
            let word = self.spelling(word.span);
            let repeated = match (word.as_str(), limit) {
                ("size", Some(limit)) => size.replace(limit).is_some(),
                ("total", Some(limit)) => total.replace(limit).is_some(),
                ("modes", Some(limit)) => modes.replace(limit).is_some(),
                ("unbounded", None) => unbounded.replace(option).is_some(),
                ("recall", None) => std::mem::replace(&mut recall, true),
                ("randomised" | "randomized", None) => std::mem::replace(&mut randomised, true),
                ("fallback", None) => std::mem::replace(&mut fallback, true),
                _ => {
                    let error = Diagnostic::error(
                        "expected `size<=k`, `total<=k`, `unbounded`, `modes<=m`, `recall`, `randomised` or `fallback`",
                    );
                    return Err(self.report(error.at(option.span).suggest(&word, OPTIONS)));
                }
            };
            if repeated { self.fail(option.span, format!("`{word}` is given twice")) } else { Ok(()) }
        }))?;
        let conflict = match (unbounded, modes) {
            (Some(word), _) if size.is_some() => {
                Some((word.span, "`unbounded` takes the place of `size<=k`", "remove one of the two"))
            }
            (Some(word), _) if recall => Some((
                word.span,
                "`unbounded` does not combine with `recall`",
                "write `size<=k` for `unbounded`, or `modes<=m` for `recall`",
            )),
            (_, Some(_)) if recall => Some((span, "modes and `recall` do not mix", "remove `modes<=m` or `recall`")),
            (None, _) if size.is_none() && total.is_none() => Some((
                span,
                "a search for natural strategies needs a bound on their size",
                if recall {
                    "add `size<=k` or `total<=k` in the braces"
                } else {
                    "add `size<=k`, `total<=k` or `unbounded` in the braces"
                },
            )),
            _ => None,
        };
        if let Some((span, problem, help)) = conflict {
            return Err(self.report(Diagnostic::error(problem).at(span).help(help)));
        }
        let [size, total] = [size, total].map(|limit| {
            limit.map(|limit| match self.integer(limit)? {
                bound if bound >= 1 => Ok(bound as usize),
                bound => self.fail(limit.span, format!("no strategy has size {bound}: the least is 1")),
            })
        });
        let modes = modes.map_or(Ok(1), |limit| self.mode_count(limit));
        Ok(Bounds { size: size.transpose()?, total: total.transpose()?, recall, randomised, fallback, modes: modes? })
    }

    /// The `m` of `modes<=m`.
    fn mode_count(&mut self, limit: &'a syntax::Expr) -> Compiled<usize> {
        let error = match self.integer(limit)? {
            count if count < 1 => Diagnostic::error(format!("no strategy has {count} modes: the least is 1"))
                .note("a list that names no mode stays in `@0`"),
            count if count > MAX_MODES as i64 => {
                Diagnostic::error(format!("a search with {count} modes is unsupported: the most is {MAX_MODES}"))
                    .help("lower the bound; a declared strategy may have more modes")
            }
            count => return Ok(count as usize),
        };
        Err(self.report(error.at(limit.span)))
    }

    /// On a pomdp, refuses a query with several objectives whose strategies are unrestricted, unless synthesis is going
    /// to restrict them. They would see the hidden part of the state.
    pub fn admit_on_pomdp(&mut self, coalition: Option<&Coalition>, span: Span) -> Compiled<()> {
        let is_restricted = coalition.is_some_and(|coalition| {
            coalition.bounds.is_some() || coalition.members.iter().all(|member| member.strategy.is_some())
        });
        if is_restricted || self.context.synthesised == Some(span) || self.in_property(span)?.kind != ModelKind::Pomdp {
            return Ok(());
        }
        let what = "several objectives, ratios and `R(path)`";
        let error =
            Diagnostic::error(format!("{what} are unsupported for unrestricted strategies on a pomdp")).at(span);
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
