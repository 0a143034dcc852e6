//! What each entry would lose against the optimal policy of a family's game: the gap between the values, times the
//! visits. Where even a class's best entry loses, the policy acts in two ways there, and the family is split
//! (Andriushchenko, Češka, Junges, Katoen 2022). All of this only guides the search.

use smallvec::SmallVec;

use super::entries::{Entries, Entry};
use super::family::{Family, FamilyGame, Restriction};
use crate::budget::Stop;
use crate::game::{Consequent, StateId};
use crate::number::Interval;
use crate::objective::Role;
use crate::search::problem::Relaxation;
use crate::solve::{Arena, Bellman, Side, Solution};

/// The weight of a state that the policy does not come to. Another table may.
const UNVISITED: f64 = 1e-12;
/// What an entry loses for being as good as the policy's move by the values alone, as a share of the root's value. The
/// policy also makes progress, which the values do not show.
const DEVIATION: f64 = 1e-6;
/// The size that stands for an infinite value.
const INFINITE: f64 = 1e100;

pub struct Losses {
    /// For each member, the loss of each class and entry.
    of_entries: Vec<Vec<f64>>,
    /// The same if each state could still pick the next mode.
    of_actions: Vec<Vec<f64>>,
    /// The members and classes with several entries that play can come to, nearest first.
    open: Vec<(usize, usize)>,
    /// A loss below this shows no disagreement among visited states.
    negligible: f64,
}

impl Losses {
    /// All losses are 0. Only the entries of the members and classes that are `reached` matter.
    pub fn unknown(game: &FamilyGame, reached: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let tables = game.family.tables;
        let zeros = Vec::from_iter(tables.iter().map(|own| vec![0.0; own.member.classes.count * own.entry_count()]));
        let mut seen = Vec::from_iter(tables.iter().map(|own| vec![false; own.member.classes.count]));
        let first = reached.into_iter().filter(|&(member, class)| !std::mem::replace(&mut seen[member][class], true));
        let open = first.filter(|&(member, class)| game.family.entries(member, class).len() > 1).collect();
        Losses { of_entries: zeros.clone(), of_actions: zeros, open, negligible: -1.0 }
    }

    /// The losses by the `solution` of `game`, in which the coalition is `side`. The `further` classes matter too, for
    /// other objectives.
    pub fn new(
        game: &FamilyGame,
        solution: &mut Solution,
        side: Side,
        further: Vec<(usize, usize)>,
    ) -> Result<Self, Stop> {
        let (arena, objective) = (solution.arena(), game.objective());
        let mut losses = Losses::unknown(game, game.classes_of(arena.states()).chain(further));
        if losses.open.is_empty() || arena.first() != side || !objective.goal.phases.is_empty() {
            return Ok(losses);
        }
        let policy = match (!arena.is_simultaneous()).then(|| solution.policy(side)).transpose() {
            Err(Stop::Limit(_)) => None,
            found => found?.and_then(Result::ok),
        };
        let relaxation = Relaxation::new(objective, arena, std::mem::take(&mut solution.bounds), game.budget)?;
        let bellman = Bellman::<Interval>::new(arena, objective.goal.rewards.as_ref());
        let score = |value: Interval| Some(side.sign() * value.middle()).filter(|own| !own.is_nan()).unwrap_or(0.0);
        let reply = |group| {
            let scored = arena.rows(group).map(|row| (row, score(bellman.row(row, &relaxation.values))));
            scored.min_by(|a, b| a.1.total_cmp(&b.1)).expect("a group has a row")
        };
        let taken = |state| match &policy {
            Some(policy) => arena.groups(state).next().map(|_| policy.group(state)),
            None => arena.groups(state).rev().max_by(|&a, &b| reply(a).1.total_cmp(&reply(b).1)),
        };
        let visits = relaxation.visits(|state, edges| {
            edges.extend(taken(state).into_iter().flat_map(|group| relaxation.successors(reply(group).0)));
        })?;
        let unit = score(relaxation.values[game.root as usize]).abs().clamp(1.0 / INFINITE, INFINITE);
        losses.negligible = DEVIATION * unit * 1e-3;
        for (step, &state) in arena.states().iter().filter(|&&state| arena.groups(state).len() > 1).enumerate() {
            game.budget.tick(step)?;
            let (taken, scores) =
                (taken(state), arena.groups(state).map(|own| reply(own).1.clamp(-INFINITE, INFINITE)));
            let scores = SmallVec::<[f64; 16]>::from_iter(scores);
            let best = scores.iter().copied().fold(-INFINITE, f64::max);
            let weight = visits[state as usize].max(UNVISITED);
            let loss =
                |(group, score)| weight * (best - score + if Some(group) == taken { 0.0 } else { DEVIATION * unit });
            let by_group = SmallVec::<[f64; 16]>::from_iter(arena.groups(state).zip(scores).map(loss));
            losses.add(game, arena, state, &by_group);
        }
        Ok(losses)
    }

    /// Adds the losses of `state`, given those of its groups.
    fn add(&mut self, game: &FamilyGame, arena: &Arena, state: StateId, by_group: &[f64]) {
        let rows = game.objective().game();
        for (player, (member, class)) in game.classes_of_players(state) {
            let (tables, entries) = (&game.family.tables[member], game.family.entries(member, class));
            let loss = |consequent: Option<Consequent>| {
                let role = consequent.map_or(Role::Gap, Role::Follows);
                let allowed = arena.groups(state).zip(by_group);
                let allowed = allowed.filter(|(group, _)| role.allows(rows.player_row(player, arena.row(*group, 0))));
                let (count, sum, least, most) = allowed.fold((0.0, 0.0, INFINITE, 0.0), |all, (_, &own)| {
                    (all.0 + 1.0, all.1 + own, own.min(all.2), own.max(all.3))
                });
                // The opponents pick among the choices that one move leaves, and other members help.
                match consequent {
                    Some(own) if own.distribution.is_randomised() => sum / f64::max(count, 1.0),
                    Some(_) if !rows.moves_alone(player, state) => least,
                    _ => most,
                }
            };
            let own = entries.iter().map(|&entry| tables.consequent(class, entry)).map(|own| (own, loss(own)));
            let own = SmallVec::<[_; 16]>::from_iter(own.filter(|_| entries.len() > 1));
            for (&entry, &(consequent, loss)) in entries.iter().zip(&own) {
                let alike = own.iter().filter(|other| has_same_actions(other.0, consequent));
                let place = class * tables.entry_count() + entry as usize;
                self.of_entries[member][place] += loss;
                self.of_actions[member][place] += alike.map(|other| other.1).fold(loss, f64::min);
            }
        }
    }

    /// The entry of a class with the least of the losses `table`, and that loss.
    fn least(table: &[Vec<f64>], family: &Family, (member, class): (usize, usize)) -> (Entry, f64) {
        let losses = &table[member][class * family.tables[member].entry_count()..];
        let all = family.entries(member, class).iter().map(|&entry| (entry, losses[entry as usize]));
        all.min_by(|a, b| a.1.total_cmp(&b.1)).expect("an open class has entries")
    }

    /// Whether play comes to no class with several entries, so that all tables of the family act alike.
    pub fn is_settled(&self) -> bool {
        self.open.is_empty()
    }

    /// Whether some table seems to do all that the optimal policy does.
    pub fn is_consistent(&self, family: &Family) -> bool {
        self.open.iter().all(|&open| Losses::least(&self.of_entries, family, open).1 <= self.negligible)
    }

    /// The table of `family` that seems best, as a family of its own. `None` if no lists write any of its tables.
    pub fn best_table<'a>(&self, family: &Family<'a>) -> Option<Family<'a>> {
        let count = |member: usize| family.tables[member].entry_count();
        family.pick(|member, class, entry| self.of_entries[member][class * count(member) + entry as usize])
    }

    /// Two restrictions that split `family` in the class that loses most, the more promising first. They part its
    /// actions or its next modes, whichever the states disagree about.
    pub fn split(&self, family: &Family) -> Option<[Restriction; 2]> {
        let rated = self.open.iter().rev().map(|&open| (open, Losses::least(&self.of_entries, family, open)));
        let ((member, class), (best, loss)) = rated.max_by(|a, b| a.1.1.total_cmp(&b.1.1))?;
        let (tables, entries) = (&family.tables[member], family.entries(member, class));
        let (of, mode) = (|entry| tables.consequent(class, entry), tables.member.classes.mode_of(class));
        let next_mode = |entry| of(entry).and_then(|own| own.next_mode).unwrap_or(mode);
        let part = |test: &dyn Fn(Entry) -> bool| entries.iter().copied().partition::<Entries, _>(|&entry| test(entry));
        let mut parts = [
            part(&|entry| has_same_actions(of(entry), of(best))),
            part(&|entry| next_mode(entry) == next_mode(best)),
            part(&|entry| entry == best),
        ];
        if 2.0 * Losses::least(&self.of_actions, family, (member, class)).1 < loss {
            parts.swap(0, 1);
        }
        let (first, second) = parts.into_iter().find(|(_, second)| !second.is_empty())?;
        Some([first, second].map(|entries| Restriction { member, class, entries }))
    }
}

fn has_same_actions(a: Option<Consequent>, b: Option<Consequent>) -> bool {
    a.map(|own| own.distribution) == b.map(|own| own.distribution)
}
