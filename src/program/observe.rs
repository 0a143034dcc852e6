//! What each player can see: its `observe` line, else a pomdp's observables, else the labels.

use std::sync::Arc;

use index_vec::{IndexVec, index_vec};

use super::scope::{Checked, Meaning, Reported, Scope, Table, all, clash};
use super::{ModelKind, Observable, Type};
use crate::diagnostic::{Diagnostic, Span};
use crate::game::PlayerId;
use crate::syntax::{self, ExprKind as Written, Infix, Item, Tree};

/// By their spelling without spaces and outer parentheses.
pub type Observables = Table<String, Observable>;

#[derive(Clone, Default)]
pub struct Sight {
    pub observables: Arc<Observables>,
    /// Its `observe` line.
    pub line: Option<Span>,
    /// Whether a declared strategy may test nothing else.
    pub is_binding: bool,
    /// Why some observables are missing. That matters only to properties that depend on them.
    pub errors: Option<Vec<Diagnostic>>,
}

impl<'a> Scope<'a> {
    /// Returns the errors of the `observe` lines that count: of a player's lines, that of the last tree.
    pub fn settle_sights(&mut self, trees: &[&'a Tree], is_pomdp: bool, players: usize) -> Vec<Diagnostic> {
        let mut lines: IndexVec<PlayerId, Option<&syntax::Observe>> = index_vec![None; players];
        for item in trees.iter().flat_map(|tree| &tree.items) {
            let Item::Observe(line) = item else { continue };
            let span = line.player.span;
            let Ok(player) = self.player(&line.player.text, span) else { continue };
            if let Some(first) = lines[player].replace(line).filter(|first| first.player.span.file == span.file) {
                self.report(clash("this player has two `observe` lines", first.player.span, span));
            }
        }
        let mut diagnostics = self.take_diagnostics();
        self.sights = index_vec![Sight::default(); players];
        let observables = if is_pomdp { self.declared_observables() } else { self.labels() };
        let usual = self.sight(observables, None);
        for (player, line) in lines.into_iter_enumerated() {
            let Some(line) = line else {
                self.sights[player] = usual.clone();
                continue;
            };
            let observables = line.items.iter().map(|item| Ok((self.key(item), self.observable(item)?))).collect();
            self.sights[player] = self.sight(observables, Some(line.player.span));
            diagnostics.extend(self.sights[player].errors.iter().flatten().cloned());
        }
        diagnostics
    }

    fn sight(&mut self, observables: Vec<Checked<(String, Observable)>>, line: Option<Span>) -> Sight {
        let errors = self.take_diagnostics();
        let is_whole = errors.is_empty() && all(observables.iter().cloned()).is_ok();
        Sight {
            observables: Arc::new(observables.into_iter().flatten().collect()),
            line,
            is_binding: line.is_some() || self.model.is_some_and(|model| model.kind == ModelKind::Pomdp),
            errors: (!is_whole).then_some(errors),
        }
    }

    fn declared_observables(&self) -> Vec<Checked<(String, Observable)>> {
        let declared = self.model.iter().flat_map(|model| &model.observables).filter(|(_, expr)| expr.ty != Type::Real);
        declared
            .map(|(text, expr)| Ok((text.clone(), Observable { text: text.clone(), value: expr.clone().into() })))
            .collect()
    }

    fn labels(&mut self) -> Vec<Checked<(String, Observable)>> {
        let mut labels = Vec::new();
        for (name, (span, meaning)) in self.quoted.clone() {
            if let Meaning::Label(_) = meaning {
                let text = format!("\"{name}\"");
                match self.expand(span, meaning, span) {
                    Ok(value) if !value.is_local() => {}
                    value => labels.push(value.map(|value| (text.clone(), Observable { text, value }))),
                }
            }
        }
        labels
    }

    fn observable(&mut self, item: &'a syntax::Expr) -> Checked<Observable> {
        let value = self.formula(item)?;
        let is_nameable = match &item.bare().kind {
            Written::Name(name) => matches!(self.names.get(name.as_str()), Some((_, Meaning::Variable(..)))),
            kind => matches!(kind, Written::Quoted(_)),
        };
        if !value.is_local() {
            return self.fail(item.span, "a player can observe the current state, but no claim about other states");
        } else if value.ty != Type::Bool && !(value.ty == Type::Int && is_nameable) {
            let error = Diagnostic::error("only Booleans and integer variables can be observed").at(item.span);
            return Err(self.report(error.help("observe a comparison, in parentheses: `(x+y > 2)`")));
        }
        Ok(Observable { text: self.leaf_text(item), value })
    }

    fn key(&self, written: &syntax::Expr) -> String {
        let spelling = self.spelling(written.bare().span);
        let pieces = spelling.split('"').enumerate();
        let pieces = pieces.map(|(index, piece)| if index % 2 == 0 { piece.replace(' ', "") } else { piece.into() });
        pieces.collect::<Vec<_>>().join("\"")
    }

    /// Text that is one operand wherever it stands in a condition.
    pub fn leaf_text(&self, written: &syntax::Expr) -> String {
        let text = self.spelling(written.bare().span);
        match written.bare().kind {
            Written::Name(_) | Written::Quoted(_) | Written::Call(..) | Written::Bool(_) => text,
            _ => format!("({text})"),
        }
    }

    pub fn require_sight(&mut self, player: PlayerId) -> Checked<()> {
        let Some(errors) = self.sights.get(player).and_then(|sight| sight.errors.clone()) else { return Ok(()) };
        self.repeat(errors);
        Err(Reported)
    }

    /// How the player's atom is printed, if this is one.
    pub fn atom(&mut self, player: PlayerId, written: &'a syntax::Expr) -> Option<String> {
        let seen = |scope: &Self, written, ty| {
            let observable = scope.sights.get(player)?.observables.get(&scope.key(written))?;
            (observable.value.ty == ty).then(|| observable.text.clone())
        };
        if let Some(text) = seen(self, written, Type::Bool) {
            return Some(text);
        }
        use Infix::{AtLeast, AtMost, Equal, Greater, Less, NotEqual};
        let Written::Infix(Equal | NotEqual | Less | AtMost | AtLeast | Greater, sides) = &written.bare().kind else {
            return None;
        };
        let other = &sides[1 - sides.iter().position(|side| seen(self, side, Type::Int).is_some())?];
        let other = self.formula(other).ok()?;
        let is_constant = other.expr()?.find_leaf(|leaf| matches!(leaf, super::ExprKind::Variable(_))).is_none();
        is_constant.then(|| self.spelling(written.bare().span))
    }
}
