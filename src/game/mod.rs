//! The explicit sparse game, and the containers that go with it. This layer holds data, and solves nothing.
//!
//! - `sets`, `moves` and `rewards`: the numbers of states, rows, players and actions, and what is attached to them.
//! - `matrix` and `rows`: the transition matrix, and its builder. `arithmetic`: cached sums and products for it.
//! - `intervals`: the rows whose probabilities are known only within bounds.
//! - `move_table`: the joint move and the commands of each row.
//! - `explicit`: the game itself. `product`: its product with some memory. `discounted`: a copy that stops by chance.
//! - `graph`: a plain directed graph. `predecessors`: the transposition that all backward searches use.
//! - `numbering`: the hash table that numbers states. `partition`: states sorted into blocks.

mod arithmetic;
mod discounted;
mod explicit;
mod graph;
mod intervals;
mod matrix;
mod move_table;
mod moves;
mod numbering;
mod partition;
mod predecessors;
mod product;
mod rewards;
mod rows;
mod sets;

pub use arithmetic::Arithmetic;
pub use explicit::Game;
pub use graph::Graph;
pub use intervals::{
    BranchBounds, Corner, GreedyCorner, NaturesPick, Part, PartTable, PickedNumbers, UncertaintySet, Weight, all_picks,
};
pub use matrix::Matrix;
pub use move_table::{Commands, JointMoves, MoveTable, MovesWithModes, RowTag};
pub use moves::{
    ActionDistribution, ActionId, Coin, Consequent, JointMove, Mode, ModeStep, Move, Moves, PlayerId, PlayerRow,
    RowMoves,
};
pub use numbering::{Numbering, StateIndex, memory_is_full, scramble};
pub use partition::Partition;
pub use predecessors::Predecessors;
pub use product::{Derived, ProductStates};
pub use rewards::Rewards;
pub use rows::Rows;
pub use sets::{RowId, StateId, StateSet, complement, everything, members, set_of, set_with};
