//! Exact rationals, and floats that carry proven bounds.

mod table;

pub use dashu_ratio::RBig as Rational;
pub use table::{NumberId, Numbers};

/// The float nearest to a rational.
pub fn to_float(value: &Rational) -> f64 {
    value.to_f64().value()
}

/// The rational that a finite float is.
pub fn from_float(value: f64) -> Rational {
    Rational::try_from(value).expect("a finite float")
}
