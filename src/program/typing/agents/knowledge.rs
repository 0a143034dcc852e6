//! Type-checks the operators of knowledge.

use crate::program::typing::scope::{Compiled, Scope};
use crate::program::{FormulaKind, Type};
use crate::syntax;

impl<'a> Scope<'a> {
    pub fn knows(&mut self, player: &'a syntax::Expr, claim: &'a syntax::Expr) -> Compiled<FormulaKind> {
        let word = self.spelling(player.bare().span);
        let (player, claim) = (self.player_or_bound(&word, player.span), self.typed(claim, Type::Bool));
        self.require_observables(player?)?;
        Ok(FormulaKind::Knows { player: player?, claim: Box::new(claim?) })
    }
}
