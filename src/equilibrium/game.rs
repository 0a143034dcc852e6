//! A stochastic game in which each coalition has a goal of its own, and the normal form of each of its states.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::stage::Shape;
use crate::budget::{Budget, Stop};
use crate::game::{Game, Move, PlayerId, RowId, StateId, StateSet};
use crate::solve::{Ending, Ends, Forever, Goal, Side};

pub struct GeneralSumGame<'a> {
    pub game: &'a Game,
    /// For each coalition, a total without phases. A play that it has ended goes on for the others.
    pub goals: Vec<&'a Goal>,
    /// For each coalition, the states that pay out its last payoff as a reward. Its goal is as good as ended there.
    pub paying: Vec<StateSet>,
    /// Whether all coalitions maximise or minimise.
    pub side: Side,
    /// States with the same joint moves have one layout.
    layouts: Vec<Layout>,
    layout_of: Vec<u32>,
}

/// How the rows of a state are the cells of a normal form.
pub(super) struct Layout {
    pub shape: Shape,
    /// For each cell, the place of its row among those of the state.
    places: Vec<RowId>,
}

impl Layout {
    fn new(game: &Game, coalitions: &[Vec<PlayerId>], state: StateId) -> Self {
        let rows = game.rows(state);
        let moves = |row, members: &[PlayerId]| {
            SmallVec::<[Move; 4]>::from_iter(members.iter().map(|&own| game.moves(row)[own]))
        };
        let moves_here = |members: &[PlayerId]| moves(rows.start, members).iter().any(|&own| own != Move::Idle);
        // A coalition that moves alone picks a row, even among those with one label.
        let is_alone = coalitions.iter().filter(|members| moves_here(members)).count() == 1;
        let (mut shape, mut cells) = (Shape(SmallVec::new()), vec![0; rows.len()]);
        for members in coalitions {
            let mut actions = indexmap::IndexSet::new();
            let action =
                |row| actions.insert_full((moves(row, members), (is_alone && moves_here(members)).then_some(row))).0;
            let taken = Vec::from_iter(rows.clone().map(action));
            cells.iter_mut().zip(taken).for_each(|(cell, action)| *cell = *cell * actions.len() + action);
            shape.0.push(actions.len());
        }
        assert_eq!(shape.cell_count(), rows.len(), "every choice belongs to a coalition");
        let mut places = vec![0; rows.len()];
        (0..).zip(cells).for_each(|(place, cell)| places[cell] = place);
        Layout { shape, places }
    }
}

impl<'a> GeneralSumGame<'a> {
    /// Each choice in `game` must belong to a member of one of the `coalitions`.
    pub fn new(
        game: &'a Game,
        coalitions: &[Vec<PlayerId>],
        (goals, paying): (Vec<&'a Goal>, Vec<StateSet>),
        side: Side,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let (mut known, mut layouts, mut layout_of) = (FxHashMap::default(), Vec::new(), Vec::new());
        for state in game.states() {
            budget.tick(state as usize)?;
            layout_of.push(*known.entry(game.tags(state)).or_insert_with(|| {
                layouts.push(Layout::new(game, coalitions, state));
                layouts.len() as u32 - 1
            }));
        }
        Ok(GeneralSumGame { game, goals, paying, side, layouts, layout_of })
    }

    pub(super) fn shape(&self, state: StateId) -> &Shape {
        &self.layouts[self.layout_of[state as usize] as usize].shape
    }

    pub(super) fn row(&self, state: StateId, cell: usize) -> RowId {
        self.game.rows(state).start + self.layouts[self.layout_of[state as usize] as usize].places[cell]
    }

    pub(super) fn ending(&self, coalition: usize) -> (&'a Ends, Forever) {
        let Ending::Total(ends, forever) = &self.goals[coalition].ending else { unreachable!("each goal is a total") };
        (ends, *forever)
    }

    /// The coalitions whose goals have not ended in `state`.
    pub(super) fn running(&self, state: StateId) -> impl Iterator<Item = usize> {
        (0..self.goals.len()).filter(move |&coalition| !self.ending(coalition).0.contains(state))
    }
}
