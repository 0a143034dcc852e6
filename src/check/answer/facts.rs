//! What the user is told about the strategies in an operator.

use super::{NamedStrategy, Number};
use crate::game::StateId;
use crate::program::{Constants, Declared};
use crate::strategy::Strategy;

/// The state that a witness was found for, when there are several. Each state is decided on its own, so the strategies
/// for one need not do as well in the others.
#[derive(Clone, Debug)]
pub struct WitnessStart {
    pub state: String,
    /// How many states the operator was evaluated in.
    pub count: usize,
    /// Whether those are initial states, rather than a filter's.
    pub are_initial: bool,
    /// In how many of them the witness meets the threshold or attains the optimum, and the first few of these.
    pub served: (usize, Vec<String>),
    /// The same for those in which it is proved not to.
    pub missed: (usize, Vec<String>),
}

/// The case in which strategies do worst, of the starts, the points of a sweep and the replies that they must serve.
#[derive(Clone, Debug)]
pub struct WorstCase {
    /// The position of its point among so many.
    pub point: usize,
    pub point_count: usize,
    /// Under `--robust`, the model's constants there.
    pub constants: Option<Constants>,
    /// The state in which play starts, by its number at that point and as it is shown.
    pub start: StateId,
    pub state: String,
    /// How many starts there are at that point.
    pub start_count: usize,
    /// The lists of the searched members, over the numbers of that point.
    pub lists: Vec<Strategy>,
    /// The best reply: a strategy for each searched one of the limited opponents.
    pub replies: Vec<NamedStrategy>,
    /// Whether no other case is worse. Otherwise it is the worst that was found.
    pub is_proved: bool,
}

impl WorstCase {
    /// The lists of the searched members, and then those of the reply.
    pub fn with_replies(&self) -> Vec<Strategy> {
        self.lists.iter().chain(self.replies.iter().map(|own| &own.strategy)).cloned().collect()
    }
}

/// What a searched member observes.
#[derive(Clone, Debug)]
pub struct Observations {
    pub player: String,
    /// Its observables, as they are written.
    pub observables: Vec<String>,
    /// Whether some states with the same atoms differ in its enabled actions, so that it can tell them apart after all.
    pub enabled_actions_tell: bool,
}

/// The best that strategies up to one size can do.
#[derive(Clone, Debug)]
pub struct FrontPoint {
    pub size: usize,
    pub value: Number,
    /// Whether `value` is proved to be the optimum, to the precision that was asked for.
    pub solved: bool,
    pub strategies: Vec<NamedStrategy>,
}

/// A declared strategy or sketch that the property uses.
#[derive(Clone, Debug)]
pub struct DeclaredUse {
    pub name: String,
    pub size: usize,
    /// Its tests that are not atoms of its player. Each still counts 1 towards the size.
    pub beyond_atoms: Vec<String>,
}

impl DeclaredUse {
    pub(in crate::check) fn of(declared: &Declared) -> Self {
        let beyond_atoms =
            declared.tests.iter().filter(|test| !test.is_atom).map(|test| test.observable.text.clone()).collect();
        DeclaredUse { name: declared.name.clone(), size: declared.strategy.size(), beyond_atoms }
    }
}

/// A state that play can reach, in which a player has a real choice and none of its rules decides.
#[derive(Clone, Debug)]
pub struct Gap {
    pub player: String,
    pub state: String,
}
