//! What names stand for. A definition is checked when it is first used, so that declarations may come in any order,
//! and its errors are repeated at each use, so that every property knows its own.

use std::hash::Hash;
use std::mem::{replace, take};
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::observe::Sight;
use super::{Constants, Expr, ExprKind, Formula, FormulaKind, Model, Type, Value, VariableId};
use crate::diagnostic::{Diagnostic, Span};
use crate::syntax::{self, Item, MAX_DEPTH, Name, Tree};

/// How many symbols the formulas, quantifiers and renamings of a model, or of one property, may expand to.
pub const MAX_EXPANSION: usize = 5_000_000;

const SHOWN_ERRORS: usize = 50;

/// The errors of one definition that are repeated where it is used.
const REPEATED_ERRORS: usize = 20;

/// The cause is among the scope's diagnostics, or the parser's.
#[derive(Clone, Copy, Debug)]
pub struct Reported;
pub type Checked<T> = Result<T, Reported>;

pub type Table<K, V> = IndexMap<K, V, FxBuildHasher>;
pub type Renaming<'a> = Rc<FxHashMap<&'a str, &'a Name>>;

/// Checks every item, even after one has failed.
pub fn all<T>(items: impl IntoIterator<Item = Checked<T>>) -> Checked<Vec<T>> {
    items.into_iter().collect::<Vec<_>>().into_iter().collect()
}

#[derive(Clone, Copy)]
pub enum Meaning<'a> {
    Variable(VariableId, Type),
    Constant(&'a syntax::Constant),
    Formula(&'a syntax::Expr),
    Label(&'a syntax::Expr),
    /// An observable or a named property.
    Named(&'a syntax::Expr),
}

#[derive(Clone)]
struct Expansion {
    formula: Checked<Formula>,
    errors: Vec<usize>,
    symbols: usize,
    height: u32,
}

/// What changes the meaning of a name from one place to another.
#[derive(Default)]
pub struct Context<'a> {
    pub renaming: Option<Renaming<'a>>,
    /// The variables of the enclosing quantifiers, innermost last.
    pub bound: Vec<(&'a str, i64)>,
}

pub struct Scope<'a> {
    /// Absent while the model itself is checked.
    pub model: Option<&'a Model>,
    pub trees: Vec<&'a Tree>,
    pub given: Constants,
    pub names: Table<&'a str, (Span, Meaning<'a>)>,
    pub quoted: Table<&'a str, (Span, Meaning<'a>)>,
    pub strategies: Table<&'a str, (Span, &'a syntax::Strategy)>,
    pub sights: Vec<Sight>,
    pub actions: FxHashMap<&'a str, crate::game::ActionId>,
    pub context: Context<'a>,
    /// The strategies that are being checked.
    pub open_strategies: Vec<Span>,
    /// By the place of the definition and whether it is renamed; `None` while it is being checked.
    expansions: FxHashMap<(Span, bool), Option<Expansion>>,
    renamed_expansions: Vec<(Span, bool)>,
    diagnostics: IndexSet<Diagnostic, FxBuildHasher>,
    raised: Vec<usize>,
    /// All that were checked, and those of them that come from an expansion.
    symbols: usize,
    expanded: usize,
    depth: u32,
    deepest: u32,
}

impl<'a> Scope<'a> {
    pub fn new(model: Option<&'a Model>, trees: Vec<&'a Tree>, given: Constants) -> Self {
        Scope {
            model,
            trees,
            given,
            names: Table::default(),
            quoted: Table::default(),
            strategies: Table::default(),
            sights: Vec::new(),
            actions: model.iter().flat_map(|model| model.actions.iter().map(String::as_str).zip(0..)).collect(),
            context: Context::default(),
            open_strategies: Vec::new(),
            expansions: FxHashMap::default(),
            renamed_expansions: Vec::new(),
            diagnostics: IndexSet::default(),
            raised: Vec::new(),
            symbols: 0,
            expanded: 0,
            depth: 0,
            deepest: 0,
        }
    }

    pub fn report(&mut self, diagnostic: Diagnostic) -> Reported {
        self.raised.push(self.diagnostics.insert_full(diagnostic).0);
        Reported
    }

    pub fn fail<T>(&mut self, span: Span, message: impl Into<String>) -> Checked<T> {
        Err(self.report(Diagnostic::error(message).at(span)))
    }

    pub fn repeat(&mut self, diagnostics: Vec<Diagnostic>) {
        for diagnostic in diagnostics {
            self.report(diagnostic);
        }
    }

    /// What was raised since the last call, in the order of the text. The count of expanded symbols starts again.
    pub fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        self.expanded = 0;
        let mut raised = take(&mut self.raised);
        raised.sort_by_key(|&index| (self.diagnostics[index].span, index));
        raised.dedup();
        let mut diagnostics: Vec<_> = raised.into_iter().map(|index| self.diagnostics[index].clone()).collect();
        if diagnostics.len() > SHOWN_ERRORS {
            diagnostics.sort_by_key(|diagnostic| (!diagnostic.is_error(), diagnostic.undefined_constant));
            let more = diagnostics.split_off(SHOWN_ERRORS).len();
            diagnostics.push(Diagnostic::warning(format!("{more} more problems are not shown")));
        }
        diagnostics
    }

    pub fn spelling(&self, span: Span) -> String {
        self.trees.iter().find(|tree| tree.file == span.file).expect("a span of these trees").spelling(span)
    }

    pub fn declare_items(&mut self, tree: &'a Tree) {
        for item in &tree.items {
            match item {
                Item::Constant(constant) => self.declare(&constant.name, Meaning::Constant(constant)),
                Item::Formula(formula) => self.declare(&formula.name, Meaning::Formula(&formula.value)),
                Item::Label(label) => self.declare(&label.name, Meaning::Label(&label.value)),
                Item::Observable(observable) => self.declare(&observable.name, Meaning::Named(&observable.value)),
                Item::Property(syntax::Property { name: Some(name), formula, .. }) => {
                    self.declare(name, Meaning::Named(formula));
                }
                Item::Strategy(strategy) => {
                    let clash = insert(&mut self.strategies, &strategy.name.text, &strategy.name, strategy);
                    self.repeat(Vec::from_iter(clash));
                }
                _ => {}
            }
        }
    }

    pub fn declare(&mut self, name: &'a Name, meaning: Meaning<'a>) {
        let clash = match meaning {
            Meaning::Label(_) | Meaning::Named(_) if matches!(name.text.as_str(), "init" | "deadlock") => {
                Some(Diagnostic::error(format!("\"{}\" is a built-in label", name.text)).at(name.span))
            }
            Meaning::Label(_) | Meaning::Named(_) => insert(&mut self.quoted, &name.text, name, meaning),
            _ => insert(&mut self.names, &name.text, name, meaning),
        };
        self.repeat(Vec::from_iter(clash));
    }

    /// Checks the definitions of a tree, used or not. A constant that lacks its value matters only where it is used.
    pub fn check_definitions(&mut self, tree: &'a Tree) {
        let earlier = take(&mut self.raised);
        for item in &tree.items {
            let (name, meaning) = match item {
                Item::Constant(constant) => (&constant.name, Meaning::Constant(constant)),
                Item::Formula(formula) => (&formula.name, Meaning::Formula(&formula.value)),
                Item::Label(label) => (&label.name, Meaning::Label(&label.value)),
                _ => continue,
            };
            let expanded = self.expanded;
            let _ = self.expand(name.span, meaning, name.span);
            self.expanded = expanded;
        }
        self.raised.retain(|&index| !self.diagnostics[index].undefined_constant);
        self.raised.extend(earlier);
    }

    pub fn definitions(&mut self) -> FxHashMap<Span, Formula> {
        self.expansions.drain().filter_map(|((span, _), expansion)| Some((span, expansion?.formula.ok()?))).collect()
    }

    pub fn rename(&mut self, renaming: Option<Renaming<'a>>) {
        for key in self.renamed_expansions.drain(..) {
            self.expansions.remove(&key);
        }
        self.context.renaming = renaming;
    }

    pub fn renamed(&self, name: &'a Name) -> &'a Name {
        self.context.renaming.as_ref().and_then(|renaming| renaming.get(name.text.as_str())).unwrap_or(&name)
    }

    /// The value of a word.
    pub fn lookup(&mut self, name: &str, span: Span) -> Checked<Formula> {
        if let Some(&(_, value)) = self.context.bound.iter().rfind(|(bound, _)| *bound == name) {
            return Ok(Expr::literal(Value::Int(value), span).into());
        }
        let target = self.context.renaming.as_ref().and_then(|renaming| renaming.get(name)).copied();
        let name = target.map_or(name, |target| &target.text);
        match self.names.get(name).copied() {
            Some((definition, meaning)) if target.is_some() => {
                let renaming = self.context.renaming.take();
                let formula = self.expand(definition, meaning, span);
                self.context.renaming = renaming;
                formula
            }
            Some((definition, meaning)) => self.expand(definition, meaning, span),
            None => {
                let error = Diagnostic::error(format!("unknown name `{name}`"))
                    .at(target.map_or(span, |target| target.span))
                    .label("no variable, constant or formula has this name");
                Err(self.report(match self.quoted.contains_key(name) {
                    true => error.help(format!("a label is written in quotes: `\"{name}\"`")),
                    false if matches!(name.as_bytes(), [b'A' | b'E', b'X' | b'F' | b'G']) => {
                        error.help(format!("a CTL operator is written `{} [ {} … ]`", &name[..1], &name[1..]))
                    }
                    false => error.suggest(name, self.candidates(&self.names)),
                }))
            }
        }
    }

    /// The value of a name in quotes.
    pub fn lookup_quoted(&mut self, name: &str, span: Span) -> Checked<Formula> {
        let built_in = |kind| Ok(Formula { kind, ty: Type::Bool, span });
        match (name, self.quoted.get(name).copied()) {
            ("init", _) => self.in_property(span).and(built_in(FormulaKind::Initial)),
            ("deadlock", _) => self.in_property(span).and(built_in(FormulaKind::Deadlock)),
            (_, Some((definition, meaning))) => self.expand(definition, meaning, span),
            (_, None) => {
                let error = Diagnostic::error(format!("unknown label \"{name}\"")).at(span);
                Err(self.report(match self.names.contains_key(name) {
                    true => error.help(format!("`{name}` is no label, and is written without quotes")),
                    false => error.suggest(name, self.candidates(&self.quoted).chain(["init", "deadlock"])),
                }))
            }
        }
    }

    /// Names to suggest. After many errors there are none, which keeps the time linear.
    pub fn candidates<'t, V>(&self, table: &'t Table<&'a str, V>) -> impl Iterator<Item = &'t str> + use<'t, 'a, V> {
        table.keys().copied().take(if self.diagnostics.len() < 100 { usize::MAX } else { 0 })
    }

    pub fn in_property(&mut self, span: Span) -> Checked<&'a Model> {
        self.model.map_or_else(|| self.fail(span, "this can stand in a property, but not in a model"), Ok)
    }

    /// The meaning of what was declared at `definition`, for a use at `span`.
    pub fn expand(&mut self, definition: Span, meaning: Meaning<'a>, span: Span) -> Checked<Formula> {
        if let Meaning::Variable(variable, ty) = meaning {
            return Ok(Expr::new(ExprKind::Variable(variable), ty, span).into());
        }
        let key = (definition, self.context.renaming.is_some() && !matches!(meaning, Meaning::Constant(_)));
        let (symbols, height) = match self.expansions.get(&key) {
            Some(Some(expansion)) => (expansion.symbols, expansion.height),
            Some(None) => return Err(self.cycle(definition, span)),
            None => self.define(key, meaning),
        };
        self.reach(self.depth + height, span)?;
        self.spend(symbols, span)?;
        self.symbols += symbols;
        let expansion = self.expansions[&key].clone().expect("a finished expansion");
        self.raised.extend(expansion.errors);
        expansion.formula.map(|formula| formula.at(span))
    }

    pub fn cycle(&mut self, definition: Span, span: Span) -> Reported {
        let error = Diagnostic::error(format!("`{}` is defined in terms of itself", self.spelling(definition)));
        self.report(error.at(span).label("used here").secondary(definition, "while this is being worked out"))
    }

    fn define(&mut self, key: (Span, bool), meaning: Meaning<'a>) -> (usize, u32) {
        self.expansions.insert(key, None);
        self.renamed_expansions.extend(key.1.then_some(key));
        let renaming = self.context.renaming.clone().filter(|_| key.1);
        let context = replace(&mut self.context, Context { renaming, bound: Vec::new() });
        let outer = (take(&mut self.raised), take(&mut self.symbols), take(&mut self.expanded));
        let deepest = replace(&mut self.deepest, self.depth);
        let formula = match meaning {
            Meaning::Constant(constant) => self.define_constant(constant).map(Formula::from),
            Meaning::Label(value) => self.typed(value, Type::Bool),
            Meaning::Formula(value) | Meaning::Named(value) => self.formula(value),
            Meaning::Variable(..) => unreachable!("a variable has no definition"),
        };
        let mut errors = take(&mut self.raised);
        errors.sort_unstable();
        errors.dedup();
        errors.truncate(REPEATED_ERRORS);
        let is_leaf = formula
            .as_ref()
            .map_or(true, |formula| formula.expr().is_some_and(|expr| !matches!(expr.kind, ExprKind::Apply(..))));
        let (symbols, height) = if is_leaf { (0, 0) } else { (self.symbols, self.deepest - self.depth) };
        (self.raised, self.symbols, self.expanded) = outer;
        (self.context, self.deepest) = (context, deepest);
        self.expansions.insert(key, Some(Expansion { formula, errors, symbols, height }));
        (symbols, height)
    }

    fn define_constant(&mut self, constant: &'a syntax::Constant) -> Checked<Expr> {
        let (Name { text: name, span }, ty) = (&constant.name, Type::from(constant.ty));
        let undefined = Expr::new(ExprKind::Undefined, ty, *span);
        if let Some(written) = &constant.value {
            let expr = self.expr(written, ty)?;
            return Ok(match self.fixed(&expr)? {
                Some(value) => Expr { approximate: expr.approximate, ..Expr::literal(value.widened(ty), *span) },
                None => undefined,
            });
        }
        match self.given.get(name).map(|value| value.clone().widened(ty)) {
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

    /// Runs `check` one level down, for one more symbol.
    pub fn nested<T>(&mut self, span: Span, check: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        self.reach(self.depth + 1, span)?;
        self.spend(usize::from(!self.context.bound.is_empty() || self.context.renaming.is_some()), span)?;
        self.symbols += 1;
        self.depth += 1;
        let result = check(self);
        self.depth -= 1;
        result
    }

    fn reach(&mut self, depth: u32, span: Span) -> Checked<()> {
        if depth > MAX_DEPTH + 1 {
            return Err(self.report(syntax::too_deep(span).note("the definitions that it uses count too")));
        }
        self.deepest = self.deepest.max(depth);
        Ok(())
    }

    fn is_spent(&self) -> bool {
        self.expanded > MAX_EXPANSION
    }

    pub fn spend(&mut self, symbols: usize, span: Span) -> Checked<()> {
        let was_spent = self.is_spent();
        self.expanded = self.expanded.saturating_add(symbols);
        match (was_spent, self.is_spent()) {
            (false, true) => self
                .fail(span, format!("formulas, quantifiers and renamings expand to more than {MAX_EXPANSION} symbols")),
            (true, _) if symbols > 0 => Err(Reported),
            _ => Ok(()),
        }
    }
}

/// Enters a name, unless it is taken.
pub fn insert<K: Hash + Eq, V>(table: &mut Table<K, (Span, V)>, key: K, name: &Name, value: V) -> Option<Diagnostic> {
    if let Some(&(other, _)) = table.get(&key) {
        return Some(clash(format!("`{}` is declared twice", name.text), other, name.span));
    }
    table.insert(key, (name.span, value));
    None
}

/// An error that shows both places of something that may occur once.
pub fn clash(message: impl Into<String>, one: Span, other: Span) -> Diagnostic {
    Diagnostic::error(message).at(one.max(other)).label("again here").secondary(one.min(other), "first here")
}
