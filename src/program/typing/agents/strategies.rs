//! Type-checks declared strategies and sketches, and turns them into lists of rules.

use std::mem::take;
use std::sync::Arc;

use super::observables::AtomKind;
use crate::automata::Regex;
use crate::diagnostic::{Diagnostic, Span, listing};
use crate::game::{ActionDistribution, ActionId, PlayerId};
use crate::number::Rational;
use crate::program::typing::scope::{Compiled, OrderedMap, Reported, Scope, all, duplicate};
use crate::program::{Declared, Test, Type, rounded_input};
use crate::strategy::{Condition, Guard, Mode, Rule, Strategy};
use crate::syntax::{self, ExprKind as Written, Infix, Name, RegexKind, RuleKind};

/// The greatest number of a mode in a declared strategy.
const GREATEST_MODE: u16 = u16::MAX;

/// Checks the rules of one strategy, and collects the leaves of their conditions in `tests`.
struct RuleCompiler<'s, 'a> {
    scope: &'s mut Scope<'a>,
    player: PlayerId,
    /// The place of the strategy's first rule with recall, if it has one.
    with_recall: Option<Span>,
    tests: &'s mut OrderedMap<String, Test>,
}

impl<'a> Scope<'a> {
    /// The strategy called `name`, for `<<player=name>>`.
    pub fn strategy_for(&mut self, name: &Name, player: PlayerId) -> Compiled<Arc<Declared>> {
        let Some(&(definition, written)) = self.strategies.get(name.text.as_str()) else {
            let error = Diagnostic::error(format!("unknown strategy `{}`", name.text)).at(name.span);
            return Err(self.report(error.suggest(&name.text, self.candidates(&self.strategies))));
        };
        if self.open_strategies.contains(&definition) {
            return Err(self.cycle(definition, name.span));
        }
        let declared = match self.checked_strategies.get(&definition) {
            Some(declared) => declared.clone(),
            None => {
                self.count_expanded(written.span.range().len(), name.span)?;
                self.strategy(written)?
            }
        };
        if declared.player != player {
            let players = &self.in_property(name.span)?.players;
            let (owner, other) = (&players[declared.player], &players[player]);
            let error = Diagnostic::error(format!("`{}` is a strategy for `{owner}`, not for `{other}`", name.text));
            return Err(self.report(error.at(name.span).secondary(written.player.span, "declared here")));
        }
        Ok(declared)
    }

    pub fn strategy(&mut self, written: &'a syntax::Strategy) -> Compiled<Arc<Declared>> {
        let player = self.player(&written.player.text, written.player.span)?;
        if self.observed.get(player).is_some_and(|observed| observed.atoms_only) {
            self.require_observables(player)?;
        }
        let (context, raised) = (take(&mut self.context), self.raised.len());
        self.open_strategies.push(written.name.span);
        let with_recall = written.rules.iter().find(|rule| matches!(rule.kind, RuleKind::History(..)));
        let (with_recall, tests) = (with_recall.map(|rule| rule.span), &mut OrderedMap::default());
        let declared = RuleCompiler { scope: self, player, with_recall, tests }.check(written);
        self.open_strategies.pop();
        self.context = context;
        let declared = Arc::new(declared?);
        // A strategy with a diagnostic is not cached, so that each property that uses it gets that diagnostic.
        if self.raised.len() == raised {
            self.checked_strategies.insert(written.name.span, declared.clone());
        }
        Ok(declared)
    }

    /// The mode that is written `text`, as in `@1`.
    pub(super) fn mode_number(&mut self, text: &str, span: Span) -> Compiled<Mode> {
        text[1..].parse().map(|number: u16| Mode::new(number.into())).map_err(|_| {
            let error = Diagnostic::error(format!("the number of a mode may be at most {GREATEST_MODE}")).at(span);
            self.report(error.help("number the modes `@0`, `@1` and so on"))
        })
    }
}

impl<'a> RuleCompiler<'_, 'a> {
    fn check(mut self, written: &'a syntax::Strategy) -> Compiled<Declared> {
        let is_hole = |rule: &syntax::Rule| matches!(rule.kind, RuleKind::Hole);
        let (holes, given): (Vec<_>, Vec<_>) = written.rules.iter().partition(|rule| is_hole(rule));
        if let [first, second, ..] = holes[..] {
            return Err(self.scope.report(duplicate("a sketch has one `...;` at most", first.span, second.span)));
        }
        let rules = all(given.iter().map(|rule| self.rule(rule)))?;
        let is_closed = !written.rules.last().is_some_and(is_hole);
        let mut earlier = rules.iter().zip(&given).take(rules.len().saturating_sub(usize::from(is_closed)));
        if let Some((_, early)) = earlier.find(|(rule, _)| rule.distribution == ActionDistribution::Uniform) {
            let error = Diagnostic::error("only the last rule may pick fairly, with `*`").at(early.span);
            let help = "name actions here, as in `1/2 : a + 1/2 : b`, or let a last rule `true -> *;` cover this case";
            return Err(self.scope.report(error.help(help)));
        }
        if is_closed {
            let span = given.last().map_or(written.name.span, |rule| rule.span);
            self.check_last(rules.last(), span)?;
        }
        Ok(Declared {
            name: written.name.text.clone(),
            player: self.player,
            strategy: Strategy { rules },
            tests: take(self.tests).into_values().collect(),
            hole: written.rules.iter().position(is_hole),
            span: written.span,
            rule_spans: given.iter().map(|rule| rule.span).collect(),
        })
    }

    /// Checks that a strategy ends with a default rule: one whose condition always holds, and that is not randomised.
    fn check_last(&mut self, rule: Option<&Rule>, span: Span) -> Compiled<()> {
        let recall = self.with_recall.is_some();
        let always = if recall { "{true}*" } else { "true" };
        let problem = match rule {
            None => "a strategy needs at least one rule".to_owned(),
            Some(rule) if rule.guard != Guard::always(recall) => format!("the last rule must begin `{always} ->`"),
            Some(rule) if rule.distribution.coin().is_some() => "the last rule cannot be randomised".to_owned(),
            Some(_) => return Ok(()),
        };
        let help = format!("append `{always} -> ACTION;`, with an action that the player can always take");
        Err(self.scope.report(Diagnostic::error(problem).at(span).help(help)))
    }

    fn rule(&mut self, written: &'a syntax::Rule) -> Compiled<Rule> {
        let (guard, distribution, next_mode) = match (&written.kind, self.with_recall) {
            (RuleKind::State(condition, ..), Some(other)) => {
                let text = self.scope.spelling(condition.span);
                let regex = if text == "true" { "{true}*".to_owned() } else { format!("{{true}}* . {{{text}}}") };
                let error = Diagnostic::error("a strategy with recall cannot have a bare condition")
                    .at(condition.span)
                    .secondary(other, "this rule has recall");
                return Err(self.scope.report(error.help(format!("write `{regex}`"))));
            }
            (RuleKind::State(condition, distribution, next_mode), None) => {
                (self.condition(condition).map(Guard::State), distribution, next_mode)
            }
            (RuleKind::History(regex, distribution, next_mode), _) => {
                (self.regex(regex).map(Guard::History), distribution, next_mode)
            }
            (RuleKind::Hole | RuleKind::Error, _) => return Err(Reported),
        };
        let distribution = self.distribution(distribution, written.span);
        let next_mode = next_mode.as_ref().map(|mode| self.mode(&mode.text, mode.span)).transpose();
        Ok(Rule { guard: guard?, distribution: distribution?, next_mode: next_mode? })
    }

    fn mode(&mut self, text: &str, span: Span) -> Compiled<Mode> {
        if let Some(rule) = self.with_recall {
            let mut error = Diagnostic::error("a strategy with recall cannot have modes").at(span);
            if !rule.range().contains(&span.range().start) {
                error = error.secondary(rule, "this rule has recall");
            }
            let help = "remember with regular expressions alone, or with modes and bare conditions alone";
            return Err(self.scope.report(error.help(help)));
        }
        self.scope.mode_number(text, span)
    }

    fn nested<T>(&mut self, span: Span, check: impl FnOnce(&mut RuleCompiler<'_, 'a>) -> Compiled<T>) -> Compiled<T> {
        let (player, with_recall, tests) = (self.player, self.with_recall, &mut *self.tests);
        self.scope.nested(span, |scope| check(&mut RuleCompiler { scope, player, with_recall, tests }))
    }

    fn regex(&mut self, written: &'a syntax::Regex) -> Compiled<Regex<Condition>> {
        self.nested(written.span, |list| list.regex_of_kind(written))
    }

    fn regex_of_kind(&mut self, written: &'a syntax::Regex) -> Compiled<Regex<Condition>> {
        match &written.kind {
            RegexKind::Letter(condition) => self.condition(condition).map(Regex::Letter),
            RegexKind::Star(operand) => Ok(Regex::Star(Box::new(self.regex(operand)?))),
            RegexKind::Concat(operands) => all(operands.iter().map(|each| self.regex(each))).map(Regex::Concat),
            RegexKind::Union(operands) => all(operands.iter().map(|each| self.regex(each))).map(Regex::Union),
            RegexKind::Error => Err(Reported),
        }
    }

    fn condition(&mut self, written: &'a syntax::Expr) -> Compiled<Condition> {
        self.nested(written.span, |list| list.condition_of_kind(written))
    }

    fn condition_of_kind(&mut self, written: &'a syntax::Expr) -> Compiled<Condition> {
        let atom = self.scope.atom(self.player, written);
        match &written.bare().kind {
            Written::Bool(true) => Ok(Condition::True),
            Written::Mode(text) => self.mode(text, written.bare().span).map(Condition::Mode),
            _ if atom.is_some() => self.leaf(written, atom),
            Written::Not(operand) => Ok(Condition::Not(Box::new(self.condition(operand)?))),
            Written::Infix(Infix::And, each) => all(each.iter().map(|each| self.condition(each))).map(Condition::And),
            Written::Infix(Infix::Or, each) => all(each.iter().map(|each| self.condition(each))).map(Condition::Or),
            _ => self.leaf(written, None),
        }
    }

    fn leaf(&mut self, written: &'a syntax::Expr, atom: Option<AtomKind>) -> Compiled<Condition> {
        let formula = self.scope.typed(written, Type::Bool)?;
        let is_atom = atom.is_some();
        let observable = self.scope.tested(written, formula, atom);
        let text = observable.text.clone();
        if let Some(observed) = self.scope.observed.get(self.player).filter(|observed| observed.atoms_only && !is_atom)
        {
            let seen = listing(observed.observables.values().map(|seen| format!("`{}`", seen.text)), "and");
            let mut error = Diagnostic::error(format!("the player cannot observe `{text}`")).at(written.span);
            error.secondary.extend(observed.line.map(|line| (line, "what it observes is declared here".to_owned())));
            return Err(self.scope.report(error.note(format!("it observes {seen}"))));
        }
        Ok(Condition::Atom(self.tests.insert_full(text, Test { observable, is_atom }).0))
    }

    fn distribution(&mut self, written: &'a syntax::ActionDistribution, span: Span) -> Compiled<ActionDistribution> {
        if let Some((weight, star)) = written.iter().find(|(_, name)| name.text == "*") {
            // As `1 : a` is just `a`, so `1 : *` is just `*`.
            let weight = weight.as_ref().map(|weight| self.scope.rational(weight)).transpose()?;
            if written.len() == 1 && weight.is_none_or(|(weight, _)| weight == Rational::ONE) {
                return Ok(ActionDistribution::Uniform);
            }
            let error = Diagnostic::error("the fair pick `*` cannot be part of a coin").at(star.span);
            return Err(self.scope.report(error.help("name actions here; `*` stands alone, as in `true -> *;`")));
        }
        let mut distribution: OrderedMap<ActionId, Rational> = OrderedMap::default();
        all(written.iter().map(|(weight, name)| {
            let action = self.own_action(name)?;
            let (probability, rounded) =
                weight.as_ref().map_or(Ok((Rational::ONE, None)), |weight| self.scope.rational(weight))?;
            self.scope.warnings.extend(rounded.map(|_| rounded_input("this coin", span)));
            if let Some(weight) = weight.as_ref().filter(|_| probability < Rational::ZERO) {
                return self.scope.fail(weight.span, "the probability of an action cannot be negative");
            }
            *distribution.entry(action).or_default() += probability;
            Ok(())
        }))?;
        distribution.retain(|_, probability| !probability.is_zero());
        match distribution.values().fold(Rational::ZERO, |sum, probability| sum + probability) {
            sum if sum == Rational::ONE => Ok(ActionDistribution::new(distribution.into_iter().collect())),
            sum => self.scope.fail(span, format!("the probabilities of this rule sum to {sum}, not to 1")),
        }
    }

    fn own_action(&mut self, name: &Name) -> Compiled<ActionId> {
        if let Some((module, number)) = name.text.split_once('#') {
            return self.scope.command_action(self.player, module, number, name.span);
        }
        let model = self.scope.in_property(name.span)?;
        let (action, own) = (self.scope.action(&name.text, name.span)?, &model.actions_of[self.player]);
        if own.binary_search(&action).is_ok() {
            return Ok(action);
        }
        let note = match listing(own.iter().map(|&action| format!("`{}`", model.actions[action])), "and") {
            _ if own.is_empty() => "none of its commands has a label".to_owned(),
            own => format!("its actions are {own}"),
        };
        let error = Diagnostic::error(format!("`{}` is no action of `{}`", name.text, model.players[self.player]));
        Err(self.scope.report(error.at(name.span).note(note)))
    }
}
