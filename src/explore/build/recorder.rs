//! The last stage: appends the rows of each batch to the game, in compressed sparse rows.
//!
//! Probabilities and tags get their numbers here, when a row first uses them. So those numbers do not depend on which
//! thread made a batch.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::expander::Batch;
use crate::budget::{Stop, fallibly};
use crate::explore::successors::{FiringOutcomes, Tags};
use crate::explore::{Counts, Event};
use crate::game::{
    Arithmetic, Commands, Game, JointMoves, Matrix, MoveTable, Part, PartTable, RowId, StateId, memory_is_full,
};
use crate::number::{NarrowVec, NumberId, Rational};
use crate::program::{Model, ModelKind};

/// Translates the indices of an expander's table to those of the game's.
struct IndexTranslation<T> {
    /// It is [`Self::UNUSED`] for an entry that still waits in `unused`.
    indices: Vec<u32>,
    unused: Vec<Option<T>>,
}

impl<T> IndexTranslation<T> {
    const UNUSED: u32 = u32::MAX;

    fn new() -> Self {
        IndexTranslation { indices: Vec::new(), unused: Vec::new() }
    }

    fn take_up(&mut self, entries: &mut Vec<T>) {
        self.unused.extend(entries.drain(..).map(Some));
        self.indices.resize(self.unused.len(), Self::UNUSED);
    }

    #[inline]
    fn get(&mut self, own: u32, intern: impl FnOnce(T) -> u32) -> u32 {
        let index = &mut self.indices[own as usize];
        if *index == Self::UNUSED {
            *index = intern(self.unused[own as usize].take().expect("an unused entry"));
        }
        *index
    }
}

/// The translations for one expander.
struct Translations {
    numbers: IndexTranslation<Rational>,
    tags: IndexTranslation<(Event, Commands)>,
}

pub struct Recorder<'m> {
    model: &'m Model,
    translations: Vec<Translations>,
    arithmetic: Arithmetic,
    tags: Tags,
    /// For each recorded state its first row, and then the number of rows.
    pub first_row: Vec<RowId>,
    tag_of_row: NarrowVec<u32>,
    /// For each row its first entry in `successors` and `probabilities`, and then the number of entries.
    starts: Vec<u32>,
    successors: Vec<StateId>,
    probabilities: NarrowVec<NumberId>,
    intervals: PartTable,
    deadlocks: Vec<StateId>,
    /// PRISM counts a dtmc's transitions once for each action and successor, but a row has one entry for each
    /// successor. This is the difference.
    merged: usize,
    /// Scratch space: the entries of the current state, and the tag and the entries of each of its rows.
    entries: Vec<(StateId, NumberId)>,
    rows: Vec<(u32, Range<usize>)>,
    /// The parts of its rows with intervals, each after the start of its row's entries.
    parts: Vec<(usize, Part)>,
}

impl<'m> Recorder<'m> {
    pub fn new(model: &'m Model) -> Self {
        Recorder {
            model,
            translations: Vec::new(),
            arithmetic: Arithmetic::default(),
            tags: Tags::default(),
            first_row: vec![0],
            tag_of_row: NarrowVec::default(),
            starts: vec![0],
            successors: Vec::new(),
            probabilities: NarrowVec::default(),
            intervals: PartTable::default(),
            parts: Vec::new(),
            deadlocks: Vec::new(),
            merged: 0,
            entries: Vec::new(),
            rows: Vec::new(),
        }
    }

    /// Appends the rows of `batch`, and empties it.
    pub fn record(&mut self, batch: &mut Batch) -> Result<(), Stop> {
        self.reserve(batch.targets.len())?;
        let count = self.translations.len().max(batch.expander + 1);
        self.translations
            .resize_with(count, || Translations { numbers: IndexTranslation::new(), tags: IndexTranslation::new() });
        self.translations[batch.expander].numbers.take_up(&mut batch.new_numbers);
        self.translations[batch.expander].tags.take_up(&mut batch.new_tags);
        for firings in batch.outcomes.firings.split_inclusive(|firing| firing.is_last) {
            self.entries.clear();
            self.rows.clear();
            if self.model.kind == ModelKind::Dtmc && firings.len() > 1 {
                self.add_mixture(batch, firings);
            } else {
                firings.iter().for_each(|firing| self.add_row(batch, firing.tag, firing.entries()));
            }
            if firings.iter().any(|firing| firing.polytope.is_some()) {
                self.add_parts(batch, firings);
            }
            if self.rows.len() > 1 && self.model.merges_equal_choices() && self.may_repeat() {
                self.merge_repeats();
            }
            self.append_state();
        }
        batch.outcomes.clear();
        batch.targets.clear();
        Ok(())
    }

    /// Makes room for `more` entries in every vector, so that a model too large for the memory is refused with a
    /// reason.
    fn reserve(&mut self, more: usize) -> Result<(), Stop> {
        let states = self.first_row.len() - 1;
        let lists = [&mut self.first_row, &mut self.starts, &mut self.successors];
        let reserve = || {
            lists.into_iter().try_for_each(|list| list.try_reserve(more))?;
            self.tag_of_row.try_reserve(more)?;
            self.probabilities.try_reserve(more)
        };
        fallibly(reserve).map_err(|_| memory_is_full(states))
    }

    /// Adds the one row of a dtmc's state in which several firings are enabled.
    fn add_mixture(&mut self, batch: &Batch, firings: &[FiringOutcomes]) {
        self.add_row(batch, firings[0].tag, firings[0].entries().start..firings[firings.len() - 1].entries().end);
        if firings.iter().any(|firing| firing.action != firings[0].action) {
            let of = |firing: &FiringOutcomes| {
                let action = firing.action;
                batch.targets[firing.entries()].iter().map(move |&target| (action, target))
            };
            let mut labelled = Vec::from_iter(firings.iter().flat_map(of));
            labelled.sort_unstable();
            labelled.dedup();
            self.merged += labelled.len() - self.entries.len();
        }
    }

    /// Notes what nature may do in the rows of the current state, which are those of `firings`.
    #[inline(never)]
    fn add_parts(&mut self, batch: &Batch, firings: &[FiringOutcomes]) {
        let is_mixture = self.rows.len() < firings.len();
        let weight = if is_mixture {
            self.arithmetic.intern(Rational::ONE / Rational::from(firings.len()))
        } else {
            NumberId::ONE
        };
        for (index, firing) in firings.iter().enumerate() {
            let (start, successors) =
                (self.rows[if is_mixture { 0 } else { index }].1.start, &batch.targets[firing.entries()]);
            if firing.polytope.is_some() {
                self.parts
                    .push((start, Part { weight, polytope: firing.polytope.clone(), successors: successors.into() }));
            } else if is_mixture {
                let numbers = &self.translations[batch.expander].numbers.indices;
                let weights =
                    batch.outcomes.probabilities[firing.entries()].iter().map(|own| NumberId(numbers[own.0 as usize]));
                self.parts
                    .extend(successors.iter().zip(weights).map(|(&to, weight)| (start, Part::certain(to, weight))));
            }
        }
    }

    /// Adds to the current state the row of these `outcomes` of `batch`, with one entry for each successor.
    #[inline(always)]
    fn add_row(&mut self, batch: &Batch, tag: u32, outcomes: Range<usize>) {
        let Recorder { arithmetic, tags, entries, .. } = self;
        let (own, start) = (&mut self.translations[batch.expander], entries.len());
        for (&target, id) in batch.targets[outcomes.clone()].iter().zip(&batch.outcomes.probabilities[outcomes]) {
            entries.push((target, NumberId(own.numbers.get(id.0, |number| arithmetic.intern(number).0))));
        }
        if !entries[start..].is_sorted_by(|a, b| a.0 < b.0) {
            entries[start..].sort_unstable_by_key(|&(successor, _)| successor);
            let mut last = start;
            for next in start + 1..entries.len() {
                if entries[next].0 == entries[last].0 {
                    entries[last].1 = arithmetic.sum(entries[last].1, entries[next].1);
                } else {
                    last += 1;
                    entries[last] = entries[next];
                }
            }
            entries.truncate(last + 1);
        }
        let tag = own.tags.get(tag, |(event, commands)| {
            let event = tags.event(event);
            tags.tag(event, commands)
        });
        self.rows.push((tag, start..entries.len()));
    }

    fn content(&self, (tag, entries): &(u32, Range<usize>)) -> (u32, &[(StateId, NumberId)]) {
        (self.tags.tags[*tag as usize].joint_move, &self.entries[entries.clone()])
    }

    /// A quick test of whether two rows of the current state may be equal. Most states have so few rows that this is
    /// cheaper than hashing them.
    fn may_repeat(&self) -> bool {
        let first = |row: &(u32, Range<usize>)| self.entries[row.1.start];
        let equal = |a, b| first(a) == first(b) && self.content(a) == self.content(b);
        let rows = &self.rows;
        rows.len() > 16 || (1..rows.len()).any(|row| rows[..row].iter().any(|earlier| equal(earlier, &rows[row])))
    }

    /// Merges each row of the current state into an earlier one with the same event and distribution, as PRISM does.
    fn merge_repeats(&mut self) {
        let mut seen = FxHashMap::default();
        // Rows with intervals may differ although their entries do not.
        let has_parts = |row: &(u32, Range<usize>)| self.parts.binary_search_by_key(&row.1.start, |own| own.0).is_ok();
        let original =
            |(index, row)| if has_parts(row) { index } else { *seen.entry(self.content(row)).or_insert(index) };
        let originals: Vec<usize> = self.rows.iter().enumerate().map(original).collect();
        for (row, &original) in originals.iter().enumerate().filter(|&(row, &original)| row != original) {
            self.rows[original].0 = self.tags.merged(self.rows[original].0, self.rows[row].0);
        }
        let mut is_original = originals.into_iter().enumerate().map(|(row, original)| row == original);
        self.rows.retain(|_| is_original.next() == Some(true));
    }

    #[inline]
    fn append_state(&mut self) {
        if self.tags.event_of(self.rows[0].0).is_deadlock() {
            self.deadlocks.push(self.first_row.len() as StateId - 1);
        }
        if !self.parts.is_empty() {
            self.append_parts();
        }
        for (tag, entries) in &self.rows {
            for &(successor, probability) in &self.entries[entries.clone()] {
                self.successors.push(successor);
                self.probabilities.push(probability);
            }
            self.tag_of_row.push(*tag);
            self.starts.push(self.successors.len() as u32);
        }
        self.first_row.push(self.starts.len() as RowId - 1);
    }

    #[inline(never)]
    fn append_parts(&mut self) {
        let mut parts = self.parts.drain(..).peekable();
        for (row, (_, entries)) in (self.starts.len() as RowId - 1..).zip(&self.rows) {
            self.intervals.push(row, std::iter::from_fn(|| Some(parts.next_if(|own| own.0 == entries.start)?.1)));
        }
    }

    pub fn transition_count(&self) -> usize {
        self.successors.len()
    }

    pub fn successors(&self, row: RowId) -> &[StateId] {
        &self.successors[self.starts[row as usize] as usize..self.starts[row as usize + 1] as usize]
    }

    pub fn event(&self, row: RowId) -> &Event {
        self.tags.event_of(self.tag_of_row[row as usize])
    }

    /// The game whose first states are so many `initial` ones, its events, its deadlocks and its size.
    pub fn finish(self, initial: usize) -> (Game, Vec<Event>, Vec<StateId>, Counts) {
        let Recorder { first_row, starts, successors, probabilities, tags, .. } = self;
        let (states, choices) = (first_row.len() - 1, starts.len() - 1);
        let counts = Counts { states, choices, transitions: successors.len() + self.merged };
        let matrix = Matrix::new(states, starts, successors, probabilities, self.arithmetic.numbers)
            .with_intervals(self.intervals);
        let events = Vec::from_iter(tags.events);
        let table = MoveTable::new(events.iter().map(|event| event.moves.clone()).collect(), Vec::from_iter(tags.tags));
        let moves = JointMoves { players: self.model.players.len(), of_row: self.tag_of_row, table };
        (Game::new((0..initial as StateId).collect(), first_row, matrix, moves), events, self.deadlocks, counts)
    }
}
