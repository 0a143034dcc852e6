//! A turn-based stochastic game between the coalition and its opponents, and the analysis of its graph.
//!
//! It is a view of a [`Game`]: an owner for each state, and the rows that may be taken. Subgames only shrink that set
//! of rows, so states and rows keep their numbers, and one reward structure serves them all.

use std::collections::VecDeque;

use crate::budget::{Budget, Stop};
use crate::game::{
    Game, Matrix, PlayerId, Predecessors, RowId, StateId, StateSet, complement, everything, members, set_of, set_with,
};
use crate::objective::Objective;
use crate::solve::{Arena, Side, end_components, strongly_connected};

#[derive(Clone)]
pub struct TurnBasedGame<'a> {
    game: &'a Game,
    /// The states in which the coalition picks the row. In all others the opponents do.
    pub coalition_states: StateSet,
    /// The rows that may be taken. Every state that they lead to has one.
    allowed_rows: StateSet,
    pub root: StateId,
    pub budget: &'a Budget,
}

impl<'a> TurnBasedGame<'a> {
    /// The game of `members` against all other players; `None` if both sides have a choice in one state.
    pub fn for_coalition(
        product: &'a Objective,
        members: &[PlayerId],
        budget: &'a Budget,
    ) -> Result<Option<Self>, Stop> {
        let arena = product.coalition_game(&product.roots, members, Side::Max, budget)?;
        let mut game = TurnBasedGame::without_coalition(product.game(), product.roots[0], budget);
        for &state in arena.states().iter().filter(|&&state| arena.groups(state).len() > 1) {
            if arena.all_rows(state).len() > arena.groups(state).len() {
                return Ok(None);
            }
            game.coalition_states.insert(state as usize);
        }
        Ok(Some(game))
    }

    /// The MDP in which every choice is the opponents'.
    pub fn without_coalition(game: &'a Game, root: StateId, budget: &'a Budget) -> Self {
        let coalition_states = StateSet::with_capacity(game.state_count());
        TurnBasedGame { game, coalition_states, allowed_rows: everything(game.matrix().row_count()), root, budget }
    }

    /// The same game with the opponents in the role of the coalition, and the coalition in theirs.
    pub fn swapped(&self) -> Self {
        TurnBasedGame { coalition_states: complement(&self.coalition_states), ..self.clone() }
    }

    /// The same game with every choice given to the coalition.
    pub fn cooperative(&self) -> Self {
        TurnBasedGame { coalition_states: everything(self.coalition_states.len()), ..self.clone() }
    }

    /// The same game with every choice given to the opponents.
    pub fn adversarial(&self) -> Self {
        self.cooperative().swapped()
    }

    pub fn with_budget(&self, budget: &'a Budget) -> Self {
        TurnBasedGame { budget, ..self.clone() }
    }

    /// The whole game, with the states and rows that this view leaves out.
    pub fn underlying(&self) -> &'a Game {
        self.game
    }

    pub fn matrix(&self) -> &'a Matrix {
        self.game.matrix()
    }

    /// The length of a vector that is indexed by state.
    pub fn state_count(&self) -> usize {
        self.game.state_count()
    }

    /// Whether `state` belongs to the coalition.
    pub fn owns(&self, state: StateId) -> bool {
        self.coalition_states[state as usize]
    }

    pub fn coalition_chooses_at(&self, state: StateId) -> bool {
        self.owns(state) && self.rows(state).nth(1).is_some()
    }

    pub fn opponents_choose_at(&self, state: StateId) -> bool {
        !self.owns(state) && self.rows(state).nth(1).is_some()
    }

    pub fn coalition_has_choice(&self) -> Result<bool, Stop> {
        self.reaches(|state| self.coalition_chooses_at(state))
    }

    pub fn opponents_have_choice(&self) -> Result<bool, Stop> {
        self.reaches(|state| self.opponents_choose_at(state))
    }

    /// Whether some reachable state `is_wanted`. The search ends at the nearest.
    fn reaches(&self, is_wanted: impl Fn(StateId) -> bool) -> Result<bool, Stop> {
        let (mut seen, mut queue) = (set_with(self.state_count(), [self.root]), VecDeque::from([self.root]));
        for step in 0.. {
            self.budget.tick(step)?;
            match queue.pop_front() {
                Some(state) if is_wanted(state) => return Ok(true),
                Some(state) => queue.extend(self.successors(state).filter(|&to| !seen.put(to as usize))),
                None => break,
            }
        }
        Ok(false)
    }

    /// The rows that may be taken in `state`.
    pub fn rows(&self, state: StateId) -> impl Iterator<Item = RowId> + Clone {
        self.game.rows(state).filter(|&row| self.allowed_rows[row as usize])
    }

    pub fn successors(&self, state: StateId) -> impl Iterator<Item = StateId> {
        self.rows(state).flat_map(|row| self.matrix().successors(row)).copied()
    }

    /// The arena in which the coalition is `side`, with only the rows that pass `keep`.
    pub fn arena(
        &self,
        roots: &[StateId],
        side: Side,
        keep: impl Fn(StateId, RowId) -> bool,
    ) -> Result<Arena<'a>, Stop> {
        Arena::explore(self.matrix(), roots, side, false, self.budget, |state, choices| {
            let rows = self.rows(state).filter(|&row| keep(state, row));
            if self.owns(state) { rows.for_each(|row| choices.group([row])) } else { choices.group(rows) }
        })
    }

    /// The strongly connected components that are reachable from the root, each after all those that it leads to.
    pub fn components(&self) -> Result<Vec<Vec<StateId>>, Stop> {
        let mut all = Vec::new();
        let visit = |component: &[StateId]| {
            all.push(component.to_vec());
            Ok(())
        };
        strongly_connected(self.state_count(), &[self.root], |state| self.successors(state), self.budget, visit)?;
        Ok(all)
    }

    /// The states that are reachable from the root, in the order of [`Self::components`].
    pub fn reachable_states(&self) -> Result<Vec<StateId>, Stop> {
        Ok(self.components()?.concat())
    }

    /// The reachable maximal end components, and the set of the rows that stay inside one.
    pub fn end_components(&self) -> Result<(Vec<Vec<StateId>>, StateSet), Stop> {
        self.end_components_of(|_, _| true)
    }

    /// As [`Self::end_components`], with only the rows that pass `keep`.
    pub fn end_components_of(
        &self,
        keep: impl Fn(StateId, RowId) -> bool,
    ) -> Result<(Vec<Vec<StateId>>, StateSet), Stop> {
        end_components(&self.arena(&self.reachable_states()?, Side::Max, keep)?, self.budget)
    }

    /// For each state, the rows that may lead to it, each after the state that it leaves.
    pub fn predecessors(&self) -> Result<Predecessors<(StateId, RowId)>, Stop> {
        self.arena(&Vec::from_iter(self.game.states()), Side::Max, |_, _| true)?.predecessors(self.budget)
    }

    /// The states from which some play takes a row that `is_wanted`.
    pub fn leading_to(&self, is_wanted: impl Fn(RowId) -> bool) -> Result<StateSet, Stop> {
        let predecessors = self.predecessors()?;
        let mut found = set_of(self.state_count(), |state| self.rows(state as StateId).any(&is_wanted));
        let mut queue = Vec::from_iter(members(&found));
        while let Some(state) = queue.pop() {
            self.budget.tick(state as usize)?;
            let sources = predecessors.of(state).iter().map(|&(from, _)| from);
            queue.extend(sources.filter(|&from| !found.put(from as usize)));
        }
        Ok(found)
    }

    /// If the game is *stopping* from `roots`, its terminal states: those from which no row that `has_reward` can be
    /// reached. It is stopping if every play gets to them almost surely, whatever both sides choose.
    pub fn terminal_states(
        &self,
        roots: &[StateId],
        has_reward: impl Fn(RowId) -> bool,
    ) -> Result<Option<StateSet>, Stop> {
        let live = self.leading_to(has_reward)?;
        let arena = self.arena(roots, Side::Max, |state, _| live[state as usize])?;
        Ok(end_components(&arena, self.budget)?.0.is_empty().then(|| complement(&live)))
    }

    /// The subgame in which the coalition takes the row of `policy` in each state that has one.
    pub fn induced_by(&self, policy: &[Option<RowId>]) -> Self {
        let mut subgame = self.clone();
        let fixed = self.game.states().zip(policy).filter(|&(state, taken)| self.owns(state) && taken.is_some());
        for (state, &taken) in fixed {
            self.rows(state).for_each(|row| subgame.allowed_rows.set(row as usize, Some(row) == taken));
        }
        subgame
    }

    /// The subgame that starts in the end component `states` and never leaves it.
    pub fn confined_to(&self, states: &[StateId]) -> Self {
        let inside = set_with(self.state_count(), states.iter().copied());
        let stays = |&row: &RowId| self.matrix().successors(row).iter().all(|&to| inside[to as usize]);
        let rows = states.iter().flat_map(|&state| self.rows(state)).filter(stays);
        TurnBasedGame { allowed_rows: set_with(self.allowed_rows.len(), rows), root: states[0], ..self.clone() }
    }

    /// The subgame in which the coalition is sure to avoid `states`, which is what lies outside the opponents' positive
    /// attractor of them; `None` if the root lies inside.
    pub fn avoiding(&self, states: impl IntoIterator<Item = StateId>) -> Result<Option<Self>, Stop> {
        let (predecessors, mut subgame) = (self.predecessors()?, self.clone());
        let mut attractor = StateSet::with_capacity(self.state_count());
        let mut queue: Vec<StateId> = states.into_iter().filter(|&state| !attractor.put(state as usize)).collect();
        while let Some(state) = queue.pop() {
            self.budget.tick(state as usize)?;
            self.rows(state).for_each(|row| subgame.allowed_rows.remove(row as usize));
            for &(from, row) in predecessors.of(state) {
                subgame.allowed_rows.remove(row as usize);
                if (!self.owns(from) || subgame.rows(from).next().is_none()) && !attractor.put(from as usize) {
                    queue.push(from);
                }
            }
        }
        Ok((!attractor[self.root as usize]).then_some(subgame))
    }
}
