//! Lists of every size at once. A memoryless list is a *table* with one entry for each class, and a *family* of tables
//! allows a set of entries in each class, as PAYNT's families of controllers do.
//!
//! - `entries` says which entries a class may have, and which tables some list writes.
//! - `family` is a family with the game that bounds it.
//! - `losses` reads from that game's solution where to split the family, and which of its tables to try.
//! - `lists` writes a table as a list, and `folding` makes one of a controller with many nodes.

mod entries;
mod family;
mod folding;
mod lists;
mod losses;

pub use entries::MemberTables;
pub use family::{Family, FamilyGame, Restriction};
pub use folding::folded;
pub use lists::profile_of;
pub use losses::Losses;
