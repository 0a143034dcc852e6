//! The state of the type checker: what each name stands for, and the diagnostics so far.
//!
//! A check that fails records its diagnostic here and returns [`Reported`]. Its caller can then go on with other parts
//! of the text, so one run reports many errors.

use std::hash::Hash;
use std::mem::take;
use std::rc::Rc;
use std::sync::Arc;

use index_vec::IndexVec;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::diagnostic::{Diagnostic, Diagnostics, Span};
use crate::game::{ActionId, PlayerId};
use crate::program::{Constants, Declared, Formula, Model, Observable, Type, VariableId};
use crate::syntax::{self, Item, Name, Tree};

const MAX_SHOWN_ERRORS: usize = 50;

/// A failure whose cause is already among the scope's diagnostics, or the parser's.
#[derive(Clone, Copy, Debug)]
pub struct Reported;
pub type Compiled<T> = Result<T, Reported>;

pub type OrderedMap<K, V> = IndexMap<K, V, FxBuildHasher>;
/// The `[old=new, …]` of a renamed module.
pub type Renaming<'a> = Rc<FxHashMap<&'a str, &'a Name>>;

/// Collects the results, like `collect`, but checks every item even after one has failed.
pub fn all<T>(items: impl IntoIterator<Item = Compiled<T>>) -> Compiled<Vec<T>> {
    items.into_iter().collect::<Vec<_>>().into_iter().collect()
}

/// What a name is declared as.
#[derive(Clone, Copy)]
pub enum Binding<'a> {
    Variable(VariableId, Type),
    Constant(&'a syntax::Constant),
    Formula(&'a syntax::Expr),
    Label(&'a syntax::Expr),
    Observable(&'a syntax::Expr),
    /// A named property.
    Named(&'a syntax::Expr),
}

/// The surroundings of an expression that change what its names mean.
#[derive(Default)]
pub struct NameContext<'a> {
    /// The renaming of the module that is being written out.
    pub renaming: Option<Renaming<'a>>,
    /// The variables of the enclosing quantifiers with their current values, innermost last.
    pub bound: Vec<(&'a str, i64)>,
    /// Whether this is a property or a definition. A name that is both a label and an observable is the label there,
    /// and the observable in a rule or an `observe` line.
    pub prefers_labels: bool,
    /// The outermost operator of the property, if synthesis is going to search for its strategies.
    pub synthesised: Option<Span>,
    /// Whether a constant with an interval may stand here: in a probability, a constant or a formula.
    pub admits_uncertain: bool,
}

/// Identifies a checked definition. A formula means something else inside a renamed module, so it is checked again
/// there.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct DefinitionKey {
    /// The span of the declared name.
    pub definition: Span,
    pub is_renamed: bool,
}

/// A checked definition, and what each use of it costs.
#[derive(Clone)]
pub(super) struct Expansion {
    pub(super) formula: Compiled<Formula>,
    /// Its errors, as indices into `Scope::diagnostics`.
    pub(super) errors: Vec<usize>,
    /// How many symbols it expands to.
    pub(super) symbols: usize,
    /// How deeply its expansion is nested.
    pub(super) height: u32,
}

/// The cache of checked definitions, and the counters that limit their expansion.
#[derive(Default)]
pub struct Expansions {
    /// The definitions met so far. One that is still being checked has `None`, which reveals a cycle.
    pub(super) known: FxHashMap<DefinitionKey, Option<Expansion>>,
    /// The keys in `known` that hold only under the current renaming.
    pub(super) renamed: Vec<DefinitionKey>,
    /// The symbols of the current definition so far, with the definitions that it uses written out.
    pub(super) symbols: usize,
    /// The symbols that formulas, quantifiers and renamings have added to the current model or property.
    pub(super) expanded: usize,
    /// The symbols that were added to the properties in loops so far, which share one limit.
    pub(super) repeated: usize,
    /// How many definitions are being checked, one inside the other.
    pub(super) open: usize,
    /// The symbols that were copied into cached definitions, which stay in memory to the end.
    pub(super) kept: usize,
    /// The current depth of nesting.
    pub(super) depth: u32,
    /// The greatest depth that the current definition has reached.
    pub(super) deepest: u32,
}

/// A player's observables, by their text without spaces and outer parentheses.
pub type Observables = OrderedMap<String, Observable>;

/// What one player observes.
#[derive(Clone, Default)]
pub struct PlayerObservables {
    pub observables: Arc<Observables>,
    /// The place of the player's `observe` line, if it has one.
    pub line: Option<Span>,
    /// Whether a declared strategy may test nothing but the player's atoms.
    pub atoms_only: bool,
    /// If some observables could not be compiled, their errors. They spoil only the properties that depend on what the
    /// player observes.
    pub errors: Option<Vec<Diagnostic>>,
}

pub struct Scope<'a> {
    /// The model that properties are checked against. It is `None` while the model itself is checked.
    pub model: Option<&'a Model>,
    pub trees: Vec<&'a Tree>,
    /// The values from `--const`.
    pub given: Constants,
    /// The variables, constants and formulas, each with the place of its declaration.
    pub names: OrderedMap<&'a str, (Span, Binding<'a>)>,
    /// The names that are written in quotes: labels and named properties.
    pub quoted: OrderedMap<&'a str, (Span, Binding<'a>)>,
    /// The observables of a pomdp, which are written in quotes too. As in Storm, a label may have the same name.
    pub observables: OrderedMap<&'a str, (Span, Binding<'a>)>,
    /// The spans of the names of those declarations that only repeat one of another property file.
    pub repeats: FxHashSet<Span>,
    pub strategies: OrderedMap<&'a str, (Span, &'a syntax::Strategy)>,
    /// The sorted names of each family that has been looked up, by their stem and whether they are quoted.
    pub families: FxHashMap<(String, bool), Vec<&'a str>>,
    pub observed: IndexVec<PlayerId, PlayerObservables>,
    pub players: FxHashMap<&'a str, PlayerId>,
    pub actions: FxHashMap<&'a str, ActionId>,
    pub context: NameContext<'a>,
    /// The strategies that are being checked, by the span of their names. Meeting one again is a cycle.
    pub open_strategies: Vec<Span>,
    /// The strategies that were checked without any diagnostic, by the span of their names.
    pub checked_strategies: FxHashMap<Span, Arc<Declared>>,
    pub expansions: Expansions,
    /// Every distinct diagnostic so far.
    pub diagnostics: IndexSet<Diagnostic, FxBuildHasher>,
    /// The diagnostics raised for the current property or definition, as indices into `diagnostics`.
    pub raised: Vec<usize>,
    /// The warnings about properties and strategies. They are kept apart because anything in `raised` makes a property
    /// fail.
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
            observables: OrderedMap::default(),
            repeats: FxHashSet::default(),
            strategies: OrderedMap::default(),
            families: FxHashMap::default(),
            observed: IndexVec::new(),
            players: model
                .iter()
                .flat_map(|model| model.players.iter().map(String::as_str).zip(model.players.indices()))
                .collect(),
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

    /// A scope with all that `model` and the property files `trees` declare.
    pub fn of(model: Option<&'a Model>, trees: &[&'a Tree], constants: &Constants) -> Self {
        let trees = Vec::from_iter(model.map(|model| &*model.declarations).into_iter().chain(trees.iter().copied()));
        let given = constants.iter().chain(model.iter().flat_map(|model| &model.given));
        let given = given.map(|(name, value)| (name.clone(), value.clone())).collect();
        let mut scope = Scope::new(model, trees.clone(), given);
        for (id, variable) in model.iter().flat_map(|model| &model.variables).enumerate() {
            scope.names.insert(&variable.name, (variable.span, Binding::Variable(id, variable.ty)));
        }
        trees.iter().for_each(|tree| scope.declare_items(tree));
        scope
    }

    pub fn report(&mut self, diagnostic: Diagnostic) -> Reported {
        self.raised.push(self.diagnostics.insert_full(diagnostic).0);
        Reported
    }

    pub fn fail<T>(&mut self, span: Span, message: impl Into<String>) -> Compiled<T> {
        Err(self.report(Diagnostic::error(message).at(span)))
    }

    /// Reports each of `diagnostics`.
    pub fn repeat(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        for diagnostic in diagnostics {
            self.report(diagnostic);
        }
    }

    /// Takes what was raised since the last call, in the order of the text. It also resets the count of expanded
    /// symbols, whose limit applies to each property separately.
    pub fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        self.expansions.expanded = 0;
        let mut raised = take(&mut self.raised);
        raised.sort_by_key(|&index| (self.diagnostics[index].span, index));
        raised.dedup();
        let distinct: Diagnostics = raised.into_iter().map(|index| self.diagnostics[index].clone()).collect();
        let mut diagnostics = Vec::from(distinct);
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
        self.trees.iter().find(|tree| tree.holds(span)).expect("a span of these trees")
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
                Item::Observable(observable) => self.declare(&observable.name, Binding::Observable(&observable.value)),
                Item::Property(syntax::Property { name: Some(name), formula, .. }) => {
                    self.declare(name, Binding::Named(formula));
                }
                Item::Strategy(strategy) => {
                    let first = self.strategies.get(strategy.name.text.as_str());
                    if first.is_some_and(|(_, first)| self.is_repeat(first.span, strategy.span)) {
                        self.repeats.insert(strategy.name.span);
                        continue;
                    }
                    let duplicate = insert(&mut self.strategies, &strategy.name.text, &strategy.name, strategy);
                    self.repeat(duplicate);
                }
                _ => {}
            }
        }
    }

    pub fn declare(&mut self, name: &'a Name, binding: Binding<'a>) {
        let is_quoted = matches!(binding, Binding::Label(_) | Binding::Named(_) | Binding::Observable(_));
        if is_quoted && matches!(name.text.as_str(), "init" | "deadlock") {
            self.report(Diagnostic::error(format!("\"{}\" is a built-in label", name.text)).at(name.span));
            return;
        }
        let first = if is_quoted { &self.quoted } else { &self.names }.get(name.text.as_str());
        if first.is_some_and(|&(_, first)| self.repeats_binding(first, binding)) {
            self.repeats.insert(name.span);
            return;
        }
        let table = match binding {
            Binding::Observable(_) => &mut self.observables,
            _ if is_quoted => &mut self.quoted,
            _ => &mut self.names,
        };
        let duplicate = insert(table, &name.text, name, binding);
        self.repeat(duplicate);
    }

    fn repeats_binding(&self, first: Binding<'a>, again: Binding<'a>) -> bool {
        match (first, again) {
            (Binding::Constant(first), Binding::Constant(again)) if first.ty == again.ty => {
                match (&first.value, &again.value) {
                    (Some(first), Some(again)) => self.is_repeat(first.span, again.span),
                    (None, None) => self.is_repeat(first.name.span, again.name.span),
                    _ => false,
                }
            }
            (Binding::Formula(first), Binding::Formula(again))
            | (Binding::Label(first), Binding::Label(again))
            | (Binding::Named(first), Binding::Named(again)) => self.is_repeat(first.span, again.span),
            _ => false,
        }
    }

    /// Whether two different property files have the same tokens at these places. A text for `-p` may repeat the
    /// declarations that it needs, so that it works with and without the property file.
    fn is_repeat(&self, first: Span, again: Span) -> bool {
        ![self.trees[0].file, again.file].contains(&first.file)
            && self.tree(first).words(first).eq(self.tree(again).words(again))
    }

    /// What the current module renaming makes of `name`.
    pub fn renamed(&self, name: &'a Name) -> &'a Name {
        self.context.renaming.as_ref().and_then(|renaming| renaming.get(name.text.as_str())).unwrap_or(&name)
    }

    /// The names of `table`, as candidates for "did you mean".
    pub fn candidates<'t, V>(
        &self,
        table: &'t OrderedMap<&'a str, V>,
    ) -> impl Iterator<Item = &'t str> + use<'t, 'a, V> {
        self.unless_many_errors(table.keys().copied())
    }

    /// All of `names`, or none after many errors. Each suggestion scans every name, so a file full of errors would
    /// otherwise take quadratic time.
    pub fn unless_many_errors<I: Iterator>(&self, names: I) -> std::iter::Take<I> {
        names.take(if self.diagnostics.len() < 100 { usize::MAX } else { 0 })
    }

    /// The model, for a construct that only a property may contain. Inside a model this reports an error.
    pub fn in_property(&mut self, span: Span) -> Compiled<&'a Model> {
        self.model.map_or_else(|| self.fail(span, "this can stand in a property, but not in a model"), Ok)
    }
}

/// Adds a declaration to `table`. If its name is taken, the table stays as it is and the error is returned.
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

/// An error that shows both places of something that may occur only once.
pub fn duplicate(message: impl Into<String>, one: Span, other: Span) -> Diagnostic {
    Diagnostic::error(message).at(one.max(other)).label("again here").secondary(one.min(other), "first here")
}
