//! Folds a finite-state controller of many nodes, such as the best policy on a pomdp's beliefs, into a list with few
//! modes. That places the memory where the policy uses it, as SAYNT does (Andriushchenko, Bork, Češka, Junges, Katoen,
//! Macák 2023).
//!
//! Given the next mode for each class and mode, each node is met in some modes. Nodes that are met in the same class
//! and mode must share an action. Annealing seeks next modes under which few visits then get another action than their
//! node's. The list is only a start for local search.

use fastrand::Rng;

use super::entries::{Entry, MemberTables};
use super::family::Family;
use super::lists::list_of;
use crate::belief::ControllerNode;
use crate::budget::{Budget, Stop};
use crate::game::ActionId;
use crate::search::problem::SearchedMember;
use crate::search::tuning::improving::folding as schedule;
use crate::strategy::{ClassSet, Strategy};

struct Folding<'a> {
    member: &'a SearchedMember,
    nodes: &'a [ControllerNode],
    modes: usize,
    /// For each node in which the member has a move: its class in mode 0, and the position of its action among the
    /// member's.
    moves: Vec<Option<(usize, usize)>>,
}

/// The expected visits that want an action in a class with its mode, sorted by those two.
type Wishes = Vec<((usize, usize), f64)>;

impl<'a> Folding<'a> {
    fn new(member: &'a SearchedMember, nodes: &'a [ControllerNode], modes: usize) -> Self {
        let classes = &member.classes;
        let move_of = |node: &ControllerNode| {
            let class = classes.class_of[node.state as usize].index();
            let is_taken =
                |action: &ActionId| node.action.map_or(classes.command_moves().contains(action), |own| own == *action);
            Some((class, classes.enabled.iter().position(|(action, enabled)| enabled[class] && is_taken(action))?))
        };
        Folding { member, nodes, modes, moves: nodes.iter().map(move_of).collect() }
    }

    fn in_mode(&self, class: usize, mode: usize) -> usize {
        class + mode * (self.member.classes.count / self.member.kind.modes)
    }

    /// The wishes if each class has the `next` mode.
    fn wishes(&self, next: &[usize]) -> Wishes {
        let mut arriving = vec![0.0; self.nodes.len() * self.modes];
        let (mut shares, mut wishes) = (arriving.clone(), Vec::new());
        for _ in 0..schedule::PASSES {
            arriving[0] += 1.0;
            for (index, node) in self.nodes.iter().enumerate() {
                let own = index * self.modes..(index + 1) * self.modes;
                let total = arriving[own.clone()].iter().sum::<f64>().max(f64::MIN_POSITIVE);
                own.clone().for_each(|at| shares[at] = std::mem::take(&mut arriving[at]) / total);
                for (mode, share) in shares[own].iter().enumerate().filter(|(_, share)| **share > 0.0) {
                    let after = self.moves[index].map_or(mode, |(class, _)| next[self.in_mode(class, mode)]);
                    for &(to, steps) in &node.successors {
                        arriving[to * self.modes + after] += share * steps;
                    }
                }
            }
        }
        for (at, share) in shares.iter().enumerate().filter(|(_, share)| **share > 0.0) {
            let (node, mode) = (at / self.modes, at % self.modes);
            let wish = |(class, action)| ((self.in_mode(class, mode), action), share * self.nodes[node].visits);
            wishes.extend(self.moves[node].map(wish));
        }
        wishes.sort_by_key(|wish| wish.0);
        let sum = |same: &[(_, f64)]| (same[0].0, same.iter().map(|wish| wish.1).sum());
        wishes.chunk_by(|a, b| a.0 == b.0).map(sum).collect()
    }

    /// The visits that are outvoted in their class, plus a `price` for each change of the mode.
    fn cost(&self, next: &[usize], wishes: &Wishes, price: f64) -> f64 {
        let of_class = |own: &[((usize, usize), f64)]| {
            let (class, visits) = (own[0].0.0, own.iter().map(|wish| wish.1));
            let changes = next[class] != self.member.classes.mode_of(class).index();
            visits.clone().sum::<f64>() - visits.fold(0.0, f64::max) + if changes { price } else { 0.0 }
        };
        wishes.chunk_by(|a, b| a.0.0 == b.0.0).map(of_class).sum()
    }

    /// The next mode of each class, and the wishes under those.
    fn anneal(&self, price: f64, rng: &mut Rng, budget: &Budget) -> Result<(Vec<usize>, Wishes), Stop> {
        let classes = &self.member.classes;
        let mut next = Vec::from_iter((0..classes.count).map(|class| classes.mode_of(class).index()));
        let mut wishes = self.wishes(&next);
        let mut cost = self.cost(&next, &wishes, price);
        let steps = schedule::steps(self.nodes.len());
        for step in 0..steps {
            budget.check()?;
            let Some(&((class, _), _)) = rng.choice(&wishes) else { break };
            let before = std::mem::replace(&mut next[class], rng.usize(..self.modes));
            let changed = self.wishes(&next);
            let new = self.cost(&next, &changed, price);
            if new < cost - price * schedule::temperature(step as f64 / steps as f64) * rng.f64().ln() {
                (wishes, cost) = (changed, new);
            } else {
                next[class] = before;
            }
        }
        Ok((next, wishes))
    }
}

/// Some lists for `member` that imitate the controller with these `nodes`. None is larger than `size`.
pub fn folded(
    member: &SearchedMember,
    nodes: &[ControllerNode],
    size: usize,
    budget: &Budget,
) -> Result<Vec<Strategy>, Stop> {
    let tables = MemberTables::of(std::slice::from_ref(member), budget)?;
    let (own, mut rng, mut lists) = (&tables[0], Rng::with_seed(0), Vec::new());
    for (modes, price) in schedule::attempts(member.kind.modes).filter(|_| !nodes.is_empty()) {
        let (next, wishes) = Folding::new(member, nodes, modes).anneal(price, &mut rng, budget)?;
        let wanted = |class: usize, entry: Entry| {
            let rule = own.consequent(class, entry).filter(|_| own.distribution(entry).is_some())?;
            let action = member.deterministic(rule.distribution.support().next()?)?.index();
            let wish = wishes.binary_search_by_key(&(class, action), |wish| wish.0).ok()?;
            (rule.next_mode.unwrap_or(member.classes.mode_of(class)).index() == next[class]).then_some(wishes[wish].1)
        };
        let table = Family::new(&tables, []).pick(|_, class, entry| -wanted(class, entry).unwrap_or(0.0));
        let table = table.expect("some list writes a table");
        let mut wanting = vec![ClassSet::with_capacity(member.classes.count); own.entry_count()];
        for &((class, _), _) in wishes.iter().filter(|wish| wish.1 > price) {
            table.entries(0, class).iter().for_each(|&entry| wanting[entry as usize].insert(class));
        }
        let list = list_of(own, wanting, size, budget)?;
        lists.extend(
            list.filter(|list| !lists.contains(list) && list.rules.iter().all(|rule| member.could_write(rule))),
        );
    }
    Ok(lists)
}
