//! The sentences of an explanation, which the HTML page shares, and their layout on the terminal.

use std::fmt::{self, Formatter};

use super::phrases::counted;
use super::{play, style};
use crate::check::Number;
use crate::explain::{
    Cause, ExplainedStrategy, Explanation, LikeliestPlay, Reply, ReplyMove, RuleFacts, Shortfall, Usage,
};
use crate::number::{Interval, four_digits};

/// Spells a number with four digits if both bounds agree on those, and otherwise with the digits that are proved.
fn short(bounds: Interval) -> String {
    let [lower, upper] = [bounds.lower, bounds.upper].map(four_digits);
    if lower == upper { lower } else { Number::Within(bounds).to_string() }
}

/// Says why the threshold cannot be met.
pub fn cause(shortfall: &Shortfall) -> String {
    let [meet, meets] = match shortfall.is_sure {
        true => ["succeed on every path", "succeeds on every path"],
        false => ["meet the threshold", "meets the threshold"],
    };
    match shortfall.cause {
        Cause::Game => format!("nobody can {meet}, even with unrestricted strategies"),
        Cause::Coins => format!("only a strategy with coins can {meet}; try `randomised`"),
        Cause::Atoms => format!("the atoms are too few: no list of this kind over them {meets}, at any size"),
        Cause::Symmetry => format!("no one list of this kind for all members {meets}, at any size"),
        Cause::Size(_) => "the size is too small".into(),
        Cause::Unproved => format!("no list within the bound {meets}; whether a larger one does is not proved"),
    }
}

/// Gives a line for the best value within the bound, and one for the unrestricted value, as far as they are known.
pub fn margins(shortfall: &Shortfall) -> Vec<String> {
    let best = shortfall.best.map(|best| format!("the best within the bound: {}", Number::Within(best)));
    best.into_iter()
        .chain(shortfall.unrestricted.map(|free| format!("unrestricted: {}", Number::Within(free))))
        .collect()
}

/// Says how likely a rule is to decide, and how often it does.
pub fn usage(Usage { probability: chance, times }: Usage) -> String {
    let plays = match chance {
        _ if chance.upper == 0.0 => return "never decides against the best reply".into(),
        _ if chance.lower == 1.0 => "in every play".into(),
        _ => format!("with probability {}", short(chance)),
    };
    match short(times).as_str() {
        "inf" => format!("decides {plays} (in some plays without end)"),
        "1" => format!("decides {plays} (once on average)"),
        times => format!("decides {plays} ({times} times on average)"),
    }
}

/// Says what is guaranteed without a rule and by how much that is worse, if that is known.
pub fn without(facts: &RuleFacts) -> Option<String> {
    if let Some(holds) = facts.holds_without {
        return Some(if holds { "no path fails" } else { "some path fails" }.into());
    }
    let (value, worse_by) = facts.without?;
    Some(match worse_by {
        0.0 => "no loss".into(),
        _ => format!(
            "{} ({} {})",
            Number::Within(value),
            four_digits(worse_by.abs()),
            if worse_by > 0.0 { "worse" } else { "better" }
        ),
    })
}

pub fn reply_heading(reply: &Reply) -> String {
    match (reply.is_own, reply.moves.is_empty()) {
        (true, true) => "no choice changes the value".into(),
        (false, true) => "no choice of the opponents changes the value".into(),
        (true, false) => format!("the best choices (the worst give {}):", Number::Within(reply.opposite)),
        (false, false) => format!(
            "the opponents' best reply (if they helped, the value would be {}):",
            Number::Within(reply.opposite)
        ),
    }
}

/// Gives a line for each move of the best reply, with some of the states in which it is made.
pub fn reply_lines(reply: &Reply) -> Vec<String> {
    let line = |ReplyMove { moves: played, count, states }: &ReplyMove| {
        let played = if played.is_empty() { "another command of the same name".into() } else { play::moves(played) };
        let more = if *count > states.len() {
            format!(" and {}", counted(count - states.len(), "more state"))
        } else {
            String::new()
        };
        format!("{played} in ({}){more}", states.join("), ("))
    };
    let remembers = reply.remembers.then(|| "where a state has several moves, the play so far decides".into());
    reply.moves.iter().map(line).chain(remembers).collect()
}

pub fn play_heading(likeliest: &LikeliestPlay) -> String {
    let which = match (likeliest.fails, likeliest.is_safe) {
        (true, _) => "the likeliest failing play",
        (false, true) => "plays fail with probability 0; the likeliest play",
        (false, false) => "the likeliest play",
    };
    let stem = if likeliest.play.loops_to.is_some() { " up to its loop" } else { "" };
    // The product of a long play's probabilities underflows.
    let chance =
        if likeliest.probability < 1e-300 { "below 1e-300".into() } else { four_digits(likeliest.probability) };
    format!("{which}, with probability {chance}{stem}:")
}

pub(super) fn write(f: &mut Formatter<'_>, explanation: &Explanation) -> fmt::Result {
    if let Some(shortfall) = &explanation.shortfall {
        writeln!(f, "\n  why not: {}", cause(shortfall))?;
        margins(shortfall).iter().try_for_each(|line| writeln!(f, "    {line}"))?;
        if let Cause::Size(larger) = &shortfall.cause {
            writeln!(f, "    this is enough:")?;
            style::strategies(f, larger, "    ")?;
        }
    }
    for ExplainedStrategy { strategy, rules } in &explanation.strategies {
        let value = explanation.value.map_or(String::new(), |value| format!(", value {}", Number::Within(value)));
        writeln!(f, "\n  the rules of {} (size {}{value}):", strategy.name, strategy.size())?;
        for (number, facts) in (1..).zip(rules) {
            writeln!(f, "    {number}. {}", facts.sentence)?;
            let known = [facts.usage.map(usage), without(facts).map(|own| format!("without it: {own}"))];
            if known.iter().any(Option::is_some) {
                writeln!(f, "       {}", known.into_iter().flatten().collect::<Vec<_>>().join("; "))?;
            }
        }
    }
    if let Some(reply) = &explanation.reply {
        writeln!(f, "\n  {}", reply_heading(reply))?;
        reply_lines(reply).iter().try_for_each(|line| writeln!(f, "    {line}"))?;
    }
    if let Some(likeliest) = &explanation.play {
        write!(f, "\n  {}\n{}", play_heading(likeliest), play::lines(&likeliest.play, "   "))?;
        likeliest.ending.iter().try_for_each(|ending| writeln!(f, "       {ending}"))?;
    }
    explanation.notes.iter().try_for_each(|note| writeln!(f, "  note: {note}"))
}
