//! An index from the values of some variables to the rows of a long table that can apply to them: the cases of an
//! expression, reward items, or rules. Rows come out in their written order, so the first match, and the first error,
//! is the same as without the index.
//!
//! It is a k-d tree in which each row is stored once. A row whose range lies on both sides of a cut goes to a third
//! subtree, as in an interval tree.

use std::ops::{Range, RangeInclusive};

use smallvec::SmallVec;

/// With fewer rows than this, trying each is as fast as an index.
const LEAST_ROWS: usize = 16;
const ROWS_OF_A_LEAF: usize = 2;
/// How many rows a cut is chosen by.
const SAMPLE: usize = 24;

/// What a row needs of one variable.
#[derive(Clone, Debug)]
pub struct RangeTest {
    pub variable: usize,
    pub values: RangeInclusive<i64>,
}

#[derive(Debug)]
enum IndexNode {
    /// A part of [`RangeIndex::rows`].
    Leaf(Range<u32>),
    /// The subtrees of the rows that need `variable` to be at most `bound`, to be greater, and neither.
    Cut { variable: usize, bound: i64, subtrees: [Subtree; 3] },
}

/// The first row of a subtree, and its node. An empty one has the row `u32::MAX`.
type Subtree = (u32, u32);

#[derive(Debug)]
pub struct RangeIndex {
    nodes: Vec<IndexNode>,
    rows: Vec<u32>,
    root: Subtree,
}

/// The position among the subtrees of a cut at which a row with these `tests` belongs.
fn side(tests: &[RangeTest], variable: usize, bound: i64) -> usize {
    let own = || tests.iter().filter(|test| test.variable == variable);
    match own().any(|test| *test.values.end() <= bound) {
        true => 0,
        false => 2 - usize::from(own().any(|test| *test.values.start() > bound)),
    }
}

/// The variable and the bound that part a sample of `rows` most evenly, if any parts them at all.
fn best_cut(rows: &[u32], tests: &[Vec<RangeTest>]) -> Option<(usize, i64)> {
    let sample = || rows.iter().step_by(rows.len().div_ceil(SAMPLE)).map(|&row| &tests[row as usize][..]);
    let ends =
        |test: &RangeTest| [test.values.start().checked_sub(1), Some(*test.values.end()).filter(|&end| end < i64::MAX)];
    let cuts = sample().flatten().flat_map(|test| ends(test).into_iter().flatten().map(|end| (test.variable, end)));
    let mut cuts = Vec::from_iter(cuts);
    cuts.sort_unstable();
    let medians = cuts.chunk_by(|a, b| a.0 == b.0).flat_map(|own| [own[(own.len() - 1) / 2], own[own.len() / 2]]);
    let cost = |&(variable, bound): &(usize, i64)| {
        let mut counts = [0; 3];
        sample().for_each(|tests| counts[side(tests, variable, bound)] += 1);
        (!counts.contains(&sample().count())).then_some(counts[0].max(counts[1]) + counts[2] + counts[2] / 2)
    };
    medians.filter_map(|cut| Some((cost(&cut)?, cut))).min().map(|(_, cut)| cut)
}

impl RangeIndex {
    /// The index of so many rows, each of which can apply only if all its `tests` pass. There is none if it would not
    /// pay.
    pub fn new(count: usize, tests: impl Fn(usize) -> Vec<RangeTest>) -> Option<RangeIndex> {
        let tests = (count >= LEAST_ROWS).then(|| Vec::from_iter((0..count).map(tests)))?;
        if 2 * tests.iter().filter(|own| own.is_empty()).count() > count {
            return None;
        }
        let mut index = RangeIndex { nodes: Vec::new(), rows: Vec::new(), root: (0, 0) };
        index.root = index.add((0..count as u32).collect(), &tests);
        Some(index)
    }

    fn add(&mut self, rows: Vec<u32>, tests: &[Vec<RangeTest>]) -> Subtree {
        let Some(&first) = rows.first() else { return (u32::MAX, 0) };
        let node =
            if let Some((variable, bound)) = (rows.len() > ROWS_OF_A_LEAF).then(|| best_cut(&rows, tests)).flatten() {
                let mut parts = [const { Vec::new() }; 3];
                rows.into_iter().for_each(|row| parts[side(&tests[row as usize], variable, bound)].push(row));
                IndexNode::Cut { variable, bound, subtrees: parts.map(|part| self.add(part, tests)) }
            } else {
                let start = self.rows.len() as u32;
                self.rows.extend(rows);
                IndexNode::Leaf(start..self.rows.len() as u32)
            };
        self.nodes.push(node);
        (first, self.nodes.len() as u32 - 1)
    }

    /// The rows that can apply where each variable has this `value`, in ascending order.
    pub fn rows_at(&self, value: impl Fn(usize) -> i64) -> impl Iterator<Item = usize> {
        // The subtrees that are still to be visited, by falling first row. A leaf has the count of its rows that are
        // done.
        let mut open = SmallVec::<[(Subtree, u32); 16]>::from_slice(&[(self.root, 0)]);
        std::iter::from_fn(move || {
            'nearest: loop {
                let (((_, mut node), done), is_alone) = (open.pop()?, open.is_empty());
                let mut postpone = |subtree: Subtree, done| {
                    if subtree.0 != u32::MAX {
                        open.insert(open.partition_point(|other| other.0 > subtree), (subtree, done));
                    }
                };
                loop {
                    match &self.nodes[node as usize] {
                        IndexNode::Leaf(rows) => {
                            let mut rest = self.rows[rows.start as usize..rows.end as usize].iter().skip(done as usize);
                            let row = *rest.next().expect("a row that is not done");
                            rest.next().into_iter().for_each(|&next| postpone((next, node), done + 1));
                            return Some(row as usize);
                        }
                        IndexNode::Cut { variable, bound, subtrees } => {
                            let own = subtrees[usize::from(value(*variable) > *bound)];
                            // Where no other subtree is open, the order needs no care.
                            if subtrees[2].0 == u32::MAX && own.0 != u32::MAX && is_alone {
                                node = own.1;
                                continue;
                            }
                            [own, subtrees[2]].into_iter().for_each(|subtree| postpone(subtree, 0));
                            continue 'nearest;
                        }
                    }
                }
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_that_applies_comes_out_in_order() {
        for seed in 0..200 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut row = |_| {
                let (count, mut random) = (random.usize(..4).max(random.usize(..2)), random.fork());
                let test = |_| {
                    let (variable, at) = (random.usize(..3), random.i64(0..12));
                    let values = [at..=at, i64::MIN..=at, at..=i64::MAX, at..=random.i64(0..12)];
                    RangeTest { variable, values: values[random.usize(..4)].clone() }
                };
                Vec::from_iter((0..count).map(test))
            };
            let rows = Vec::from_iter((0..40 + seed).map(&mut row));
            let index = RangeIndex::new(rows.len(), |row| rows[row].clone()).unwrap();
            for _ in 0..50 {
                let values = [(); 3].map(|()| random.i64(-1..13));
                let applies = |&row: &usize| rows[row].iter().all(|test| test.values.contains(&values[test.variable]));
                let found = Vec::from_iter(index.rows_at(|variable| values[variable]));
                assert!(found.is_sorted_by(|a, b| a < b), "{found:?}");
                assert!(found.into_iter().filter(applies).eq((0..rows.len()).filter(applies)), "seed {seed}");
            }
        }
    }

    #[test]
    fn a_shuffled_table_of_two_variables_leaves_few_rows() {
        let mut cells = Vec::from_iter((0..10_000).map(|cell| [cell % 100, cell / 100]));
        fastrand::Rng::with_seed(1).shuffle(&mut cells);
        let pin =
            |row: usize, variable: usize| RangeTest { variable, values: cells[row][variable]..=cells[row][variable] };
        let index = RangeIndex::new(cells.len(), |row| vec![pin(row, 0), pin(row, 1)]).unwrap();
        assert!(cells.iter().all(|cell| index.rows_at(|variable| cell[variable]).count() <= ROWS_OF_A_LEAF));
    }
}
