//! What each other decision would gain, to first order: its advantage under the present lists, times the visits to its
//! class (the performance difference lemma; Kakade and Langford 2002). The sum over the classes that a change touches
//! predicts its effect without a solution.

use fastrand::Rng;
use smallvec::{SmallVec, smallvec};

use super::estimate::{Action, AppliedList, DecisionId, Decisions, Evaluation, FAIR_PICK};
use crate::search::tuning::improving::{growing, work};
use crate::strategy::ClassSet;

/// A decision that looks better than the one that is taken.
#[derive(Clone, Copy)]
pub struct Mistake {
    pub member: usize,
    /// A class of that member.
    pub class: usize,
    pub better: Action,
}

pub struct Advantages<'a> {
    decisions: &'a Decisions<'a>,
    /// For each member, the classes that play comes to.
    pub visited: Vec<ClassSet>,
    /// For each objective and each decision in those classes, its predicted gain.
    gains: Vec<Vec<f64>>,
    /// The same with a share of its gain if optimal play followed, which shows the way where no single change pays.
    optimistic: Vec<Vec<f64>>,
    /// For each member, a sample of those classes, in which those with most at stake are sure to be.
    pub sampled: Vec<ClassSet>,
    /// For each decision in the sample, the weighted sum of those, scaled to stand for the classes left out.
    pub hopes: Vec<f64>,
    /// The mistakes in the sample, with the running sum of their hopes.
    mistakes: Vec<(f64, Mistake)>,
}

impl<'a> Advantages<'a> {
    pub fn new(decisions: &'a Decisions<'a>, objectives: usize) -> Self {
        let none = Vec::from_iter(decisions.members.iter().map(|member| ClassSet::with_capacity(member.classes.count)));
        let zeros = vec![0.0; decisions.count()];
        Advantages {
            decisions,
            visited: none.clone(),
            sampled: none,
            gains: vec![zeros.clone(); objectives],
            optimistic: vec![zeros.clone(); objectives],
            hopes: zeros,
            mistakes: Vec::new(),
        }
    }

    /// Reads them from the `evaluations` of all objectives, whose visits are up to date. Optimal play gets the weight
    /// `optimism`. Returns the work. The hopes are then out of date.
    pub fn update(&mut self, evaluations: &[Evaluation], optimism: f64) -> usize {
        let decisions = self.decisions;
        let mut seen = ClassSet::with_capacity(decisions.class_count());
        let each = evaluations.iter().enumerate();
        let work = each.map(|(objective, own)| self.add(objective, own, optimism, &mut seen)).sum();
        for (member, visited) in self.visited.iter_mut().enumerate() {
            let first = decisions.class(member, 0);
            visited.clear();
            visited.extend(
                seen.ones()
                    .filter_map(|class| class.checked_sub(first))
                    .filter(|&own| own < decisions.members[member].classes.count),
            );
        }
        work::advantages(work)
    }

    /// Adds the gains in one `objective`. A class that is not yet `seen` is cleared first, for all objectives. Returns
    /// the number of decisions that it has looked at.
    fn add(&mut self, objective: usize, evaluation: &Evaluation, optimism: f64, seen: &mut ClassSet) -> usize {
        let (Evaluation { game, taken, scores, visits, .. }, mut work) = (evaluation, 0);
        for &state in evaluation.solver.reached() {
            for chooser in game.choosers(state) {
                let (class, option) = (chooser.class as usize, game.option(state, taken));
                let own = self.decisions.of_class(class);
                if !seen.put(class) {
                    let all = self.gains.iter_mut().chain(&mut self.optimistic);
                    all.for_each(|gains| gains[own.start as usize..own.end as usize].fill(0.0));
                }
                let (gains, optimistic) = (&mut self.gains[objective], &mut self.optimistic[objective]);
                let first = option - (taken[class] - own.start) * chooser.stride;
                let (score, optimal) = (game.best_reply(option, scores).1, game.best_reply(option, &game.optimal).1);
                work += own.len();
                for decision in own.clone().filter(|&decision| decision != taken[class]) {
                    let other = first + (decision - own.start) * chooser.stride;
                    let mut gain = game.best_reply(other, scores).1 - score;
                    if gain.abs() < evaluation.solver.tolerance * score.abs() {
                        gain = 0.0;
                    }
                    let later = if optimism > 0.0 { game.best_reply(other, &game.optimal).1 - optimal } else { 0.0 };
                    gains[decision as usize] += visits[state as usize] * gain;
                    optimistic[decision as usize] += visits[state as usize] * (gain + optimism * later);
                }
            }
        }
        work
    }

    /// Makes the hopes, with these `weights` for the constraints and 1 for the main objective. Returns the work of the
    /// constraints' part.
    pub fn weigh(&mut self, weights: &[f64], rng: &mut Rng) -> usize {
        let (decisions, (main, others), mut work) = (self.decisions, self.optimistic.split_at(1), 0);
        for (member, visited) in self.visited.iter().enumerate() {
            for decision in visited.ones().flat_map(|class| decisions.of_class(decisions.class(member, class))) {
                let weighted = others.iter().zip(weights).map(|(gains, weight)| weight * gains[decision as usize]);
                self.hopes[decision as usize] = weighted.fold(main[0][decision as usize], |sum, own| sum + own);
                work += weights.len();
            }
        }
        self.sample(rng);
        work::advantages(work)
    }

    /// Threshold sampling (Duffield, Lund, Thorup 2005), by the most that a class can gain or lose.
    fn sample(&mut self, rng: &mut Rng) {
        let (decisions, mut sum) = (self.decisions, 0.0);
        self.mistakes.clear();
        for (member, (visited, sampled)) in self.visited.iter().zip(&mut self.sampled).enumerate() {
            let of = |class| decisions.of_class(decisions.class(member, class));
            let stake = |class| of(class).skip(1).map(|own| self.hopes[own as usize].abs()).fold(0.0, f64::max);
            let mut stakes =
                Vec::from_iter(visited.ones().map(|class| (class, stake(class))).filter(|own| own.1 > 0.0));
            let mut cutoff = 0.0;
            if stakes.len() > growing::SAMPLE {
                let (_, least, _) = stakes.select_nth_unstable_by(growing::SAMPLE / 2, |a, b| b.1.total_cmp(&a.1));
                let least = least.1;
                let rest: f64 = stakes[growing::SAMPLE / 2..].iter().map(|own| own.1).sum();
                cutoff = least.min(rest / (growing::SAMPLE / 2) as f64);
            }
            sampled.clear();
            for (class, stake) in stakes {
                if stake < cutoff * rng.f64() {
                    continue;
                }
                sampled.insert(class);
                of(class).for_each(|decision| self.hopes[decision as usize] *= (cutoff / stake).max(1.0));
                for decision in of(class).filter(|&own| self.hopes[own as usize] > 0.0) {
                    let (mut hope, better) = (self.hopes[decision as usize], decisions.action(decision));
                    if better <= FAIR_PICK {
                        continue;
                    }
                    // Setting a mode takes a symbol, so it counts only for what it adds.
                    let keeping = decisions.with_next_mode(member, better, None);
                    if keeping != better {
                        hope -= self.hopes[decisions.find(decisions.class(member, class), keeping) as usize].max(0.0);
                    }
                    if hope > 0.0 {
                        sum += hope;
                        self.mistakes.push((sum, Mistake { member, class, better }));
                    }
                }
            }
        }
    }

    /// A mistake, drawn in proportion to what mending it may gain.
    pub fn mistake(&self, rng: &mut Rng) -> Option<Mistake> {
        let draw = rng.f64() * self.mistakes.last()?.0;
        self.mistakes.get(self.mistakes.partition_point(|&(sum, _)| sum < draw)).map(|&(_, mistake)| mistake)
    }

    /// A class that play comes to, each with equal chance.
    pub fn visited_class(&self, member: usize, rng: &mut Rng) -> Option<usize> {
        self.visited[member].ones().nth(rng.choice(0..self.visited[member].count_ones(..))?)
    }

    pub fn hope(&self, member: usize, class: usize, action: Action) -> f64 {
        self.hopes[self.decision(member, class, action) as usize]
    }

    #[inline]
    fn decision(&self, member: usize, class: usize, action: Action) -> DecisionId {
        self.decisions.find(self.decisions.class(member, class), action)
    }

    /// What it would do if member number `member` changed from the list `old` to `new`.
    pub fn predict(&self, member: usize, old: &AppliedList, new: &AppliedList) -> Prediction {
        let mut prediction = Prediction { classes: 0, gains: smallvec![0.0; self.gains.len()], work: 0 };
        let words = new.for_each_change(old, &self.visited[member], |class, old, new| {
            let [old, new] = [old, new].map(|action| self.decision(member, class, action) as usize);
            prediction.classes += 1;
            prediction.gains.iter_mut().zip(&self.gains).for_each(|(sum, gains)| *sum += gains[new] - gains[old]);
        });
        prediction.work =
            work::changes(words, prediction.classes) + work::comparison(self.visited[member].len(), new.rules.len());
        prediction
    }
}

/// A number for the main objective, and then one for each constraint.
pub type Gains = SmallVec<[f64; 4]>;

pub struct Prediction {
    /// The number of visited classes that change.
    pub classes: usize,
    pub gains: Gains,
    pub work: usize,
}
