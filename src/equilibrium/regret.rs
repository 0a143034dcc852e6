//! What a profile is worth to each coalition, and what that could get by deviating alone. The first is the value of a
//! Markov chain and the second that of an MDP, so both are proved by `solve`, whatever the profile came from.

use rayon::prelude::*;
use smallvec::SmallVec;

use super::{GeneralSumGame, Profile};
use crate::budget::{Budget, Stop};
use crate::game::{Game, Numbering, RowId, Rows, StateId};
use crate::number::{Exact, Interval, NumberId, Rational, Scalar};
use crate::solve::{Arena, Effort, Goal, Side, Solution, Value};

/// How one coalition fares under a profile.
#[derive(Clone, Debug)]
pub struct Payoff {
    pub value: Value,
    /// The best that it can get if it alone deviates.
    pub best_response: Value,
}

impl Payoff {
    /// The most that a coalition on `side` gains by deviating.
    pub fn regret(&self, side: Side) -> Value {
        let (more, less) =
            if side == Side::Max { (&self.best_response, &self.value) } else { (&self.value, &self.best_response) };
        if let Some((more, less)) = more.exact.as_ref().zip(less.exact.as_ref()) {
            return Value::exactly(if more > less { more.minus(less) } else { Exact::ZERO });
        } else if less.bounds.lower >= more.bounds.upper {
            return Value::exactly(Exact::ZERO);
        }
        let Interval { lower, upper } = more.bounds.minus(&less.bounds);
        Value::within(Interval::new(lower.max(0.0), upper))
    }
}

/// A state of the MDP that a profile leaves to one coalition. Only a state of the game takes a step of it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum ResidualState {
    State(StateId),
    /// The coalition has been told this action, which says something about the others'.
    Told(StateId, u32),
    /// All actions are drawn, and make this row.
    Drawn(StateId, RowId),
}

impl ResidualState {
    fn origin(self) -> StateId {
        let (Self::State(state) | Self::Told(state, _) | Self::Drawn(state, _)) = self;
        state
    }
}

/// Some cells of one state with their weights, which need not sum to 1.
type WeightedCells<'a> = SmallVec<[(usize, &'a Rational); 4]>;

struct Residual<'a> {
    game: &'a GeneralSumGame<'a>,
    coalition: usize,
    budget: &'a Budget,
    nodes: Numbering<ResidualState>,
    rows: Rows,
    /// For each row, the game's row whose reward it earns.
    earning: Vec<Option<RowId>>,
}

fn total(cells: &WeightedCells) -> Rational {
    cells.iter().fold(Rational::ZERO, |sum, own| sum + own.1)
}

impl Residual<'_> {
    fn copy(&mut self, row: RowId) -> Result<(), Stop> {
        for (to, probability) in self.game.game.matrix().row(row) {
            self.rows.add(self.nodes.insert(ResidualState::State(to), self.budget)?, probability);
        }
        self.rows.close();
        self.earning.push(Some(row));
        Ok(())
    }

    fn draw(&mut self, outcomes: impl Iterator<Item = (ResidualState, Rational)>) -> Result<(), Stop> {
        for (node, probability) in outcomes {
            let probability = self.rows.numbers.intern(probability);
            self.rows.add(self.nodes.insert(node, self.budget)?, probability);
        }
        self.rows.close();
        self.earning.push(None);
        Ok(())
    }

    /// Adds the row in which one of `cells` is drawn, and the coalition takes the action `instead` of its own there.
    fn mix(&mut self, state: StateId, cells: &WeightedCells, instead: Option<usize>) -> Result<(), Stop> {
        let (game, coalition) = (self.game, self.coalition);
        let row =
            |cell| game.row(state, instead.map_or(cell, |own| game.shape(state).with_action(cell, coalition, own)));
        if cells.iter().all(|own| row(own.0) == row(cells[0].0)) {
            return self.copy(row(cells[0].0));
        }
        let total = total(cells);
        self.draw(cells.iter().map(|&(cell, weight)| (ResidualState::Drawn(state, row(cell)), weight / &total)))
    }

    /// Adds the rows of `node`, for a coalition that follows `profile` unless it `deviates`.
    fn expand(&mut self, node: ResidualState, profile: &Profile, deviates: bool) -> Result<(), Stop> {
        let (game, coalition) = (self.game, self.coalition);
        let state = match node {
            ResidualState::Drawn(_, row) => return self.copy(row),
            ResidualState::State(state) if game.ending(coalition).0.contains(state) => {
                return self.draw([(node, Rational::ONE)].into_iter());
            }
            ResidualState::State(state) | ResidualState::Told(state, _) => state,
        };
        let (shape, cells) = (game.shape(state), WeightedCells::from_iter(profile.cells(state)));
        if !deviates || shape.0[coalition] == 1 {
            return self.mix(state, &cells, None);
        }
        let told = |action| {
            WeightedCells::from_iter(cells.iter().copied().filter(|own| shape.action(own.0, coalition) == action))
        };
        let cells = match node {
            ResidualState::Told(_, action) => told(action as usize),
            _ if cells.len() == 1 => cells,
            _ => {
                let chances = (0..shape.0[coalition])
                    .map(|action| (ResidualState::Told(state, action as u32), total(&told(action))));
                return self.draw(chances.filter(|(_, chance)| !chance.is_zero()));
            }
        };
        (0..shape.0[coalition]).try_for_each(|action| self.mix(state, &cells, Some(action)))
    }
}

/// The MDP that `profile` leaves to `coalition` from `roots`, which is a chain unless it `deviates`; and its goal
/// there.
fn residual(
    (game, profile): (&GeneralSumGame, &Profile),
    (coalition, deviates): (usize, bool),
    roots: &[StateId],
    budget: &Budget,
) -> Result<(Game, Goal), Stop> {
    let rows = Rows::new(game.game.matrix().numbers().clone());
    let mut own = Residual { game, coalition, budget, nodes: Numbering::new(), rows, earning: Vec::new() };
    let roots =
        roots.iter().map(|&root| own.nodes.insert(ResidualState::State(root), budget)).collect::<Result<_, _>>()?;
    let mut first_row = vec![0];
    while let Some(&node) = own.nodes.get(first_row.len() - 1) {
        budget.tick(first_row.len())?;
        budget.hold(own.rows.bytes() + 60 * own.nodes.len(), "the game that the profile leaves")?;
        own.expand(node, profile, deviates)?;
        first_row.push(own.rows.count());
    }
    let states = Vec::from_iter(own.nodes.into_states().into_iter().map(ResidualState::origin));
    let mut goal =
        game.goals[coalition].lifted(&states, &Vec::from_iter(own.earning.iter().map(|row| row.unwrap_or(0))));
    if let Some(rewards) = &mut goal.rewards {
        rewards.values = rewards.values.with(NumberId::ZERO, |row| own.earning[row].is_none());
    }
    Ok((Game::without_players(roots, first_row, own.rows.into_matrix(states.len())), goal))
}

/// For each of `states`, how each coalition fares under `profile`. Each value is refined until it `is_precise`.
pub fn payoffs(
    game: &GeneralSumGame,
    profile: &Profile,
    states: &[StateId],
    is_precise: impl Fn(&Value) -> bool + Sync,
    budget: &Budget,
) -> Result<Vec<Vec<Payoff>>, Stop> {
    let solve = |index: usize| {
        let (mdp, goal) = residual((game, profile), (index / 2, index % 2 == 1), states, budget)?;
        let arena = Arena::of_mdp(&mdp, mdp.initial(), game.side, &goal, budget)?;
        let mut solution = Solution::new(&arena, &goal, Effort::new(budget))?;
        solution.refine(mdp.initial(), |value| value.exact.is_some() || is_precise(value))?;
        Ok(Vec::from_iter(mdp.initial().iter().map(|&root| solution.at(root))))
    };
    let values = (0..2 * game.goals.len()).into_par_iter().map(solve).collect::<Result<Vec<_>, Stop>>()?;
    let payoff =
        |own: &[Vec<Value>], at: usize| Payoff { value: own[0][at].clone(), best_response: own[1][at].clone() };
    Ok((0..states.len()).map(|at| values.chunks(2).map(|own| payoff(own, at)).collect()).collect())
}
