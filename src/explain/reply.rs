//! What happens against the best reply: the reply itself, how often rules decide, and the likeliest play that fails.
//!
//! Throughout, `chain` is the Markov chain that the best reply leaves of the induced MDP.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use super::explanation::{LikeliestPlay, Reply, ReplyMove, Usage};
use crate::budget::{Budget, Stop};
use crate::check::{Play, PlayerMove, SolvedMdp, Step};
use crate::game::{ActionId, Rewards, RowId, StateId, StateSet, set_of};
use crate::number::{Interval, Scalar};
use crate::solve::{self, Arena, Bellman, Effort, Ends, Forever, Goal, Side};

/// How many states are named for each move of a reply, and for each rule that is skipped.
pub const EXAMPLES: usize = 3;

/// The length of a step under which the shortest path is the likeliest.
pub fn surprisal(probability: f64) -> f64 {
    -probability.ln()
}

/// The shortest path (Dijkstra 1959) of at least one step from `start` to a `target`; it leaves out `start`. `length`
/// gives that of a step by its probability.
pub fn shortest_path(
    chain: &Arena,
    start: StateId,
    length: fn(f64) -> f64,
    budget: &Budget,
    target: impl Fn(StateId) -> bool,
) -> Result<Option<Vec<StateId>>, Stop> {
    // The heap needs a total order, and floats that are not negative are ordered as their bits are.
    let mut heap = BinaryHeap::new();
    let (mut before, mut state, mut cost) = (FxHashMap::default(), start, 0.0f64);
    loop {
        budget.tick(before.len())?;
        for (to, p) in chain.all_rows(state).flat_map(|row| chain.matrix().row(row)) {
            heap.push(Reverse(((cost + length(chain.matrix().numbers().float(p))).to_bits(), to, state)));
        }
        let next = std::iter::from_fn(|| heap.pop()).map(|entry| entry.0).find(|entry| !before.contains_key(&entry.1));
        let Some((bits, to, from)) = next else { return Ok(None) };
        before.insert(to, from);
        (state, cost) = (to, f64::from_bits(bits));
        if target(state) {
            let mut path: Vec<_> =
                std::iter::successors(Some(state), |state| Some(before[state]).filter(|&from| from != start)).collect();
            path.reverse();
            return Ok(Some(path));
        }
    }
}

/// How often rule number `rule` of follower number `follower` decides in `chain`.
pub fn usage(mdp: &SolvedMdp, chain: &Arena, follower: usize, rule: usize, budget: &Budget) -> Result<Usage, Stop> {
    let (game, over) = (mdp.induced.objective.game(), &mdp.over);
    let decides = |state: usize| {
        !over[state] && mdp.induced.rule(follower, state as StateId).is_some_and(|(index, _)| index == rule)
    };
    let one = set_of(over.len(), decides);
    let counted = Rewards::indicator(&one).select(game.states().flat_map(|state| game.rows(state).map(move |_| state)));
    let value = |one, rewards| -> Result<Interval, Stop> {
        let goal = Goal::total(Ends { one, zero: over.clone() }, Forever::Sum, rewards);
        Ok(solve::bounds(chain, &goal, Effort::new(budget))?[mdp.root() as usize])
    };
    Ok(Usage { probability: value(one, None)?, times: value(StateSet::new(), Some(counted))? })
}

/// The opponents' pick of `row` among the choices that a rule leaves open in `state`, by the commands that tell it from
/// the others.
fn choice_left_open(mdp: &SolvedMdp, state: StateId, row: RowId) -> Option<PlayerMove> {
    let (model, game) = (mdp.induced.model, mdp.induced.objective.game());
    let player = game.players().find(|&player| game.moves_alone(player, state))?;
    let is_telling = |command: &&ActionId| game.rows(state).any(|other| !game.commands(other).contains(command));
    let names = game.commands(row).iter().filter(is_telling).map(|&command| model.actions[command].as_str());
    let action = Some(Vec::from_iter(names).join(" with ")).filter(|names| !names.is_empty())?;
    Some(PlayerMove { action, ..PlayerMove::new(model, player, game.moves(row)[player])? })
}

/// The moves of the policy whose chain is `chain`; `None` if nobody is left with a choice. The coalition is `side`.
pub fn describe(mdp: &SolvedMdp, chain: &Arena, side: Side, budget: &Budget) -> Result<Option<Reply>, Stop> {
    let (objective, game) = (&mdp.induced.objective, mdp.induced.objective.game());
    if !mdp.arena(|_, _| true, budget)?.has_choice(mdp.chooser.other()) && !mdp.induced.model.has_intervals() {
        return Ok(None);
    }
    let opposite = mdp.opposite_values(budget)?;
    let earned = |row: RowId| objective.goal.rewards.as_ref().map(|rewards| rewards.values[row as usize]);
    let differ = |a, b| earned(a) != earned(b) || !game.matrix().row(a).eq(game.matrix().row(b));
    let (bellman, source) = (Bellman::<Interval>::new(chain, None), |row| mdp.induced.before_picks(row));
    // The players' moves, and nature's.
    let [mut moves, mut numbers] = [(); 2].map(|()| IndexMap::<Vec<PlayerMove>, IndexSet<StateId>>::new());
    for (step, &state) in chain.states().iter().enumerate() {
        budget.tick(step)?;
        let at_stake = opposite[state as usize].compare(&mdp.values[state as usize]).is_some_and(|order| order.is_ne());
        let Some(row) = chain.all_rows(state).only() else { continue };
        let mut rivals = game.rows(state).filter(|&other| other != row && source(other) == source(row)).peekable();
        let matters = |other| {
            bellman.row(row, &mdp.values).compare(&bellman.row(other, &mdp.values)).is_some_and(|own| own.is_ne())
        };
        let picked = Vec::from_iter(mdp.induced.natures_moves(row));
        if !picked.is_empty() && (rivals.peek().is_none() || rivals.any(matters)) {
            numbers.entry(picked).or_default().insert(objective.origin(state));
        }
        if at_stake && game.rows(state).any(|other| source(other) != source(row) && differ(row, other)) {
            let mut joint = mdp.induced.player_moves(state, game.moves(row));
            joint.retain(|own| own.rule.is_none());
            if joint.is_empty() {
                joint.extend(choice_left_open(mdp, state, row));
            }
            moves.entry(joint).or_default().insert(objective.origin(state));
        }
    }
    let remembers = [&moves, &numbers].iter().any(|all| {
        let mut seen = FxHashSet::default();
        !all.values().flatten().all(|&state| seen.insert(state))
    });
    let examples = |states: &IndexSet<StateId>| {
        states.iter().take(EXAMPLES).map(|&state| mdp.induced.space.describe(state)).collect()
    };
    let moves = moves
        .into_iter()
        .chain(numbers)
        .map(|(moves, states)| ReplyMove { moves, count: states.len(), states: examples(&states) })
        .collect();
    Ok(Some(Reply { is_own: mdp.chooser == side, opposite: opposite[mdp.root() as usize], moves, remembers }))
}

/// The likeliest play of `chain` that fails for the coalition, which is `side`, or else the likeliest of all.
pub fn likeliest(mdp: &SolvedMdp, chain: &Arena, side: Side, budget: &Budget) -> Result<LikeliestPlay, Stop> {
    let (bottom_values, root) = (mdp.bottom_values(chain, budget)?, mdp.root());
    // The value of the rest of a play that has failed.
    let failure = match (mdp.is_probability, side) {
        (true, Side::Max) => Some(0.0),
        (true, Side::Min) => Some(1.0),
        (false, Side::Max) => None,
        (false, Side::Min) => Some(f64::INFINITY),
    };
    let fails = failure.is_some() && bottom_values.contains(&failure);
    let is_target = |state: StateId| {
        if fails { bottom_values[state as usize] == failure } else { bottom_values[state as usize].is_some() }
    };
    let mut path = vec![root];
    if !is_target(root) {
        path.extend(shortest_path(chain, root, surprisal, budget, is_target)?.expect("a bottom component lies ahead"));
    }
    let (stem, last) = (path.len() - 1, path[path.len() - 1]);
    let cycle = shortest_path(chain, last, surprisal, budget, |state| state == last)?;
    let loops_to = cycle.is_some().then_some(stem);
    path.extend(cycle.into_iter().flatten());
    let leave = |pair: &[StateId]| {
        budget.check().map(|()| mdp.induced.step_along(pair[0], chain.all_rows(pair[0]).at(0), pair[1]))
    };
    let steps: Vec<Step> = path
        .windows(2)
        .map(leave)
        .chain(loops_to.is_none().then(|| Ok(mdp.induced.step(last))))
        .collect::<Result<_, Stop>>()?;
    let ending = loops_to.is_none().then(|| mdp.ending(last));
    let probability = steps[..stem].iter().filter_map(|step| step.probability).product();
    Ok(LikeliestPlay {
        play: Play { steps, loops_to },
        step_bound: None,
        fails,
        is_safe: !fails && mdp.is_probability,
        probability,
        ending,
    })
}
