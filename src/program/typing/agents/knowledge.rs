//! Type-checks the operators of knowledge.

use crate::diagnostic::Span;
use crate::game::PlayerId;
use crate::program::typing::scope::{Compiled, Scope, all};
use crate::program::{FormulaKind, Knowledge, Type};
use crate::syntax::{self, ExprKind as Written};

impl<'a> Scope<'a> {
    /// Checks a call of `function`, which is `knows`, `knows_together` or `knows_commonly`.
    pub fn knows(&mut self, function: &str, group: &'a syntax::Expr, claim: &'a syntax::Expr) -> Compiled<FormulaKind> {
        let kind = match function {
            "knows_together" => Knowledge::Distributed,
            "knows_commonly" => Knowledge::Common,
            _ => Knowledge::Mutual,
        };
        let (group, claim) = (self.group(group), self.typed(claim, Type::Bool));
        Ok(FormulaKind::Knows { kind, group: group?, claim: Box::new(claim?) })
    }

    /// Resolves `{a,b}`, or one player without braces. A player may be named twice, as in `{i,j}` under two
    /// quantifiers.
    fn group(&mut self, written: &'a syntax::Expr) -> Compiled<Vec<PlayerId>> {
        self.in_property(written.span)?;
        let mut players = match &written.bare().kind {
            Written::Players(names) => {
                let names = all(names.iter().map(|name| self.names_of(name)))?.concat();
                all(names.iter().map(|name| self.observer(&name.text, name.span)))?
            }
            _ => vec![self.observer(&self.spelling(written.bare().span), written.bare().span)?],
        };
        players.sort_unstable();
        players.dedup();
        Ok(players)
    }

    fn observer(&mut self, word: &str, span: Span) -> Compiled<PlayerId> {
        let player = self.player(word, span)?;
        self.require_observables(player).and(Ok(player))
    }
}
