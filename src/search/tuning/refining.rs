//! The constants of the two refinements. They were chosen on PRISM-games' and PAYNT's benchmark models.

/// The workers of the refinement over families. Their number does not depend on the threads.
pub const WORKERS: usize = 2;

/// The work of each of them in one round, after so much work `so_far`.
pub fn round_work(so_far: u64) -> usize {
    (so_far as usize / 16).clamp(200_000, 10_000_000)
}

/// The families of tables in one batch, on a game of `states`, after so many families `so_far`. A large batch keeps the
/// threads busy, and a small one dives deeper.
pub fn families(states: usize, so_far: usize) -> usize {
    (10_000 / states).min(so_far / 64).clamp(2, 32)
}

/// Whether the best table of family number `serial` is tried, although it seems to fall short of the family's bound.
pub fn tries_a_table(serial: usize) -> bool {
    serial.is_multiple_of(7)
}

/// Finding one conflict.
pub mod conflicts {
    /// After so many sweeps a list goes to the judge.
    pub const ROUNDS: usize = 100;
    /// The steps that count the visits in the unrestricted game.
    pub const FIRST_VISITS: usize = 30;
    /// Sweeps go on while so many more like the last would be enough.
    pub const EXPECTED_SWEEPS: f64 = 8.0;
    /// In a cyclic game, later sweeps are expected to add this share of what the last one has brought.
    pub const AFTERMATH: f64 = 1.0;

    /// The losses that are added in a `round`, as a multiple of what is missing. Less makes a smaller conflict,
    /// and takes more rounds.
    pub fn overshoot(round: usize) -> f64 {
        0.8 * 1.15f64.powi(round as i32)
    }

    pub fn sweep_work(states: usize, edges: usize) -> usize {
        500 + 8 * states + 2 * edges
    }
}

/// The search through the lists of one size. Work is in rough nanoseconds.
pub mod descending {
    /// The game bounds a prefix once the search below it has cost so many sweeps.
    pub const SWEEPS_BEFORE_BOUNDING: usize = 40;
    pub const FRAME_WORK: usize = 300;
    pub const CONFLICT_WORK: usize = 30;
    pub const LITERAL_WORK: usize = 4;

    /// The work of trying a rule for a member with `classes`.
    pub fn rule_work(classes: usize) -> usize {
        100 + classes / 16
    }
}
