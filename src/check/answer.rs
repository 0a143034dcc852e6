//! What checking a property gives: plain data, ready to be written in any form.

use super::multi::{ParetoSet, Part, Plan};
use super::{Explanation, Number};
use crate::budget::Stop;
use crate::diagnostic::Diagnostic;
use crate::number::Interval;
use crate::program::{Declared, Op};
use crate::solve::Side;

#[derive(Clone, Debug)]
pub struct Answer {
    pub verdict: Verdict,
    /// Why the verdict is not settled, if it is not.
    pub unknown: Option<Stop>,
    /// Whether rationals were asked for.
    pub exact: bool,
    pub details: Details,
    pub warnings: Vec<Diagnostic>,
}

#[derive(Clone, Debug)]
pub enum Verdict {
    Truth(Option<bool>),
    Number(Number),
    /// The least and the greatest value over several states.
    Range(Number, Number),
    Set(ParetoSet),
}

/// About the outermost operator, in the first initial state.
#[derive(Clone, Debug, Default)]
pub struct Details {
    /// What the value means, where the property's spelling could mislead.
    pub reading: Option<String>,
    /// For a threshold, bounds on the value that it was compared with.
    pub bounds: Option<Interval>,
    pub strategies: Vec<Found>,
    /// What those strategies guarantee.
    pub guarantee: Option<Interval>,
    /// By searched member, what it could see.
    pub atoms: Vec<(String, Vec<String>)>,
    pub gaps: Vec<Gap>,
    pub declared: Vec<Given>,
    /// The value if the searched members were unrestricted.
    pub unrestricted: Option<Interval>,
    /// Whether the strategies are proved smallest, if that was asked.
    pub minimal: Option<bool>,
    pub front: Option<Vec<FrontPoint>>,
    pub explanation: Option<Explanation>,
    /// The states and values that a `print` filter lists.
    pub printed: Vec<(String, String)>,
    /// Of several objectives, what the natural strategies guarantee in each.
    pub secured: Vec<(String, Side, Number)>,
    /// The unrestricted strategy that meets several objectives.
    pub plan: Option<Plan>,
    /// For `comp`, the answer for each subsystem, and the bounds that follow for their product.
    pub parts: Vec<Part>,
    pub guarantees: Vec<String>,
    /// The witness of a true claim about paths, or the counterexample of a false one.
    pub trace: Option<super::Play>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    pub player: String,
    pub name: String,
    pub size: usize,
    /// Conditions and plays.
    pub rules: Vec<(String, String)>,
}

#[derive(Clone, Debug)]
pub struct FrontPoint {
    pub size: usize,
    pub value: Number,
    pub solved: bool,
    pub strategies: Vec<Found>,
}

/// A declared strategy or sketch that the property uses.
#[derive(Clone, Debug)]
pub struct Given {
    pub name: String,
    pub size: usize,
    /// Its tests that are none of the player's atoms, and count 1 all the same.
    pub beyond_atoms: Vec<String>,
}

impl Given {
    pub(super) fn of(declared: &Declared) -> Self {
        let beyond_atoms = declared.tests.iter().filter(|test| !test.is_atom).map(|test| test.text.clone()).collect();
        Given { name: declared.name.clone(), size: declared.strategy.size(), beyond_atoms }
    }
}

/// A state that play can reach, in which a player has a real choice and no rule decides.
#[derive(Clone, Debug)]
pub struct Gap {
    pub player: String,
    pub state: String,
}

impl Answer {
    /// For a property that could not be looked at.
    pub fn unknown(why: Stop) -> Self {
        Answer {
            verdict: Verdict::Truth(None),
            unknown: Some(why),
            exact: false,
            details: Details::default(),
            warnings: Vec::new(),
        }
    }

    /// Whether everything that was asked for is proved.
    pub fn is_complete(&self) -> bool {
        let front = self.details.front.iter().flatten().all(|point| point.solved);
        self.unknown.is_none() && self.details.minimal != Some(false) && front
    }
}

impl Verdict {
    pub(super) fn spanning(numbers: &[Number], precision: f64) -> Verdict {
        if let [number] = numbers {
            return Verdict::Number(number.clone());
        }
        let [least, most] = [Op::Min, Op::Max].map(|op| Number::apply(op, numbers).expect("no extreme fails"));
        let hull = least.bounds().hull(most.bounds());
        match (least, most) {
            (least, most) if least == most => Verdict::Number(least),
            (Number::Within(_), _) | (_, Number::Within(_)) if hull.is_within(precision) => {
                Verdict::Number(Number::Within(hull))
            }
            (least, most) => Verdict::Range(least, most),
        }
    }

    pub(super) fn is_within(&self, precision: f64) -> bool {
        match self {
            Verdict::Truth(truth) => truth.is_some(),
            Verdict::Set(_) => true,
            Verdict::Number(number) => number.is_within(precision),
            Verdict::Range(least, most) => least.is_within(precision) && most.is_within(precision),
        }
    }
}

impl Found {
    /// As it is declared in a property file.
    pub fn text(&self) -> String {
        let rules: String = self.rules.iter().map(|(guard, play)| format!("  {guard} -> {play};\n")).collect();
        format!("strategy {} for {}\n{rules}endstrategy", self.name, self.player)
    }
}
