//! Subgame-perfect equilibria of unrestricted strategies, Nash or correlated, in which each coalition has an objective
//! of its own (Kwiatkowska, Norman, Parker, Santos 2019 and 2022).
//!
//! Equilibria are not continuous in the payoffs, and their iteration need not converge. So floats only *propose* a
//! profile, and what is reported is proved of that profile.
//!
//! - `stage` solves one game in normal form.
//! - `game` is the stochastic game, and `profile` what is played in each of its states.
//! - `induction` proposes a profile by backward induction, with `rounding` between it and the stage games.
//! - `regret` proves a profile's payoffs, and what each coalition gains by deviating.
//! - `attempts` repeats those two until they agree.

mod attempts;
mod game;
mod induction;
mod profile;
mod regret;
mod rounding;
mod stage;

pub use attempts::{SubgamePerfect, subgame_perfect};
pub use game::GeneralSumGame;
pub use profile::Profile;
pub use regret::{Payoff, payoffs};
pub use stage::Selection;
