//! The colours of terminal output, and the two pieces of layout that answers and explanations share.

use std::fmt::{self, Formatter};

use anstyle::{AnsiColor, Style};

use crate::check::NamedStrategy;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const UNKNOWN: Style = AnsiColor::Yellow.on_default().bold();
const CODE: Style = AnsiColor::Cyan.on_default();

/// Writes the declaration of each strategy, with its size in a comment.
pub fn strategies(f: &mut Formatter<'_>, all: &[NamedStrategy], indent: &str) -> fmt::Result {
    for found in all {
        for (index, line) in found.text().lines().enumerate() {
            let size = if index == 0 { format!("  {DIM}// size {}{DIM:#}", found.size()) } else { String::new() };
            writeln!(f, "{indent}{CODE}{line}{CODE:#}{size}")?;
        }
    }
    Ok(())
}

/// Writes what `lines` writes, indented by one more level.
pub fn indented(f: &mut Formatter<'_>, lines: impl Fn(&mut Formatter<'_>) -> fmt::Result) -> fmt::Result {
    fmt::from_fn(lines).to_string().lines().try_for_each(|line| writeln!(f, "  {line}"))
}
