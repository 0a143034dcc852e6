//! Fits a list to examples by simulated annealing. Lists may outgrow the bound for a while, at a price that rises
//! for as long as they do, since the way from one short list to another often leads through a longer one.

use fastrand::Rng;

use super::moves::{Line, Moves};
use crate::budget::{Budget, Stop};
use crate::strategy::{Rule, Strategy};

/// One step in this many grows a guard, which costs more with recall.
const GROWING: [usize; 2] = [6, 96];
const KEPT: usize = 24;
const OVERSIZE: usize = 6;

pub struct Schedule {
    pub size: usize,
    /// The first temperature.
    pub heat: f64,
    pub steps: usize,
}

/// The cheapest lists within the size that changes of `start` come across, cheapest first.
pub fn anneal(
    moves: &Moves,
    start: &Strategy,
    schedule: Schedule,
    rng: &mut Rng,
    budget: &Budget,
) -> Result<Vec<Strategy>, Stop> {
    let Schedule { size: bound, heat, steps } = schedule;
    let size_of = |lines: &[Line]| lines.iter().map(|line| line.rule.guard.size()).sum::<usize>();
    let mut lines: Vec<Line> = start.rules.iter().map(|rule| moves.line(rule.clone())).collect();
    let (mut cost, mut size) = (moves.cost(&lines, f64::INFINITY), size_of(&lines));
    // Costs are compared by their logarithms, since they can fall through many orders of magnitude.
    let floor = moves.examples.scale() * 1e-7 + f64::MIN_POSITIVE;
    let (mut kept, mut mistakes) = (Vec::<(f64, usize, Vec<Line>)>::new(), Vec::new());
    let pace = 1.0 + 40.0 / steps.max(2000) as f64;
    // Runs differ in how cold they end and how much they mind size, so that they end in different places.
    let (coldest, thrift) = (1e-4 * 100f64.powf(rng.f64()), 3.0 * 0.1f64.powf(rng.f64()));
    let (cooling, mut temperature, mut excess_price) = ((coldest / heat).powf(1.0 / steps as f64), heat, heat);
    for step in 0..steps {
        temperature *= cooling;
        let rise = if size > bound { pace } else { 1.0 / pace };
        excess_price = (excess_price * rise).clamp(temperature, 20.0);
        let grows = step < 24 || step.is_multiple_of(GROWING[usize::from(moves.seat.kind.recall)]);
        if grows {
            budget.check()?;
            mistakes = moves.mistakes(rng, &lines, cost);
        }
        let grown = grows.then(|| moves.grown(rng, &lines, cost, &mistakes)).flatten();
        let other = grown.unwrap_or_else(|| moves.neighbour(rng, &lines, &mistakes));
        let other_size = size_of(&other);
        if other_size > bound + OVERSIZE {
            continue;
        }
        let price = |size: usize| thrift * temperature * size as f64 + excess_price * size.saturating_sub(bound) as f64;
        let allowed = (cost + floor) * (price(size) - price(other_size) - temperature * rng.f64().ln()).exp() - floor;
        let worth_keeping = if other_size > bound { 0.0 } else { kept.get(KEPT - 1).map_or(f64::MAX, |last| last.0) };
        let other_cost = moves.cost(&other, allowed.max(worth_keeping));
        if other_cost < worth_keeping {
            let place = kept.partition_point(|entry| entry.0 < other_cost * (1.0 - 1e-12));
            match kept.get_mut(place).filter(|entry| entry.0 <= other_cost * (1.0 + 1e-12)) {
                Some(entry) if other_size < entry.1 => *entry = (other_cost, other_size, other.clone()),
                Some(_) => {}
                None => kept.insert(place, (other_cost, other_size, other.clone())),
            }
            kept.truncate(KEPT);
        }
        if other_cost <= allowed {
            (lines, cost, size) = (other, other_cost, other_size);
        }
    }
    let list = |lines: Vec<Line>| Strategy { rules: lines.iter().map(|line| Rule::clone(&line.rule)).collect() };
    Ok(kept.into_iter().map(|(.., lines)| list(lines)).collect())
}
