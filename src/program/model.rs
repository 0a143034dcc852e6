//! A model with every name resolved, every type checked and every renamed module written out.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use index_vec::IndexVec;

use super::{CommandActions, Constants, ExplicitModel, ExplicitRewards, Expr, STATE_NUMBER, Type, VariableId};
use crate::diagnostic::{Diagnostic, Span};
use crate::game::{ActionId, PlayerId};
use crate::syntax::Tree;

pub type ModuleId = usize;

/// How far from 1 the probabilities of a choice may sum, as in PRISM's symbolic engines.
pub const TOLERANCE: f64 = 1e-5;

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
    /// The players' names. A dtmc has no player, and an mdp has one.
    pub players: IndexVec<PlayerId, String>,
    /// One for each player, or none if the model has no `player` blocks.
    pub player_blocks: IndexVec<PlayerId, PlayerBlock>,
    /// The labels of commands, and then the [`CommandActions`].
    pub actions: IndexVec<ActionId, String>,
    pub command_actions: CommandActions,
    /// For each player, the labels that it can choose in some state, as far as the text tells, in ascending order.
    pub actions_of: IndexVec<PlayerId, Vec<ActionId>>,
    /// The global variables, and then those of each module.
    pub variables: Vec<Variable>,
    pub modules: Vec<Module>,
    /// The commands, in the order of their modules.
    pub commands: Vec<Command>,
    /// The place of the first command whose probabilities are known only within intervals.
    pub first_with_intervals: Option<Span>,
    /// The ways in which commands can fire together. A csg has none, since all its modules move at once.
    pub synchronisations: Vec<Synchronisation>,
    /// The components of a compositional game, which `comp(…)` checks one by one.
    pub subsystems: Vec<Subsystem>,
    /// The condition of the `init` block. Without one, the variables' initial values give the only initial state.
    pub initial: Option<Expr>,
    pub rewards: Vec<RewardStructure>,
    pub labels: Vec<(String, Expr)>,
    /// The observables of a pomdp, each with the text by which a strategy's condition names it.
    pub observables: Vec<(String, Expr)>,
    /// The states of a DRN file. They take the place of the guards and updates of `commands`.
    pub explicit: Option<Arc<ExplicitModel>>,
    pub warnings: Vec<Diagnostic>,
    /// Whether a variable may take a value outside its range, with a warning (`--widen-ranges`). Otherwise that is an
    /// error.
    pub widens_ranges: bool,
    /// The declarations that property files can refer to: constants, formulas, labels, observables and strategies.
    pub declarations: Arc<Tree>,
    /// The values with which the model's undefined constants were compiled.
    pub(super) given: Constants,
}

/// What a `player` block lists, in the order written.
#[derive(Clone, Debug)]
pub struct PlayerBlock {
    pub modules: Vec<ModuleId>,
    pub actions: Vec<ActionId>,
    /// That of the player's name.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    /// The least value of its range. A Boolean has the range from 0 to 1.
    pub low: i32,
    pub high: i32,
    pub initial: i32,
    /// Whether the range and the initial value could be computed, as they always can in a model that compiles.
    pub is_resolved: bool,
    /// The module that it belongs to. A global variable has none.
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
    /// The actions in its brackets. Only in a csg can there be more than one.
    pub actions: Vec<ActionId>,
    /// Whether its action is written `[a!]`, as an output of a subsystem.
    pub is_output: bool,
    pub guard: Expr,
    pub branches: Vec<Branch>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Branch {
    pub probability: Expr,
    /// If the probability is written `[lo,hi]`, this is `hi`, and `probability` is `lo`.
    pub upper: Option<Expr>,
    pub assignments: Vec<Assignment>,
}

#[derive(Clone, Debug)]
pub struct Assignment {
    pub variable: VariableId,
    pub value: Expr,
    pub span: Span,
}

/// A module and an action, which stand for all that module's commands with that action. `None` stands for its
/// unlabelled commands.
pub type Port = (ModuleId, Option<ActionId>);

/// One way for modules to move together. Each combination of one enabled command from each port is a choice.
#[derive(Clone, Debug)]
pub struct Synchronisation {
    /// The action of these choices, after the hiding and renaming of a `system` block.
    pub action: Option<ActionId>,
    pub ports: Vec<Port>,
    /// The player whose choices these are. If there is none, they go to the owner of the state.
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
    /// The rewards that a DRN file lists. There are then no items.
    pub explicit: Option<ExplicitRewards>,
}

#[derive(Clone, Debug)]
pub struct RewardItem {
    /// The actions that earn an action reward. A state reward has `None`.
    pub actions: Option<Vec<ActionId>>,
    pub guard: Expr,
    pub value: Expr,
}

impl Model {
    /// Gives each of `models` the labels that its players have only in the others, though no command takes them. One list
    /// of rules can then be declared for all points of a sweep.
    pub fn share_labels(models: &mut [&mut Model]) {
        let labels = |model: &Model| {
            let owned = model.actions_of.iter().zip(&model.players);
            Vec::from_iter(
                owned.flat_map(|(all, player)| all.iter().map(|&own| (model.actions[own].clone(), player.clone()))),
            )
        };
        let all = BTreeSet::from_iter(models.iter().flat_map(|model| labels(model)));
        for model in models {
            let known = BTreeSet::from_iter(model.actions.iter().cloned());
            for (label, player) in all.iter().filter(|(label, _)| !known.contains(label)) {
                if model.actions.last() != Some(label) {
                    model.actions.push(label.clone());
                }
                let (action, player) = (model.actions.last_idx(), model.players.position(|own| own == player));
                player.into_iter().for_each(|player| model.actions_of[player].push(action));
            }
        }
    }

    /// An error for each variable whose initial value is outside its range. There are none if ranges are widened.
    pub fn range_errors(&self) -> impl Iterator<Item = Diagnostic> {
        let outside = self.variables.iter().filter(|variable| !self.widens_ranges && !variable.starts_in_range());
        let help = "correct the value or the range; `--widen-ranges` lets it take the value";
        outside.map(move |variable| variable.starting_outside(Diagnostic::error).help(help))
    }

    /// Whether two choices of a state with the same action and distribution are one, as in PRISM. In a csg their joint
    /// moves differ, and in an explicit model their rewards may.
    #[inline]
    pub fn merges_equal_choices(&self) -> bool {
        self.kind != ModelKind::Csg && self.explicit.is_none()
    }

    pub fn has_intervals(&self) -> bool {
        self.first_with_intervals.is_some()
    }

    /// Whether nobody has a choice, not even within intervals.
    pub fn is_markov_chain(&self) -> bool {
        self.kind == ModelKind::Dtmc && !self.has_intervals()
    }

    /// Fails if the model has intervals. `what` is unsupported then, and comes with its verb: "an equilibrium is".
    pub fn refuse_intervals(&self, what: &str) -> Result<(), Diagnostic> {
        let Some(command) = self.first_with_intervals else { return Ok(()) };
        let error = Diagnostic::error(format!("{what} unsupported on a model with intervals"));
        Err(error.secondary(command, "this command has them"))
    }

    /// The player with this name, or else at this position, counted from 1.
    pub fn player(&self, name: &str) -> Option<PlayerId> {
        let by_position = name.parse::<usize>().ok().filter(|position| (1..=self.players.len()).contains(position));
        self.players.position(|player| player == name).or(by_position.map(|position| PlayerId::new(position - 1)))
    }

    /// Whether a variable is only there to hold an explicit model, and tells nothing that its labels and its other
    /// variables do not.
    pub fn is_auxiliary(&self, variable: VariableId) -> bool {
        let is_spare = |explicit: &ExplicitModel| variable == STATE_NUMBER && explicit.has_distinct_valuations;
        self.variables[variable].is_label() || self.explicit.as_deref().is_some_and(is_spare)
    }

    /// One subsystem as a model of its own, in which the variables of the others keep their initial values.
    pub fn subsystem(&self, index: usize) -> Model {
        let synchronisations = self.subsystems[index].synchronisations.clone();
        Model { synchronisations, subsystems: Vec::new(), ..self.clone() }
    }
}

impl Variable {
    /// Whether it holds a label of an explicit model. These come after all other variables.
    pub fn is_label(&self) -> bool {
        self.name.starts_with('"')
    }

    pub fn starts_in_range(&self) -> bool {
        (self.low..=self.high).contains(&self.initial)
    }

    /// The message that the initial value is outside the range, as an error or a warning.
    pub fn starting_outside(&self, severity: fn(String) -> Diagnostic) -> Diagnostic {
        severity(format!("`{}` starts at {}, outside {}..{}", self.name, self.initial, self.low, self.high))
            .at(self.span)
    }
}

impl Command {
    pub fn port(&self) -> Port {
        (self.module, self.actions.first().copied())
    }

    /// The probabilities of its branches, and the upper ends of their intervals.
    pub fn probabilities(&self) -> impl Iterator<Item = &Expr> + Clone {
        self.branches.iter().flat_map(|branch| [&branch.probability].into_iter().chain(&branch.upper))
    }

    pub fn has_written_intervals(&self) -> bool {
        self.branches.iter().any(|branch| branch.upper.is_some())
    }

    pub fn has_intervals(&self) -> bool {
        self.has_written_intervals() || self.probabilities().any(|own| own.first_uncertain().is_some())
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
