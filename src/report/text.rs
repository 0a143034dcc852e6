//! Results for a person to read. Styles are always written; the stream drops them where it is no terminal.

use std::fmt::{self, Display, Formatter};

use anstyle::{AnsiColor, Style};

use super::{Built, Checked, tradeoff};
use crate::check::{Answer, Details, Found, Number, Verdict};
use crate::number::Interval;
use crate::program::Constants;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const GOOD: Style = AnsiColor::Green.on_default().bold();
const BAD: Style = AnsiColor::Red.on_default().bold();
const OPEN: Style = AnsiColor::Yellow.on_default().bold();
const CODE: Style = AnsiColor::Cyan.on_default();

/// As `1,234 states`.
pub fn counted(count: usize, noun: &str) -> String {
    let digits = count.to_string().into_bytes();
    let groups: Vec<_> = digits.rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{} {noun}{}", groups.join(","), if count == 1 { "" } else { "s" })
}

pub fn assignments(constants: &Constants) -> String {
    constants.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(", ")
}

/// Only a time that a person would notice.
fn took(seconds: f64) -> String {
    if seconds < 1.0 { String::new() } else { format!(" {DIM}({seconds:.1} s){DIM:#}") }
}

pub(super) fn number(number: &Number, exact: bool) -> String {
    match number.fraction().filter(|_| exact) {
        Some(fraction) if fraction.contains('/') => format!("{fraction} ({number})"),
        _ => number.to_string(),
    }
}

fn span(bounds: Interval) -> String {
    format!(
        "between {} and {}",
        Number::Within(Interval::point(bounds.lower)),
        Number::Within(Interval::point(bounds.upper))
    )
}

impl Display for Built {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let counts =
            [(self.counts.states, "state"), (self.counts.choices, "choice"), (self.counts.transitions, "transition")];
        let [states, choices, transitions] = counts.map(|(count, noun)| counted(count, noun));
        let apart = if self.apart { " in its subsystems" } else { "" };
        write!(f, "{}: {states}, {choices}, {transitions}{apart}{}", self.kind, took(self.seconds))
    }
}

pub(super) fn verdict(answer: &Answer) -> String {
    let Details { reading, bounds, .. } = &answer.details;
    let reading = reading.as_ref().map_or(String::new(), |reading| format!(", {reading}"));
    if let Some(why) = &answer.unknown {
        let bounds = if let Verdict::Number(number) = &answer.verdict { Some(number.bounds()) } else { *bounds };
        let known =
            bounds.filter(|&bounds| bounds != Interval::ANY).map(|bounds| format!("\n  the value is {}", span(bounds)));
        return format!("{OPEN}unknown{OPEN:#}: {why}{}", known.unwrap_or_default());
    }
    match &answer.verdict {
        Verdict::Truth(Some(true)) => format!("{GOOD}true{GOOD:#}{reading}"),
        Verdict::Truth(_) => format!("{BAD}false{BAD:#}{reading}"),
        Verdict::Number(own) => format!("{BOLD}{}{BOLD:#}{reading}", number(own, answer.exact)),
        Verdict::Set(set) => format!("{BOLD}{}{BOLD:#}", tradeoff::summary(set)),
        Verdict::Range(least, most) => {
            format!("{BOLD}from {} to {}{BOLD:#}{reading}", number(least, answer.exact), number(most, answer.exact))
        }
    }
}

pub(super) fn strategies(f: &mut Formatter<'_>, all: &[Found], indent: &str) -> fmt::Result {
    for found in all {
        for (index, line) in found.text().lines().enumerate() {
            let size = if index == 0 { format!("  {DIM}// size {}{DIM:#}", found.size) } else { String::new() };
            writeln!(f, "{indent}{CODE}{line}{CODE:#}{size}")?;
        }
    }
    Ok(())
}

pub(super) fn details(f: &mut Formatter<'_>, answer: &Answer) -> fmt::Result {
    let details = &answer.details;

    let mut shown: &[Found] = &[];
    for point in details.front.iter().flatten() {
        let value = if point.solved { number(&point.value, answer.exact) } else { span(point.value.bounds()) };
        writeln!(f, "  up to size {}: {value}", point.size)?;
        if point.strategies != shown && point.strategies != details.strategies {
            strategies(f, &point.strategies, "    ")?;
        }
        shown = &point.strategies;
    }
    if let Some(bounds) =
        details.guarantee.filter(|_| answer.unknown.is_some() || matches!(answer.verdict, Verdict::Truth(_)))
    {
        let subject = if answer.unknown.is_some() { "the best so far" } else { "this" };
        writeln!(f, "  {subject} guarantees {}:", Number::Within(bounds))?;
    }
    strategies(f, &details.strategies, "  ")?;
    tradeoff::details(f, answer)?;
    match details.minimal {
        Some(true) => writeln!(f, "  nothing smaller does as well")?,
        Some(false) => writeln!(f, "  {OPEN}not proved smallest{OPEN:#}")?,
        None => {}
    }
    if let Some(bounds) = details.unrestricted {
        writeln!(f, "  unrestricted: {}", Number::Within(bounds))?;
    }
    if let Some(trace) = &details.trace {
        let kind = if matches!(answer.verdict, Verdict::Truth(Some(true))) { "witness" } else { "counterexample" };
        write!(f, "  {kind}:\n{}", super::play::text(trace, "    "))?;
    }
    for given in details.declared.iter().filter(|given| !given.beyond_atoms.is_empty()) {
        let tests = given.beyond_atoms.join(", ");
        writeln!(f, "  {DIM}{} has size {}, counting 1 for what is no atom: {tests}{DIM:#}", given.name, given.size)?;
    }
    for gap in &details.gaps {
        writeln!(f, "  gap: no rule of {} decides in {}, so the opponents choose there", gap.player, gap.state)?;
    }
    for (player, atoms) in &details.atoms {
        writeln!(
            f,
            "  {DIM}atoms of {player}: {}{DIM:#}",
            if atoms.is_empty() { "none".into() } else { atoms.join(", ") }
        )?;
    }
    details.printed.iter().try_for_each(|(state, value)| writeln!(f, "  {state}: {value}"))
}

/// The lines under a property.
impl Display for Checked {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.answer {
            Some(answer) => {
                writeln!(f, "  {}{}", verdict(answer), took(self.seconds))?;
                details(f, answer)?;
                answer.details.explanation.iter().try_for_each(|own| super::explanation::text(f, own))?;
            }
            None => writeln!(f, "  {BAD}error{BAD:#}")?,
        }
        match &self.test {
            Some((_, true)) => writeln!(f, "  test passed"),
            Some((expected, false)) => writeln!(f, "  {BAD}test failed{BAD:#}: expected {expected}"),
            None => Ok(()),
        }
    }
}

pub fn heading(name: Option<&str>, property: &str) -> String {
    format!("{}{BOLD}{property}{BOLD:#}", name.map_or(String::new(), |name| format!("\"{name}\": ")))
}
