//! The lists that a walk stands at, solved on the [`FloatGame`]: the opponents' best replies, the score of each state,
//! and the visits to it.

use super::chain::{ChainScore, ChainSolver};
use super::decisions::{DecisionId, Decisions};
use super::game::FloatGame;
use super::lists::AppliedList;
use crate::budget::{Budget, Stop};
use crate::game::{RowId, StateId};
use crate::search::tuning::improving::{estimating, work};

/// A class with the decision that it is to get.
pub type Change = (u32, DecisionId);

pub struct Evaluation<'a> {
    pub game: &'a FloatGame,
    decisions: &'a Decisions<'a>,
    /// A list for each member.
    pub lists: Vec<AppliedList>,
    /// What they decide in each class.
    pub taken: Vec<DecisionId>,
    /// The row that each state then takes.
    rows: Vec<RowId>,
    pub scores: Vec<f64>,
    pub visits: Vec<f64>,
    pub at_root: ChainScore,
    /// Whether the opponents have a choice somewhere under these lists.
    pub has_replies: bool,
    pub solver: ChainSolver,
    /// The scores under lists that are only tried.
    tried: Vec<f64>,
    /// The states and rows to go back to after that.
    undo: Vec<(StateId, RowId)>,
}

pub struct Checkpoint {
    lists: Vec<AppliedList>,
    taken: Vec<DecisionId>,
    rows: Vec<RowId>,
    scores: Vec<f64>,
    at_root: ChainScore,
    has_replies: bool,
}

impl<'a> Evaluation<'a> {
    /// Of empty lists, and not yet solved.
    pub fn new(game: &'a FloatGame, decisions: &'a Decisions<'a>) -> Self {
        let taken = Vec::from_iter((0..decisions.class_count()).map(|class| decisions.of_class(class).start));
        Evaluation {
            game,
            decisions,
            lists: vec![AppliedList::default(); decisions.members.len()],
            rows: game.states().map(|state| game.best_reply(game.option(state, &taken), &game.optimal).0).collect(),
            taken,
            scores: game.optimal.clone(),
            visits: vec![0.0; game.optimal.len()],
            at_root: ChainScore { score: -game.infinity, has_failed: true },
            has_replies: true,
            solver: ChainSolver::default(),
            tried: game.optimal.clone(),
            undo: Vec::new(),
        }
    }

    /// What would change if the members followed `lists`.
    pub fn changes(&mut self, lists: &[AppliedList]) -> Vec<Change> {
        let (decisions, mut changes, mut words) = (self.decisions, Vec::new(), 0);
        for (member, (new, old)) in lists.iter().zip(&self.lists).enumerate() {
            words += new.for_each_change(old, &decisions.members[member].choosing, |class, _, action| {
                let class = decisions.class(member, class);
                changes.push((class as u32, decisions.find(class, action)));
            });
        }
        self.solver.work += work::changes(words, changes.len());
        changes
    }

    /// Makes `changes`, and turns them into those that take them back. Where an option changes, the opponents take the
    /// reply that is best by the present scores. Returns whether they had a choice there.
    fn exchange(&mut self, changes: &mut [Change]) -> bool {
        let (game, mut has_replies) = (self.game, false);
        changes.iter_mut().for_each(|(class, decision)| std::mem::swap(&mut self.taken[*class as usize], decision));
        self.undo.clear();
        for &state in changes.iter().flat_map(|change| game.states_of(change.0 as usize)) {
            let option = game.option(state, &self.taken);
            let row = if let &[only] = game.replies(option) { only } else { game.best_reply(option, &self.scores).0 };
            has_replies |= game.replies(option).len() > 1;
            self.undo.push((state, std::mem::replace(&mut self.rows[state as usize], row)));
        }
        self.solver.work += work::options(self.undo.len());
        has_replies
    }

    /// The score after `changes`, against replies that were not made for them. It is thus too high, if anything.
    pub fn try_changes(&mut self, changes: &mut [Change], budget: &Budget) -> Result<ChainScore, Stop> {
        let game = self.game;
        self.exchange(changes);
        let score = self.solver.solve(game, &self.rows, &[game.root], (Some(&self.scores), &mut self.tried), budget);
        changes.iter_mut().for_each(|(class, decision)| std::mem::swap(&mut self.taken[*class as usize], decision));
        self.undo.iter().rev().for_each(|&(state, row)| self.rows[state as usize] = row);
        score
    }

    /// Makes the members follow `lists`, which differ from the present ones by `changes`. The scores are then out of
    /// date.
    pub fn replace(&mut self, lists: Vec<AppliedList>, mut changes: Vec<Change>) {
        self.has_replies |= self.exchange(&mut changes);
        self.lists = lists;
    }

    /// Takes the scores of the last [`Self::try_changes`] as the first guess of the next [`Self::solve`].
    pub fn keep_tried_scores(&mut self) {
        self.solver.reached().iter().for_each(|&state| self.scores[state as usize] = self.tried[state as usize]);
    }

    /// Finds the best replies by policy iteration, and so the scores of all states. Each round lowers the score at the
    /// root, so it gives up once that is no longer wanted.
    pub fn solve(&mut self, mut is_wanted: impl FnMut(ChainScore) -> bool, budget: &Budget) -> Result<(), Stop> {
        let game = self.game;
        let options = game.states().map(|state| (state, game.option(state, &self.taken)));
        let mut open: Vec<(StateId, u32)> = options.filter(|&(_, option)| game.replies(option).len() > 1).collect();
        self.has_replies = !open.is_empty();
        if self.has_replies && game.is_acyclic {
            // That one sweep is backward induction. The chain is then solved only to find where play comes.
            self.improve_replies(&open);
            self.at_root = self.solver.solve(game, &self.rows, &[game.root], (None, &mut self.scores), budget)?;
            return Ok(());
        } else if self.has_replies && game.must_progress {
            let trapped = self.trap();
            open.retain(|&(state, _)| !trapped[state as usize]);
        }
        let all = Vec::from_iter([game.root].into_iter().chain(game.states()));
        for round in 0.. {
            self.at_root = self.solver.solve(game, &self.rows, &all, (None, &mut self.scores), budget)?;
            self.at_root.has_failed |= round == estimating::REPLY_ROUNDS;
            if round == estimating::REPLY_ROUNDS || !is_wanted(self.at_root) || !self.improve_replies(&open) {
                break;
            }
        }
        Ok(())
    }

    pub fn checkpoint(&mut self) -> Checkpoint {
        self.solver.work += 2 * self.rows.len();
        let Evaluation { at_root, has_replies, .. } = *self;
        let (lists, taken, rows, scores) =
            (self.lists.clone(), self.taken.clone(), self.rows.clone(), self.scores.clone());
        Checkpoint { lists, taken, rows, scores, at_root, has_replies }
    }

    pub fn restore(&mut self, checkpoint: Checkpoint) {
        let Checkpoint { lists, taken, rows, scores, at_root, has_replies } = checkpoint;
        (self.lists, self.taken, self.rows, self.scores) = (lists, taken, rows, scores);
        (self.at_root, self.has_replies) = (at_root, has_replies);
    }

    /// Updates the visits. It must follow [`Self::solve`].
    pub fn count_visits(&mut self) {
        self.solver.visits(self.game, &self.rows, &mut self.visits);
    }

    /// One Gauss-Seidel sweep, in which each of the `open` states takes a better reply to its option if it has one.
    /// Returns whether any has.
    fn improve_replies(&mut self, open: &[(StateId, u32)]) -> bool {
        let (game, mut has_changed, mut open) = (self.game, false, open.iter().peekable());
        if open.peek().is_none() {
            return false;
        }
        for state in game.states() {
            let (at, mut score) = (state as usize, game.score(self.rows[state as usize], &self.scores));
            if let Some(&(_, option)) = open.next_if(|own| own.0 == state) {
                let (row, best) = game.best_reply(option, &self.scores);
                if best < score - 4.0 * self.solver.tolerance * (score.abs() + game.unit) {
                    (self.rows[at], score, has_changed) = (row, best, true);
                }
            }
            self.scores[at] = score.max(-game.infinity);
        }
        self.solver.work += work::options(self.rows.len());
        has_changed
    }

    /// Finds the states from which the opponents can keep play from ever making progress, and has them do so. Policy
    /// iteration would miss that, since no single step of a loop looks better than leaving it.
    fn trap(&mut self) -> Vec<bool> {
        let (staying, work) = self.game.traps(|state| self.game.option(state, &self.taken));
        self.solver.work += work;
        self.rows.iter_mut().zip(&staying).for_each(|(row, staying)| *row = staying.unwrap_or(*row));
        staying.iter().map(Option::is_some).collect()
    }
}
