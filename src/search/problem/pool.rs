//! The guards that the enumeration uses, built bottom up by size. Only the smallest guard of each meaning is kept, as
//! in enumerative program synthesis with observational equivalence.
//!
//! Conditions are equivalent if they hold in the same classes. Regular expressions are equivalent if they match the
//! same words over the classes, the empty one included, so that either can stand for the other inside a larger one.

use std::hash::Hash;
use std::sync::{Arc, Mutex};

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::Xxh3Default;

use super::terms::BinaryOperator::{self, Product, Sum};
use super::terms::Term;
use crate::automata::{Positions, Regex};
use crate::budget::{Budget, Stop};
use crate::game::complement;
use crate::search::tuning::{Pruner, Tuning, hold_within_half_of_memory};
use crate::strategy::{Classes, Condition, Guard, Matcher};

/// The terms whose meanings are computed in parallel before the memory limit is checked.
const BATCH: usize = 1 << 14;

/// Stands for a meaning in the tables of those already seen. With 128 bits, a clash is less likely than a hardware
/// fault.
pub fn fingerprint(value: &impl Hash) -> u128 {
    let mut hasher = Xxh3Default::new();
    value.hash(&mut hasher);
    hasher.digest128()
}

pub struct PooledTerm<T> {
    term: T,
    matcher: Matcher,
}

/// All that tells terms apart.
#[derive(Hash)]
struct TermMeaning {
    matcher: Matcher,
    matches_empty_word: bool,
}

struct TermsBySize<T> {
    /// The terms of each size, from 1.
    by_size: Vec<Arc<Vec<PooledTerm<T>>>>,
    /// The fingerprints of their meanings.
    seen: FxHashSet<u128>,
    bytes: usize,
}

impl<T> Default for TermsBySize<T> {
    fn default() -> Self {
        TermsBySize { by_size: Vec::new(), seen: FxHashSet::default(), bytes: 0 }
    }
}

/// A term that is not built yet: a leaf, or an operator on smaller terms of the pool.
enum Recipe<'a, T> {
    Leaf(T),
    Unary(&'a PooledTerm<T>),
    Binary { operator: BinaryOperator, left: &'a PooledTerm<T>, right: &'a PooledTerm<T> },
}

impl<T: Term> Recipe<'_, T> {
    fn term(&self) -> T {
        match self {
            Recipe::Leaf(term) => term.clone(),
            Recipe::Unary(operand) => operand.term.clone().under_unary(),
            Recipe::Binary { operator, left, right } => left.term.clone().joined(*operator, right.term.clone()),
        }
    }
}

impl<T: Term + Send + Sync> TermsBySize<T> {
    /// Adds the terms of the next size, whose `leaves` are given.
    fn grow(
        &mut self,
        leaves: Vec<T>,
        meaning: impl Fn(&Recipe<T>) -> Result<TermMeaning, Stop> + Sync,
        tuning: &Tuning,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let (smaller, size) = (&self.by_size, self.by_size.len() + 1);
        let unary = smaller.last().into_iter().flat_map(|level| level.iter()).map(Recipe::Unary);
        let binary = (1..size.saturating_sub(1)).flat_map(|left_size| {
            let right_size = size - 1 - left_size;
            // The operands of a commutative operator are taken in one order only.
            let commutes = |operator| operator == Sum || T::PRODUCT_COMMUTES;
            let operators = [Product, Sum].into_iter().filter(move |&own| left_size <= right_size || !commutes(own));
            operators.flat_map(move |operator| {
                smaller[left_size - 1].iter().enumerate().flat_map(move |(index, left)| {
                    let mirrored = left_size == right_size && commutes(operator);
                    let rights = &smaller[right_size - 1][if mirrored { index + 1 } else { 0 }..];
                    rights.iter().map(move |right| Recipe::Binary { operator, left, right })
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
                let is_known = || self.seen.contains(&print) || fresh.contains(&print);
                Ok((!tuning.prunes(Pruner::EquivalentGuards, is_known)).then_some((print, meaning.matcher)))
            };
            let meanings: Vec<_> =
                batch.par_iter().enumerate().with_min_len(64).map(unseen).collect::<Result<_, Stop>>()?;
            let mut kept = Vec::new();
            for (recipe, (print, matcher)) in batch.iter().zip(meanings).filter_map(|(r, m)| Some((r, m?))) {
                if !tuning.prunes(Pruner::EquivalentGuards, || !fresh.insert(print)) {
                    bytes += 200 + 80 * size + 4 * matcher.next.len() + matcher.cells.len() / 8;
                    kept.push((recipe, matcher));
                }
            }
            let built = |(recipe, matcher): (&Recipe<T>, _)| PooledTerm { term: recipe.term(), matcher };
            level.par_extend(kept.into_par_iter().with_min_len(64).map(built));
            hold_within_half_of_memory(budget, bytes)?;
        }
        drop(recipes);
        // A size has more terms than all before it, so those are the ones to move.
        fresh.extend(self.seen.drain());
        self.seen = fresh;
        self.bytes = bytes;
        self.by_size.push(Arc::new(level));
        Ok(())
    }
}

/// The guards of one size.
#[derive(Clone)]
pub enum GuardsOfSize {
    State(Arc<Vec<PooledTerm<Condition>>>),
    History(Arc<Vec<PooledTerm<Regex<Condition>>>>),
}

impl GuardsOfSize {
    pub fn count(&self) -> usize {
        match self {
            GuardsOfSize::State(entries) => entries.len(),
            GuardsOfSize::History(entries) => entries.len(),
        }
    }

    pub fn matcher(&self, index: usize) -> &Matcher {
        match self {
            GuardsOfSize::State(entries) => &entries[index].matcher,
            GuardsOfSize::History(entries) => &entries[index].matcher,
        }
    }

    /// Whether the outermost operator of a guard is `|`.
    pub fn is_disjunction(&self, index: usize) -> bool {
        match self {
            GuardsOfSize::State(entries) => entries[index].term.is_sum(),
            GuardsOfSize::History(entries) => entries[index].term.is_sum(),
        }
    }

    pub fn guard(&self, index: usize) -> Guard {
        match self {
            GuardsOfSize::State(entries) => Guard::State(entries[index].term.clone()),
            GuardsOfSize::History(entries) => Guard::History(entries[index].term.clone()),
        }
    }
}

/// The guards of one member, up to the largest size that was asked for. Every call must give the same classes and the
/// same `leaves`, which are the conditions of size 1.
#[derive(Default)]
pub struct GuardPool {
    conditions: Mutex<TermsBySize<Condition>>,
    expressions: Mutex<TermsBySize<Regex<Condition>>>,
}

impl Drop for GuardPool {
    /// Freeing a million terms takes a while, and the answer need not wait for that.
    fn drop(&mut self) {
        let conditions = std::mem::take(&mut self.conditions);
        if conditions.lock().is_ok_and(|own| own.seen.len() > BATCH) {
            rayon::spawn(|| drop(conditions));
        }
    }
}

impl GuardPool {
    pub fn conditions(
        &self,
        classes: &Classes,
        leaves: &[Condition],
        size: usize,
        tuning: &Tuning,
        budget: &Budget,
    ) -> Result<Arc<Vec<PooledTerm<Condition>>>, Stop> {
        let conditions = &mut *self.conditions.lock().expect("no search has panicked");
        let meaning = |recipe: &Recipe<Condition>| {
            let cells = match recipe {
                Recipe::Leaf(atom) => classes.satisfying(atom),
                Recipe::Unary(operand) => complement(&operand.matcher.cells),
                Recipe::Binary { operator: Sum, left, right } => &left.matcher.cells | &right.matcher.cells,
                Recipe::Binary { operator: Product, left, right } => &left.matcher.cells & &right.matcher.cells,
            };
            Ok(TermMeaning { matcher: Matcher { next: Vec::new(), cells }, matches_empty_word: false })
        };
        while conditions.by_size.len() < size {
            let leaves = if conditions.by_size.is_empty() { leaves.to_vec() } else { Vec::new() };
            conditions.grow(leaves, meaning, tuning, budget)?;
        }
        Ok(conditions.by_size[size - 1].clone())
    }

    pub fn expressions(
        &self,
        classes: &Classes,
        leaves: &[Condition],
        size: usize,
        tuning: &Tuning,
        budget: &Budget,
    ) -> Result<Arc<Vec<PooledTerm<Regex<Condition>>>>, Stop> {
        let expressions = &mut *self.expressions.lock().expect("no search has panicked");
        let meaning = |recipe: &Recipe<Regex<Condition>>| {
            let regex = recipe.term();
            let matches_empty_word = Positions::new(&regex).accepting.contains(&0);
            Ok(TermMeaning { matcher: Matcher::new(&Guard::History(regex), classes, budget)?, matches_empty_word })
        };
        while expressions.by_size.len() < size {
            let conditions = self.conditions(classes, leaves, expressions.by_size.len() + 1, tuning, budget)?;
            let letters = conditions.iter().map(|entry| Regex::Letter(entry.term.clone()));
            expressions.grow(letters.collect(), meaning, tuning, budget)?;
        }
        Ok(expressions.by_size[size - 1].clone())
    }
}
