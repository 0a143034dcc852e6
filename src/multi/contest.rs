//! A game in which each state belongs to the coalition or to its opponents, and its graph.

use crate::budget::{Budget, Stop};
use crate::game::{Game, PlayerId, RowId, StateId, StateSet, complement, everything, members, set_of, set_with};
use crate::objective::Objective;
use crate::solve::{Arena, Side, Sources, end_components, strongly_connected};

#[derive(Clone)]
pub struct TurnBasedGame<'a> {
    pub game: &'a Game,
    /// Where the coalition picks the row.
    pub own: StateSet,
    /// The rows that may be taken. Every state that they reach has one.
    allowed: StateSet,
    pub root: StateId,
    pub budget: &'a Budget,
}

impl<'a> TurnBasedGame<'a> {
    /// `None` if in some state both `members` and the others have a choice.
    pub fn for_coalition(board: &'a Objective, members: &[PlayerId], budget: &'a Budget) -> Result<Option<Self>, Stop> {
        let arena = board.contest(&board.roots, members, Side::Max, budget)?;
        let mut contest = TurnBasedGame::without_coalition(board.game(), board.roots[0], budget);
        for &state in arena.states().iter().filter(|&&state| arena.groups(state).len() > 1) {
            if arena.all_rows(state).len() > arena.groups(state).len() {
                return Ok(None);
            }
            contest.own.insert(state as usize);
        }
        Ok(Some(contest))
    }

    /// Every choice is the opponents'.
    pub fn without_coalition(game: &'a Game, root: StateId, budget: &'a Budget) -> Self {
        let allowed = everything(game.matrix().row_count());
        TurnBasedGame { game, own: StateSet::with_capacity(game.state_count()), allowed, root, budget }
    }

    /// As the opponents see it.
    pub fn turned(&self) -> Self {
        TurnBasedGame { own: complement(&self.own), ..self.clone() }
    }

    /// Every choice is the coalition's.
    pub fn friendly(&self) -> Self {
        TurnBasedGame { own: everything(self.own.len()), ..self.clone() }
    }

    /// Every choice is the opponents'.
    pub fn helpless(&self) -> Self {
        self.friendly().turned()
    }

    pub fn within(&self, budget: &'a Budget) -> Self {
        TurnBasedGame { budget, ..self.clone() }
    }

    pub fn owns(&self, state: StateId) -> bool {
        self.own[state as usize]
    }

    pub fn rows(&self, state: StateId) -> impl Iterator<Item = RowId> + Clone {
        self.game.rows(state).filter(|&row| self.allowed[row as usize])
    }

    pub fn successors(&self, state: StateId) -> impl Iterator<Item = StateId> {
        self.rows(state).flat_map(|row| self.game.matrix().successors(row)).copied()
    }

    /// The arena in which the coalition is `side`, and may take the rows that pass `keep`.
    pub fn arena(
        &self,
        roots: &[StateId],
        side: Side,
        keep: impl Fn(StateId, RowId) -> bool,
    ) -> Result<Arena<'a>, Stop> {
        Arena::explore(self.game.matrix(), roots, side, false, self.budget, |state, choices| {
            let rows = self.rows(state).filter(|&row| keep(state, row));
            if self.owns(state) { rows.for_each(|row| choices.group([row])) } else { choices.group(rows) }
        })
    }

    /// The strongly connected components that play can reach, each after all that it can reach.
    pub fn components(&self) -> Result<Vec<Vec<StateId>>, Stop> {
        let mut all = Vec::new();
        let visit = |component: &[StateId]| {
            all.push(component.to_vec());
            Ok(())
        };
        strongly_connected(self.game.state_count(), &[self.root], |state| self.successors(state), self.budget, visit)?;
        Ok(all)
    }

    pub fn states(&self) -> Result<Vec<StateId>, Stop> {
        Ok(self.components()?.concat())
    }

    /// Whether the coalition, or else its opponents, can ever choose.
    pub fn coalition_has_choice(&self) -> Result<bool, Stop> {
        self.chooses(true)
    }

    pub fn opponents_have_choice(&self) -> Result<bool, Stop> {
        self.chooses(false)
    }

    /// Whether `state` is the coalition's and has several rows.
    #[allow(unused)]
    pub fn coalition_chooses_at(&self, state: StateId) -> bool {
        self.owns(state) && self.rows(state).nth(1).is_some()
    }

    fn chooses(&self, coalition: bool) -> Result<bool, Stop> {
        Ok(self.states()?.into_iter().any(|state| self.owns(state) == coalition && self.rows(state).nth(1).is_some()))
    }

    /// The maximal end components of the rows that pass `keep`, and the rows that stay in them.
    pub fn end_components(&self, keep: impl Fn(StateId, RowId) -> bool) -> Result<(Vec<Vec<StateId>>, StateSet), Stop> {
        end_components(&self.arena(&self.states()?, Side::Max, keep)?, self.budget)
    }

    pub fn sources(&self) -> Result<Sources, Stop> {
        Sources::new(&self.arena(&Vec::from_iter(self.game.states()), Side::Max, |_, _| true)?, self.budget)
    }

    /// The states from which some play takes a row that is `wanted`.
    pub fn leading_to(&self, wanted: impl Fn(RowId) -> bool) -> Result<StateSet, Stop> {
        let sources = self.sources()?;
        let mut found = set_of(self.game.state_count(), |state| self.rows(state as StateId).any(&wanted));
        let mut queue = Vec::from_iter(members(&found));
        while let Some(state) = queue.pop() {
            self.budget.tick(state as usize)?;
            queue.extend(sources.of(state).iter().map(|&(from, _)| from).filter(|&from| !found.put(from as usize)));
        }
        Ok(found)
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

    /// What is left if play starts in the end component `states` and stays there.
    pub fn confined(&self, states: &[StateId]) -> Self {
        let inside = set_with(self.game.state_count(), states.iter().copied());
        let stays = |&row: &RowId| self.game.matrix().successors(row).iter().all(|&to| inside[to as usize]);
        let rows = states.iter().flat_map(|&state| self.rows(state)).filter(stays);
        TurnBasedGame { allowed: set_with(self.allowed.len(), rows), root: states[0], ..self.clone() }
    }

    /// What is left if the coalition must keep away from `states` for sure; `None` if it cannot.
    pub fn avoiding(&self, states: impl IntoIterator<Item = StateId>) -> Result<Option<Self>, Stop> {
        let (sources, mut rest) = (self.sources()?, self.clone());
        let mut lost = StateSet::with_capacity(self.game.state_count());
        let mut queue: Vec<StateId> = states.into_iter().filter(|&state| !lost.put(state as usize)).collect();
        while let Some(state) = queue.pop() {
            self.budget.tick(state as usize)?;
            self.rows(state).for_each(|row| rest.allowed.remove(row as usize));
            for &(from, row) in sources.of(state) {
                rest.allowed.remove(row as usize);
                if (!self.owns(from) || rest.rows(from).next().is_none()) && !lost.put(from as usize) {
                    queue.push(from);
                }
            }
        }
        Ok((!lost[self.root as usize]).then_some(rest))
    }
}
