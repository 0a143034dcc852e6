//! Resolves the names of players and actions.

use crate::diagnostic::{Diagnostic, Span, listing};
use crate::game::{ActionId, PlayerId};
use crate::program::FormulaKind;
use crate::program::typing::scope::{Compiled, Scope};
use crate::syntax;

impl Scope<'_> {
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

    /// Resolves a player that is given by name, by position, or by a quantifier's variable.
    pub fn player_or_bound(&mut self, word: &str, span: Span) -> Compiled<PlayerId> {
        let position = self.context.bound.iter().rfind(|(bound, _)| *bound == word).map(|(_, value)| value.to_string());
        self.player(position.as_deref().unwrap_or(word), span)
    }
}
