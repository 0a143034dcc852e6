//! What a query asks of a searched member, whatever the game.

use crate::game::{ActionId, Mode, PlayerId};
use crate::strategy::Rule;

/// What a query says of a member whose list is searched for.
#[derive(Clone, Default)]
pub struct MemberSpec {
    pub player: PlayerId,
    pub kind: StrategyKind,
    /// The greatest size of its list, whatever room the [`Sizes`](crate::search::problem::Sizes) of a search leave.
    pub max_size: Option<usize>,
    /// Whether only [total](crate::strategy::total) lists count.
    pub is_total: bool,
    /// How many atoms the search may use. They are the first of the member's; the tests of a sketch come after them.
    pub atom_count: usize,
    /// The actions that the last rule of any list may name. If there are none, it picks fairly.
    pub last_actions: Vec<ActionId>,
    /// The other labels, which it may name only if an earlier rule names a command.
    pub last_after_command: Vec<ActionId>,
    /// The rules of a sketch that come before its hole.
    pub head: Vec<Rule>,
    /// The rules of a sketch that come after its hole.
    pub tail: Vec<Rule>,
    /// If all members follow one list: its moves, each in the place that the corresponding move has for the others.
    /// They then differ in nothing else but their players and classes.
    pub counterparts: Option<Vec<ActionId>>,
}

/// Whether guards may test the history, rules may throw coins, and the last rule may pick fairly.
#[derive(Clone, Copy, Debug)]
pub struct StrategyKind {
    pub recall: bool,
    pub randomised: bool,
    pub fallback: bool,
    /// How many modes a list may use. With 1 it has none.
    pub modes: usize,
}

impl Default for StrategyKind {
    fn default() -> Self {
        StrategyKind { recall: false, randomised: false, fallback: false, modes: 1 }
    }
}

impl StrategyKind {
    /// The modes that a rule may test or set.
    pub fn usable_modes(self) -> impl Iterator<Item = Mode> + Clone {
        (0..if self.modes > 1 { self.modes } else { 0 }).map(Mode::new)
    }

    /// What a rule may do to the mode: keep it, or set one.
    pub(super) fn next_modes(self) -> impl Iterator<Item = Option<Mode>> + Clone {
        [None].into_iter().chain(self.usable_modes().map(Some))
    }
}
