//! An index from the value of one variable to the rows of a lookup table that can affect its result. Rows come out in
//! their written order, so the first match, and the first error, is the same as without the index.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashMap;

pub(super) const LEAST: i64 = i32::MIN as i64;
pub(super) const GREATEST: i64 = i32::MAX as i64;

#[derive(Debug)]
pub struct TableIndex {
    /// The indexed variable, by its place in a valuation.
    variable: usize,
    /// The rows that can matter whatever the variable's value.
    always: Vec<usize>,
    /// Pairs of a value and a window of rows, in ascending order of value. From that value up to the next, every other
    /// row that can matter lies in the window.
    windows: Vec<(i64, Range<usize>)>,
}

/// For each of `values`, in order, the first of `rows` whose range contains it.
fn first_rows<'r>(values: &BTreeSet<i64>, rows: impl Iterator<Item = &'r (usize, Range<i64>)>) -> Vec<Option<usize>> {
    let (mut open, mut found) = (values.clone(), FxHashMap::default());
    for (row, range) in rows {
        found.extend(open.extract_if(range.clone(), |_| true).map(|value| (value, *row)));
    }
    values.iter().map(|value| found.get(value).copied()).collect()
}

impl TableIndex {
    /// `ranges` gives, for each row, the values of `variable` for which it can matter. There is no index if most rows
    /// always can.
    pub(super) fn new(variable: usize, ranges: impl Iterator<Item = Range<i64>>) -> Option<TableIndex> {
        let (always, ranged): (Vec<_>, Vec<_>) =
            ranges.enumerate().partition(|(_, range)| *range == (LEAST..GREATEST + 1));
        if always.len() > ranged.len() {
            return None;
        }
        let values: BTreeSet<i64> = ranged.iter().flat_map(|(_, own)| [own.start, own.end]).chain([LEAST]).collect();
        let ends = first_rows(&values, ranged.iter()).into_iter().zip(first_rows(&values, ranged.iter().rev()));
        let windows = ends.map(|(first, last)| first.zip(last).map_or(0..0, |(first, last)| first..last + 1));
        let always = always.into_iter().map(|(row, _)| row).collect();
        Some(TableIndex { variable, always, windows: values.into_iter().zip(windows).collect() })
    }

    /// The rows that can matter in the state with these `values`, in ascending order.
    pub fn rows_at(&self, values: &[i32]) -> impl Iterator<Item = usize> {
        let value = i64::from(values[self.variable]);
        let window = self.windows[self.windows.partition_point(|(from, _)| *from <= value) - 1].1.clone();
        let [before, after] = [window.start, window.end].map(|end| self.always.partition_point(|&row| row < end));
        self.always[..before].iter().copied().chain(window).chain(self.always[after..].iter().copied())
    }
}
