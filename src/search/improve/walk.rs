//! Simulated annealing on the lists' true score (Kirkpatrick, Gelatt, Vecchi 1983), with a price for each symbol.
//!
//! A solution costs as much as hundreds of predictions. So a move is *drafted* by a short walk on predicted gains, and
//! only its end is solved (surrogate transitions; Liu 2001). The price rises while the lists are larger than their
//! target and falls otherwise, so the walk keeps adding what pays most and dropping what pays least.

use fastrand::Rng;

use super::advantages::Gains;
use super::changes::Proposer;
use super::estimate::{AppliedList, size_of};
use super::position::Position;
use super::space::WalkSpace;
use crate::budget::{Budget, Stop};
use crate::search::problem::SearchedMember;
use crate::search::tuning::improving::walking;
use crate::strategy::Strategy;

/// One annealing, from hot to cold.
#[derive(Default)]
pub struct Run {
    pub start: Vec<Strategy>,
    /// Lists to borrow rules from.
    pub donors: Vec<Strategy>,
    /// The total size that is aimed at, at the start and at the end.
    pub targets: (usize, usize),
    /// It lasts for this much work, or for as much as this many solutions take if that is more.
    pub work: f64,
    pub solutions: f64,
    /// The first temperature, as a share of the price of a symbol, and the least price that it is taken from.
    pub temperature: f64,
    pub least_price: f64,
    /// The weight of optimal play in the hopes of `Advantages`.
    pub optimism: f64,
    /// The share of moves that try a new use of modes.
    pub excursions: f64,
    /// How fast the weights of the constraints move, and the share of a weight that slack earns.
    pub pace: f64,
    pub slack_share: f64,
    pub seed: u64,
}

/// Lists that have only been predicted to do well.
struct Draft {
    lists: Vec<AppliedList>,
    /// The changes that it took to get there, not counting those that no play comes to.
    edits: usize,
    /// How much the energy was allowed to rise in the last of them.
    allowance: f64,
}

/// Its energy is the logarithm of the gap to the upper bound, with any penalties, plus the price of the size. On that
/// scale, halving the gap is worth the same in every model.
pub struct ListWalk<'a> {
    space: &'a WalkSpace<'a>,
    pub position: Position<'a>,
    run: Run,
    donors: Vec<AppliedList>,
    rng: Rng,
    price: f64,
    /// How many edits in a row the predictions are trusted for.
    reach: f64,
    /// The share of the run that is done.
    progress: f64,
    /// The same when the constraints were last weighed.
    weighed: f64,
    work: usize,
}

impl<'a> ListWalk<'a> {
    pub fn new(space: &'a WalkSpace<'a>, position: Position<'a>) -> Self {
        let (run, donors, rng) = (Run::default(), Vec::new(), Rng::with_seed(0));
        ListWalk {
            space,
            position,
            run,
            donors,
            rng,
            price: walking::FIRST_PRICE,
            reach: 1.0,
            progress: 1.0,
            weighed: 0.0,
            work: 0,
        }
    }

    pub fn has_finished(&self) -> bool {
        self.progress >= 1.0
    }

    /// Sets the run that the next [`Self::advance`] starts. One that does not grow its lists keeps the last price.
    pub fn restart(&mut self, run: Run) {
        if run.targets.0 < run.targets.1 {
            self.price = self.price.max(walking::FIRST_PRICE);
        }
        (self.rng, self.progress, self.weighed, self.run) = (Rng::with_seed(run.seed), 0.0, 0.0, run);
    }

    /// Walks on for about `work`, or to the end of the run. Returns the work that it took.
    pub fn advance(&mut self, work: usize, budget: &Budget) -> Result<usize, Stop> {
        let before = self.work;
        if self.progress == 0.0 {
            self.donors = self.space.applied(&self.run.donors);
            self.position.optimism = self.run.optimism;
            let rejections = self.position.records.rejections();
            self.position.penalties.iter_mut().for_each(|own| own.restart(self.run.slack_share, rejections));
            self.position.jump_to(self.space.applied(&self.run.start), budget)?;
            self.charge_for_position();
        }
        while !self.has_finished() && self.work < before + work {
            let progress = self.progress - std::mem::replace(&mut self.weighed, self.progress);
            self.position.reweigh(self.run.pace * progress, &mut self.rng);
            let member = self.space.decisions.members.iter().any(SearchedMember::has_modes).then(|| self.any_member());
            if let Some(member) = member.filter(|&own| self.space.decisions.members[own].has_modes())
                && self.rng.f64() < self.run.excursions
            {
                self.excursion(member, budget)?;
                continue;
            }
            let Draft { lists, edits, allowance } = self.draft(budget)?;
            let growth = size_of(&lists) as f64 - size_of(self.position.lists()) as f64;
            let widest_gap = self.position.gap() * (allowance - self.price * growth).exp();
            let has_moved = self.position.move_to(lists, edits == 0, widest_gap, budget)?;
            if edits > 0 {
                self.reach = walking::next_reach(self.reach.min(2.0 * edits as f64 + 1.0), has_moved);
            }
            self.charge_for_position();
        }
        Ok(self.work - before)
    }

    fn any_member(&mut self) -> usize {
        self.rng.usize(..self.space.decisions.members.len())
    }

    /// Moves to the list that `propose` makes for `member`, if its gap is no wider than `widest_gap`.
    fn try_proposal(
        &mut self,
        member: usize,
        widest_gap: f64,
        budget: &Budget,
        propose: impl FnOnce(&mut Proposer, &Position) -> Option<AppliedList>,
    ) -> Result<bool, Stop> {
        let price = self.price * self.position.finite_gap();
        let mut proposer = Proposer::new(self.space, member, &self.position.advantages, price, &mut self.rng);
        let (list, mut lists) = (propose(&mut proposer, &self.position), self.position.lists().to_vec());
        let work = proposer.work;
        self.charge(work, self.oversize(&lists));
        let Some(list) = list else { return Ok(false) };
        lists[member] = list;
        let has_moved = self.position.move_to(lists, false, widest_gap, budget)?;
        self.charge_for_position();
        Ok(has_moved)
    }

    /// Setting a mode pays only together with rules that test it, which no single change shows. So this sets one at
    /// random, mends the mistakes that then stand out, and goes back unless all of that together is acceptable.
    fn excursion(&mut self, member: usize, budget: &Budget) -> Result<(), Stop> {
        let (before, gap) = (self.position.lists().to_vec(), self.position.gap());
        let remember = |own: &mut Proposer, at: &Position| own.remember(&at.lists()[member]);
        if !self.try_proposal(member, gap * walking::DETOUR, budget, remember)? {
            return Ok(());
        }
        let (allowance, mut rng) = (self.allowance(), self.rng.fork());
        for _ in 0..walking::REPAIRS {
            let price = self.price * self.position.finite_gap();
            let best = |own: &mut Proposer, at: &Position| {
                let (old, mut best) = (&at.lists()[member], (0.0, None));
                for _ in 0..walking::REPAIR_PROPOSALS {
                    let mistake = at.advantages.mistake(&mut rng).filter(|own| own.member == member);
                    let list = if rng.bool() { own.mended(old, mistake?) } else { own.propose(old, mistake, old) };
                    let Some(list) = list else { continue };
                    let prediction = at.advantages.predict(member, old, &list);
                    let net =
                        at.net_gain(&prediction.gains) - price * list.size().saturating_sub(old.size()) as f64 / 2.0;
                    own.work += prediction.work;
                    if net > best.0 {
                        best = (net, Some(list));
                    }
                }
                best.1
            };
            if !self.try_proposal(member, self.position.gap(), budget, best)? {
                break;
            }
        }
        let growth = size_of(self.position.lists()) as f64 - size_of(&before) as f64;
        let is_too_large = self.oversize(self.position.lists()) > walking::OVERSIZE + walking::EXCURSION_SIZE;
        if is_too_large || self.position.gap() > gap * (allowance - self.price * growth).exp() {
            self.position.move_to(before, false, f64::INFINITY, budget)?;
            self.charge_for_position();
        }
        Ok(())
    }

    /// Counts `work`, and moves the price by as much as the run has progressed, given that the lists have `oversize`.
    fn charge(&mut self, work: usize, oversize: f64) {
        let step = work as f64 / self.run.work.max(self.run.solutions * self.position.solution_work);
        self.price = walking::next_price(self.price, oversize, step);
        (self.work, self.progress) = (self.work + work, self.progress + step);
    }

    fn charge_for_position(&mut self) {
        let work = self.position.take_work();
        self.charge(work, self.oversize(self.position.lists()));
    }

    /// By how many symbols `lists` are larger than they should be by now.
    fn oversize(&self, lists: &[AppliedList]) -> f64 {
        let (first, last) = (self.run.targets.0 as f64, self.run.targets.1 as f64);
        let target = (first + (last - first) * (self.progress / walking::GROWING_SHARE).min(1.0)).round();
        let over_total = size_of(lists) as f64 - target;
        match self.position.oversize(lists) {
            0 => over_total,
            over_each => over_total.max(over_each as f64),
        }
    }

    /// How much the energy may rise in one move, by the Metropolis rule.
    fn allowance(&mut self) -> f64 {
        let temperature = self.run.temperature * self.price.max(self.run.least_price);
        -temperature * walking::cooling(self.progress) * self.rng.f64().ln()
    }

    /// Walks on predicted gains alone, as far as they are trusted or until that has cost as much as a solution.
    fn draft(&mut self, budget: &Budget) -> Result<Draft, Stop> {
        let (space, start, gap) = (self.space, self.work, self.position.finite_gap());
        let mut draft = Draft { lists: self.position.lists().to_vec(), edits: 0, allowance: 0.0 };
        let mut gains = Gains::from_elem(0.0, 1 + space.constraints.len());
        // Predictions miss what pays only because it changes the visits, so now and then a predicted loss is ignored.
        let is_blind = self.rng.f64() < walking::BLIND_SHARE;
        let edits = if is_blind { 1 } else { (self.reach + self.rng.f64()) as usize };
        while draft.edits < edits
            && ((self.work - start) as f64) < walking::DRAFT_SOLUTIONS * self.position.solution_work
        {
            budget.check()?;
            let (allowance, oversize) = (self.allowance(), self.oversize(&draft.lists));
            let advantages = &self.position.advantages;
            let (mistake, any) = (advantages.mistake(&mut self.rng), self.rng.usize(..draft.lists.len()));
            let member = mistake.filter(|_| self.rng.u8(..4) > 0).map_or(any, |mistake| mistake.member);
            let mut proposer = Proposer::new(space, member, advantages, self.price * gap, &mut self.rng);
            let old = &draft.lists[member];
            let proposal = proposer.propose(old, mistake.filter(|own| own.member == member), &self.donors[member]);
            let mut work = proposer.work;
            if let Some(list) = proposal {
                let (growth, prediction) =
                    (list.size() as f64 - old.size() as f64, advantages.predict(member, old, &list));
                // Penalties are not linear, so an edit is rated on top of the draft's earlier ones.
                let mut total = prediction.gains;
                total.iter_mut().zip(&gains).skip(1).for_each(|(total, earlier)| *total += earlier);
                let gain = self.position.net_gain(&total) - self.position.net_gain(&gains);
                let gain = if is_blind { gain.max(0.0) } else { walking::benefit_of_doubt(gain) };
                let is_taken = match prediction.classes {
                    _ if growth > 0.0 && oversize + growth > walking::OVERSIZE => false,
                    0 => growth < 0.0 || growth == 0.0 && self.rng.f64() < walking::DRIFT,
                    _ => self.price * growth + (1.0 - gain / gap).max(1e-9).ln() <= allowance,
                };
                if is_taken {
                    (draft.lists[member], draft.allowance) = (list, allowance);
                    gains[1..].copy_from_slice(&total[1..]);
                    draft.edits += usize::from(prediction.classes > 0);
                }
                work += prediction.work;
            }
            self.charge(work, oversize);
        }
        Ok(draft)
    }
}
