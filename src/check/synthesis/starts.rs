//! The strategies of `--start`, as lists over the atoms of the search.
//!
//! A declared strategy has tests of its own, and may test any expression. Each is replaced by an atom that holds in the
//! same states. Where there is none, the test itself becomes an atom of the search, so that no start is out of its
//! reach.

use std::sync::Arc;

use super::request::SynthesisRequest;
use crate::budget::{Budget, Stop};
use crate::check::coalition::ResolvedCoalition;
use crate::check::context::Checked;
use crate::check::formula::Checker;
use crate::diagnostic::{Diagnostic, listing};
use crate::game::{ActionDistribution, set_of};
use crate::program::{Coalition, Declared, Member};
use crate::search::{SearchedMember, Sizes, total_size};
use crate::strategy::{Classes, Guard, Rule, Strategy};

/// Several members with several starts each give at most so many combinations.
const MAX_COMBINATIONS: usize = 64;

/// A declared strategy, with the classes of states that its own tests tell apart.
pub struct Start {
    declared: Arc<Declared>,
    classes: Classes,
}

/// Refuses a strategy that is not of the kind that the search finds.
fn admit(declared: &Declared, fallback: bool) -> Result<(), Diagnostic> {
    let rules = || declared.strategy.rules.iter();
    let why = if declared.hole.is_some() {
        "it is a sketch"
    } else if rules().any(|rule| matches!(rule.guard, Guard::History(_))) {
        "it has recall"
    } else if rules().any(|rule| matches!(rule.distribution, ActionDistribution::Coin(_))) {
        "it has a randomised rule"
    } else if !fallback && rules().any(|rule| rule.distribution == ActionDistribution::Uniform) {
        "it ends in `*`, which `--no-fallback` forbids"
    } else {
        return Ok(());
    };
    let error = Diagnostic::error(format!("the search cannot start from `{}`: {why}", declared.name));
    Err(error.at(declared.span).note("it finds lists without recall or coins"))
}

/// Those strategies of `request` that are for a searched member of `coalition`.
pub fn starts_for(checker: &mut Checker, coalition: &Coalition, request: &SynthesisRequest) -> Checked<Vec<Start>> {
    let mut starts = Vec::new();
    for declared in request.starts {
        admit(declared, request.options.fallback)?;
        let member = coalition.members.iter().find(|member| member.player == declared.player);
        if member.is_none_or(|member| member.strategy.is_some()) {
            let player = &checker.context.model.players[declared.player];
            let why =
                if member.is_some_and(|own| !own.is_declared()) { "fills in a sketch" } else { "is not searched for" };
            let message = format!("`--start {}` is of no use here: its player, `{player}`, {why}", declared.name);
            checker.collected.warnings.push(Diagnostic::warning(message).at(coalition.span));
            continue;
        }
        let follower = Member::following(declared.clone());
        let mut alone = checker.coalition(&Coalition::of(vec![follower], declared.span))?;
        let (classes, model) = (alone.declared.remove(0).1.classes, checker.context.model);
        let is_no_move =
            |action: &_| model.command_actions.contains(*action) && !classes.command_moves().contains(action);
        for (rule, &span) in declared.strategy.rules.iter().zip(&declared.rule_spans) {
            if let Some(command) = rule.actions().find(is_no_move).map(|action| &model.actions[action]) {
                let error = Diagnostic::error(format!(
                    "the search cannot start from `{}`: `{command}` is no move",
                    declared.name
                ));
                let error = error.at(span).note("a search names a command only where labels cannot tell choices apart");
                return Err(error.help("name the command's label, and put its guard into the rule's condition").into());
            }
        }
        starts.push(Start { declared: declared.clone(), classes });
    }
    Ok(starts)
}

/// Refuses a start that names a mode which its member does not have.
pub fn admit_modes(starts: &[Start], members: &[SearchedMember]) -> Result<(), Diagnostic> {
    for Start { declared, .. } in starts {
        let member = members.iter().find(|member| member.player() == declared.player).expect("a searched member");
        let Some(mode) = declared.strategy.rules.iter().flat_map(Rule::modes).max() else { continue };
        if member.kind.usable_modes().all(|own| own != mode) {
            let error =
                Diagnostic::error(format!("the search cannot start from `{}`: it names `{mode}`", declared.name));
            return Err(error.at(declared.span).help(format!("add `--modes {}`", (mode.index() + 1).max(2))));
        }
    }
    Ok(())
}

impl Start {
    /// For each of its tests, the first atom of its player in `coalition` that holds in the same states.
    fn atoms(&self, coalition: &ResolvedCoalition, budget: &Budget) -> Result<Vec<Option<usize>>, Stop> {
        let searched = coalition.searched.iter().find(|(member, _)| member.player == self.declared.player);
        let classes = &searched.expect("a start is for a searched member").1.classes;
        let states = || classes.class_of.iter().zip(&self.classes.class_of).map(|(a, b)| (a.index(), b.index()));
        let atom = |test: usize| {
            budget.check()?;
            let (holding, mut wanted) = (self.classes.holding(test), set_of(classes.count, |_| false));
            wanted.extend(states().filter(|&(_, own)| holding[own]).map(|(class, _)| class));
            let splits_a_class = states().any(|(class, own)| wanted[class] != holding[own]);
            Ok((0..classes.atoms().len()).find(|&atom| !splits_a_class && *classes.holding(atom) == wanted))
        };
        (0..self.declared.tests.len()).map(atom).collect()
    }

    /// Its list over the atoms of its player in `coalition`, which must have one for each test.
    fn list(&self, coalition: &ResolvedCoalition, budget: &Budget) -> Result<Strategy, Stop> {
        let (atoms, mut list) = (self.atoms(coalition, budget)?, self.declared.strategy.clone());
        let atom = |test: usize| atoms[test].expect("a test that was no atom has become one");
        for rule in &mut list.rules {
            rule.guard.for_each_condition(&mut |condition| *condition = condition.renamed(&atom));
        }
        Ok(list)
    }
}

/// Lets the members of `written` observe those tests of `starts` that are no atoms.
pub fn observe_tests(checker: &mut Checker, written: &mut Coalition, starts: &[Start]) -> Checked<()> {
    for start in starts {
        let coalition = checker.coalition(written)?;
        let atoms = start.atoms(&coalition, &checker.context.budget)?;
        let missing = start.declared.tests.iter().zip(atoms).filter(|(_, atom)| atom.is_none());
        let missing: Vec<_> = missing.map(|(test, _)| test.observable.clone()).collect();
        if missing.is_empty() {
            continue;
        }
        let (name, tests) = (&start.declared.name, listing(missing.iter().map(|test| &test.text), "and"));
        checker.collected.notes.insert(format!("{name} tests what is no atom, so the search may test it too: {tests}"));
        // Only a player that is not held to its atoms can have such tests, and it has observables of its own.
        let member = written.members.iter_mut().find(|member| member.player == start.declared.player);
        member.and_then(|member| member.observables.as_mut()).into_iter().for_each(|own| own.extend(missing.clone()));
    }
    Ok(())
}

/// Each combination of one start for each of `members`. A member that has none gets its entry of `defaults`. Lists that
/// exceed `sizes` lose rules until they fit, and a note says so.
pub fn combinations(
    checker: &mut Checker,
    starts: &[Start],
    coalition: &ResolvedCoalition,
    members: &[SearchedMember],
    defaults: &[Strategy],
) -> Result<Vec<Vec<Strategy>>, Stop> {
    let mut all: Vec<Vec<(Option<&str>, Strategy)>> = if starts.is_empty() { Vec::new() } else { vec![Vec::new()] };
    for (member, default) in members.iter().zip(defaults) {
        let own = starts.iter().filter(|start| start.declared.player == member.player());
        let own = own.map(|start| Ok((Some(&*start.declared.name), start.list(coalition, &checker.context.budget)?)));
        let mut own = own.collect::<Result<Vec<_>, Stop>>()?;
        own.extend(own.is_empty().then(|| (None, default.clone())));
        let longer = all.iter().flat_map(|some| own.iter().map(|one| some.iter().chain([one]).cloned().collect()));
        all = longer.collect();
        if all.len() > MAX_COMBINATIONS.max(starts.len()) {
            all.truncate(MAX_COMBINATIONS.max(starts.len()));
            checker.collected.notes.insert(format!("only the first {} combinations of starts are used", all.len()));
        }
    }
    let fitting = |named: Vec<(Option<&str>, Strategy)>| {
        let (names, mut lists): (Vec<_>, Vec<_>) = named.into_iter().unzip();
        let size = total_size(&lists);
        shorten(&mut lists, members, &names, coalition.sizes());
        if total_size(&lists) < size {
            // A list may end in any action only as long as one of its rules names a command.
            for ((list, member), default) in lists.iter_mut().zip(members).zip(defaults) {
                let last = list.rules.last_mut().expect("a list has a rule");
                if member.spec().tail.is_empty() && last.actions().any(|own| !member.spec().last_actions.contains(&own))
                {
                    *last = default.rules.last().expect("a list has a rule").clone();
                }
            }
            let names = listing(names.into_iter().flatten(), "with");
            let note =
                format!("{names} has size {size}, which is too large, so the search starts from its first rules");
            checker.collected.notes.insert(note);
        }
        lists
    };
    Ok(all.into_iter().map(fitting).collect())
}

/// Takes the rule before the last from the largest of those `lists` that have `names`, until all fit `sizes`.
fn shorten(lists: &mut [Strategy], members: &[SearchedMember], names: &[Option<&str>], sizes: Sizes) {
    let is_oversize = |list: &Strategy, member| list.size() > sizes.of(member);
    while total_size(lists) > sizes.total || lists.iter().zip(members).any(|(list, own)| is_oversize(list, own)) {
        let declared = lists.iter_mut().zip(members).zip(names).filter(|(_, name)| name.is_some()).map(|own| own.0);
        let largest = declared.max_by_key(|(list, member)| (is_oversize(list, member), list.size()));
        let rules = &mut largest.expect("some member has a start").0.rules;
        // The shortest lists fit, so one that does not has two rules or more.
        rules.remove(rules.len() - 2);
    }
}
