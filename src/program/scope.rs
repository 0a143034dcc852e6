//! What names stand for, and what has been said about them.

use std::hash::Hash;
use std::mem::take;
use std::rc::Rc;
use std::sync::Arc;

use index_vec::IndexVec;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::expand::Expansions;
use super::observe::Sight;
use super::{Constants, Declared, Expr, Formula, FormulaKind, Model, Type, Value, VariableId};
use crate::diagnostic::{Diagnostic, Span};
use crate::game::{ActionId, PlayerId};
use crate::syntax::{self, Item, Name, Tree};

const SHOWN_ERRORS: usize = 50;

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
    pub sights: IndexVec<PlayerId, Sight>,
    pub actions: FxHashMap<&'a str, ActionId>,
    pub context: Context<'a>,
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
            names: Table::default(),
            quoted: Table::default(),
            strategies: Table::default(),
            sights: IndexVec::new(),
            actions: model
                .iter()
                .flat_map(|model| model.actions.iter().map(String::as_str).zip(model.actions.indices()))
                .collect(),
            context: Context::default(),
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

    pub fn fail<T>(&mut self, span: Span, message: impl Into<String>) -> Checked<T> {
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
        if diagnostics.len() > SHOWN_ERRORS {
            diagnostics.sort_by_key(|diagnostic| (!diagnostic.is_error(), diagnostic.undefined_constant));
            let more = diagnostics.split_off(SHOWN_ERRORS);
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
                Item::Constant(constant) => self.declare(&constant.name, Meaning::Constant(constant)),
                Item::Formula(formula) => self.declare(&formula.name, Meaning::Formula(&formula.value)),
                Item::Label(label) => self.declare(&label.name, Meaning::Label(&label.value)),
                Item::Observable(observable) => self.declare(&observable.name, Meaning::Named(&observable.value)),
                Item::Property(syntax::Property { name: Some(name), formula, .. }) => {
                    self.declare(name, Meaning::Named(formula));
                }
                Item::Strategy(strategy) => {
                    let clash = insert(&mut self.strategies, &strategy.name.text, &strategy.name, strategy);
                    self.repeat(clash);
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
        self.repeat(clash);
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
                    false if matches!(name, "else" | "otherwise" | "default") => {
                        error.help("the condition that always holds is `true`")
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
        self.while_few_errors(table.keys().copied())
    }

    pub fn while_few_errors<I: Iterator>(&self, names: I) -> std::iter::Take<I> {
        names.take(if self.diagnostics.len() < 100 { usize::MAX } else { 0 })
    }

    pub fn in_property(&mut self, span: Span) -> Checked<&'a Model> {
        self.model.map_or_else(|| self.fail(span, "this can stand in a property, but not in a model"), Ok)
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
