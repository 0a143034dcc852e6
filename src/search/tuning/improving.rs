//! The constants of policy improvement. They were chosen on PRISM's, PRISM-games' and PAYNT's benchmark models. Each
//! `draw` is uniform between 0 and 1: runs and steps differ in these settings, since no one setting suits all models.

/// The float copy of the game, and its solution.
pub mod estimating {
    /// Infinity is stood for by this many times the largest finite value.
    pub const INFINITY: f64 = 1000.0;
    /// The relative error of a record's score.
    pub const LEAST_TOLERANCE: f64 = 1e-9;
    /// Visits only weigh the advantages, so they may be rough.
    pub const VISITS_TOLERANCE: f64 = 1e-2;
    /// When visits are counted, a play goes round a loop again with this probability; or with the second, if it can
    /// never leave.
    pub const SURVIVAL: f64 = 0.9999;
    pub const TRAPPED_SURVIVAL: f64 = 0.9;
    /// Lists whose best replies take more rounds of policy iteration than this count as failed.
    pub const REPLY_ROUNDS: usize = 30;

    /// The relative error of a score whose relative `gap` to the upper bound is so large.
    pub fn tolerance(gap: f64) -> f64 {
        (1e-4 * gap).clamp(LEAST_TOLERANCE, 1e-4)
    }

    /// Whether eliminating a state adds few enough edges, if so many are `entering` it and it has so many `edges`.
    pub fn is_worth_eliminating(entering: usize, edges: usize) -> bool {
        edges <= 8 && entering.saturating_sub(1) * edges.saturating_sub(1) <= 2
    }
}

/// Growing a guard.
pub mod growing {
    /// The classes that it is grown on.
    pub const SAMPLE: usize = 2048;

    /// The most tests that are added at once.
    pub fn tests(draw: f64) -> usize {
        1 + (3.0 * draw) as usize
    }

    /// The share of the walk's price that a symbol must gain. It is mostly less, since the walk has the last word.
    pub fn price_share(draw: f64) -> f64 {
        1.5 * 0.1f64.powf(draw)
    }

    /// The chance that an observable is passed over, so that the second best tests are tried too.
    pub fn skipping(draw: f64) -> f64 {
        (1.6 * draw - 0.8).max(0.0)
    }

    /// The weight of losses in the choice of a test that others may follow.
    pub fn caution(draw: f64) -> f64 {
        0.05f64.powf(draw * draw)
    }
}

/// One run of a walk. Prices and temperatures are on the logarithmic scale of the gap.
pub mod walking {
    /// A gap below this share of the optimum counts as none, which keeps its logarithm finite.
    pub const LEAST_GAP: f64 = 1e-6;
    /// The price of a symbol when lists start to grow.
    pub const FIRST_PRICE: f64 = 0.2;
    /// The target size rises during this share of a run.
    pub const GROWING_SHARE: f64 = 0.3;
    /// Lists may outgrow the target by this many symbols for a while.
    pub const OVERSIZE: f64 = 6.0;
    /// The share of drafts that ignore a predicted loss. Most of them waste a solution.
    pub const BLIND_SHARE: f64 = 0.02;
    /// The chance of taking an edit that changes neither the size nor any play.
    pub const DRIFT: f64 = 0.2;
    /// A draft ends once it has cost this many solutions.
    pub const DRAFT_SOLUTIONS: f64 = 1.0;

    /// An excursion may start by widening the gap by this factor. It then makes so many repairs, each the best of so
    /// many proposals, and may add so many symbols beyond [`OVERSIZE`].
    pub const DETOUR: f64 = 2.0;
    pub const REPAIRS: usize = 3;
    pub const REPAIR_PROPOSALS: usize = 12;
    pub const EXCURSION_SIZE: f64 = 2.0;

    /// The `price` after a share `progress` of a run, during which the lists had so many symbols of `oversize`.
    pub fn next_price(price: f64, oversize: f64, progress: f64) -> f64 {
        let pace = 60.0 * progress * (oversize - 0.5).clamp(-4.0, 4.0);
        (price * pace.clamp(-0.5, 0.5).exp()).clamp(1e-5, 20.0)
    }

    /// The share of its first temperature that a run has left.
    pub fn cooling(progress: f64) -> f64 {
        0.1f64.powf(progress)
    }

    /// A predicted `gain`, made somewhat better, since a solution can still refuse the edit.
    pub fn benefit_of_doubt(gain: f64) -> f64 {
        if gain > 0.0 { gain * 1.3 } else { gain / 1.3 }
    }

    /// The edits of the next draft. They level off where about half of the drafts are accepted.
    pub fn next_reach(reach: f64, is_accepted: bool) -> f64 {
        (reach * if is_accepted { 1.3 } else { 0.8 }).clamp(1.0, 64.0)
    }

    pub fn moving_average(old: f64, new: f64) -> f64 {
        if old == 0.0 { new } else { old + (new - old) / 8.0 }
    }
}

/// The weights of the constraints. They were chosen on the same models with bounds added, and on one concurrent game of
/// two robots.
pub mod weighting {
    /// A weight stops falling once a violation of the threshold's own size would add only this share to the gap.
    pub const NEGLIGIBLE: f64 = 1e-3;
    /// It stops rising once the violation outweighs every finite score. One below this share counts as this much.
    pub const LEAST_VIOLATION: f64 = 1e-6;
    /// The factor that makes a weight prohibitive.
    pub const HARD: f64 = 1e30;

    /// How fast the weights move: the logarithm of the factor by which one could change during a whole run.
    pub fn pace(draw: f64) -> f64 {
        10.0 * 9f64.powf(draw)
    }

    /// The `weight` after a `step` on that scale, during which its constraint `is_met` or not.
    pub fn next_weight(weight: f64, is_met: bool, step: f64) -> f64 {
        weight * (step.min(0.5) * if is_met { -0.7 } else { 1.0 }).exp()
    }

    /// The share of the weight that slack earns. Half of the runs do without it.
    pub fn slack_share(draw: f64) -> f64 {
        (2.0 * draw - 1.0).max(0.0)
    }

    /// By how much of the threshold an estimate may miss it, after the judge's `rejections` of such lists.
    pub fn leniency(rejections: usize) -> f64 {
        1e-7 * 0.01f64.powf(rejections as f64)
    }
}

/// The runs that the walks are given.
pub mod runs {
    /// They go side by side, and their number does not depend on the threads.
    pub const WALKS: usize = 2;
    /// The share of runs that aim at the greatest size, and not at any.
    pub const GREATEST_SHARE: f64 = 0.75;
    /// The shares of runs that start from nothing and from a smaller record. The others start at their target.
    pub const FRESH_SHARE: f64 = 0.4;
    pub const GROWING_SHARE: f64 = 0.3;
    /// The share of later runs that start from a hint again.
    pub const HINTED_SHARE: f64 = 0.1;
    /// After the judge has solved a record, the walks work this many times as much before it gets another.
    pub const JUDGING_PAUSE: u64 = 48;

    /// The work before it gets the first, in a game of `states`. Early lists are poor, and slow to solve.
    pub fn first_judging(states: usize) -> u64 {
        100_000 * states as u64
    }

    /// The work of each walk in one round, after so much work `so_far`. Short rounds let a short search end soon.
    pub fn round_work(so_far: u64) -> usize {
        (so_far as usize / 8).clamp(1_000_000, 50_000_000)
    }

    /// The least work of a run. Runs lengthen as the search goes on.
    pub fn least_work(so_far: u64) -> f64 {
        1e6 + 0.05 * so_far as f64
    }

    /// The least number of solutions that a run for a `target` size has the work for.
    pub fn solutions(target: usize) -> f64 {
        5.0 * (target + 4) as f64
    }

    /// The first temperature, as a share of the price of a symbol.
    pub fn temperature(draw: f64) -> f64 {
        0.2 * 3f64.powf(2.0 * draw - 1.0)
    }

    /// Where no symbol pays, the price falls to nothing. The temperature is then taken from this price instead.
    pub fn least_price(draw: f64) -> f64 {
        0.05 * 0.02f64.powf(draw)
    }

    /// The share of moves that try a new use of modes.
    pub fn excursions(draw: f64) -> f64 {
        0.4 * 0.1f64.powf(draw)
    }

    /// The weight of optimal play in the choice of new rules. Most runs do without it.
    pub fn optimism(draw: f64) -> f64 {
        if draw < 0.4 { 10f64.powf(1.0 - 7.5 * draw) } else { 0.0 }
    }
}

/// Folding a controller into a list with modes.
pub mod folding {
    /// The lists may be this many times as large as the size bound.
    pub const OVERSIZE: usize = 4;
    /// The passes over the nodes that carry the modes round their loops.
    pub const PASSES: usize = 3;

    /// The steps of one annealing, for a controller with so many `nodes`.
    pub fn steps(nodes: usize) -> usize {
        (500_000 / nodes).min(1500)
    }

    /// The number of modes of each attempt, and the visits that a change of the mode or a rule must be worth.
    pub fn attempts(modes: usize) -> impl Iterator<Item = (usize, f64)> {
        [(modes, 0.01), (modes.min(2), 0.01), (modes, 0.1), (modes.min(2), 0.1)].into_iter()
    }

    /// The temperature after a share `progress` of the steps, as a multiple of that price.
    pub fn temperature(progress: f64) -> f64 {
        0.02f64.powf(progress)
    }
}

/// The work of each step, in rough nanoseconds.
pub mod work {
    pub const PROPOSAL: usize = 1000;

    pub fn reduction(rows: usize) -> usize {
        150 * rows
    }

    /// A depth-first search that has `reached` so many of all `states`.
    pub fn search(states: usize, reached: usize) -> usize {
        500 + states / 8 + 40 * reached
    }

    pub fn linear_system(states: usize) -> usize {
        50 + 20 * states
    }

    pub fn sweep(edges: usize, loop_heads: usize) -> usize {
        150 + 3 * edges + 15 * loop_heads
    }

    /// Looking at the option of each of `states`.
    pub fn options(states: usize) -> usize {
        12 * states
    }

    pub fn advantages(decisions: usize) -> usize {
        30 * decisions
    }

    /// Finding the words of `classes` that a change to a list of `rules` affects.
    pub fn comparison(classes: usize, rules: usize) -> usize {
        classes / 64 * (6 + rules / 2)
    }

    /// Applying a list to so many `words`, in which so many `classes` change.
    pub fn changes(words: usize, classes: usize) -> usize {
        40 * words + 8 * classes
    }

    pub fn split(examples: usize, (observables, bins): (usize, usize)) -> usize {
        examples * (4 + observables) + 12 * bins
    }
}
