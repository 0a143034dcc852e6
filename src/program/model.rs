//! A model with every name resolved, every type checked and every renamed module written out.

use std::fmt;
use std::sync::Arc;

use index_vec::IndexVec;

use super::{Constants, Expr, Type, VariableId};
use crate::diagnostic::{Diagnostic, Span};
use crate::game::{ActionId, PlayerId};
use crate::syntax::Tree;

pub type ModuleId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModelKind {
    Csg,
    Smg,
    Mdp,
    Pomdp,
    Dtmc,
    Lts,
}

#[derive(Clone, Debug)]
pub struct Model {
    pub kind: ModelKind,
    /// A dtmc has none.
    pub players: IndexVec<PlayerId, String>,
    pub actions: IndexVec<ActionId, String>,
    /// For each player, the actions that it may come to choose, in ascending order.
    pub actions_of: IndexVec<PlayerId, Vec<ActionId>>,
    /// The globals, then those of each module.
    pub variables: Vec<Variable>,
    pub modules: Vec<Module>,
    /// In the order of their modules.
    pub commands: Vec<Command>,
    /// The kinds of choice. A csg has none: all its modules move at once.
    pub synchronisations: Vec<Synchronisation>,
    /// The parts of a compositional game.
    pub subsystems: Vec<Subsystem>,
    /// The `init` block.
    pub initial: Option<Expr>,
    pub rewards: Vec<RewardStructure>,
    pub labels: Vec<(String, Expr)>,
    /// A pomdp's, each as it is written in a condition.
    pub observables: Vec<(String, Expr)>,
    pub warnings: Vec<Diagnostic>,
    /// Whether a variable takes a value outside its range, with a warning. Otherwise that is an error.
    pub widens_ranges: bool,
    /// What property files can refer to.
    pub(super) declarations: Arc<Tree>,
    pub(super) given: Constants,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    /// A Boolean is 0 or 1.
    pub low: i32,
    pub high: i32,
    pub initial: i32,
    /// Whether the three above could be worked out, as they always are in a model that compiles.
    pub is_resolved: bool,
    /// Absent for a global.
    pub module: Option<ModuleId>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Module {
    pub name: String,
    pub player: Option<PlayerId>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Command {
    pub module: ModuleId,
    /// At most one, except in a csg.
    pub actions: Vec<ActionId>,
    /// Written `[a!]`.
    pub is_output: bool,
    pub guard: Expr,
    pub branches: Vec<Branch>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Branch {
    pub probability: Expr,
    pub assignments: Vec<Assignment>,
}

#[derive(Clone, Debug)]
pub struct Assignment {
    pub variable: VariableId,
    pub value: Expr,
    pub span: Span,
}

/// The commands of one module that have one action, or none.
pub type Port = (ModuleId, Option<ActionId>);

/// A choice is made of one enabled command from each port.
#[derive(Clone, Debug)]
pub struct Synchronisation {
    /// After the hiding and renaming of a `system` block.
    pub action: Option<ActionId>,
    pub ports: Vec<Port>,
    pub owner: Option<PlayerId>,
}

#[derive(Clone, Debug)]
pub struct Subsystem {
    pub name: String,
    pub synchronisations: Vec<Synchronisation>,
}

#[derive(Clone, Debug)]
pub struct RewardStructure {
    pub name: Option<String>,
    pub items: Vec<RewardItem>,
}

#[derive(Clone, Debug)]
pub struct RewardItem {
    /// Absent for a state reward.
    pub actions: Option<Vec<ActionId>>,
    pub guard: Expr,
    pub value: Expr,
}

impl Model {
    /// Unless ranges are widened, one for each variable that starts outside its own.
    pub fn range_errors(&self) -> impl Iterator<Item = Diagnostic> {
        let outside = self.variables.iter().filter(|variable| !self.widens_ranges && !variable.starts_in_range());
        let help = "correct the value or the range; `--widen-ranges` lets it take the value";
        outside.map(move |variable| variable.starting_outside(Diagnostic::error).help(help))
    }

    /// By its name, or else by its position from 1.
    pub fn player(&self, name: &str) -> Option<PlayerId> {
        let by_position = name.parse::<usize>().ok().filter(|position| (1..=self.players.len()).contains(position));
        self.players.position(|player| player == name).or(by_position.map(|position| PlayerId::new(position - 1)))
    }

    /// One subsystem as a model of its own, in which the variables of the others keep their initial values.
    pub fn subsystem(&self, index: usize) -> Model {
        let synchronisations = self.subsystems[index].synchronisations.clone();
        Model { synchronisations, subsystems: Vec::new(), ..self.clone() }
    }
}

impl Variable {
    pub fn starts_in_range(&self) -> bool {
        (self.low..=self.high).contains(&self.initial)
    }

    /// What to say if it does not.
    pub fn starting_outside(&self, severity: fn(String) -> Diagnostic) -> Diagnostic {
        severity(format!("`{}` starts at {}, outside {}..{}", self.name, self.initial, self.low, self.high))
            .at(self.span)
    }
}

impl Command {
    pub fn port(&self) -> Port {
        (self.module, self.actions.first().copied())
    }
}

impl fmt::Display for ModelKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            ModelKind::Csg => "csg",
            ModelKind::Smg => "smg",
            ModelKind::Mdp => "mdp",
            ModelKind::Pomdp => "pomdp",
            ModelKind::Dtmc => "dtmc",
            ModelKind::Lts => "lts",
        })
    }
}
