//! Makes a [`FloatGame`] of a relaxation. States in which nobody chooses are eliminated where that saves work, since
//! real models spend most of their states on clocks that tick.

use smallvec::SmallVec;

use super::decisions::{Action, Decisions, FAIR_PICK, GAP, distribution_id};
use super::game::{Chooser, Edge, FloatGame, FloatRow};
use crate::budget::Stop;
use crate::game::{Move, RowId, StateId};
use crate::number::{Interval, NumberId};
use crate::objective::Role;
use crate::search::problem::{Relaxation, upper_score};
use crate::search::tuning::improving::{estimating, work};
use crate::solve::{Ending, Ends, Forever};

/// What has become of a state of the objective.
#[derive(Clone, Copy)]
enum Fate {
    Unseen,
    /// It is not yet reduced, but a row leads back to it, so it must stay.
    LoopHead,
    Kept(StateId),
    /// Coming there is the same as taking this row of the new game.
    Eliminated(RowId),
}

struct Reduction<'a> {
    relaxation: &'a Relaxation<'a>,
    decisions: &'a Decisions<'a>,
    ends: &'a Ends,
    /// Until all states are reduced, its edges lead to states of the objective.
    game: FloatGame,
    fates: Vec<Fate>,
    /// The edges of the row at hand.
    edges: Vec<Edge>,
}

/// The goal must be reachability, safety or a total reward.
pub fn reduce(relaxation: &Relaxation, decisions: &Decisions) -> Result<FloatGame, Stop> {
    let Relaxation { objective, arena, values, budget, .. } = relaxation;
    let Ending::Total(ends, forever) = &objective.goal.ending else { unreachable!("walks take no other goal") };
    let (side, root) = (relaxation.side(), relaxation.root());
    let sizes = arena.states().iter().map(|&state| values[state as usize].middle().abs());
    let rewards = objective.goal.rewards.iter().flat_map(|own| own.numbers.ids().map(|id| own.numbers.float(id).abs()));
    let largest = sizes.chain(rewards).filter(|size| size.is_finite()).fold(1.0, f64::max);
    let infinity = (estimating::INFINITY * largest).min(1e150);
    let unit = Some(values[root as usize].middle().abs()).filter(|unit| unit.is_normal()).unwrap_or(largest);
    let game = FloatGame {
        first_chooser: vec![0],
        first_option: vec![0],
        first_reply: vec![0],
        unit,
        // A number passes each transition at most once on its way into a score: as a float, in a product and in a sum.
        rounding: 4.0 * (objective.game().matrix().transition_count() + 8) as f64 * f64::EPSILON,
        infinity,
        forever: match forever {
            Forever::Sum => 0.0,
            Forever::One => side.sign(),
            Forever::Infinity => side.sign() * infinity,
        },
        must_progress: forever.progress_side() == side,
        ..FloatGame::default()
    };
    let mut entering = vec![0u32; arena.capacity()];
    for (step, &state) in arena.states().iter().enumerate() {
        budget.tick(step)?;
        arena.successors(state).for_each(|to| entering[to as usize] += 1);
    }
    let fates = vec![Fate::Unseen; arena.capacity()];
    let mut reduction = Reduction { relaxation, decisions, ends, game, fates, edges: Vec::new() };
    reduction.fates[root as usize] = Fate::LoopHead;
    for (step, &state) in relaxation.components().rev().flat_map(|states| states.iter().rev()).enumerate() {
        budget.tick(step)?;
        budget.hold(reduction.bytes(), "the search's copy of the game")?;
        reduction.reduce_state(state, entering[state as usize])?;
    }
    budget.spend(work::reduction(reduction.game.rows.len()));
    Ok(reduction.finish())
}

impl Reduction<'_> {
    fn bytes(&self) -> usize {
        let FloatGame { rows, edges, replies, first_reply, .. } = &self.game;
        size_of_val(&rows[..]) + size_of_val(&edges[..]) + size_of_val(&replies[..]) + size_of_val(&first_reply[..])
    }

    /// Adds the row that takes each of the objective's `rows` with equal chance.
    fn add_row(&mut self, rows: &[RowId]) -> RowId {
        let (relaxation, weight) = (self.relaxation, 1.0 / rows.len() as f64);
        let mut sum = FloatRow::default();
        for &row in rows {
            if let Some(rewards) = &relaxation.objective.goal.rewards {
                sum.score += weight * relaxation.side().sign() * rewards.numbers.float(rewards.values[row as usize]);
            }
            for (to, p) in relaxation.successors(row) {
                let probability = weight * p;
                match &mut self.fates[to as usize] {
                    &mut Fate::Eliminated(next) => {
                        sum.score += probability * self.game.row(next).score;
                        sum.ending += probability * self.game.row(next).ending;
                        let scaled = |edge: &Edge| Edge { probability: probability * edge.probability, ..*edge };
                        self.edges.extend(self.game.edges(next).iter().map(scaled));
                        continue;
                    }
                    fate @ Fate::Unseen => *fate = Fate::LoopHead,
                    _ => {}
                }
                self.edges.push(Edge { to, probability });
            }
        }
        self.close_row(sum)
    }

    fn close_row(&mut self, row: FloatRow) -> RowId {
        let start = self.game.edges.len() as u32;
        self.edges.sort_by_key(|edge| edge.to);
        let merged = |same: &[Edge]| Edge { probability: same.iter().map(|edge| edge.probability).sum(), ..same[0] };
        self.game.edges.extend(self.edges.chunk_by(|a, b| a.to == b.to).map(merged));
        self.edges.clear();
        self.game.rows.push(FloatRow { edges: (start, self.game.edges.len() as u32), ..row });
        self.game.rows.len() as RowId - 1
    }

    /// The last payoff in `state`, if play ends there or the members cannot avoid the worst probability any more.
    fn payoff(&self, state: StateId) -> Option<f64> {
        let (Relaxation { objective, values, .. }, side) = (self.relaxation, self.relaxation.side());
        let (value, worst) = (values[state as usize], (1.0 - side.sign()) / 2.0);
        let is_lost = objective.goal.is_probability() && value.lower == worst && value.upper == worst;
        // In a concurrent game a fair pick may do better than the relaxation.
        self.ends
            .payoff(state)
            .map(Interval::middle)
            .or((is_lost && !objective.game().is_concurrent()).then_some(worst))
    }

    /// Keeps or eliminates `state`, which so many transitions are `entering`.
    fn reduce_state(&mut self, state: StateId, entering: u32) -> Result<(), Stop> {
        let rows = self.relaxation.objective.game().rows(state);
        let only_row = match self.payoff(state) {
            Some(payoff) => {
                let score = payoff * self.relaxation.side().sign();
                Some(self.close_row(FloatRow { score, ending: 1.0, ..FloatRow::default() }))
            }
            None => (rows.len() == 1).then(|| self.add_row(&[rows.start])),
        };
        if let Some(row) = only_row {
            let is_worth_it = estimating::is_worth_eliminating(entering as usize, self.game.edges(row).len());
            if is_worth_it && matches!(self.fates[state as usize], Fate::Unseen) {
                self.fates[state as usize] = Fate::Eliminated(row);
                return Ok(());
            }
            self.game.replies.push(row);
            self.game.first_reply.push(self.game.replies.len() as u32);
        } else {
            self.add_options(state)?;
        }
        let game = &mut self.game;
        self.fates[state as usize] = Fate::Kept(game.states().end);
        game.first_chooser.push(game.choosers.len() as u32);
        game.first_option.push(game.first_reply.len() as u32 - 1);
        let optimal = self.relaxation.values[state as usize].middle() * self.relaxation.side().sign();
        game.optimal.push(if optimal.is_nan() { 0.0 } else { optimal.clamp(-game.infinity, game.infinity) });
        let upper = upper_score(self.relaxation.side(), self.relaxation.values[state as usize]);
        game.upper.push(upper.max(-game.infinity));
        Ok(())
    }

    fn add_options(&mut self, state: StateId) -> Result<(), Stop> {
        let (objective, decisions) = (self.relaxation.objective, self.decisions);
        let (game, mut choosing, mut options) = (objective.game(), SmallVec::<[_; 2]>::new(), 1);
        for (index, member) in decisions.members.iter().enumerate() {
            let class = member.class_of(objective, state).index();
            if member.choosing[class] && !objective.intermediate.contains(state as usize) {
                let class = decisions.class(index, class);
                let (own, stride) = (decisions.of_class(class), options as u32);
                self.game.choosers.push(Chooser { class: class as u32, gap: own.start, stride });
                options *= own.len();
                self.relaxation.budget.hold(options * game.rows(state).len(), "the search's copy of the game")?;
                choosing.push((member, own, stride));
            }
        }
        let rows = game.rows(state);
        let plain: SmallVec<[RowId; 16]> = rows.clone().map(|row| self.add_row(&[row])).collect();
        for option in 0..options as u32 {
            let (mut allowed, mut picking) = (SmallVec::<[RowId; 16]>::from_iter(rows.clone()), Vec::new());
            for (member, own, stride) in &choosing {
                let action: Action = decisions.action(own.start + option / stride % own.len() as u32);
                let role = match action {
                    GAP | FAIR_PICK => Role::Gap,
                    _ => Role::Follows(member.distributions[distribution_id(action)].consequent()),
                };
                allowed.retain(|row| role.allows(game.player_row(member.player(), *row)));
                picking.extend((action == FAIR_PICK).then(|| member.player()));
            }
            if picking.is_empty() || objective.is_sure {
                self.game.replies.extend(allowed.iter().map(|&row| plain[(row - rows.start) as usize]));
            } else {
                // The rows that differ only in the fair picks are one reply.
                let others = |row: RowId| {
                    let moves = game.moves(row).iter_enumerated();
                    moves.map(|(player, &own)| if picking.contains(&player) { Move::Idle } else { own })
                };
                allowed.sort_by(|&a, &b| others(a).cmp(others(b)));
                for mixed in allowed.chunk_by(|&a, &b| others(a).eq(others(b))) {
                    let row = self.add_row(mixed);
                    self.game.replies.push(row);
                }
            }
            self.game.first_reply.push(self.game.replies.len() as u32);
        }
        Ok(())
    }

    fn finish(self) -> FloatGame {
        let Reduction { mut game, fates, relaxation, decisions, .. } = self;
        let kept = |state: StateId| match fates[state as usize] {
            Fate::Kept(new) => new,
            _ => unreachable!("a state that a row leads to is kept"),
        };
        let (objective, is_moderate) = (relaxation.objective, |number: f64| (1e-100..1e100).contains(&number.abs()));
        let tables = objective.goal.rewards.iter().map(|own| &own.numbers).chain([objective.game().matrix().numbers()]);
        let given = tables.flat_map(|own| own.ids().filter(|&id| id != NumberId::ZERO).map(|id| own.float(id)));
        let sums = game.rows.iter().flat_map(|row| [row.score, row.ending]).filter(|&sum| sum != 0.0);
        game.is_moderate = given.chain(sums).chain(game.edges.iter().map(|edge| edge.probability)).all(is_moderate)
            && game.upper.iter().all(|own| own.abs() < 1e100);
        game.root = kept(relaxation.root());
        game.edges.iter_mut().for_each(|edge| edge.to = kept(edge.to));
        game.is_acyclic = game.states().all(|state| game.highest_successor(state) < Some(state));
        let classes = |state| game.choosers(state).iter().map(move |chooser| (chooser.class, state));
        let mut pairs: Vec<(u32, StateId)> = game.states().flat_map(classes).collect();
        pairs.sort_unstable();
        let start = |class| pairs.partition_point(|pair| (pair.0 as usize) < class) as u32;
        game.first_state = (0..=decisions.class_count()).map(start).collect();
        game.states_by_class = pairs.into_iter().map(|(_, state)| state).collect();
        game
    }
}
