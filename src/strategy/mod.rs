//! Natural strategies (Jamroga, Malvone, Murano 2019), and the games that they induce.
//!
//! A strategy is a list of `rules` whose conditions test `atom`s. States that agree on all atoms and enabled actions
//! form one of the player's `classes`, and a list means a Mealy `machine` over those; `table` makes that of a long
//! list. Its `product` with a game keeps only the rows that the list allows, and `mix` folds its coins into the
//! probabilities. `unroll` does for a step bound what the product does for memory: it moves it into the state. `modes`
//! does so for modes that no list sets yet. `total` says whether a list decides wherever there is a choice. `union`
//! makes one game of several cases, all of which a list must serve.

mod atom;
mod classes;
mod machine;
mod mix;
mod modes;
mod product;
mod rules;
mod table;
pub mod total;
mod union;
pub mod unroll;

pub use atom::{Atom, ObservableId, ObservedValues, Relation};
pub use classes::{ClassId, ClassSet, Classes, Repertoire};
pub use machine::{Label, Machine, Matcher, UNDECIDED, UNREACHED};
pub use mix::{Toss, mixed, mixed_within, mixtures, mixtures_among};
pub use modes::{ModeSetter, with_modes};
pub use product::{Cells, product_with_machines};
pub use rules::{Condition, Guard, Rule, Strategy};
pub use union::{Embedding, worst_of};

pub use crate::game::Mode;
