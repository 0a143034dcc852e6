//! A coalition's members sorted by how they play, and the rules about declared strategies that need the state space.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::sight::Sight;
use super::{Checked, Checker, Gap, Visible};
use crate::budget::{Budget, Stop};
use crate::diagnostic::{Diagnostic, Span, listing};
use crate::game::{ActionId, Move, PlayerId, StateId};
use crate::objective::Objective;
use crate::program::{Bounds, Coalition, Declared};
use crate::search::{Kind, Member, Seat, Sizes};
use crate::strategy::{Applied, Follower, Guard, Machine, Rule, Strategy, UNDECIDED, apply};

const MAX_SIZE: usize = 10_000;
const SHOWN_DEAD_RULES: usize = 20;

#[derive(Default)]
pub struct Team {
    pub declared: Vec<(Arc<Declared>, Sight)>,
    pub searched: Vec<(Member, Sight)>,
    pub unrestricted: Vec<PlayerId>,
    pub bounds: Option<Bounds>,
}

impl Team {
    pub fn followers(&self) -> impl Iterator<Item = Follower<'_>> {
        self.declared.iter().map(|(own, sight)| Follower {
            player: own.player,
            classes: &sight.classes,
            strategy: &own.strategy,
        })
    }

    /// The searched members with `lists`, each with the names of its atoms.
    pub fn found<'f>(&'f self, lists: &'f [Strategy]) -> impl Iterator<Item = (Follower<'f>, &'f [String])> {
        self.searched.iter().zip(lists).map(|((member, sight), strategy)| {
            (Follower { player: member.player, classes: &sight.classes, strategy }, &sight.names[..])
        })
    }

    /// The declared members, and the searched ones with `lists`.
    pub fn following<'f>(&'f self, lists: &'f [Strategy]) -> Vec<Follower<'f>> {
        self.followers().chain(self.found(lists).map(|(follower, _)| follower)).collect()
    }

    /// Whether it has members, and all follow declared strategies.
    pub fn is_declared(&self) -> bool {
        !self.declared.is_empty() && self.searched.is_empty() && self.unrestricted.is_empty()
    }

    pub fn sizes(&self) -> Sizes {
        let bounds = self.bounds.expect("a search has bounds");
        Sizes { each: bounds.size.unwrap_or(usize::MAX), total: bounds.total.unwrap_or(usize::MAX) }
    }

    /// The searched members, in the plays of `objectives`.
    pub fn seats(&self, objectives: &[&Objective], budget: &Budget) -> Result<Vec<Seat>, Stop> {
        let kind =
            self.bounds.map_or(Kind::default(), |bounds| Kind { recall: bounds.recall, randomised: bounds.randomised });
        self.searched
            .iter()
            .map(|(member, sight)| Seat::new(member.clone(), &sight.classes, kind, objectives, budget))
            .collect()
    }
}

impl Checker<'_> {
    pub(super) fn team(&mut self, coalition: &Coalition) -> Checked<Team> {
        let (mut team, span) = (Team { bounds: coalition.bounds, ..Team::default() }, coalition.span);
        if coalition
            .bounds
            .is_some_and(|bounds| bounds.size.into_iter().chain(bounds.total).all(|size| size > MAX_SIZE))
        {
            return Err(Diagnostic::error(format!("a search may go up to size {MAX_SIZE}")).at(span).into());
        }
        for member in &coalition.members {
            match &member.strategy {
                Some(declared) if declared.hole.is_none() => {
                    let sight = self.sight(member.player, &[], &declared.tests, span)?;
                    self.audit(declared, &sight)?;
                    team.declared.push((declared.clone(), sight));
                }
                sketch if coalition.bounds.is_some() => {
                    team.searched.push(self.searched(member.player, sketch.as_deref(), span)?)
                }
                _ => self.leave_unrestricted(&mut team, member.player),
            }
        }
        Ok(team)
    }

    /// By searched member, what it can see.
    pub(super) fn atoms_of(&self, team: &Team) -> Vec<Visible> {
        let visible = |(member, sight): &(Member, Sight)| Visible {
            player: self.model.players[member.player].clone(),
            atoms: self.properties.observables(member.player).iter().map(|seen| seen.text.clone()).collect(),
            moves_tell: sight.moves_tell,
        };
        team.searched.iter().map(visible).collect()
    }

    /// All players, unrestricted.
    pub(super) fn everybody(&mut self) -> Team {
        let mut team = Team::default();
        self.space.game.players().for_each(|player| self.leave_unrestricted(&mut team, player));
        team
    }

    fn leave_unrestricted(&mut self, team: &mut Team, player: PlayerId) {
        team.unrestricted.push(player);
        if self.properties.atoms_only.get(player) == Some(&true) {
            let name = &self.model.players[player];
            self.notes.insert(format!(
                "player {name} is unrestricted here: it sees the whole state, and ignores its `observe` line"
            ));
        }
    }

    fn searched(&mut self, player: PlayerId, sketch: Option<&Declared>, span: Span) -> Checked<(Member, Sight)> {
        let tests = sketch.map_or(&[][..], |sketch| &sketch.tests);
        let sight = self.sight(player, &self.properties.observables(player), tests, span)?;
        let always = sight.classes.always_enabled();
        let last_actions = if always.is_empty() { self.model.actions_of[player].clone() } else { always };
        if last_actions.is_empty() {
            let error = Diagnostic::error(format!(
                "player `{}` has no named action for a rule to choose",
                self.model.players[player]
            ));
            return Err(error.at(span).help("give its commands labels, as in `[go] x=0 -> …`").into());
        }
        let mut member = Member { player, observables: sight.observables.clone(), last_actions, ..Member::default() };
        if let Some(sketch @ &Declared { hole: Some(hole), .. }) = sketch {
            let mut rules: Vec<Rule> = sketch.strategy.rules.clone();
            for rule in &mut rules {
                rule.guard.for_each_condition(&mut |condition| {
                    *condition = condition.renamed(&|test| sight.observables.len() + test)
                });
            }
            member.tail = rules.split_off(hole);
            member.head = rules;
            if !member.tail.is_empty() {
                self.audit_last_rule(sketch, &sight)?;
            }
        }
        Ok((member, sight))
    }

    fn audit_last_rule(&self, declared: &Declared, sight: &Sight) -> Checked<()> {
        let (always, classes) = (sight.classes.always_enabled(), &sight.classes);
        let (Some(last), Some(&span)) = (declared.strategy.rules.last(), declared.rule_spans.last()) else {
            return Ok(());
        };
        if always.is_empty() || last.actions().any(|action| always.contains(&action)) {
            return Ok(());
        }
        let (acting, enabled) = (classes.acting(), classes.enabling(last.actions()));
        let stuck = classes.class_of.iter().position(|&class| acting[class.index()] && !enabled[class.index()]);
        let name = |&action: &ActionId| &self.model.actions[action];
        let guard = if matches!(last.guard, Guard::History(_)) { "{true}*" } else { "true" };
        Err(Diagnostic::error("the last rule must name an action that is always enabled")
            .at(span)
            .label(format!(
                "`{}` is not enabled in {}",
                name(&last.actions().next().expect("an action")),
                self.space.describe(stuck.unwrap_or(0) as StateId)
            ))
            .note(format!(
                "always enabled: {}",
                listing(always.iter().map(|action| format!("`{}`", name(action))), "and")
            ))
            .help(format!("append `{guard} -> {};`", name(&always[0])))
            .into())
    }

    fn audit(&mut self, declared: &Declared, sight: &Sight) -> Checked<()> {
        self.audit_last_rule(declared, sight)?;
        let rules = &declared.strategy.rules;
        let Ok(machine) = Machine::of(rules, &sight.classes, &self.budget) else { return Ok(()) };
        let deciding: FxHashSet<_> = machine.labels.iter().collect();
        let dead = (0..).zip(&declared.rule_spans[..rules.len() - 1]).filter(|(label, _)| !deciding.contains(label));
        for (label, span) in dead.take(SHOWN_DEAD_RULES) {
            let alone = Machine::of(&rules[label as usize..=label as usize], &sight.classes, &self.budget);
            let why = match alone.is_ok_and(|alone| alone.labels.contains(&0)) {
                true => "an earlier rule decides wherever this one could",
                false => "no reachable state has both its condition and its action",
            };
            self.warnings.push(Diagnostic::warning("this rule can never decide").at(*span).label(why));
        }
        Ok(())
    }

    /// What `followers` leave of `objective`; `None` if there are none.
    pub(super) fn follow(&self, objective: &Objective, followers: &[Follower]) -> Result<Option<Applied>, Stop> {
        (!followers.is_empty()).then(|| apply(objective, &objective.roots, followers, &self.budget)).transpose()
    }

    /// For each follower that has one, the gap with a real choice that is nearest to the start.
    pub(super) fn gaps(&self, applied: &Applied, followers: &[Follower]) -> Vec<Gap> {
        let (objective, game) = (&applied.objective, &self.space.game);
        let gap = |(index, follower): (usize, &Follower)| {
            let chooses = |state: StateId| {
                let (rows, own) = (game.rows(state), |row| game.moves(row)[follower.player]);
                let first = rows.start;
                own(first) != Move::Idle
                    && rows.skip(1).any(|row| own(row) != own(first) || game.moves(row) == game.moves(first))
            };
            let open = |&state: &StateId| {
                applied.deciding[state as usize][index] == UNDECIDED && !objective.goal.ends_at(state)
            };
            let state = objective
                .game()
                .states()
                .filter(open)
                .map(|state| objective.origin(state))
                .find(|&state| chooses(state))?;
            Some(Gap { player: self.model.players[follower.player].clone(), state: self.space.describe(state) })
        };
        followers.iter().enumerate().filter_map(gap).collect()
    }
}
