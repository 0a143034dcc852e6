//! The worst of several cases as one objective: the disjoint union of their games, with a new root in which an opponent
//! picks a case and one of its roots. So a search for one root serves look-alike states, the points of a sweep and the
//! replies of limited opponents.
//!
//! The new root is an intermediate state, so no list sees it, and a step bound grows by the one step that it takes.

use std::borrow::Cow;
use std::mem::discriminant;

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::unroll::unroll;
use crate::budget::{Budget, Stop};
use crate::game::{
    ActionId, Commands, Game, JointMove, JointMoves, Move, MoveTable, PlayerId, Rewards, RowId, RowTag, Rows, StateId,
    StateSet,
};
use crate::number::{NarrowVec, NumberId, Numbers};
use crate::objective::Objective;
use crate::solve::{Ending, Ends, Goal, Phase};

/// The numbers that the players, actions and states of one model have among those of all models of a union. The first
/// model keeps its own.
pub struct Embedding {
    pub players: IndexVec<PlayerId, PlayerId>,
    pub actions: IndexVec<ActionId, ActionId>,
    /// The number of its first state. The others follow.
    pub first_state: StateId,
    /// How many players and states all models have together.
    pub all_players: usize,
    pub all_states: StateId,
}

impl Embedding {
    /// That of a model with this `game` and so many `actions`, if it is the only one.
    pub fn identity(game: &Game, actions: usize) -> Self {
        Embedding {
            players: game.players().collect(),
            actions: (0..actions).map(ActionId::new).collect(),
            first_state: 0,
            all_players: game.player_count(),
            all_states: game.state_count() as StateId,
        }
    }

    /// A joint move in which all are idle, with room for the player who picks the case.
    fn idle(&self) -> IndexVec<PlayerId, Move> {
        vec![Move::Idle; self.all_players + 1].into()
    }

    fn moves(&self, game: &Game, row: RowId) -> (JointMove, Commands) {
        let mut moves = self.idle();
        for (player, &own) in game.moves(row).iter_enumerated() {
            moves[self.players[player]] =
                if let Move::Named(action) = own { Move::Named(self.actions[action]) } else { own };
        }
        let mut commands = Commands::from_iter(game.commands(row).iter().map(|&command| self.actions[command]));
        commands.sort_unstable();
        (moves.into_boxed_slice(), commands)
    }
}

/// The objective whose one root has the value that is worst for a coalition among all roots of all `cases`. That root
/// stands for the state after those of all models. The games of the cases must hold no modes.
pub fn worst_of(cases: &[(&Objective<'static>, &Embedding)], budget: &Budget) -> Result<Objective<'static>, Stop> {
    let (first, numbering) = cases[0];
    if cases.len() == 1 && first.roots.len() == 1 && numbering.first_state == 0 {
        return Ok(first.clone());
    }
    let mut parts = Vec::from_iter(cases.iter().map(|&(own, _)| Cow::Borrowed(own)));
    // A step bound may depend on a swept constant.
    if parts.iter().any(|own| !is_alike(&own.goal, &first.goal)) {
        for part in parts.iter_mut().filter(|own| !own.goal.phases.is_empty()) {
            *part = Cow::Owned(unroll(part, &part.roots, budget)?);
        }
    }
    if parts.iter().any(|own| !is_alike(&own.goal, &parts[0].goal)) {
        return Err(Stop::Limit("the path formula is of another kind at some points than at others".into()));
    }
    let mut union = GameUnion::default();
    let (mut origins, mut intermediate, mut roots) = (Vec::new(), Vec::new(), Vec::new());
    for (part, (_, embedding)) in parts.iter().zip(cases) {
        let offset = origins.len();
        union.add(part.game(), embedding, budget)?;
        origins.extend(part.game().states().map(|state| embedding.first_state + part.origin(state)));
        intermediate.extend(part.intermediate.ones().map(|state| offset + state));
        roots.extend(part.roots.iter().map(|&root| offset as StateId + root));
    }
    intermediate.push(origins.len());
    origins.push(numbering.all_states);
    let game = union.with_root(&roots, numbering);
    let goal = joined_goal(&parts, &game);
    Ok(first.rebuilt(game, goal, origins, intermediate.into_iter().collect()))
}

/// Whether two goals differ only in their sets and numbers.
fn is_alike(a: &Goal, b: &Goal) -> bool {
    let forever = |goal: &Goal| if let Ending::Total(_, forever) = goal.ending { Some(forever) } else { None };
    a.phases.iter().map(|phase| phase.steps).eq(b.phases.iter().map(|phase| phase.steps))
        && (discriminant(&a.ending), forever(a)) == (discriminant(&b.ending), forever(b))
}

/// The games so far, one after the other.
struct GameUnion {
    rows: Rows,
    first_row: Vec<RowId>,
    tag_of_row: NarrowVec<u32>,
    joint_moves: Vec<JointMove>,
    tags: Vec<RowTag>,
}

impl Default for GameUnion {
    fn default() -> Self {
        let rows = Rows::new(Numbers::default());
        GameUnion {
            rows,
            first_row: vec![0],
            tag_of_row: NarrowVec::default(),
            joint_moves: Vec::new(),
            tags: Vec::new(),
        }
    }
}

impl GameUnion {
    fn new_tag(&mut self, (moves, commands): (JointMove, Commands)) -> u32 {
        self.tags.push(RowTag::new(self.joint_moves.len() as u32, commands));
        self.joint_moves.push(moves);
        self.tags.len() as u32 - 1
    }

    fn add(&mut self, game: &Game, embedding: &Embedding, budget: &Budget) -> Result<(), Stop> {
        let (matrix, offset, mut tags) = (game.matrix(), self.first_row.len() as StateId - 1, FxHashMap::default());
        let numbers = matrix.numbers().ids().map(|id| self.rows.numbers.intern(matrix.numbers().exact(id).clone()));
        let numbers = Vec::from_iter(numbers);
        for state in game.states() {
            budget.tick(state as usize)?;
            budget.hold(self.rows.bytes() + 30 * self.first_row.len(), "the game with all its cases")?;
            for (row, old) in game.rows(state).zip(game.tags(state)) {
                self.rows.add_row((matrix, row), |to| Ok::<_, Stop>(offset + to), |_, own| numbers[own.0 as usize])?;
                self.rows.close();
                let tag = *tags.entry(old).or_insert_with(|| self.new_tag(embedding.moves(game, row)));
                self.tag_of_row.push(tag);
            }
            self.first_row.push(self.rows.count());
        }
        Ok(())
    }

    /// Ends with the state in which one more player picks among `roots`.
    fn with_root(mut self, roots: &[StateId], numbering: &Embedding) -> Game {
        let (mut moves, root) = (numbering.idle(), self.first_row.len() - 1);
        moves[numbering.all_players] = Move::Unnamed;
        let (players, tag) = (moves.len(), self.new_tag((moves.into_boxed_slice(), Commands::new())));
        for &to in roots {
            self.rows.add(to, NumberId::ONE);
            self.rows.close();
            self.tag_of_row.push(tag);
        }
        self.first_row.push(self.rows.count());
        let moves = JointMoves { players, of_row: self.tag_of_row, table: MoveTable::new(self.joint_moves, self.tags) };
        Game::new(vec![root as StateId], self.first_row, self.rows.into_matrix(root + 1), moves)
    }
}

/// The goal on `game`, which is the union of the games of `parts`. Their goals are alike.
fn joined_goal(parts: &[Cow<Objective>], game: &Game) -> Goal {
    let set = |of: &dyn Fn(&Goal) -> Option<&StateSet>| {
        let (mut all, mut offset) = (StateSet::with_capacity(game.state_count()), 0);
        for part in parts {
            all.extend(of(&part.goal).into_iter().flat_map(StateSet::ones).map(|state| offset + state));
            offset += part.game().state_count();
        }
        all
    };
    let ends = |of: &dyn Fn(&Goal) -> Option<&Ends>| Ends {
        zero: set(&|goal| Some(&of(goal)?.zero)),
        one: set(&|goal| Some(&of(goal)?.one)),
    };
    let numbers = |of: &dyn Fn(&Goal) -> Option<&Rewards>, count: fn(&Game) -> usize| {
        let (mut all, mut end) = (Rewards::default(), 0);
        for part in parts {
            of(&part.goal).into_iter().for_each(|own| all.append(own));
            end += count(part.game());
            all.values.extend((all.values.len()..end).map(|_| NumberId::ZERO));
        }
        all.values.extend((end..count(game)).map(|_| NumberId::ZERO));
        all
    };
    let first = &parts[0].goal;
    let phase =
        |(index, own): (usize, &Phase)| Phase { steps: own.steps, ends: ends(&|goal| Some(&goal.phases[index].ends)) };
    let mut phases = Vec::from_iter(first.phases.iter().enumerate().map(phase));
    let ending = match first.ending {
        Ending::Payoff(_) => {
            phases.extend(phases.is_empty().then(|| Phase { steps: 0, ends: Ends::default() }));
            let payoffs = numbers(
                &|goal| if let Ending::Payoff(own) = &goal.ending { Some(own) } else { None },
                Game::state_count,
            );
            Ending::Payoff(payoffs)
        }
        Ending::Total(_, forever) => Ending::Total(
            ends(&|goal| if let Ending::Total(own, _) = &goal.ending { Some(own) } else { None }),
            forever,
        ),
        Ending::IfReached(_) => {
            Ending::IfReached(set(&|goal| if let Ending::IfReached(own) = &goal.ending { Some(own) } else { None }))
        }
        Ending::LongRun => Ending::LongRun,
        Ending::Parity(_) => {
            let all =
                parts.iter().flat_map(|part| if let Ending::Parity(own) = &part.goal.ending { &own[..] } else { &[] });
            Ending::Parity(all.copied().chain([0]).collect())
        }
    };
    phases.iter_mut().take(1).for_each(|phase| phase.steps += 1);
    let has_rewards = parts.iter().any(|part| part.goal.rewards.is_some());
    let rewards = has_rewards.then(|| numbers(&|goal| goal.rewards.as_ref(), |game| game.matrix().row_count()));
    Goal { phases, ending, rewards }
}
