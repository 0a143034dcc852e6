//! An optimal unrestricted strategy as a table: what to do in each state, and what that is worth.
//!
//! The objective is posed on a product with all the memory that it needs, so the solver's memoryless policy serves. The
//! table is made of that policy only after it has been evaluated against the opponents' best reply.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};
use smallvec::SmallVec;

use super::profile::{StrategyProfile, objective_of};
use crate::automata::Automaton;
use crate::budget::{Budget, Stop};
use crate::check::context::{Checked, Context};
use crate::check::operator::{side_and_threshold, with_harder_threshold};
use crate::diagnostic::{Diagnostic, Span};
use crate::explore::{Failure, StateSpace};
use crate::game::{ActionId, Move, PlayerId, RowId, StateId};
use crate::number::{Interval, to_float};
use crate::objective::{MemoryKind, Objective};
use crate::program::{Concept, Formula, FormulaKind, Model, ModelKind, Question};
use crate::solve::{Arena, Effort, Ending, Goal, NoPolicy, Policy, Side, Solution, Threshold, Value};
use crate::strategy::unroll::unroll;

/// What one member does: the actions that its choice takes, which together tell it from all others. There is mostly
/// one, and none if the member is idle.
pub type ChoiceName = SmallVec<[ActionId; 1]>;

pub struct PolicyTable<'a> {
    pub model: &'a Model,
    pub space: &'a StateSpace,
    /// The unrestricted members.
    pub members: Vec<PlayerId>,
    pub memory: Option<MemoryKind>,
    /// The moves that `entries` refer to, each with a name for every member.
    pub moves: IndexSet<Vec<ChoiceName>, FxBuildHasher>,
    pub entries: Vec<PolicyEntry>,
    /// What a reader must be told, lest the table mislead.
    pub caveat: Option<String>,
}

/// One move in one state. A mixed move has an entry for each move of its support.
#[derive(Clone, Copy)]
pub struct PolicyEntry {
    /// A state of the model.
    pub state: StateId,
    /// The memory with which play arrives there, or 0 if there is none.
    pub memory: u32,
    /// What an automaton makes of `memory` on reading the state. It starts in 0.
    pub next_memory: u32,
    /// An index into the table's moves. `None` where the coalition has no choice, and the automaton alone moves.
    pub choice: Option<u32>,
    pub probability: f64,
    /// Bounds on both the optimum and what the table secures; `None` if those two are not proved to agree.
    pub value: Option<Interval>,
}

/// A policy with the value that it attains in each state.
struct ProvedPolicy {
    policy: Policy,
    values: Vec<Option<Interval>>,
}

fn refusal(span: Span, why: &str, help: &str) -> Failure {
    Diagnostic::error(format!("no table of an optimal policy: {why}")).at(span).help(help).into()
}

/// An optimal policy of `side`, which must meet `threshold` at the first root.
fn prove(
    context: &Context,
    (arena, goal): (&Arena, &Goal),
    (side, threshold): (Side, Option<Threshold>),
    span: Span,
) -> Checked<ProvedPolicy> {
    let (precision, roots, search) =
        (context.settings.precision, arena.roots(), "`{size<=k}` after `>>` searches for rules");
    if let Ending::IfReached(_) = goal.ending {
        return Err(refusal(span, "under `F0` the best move depends on the reward so far", search));
    } else if arena.is_simultaneous() && !matches!(goal.ending, Ending::Total(..)) {
        let why = "a concurrent game has none for `S`, or for LTL beyond safe and co-safe formulas";
        return Err(refusal(span, why, search));
    }
    let is_precise = |value: &Value| value.exact.is_some() || value.bounds.is_within(precision / 4.0);
    let mut solution = Solution::new(arena, goal, Effort::new(&context.budget))?;
    solution.refine(roots, is_precise)?;
    if let Some(threshold) = &threshold
        && solution.meets(roots[0], threshold)? == Some(false)
    {
        return Err(refusal(span, "no strategy meets this property", "`max=?` or `min=?` gives the best one"));
    }
    let not_found =
        || Stop::Limit("no policy was found that provably attains the value, so no table is written".into());
    let policy = match solution.uniform_policy(side)? {
        Ok(policy) => policy,
        Err(NoPolicy::NotAttained) => {
            return Err(refusal(span, "the value is a limit that no strategy attains", search));
        }
        Err(_) => return Err(not_found().into()),
    };
    let secured = solution.read_secured(&policy, side, |secured| {
        secured.refine(roots, is_precise)?;
        let meets = threshold.as_ref().map_or(Ok(Some(true)), |threshold| secured.meets(roots[0], threshold))?;
        Ok((meets == Some(true)).then(|| secured.all_bounds()))
    })?;
    let (secured, optima) = (secured.ok_or_else(not_found)?, solution.all_bounds());
    // Bounds on a 0 are never near each other in proportion, so the greatest value gives the scale.
    let sizes = arena.states().iter().map(|&state| optima[state as usize].middle().abs());
    let scale = sizes.filter(|size| size.is_finite()).fold(0.0, f64::max);
    let agreed = |(optimum, secured): (&Interval, Interval)| {
        Some(optimum.hull(secured)).filter(|both| both.is_point() || both.upper - both.lower <= precision * scale)
    };
    let values: Vec<_> = optima.iter().zip(secured).map(agreed).collect();
    let is_attained = |&root: &StateId| values[root as usize].is_some_and(|both| both.is_within(precision));
    if roots.iter().all(is_attained) { Ok(ProvedPolicy { policy, values }) } else { Err(not_found().into()) }
}

/// Each state of `arena` with each memory that play can arrive there with. The start of an automaton is not a state of
/// its product, which has read the first state already.
fn arrivals(
    arena: &Arena,
    kind: Option<MemoryKind>,
    memory: impl Fn(StateId) -> u32,
    budget: &Budget,
) -> Result<Vec<(u32, StateId)>, Stop> {
    if kind != Some(MemoryKind::Automaton) {
        return Ok(arena.states().iter().map(|&state| (memory(state), state)).collect());
    }
    let (mut all, mut seen) =
        (Vec::from_iter(arena.roots().iter().map(|&root| (Automaton::START, root))), FxHashSet::default());
    seen.extend(all.iter().copied());
    for (step, &state) in arena.states().iter().enumerate() {
        budget.tick(step)?;
        all.extend(arena.successors(state).map(|to| (memory(state), to)).filter(|&arrival| seen.insert(arrival)));
    }
    Ok(all)
}

impl<'a> PolicyTable<'a> {
    /// Whether `formula` is an operator whose coalition has members, and all of them see the whole state.
    pub fn is_asked_by(model: &Model, formula: &Formula) -> bool {
        let (coalition, is_for_all_strategies) = match &formula.kind {
            _ if model.kind == ModelKind::Pomdp => return false,
            FormulaKind::Query(query) => (&query.coalition, matches!(query.question, Question::Threshold(..))),
            FormulaKind::Multi(multi) => (&multi.coalition, false),
            FormulaKind::Equilibrium(own) => return matches!(own.concept, Concept::SubgamePerfect(_)),
            _ => return false,
        };
        coalition.as_ref().map_or(!is_for_all_strategies && !model.players.is_empty(), |own| {
            !own.members.is_empty() && own.unrestricted().count() == own.members.len()
        })
    }

    /// The table that [is asked by](Self::is_asked_by) `formula`.
    pub fn of_property(context: &Context<'a>, formula: &Formula) -> Checked<Self> {
        let (span, budget) = (formula.span, &context.budget);
        if let FormulaKind::Multi(_) = formula.kind {
            let help = "`nsg check --json --plans` gives a strategy with memory and coins";
            return Err(refusal(span, "several objectives are unsupported", help));
        } else if formula.is_sure() {
            return Err(refusal(span, "`<<…>> A` is unsupported", "`{unbounded}` after `>>` searches for rules"));
        }
        let (query, StrategyProfile { coalition, .. }) =
            StrategyProfile::of_property(context, formula, &[], context.initial())?;
        let mut objective = objective_of(context, &query, span, context.initial())?;
        let is_finite = matches!(objective.goal.ending, Ending::Payoff(_));
        if !objective.goal.phases.is_empty() {
            objective = unroll(&objective, &objective.roots, budget)?;
        }
        let (side, threshold) = side_and_threshold(&with_harder_threshold(&query));
        let arena = objective.coalition_game(&objective.roots, &coalition.unrestricted, side, budget)?;
        let proved = prove(context, (&arena, &objective.goal), (side, threshold), span)?;

        let kind = objective.memory.as_ref().map(|memory| memory.kind);
        let memory = |state: StateId| objective.memory.as_ref().map_or(0, |memory| memory.of_state[state as usize]);
        let Context { model, space, .. } = *context;
        let (members, moves, entries) = (coalition.unrestricted, IndexSet::default(), Vec::new());
        let mut table = PolicyTable { model, space, members, memory: kind, moves, entries, caveat: None };
        for (step, (before, state)) in arrivals(&arena, kind, memory, budget)?.into_iter().enumerate() {
            budget.tick(step)?;
            let entry = PolicyEntry {
                state: objective.origin(state),
                memory: before,
                next_memory: memory(state),
                choice: None,
                probability: 1.0,
                value: proved.values[state as usize],
            };
            // The payoff of `I=n` takes a step of its own, in which no move matters.
            if arena.groups(state).len() > 1 && !(is_finite && before == 0) {
                for (group, probability) in weighted_groups(&arena, &proved.policy, state) {
                    let names = choice_names(context, &objective, &table.members, (state, arena.row(group, 0)))?;
                    let choice = Some(table.moves.insert_full(names).0 as u32);
                    table.entries.push(PolicyEntry { choice, probability, ..entry });
                }
            } else if entry.next_memory != before {
                table.entries.push(entry);
            }
        }
        table.finish();
        Ok(table)
    }

    /// Numbers an automaton's states from 0, sorts the entries as a reader looks them up, and adds the caveat.
    fn finish(&mut self) {
        if self.memory == Some(MemoryKind::Automaton) {
            let mut numbers = IndexSet::<u32>::from([Automaton::START]);
            for memory in self.entries.iter_mut().flat_map(|entry| [&mut entry.memory, &mut entry.next_memory]) {
                *memory = numbers.insert_full(*memory).0 as u32;
            }
        }
        let space = self.space;
        self.entries.sort_by(|a, b| space.values(a.state).cmp(space.values(b.state)).then(a.memory.cmp(&b.memory)));
        self.caveat = self.entries.iter().find(|entry| entry.value.is_none()).map(|entry| {
            let state = space.describe(entry.state);
            format!("the table is not proved to be optimal from the states that have no value, such as {state}")
        });
    }
}

/// What each of `members` does in `row` of `state`.
pub fn choice_names(
    context: &Context,
    objective: &Objective,
    members: &[PlayerId],
    (state, row): (StateId, RowId),
) -> Result<Vec<ChoiceName>, Stop> {
    let (game, numbering) = (objective.game(), &context.model.command_actions);
    let name = |&member: &PlayerId| {
        let own = game.player_row(member, row);
        if game.moves(row)[member] == Move::Idle {
            return Some(ChoiceName::new());
        } else if !game.moves_alone(member, state) {
            return Some(ChoiceName::from([own.label()?]));
        }
        let others = || game.rows(state).filter(|&other| other != row).map(|other| game.player_row(member, other));
        let is_telling = |name: &ChoiceName| {
            !name.is_empty() && !others().any(|other| name.iter().all(|&action| other.takes(action)))
        };
        // A choice of several modules may share each of its commands with some other choice.
        let commands = own.commands().iter().copied().filter(|&command| !numbering.is_any_unlabelled(command));
        let singles = own.label().into_iter().chain(commands.clone()).map(|action| ChoiceName::from([action]));
        singles.chain([commands.collect()]).find(is_telling)
    };
    let unnamed = || {
        Stop::Limit(format!(
            "the best choice in {} has no name of its own, so no table is written",
            context.space.describe(objective.origin(state))
        ))
    };
    members.iter().map(name).collect::<Option<_>>().ok_or_else(unnamed)
}

/// The groups that `policy` picks in `state`, with their probabilities.
fn weighted_groups(arena: &Arena, policy: &Policy, state: StateId) -> SmallVec<[(u32, f64); 4]> {
    match policy.mix(state) {
        Some(mix) => {
            arena.groups(state).zip(mix).filter(|(_, p)| !p.is_zero()).map(|(group, p)| (group, to_float(p))).collect()
        }
        None => SmallVec::from_slice(&[(policy.group(state), 1.0)]),
    }
}
