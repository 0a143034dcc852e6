//! One operator at all points of a sweep, with their players, actions and states numbered alike.

use std::mem::take;
use std::sync::Arc;

use indexmap::IndexSet;

use super::sharing::{differs, share};
use crate::budget::Stop;
use crate::check::answer::Vocabulary;
use crate::check::cases::{Cases, Point};
use crate::check::coalition::{Observation, ResolvedCoalition};
use crate::check::context::{Checked, Context, PointProperty};
use crate::check::formula::{Checker, Collected};
use crate::check::operator::{self, PathFormula, with_look_alikes};
use crate::diagnostic::Span;
use crate::game::{ActionId, PlayerId, StateId};
use crate::objective::Objective;
use crate::program::{Constants, Query};
use crate::search::MemberSpec;
use crate::strategy::{Classes, Embedding};

/// The operator at one point, with its operands evaluated.
pub struct PointOperator<'a> {
    pub context: Context<'a>,
    pub query: Query,
    pub coalition: ResolvedCoalition,
    pub path: PathFormula,
    /// Its roots are all starts.
    pub base: Objective<'a>,
    constants: Option<&'a Constants>,
}

pub struct JointOperator<'a> {
    pub points: Vec<PointOperator<'a>>,
    embeddings: Vec<Embedding>,
    /// With several points: the searched members, with the classes of all points.
    searched: Option<ResolvedCoalition>,
}

/// The numbers of each model among all of them, and the names of all their actions.
fn embeddings(contexts: &[Context]) -> (Vec<Embedding>, Vec<String>) {
    let players = IndexSet::<&String>::from_iter(contexts.iter().flat_map(|own| &own.model.players));
    let actions = IndexSet::<&String>::from_iter(contexts.iter().flat_map(|own| &own.model.actions));
    let (all_states, mut next) = (contexts.iter().map(|own| own.state_count() as StateId).sum(), 0);
    let embedding = |Context { model, space, .. }: &Context| {
        let number = |all: &IndexSet<&String>, name: &String| all.get_index_of(name).expect("it was added");
        next += space.game.state_count() as StateId;
        Embedding {
            players: model.players.iter().map(|name| PlayerId::new(number(&players, name))).collect(),
            actions: model.actions.iter().map(|name| ActionId::new(number(&actions, name))).collect(),
            first_state: next - space.game.state_count() as StateId,
            all_players: players.len(),
            all_states,
        }
    };
    (contexts.iter().map(embedding).collect(), actions.into_iter().cloned().collect())
}

impl<'a> PointOperator<'a> {
    fn new(checker: &mut Checker<'a, '_>, query: Query, span: Span, constants: Option<&'a Constants>) -> Checked<Self> {
        let (coalition, context) = (checker.coalition_of(&query)?, checker.context.clone());
        let path = checker.operand_of(&query.measure)?;
        let undecided = || Stop::Limit("a state formula of the property is undecided in some states".into());
        let atoms = path.labelling().ok_or_else(|| checker.collected.stop.take().unwrap_or_else(undecided))?;
        let starts = with_look_alikes(&coalition, context.initial());
        let base = operator::objective_for(&context, &query, &coalition, (&path.ltl, &atoms), &starts, span)?;
        Ok(PointOperator { context, query, coalition, path, base, constants })
    }
}

impl<'a> JointOperator<'a> {
    /// Evaluates `queries`, which are those of the property at its `points`.
    pub fn new(points: &[PointProperty<'a>], mut queries: Vec<Query>, collected: &mut Collected) -> Checked<Self> {
        let (contexts, span) = (Vec::from_iter(points.iter().map(|point| point.job.whole())), points[0].formula.span);
        if contexts.len() > 1 {
            share(&contexts, &mut queries, span)?;
        }
        let (embeddings, actions) = embeddings(&contexts);
        let (mut earlier, mut everywhere) = (take(&mut collected.warnings), None::<Vec<_>>);
        let evaluate = |(point, query): (&PointProperty<'a>, _)| {
            let own = PointOperator::new(
                &mut Checker { context: point.job.whole(), collected },
                query,
                span,
                point.constants,
            );
            // A rule that is of no use at one point may be there for another.
            let warnings = take(&mut collected.warnings);
            everywhere.get_or_insert_with(|| warnings.clone()).retain(|own| warnings.contains(own));
            own
        };
        let points = points.iter().zip(queries).map(evaluate).collect::<Checked<_>>();
        earlier.extend(everywhere.into_iter().flatten());
        collected.warnings = earlier;
        let points = points?;
        let mut joint = JointOperator { points, embeddings, searched: None };
        if joint.points.len() > 1 {
            let first = &joint.points[0].coalition;
            let searched = (0..first.searched.len()).map(|index| joint.member(index, &actions, span));
            let searched = searched.collect::<Checked<_>>()?;
            joint.searched = Some(ResolvedCoalition { searched, total: first.total, ..ResolvedCoalition::default() });
        }
        Ok(joint)
    }

    /// Searched member number `index` at all points, whose actions have these names.
    fn member(&self, index: usize, actions: &[String], span: Span) -> Checked<(MemberSpec, Observation)> {
        let all = Vec::from_iter(self.points.iter().map(|point| &point.coalition.searched[index]));
        let (first, seen) = all[0];
        let joint = |point: usize, action: ActionId| self.embeddings[point].actions[action];
        let given = |point: usize| {
            let (MemberSpec { head, tail, .. }, observation) = all[point];
            let rules = [head, tail]
                .map(|rules| Vec::from_iter(rules.iter().map(|rule| rule.with_actions(|own| Some(joint(point, own))))));
            (rules, observation.classes.atoms())
        };
        if (1..all.len()).any(|point| given(point) != given(0)) {
            return Err(differs("rules in a sketch", span).into());
        }
        // The last rule must be allowed at each point.
        let is_allowed = |action: &ActionId, after_command: bool| {
            all.iter().enumerate().all(|(point, (own, _))| {
                let mut allowed =
                    own.last_actions.iter().chain(own.last_after_command.iter().filter(|_| after_command));
                allowed.any(|&own| joint(point, own) == *action)
            })
        };
        let candidates = first.last_actions.iter().chain(&first.last_after_command).filter(|own| is_allowed(own, true));
        let (last_actions, last_after_command): (Vec<_>, _) = candidates.partition(|own| is_allowed(own, false));
        let has_ending = !last_actions.is_empty() || !first.tail.is_empty() || first.kind.fallback;
        let has_moves = all.iter().any(|(own, _)| !own.last_actions.is_empty());
        let max_size = if has_moves && !has_ending { Some(0) } else { first.max_size };
        let parts = Vec::from_iter(all.iter().map(|(_, observation)| &observation.classes));
        let commands = all.iter().enumerate().flat_map(|(point, (_, observation))| {
            observation.vocabulary.commands.iter().map(move |(&own, source)| (joint(point, own), source.clone()))
        });
        let vocabulary = Vocabulary {
            observables: seen.vocabulary.observables.clone(),
            atoms: seen.vocabulary.atoms.clone(),
            actions: actions.iter().cloned().collect(),
            commands: commands.collect(),
        };
        let observation = Observation {
            classes: Classes::joined(&parts, joint, &self.points[0].context.overtime)?,
            vocabulary: Arc::new(vocabulary),
            enabled_actions_tell: all.iter().any(|(_, own)| own.enabled_actions_tell),
        };
        Ok((MemberSpec { last_actions, last_after_command, max_size, ..first.clone() }, observation))
    }

    /// The coalition whose searched members a search is for. With several points it has no other members.
    pub fn coalition(&self) -> &ResolvedCoalition {
        self.searched.as_ref().unwrap_or(&self.points[0].coalition)
    }

    pub fn cases(&self) -> Cases<'_> {
        let points = self.points.iter().zip(&self.embeddings).map(|(own, embedding)| {
            let PointOperator { context, coalition, base, constants, .. } = own;
            Point { context, coalition, base, roots: base.roots.clone(), embedding, constants: *constants }
        });
        Cases::new(points.collect(), self.points[0].query.question.side())
    }
}
