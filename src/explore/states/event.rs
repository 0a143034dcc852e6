//! The label of a choice: each player's move, and the actions that rewards and `enabled` refer to. Few distinct labels
//! occur, so each is stored once and shared by many rows.

use crate::game::{ActionId, JointMove};
use crate::number::Rational;
use crate::program::ModelKind;

/// What happens in a choice, whatever its outcome.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Event {
    pub moves: JointMove,
    /// The actions of equally likely alternatives: several only in a dtmc, and none in a deadlock.
    pub alternatives: Vec<Vec<ActionId>>,
}

impl Event {
    pub fn is_deadlock(&self) -> bool {
        self.alternatives.is_empty()
    }

    pub fn actions(&self) -> impl Iterator<Item = ActionId> {
        self.alternatives.iter().flatten().copied()
    }

    /// How much of an action reward with this list it earns.
    pub fn share(&self, kind: ModelKind, list: &[ActionId]) -> Rational {
        let earns = |actions: &&Vec<ActionId>| match kind {
            ModelKind::Csg => list.iter().all(|action| actions.contains(action)),
            _ => list == *actions,
        };
        Rational::from(self.alternatives.iter().filter(earns).count()) / Rational::from(self.alternatives.len().max(1))
    }
}
