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
    /// Whether the run has ended because the best lists are as close to `upper` as was asked, without ruling others
    /// out.
    pub is_close_enough: bool,
    /// Whether the run has proved its result for lists of every size.
    pub holds_at_any_size: bool,
    /// Is shown the records and the best lists between turns.
    pub watch: &'w mut dyn FnMut(&Records, Option<&Witness>),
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
        }
    }
}
