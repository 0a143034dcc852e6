//! The state of the compiler for one model file, and the look-ups that all its passes share.

use std::sync::Arc;

use index_vec::IndexVec;

use crate::diagnostic::{Diagnostic, Span};
use crate::game::ActionId;
use crate::program::typing::{Compiled, OrderedMap, Renaming, Reported, Scope};
use crate::program::{Constants, Model, ModelKind};
use crate::syntax::{self, Item, ModuleMember, Name, Tree};

/// The members of a module as they are written and, for a renamed module, the renaming under which to read them.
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

/// A model while it is being compiled.
pub struct Compiler<'a> {
    pub scope: Scope<'a>,
    pub tree: &'a Tree,
    pub model: Model,
    pub modules: OrderedMap<&'a str, (Span, ModuleInstance<'a>)>,
    /// The actions in the order of their ids, each with the place of its first use.
    pub actions: OrderedMap<&'a str, Span>,
    /// The place of the first action that is marked as an input or an output, as in `[a?]` or `[a!]`.
    pub direction: Option<Span>,
}

impl<'a> Compiler<'a> {
    pub fn new(tree: &'a Tree, constants: &Constants) -> Self {
        use Item::{Constant, Formula, Label, Observable, Observe, Say, Strategy};
        let is_shared = |item: &&Item| {
            matches!(item, Constant(_) | Formula(_) | Label(_) | Observable(_) | Observe(_) | Say(_) | Strategy(_))
        };
        let items = tree.items.iter().filter(is_shared).cloned().collect();
        let model = Model {
            kind: ModelKind::Mdp,
            first_with_intervals: None,
            players: IndexVec::new(),
            player_blocks: IndexVec::new(),
            actions: IndexVec::new(),
            command_actions: Default::default(),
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
            explicit: None,
            warnings: Vec::new(),
            widens_ranges: false,
            declarations: Arc::new(tree.with_items(items)),
            given: constants.clone(),
        };
        let scope = Scope::new(None, vec![tree], constants.clone());
        Compiler { scope, tree, model, modules: OrderedMap::default(), actions: OrderedMap::default(), direction: None }
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>) -> Reported {
        self.scope.report(Diagnostic::error(message).at(span))
    }

    /// The place of the word that gives the model's type, or else the start of the file. Errors about the whole model
    /// point there.
    pub fn model_type_span(&self) -> Span {
        let word =
            self.tree.items.iter().find_map(|item| if let Item::ModelType(word) = item { Some(word) } else { None });
        word.map_or(Span::new(self.tree.file, 0..0), |word| word.span)
    }

    /// The id of an action, which is declared by its first use.
    pub fn action(&mut self, name: &'a Name) -> ActionId {
        let entry = self.actions.entry(&name.text);
        let index = entry.index();
        entry.or_insert(name.span);
        ActionId::new(index)
    }

    /// The id of an action that some command must already have.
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
