//! From the tree of a model file to a [`Model`].

use std::sync::Arc;

use index_vec::IndexVec;

use crate::diagnostic::{Diagnostic, Span};
use crate::game::ActionId;
use crate::program::typing::{Compiled, OrderedMap, Renaming, Reported, Scope};
use crate::program::{Constants, Model, ModelKind};
use crate::syntax::{self, Item, ModuleMember, Name, Tree};

/// The text of a module, and how to read its names.
#[derive(Clone, Default)]
pub struct ModuleInstance<'a> {
    pub members: &'a [ModuleMember],
    pub renaming: Option<Renaming<'a>>,
}

impl<'a> ModuleInstance<'a> {
    pub fn variables(&self) -> impl Iterator<Item = &'a syntax::Variable> + use<'a> {
        self.members
            .iter()
            .filter_map(|member| if let ModuleMember::Variable(each) = member { Some(each) } else { None })
    }
}

/// A model in the making.
pub struct Compiler<'a> {
    pub scope: Scope<'a>,
    pub tree: &'a Tree,
    pub model: Model,
    pub modules: OrderedMap<&'a str, (Span, ModuleInstance<'a>)>,
    /// With the place of their first use.
    pub actions: OrderedMap<&'a str, Span>,
    /// The first action that is marked as an input or output.
    pub direction: Option<Span>,
}

impl<'a> Compiler<'a> {
    pub fn new(tree: &'a Tree, constants: &Constants) -> Self {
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
        Compiler { scope, tree, model, modules: OrderedMap::default(), actions: OrderedMap::default(), direction: None }
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>) -> Reported {
        self.scope.report(Diagnostic::error(message).at(span))
    }

    /// The word that gives the model's type, else the start of the file.
    pub fn model_type_span(&self) -> Span {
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

    pub fn known_action(&mut self, name: &Name) -> Compiled<ActionId> {
        self.actions.get_index_of(name.text.as_str()).map(ActionId::new).ok_or_else(|| {
            let error = Diagnostic::error(format!("no command has the action `{}`", name.text)).at(name.span);
            self.scope.report(error.suggest(&name.text, self.scope.candidates(&self.actions)))
        })
    }

    pub fn check_action_count(&mut self, actions: &[syntax::Action]) -> Compiled<()> {
        match actions.get(1).filter(|_| self.model.kind != ModelKind::Csg) {
            Some(second) => Err(self.error(second.name.span, "only a csg has lists of actions")),
            None => Ok(()),
        }
    }
}
