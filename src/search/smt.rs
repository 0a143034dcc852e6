//! Whether some probabilities meet a bar, as a sentence of real arithmetic for Z3 (Berthon et al. 2024, section 4).
//!
//! The supports fix which states are worth 0, 1 or infinity. On the others, a vector that the opponents' Bellman
//! operator does not worsen is guaranteed, and the value itself is such a vector.

use std::fmt::Write as _;
use std::io::{Read, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

use super::Problem;
use super::coins::{CoinId, Family};
use crate::budget::{Budget, Stop};
use crate::game::{ActionId, RowId, StateId};
use crate::number::{Interval, Rational};
use crate::solve::{self, Effort, Ending, Side, Threshold};
use crate::strategy::{Coin, Play, mixed, mixtures};

const SECONDS: u32 = 60;
const MAX_STATES: usize = 2000;

pub enum Reply {
    Impossible,
    /// For each free coin.
    Plays(Vec<Play>),
    Unknown(String),
}

fn number(value: &Rational) -> String {
    let (sign, size) = value.numerator().clone().into_parts();
    let size = format!("(/ {size} {})", value.denominator());
    if sign == dashu_base::Sign::Negative { format!("(- {size})") } else { size }
}

fn variable((seat, coin): CoinId, action: ActionId) -> String {
    format!("p_{seat}_{coin}_{action}")
}

/// The constraints, or `None` if the goal is none that they can express.
fn sentence(problem: &Problem, family: &Family, threshold: &Threshold) -> Result<Option<String>, Stop> {
    let (budget, objective) = (problem.budget, &family.product);
    let (game, goal) = (objective.game(), &objective.goal);
    let bar = threshold.bar.exact.as_ref().and_then(|bar| bar.finite());
    let expressible = goal.phases.is_empty() && matches!(goal.ending, Ending::Total(..));
    let Some(bar) = bar.filter(|_| expressible && game.state_count() <= MAX_STATES) else { return Ok(None) };
    let coin = |id| Coin { player: Family::player(problem, id), plays: vec![family.play(id).clone()] };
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
    if infinite(objective.roots[0]) {
        return Ok(Some(format!("(assert {})\n", problem.side == Side::Max)));
    }

    let mut text = String::new();
    let mut line = |line: String| writeln!(text, "{line}").expect("a string takes any text");
    for &id in &family.free {
        let names: Vec<String> = family.play(id).iter().map(|&(action, _)| variable(id, action)).collect();
        names.iter().for_each(|name| line(format!("(declare-const {name} Real) (assert (> {name} 0))")));
        line(format!("(assert (= 1 (+ {})))", names.join(" ")));
    }
    let open: Vec<StateId> = game.states().filter(|&state| settled(state).is_none() && !infinite(state)).collect();
    for state in &open {
        let range = if goal.is_probability() { format!("(<= 0 x{state} 1)") } else { format!("(<= 0 x{state})") };
        line(format!("(declare-const x{state} Real) (assert {})", if signed { "true" } else { &range }));
    }
    let row = |row: RowId| {
        let reward = goal.rewards.as_ref().map_or("0".into(), |rewards| number(rewards.exact(row)));
        let term = |(to, p)| format!("(* {} {})", number(game.matrix.numbers.exact(p)), worth(to));
        format!("(+ {reward} {})", game.matrix.row(row).map(term).collect::<Vec<_>>().join(" "))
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
            if !mixture.iter().flat_map(|(row, _)| game.matrix.successors(*row)).any(|&to| infinite(to)) {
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

/// What Z3 prints, or `None` if it is not installed.
fn z3(script: &str, budget: &Budget) -> Result<Option<String>, Stop> {
    let mut command = Command::new("z3");
    command.args(["-in", &format!("-T:{SECONDS}")]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let Ok(mut child) = command.spawn() else { return Ok(None) };
    let (mut input, mut output) = child.stdin.take().zip(child.stdout.take()).expect("two pipes");
    std::thread::scope(|scope| {
        scope.spawn(move || input.write_all(script.as_bytes()));
        let reader = scope.spawn(move || {
            let mut reply = String::new();
            output.read_to_string(&mut reply).map_or(String::new(), |_| reply)
        });
        while !reader.is_finished() && budget.check().is_ok() {
            std::thread::sleep(Duration::from_millis(2));
        }
        // It has ended already unless time ran out, so failing to end it means nothing.
        let _ = child.kill().and_then(|()| child.wait());
        budget.check().map(|()| reader.join().ok())
    })
}

/// Reads `((name (/ 1.0 3.0)))`; an algebraic number gives `None`.
fn fraction(line: &str) -> Option<Rational> {
    let whole = |word: &str| word.strip_suffix(".0")?.parse::<Rational>().ok();
    match line.split(['(', ')', ' ']).filter(|word| !word.is_empty()).collect::<Vec<_>>()[..] {
        [_, "/", numerator, denominator] => Some(whole(numerator)? / whole(denominator)?),
        _ => None,
    }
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
    let questions: String = names.map(|name| format!("(get-value ({name}))\n")).collect();
    let Some(reply) = z3(&format!("(set-logic QF_NRA)\n{sentence}(check-sat)\n{questions}"), problem.budget)? else {
        return unknown("Z3 would help: put `z3` on the PATH");
    };
    let mut lines = reply.lines();
    match lines.next() {
        Some("unsat") => Ok(Reply::Impossible),
        Some("sat") => {
            let mut play =
                |&id: &CoinId| family.play(id).iter().map(|entry| Some((entry.0, fraction(lines.next()?)?))).collect();
            match family.free.iter().map(&mut play).collect::<Option<Vec<Play>>>() {
                Some(plays) => Ok(Reply::Plays(plays)),
                None => unknown("Z3 found only irrational probabilities, which no list can hold"),
            }
        }
        _ => unknown(&format!("Z3 gave no answer within {SECONDS} s")),
    }
}
