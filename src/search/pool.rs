//! Guards by meaning: built bottom up by size, keeping only the smallest that means each thing.
//!
//! Conditions are equal if they hold in the same classes. Regular expressions are equal if they match the same words
//! over the classes, the empty one included, so that either can stand for the other inside a larger one.

use std::sync::{Arc, Mutex};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::edit::Term;
use super::hold_half;
use super::space::{Seat, fingerprint};
use crate::automata::{Positions, Regex};
use crate::budget::{Budget, Stop};
use crate::game::complement;
use crate::strategy::{ClassSet, Condition, Guard, Matcher};

const BATCH: usize = 1 << 14;

pub struct Entry<T> {
    pub term: T,
    pub matcher: Matcher,
}

struct Levels<T> {
    /// From size 1.
    by_size: Vec<Arc<Vec<Entry<T>>>>,
    seen: FxHashSet<u128>,
    bytes: usize,
}

impl<T> Default for Levels<T> {
    fn default() -> Self {
        Levels { by_size: Vec::new(), seen: FxHashSet::default(), bytes: 0 }
    }
}

/// How a term is made: from outside, or from smaller ones.
enum Recipe<'a, T> {
    Leaf(T),
    Unary(&'a Entry<T>),
    Binary { alternative: bool, left: &'a Entry<T>, right: &'a Entry<T> },
}

impl<T: Term> Recipe<'_, T> {
    fn term(&self) -> T {
        match self {
            Recipe::Leaf(term) => term.clone(),
            Recipe::Unary(operand) => operand.term.clone().under_unary(),
            Recipe::Binary { alternative, left, right } => left.term.clone().joined(*alternative, right.term.clone()),
        }
    }
}

impl<T: Term + Send + Sync> Levels<T> {
    /// Adds the next size. `meaning` gives a term's matcher, and whether it matches the empty word.
    fn grow(
        &mut self,
        leaves: Vec<T>,
        meaning: impl Fn(&Recipe<T>) -> Result<(Matcher, bool), Stop> + Sync,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let (smaller, size) = (&self.by_size, self.by_size.len() + 1);
        let unary = smaller.last().into_iter().flat_map(|level| level.iter()).map(Recipe::Unary);
        let binary = (1..size.saturating_sub(1)).flat_map(|left_size| {
            let right_size = size - 1 - left_size;
            let orders = [false, true].into_iter().filter(move |&or| left_size <= right_size || !or && T::ORDERED);
            orders.flat_map(move |alternative| {
                smaller[left_size - 1].iter().enumerate().flat_map(move |(index, left)| {
                    let mirrored = left_size == right_size && (alternative || !T::ORDERED);
                    let rights = &smaller[right_size - 1][if mirrored { index + 1 } else { 0 }..];
                    rights.iter().map(move |right| Recipe::Binary { alternative, left, right })
                })
            })
        });
        let mut recipes = leaves.into_iter().map(Recipe::Leaf).chain(unary).chain(binary).peekable();
        let (mut level, mut fresh, mut bytes) = (Vec::new(), FxHashSet::default(), self.bytes);
        while recipes.peek().is_some() {
            let batch: Vec<Recipe<T>> = recipes.by_ref().take(BATCH).collect();
            let unseen = |(step, recipe)| {
                budget.tick(step)?;
                let meaning = meaning(recipe)?;
                let print = fingerprint(&meaning);
                Ok((!self.seen.contains(&print) && !fresh.contains(&print)).then_some((print, meaning.0)))
            };
            let meanings: Vec<_> =
                batch.par_iter().enumerate().with_min_len(64).map(unseen).collect::<Result<_, Stop>>()?;
            for (recipe, (print, matcher)) in batch.iter().zip(meanings).filter_map(|(r, m)| Some((r, m?))) {
                if fresh.insert(print) {
                    bytes += 200 + 80 * size + 4 * matcher.next.len() + matcher.cells.len() / 8;
                    level.push(Entry { term: recipe.term(), matcher });
                }
            }
            hold_half(budget, bytes)?;
        }
        drop(recipes);
        self.seen.extend(fresh);
        self.bytes = bytes;
        self.by_size.push(Arc::new(level));
        Ok(())
    }
}

/// The guards of one size.
#[derive(Clone)]
pub enum Guards {
    State(Arc<Vec<Entry<Condition>>>),
    History(Arc<Vec<Entry<Regex<Condition>>>>),
}

impl Guards {
    pub fn count(&self) -> usize {
        match self {
            Guards::State(entries) => entries.len(),
            Guards::History(entries) => entries.len(),
        }
    }

    /// The meaning of a guard, unless it is a list of alternatives: one rule for each of them is shorter.
    pub fn matcher(&self, index: usize) -> Option<&Matcher> {
        match self {
            Guards::State(entries) => Some(&entries[index]).filter(|e| !e.term.is_alternative()).map(|e| &e.matcher),
            Guards::History(entries) => Some(&entries[index]).filter(|e| !e.term.is_alternative()).map(|e| &e.matcher),
        }
    }

    pub fn guard(&self, index: usize) -> Guard {
        match self {
            Guards::State(entries) => Guard::State(entries[index].term.clone()),
            Guards::History(entries) => Guard::History(entries[index].term.clone()),
        }
    }
}

/// Grows on demand, and serves every search for its seat.
#[derive(Default)]
pub struct Pool(Mutex<(Levels<Condition>, Levels<Regex<Condition>>)>);

impl Seat {
    pub fn guards(&self, size: usize, budget: &Budget) -> Result<Guards, Stop> {
        let (conditions, expressions) = &mut *self.pool.0.lock().expect("no search has panicked");
        while conditions.by_size.len() < size {
            let atoms = [Condition::True].into_iter().chain((0..self.member.observables.len()).map(Condition::Atom));
            let leaves = if conditions.by_size.is_empty() { atoms.collect() } else { Vec::new() };
            let classes = |recipe: &Recipe<Condition>| -> ClassSet {
                match recipe {
                    Recipe::Leaf(atom) => self.classes.satisfying(atom),
                    Recipe::Unary(operand) => complement(&operand.matcher.cells),
                    Recipe::Binary { alternative: true, left, right } => &left.matcher.cells | &right.matcher.cells,
                    Recipe::Binary { left, right, .. } => &left.matcher.cells & &right.matcher.cells,
                }
            };
            conditions.grow(
                leaves,
                |recipe| Ok((Matcher { next: Vec::new(), cells: classes(recipe) }, false)),
                budget,
            )?;
        }
        if !self.kind.recall {
            return Ok(Guards::State(conditions.by_size[size - 1].clone()));
        }
        while expressions.by_size.len() < size {
            let letters = conditions.by_size[expressions.by_size.len()].iter().map(|e| Regex::Letter(e.term.clone()));
            let meaning = |recipe: &Recipe<Regex<Condition>>| {
                let regex = recipe.term();
                let nullable = Positions::new(&regex).accepting.contains(&0);
                Ok((Matcher::new(&Guard::History(regex), &self.classes, budget)?, nullable))
            };
            expressions.grow(letters.collect(), meaning, budget)?;
        }
        Ok(Guards::History(expressions.by_size[size - 1].clone()))
    }
}
