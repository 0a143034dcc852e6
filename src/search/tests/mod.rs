//! The searches against a plain enumeration on seeded random games, with switches and judges that no query can select.

mod boxes;
mod constraints;
mod games;
mod improve;
mod judges;
// The enumeration of the integration tests, which takes every list from the grammar.
#[expect(dead_code)]
#[path = "../../../tests/all/search/lists.rs"]
mod lists;
mod pruners;
mod refinements;
