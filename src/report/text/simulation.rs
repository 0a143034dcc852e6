//! The text of `nsg simulate`: the checked value, the estimates, and the choices that are offered to the user.

use rustc_hash::FxHashMap;

use super::phrases::counted;
use super::play::{changes, moves};
use crate::check::{CoalitionPayoff, Number, SolvedMdp};
use crate::number::{Interval, Scalar, significant};
use crate::simulate::{Estimate, Estimates, Offer};

/// Whether the two values are proved to be different.
fn differ([least, greatest]: [Interval; 2]) -> bool {
    least.compare(&greatest).is_some_and(|order| order.is_ne())
}

/// States the value that the model checker gives to the property. `extremes` are the least and the greatest value that
/// the opponents can bring about, if all members follow declared strategies. One of several has its `objective`.
pub fn checked_value(objective: Option<&str>, mdp: &SolvedMdp, extremes: Option<[Interval; 2]>) -> String {
    let heading = objective.map_or("checked value".into(), |text| format!("checked value for {text}"));
    let mut text = format!("{heading}: {}", Number::Within(mdp.value()));
    if let Some([least, greatest]) = extremes.filter(|&ends| differ(ends)).map(|ends| ends.map(Number::Within)) {
        let value = Number::Within(mdp.value());
        text =
            format!("{heading}: from {least} to {greatest}, as the opponents choose; their best reply gives {value}");
    }
    if differ(mdp.range()) {
        let [least, greatest] = mdp.range().map(Number::Within);
        text += &format!("\n  as the mean over the initial states, whose own values go from {least} to {greatest}");
    }
    text + "\n"
}

/// States the payoffs that the model checker gives to the profile of an equilibrium.
pub fn checked_payoffs(all: &[CoalitionPayoff]) -> String {
    all.iter().map(|own| format!("checked payoff of {}: {}\n", own.name(), own.payoff)).collect()
}

/// Gives a line for each estimate, with its confidence interval.
pub fn estimates(all: &Estimates) -> String {
    let line = |Estimate { of, mean, interval }: &Estimate| {
        // Show one digit more than it takes to tell the ends of the interval apart.
        let differ = |&digits: &usize| significant(interval.lower, digits) != significant(interval.upper, digits);
        let digits = (3..16).find(differ).map_or(4, |digits| digits + 1);
        let [mean, lower, upper] = [*mean, interval.lower, interval.upper].map(|value| significant(value, digits));
        format!("  {of}: {mean}, between {lower} and {upper}\n")
    };
    let cut = (all.unfinished > 0).then(|| {
        format!(
            "  `--steps` cut off {}, and the interval allows for any end of those\n",
            counted(all.unfinished as usize, "play")
        )
    });
    let lines: String = all.list.iter().map(line).chain(cut).collect();
    format!("from {}, with 95% confidence:\n{lines}", counted(all.runs as usize, "play"))
}

/// Lists the choices that the user can pick from in `state`, numbered from 1. Choices with the same moves are told
/// apart by a state that they can lead to.
pub fn offers(all: &[Offer], state: &str) -> String {
    let mut counts = FxHashMap::<_, usize>::default();
    all.iter().for_each(|offer| *counts.entry(&offer.moves).or_default() += 1);
    let line = |(number, offer): (usize, &Offer)| {
        let is_ambiguous = counts[&offer.moves] > 1;
        let example =
            if is_ambiguous { format!(", which may give {}", changes(&offer.example, state)) } else { String::new() };
        format!("      [{number}] {}{example}\n", moves(&offer.moves))
    };
    (1..).zip(all).map(line).collect()
}
