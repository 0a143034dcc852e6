//! Plays, step by step. After the first step a state is shown by the variables that have changed.

use crate::check::{Play, PlayerMode, PlayerMove, Step};
use crate::number::four_digits;

/// Of a play with more steps than this, only the start and the end are shown.
const SHOWN: usize = 60;

/// What comes before a player's move or mode.
fn heading(player: Option<&String>) -> String {
    player.map_or(String::new(), |player| format!("{player}: "))
}

/// Spells a player's mode, as `cat: @1`.
pub fn mode(own: &PlayerMode) -> String {
    format!("{}{}", heading(own.player.as_ref()), own.mode)
}

/// Spells what the players do in one step, as `cat: leap (rule 1), cook: turn`.
pub fn moves(moves: &[PlayerMove]) -> String {
    let one = |own: &PlayerMove| {
        let player = heading(own.player.as_ref());
        let action = own.words.as_ref().map_or(own.action.clone(), |words| format!("“{words}”"));
        format!("{player}{action}{}", own.rule.map_or(String::new(), |rule| format!(" (rule {rule})")))
    };
    moves.iter().map(one).collect::<Vec<_>>().join(", ")
}

/// The assignments of `state` that differ from those of `before`. Both are spelled as `x=1, busy=false`.
pub fn changes(state: &str, before: &str) -> String {
    let changed = state.split(", ").zip(before.split(", ")).filter(|(new, old)| new != old).map(|(new, _)| new);
    Some(changed.collect::<Vec<_>>().join(", ")).filter(|text| !text.is_empty()).unwrap_or_else(|| "no change".into())
}

/// Spells the state of `step`, its modes and its labels. If the step `before` it is shown, only the variables that
/// have changed are given.
pub fn arrival(step: &Step, before: Option<&Step>) -> String {
    let state = before.map_or_else(|| step.state.clone(), |before| changes(&step.state, &before.state));
    let state = step.modes.iter().fold(state, |line, own| format!("{line}  {}", mode(own)));
    step.labels.iter().fold(state, |line, label| format!("{line}  \"{label}\""))
}

/// Spells the moves that leave `step`, and the probability of their outcome. It is empty for the last step of a play.
pub fn departure(step: &Step) -> String {
    let chance = step
        .probability
        .filter(|&chance| chance < 1.0)
        .map(|chance| format!("with probability {}", four_digits(chance)));
    let parts = Some(moves(&step.moves)).filter(|text| !text.is_empty()).into_iter().chain(chance);
    parts.collect::<Vec<_>>().join("; ")
}

pub fn arrival_line(index: usize, step: &Step, before: Option<&Step>, indent: &str) -> String {
    format!("{indent}{index:>2}  {}\n", arrival(step, before))
}

pub fn departure_line(step: &Step, indent: &str) -> String {
    Some(departure(step))
        .filter(|text| !text.is_empty())
        .map_or(String::new(), |text| format!("{indent}      {text}\n"))
}

/// The steps to show, each with its number and the step before it if that is shown too.
pub fn shown(play: &Play) -> impl Iterator<Item = (usize, &Step, Option<&Step>)> {
    let is_shown = |index: usize| index < SHOWN / 2 || index + SHOWN / 2 >= play.steps.len();
    let before =
        move |index: usize| index.checked_sub(1).filter(|&index| is_shown(index)).map(|index| &play.steps[index]);
    play.steps
        .iter()
        .enumerate()
        .filter(move |entry| is_shown(entry.0))
        .map(move |(index, step)| (index, step, before(index)))
}

/// Lays out a whole play, with up to two lines for each step.
pub fn lines(play: &Play, indent: &str) -> String {
    let lines = shown(play).map(|(index, step, before)| {
        let skipped = if index > 0 && before.is_none() { format!("{indent} …\n") } else { String::new() };
        skipped + &arrival_line(index, step, before, indent) + &departure_line(step, indent)
    });
    lines.chain(play.loops_to.map(|index| format!("{indent}    back to step {index}, for ever\n"))).collect()
}
