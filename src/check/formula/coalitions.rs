//! What players observe, which is given by state formulas: the members of a coalition, and a player's classes.

use index_vec::IndexVec;

use super::checker::Checker;
use crate::budget::Stop;
use crate::check::coalition::{
    Observation, ResolvedCoalition, check_last_rule, dead_rules, hold_to_total_lists, repertoire, require_total_lists,
    searched_member,
};
use crate::check::context::{Checked, Context};
use crate::diagnostic::{Diagnostic, Span};
use crate::game::{Partition, PlayerId};
use crate::program::{Coalition, Formula, Member, ModelKind, Observable, Query, Question, Type};
use crate::strategy::{Classes, Guard, ObservedValues, Rule};

/// The largest size bound that a search takes.
const MAX_SIZE: usize = 10_000;

impl Checker<'_, '_> {
    /// The value of an observable in each state; `None` if it is undecided in some.
    fn observe(&mut self, formula: &Formula) -> Checked<Option<ObservedValues>> {
        if let Some(expr) = formula.expr().filter(|_| formula.ty == Type::Int) {
            return Ok(Some(ObservedValues::Integer(self.context.space.integers(expr, &self.context.overtime)?)));
        }
        let truth = self.operand().everywhere(formula)?;
        Ok(truth.is_decided().then_some(ObservedValues::Boolean(truth.sure)))
    }

    /// What `member` tells apart by `observables`, and by the tests and commands of its declared strategy or sketch.
    fn observation(&mut self, member: &Member, observables: &[&Observable], span: Span) -> Checked<Observation> {
        let tests = member.strategy.iter().flat_map(|declared| &declared.tests);
        let all = observables.iter().copied().chain(tests.map(|test| &test.observable)).cloned().collect();
        let (context, repertoire) = (self.context.clone(), repertoire(&self.context, member)?);
        let is_of_states = |rule: &Rule| matches!(rule.guard, Guard::State(_));
        let is_table = member
            .strategy
            .as_ref()
            .is_some_and(|own| own.hole.is_none() && own.strategy.rules.iter().all(is_of_states));
        Observation::new(&context, repertoire, all, &member.further_values, is_table, span, |observable| {
            self.observe(&observable.value)?.ok_or_else(|| {
                let why = self.collected.stop.take().map_or(String::new(), |stop| format!(": {stop}"));
                Stop::Limit(format!("the atom {} is undecided in some states{why}", observable.text)).into()
            })
        })
    }

    pub fn coalition(&mut self, written: &Coalition) -> Checked<ResolvedCoalition> {
        if written.is_symmetric {
            return self.symmetric_coalition(written);
        }
        let Coalition { total, span, .. } = *written;
        let mut bounds = written.members.iter().filter_map(|member| member.bounds);
        if bounds.any(|bounds| bounds.size.into_iter().chain(total).min() > Some(MAX_SIZE)) {
            return Err(Diagnostic::error(format!("a search may go up to size {MAX_SIZE}")).at(span).into());
        }
        let mut coalition = ResolvedCoalition { total, ..ResolvedCoalition::default() };
        for member in &written.members {
            let player = member.player;
            match &member.strategy {
                Some(declared) if declared.hole.is_none() => {
                    let observation = self.observation(member, &[], span)?;
                    check_last_rule(&self.context, declared, &observation.classes)?;
                    self.collected.warnings.extend(dead_rules(declared, &observation.classes, &self.context.budget));
                    coalition.declared.push((declared.clone(), observation));
                }
                sketch if let Some(bounds) = member.bounds => {
                    let observables = match &member.observables {
                        Some(own) => own.iter().collect(),
                        None => self.context.properties.observables(player),
                    };
                    let observation = self.observation(member, &observables, span)?;
                    let member = searched_member(&self.context, player, bounds, sketch.as_deref(), &observation)?;
                    coalition.searched.push((member, observation));
                }
                _ => self.leave_unrestricted(&mut coalition, player),
            }
            if written.is_subjective {
                let (classes, is_exact) = self.classes_of(player)?;
                let undecided = || Stop::Limit("what a member observes is undecided in some states".into());
                coalition.look_alike.push(is_exact.then_some(classes.class_of).ok_or_else(undecided)?);
            }
        }
        if let Some(against) = &written.against {
            let limited = coalition.against.insert(Box::new(self.coalition(against)?));
            hold_to_total_lists(&self.context, limited, "follow `against`", against.span)?;
            require_total_lists(&self.context, limited, against.span)?;
            limited.is_replying = true;
        }
        Ok(coalition)
    }

    /// The coalitions of an equilibrium. Those members that have lists have total ones.
    pub(super) fn partition(&mut self, written: &[Coalition], is_replying: bool) -> Checked<Vec<ResolvedCoalition>> {
        let resolve = |written: &Coalition| {
            let mut coalition = ResolvedCoalition { is_replying, ..self.coalition(written)? };
            hold_to_total_lists(&self.context, &mut coalition, "be played in an equilibrium", written.span)?;
            Ok(coalition)
        };
        written.iter().map(resolve).collect()
    }

    /// The coalition of `query`. If none is written then, as in PRISM, a threshold speaks of all strategies and an
    /// optimum of the best.
    pub fn coalition_of(&mut self, query: &Query) -> Checked<ResolvedCoalition> {
        match (&query.coalition, &query.question) {
            (Some(coalition), _) => self.coalition(coalition),
            (None, Question::Threshold(..)) => Ok(ResolvedCoalition::default()),
            (None, _) => Ok(self.grand_coalition()),
        }
    }

    /// All players, unrestricted.
    pub(super) fn grand_coalition(&mut self) -> ResolvedCoalition {
        let mut coalition = ResolvedCoalition::default();
        self.context.space.game.players().for_each(|player| self.leave_unrestricted(&mut coalition, player));
        coalition
    }

    fn leave_unrestricted(&mut self, coalition: &mut ResolvedCoalition, player: PlayerId) {
        coalition.unrestricted.push(player);
        if self.context.properties.atoms_only.get(player) == Some(&true) && self.context.model.kind != ModelKind::Pomdp
        {
            let name = &self.context.model.players[player];
            let note =
                format!("player {name} is unrestricted here: it sees the whole state, and ignores its `observe` line");
            self.collected.notes.insert(note);
        }
    }

    /// The classes of states that `player` cannot tell apart, and whether they are exact. They are not if an observable
    /// is undecided somewhere. It is then left out, so that some classes are unions of the true ones.
    pub(super) fn classes_of(&mut self, player: PlayerId) -> Checked<(Classes, bool)> {
        let (mut partition, mut is_exact) = (Partition::whole(self.context.state_count()), true);
        for observable in self.context.properties.observables(player) {
            match self.observe(&observable.value)? {
                Some(values) => values.split(&mut partition, &self.context.overtime)?,
                None => is_exact = false,
            }
        }
        let (by_atoms, Context { model, space, overtime, .. }) = (partition.representatives.len(), &self.context);
        let moves = repertoire(&self.context, &Member::new(player))?;
        let classes = Classes::new(&space.game, moves, partition, &IndexVec::new(), Vec::new(), overtime)?;
        if classes.count > by_atoms && is_exact {
            let player = &model.players[player];
            let note = format!("{player} knows more than its atoms tell, since it sees which of its moves are enabled");
            self.collected.notes.insert(note);
        }
        Ok((classes, is_exact))
    }
}
