//! A strategy as a function in C, Python or Rust. It is worked out once, in no language, and then printed.
//!
//! Working it out:
//! - `term` has the expressions of the code, and says what they evaluate to. `translate` makes them from the model's.
//! - `guards` proposes the terms for when an action is enabled, and `moves` reads the truth off the state space.
//! - `facts` checks each term in every reachable state, and decides what the caller must supply.
//! - `procedure` puts the rules together, with the `memory` of a list with recall or modes.
//!
//! Printing it:
//! - `languages/` has the templates, `layout` fills them, and `names` makes the identifiers.
//! - `printer` writes terms, and `items` the types and functions.

mod facts;
mod guards;
mod items;
mod languages;
mod layout;
mod memory;
mod moves;
mod names;
mod printer;
mod procedure;
mod term;
mod translate;

use std::collections::{BTreeMap, BTreeSet};

use self::languages::Language;
pub use self::languages::{C, PYTHON, RUST};
use self::layout::{comment, render};
use self::names::{CodeNames, TakenNames};
use self::printer::Printer;
use self::procedure::Procedure;
use crate::check::{Context, NamedStrategy};
use crate::explore::Failure;

/// It takes up the first two lines, since Python would read an encoding from a note there.
const HEADING: [&str; 2] = ["Emitted by nsg. To change it, change the strategy and emit it again.", ""];

pub fn source(
    context: &Context,
    strategies: &[NamedStrategy],
    notes: &[String],
    language: &'static Language,
) -> Result<String, Failure> {
    let (mut file, mut imports, mut items) = (TakenNames::new(&language.naming), BTreeSet::new(), Vec::new());
    for strategy in strategies {
        let procedure = &Procedure::new(context, strategy)?;
        let (names, helpers) = (CodeNames::new(procedure, &mut file, strategies.len() == 1), BTreeMap::new());
        let printer = Printer { language, procedure, names, file: &mut file, imports: &mut imports, helpers };
        items.extend(printer.items(context.model));
    }
    let head = HEADING.into_iter().chain(notes.iter().map(String::as_str));
    let mut head = render(&layout::lines(head.map(|note| comment(language.statements.comment, note))));
    if !imports.is_empty() {
        head += &format!("\n\n{}", Vec::from_iter(imports).join("\n"));
    }
    items.insert(0, head);
    Ok(items.join(language.items.gap) + "\n")
}
