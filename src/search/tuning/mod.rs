//! The schedule of the searches, and a switch for each pruner.
//!
//! Nothing here can make an answer wrong. It decides how soon an answer comes, which of several witnesses is found, and
//! when a search gives up. *Work* is counted in rough nanoseconds by [`Budget::spend`] and never read from a clock, so
//! every run goes the same way. Only what a deadline calls for, such as finishing in time, and the check of
//! unrestricted strategies for several objectives, get a share of the time instead.

pub mod improving;
pub mod refining;
pub mod stability;

#[cfg(test)]
use std::sync::atomic::{AtomicU64, Ordering};

use crate::budget::{Budget, Stop};

/// A way to rule out lists without solving each of them. None changes an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pruner {
    /// Of the guards that hold in the same classes, or match the same histories, only a smallest is used, since it can
    /// replace the others in any list.
    EquivalentGuards,
    /// A disjunction is never a whole guard, since one rule for each operand is shorter.
    Disjunctions,
    /// A rule that decides nowhere is never added, since the list is shorter without it.
    DeadRules,
    /// Of the prefixes and lists with one meaning, only the first with the most room left is kept.
    EquivalentPrefixes,
    /// Prefixes that differ only where no play comes count as equivalent. What play can reach is a by-product of
    /// [`Self::GameBound`].
    UnreachedCells,
    /// A prefix is dropped if its threshold is out of reach even with the member free wherever no rule has decided.
    /// That takes a solution of the game, so unless it is forced it waits until the completions have cost as much.
    GameBound,
    /// The search ends once the threshold is out of reach for unrestricted members.
    UnrestrictedBound,
    /// A memoryless list is dropped if the regret that it cannot avoid already puts it below the threshold.
    RegretBound,
    /// The search ends if the regret bound shows that a list must test more observables than it has symbols. It needs
    /// [`Self::RegretBound`].
    RequiredObservables,
    /// The search ends if no list over just the observables that matter passes the regret bound. It needs
    /// [`Self::RegretBound`], and unless it is forced it runs only where lists are many.
    Projection,
    /// A memoryless list is not solved if it agrees with a solved one wherever play comes.
    TraceCache,
    /// A family of tables is dropped if the threshold is out of reach even when each state picks its own entry. Without
    /// a size bound this is the only complete search.
    Observations,
    /// A list is not solved if it agrees with a conflict: some decisions of a solved one that are enough to fail.
    Conflicts,
    /// Under a threshold of probability 0 or 1 only fair coins are tried, since the supports alone decide it. Nor are
    /// probabilities searched for long if fair coins give such a value, or an infinite one.
    QualitativeSupports,
    /// A box of probabilities is dropped if the threshold is out of reach even when each state picks its own corner.
    ParameterLifting,
    /// A rule is never added if a coin over more actions is enabled in the same classes, since the probabilities of
    /// that coin are searched down to 0.
    SmallerSupports,
    /// A box of probabilities is dropped, or a part of it, if affine bounds on the value put the threshold out of
    /// reach.
    CuttingPlanes,
}

/// The number of pruners, from the last of them.
const PRUNERS: usize = Pruner::CuttingPlanes as usize + 1;

/// The switches of the pruners. They travel with a problem, and only tests set them.
pub struct Tuning {
    /// For each pruner, whether it is forced on or off. `None` leaves that to the schedule.
    forced: [Option<bool>; PRUNERS],
    /// For each pruner, how often it has ruled something out.
    #[cfg(test)]
    firings: [AtomicU64; PRUNERS],
}

/// Every pruner runs when the schedule says so.
pub static SCHEDULED: Tuning = Tuning::new([None; PRUNERS]);

impl Tuning {
    const fn new(forced: [Option<bool>; PRUNERS]) -> Self {
        Tuning {
            forced,
            #[cfg(test)]
            firings: [const { AtomicU64::new(0) }; PRUNERS],
        }
    }

    /// Whether `pruner` is not switched off.
    #[inline]
    pub fn allows(&self, pruner: Pruner) -> bool {
        self.forced[pruner as usize] != Some(false)
    }

    /// Whether `pruner` must run even where the schedule finds it too costly.
    pub fn forces(&self, pruner: Pruner) -> bool {
        self.forced[pruner as usize] == Some(true)
    }

    /// Whether `pruner` is allowed, and `rules_out` says that it applies. Tests count how often that is so.
    #[inline]
    pub fn prunes(&self, pruner: Pruner, rules_out: impl FnOnce() -> bool) -> bool {
        self.allows(pruner) && self.count(pruner, rules_out())
    }

    /// Passes on whether `pruner` has `fired`, and in tests counts it.
    #[inline]
    pub fn count(&self, #[cfg_attr(not(test), expect(unused))] pruner: Pruner, fired: bool) -> bool {
        #[cfg(test)]
        if fired {
            self.firings[pruner as usize].fetch_add(1, Ordering::Relaxed);
        }
        fired
    }
}

#[cfg(test)]
impl Tuning {
    /// Forces `pruners` on, and all others off.
    pub fn only(pruners: &[Pruner]) -> Self {
        Tuning::new(std::array::from_fn(|index| Some(pruners.iter().any(|&pruner| pruner as usize == index))))
    }

    /// Forces `pruners` off, and all others on.
    pub fn all_except(pruners: &[Pruner]) -> Self {
        Tuning::new(Tuning::only(pruners).forced.map(|is_on| is_on.map(|is_on| !is_on)))
    }

    pub fn firings(&self, pruner: Pruner) -> u64 {
        self.firings[pruner as usize].load(Ordering::Relaxed)
    }
}

/// Fails if `bytes` exceed half of the memory limit. The guards and the prefixes of an enumeration may each take that
/// much.
pub fn hold_within_half_of_memory(budget: &Budget, bytes: usize) -> Result<(), Stop> {
    budget.hold(2 * bytes, "the complete search")
}

/// How the searches for one objective share the work.
pub mod portfolio {
    /// On a game with fewer states, the shortest lists are enumerated before anything else, to give a first threshold.
    pub const SMALL_GAME: usize = 5000;
    /// With fewer lists than this, by a rough count, the enumeration needs little help: local search gets its least
    /// share, and nothing is projected.
    pub const FEW_LISTS: f64 = 2e6;
    /// On a small game, or with few lists, local search starts this far in debt: the enumeration settles most of those
    /// by itself, and with a smallest witness.
    pub const HEAD_START: i64 = 160_000_000;
    /// Otherwise local search goes first, with [`PATIENCE`] and this much work for each state. That is about what a few
    /// bounds on prefixes take.
    pub const OPENING_PER_STATE: u64 = 5000;
    /// The share of local search is halved once it has spent this much work without an improvement.
    pub const PATIENCE: u64 = 200_000_000;
    /// The work that local search gets for each unit of the other searches: just after an improvement, and at least.
    pub const GREATEST_SHARE: f64 = 8.0;
    pub const LEAST_SHARE: f64 = 0.25;
    /// Its greatest share while a refinement may end soon.
    pub const SHARE_NEAR_THE_END: f64 = 0.5;
    /// Once the enumeration has met a limit, local search goes on until it has spent this much without an improvement.
    pub const PATIENCE_AFTER_LIMIT: u64 = 100 * PATIENCE;
    /// The work that the projection gets for each unit of the enumeration. Its steps solve no game, so it gets far.
    pub const PROJECTION_SHARE: f64 = 4.0;
    /// The share of a search that a test forces.
    pub const FORCED_SHARE: f64 = 1e9;

    /// The share of the refinement over observations, after its `work` so far. Under a size bound it mostly succeeds
    /// soon or never.
    pub fn observations_share(work: u64, is_unbounded: bool) -> f64 {
        match is_unbounded {
            true => 8.0,
            false => (2.0 / (1.0 + work as f64 / PATIENCE as f64)).max(0.125),
        }
    }

    /// The share of the refinement over families, if it is so many sizes ahead of the enumerations.
    pub fn families_share(lead: i32) -> f64 {
        2.0 * 8f64.powi(lead.clamp(-1, 2))
    }

    /// A refinement starts once the enumeration has cost this much, and so many solutions of the unrestricted game. Its
    /// first turn costs about that.
    pub const REFINING_DELAY: (u64, u64) = (3_000_000, 3);
    /// Once a threshold is refuted, the refinement over observations gets this much work, and this share of the work so
    /// far, to refute it for every size.
    pub const ANY_SIZE_WORK: (u64, f64) = (50_000_000, 0.125);
    /// Without a size bound, local search looks for lists that are this much larger than the shortest.
    pub const UNBOUNDED_ROOM: usize = 30;

    /// Of the lists that pass the projection's bound, this many are solved on the game; they are often witnesses.
    pub const PROJECTED_LISTS: usize = 2;
    /// What a turn is charged besides its counted work, so that even an empty one passes the turn on in the end.
    pub const TURN_WORK: u64 = 1000;
    pub const PROJECTION_TURN_WORK: u64 = 5000;
    /// A search for a witness leaves this share of its time for finishing the best lists: polishing, solving, tidying.
    pub const FINISHING_SHARE: f64 = 0.04;
    /// One list that a local search proposes may take this share of the time that is left.
    pub const SHARE_FOR_ONE_LIST: f64 = 0.15;
    /// Once a ladder has its top, smaller lists are sought until so many runs, or so much work, have found none.
    pub const SHRINKING_RUNS: usize = 24;
    pub const SHRINKING_WORK: u64 = 4_000_000_000;
    /// The share of local search where the enumeration cannot end.
    pub const SHARE_WITHOUT_HOPE: f64 = 16.0;
    /// After this much work, a ladder goes on without such an enumeration, which would only fill the memory.
    pub const WORK_WITHOUT_HOPE: u64 = 500_000_000;

    /// The share of a ladder's time in which lists without modes are searched, before those with modes. If the game
    /// with modes has too many `transitions`, over all counted steps, local search gets nowhere on it.
    pub fn share_without_modes(transitions: f64) -> f64 {
        if transitions < 1e7 { 0.15 } else { 0.85 }
    }

    /// Whether an enumeration that has taken `work` would need days for the `sizes_left`, if each took thrice as long
    /// as the one before.
    pub fn is_hopeless(work: u64, sizes_left: usize) -> bool {
        work > 20_000_000 && work as f64 * 3f64.powf(sizes_left as f64) > 1e14
    }

    /// The work of fitting weighs this many times as much as that of policy improvement: for the best lists, and for a
    /// ladder, to which fitting adds only its top.
    pub const FITTING_WEIGHTS: [f64; 2] = [1.0, 4.0];
    /// For the best lists, fitting goes first with this much work: where it succeeds, it mostly does so at once.
    pub const FITTING_HEAD_START: f64 = 500_000_000.0;

    /// How much the work of one of the two local searches weighs against it, by its `staleness`.
    pub fn staleness_weight(staleness: u64) -> f64 {
        (1.0 + staleness as f64 / PATIENCE as f64).min(8.0)
    }

    /// Tidying may take this share of the time that is left. The rest is for confirming the witness.
    pub const TIDYING_SHARE: f64 = 0.5;
}

/// The search for several objectives.
pub mod trade_off {
    use std::time::Duration;

    use crate::budget::Budget;

    /// After this many steps without feasible lists, it is worth asking whether even unrestricted strategies fail.
    pub const PATIENCE: usize = 200;
    /// The portfolio asks that after so much work of the enumeration.
    pub const JOINT_REFUTATION_DELAY: u64 = 50_000_000;

    /// That question can be much harder than the search, so it gets only a part of the `budget`.
    pub fn for_unrestricted(budget: &Budget) -> Budget {
        budget.share(0.1).within(Some(Duration::from_secs(5))).counted_apart()
    }
}

/// The sizes of the enumeration's batches. A large batch keeps the threads busy, but all of it is judged against one
/// threshold, which a small batch could have raised.
pub mod batches {
    /// The prefixes of one batch, for one objective on a game of `states`.
    pub fn prefixes(states: usize) -> usize {
        (30_000 / states).clamp(2, 128)
    }
    pub const TRADE_OFF_PREFIXES: usize = 16;
    pub const PROJECTION_PREFIXES: usize = 256;

    /// The prefixes of one batch where few of them are bounded on the game, so that their `cells` are the main cost.
    pub fn prefixes_without_game_bound(cells: usize) -> usize {
        ((1 << 19) / cells).clamp(2, 1024)
    }

    /// The guards that one task tries on a prefix.
    pub const GUARDS_PER_TASK: usize = 256;

    /// The tasks of one batch, for a member with `classes`.
    pub fn tasks(classes: usize) -> usize {
        (64 * 1024 / classes).clamp(4, 64)
    }

    /// The work that a batch of closed lists should take, to be worth sharing among threads.
    pub const LIST_WORK: u64 = 8_000_000;
    /// The boxes of probabilities in one batch.
    pub const BOXES: usize = 32;
}

/// The effort for values that only bound or guide, and so need not be tight.
pub mod bounding {
    /// A concurrent game can take very long to converge, so its bounds are left wide after this many sweeps.
    pub const SWEEPS: usize = 2000;

    /// The sweeps for a prefix, on a game of `states`. There are many prefixes, so on a large game each gets few.
    pub fn prefix_sweeps(states: usize) -> usize {
        60.max(1_000_000 / states)
    }

    /// The sweeps for the upper bound of a ladder, whose lists are wanted more than a tight bound is.
    pub fn ladder_sweeps(states: usize) -> usize {
        500.max(100_000_000 / states)
    }

    /// The relative error of a first look under `F0`, where each further digit takes a deeper unfolding.
    pub const ROUGH_SLACK: f64 = 1e-2;
    /// The relative error of the values that guide local search and pick the opponents' replies.
    pub const GUIDING_SLACK: f64 = 1e-9;
}

/// The branch and bound on the probabilities of coins.
pub mod boxes {
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub enum BoxOrder {
        /// The box with the highest bound is split next, and its lower half comes first. A box is sampled as soon as it
        /// is made, since the sample can tighten its bound.
        BestFirst,
        /// Boxes are split in the order in which they were made, and the upper half comes first. A box is sampled only
        /// when its turn comes, so the simplest feasible fractions are met first.
        BreadthFirst,
    }

    /// The order of the boxes, and the limits at which a box is left unsettled.
    pub struct BoxSchedule {
        pub order: BoxOrder,
        pub min_width: f64,
        /// The boxes of one profile.
        pub max_boxes_each: usize,
        /// The boxes that a profile gets before it is paused.
        pub turn: usize,
        /// The boxes that are split in one search, over all its profiles.
        pub max_splits: usize,
    }

    /// What this leaves unsettled goes to Z3, one profile at a time.
    pub const ONE_OBJECTIVE: BoxSchedule = BoxSchedule {
        order: BoxOrder::BestFirst,
        min_width: 1e-13,
        max_boxes_each: 60_000,
        turn: FIRST_TURN,
        max_splits: usize::MAX,
    };

    /// A claim may have no score to order boxes by, and a sample costs a solution for each objective.
    pub const TRADE_OFF: BoxSchedule = BoxSchedule {
        order: BoxOrder::BreadthFirst,
        min_width: 1e-9,
        max_boxes_each: usize::MAX,
        turn: usize::MAX,
        max_splits: 20_000,
    };

    /// Bounds cannot prove a tie, so a box is left unsettled if it is narrower than this and its bound is near a
    /// threshold that has no tolerance.
    pub const TIE_WIDTH: f64 = 0.02;
    /// The relative distance that counts as near a threshold that the user gave.
    pub const TIE_DISTANCE: f64 = 1e-7;
    /// Z3 is asked about each support of a tied profile's coins, if they have no more combinations than this.
    pub const MAX_FACES: usize = 1024;

    /// With more classes, a table with a coin for each has too many probabilities to climb, so the refinement over
    /// observations goes through the smaller supports too.
    pub const MAX_CLASSES_WITH_COINS: usize = 64;

    /// Probabilities are searched after each size, or once this many profiles wait for it.
    pub const PROFILES_PER_TURN: usize = 64;
    /// The boxes of a profile's first turn. Once all lists are known, each turn has so many times as many as the last.
    pub const FIRST_TURN: usize = 16;
    pub const TURN_GROWTH: usize = 4;

    /// Whether a profile's box with this `number` starts a climb, however poor its sample is.
    pub fn starts_climb(number: usize) -> bool {
        number >= FIRST_TURN && number.is_power_of_two() && number.ilog2().is_multiple_of(2)
    }

    /// The sizes of threshold for which boxes are bounded on a circuit.
    pub const SWEPT_SCORES: std::ops::Range<f64> = 1e-100..1e15;

    /// A box that is still open at this width is bounded on the game too. Near a face a cycle may be visited so often
    /// that the margins of a sweep add up to more than the precision.
    pub const NARROWEST_SWEPT: f64 = 1e-5;

    /// The most cuts for a box with so many `parameters`. At an optimum, one more reply than that may tie.
    pub fn cuts(parameters: usize) -> usize {
        (2 * parameters + 2).min(40)
    }

    /// A box gets no more cuts once they can lower its bound only to this share of its distance from the threshold.
    pub const STUCK_SHARE: f64 = 0.3;

    /// The relative margin of a bound on a cycle, for the box with this `number`, whose bound is a relative `distance`
    /// above the threshold. A wide margin saves sweeps, but is paid at each visit, so later boxes get less.
    pub fn margin(distance: f64, number: usize) -> f64 {
        (distance * 0.01 / (10 + number) as f64).clamp(1e-12, 1e-4)
    }

    /// An iteration on a cycle ends once so many sweeps have not halved its residual: for a constant, and for a cut.
    pub const PATIENCE: [usize; 2] = [20, 10];
    /// It starts afresh, each time after more plain sweeps, until it has had so many attempts.
    pub const ATTEMPTS: usize = 5;
}

/// The climb from a sample of probabilities to a local optimum.
pub mod climbing {
    pub const STEPS: usize = 200;
    /// The range of a step in one parameter.
    pub const MIN_RADIUS: f64 = 1e-14;
    pub const MAX_RADIUS: f64 = 0.25;
    /// The first radius of a climb from lists that another search has found.
    pub const POLISHING_RADIUS: f64 = 0.125;
    /// If play can stall on a face, cuts say nothing there, so a step keeps this share of its distance from it.
    pub const KEPT_FROM_FACES: f64 = 0.25;
    /// A climb ends if the gain in sight is less than this share of what it lacks.
    pub const HOPELESS_SHARE: f64 = 0.02;
    /// The relative error that an estimated score may have.
    pub const NOISE: f64 = 1e-11;
    /// Lists that miss the user's threshold are solved only if they seem to beat the best by this share.
    pub const NOTABLE_GAIN: f64 = 1e-3;
    /// Until all lists are known, or for so many turns, probabilities keep this far from a limit that their list cannot
    /// attain. Another list which attains it then still counts as better.
    pub const EARLY_CLEARANCE: f64 = 1e-3;
    pub const EARLY_TURNS: usize = 64;
    /// A parameter that no fraction within 2 to the minus this can replace stays as it is.
    pub const ROUNDING_BITS: i32 = 50;

    /// The radius of a parameter that has moved by `step`, and before that by `last`.
    pub fn next_radius(radius: f64, step: f64, last: f64) -> f64 {
        match step * last {
            turn if turn < 0.0 || step.abs() < radius / 2.0 => radius / 2.0,
            turn if turn > 0.0 => (radius * 2.0).min(MAX_RADIUS),
            _ => radius,
        }
    }
}

/// The rounds of local search. A *run* is one annealing of one member's list.
pub mod rounds {
    /// The runs of a round. They go side by side, and their number does not depend on the threads.
    pub const RUNS: usize = 2;
    /// What a round is charged besides its runs, so that solving and learning always get some work.
    pub const ROUND_WORK: i64 = 1000;
    /// Solving gets as much work as the runs took, and learning that much divided by this.
    pub const LEARNING_DIVISOR: i64 = 2;
    /// A run keeps each rule of the best list with one of these probabilities: it starts from nothing, from a part of
    /// the best list, or from all of it.
    pub const KEPT_SHARES: [f64; 4] = [0.0, 0.7, 0.7, 1.0];
    /// The weight of stalling is drawn from this many powers of ten below 1, since no one weight suits all games.
    pub const STALLING_DECADES: f64 = 5.0;

    /// The examples of a member's `pass`th pair of runs, from 1: mostly few, which allow many steps, and now and then
    /// enough to show what is rare.
    pub fn examples(pass: usize) -> usize {
        2048 << pass.trailing_zeros().min(5)
    }

    /// The first temperature of a run that starts from nothing.
    pub const FRESH_TEMPERATURE: f64 = 0.1;

    /// The first temperature of any other run, for a `draw` between 0 and 1. A cold run stays near its start.
    pub fn restart_temperature(draw: f64) -> f64 {
        0.15 * 0.03f64.powf(draw)
    }

    /// The work of one annealing step on `words` of examples.
    pub fn step_work(words: usize) -> usize {
        1500 + 120 * words
    }

    /// The work of setting up a run, for a member with `classes` and a list of `size`.
    pub fn setup_work(classes: usize, size: usize) -> usize {
        classes * (200 + 20 * size)
    }

    /// The steps of a run. Runs lengthen with the `staleness` of the search, but few examples or a short list have no
    /// use for many steps.
    pub fn steps(staleness: u64, words: usize, size: usize) -> usize {
        ((20_000_000 + staleness as usize / 8).min(120_000_000) / step_work(words)).min(words * 128 * size).max(1500)
    }

    /// The share of those steps that a run from the best list takes, for a `draw` between 0 and 1. Costs mislead far
    /// from the lists that they were learnt from, so some runs stay close.
    pub fn restart_share(draw: f64) -> f64 {
        0.03f64.powf(draw.powi(2))
    }
}

/// One run of simulated annealing. Each `draw` is uniform between 0 and 1: runs differ in these settings, so that they
/// end in different places.
pub mod annealing {
    /// The cheapest lists that a run hands on. The examples only estimate the value, so the second best may be better.
    pub const KEPT_LISTS: usize = 24;
    /// A list may outgrow the size bound by this many symbols for a while.
    pub const OVERSIZE: usize = 6;
    /// The most that each symbol beyond the bound costs, on the logarithmic scale of costs.
    pub const MAX_OVERSIZE_PENALTY: f64 = 20.0;
    /// The first steps all grow a guard greedily, to make a list out of nothing.
    pub const GREEDY_STEPS: usize = 24;
    /// After those, one step in this many does. It costs far more than a random change, and more still with recall.
    pub const GROWTH_PERIOD: usize = 6;
    pub const GROWTH_PERIOD_WITH_RECALL: usize = 96;
    /// Growing tries all pairs of atoms, so it samples this many if there are more.
    pub const GROWTH_ATOMS: usize = 20;
    /// The mistakes that are sampled for the next steps to aim at.
    pub const MISTAKES: usize = 32;
    /// A comparison of an integer moves by at most this many atoms, which is three values of the integer.
    pub const NEARBY_ATOMS: usize = 12;
    /// A cost below this share of the worst counts as none, which keeps its logarithm finite.
    pub const NEGLIGIBLE_COST: f64 = 1e-7;

    pub fn last_temperature(draw: f64) -> f64 {
        1e-4 * 100f64.powf(draw)
    }

    /// What each symbol costs, in units of the temperature.
    pub fn size_penalty(draw: f64) -> f64 {
        3.0 * 0.1f64.powf(draw)
    }

    /// The factor by which the penalty for outgrowing the bound moves in each step of a run of `steps`.
    pub fn penalty_pace(steps: usize) -> f64 {
        1.0 + 40.0 / steps.max(2000) as f64
    }

    /// What each symbol of a grown guard must save, for a list of `cost`.
    pub fn symbol_price(cost: f64, draw: f64) -> f64 {
        cost * 0.1 * 0.01f64.powf(draw)
    }
}

/// The costs that local search fits its lists to.
pub mod learning {
    /// The regret of an action that gets no closer to the goal counts this many times, as a list may repeat it for
    /// ever.
    pub const STALLING_FACTOR: f64 = 1000.0;
    /// The distances that tell which actions get closer are left too large after this many sweeps of a component.
    pub const DISTANCE_SWEEPS: usize = 100;
    /// How far the costs move towards those under each list that was tried, and towards that list's own mistakes.
    pub const VISITS_RATE: f64 = 1.0 / 16.0;
    pub const MISTAKES_RATE: f64 = 1.0 / 32.0;
    /// Each source of costs gets a weight from this many powers of ten below 1, so that no one blind spot lasts.
    pub const WEIGHT_DECADES: f64 = 3.0;
    /// The advantages under the best lists weigh this much more, since they alone are true of lists nearby.
    pub const ADVANTAGE_WEIGHT: f64 = 100.0;
    /// A sampled play has this many steps, doubled fewer than [`PLAY_LENGTHS`] times.
    pub const PLAY_STEPS: usize = 16;
    pub const PLAY_LENGTHS: usize = 5;

    /// The work of estimating the visits to `states`, of which some are `visited`.
    pub fn visits_work(states: usize, visited: usize) -> usize {
        20 * states + 1000 * visited
    }
}
