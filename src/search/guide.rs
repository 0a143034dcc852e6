//! What the relaxed game says about good moves, as [`Examples`] to fit lists to. Nothing here needs to be right: every
//! list that comes of it is solved on the game.

use fastrand::Rng;

use super::examples::Examples;
use super::relaxed::{Relaxed, normalise};
use super::space::{Meaning, Profile, Seat, class_of};
use crate::budget::Stop;
use crate::game::{RowId, StateId};
use crate::number::Interval;
use crate::solve::{Arena, Ending};

const PLAY_STEPS: usize = 16;
/// Stands for any larger score.
const FAR: f64 = 1e20;

/// Values as finite scores.
pub struct Scores {
    of_state: Vec<f64>,
    /// Scores closer than this count as equal.
    tie: f64,
}

pub struct Guide<'a> {
    pub relaxed: &'a Relaxed<'a>,
    best: Scores,
    /// What a score of 1 stands for. It keeps costs within the range of `f32`.
    unit: f64,
    /// By group, what it gives away against the best.
    regret: Vec<f32>,
    /// By group, whether it gets no closer to the goal. Waiting gives nothing away, unless it goes on for ever.
    idle: Vec<bool>,
    /// The value at stake, spread over the steps of a play.
    step_value: f64,
}

/// The states in which the coalition has a choice.
fn choosing<'a>(arena: &'a Arena) -> impl Iterator<Item = StateId> + 'a {
    arena.states().iter().copied().filter(|&state| arena.groups(state).len() > 1)
}

/// The size of the largest finite number.
fn largest(numbers: impl Iterator<Item = f64>) -> f64 {
    numbers.map(f64::abs).filter(|size| size.is_finite()).fold(0.0, f64::max)
}

impl<'a> Guide<'a> {
    /// Also gives the visits under best play.
    pub fn new(relaxed: &'a Relaxed<'a>) -> Result<(Self, Vec<f64>), Stop> {
        let arena = relaxed.arena;
        let best = Scores { of_state: Vec::new(), tie: 0.0 };
        let size = largest(relaxed.values.iter().map(|value| value.middle()));
        let unit = if size > 0.0 { size / size.clamp(1e-10, 1e10) } else { 1.0 };
        let mut guide =
            Guide { relaxed, best, unit, regret: vec![0.0; arena.group_count()], idle: Vec::new(), step_value: 1.0 };
        guide.best = guide.scores(&relaxed.values);
        for (step, state) in choosing(arena).enumerate() {
            relaxed.budget.tick(step)?;
            for group in arena.groups(state) {
                let regret = guide.best.of_state[state as usize] - guide.group(group, &guide.best);
                guide.regret[group as usize] = if regret > guide.best.tie { regret as f32 } else { 0.0 };
            }
        }
        guide.idle = guide.idle_groups()?;
        let (visits, stake) = (guide.visits(&[], None)?, guide.best.of_state[relaxed.root() as usize].abs());
        guide.step_value = stake.max(1e-30) / visits.iter().sum::<f64>();
        Ok((guide, visits))
    }

    pub fn scores(&self, values: &[Interval]) -> Scores {
        let sign = self.relaxed.side().sign();
        let scores = values.iter().map(|value| value.middle() * sign / self.unit);
        let most = 4.0 * largest(scores.clone()).clamp(1e-30, FAR);
        let of_state = Vec::from_iter(scores.map(|score| if score.is_nan() { 0.0 } else { score.clamp(-most, most) }));
        Scores { tie: 1e-7 * of_state[self.relaxed.root() as usize].abs(), of_state }
    }

    fn row(&self, row: RowId, scores: &Scores) -> f64 {
        let rewards = self.relaxed.objective.goal.rewards.as_ref();
        let reward = rewards.map_or(0.0, |rewards| rewards.numbers.float(rewards.values[row as usize]));
        let future: f64 = self.relaxed.successors(row).map(|(to, p)| p * scores.of_state[to as usize]).sum();
        (reward / self.unit).clamp(-FAR, FAR) * self.relaxed.side().sign() + future
    }

    pub fn group(&self, group: u32, scores: &Scores) -> f64 {
        self.relaxed.arena.rows(group).map(|row| self.row(row, scores)).fold(f64::INFINITY, f64::min)
    }

    fn idle_groups(&self) -> Result<Vec<bool>, Stop> {
        let (arena, mut idle) = (self.relaxed.arena, vec![false; self.regret.len()]);
        let Ending::Total(ends, forever) = &self.relaxed.objective.goal.ending else { return Ok(idle) };
        if forever.impatient() != arena.first {
            return Ok(idle);
        }
        let wanted = if ends.one.is_clear() || arena.first.sign() < 0.0 { &ends.zero } else { &ends.one };
        let mut distance: Vec<u32> =
            (0..arena.capacity()).map(|s| if wanted.contains(s) { 0 } else { u32::MAX }).collect();
        let after = |group: u32, distance: &[u32]| {
            let nearest = |row: RowId| arena.matrix.successors(row).iter().map(|&to| distance[to as usize]).min();
            arena.rows(group).filter_map(nearest).max().unwrap_or(u32::MAX)
        };
        let mut steps = 0;
        for component in self.relaxed.components().rev() {
            for _ in 0..component.len().min(100) {
                let mut changed = false;
                for &state in component.iter().rev() {
                    steps += 1;
                    self.relaxed.budget.tick(steps)?;
                    let good = arena.groups(state).filter(|&group| self.regret[group as usize] == 0.0);
                    let nearest = good.map(|group| after(group, &distance).saturating_add(1)).min();
                    if let Some(nearest) = nearest.filter(|&nearest| nearest < distance[state as usize]) {
                        (distance[state as usize], changed) = (nearest, true);
                    }
                }
                if !changed {
                    break;
                }
            }
        }
        for (step, state) in choosing(arena).enumerate() {
            self.relaxed.budget.tick(step)?;
            arena
                .groups(state)
                .for_each(|group| idle[group as usize] = after(group, &distance) >= distance[state as usize]);
        }
        Ok(idle)
    }

    pub fn regret(&self, group: u32) -> f64 {
        self.regret[group as usize].into()
    }

    /// A list that makes a mistake without getting on may well make it again and again.
    pub fn idling(&self, group: u32) -> f64 {
        if self.idle[group as usize] { 1000.0 * self.regret(group) + self.step_value } else { 0.0 }
    }

    /// What a group costs, where `impatience`, up to 1, is the weight of idling.
    fn cost(&self, group: u32, impatience: f64) -> f64 {
        self.regret(group) + impatience * self.idling(group)
    }

    /// The group that lists take where they are in `cells`, the worst one in a gap; without lists, the best.
    fn chosen(
        &self,
        state: StateId,
        seats: &[Seat],
        lists: Option<&Profile>,
        cell: impl Fn(usize) -> usize,
    ) -> Option<u32> {
        let groups = self.relaxed.arena.groups(state);
        let order = |&a: &u32, &b: &u32| self.cost(a, 1e-30).total_cmp(&self.cost(b, 1e-30));
        let Some(profile) = lists.filter(|_| groups.len() > 1) else { return groups.min_by(order) };
        let obeys = |&group: &u32| {
            seats.iter().zip(&profile.meanings).enumerate().all(|(index, (seat, meaning))| {
                let action = Meaning::action(meaning.machine.labels[cell(index)]);
                action.is_none_or(|action| self.relaxed.action(seat, group) == seat.action_index(action))
            })
        };
        groups.filter(obeys).max_by(order)
    }

    /// The opponents' best replies to a group.
    fn replies(&self, group: u32) -> smallvec::SmallVec<[RowId; 4]> {
        let rows = self.relaxed.arena.rows(group);
        if rows.len() == 1 {
            return rows.collect();
        }
        let scores: smallvec::SmallVec<[f64; 8]> = rows.clone().map(|row| self.row(row, &self.best)).collect();
        let bar = scores.iter().copied().fold(f64::INFINITY, f64::min) + self.best.tie;
        rows.zip(scores).filter(|&(_, score)| score <= bar).map(|(row, _)| row).collect()
    }

    /// Visits under memoryless lists, or under best play, against the best replies to best play.
    pub fn visits(&self, seats: &[Seat], lists: Option<&Profile>) -> Result<Vec<f64>, Stop> {
        self.relaxed.visits(|state, edges| {
            let class = |seat: usize| class_of(&seats[seat], self.relaxed.objective, state);
            let rows = self.chosen(state, seats, lists, class).map(|group| self.replies(group)).unwrap_or_default();
            edges.extend(
                rows.iter().flat_map(|&row| self.relaxed.successors(row)).map(|(to, p)| (to, p / rows.len() as f64)),
            );
        })
    }

    /// About `count` classes, drawn by what `table` sees at stake in them and weighted to stand for all (priority
    /// sampling; Duffield, Lund, Thorup 2007). The weightiest come first, so that a bad list is soon known to be bad.
    pub fn classes(seat: &Seat, mut table: Vec<f64>, count: usize, rng: &mut Rng) -> Examples {
        normalise(seat, &mut table);
        let actions = seat.action_count();
        let stake = |class: usize| table[class * actions..][..actions].iter().copied().fold(0.0, f64::max);
        let staked = seat.choosing.ones().filter(|&class| stake(class) > 0.0);
        let mut drawn: Vec<(f64, usize)> = staked.map(|class| (stake(class) / (1.0 - rng.f64()), class)).collect();
        drawn.sort_by(|a, b| b.0.total_cmp(&a.0));
        let least = drawn.get(count).map_or(0.0, |entry| entry.0);
        let mut classes: Vec<usize> = drawn.iter().take(count).map(|entry| entry.1).collect();
        classes.resize(classes.len().next_multiple_of(64), seat.classes.count - 1);
        let cost = |class: usize, action| table[class * actions + action] * (least / stake(class)).max(1.0);
        Examples::new(seat, 1, &classes, |index, action| cost(classes[index], action))
    }

    /// Sampled plays, in which the coalition mostly follows `lists` or plays best, and the opponents mostly reply best.
    pub fn plays(
        &self,
        seats: &[Seat],
        index: usize,
        lists: &Profile,
        impatience: f64,
        count: usize,
        rng: &mut Rng,
    ) -> Examples {
        let (seat, relaxed, actions) = (&seats[index], self.relaxed, seats[index].action_count());
        let steps = (PLAY_STEPS << rng.usize(..5)).min(count / 64);

        let (mut classes, mut table) = (vec![seat.classes.count - 1; count], vec![0.0; count * actions]);
        let (obedience, mut costs) = (rng.f64(), Vec::new());
        for play in 0..count / steps {
            let (mut state, follows) = (relaxed.root(), rng.f64() < obedience);
            let class = |seat, state| class_of(seat, relaxed.objective, state) as u32;
            let mut cells: Vec<u32> = seats.iter().map(|seat| class(seat, state)).collect();
            for step in 0..steps {
                let at = (play / 64 * steps + step) * 64 + play % 64;
                let chosen = self.chosen(state, seats, follows.then_some(lists), |seat| cells[seat] as usize);
                let Some(group) = chosen else { break };
                classes[at] = class(seat, state) as usize;
                relaxed.costs(seat, state, |group| self.cost(group, impatience), &mut costs);
                let enabled = costs.iter().zip(&seat.plays).filter(|(_, play)| play.1[classes[at]]);
                let least = enabled.map(|(&cost, _)| cost).fold(f64::MAX, f64::min);
                table[at * actions..].iter_mut().zip(&costs).for_each(|(entry, cost)| *entry = (cost - least).max(0.0));
                let rows = match rng.u8(..32) {
                    0 => relaxed.arena.all_rows(state).collect(),
                    1..4 => relaxed.arena.rows(group).collect(),
                    _ => self.replies(group),
                };
                let (Some(row), mut draw) = (rng.choice(rows), rng.f64()) else { break };
                for (to, p) in relaxed.successors(row) {
                    state = if draw >= 0.0 { to } else { state };
                    draw -= p;
                }
                for ((cell, seat), meaning) in cells.iter_mut().zip(seats).zip(&lists.meanings) {
                    *cell = meaning.machine.advance(*cell, crate::strategy::ClassId::from_raw(class(seat, state)));
                }
            }
        }
        Examples::new(seat, steps, &classes, |at, action| table[at * actions + action])
    }
}
