//! One operator at all points of a sweep. What a list mentions is known by its text, so `x<=3` is one atom everywhere,
//! and an action is the same wherever it has the same name.

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexSet;

use crate::budget::Stop;
use crate::check::answer::Vocabulary;
use crate::check::cases::{Cases, Point};
use crate::check::coalition::{Observation, ResolvedCoalition};
use crate::check::context::{Checked, Context, PointProperty};
use crate::check::formula::{Checker, Collected};
use crate::check::operator::{self, PathFormula, with_look_alikes};
use crate::diagnostic::{Diagnostic, Span};
use crate::game::{ActionId, PlayerId, RowId, StateId};
use crate::objective::Objective;
use crate::program::{Constants, Member, Observable, Query, Question};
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

fn searched_members(query: &mut Query) -> impl Iterator<Item = &mut Member> {
    query.coalition.iter_mut().flat_map(|own| &mut own.members).filter(|member| member.bounds.is_some())
}

fn differs(what: &str, span: Span) -> Diagnostic {
    let error = Diagnostic::error(format!("`--robust` needs the same {what} at every point of the sweep"));
    error.at(span).note("one answer and one list of rules for each member stand for all points")
}

/// Refuses `queries` that do not ask the same of the same members.
fn admit(contexts: &[Context], queries: &mut [Query], span: Span) -> Result<(), Diagnostic> {
    let threshold =
        |query: &Query| if let Question::Threshold(_, value) = &query.question { Some(value.clone()) } else { None };
    let searched = |(context, query): (&Context, &mut Query)| {
        let members = searched_members(query).map(|own| (context.model.players[own.player].clone(), own.bounds));
        (Vec::from_iter(members), query.coalition.as_ref().and_then(|own| own.total))
    };
    let searched = Vec::from_iter(contexts.iter().zip(&mut *queries).map(searched));
    if queries[0].coalition.as_ref().is_some_and(|own| own.is_symmetric) {
        let error = Diagnostic::error("`symmetric` is unsupported under `--robust` with a sweep").at(span);
        Err(error.help("remove `symmetric`, or check each point on its own"))
    } else if queries.iter().any(|own| threshold(own) != threshold(&queries[0])) {
        Err(differs("threshold", span))
    } else if searched.iter().any(|own| *own != searched[0]) {
        Err(differs("searched members and bounds", span))
    } else {
        Ok(())
    }
}

/// Lets each searched member of `queries` observe just what it does at all points, in the order of the first.
fn share_observables(contexts: &[Context], queries: &mut [Query]) {
    let observables = |(context, query): (&Context, &mut Query)| {
        let own = |member: &mut Member| {
            member
                .observables
                .clone()
                .unwrap_or_else(|| context.properties.observables(member.player).into_iter().cloned().collect())
        };
        Vec::from_iter(searched_members(query).map(own))
    };
    let all: Vec<Vec<Vec<Observable>>> = contexts.iter().zip(&mut *queries).map(observables).collect();
    for (point, query) in queries.iter_mut().enumerate() {
        for (index, member) in searched_members(query).enumerate() {
            let at = |point: usize, wanted: &Observable| {
                all[point][index].iter().find(|own| (&own.text, own.value.ty) == (&wanted.text, wanted.value.ty))
            };
            let shared = all[0][index].iter().filter(|wanted| (0..all.len()).all(|point| at(point, wanted).is_some()));
            member.observables = Some(shared.filter_map(|wanted| at(point, wanted)).cloned().collect());
        }
    }
}

/// Gives the searched members of `queries` the atoms for the values of all points, and only those commands that are
/// moves wherever they can be taken. They are resolved as `coalitions` so far.
fn share_vocabulary(contexts: &[Context], queries: &mut [Query], coalitions: &[ResolvedCoalition]) {
    for index in 0..coalitions[0].searched.len() {
        let (mut values, mut withheld) = (Vec::<BTreeSet<i64>>::new(), BTreeSet::new());
        for (Context { model, space, .. }, coalition) in contexts.iter().zip(coalitions) {
            let (member, observation) = &coalition.searched[index];
            let own = observation.values();
            values.resize(own.len().max(values.len()), BTreeSet::new());
            values.iter_mut().zip(own).for_each(|(all, own)| all.extend(own));
            let rows = 0..space.game.matrix().row_count() as RowId;
            let taken = BTreeSet::from_iter(rows.flat_map(|row| space.game.player_row(member.player, row).commands()));
            let others = taken.into_iter().filter(|command| !observation.classes.command_moves().contains(command));
            withheld.extend(others.map(|&command| &model.actions[command]));
        }
        for (context, query) in contexts.iter().zip(&mut *queries) {
            let member = searched_members(query).nth(index).expect("all points have the same members");
            member.further_values = values.iter().map(|own| own.iter().copied().collect()).collect();
            let actions = context.model.actions.iter_enumerated();
            member.withheld_commands =
                actions.filter(|(_, name)| withheld.contains(name)).map(|(own, _)| own).collect();
        }
    }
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
            admit(&contexts, &mut queries, span)?;
            share_observables(&contexts, &mut queries);
            let resolve = |(context, query): (&Context<'a>, _)| {
                Checker { context: context.clone(), collected }.coalition_of(query)
            };
            let coalitions = contexts.iter().zip(&queries).map(resolve).collect::<Checked<Vec<_>>>()?;
            share_vocabulary(&contexts, &mut queries, &coalitions);
        }
        let (embeddings, actions) = embeddings(&contexts);
        let evaluate = |(point, query): (&PointProperty<'a>, _)| {
            PointOperator::new(&mut Checker { context: point.job.whole(), collected }, query, span, point.constants)
        };
        let points = points.iter().zip(queries).map(evaluate).collect::<Checked<_>>()?;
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
