//! The explored beliefs as a finite MDP, in which a belief on the frontier ends play with one of its bounds.
//!
//! If each were cut off with its true value, this MDP would have the true values. It is finite, so it would then have
//! an optimal policy, and that takes no action which is proved worse than another. So such actions are left out. The
//! value is monotone in the cut-offs, so the two kinds of them bound it from both sides.

use super::bounded::BoundedBeliefs;
use super::pomdp::ENDS;
use super::unfolding::BeliefId;
use crate::budget::{Budget, Stop};
use crate::game::{Matrix, Numbering, Rewards, RowId, Rows, StateId, set_with};
use crate::number::{Interval, NumberId, Numbers, Rational, from_float};
use crate::solve::{Arena, Ends, Goal, Side};

/// The state in which play earns for ever. Before it come the two ends, and after it the other beliefs.
const INFINITE: StateId = ENDS;

/// Which bound a belief is cut off with.
#[derive(Clone, Copy, PartialEq)]
pub enum Outlook {
    Optimistic,
    /// An expanded belief may be cut off too, since its bound may rest on more than its successors' do.
    Pessimistic,
    /// As the last, but an expanded belief must take an action.
    Committed,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Breadth {
    /// Only what may change the value: no action that is proved worse than another, and none where the bounds meet.
    Relevant,
    Everything,
}

pub struct Truncated {
    /// The belief of each state.
    beliefs: Numbering<BeliefId>,
    pub roots: Vec<StateId>,
    /// The rows of state `s` are `first_row[s]..first_row[s + 1]`. The last two of a state on the frontier are its
    /// cut-offs, and the last of any state is the pessimistic one.
    first_row: Vec<RowId>,
    on_frontier: Vec<bool>,
    pub matrix: Matrix,
    pub goal: Goal,
    side: Side,
    /// Whether each belief on the frontier has a known value, so that this MDP has the true values.
    pub is_closed: bool,
}

/// The rows so far, with their rewards if the goal has any.
struct TruncatedRows {
    rows: Rows,
    rewards: Option<Rewards>,
    /// An estimate of the memory of the numbers, and of what the solver will need.
    bytes: usize,
}

impl TruncatedRows {
    fn add(&mut self, to: StateId, probability: Rational) {
        self.bytes += 180 + probability.denominator().as_words().len() * 18;
        if !probability.is_zero() {
            let probability = self.rows.numbers.intern(probability);
            self.rows.add(to, probability);
        }
    }

    fn close(&mut self, reward: Rational) {
        self.bytes += 100;
        self.rows.close();
        self.rewards.iter_mut().for_each(|own| own.values.push(own.numbers.intern(reward.clone())));
    }

    /// A row that ends play with the expected payoff `value`.
    fn cut_off(&mut self, value: f64) {
        if self.rewards.is_none() {
            self.add(0, Rational::ONE - from_float(value));
            self.add(1, from_float(value));
        } else {
            self.rows.add(if value.is_finite() { 0 } else { INFINITE }, NumberId::ONE);
        }
        self.close(if self.rewards.is_some() && value.is_finite() { from_float(value) } else { Rational::ONE });
    }
}

/// Adds to `states` what play reaches from them, breadth first, and returns the actions of each. One without any is on
/// the frontier. Beliefs are expanded on the way, until the count of work reaches `until`.
fn reach(
    beliefs: &mut BoundedBeliefs,
    states: &mut Numbering<BeliefId>,
    breadth: Breadth,
    until: u64,
) -> Result<Vec<Vec<usize>>, Stop> {
    let (budget, mut actions) = (beliefs.budget, vec![Vec::new(); INFINITE as usize + 1]);
    while let Some(&id) = states.get(actions.len()) {
        budget.tick(actions.len())?;
        let is_wide = breadth == Breadth::Everything;
        if (is_wide || beliefs.gap(id) > 0.0) && budget.spent() < until {
            beliefs.expand(id)?;
        }
        let scores = if beliefs.unfolding.choices(id).is_empty() { Vec::new() } else { beliefs.update(id) };
        let worst = beliefs.bounds(id).lower.max(f64::MIN);
        let own: Vec<_> =
            (0..scores.len()).filter(|&own| is_wide || beliefs.gap(id) > 0.0 && scores[own].upper >= worst).collect();
        for &action in &own {
            for &(to, _) in beliefs.unfolding.transitions(&beliefs.unfolding.choices(id)[action]) {
                states.insert(to, budget)?;
            }
        }
        actions.push(own);
    }
    Ok(actions)
}

impl Truncated {
    /// What play reaches from `roots`. It is first made larger, until the count of work reaches `until`.
    pub fn new(beliefs: &mut BoundedBeliefs, roots: &[BeliefId], breadth: Breadth, until: u64) -> Result<Self, Stop> {
        let (budget, pomdp, mut states) = (beliefs.budget, beliefs.unfolding.pomdp, Numbering::new());
        for id in (0..ENDS).chain([BeliefId::MAX]) {
            states.insert(id, budget)?;
        }
        let roots = roots.iter().map(|&root| states.insert(root, budget)).collect::<Result<_, _>>()?;
        let actions = reach(beliefs, &mut states, breadth, until)?;

        let rewards = pomdp.goal().rewards.as_ref().map(|_| Rewards::default());
        let mut rows = TruncatedRows { rows: Rows::new(Numbers::default()), rewards, bytes: 0 };
        let (unfolding, mut first_row, mut is_closed) = (&beliefs.unfolding, vec![0; INFINITE as usize + 1], true);
        rows.rows.add(INFINITE, NumberId::ONE);
        rows.close(Rational::ONE);
        first_row.push(rows.rows.count());
        for (state, own) in actions.iter().enumerate().skip(INFINITE as usize + 1) {
            budget.check()?;
            let (id, before) = (states[state], rows.bytes);
            for choice in own.iter().map(|&action| &unfolding.choices(id)[action]) {
                for &(to, probability) in unfolding.transitions(choice) {
                    rows.add(states.insert(to, budget)?, unfolding.numbers.exact(probability).clone());
                }
                rows.close(unfolding.numbers.exact(choice.reward).clone());
            }
            let Interval { lower, upper } = beliefs.bounds(id);
            is_closed &= !own.is_empty() || lower == upper;
            let cutoffs = own.is_empty().then_some(upper).into_iter().chain([lower]);
            cutoffs.for_each(|score| rows.cut_off(pomdp.score(Interval::point(score)).lower));
            first_row.push(rows.rows.count());
            budget.spend(4 * (rows.bytes - before));
            beliefs.hold(rows.bytes)?;
        }
        let ends = Ends { zero: set_with(states.len(), [0]), one: set_with(states.len(), [1]) };
        Ok(Truncated {
            roots,
            first_row,
            on_frontier: actions.iter().map(Vec::is_empty).collect(),
            matrix: rows.rows.into_matrix(states.len()),
            goal: Goal::total(ends, pomdp.ending().1, rows.rewards),
            beliefs: states,
            side: pomdp.side,
            is_closed,
        })
    }

    /// The belief that `state` stands for, if any.
    pub fn belief(&self, state: StateId) -> Option<BeliefId> {
        (state != INFINITE).then(|| self.beliefs[state as usize])
    }

    /// With [`Breadth::Everything`], the belief of `state` and the action of its `row`, unless it is on the frontier.
    pub fn action(&self, state: StateId, row: RowId) -> Option<(BeliefId, usize)> {
        let (state, first) = (state as usize, self.first_row[state as usize]);
        (!self.on_frontier[state]).then(|| (self.beliefs[state], (row - first) as usize))
    }

    pub fn arena(&self, outlook: Outlook, budget: &Budget) -> Result<Arena<'_>, Stop> {
        Arena::explore(&self.matrix, &self.roots, self.side, false, budget, |state, choices| {
            let (first, end) = (self.first_row[state as usize], self.first_row[state as usize + 1]);
            let rows = match outlook {
                _ if state <= INFINITE => first..end,
                Outlook::Optimistic => first..end - 1,
                _ if self.on_frontier[state as usize] => end - 1..end,
                Outlook::Pessimistic => first..end,
                Outlook::Committed => first..end - 1,
            };
            rows.for_each(|row| choices.group([row]));
        })
    }
}
