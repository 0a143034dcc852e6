//! What each player observes: the items of its `observe` line, or else the observables of a pomdp, or else all labels.
//! The atoms of its strategies come from these.

use std::sync::Arc;

use index_vec::{IndexVec, index_vec};

use crate::diagnostic::{Diagnostic, Span};
use crate::game::PlayerId;
use crate::program::typing::scope::{Binding, Compiled, PlayerObservables, Reported, Scope, all, duplicate};
use crate::program::wording::unspaced;
use crate::program::{ExprKind, Formula, Model, ModelKind, Observable, SimpleComparison, Type};
use crate::strategy::Relation;
use crate::syntax::{self, ExprKind as Written, Infix, Item, Observed};

impl<'a> Scope<'a> {
    /// Fills in what each player observes, and returns the errors of the `observe` lines that are in force. A line in a
    /// later file replaces the player's line in an earlier one.
    pub fn resolve_observables(&mut self, model: &Model) -> Vec<Diagnostic> {
        let (trees, players) = (self.trees.clone(), &model.players);
        let mut lines: IndexVec<PlayerId, Option<&syntax::Observe>> = index_vec![None; players.len()];
        for item in trees.iter().flat_map(|tree| &tree.items) {
            let Item::Observe(line) = item else { continue };
            let span = line.player.span;
            let Ok(player) = self.player(&line.player.text, span) else { continue };
            if let Some(first) = lines[player].replace(line).filter(|first| first.player.span.file == span.file) {
                self.report(duplicate("this player has two `observe` lines", first.player.span, span));
            }
        }
        let mut diagnostics = self.take_diagnostics();
        self.observed = index_vec![PlayerObservables::default(); players.len()];
        let observables = if model.kind == ModelKind::Pomdp { self.declared_observables() } else { self.labels() };
        let default = self.player_observables(observables, None);
        for (player, line) in lines.into_iter_enumerated() {
            let Some(line) = line else {
                self.observed[player] = default.clone();
                continue;
            };
            let observables = line.items.iter().flat_map(|item| self.observed_by(item)).collect();
            self.observed[player] = self.player_observables(observables, Some(line.player.span));
            diagnostics.extend(self.observed[player].errors.iter().flatten().cloned());
        }
        diagnostics
    }

    fn player_observables(
        &mut self,
        observables: Vec<Compiled<(String, Observable)>>,
        line: Option<Span>,
    ) -> PlayerObservables {
        let errors = self.take_diagnostics();
        let is_complete = errors.is_empty() && all(observables.iter().cloned()).is_ok();
        PlayerObservables {
            observables: Arc::new(observables.into_iter().flatten().collect()),
            line,
            atoms_only: line.is_some() || self.model.is_some_and(|model| model.kind == ModelKind::Pomdp),
            errors: (!is_complete).then_some(errors),
        }
    }

    fn observed_by(&mut self, item: &'a Observed) -> Vec<Compiled<(String, Observable)>> {
        match item {
            Observed::Everything => self.everything(),
            Observed::One(item) => vec![self.observable(item).map(|observable| (self.key(item), observable))],
        }
    }

    /// Every variable, and then every label.
    pub fn everything(&mut self) -> Vec<Compiled<(String, Observable)>> {
        let mut observables = Vec::new();
        for (name, (span, binding)) in self.names.clone() {
            if matches!(binding, Binding::Variable(id, _) if !self.model.is_some_and(|model| model.is_auxiliary(id))) {
                let value = self.expand(span, binding, span);
                observables.push(value.map(|value| (name.to_string(), Observable::named(name.to_string(), value))));
            }
        }
        observables.extend(self.labels());
        observables
    }

    fn declared_observables(&self) -> Vec<Compiled<(String, Observable)>> {
        let declared = self.model.iter().flat_map(|model| &model.observables).filter(|(_, expr)| expr.ty != Type::Real);
        declared.map(|(text, expr)| Ok((text.clone(), Observable::named(text.clone(), expr.clone().into())))).collect()
    }

    /// The labels that depend on the current state alone, as observables.
    fn labels(&mut self) -> Vec<Compiled<(String, Observable)>> {
        let mut labels = Vec::new();
        for (name, (span, binding)) in self.quoted.clone() {
            if let Binding::Label(_) = binding {
                let text = format!("\"{name}\"");
                match self.lookup_quoted(name, span) {
                    Ok(value) if !value.is_local() || value.ty == Type::Real => {}
                    value => labels.push(value.map(|value| (text.clone(), Observable::named(text, value)))),
                }
            }
        }
        labels
    }

    fn observable(&mut self, item: &'a syntax::Expr) -> Compiled<Observable> {
        let value = self.formula(item)?;
        let is_nameable = match &item.bare().kind {
            Written::Name(name) => matches!(self.names.get(name.as_str()), Some((_, Binding::Variable(..)))),
            kind => matches!(kind, Written::Quoted(_)),
        };
        if !value.is_local() {
            return self.fail(item.span, "a player can observe the current state, but no claim about other states");
        } else if value.ty != Type::Bool && !(value.ty == Type::Int && is_nameable) {
            let error = Diagnostic::error("only Booleans and integer variables can be observed").at(item.span);
            return Err(self.report(error.help("observe a comparison, in parentheses: `(x+y > 2)`")));
        }
        Ok(self.as_operand(item, value))
    }

    /// The text by which an observable is recognised in a condition: without outer parentheses, and without spaces
    /// outside quotes.
    fn key(&self, written: &syntax::Expr) -> String {
        unspaced(&self.spelling(written.bare().span))
    }

    /// The observable that is `written`, with a text that is one operand wherever it stands in a condition.
    pub fn as_operand(&self, written: &syntax::Expr, value: Formula) -> Observable {
        let text = self.spelling(written.bare().span);
        let text = match written.bare().kind {
            Written::Name(_) | Written::Quoted(_) | Written::Call(..) | Written::Bool(_) => text,
            _ => format!("({text})"),
        };
        Observable { text, value, comparison: self.simple_comparison(written), needs_brackets: false }
    }

    fn simple_comparison(&self, written: &syntax::Expr) -> Option<SimpleComparison> {
        let (relation, left, right) = comparison(written)?;
        let mut unsigned = right;
        while let Written::Negate(operand) = &unsigned.kind {
            unsigned = operand;
        }
        let is_word = |side: &syntax::Expr| match &side.kind {
            Written::Decimal(digits) => !digits.contains(['.', '+', '-']),
            kind => matches!(kind, Written::Name(_) | Written::Integer(_) | Written::Bool(_)),
        };
        let is_simple = is_word(left) && is_word(unsigned) && !self.spelling(written.bare().span).contains(' ');
        is_simple.then(|| SimpleComparison {
            left: self.spelling(left.span),
            relation,
            right: self.spelling(right.span),
        })
    }

    /// Fails with the errors in what `player` observes, if there are any.
    pub fn require_observables(&mut self, player: PlayerId) -> Compiled<()> {
        let Some(errors) = self.observed.get(player).and_then(|observed| observed.errors.clone()) else {
            return Ok(());
        };
        self.repeat(errors);
        Err(Reported)
    }

    /// The atom of `player` that is `written`, if there is one: a Boolean observable, or a comparison of an observed
    /// integer with a constant.
    pub fn atom(&mut self, player: PlayerId, written: &'a syntax::Expr) -> Option<AtomKind> {
        let observed = |scope: &Self, written, ty| {
            let observable = scope.observed.get(player)?.observables.get(&scope.key(written))?;
            (observable.value.ty == ty).then(|| observable.clone())
        };
        if let Some(observable) = observed(self, written, Type::Bool) {
            return Some(AtomKind::Boolean(observable));
        }
        let (_, left, right) = comparison(written)?;
        let mut ways = [(left, right), (right, left)].into_iter();
        let (_, other) = ways.find(|&(side, _)| observed(self, side, Type::Int).is_some())?;
        let other = self.formula(other).ok()?;
        let is_constant = other.expr()?.find_leaf(|leaf| matches!(leaf, ExprKind::Variable(_))).is_none();
        is_constant.then_some(AtomKind::Threshold)
    }

    /// What a strategy tests where its condition has the leaf `written`, whose meaning is `value`.
    pub fn tested(&self, written: &syntax::Expr, value: Formula, atom: Option<AtomKind>) -> Observable {
        match atom {
            None => self.as_operand(written, value),
            Some(AtomKind::Boolean(observable)) => Observable { value, ..observable },
            Some(AtomKind::Threshold) => {
                let text = self.spelling(written.bare().span);
                let needs_brackets = !text.ends_with([')', '"']);
                Observable { text, value, comparison: self.simple_comparison(written), needs_brackets }
            }
        }
    }
}

/// The two kinds of atom that a player has.
pub enum AtomKind {
    /// This Boolean observable.
    Boolean(Observable),
    /// A comparison of an observed integer with a constant.
    Threshold,
}

/// The relation and the two sides of a comparison.
fn comparison(written: &syntax::Expr) -> Option<(Relation, &syntax::Expr, &syntax::Expr)> {
    let Written::Infix(infix, sides) = &written.bare().kind else { return None };
    let relation = match infix {
        Infix::Less => Relation::Less,
        Infix::AtMost => Relation::AtMost,
        Infix::Equal => Relation::Equal,
        Infix::NotEqual => Relation::NotEqual,
        Infix::AtLeast => Relation::AtLeast,
        Infix::Greater => Relation::Greater,
        _ => return None,
    };
    Some((relation, &sides[0], &sides[1]))
}
