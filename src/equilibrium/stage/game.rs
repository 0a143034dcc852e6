//! A game in normal form. Each coalition picks an action, and together those name a *cell*.

use smallvec::{SmallVec, smallvec};

use crate::solve::simplex::Field;

/// The number of actions of each coalition. Cells are numbered as the digits of a number, the last coalition's fastest.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shape(pub SmallVec<[usize; 4]>);

impl Shape {
    pub fn cell_count(&self) -> usize {
        self.0.iter().product()
    }

    /// The distance between two cells that differ by one in the action of `coalition`.
    pub fn stride(&self, coalition: usize) -> usize {
        self.0[coalition + 1..].iter().product()
    }

    pub fn action(&self, cell: usize, coalition: usize) -> usize {
        cell / self.stride(coalition) % self.0[coalition]
    }

    /// `cell`, with another `action` for `coalition`.
    pub fn with_action(&self, cell: usize, coalition: usize, action: usize) -> usize {
        cell - self.action(cell, coalition) * self.stride(coalition) + action * self.stride(coalition)
    }

    /// The cells in which `coalition` takes `action`.
    pub fn cells_with(&self, coalition: usize, action: usize) -> impl Iterator<Item = usize> + use<> {
        let (stride, count) = (self.stride(coalition), self.0[coalition]);
        (0..self.cell_count() / count).map(move |index| (index / stride * count + action) * stride + index % stride)
    }
}

#[derive(Clone, Debug)]
pub struct StageGame<T> {
    pub shape: Shape,
    /// The *outcome* of each cell in turn: each coalition's payoff, which it wants large, and then a number that only
    /// breaks ties. None is much larger than 1 in size.
    pub outcomes: Vec<T>,
    /// The coalitions whose payoffs fairness compares.
    pub compared: SmallVec<[usize; 4]>,
    /// Computed numbers that differ by no more than this count as equal. Given payoffs are compared as they are.
    pub noise: T,
}

/// A distribution over cells, as independent draws whose results add up to the cell. A Nash equilibrium has a draw for
/// each coalition, and a correlated one has one for all.
#[derive(Clone, Debug)]
pub struct Lottery<T>(pub SmallVec<[Draw<T>; 2]>);

/// The results of one draw, with their probabilities.
pub type Draw<T> = SmallVec<[(usize, T); 2]>;

impl<T: Field> Lottery<T> {
    pub fn certain(cell: usize) -> Self {
        Lottery(smallvec![smallvec![(cell, T::ONE)]])
    }

    /// Each cell that can be drawn, with its probability.
    pub fn cells(&self) -> SmallVec<[(usize, T); 4]> {
        self.0.iter().fold(smallvec![(0, T::ONE)], |so_far, draw| {
            let with = |(cell, p): (usize, T)| draw.iter().map(move |(own, q)| (cell + own, p.clone() * q.clone()));
            so_far.into_iter().flat_map(with).collect()
        })
    }

    /// The same in a game of which this one keeps some actions, and so the `cells`.
    pub(super) fn renumbered(mut self, cells: &[usize]) -> Self {
        for (index, draw) in self.0.iter_mut().enumerate() {
            draw.iter_mut().for_each(|(cell, _)| *cell = cells[*cell] - if index > 0 { cells[0] } else { 0 });
        }
        self
    }
}

impl<T: Field> StageGame<T> {
    pub fn coalitions(&self) -> usize {
        self.shape.0.len()
    }

    pub fn outcome(&self, cell: usize) -> &[T] {
        &self.outcomes[cell * (self.coalitions() + 1)..][..=self.coalitions()]
    }

    pub fn payoff(&self, cell: usize, coalition: usize) -> T {
        self.outcome(cell)[coalition].clone()
    }

    /// Whether `coalition` can do without `action` for `other`: that pays it more whatever the others do, or is an
    /// earlier action with the very same outcomes.
    fn is_replaced(&self, coalition: usize, action: usize, other: usize) -> bool {
        let pairs = || self.shape.cells_with(coalition, action).zip(self.shape.cells_with(coalition, other));
        pairs().all(|(own, other)| self.outcome(other)[coalition] > self.outcome(own)[coalition])
            || other < action && pairs().all(|(own, other)| self.outcome(own) == self.outcome(other))
    }

    /// What is left after the iterated removal of strictly dominated and repeated actions, which changes the outcome of
    /// no equilibrium; and the cell that each of its own stands for.
    pub(super) fn undominated(&self) -> (Self, Vec<usize>) {
        let (mut game, mut cells) = (self.clone(), Vec::from_iter(0..self.shape.cell_count()));
        let mut unchanged = 0;
        for coalition in (0..self.coalitions()).cycle() {
            let count = game.shape.0[coalition];
            let is_kept =
                |action| !(0..count).any(|other| other != action && game.is_replaced(coalition, action, other));
            let kept = SmallVec::<[bool; 16]>::from_iter((0..count).map(is_kept));
            unchanged = if kept.contains(&false) { 1 } else { unchanged + 1 };
            if kept.contains(&false) {
                let staying = || (0..cells.len()).filter(|&cell| kept[game.shape.action(cell, coalition)]);
                let outcomes = staying().flat_map(|cell| game.outcome(cell)).cloned().collect();
                (cells, game.outcomes) = (staying().map(|cell| cells[cell]).collect(), outcomes);
                game.shape.0[coalition] = kept.iter().filter(|&&is_kept| is_kept).count();
            }
            if unchanged == self.coalitions() {
                break;
            }
        }
        (game, cells)
    }

    pub(super) fn is_pure_equilibrium(&self, cell: usize) -> bool {
        (0..self.coalitions()).all(|coalition| {
            let instead = |action| &self.outcome(self.shape.with_action(cell, coalition, action))[coalition];
            (0..self.shape.0[coalition]).all(|action| *instead(action) <= self.outcome(cell)[coalition])
        })
    }

    /// The distance between the greatest and the least of the compared payoffs.
    pub(super) fn spread(&self, outcome: &[T]) -> T {
        let gaps = self.pairs().map(|(one, other)| outcome[one].clone() - outcome[other].clone());
        gaps.fold(T::ZERO, |most, gap| if gap > most { gap } else { most })
    }

    /// Each ordered pair of compared coalitions.
    pub(super) fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        let all = self.compared.iter().flat_map(|&one| self.compared.iter().map(move |&other| (one, other)));
        all.filter(|(one, other)| one != other)
    }
}
