//! Makes the circuit for some lists out of a template, by saying what happens at each of its decisions.

use smallvec::SmallVec;

use super::graph::{Circuit, Gate, Nodes, Wire};
use super::simplify::Simplifier;
use super::unfold::{Template, fits};
use crate::budget::{Budget, Stop};
use crate::game::{Coin, Game, PlayerId, RowId};
use crate::number::to_float;
use crate::strategy::{Cells, mixtures_among};

/// A coin that is thrown at some decision.
pub struct ThrownCoin<'a> {
    pub player: PlayerId,
    pub coin: &'a Coin,
    /// The first of its parameters. `None` if it keeps its probabilities.
    pub first_parameter: Option<usize>,
}

pub type ThrownCoins<'a> = SmallVec<[ThrownCoin<'a>; 2]>;

/// The node that throws `coins`. `outcomes` has a node for each way in which they can fall, in lexicographic order.
fn throw(nodes: &mut Nodes, coins: &[ThrownCoin], outcomes: &[u32]) -> u32 {
    let [ThrownCoin { coin, first_parameter, .. }, later @ ..] = coins else { return outcomes[0] };
    let sides = outcomes.chunks(outcomes.len() / coin.len());
    let sides: SmallVec<[u32; 8]> = sides.map(|outcomes| throw(nodes, later, outcomes)).collect();
    let Some(first) = first_parameter else {
        let inputs = sides.iter().zip(*coin).map(|(&to, entry)| Wire { to, weight: to_float(&entry.1) });
        return nodes.push(Gate::Sum(0.0), &Vec::from_iter(inputs));
    };
    let (&last, others) = sides.split_last().expect("an action");
    let flip = |rest, (index, &own)| nodes.push(Gate::Flip(first + index), &[own, rest].map(Wire::unweighted));
    others.iter().enumerate().rfold(last, flip)
}

impl Template {
    /// The circuit for lists that, in some cells, allow some rows of the template's `game` and throw some coins. All
    /// other choices are the opponents'. `None` if it would be too large.
    pub fn instantiate<'c>(
        &self,
        game: &Game,
        parameters: usize,
        allows: impl Fn(&Cells, RowId) -> bool,
        coins_in: impl Fn(&Cells) -> ThrownCoins<'c>,
        budget: &Budget,
    ) -> Result<Option<Circuit>, Stop> {
        // For each decision, its coins; and for each reply, the positions of the rows that they choose between.
        let mut decided = Vec::new();
        for (step, (state, cells)) in self.decisions.iter().enumerate() {
            budget.tick(step)?;
            let (first, rows) = (game.rows(*state).start, game.rows(*state).filter(|&row| allows(cells, row)));
            let rows: SmallVec<[RowId; 8]> = rows.collect();
            let coins = if rows.len() > 1 { coins_in(cells) } else { ThrownCoins::new() };
            let thrown = Vec::from_iter(coins.iter().map(|own| (own.player, own.coin)));
            let positions = |mixture: Vec<(RowId, _)>| Vec::from_iter(mixture.iter().map(|(row, _)| row - first));
            decided.push((coins, Vec::from_iter(mixtures_among(game, rows, &thrown)?.into_iter().map(positions))));
        }
        let (template, mut nodes) = (&self.circuit.nodes, self.circuit.nodes.clone());
        let is_decision = |node| node < template.count() && matches!(template.get(node).0, Gate::Flip(_));
        for node in 0..template.count() {
            budget.tick(node)?;
            let (Gate::Flip(decision), rows) = template.get(node) else { continue };
            let (coins, replies) = &decided[decision];
            let reply = |positions: &Vec<RowId>| {
                let outcomes: SmallVec<[u32; 8]> = positions.iter().map(|&at| rows[at as usize].to).collect();
                Wire::unweighted(throw(&mut nodes, coins, &outcomes))
            };
            let replies: SmallVec<[Wire; 8]> = replies.iter().map(reply).collect();
            match replies[..] {
                // A node that only passes on another would stay if it lay on a cycle.
                [only] if !is_decision(only.to as usize) => nodes.copy(node, only.to as usize),
                _ => nodes.set(node, Gate::Reply, &replies),
            }
            if !fits(&nodes, parameters, budget) {
                return Ok(None);
            }
        }
        budget.spend(2000 * decided.len() + 40 * nodes.edge_count());
        let simplifier = Simplifier::new(&nodes, self.endless, Some(self.circuit.rounding));
        simplifier.circuit(self.circuit.root as u32, parameters, budget).map(Some)
    }
}
