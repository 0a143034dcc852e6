//! A long list of rules as a lookup table. Each class finds its rule through an index, where a short list is applied to
//! all classes at once, rule by rule.

use super::{Atom, Classes, Condition, Guard, Mode, ObservedValues, Relation, Rule};
use crate::game::ActionDistribution;
use crate::number::{RangeIndex, RangeTest};

impl Classes {
    /// Whether `condition` holds in `class`, for a player who is in `mode`.
    fn satisfies(&self, class: usize, mode: Mode, condition: &Condition) -> bool {
        let holds = |operand: &Condition| self.satisfies(class, mode, operand);
        match condition {
            Condition::True => true,
            Condition::Mode(tested) => *tested == mode,
            Condition::Atom(atom) => self.atoms()[*atom].holds(self.values(self.atoms()[*atom].observable).at(class)),
            Condition::Not(operand) => !holds(operand),
            Condition::And(all) => all.iter().all(holds),
            Condition::Or(any) => any.iter().any(holds),
        }
    }

    /// Some tests of observables that pass wherever `condition` has the truth value `holds`.
    fn range_tests(&self, condition: &Condition, holds: bool) -> Vec<RangeTest> {
        match condition {
            Condition::Atom(atom) => {
                let Atom { observable, relation, constant } = self.atoms()[*atom];
                let values = match self.values(observable) {
                    ObservedValues::Boolean(_) if relation == Relation::Equal && !holds => 1 - constant..=1 - constant,
                    _ => if holds { relation } else { relation.negated() }.range(constant),
                };
                vec![RangeTest { variable: observable.index(), values }]
            }
            Condition::Not(operand) => self.range_tests(operand, !holds),
            Condition::And(all) if holds => all.iter().flat_map(|operand| self.range_tests(operand, true)).collect(),
            _ => Vec::new(),
        }
    }

    /// If `rules` are a long table without recall, a function from a class and a mode to the rule that decides there.
    pub(super) fn table<'a>(&'a self, rules: &'a [Rule]) -> Option<impl Fn(usize, Mode) -> Option<usize>> {
        let condition = |rule: &'a Rule| if let Guard::State(condition) = &rule.guard { Some(condition) } else { None };
        let conditions: Vec<&Condition> = rules.iter().map(condition).collect::<Option<_>>()?;
        let index = RangeIndex::new(rules.len(), |rule| self.range_tests(conditions[rule], true))?;
        let acting = self.acting();
        Some(move |class: usize, mode: Mode| {
            let is_enabled = |rule: usize| match &rules[rule].distribution {
                ActionDistribution::Uniform => acting[class],
                others => others.support().all(|action| self.where_enabled(action).is_some_and(|set| set[class])),
            };
            let mut candidates = index.rows_at(|observable| self.values(observable.into()).at(class));
            candidates.find(|&rule| is_enabled(rule) && self.satisfies(class, mode, conditions[rule]))
        })
    }
}
