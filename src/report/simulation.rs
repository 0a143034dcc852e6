//! What `nsg simulate` estimates, and the choices that it offers.

use serde_json::{Value as Json, json};

use super::json::float;
use super::play::{acts, changes, rounded};
use super::text::counted;
use crate::simulate::{Estimate, Estimates, Offer};

pub fn estimates(all: &Estimates) -> String {
    let line = |Estimate { of, mean, interval }: &Estimate| {
        format!("  {of}: {}, between {} and {}\n", rounded(*mean), rounded(interval.lower), rounded(interval.upper))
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

pub fn estimates_json(all: &Estimates) -> Json {
    let one = |Estimate { of, mean, interval }: &Estimate| json!({"of": of, "value": float(*mean), "lower": float(interval.lower), "upper": float(interval.upper)});
    all.list.iter().map(one).collect()
}

/// Numbered from 1, for the user to pick from in `state`.
pub fn offers(all: &[Offer], state: &str) -> String {
    let line = |(number, offer): (usize, &Offer)| {
        let is_ambiguous = all.iter().filter(|other| other.acts == offer.acts).count() > 1;
        let example =
            if is_ambiguous { format!(", which may give {}", changes(&offer.example, state)) } else { String::new() };
        format!("      [{number}] {}{example}\n", acts(&offer.acts))
    };
    (1..).zip(all).map(line).collect()
}
