//! Resolves the names of players and actions.

use crate::diagnostic::{Diagnostic, Span, listing};
use crate::game::{ActionId, PlayerId};
use crate::program::FormulaKind;
use crate::program::typing::families::unequal_ranges;
use crate::program::typing::scope::{Compiled, Scope};
use crate::syntax::{self, Name};

/// A member of a coalition, with its player and its strategy named in full.
pub struct NamedMember<'a> {
    pub player: Name,
    pub strategy: Option<Name>,
    pub options: &'a Option<Vec<syntax::Expr>>,
}

impl<'a> Scope<'a> {
    /// Resolves a player that is given by name, by position, or by a quantifier's variable.
    pub fn player(&mut self, name: &str, span: Span) -> Compiled<PlayerId> {
        let model = self.in_property(span)?;
        let name = &*match self.context.bound.iter().rfind(|(bound, _)| *bound == name) {
            Some((_, position)) => position.to_string().into(),
            None => self.computed(name, span)?,
        };
        self.players.get(name).copied().or_else(|| model.player(name)).ok_or_else(|| {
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

    /// The members that are `written`, with their numbers and ranges worked out.
    pub fn named_members(&mut self, written: &'a [syntax::Member]) -> Compiled<Vec<NamedMember<'a>>> {
        let mut members = Vec::new();
        for syntax::Member { player, strategy, options } in written {
            let players = self.names_of(player)?;
            let strategies = strategy.as_ref().map(|name| self.names_of(name)).transpose()?;
            if let Some((name, names)) = strategy.as_ref().zip(strategies.as_ref())
                && names.len() != players.len()
            {
                return Err(self.report(unequal_ranges((player.span, players.len()), (name.span, names.len()))));
            }
            let mut strategies = strategies.into_iter().flatten();
            members.extend(players.into_iter().map(|player| NamedMember {
                player,
                strategy: strategies.next(),
                options,
            }));
        }
        Ok(members)
    }

    pub fn action(&mut self, name: &str, span: Span) -> Compiled<ActionId> {
        let model = self.in_property(span)?;
        let name = &*self.computed(name, span)?;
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
        self.action(&self.spelling(action.bare().span), action.bare().span).map(FormulaKind::Enabled)
    }
}
