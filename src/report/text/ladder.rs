//! The lines that `nsg synth` prints for a property: the ladder, the best rules, and what is proved of them.

use std::fmt::{self, Formatter};

use super::phrases::{self, Headline, counted};
use super::style::{BOLD, DIM, strategies};
use crate::check::{
    Answer, BeliefOptimum, ConstraintValues, Details, FrontPoint, Number, Observations, Settings, Synthesis, Verdict,
};
use crate::number::{DIGITS, Interval, significant};
use crate::solve::Side;

/// A longer ladder is shown in full only as JSON, CSV and HTML.
const SHOWN_STEPS: usize = 8;
/// The fewest significant digits of a guarantee in the ladder.
const MIN_DIGITS: usize = 6;
/// How many characters the observables of one player may take.
const ATOMS_WIDTH: usize = 70;

pub const RANDOM_PLAY: &str = "random play";

/// One line of the table: a step or a baseline.
pub struct LadderRow<'a> {
    pub step: Option<&'a FrontPoint>,
    pub value: String,
    /// What it guarantees of each constraint. An optimum has none.
    pub constraints: Vec<String>,
    /// The share of the way from random play to the unrestricted optimum, if there is one.
    pub share: String,
    /// Which baseline it is, if any.
    pub baseline: String,
}

fn spelled(digits: String) -> String {
    if digits == "inf" { "infinite".into() } else { digits }
}

/// Rounded down, so that only the optimum itself gets 100%.
fn percentage(share: f64) -> String {
    match (share * 1000.0 + 1e-6).floor() / 10.0 {
        _ if share == 0.0 || share == 1.0 => format!("{}%", share * 100.0),
        ..-999.0 => "<-999%".into(),
        percent => format!("{:.1}%", percent.min(99.9)),
    }
}

fn optimum_name(name: &str, ignores_constraints: bool) -> String {
    format!("{name}{}", if ignores_constraints { ", without the bounds" } else { "" })
}

pub fn unrestricted_name(synthesis: &Synthesis) -> String {
    let name =
        if synthesis.is_partially_observed { "optimum of the fully observed mdp" } else { "unrestricted optimum" };
    optimum_name(name, synthesis.ignores_constraints)
}

pub fn belief_name(synthesis: &Synthesis) -> String {
    optimum_name("optimum with unlimited memory", !synthesis.constraints.is_empty())
}

/// The heading of each constraint's column, with the bound that it stands for.
fn constraint_headings(synthesis: &Synthesis) -> Vec<(String, &str)> {
    let number = |number: usize| if synthesis.constraints.len() > 1 { format!(" {number}") } else { String::new() };
    (1..).zip(&synthesis.constraints).map(|(index, own)| (format!("bound{}", number(index)), &*own.text)).collect()
}

/// What the best rules guarantee of each of several objectives.
pub fn guarantees(details: &Details) -> impl Iterator<Item = String> {
    let each = details.objective_guarantees.iter();
    each.map(|(label, side, number)| format!("{label} is {}", phrases::secured(*side, number)))
}

/// The significant digits for the guarantees of `steps`: few, but enough to tell them apart and to spell a whole part.
fn digits(steps: &[FrontPoint], synthesis: &Synthesis) -> usize {
    let mut values: Vec<&Number> = steps.iter().map(|step| &step.value).collect();
    let is_above = |_: &&Number| values.last().is_some_and(|best| !synthesis.is_unrestricted_optimum(best));
    values.extend(synthesis.unrestricted.as_ref().filter(is_above));
    let suffice = |&digits: &usize| {
        let (spell, limit) = (|value: &Number| value.guaranteed_to(synthesis.side, digits), 10f64.powi(digits as i32));
        let fits = |value: &&Number| !(limit..f64::INFINITY).contains(&value.bounds().middle().abs());
        values.iter().all(fits) && values.windows(2).all(|pair| spell(pair[0]) != spell(pair[1]))
    };
    (MIN_DIGITS..DIGITS).find(suffice).unwrap_or(DIGITS)
}

/// The steps that are `shown`, of all `steps`, between the baselines. A step that is random play has one row for
/// both.
pub fn rows<'a>(synthesis: &Synthesis, steps: &[FrontPoint], shown: &[&'a FrontPoint]) -> Vec<LadderRow<'a>> {
    let digits = digits(steps, synthesis);
    let constraints = |step: Option<&FrontPoint>| {
        let index = step.and_then(|step| steps.iter().position(|own| own.size == step.size));
        let cell = |own: &ConstraintValues| {
            let number = index.map_or(own.random.as_ref(), |index| Some(&own.steps[index]));
            number.map(|number| spelled(number.guaranteed_to(own.side, MIN_DIGITS))).unwrap_or_default()
        };
        synthesis.constraints.iter().map(cell).collect()
    };
    let row = |step: Option<&'a FrontPoint>, number: Option<&Number>, baseline: &str| LadderRow {
        step,
        constraints: if step.is_some() || baseline == RANDOM_PLAY {
            constraints(step)
        } else {
            vec![String::new(); synthesis.constraints.len()]
        },
        value: match number {
            None => "not known".into(),
            Some(number) if number.has_estimate() => spelled(number.guaranteed_to(synthesis.side, digits)),
            Some(number) => number.between(),
        },
        share: number.and_then(|number| synthesis.share(number)).map(percentage).unwrap_or_default(),
        baseline: baseline.into(),
    };
    let own = shown
        .iter()
        .map(|&step| row(Some(step), Some(&step.value), if step.is_random_play() { RANDOM_PLAY } else { "" }));
    let lacks_random = !steps.first().is_some_and(FrontPoint::is_random_play);
    let first = lacks_random.then(|| row(None, synthesis.random.as_ref(), RANDOM_PLAY));
    // An optimum is no guarantee, so it is rounded to the nearest, unless a step that attains it would then seem to
    // differ.
    let nearest = |optimum: &Number| {
        let (bounds, nearest) = (optimum.bounds(), optimum.bounds().shortest_decimal());
        let is_round =
            || significant(nearest, digits).parse().is_ok_and(|own| (bounds.lower..=bounds.upper).contains(&own));
        spelled(match steps.last().filter(|best| optimum.agrees_with(&best.value)) {
            _ if nearest.is_infinite() => nearest.to_string(),
            Some(best) if !is_round() => best.value.guaranteed_to(synthesis.side, digits),
            _ => significant(nearest, digits),
        })
    };
    let belief = synthesis.belief.as_ref().map(|BeliefOptimum { value, .. }| {
        let row = row(None, Some(value), &belief_name(synthesis));
        let [least, most] = [Side::Max, Side::Min].map(|side| spelled(value.guaranteed_to(side, digits)));
        match value.is_within(Settings::default().precision) {
            true => LadderRow { value: nearest(value), ..row },
            false => LadderRow { value: format!("{least} to {most}"), share: String::new(), ..row },
        }
    });
    let mut last = row(None, synthesis.unrestricted.as_ref(), &unrestricted_name(synthesis));
    if let Some(optimum) = synthesis.unrestricted.as_ref().filter(|own| own.has_estimate()) {
        last.value = nearest(optimum);
    }
    first.into_iter().chain(own).chain(belief).chain([last]).collect()
}

/// The lists of which an answer speaks, as `rules up to size 30 with 4 modes`.
fn searched_rules(details: &Details, &Synthesis { size, modes, .. }: &Synthesis) -> String {
    let size = if details.holds_at_any_size { "of any size".into() } else { format!("up to size {size}") };
    format!("rules {size}{}", if modes > 1 { format!(" with {modes} modes") } else { String::new() })
}

/// The first line of any answer. For a ladder it says what the best step guarantees, and whether that meets a
/// threshold.
pub fn headline(answer: &Answer) -> Headline {
    let Some(synthesis) = &answer.details.synthesis else { return Headline::of(answer) };
    let steps = answer.details.best_by_size.as_deref().unwrap_or_default();
    let best = steps.last().filter(|_| !answer.details.strategies.is_empty());
    // Beside a threshold, fewer digits could seem to miss it.
    let digits = if matches!(answer.verdict, Verdict::Truth(_)) { DIGITS } else { digits(steps, synthesis) };
    let guarantee =
        best.map(|best| match (synthesis.side, best.value.guaranteed_to(synthesis.side, digits).as_str()) {
            (Side::Max, "inf") => "infinite".into(),
            (Side::Min, "inf") => "no finite guarantee".into(),
            (Side::Max, digits) => format!("at least {digits}"),
            (Side::Min, digits) => format!("at most {digits}"),
        });
    let start = if answer.details.start.is_some() { ", from the first initial state" } else { "" };
    let best = guarantee.zip(best.map(|best| format!(", with size {}{start}", best.size)));
    let why = answer.unknown.as_ref().map(ToString::to_string).unwrap_or_default();
    let (has_constraints, rules) = (!synthesis.constraints.is_empty(), searched_rules(&answer.details, synthesis));
    let (outcome, remark) = match (&answer.verdict, best) {
        (Verdict::Truth(Some(true)), Some((_, size))) if has_constraints => {
            ("true".into(), format!(": all bounds are met{size}"))
        }
        (Verdict::Number(Number::Nothing), _) => ("none".into(), format!(": no {rules} meet the bounds")),
        (Verdict::Truth(Some(true)), Some((guarantee, size))) => ("true".into(), format!(": {guarantee}{size}")),
        (Verdict::Truth(Some(_)), None) => ("false".into(), format!(": no {rules} meet it")),
        (Verdict::Truth(Some(_)), _) => ("false".into(), ": no rules meet it in one of the initial states".into()),
        (Verdict::Number(_), Some(best)) => best,
        _ => ("unknown".into(), format!(": {why}")),
    };
    Headline { outcome, remark }
}

/// Says whether other rules might do better. `None` where there are none, or they meet the threshold.
pub fn optimality(answer: &Answer, synthesis: &Synthesis) -> Option<String> {
    let (details, side, rules) = (&answer.details, &synthesis.side, searched_rules(&answer.details, synthesis));
    let Some((_, guarantee)) = &details.guarantee else {
        let question = match side {
            _ if !synthesis.constraints.is_empty() => "`multi(…)` with one `=?`",
            Side::Max => "`max=?`",
            Side::Min => "`min=?`",
        };
        let is_refuted = matches!(answer.verdict, Verdict::Truth(Some(false)));
        return is_refuted
            .then(|| format!("the search ended with that proof; {question} asks how close rules can come"));
    };
    let feasible = if synthesis.constraints.is_empty() { "" } else { " within the bounds" };
    let attains = |own: &BeliefOptimum| own.is_attained_by(guarantee, Settings::default().precision);
    let bounds = match &answer.verdict {
        Verdict::Truth(Some(_)) => return None,
        Verdict::Number(_) if synthesis.is_optimal && synthesis.is_unrestricted_optimum(guarantee) => {
            return Some(format!("optimal: no strategy of any kind does better{feasible}"));
        }
        Verdict::Number(_) if synthesis.is_optimal && synthesis.belief.as_ref().is_some_and(attains) => {
            return Some("optimal: no strategy that sees only the observables does better".into());
        }
        Verdict::Number(optimum) if synthesis.is_optimal => {
            let is_rough = !optimum.is_within(Settings::default().precision);
            let margin = if is_rough { " by more than `--precision`" } else { "" };
            return Some(format!("optimal: no {rules} do better{feasible}{margin}"));
        }
        Verdict::Number(number) => number.bounds(),
        _ => details.bounds?,
    };
    let (end, limit) =
        (if *side == Side::Max { bounds.upper } else { bounds.lower }, Number::Within(bounds).guaranteed(side.other()));
    let is_news = end.is_finite() && !synthesis.is_unrestricted_optimum(&Number::Within(Interval::point(end)));
    let limit = if is_news { format!("; no {rules} do better than {limit}{feasible}") } else { String::new() };
    Some(match &answer.verdict {
        Verdict::Number(_) => format!("not proved optimal: {}{limit}", answer.unknown.as_ref()?),
        _ => format!("these are the best rules so far{limit}"),
    })
}

/// The first and the last of `steps`, and between them those that gain the most.
fn telling_steps(steps: &[FrontPoint]) -> Vec<&FrontPoint> {
    let mut shown: Vec<&FrontPoint> = steps.iter().collect();
    while shown.len() > SHOWN_STEPS {
        let gain =
            |index: usize| (shown[index].value.bounds().middle() - shown[index - 1].value.bounds().middle()).abs();
        let least = (1..shown.len() - 1).min_by(|&a, &b| gain(a).total_cmp(&gain(b)));
        shown.remove(least.expect("there are steps between the ends"));
    }
    shown
}

fn table(f: &mut Formatter<'_>, synthesis: &Synthesis, steps: &[FrontPoint]) -> fmt::Result {
    let shown = telling_steps(steps);
    let rows = rows(synthesis, steps, &shown);
    let has_shares = rows.iter().any(|row| !row.share.is_empty());
    let headings = constraint_headings(synthesis);
    let header = Vec::from_iter(["guarantee"].into_iter().chain(headings.iter().map(|(heading, _)| &**heading)));
    let cells = Vec::from_iter(
        rows.iter().map(|row| Vec::from_iter([&row.value].into_iter().chain(&row.constraints).map(|own| &**own))),
    );
    let width = |column: usize| cells.iter().map(|row| row[column].len()).fold(header[column].len(), usize::max);
    let line = |size: &str, values: &[&str], share: &str, baseline: &str| {
        let values: String =
            values.iter().enumerate().map(|(column, own)| format!("{own:0$}  ", width(column))).collect();
        let share = if has_shares { format!("{share:>6}  ") } else { String::new() };
        format!("{size:>6}  {values}{share}{baseline}").trim_end().to_owned()
    };
    writeln!(f, "{DIM}{}{DIM:#}", line("size", &header, "share", ""))?;
    for (row, values) in rows.iter().zip(&cells) {
        let size = row.step.map(|step| step.size.to_string()).unwrap_or_default();
        let style = match row.step {
            None => DIM,
            Some(step) if steps.last().is_some_and(|best| best.size == step.size) => BOLD,
            Some(_) => anstyle::Style::new(),
        };
        writeln!(f, "{style}{}{style:#}", line(&size, values, &row.share, &row.baseline))?;
    }
    headings.iter().try_for_each(|(heading, text)| writeln!(f, "  {DIM}{heading}: {text}{DIM:#}"))?;
    if shown.len() < steps.len() {
        writeln!(f, "  {DIM}`--html`, `--csv` and `--json` have all {}{DIM:#}", counted(steps.len(), "step"))?;
    }
    Ok(())
}

/// As [`phrases::atoms`], but on one line however many there are.
fn some_atoms(all: &Observations) -> String {
    let (mut width, mut observables) = (0, all.observables.clone());
    let fitting = observables.iter().take_while(|own| {
        width += own.len() + 2;
        width <= ATOMS_WIDTH
    });
    let fitting = fitting.count().max(1);
    if observables.len() > fitting + 1 {
        let more = observables.split_off(fitting).len();
        observables.push(format!("and {more} more"));
    }
    phrases::atoms(&Observations { observables, ..all.clone() })
}

/// Writes all lines after the headline, except for the explanation.
pub fn write(f: &mut Formatter<'_>, answer: &Answer, synthesis: &Synthesis) -> fmt::Result {
    let Details { best_by_size, start, worst, gaps, notes, observations, .. } = &answer.details;
    writeln!(f)?;
    table(f, synthesis, best_by_size.as_deref().unwrap_or_default())?;
    writeln!(f)?;
    strategies(f, &answer.details.strategies, "  ")?;
    let facts =
        guarantees(&answer.details).chain(optimality(answer, synthesis)).chain(start.iter().map(phrases::start));
    let facts = facts.chain(worst.iter().flat_map(phrases::worst));
    facts.chain(gaps.iter().map(phrases::gap)).try_for_each(|fact| writeln!(f, "  {fact}"))?;
    let asides = notes.iter().cloned().chain(observations.iter().map(some_atoms));
    asides.into_iter().try_for_each(|aside| writeln!(f, "  {DIM}{aside}{DIM:#}"))
}
