//! A depth-first search through the lists of one total size, for those that satisfy no conflict.
//!
//! Each prefix keeps what is left of the conflicts that it agrees with. One that has nothing left refutes the prefix.
//! The final rules of a prefix are not visited one by one: a conflict strikes out, in one pass over its literals, the
//! whole range of guards that would satisfy it.
//!
//! Of lists that act alike, it is enough to visit the smallest that has the most rules and, among those, the first by
//! the order of [`RuleKey`]. So a rule is passed over if it is dead, acts as an earlier sibling does, makes a rule
//! before it redundant, or could change places with rules that should come after it.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::conflicts::{Conflict, Literal};
use super::refuter::Refuter;
use super::residuals::{FinalRules, OPEN, Residuals};
use super::steps::{Continuations, ListEnding, RuleKey};
use crate::budget::{Budget, Stop};
use crate::search::improve::{Action, Decisions, GAP, move_action};
use crate::search::problem::{DistributionId, Sizes, fingerprint};
use crate::search::tuning::refining::{WORKERS, descending as schedule};
use crate::strategy::{ClassSet, Strategy};

/// What all workers share during one round.
#[derive(Clone, Copy)]
pub struct Round<'a> {
    pub steps: &'a [Continuations<'a>],
    pub decisions: &'a Decisions<'a>,
    pub sizes: Sizes,
    pub budget: &'a Budget,
}

/// How a prefix continues its parent.
#[derive(Clone, Copy, Hash)]
enum Continuation {
    Start,
    Rule(RuleKey),
    /// Closes the list of the member before with this ending.
    Close(usize),
}

struct Frame {
    step: Continuation,
    /// The position of the member whose list is open.
    member: usize,
    /// The symbols that are still to be used, and the most of them that this member may have.
    room: usize,
    own_room: usize,
    is_free: bool,
    /// The classes of that member that its last rule has decided, and those that are still open.
    decided: ClassSet,
    open: ClassSet,
    /// The classes, in the numbering of all members, that the step has given an action.
    assigned: Vec<u32>,
    /// `None` if it has no room for children, and makes do with those of its parent.
    residuals: Option<Residuals>,
    has_ended: bool,
    next_ending: usize,
    last_child: Option<RuleKey>,
    /// The fingerprints of its children.
    seen: FxHashSet<u128>,
    /// The work at which the game is due to bound it.
    bounding_due: usize,
}

pub struct Descent<'a> {
    /// Its position among the workers, which says which prefixes are its own.
    worker: usize,
    pub refuter: Refuter<'a>,
    conflicts: Vec<Conflict>,
    /// For each conflict, the work at which it was last of use.
    last_use: Vec<usize>,
    /// The conflicts that it has found in this round.
    pub found: Vec<Conflict>,
    /// The lists that it could not refute, which the judge must solve.
    pub unrefuted: Vec<Vec<Strategy>>,
    stack: Vec<Frame>,
    /// For each class, the position of the frame that has decided it, and its action.
    taken: Vec<(u16, Action)>,
    own_work: usize,
}

impl<'a> Descent<'a> {
    pub fn new(worker: usize, refuter: Refuter<'a>, decisions: &Decisions) -> Self {
        Descent {
            worker,
            refuter,
            conflicts: Vec::new(),
            last_use: Vec::new(),
            found: Vec::new(),
            unrefuted: Vec::new(),
            stack: Vec::new(),
            taken: vec![(OPEN, GAP); decisions.class_count()],
            own_work: 0,
        }
    }

    pub fn work(&self) -> usize {
        self.own_work + self.refuter.work()
    }

    pub fn is_finished(&self) -> bool {
        self.stack.is_empty()
    }

    /// Starts on the lists whose searched rules have `room` symbols.
    pub fn start(&mut self, room: usize, round: Round) {
        self.open_list(Continuation::Start, 0, room, Vec::new(), round);
    }

    /// Keeps `conflict`, and leaves the prefixes that it refutes.
    pub fn learn(&mut self, conflict: Conflict) {
        let id = self.conflicts.len();
        let refutes = |(depth, frame): (usize, &mut Frame)| {
            let Some(residuals) = &mut frame.residuals else { return false };
            let is_refuted = residuals.add(id, &conflict, &self.taken, depth);
            if residuals.conflicts.last().is_some_and(|last| last.0 == id) {
                residuals.conflicts.rotate_right(1);
            }
            is_refuted
        };
        let refuted = self.stack.iter_mut().enumerate().position(refutes);
        self.truncate(refuted.unwrap_or(usize::MAX));
        self.own_work += schedule::LITERAL_WORK * conflict.len() * (1 + self.stack.len());
        self.conflicts.push(conflict);
        self.last_use.push(self.work());
    }

    fn truncate(&mut self, depth: usize) {
        for frame in self.stack.drain(depth.min(self.stack.len())..) {
            frame.assigned.iter().for_each(|&class| self.taken[class as usize].0 = OPEN);
        }
    }

    /// Opens the list of `member`. `assigned` are the classes that closing the list before has decided.
    fn open_list(&mut self, step: Continuation, member: usize, room: usize, mut assigned: Vec<u32>, round: Round) {
        let Continuations { member: own, head, .. } = &round.steps[member];
        let mut open = own.choosing.clone();
        for class in own.choosing.ones().filter(|&class| head[class] != GAP) {
            open.remove(class);
            assigned.push(round.decisions.class(member, class) as u32);
            self.taken[round.decisions.class(member, class)] = (self.stack.len() as u16, head[class]);
        }
        let own_room = room.min(round.sizes.of(own) - own.shortest_list().size());
        self.push(step, (member, room, own_room, false), (ClassSet::new(), open), assigned, round);
    }

    /// Adds a frame, whose `assigned` classes have their actions already, unless a conflict refutes it.
    fn push(
        &mut self,
        step: Continuation,
        (member, room, own_room, is_free): (usize, usize, usize, bool),
        (decided, open): (ClassSet, ClassSet),
        assigned: Vec<u32>,
        round: Round,
    ) {
        let (depth, mut is_refuted) = (self.stack.len(), false);
        let has_children = room > 1 || member + 1 < round.steps.len() || depth == 0;
        let residuals = has_children.then(|| {
            let (mut own, mut looked_at) = (Residuals::default(), 0);
            let mut add = |id: usize, literals: &[Literal]| {
                looked_at += 1;
                let refutes = own.add(id, literals, &self.taken, depth);
                if refutes {
                    self.last_use[id] = self.own_work + self.refuter.work();
                }
                refutes
            };
            is_refuted = match self.stack.last().and_then(|parent| parent.residuals.as_ref()) {
                Some(all) => all.conflicts.iter().any(|(id, range)| add(*id, &all.literals[range.clone()])),
                None => self.conflicts.iter().enumerate().any(|(id, literals)| add(id, literals)),
            };
            if !is_refuted {
                own.conflicts.sort_by_key(|&(id, _)| std::cmp::Reverse(self.last_use[id]));
            }
            self.own_work += schedule::CONFLICT_WORK * looked_at + schedule::LITERAL_WORK * own.literals.len();
            own
        });
        self.own_work += schedule::FRAME_WORK + 2 * assigned.len();
        self.stack.push(Frame {
            step,
            member,
            room,
            own_room,
            is_free,
            decided,
            open,
            assigned,
            residuals,
            has_ended: false,
            next_ending: 0,
            last_child: None,
            seen: FxHashSet::default(),
            bounding_due: self.work() + schedule::SWEEPS_BEFORE_BOUNDING * self.refuter.sweep_work(),
        });
        if is_refuted {
            self.truncate(depth);
        }
    }

    /// Goes on for about `work`, or until it has lists for the judge.
    pub fn advance(&mut self, work: usize, round: Round) -> Result<(), Stop> {
        let end = self.work() + work;
        for step in 0.. {
            let Some(frame) = self.stack.last() else { break };
            round.budget.tick(step)?;
            if self.work() >= end || !self.unrefuted.is_empty() {
                break;
            } else if let Some(depth) = self.stack.iter().skip(1).position(|own| own.bounding_due <= self.work()) {
                self.bound(depth + 1, round)?;
            } else if !frame.has_ended {
                self.end_lists(round)?;
            } else if !self.descend(round) {
                self.truncate(self.stack.len() - 1);
            }
        }
        Ok(())
    }

    /// Leaves the prefix at `depth` if not even optimal play after it is wanted.
    fn bound(&mut self, depth: usize, round: Round) -> Result<(), Stop> {
        self.stack[depth].bounding_due = usize::MAX;
        let taken = |class: usize| Some(self.taken[class]).filter(|own| own.0 as usize <= depth).map(|own| own.1);
        if let Some(conflict) = self.refuter.refute_prefix(taken, round.budget)? {
            self.truncate(depth);
            conflict.into_iter().for_each(|conflict| self.share(conflict));
        }
        Ok(())
    }

    fn share(&mut self, conflict: Conflict) {
        self.found.push(conflict.clone());
        self.learn(conflict);
    }

    /// Whether the prefix that `step` makes of the present one is this worker's. All workers visit the first two
    /// levels, where one of them ends the lists.
    fn is_own(&self, step: Option<Continuation>) -> bool {
        let path = Vec::from_iter(self.stack.iter().map(|frame| frame.step).chain(step));
        (FxBuildHasher.hash_one(path) >> 8) as usize % WORKERS == self.worker
    }

    /// Adds a frame for the next child of the present prefix, if it has one.
    fn descend(&mut self, round: Round) -> bool {
        let depth = self.stack.len();
        let Frame { member, room, own_room, is_free, next_ending, .. } = self.stack[depth - 1];
        let (steps, is_last_member) = (&round.steps[member], member + 1 == round.steps.len());
        if let Some(ending) = steps.endings(is_free).get(next_ending).filter(|_| !is_last_member) {
            self.stack[depth - 1].next_ending += 1;
            let (size, step) = (steps.member.extra_size(ending.last), Continuation::Close(next_ending));
            if size <= own_room && (depth != 2 || self.is_own(Some(step))) {
                let assigned =
                    self.assign(member, &self.stack[depth - 1].open.clone(), |class| ending.actions[class], round);
                self.open_list(step, member + 1, room - size, assigned, round);
            }
            return true;
        }
        // The last member's final rules are left to `end_lists`.
        let size = if is_last_member { own_room.min(room.saturating_sub(1)) } else { own_room };
        let mut applying = ClassSet::new();
        while let Some(key) = steps.next_rule(self.stack[depth - 1].last_child, size) {
            self.stack[depth - 1].last_child = Some(key);
            self.own_work += schedule::rule_work(steps.member.classes.count);
            steps.applying(key, &mut applying);
            if applying.is_disjoint(&self.stack[depth - 1].open) {
                continue;
            }
            let (is_ordered, frame) = (self.is_ordered(key, &applying), &mut self.stack[depth - 1]);
            applying.intersect_with(&frame.open);
            let is_new = frame.seen.insert(fingerprint(&(key.distribution, applying.as_slice())));
            if is_new && is_ordered && (depth != 2 || self.is_own(Some(Continuation::Rule(key)))) {
                let open = &self.stack[depth - 1].open ^ &applying;
                let assigned = self.assign(member, &applying, |_| key.action(), round);
                let frees = steps.member.frees_last_rule(&steps.member.distributions[key.distribution].distribution);
                let room = (member, room - key.size, own_room - key.size, is_free || frees);
                self.push(Continuation::Rule(key), room, (applying, open), assigned, round);
                return true;
            }
        }
        false
    }

    /// Gives the `classes` of `member` their actions, for the next frame.
    fn assign(
        &mut self,
        member: usize,
        classes: &ClassSet,
        action: impl Fn(usize) -> Action,
        round: Round,
    ) -> Vec<u32> {
        let (depth, first) = (self.stack.len() as u16, round.decisions.class(member, 0));
        let assigned = classes.ones().map(|class| (first + class) as u32);
        let assigned = Vec::from_iter(assigned);
        assigned.iter().for_each(|&class| self.taken[class as usize] = (depth, action(class as usize - first)));
        assigned
    }

    /// Whether the rule `key`, which is `applying` in these classes, neither belongs before an earlier rule nor makes
    /// one redundant.
    fn is_ordered(&self, key: RuleKey, applying: &ClassSet) -> bool {
        let mut is_one_run = true;
        for frame in self.stack.iter().rev() {
            let Continuation::Rule(earlier) = frame.step else { break };
            is_one_run &= earlier.distribution == key.distribution;
            if earlier.distribution != key.distribution && !applying.is_disjoint(&frame.decided) {
                break;
            } else if key < earlier || is_one_run && frame.decided.is_subset(applying) {
                return false;
            }
        }
        true
    }

    /// Deals with the next list that ends the present prefix by at most one more searched rule, and satisfies no
    /// conflict. If there is none, the prefix has ended.
    fn end_lists(&mut self, round: Round) -> Result<(), Stop> {
        let depth = self.stack.len();
        let Frame { member, room, own_room, is_free, .. } = self.stack[depth - 1];
        let steps = &round.steps[member];
        if member + 1 == round.steps.len() && room <= own_room && (depth > 2 || self.is_own(None)) {
            for (position, ending) in steps.endings.iter().enumerate() {
                let Some(size) = room.checked_sub(steps.member.extra_size(ending.last)) else { continue };
                if size == 0 && position < steps.endings(is_free).len() && self.survivor(None, ending, round).is_some()
                {
                    return self.refute(None, ending, round);
                }
                for (distribution, own) in steps.member.distributions.iter_enumerated() {
                    let guard_size = size.saturating_sub(own.consequent().size());
                    let is_allowed =
                        position < steps.endings(is_free || steps.member.frees_last_rule(&own.distribution)).len();
                    let is_redundant = steps.member.spec().tail.is_empty()
                        && own.consequent() == ending.last.consequent()
                        || guard_size > 1 && steps.needs_no_operator_before(ending);
                    if guard_size > 0
                        && is_allowed
                        && !is_redundant
                        && let Some(guard) = self.survivor(Some((guard_size, distribution)), ending, round)
                    {
                        return self.refute(Some(RuleKey { size, guard_size, guard, distribution }), ending, round);
                    }
                }
            }
        }
        self.stack[depth - 1].has_ended = true;
        Ok(())
    }

    /// The first guard of a `rule`, given by its guard's size and its distribution, with which the present prefix and
    /// `ending` satisfy no conflict. Without a rule there is just one list, which counts as guard 0.
    fn survivor(&mut self, rule: Option<(usize, DistributionId)>, ending: &ListEnding, round: Round) -> Option<usize> {
        let (steps, now) = (round.steps.last().expect("a member"), self.work());
        let rule =
            rule.map(|(size, id)| (steps.guards(size), move_action(id), &steps.member.distributions[id].enabled));
        let first_class = round.decisions.class(round.steps.len() - 1, 0);
        let residuals = self.stack.iter_mut().rev().find_map(|own| own.residuals.as_mut()).expect("the root has some");
        let lists = FinalRules { rule, ending: &ending.actions, first_class };
        let (guard, work) = residuals.survivor(lists, &self.taken, |id| self.last_use[id] = now);
        self.own_work += work;
        guard
    }

    /// Learns a conflict from the present prefix with a final `rule` and `ending`. If that fails, the lists go to the
    /// judge, after which none that act alike are wanted.
    fn refute(&mut self, rule: Option<RuleKey>, ending: &ListEnding, round: Round) -> Result<(), Stop> {
        let (steps, mut applying) = (round.steps.last().expect("a member"), ClassSet::new());
        let first = round.decisions.class(round.steps.len() - 1, 0);
        rule.into_iter().for_each(|key| steps.applying(key, &mut applying));
        let taken = |class: usize| match (self.taken[class], class.checked_sub(first), rule) {
            ((OPEN, _), Some(own), Some(key)) if applying.contains(own) => key.action(),
            ((OPEN, _), Some(own), _) => ending.actions[own],
            ((OPEN, _), None, _) => GAP,
            ((_, action), ..) => action,
        };
        let conflict = match self.refuter.refute_lists(taken, round.budget)? {
            Some(conflict) => conflict,
            None => {
                let trace = self.refuter.trace(taken);
                self.unrefuted.push(self.lists(rule, ending, round));
                trace
            }
        };
        self.share(conflict);
        Ok(())
    }

    /// The lists of the present prefix with a final `rule` and `ending`.
    fn lists(&self, rule: Option<RuleKey>, ending: &ListEnding, round: Round) -> Vec<Strategy> {
        let (mut lists, mut rules) = (Vec::new(), Vec::new());
        for step in self.stack.iter().map(|frame| frame.step).chain(rule.map(Continuation::Rule)) {
            let steps = &round.steps[lists.len()];
            match step {
                Continuation::Start => {}
                Continuation::Rule(key) => rules.push(steps.rule(key)),
                Continuation::Close(at) => {
                    lists.push(steps.member.list_of(std::mem::take(&mut rules), steps.endings[at].last))
                }
            }
        }
        lists.push(round.steps[lists.len()].member.list_of(rules, ending.last));
        lists
    }
}
