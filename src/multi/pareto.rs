//! The undominated vectors that the coalition can secure.
//!
//! Each facet of the hull of the points in hand is compared with the half-spaces in hand, and where they are apart one of
//! the two is moved (Forejt, Kwiatkowska, Parker 2012).

use rustc_hash::FxHashSet;

use super::conjunction::{Demand, Verdict};
use super::frontier::{Cut, Frontier, unit_of};
use super::geometry::axis;
use super::optimum::is_linear;
use super::sandwich::{Facet, Sandwich};
use super::score::{combined, dot, signed};
use super::staircase::{Staircase, range, with_bars};
use super::{Clause, Contest, Criterion, NOT_CONTROLLABLE, RESOLUTION, Witness};
use crate::budget::Stop;
use crate::game::{Rewards, RowId};
use crate::number::{Rational, simplest_between};
use crate::solve::Side;

/// With more vertices than this, a set without opponents is traced only as finely as one with them.
const FEW_VERTICES: usize = 64;
const MAX_ROUNDS: usize = 200;

pub struct Vertex {
    /// What the witness guarantees, at least.
    pub at: Vec<Rational>,
    pub witness: Option<Witness>,
}

pub struct Pareto {
    pub vertices: Vec<Vertex>,
    /// Whether the vertices stand for their hull, rather than each for itself.
    pub convex: bool,
    /// No achievable vector passes the set by more than this in all criteria, relative to the size of each.
    pub gap: f64,
    /// Why the gap is wider than was asked.
    pub stop: Option<Stop>,
}

/// Where points and cuts come from.
trait Source {
    fn known(&self) -> (Vec<&[Rational]>, &[Cut]);
    fn witness(&self, index: usize) -> Option<Witness>;
    /// Works on facets that are wider than `tolerance`, or fails for good.
    fn narrow(&mut self, open: &[Facet], tolerance: f64) -> Result<(), Stop>;
}

fn trace(
    contest: &Contest,
    source: &mut dyn Source,
    units: &[Rational],
    tolerance: impl Fn(usize) -> f64,
) -> Result<Pareto, Stop> {
    let (mut stop, mut wanted) = (None, tolerance(0));
    for round in 0.. {
        let (points, cuts) = source.known();
        let sandwich = Sandwich { points, cuts, units };
        let kept = sandwich.needed(wanted / 2.0);
        let mut facets = if kept.is_empty() { Vec::new() } else { sandwich.facets(&kept) };
        wanted = wanted.max(tolerance(kept.len()));
        let gap = facets.first().map_or(f64::INFINITY, |widest| widest.gap);
        if gap <= wanted || stop.is_some() {
            let vertex = |index: usize| Vertex { at: sandwich.points[index].to_vec(), witness: source.witness(index) };
            let vertices = kept.into_iter().map(vertex).collect();
            return Ok(Pareto { vertices, convex: true, gap, stop: stop.filter(|_| gap > wanted) });
        }
        facets.retain(|facet| facet.gap > wanted);
        let spent =
            (round == MAX_ROUNDS).then(|| Stop::Limit(format!("the set was not traced in {MAX_ROUNDS} rounds")));
        stop = contest.budget.check().and_then(|()| source.narrow(&facets, wanted)).err().or(spent);
    }
    unreachable!("the rounds are limited")
}

struct Weighing<'a> {
    frontier: Frontier<'a>,
    weighed: FxHashSet<Vec<Rational>>,
}

impl Source for Weighing<'_> {
    fn known(&self) -> (Vec<&[Rational]>, &[Cut]) {
        (self.frontier.points.iter().map(|point| &point.at[..]).collect(), &self.frontier.cuts)
    }

    fn witness(&self, index: usize) -> Option<Witness> {
        Some(self.frontier.witness(&vec![(index, Rational::ONE)]))
    }

    fn narrow(&mut self, open: &[Facet], _: f64) -> Result<(), Stop> {
        let before = self.weighed.len();
        // Against opponents, weighted sums soon stop helping.
        for facet in open.iter().filter(|_| !self.frontier.is_opposed() || before < 16).collect::<Vec<_>>() {
            if self.weighed.insert(facet.weights.clone()) {
                self.frontier.weigh(&facet.weights)?;
            }
        }
        if self.weighed.len() == before {
            self.frontier.deepen(false, &(0..self.frontier.points.len()).collect::<Vec<_>>())?;
            self.weighed.retain(|_| self.frontier.is_opposed());
        }
        Ok(())
    }
}

/// For means and ratios with one denominator, whose weighted sum is again such a ratio.
struct Asking<'a> {
    contest: &'a Contest<'a>,
    claim: &'a [Clause<'a>],
    criteria: &'a [&'a Criterion],
    units: &'a [Rational],
    points: Vec<(Vec<Rational>, Option<Witness>)>,
    cuts: Vec<Cut>,
}

impl Asking<'_> {
    /// Whether the cut is a new one.
    fn cut(&mut self, weights: &[Rational]) -> Result<bool, Stop> {
        if self.cuts.iter().any(|cut| cut.weights == weights) {
            return Ok(false);
        }
        let signs: Vec<Rational> = self.criteria.iter().zip(weights).map(|(c, w)| signed(c.side, w.clone())).collect();
        let parts: Vec<&Rewards> = self.criteria.iter().flat_map(|criterion| &criterion.goal.rewards).collect();
        let mut sum = Criterion { side: Side::Max, ..self.criteria[0].clone() };
        sum.goal.rewards = Some(combined(&parts, |amounts| dot(&signs, amounts.iter().copied())));
        let bound = sum.ceiling(self.contest)?.upper().ok_or_else(|| Stop::Limit("a mean has no bound".into()))?;
        self.cuts.push(Cut { weights: weights.to_vec(), bound });
        Ok(true)
    }
}

impl Source for Asking<'_> {
    fn known(&self) -> (Vec<&[Rational]>, &[Cut]) {
        (self.points.iter().map(|point| &point.0[..]).collect(), &self.cuts)
    }

    fn witness(&self, index: usize) -> Option<Witness> {
        self.points[index].1.clone()
    }

    fn narrow(&mut self, open: &[Facet], tolerance: f64) -> Result<(), Stop> {
        let widest = &open[0];
        if self.cut(&widest.weights)? {
            return Ok(());
        }
        let inside =
            |(peak, unit): (&f64, &Rational)| simplest_between(peak - tolerance * 0.4, peak - tolerance * 0.3) * unit;
        let scores: Vec<Rational> = widest.peak.iter().zip(self.units).map(inside).collect();
        let claim = with_bars(self.claim, self.criteria, &scores);
        match Demand::of(claim.iter().flatten()).decide(self.contest, RESOLUTION)? {
            Verdict::Met(witness) => {
                // The strategy may well do better than was asked.
                let best = |(asked, criterion): (Rational, &&Criterion)| {
                    let found = witness.as_ref().and_then(|witness| witness.guarantee(criterion, self.contest.budget));
                    found.into_iter().fold(asked, Rational::max)
                };
                self.points.push((scores.into_iter().zip(self.criteria).map(best).collect(), witness));
            }
            Verdict::Missed(Some(weights)) if self.cut(&weights)? => {}
            Verdict::Missed(_) => return Err(Stop::Limit(NOT_CONTROLLABLE.into())),
        }
        Ok(())
    }
}

fn share_denominator(contest: &Contest, criteria: &[&Criterion]) -> bool {
    let rows = 0..contest.game.matrix.row_count() as RowId;
    criteria.iter().all(|criterion| {
        criterion.score().is_mean()
            && match (&criterion.per, &criteria[0].per) {
                (Some(own), Some(first)) => rows.clone().all(|row| own.exact(row) == first.exact(row)),
                (own, first) => own.is_none() && first.is_none(),
            }
    })
}

/// The best bars for the `free` criteria with which `claim` can be met; each of them occurs in it. A `precision` of 0
/// asks for exact vertices, where there is a method for that.
pub fn pareto(contest: &Contest, claim: &[Clause], free: &[&Criterion], precision: f64) -> Result<Pareto, Stop> {
    // A curve with n vertices is within about 1/n² of the truth, so the root of the precision takes few of them.
    let coarse = if precision > 0.0 { precision.sqrt() } else { 1e-3 };
    let convex = claim.len() == free.len()
        && claim.iter().zip(free).all(|(c, &own)| c.len() == 1 && std::ptr::eq(c[0].criterion, own));
    let mut found = if convex && is_linear(contest, free) {
        let scores: Vec<_> = free.iter().map(|criterion| criterion.score()).collect();
        let frontier = Frontier::new(contest, &scores, RESOLUTION)?.filter(|frontier| frontier.has_axes());
        let frontier = frontier.ok_or_else(|| Stop::Limit("no strategy keeps all objectives finite".into()))?;
        let (units, opposed) = (frontier.units(), frontier.is_opposed());
        let tolerance =
            |vertices| if opposed || precision > 0.0 && vertices > FEW_VERTICES { coarse } else { precision };
        trace(contest, &mut Weighing { frontier, weighed: FxHashSet::default() }, &units, tolerance)?
    } else if convex && share_denominator(contest, free) {
        let ranges = free.iter().map(|criterion| range(contest, claim, criterion)).collect::<Result<Vec<_>, _>>()?;
        let unit = |range: &[Rational; 2]| unit_of(range.iter());
        let units: Vec<Rational> = ranges.iter().map(unit).collect();
        // Any strategy secures the least scores.
        let points = vec![(ranges.into_iter().map(|[least, _]| least).collect(), None)];
        let mut asking = Asking { contest, claim, criteria: free, units: &units, points, cuts: Vec::new() };
        (0..free.len()).try_for_each(|j| asking.cut(&axis(free.len(), j)).map(drop))?;
        trace(contest, &mut asking, &units, |_| coarse)?
    } else {
        let stairs = Staircase::climb(contest, claim, free, |stairs| stairs.widest().0 <= coarse)?;
        let gap = if stairs.points.is_empty() { 0.0 } else { stairs.widest().0 };
        let vertices = stairs.points.into_iter().map(|(at, witness)| Vertex { at, witness }).collect();
        Pareto { vertices, convex: false, gap, stop: stairs.stop }
    };
    for vertex in &mut found.vertices {
        vertex.at = vertex.at.drain(..).zip(free).map(|(score, criterion)| signed(criterion.side, score)).collect();
    }
    found.vertices.sort_by(|a, b| a.at.cmp(&b.at));
    Ok(found)
}
