//! The product that was last built for a path formula. An explanation, a front or a second pass in rationals asks for
//! the same one again.

use std::sync::{Arc, Mutex, PoisonError};

use super::Objective;
use crate::automata::Ltl;
use crate::budget::{Budget, Stop};
use crate::game::{Game, StateId, StateSet};

struct CachedProduct {
    /// The address of the model's game, which outlives the cache.
    game: usize,
    formula: Ltl,
    atoms: Vec<StateSet>,
    roots: Vec<StateId>,
    product: Objective<'static>,
}

/// Clones share it.
#[derive(Clone, Default)]
pub struct ProductCache(Arc<Mutex<Option<CachedProduct>>>);

impl ProductCache {
    /// As [`Objective::probability`].
    pub fn probability<'a>(
        &self,
        game: &'a Game,
        formula: &Ltl,
        atoms: &[StateSet],
        roots: &[StateId],
        budget: &Budget,
    ) -> Result<Objective<'a>, Stop> {
        let (address, last) =
            (std::ptr::from_ref(game).addr(), || self.0.lock().unwrap_or_else(PoisonError::into_inner));
        let is_wanted = |own: &CachedProduct| {
            own.game == address && own.formula == *formula && own.atoms == atoms && own.roots == roots
        };
        if let Some(own) = last().as_ref().filter(|own| is_wanted(own)) {
            return Ok(own.product.clone());
        }
        *last() = None;
        let objective = Objective::probability(game, formula, atoms, roots, budget)?;
        *last() = objective.derived().map(|product| CachedProduct {
            game: address,
            formula: formula.clone(),
            atoms: atoms.into(),
            roots: roots.into(),
            product,
        });
        Ok(objective)
    }
}
