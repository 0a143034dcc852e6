//! The complete search: lists by rising total size, one for each meaning, with hopeless prefixes cut off.
//!
//! A node is a prefix, and its level is the least total size of its completions. Judging a prefix on the game can cost
//! as much as solving a thousand lists, so it waits until its completions have cost that much. Work comes in batches
//! that are judged in parallel against one bar and accepted in order, so the number of threads changes no outcome.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::hold_half;
use super::loss::Losses;
use super::pool::Guards;
use super::space::{Profile, Seat, Sizes, fingerprint};
use crate::budget::{Budget, Stop};
use crate::game::{ActionId, set_of};
use crate::strategy::{ClassSet, Rule, UNDECIDED};

/// Guards for one task, and tasks for one batch, where classes are few.
const CHUNK: usize = 256;
const TASKS: usize = 64;
/// The work that a batch of lists should take, to be worth sharing among threads.
const BATCH_WORK: u64 = 8_000_000;

/// Says which lists are wanted. What it wants may shrink as it accepts findings, but never grows.
pub trait Judge: Sync {
    type Finding: Send;

    /// A table for a seat without recall or coins, and the greatest loss by it that a wanted list can have.
    fn losses(&self, _seat: usize) -> Option<(&Losses, f64)> {
        None
    }

    /// For a profile whose last list is open: `None` if no completion is wanted.
    fn outlook(&self, profile: &Profile) -> Result<Option<Outlook>, Stop>;

    /// Whether an [`Outlook::score`] can still be enough.
    fn still_wants(&self, _score: f64) -> bool {
        true
    }

    fn evaluate(&self, profile: Profile) -> Result<Option<Self::Finding>, Stop>;

    fn accept(&mut self, finding: Self::Finding) -> Result<(), Stop>;
}

#[derive(Default)]
pub struct Outlook {
    pub score: f64,
    /// The cells of the open list that can matter, if that is known.
    pub reached: Option<ClassSet>,
}

type NodeId = u32;

#[derive(Clone, Copy)]
enum Step {
    Start,
    Rule {
        size: u32,
        guard: u32,
        play: u32,
    },
    /// Closes one seat's list and opens the next.
    Close(ActionId),
}

enum Standing {
    Unjudged,
    Hopeless,
    /// A `twin` acts like a node that is no larger, so it gets no more children. Those that it has stay, since others
    /// may have been dropped as their duplicates.
    Open {
        outlook: Box<Outlook>,
        twin: bool,
    },
}

struct Node {
    parent: NodeId,
    step: Step,
    seat: u16,
    /// The least size of the open list once it is closed.
    own: u32,
    level: u32,
    standing: Standing,
    /// The work that solving its completions has taken.
    rent: u64,
}

struct Unsolved {
    node: NodeId,
    /// That of its last seat, by [`Losses`].
    loss: f64,
    profile: Profile,
}

struct Child {
    step: Step,
    print: u128,
    may_close: bool,
}

pub struct Enumerator<'a> {
    seats: &'a [Seat],
    sizes: Sizes,
    budget: &'a Budget,
    /// How many nodes are judged in one batch.
    batch: usize,
    /// The rent at which a prefix is judged.
    pub price: u64,
    nodes: Vec<Node>,
    /// By seat and size, from 1.
    guards: Vec<Vec<Guards>>,
    /// Every list of a smaller total size has been dealt with.
    pub level: usize,
    last_level: usize,
    /// The next parent and guard to try at this level.
    cursor: (usize, usize),
    unclosed: VecDeque<NodeId>,
    /// Least loss first, and how many of them the next batch takes.
    unsolved: VecDeque<Unsolved>,
    stride: usize,
    /// The least `own` of each meaning made; the level and `own` of each meaning judged; the closed profiles.
    made: FxHashMap<u128, u32>,
    judged: FxHashMap<u128, (u32, u32)>,
    evaluated: FxHashSet<u128>,
    bytes: usize,
    /// Cells written and guards tried.
    pub work: u64,
}

impl<'a> Enumerator<'a> {
    pub fn new(seats: &'a [Seat], sizes: Sizes, batch: usize, budget: &'a Budget) -> Self {
        let (level, last_level) = sizes.range(seats).map_or((1, 0), |range| range.into_inner());
        let standing =
            Standing::Open { outlook: Box::new(Outlook { score: f64::INFINITY, reached: None }), twin: false };
        let own = seats[0].bare().size() as u32;
        Enumerator {
            nodes: vec![Node { parent: 0, step: Step::Start, seat: 0, own, level: level as u32, standing, rent: 0 }],
            guards: vec![Vec::new(); seats.len()],
            cursor: (0, 0),
            unclosed: [0].into(),
            unsolved: VecDeque::new(),
            stride: 2,
            price: 0,
            made: FxHashMap::default(),
            judged: FxHashMap::default(),
            evaluated: FxHashSet::default(),
            bytes: 0,
            work: 0,
            seats,
            sizes,
            budget,
            batch,
            level,
            last_level,
        }
    }

    pub fn is_finished(&self) -> bool {
        self.level > self.last_level
    }

    /// Does one batch of work. After an error the enumerator must not be used again.
    pub fn step(&mut self, judge: &mut impl Judge) -> Result<(), Stop> {
        self.budget.check()?;
        if !self.unsolved.is_empty() {
            self.solve(judge)
        } else if !self.unclosed.is_empty() {
            let cells: usize = self.seats.iter().map(|seat| seat.classes.count).sum();
            let count = if self.price == 0 { self.batch } else { ((1 << 19) / cells).clamp(2, 1024) };
            let batch: Vec<NodeId> = self.unclosed.drain(..count.min(self.unclosed.len())).collect();
            self.judge_prefixes(&batch, judge)?;
            self.close(&batch, judge)
        } else if self.nodes.get(self.cursor.0).is_some_and(|node| (node.level as usize) < self.level) {
            self.extend(judge)
        } else {
            self.level += 1;
            self.cursor = (0, 0);
            Ok(())
        }
    }

    fn ancestry(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |&node| (node > 0).then(|| self.nodes[node as usize].parent))
    }

    fn is_hopeless(&self, node: NodeId, judge: &impl Judge) -> bool {
        self.ancestry(node).any(|node| match &self.nodes[node as usize].standing {
            Standing::Unjudged => false,
            Standing::Hopeless => true,
            Standing::Open { outlook, .. } => !judge.still_wants(outlook.score),
        })
    }

    fn forget_unreached(&self, profile: &mut Profile, outlook: &Outlook) -> Result<(), Stop> {
        if let Some(reached) = &outlook.reached {
            let mut meaning = profile.meanings.pop().expect("an open list");
            meaning.machine = meaning.machine.within(reached, self.seats[profile.closed].kind.recall, self.budget)?;
            profile.meanings.push(meaning);
        }
        Ok(())
    }

    /// Ancestors are judged first, so a node's cells are numbered the same whenever it is rebuilt after its own turn.
    fn profile(&self, node: NodeId) -> Result<Profile, Stop> {
        let mut profile = Profile::default();
        for node in self.ancestry(node).collect::<Vec<_>>().into_iter().rev() {
            let Node { step, seat: index, standing, .. } = &self.nodes[node as usize];
            let (index, seat) = (*index as usize, &self.seats[*index as usize]);
            match *step {
                Step::Start => profile.open(seat, self.budget)?,
                Step::Close(last) => {
                    profile.close(&self.seats[index - 1], last, self.budget)?;
                    profile.open(seat, self.budget)?;
                }
                Step::Rule { size, guard, play } => {
                    let (guards, (play, enabled)) =
                        (&self.guards[index][size as usize - 1], &seat.plays[play as usize]);
                    let matcher = guards.matcher(guard as usize).expect("a guard that was used");
                    profile.meanings[index] =
                        profile.meanings[index].then(matcher, (play, enabled), true, self.budget)?;
                    profile.lists[index]
                        .rules
                        .push(Rule { guard: guards.guard(guard as usize), distribution: play.clone() });
                }
            }
            if let Standing::Open { outlook, .. } = standing {
                self.forget_unreached(&mut profile, outlook)?;
            }
        }
        Ok(profile)
    }

    /// Adds a node of this level, unless one with its meaning leaves as much room.
    fn add(&mut self, parent: NodeId, step: Step, print: u128) -> Result<Option<NodeId>, Stop> {
        let Node { seat, own, .. } = self.nodes[parent as usize];
        let (seat, own) = match step {
            Step::Rule { size, .. } => (seat, own + size),
            _ => (seat + 1, self.seats[seat as usize + 1].bare().size() as u32),
        };
        match self.made.entry(print) {
            Entry::Occupied(least) if *least.get() <= own => return Ok(None),
            entry => entry.insert_entry(own),
        };
        self.nodes.push(Node {
            parent,
            step,
            seat,
            own,
            level: self.level as u32,
            standing: Standing::Unjudged,
            rent: 0,
        });
        self.bytes += 2 * size_of::<Node>() + 80;
        hold_half(self.budget, self.bytes)?;
        Ok(Some(self.nodes.len() as NodeId - 1))
    }

    /// Adds one rule to some nodes of lower levels.
    fn extend(&mut self, judge: &impl Judge) -> Result<(), Stop> {
        let mut tasks = Vec::new();
        while let Some(node) = self.nodes.get(self.cursor.0).filter(|node| (node.level as usize) < self.level) {
            let (seat, size) = (node.seat as usize, self.level - node.level as usize);
            let mut count = 0;
            if node.own as usize + size <= self.sizes.each
                && !matches!(node.standing, Standing::Open { twin: true, .. })
                && !self.is_hopeless(self.cursor.0 as NodeId, judge)
            {
                for size in self.guards[seat].len() + 1..=size {
                    let guards = self.seats[seat].guards(size, self.budget)?;
                    self.work += (guards.count() * (200 + self.seats[seat].classes.count / 16)) as u64;
                    self.guards[seat].push(guards);
                }
                count = self.guards[seat][size - 1].count();
            }
            let guards = self.cursor.1..count.min(self.cursor.1 + CHUNK);
            let parent = self.cursor.0 as NodeId;
            self.cursor = if guards.end < count { (self.cursor.0, guards.end) } else { (self.cursor.0 + 1, 0) };
            tasks.extend((!guards.is_empty()).then_some((parent, guards)));
            if tasks.len() >= (TASKS * 1024 / self.seats[seat].classes.count).clamp(4, TASKS) {
                break;
            }
        }
        let children = tasks.par_iter().map(|(parent, guards)| self.children(*parent, guards.clone(), judge));
        for ((parent, guards), children) in tasks.iter().zip(children.collect::<Result<Vec<_>, Stop>>()?) {
            let seat = &self.seats[self.nodes[*parent as usize].seat as usize];
            let cells = seat.classes.count * if seat.kind.recall { 64 } else { 1 };
            self.work += (guards.len() * seat.plays.len() * (8 + cells / 64) + children.len() * (100 + cells)) as u64;
            for Child { step, print, may_close } in children {
                let node = self.add(*parent, step, print)?;
                self.unclosed.extend(node.filter(|_| may_close));
            }
        }
        Ok(())
    }

    fn children(&self, parent: NodeId, range: std::ops::Range<usize>, judge: &impl Judge) -> Result<Vec<Child>, Stop> {
        self.budget.check()?;
        let (node, profile) = (&self.nodes[parent as usize], self.profile(parent)?);
        let (index, size) = (node.seat as usize, self.level - node.level as usize);
        let (seat, meaning) = (&self.seats[index], &profile.meanings[index]);
        let earlier = fingerprint(&&profile.meanings[..index]);
        let may_grow = self.level < self.last_level && node.own as usize + size < self.sizes.each;
        let open = set_of(seat.classes.count, |class| meaning.machine.labels[class] == UNDECIDED);
        let losses = judge.losses(index).map(|(table, room)| (table, room - table.of(seat, &meaning.machine)));
        let (mut decided, mut rest, mut children) = (open.clone(), open.clone(), Vec::new());
        for guard in range {
            let Some(matcher) = self.guards[index][size - 1].matcher(guard) else { continue };
            if seat.classes.count > 4096 {
                self.budget.check()?;
            }
            for (number, (play, enabled)) in seat.plays.iter().enumerate() {
                let mut may_close = true;
                if !seat.kind.recall {
                    let words = open.as_slice().iter().zip(matcher.cells.as_slice()).zip(enabled.as_slice());
                    decided.as_mut_slice().iter_mut().zip(words).for_each(|(word, ((a, b), c))| *word = a & b & c);
                    if decided.is_clear() {
                        continue;
                    }
                }
                if let Some((table, room)) = losses {
                    let Some(room) = table.left(room, number, &decided) else { continue };
                    rest.clone_from(&open);
                    rest.difference_with(&decided);
                    may_close = table.may_close(seat, room, &rest);
                }
                if may_close || may_grow {
                    let longer = meaning.then(matcher, (play, enabled), true, self.budget)?;
                    let print = fingerprint(&(earlier, &longer));
                    let is_new = self.made.get(&print).is_none_or(|&own| own > node.own + size as u32);
                    let step = Step::Rule { size: size as u32, guard: guard as u32, play: number as u32 };
                    children.extend((is_new && longer.machine != meaning.machine).then_some(Child {
                        step,
                        print,
                        may_close,
                    }));
                }
            }
        }
        Ok(children)
    }

    /// Judges those of `nodes` and their ancestors that are due, from the top down.
    fn judge_prefixes(&mut self, nodes: &[NodeId], judge: &impl Judge) -> Result<(), Stop> {
        loop {
            let is_due = |node: &Node| matches!(node.standing, Standing::Unjudged) && node.rent >= self.price;
            let hopeful = nodes.iter().filter(|&&node| !self.is_hopeless(node, judge));
            let mut round: Vec<NodeId> = hopeful
                .filter_map(|&node| self.ancestry(node).filter(|&id| is_due(&self.nodes[id as usize])).last())
                .collect();
            round.sort_unstable();
            round.dedup();
            if round.is_empty() {
                return Ok(());
            }
            let outlook = |&node: &NodeId| {
                let mut profile = self.profile(node)?;
                let Some(mut outlook) = judge.outlook(&profile)? else { return Ok(None) };
                outlook.reached.take_if(|reached| reached.is_full());
                self.forget_unreached(&mut profile, &outlook)?;
                Ok(Some((Box::new(outlook), fingerprint(&profile.meanings))))
            };
            for (&node, found) in round.iter().zip(round.par_iter().map(outlook).collect::<Result<Vec<_>, Stop>>()?) {
                let node = &mut self.nodes[node as usize];
                node.standing = found.map_or(Standing::Hopeless, |(outlook, print)| {
                    let twin =
                        self.judged.get(&print).is_some_and(|&(level, own)| level <= node.level && own <= node.own);
                    self.judged.entry(print).or_insert((node.level, node.own));
                    self.bytes += 160 + outlook.reached.as_ref().map_or(0, |reached| reached.len() / 8);
                    Standing::Open { outlook, twin }
                });
            }
        }
    }

    /// Gives last rules to the open lists of `nodes`.
    fn close(&mut self, nodes: &[NodeId], judge: &impl Judge) -> Result<(), Stop> {
        let closings = |&node: &NodeId| {
            let (open, index) = (self.profile(node)?, self.nodes[node as usize].seat as usize);
            let (seat, mut all) = (&self.seats[index], Vec::new());
            for &last in seat.last_actions() {
                let mut profile = open.clone();
                profile.close(seat, last, self.budget)?;
                let machine = &profile.meanings[index].machine;
                let (loss, room) =
                    judge.losses(index).map_or((0.0, 0.0), |(table, room)| (table.of(seat, machine), room));
                if loss <= room {
                    all.push((last, fingerprint(&profile.meanings), Unsolved { node, loss, profile }));
                }
            }
            Ok(all)
        };
        let hopeful = nodes.par_iter().filter(|&&node| !self.is_hopeless(node, judge));
        for (last, print, closed) in hopeful.map(closings).collect::<Result<Vec<_>, Stop>>()?.into_iter().flatten() {
            if closed.profile.closed < self.seats.len() {
                let next = self.add(closed.node, Step::Close(last), print)?;
                self.unclosed.extend(next);
            } else if self.evaluated.insert(print) {
                self.bytes += 40;
                self.unsolved.push_back(closed);
            }
        }
        self.unsolved.make_contiguous().sort_by(|a, b| a.loss.total_cmp(&b.loss));
        Ok(())
    }

    /// Has the next few closed lists evaluated, and charges the work to their prefixes.
    fn solve(&mut self, judge: &mut impl Judge) -> Result<(), Stop> {
        let room = judge.losses(self.seats.len() - 1).map_or(0.0, |(_, room)| room);
        self.unsolved.truncate(self.unsolved.partition_point(|list| list.loss <= room));
        let count = if self.price == 0 { self.unsolved.len() } else { self.stride.min(self.unsolved.len()) };
        let mut batch: Vec<Unsolved> = self.unsolved.drain(..count).collect();
        batch.retain(|list| !self.is_hopeless(list.node, judge));
        let (nodes, before): (Vec<NodeId>, _) = (batch.iter().map(|list| list.node).collect(), self.budget.spent());
        let findings = batch.into_par_iter().map(|list| judge.evaluate(list.profile));
        let findings = findings.collect::<Result<Vec<_>, Stop>>()?;
        self.budget.spend(nodes.len() * 3000);
        if let Some(each) = (self.budget.spent() - before).checked_div(nodes.len() as u64) {
            self.stride = ((BATCH_WORK / each) as usize).clamp(2, 2 * self.stride).next_multiple_of(2);
            for node in nodes.iter().flat_map(|&node| self.ancestry(node)).collect::<Vec<_>>() {
                self.nodes[node as usize].rent += each;
            }
        }
        findings.into_iter().flatten().try_for_each(|finding| judge.accept(finding))
    }
}
