//! The bounds on further objectives under which one objective is searched, and their second check by `evaluate`.

use crate::budget::{Budget, Stop};
use crate::check::answer::{Gap, Number};
use crate::check::coalition::ResolvedCoalition;
use crate::check::context::Context;
use crate::evaluate::{self, Applied, apply};
use crate::number::Interval;
use crate::objective::Objective;
use crate::search::{JointRefutation, ObjectiveConstraint};
use crate::solve::{Side, Value};
use crate::strategy::Strategy;

pub struct Constraints<'a> {
    /// On the games before any member's list is fixed.
    pub base: Vec<ObjectiveConstraint<'a>>,
    /// On the games that the declared members leave.
    pub left: Vec<ObjectiveConstraint<'a>>,
    /// The text of each objective, in the order in which they are written, and the position of the main one.
    pub labels: Vec<String>,
    pub main: usize,
    /// An objective whose plays go on for as long as those of any other. It says which classes matter.
    pub plays: Objective<'a>,
    /// `None` if the sides move at once, where several objectives are not solved for unrestricted members.
    pub joint_refutation: Option<Box<JointRefutation<'a>>>,
}

/// What lists guarantee of all objectives.
#[derive(Clone, Default)]
pub struct Guarantees {
    /// For each objective: its text, the coalition's side, and the value.
    pub values: Vec<(String, Side, Number)>,
    pub misses_a_constraint: bool,
}

impl Constraints<'_> {
    /// Evaluates `lists` on each constraint, and adds the players that only these leave in a gap to `gaps`. `main` is
    /// what the lists leave of the main objective, with the coalition's side and its value.
    pub fn evaluate(
        &self,
        (context, coalition): (&Context, &ResolvedCoalition),
        lists: &[Strategy],
        main: (&Applied, Side, Value),
        gaps: &mut Vec<Gap>,
        budget: &Budget,
    ) -> Result<Guarantees, Stop> {
        let number = |applied: &Applied, side, value: Value| {
            let exactly = || evaluate::worst_value(&applied.objective, (&[], side), |_| false, budget).ok();
            let exact = (context.settings.exact && value.exact.is_none()).then(exactly).flatten();
            let value = exact.map_or(value, |(_, exact)| exact);
            (side, Number::from(value.exact.clone().map_or(value, Value::exactly)))
        };
        let (mut values, mut misses_a_constraint) = (Vec::new(), false);
        for ObjectiveConstraint { objective, threshold } in &self.base {
            let applied = apply(objective, &objective.roots, &coalition.followers(lists), budget)?;
            let confirm = |threshold_to_meet| {
                evaluate::confirm(&applied, threshold.side, Interval::ANY, threshold_to_meet, budget)
            };
            let met = confirm(Some(threshold))?;
            misses_a_constraint |= met.is_none();
            let value = met.map_or_else(|| confirm(None), |met| Ok(Some(met)))?.expect("nothing is claimed");
            values.push(number(&applied, threshold.side, value));
            let mut further = coalition.gaps(context, &applied, lists);
            further.retain(|gap| gaps.iter().all(|known| known.player != gap.player));
            gaps.append(&mut further);
        }
        values.insert(self.main, number(main.0, main.1, main.2));
        let values = self.labels.iter().zip(values).map(|(label, (side, value))| (label.clone(), side, value));
        Ok(Guarantees { values: values.collect(), misses_a_constraint })
    }
}
