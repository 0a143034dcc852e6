//! From one list that misses the threshold to a family that does: the few classes in which the list's decisions are
//! enough to make it fail, even if the members play optimally everywhere else. Such a *conflict* is the counterexample
//! of inductive synthesis (Češka, Hensel, Junges, Katoen 2019).
//!
//! The values start at the upper bounds of the unrestricted game, and are only ever lowered by Bellman steps that are
//! rounded up. The value of a game is a fixed point of those steps, so the values stay above it at all times. Between
//! the steps, the classes that lose most are held to the list's decision, or to any that is no better.

use crate::budget::{Budget, Stop};
use crate::game::{RowId, StateId, set_with};
use crate::search::improve::{Action, Chooser, Decisions, FloatGame, GAP};
use crate::search::tuning::refining::conflicts as schedule;

/// A bit for each [`Action`].
pub type Actions = u64;

/// The mask of a class that is not held. A gap is never better than a move, so it need not be tried.
const FREE: Actions = !(1 << GAP);

/// A class, in the numbering of [`Decisions`], takes one of these actions.
#[derive(Clone, Copy)]
pub struct Literal {
    pub class: u32,
    pub actions: Actions,
}

impl Literal {
    #[inline]
    pub fn allows(self, action: Action) -> bool {
        self.actions >> action & 1 == 1
    }
}

/// No lists are wanted that satisfy all its literals.
pub type Conflict = Vec<Literal>;

#[derive(Clone)]
pub struct ConflictFinder<'a> {
    game: &'a FloatGame,
    decisions: &'a Decisions<'a>,
    /// For each class, the first state whose value can depend on it. No earlier state leads to this one or a later one.
    first_affected: Vec<StateId>,
    /// The least of those over the classes that are held.
    first_swept: StateId,
    values: Vec<f64>,
    /// The option and the reply that are best by those values.
    best: Vec<(u32, RowId)>,
    visits: Vec<f64>,
    /// The probability that has come to each state from states that the last count of visits passed after it.
    returning: Vec<f64>,
    /// `best` and `returning` in the unrestricted game.
    start: (Vec<(u32, RowId)>, Vec<f64>),
    allowed: Vec<Actions>,
    /// The classes that are held, in that order.
    held: Vec<u32>,
    losses: Vec<f64>,
    pub work: usize,
}

impl<'a> ConflictFinder<'a> {
    pub fn new(game: &'a FloatGame, decisions: &'a Decisions<'a>) -> Self {
        let count = game.upper.len();
        let (mut starts, mut start, mut highest) = (Vec::new(), 0, None);
        for state in game.states() {
            start = if highest < Some(state) { state } else { start };
            starts.push(start);
            highest = highest.max(game.highest_successor(state));
        }
        let first_affected =
            |class| game.states_of(class).first().map_or(count as StateId, |&own| starts[own as usize]);
        let mut finder = ConflictFinder {
            game,
            decisions,
            first_affected: (0..decisions.class_count()).map(first_affected).collect(),
            first_swept: 0,
            values: game.upper.clone(),
            best: vec![(0, 0); count],
            visits: vec![0.0; count],
            returning: vec![0.0; count],
            start: Default::default(),
            allowed: vec![FREE; decisions.class_count()],
            held: Vec::new(),
            losses: vec![0.0; decisions.class_count()],
            work: 0,
        };
        finder.sweep();
        (0..if game.is_acyclic { 0 } else { schedule::FIRST_VISITS }).for_each(|_| finder.count_visits());
        finder.start = (finder.best.clone(), finder.returning.clone());
        finder
    }

    /// The work of one sweep.
    pub fn sweep_work(&self) -> usize {
        schedule::sweep_work(self.values.len(), self.game.edges.len())
    }

    fn reset(&mut self) {
        self.values.copy_from_slice(&self.game.upper);
        self.best.copy_from_slice(&self.start.0);
        self.returning.copy_from_slice(&self.start.1);
        self.first_swept = self.game.states().end;
        self.held.drain(..).for_each(|class| self.allowed[class as usize] = FREE);
    }

    fn hold(&mut self, class: usize, actions: Actions) {
        self.held.extend((self.allowed[class] == FREE).then_some(class as u32));
        self.allowed[class] = actions;
        self.first_swept = self.first_swept.min(self.first_affected[class]);
    }

    fn root_value(&self) -> f64 {
        self.values[self.game.root as usize]
    }

    /// One Gauss-Seidel sweep. Returns what the values have fallen by, weighted by the visits.
    fn sweep(&mut self) -> f64 {
        let (game, decisions, mut fall) = (self.game, self.decisions, 0.0);
        for state in self.first_swept..game.states().end {
            let options = game.first_option[state as usize]..game.first_option[state as usize + 1];
            let (choosers, mut best) = (game.choosers(state), (f64::NEG_INFINITY, (0, 0)));
            for option in options.clone() {
                let offset = option - options.start;
                let is_allowed = match choosers {
                    [only] => self.allowed[only.class as usize] >> decisions.action(only.gap + offset) & 1 == 1,
                    _ => choosers.iter().all(|own| {
                        let decision =
                            own.gap + offset / own.stride % decisions.of_class(own.class as usize).len() as u32;
                        self.allowed[own.class as usize] >> decisions.action(decision) & 1 == 1
                    }),
                };
                if is_allowed {
                    let (row, score) = game.best_reply(option, &self.values);
                    if score > best.0 {
                        best = (score, (option, row));
                    }
                }
            }
            let (old, new) = (self.values[state as usize], game.rounded_up(best.0));
            self.best[state as usize] = best.1;
            if new < old {
                fall += self.visits[state as usize] * (old - new);
                self.values[state as usize] = new;
            }
        }
        self.work += self.sweep_work() * (self.values.len() - self.first_swept as usize) / self.values.len();
        fall
    }

    /// One step towards the expected visits under the best options and replies.
    fn count_visits(&mut self) {
        let game = self.game;
        std::mem::swap(&mut self.visits, &mut self.returning);
        self.returning.fill(0.0);
        self.visits[game.root as usize] += 1.0;
        for state in game.states().rev() {
            let mass = self.visits[state as usize];
            for edge in game.edges(self.best[state as usize].1).iter().filter(|_| mass > 0.0) {
                let sums = if edge.to < state { &mut self.visits } else { &mut self.returning };
                sums[edge.to as usize] += mass * edge.probability;
            }
        }
        self.work += self.sweep_work() / 2;
    }

    /// What the states of `class` lose by `decision`, times their visits.
    fn loss(&self, class: usize, decision: u32) -> f64 {
        let (game, count) = (self.game, self.decisions.of_class(class).len() as u32);
        let loss = |&state: &StateId| {
            let (option, row) = self.best[state as usize];
            let own = game.choosers(state).iter().find(|own| own.class as usize == class).expect("it chooses there");
            let taken = (option - game.first_option[state as usize]) / own.stride % count;
            if taken == decision - own.gap {
                return 0.0;
            }
            let other = option - taken * own.stride + (decision - own.gap) * own.stride;
            self.visits[state as usize] * (game.score(row, &self.values) - game.best_reply(other, &self.values).1)
        };
        game.states_of(class).iter().filter(|&&state| self.visits[state as usize] > 0.0).map(loss).sum()
    }

    /// Holds the classes that lose most by the `taken` actions, until their losses add up to `enough`. Returns whether
    /// any loses.
    fn hold_the_costliest(&mut self, taken: &impl Fn(usize) -> Option<Action>, enough: f64) -> bool {
        let (decisions, mut costly) = (self.decisions, Vec::new());
        for class in 0..decisions.class_count() {
            if let Some(action) = taken(class).filter(|action| self.allowed[class] != 1 << action) {
                self.losses[class] = self.loss(class, decisions.find(class, action));
                costly.extend((self.losses[class] > 0.0).then_some(class));
            }
        }
        costly.sort_unstable_by(|&a, &b| self.losses[b].total_cmp(&self.losses[a]));
        self.work += self.sweep_work() / 2;
        let mut sum = 0.0;
        for &class in &costly {
            let (action, loss) = (taken(class).expect("it is decided"), self.losses[class]);
            let no_better = decisions.of_class(class).filter(|&own| self.loss(class, own) >= loss);
            let actions = no_better.fold(0, |all, own| all | 1 << decisions.action(own));
            let before = if self.allowed[class] == FREE { !0 } else { self.allowed[class] };
            self.hold(class, actions & before | 1 << action);
            sum += loss;
            if sum >= enough {
                break;
            }
        }
        !costly.is_empty()
    }

    /// Whether sweeps that lower the values by `fall` may still bring the root below `least`.
    fn is_promising(&self, fall: f64, least: f64) -> bool {
        !self.game.is_acyclic && fall * schedule::EXPECTED_SWEEPS > self.root_value() - least
    }

    /// Whether a few sweeps prove that all lists with the `taken` actions score less than `least`.
    pub fn refutes(&mut self, taken: impl Fn(usize) -> Option<Action>, least: f64) -> bool {
        self.reset();
        self.count_visits();
        for class in 0..self.decisions.class_count() {
            taken(class).into_iter().for_each(|action| self.hold(class, 1 << action));
        }
        for _ in 0..schedule::ROUNDS {
            let fall = self.sweep();
            if self.root_value() < least || !self.is_promising(fall, least) {
                break;
            }
        }
        self.root_value() < least
    }

    /// A small conflict that the `taken` actions satisfy, if they can be proved to score less than `least`.
    pub fn conflict(
        &mut self,
        taken: impl Fn(usize) -> Option<Action>,
        least: f64,
        budget: &Budget,
    ) -> Result<Option<Conflict>, Stop> {
        self.reset();
        self.tighten(&taken, least, budget)
    }

    /// As [`Self::conflict`], for closed lists. Sweeps from above never see that play is trapped, so that is looked
    /// for.
    pub fn conflict_of_lists(
        &mut self,
        taken: impl Fn(usize) -> Action,
        least: f64,
        budget: &Budget,
    ) -> Result<Option<Conflict>, Stop> {
        let (game, decided) = (self.game, |class| Some(taken(class)));
        let (may_be_trapped, is_fatal) = (game.must_progress && !self.game.is_acyclic, game.forever == -game.infinity);
        if !may_be_trapped || !is_fatal {
            let found = self.conflict(decided, least, budget)?;
            if found.is_some() || !may_be_trapped {
                return Ok(found);
            }
        }
        let (staying, work) = game.traps(|state| self.option(state, &taken));
        self.work += work;
        let (reached, parents) = self.reach(&[game.root], |state| game.replies(self.option(state, &taken)));
        let mut entries = Vec::from_iter(reached.into_iter().filter(|&state| staying[state as usize].is_some()));
        // Where a trap costs without end, one way into it is enough.
        entries.truncate(if is_fatal { 1 } else { usize::MAX });
        let (mut states, _) = self.reach(&entries, |state| staying[state as usize].as_slice());
        if is_fatal && let Some(&entry) = entries.first() {
            states.extend(std::iter::successors(Some(entry), |&state| parents[state as usize]));
            return Ok(Some(self.literals(&states, &taken)));
        } else if !is_fatal && states.is_empty() || least == f64::NEG_INFINITY {
            return Ok(None);
        }
        self.reset();
        self.literals(&states, &taken).into_iter().for_each(|own| self.hold(own.class as usize, own.actions));
        for &state in &states {
            self.values[state as usize] = game.forever;
        }
        // The trap may have states in which nobody chooses, before all that are held.
        self.first_swept = if states.is_empty() { self.first_swept } else { 0 };
        self.tighten(&decided, least, budget)
    }

    /// Holds more classes to the `taken` actions, until the root is below `least`.
    fn tighten(
        &mut self,
        taken: &impl Fn(usize) -> Option<Action>,
        least: f64,
        budget: &Budget,
    ) -> Result<Option<Conflict>, Stop> {
        let mut fall = 0.0;
        for round in 0..schedule::ROUNDS {
            budget.check()?;
            self.count_visits();
            // In a cyclic game, the last classes have not had their whole effect yet.
            let missing =
                self.root_value() - least - if self.game.is_acyclic { 0.0 } else { fall * schedule::AFTERMATH };
            let has_held = missing > 0.0 && self.hold_the_costliest(taken, missing * schedule::overshoot(round));
            fall = self.sweep();
            if self.root_value() < least {
                let literal = |&class: &u32| Literal { class, actions: self.allowed[class as usize] };
                return Ok(Some(self.held.iter().map(literal).collect()));
            } else if !has_held && missing > 0.0 && !self.is_promising(fall, least) {
                break;
            }
        }
        Ok(None)
    }

    /// The option of `state` under closed lists.
    fn option(&self, state: StateId, taken: &impl Fn(usize) -> Action) -> u32 {
        let offset =
            |own: &Chooser| (self.decisions.find(own.class as usize, taken(own.class as usize)) - own.gap) * own.stride;
        self.game.first_option[state as usize] + self.game.choosers(state).iter().map(offset).sum::<u32>()
    }

    /// The states that their `rows` lead to from `starts`, nearest first, and the state from which each was reached.
    fn reach<'r>(
        &self,
        starts: &[StateId],
        rows: impl Fn(StateId) -> &'r [RowId],
    ) -> (Vec<StateId>, Vec<Option<StateId>>) {
        let (mut states, mut parents, mut next) = (starts.to_vec(), vec![None; self.values.len()], 0);
        let mut seen = set_with(self.values.len(), starts.iter().copied());
        while let Some(&state) = states.get(next) {
            for edge in
                rows(state).iter().flat_map(|&row| self.game.edges(row)).filter(|edge| !seen.put(edge.to as usize))
            {
                states.push(edge.to);
                parents[edge.to as usize] = Some(state);
            }
            next += 1;
        }
        (states, parents)
    }

    /// What closed lists do in `states`.
    fn literals(&mut self, states: &[StateId], taken: &impl Fn(usize) -> Action) -> Conflict {
        let mut met = set_with(self.allowed.len(), []);
        let choosers = states.iter().flat_map(|&state| self.game.choosers(state));
        let classes = choosers.map(|own| own.class).filter(|&class| !met.put(class as usize));
        let literals = classes.map(|class| Literal { class, actions: 1 << taken(class as usize) }).collect();
        self.work += self.sweep_work();
        literals
    }

    /// What closed lists do wherever play comes. All lists that do the same have their value.
    pub fn trace(&mut self, taken: impl Fn(usize) -> Action) -> Conflict {
        let game = self.game;
        let (states, _) = self.reach(&[game.root], |state| game.replies(self.option(state, &taken)));
        self.literals(&states, &taken)
    }
}
