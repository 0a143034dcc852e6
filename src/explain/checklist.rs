//! A list of rules as a decision list whose lines are conjunctions of plain tests (Rivest 1987).
//!
//! The first line whose tests all hold decides, and nothing is left implicit: where it matters that an action is
//! enabled, that is one of the tests. Lines are chosen one by one. Each covers some of the situations that are left, and
//! only such as get the same decision from the strategy. That is done twice, and the page that reads easier is kept:
//!
//! - in the order of the rules, with a line for each way in which a condition holds;
//! - greedily, taking first what can be said without a negation. So `!(a & b) -> go; true -> stop;` becomes
//!   "if a and b: stop; otherwise: go".
//!
//! Both always find a next line. Take a situation of the first rule that still decides one. The literals that make its
//! condition hold there, and its actions being enabled, cover no situation that a later rule decides.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::sentences::{Phrasing, full_stop};
use crate::budget::{Budget, Stop};
use crate::check::{Context, NamedStrategy, observation_of};
use crate::diagnostic::Diagnostic;
use crate::explore::Failure;
use crate::game::{ActionDistribution, ActionId, Consequent, complement, everything, set_of};
use crate::strategy::{ClassSet, Classes, Condition, Guard, Label, Machine, Mode, Rule};

const MAX_LINES: usize = 500;
/// The greedy order is tried up to so many atoms and modes, and compares up to so many candidates for each line.
const MAX_REORDERED: usize = 32;
const MAX_CANDIDATES: usize = 64;
/// What makes a page hard to read, where a test counts 1: a line, the opposite of an atom in words of its own, and a
/// negation that is left to the reader.
const LINE_COST: usize = 2;
const OPPOSITE_COST: usize = 1;
const NEGATION_COST: usize = 6;

/// A set of situations, which are the cells of the list's machine: each is a mode and a class of states.
type Situations = ClassSet;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum LineTest {
    /// An atom or a mode, by its position among those that the rules test, and whether it is to hold.
    Leaf(usize, bool),
    Enabled(ActionId),
}

struct ChecklistLine<'a> {
    tests: Vec<LineTest>,
    /// `None` in a gap.
    decision: Option<Consequent<'a>>,
}

struct Rewriter<'a> {
    rules: &'a [Rule],
    classes: &'a Classes,
    modes: Vec<Mode>,
    /// The rule that decides in each situation.
    deciding: Vec<Label>,
    /// The situations in which the player has a move.
    acting: Situations,
    leaves: IndexSet<Condition>,
    /// For each literal, where it holds, and what it costs beyond being a test.
    literals: FxHashMap<LineTest, (Situations, usize)>,
    budget: &'a Budget,
}

/// The lines of a checklist that decides as `named` does, in every mode and every reachable state.
pub fn checklist(context: &Context, named: &NamedStrategy) -> Result<Vec<String>, Failure> {
    let refusal = |why: &str| Diagnostic::error(format!("`{}` cannot be a checklist: {why}", named.name));
    if named.strategy.rules.iter().any(|rule| matches!(rule.guard, Guard::History(_))) {
        let error = refusal("its rules have recall, and a line tests only the present");
        return Err(error.help("let it remember with modes, as `modes<=m` and `nsg synth` do").into());
    }
    let (classes, words) = (observation_of(context, named)?.classes, Phrasing::new(context, named));
    let rewriter = Rewriter::new(&named.strategy.rules, &classes, &words, &context.budget)?;
    let mut pages = Vec::from_iter(rewriter.page(Rewriter::next_in_order)?);
    let is_plain = |page: &Vec<ChecklistLine>| {
        page.len() <= rewriter.rules.len() && page.iter().all(|line| rewriter.strain(&line.tests) == 0)
    };
    if !pages.iter().any(is_plain) && rewriter.leaves.len() <= MAX_REORDERED {
        pages.extend(rewriter.page(Rewriter::next_plainest)?.map(|page| rewriter.pruned(page)));
    }
    let cost = |line: &ChecklistLine| LINE_COST + line.tests.len() + rewriter.strain(&line.tests);
    let Some(page) = pages.into_iter().min_by_key(|page| page.iter().map(cost).sum::<usize>()) else {
        let error = refusal(&format!("it needs more than {MAX_LINES} lines"));
        return Err(error.help("`nsg synth` finds shorter lists, and `--emit csv` takes any").into());
    };
    if !rewriter.is_faithful(&page)? {
        return Err(refusal("the lines that were worked out decide otherwise").note("this is a bug in nsg").into());
    } else if let Some(phrase) = rewriter.ambiguity(&page, &words) {
        let error = refusal(&format!("the words {phrase} stand for two different things"));
        return Err(error.help("give each its own words with `say`").into());
    }
    let sentence = |(index, line): (usize, &ChecklistLine)| {
        let tests = line.tests.iter().map(|&test| rewriter.phrase(test, &words, line.tests.len() > 1));
        let opening = match (Vec::from_iter(tests).join(" and "), index) {
            (tests, _) if !tests.is_empty() => format!("If {tests}"),
            (_, 0) => "Always".into(),
            _ => "Otherwise".into(),
        };
        let free = || "no rule applies, so take any action that is possible".into();
        full_stop(format!("{opening}: {}", line.decision.map_or_else(free, |own| words.consequent(own).0)))
    };
    Ok(page.iter().enumerate().map(sentence).collect())
}

/// Whether a rule with this `guard` is a line of a checklist as it stands, or else has recall.
pub fn is_one_line(guard: &Guard) -> bool {
    fn is_conjunction(condition: &Condition, holds: bool) -> bool {
        match condition {
            Condition::Not(operand) => is_conjunction(operand, !holds),
            Condition::And(all) | Condition::Or(all) => {
                matches!(condition, Condition::And(_)) == holds && all.iter().all(|own| is_conjunction(own, holds))
            }
            _ => true,
        }
    }
    !matches!(guard, Guard::State(condition) if !is_conjunction(condition, true))
}

fn condition_of(rule: &Rule) -> &Condition {
    let Guard::State(condition) = &rule.guard else { unreachable!("recall is refused") };
    condition
}

impl<'a> Rewriter<'a> {
    fn new(rules: &'a [Rule], classes: &'a Classes, words: &Phrasing, budget: &'a Budget) -> Result<Self, Stop> {
        let (Machine { labels: deciding, .. }, modes) = Machine::of_modes(rules, classes, budget)?;
        let in_modes = |of_mode: &dyn Fn(Mode) -> ClassSet| {
            let sets = Vec::from_iter(modes.iter().map(|&mode| of_mode(mode)));
            set_of(deciding.len(), |cell| sets[cell / classes.count][cell % classes.count])
        };
        let (mut leaves, mut literals) = (IndexSet::new(), FxHashMap::default());
        for rule in rules {
            condition_of(rule)
                .for_each_leaf(&mut |leaf| leaves.extend((*leaf != Condition::True).then(|| leaf.clone())));
            for action in rule.actions() {
                let enabled = || (in_modes(&|_| classes.enabling(&ActionDistribution::Action(action))), 0);
                literals.entry(LineTest::Enabled(action)).or_insert_with(enabled);
            }
        }
        for (index, leaf) in leaves.iter().enumerate() {
            budget.check()?;
            let holding = in_modes(&|mode| classes.satisfying_in(leaf, mode));
            for (holds, set) in [(false, complement(&holding)), (true, holding)] {
                let cost =
                    if words.leaf(leaf, holds, false).1 { NEGATION_COST } else { usize::from(!holds) * OPPOSITE_COST };
                literals.insert(LineTest::Leaf(index, holds), (set, cost));
            }
        }
        let acting = in_modes(&|_| classes.acting());
        Ok(Rewriter { rules, classes, modes, deciding, acting, leaves, literals, budget })
    }

    fn rule(&self, situation: usize) -> Option<&'a Rule> {
        self.rules.get(self.deciding[situation] as usize)
    }

    fn decision(&self, situation: usize) -> Option<Consequent<'a>> {
        self.rule(situation).map(Rule::consequent)
    }

    fn strain(&self, tests: &[LineTest]) -> usize {
        tests.iter().map(|test| self.literals[test].1).sum()
    }

    fn covered(&self, tests: &[LineTest], left: &Situations) -> Situations {
        let mut covered = left.clone();
        tests.iter().for_each(|test| covered.intersect_with(&self.literals[test].0));
        covered
    }

    /// The lines that `next` picks until no situation is left; `None` if they are too many.
    fn page(
        &self,
        next: fn(&Self, &Situations) -> Result<ChecklistLine<'a>, Stop>,
    ) -> Result<Option<Vec<ChecklistLine<'a>>>, Stop> {
        let (mut lines, mut left) = (Vec::new(), self.acting.clone());
        while !left.is_clear() {
            if lines.len() == MAX_LINES {
                return Ok(None);
            }
            self.budget.check()?;
            let line = next(self, &left)?;
            left.difference_with(&self.covered(&line.tests, &left));
            lines.push(line);
        }
        Ok(Some(lines))
    }

    /// `page` without the lines whose situations the later ones decide alike. A greedy choice leaves some.
    fn pruned(&self, page: Vec<ChecklistLine<'a>>) -> Vec<ChecklistLine<'a>> {
        let take = |line: &ChecklistLine, left: &mut Situations| {
            let taken = self.covered(&line.tests, left);
            left.difference_with(&taken);
            taken
        };
        let count = page.len();
        let (mut kept, mut left, mut later) = (Vec::new(), self.acting.clone(), page.into_iter());
        while let Some(line) = later.next() {
            let mut own = self.covered(&line.tests, &left);
            let agrees = |other: &ChecklistLine| take(other, &mut own).is_clear() || other.decision == line.decision;
            if !later.as_slice().iter().all(agrees) || !own.is_clear() {
                take(&line, &mut left);
                kept.push(line);
            }
        }
        // A line may have been needed only to get ahead of one that has now gone.
        if kept.len() < count { self.pruned(kept) } else { kept }
    }

    /// The line for `situation` with `tests` and its actions being enabled, without those tests that `may_go` and that it
    /// does not need. `None` if it would decide wrongly in some situation that is `left`.
    fn line(
        &self,
        situation: usize,
        mut tests: Vec<LineTest>,
        left: &Situations,
        may_go: impl Fn(LineTest) -> bool,
    ) -> Option<ChecklistLine<'a>> {
        let decision = self.decision(situation);
        let others = set_of(left.len(), |other| left[other] && self.decision(other) != decision);
        tests.extend(self.rule(situation).into_iter().flat_map(Rule::actions).map(LineTest::Enabled));
        self.covered(&tests, &others).is_clear().then_some(())?;
        let mut spare = Vec::from_iter(tests.iter().copied().filter(|&test| may_go(test)));
        // What the rule tests says more to a reader than that its action is possible, so the latter goes first.
        spare.sort_by_key(|test| (matches!(test, LineTest::Enabled(_)), self.literals[test].1));
        for test in spare.into_iter().rev() {
            let fewer = Vec::from_iter(tests.iter().copied().filter(|&own| own != test));
            if self.covered(&fewer, &others).is_clear() {
                tests = fewer;
            }
        }
        Some(ChecklistLine { tests, decision })
    }

    /// Literals that hold in `situation` and imply `condition`, or its negation unless it `holds`.
    fn implicant(&self, condition: &Condition, holds: bool, situation: usize) -> Option<Vec<LineTest>> {
        match condition {
            Condition::True => holds.then(Vec::new),
            Condition::Not(operand) => self.implicant(operand, !holds, situation),
            Condition::And(all) | Condition::Or(all) => {
                let mut parts = all.iter().map(|operand| self.implicant(operand, holds, situation));
                match matches!(condition, Condition::And(_)) == holds {
                    true => Some(parts.collect::<Option<Vec<_>>>()?.concat()),
                    false => parts.find_map(|part| part),
                }
            }
            leaf => {
                let literal = LineTest::Leaf(self.leaves.get_index_of(leaf)?, holds);
                self.literals[&literal].0[situation].then(|| vec![literal])
            }
        }
    }

    /// A line of the first rule that is still needed. It keeps the tests of that rule, but for needless negations.
    fn next_in_order(&self, left: &Situations) -> Result<ChecklistLine<'a>, Stop> {
        let first = left.ones().map(|situation| self.deciding[situation]).min();
        let implicant = |situation| {
            let tests = self.rule(situation).and_then(|rule| self.implicant(condition_of(rule), true, situation));
            (Vec::from_iter(IndexSet::<LineTest>::from_iter(tests.unwrap_or_default())), situation)
        };
        let own = left.ones().filter(|&situation| Some(self.deciding[situation]) == first);
        let (tests, situation) = own.map(implicant).min().expect("a situation is left");
        let may_go = |test| matches!(test, LineTest::Enabled(_)) || self.literals[&test].1 > 0;
        Ok(self.line(situation, tests, left, may_go).expect("the first rule gives a line"))
    }

    /// The line that is the least strain to read, and of those the one that covers the most.
    fn next_plainest(&self, left: &Situations) -> Result<ChecklistLine<'a>, Stop> {
        let (mut seeds, mut fresh, mut lines) = (Vec::from_iter(left.ones()), everything(left.len()), Vec::new());
        seeds.sort_by_key(|&situation| self.deciding[situation]);
        let mut tries = 0;
        for situation in seeds {
            if !fresh[situation] || tries == MAX_CANDIDATES {
                continue;
            }
            self.budget.check()?;
            tries += 1;
            let literal = |leaf| LineTest::Leaf(leaf, self.literals[&LineTest::Leaf(leaf, true)].0[situation]);
            if let Some(line) = self.line(situation, (0..self.leaves.len()).map(literal).collect(), left, |_| true) {
                let covered = self.covered(&line.tests, left);
                // A situation that this line covers may have a plainer one.
                if self.strain(&line.tests) == 0 {
                    fresh.difference_with(&covered);
                }
                lines.push(((self.strain(&line.tests), covered.count_zeroes(..), line.tests.len()), line));
            }
        }
        Ok(lines.into_iter().min_by_key(|(rank, _)| *rank).expect("the first rule gives a line").1)
    }

    /// Whether a reader of `page` does what the strategy does, in each mode and each class of states in which it moves.
    /// It uses none of the sets that the lines were chosen by.
    fn is_faithful(&self, page: &[ChecklistLine]) -> Result<bool, Stop> {
        let classes = self.classes;
        for &mode in &self.modes {
            self.budget.check()?;
            let holding = |test: &LineTest| match *test {
                LineTest::Leaf(leaf, true) => classes.satisfying_in(&self.leaves[leaf], mode),
                LineTest::Leaf(leaf, false) => complement(&classes.satisfying_in(&self.leaves[leaf], mode)),
                LineTest::Enabled(action) => classes.enabling(&ActionDistribution::Action(action)),
            };
            let of_line =
                |line: &'_ ChecklistLine| line.tests.iter().fold(classes.everything(), |set, own| &set & &holding(own));
            let of_rule =
                |rule| &classes.satisfying_in(condition_of(rule), mode) & &classes.enabling(&rule.distribution);
            let lines = Vec::from_iter(page.iter().map(|line| (of_line(line), line.decision)));
            let rules = Vec::from_iter(self.rules.iter().map(|rule| (of_rule(rule), rule.consequent())));
            let agree = |class: usize| {
                let by_rules = rules.iter().find(|rule| rule.0[class]).map(|rule| rule.1);
                lines.iter().find(|line| line.0[class]).map(|line| line.1) == Some(by_rules)
            };
            if !classes.acting().ones().all(agree) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn phrase(&self, test: LineTest, words: &Phrasing, is_operand: bool) -> String {
        match test {
            LineTest::Leaf(leaf, holds) => words.leaf(&self.leaves[leaf], holds, is_operand).0,
            LineTest::Enabled(action) => format!("{} is possible", words.action(action)),
        }
    }

    /// Words on `page` that stand for two tests which differ somewhere, or for two actions that can be enabled together.
    fn ambiguity(&self, page: &[ChecklistLine], words: &Phrasing) -> Option<String> {
        let holding = |test: LineTest| &self.literals[&test].0 & &self.acting;
        let (mut tests, mut actions) = (FxHashMap::default(), FxHashMap::<_, IndexSet<ActionId>>::default());
        for line in page {
            for &test in &line.tests {
                let phrase = self.phrase(test, words, false);
                if holding(*tests.entry(phrase.clone()).or_insert(test)) != holding(test) {
                    return Some(format!("“{phrase}”"));
                }
            }
            for action in line.decision.iter().flat_map(|own| own.distribution.support()) {
                let (alike, enabled) =
                    (actions.entry(words.action(action)).or_default(), |own| holding(LineTest::Enabled(own)));
                if alike.iter().any(|&other| other != action && !enabled(other).is_disjoint(&enabled(action))) {
                    return Some(words.action(action));
                }
                alike.insert(action);
            }
        }
        None
    }
}
