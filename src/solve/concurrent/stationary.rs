//! Bounds on a cyclic component with matrix games, from what stationary (memoryless randomised) strategies provably
//! secure.
//!
//! Any such strategy of one side leaves the other an MDP, whose value bounds that of the game. The side that need not
//! make progress has an optimal stationary strategy: the limit of those for a vanishing cost of each step, in which
//! some weights go to 0 (Thuijsman, Vrieze 1992). The other side has only ε-optimal ones, and needs those small
//! weights.

use super::finite::without_infinity;
use super::newton::{AffineEntry, Newton, NewtonEstimate};
use crate::budget::Stop;
use crate::game::{Rewards, RowId, Rows, StateId, set_with};
use crate::number::{Interval, Numbers, Rational, Scalar, from_float, to_float};
use crate::solve::numeric::bellman::{Bellman, BellmanScalar};
use crate::solve::numeric::matrix_game::optimal;
use crate::solve::numeric::topological::{self, ComponentSolver, OpenComponent};
use crate::solve::numeric::{strategy_iteration, value_iteration};
use crate::solve::{Arena, Ends, Side};

/// Newton's method takes cubic time, so a larger component does without it.
const MOST_NEWTON_STATES: usize = 100;
/// An MDP up to this size is solved in rationals, which have no trouble with ties or rare exits.
const MOST_EXACT_STATES: usize = 16;
/// A weight that is this much smaller than the greatest may be on its way to 0. Each cutoff is tried in turn.
const CUTOFFS: [f64; 6] = [1e-10, 0.0, 1e-20, 1e-7, 1e-4, 1e-2];

/// A component with its open states numbered in order, and the bounds on them that are proved so far.
struct Subgame<'a> {
    component: &'a OpenComponent<'a, Interval>,
    /// The values of all states. Those of the exits are final, and the others a guess.
    values: &'a [Interval],
    /// The number of the state at each position of the component.
    numbers: Vec<usize>,
    /// The rows, by state, by move of the side that must make progress, and by reply.
    games: Vec<Vec<Vec<RowId>>>,
    bounds: Vec<Interval>,
}

/// Narrows the `bounds` of the states of `component`, and says whether they are now as tight as its effort and its
/// exits allow. `values` has the bounds of the exits, and a guess for the other states.
pub fn narrow_by_stationary_strategies(
    component: &OpenComponent<Interval>,
    values: &[Interval],
    bounds: Vec<Interval>,
) -> Result<(Vec<Interval>, bool), Stop> {
    let OpenComponent { bellman, subarena, forever, effort, .. } = *component;
    let (arena, side) = (bellman.arena, forever.progress_side());
    let exits = |row| {
        let outside = arena.matrix().successors(row).iter().filter(|&&to| subarena.position(to).is_none());
        outside.map(|&to| values[to as usize])
    };
    let infinite = |&row: &RowId| exits(row).any(|value| value == Interval::INFINITY);
    let game = |&state: &StateId| {
        effort.budget.check().map(|()| without_infinity(arena.stage_game(state, side), side, infinite))
    };
    let games: Vec<_> = subarena.states().iter().map(game).collect::<Result<_, _>>()?;
    let given = || games.iter().flatten().flatten().flat_map(|&row| exits(row).chain(bellman.reward(row).copied()));
    if !given().all(|value| value.lower.is_finite() && value.upper.is_finite()) {
        return Ok((bounds, false));
    }
    // The bounds inherit the width of the exits. Where terms can cancel, it is relative to the largest.
    let size = |value: Interval| value.upper.max(-value.lower);
    let floor = if component.signed { given().map(size).fold(0.0, f64::max) } else { 0.0 };
    let width = |value: Interval| (value.upper - value.lower) / size(value).max(floor).max(f64::MIN_POSITIVE);
    let tolerance = 64.0 * effort.slack + 2.0 * given().map(width).fold(0.0, f64::max);
    let tight = |bounds: &[Interval]| bounds.iter().all(|&value| width(value) <= tolerance);
    if tight(&bounds) {
        return Ok((bounds, true));
    }

    let mut numbers = vec![0; subarena.capacity()];
    subarena.everything().ones().enumerate().for_each(|(number, position)| numbers[position] = number);
    let mut subgame = Subgame { component, values, numbers, games, bounds };
    if subgame.games.len() <= MOST_NEWTON_STATES {
        let entries = subgame.scores(side);
        let mut newton = Newton::new(&entries, effort.budget);
        while let Some(estimate) = newton.next(effort.slack.sqrt())? {
            subgame.narrow_by_gaining(&entries, &estimate)?;
            let replies = estimate.mixes[1].iter().map(|mix| mix.iter().map(to_float).collect());
            if subgame.narrow_by_rounding(side.other(), &replies.collect::<Vec<_>>(), tight)? {
                return Ok((subgame.bounds, true));
            }
        }
    }
    let [own, replies] = subgame.greedy(side)?;
    let done =
        subgame.narrow_by_rounding(side.other(), &replies, tight)? || subgame.narrow_by_rounding(side, &own, tight)?;
    Ok((subgame.bounds, done))
}

impl Subgame<'_> {
    /// `row` as an affine function of the values, with its reward and its exits as bad for `side` as their bounds
    /// allow.
    fn entry(&self, row: RowId, side: Side) -> AffineEntry<Rational> {
        let OpenComponent { bellman, subarena, .. } = *self.component;
        let worst = |value: &Interval| from_float(side.worse_end(*value));
        let mut entry = AffineEntry { constant: bellman.reward(row).map_or(Rational::ZERO, worst), terms: Vec::new() };
        for (to, p) in bellman.arena.matrix().row(row) {
            let p = bellman.arena.matrix().numbers().exact(p);
            match subarena.position(to) {
                Some(position) => entry.terms.push((self.numbers[position], p.clone())),
                None => entry.constant += p * worst(&self.values[to as usize]),
            }
        }
        entry
    }

    /// The entries of all matrix games, negated if `side` is Min.
    fn scores(&self, side: Side) -> Vec<Vec<Vec<AffineEntry<Rational>>>> {
        let score = |&row: &RowId| {
            let entry = self.entry(row, side);
            AffineEntry { constant: entry.constant * from_float(side.sign()), ..entry }
        };
        self.games.iter().map(|game| game.iter().map(|rows| rows.iter().map(score).collect()).collect()).collect()
    }

    /// The mixed moves of `side` and of the other that are optimal for the guessed values.
    fn greedy(&self, side: Side) -> Result<[Vec<Vec<f64>>; 2], Stop> {
        let mut mixes = [Vec::new(), Vec::new()];
        for game in &self.games {
            self.component.effort.budget.check()?;
            let score = |a: usize, b: usize| self.component.bellman.row(game[a][b], self.values).middle() * side.sign();
            let found = optimal(game.len(), game[0].len(), self.component.effort.budget, score)?;
            for (index, count) in [game.len(), game[0].len()].into_iter().enumerate() {
                let usable = found.as_ref().map(|mixes| &mixes[index]).filter(|mix| mix.iter().sum::<f64>() > 0.5);
                mixes[index].push(usable.map_or(vec![1.0; count], |mix| mix.to_vec()));
            }
        }
        Ok(mixes)
    }

    /// Narrows the bounds of `state`, given that `side` can secure a number within `secured` from it.
    fn narrow(&mut self, state: usize, side: Side, secured: Interval) {
        let bound = match side {
            Side::Max => Interval::new(secured.lower, f64::INFINITY),
            Side::Min => Interval::new(f64::NEG_INFINITY, secured.upper),
        };
        self.bounds[state] = self.bounds[state].meet(bound);
    }

    /// Takes the values of `estimate` as bounds if its strategy gains on them strictly, in every state and against
    /// every reply. It then secures them (Everett 1957), since a play that never ended would gain without bound.
    fn narrow_by_gaining(
        &mut self,
        scores: &[Vec<Vec<AffineEntry<Rational>>>],
        estimate: &NewtonEstimate,
    ) -> Result<(), Stop> {
        let (side, values) = (self.component.forever.progress_side(), &estimate.values);
        for ((game, mix), value) in scores.iter().zip(&estimate.mixes[0]).zip(values) {
            self.component.effort.budget.check()?;
            let support = || game.iter().zip(mix).filter(|(_, weight)| **weight > Rational::ZERO);
            let gain = |b: usize| support().fold(Rational::ZERO, |sum, (row, w)| sum + w * (row[b].at(values) - value));
            if !(0..game[0].len()).all(|b| gain(b) > Rational::ZERO) {
                return Ok(());
            }
        }
        for (state, score) in values.iter().enumerate() {
            self.narrow(state, side, Interval::around(&(score * from_float(side.sign()))));
        }
        Ok(())
    }

    /// Evaluates a strategy of `side` with more or fewer of its small weights dropped, until the bounds are `tight`.
    /// Says whether they are.
    fn narrow_by_rounding(
        &mut self,
        side: Side,
        mixes: &[Vec<f64>],
        tight: impl Fn(&[Interval]) -> bool,
    ) -> Result<bool, Stop> {
        let mut tried = Vec::new();
        for cutoff in CUTOFFS {
            let rounded = |mix: &Vec<f64>| {
                let least = cutoff * mix.iter().copied().fold(0.0, f64::max);
                mix.iter().map(|&weight| if weight > least { weight } else { 0.0 }).collect()
            };
            let mixes: Vec<Vec<f64>> = mixes.iter().map(rounded).collect();
            if !tried.contains(&mixes) {
                let secured = if self.games.len() <= MOST_EXACT_STATES {
                    self.secured(side, &mixes, strategy_iteration::solve_exactly)
                } else {
                    self.secured(side, &mixes, |component, values| value_iteration::solve(component, values, None))
                };
                secured?.into_iter().enumerate().for_each(|(state, secured)| self.narrow(state, side, secured));
                tried.push(mixes);
            }
            if tight(&self.bounds) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Solves the MDP that is left if `side` plays in proportion to `mixes`.
    fn secured<S: BellmanScalar>(
        &self,
        side: Side,
        mixes: &[Vec<f64>],
        solver: ComponentSolver<S>,
    ) -> Result<Vec<Interval>, Stop> {
        let OpenComponent { bellman, forever, effort, .. } = *self.component;
        // The values of the exits become rewards. For a probability, they become the probabilities of two sinks.
        let count = self.games.len();
        let (zero, one) = (count as StateId, count as StateId + 1);
        let (mut rows, mut rewards, mut first_row) = (Rows::new(Numbers::default()), Rewards::default(), vec![0]);
        for (game, mix) in self.games.iter().zip(mixes) {
            effort.budget.check()?;
            let total = mix.iter().fold(Rational::ZERO, |sum, &weight| sum + from_float(weight));
            let is_row = side == forever.progress_side();
            let row = |own: usize, reply: usize| if is_row { game[own][reply] } else { game[reply][own] };
            for reply in 0..if is_row { game[0].len() } else { game.len() } {
                let (mut terms, mut constant) = (Vec::new(), Rational::ZERO);
                for (own, &weight) in mix.iter().enumerate().filter(|&(_, &weight)| weight > 0.0) {
                    let weight = from_float(weight) / &total;
                    let entry = self.entry(row(own, reply), side);
                    constant += entry.constant * &weight;
                    terms.extend(entry.terms.into_iter().map(|(to, p)| (to as StateId, p * &weight)));
                }
                if bellman.has_rewards() {
                    rewards.values.push(rewards.numbers.intern(constant));
                } else {
                    terms.push((one, constant));
                }
                terms.push((zero, terms.iter().fold(Rational::ONE, |rest, (_, p)| rest - p)));
                for (to, p) in terms.into_iter().filter(|(_, p)| !p.is_zero()) {
                    let p = rows.numbers.intern(p);
                    rows.add(to, p);
                }
                rows.close();
            }
            first_row.push(rows.count());
        }
        let (matrix, roots) = (rows.into_matrix(count + 2), Vec::from_iter(0..zero));
        let arena = Arena::explore(&matrix, &roots, side, false, effort.budget, |state, choices| {
            if state < zero {
                choices.group(first_row[state as usize]..first_row[state as usize + 1]);
            }
        })?;
        let ends = Ends { zero: set_with(count + 2, [zero]), one: set_with(count + 2, [one]) };
        let values = topological::solve(&Bellman::new(&arena, Some(&rewards)), &ends, forever, effort, None, solver)?;
        Ok(values[..count].iter().map(Scalar::bounds).collect())
    }
}
