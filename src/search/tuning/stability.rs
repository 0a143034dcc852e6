//! The search for natural equilibria.

/// A search for a deviation that has one goes on for a better one, up to this many times the work so far. A better
/// deviation rules out more profiles.
pub const PERSISTENCE: u64 = 4;

/// From the first profile, coalitions take turns to play their best responses, so many times. If that comes to rest, it
/// gives an equilibrium of full size long before the enumeration would.
pub const BEST_RESPONSE_STEPS: usize = 12;

/// About so many prefixes can be bounded for the work of bounding all profiles, since their lists leave a smaller game.
pub const BOUNDS_PER_ROOT: u64 = 8;

/// A family of tables is tried against so many of each coalition's deviations, the newest.
pub const DEVIATIONS_PER_FAMILY: usize = 4;
