//! Path formulas: their translation to LTL over evaluated state formulas, and the path quantifiers `A` and `E`.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::checker::Checker;
use crate::automata::Ltl;
use crate::budget::Stop;
use crate::check::context::{Checked, unless_stopped};
use crate::check::operator::PathFormula;
use crate::check::truth::Truth;
use crate::game::{StateSet, complement, everything};
use crate::program::{Formula, Measure, Path, RewardObjective};

#[derive(Default)]
struct Translation {
    atoms: IndexSet<Truth, FxBuildHasher>,
    /// The state formulas so far, since `W` reads its operands twice.
    evaluated: FxHashMap<*const Formula, Truth>,
}

impl Checker<'_, '_> {
    /// The literal for a state formula, or for its negation unless `positive`. An undecided one is negated within its
    /// atom, as [`PathFormula`] requires.
    fn literal(&mut self, formula: &Formula, positive: bool, done: &mut Translation) -> Checked<Ltl> {
        if !done.evaluated.contains_key(&std::ptr::from_ref(formula)) {
            done.evaluated.insert(formula, self.operand().everywhere(formula)?);
        }
        let truth = &done.evaluated[&std::ptr::from_ref(formula)];
        Ok(match (truth.is_decided(), positive) {
            (false, false) => Ltl::Literal(done.atoms.insert_full(truth.negated()).0, true),
            _ => Ltl::Literal(done.atoms.insert_full(truth.clone()).0, positive),
        })
    }

    /// `path` in negation normal form, or its negation unless `positive`.
    fn translate(&mut self, path: &Path, positive: bool, done: &mut Translation) -> Checked<Ltl> {
        let junction = |all: bool, operands| if all == positive { Ltl::And(operands) } else { Ltl::Or(operands) };
        let temporal = |until: bool, left: Ltl, steps, right| {
            if until == positive { left.until(steps, right) } else { left.release(steps, right) }
        };
        if let Path::State(formula) = path {
            return self.literal(formula, positive, done);
        }
        let mut part = |path: &Path, same: bool| self.translate(path, same == positive, done);
        Ok(match path {
            Path::State(_) => unreachable!("an atom"),
            Path::Not(operand) => part(operand, false)?,
            Path::And(all) | Path::Or(all) => junction(
                matches!(path, Path::And(_)),
                all.iter().map(|operand| part(operand, true)).collect::<Checked<_>>()?,
            ),
            Path::Next(operand) => Ltl::Next(Box::new(part(operand, true)?)),
            Path::Eventually(steps, operand) => {
                temporal(true, junction(true, Vec::new()), *steps, part(operand, true)?)
            }
            Path::Always(steps, operand) => temporal(false, junction(false, Vec::new()), *steps, part(operand, true)?),
            Path::Until(left, steps, right) | Path::Release(left, steps, right) => {
                temporal(matches!(path, Path::Until(..)), part(left, true)?, *steps, part(right, true)?)
            }
            // PRISM defines `a W b` as `!((a & !b) U (!a & !b))`. If its steps start at 0, that is just `b R (a | b)`.
            Path::WeakUntil(left, steps, right) => {
                let end = part(right, true)?;
                let either = junction(false, vec![part(left, true)?, end.clone()]);
                let release = if steps.from == 0 { end } else { junction(false, vec![part(left, false)?, end]) };
                temporal(false, release, *steps, either)
            }
        })
    }

    fn path_formula(&mut self, path: &Path) -> Checked<PathFormula> {
        let mut done = Translation::default();
        Ok(PathFormula { ltl: self.translate(path, true, &mut done)?, atoms: done.atoms })
    }

    /// The path formula or the target within a `P`, `R` or `S` operator; `true` if it has none.
    pub fn operand_of(&mut self, measure: &Measure) -> Checked<PathFormula> {
        use RewardObjective::{Collected, Cumulative, Discounted, IfReached, Instantaneous, LongRun, Total, Until};
        match measure {
            Measure::Probability(path)
            | Measure::Sure(path)
            | Measure::RewardBounded { path, .. }
            | Measure::Steps(path)
            | Measure::Reward { objective: Until(path), .. } => self.path_formula(path),
            Measure::SteadyState(states) | Measure::Reward { objective: Collected(states) | IfReached(states), .. } => {
                self.path_formula(&Path::State(states.clone()))
            }
            Measure::Reward {
                objective: Cumulative(_) | Instantaneous(_) | Total | Discounted(_) | LongRun, ..
            } => self.path_formula(&Path::And(Vec::new())),
        }
    }

    /// `formula`, which is `A [ path ]` if `all` and else `E [ path ]`, in `states`. `A ψ` is checked as `!E !ψ`.
    pub(super) fn path_quantifier(
        &mut self,
        formula: &Formula,
        all: bool,
        path: &Path,
        states: &StateSet,
    ) -> Checked<Truth> {
        let path = self.path_formula(path)?;
        let sought = if all { path.ltl.negated() } else { path.ltl.clone() };
        let holding = |atoms: &Vec<StateSet>| {
            let found = self.collected.evidence.kripke(&self.context, atoms)?.exists(&sought, states)?;
            Ok(if all { complement(&found) } else { found })
        };
        let sets: Result<Vec<StateSet>, Stop> = path.labellings().iter().map(holding).collect();
        self.collected.evidence.record_path(formula, path);
        Ok(match unless_stopped(sets, &mut self.collected.stop)? {
            Some(sets) => Truth { sure: sets[0].clone(), maybe: sets[sets.len() - 1].clone() },
            None => Truth { sure: StateSet::with_capacity(states.len()), maybe: everything(states.len()) },
        })
    }
}
