//! The output of `--emit`: natural strategies by themselves, for use outside nsg.
//!
//! - `code/` makes each a function in C, Python or Rust.
//! - `checklist` is a page for an operator.
//! - `csv`, `json`, `dot` and `latex` list the rules as they are. `rules` has what they share.

mod checklist;
mod code;
mod csv;
mod dot;
mod json;
mod latex;
mod rules;

use std::path::Path;

use crate::check::{Context, NamedStrategy};
use crate::explore::Failure;
use crate::program::Constants;
use crate::report::text::assignments;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum EmitFormat {
    /// A function in C99
    C,
    /// A function in Python
    Python,
    /// A function in Rust
    Rust,
    /// A row for each action of each rule
    Csv,
    /// The rules, with their conditions as trees
    Json,
    /// A flow chart, for Graphviz
    Dot,
    /// A table, for LaTeX
    Latex,
    /// A numbered page for an operator, in Markdown
    Checklist,
}

impl EmitFormat {
    /// The format that the extension of `path` stands for.
    pub fn by_extension(path: &Path) -> Option<EmitFormat> {
        Some(match path.extension()?.to_ascii_lowercase().to_str()? {
            "c" => EmitFormat::C,
            "py" => EmitFormat::Python,
            "rs" => EmitFormat::Rust,
            "csv" => EmitFormat::Csv,
            "json" => EmitFormat::Json,
            "dot" | "gv" => EmitFormat::Dot,
            "tex" => EmitFormat::Latex,
            "md" => EmitFormat::Checklist,
            _ => return None,
        })
    }
}

/// The first note of a file: the name of the model's file, and the values that its `constants` were given.
pub fn origin(model: &str, constants: &[&Constants]) -> String {
    let given: Constants = constants.iter().flat_map(|&own| own.clone()).collect();
    let values = if given.is_empty() { String::new() } else { format!(", with {}", assignments(&given)) };
    format!("Model: {model}{values}")
}

/// One file with all `strategies`, which are for different players of the model in `context`. It begins with the
/// `notes`, which say where they come from, if the format has room for those.
pub fn text(
    context: &Context,
    strategies: &[NamedStrategy],
    notes: &[String],
    format: EmitFormat,
) -> Result<String, Failure> {
    Ok(match format {
        EmitFormat::C => code::source(context, strategies, notes, &code::C)?,
        EmitFormat::Python => code::source(context, strategies, notes, &code::PYTHON)?,
        EmitFormat::Rust => code::source(context, strategies, notes, &code::RUST)?,
        EmitFormat::Csv => csv::table(strategies),
        EmitFormat::Json => json::document(strategies, notes),
        EmitFormat::Dot => dot::flow_chart(strategies, notes),
        EmitFormat::Latex => latex::tables(strategies, notes),
        EmitFormat::Checklist => checklist::page(context, strategies, notes)?,
    })
}
