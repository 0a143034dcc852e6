//! Rationals of any size, and their conversions to and from floats.

pub use dashu_ratio::RBig as Rational;

/// The float nearest to a rational.
pub fn to_float(value: &Rational) -> f64 {
    value.to_f64().value()
}

/// The exact value of a finite float.
pub fn from_float(value: f64) -> Rational {
    Rational::try_from(value).expect("a finite float")
}

/// The rational with the least denominator in `low..=high`. Both ends must be finite.
pub fn simplest_between(low: f64, high: f64) -> Rational {
    let (low, high) = (from_float(low), from_float(high));
    let inside = Rational::simplest_in(low.clone(), high.clone());
    [inside, low, high].into_iter().min_by(|a, b| a.denominator().cmp(b.denominator())).expect("three candidates")
}
