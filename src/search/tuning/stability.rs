//! The search for natural equilibria.

/// A search for a deviation that has one goes on for a better one, up to this many times the work so far. A better
/// deviation rules out more profiles.
pub const PERSISTENCE: u64 = 4;

/// From the first profile, coalitions take turns to play their best responses, so many times. If that comes to rest, it
/// gives an equilibrium of full size long before the enumeration would.
pub const BEST_RESPONSE_STEPS: usize = 12;

/// A prefix is bounded once its completions have cost this many times the bound on all profiles.
pub const BOUNDING_COST: u64 = 1;

/// A family of tables is tried against so many of each coalition's deviations, the newest.
pub const DEVIATIONS_PER_FAMILY: usize = 4;
