//! The sentences of an explanation, which the HTML page shares, and their layout on the terminal.

use std::fmt::{self, Formatter};

use super::phrases::counted;
use super::{play, style};
use crate::check::Number;
use crate::diagnostic::listing;
use crate::explain::{
    Cause, ExplainedObjective, ExplainedStrategy, Explanation, LikeliestPlay, Reply, ReplyMove, RuleEffect, Shortfall,
    Skipped, Usage,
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
pub fn without(effect: &RuleEffect) -> Option<String> {
    if let Some(holds) = effect.holds_without {
        return Some(if holds { "no path fails" } else { "some path fails" }.into());
    }
    let (value, worse_by) = effect.without?;
    let loss = match worse_by {
        0.0 => "no loss".into(),
        _ => format!(
            "{} ({} {})",
            Number::Within(value),
            four_digits(worse_by.abs()),
            if worse_by > 0.0 { "worse" } else { "better" }
        ),
    };
    Some(if effect.misses_bound && worse_by != 0.0 { loss + ", which misses the bound" } else { loss })
}

/// Names some `states` of so many.
fn some_of(states: &[String], count: usize) -> String {
    let more = (count > states.len()).then(|| format!(" and {}", counted(count - states.len(), "more state")));
    format!("({}){}", states.join("), ("), more.unwrap_or_default())
}

pub fn skipped(Skipped { actions, count, states }: &Skipped) -> String {
    format!("skipped where {} is not enabled: in {}", listing(actions, "or"), some_of(states, *count))
}

/// Heads what is said of one of several objectives.
pub fn objective_value(objective: &ExplainedObjective) -> String {
    let verdict = if objective.misses_bound { ", which misses the bound" } else { "" };
    objective.value.map_or(String::new(), |value| format!(": {}{verdict}", Number::Within(value)))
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
        format!("{played} in {}", some_of(states, *count))
    };
    let remembers = reply.remembers.then(|| "where a state has several moves, the play so far decides".into());
    reply.moves.iter().map(line).chain(remembers).collect()
}

pub fn play_heading(likeliest: &LikeliestPlay) -> String {
    let which = match (likeliest.fails, likeliest.is_safe) {
        _ if likeliest.step_bound.is_some() => "a failing play that the opponents can bring about",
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

/// Says why a play ends, or how long it has to loop.
pub fn play_ending(likeliest: &LikeliestPlay) -> Option<String> {
    let looping = likeliest
        .step_bound
        .map(|steps| format!("it has failed once the {} are over", counted(steps as usize, "step")));
    likeliest.ending.map(String::from).or(looping)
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
    explanation.strategies.iter().try_for_each(|own| write_rules(f, explanation, own))?;
    for objective in &explanation.objectives {
        if let Some(text) = &objective.text {
            writeln!(f, "\n  for {text}{}", objective_value(objective))?;
        }
        let (gap, indent) = if objective.text.is_some() { ("", "    ") } else { ("\n", "  ") };
        if let Some(reply) = &objective.reply {
            writeln!(f, "{gap}{indent}{}", reply_heading(reply))?;
            reply_lines(reply).iter().try_for_each(|line| writeln!(f, "{indent}  {line}"))?;
        }
        if let Some(likeliest) = &objective.play {
            write!(
                f,
                "{gap}{indent}{}\n{}",
                play_heading(likeliest),
                play::lines(&likeliest.play, &format!("{indent} "))
            )?;
            play_ending(likeliest).iter().try_for_each(|ending| writeln!(f, "{indent}     {ending}"))?;
        }
    }
    explanation.notes.iter().try_for_each(|note| writeln!(f, "  note: {note}"))
}

fn write_rules(f: &mut Formatter<'_>, explanation: &Explanation, explained: &ExplainedStrategy) -> fmt::Result {
    let ExplainedStrategy { strategy, rules, checklist } = explained;
    let value = explanation.only_objective().and_then(|own| own.value);
    let value = value.map_or(String::new(), |value| format!(", value {}", Number::Within(value)));
    writeln!(f, "\n  the rules of {} (size {}{value}):", strategy.name, strategy.size())?;
    for (number, facts) in (1..).zip(rules) {
        writeln!(f, "    {number}. {}", facts.sentence)?;
        for (effect, objective) in facts.effects.iter().zip(&explanation.objectives) {
            let known = [effect.usage.map(usage), without(effect).map(|own| format!("without it: {own}"))];
            if known.iter().any(Option::is_some) {
                let heading = objective.text.as_ref().map_or(String::new(), |text| format!("for {text}: "));
                writeln!(f, "       {heading}{}", known.into_iter().flatten().collect::<Vec<_>>().join("; "))?;
            }
        }
        facts.skipped.iter().try_for_each(|own| writeln!(f, "       {}", skipped(own)))?;
    }
    if !checklist.is_empty() {
        writeln!(f, "    the same as a checklist:")?;
    }
    (1..).zip(checklist).try_for_each(|(number, line)| writeln!(f, "      {number}. {line}"))
}
