//! The property in plain PRISM, over the labels of the export.

use super::Export;
use crate::automata::{Ltl, Steps};
use crate::check::Reduced;
use crate::program::{Measure, RewardObjective};
use crate::solve::Side;

fn bound(steps: Steps) -> String {
    match (steps.from, steps.to) {
        (0, None) => String::new(),
        (0, Some(to)) => format!("<={to}"),
        (from, None) => format!(">={from}"),
        (from, Some(to)) => format!("[{from},{to}]"),
    }
}

fn path(formula: &Ltl, atoms: &[String]) -> String {
    let operand = |operand: &Ltl| match operand {
        Ltl::Literal(_, true) => path(operand, atoms),
        _ => format!("({})", path(operand, atoms)),
    };
    let joined = |all: &[Ltl], joint| all.iter().map(operand).collect::<Vec<_>>().join(joint);
    match formula {
        _ if *formula == Ltl::TRUE => "true".into(),
        _ if *formula == Ltl::FALSE => "false".into(),
        Ltl::Literal(atom, holds) => format!("{}{}", if *holds { "" } else { "!" }, atoms[*atom]),
        Ltl::And(all) => joined(all, " & "),
        Ltl::Or(any) => joined(any, " | "),
        Ltl::Next(next) => format!("X {}", operand(next)),
        Ltl::Until(left, steps, right) if **left == Ltl::TRUE => format!("F{} {}", bound(*steps), operand(right)),
        Ltl::Until(left, steps, right) => format!("{} U{} {}", operand(left), bound(*steps), operand(right)),
        Ltl::Release(left, steps, right) if **left == Ltl::FALSE => format!("G{} {}", bound(*steps), operand(right)),
        // Storm has no `R`.
        Ltl::Release(..) => format!("!{}", operand(&formula.negated())),
    }
}

impl Export<'_> {
    pub(super) fn question(&self) -> Option<String> {
        let Reduced { chooser, measure, formula, atoms } = self.induced.question.as_ref()?;
        let extreme = match chooser {
            _ if self.is_chain() => "",
            Side::Max => "max",
            Side::Min => "min",
        };
        // A DRN file has no way to declare a label that holds nowhere.
        let occurs = |label: usize| {
            self.game.states().any(|state| self.induced.stage.labels[label].1[self.origin(state) as usize])
        };
        let atom = |&label: &usize| if occurs(label) { format!("\"{}\"", self.labels[label]) } else { "false".into() };
        let path = path(formula, &atoms.iter().map(atom).collect::<Vec<_>>());
        Some(match measure {
            Measure::Probability(_) => format!("P{extreme}=? [ {path} ]"),
            Measure::SteadyState(_) => format!("S{extreme}=? [ {path} ]"),
            Measure::Reward { structure, objective } => {
                let objective = match objective {
                    RewardObjective::Until(_) => path,
                    RewardObjective::Collected(_) => format!("Fc {path}"),
                    RewardObjective::IfReached(_) => format!("F0 {path}"),
                    RewardObjective::Cumulative(steps) => format!("C<={steps}"),
                    RewardObjective::Instantaneous(step) => format!("I={step}"),
                    RewardObjective::Total => "C".into(),
                    RewardObjective::LongRun => "S".into(),
                };
                format!("R{{\"{}\"}}{extreme}=? [ {objective} ]", self.rewards[*structure])
            }
        })
    }
}
