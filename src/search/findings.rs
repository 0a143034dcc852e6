//! What a run of the portfolio finds besides the judge's incumbent. It is valid even after a stop.

use super::problem::{Records, Witness};
use crate::strategy::Strategy;

pub struct PortfolioFindings<'w> {
    /// No lists score more than this.
    pub upper: f64,
    pub records: Records,
    /// Lists of any size that local search may start from.
    pub hints: &'w [Vec<Strategy>],
    /// Whether the records are wanted too, and not only the best lists.
    pub wants_every_size: bool,
    /// Whether the run has ended without ruling other lists out, because the best are as close to `upper` as was asked,
    /// or because `is_enough` said so.
    pub is_close_enough: bool,
    /// Whether the run has proved its result for lists of every size.
    pub holds_at_any_size: bool,
    /// Is shown the records and the best lists between turns.
    pub watch: &'w mut dyn FnMut(&Records, Option<&Witness>),
    /// Is shown the best lists too, and may end the run.
    pub is_enough: Option<&'w mut dyn FnMut(&Witness) -> bool>,
    /// Whether the best lists are to be tidied.
    pub tidies: bool,
}

impl<'w> PortfolioFindings<'w> {
    pub fn new(watch: &'w mut dyn FnMut(&Records, Option<&Witness>)) -> Self {
        let (upper, records) = (f64::INFINITY, Records::default());
        PortfolioFindings {
            upper,
            records,
            hints: &[],
            wants_every_size: false,
            is_close_enough: false,
            holds_at_any_size: false,
            watch,
            is_enough: None,
            tidies: true,
        }
    }

    /// Shows the `best` lists between two turns, and says whether the run is to end with them.
    pub fn is_ended_by(&mut self, best: Option<&Witness>) -> bool {
        (self.watch)(&self.records, best);
        self.is_close_enough |= self.is_enough.as_mut().zip(best).is_some_and(|(is_enough, best)| is_enough(best));
        self.is_close_enough
    }
}
