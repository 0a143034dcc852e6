//! What names stand for, and what has been said about them.

use std::hash::Hash;
use std::mem::take;
use std::rc::Rc;
use std::sync::Arc;

use index_vec::IndexVec;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::diagnostic::{Diagnostic, Span};
use crate::game::{ActionId, PlayerId};
use crate::program::{Constants, Declared, Formula, Model, Observable, Type, VariableId};
use crate::syntax::{self, Item, Name, Tree};

const MAX_SHOWN_ERRORS: usize = 50;

/// The cause is among the scope's diagnostics, or the parser's.
#[derive(Clone, Copy, Debug)]
pub struct Reported;
pub type Compiled<T> = Result<T, Reported>;

pub type OrderedMap<K, V> = IndexMap<K, V, FxBuildHasher>;
pub type Renaming<'a> = Rc<FxHashMap<&'a str, &'a Name>>;

/// Checks every item, even after one has failed.
pub fn all<T>(items: impl IntoIterator<Item = Compiled<T>>) -> Compiled<Vec<T>> {
    items.into_iter().collect::<Vec<_>>().into_iter().collect()
}

#[derive(Clone, Copy)]
pub enum Binding<'a> {
    Variable(VariableId, Type),
    Constant(&'a syntax::Constant),
    Formula(&'a syntax::Expr),
    Label(&'a syntax::Expr),
    /// An observable or a named property.
    Named(&'a syntax::Expr),
}

/// What changes the meaning of a name from one place to another.
#[derive(Default)]
pub struct NameContext<'a> {
    pub renaming: Option<Renaming<'a>>,
    /// The variables of the enclosing quantifiers, innermost last.
    pub bound: Vec<(&'a str, i64)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct DefinitionKey {
    pub definition: Span,
    pub is_renamed: bool,
}

#[derive(Clone)]
pub(super) struct Expansion {
    pub(super) formula: Compiled<Formula>,
    pub(super) errors: Vec<usize>,
    pub(super) symbols: usize,
    pub(super) height: u32,
}

#[derive(Default)]
pub struct Expansions {
    /// By the place of the definition and whether it is renamed; `None` while it is being checked.
    pub(super) known: FxHashMap<DefinitionKey, Option<Expansion>>,
    pub(super) renamed: Vec<DefinitionKey>,
    /// All symbols that were checked, and those of them that come from an expansion.
    pub(super) symbols: usize,
    pub(super) expanded: usize,
    /// How many definitions are being checked, and the symbols that were written out for all so far.
    pub(super) open: usize,
    pub(super) kept: usize,
    pub(super) depth: u32,
    pub(super) deepest: u32,
}

/// By their spelling without spaces and outer parentheses.
pub type Observables = OrderedMap<String, Observable>;

#[derive(Clone, Default)]
pub struct PlayerObservables {
    pub observables: Arc<Observables>,
    /// Its `observe` line.
    pub line: Option<Span>,
    /// Whether a declared strategy may test nothing else.
    pub atoms_only: bool,
    /// Why some observables are missing. That matters only to properties that depend on them.
    pub errors: Option<Vec<Diagnostic>>,
}

pub struct Scope<'a> {
    /// Absent while the model itself is checked.
    pub model: Option<&'a Model>,
    pub trees: Vec<&'a Tree>,
    pub given: Constants,
    pub names: OrderedMap<&'a str, (Span, Binding<'a>)>,
    pub quoted: OrderedMap<&'a str, (Span, Binding<'a>)>,
    pub strategies: OrderedMap<&'a str, (Span, &'a syntax::Strategy)>,
    pub observed: IndexVec<PlayerId, PlayerObservables>,
    pub actions: FxHashMap<&'a str, ActionId>,
    pub context: NameContext<'a>,
    /// The strategies that are being checked.
    pub open_strategies: Vec<Span>,
    /// By the place of their names, those that are in order.
    pub checked_strategies: FxHashMap<Span, Arc<Declared>>,
    pub expansions: Expansions,
    pub diagnostics: IndexSet<Diagnostic, FxBuildHasher>,
    /// Indices of `diagnostics`.
    pub raised: Vec<usize>,
    /// Those about properties and strategies, which unlike `diagnostics` spoil nothing that depends on them.
    pub warnings: Vec<Diagnostic>,
}

impl<'a> Scope<'a> {
    pub fn new(model: Option<&'a Model>, trees: Vec<&'a Tree>, given: Constants) -> Self {
        Scope {
            model,
            trees,
            given,
            names: OrderedMap::default(),
            quoted: OrderedMap::default(),
            strategies: OrderedMap::default(),
            observed: IndexVec::new(),
            actions: model
                .iter()
                .flat_map(|model| model.actions.iter().map(String::as_str).zip(model.actions.indices()))
                .collect(),
            context: NameContext::default(),
            open_strategies: Vec::new(),
            checked_strategies: FxHashMap::default(),
            expansions: Expansions::default(),
            diagnostics: IndexSet::default(),
            raised: Vec::new(),
            warnings: Vec::new(),
        }
    }

    pub fn report(&mut self, diagnostic: Diagnostic) -> Reported {
        self.raised.push(self.diagnostics.insert_full(diagnostic).0);
        Reported
    }

    pub fn fail<T>(&mut self, span: Span, message: impl Into<String>) -> Compiled<T> {
        Err(self.report(Diagnostic::error(message).at(span)))
    }

    pub fn repeat(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        for diagnostic in diagnostics {
            self.report(diagnostic);
        }
    }

    /// What was raised since the last call, in the order of the text. The count of expanded symbols starts again.
    pub fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        self.expansions.expanded = 0;
        let mut raised = take(&mut self.raised);
        raised.sort_by_key(|&index| (self.diagnostics[index].span, index));
        raised.dedup();
        let mut diagnostics: Vec<_> = raised.into_iter().map(|index| self.diagnostics[index].clone()).collect();
        if diagnostics.len() > MAX_SHOWN_ERRORS {
            diagnostics.sort_by_key(|diagnostic| (!diagnostic.is_error(), diagnostic.undefined_constant));
            let more = diagnostics.split_off(MAX_SHOWN_ERRORS);
            let undefined_constant = more.iter().all(|diagnostic| diagnostic.undefined_constant);
            diagnostics.push(Diagnostic {
                undefined_constant,
                ..Diagnostic::warning(format!("{} more problems are not shown", more.len()))
            });
        }
        diagnostics
    }

    pub fn tree(&self, span: Span) -> &'a Tree {
        self.trees.iter().find(|tree| tree.file == span.file).expect("a span of these trees")
    }

    pub fn spelling(&self, span: Span) -> String {
        self.tree(span).spelling(span)
    }

    pub fn declare_items(&mut self, tree: &'a Tree) {
        for item in &tree.items {
            match item {
                Item::Constant(constant) => self.declare(&constant.name, Binding::Constant(constant)),
                Item::Formula(formula) => self.declare(&formula.name, Binding::Formula(&formula.value)),
                Item::Label(label) => self.declare(&label.name, Binding::Label(&label.value)),
                Item::Observable(observable) => self.declare(&observable.name, Binding::Named(&observable.value)),
                Item::Property(syntax::Property { name: Some(name), formula, .. }) => {
                    self.declare(name, Binding::Named(formula));
                }
                Item::Strategy(strategy) => {
                    let duplicate = insert(&mut self.strategies, &strategy.name.text, &strategy.name, strategy);
                    self.repeat(duplicate);
                }
                _ => {}
            }
        }
    }

    pub fn declare(&mut self, name: &'a Name, binding: Binding<'a>) {
        let duplicate = match binding {
            Binding::Label(_) | Binding::Named(_) if matches!(name.text.as_str(), "init" | "deadlock") => {
                Some(Diagnostic::error(format!("\"{}\" is a built-in label", name.text)).at(name.span))
            }
            Binding::Label(_) | Binding::Named(_) => insert(&mut self.quoted, &name.text, name, binding),
            _ => insert(&mut self.names, &name.text, name, binding),
        };
        self.repeat(duplicate);
    }

    pub fn renamed(&self, name: &'a Name) -> &'a Name {
        self.context.renaming.as_ref().and_then(|renaming| renaming.get(name.text.as_str())).unwrap_or(&name)
    }

    /// Names to suggest. After many errors there are none, which keeps the time linear.
    pub fn candidates<'t, V>(
        &self,
        table: &'t OrderedMap<&'a str, V>,
    ) -> impl Iterator<Item = &'t str> + use<'t, 'a, V> {
        self.unless_many_errors(table.keys().copied())
    }

    pub fn unless_many_errors<I: Iterator>(&self, names: I) -> std::iter::Take<I> {
        names.take(if self.diagnostics.len() < 100 { usize::MAX } else { 0 })
    }

    pub fn in_property(&mut self, span: Span) -> Compiled<&'a Model> {
        self.model.map_or_else(|| self.fail(span, "this can stand in a property, but not in a model"), Ok)
    }
}

/// Enters a name, unless it is taken.
pub fn insert<K: Hash + Eq, V>(
    table: &mut OrderedMap<K, (Span, V)>,
    key: K,
    name: &Name,
    value: V,
) -> Option<Diagnostic> {
    if let Some(&(other, _)) = table.get(&key) {
        return Some(duplicate(format!("`{}` is declared twice", name.text), other, name.span));
    }
    table.insert(key, (name.span, value));
    None
}

/// An error that shows both places of something that may occur once.
pub fn duplicate(message: impl Into<String>, one: Span, other: Span) -> Diagnostic {
    Diagnostic::error(message).at(one.max(other)).label("again here").secondary(one.min(other), "first here")
}
