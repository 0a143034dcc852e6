//! A coalition member whose list is searched for: the classes that matter to it, the action distributions that its
//! rules may have, and the rules that a sketch gives it.
//!
//! A class matters only if a play of the objective can come there and, without recall or modes, if the member then has
//! a choice. Lists that agree on those classes have one value, so all other classes are merged.
//!
//! With modes, each class comes once for each mode, and each distribution once more for each mode that it may set. The
//! lists are then searched on the game that [`with_modes_of`] gives.

mod lists;
mod players;
mod spec;

use std::collections::BTreeSet;

use index_vec::IndexVec;

use super::pool::{GuardPool, GuardsOfSize};
use crate::budget::{Budget, Stop};
use crate::game::{ActionDistribution, ActionId, Consequent, Mode, PlayerId, StateId, set_of};
use crate::number::Rational;
use crate::objective::Objective;
use crate::search::tuning::Tuning;
use crate::solve::Side;
use crate::strategy::total::with_several_moves;
use crate::strategy::{Atom, ClassId, ClassSet, Classes, Condition, Guard, ModeSetter, Rule, Strategy, with_modes};

pub use players::SearchedPlayer;
pub use spec::{MemberSpec, StrategyKind};

/// Every set of two or more actions of a state is the support of a coin, so their number must be small.
const MAX_COIN_ACTIONS: usize = 12;

index_vec::define_index_type! {
    /// One of a member's [`SearchedMember::distributions`].
    pub struct DistributionId = u32;
}

/// The right-hand side of a rule that the search may write.
pub struct EnabledDistribution {
    pub distribution: ActionDistribution,
    pub next_mode: Option<Mode>,
    /// The classes in which its whole support is enabled.
    pub enabled: ClassSet,
}

impl EnabledDistribution {
    #[inline]
    pub fn consequent(&self) -> Consequent<'_> {
        Consequent { distribution: &self.distribution, next_mode: self.next_mode }
    }
}

pub struct SearchedMember {
    spec: MemberSpec,
    pub kind: StrategyKind,
    /// The classes that matter. An action counts as enabled only where the member has a choice.
    pub classes: Classes,
    /// The classes in which the member has a choice.
    pub choosing: ClassSet,
    /// First the deterministic distributions, one for each move; then a fair coin for each support. In both parts,
    /// those that keep the mode come first, and then those that set each mode in turn.
    pub distributions: IndexVec<DistributionId, EnabledDistribution>,
    /// For each action, the distribution that always takes it and keeps the mode.
    deterministic: IndexVec<ActionId, Option<DistributionId>>,
    /// What only a last rule or a given rule may do: the fair picks, and then each command that is no move.
    unsearched: Vec<EnabledDistribution>,
    column_count: usize,
    /// The rules that may be last. Those for [`MemberSpec::last_after_command`] come last.
    last: Vec<Rule>,
    /// Whether other players may move at the same time, so that a fair pick is a coin that they do not see.
    pub is_concurrent: bool,
    pool: GuardPool,
    /// Whether it stands for all members of a `symmetric` coalition.
    pub is_symmetric: bool,
    /// The other players who follow its list, each with the class that it has in each state.
    copies: Vec<(PlayerId, Classes)>,
}

/// The members of `set`, in order.
#[inline]
pub fn class_ids(set: &ClassSet) -> impl Iterator<Item = ClassId> {
    set.ones().map(ClassId::new)
}

/// A fair coin over each set of two or more actions that are enabled together in some class, smallest sets first.
fn fair_coins(classes: &Classes) -> Result<Vec<ActionDistribution>, Stop> {
    let together = |class| classes.enabled.iter().filter(|(_, set)| set[class]).map(|(&action, _)| action).collect();
    let mut supports = BTreeSet::new();
    for actions in (0..classes.count).map(together).collect::<BTreeSet<Vec<ActionId>>>() {
        if actions.len() > MAX_COIN_ACTIONS {
            return Err(Stop::Limit(format!("coins are searched only among {MAX_COIN_ACTIONS} actions of one state")));
        }
        for subset in (0u32..1 << actions.len()).filter(|subset| subset.count_ones() > 1) {
            let support: Vec<_> = (0..actions.len()).filter(|i| subset >> i & 1 == 1).map(|i| actions[i]).collect();
            supports.insert((support.len(), support));
        }
    }
    let fair = |count: usize| Rational::ONE / Rational::from(count);
    Ok(supports
        .into_iter()
        .map(|(count, support)| ActionDistribution::Coin(support.into_iter().map(|a| (a, fair(count))).collect()))
        .collect())
}

fn picks_fairly(rule: &Rule) -> bool {
    rule.distribution == ActionDistribution::Uniform
}

/// The game on which the lists of `members` are memoryless, unless that is `objective` itself.
pub fn with_modes_of<'m>(
    objective: &Objective,
    members: impl IntoIterator<Item = &'m SearchedMember>,
    budget: &Budget,
) -> Result<Option<Objective<'static>>, Stop> {
    let setters = Vec::from_iter(members.into_iter().filter(|member| member.has_modes()).map(|member| ModeSetter {
        player: member.player(),
        classes: &member.classes,
        acting: &member.choosing,
        count: member.kind.modes,
    }));
    (!setters.is_empty()).then(|| with_modes(objective, &setters, budget)).transpose()
}

impl SearchedMember {
    /// Keeps those of the member's classes in the model, `all`, that matter in the plays of `objective`.
    pub fn new(
        mut spec: MemberSpec,
        all: &Classes,
        kind: StrategyKind,
        objective: &Objective,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let (mut reached, mut choosing) = (ClassSet::with_capacity(all.count), ClassSet::with_capacity(all.count));
        let (acting, several) = (all.acting(), with_several_moves(all));
        let is_safe_last = |&action| several.is_subset(&all.enabling(&ActionDistribution::Action(action)));
        spec.is_total &=
            !spec.tail.is_empty() || !spec.last_actions.iter().chain(&spec.last_after_command).all(is_safe_last);
        // A total list must decide even where no play comes.
        if spec.is_total {
            (reached, choosing) = (several.clone(), several);
        }
        let (game, arena) = (objective.game(), objective.coalition_game(&objective.roots, &[], Side::Max, budget)?);
        let is_seen =
            |&&state: &&StateId| !objective.goal.ends_at(state) && !objective.intermediate.contains(state as usize);
        for (step, &state) in arena.states().iter().filter(is_seen).enumerate() {
            budget.tick(step)?;
            let class = all.class_of[objective.origin(state) as usize].index();
            reached.insert(class);
            if acting[class] && !choosing[class] && (kind.modes > 1 || objective.choice_count(spec.player, state) > 1) {
                choosing.insert(class);
            }
        }
        // All other classes become one, the last. It copies the atoms of the first, so it tells no conditions apart.
        let mut kept: Vec<ClassId> = class_ids(if kind.recall { &reached } else { &choosing }).collect();
        let others = ClassId::new(kept.len());
        let mut renumbered: IndexVec<ClassId, ClassId> = vec![others; all.count].into();
        kept.iter().enumerate().for_each(|(new, &old)| renumbered[old] = ClassId::new(new));
        kept.push(kept.first().copied().unwrap_or(ClassId::new(0)));
        // The state in which the opponents pick a case stands for one more state than the model has.
        let class_of = all.class_of.iter().map(|&old| renumbered[old]).chain([others]).collect();
        let choosing = set_of(kept.len(), |new| new < others.index() && choosing[kept[new].index()]);
        let mut classes = all.select(&kept, class_of, &choosing, kind.modes, budget)?;
        // With recall, a rule that names a command to no effect can be the shortest way to allow a last rule.
        let frees_last_rule = |action: &ActionId| {
            kind.recall && !spec.last_after_command.is_empty() && all.command_moves().contains(action)
        };
        classes.enabled.retain(|action, set| !set.is_clear() || frees_last_rule(action));
        Ok(SearchedMember { is_concurrent: game.is_concurrent(), ..SearchedMember::with_classes(spec, classes, kind)? })
    }

    /// A member to whom all of `classes` matter, and who moves alone.
    pub fn with_classes(spec: MemberSpec, classes: Classes, kind: StrategyKind) -> Result<Self, Stop> {
        let actions = classes.enabled.keys().copied();
        let coins = if kind.randomised { fair_coins(&classes)? } else { Vec::new() };
        let with_enabled = |distribution: ActionDistribution, next_mode| EnabledDistribution {
            enabled: classes.enabling(&distribution),
            distribution,
            next_mode,
        };
        let with_each_mode = |all: Vec<ActionDistribution>| {
            let with = |next_mode| all.iter().map(move |own| with_enabled(own.clone(), next_mode));
            Vec::from_iter(kind.next_modes().flat_map(with))
        };
        let moves = actions.clone().map(ActionDistribution::Action).collect();
        let distributions = [moves, coins].into_iter().flat_map(with_each_mode).collect();
        let mut deterministic = IndexVec::from(vec![None; actions.clone().last().map_or(0, |last| last.index() + 1)]);
        actions.enumerate().for_each(|(index, action)| deterministic[action] = Some(DistributionId::new(index)));
        let (choosing, pool) = (classes.acting(), GuardPool::default());
        let is_other_command = |rule: &&Rule| {
            matches!(rule.distribution, ActionDistribution::Action(own) if !classes.enabled.contains_key(&own))
                && !classes.enabling(&rule.distribution).is_clear()
        };
        let others = spec.head.iter().chain(&spec.tail).filter(is_other_command);
        let mut unsearched = with_each_mode(vec![ActionDistribution::Uniform]);
        unsearched.extend(others.map(|rule| with_enabled(rule.distribution.clone(), rule.next_mode)));
        let pure = |actions: &[ActionId]| Vec::from_iter(actions.iter().copied().map(ActionDistribution::Action));
        let fair_pick = (kind.fallback || spec.last_actions.is_empty()).then_some(ActionDistribution::Uniform);
        let ends = [pure(&spec.last_actions), Vec::from_iter(fair_pick), pure(&spec.last_after_command)].concat();
        let last_rules = |distribution: ActionDistribution| {
            let rule = Rule::new(Guard::always(kind.recall), distribution);
            kind.next_modes().map(move |next_mode| Rule { next_mode, ..rule.clone() })
        };
        let last: Vec<Rule> = match spec.tail.last() {
            Some(given) => vec![given.clone()],
            None => ends.into_iter().flat_map(last_rules).collect(),
        };
        let takes_only_moves = unsearched.len() == kind.next_modes().count() && !last.iter().any(picks_fairly);
        let moves = classes.enabled.len() * kind.next_modes().count();
        let column_count = moves + if takes_only_moves { 0 } else { unsearched.len() };
        Ok(SearchedMember {
            spec,
            kind,
            classes,
            choosing,
            distributions,
            deterministic,
            unsearched,
            last,
            column_count,
            is_concurrent: false,
            pool,
            is_symmetric: false,
            copies: Vec::new(),
        })
    }

    /// A member of the same kind and in the same game, whose list other players follow too, each by its own classes.
    pub fn shared(&self, spec: MemberSpec, classes: Classes, copies: Vec<(PlayerId, Classes)>) -> Result<Self, Stop> {
        let alone = SearchedMember::with_classes(spec, classes, self.kind)?;
        Ok(SearchedMember { is_concurrent: self.is_concurrent, is_symmetric: true, copies, ..alone })
    }

    /// Whether several players follow its list.
    pub fn is_shared(&self) -> bool {
        !self.copies.is_empty()
    }

    pub fn spec(&self) -> &MemberSpec {
        &self.spec
    }

    pub fn player(&self) -> PlayerId {
        self.spec.player
    }

    /// The number of atoms that the search may use.
    pub fn atom_count(&self) -> usize {
        self.spec.atom_count
    }

    /// The atoms that the search may use.
    pub fn atoms(&self) -> &[Atom] {
        &self.classes.atoms()[..self.spec.atom_count]
    }

    /// The class of a state of `objective`.
    #[inline]
    pub fn class_of(&self, objective: &Objective, state: StateId) -> ClassId {
        self.classes.class_in(objective, self.player(), state)
    }

    pub fn has_modes(&self) -> bool {
        self.kind.modes > 1
    }

    /// Whether the rules of its sketch name a mode.
    pub fn is_given_modes(&self) -> bool {
        self.given_rules().flat_map(Rule::modes).next().is_some()
    }

    /// The conditions of size 1 that the search may use.
    pub fn leaves(&self) -> Vec<Condition> {
        let tests = (0..self.atom_count()).map(Condition::Atom).chain(self.kind.usable_modes().map(Condition::Mode));
        [Condition::True].into_iter().chain(tests).collect()
    }

    /// The guards of `size` that the search may use. They are made on demand and kept for all searches for this member,
    /// which must therefore have one `tuning`.
    pub fn guards(&self, size: usize, tuning: &Tuning, budget: &Budget) -> Result<GuardsOfSize, Stop> {
        let leaves = &self.leaves();
        if self.kind.recall {
            self.pool.expressions(&self.classes, leaves, size, tuning, budget).map(GuardsOfSize::History)
        } else {
            self.pool.conditions(&self.classes, leaves, size, tuning, budget).map(GuardsOfSize::State)
        }
    }

    /// The number of its deterministic distributions. Without modes, that is one for each action.
    pub fn action_count(&self) -> usize {
        self.classes.enabled.len() * self.kind.next_modes().count()
    }

    /// The distribution that always takes `action`. `None` if the member never has that action to choose.
    #[inline]
    pub fn deterministic(&self, action: ActionId) -> Option<DistributionId> {
        *self.deterministic.get(action)?
    }

    /// The distribution that does what `rule` does, if that takes one of the member's moves.
    pub fn move_of(&self, rule: &Rule) -> Option<DistributionId> {
        let ActionDistribution::Action(action) = rule.distribution else { return None };
        let part = self.kind.next_modes().position(|own| own == rule.next_mode)?;
        Some(self.deterministic(action)? + part * self.classes.enabled.len())
    }

    /// Whether two distributions can replace each other in any rule, and leave every rule deciding where it did.
    pub fn are_interchangeable(&self, one: &ActionDistribution, other: &ActionDistribution) -> bool {
        self.classes.enabling(one) == self.classes.enabling(other)
            && self.frees_last_rule(one) == self.frees_last_rule(other)
    }

    /// Whether the distribution `id` is [interchangeable](Self::are_interchangeable) with a coin over one action more.
    pub fn has_larger_support(&self, id: DistributionId) -> bool {
        let EnabledDistribution { distribution, enabled, .. } = &self.distributions[id];
        let can_join = |other: &EnabledDistribution| {
            enabled.is_subset(&other.enabled)
                && other.distribution.support().all(|new| distribution.support().all(|own| own != new))
                && (self.frees_last_rule(distribution) || !self.frees_last_rule(&other.distribution))
        };
        self.kind.randomised && !enabled.is_clear() && self.distributions.iter().take(self.action_count()).any(can_join)
    }

    /// `list` with the largest interchangeable coin in each searched rule that has one.
    pub fn with_largest_supports(&self, list: &Strategy) -> Strategy {
        let mut list = list.clone();
        for at in self.searched_rules(list.rules.len()) {
            let own = &mut list.rules[at].distribution;
            let covers = |other: &&ActionDistribution| {
                own.support().all(|action| other.support().any(|other| other == action))
                    && self.are_interchangeable(own, other)
            };
            let coins = self.distributions.iter().map(|entry| &entry.distribution).filter(|own| own.is_randomised());
            if let Some(largest) = coins.rev().find(covers) {
                *own = largest.clone();
            }
        }
        list
    }

    pub fn rule(&self, guard: Guard, distribution: DistributionId) -> Rule {
        Rule::of(guard, self.distributions[distribution].consequent())
    }

    /// What only a last rule or a given rule may do. The first is the fair pick that keeps the mode.
    #[inline]
    pub fn unsearched(&self) -> &[EnabledDistribution] {
        &self.unsearched
    }

    /// The columns of a [`CostTable`](super::CostTable): one for each action and then, unless its lists name nothing
    /// but moves, one for each of [`Self::unsearched`]. They are numbered on from the actions.
    pub fn columns(&self) -> impl ExactSizeIterator<Item = DistributionId> + Clone + use<> {
        (0..self.column_count).map(DistributionId::new)
    }

    /// The column of `distribution`. A coin has that of its first action.
    pub fn column_of(&self, distribution: &ActionDistribution) -> Option<DistributionId> {
        match self.unsearched.iter().position(|own| own.distribution == *distribution) {
            Some(position) => self.columns().nth(self.action_count() + position),
            None => self.deterministic(distribution.support().next()?),
        }
    }

    /// What a column stands for.
    #[inline]
    pub fn column(&self, column: DistributionId) -> &EnabledDistribution {
        match column.index().checked_sub(self.action_count()) {
            Some(position) => &self.unsearched[position],
            None => &self.distributions[column],
        }
    }

    /// The columns that are enabled in `class`.
    pub fn columns_in(&self, class: ClassId) -> impl Iterator<Item = DistributionId> {
        self.columns().filter(move |&column| self.column(column).enabled[class.index()])
    }

    /// Whether a list may end in the fair pick.
    pub fn may_pick_fairly(&self) -> bool {
        self.last.iter().any(picks_fairly)
    }

    /// Whether a searched or a given rule may throw a coin. The fair pick counts only in a concurrent game. Where the
    /// players take turns it is no better than the best choice, and nothing that bounds lists need know of it.
    pub fn has_coins(&self) -> bool {
        self.kind.randomised
            || self.given_rules().any(|rule| rule.distribution.coin().is_some())
            || self.is_concurrent && self.may_pick_fairly()
    }

    /// Whether it has neither recall nor [coins](Self::has_coins).
    pub fn is_memoryless_deterministic(&self) -> bool {
        !self.kind.recall && !self.has_coins()
    }
}
