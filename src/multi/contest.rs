//! A game in which each state belongs to the coalition or to its opponents, and its graph.

use std::convert::Infallible;

use crate::budget::Budget;
use crate::game::{Game, PlayerId, RowId, StateId, StateSet, complement, set_of};
use crate::objective::Objective;
use crate::solve::{Arena, Side, end_components, strongly_connected};

#[derive(Clone)]
pub struct Contest<'a> {
    pub game: &'a Game,
    /// Where the coalition picks the row.
    pub own: StateSet,
    /// The rows that may be taken. Every state that they reach has one.
    allowed: StateSet,
    pub root: StateId,
    pub budget: &'a Budget,
}

impl<'a> Contest<'a> {
    /// `None` if in some state both `members` and the others have a choice.
    pub fn between(board: &'a Objective, members: &[PlayerId], budget: &'a Budget) -> Option<Self> {
        let arena = board.contest(&board.roots, members, Side::Max);
        let mut contest = Contest::against(board.game(), board.roots[0], budget);
        for &state in arena.states().iter().filter(|&&state| arena.groups(state).len() > 1) {
            if arena.all_rows(state).len() > arena.groups(state).len() {
                return None;
            }
            contest.own.insert(state as usize);
        }
        Some(contest)
    }

    /// Every choice is the opponents'.
    pub fn against(game: &'a Game, root: StateId, budget: &'a Budget) -> Self {
        let allowed = set_of(game.matrix.row_count(), |_| true);
        Contest { game, own: StateSet::with_capacity(game.state_count()), allowed, root, budget }
    }

    /// As the opponents see it.
    pub fn turned(&self) -> Self {
        Contest { own: complement(&self.own), ..self.clone() }
    }

    pub fn owns(&self, state: StateId) -> bool {
        self.own[state as usize]
    }

    pub fn rows(&self, state: StateId) -> impl Iterator<Item = RowId> + Clone {
        self.game.rows(state).filter(|&row| self.allowed[row as usize])
    }

    pub fn successors(&self, state: StateId) -> impl Iterator<Item = StateId> {
        self.rows(state).flat_map(|row| self.game.matrix.successors(row)).copied()
    }

    /// The arena in which the coalition is `side`, and may take the rows that pass `keep`.
    pub fn arena(&self, roots: &[StateId], side: Side, keep: impl Fn(StateId, RowId) -> bool) -> Arena<'a> {
        Arena::explore(&self.game.matrix, roots, side, false, |state, choices| {
            let rows = self.rows(state).filter(|&row| keep(state, row));
            if self.owns(state) { rows.for_each(|row| choices.group([row])) } else { choices.group(rows) }
        })
    }

    /// The strongly connected components that play can reach, each after all that it can reach.
    pub fn components(&self) -> Vec<Vec<StateId>> {
        let mut all = Vec::new();
        let visit = |component: &[StateId]| {
            all.push(component.to_vec());
            Ok::<_, Infallible>(())
        };
        let Ok(()) = strongly_connected(self.game.state_count(), &[self.root], |state| self.successors(state), visit);
        all
    }

    pub fn states(&self) -> Vec<StateId> {
        self.components().concat()
    }

    /// Whether the coalition, or else its opponents, can ever choose.
    pub fn has_choice(&self, coalition: bool) -> bool {
        self.states().into_iter().any(|state| self.owns(state) == coalition && self.rows(state).nth(1).is_some())
    }

    /// The maximal end components of the rows that pass `keep`, and the rows that stay in them.
    pub fn end_components(&self, keep: impl Fn(StateId, RowId) -> bool) -> (Vec<Vec<StateId>>, StateSet) {
        end_components(&self.arena(&self.states(), Side::Max, keep))
    }

    /// By state, the rows that can lead to it, each with its own state.
    pub fn predecessors(&self) -> Vec<Vec<(StateId, RowId)>> {
        let mut before = vec![Vec::new(); self.game.state_count()];
        for state in self.game.states() {
            for row in self.rows(state) {
                self.game.matrix.successors(row).iter().for_each(|&to| before[to as usize].push((state, row)));
            }
        }
        before
    }

    /// The states from which some play takes a row that is `wanted`.
    pub fn leading_to(&self, wanted: impl Fn(RowId) -> bool) -> StateSet {
        let before = self.predecessors();
        let mut found = set_of(before.len(), |state| self.rows(state as StateId).any(&wanted));
        let mut queue: Vec<usize> = found.ones().collect();
        while let Some(state) = queue.pop() {
            queue.extend(before[state].iter().map(|&(from, _)| from as usize).filter(|&from| !found.put(from)));
        }
        found
    }

    /// What is left if the coalition takes the rows of `policy`, where that has one.
    pub fn following(&self, policy: &[Option<RowId>]) -> Self {
        let mut rest = self.clone();
        for (state, &taken) in
            self.game.states().zip(policy).filter(|&(state, taken)| self.owns(state) && taken.is_some())
        {
            self.rows(state).for_each(|row| rest.allowed.set(row as usize, Some(row) == taken));
        }
        rest
    }

    /// What is left if the coalition must keep away from `states` for sure; `None` if it cannot.
    pub fn avoiding(&self, states: impl IntoIterator<Item = StateId>) -> Option<Self> {
        let (before, mut rest) = (self.predecessors(), self.clone());
        let mut lost = StateSet::with_capacity(before.len());
        let mut queue: Vec<StateId> = states.into_iter().filter(|&state| !lost.put(state as usize)).collect();
        while let Some(state) = queue.pop() {
            self.rows(state).for_each(|row| rest.allowed.remove(row as usize));
            for &(from, row) in &before[state as usize] {
                rest.allowed.remove(row as usize);
                if (!self.owns(from) || rest.rows(from).next().is_none()) && !lost.put(from as usize) {
                    queue.push(from);
                }
            }
        }
        (!lost[self.root as usize]).then_some(rest)
    }
}
