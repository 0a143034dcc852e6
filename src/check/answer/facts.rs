//! What the user is told about the strategies in an operator.

use super::{NamedStrategy, Number};
use crate::program::Declared;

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
