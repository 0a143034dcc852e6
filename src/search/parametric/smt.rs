//! Whether some probabilities meet a threshold, as a sentence of real arithmetic for Z3 (Berthon et al. 2024, section
//! 4).
//!
//! The supports fix which states have the value 0, 1 or infinity. On the others, the coalition guarantees every vector
//! that the opponents' Bellman operator does not worsen, and the value itself is such a vector.

use std::fmt::Write as _;

use super::z3::{self, Satisfiability};
use crate::budget::{Budget, Stop};
use crate::game::{ActionId, Coin, RowId, StateId};
use crate::number::{Interval, Rational};
use crate::objective::Allies;
use crate::search::problem::{CoinId, ParametricMdp, ParametricProfile};
use crate::solve::{self, Effort, Ending, Side, Threshold};
use crate::strategy::mixtures;

/// The sentence has a variable for each state, and Z3 does not cope with more.
const MAX_STATES: usize = 2000;

pub enum Feasibility {
    /// No probabilities meet the threshold.
    Infeasible,
    /// Z3 has found `coins`, one for each free coin. They may have been rounded; `caveat` is the reason to give if they
    /// do not settle the question.
    Feasible { coins: Vec<Coin>, caveat: String },
    /// Z3 could not tell, for this reason.
    Unknown(String),
}

fn number(value: &Rational) -> String {
    let (sign, size) = value.numerator().clone().into_parts();
    let size = format!("(/ {size} {})", value.denominator());
    if sign == dashu_base::Sign::Negative { format!("(- {size})") } else { size }
}

fn variable(CoinId { member, position }: CoinId, action: ActionId) -> String {
    format!("p_{member}_{position}_{}", action.index())
}

/// The declarations and assertions in SMT-LIB. `None` if the goal cannot be expressed, or the MDP is too large.
fn sentence(
    parametric: &ParametricProfile,
    mdp: &ParametricMdp,
    threshold: &Threshold,
    budget: &Budget,
) -> Result<Option<String>, Stop> {
    let objective = &mdp.objective;
    let (game, goal) = (objective.game(), &objective.goal);
    let target = threshold.value.exact.as_ref().and_then(|exact| exact.finite());
    let expressible =
        goal.phases.is_empty() && matches!(goal.ending, Ending::Total(..)) && !game.matrix().has_intervals();
    let Some(target) = target.filter(|_| expressible && game.state_count() <= MAX_STATES) else { return Ok(None) };
    let (fair, _) = parametric.throw_coins(mdp, |id| vec![parametric.coin(id).clone()], budget)?;
    let states: Vec<StateId> = game.states().collect();
    let values = solve::bounds(&fair.coalition_game(&states, &[], mdp.side, budget)?, &fair.goal, Effort::new(budget))?;
    let infinite = |state: StateId| values[state as usize].lower == f64::INFINITY;
    let signed = goal.rewards.as_ref().is_some_and(|rewards| rewards.any_negative());
    let settled = |state: StateId| match values[state as usize] {
        Interval { lower: 0.0, upper: 0.0 } if !signed || goal.ends_at(state) => Some("0"),
        Interval { lower: 1.0, .. } if goal.is_probability() => Some("1"),
        _ => None,
    };
    let value = |state: StateId| settled(state).map_or_else(|| format!("x{state}"), String::from);

    let mut text = String::new();
    let mut line = |line: String| writeln!(text, "{line}").expect("a string takes any text");
    for &id in &parametric.free {
        let names: Vec<String> = parametric.coin(id).iter().map(|&(action, _)| variable(id, action)).collect();
        names.iter().for_each(|name| line(format!("(declare-const {name} Real) (assert (> {name} 0))")));
        line(format!("(assert (= 1 (+ {})))", names.join(" ")));
    }
    if infinite(objective.roots[0]) {
        line(format!("(assert {})", mdp.side == Side::Max));
        return Ok(Some(text));
    }
    let open: Vec<StateId> = game.states().filter(|&state| settled(state).is_none() && !infinite(state)).collect();
    for state in &open {
        let range = if goal.is_probability() { format!("(<= 0 x{state} 1)") } else { format!("(<= 0 x{state})") };
        line(format!("(declare-const x{state} Real) (assert {})", if signed { "true" } else { &range }));
    }
    let row = |row: RowId| {
        let reward = goal.rewards.as_ref().map_or("0".into(), |rewards| number(rewards.exact(row)));
        let term = |(to, p)| format!("(* {} {})", number(game.matrix().numbers().exact(p)), value(to));
        format!("(+ {reward} {})", game.matrix().row(row).map(term).collect::<Vec<_>>().join(" "))
    };
    let probability =
        |(&id, &action): (&CoinId, &ActionId)| match parametric.coin(id).iter().find(|entry| entry.0 == action) {
            Some((_, probability)) if !parametric.free.contains(&id) => number(probability),
            _ => variable(id, action),
        };
    let [at_most, less] = if mdp.side == Side::Max { ["<=", "<"] } else { [">=", ">"] };
    for &state in &open {
        let (coins, thrown): (Vec<CoinId>, Vec<_>) =
            parametric.coins_at(mdp, state).map(|(player, id)| (id, (player, parametric.coin(id)))).unzip();
        for mixture in mixtures(game, state, &thrown)? {
            // The state is finite, so a reply that risks an infinite value is not one that the opponents want.
            if !mixture.iter().flat_map(|(row, _)| game.matrix().successors(*row)).any(|&to| infinite(to)) {
                let term = |(own, thrown): &(RowId, Vec<ActionId>)| {
                    format!(
                        "(* 1 {} {})",
                        coins.iter().zip(thrown).map(probability).collect::<Vec<_>>().join(" "),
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
    line(format!("(assert ({relation} {} {}))", number(target), value(objective.roots[0])));
    Ok(Some(text))
}

/// Asks Z3 whether some probabilities of the free coins make `mdp` meet `threshold`.
pub fn decide_feasibility(
    parametric: &ParametricProfile,
    mdp: &ParametricMdp,
    threshold: &Threshold,
    budget: &Budget,
) -> Result<Feasibility, Stop> {
    let unknown = |why: &str| {
        Ok(Feasibility::Unknown(format!("the best coins come too close to the threshold for bounds to tell; {why}")))
    };
    if mdp.objective.allies != Allies::Nobody {
        return unknown("real arithmetic is not tried for limited opponents who have others on their side");
    }
    let Some(sentence) = sentence(parametric, mdp, threshold, budget)? else {
        return unknown(&format!(
            "real arithmetic is tried only for reachability, safety and total rewards, on up to {MAX_STATES} states"
        ));
    };
    let names =
        parametric.free.iter().flat_map(|&id| parametric.coin(id).iter().map(move |&(action, _)| variable(id, action)));
    let (values, exact) = match z3::solve(&sentence, &names.collect::<Vec<_>>(), budget)? {
        Satisfiability::Unsatisfiable => return Ok(Feasibility::Infeasible),
        Satisfiability::Satisfiable { values, exact } => (values, exact),
        Satisfiability::Unknown(why) => return unknown(&why),
    };
    let mut values = values.into_iter();
    let coin = |&id: &CoinId| {
        let mut coin: Coin = parametric.coin(id).iter().map(|entry| entry.0).zip(&mut values).collect();
        // Rounded probabilities need not sum to 1. The lists are solved afresh, so they need only be distributions.
        coin[0].1 = coin[1..].iter().fold(Rational::ONE, |rest, entry| rest - &entry.1);
        coin.iter().all(|entry| entry.1 > Rational::ZERO).then_some(coin)
    };
    let caveat = match exact {
        true => "the best probabilities may be irrational, or only a limit",
        false => "Z3 found only irrational probabilities, which no list can hold",
    };
    match parametric.free.iter().map(coin).collect() {
        Some(coins) => Ok(Feasibility::Feasible { coins, caveat: caveat.into() }),
        None => unknown(if exact { "Z3's reply holds no probabilities" } else { caveat }),
    }
}
