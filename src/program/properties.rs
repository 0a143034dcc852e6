//! Compiles property files against a model. An error spoils only the properties that depend on it, so the others can
//! still be checked.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use index_vec::IndexVec;

use super::typing::{Binding, Observables, Scope};
use super::{Constants, Declared, Formula, Model, Observable, Wording, expanded};
use crate::diagnostic::{Diagnostic, Span};
use crate::game::PlayerId;
use crate::syntax::{self, Form, Item, Tree};

/// The properties of some files, with the declarations that they share.
pub struct Properties {
    pub list: Vec<Property>,
    /// All warnings, and the errors in declarations that no property uses.
    pub diagnostics: Vec<Diagnostic>,
    /// The constants, formulas and labels that have no error, the model's included, by the span of the declared name.
    pub definitions: FxHashMap<Span, Formula>,
    /// The labels that have no error, the model's included.
    pub labels: Vec<(String, Formula)>,
    /// The strategies in the compiled files that have no error.
    pub strategies: Vec<Arc<Declared>>,
    /// For each player, whether a declared strategy may test nothing but its atoms.
    pub atoms_only: IndexVec<PlayerId, bool>,
    /// Whether any player has an `observe` line.
    pub has_observe_line: bool,
    /// What `*` stands for in an `observe` line. Only [`Self::compile_for_synthesis`] fills it in.
    pub everything: Vec<Observable>,
    pub wording: Wording,
    observables: IndexVec<PlayerId, Arc<Observables>>,
    /// The texts of the model and of the compiled files, as trees without items.
    texts: Vec<Tree>,
}

#[derive(Clone, Debug)]
pub struct Property {
    /// The property as it is written, on one line and without comments.
    pub text: String,
    pub span: Span,
    /// The formula, or its errors together with those of the declarations that it uses. The list is empty if the parser
    /// has already reported the cause.
    pub formula: Result<Formula, Vec<Diagnostic>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Checking,
    /// As `Checking`, and the model's declarations are checked even if nothing uses them.
    AllStrategies,
    Synthesis,
}

impl Properties {
    /// Compiles the property files `trees`, which share one scope with each other and with the model.
    pub fn compile(model: &Model, trees: &[&Tree], constants: &Constants) -> Properties {
        Self::expand_and_check(Purpose::Checking, model, trees, constants)
    }

    /// As [`Self::compile`], but `strategies` also has those that the model declares.
    pub fn compile_with_model_strategies(model: &Model, trees: &[&Tree], constants: &Constants) -> Properties {
        Self::expand_and_check(Purpose::AllStrategies, model, trees, constants)
    }

    /// As [`Self::compile`], for a caller that restricts the outermost operator of each property to natural strategies.
    /// It may therefore have several objectives on a pomdp, and `everything` is filled in.
    pub fn compile_for_synthesis(model: &Model, trees: &[&Tree], constants: &Constants) -> Properties {
        Self::expand_and_check(Purpose::Synthesis, model, trees, constants)
    }

    /// The strategy of this name in the model or in `trees`. If it cannot be used, all errors of these files are
    /// returned.
    pub fn strategy(
        model: &Model,
        trees: &[&Tree],
        constants: &Constants,
        name: &str,
    ) -> Result<Arc<Declared>, Vec<Diagnostic>> {
        let all = Self::compile_with_model_strategies(model, trees, constants);
        let unnamed = Diagnostic::error(format!("the strategy `{name}` cannot be used"));
        let errors =
            all.diagnostics.into_iter().chain(all.list.into_iter().filter_map(|own| own.formula.err()).flatten());
        all.strategies.into_iter().find(|own| own.name == name).ok_or_else(|| errors.chain([unnamed]).collect())
    }

    /// If a file cannot be expanded, any of its declarations may be missing, so its errors spoil every property.
    fn expand_and_check(purpose: Purpose, model: &Model, written: &[&Tree], constants: &Constants) -> Properties {
        let mut trees: Vec<Cow<Tree>> = Vec::new();
        for tree in written {
            trees.push(expanded(tree, Some(model), &Vec::from_iter(trees.iter().map(Cow::as_ref)), constants));
        }
        let trees = Vec::from_iter(trees.iter().map(Cow::as_ref));
        let Some(errors) =
            trees.iter().find_map(|tree| if let Form::Failed(own) = &tree.form { Some(own) } else { None })
        else {
            return Self::check(purpose, model, &trees, constants);
        };
        let spoil = |tree: &Tree, span| Property { text: tree.spelling(span), span, formula: Err(errors.to_vec()) };
        let list = trees.iter().flat_map(|tree| tree.properties().map(|own| spoil(tree, own.formula.span))).collect();
        Properties { list, diagnostics: errors.to_vec(), ..Self::check(purpose, model, &[], constants) }
    }

    /// Compiles `trees`, whose declarations are checked even if nothing uses them.
    fn check(purpose: Purpose, model: &Model, trees: &[&Tree], constants: &Constants) -> Properties {
        let mut scope = Scope::of(Some(model), trees, constants);
        let all = scope.trees.clone();
        let checked_in_full = if purpose == Purpose::AllStrategies { &all } else { trees };

        scope.check_definitions(&model.declarations);
        let mut diagnostics = scope.resolve_observables(model);
        let everything = match purpose {
            Purpose::Checking | Purpose::AllStrategies => Vec::new(),
            Purpose::Synthesis => scope.everything().into_iter().flatten().map(|(_, observable)| observable).collect(),
        };
        // A label with an error is left out, and that error is reported where the label is used.
        scope.take_diagnostics();
        let wording = scope.wording(model);
        diagnostics.extend(scope.take_diagnostics());
        // While a model is compiled, the `observe` lines of its property files are not known.
        if purpose != Purpose::AllStrategies {
            diagnostics.extend(scope.misplaced_words(&wording));
        }
        let mut strategies = Vec::new();
        for tree in checked_in_full {
            scope.check_definitions(tree);
            for item in &tree.items {
                if let Item::Strategy(strategy) = item
                    && !scope.repeats.contains(&strategy.name.span)
                {
                    strategies.extend(scope.strategy(strategy));
                }
            }
        }
        diagnostics.extend(scope.take_diagnostics());
        let list: Vec<Property> =
            trees.iter().flat_map(|tree| tree.properties()).map(|own| scope.property(own, purpose)).collect();
        let mut shown: FxHashSet<Diagnostic> =
            list.iter().filter_map(|property| property.formula.as_ref().err()).flatten().cloned().collect();
        diagnostics.append(&mut scope.warnings);
        for tree in trees {
            if let Form::Expanded(expansion) = &tree.form {
                diagnostics.extend(expansion.warnings.iter().cloned());
            }
        }
        diagnostics.retain(|diagnostic| !diagnostic.undefined_constant && shown.insert(diagnostic.clone()));
        let definitions = scope.definitions();
        let label = |item: &Item| match item {
            Item::Label(label) if !scope.repeats.contains(&label.name.span) => {
                Some((label.name.text.clone(), definitions.get(&label.name.span)?.clone()))
            }
            _ => None,
        };
        let labels = all.iter().flat_map(|tree| &tree.items).filter_map(label).collect();
        let has_observe_line = scope.observed.iter().any(|observed| observed.line.is_some());
        let atoms_only = scope.observed.iter().map(|observed| observed.atoms_only).collect();
        let observables = scope.observed.into_iter().map(|observed| observed.observables).collect();
        let texts = all.iter().map(|tree| tree.with_items(Vec::new())).collect();
        Properties {
            list,
            diagnostics,
            definitions,
            labels,
            strategies,
            atoms_only,
            has_observe_line,
            everything,
            wording,
            observables,
            texts,
        }
    }

    /// The file that contains `span`, which must be the span of a formula compiled here.
    pub fn text(&self, span: Span) -> &Tree {
        self.texts.iter().find(|tree| tree.file == span.file).expect("a span of these trees")
    }

    pub fn observables(&self, player: PlayerId) -> Vec<&Observable> {
        self.observables[player].values().collect()
    }
}

impl<'a> Scope<'a> {
    fn property(&mut self, written: &'a syntax::Property, purpose: Purpose) -> Property {
        let span = written.formula.span;
        self.define_dependencies(Binding::Named(&written.formula));
        self.context.prefers_labels = true;
        self.context.synthesised = (purpose == Purpose::Synthesis).then(|| written.formula.bare().span);
        let formula = self.within_limit(span, |scope| match &written.name {
            // The cache of definitions serves other properties, in which this one is not the outermost operator.
            Some(name) if purpose != Purpose::Synthesis => {
                scope.expand(name.span, Binding::Named(&written.formula), span)
            }
            _ => scope.formula(&written.formula),
        });
        let errors = self.take_diagnostics();
        Property { text: self.spelling(span), span, formula: formula.ok().filter(|_| errors.is_empty()).ok_or(errors) }
    }
}
