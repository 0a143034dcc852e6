//! What the points of a sweep must have in common, so that one list of rules means the same at all of them. Whatever a
//! list mentions is known by its text: `x<=3` is one atom everywhere, and an action is the same wherever it has the same
//! name.

use std::collections::{BTreeMap, BTreeSet};

use crate::budget::Stop;
use crate::check::coalition::ResolvedCoalition;
use crate::check::context::{Checked, Context};
use crate::check::formula::{Checker, Collected};
use crate::diagnostic::{Diagnostic, Span};
use crate::program::{Member, Observable, Query, Question};

/// Gives the members of `queries`, each in its context, the same moves and atoms. Fails unless they ask the same of the
/// same strategies.
pub fn share(contexts: &[Context], queries: &mut [Query], span: Span) -> Checked<()> {
    admit(contexts, queries, span)?;
    share_observables(contexts, queries);
    share_commands(contexts, queries)?;
    let resolve = |(context, query): (&Context, &Query)| {
        Checker { context: context.clone(), collected: &mut Collected::default() }.coalition_of(query)
    };
    let coalitions = contexts.iter().zip(&*queries).map(resolve).collect::<Checked<Vec<_>>>()?;
    admit_declared(contexts, &coalitions)?;
    share_values(queries, &coalitions);
    Ok(())
}

fn members(query: &mut Query) -> impl Iterator<Item = &mut Member> {
    query.coalition.iter_mut().flat_map(|own| &mut own.members)
}

fn searched_members(query: &mut Query) -> impl Iterator<Item = &mut Member> {
    members(query).filter(|member| member.bounds.is_some())
}

pub fn differs(what: &str, span: Span) -> Diagnostic {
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

/// Refuses a declared list whose rules or probabilities depend on a swept constant.
fn admit_declared(contexts: &[Context], coalitions: &[ResolvedCoalition]) -> Result<(), Diagnostic> {
    let mut seen = BTreeMap::new();
    for (context, coalition) in contexts.iter().zip(coalitions) {
        for ((declared, _), named) in coalition.declared.iter().zip(coalition.all_named(context.model, &[])) {
            let rules = Vec::from_iter(named.spelled_rules());
            if *seen.entry(named.player).or_insert_with(|| rules.clone()) != rules {
                return Err(differs("rules in a declared strategy", declared.span));
            }
        }
    }
    Ok(())
}

/// Makes a command a move of a member wherever it is one at any point, unless some point lacks it or would be revealed
/// by it.
fn share_commands(contexts: &[Context], queries: &mut [Query]) -> Result<(), Stop> {
    let mut needed = BTreeSet::new();
    for (Context { model, space, overtime, .. }, query) in contexts.iter().zip(&mut *queries) {
        for &mut Member { player, .. } in members(query) {
            let own = space.command_moves(&model.command_actions, player, overtime)?;
            needed.extend(own.into_iter().map(|command| (&model.players[player], &model.actions[command])));
        }
    }
    let number = |context: &Context, name: &String| {
        context.model.actions.position(|own| own == name).filter(|own| !context.space.revealing_commands.contains(own))
    };
    needed.retain(|(player, command)| {
        contexts.iter().all(|context| {
            !context.model.players.iter().any(|own| own == *player) || number(context, command).is_some()
        })
    });
    for (context, query) in contexts.iter().zip(queries) {
        for member in members(query) {
            let own = needed.iter().filter(|(player, _)| **player == context.model.players[member.player]);
            let own = BTreeSet::from_iter(own.filter_map(|(_, command)| number(context, command)));
            member.command_moves = Some(own.into_iter().collect());
        }
    }
    Ok(())
}

/// Gives the searched members of `queries` the atoms for the values of all points, where they are resolved as
/// `coalitions`.
fn share_values(queries: &mut [Query], coalitions: &[ResolvedCoalition]) {
    for index in 0..coalitions[0].searched.len() {
        let mut values = Vec::<BTreeSet<i64>>::new();
        for own in coalitions.iter().map(|coalition| coalition.searched[index].1.values()) {
            values.resize(own.len().max(values.len()), BTreeSet::new());
            values.iter_mut().zip(own).for_each(|(all, own)| all.extend(own));
        }
        for member in queries.iter_mut().filter_map(|query| searched_members(query).nth(index)) {
            member.further_values = values.iter().map(|own| own.iter().copied().collect()).collect();
        }
    }
}
