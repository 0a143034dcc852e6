//! The game, or the MDP that strategies induce, in the formats of other tools.
//!
//! - `format` lists the formats, and the files that the name of an output stands for.
//! - `dot`, `drn`, `prism`, `json` and `explicit` write them, from the [`Export`] in `view`.
//! - `names` and `question` spell identifiers and the property so that PRISM and Storm read them.

pub(super) mod dot;
mod drn;
mod explicit;
mod format;
mod json;
mod names;
mod prism;
mod question;
mod view;

use std::io::{self, Write};

pub use self::format::{ExportFile, Format};
use self::view::{Export, write_comments};
use crate::budget::Budget;
use crate::check::ExportedMdp;

pub fn write(out: &mut dyn Write, exported: &ExportedMdp, file: &ExportFile, budget: &Budget) -> io::Result<()> {
    let export = Export::new(exported, budget);
    match file.format {
        Format::Dot => export.write_dot(out),
        Format::Drn => export.write_drn(out),
        Format::Prism => export.write_prism(out),
        Format::Json => export.write_json(out),
        Format::Tra => export.write_tra(out),
        Format::Sta => export.write_sta(out),
        Format::Lab => export.write_lab(out),
        Format::Srew => file.structures.clone().try_for_each(|structure| export.write_srew(out, structure)),
        Format::Trew => file.structures.clone().try_for_each(|structure| export.write_trew(out, structure)),
    }
}

/// Writes what PRISM's explicit files have no room for, as a property file: the comments that other formats start with,
/// and the question.
pub fn write_properties(out: &mut dyn Write, exported: &ExportedMdp, budget: &Budget) -> io::Result<()> {
    let export = Export::new(exported, budget);
    write_comments(out, export.preamble())?;
    export.question().map_or(Ok(()), |question| writeln!(out, "{question}"))
}
