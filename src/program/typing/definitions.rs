//! Expands constants, formulas, labels and named properties, within limits on size and depth.
//!
//! A definition is checked when it is first used, so declarations may come in any order. The result is cached with its
//! errors, which are raised again at each use, so each property has all the errors that it depends on.

use std::mem::{replace, take};

use rustc_hash::{FxHashMap, FxHashSet};

use super::scope::{Binding, Compiled, DefinitionKey, Expansion, NameContext, Renaming, Reported, Scope};
use crate::diagnostic::{Diagnostic, Iteration, Span};
use crate::program::{Expr, ExprKind, ExprValue, Formula, Type, UncertainConstant};
use crate::syntax::{self, Item, MAX_DEPTH, Name, Tree};

/// How many symbols the formulas, quantifiers and renamings of a model, or of one property, may expand to. The same
/// limit holds for all cached definitions together.
const MAX_EXPANSION: usize = 5_000_000;

/// How many errors of one definition are raised again where it is used.
const REPEATED_ERRORS: usize = 20;

impl<'a> Scope<'a> {
    /// Checks the definitions of a tree, whether or not they are used. A constant without a value is an error only
    /// where it is used.
    pub fn check_definitions(&mut self, tree: &'a Tree) {
        let earlier = take(&mut self.raised);
        for item in &tree.items {
            let (name, binding) = match item {
                Item::Constant(constant) => (&constant.name, Binding::Constant(constant)),
                Item::Formula(formula) => (&formula.name, Binding::Formula(&formula.value)),
                Item::Label(label) => (&label.name, Binding::Label(&label.value)),
                _ => continue,
            };
            let expanded = self.expansions.expanded;
            self.define_dependencies(binding);
            let _ = self.expand(name.span, binding, name.span);
            self.expansions.expanded = expanded;
        }
        self.raised.retain(|&index| !self.diagnostics[index].undefined_constant);
        self.raised.extend(earlier);
    }

    /// Checks the definitions that `binding` depends on, in topological order and with an explicit stack. A long chain
    /// of definitions then needs no deep recursion, in whatever order it is written.
    pub fn define_dependencies(&mut self, binding: Binding<'a>) {
        let outer = (take(&mut self.raised), self.expansions.expanded);
        let (mut stack, mut seen) =
            (Vec::from_iter(self.uses(binding).map(|used| (used, false))), FxHashSet::default());
        while let Some((used @ (definition, binding), is_ready)) = stack.pop() {
            let key = self.key_of(definition, binding);
            let is_new = !self.expansions.known.contains_key(&key);
            if is_new && is_ready {
                self.define(key, binding);
            } else if is_new && seen.insert(definition) {
                stack.push((used, true));
                stack.extend(self.uses(binding).map(|used| (used, false)));
            }
        }
        (self.raised, self.expansions.expanded) = outer;
    }

    fn key_of(&self, definition: Span, binding: Binding<'a>) -> DefinitionKey {
        let is_renamed = self.context.renaming.is_some() && !matches!(binding, Binding::Constant(_));
        DefinitionKey { definition, is_renamed }
    }

    /// The definitions whose names occur in the text of `binding`.
    fn uses(&self, binding: Binding<'a>) -> impl Iterator<Item = (Span, Binding<'a>)> {
        let value = match binding {
            Binding::Variable(..) => None,
            Binding::Constant(constant) => constant.value.as_ref(),
            Binding::Formula(value) | Binding::Label(value) | Binding::Observable(value) | Binding::Named(value) => {
                Some(value)
            }
        };
        let names = value.into_iter().flat_map(|value| self.tree(value.span).names(value.span));
        let bindings = names.filter_map(|(name, is_quoted)| match is_quoted {
            true => self.quoted.get(name).or(self.observables.get(name)),
            false => self.names.get(name),
        });
        bindings.copied().filter(|(_, binding)| !matches!(binding, Binding::Variable(..)))
    }

    /// Empties the cache, and returns the definitions that have no error, by the span of their names.
    pub fn definitions(&mut self) -> FxHashMap<Span, Formula> {
        self.expansions
            .known
            .drain()
            .filter_map(|(key, expansion)| Some((key.definition, expansion?.formula.ok()?)))
            .collect()
    }

    /// Sets the module renaming under which names are read from now on.
    pub fn rename(&mut self, renaming: Option<Renaming<'a>>) {
        for key in self.expansions.renamed.drain(..) {
            self.expansions.known.remove(&key);
        }
        self.context.renaming = renaming;
    }

    /// The formula that the name declared at `definition` stands for, for a use at `span`.
    pub fn expand(&mut self, definition: Span, binding: Binding<'a>, span: Span) -> Compiled<Formula> {
        if let Binding::Variable(variable, ty) = binding {
            return Ok(Expr::new(ExprKind::Variable(variable), ty, span).into());
        }
        let key = self.key_of(definition, binding);
        // Under a renaming the formulas are new, so `check_definitions` has not been through their dependencies.
        if key.is_renamed && self.expansions.open == 0 && !self.expansions.known.contains_key(&key) {
            self.define_dependencies(binding);
        }
        let (symbols, height) = match self.expansions.known.get(&key) {
            Some(Some(expansion)) => (expansion.symbols, expansion.height),
            Some(None) => return Err(self.cycle(definition, span)),
            None => self.define(key, binding),
        };
        self.check_depth(self.expansions.depth + height, span)?;
        self.count_expanded(symbols, span)?;
        self.expansions.symbols += symbols;
        // A plain expression is shared between its uses. Any other formula is copied, and so takes memory.
        let is_copied = self.expansions.known[&key].iter().flat_map(|own| &own.formula).any(|own| own.expr().is_none());
        self.count_kept(if is_copied { symbols } else { 0 }, span)?;
        let expansion = self.expansions.known[&key].clone().expect("a finished expansion");
        self.raised.extend(expansion.errors);
        expansion.formula.map(|formula| formula.at(span))
    }

    pub fn cycle(&mut self, definition: Span, span: Span) -> Reported {
        let error = Diagnostic::error(format!("`{}` is defined in terms of itself", self.spelling(definition)));
        self.report(error.at(span).label("used here").secondary(definition, "while this is being worked out"))
    }

    /// Checks a definition in a context of its own and caches it. Returns its number of symbols and its height.
    fn define(&mut self, key: DefinitionKey, binding: Binding<'a>) -> (usize, u32) {
        self.expansions.known.insert(key, None);
        self.expansions.renamed.extend(key.is_renamed.then_some(key));
        let renaming = self.context.renaming.clone().filter(|_| key.is_renamed);
        let admits_uncertain = matches!(binding, Binding::Constant(_) | Binding::Formula(_));
        let context = NameContext { renaming, prefers_labels: true, admits_uncertain, ..NameContext::default() };
        let context = replace(&mut self.context, context);
        let outer = (take(&mut self.raised), take(&mut self.expansions.symbols), take(&mut self.expansions.expanded));
        let deepest = replace(&mut self.expansions.deepest, self.expansions.depth);
        self.expansions.open += 1;
        let formula = match binding {
            Binding::Constant(constant) => self.define_constant(constant).map(Formula::from),
            Binding::Label(value) => self.typed(value, Type::Bool),
            Binding::Formula(value) | Binding::Observable(value) | Binding::Named(value) => self.formula(value),
            Binding::Variable(..) => unreachable!("a variable has no definition"),
        };
        self.expansions.open -= 1;
        let mut errors = take(&mut self.raised);
        errors.sort_unstable();
        errors.dedup();
        errors.truncate(REPEATED_ERRORS);
        let (symbols, height) = match formula.as_ref().map(Formula::expr) {
            Err(_) | Ok(Some(Expr { height: 0, .. })) => (0, 0),
            Ok(Some(expr)) => (self.expansions.symbols, expr.height),
            Ok(None) => (self.expansions.symbols, self.expansions.deepest - self.expansions.depth),
        };
        (self.raised, self.expansions.symbols, self.expansions.expanded) = outer;
        (self.context, self.expansions.deepest) = (context, deepest);
        self.expansions.known.insert(key, Some(Expansion { formula, errors, symbols, height }));
        (symbols, height)
    }

    fn define_constant(&mut self, constant: &'a syntax::Constant) -> Compiled<Expr> {
        let (Name { text: name, span }, ty) = (&constant.name, constant.ty);
        let undefined = Expr::new(ExprKind::Undefined, ty, *span);
        if let Some(written) = &constant.value {
            let expr = self.expr(written, ty)?;
            if expr.first_uncertain().is_some() {
                return self.require_constant(&expr).map(|()| Expr { ty, ..expr });
            }
            return Ok(match self.constant_value(&expr)? {
                Some(value) => Expr::literal(value.widened(ty), *span),
                None => undefined,
            });
        }
        match self.given.get(name).map(|value| value.clone().widened(ty)) {
            Some(ExprValue::Between(ends)) if ty == Type::Real => {
                let constant = UncertainConstant { name: name.clone(), ends: (*ends).clone() };
                Ok(Expr::new(ExprKind::Uncertain(constant.into()), ty, *span))
            }
            Some(value) if value.ty() == ty => Ok(Expr::literal(value, *span)),
            Some(value) => self.fail(*span, format!("`{name}` has the type {ty}, but was given {value}")),
            None => {
                let example = match ty {
                    Type::Bool => "true",
                    Type::Int => "2",
                    Type::Real => "0.5",
                };
                let error = Diagnostic::error(format!("the constant `{name}` has no value"))
                    .at(*span)
                    .help(format!("give it one, as in `--const {name}={example}`"));
                self.report(Diagnostic { undefined_constant: true, ..error });
                Ok(undefined)
            }
        }
    }

    /// Runs `check` on a subexpression, which counts as one more symbol and one more level of nesting.
    pub fn nested<T>(&mut self, span: Span, check: impl FnOnce(&mut Self) -> Compiled<T>) -> Compiled<T> {
        self.check_depth(self.expansions.depth + 1, span)?;
        self.count_expanded(usize::from(!self.context.bound.is_empty() || self.context.renaming.is_some()), span)?;
        self.count_kept(usize::from(!self.context.bound.is_empty()), span)?;
        self.expansions.symbols += 1;
        self.expansions.depth += 1;
        let result = check(self);
        self.expansions.depth -= 1;
        result
    }

    fn check_depth(&mut self, depth: u32, span: Span) -> Compiled<()> {
        if depth > MAX_DEPTH + 1 {
            return Err(self.report(syntax::too_deep(span).note("the definitions that it uses count too")));
        }
        self.expansions.deepest = self.expansions.deepest.max(depth);
        Ok(())
    }

    /// Counts copied symbols against the limit on the cache, if they are copied into a definition.
    fn count_kept(&mut self, symbols: usize, span: Span) -> Compiled<()> {
        if self.expansions.open == 0 || symbols == 0 {
            return Ok(());
        }
        self.expansions.kept += symbols;
        if self.expansions.kept > MAX_EXPANSION {
            return self.fail(
                span,
                format!("the definitions of this file expand to more than {MAX_EXPANSION} symbols in all"),
            );
        }
        Ok(())
    }

    /// Runs `check` on the property at `span`. Those in loops count together, or a short text could fill the memory.
    pub fn within_limit<T>(&mut self, span: Span, check: impl FnOnce(&mut Self) -> T) -> T {
        if span.iteration == Iteration::NONE {
            return check(self);
        }
        self.expansions.expanded = self.expansions.repeated;
        let result = check(self);
        self.expansions.repeated = self.expansions.expanded.min(MAX_EXPANSION);
        result
    }

    pub fn exceeds_limit(&self) -> bool {
        self.expansions.expanded > MAX_EXPANSION
    }

    /// Counts symbols against the limit for the current model or property. Passing it is reported only once.
    pub fn count_expanded(&mut self, symbols: usize, span: Span) -> Compiled<()> {
        let exceeded_before = self.exceeds_limit();
        self.expansions.expanded = self.expansions.expanded.saturating_add(symbols);
        match (exceeded_before, self.exceeds_limit()) {
            (false, true) => self
                .fail(span, format!("formulas, quantifiers and renamings expand to more than {MAX_EXPANSION} symbols")),
            (true, _) if symbols > 0 => Err(Reported),
            _ => Ok(()),
        }
    }
}
