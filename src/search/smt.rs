//! Whether some probabilities meet a bar, as a sentence of real arithmetic for Z3 (Berthon et al. 2024, section 4).
//!
//! The supports fix which states are worth 0, 1 or infinity. On the others, a vector that the opponents' Bellman
//! operator does not worsen is guaranteed, and the value itself is such a vector.

use std::fmt::Write as _;

use super::Problem;
use super::coins::{CoinId, Family};
use super::z3::{self, Answer};
use crate::budget::Stop;
use crate::game::{ActionId, Coin, RowId, StateId};
use crate::number::{Interval, Rational};
use crate::solve::{self, Effort, Ending, Side, Threshold};
use crate::strategy::{Toss, mixed, mixtures};

const MAX_STATES: usize = 2000;

pub enum Reply {
    Impossible,
    /// For each free coin; and the reason to give if they do not settle the question.
    Plays(Vec<Coin>, String),
    Unknown(String),
}

fn number(value: &Rational) -> String {
    let (sign, size) = value.numerator().clone().into_parts();
    let size = format!("(/ {size} {})", value.denominator());
    if sign == dashu_base::Sign::Negative { format!("(- {size})") } else { size }
}

fn variable((seat, coin): CoinId, action: ActionId) -> String {
    format!("p_{seat}_{coin}_{}", action.index())
}

/// The constraints, or `None` if the goal is none that they can express.
fn sentence(problem: &Problem, family: &Family, threshold: &Threshold) -> Result<Option<String>, Stop> {
    let (budget, objective) = (problem.budget, &family.product);
    let (game, goal) = (objective.game(), &objective.goal);
    let bar = threshold.bar.exact.as_ref().and_then(|bar| bar.finite());
    let expressible = goal.phases.is_empty() && matches!(goal.ending, Ending::Total(..));
    let Some(bar) = bar.filter(|_| expressible && game.state_count() <= MAX_STATES) else { return Ok(None) };
    let coin = |id| Toss { player: Family::player(problem, id), coins: vec![family.play(id).clone()] };
    let (fair, _) = mixed(objective, |state| family.coins_at(state).map(coin).collect(), budget)?;
    let states: Vec<StateId> = game.states().collect();
    let values = solve::bounds(&fair.contest(&states, &[], problem.side, budget)?, &fair.goal, Effort::new(budget))?;
    let infinite = |state: StateId| values[state as usize].lower == f64::INFINITY;
    let signed = goal.rewards.as_ref().is_some_and(|rewards| rewards.any_negative());
    let settled = |state: StateId| match values[state as usize] {
        Interval { lower: 0.0, upper: 0.0 } if !signed || goal.ends_at(state) => Some("0"),
        Interval { lower: 1.0, .. } if goal.is_probability() => Some("1"),
        _ => None,
    };
    let worth = |state: StateId| settled(state).map_or_else(|| format!("x{state}"), String::from);

    let mut text = String::new();
    let mut line = |line: String| writeln!(text, "{line}").expect("a string takes any text");
    for &id in &family.free {
        let names: Vec<String> = family.play(id).iter().map(|&(action, _)| variable(id, action)).collect();
        names.iter().for_each(|name| line(format!("(declare-const {name} Real) (assert (> {name} 0))")));
        line(format!("(assert (= 1 (+ {})))", names.join(" ")));
    }
    if infinite(objective.roots[0]) {
        line(format!("(assert {})", problem.side == Side::Max));
        return Ok(Some(text));
    }
    let open: Vec<StateId> = game.states().filter(|&state| settled(state).is_none() && !infinite(state)).collect();
    for state in &open {
        let range = if goal.is_probability() { format!("(<= 0 x{state} 1)") } else { format!("(<= 0 x{state})") };
        line(format!("(declare-const x{state} Real) (assert {})", if signed { "true" } else { &range }));
    }
    let row = |row: RowId| {
        let reward = goal.rewards.as_ref().map_or("0".into(), |rewards| number(rewards.exact(row)));
        let term = |(to, p)| format!("(* {} {})", number(game.matrix().numbers.exact(p)), worth(to));
        format!("(+ {reward} {})", game.matrix().row(row).map(term).collect::<Vec<_>>().join(" "))
    };
    let chance = |(&id, &action): (&CoinId, &ActionId)| match family.play(id).iter().find(|entry| entry.0 == action) {
        Some((_, chance)) if !family.free.contains(&id) => number(chance),
        _ => variable(id, action),
    };
    let [at_most, less] = if problem.side == Side::Max { ["<=", "<"] } else { [">=", ">"] };
    for &state in &open {
        let coins: Vec<CoinId> = family.coins_at(state).collect();
        let players: Vec<_> = coins.iter().map(|&id| Family::player(problem, id)).collect();
        for mixture in mixtures(game, state, &players)? {
            // Opponents who seek an infinite value and could have one would have left this state with it.
            if !mixture.iter().flat_map(|(row, _)| game.matrix().successors(*row)).any(|&to| infinite(to)) {
                let term = |(own, thrown): &(RowId, Vec<ActionId>)| {
                    format!(
                        "(* 1 {} {})",
                        coins.iter().zip(thrown).map(chance).collect::<Vec<_>>().join(" "),
                        row(*own)
                    )
                };
                line(format!(
                    "(assert ({at_most} x{state} (+ 0 {})))",
                    mixture.iter().map(term).collect::<Vec<_>>().join(" ")
                ));
            }
        }
    }
    let relation = if threshold.strict { less } else { at_most };
    line(format!("(assert ({relation} {} {}))", number(bar), worth(objective.roots[0])));
    Ok(Some(text))
}

pub fn decide(problem: &Problem, family: &Family, threshold: &Threshold) -> Result<Reply, Stop> {
    let unknown =
        |why: &str| Ok(Reply::Unknown(format!("the best coins come too close to the bar for bounds to tell; {why}")));
    let Some(sentence) = sentence(problem, family, threshold)? else {
        return unknown(&format!(
            "real arithmetic is tried only for reachability, safety and total rewards, on up to {MAX_STATES} states"
        ));
    };
    let names = family.free.iter().flat_map(|&id| family.play(id).iter().map(move |&(action, _)| variable(id, action)));
    let (values, exact) = match z3::solve(&sentence, &names.collect::<Vec<_>>(), problem.budget)? {
        Answer::Unsatisfiable => return Ok(Reply::Impossible),
        Answer::Satisfiable { values, exact } => (values, exact),
        Answer::Unknown(why) => return unknown(&why),
    };
    let mut values = values.into_iter();
    let play = |&id: &CoinId| {
        let mut play: Coin = family.play(id).iter().map(|entry| entry.0).zip(&mut values).collect();
        // Rounded chances need not sum to 1. The lists are judged afresh, so they need only be distributions.
        play[0].1 = play[1..].iter().fold(Rational::ONE, |rest, entry| rest - &entry.1);
        play.iter().all(|entry| entry.1 > Rational::ZERO).then_some(play)
    };
    let otherwise = match exact {
        true => "the best probabilities may be irrational, or only a limit",
        false => "Z3 found only irrational probabilities, which no list can hold",
    };
    match family.free.iter().map(play).collect() {
        Some(plays) => Ok(Reply::Plays(plays, otherwise.into())),
        None => unknown(if exact { "Z3's reply holds no probabilities" } else { otherwise }),
    }
}
