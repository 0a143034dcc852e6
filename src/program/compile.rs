//! From the tree of a model file to a [`Model`].

use std::sync::Arc;

use index_vec::IndexVec;

use super::modules::Instance;
use super::scope::{Checked, Meaning, Reported, Scope, Table, all, clash, insert};
use super::{Constants, Expr, Model, ModelKind, Properties, RewardItem, RewardStructure, Type};
use crate::diagnostic::{Diagnostic, Span};
use crate::game::ActionId;
use crate::syntax::{self, Item, ModuleBody, ModuleMember, Name, Tree};

/// A model in the making.
pub struct Compiler<'a> {
    pub scope: Scope<'a>,
    pub tree: &'a Tree,
    pub model: Model,
    pub modules: Table<&'a str, (Span, Instance<'a>)>,
    /// With the place of their first use.
    pub actions: Table<&'a str, Span>,
    /// The first action that is marked as an input or output.
    pub direction: Option<Span>,
}

impl Model {
    pub fn compile(tree: &Tree, constants: &Constants) -> Result<Model, Vec<Diagnostic>> {
        match check(tree, constants) {
            (_, diagnostics) if diagnostics.iter().any(Diagnostic::is_error) => Err(diagnostics),
            (model, warnings) => Ok(Model { warnings, ..model }),
        }
    }

    /// As much of the model as can be made out, fit for checking properties against but not for exploring.
    /// Constants need no values.
    pub fn analyse(tree: &Tree) -> (Model, Vec<Diagnostic>) {
        let (model, mut diagnostics) = check(tree, &Constants::default());
        diagnostics.retain(|diagnostic| !diagnostic.undefined_constant);
        diagnostics.extend(model.range_errors());
        (model, diagnostics)
    }
}

fn check(tree: &Tree, constants: &Constants) -> (Model, Vec<Diagnostic>) {
    let mut compiler = Compiler::new(tree, constants);
    compiler.scope.declare_items(tree);
    compiler.settle_kind();
    compiler.declare_modules();
    compiler.scope.check_definitions(tree);
    compiler.check_modules();
    compiler.check_system();
    compiler.check_players();
    compiler.check_other_items();
    let Compiler { mut model, mut scope, actions, .. } = compiler;
    model.actions = actions.into_keys().map(str::to_owned).collect();
    let mut diagnostics = scope.take_diagnostics();
    if diagnostics.iter().all(|diagnostic| !diagnostic.is_error() || diagnostic.undefined_constant) {
        diagnostics.extend(Properties::check(&model, &[], &[&model.declarations], constants).diagnostics);
    }
    (model, diagnostics)
}

impl<'a> Compiler<'a> {
    fn new(tree: &'a Tree, constants: &Constants) -> Self {
        use Item::{Constant, Formula, Label, Observable, Observe, Strategy};
        let is_shared = |item: &&Item| {
            matches!(item, Constant(_) | Formula(_) | Label(_) | Observable(_) | Observe(_) | Strategy(_))
        };
        let items = tree.items.iter().filter(is_shared).cloned().collect();
        let model = Model {
            kind: ModelKind::Mdp,
            players: IndexVec::new(),
            actions: IndexVec::new(),
            actions_of: IndexVec::new(),
            variables: Vec::new(),
            modules: Vec::new(),
            commands: Vec::new(),
            synchronisations: Vec::new(),
            subsystems: Vec::new(),
            initial: None,
            rewards: Vec::new(),
            labels: Vec::new(),
            observables: Vec::new(),
            warnings: Vec::new(),
            widens_ranges: false,
            declarations: Arc::new(Tree { file: tree.file, text: tree.text.clone(), items }),
            given: constants.clone(),
        };
        let scope = Scope::new(None, vec![tree], constants.clone());
        Compiler { scope, tree, model, modules: Table::default(), actions: Table::default(), direction: None }
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>) -> Reported {
        self.scope.report(Diagnostic::error(message).at(span))
    }

    /// The word that gives the model's type, else the start of the file.
    pub fn heading(&self) -> Span {
        let word =
            self.tree.items.iter().find_map(|item| if let Item::ModelType(word) = item { Some(word) } else { None });
        word.map_or(Span::new(self.tree.file, 0..0), |word| word.span)
    }

    pub fn action(&mut self, name: &'a Name) -> ActionId {
        let entry = self.actions.entry(&name.text);
        let index = entry.index();
        entry.or_insert(name.span);
        ActionId::new(index)
    }

    pub fn known_action(&mut self, name: &Name) -> Checked<ActionId> {
        self.actions.get_index_of(name.text.as_str()).map(ActionId::new).ok_or_else(|| {
            let error = Diagnostic::error(format!("no command has the action `{}`", name.text)).at(name.span);
            self.scope.report(error.suggest(&name.text, self.scope.candidates(&self.actions)))
        })
    }

    fn settle_kind(&mut self) {
        let (mut word, mut probability, mut observable): (Option<&Name>, _, _) = (None, None, None);
        for item in &self.tree.items {
            match item {
                Item::ModelType(name) => {
                    let first = word.replace(name);
                    self.scope.repeat(first.map(|f| clash("a model has one type", f.span, name.span)));
                }
                Item::Observables(names) => observable = observable.or(names.first().map(|name| name.span)),
                Item::Observable(definition) => observable = observable.or(Some(definition.name.span)),
                Item::Module(syntax::Module { body: ModuleBody::Written(members), .. }) => {
                    probability = probability.or(members.iter().find_map(|member| match member {
                        ModuleMember::Command(command) => Some(command.branches[0].probability.as_ref()?.span),
                        ModuleMember::Variable(_) => None,
                    }));
                }
                _ => {}
            }
        }
        self.model.kind = match word.map(|word| word.text.as_str()) {
            Some("csg") => ModelKind::Csg,
            Some("smg") => ModelKind::Smg,
            Some("dtmc" | "probabilistic") => ModelKind::Dtmc,
            Some("pomdp") => ModelKind::Pomdp,
            Some("lts") => ModelKind::Lts,
            _ if observable.is_some() => ModelKind::Pomdp,
            None if probability.is_none() => ModelKind::Lts,
            _ => ModelKind::Mdp,
        };
        if let (ModelKind::Lts, Some(span)) = (self.model.kind, probability) {
            self.scope
                .report(Diagnostic::error("an lts has no probabilities").at(span).help("make the model an `mdp`"));
        }
        if let Some(span) = observable.filter(|_| self.model.kind != ModelKind::Pomdp) {
            let error = Diagnostic::error("only a pomdp has observables").at(span);
            self.scope.report(error.help("in a game, write `observe PLAYER : …;`"));
        }
    }

    fn check_other_items(&mut self) {
        let (mut reward_names, mut init) = (Table::default(), None);
        for item in &self.tree.items {
            match item {
                Item::Rewards(rewards) => {
                    let clash = rewards.name.as_ref().and_then(|name| insert(&mut reward_names, &name.text, name, ()));
                    self.scope.repeat(clash);
                    let items = rewards.items.iter().flat_map(|item| self.reward(item)).collect();
                    let name = rewards.name.as_ref().map(|name| name.text.clone());
                    self.model.rewards.push(RewardStructure { name, items });
                }
                Item::Init(states) => {
                    if let Some(first) = init.replace(states.span) {
                        self.scope.report(clash("a model has one `init` block at most", first, states.span));
                    }
                    self.model.initial = self.scope.expr(states, Type::Bool).ok();
                }
                Item::Label(label) => {
                    let value = self.definition(&label.name, Meaning::Label(&label.value));
                    self.model.labels.extend(value.map(|value| (label.name.text.clone(), value)));
                }
                Item::Observable(observable) => {
                    let value = self.definition(&observable.name, Meaning::Named(&observable.value));
                    if let Some(value) = value.as_ref().ok().filter(|value| value.ty == Type::Real) {
                        self.scope.report(Diagnostic::warning("strategies cannot test a double").at(value.span));
                    }
                    self.model.observables.extend(value.map(|value| (format!("\"{}\"", observable.name.text), value)));
                }
                Item::Observables(names) => {
                    for name in names {
                        let value = self
                            .variable(name)
                            .map(|id| Expr::new(super::ExprKind::Variable(id), self.model.variables[id].ty, name.span));
                        self.model.observables.extend(value.map(|value| (name.text.clone(), value)));
                    }
                }
                _ => {}
            }
        }
    }

    fn definition(&mut self, name: &Name, meaning: Meaning<'a>) -> Checked<Expr> {
        let expr = self.scope.expand(name.span, meaning, name.span)?.expr().cloned().ok_or(Reported)?;
        self.scope.unprimed(&expr).and(Ok(expr))
    }

    fn reward(&mut self, item: &'a syntax::RewardItem) -> Checked<RewardItem> {
        let actions = item.actions.as_ref().map(|actions| {
            self.check_action_count(actions)?;
            all(actions.iter().map(|action| self.known_action(&action.name)))
        });
        let (guard, value) = (self.scope.expr(&item.guard, Type::Bool), self.scope.expr(&item.value, Type::Real));
        Ok(RewardItem { actions: actions.transpose()?, guard: guard?, value: value? })
    }

    pub fn check_action_count(&mut self, actions: &[syntax::Action]) -> Checked<()> {
        match actions.get(1).filter(|_| self.model.kind != ModelKind::Csg) {
            Some(second) => Err(self.error(second.name.span, "only a csg has lists of actions")),
            None => Ok(()),
        }
    }
}
