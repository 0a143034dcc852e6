//! The label of a choice: each player's move, and the actions that rewards and `enabled` refer to. Few distinct labels
//! occur, so each is stored once and shared by many rows.

use crate::game::{ActionId, JointMove};
use crate::number::Rational;
use crate::program::ModelKind;

/// The moves and actions of a choice, whatever its outcome.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Event {
    pub moves: JointMove,
    /// One list of actions for each of the choice's equally likely alternatives. There are several only in a dtmc,
    /// which mixes its enabled commands, and there are none in a deadlock.
    pub alternatives: Vec<Vec<ActionId>>,
}

impl Event {
    pub fn is_deadlock(&self) -> bool {
        self.alternatives.is_empty()
    }

    pub fn actions(&self) -> impl Iterator<Item = ActionId> {
        self.alternatives.iter().flatten().copied()
    }

    /// The fraction of an action reward that this choice earns, where `list` is the actions of the reward item. It lies
    /// strictly between 0 and 1 only in a dtmc.
    pub fn share(&self, kind: ModelKind, list: &[ActionId]) -> Rational {
        let earns = |actions: &&Vec<ActionId>| match kind {
            ModelKind::Csg => list.iter().all(|action| actions.contains(action)),
            _ => list == *actions,
        };
        Rational::from(self.alternatives.iter().filter(earns).count()) / Rational::from(self.alternatives.len().max(1))
    }
}
