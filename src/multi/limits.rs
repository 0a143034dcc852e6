//! How finely the achievable set of a game is approximated, and the reasons for which a query stays undecided.

/// Thresholds that are closer than this to the boundary of a game's achievable set, relatively, may stay undecided.
pub const RESOLUTION: f64 = 1e-7;

pub const ON_THE_BOUNDARY: &str = "the bounds lie on the boundary of the achievable set, or too close to it to tell";
pub const NOT_STOPPING: &str = "the game is not stopping: play can stay for ever where a total can still change";
pub const NOT_CONTROLLABLE: &str = "the game is not controllable multichain: play can come to states from which the \
                                    coalition cannot get back to those with better means";
pub const TOO_UNEQUAL: &str = "the values of one objective differ too much in size for the floats that trace its set";
pub const MIXED_KINDS: &str = "against opponents, the objectives must be all means and ratios, or all totals and \
                               probabilities of safe or co-safe formulas";
pub const UNBOUNDED_MEAN: &str = "a mean has no bound";
