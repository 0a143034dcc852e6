//! Value iteration with a proof, after "Optimistic Value Iteration" (Hartmanns, Kaminski 2020).
//!
//! For a least fixpoint both bounds climb from below. The lower one is right at every moment. The upper one overshoots
//! a little at each step, and is right once a whole sweep raises nothing: a vector that the Bellman operator does not
//! raise lies above its least fixpoint. No row is ever bounded above its best successor, so an end component levels out
//! instead of creeping up. A greatest fixpoint is the mirror image.

use super::inductive::{InductiveBounds, Proved};
use super::mean::widened_expectation;
use super::strategy_iteration;
use super::topological::OpenComponent;
use crate::budget::Stop;
use crate::number::{Interval, Scalar};
use crate::solve::Forever;

/// Iteration starts from this number, or its negative, when no finite bound is known. It stands for the option of
/// stopping with that payoff, which changes no value if every state ends up far from it.
const FAR: f64 = 1e40;

/// A component with matrix games turns to its [`Narrowing`] after at most this many sweeps. An effort that allows no
/// more sweeps than that asks for a quick bound, and does without it.
const MOST_SWEEPS_BEFORE_NARROWING: usize = 32_768;

/// Bounds are guessed and proved once iteration, at the rate that it shows, has this many sweeps to go.
const SWEEPS_WORTH_A_GUESS: f64 = 32.0;
/// For a finer slack, matrix games are left to their [`Narrowing`], which gets past the rounding of floats.
const LEAST_CONTRACTION_SLACK: f64 = 1e-12;
/// After a guess has failed, iteration gets at least this many sweeps, and the next guess as much work again.
const SWEEPS_AFTER_FAILURE: usize = 256;

/// Another way to bound a component with matrix games. From a guess at all values, and from the bounds so far on the
/// component's states, it makes narrower bounds, and says whether they are as tight as can be expected.
pub type Narrowing = fn(&OpenComponent<Interval>, &[Interval], Vec<Interval>) -> Result<(Vec<Interval>, bool), Stop>;

/// Narrows `secured`, the bounds so far on the states of `component`, by [`InductiveBounds`]. The `values` of an
/// iteration that is `climbing`, or else falling, are moved on to them.
fn guess_and_prove(
    component: &OpenComponent<Interval>,
    values: &mut [Interval],
    climbing: bool,
    sweep: usize,
    secured: &mut Vec<Interval>,
) -> Result<Proved, Stop> {
    let patience = 1 + 2 * sweep / SWEEPS_AFTER_FAILURE;
    let Some(method) = InductiveBounds::new(component, values, patience) else { return Ok(Proved::Partly) };
    let states = component.subarena.states();
    let start = states.iter().map(|&state| values[state as usize].middle());
    let is_far = !start.clone().all(|value| value.abs() < FAR.sqrt());
    let (bounds, proved) = method.solve(values, start.map(|value| if is_far { 0.0 } else { value }).collect())?;
    secured.resize(states.len(), component.range());
    for ((&state, secured), bounds) in states.iter().zip(secured).zip(bounds) {
        *secured = secured.meet(bounds);
        let Interval { lower, upper } = &mut values[state as usize];
        (*lower, *upper) = match climbing {
            true => (lower.max(secured.lower), upper.max(secured.lower)),
            false => (lower.min(secured.upper), upper.min(secured.upper)),
        };
    }
    Ok(proved)
}

/// Tries strategy iteration on intervals, with about so much `work`, and says whether it has written bounds into
/// `values`, within any that are `secured`. Otherwise they stay as they are.
fn eliminate(
    component: &OpenComponent<Interval>,
    values: &mut [Interval],
    work: usize,
    secured: &[Interval],
) -> Result<bool, Stop> {
    if component.effort.is_inductive {
        return Ok(false);
    }
    let states = component.subarena.states();
    let before: Vec<Interval> = states.iter().map(|&state| values[state as usize]).collect();
    let is_solved = strategy_iteration::try_solve(&OpenComponent { seed: None, ..*component }, values, work)?;
    for (index, (&state, old)) in states.iter().zip(before).enumerate() {
        let known = secured.get(index).copied().unwrap_or(component.range());
        values[state as usize] = if is_solved { values[state as usize].meet(known) } else { old };
    }
    Ok(is_solved)
}

/// Writes bounds on the values of the states of `component` into `values`, which has those of its exits.
pub fn solve(
    component: &OpenComponent<Interval>,
    values: &mut [Interval],
    narrowing: Option<Narrowing>,
) -> Result<(), Stop> {
    let OpenComponent { bellman, subarena, forever, effort, .. } = *component;
    let states = subarena.states();
    // Without an end component of zero reward the fixpoint is unique, and zero is the better start.
    let climbing =
        forever == Forever::Sum || component.signed || !subarena.can_stay(|row| bellman.reward(row).is_none())?;
    let range = component.range();
    let start = if climbing { range.lower.max(-FAR) } else { range.upper.min(FAR) };
    for &state in states {
        // Of a seed, only the bound on the side from which the iteration comes is of use.
        let seed = component.seed.map_or(Interval::ANY, |seed| seed[state as usize]);
        values[state as usize] = Interval::point(if climbing { start.max(seed.lower) } else { start.min(seed.upper) });
    }

    let slack = if climbing { [0.0, effort.slack] } else { [effort.slack, 0.0] };
    let step = |state, values: &[Interval], slack| {
        bellman.one_step(
            state,
            effort.budget,
            #[inline(always)]
            |row| {
                let future = widened_expectation(bellman.arena.matrix(), row, values, slack);
                bellman.reward(row).map_or(future, |reward| {
                    let size = reward.upper.abs().min(f64::MAX);
                    let extra = Interval::new(reward.lower - size * slack[0], reward.upper + size * slack[1]);
                    future.plus(&extra)
                })
            },
        )
    };
    // A bound only ever moves in the direction of the iteration.
    let onward = |old: f64, new: f64| if (new > old) == climbing { new } else { old };
    let work = 20 * states.iter().map(|&state| 1 + bellman.arena.all_rows(state).len()).sum::<usize>();
    // Once a sweep has moved nothing by much, the following ones check whether the overshooting bound is inductive.
    let (mut checking, mut proven) = (false, false);
    let is_small = states.len() <= 16;
    let mut next_attempt = if is_small { 24 } else { 400 };
    let narrowing = narrowing.filter(|_| effort.sweeps > MOST_SWEEPS_BEFORE_NARROWING && component.has_matrix_game());
    // By this sweep, iteration has cost about as much as the narrowing will.
    let narrowing_at = states.len().saturating_pow(2).saturating_mul(8).clamp(256, MOST_SWEEPS_BEFORE_NARROWING);
    let mut secured = Vec::new();
    // With negative rewards, sweeps would only work off the start. A small component has its attempt at elimination
    // first, which gives tighter bounds.
    let mut next_guess = match states.len() {
        _ if component.signed => 0,
        _ if is_small => next_attempt + 1,
        ..512 => 8,
        _ => 4,
    };
    let may_guess = component.signed || narrowing.is_none() || effort.slack >= LEAST_CONTRACTION_SLACK;
    // The greatest relative change in each of the last two sweeps.
    let mut changes = [1.0f64; 2];
    for sweep in 0..effort.sweeps {
        let sweeps_to_go = (effort.slack / changes[1]).ln() / (changes[1] / changes[0]).ln();
        let is_slow =
            changes[1] >= changes[0] || sweeps_to_go > SWEEPS_WORTH_A_GUESS || sweep.saturating_sub(next_guess) > 64;
        if sweep >= next_guess && may_guess && is_slow {
            let is_hopeless = match guess_and_prove(component, values, climbing, sweep, &mut secured)? {
                Proved::Tight => break,
                Proved::Wide => true,
                // From a good start, the overshooting bound has had the time to level out.
                Proved::Pessimistic => sweep > SWEEPS_AFTER_FAILURE.max(2 * states.len()),
                Proved::Partly => false,
            };
            if is_hopeless && eliminate(component, values, 64 * work, &secured)? {
                return Ok(());
            } else if is_hopeless {
                break;
            }
            // With matrix games, the narrowing is the better second attempt.
            next_guess = if component.has_matrix_game() { effort.sweeps } else { 4 * sweep + SWEEPS_AFTER_FAILURE };
        }
        let (mut moved, mut change) = (false, 0.0f64);
        effort.budget.spend(work);
        for chunk in states.chunks(256) {
            if states.len() > 256 || sweep % 64 == 63 {
                effort.budget.check()?;
            }
            for &state in chunk {
                let old = values[state as usize];
                if checking {
                    let plain = step(state, values, [0.0; 2])?;
                    if if climbing { plain.upper <= old.upper } else { plain.lower >= old.lower } {
                        continue;
                    }
                }
                let new = step(state, values, slack)?;
                let new = Interval::new(onward(old.lower, new.lower), onward(old.upper, new.upper));
                for (old, new) in [(old.lower, new.lower), (old.upper, new.upper)] {
                    if (new - old).abs() > change * new.abs() {
                        change = (new - old).abs() / new.abs();
                    }
                }
                moved |= checking;
                values[state as usize] = new;
            }
        }
        moved |= change > effort.slack / 2.0;
        // While it checks, an iteration makes small changes at no steady rate.
        changes = if checking { [1.0, effort.slack] } else { [changes[1], change] };
        if checking && !moved {
            proven = true;
            break;
        }
        checking |= !moved;
        if let Some(narrow) = narrowing.filter(|_| sweep == narrowing_at) {
            let tight;
            secured.resize(states.len(), range);
            (secured, tight) = narrow(component, values, secured)?;
            if tight {
                break;
            }
        }
        if sweep == next_attempt && !component.has_matrix_game() {
            // Slow convergence means rare exits, which do not slow down strategy iteration with elimination. It gets as
            // much work as has been spent so far.
            if eliminate(component, values, sweep * states.len() + 4096, &secured)? {
                return Ok(());
            }
            next_attempt *= 16;
        }
    }
    // A bound that has not been proved falls back to the end of the range.
    let is_still_far = |bound: f64| start.abs() == FAR && bound.abs() >= FAR / 2.0;
    let stuck =
        states.iter().map(|&s| values[s as usize]).any(|v| is_still_far(if climbing { v.lower } else { v.upper }));
    for (index, &state) in states.iter().enumerate() {
        let value = &mut values[state as usize];
        if if climbing { stuck } else { !proven } {
            value.lower = range.lower;
        }
        if if climbing { !proven } else { stuck } {
            value.upper = range.upper;
        }
        *value = secured.get(index).map_or(*value, |&secured| value.meet(secured));
        // Graph analysis has shown that the value is neither 0 nor the probability 1.
        if !component.signed {
            value.upper = value.upper.max(f64::MIN_POSITIVE);
            value.lower = value.lower.min(range.upper.next_down());
        }
    }
    // The bounds can also be wide because the overshooting one came to rest early, at another fixpoint.
    let is_tight = || states.iter().all(|&state| values[state as usize].is_within(1e4 * effort.slack));
    if let Some(narrow) = narrowing.filter(|_| secured.is_empty() && !is_tight()) {
        let (secured, _) = narrow(component, values, states.iter().map(|&s| values[s as usize]).collect())?;
        states.iter().zip(secured).for_each(|(&state, bounds)| values[state as usize] = bounds);
    }
    Ok(())
}
