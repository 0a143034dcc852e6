//! What is left of the game once a coalition's lists are known, declared or found: the ground that explanations,
//! simulations and exports share.

use std::sync::Arc;

use smallvec::SmallVec;

use super::coalition::Team;
use super::query::aim;
use super::{Act, Checked, Checker, Found, Start, Step};
use crate::budget::Stop;
use crate::diagnostic::{Diagnostic, Span};
use crate::explore::{Failure, StateSpace};
use crate::game::{Move, Moves, PlayerId, RowId, StateId, StateSet};
use crate::number::to_float;
use crate::objective::Objective;
use crate::program::{Coalition, Declared, Formula, FormulaKind, Member, Model, Query};
use crate::solve::Side;
use crate::strategy::{Applied, Follower, Label, Rule, Strategy, apply};

/// A player and the list that it follows.
pub struct Part {
    pub player: PlayerId,
    pub strategy: Strategy,
    pub spelled: Found,
}

pub struct Stage<'a> {
    pub model: &'a Model,
    pub space: &'a StateSpace,
    pub objective: Objective<'static>,
    pub parts: Vec<Part>,
    /// The declared labels, each with the model's states in which it holds.
    pub labels: Vec<(String, StateSet)>,
    /// By state and part.
    deciding: Vec<SmallVec<[Label; 2]>>,
}

/// A query's coalition, with the lists of its searched members.
#[derive(Default)]
pub(super) struct Cast {
    pub team: Team,
    pub lists: Vec<Strategy>,
    /// What a user must be told if the lists are not as good as any from every initial state.
    pub caveat: Option<String>,
}

impl Cast {
    /// Each with the names of its atoms.
    pub fn followers(&self) -> Vec<(Follower<'_>, &[String])> {
        let declared = self.team.followers().zip(self.team.declared.iter().map(|(_, sight)| &sight.names[..]));
        declared.chain(self.team.found(&self.lists)).collect()
    }

    /// The side that makes all the choices that the lists leave, unless two sides share them.
    pub fn chooser(&self, query: &Query, players: usize) -> Option<Side> {
        let side = aim(query).0;
        match self.team.unrestricted.len() {
            0 => Some(side.other()),
            all if all == players => Some(side),
            _ => None,
        }
    }
}

/// `coalition`, in which the players of `strategies` follow those.
pub(super) fn bound(mut coalition: Option<Coalition>, strategies: &[Arc<Declared>]) -> Option<Coalition> {
    for own in strategies {
        let members =
            &mut coalition.get_or_insert(Coalition { members: Vec::new(), bounds: None, span: own.span }).members;
        members.retain(|member| member.player != own.player);
        members.push(Member { player: own.player, strategy: Some(own.clone()) });
    }
    coalition
}

impl<'a> Checker<'a> {
    /// The one operator that `formula` is, with `strategies` bound in it and its other lists searched for. They are
    /// those for the first of `starts`.
    pub(super) fn cast(
        &mut self,
        formula: &Formula,
        strategies: &[Arc<Declared>],
        starts: &[StateId],
    ) -> Result<(Query, Cast), Failure> {
        let is_conditional = |formula: &Formula| matches!(formula.kind, FormulaKind::Conditional(_));
        if is_conditional(formula) || matches!(&formula.kind, FormulaKind::Apply(_, sides) if is_conditional(&sides[0]))
        {
            let error = Diagnostic::error("a conditional probability is unsupported here").at(formula.span);
            return Err(error.help("`nsg check` computes it").into());
        }
        let FormulaKind::Query(query) = &formula.kind else {
            let error = Diagnostic::error("this needs a property that is one `P`, `R` or `S` operator");
            return Err(error.at(formula.span).help("as in `<<robot=careful>> Pmax=? [ F \"goal\" ]`").into());
        };
        let query = Query { coalition: bound(query.coalition.clone(), strategies), ..(**query).clone() };
        let team = self.team_of(&query)?;
        if !team.searched.is_empty() {
            self.query(&query, formula.span, starts)?;
            if let Some(stop) = self.stop.take() {
                return Err(stop.into());
            } else if self.lists.is_empty() {
                let mut error = Diagnostic::error("no strategy meets this property").at(formula.span);
                if let [first, _, ..] = self.space.game.initial()[..] {
                    error = error.note(format!("in the initial state {}", self.space.describe(first)));
                }
                return Err(error.help("`max=?` or `min=?` gives the best one of this size").into());
            }
        }
        let caveat = |Start { state, count, served: (served, _), .. }| {
            let aim = if aim(&query).1.is_some() { "meet the threshold" } else { "attain the best value" };
            format!(
                "the strategies were found for the initial state {state}, and are proved to {aim} in only {served} of {count} initial states"
            )
        };
        let caveat = self.details.start.take().filter(|start| start.served.0 < start.count).map(caveat);
        Ok((query, Cast { team, lists: std::mem::take(&mut self.lists), caveat }))
    }

    /// What `query` measures from `roots`, before any list is fixed.
    pub(super) fn base(&mut self, query: &Query, span: Span, roots: &[StateId]) -> Result<Objective<'a>, Failure> {
        let claim = self.claim(&query.measure)?;
        let mut base = self.objective(&query.measure, &claim, &self.decided(claim.readings())?, roots)?;
        self.admit_negative_rewards(&mut base, span)?;
        Ok(base)
    }

    pub(super) fn decided(&self, mut readings: Vec<Vec<StateSet>>) -> Result<Vec<StateSet>, Failure> {
        let open = || Stop::Limit("a state formula of the property is undecided in some states".into());
        readings.pop().filter(|_| readings.is_empty()).ok_or_else(|| open().into())
    }

    fn labels(&mut self) -> Checked<Vec<(String, StateSet)>> {
        let mut labels = Vec::new();
        for (name, formula) in &self.properties.labels {
            let truth = self.inside(|checker| checker.everywhere(formula))?;
            labels.extend(truth.is_decided().then(|| (name.clone(), truth.sure)));
        }
        Ok(labels)
    }

    pub(super) fn parts(&self, cast: &Cast) -> Vec<Part> {
        let part = |(index, (follower, names)): (usize, (Follower, &[String]))| {
            let mut spelled = self.spelled(follower.player, follower.strategy, names);
            spelled.name = cast.team.declared.get(index).map_or(spelled.name, |(own, _)| own.name.clone());
            Part { player: follower.player, strategy: follower.strategy.clone(), spelled }
        };
        cast.followers().into_iter().enumerate().map(part).collect()
    }

    pub(super) fn stage(&mut self, base: &Objective, cast: &Cast) -> Result<Stage<'a>, Failure> {
        let followers = cast.team.following(&cast.lists);
        let Applied { objective, deciding } = apply(base, &base.roots, &followers, &self.budget)?;
        Ok(Stage {
            model: self.model,
            space: self.space,
            objective,
            parts: self.parts(cast),
            labels: self.labels()?,
            deciding,
        })
    }
}

impl Stage<'_> {
    /// The same lists on `objective`, which was made from this stage's.
    pub(super) fn carried_to(self, objective: Objective<'static>) -> Self {
        let parents = objective.game().states().map(|state| objective.parent(state));
        Stage { deciding: parents.map(|parent| self.deciding[parent as usize].clone()).collect(), objective, ..self }
    }

    /// The rule of a part that decides in `state`, and its index.
    pub fn rule(&self, part: usize, state: StateId) -> Option<(usize, &Rule)> {
        let index = self.deciding[state as usize][part] as usize;
        Some((index, self.parts[part].strategy.rules.get(index)?))
    }

    fn rule_of(&self, player: PlayerId, state: StateId) -> Option<(&Part, usize, &Rule)> {
        let part = self.parts.iter().position(|part| part.player == player)?;
        self.rule(part, state).map(|(index, rule)| (&self.parts[part], index, rule))
    }

    /// On arriving in `state`.
    pub fn step(&self, state: StateId) -> Step {
        let origin = self.objective.origin(state);
        let labels = self.labels.iter().filter(|(_, set)| set[origin as usize]).map(|(name, _)| name.clone());
        Step { state: self.space.describe(origin), labels: labels.collect(), ..Step::default() }
    }

    /// `moves`, each with the rule behind it. A coin that has not fallen is shown as its distribution.
    pub fn acts(&self, state: StateId, moves: &Moves) -> Vec<Act> {
        let act = |(player, &own): (PlayerId, &Move)| {
            let Some((part, index, rule)) = self.rule_of(player, state) else {
                return Act::new(self.model, player, own);
            };
            let unthrown = || {
                let act = Act::new(self.model, player, Move::Named(rule.actions().next()?))?;
                Some(Act { action: part.spelled.rules[index].1.clone(), ..act })
            };
            Some(Act { rule: Some(index + 1), ..Act::new(self.model, player, own).or_else(unthrown)? })
        };
        moves.iter_enumerated().filter_map(act).collect()
    }

    /// The joint moves of the model that `row` mixes and that can lead to `successor`, each with a weight in proportion to
    /// the chance that it was the one.
    pub fn falls(&self, state: StateId, row: RowId, successor: StateId) -> Vec<(&Moves, f64)> {
        let (game, mixed) = (&self.space.game, self.objective.game().moves(row));
        let fall = |source: RowId| {
            let (_, chance) = game.matrix().row(source).find(|&(to, _)| to == self.objective.origin(successor))?;
            let share = |(player, own): (PlayerId, &Move)| match self.rule_of(player, state) {
                Some((_, _, rule)) => rule
                    .distribution
                    .probabilities()
                    .find(|entry| Move::Named(entry.0) == *own)
                    .map(|entry| to_float(entry.1)),
                None => (*own == mixed[player]).then_some(1.0),
            };
            let coins: Option<f64> = game.moves(source).iter_enumerated().map(share).product();
            Some((game.moves(source), coins? * game.matrix().numbers.float(chance)))
        };
        game.rows(self.objective.origin(state)).filter_map(fall).collect()
    }
}
