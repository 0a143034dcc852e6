//! Approaches the values of a small concurrent game by Newton's method (Pollatschek, Avi-Itzhak 1969), in long floats.
//!
//! The side that must make progress pays a cost for each step, and the future is discounted by the square of that cost.
//! This leaves one fixpoint, whose strategies are ε-optimal and whose distance from the value is some root of the cost
//! (Bewley, Kohlberg 1976). Newton's method converges only from nearby, so the cost is lowered in stages that adapt
//! their length. Nothing here is trusted: `stationary` proves the bounds.

use dashu_base::Abs;
use dashu_float::FBig;
use dashu_float::round::mode::Zero;
use dashu_int::IBig;

use crate::budget::{Budget, Stop};
use crate::number::{Rational, from_float};
use crate::solve::numeric::matrix_game::optimal;
use crate::solve::numeric::simplex::{Field, Vector};

type Float = FBig<Zero, 2>;
type Equations = Vec<Vec<Float>>;
type Mixes = Vec<[Vector<Float>; 2]>;

/// The precision of the floats in bits. It must tell the weakest discount from 1, or a linear system could be singular.
const PRECISION: usize = 576;
/// The least cost of a step is the greatest constant, halved this many times.
const MOST_HALVINGS: f64 = 240.0;
/// The limit on Newton steps over all stages. About 40 are usual.
const MOST_STEPS: usize = 1000;

impl Field for Float {
    const ZERO: Self = Float::ZERO;
    const ONE: Self = Float::ONE;
    const NOISE: Self = Float::from_parts_const(dashu_base::Sign::Positive, 1, 64 - PRECISION as isize, None);
}

fn float(value: &Rational) -> Float {
    let whole = |value: IBig| Float::from(value).with_precision(PRECISION).value();
    whole(value.numerator().clone()) / whole(value.denominator().clone().into())
}

fn rational(value: &Float) -> Rational {
    let (digits, exponent) = value.repr().clone().into_parts();
    let power = Rational::from(IBig::ONE << exponent.unsigned_abs());
    if exponent < 0 { Rational::from(digits) / power } else { Rational::from(digits) * power }
}

/// An entry of a state's matrix: `constant + Σ p·value[successor]`.
pub struct AffineEntry<T> {
    pub constant: T,
    pub terms: Vec<(usize, T)>,
}

impl<T: Field> AffineEntry<T> {
    pub fn at(&self, values: &[T]) -> T {
        self.terms.iter().fold(self.constant.clone(), |sum, (to, p)| sum + p.clone() * values[*to].clone())
    }
}

/// An approximate value for each state, and for the rows and then the columns a mixed move in each state.
pub struct NewtonEstimate {
    pub values: Vec<Rational>,
    pub mixes: [Vec<Vec<Rational>>; 2],
}

pub struct Newton<'a> {
    /// The matrix game of each state. The side that picks the row maximises, and must make progress.
    games: Vec<Vec<Vec<AffineEntry<Float>>>>,
    /// The greatest size of a constant.
    scale: Float,
    /// The fixpoint for a step cost of `scale` halved `halvings` times, and its optimal mixed moves.
    values: Vec<Float>,
    mixes: Mixes,
    halvings: f64,
    /// How many halvings the next stage adds.
    stride: f64,
    steps: usize,
    budget: &'a Budget,
}

impl<'a> Newton<'a> {
    pub fn new(games: &[Vec<Vec<AffineEntry<Rational>>>], budget: &'a Budget) -> Self {
        let entry = |entry: &AffineEntry<Rational>| AffineEntry {
            constant: float(&entry.constant),
            terms: entry.terms.iter().map(|(to, p)| (*to, float(p))).collect(),
        };
        let greatest = games.iter().flatten().flatten().map(|entry| entry.constant.clone().abs()).max();
        Newton {
            games: games.iter().map(|game| game.iter().map(|row| row.iter().map(entry).collect()).collect()).collect(),
            scale: float(&greatest.filter(|size| !size.is_zero()).unwrap_or(Rational::ONE)),
            values: vec![float(&Rational::ZERO); games.len()],
            mixes: Vec::new(),
            halvings: 0.0,
            stride: 1.0,
            steps: 0,
            budget,
        }
    }

    /// Lowers the cost until no value moves by more than the relative `tolerance`, or the cost can go no lower. It is
    /// `None` if the cost could not be lowered at all.
    pub fn next(&mut self, tolerance: f64) -> Result<Option<NewtonEstimate>, Stop> {
        let (start, tolerance) = (self.halvings, float(&from_float(tolerance)));
        while self.halvings < MOST_HALVINGS && self.steps < MOST_STEPS {
            let (before, stride) = (self.values.clone(), self.stride);
            if !self.converge((self.halvings + stride).min(MOST_HALVINGS))? {
                (self.values, self.stride) = (before, stride / 4.0);
                continue;
            }
            self.stride = (2.0 * stride).min(32.0);
            let settled = |(old, new): (&Float, &Float)| (old - new).abs() <= &tolerance * new.clone().abs();
            if stride >= 1.0 && before.iter().zip(&self.values).all(settled) {
                break;
            }
        }
        let mixes = |side: usize| self.mixes.iter().map(|mix| mix[side].iter().map(rational).collect()).collect();
        let values = self.values.iter().map(rational).collect();
        Ok((self.halvings > start).then(|| NewtonEstimate { values, mixes: [mixes(0), mixes(1)] }))
    }

    /// Moves the values to the fixpoint for the cost with this many `halvings`, up to a small fraction of that cost.
    /// Says whether they got there.
    fn converge(&mut self, halvings: f64) -> Result<bool, Stop> {
        let share = float(&from_float((-halvings).exp2()));
        let (cost, discount) = (&self.scale * &share, Float::ONE - &share * &share);
        // Where exits are rare, a small residual may still be far from the fixpoint, which the next stage starts from.
        let tolerance = cost.clone() >> 24;
        let mut reach = Float::ZERO;
        for step in 0..10 + self.stride as usize {
            self.steps += 1;
            let Some((equations, mixes)) = self.linearised(&cost, &discount)? else { break };
            if step > 0 && equations.iter().all(|equation| equation[mixes.len()].clone().abs() < tolerance) {
                (self.mixes, self.halvings) = (mixes, halvings);
                return Ok(true);
            }
            let changes = gauss(equations, self.budget)?;
            // Steps that outgrow the first two have left the fixpoint's neighbourhood.
            let size = changes.iter().map(|change| change.clone().abs()).max().expect("a state");
            if step < 2 {
                reach = reach.max(size << 1);
            } else if size > reach {
                break;
            }
            self.values.iter_mut().zip(changes).for_each(|(value, change)| *value += change);
        }
        Ok(false)
    }

    /// The linear system of a Newton step, with a row of `I - P` followed by the residual for each state, and the
    /// optimal mixed moves that make up `P`.
    fn linearised(&self, cost: &Float, discount: &Float) -> Result<Option<(Equations, Mixes)>, Stop> {
        let count = self.games.len();
        let discounted: Vec<Float> = self.values.iter().map(|value| value * discount).collect();
        let (mut equations, mut mixes) = (Vec::new(), Vec::new());
        for (state, game) in self.games.iter().enumerate() {
            self.budget.check()?;
            let payoffs: Vec<Vec<Float>> =
                game.iter().map(|row| row.iter().map(|entry| entry.at(&discounted)).collect()).collect();
            let Some([x, y]) = optimal(game.len(), game[0].len(), self.budget, |a, b| payoffs[a][b].clone())? else {
                return Ok(None);
            };
            let mut equation = vec![Float::ZERO; count + 1];
            (equation[state], equation[count]) = (float(&Rational::ONE), -(&self.values[state] + cost));
            for a in (0..x.len()).filter(|&a| x[a] > Float::ZERO) {
                for b in (0..y.len()).filter(|&b| y[b] > Float::ZERO) {
                    let probability = &x[a] * &y[b];
                    equation[count] += &probability * &payoffs[a][b];
                    game[a][b].terms.iter().for_each(|(to, p)| equation[*to] -= &probability * discount * p);
                }
            }
            equations.push(equation);
            mixes.push([x, y]);
        }
        Ok(Some((equations, mixes)))
    }
}

/// Solves equations that end in their right-hand sides. The diagonal dominates, so no pivot need be chosen.
fn gauss(mut equations: Equations, budget: &Budget) -> Result<Vec<Float>, Stop> {
    let count = equations.len();
    for pivot in 0..count {
        budget.check()?;
        let (own, later) = equations[pivot..].split_first_mut().expect("the pivot's equation");
        for other in later.iter_mut().filter(|other| other[pivot] != Float::ZERO) {
            let factor = &other[pivot] / &own[pivot];
            (pivot + 1..=count).filter(|&j| own[j] != Float::ZERO).for_each(|j| other[j] -= &factor * &own[j]);
        }
    }
    let mut solution = vec![Float::ZERO; count];
    for (index, own) in equations.iter().enumerate().rev() {
        let rest = (index + 1..count).fold(own[count].clone(), |rest, j| rest - &own[j] * &solution[j]);
        solution[index] = rest / &own[index];
    }
    Ok(solution)
}
