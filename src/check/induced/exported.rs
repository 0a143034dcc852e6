//! What an export holds: the game, or the MDP that lists leave of it, with all that another tool needs to compute our
//! value again.

use super::mdp::InducedMdp;
use crate::automata::Ltl;
use crate::game::{Rewards, StateSet};
use crate::number::Rational;
use crate::solve::Side;

pub struct ExportedMdp<'a> {
    pub induced: InducedMdp<'a>,
    /// The declared labels and those that the question needs, each with the MDP's states in which it holds.
    pub labels: Vec<(String, StateSet)>,
    pub rewards: Vec<ExportedRewards>,
    /// The property, as a question about this MDP alone. `None` where two sides still choose.
    pub question: Option<ExportedQuery>,
    /// Whether the states keep track of the property. Those that settle it then loop.
    pub is_product: bool,
    /// Whether the whole coalition follows declared lists, so that the property has two ends.
    pub is_declared: bool,
    /// Whether the question has the property's value in every initial state, and not only in the first.
    pub serves_all: bool,
    /// What a reader must be told, lest the export mislead.
    pub caveats: Vec<String>,
}

pub struct ExportedRewards {
    pub name: Option<String>,
    /// The reward of each state.
    pub states: Rewards,
    /// The reward of each row, including that of the state that it leaves.
    pub steps: Rewards,
}

/// A property of the exported MDP, without a coalition.
pub struct ExportedQuery {
    /// Whether the maximum or the minimum is asked for.
    pub chooser: Side,
    pub asked: ExportedMeasure,
    /// The operand of `P` or `S`, or the `F` that ends a reward.
    pub formula: Ltl,
    /// For each atom of the formula, the index of its label.
    pub atoms: Vec<usize>,
}

/// The operator of a question. For a reward, the first field is the index of its structure, and the second a step
/// bound or a discount factor.
pub enum ExportedMeasure {
    Probability,
    SteadyState,
    Until(usize),
    Total(usize),
    Discounted(usize, Rational),
    Cumulative(usize, u32),
    Instantaneous(usize, u32),
    LongRun(usize),
}

impl<'a> ExportedMdp<'a> {
    pub(super) fn new(induced: InducedMdp<'a>, rewards: Vec<ExportedRewards>) -> Self {
        let labels = induced.labels.iter().map(|(name, set)| (name.clone(), induced.lifted(set))).collect();
        let listing =
            induced.model.has_intervals().then(|| "each corner of a step's intervals is a choice of its own".into());
        ExportedMdp {
            induced,
            labels,
            rewards,
            question: None,
            is_product: false,
            is_declared: false,
            serves_all: true,
            caveats: Vec::from_iter(listing),
        }
    }

    pub(super) fn with_caveat(mut self, caveat: String) -> Self {
        self.caveats.push(caveat);
        self
    }
}
