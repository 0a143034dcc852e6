//! Who does what in each row of a game. Few rows differ in that, so a row holds an index into a table.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::{ActionId, JointMove, ModeStep, Move, Moves, PlayerId, RowId};
use crate::number::NarrowVec;

/// The command actions, `m#3` and `m#*`, that a row takes, in ascending order.
pub type Commands = SmallVec<[ActionId; 4]>;

/// One entry of a [`MoveTable`].
///
/// The commands are no part of the joint move, since rows with equal joint moves are one move to a rule that names
/// their label.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RowTag {
    /// An index into the table's joint moves.
    pub joint_move: u32,
    /// The commands that fire, and those of the equal choices that were merged into the row. They are the moving
    /// player's. A concurrent game has none.
    pub commands: Commands,
    /// One for each player, or none if the game has no modes.
    pub modes: Box<[ModeStep]>,
}

impl RowTag {
    pub fn new(joint_move: u32, commands: Commands) -> Self {
        RowTag { joint_move, commands, modes: Box::default() }
    }
}

/// It is cheap to copy, so the products of a game share it.
#[derive(Clone)]
pub struct MoveTable {
    joint_moves: Arc<Vec<JointMove>>,
    tags: Arc<Vec<RowTag>>,
    is_concurrent: bool,
}

/// The moves of all rows.
pub struct JointMoves {
    pub players: usize,
    /// For each row, the index of its tag in `table`.
    pub of_row: NarrowVec<u32>,
    pub table: MoveTable,
}

/// Collects the moves of a game whose rows copy those of another, and set modes.
pub struct MovesWithModes<'a> {
    original: &'a JointMoves,
    /// Each new tag, as an original one with its modes.
    tags: IndexSet<(u32, SmallVec<[ModeStep; 4]>), FxBuildHasher>,
    of_row: NarrowVec<u32>,
}

impl<'a> MovesWithModes<'a> {
    pub(super) fn new(original: &'a JointMoves) -> Self {
        MovesWithModes { original, tags: IndexSet::default(), of_row: NarrowVec::default() }
    }

    /// Adds a copy of the row `source`.
    pub fn push(&mut self, source: RowId, modes: SmallVec<[ModeStep; 4]>) {
        self.of_row.push(self.tags.insert_full((self.original.of_row[source as usize], modes)).0 as u32);
    }

    pub fn finish(self) -> JointMoves {
        let JointMoves { players, table, .. } = self.original;
        let tags = self.tags.iter().map(|(tag, modes)| RowTag { modes: modes[..].into(), ..table.tag(*tag).clone() });
        let table = MoveTable { tags: Arc::new(tags.collect()), ..table.clone() };
        JointMoves { players: *players, of_row: self.of_row, table }
    }
}

impl MoveTable {
    /// The joint moves may come in any order, and more than once.
    pub fn new(joint_moves: Vec<JointMove>, tags: Vec<RowTag>) -> Self {
        let is_concurrent = joint_moves.iter().any(|moves| moves.iter().filter(|&&own| own != Move::Idle).count() > 1);
        MoveTable { joint_moves: Arc::new(joint_moves), tags: Arc::new(tags), is_concurrent }
    }

    /// The table of [`Game::renamed`](super::Game::renamed). An action that gets no number can no longer be named.
    pub(super) fn renamed(
        &self,
        mover: impl Fn(PlayerId) -> PlayerId,
        rename: impl Fn(PlayerId, ActionId) -> Option<ActionId>,
    ) -> Self {
        let joint_moves = self.joint_moves.iter().map(|moves| {
            let mut renamed: JointMove = moves.iter().map(|_| Move::Idle).collect();
            for (player, &own) in moves.iter_enumerated().filter(|(_, own)| **own != Move::Idle) {
                let action = if let Move::Named(action) = own { rename(player, action) } else { None };
                renamed[mover(player)] = action.map_or(Move::Unnamed, Move::Named);
            }
            renamed
        });
        let tag = |tag: &RowTag| {
            let player = self.joint_move(tag).position(|&own| own != Move::Idle);
            let mut commands = Commands::from_iter(tag.commands.iter().filter_map(|&own| rename(player?, own)));
            commands.sort_unstable();
            RowTag { commands, ..tag.clone() }
        };
        MoveTable::new(joint_moves.collect(), self.tags.iter().map(tag).collect())
    }

    #[inline]
    pub(super) fn tag(&self, index: u32) -> &RowTag {
        &self.tags[index as usize]
    }

    #[inline]
    pub(super) fn joint_move(&self, tag: &RowTag) -> &Moves {
        &self.joint_moves[tag.joint_move as usize]
    }

    pub(super) fn is_concurrent(&self) -> bool {
        self.is_concurrent
    }
}

/// A table without commands, which has one tag for each joint move.
impl FromIterator<JointMove> for MoveTable {
    fn from_iter<I: IntoIterator<Item = JointMove>>(joint_moves: I) -> Self {
        let joint_moves = Vec::from_iter(joint_moves);
        let tags = (0..joint_moves.len() as u32).map(|joint_move| RowTag::new(joint_move, Commands::new()));
        MoveTable::new(joint_moves, tags.collect())
    }
}
